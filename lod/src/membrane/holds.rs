//! What holds each area open, and how many actors that keeps in detail. It is all kept up change by change, so a move of
//! the membrane costs what it changes.

use std::collections::{BTreeMap, BTreeSet};

use loci_rules::{SettlementId, ThingId};

use crate::atlas::Atlas;

/// A hold on an area is one on all its ancestors too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Watched,
    Lingering,
    /// It is on a slope, which has reached it or will.
    Awaited,
}

#[derive(Clone, Copy, Debug, Default)]
struct Held {
    holds: [u32; 3],
    /// Those whose smallest area it is, when last counted.
    actors: u64,
}

impl Held {
    fn is(&self, hold: Hold) -> bool {
        self.holds[hold as usize] > 0
    }

    /// The total that its actors go toward. What a slope is about to reach is as good as watched: to let it go would only
    /// be to refine it again.
    fn counts_as(&self) -> Option<Hold> {
        let first = [Hold::Watched, Hold::Awaited, Hold::Lingering].into_iter().find(|&hold| self.is(hold));
        first.filter(|&hold| hold != Hold::Awaited)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Holds {
    areas: BTreeMap<ThingId, Held>,
    totals: [u64; 2],
    /// The areas that have had their first hold of a kind, or lost their last, each with whether it was watched before.
    pub changed: BTreeMap<ThingId, bool>,
    /// Those whose actors may not be as counted.
    pub uncounted: BTreeSet<ThingId>,
}

impl Holds {
    pub fn has(&self, area: ThingId, hold: Hold) -> bool {
        self.areas.get(&area).is_some_and(|held| held.is(hold))
    }

    /// How many actors are in the watched areas, or in those that only linger.
    pub fn actors(&self, hold: Hold) -> u64 {
        self.totals[hold as usize]
    }

    pub fn areas(&self) -> impl Iterator<Item = ThingId> {
        self.areas.keys().copied()
    }

    /// Adds a hold on each area, or with -1 takes one away.
    pub fn add(&mut self, atlas: &Atlas, areas: impl IntoIterator<Item = ThingId>, hold: Hold, change: i32) {
        for area in areas.into_iter().flat_map(|area| atlas.lineage(area)) {
            let [old, new] = self.update(area, |held| {
                held.holds[hold as usize] = held.holds[hold as usize].saturating_add_signed(change)
            });
            if old.is(hold) != new.is(hold) {
                self.changed.entry(area).or_insert(old.is(Hold::Watched));
                _ = if new.counts_as().is_some() { self.uncounted.insert(area) } else { self.uncounted.remove(&area) };
            }
        }
    }

    pub fn count(&mut self, area: ThingId, actors: u64) {
        self.update(area, |held| held.actors = actors);
    }

    pub fn forget_counts_in(&mut self, settlement: SettlementId) {
        let within = self.areas.range(ThingId::new(settlement, 0)..).take_while(|(area, _)| area.home() == settlement);
        self.uncounted.extend(within.filter(|(_, held)| held.counts_as().is_some()).map(|(&area, _)| area));
    }

    /// Returns the area as it was and as it is.
    fn update(&mut self, area: ThingId, change: impl FnOnce(&mut Held)) -> [Held; 2] {
        let held = self.areas.entry(area).or_default();
        let old = *held;
        change(held);
        let new = *held;
        old.counts_as().into_iter().for_each(|hold| self.totals[hold as usize] -= old.actors);
        new.counts_as().into_iter().for_each(|hold| self.totals[hold as usize] += new.actors);
        if new.holds == [0; 3] {
            self.areas.remove(&area);
        }
        [old, new]
    }
}
