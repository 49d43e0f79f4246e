//! The rows on speed. Every side lives for one round before it is timed.

use std::time::Duration;

use genius_loci::{Detail, Simulation, Source, World};

use crate::measure::{Row, figure, medians, time};
use crate::ours::{DAY, HOUR, Land, load, nanos_of, nanos_to_advance, start};
use crate::tree::Bonsai;
use crate::utility::BigBrain;
use crate::villager::{Finished, Peer, RULES};
use crate::{Plan, grouped};

/// How far a peer's count of any one activity may be from ours. big-brain idles for a tick or two between actions.
const SAME_WORK_TOLERANCE: f64 = 0.1;

pub fn assert_same_work<const ACTIVITIES: usize>(peer: &str, theirs: [u64; ACTIVITIES], ours: [u64; ACTIVITIES]) {
    let is_close = |(ours, theirs): (u64, u64)| (theirs as f64 / ours as f64 - 1.0).abs() <= SAME_WORK_TOLERANCE;
    assert!(ours.into_iter().zip(theirs).all(is_close), "{peer} finished {theirs:?} activities, and we {ours:?}");
    let share = 100 * theirs.iter().sum::<u64>() / ours.iter().sum::<u64>();
    eprintln!("{peer} finished {share}% as many activities as we did: {theirs:?} against {ours:?}.");
}

fn finished(simulation: &Simulation) -> Finished {
    let summary = simulation.summary();
    RULES.map(|(activity, ..)| summary.activities[activity].done)
}

pub fn activity(plan: &Plan) {
    let world = Land::Needs.of(Land::Needs.villages_for(plan.size.village));
    let mut simulation = start(&world, Detail::Abstract, 1);
    let done = |simulation: &Simulation| finished(simulation).iter().sum::<u64>();
    nanos_to_advance(&mut simulation, DAY);
    let mut our_round = || {
        let before = done(&simulation);
        nanos_to_advance(&mut simulation, DAY) / (done(&simulation) - before) as f64
    };
    let [ours, floor] = medians(plan.size.short_rounds, [&mut our_round, &mut || plan.floor.event_nanos()]);
    beside_the_floor("an atomic activity, in `needs`", ours, floor);
}

fn beside_the_floor(what: &str, ours: f64, floor: f64) {
    Row {
        what: what.into(),
        ours: time(ours),
        peer: format!("the floor: {}", time(floor)),
        ratio: format!("{} floor events", figure(ours / floor)),
        target: "at most 8",
        met: ours / floor <= 8.0,
    }
    .print();
}

/// big-brain stops thinking after 10 ms a frame, so the village is no larger than it can think for in that time.
/// Whatever it skips all the same counts in its favour, as far as the check on its work allows.
pub fn day(plan: &Plan) {
    const ROUND: Duration = Duration::from_secs(6 * HOUR.as_secs());
    let world = Land::Needs.of(Land::Needs.villages_for(plan.size.village));
    let villagers = world.counts().actors as u32;
    let mut simulation = start(&world, Detail::Abstract, 1);
    let (mut big_brain, mut bonsai) = (BigBrain::new(villagers), Bonsai::new(villagers));
    let mut rounds = |rounds: usize| {
        let mut our_round = || nanos_to_advance(&mut simulation, ROUND);
        let mut big_brain_round = || nanos_of(|| big_brain.advance(ROUND));
        medians(rounds, [&mut our_round, &mut big_brain_round, &mut || nanos_of(|| bonsai.advance(ROUND))])
    };
    rounds(1);
    let villager_days = f64::from(villagers) * ROUND.div_duration_f64(DAY);
    let [ours, big_brain_day, bonsai_day] = rounds(plan.size.short_rounds).map(|nanos| nanos / villager_days);

    let our_work = finished(&simulation);
    for (peer, work, theirs, target, times_min) in [
        ("big-brain", big_brain.finished(), big_brain_day, "30 times", 30.0),
        ("bonsai-bt", bonsai.finished(), bonsai_day, "8 times", 8.0),
    ] {
        assert_same_work(peer, work, our_work);
        Row {
            what: format!("a villager-day in `needs`, among {}", grouped(villagers.into())),
            ours: time(ours),
            peer: format!("{peer}: {}", time(theirs)),
            ratio: format!("{} times as cheap", figure(theirs / ours)),
            target,
            met: theirs / ours >= times_min,
        }
        .print();
    }
}

/// Each call runs a world on for a span in full detail, and returns the nanoseconds of an actor-second.
fn actor_seconds(world: &World, span: Duration) -> impl FnMut() -> f64 + use<> {
    let mut simulation = start(world, Detail::Full, 1);
    let actor_seconds = world.counts().actors as f64 * span.as_secs_f64();
    nanos_to_advance(&mut simulation, span);
    move || nanos_to_advance(&mut simulation, span) / actor_seconds
}

pub fn detail(plan: &Plan) {
    let mut valley = actor_seconds(&Land::Valley.of(8), DAY);
    let [ours, floor] = medians(plan.size.short_rounds, [&mut valley, &mut || plan.floor.event_nanos()]);
    beside_the_floor("an actor-second in `valley`, all in full detail", ours, floor);
}

pub fn town(plan: &Plan) {
    let (town, span) = (load(Source::built_in("town")), plan.size.long_round);
    let [ours, valley] = medians(
        plan.size.long_rounds,
        [&mut actor_seconds(&town, span), &mut actor_seconds(&Land::Valley.of(8), span)],
    );
    Row {
        what: format!("an actor-second in `town`, all {} in full detail", grouped(town.counts().actors as u64)),
        ours: time(ours),
        peer: format!("`valley`: {}", time(valley)),
        ratio: format!("{} times as dear", figure(ours / valley)),
        target: "at most 2",
        met: ours / valley <= 2.0,
    }
    .print();
}

pub fn threads(plan: &Plan) {
    let size = &plan.size;
    for (villages, detail, manner, span, rounds) in [
        (size.trading_villages, Detail::Abstract, "with their traders", size.long_round, size.long_rounds),
        (8, Detail::Full, "in full detail", DAY, size.short_rounds),
    ] {
        let world = Land::Valley.of(villages);
        let mut on_two = start(&world, detail, 2);
        nanos_to_advance(&mut on_two, span);
        let mut on_one = on_two.clone();
        on_one.set_threads(1).expect("one thread needs no starting");
        let [one, two] =
            medians(rounds, [&mut || nanos_to_advance(&mut on_one, span), &mut || nanos_to_advance(&mut on_two, span)]);
        assert_eq!(on_one.hash(), on_two.hash(), "the threads changed the history");
        let a_day = |nanos: f64| time(nanos * DAY.div_duration_f64(span));
        Row {
            what: format!("two threads: a day of {} villages {manner}", grouped(villages.into())),
            ours: a_day(two),
            peer: format!("one thread: {}", a_day(one)),
            ratio: format!("{} times as fast", figure(one / two)),
            target: "1.7 times",
            met: one / two >= 1.7,
        }
        .print();
    }
}
