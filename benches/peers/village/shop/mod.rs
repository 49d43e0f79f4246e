//! The row for a village with places, goods and a queue, which is written once as a world and once for bonsai-bt.

mod tree;
mod village;

use genius_loci::{Detail, Source};

use crate::measure::{Row, figure, medians, time};
use crate::ours::{DAY, load, nanos_of, nanos_to_advance, start};
use crate::speed::assert_same_work;
use crate::{Plan, grouped};
use tree::Bonsai;

const FILES: [(&str, &str); 2] =
    [("world.toml", include_str!("world.toml")), ("prefabs/village.toml", include_str!("prefabs/village.toml"))];

/// A round is a whole day, since the nights are cheap for us and not for a side that is ticked.
pub fn day(plan: &Plan) {
    let villages = plan.size.village.div_ceil(village::CUSTOMERS + 1);
    let world = load(Source::files(FILES).set(&format!("area.village.count={villages}")));
    let villagers = world.counts().actors as u64;
    let (mut simulation, mut bonsai) = (start(&world, Detail::Abstract, 1), Bonsai::new(villages));
    let mut rounds = |rounds: usize| {
        medians(rounds, [&mut || nanos_to_advance(&mut simulation, DAY), &mut || nanos_of(|| bonsai.advance(DAY))])
    };
    rounds(1);
    let [ours, theirs] = rounds(plan.size.short_rounds).map(|nanos| nanos / villagers as f64);

    let summary = simulation.summary();
    assert!(summary.stalled.is_empty(), "some of our villagers are stalled");
    assert!(summary.goods.values().all(|good| good.held == good.start + good.made - good.used), "our goods are amiss");
    bonsai.assert_balanced();
    let our_work = ["have_a_meal", "fill_the_order", "work_at_the_mill"].map(|name| summary.activities[name].rounds);
    assert_same_work("bonsai-bt", bonsai.meals_purchases_and_rounds(), our_work);

    let (times, manner) = if ours <= theirs { (theirs / ours, "cheap") } else { (ours / theirs, "dear") };
    Row {
        what: format!("a villager-day with walks, goods and a queue, among {}", grouped(villagers)),
        ours: time(ours),
        peer: format!("bonsai-bt: {}", time(theirs)),
        ratio: format!("{} times as {manner}", figure(times)),
        target: "ahead",
        met: ours <= theirs,
    }
    .print();
}
