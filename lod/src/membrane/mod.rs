//! The membrane: a cut through the space tree. An area above it is expanded, and one on it is a point.
//!
//! Observers and pins push it down, and it slopes away from an observer, one ring of neighbours after another. It rises
//! lazily: what is no longer watched lingers in detail until too many actors are, least recently watched first.

mod holds;
mod roster;

use std::collections::{BTreeMap, BTreeSet};

use loci_rules::{Duration, Location, SettlementId, ThingId, Time};

use crate::atlas::Atlas;
use holds::{Hold, Holds};
use roster::{Roster, Serial};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    Auto,
    Full,
    Abstract,
}

/// What a world says about its membrane.
#[derive(Clone, Debug, Default)]
pub struct MembraneSettings {
    /// How many unwatched actors may stay in detail.
    pub keep: u64,
    /// How many may be in detail in all. The watched are, whatever it says.
    pub budget: Option<u64>,
    /// How many rings of neighbours are expanded around an observer, and how long each follows the last.
    pub slope: u32,
    pub slope_delay: Duration,
    /// The areas that are pinned from the start.
    pub pins: Vec<ThingId>,
    /// How long an area is a point before its clutter folds.
    pub fold_after: Duration,
}

#[derive(Clone, Debug)]
pub struct Observer {
    pub area: ThingId,
    /// Where its radius is measured from.
    pub at: Location,
    pub radius_tiles: u32,
    pub since: Time,
    /// What it sees, and then each ring of the slope. It follows from the rest.
    rings: Vec<BTreeSet<ThingId>>,
    /// How many of those are watched, and when the next is.
    rings_reached: usize,
    next_ring: Time,
}

impl Observer {
    /// An area within the radius is expanded without the areas in it, unless those are within it too.
    pub fn new(
        atlas: &Atlas,
        settings: &MembraneSettings,
        area: ThingId,
        (at, radius_tiles): (Location, u32),
        since: Time,
    ) -> Self {
        let mut reached: BTreeSet<ThingId> =
            atlas.subtree(area).into_iter().chain(atlas.areas_within(at, radius_tiles)).collect();
        let mut rings = vec![reached.clone()];
        for _ in 0..settings.slope {
            let beside = rings[rings.len() - 1].iter().flat_map(|&area| atlas.neighbours(area));
            rings.push(beside.filter(|&area| reached.insert(area)).collect());
        }
        Self { area, at, radius_tiles, since, rings, rings_reached: 0, next_ring: since }
    }

    fn areas_of(&self, rings: std::ops::Range<usize>) -> impl Iterator<Item = ThingId> {
        self.rings[rings].iter().flatten().copied()
    }

    fn slope(&self) -> impl Iterator<Item = ThingId> {
        self.areas_of(1..self.rings.len())
    }
}

/// After any change it takes a [`survey`](Membrane::survey), a [`shed`](Membrane::shed) and a
/// [`reshape`](Membrane::reshape), in that order.
#[derive(Clone, Debug, Default)]
pub struct Membrane {
    pub detail: Detail,
    /// How many actors the watched areas had when last counted, if that was more than the budget.
    pub over_budget: Option<u64>,
    observers: Roster<Observer>,
    /// The observers that have a ring yet to reach.
    next_rings: BTreeSet<(Time, Serial)>,
    pins: Roster<ThingId>,
    /// The areas that stopped being watched together, least recently first, and for each area which of those it is among.
    lingering: BTreeMap<Serial, BTreeSet<ThingId>>,
    lingers_with: BTreeMap<ThingId, Serial>,
    holds: Holds,
    expanded: BTreeSet<ThingId>,
    /// The detail that `expanded` was made for.
    shaped_for: Detail,
}

impl Membrane {
    /// Oldest first.
    pub fn observers(&self) -> impl Iterator<Item = &Observer> {
        self.observers.iter()
    }

    pub fn is_observed(&self, area: ThingId) -> bool {
        self.observers.oldest_in(area).is_some()
    }

    /// A newcomer shares the slope of those already in its area, or one that moved tile by tile would never have any.
    pub fn enter(&mut self, atlas: &Atlas, observer: Observer) {
        let since = self.observers.oldest_in(observer.area).unwrap_or(&observer).since;
        self.holds.add(atlas, observer.slope(), Hold::Awaited, 1);
        self.next_rings
            .insert((since, self.observers.add(observer.area, Observer { since, next_ring: since, ..observer })));
    }

    /// Takes the oldest observer away from an area.
    pub fn leave(&mut self, atlas: &Atlas, area: ThingId) {
        let Some((serial, observer)) = self.observers.remove_oldest_in(area) else { return };
        self.next_rings.remove(&(observer.next_ring, serial));
        self.holds.add(atlas, observer.slope(), Hold::Awaited, -1);
        self.holds.add(atlas, observer.areas_of(0..observer.rings_reached), Hold::Watched, -1);
    }

    /// Oldest first.
    pub fn pins(&self) -> impl Iterator<Item = ThingId> {
        self.pins.iter().copied()
    }

    pub fn is_pinned(&self, area: ThingId) -> bool {
        self.pins.oldest_in(area).is_some()
    }

    pub fn pin(&mut self, atlas: &Atlas, area: ThingId) {
        self.pins.add(area, area);
        self.holds.add(atlas, atlas.subtree(area), Hold::Watched, 1);
    }

    pub fn unpin(&mut self, atlas: &Atlas, area: ThingId) {
        if self.pins.remove_oldest_in(area).is_some() {
            self.holds.add(atlas, atlas.subtree(area), Hold::Watched, -1);
        }
    }

    pub fn replace_pins(&mut self, atlas: &Atlas, pins: Vec<ThingId>) {
        Vec::from_iter(self.pins()).into_iter().for_each(|area| self.unpin(atlas, area));
        pins.into_iter().for_each(|area| self.pin(atlas, area));
    }

    /// The areas that stopped being watched together, least recently first.
    pub fn lingering(&self) -> impl Iterator<Item = impl Iterator<Item = ThingId>> {
        self.lingering.values().map(|areas| areas.iter().copied())
    }

    /// As the latest to have stopped being watched.
    pub fn let_linger(&mut self, atlas: &Atlas, areas: Vec<ThingId>) {
        let serial = self.lingering.last_key_value().map_or(0, |(last, _)| last + 1);
        for area in areas {
            self.stop_lingering(atlas, area);
            self.lingering.entry(serial).or_default().insert(area);
            self.lingers_with.insert(area, serial);
            self.holds.add(atlas, [area], Hold::Lingering, 1);
        }
    }

    fn stop_lingering(&mut self, atlas: &Atlas, area: ThingId) {
        let Some(serial) = self.lingers_with.remove(&area) else { return };
        if self.lingering.get_mut(&serial).is_some_and(|areas| areas.remove(&area) && areas.is_empty()) {
            self.lingering.remove(&serial);
        }
        self.holds.add(atlas, [area], Hold::Lingering, -1);
    }

    /// When a slope next moves by itself.
    pub fn next_time(&self) -> Time {
        self.next_rings.first().map_or(Time::NEVER, |&(due, _)| due)
    }

    /// Whether actors coming and going could make it rise, or break its budget.
    pub fn needs_counting(&self, settings: &MembraneSettings) -> bool {
        !self.lingering.is_empty() || settings.budget.is_some() && !(self.observers.is_empty() && self.pins.is_empty())
    }

    /// Works out what is watched now. What no longer is begins to linger.
    pub fn survey(&mut self, atlas: &Atlas, settings: &MembraneSettings, now: Time) {
        while self.next_time() <= now
            && let Some((due, serial)) = self.next_rings.pop_first()
            && let Some(observer) = self.observers.get_mut(serial)
        {
            let ring = observer.rings_reached;
            self.holds.add(atlas, observer.areas_of(ring..ring + 1), Hold::Watched, 1);
            (observer.rings_reached, observer.next_ring) = (ring + 1, due + settings.slope_delay);
            self.next_rings.extend((ring + 1 < observer.rings.len()).then_some((observer.next_ring, serial)));
        }
        let mut left = Vec::new();
        for (area, was_watched) in self.holds.changed.clone() {
            if self.holds.has(area, Hold::Watched) {
                self.stop_lingering(atlas, area);
            } else if was_watched {
                left.push(area);
            }
        }
        self.let_linger(atlas, left);
    }

    /// For a settlement in which actors may have come or gone.
    pub fn forget_counts_in(&mut self, settlement: SettlementId) {
        self.holds.forget_counts_in(settlement);
    }

    /// The areas to [`count`](Membrane::count) before a [`shed`](Membrane::shed), if it needs counting.
    pub fn take_uncounted(&mut self) -> BTreeSet<ThingId> {
        std::mem::take(&mut self.holds.uncounted)
    }

    /// `actors` are those whose smallest area it is.
    pub fn count(&mut self, area: ThingId, actors: u64) {
        self.holds.count(area, actors);
    }

    /// Lets areas go until few enough actors are in detail.
    pub fn shed(&mut self, atlas: &Atlas, settings: &MembraneSettings) {
        let (is_auto, watched) = (self.detail == Detail::Auto, self.holds.actors(Hold::Watched));
        let budget = settings.budget.filter(|_| is_auto);
        self.over_budget = budget.filter(|&budget| watched > budget).map(|_| watched);
        let keep = budget.map_or(settings.keep, |budget| settings.keep.min(budget.saturating_sub(watched)));
        let mut next = 0;
        while (!is_auto || keep == 0 || self.holds.actors(Hold::Lingering) > keep)
            && let Some((&serial, oldest)) = self.lingering.range(next..).next()
        {
            let unwanted = oldest.iter().copied().filter(|&area| !is_auto || !self.holds.has(area, Hold::Awaited));
            Vec::from_iter(unwanted).into_iter().for_each(|area| self.stop_lingering(atlas, area));
            next = serial + 1;
        }
    }

    /// Brings the cut up to date. Returns the areas that changed, and whether each is now expanded:
    /// those that coarsen innermost first, then those that refine outermost first.
    pub fn reshape(&mut self, atlas: &Atlas) -> Vec<(ThingId, bool)> {
        let mut doubtful: BTreeSet<_> = std::mem::take(&mut self.holds.changed).into_keys().collect();
        if std::mem::replace(&mut self.shaped_for, self.detail) != self.detail {
            doubtful.extend(self.expanded().chain(self.holds.areas()));
            doubtful.extend(atlas.areas().take_while(|_| self.detail == Detail::Full));
        }
        let is_wanted = |area| match self.detail {
            Detail::Auto => self.holds.has(area, Hold::Watched) || self.holds.has(area, Hold::Lingering),
            Detail::Full => true,
            Detail::Abstract => false,
        };
        let mut changes: Vec<_> = doubtful.into_iter().map(|area| (area, is_wanted(area))).collect();
        changes
            .retain(|&(area, expands)| if expands { self.expanded.insert(area) } else { self.expanded.remove(&area) });
        changes
            .sort_by_cached_key(|&(area, expanded)| atlas.lineage(area).count() as i64 * if expanded { 1 } else { -1 });
        changes
    }

    pub fn expanded(&self) -> impl Iterator<Item = ThingId> {
        self.expanded.iter().copied()
    }

    pub fn is_expanded(&self, area: ThingId) -> bool {
        self.expanded.contains(&area)
    }
}
