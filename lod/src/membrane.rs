//! The membrane: a cut through the space tree. An area above it is expanded, and one on it is a point.
//!
//! Observers and pins push it down, and it slopes away from an observer, one ring of neighbours after another. It rises
//! lazily: what is no longer watched lingers in detail until too many actors are, least recently watched first.

use std::collections::BTreeSet;

use loci_rules::{Duration, Location, ThingId, Time};

use crate::atlas::Atlas;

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
        Self { area, at, radius_tiles, since, rings }
    }

    fn ring_due(&self, settings: &MembraneSettings, ring: usize) -> Time {
        self.since + Duration(settings.slope_delay.0.saturating_mul(ring as i64))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Membrane {
    pub detail: Detail,
    /// Oldest first.
    pub observers: Vec<Observer>,
    pub pins: Vec<ThingId>,
    /// The areas that stopped being watched together, least recently first.
    pub lingering: Vec<Vec<ThingId>>,
    /// How many actors the watched areas had when last counted, if that was more than the budget.
    pub over_budget: Option<u64>,
    watched: BTreeSet<ThingId>,
    expanded: BTreeSet<ThingId>,
}

impl Membrane {
    /// A newcomer shares the slope of those already in its area, or one that moved tile by tile would never have any.
    pub fn enter(&mut self, observer: Observer) {
        let earlier = self.observers.iter().find(|other| other.area == observer.area);
        self.observers.push(Observer { since: earlier.unwrap_or(&observer).since, ..observer });
    }

    /// Takes the oldest observer away from an area. False if it had none.
    pub fn leave(&mut self, area: ThingId) -> bool {
        self.observers
            .iter()
            .position(|observer| observer.area == area)
            .map(|oldest| self.observers.remove(oldest))
            .is_some()
    }

    pub fn unpin(&mut self, area: ThingId) -> bool {
        self.pins.iter().position(|&pin| pin == area).map(|pin| self.pins.remove(pin)).is_some()
    }

    /// When the slope next moves by itself.
    pub fn next_time(&self, settings: &MembraneSettings, now: Time) -> Time {
        let rings = self
            .observers
            .iter()
            .flat_map(|observer| (1..observer.rings.len()).map(|ring| observer.ring_due(settings, ring)));
        rings.filter(|&due| due > now).min().unwrap_or(Time::NEVER)
    }

    /// Whether actors coming and going could make it rise, or break its budget.
    pub fn needs_counting(&self, settings: &MembraneSettings) -> bool {
        !self.lingering.is_empty() || settings.budget.is_some() && !self.watched.is_empty()
    }

    /// Works out what is watched now. What no longer is begins to linger.
    pub fn survey(&mut self, atlas: &Atlas, settings: &MembraneSettings, now: Time) {
        let rings = self.observers.iter().flat_map(|observer| {
            let due =
                observer.rings.iter().enumerate().take_while(|(ring, _)| observer.ring_due(settings, *ring) <= now);
            due.flat_map(|(_, ring)| ring.iter().copied())
        });
        let watched = with_ancestors(atlas, rings.chain(self.pins.iter().flat_map(|&pin| atlas.subtree(pin))));
        self.lingering.push(self.watched.difference(&watched).copied().collect());
        self.lingering.iter_mut().for_each(|areas| areas.retain(|area| !watched.contains(area)));
        self.lingering.retain(|areas| !areas.is_empty());
        self.watched = watched;
    }

    /// The areas whose actors [`Membrane::shed`] may count.
    pub fn counted(&self, atlas: &Atlas) -> impl Iterator<Item = ThingId> {
        with_ancestors(atlas, self.lingering.iter().flatten().copied()).into_iter().chain(self.watched.iter().copied())
    }

    /// Lets areas go until few enough actors are in detail. `actors_in` counts those whose smallest area is the one given.
    pub fn shed(&mut self, atlas: &Atlas, settings: &MembraneSettings, mut actors_in: impl FnMut(ThingId) -> u64) {
        let budget = settings.budget.filter(|_| self.detail == Detail::Auto);
        let watched: u64 = budget.map_or(0, |_| self.watched.iter().copied().map(&mut actors_in).sum());
        self.over_budget = budget.filter(|&budget| watched > budget).map(|_| watched);
        let keep = budget.map_or(settings.keep, |budget| settings.keep.min(budget.saturating_sub(watched)));
        if self.detail != Detail::Auto {
            self.lingering.clear();
        }
        // What a slope is about to reach is as good as watched: to let it go would only be to refine it again.
        let rings = self.observers.iter().flat_map(|observer| &observer.rings[1..]).flatten().copied();
        let awaited = with_ancestors(atlas, rings.filter(|_| !self.lingering.is_empty()));
        let (mut counted, mut kept) = (awaited.clone(), 0);
        let too_many = self.lingering.iter().rposition(|areas| {
            let unwatched =
                with_ancestors(atlas, areas.iter().copied()).into_iter().filter(|area| !self.watched.contains(area));
            kept += unwatched.filter(|&area| counted.insert(area)).map(&mut actors_in).sum::<u64>();
            kept > keep || keep == 0
        });
        let oldest = &mut self.lingering[..too_many.map_or(0, |last| last + 1)];
        oldest.iter_mut().for_each(|areas| areas.retain(|area| awaited.contains(area)));
        self.lingering.retain(|areas| !areas.is_empty());
    }

    /// Brings the cut up to date. Returns the areas that changed, and whether each is now expanded:
    /// those that coarsen innermost first, then those that refine outermost first.
    pub fn reshape(&mut self, atlas: &Atlas) -> Vec<(ThingId, bool)> {
        let wanted = match self.detail {
            Detail::Auto => &with_ancestors(atlas, self.lingering.iter().flatten().copied()) | &self.watched,
            Detail::Full => atlas.areas().collect(),
            Detail::Abstract => BTreeSet::new(),
        };
        let mut changes: Vec<_> =
            wanted.symmetric_difference(&self.expanded).map(|&area| (area, wanted.contains(&area))).collect();
        changes
            .sort_by_cached_key(|&(area, expanded)| atlas.lineage(area).count() as i64 * if expanded { 1 } else { -1 });
        self.expanded = wanted;
        changes
    }

    pub fn expanded(&self) -> impl Iterator<Item = ThingId> {
        self.expanded.iter().copied()
    }

    pub fn is_expanded(&self, area: ThingId) -> bool {
        self.expanded.contains(&area)
    }
}

fn with_ancestors(atlas: &Atlas, areas: impl Iterator<Item = ThingId>) -> BTreeSet<ThingId> {
    let mut all = BTreeSet::new();
    areas.for_each(|area| _ = atlas.lineage(area).all(|above| all.insert(above)));
    all
}
