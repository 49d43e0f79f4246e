//! The rows on size: cost and memory among a million, snapshots, and ten million who are mostly dormant.

use genius_loci::{Detail, Simulation, format_duration};

use crate::child::{FEW_VILLAGERS, Findings, Job, available_bytes};
use crate::measure::{Row, figure, medians, time};
use crate::ours::{DAY, Land, cores, nanos_of, start};
use crate::{Plan, grouped};

/// Of the memory that is available, what the largest valley may be expected to take.
const MEMORY_SHARE: f64 = 0.7;
const PROBE_VILLAGES: u32 = 200;

fn bytes(count: f64) -> String {
    let units = [(1e9, "GB"), (1e6, "MB"), (1e3, "KB")];
    let (size, unit) = units.into_iter().find(|unit| count >= unit.0).unwrap_or((1.0, "B"));
    format!("{} {unit}", figure(count / size))
}

fn findings(job: Job) -> Findings {
    job.spawn().unwrap_or_else(|ending| panic!("{job:?} failed: {ending}"))
}

fn valley_villages(plan: &Plan) -> u32 {
    let wanted = Land::Valley.villages_for(plan.size.million);
    if wanted <= PROBE_VILLAGES {
        return wanted;
    }
    let probe = findings(Job::Day { land: Land::Valley, villages: PROBE_VILLAGES });
    let probes_that_fit = MEMORY_SHARE * available_bytes() as f64 / probe.peak_bytes as f64;
    wanted.min((probes_that_fit * f64::from(PROBE_VILLAGES)) as u32)
}

/// A world that is smaller than the target's does not meet it, whatever it costs.
pub fn million(plan: &Plan) {
    let villagers = plan.size.million / 10;
    let [big_brain, bonsai] =
        [Job::BigBrain { villagers }, Job::Bonsai { villagers }].map(|job| findings(job).bytes_each());
    for (land, villages) in [
        (Land::Needs, Land::Needs.villages_for(plan.size.million)),
        (Land::Valley, plan.valley_villages.unwrap_or_else(|| valley_villages(plan))),
    ] {
        let found = findings(Job::Day { land, villages });
        let crowd = format!("in `{}`, among {}", land.name(), grouped(found.actors));
        let is_full_size = found.actors >= plan.size.million.into();
        let (among_many, among_few) = (found.nanos / found.actors as f64, found.nanos_each_among_few);
        Row {
            what: format!("a villager-day {crowd}"),
            ours: time(among_many),
            peer: format!("among {}: {}", grouped(FEW_VILLAGERS.into()), time(among_few)),
            ratio: format!("{} times as dear", figure(among_many / among_few)),
            target: "at most 2, among a million",
            met: is_full_size && among_many / among_few <= 2.0,
        }
        .print();
        let each = found.bytes_each();
        // The peers run only the villager of `needs`.
        let (peer, ratio) = match land {
            Land::Needs => (
                format!("big-brain: {}; bonsai-bt: {}", bytes(big_brain), bytes(bonsai)),
                format!("{} and {} times as much", figure(each / big_brain), figure(each / bonsai)),
            ),
            Land::Valley => Default::default(),
        };
        Row {
            what: format!("peak memory for a villager {crowd}"),
            ours: bytes(each),
            peer,
            ratio,
            target: "1 KB, among a million",
            met: is_full_size && each <= 1000.0,
        }
        .print();
    }
}

/// A world that has lived for a day is saved to memory on one thread. Loading includes the world that it carries.
pub fn snapshot(plan: &Plan) {
    for land in [Land::Needs, Land::Valley] {
        let world = land.of(land.villages_for(plan.size.million / 10));
        let mut simulation = start(&world, Detail::Abstract, cores());
        simulation.advance(DAY).expect("a day is short enough");
        simulation.set_threads(1).expect("one thread needs no starting");
        let (snapshot, actors) = (simulation.to_bytes(), world.counts().actors);
        let restore = || Simulation::from_bytes(&snapshot).expect("a fresh snapshot loads");
        assert_eq!(restore().hash(), simulation.hash(), "loading changed the state");

        let mut save = || nanos_of(|| simulation.to_bytes()) / actors as f64;
        let mut load = || nanos_of(restore) / actors as f64;
        let [saving, loading, floor] =
            medians(plan.size.short_rounds, [&mut save, &mut load, &mut || plan.floor.event_nanos()]);
        let villager = format!("a villager in `{}`, among {}", land.name(), grouped(actors as u64));
        for (verb, ours) in [("saving", saving), ("loading", loading)] {
            Row {
                what: format!("{verb} {villager}"),
                ours: time(ours),
                peer: format!("the floor: {}", time(floor)),
                ratio: format!("{} floor events", figure(ours / floor)),
                target: "at most 100",
                met: ours / floor <= 100.0,
            }
            .print();
        }
        let each = snapshot.len() as f64 / actors as f64;
        alone(format!("on disk, {villager}"), bytes(each), "200 B", each <= 200.0);
    }
}

pub fn dormant(plan: &Plan) {
    let (residents, span) = (10 * plan.size.million, plan.size.year);
    let found = Job::Dormant { villages: Land::Valley.villages_for(residents), span }.spawn();
    let residents = found.as_ref().map_or(residents.into(), |found| found.actors);
    let what =
        format!("{} residents for {}, dormant but for a watched village", grouped(residents), format_duration(span));
    let ours = match &found {
        Ok(found) => format!("{} at the peak, in {}", bytes(found.peak_bytes as f64), time(found.nanos)),
        Err(ending) => format!("failed ({ending})"),
    };
    alone(what, ours, "8 GB", found.is_ok_and(|found| found.peak_bytes <= 8_000_000_000));
}

/// A row with nothing to compare.
fn alone(what: String, ours: String, target: &'static str, met: bool) {
    Row { what, ours, peer: String::new(), ratio: String::new(), target, met }.print();
}
