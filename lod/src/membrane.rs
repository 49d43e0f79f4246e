//! The membrane: a cut through the space tree. An area above it is expanded, and one on it is a point.
//!
//! An observer pushes it down through the whole of the watched area. It rises lazily: an area that is no longer
//! watched lingers in detail until too many unwatched actors are, least recently watched first.

use std::collections::{BTreeMap, BTreeSet};

use loci_rules::{Geography, ThingId};

use crate::Atlas;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    Auto,
    Full,
    Abstract,
}

#[derive(Clone, Debug, Default)]
pub struct Membrane {
    pub detail: Detail,
    /// How many observers each watched area has.
    pub observers: BTreeMap<ThingId, u32>,
    /// Least recently watched first.
    pub lingering: Vec<ThingId>,
    expanded: BTreeSet<ThingId>,
}

impl Membrane {
    pub fn observe(&mut self, area: ThingId) {
        let observers = self.observers.entry(area).or_default();
        *observers = observers.saturating_add(1);
        self.lingering.retain(|&other| other != area);
    }

    /// Takes one observer away. False if the area had none.
    pub fn leave(&mut self, area: ThingId) -> bool {
        let Some(observers) = self.observers.get_mut(&area) else { return false };
        *observers -= 1;
        if *observers == 0 {
            self.observers.remove(&area);
            self.lingering.push(area);
        }
        true
    }

    /// Lets areas go until at most `keep` unwatched actors are in detail.
    /// `actors_in` counts those whose smallest area is the one given.
    pub fn shed(&mut self, atlas: &Atlas, keep: u64, mut actors_in: impl FnMut(ThingId) -> u64) {
        if keep == 0 || self.detail != Detail::Auto {
            self.lingering.clear();
        }
        let mut covered = spread(atlas, self.observers.keys());
        let mut kept = 0;
        let over_budget = self.lingering.iter().rposition(|area| {
            kept +=
                spread(atlas, [area]).into_iter().filter(|&area| covered.insert(area)).map(&mut actors_in).sum::<u64>();
            kept > keep
        });
        self.lingering.drain(..over_budget.map_or(0, |last| last + 1));
    }

    /// Brings the cut up to date. Returns the areas that changed, and whether each is now expanded:
    /// those that coarsen innermost first, then those that refine outermost first.
    pub fn reshape(&mut self, atlas: &Atlas) -> Vec<(ThingId, bool)> {
        let wanted = match self.detail {
            Detail::Auto => spread(atlas, self.observers.keys().chain(&self.lingering)),
            Detail::Full => atlas.all().iter().copied().filter(|&thing| atlas.is_area(thing)).collect(),
            Detail::Abstract => BTreeSet::new(),
        };
        let mut changes: Vec<_> =
            wanted.symmetric_difference(&self.expanded).map(|&area| (area, wanted.contains(&area))).collect();
        changes
            .sort_by_cached_key(|&(area, expanded)| atlas.lineage(area).count() as i64 * if expanded { 1 } else { -1 });
        self.expanded = wanted;
        changes
    }

    pub fn is_expanded(&self, area: ThingId) -> bool {
        self.expanded.contains(&area)
    }
}

/// The areas that must be expanded for these to be in full detail: all that is in them, and all that is above.
fn spread<'a>(atlas: &Atlas, areas: impl IntoIterator<Item = &'a ThingId>) -> BTreeSet<ThingId> {
    areas.into_iter().flat_map(|&area| atlas.subtree(area).into_iter().chain(atlas.lineage(area))).collect()
}
