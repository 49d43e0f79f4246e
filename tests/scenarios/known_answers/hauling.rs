//! Haulers who are told only what a store should hold, and must plan the rest.

use std::f64::consts::SQRT_2;
use std::iter::repeat_with;

use super::land::{ANY, Land, ROUNDING};
use super::puzzle::{Measure, Puzzle};
use crate::seeds::Dice;

pub fn hauling_to_a_store(dice: &mut Dice) -> Puzzle {
    let districts = dice.within(1..=2);
    let mut puzzle = Puzzle::on(Land::new(dice, districts, &ANY));
    // Counted in lots, which are what one interaction moves.
    let (lot, needed, capacity) = (dice.one_of(&[1, 1, 2, 5]), dice.within(2..=30), dice.within(1..=9));
    let (haulers, spare) = (dice.one_of(&[1, 1, 2, 3]), dice.one_of(&[0, 0, 1, 40]));
    let (handling, speed, sight) =
        (dice.within(1..=40), dice.one_of(&[0.5, 1.0, 1.3, 3.0]), dice.one_of(&[1, 4, 12, 60]));
    let (amount, room, is_building) = (needed * lot, capacity * lot, dice.one_in(3));
    let want = if is_building { "$store.$built == 1".into() } else { format!("$store.$stone >= {amount}") };
    puzzle.write(&format!(
        "goods.$stone = {{}}
        interaction.$load = {{ takes = '{handling}s', then = ['move {lot} $stone from target to actor'] }}
        interaction.$unload = {{ takes = '1s-{handling}s', then = ['move {lot} $stone from actor to target'] }}
        interaction.$raise.takes = '5m'
        interaction.$raise.when = 'target.$built == 0'
        interaction.$raise.then = ['use {amount} $stone from target', 'target.$built = 1', 'emit $raised']
        kind.$heap.suffers = {}
        kind.$plot = {{ suffers = ['$unload', '$raise'{}], props.$built = 0 }}
        kind.$hauler.is = '$walker'
        kind.$hauler.performs = ['$load', '$unload', '$raise']
        kind.$hauler.goals = ['$fill']
        kind.$hauler.holds.$stone = {room}
        kind.$hauler.speed = {speed}
        kind.$hauler.sight = {sight}
        goal.$fill.want = '{want}'",
        dice.one_of(&["['$load']", "['$load', '$unload']"]),
        dice.one_of(&["", ", '$load'"]),
    ));
    let (home, there, heaps) = (dice.below(districts), dice.below(needed / 2 + 1), dice.within(1..=3));
    let [store, quarry] = [(); 2].map(|()| puzzle.land.spot_in(dice, home));
    puzzle.put("$store", "$plot", store, &format!("goods.$stone = {}", there * lot));
    // The heaps lie together in a quarry, or all over the district.
    let (spread, from_quarry) = (dice.one_of(&[3.0, f64::INFINITY]), puzzle.land.times_from(quarry, 1.0));
    let (mut left, mut spots) = (needed - there + spare, Vec::new());
    for nth in 1..=heaps {
        let stock = if nth == heaps { left } else { dice.below(left + 1) };
        let spot = repeat_with(|| puzzle.land.spot_in(dice, home)).find(|&spot| from_quarry[spot] < spread).unwrap();
        puzzle.put(&format!("$heap{nth}"), "$heap", spot, &format!("goods.$stone = {}", stock * lot));
        spots.push(spot);
        left -= stock;
    }
    let (to_store, across) = (puzzle.land.times_from(store, speed), puzzle.land.longest_among(&spots, speed));
    // He stops a step short of each end.
    let shortest_trip = spots.iter().map(|&spot| to_store[spot]).fold(f64::INFINITY, f64::min) - 2.0 * SQRT_2 / speed;
    spots.push(store);
    let mut names = Vec::new();
    for nth in 0..haulers {
        spots.push(puzzle.land.spot_in(dice, home));
        names.push(puzzle.put(&format!("$hauler{nth}"), "$hauler", spots[spots.len() - 1], ""));
    }

    let trips = (needed - there).div_ceil(capacity);
    let legs = 2 * (trips + heaps);
    let work = legs as f64 * puzzle.land.longest_among(&spots, speed) + (2 * trips * capacity * handling) as f64;
    // Several haulers may get in each other's way, and wait before they try again.
    puzzle.allow(300.0 + if haulers == 1 { 1.1 * work + 5.0 } else { 2.0 * work + 1800.0 });
    puzzle.expect(Measure::Deeds("$load", "$store".into()), 0);
    if is_building {
        puzzle.expect(Measure::Prop("$store".into(), "$built"), 1);
    } else {
        // Each may be on its way with a load when another brings the last.
        let most = if haulers == 1 { amount } else { amount + (haulers - 1) * room };
        puzzle.expect_within(Measure::held("$store", "$stone"), amount..=most);
    }
    puzzle.expect(Measure::Used("$stone".into()), if is_building { amount } else { 0 });
    if let [hauler] = &names[..] {
        // With a heap beside the store there are no trips to count. When one runs out and the store is nearer than
        // the next, what is in hand may be put down first.
        if shortest_trip > ROUNDING {
            let part_loads = if across + SQRT_2 / speed < shortest_trip { 0 } else { heaps - 1 };
            puzzle.expect_within(Measure::Runs(hauler.clone(), "$unload"), trips..=trips + part_loads);
        }
        puzzle.expect(Measure::held(hauler, "$stone"), 0);
    }
    puzzle
}
