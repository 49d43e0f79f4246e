//! Below the membrane: clutter that folds into counts, and settlements that fall dormant.

pub mod dormancy;
pub mod drawing;
pub mod fitness;
pub mod folding;
pub mod stores;

use std::collections::BTreeSet;

use loci_rules::{Duration, SettlementId, ThingId, Time};

use crate::state::Context;

/// When a settlement next sinks further. Both are chores on its own timetable, and need no other shard.
#[derive(Clone, Debug)]
pub struct Rest {
    /// Whether the world's detail is such that clutter may fold, and the settlement fall dormant.
    pub allowed: bool,
    pub fold_at: Time,
    /// The clutter that the host has touched, which never folds.
    pub kept: BTreeSet<ThingId>,
    /// When it next tries to fall dormant, or ends a dormant day.
    pub dormancy_at: Time,
    /// How far each of its bake's traits lies above the usual, once that has been needed. It follows from the seed.
    pub leanings: Box<[f64]>,
}

impl Default for Rest {
    fn default() -> Self {
        let (kept, leanings) = Default::default();
        Self { allowed: true, fold_at: Time::NEVER, kept, dormancy_at: Time::NEVER, leanings }
    }
}

impl Rest {
    pub fn put_off(&mut self, cx: Context, id: SettlementId) {
        self.put_off_folding(cx, id);
        self.put_off_dormancy(cx, id);
    }

    pub fn put_off_folding(&mut self, Context { world, now, .. }: Context, id: SettlementId) {
        let folds = self.allowed && !world.atlas.design(id).foldable.is_empty();
        let earliest = if now == Time(0) { now } else { now + world.membrane.fold_after };
        self.fold_at = if folds { earliest } else { Time::NEVER };
    }

    /// Keeps the settlement awake until the first day that starts after a while.
    pub fn put_off_dormancy(&mut self, Context { world, now, .. }: Context, id: SettlementId) {
        let earliest = if now == Time(0) { now } else { (now + world.dormancy.after).start_of_day() + Duration::DAY };
        self.dormancy_at = if self.allowed && world.dormancy.bake(id).is_some() { earliest } else { Time::NEVER };
    }
}
