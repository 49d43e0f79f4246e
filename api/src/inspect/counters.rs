//! The totals of a summary, one at a time.

use std::collections::BTreeMap;

use crate::names::Names;
use crate::{ActivityCounts, GoodCounts, Simulation};
use loci_engine::query::totals;

/// Parts of a [`Summary`](crate::Summary), for reading often: a whole one has the hash, which costs as much as a save.
#[derive(Clone, Copy, Debug)]
pub struct Counters<'a>(Names<'a>);

impl<'a> Counters<'a> {
    /// Those of a simulation, as far as each settlement has got.
    pub fn of(simulation: &'a Simulation) -> Self {
        Self(simulation.names())
    }

    /// How many actors there are now, travellers included.
    pub fn actors(&self) -> usize {
        totals::actor_count(self.0.realm)
    }

    /// The times that a genius chose among its goals, which is a fair measure of the work done.
    pub fn decisions(&self) -> u64 {
        totals::decisions(self.0.realm)
    }

    /// Every activity of the world.
    pub fn activities(&self) -> BTreeMap<String, ActivityCounts> {
        ActivityCounts::all(self.0.realm)
    }

    /// Every good of the world.
    pub fn goods(&self) -> BTreeMap<String, GoodCounts> {
        GoodCounts::all(self.0.realm)
    }
}
