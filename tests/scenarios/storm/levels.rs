//! Written once: from any state, the same description does the same work at full and at abstract detail.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use genius_loci::{Command, Detail, EventKind, Simulation};

use crate::story::LEVELS;

/// When, by whom, what, and to what.
type Deed = (Duration, String, String, String);

struct Work {
    deeds: BTreeSet<Deed>,
    /// By holder, at the end.
    goods: BTreeMap<String, BTreeMap<String, u64>>,
}

impl Work {
    fn of(start: &Simulation, level: Detail, time: Duration) -> Self {
        let mut twin = start.clone();
        twin.set_detail(level);
        twin.advance(time).unwrap();
        // Refining lands the steps of a stretch that have ended.
        twin.set_detail(Detail::Full);
        twin.advance(Duration::ZERO).unwrap();
        let deeds = twin.drain_events().filter_map(|event| match event.kind {
            EventKind::Did(deed) => Some((deed.at, deed.actor, deed.what, deed.target)),
            _ => None,
        });
        let (deeds, state) = (deeds.collect(), twin.state());
        let things = state.things.into_iter().map(|(name, thing)| (name, thing.goods));
        let goods = things.chain(state.areas.into_iter().map(|(name, area)| (name, area.goods))).collect();
        Self { deeds, goods }
    }
}

/// Runs a twin on at each level. Only a close race may part them, and a race takes two. So the first actor to differ must
/// not do so with all others held still.
#[track_caller]
pub fn assert_same_work(simulation: &Simulation, time: Duration) {
    let mut start = simulation.clone();
    // What the host shows an actor counts only in detail.
    for name in simulation.state().things.into_keys() {
        _ = start.submit(Command::unshow(&name));
    }
    let Some((_, actor, ..)) = first_difference(&start, time) else { return };
    let alone = alone(&actor, &start);
    if let Some(deed) = first_difference(&alone, time) {
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("parting.loci");
        alone.save(&file).unwrap();
        panic!("from {}, the levels part with no race at {deed:?}", file.display());
    }
}

fn first_difference(start: &Simulation, time: Duration) -> Option<Deed> {
    let [full, atomic] = LEVELS.map(|level| Work::of(start, level, time));
    if full.deeds == atomic.deeds {
        assert_eq!(full.goods, atomic.goods, "the same deeds leave other goods");
    }
    full.deeds.symmetric_difference(&atomic.deeds).next().cloned()
}

fn alone(actor: &str, simulation: &Simulation) -> Simulation {
    let mut alone = simulation.clone();
    // Extras unfold, so that they can be held too.
    alone.set_detail(Detail::Full);
    for (name, thing) in alone.state().things.into_iter().filter(|(name, _)| name != actor) {
        let is_free = alone.thing(&name).is_ok_and(|thing| thing.is_actor() && !thing.is_suspended());
        if is_free && thing.bound_for.is_none() {
            alone.submit(Command::suspend(&name)).unwrap();
        } else if is_free {
            // A traveller cannot be held, but if it is not essential it can be taken away.
            _ = alone.apply(&format!("remove {name}"));
        }
    }
    alone
}
