//! A wolf that stays where it is, and couriers whose way may lead past it.

use super::land::{Land, MAPPED, ROUNDING, Spot, on_the_way};
use super::puzzle::{Measure, Puzzle};
use crate::seeds::Dice;

/// A courier who notices the wolf gives up for good. Each errand is drawn until all its shortest ways agree on whether
/// that happens.
pub fn fleeing_on_an_errand(dice: &mut Dice) -> Puzzle {
    let districts = dice.one_of(&[1, 1, 2, 3]);
    let mut puzzle = Puzzle::on(Land::new(dice, districts, &MAPPED));
    let (wolf, radius) = (puzzle.land.spot(dice), dice.within(2..=6) as f64 + 0.5);
    let (by_distance, by_sight) = dice.one_of(&[(true, false), (true, true), (false, true)]);
    let clauses =
        [by_sight.then(|| "sees($wolf)".into()), by_distance.then(|| format!("distance(actor, $wolf) < {radius}"))];
    let alarm = clauses.into_iter().flatten().collect::<Vec<String>>().join(" and ");
    puzzle.write(&format!(
        "interaction.$deliver = {{ takes = '10s', reach = 0, then = ['actor.$delivered += 1', 'emit $delivery'] }}
        interaction.$scream = {{ then = ['actor.$scared = 1', 'emit $fright'] }}
        kind.$beast = {{}}
        kind.$box.suffers = ['$deliver']
        kind.$courier.is = '$walker'
        kind.$courier.performs = ['$deliver', '$scream']
        kind.$courier.suffers = ['$scream']
        kind.$courier.goals = ['$errand', '$flee']
        kind.$courier.props = {{ $delivered = 0, $scared = 0, $address = {{ ref = '$box' }} }}
        goal.$errand.when = 'actor.$delivered + actor.$scared == 0'
        activity.$carry = {{ serves = '$errand', steps = ['do $deliver(actor.$address)'] }}
        goal.$flee = {{ when = 'actor.$scared == 0 and {alarm}', priority = 9, do = '$scream(actor)' }}"
    ));
    puzzle.put("$wolf", "$beast", wolf, "");
    let (to_wolf, mut longest) = (puzzle.land.times_from(wolf, 1.0), 0.0_f64);
    for nth in 0..dice.within(1..=4) {
        let (land, sight, speed) = (&puzzle.land, dice.within(2..=7), dice.one_of(&[0.5, 1.0, 1.5, 4.0]));
        // Half a tile further, it may or may not be seen.
        let is_near = |spot: Spot, slack: f64| {
            (!by_distance || to_wolf[spot] < radius)
                && (!by_sight || land.apart(spot, wolf).is_some_and(|apart| apart <= sight as f64 + slack))
        };
        let is_sure = |spot| is_near(spot, 0.0) && (!by_sight || land.is_clear_between(spot, wolf));
        let alarming: Vec<bool> = land.spots().map(is_sure).collect();
        // The telling case is one who sets out in safety, would end in safety, and passes the wolf between.
        let (wanted, mut found) = (!dice.one_in(3), None);
        for _ in 0..60 {
            let [from, to] = [(); 2].map(|()| land.spot(dice));
            let [out, back] = [from, to].map(|end| land.times_from(end, 1.0));
            let is_safe = on_the_way(&out, &back).all(|spot| !is_near(spot, 1.0));
            let must_pass = land.times_avoiding(from, 1.0, |spot| alarming[spot])[to] > out[to] + ROUNDING;
            if is_safe || must_pass {
                found = Some((from, to, must_pass));
                if must_pass == wanted && !is_near(from, 1.0) && !is_near(to, 1.0) {
                    break;
                }
            }
        }
        let (from, to, is_scared) = found.unwrap_or((wolf, wolf, true));
        longest = longest.max(land.longest_among(&[from, to], speed));
        puzzle.write(&format!("kind.$courier_kind{nth} = {{ is = '$courier', sight = {sight}, speed = {speed} }}"));
        puzzle.put(&format!("$box{nth}"), "$box", to, "");
        let address = format!("props.$address = '$box{nth}'");
        let courier = puzzle.put(&format!("$courier{nth}"), &format!("$courier_kind{nth}"), from, &address);
        puzzle.expect(Measure::Prop(courier.clone(), "$scared"), is_scared.into());
        puzzle.expect(Measure::Prop(courier, "$delivered"), (!is_scared).into());
    }
    puzzle.allow(longest + 15.0);
    puzzle
}
