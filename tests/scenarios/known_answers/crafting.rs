//! Smiths who work out a chain of recipes, and smiths who share a few blanks.

use super::land::{ANY, Land};
use super::puzzle::{Measure, Puzzle};
use crate::seeds::Dice;

/// Each smith wants some of the last good. Working backward gives the fewest batches of each recipe that will do.
pub fn crafting_by_a_chain_of_recipes(dice: &mut Dice) -> Puzzle {
    let districts = dice.within(1..=2);
    let mut puzzle = Puzzle::on(Land::new(dice, districts, &ANY));
    let (home, stages, smiths, wanted) =
        (dice.below(districts), dice.within(1..=3), dice.within(1..=3), dice.within(1..=5));
    let (speed, sight) = (dice.one_of(&[0.5, 1.0, 2.0]), dice.one_of(&[1, 5, 12, 60]));
    let spots: Vec<_> = (0..stages + smiths + 3).map(|_| puzzle.land.spot_in(dice, home)).collect();
    let journey = puzzle.land.longest_among(&spots, speed);
    let mut spots = spots.into_iter();
    let mut put =
        |puzzle: &mut Puzzle, name: &str, kind: &str, keys: &str| puzzle.put(name, kind, spots.next().unwrap(), keys);

    let (mut needed, mut work, mut skills) = (wanted, 0.0, String::from("'$fetch', '$eat'"));
    for stage in (1..=stages).rev() {
        let (input, output) = (format!("$good{}", stage - 1), format!("$good{stage}"));
        let (takes, uses, makes) = (dice.one_of(&[5, 60, 600]), dice.within(1..=3), dice.within(1..=3));
        let batches = needed.div_ceil(makes);
        puzzle.write(&format!(
            "goods.{output} = {{}}
            interaction.$craft{stage}.takes = '{}s-{takes}s'
            interaction.$craft{stage}.then = [
                'use {uses} {input} from actor', 'make {makes} {output} in actor', 'emit $crafted{stage}']
            kind.$bench_kind{stage} = {{ suffers = ['$craft{stage}']{} }}",
            dice.within(1..=takes),
            dice.one_of(&["", "", ", slots = 3"]),
        ));
        put(&mut puzzle, &format!("$bench{stage}"), &format!("$bench_kind{stage}"), "");
        puzzle.expect(Measure::Made(output), smiths * batches * makes);
        puzzle.expect(Measure::Used(input), smiths * batches * uses);
        skills += &format!(", '$craft{stage}'");
        (needed, work) = (batches * uses, work + batches as f64 * (takes as f64 + 2.0 * journey));
    }
    work += needed as f64 * (20.0 + 2.0 * journey);

    // A meal breaks into the work every hour or so, and may spoil one step.
    let (appetite, basket) = (dice.one_of(&[0, 40, 70]), dice.one_of(&[3, 4, 7, 1000]));
    puzzle.write(&format!(
        "goods.$good0 = {{}}
        interaction.$fetch = {{ takes = '20s', then = ['move 1 $good0 from target to actor'] }}
        interaction.$eat = {{ takes = '1m', then = ['actor.$hunger = 0'] }}
        kind.$bin.suffers = ['$fetch']
        kind.$larder.suffers = ['$eat']
        kind.$smith.is = '$walker'
        kind.$smith.performs = [{skills}]
        kind.$smith.goals = ['$work', '$dine']
        kind.$smith.speed = {speed}
        kind.$smith.sight = {sight}
        kind.$smith.holds.$good0 = {basket}
        kind.$smith.props.$hunger = {{ between = [0, 59], per_hour = {appetite} }}
        goal.$work.want = 'actor.$good{stages} >= {wanted}'
        goal.$dine = {{ want = 'actor.$hunger < 60', priority = 5 }}"
    ));
    let stock = smiths * needed + dice.one_of(&[0, 1, 50]);
    let first = dice.below(stock + 1);
    put(&mut puzzle, "$bin1", "$bin", &format!("goods.$good0 = {first}"));
    put(&mut puzzle, "$bin2", "$bin", &format!("goods.$good0 = {}", stock - first));
    put(&mut puzzle, "$pantry", "$larder", "");
    for nth in 0..smiths {
        let smith = put(&mut puzzle, &format!("$smith{nth}"), "$smith", "");
        puzzle.expect_within(Measure::held(&smith, &format!("$good{stages}")), wanted..=wanted + 2);
    }
    puzzle.allow(2.0 * work + 3600.0);
    puzzle
}

/// Each blank makes one sword and one fee, however many smiths reach for it. The guild counts them from afar.
pub fn crafting_from_blanks(dice: &mut Dice) -> Puzzle {
    let districts = dice.within(1..=3);
    let mut puzzle = Puzzle::on(Land::new(dice, districts, &ANY));
    let (fee, speed, is_target) = (dice.within(1..=20), dice.one_of(&[0.5, 1.0, 2.0]), dice.one_in(2));
    let (with, blank) =
        if is_target { ("", "target") } else { ("interaction.$forge.with.$piece = '$blank'", "$piece") };
    let effect = if dice.one_in(4) { format!("remove {blank}") } else { format!("become {blank} $sword") };
    puzzle.write(&format!(
        "goods.$fee = {{}}
        {with}
        interaction.$forge.takes = '{}'
        interaction.$forge.then = ['{effect}', 'make {fee} $fee in actor', '$guild.$swords += 1', 'emit $forged']
        kind.$blank.suffers = [{}]
        kind.$sword = {{}}
        kind.$anvil.suffers = [{}]
        kind.$hall.props.$swords = 0
        kind.$smith = {{ is = '$walker', performs = ['$forge'], goals = ['$work'], speed = {speed}, sight = {} }}
        goal.$work = {{}}
        activity.$shift = {{ serves = '$work', steps = ['do $forge(any)'] }}",
        dice.one_of(&["10m", "5m-20m", "1s"]),
        if is_target { "'$forge'" } else { "" },
        if is_target { "" } else { "'$forge'" },
        dice.one_of(&[1, 12, 60]),
    ));
    let hall = puzzle.land.spot(dice);
    puzzle.put("$guild", "$hall", hall, "");
    let (mut blanks, mut smiths, mut spots) = (0, Vec::new(), Vec::new());
    for district in 0..districts {
        let counts = [("$anvil", 1), ("$blank", dice.within(0..=5)), ("$smith", dice.within(1..=3))];
        for (kind, count) in counts {
            for _ in 0..count {
                spots.push(puzzle.land.spot_in(dice, district));
                let name = puzzle.put(&format!("{kind}{}", spots.len()), kind, spots[spots.len() - 1], "");
                smiths.extend((kind == "$smith").then_some(name));
            }
        }
        blanks += counts[1].1;
    }
    puzzle.allow(3600.0 + blanks as f64 * (1200.0 + puzzle.land.longest_among(&spots, speed)));
    puzzle.expect(Measure::Things("$blank"), 0);
    puzzle.expect(Measure::Things("$sword"), if effect.starts_with("become") { blanks } else { 0 });
    puzzle.expect(Measure::Held(smiths, "$fee".into()), blanks * fee);
    puzzle.expect(Measure::Prop("$guild".into(), "$swords"), blanks);
    puzzle
}
