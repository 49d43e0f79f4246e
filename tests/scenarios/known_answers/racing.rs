//! Runners who come to want the same few prizes at one instant. Those who can be there first get them.

use super::land::{DOORLESS, Land, ROUNDING};
use super::puzzle::{Measure, Puzzle};
use crate::seeds::Dice;

pub fn racing_for_a_prize(dice: &mut Dice) -> Puzzle {
    let districts = dice.within(1..=2);
    let mut puzzle = Puzzle::on(Land::new(dice, districts, &DOORLESS));
    let (post, runners) = (puzzle.land.spot_in(dice, 0), dice.within(2..=5));
    let (effect, keys, prizes) = match dice.below(4) {
        0 => ("move target to actor", String::new(), 1),
        1 => ("become target $stump", String::new(), 1),
        _ => {
            let prizes = dice.within(1..=runners - 1);
            ("move 1 $coin from target to actor", format!("goods.$coin = {prizes}"), prizes)
        }
    };
    // They are off at the world's start, by the clock, or when the starter raises a flag that all know of.
    let signal = dice.one_of(&["when = 'true'", "during = '01:00-24:00'", "when = '$realm.$flag'"]);
    puzzle.write(&format!(
        "goods.$coin = {{}}
        kind.$realm_kind.props.$flag = {{ start = false, common = true }}
        interaction.$wave = {{ takes = '20m-50m', then = ['$realm.$flag = true'] }}
        kind.$starter = {{ performs = ['$wave'], suffers = ['$wave'], goals = ['$start'] }}
        goal.$start.do = '$wave(actor)'
        interaction.$grab = {{ takes = '{}', reach = 0, then = ['{effect}', 'actor.$won += 1', 'emit $win'] }}
        kind.$trophy.suffers = ['$grab']
        kind.$stump = {{}}
        kind.$runner = {{ is = '$walker', performs = ['$grab'], goals = ['$race'], props.$won = 0 }}
        goal.$race = {{ {signal}, do = '$grab($prize)' }}",
        dice.one_of(&["0s", "5s", "2m"]),
    ));
    puzzle.put("$prize", "$trophy", post, &keys);
    puzzle.put("$marshal", "$starter", post, "");

    let mut arrivals = Vec::new();
    for nth in 0..runners {
        // Any who is from another district has minutes of road ahead, and there are enough others to beat it.
        let district = if nth > prizes { dice.below(districts) } else { 0 };
        let (spot, speed) = (puzzle.land.spot_in(dice, district), dice.one_of(&[0.7, 1.0, 1.0, 2.0, 3.5]));
        let sight = dice.one_of(&[1, 5, 12, 60]);
        puzzle.write(&format!("kind.$runner_kind{nth} = {{ is = '$runner', speed = {speed}, sight = {sight} }}"));
        let name = puzzle.put(&format!("$runner{nth}"), &format!("$runner_kind{nth}"), spot, "");
        arrivals.push((name, puzzle.land.times_from(spot, speed)[post]));
    }
    for (name, time) in &arrivals {
        // The seed decides among those who would arrive together.
        let ahead = |margin: f64| arrivals.iter().filter(|(other, at)| other != name && *at < time + margin).count();
        let (must, may) = (ahead(ROUNDING) < prizes, ahead(-ROUNDING) < prizes);
        puzzle.expect_within(Measure::Prop(name.clone(), "$won"), must.into()..=may.into());
    }
    puzzle.expect(Measure::Deeds("$grab", "$prize".into()), prizes);
    puzzle.allow(3.0 * 3600.0);
    puzzle
}
