//! What can be told from one step of a storm: how things stood before it and after it, and the events between.

use std::collections::BTreeSet;

use genius_loci::{Detail, Event, EventKind, Simulation, State, Summary};

use crate::seam_property::{assert_all_in_place, assert_seam_unseen, things_there};

/// Nothing in these worlds is worth deciding on more often, so an actor that does is going round in circles.
const DECISIONS_AN_HOUR_MAX: u64 = 4000;
/// What a command may stir up in no time at all.
const DECISIONS_AT_ONCE_MAX: u64 = 1000;

pub struct Standing {
    pub summary: Summary,
    pub state: State,
    detail: Detail,
}

impl Standing {
    pub fn of(simulation: &Simulation) -> Self {
        let standing = Self { summary: simulation.summary(), state: simulation.state(), detail: simulation.detail() };
        assert_all_in_place(&standing.summary, &standing.state);
        standing.assert_no_slot_is_shared();
        standing
    }

    fn assert_no_slot_is_shared(&self) {
        let mut taken = BTreeSet::new();
        for role in self.state.things.values().flat_map(|thing| &thing.roles).filter(|role| role.slot.is_some()) {
            assert!(taken.insert((&role.specialist, &role.slot)), "two hold {role}");
        }
    }
}

pub struct Step<'a> {
    pub before: &'a Standing,
    pub events: &'a [Event],
    pub after: &'a Standing,
}

impl Step<'_> {
    fn count(&self, is_wanted: impl Fn(&EventKind) -> bool) -> u64 {
        self.events.iter().filter(|event| is_wanted(&event.kind)).count() as u64
    }

    /// The worlds say nothing of detail, and yet each activity runs at the level that is asked for.
    pub fn assert_level_is_as_asked(&self) {
        let detail = self.after.detail;
        for event in self.events.iter().filter(|_| detail == self.before.detail && detail != Detail::Auto) {
            if let EventKind::Began { atomic, .. } = event.kind {
                assert_eq!(atomic, detail == Detail::Abstract, "{event:?}");
            }
        }
    }

    pub fn assert_nothing_appears_or_vanishes(&self) {
        let spawned = self.count(|kind| matches!(kind, EventKind::Spawned { .. }));
        let removed = self.count(|kind| matches!(kind, EventKind::Removed { .. }));
        assert_eq!(things_there(&self.before.state) + spawned, things_there(&self.after.state) + removed, "things");
    }

    /// For a step that only moves the membrane. Waking replays a day, and so moves everyone on.
    pub fn assert_seam_unseen(&self) {
        if self.count(|kind| matches!(kind, EventKind::Woken { .. })) == 0 {
            assert_seam_unseen(&self.before.state, self.events, &self.after.state);
        }
    }

    pub fn assert_cost_follows_events(&self) {
        let (before, after) = (&self.before.summary, &self.after.summary);
        let has_woken = self.count(|kind| matches!(kind, EventKind::Woken { .. })) > 0;
        let seconds = (after.time - before.time).as_secs() + if has_woken { 24 * 3600 } else { 0 };
        let allowed = DECISIONS_AN_HOUR_MAX * before.actors.max(after.actors) as u64 * seconds / 3600;
        let decisions = after.decisions - before.decisions;
        assert!(decisions <= allowed + DECISIONS_AT_ONCE_MAX, "{decisions} decisions in {seconds} s");
    }

    pub fn assert_nobody_is_silent(&self) {
        assert_eq!(self.count(|kind| matches!(kind, EventKind::Blocked { why, .. } if why.is_empty())), 0);
        assert!(self.after.summary.stalled.iter().all(|stall| !stall.why.is_empty()));
    }
}
