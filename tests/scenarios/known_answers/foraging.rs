//! Gatherers in a wood where a wolf lies by some of the bushes.

use super::land::{Land, MAPPED, Spot, on_the_way};
use super::puzzle::{Measure, Puzzle};
use crate::seeds::Dice;

/// Where all stands in a wood.
struct Wood {
    land: Land,
    wolf: Spot,
    radius: f64,
    hut: Spot,
    safe: Vec<Spot>,
    guarded: Vec<Spot>,
}

impl Wood {
    /// `None` unless a gatherer, wherever she turns back, can still reach every safe bush without alarm.
    fn draw(dice: &mut Dice) -> Option<Self> {
        let land = Land::new(dice, 1, &MAPPED);
        let (wolf, radius) = (land.spot(dice), dice.within(3..=6) as f64 + 0.5);
        let distances: Vec<_> = land.spots().map(|spot| land.times_from(spot, 1.0)).collect();
        let is_alarming = |spot: Spot| distances[wolf][spot] < radius;
        let mut some = |count: usize, fits: &dyn Fn(f64) -> bool| {
            let spots: Vec<_> = land.spots().filter(|&spot| fits(distances[wolf][spot])).collect();
            (0..dice.within(1..=count)).map(|_| dice.pick(&spots)).collect::<Option<Vec<_>>>()
        };
        // A bush is picked from any tile beside it.
        let is_far = |distance| distance > radius + 1.5;
        let (hut, safe, guarded) =
            (some(1, &is_far)?[0], some(3, &is_far)?, some(2, &|distance| distance < radius - 1.5)?);
        let between = |from: &[Spot], to: &[Spot]| {
            let ends = from.iter().flat_map(|&from| to.iter().map(move |&to| (from, to)));
            let mut spots: Vec<_> = ends.flat_map(|(from, to)| on_the_way(&distances[from], &distances[to])).collect();
            spots.sort_unstable();
            spots.dedup();
            spots
        };
        let haunts = [&safe[..], &[hut]].concat();
        let mut trodden = haunts.clone();
        loop {
            let outside: Vec<_> = trodden.iter().copied().filter(|&spot| !is_alarming(spot)).collect();
            if between(&outside, &haunts).into_iter().any(is_alarming) {
                return None;
            }
            let mut more = [between(&outside, &[&guarded[..], &haunts].concat()), between(&trodden, &[hut])].concat();
            more.sort_unstable();
            more.dedup();
            if more == trodden {
                return Some(Self { land, wolf, radius, hut, safe, guarded });
            }
            trodden = more;
        }
    }
}

/// Gatherers give up on the bushes by the wolf, however near those are, and pick all the others bare.
pub fn fleeing_while_foraging(dice: &mut Dice) -> Puzzle {
    let Wood { land, wolf, radius, hut, safe, guarded } =
        std::iter::repeat_with(|| Wood::draw(dice)).flatten().next().unwrap();
    let mut puzzle = Puzzle::on(land);
    let (speed, sight) = (dice.one_of(&[0.5, 1.0, 2.0]), dice.one_of(&[2, 12, 60]));
    puzzle.write(&format!(
        "goods.$berry = {{}}
        interaction.$pick = {{ takes = '{}', then = ['move 1 $berry from target to actor', 'emit $picked'] }}
        kind.$beast = {{}}
        kind.$shelter = {{}}
        kind.$bush.suffers = ['$pick']
        kind.$gatherer.is = '$walker'
        kind.$gatherer.performs = ['$pick']
        kind.$gatherer.goals = ['$gather', '$flee']
        kind.$gatherer.speed = {speed}
        kind.$gatherer.sight = {sight}
        goal.$gather = {{}}
        activity.$forage.serves = '$gather'
        activity.$forage.with.$plant = '$bush where $plant.$berry > 0'
        activity.$forage.steps = ['do $pick($plant)']
        goal.$flee = {{ when = 'distance(actor, $wolf) < {radius}', priority = 9 }}
        activity.$run = {{ serves = '$flee', steps = ['go $hut'] }}",
        dice.one_of(&["20s", "1m-3m"]),
    ));
    puzzle.put("$wolf", "$beast", wolf, "");
    puzzle.put("$hut", "$shelter", hut, "");
    let mut harvest = 0;
    for (nth, &spot) in safe.iter().chain(&guarded).enumerate() {
        let (berries, is_safe) = (dice.within(1..=6), nth < safe.len());
        let bush = puzzle.put(&format!("$bush{nth}"), "$bush", spot, &format!("goods.$berry = {berries}"));
        puzzle.expect(Measure::held(&bush, "$berry"), if is_safe { 0 } else { berries });
        harvest += usize::from(is_safe) * berries;
    }
    let gatherers =
        (0..dice.within(1..=2)).map(|nth| puzzle.put(&format!("$gatherer{nth}"), "$gatherer", hut, "")).collect();
    puzzle.expect(Measure::Held(gatherers, "$berry".into()), harvest);
    puzzle.allow(6.0 * 3600.0);
    puzzle
}
