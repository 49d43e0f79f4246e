//! Running the shards that are due, and those that a budget has left behind.

use loci_rules::{Duration, SettlementId, ThingId, Time};
use rayon::ThreadPool;

use super::{Realm, sharing};
use crate::shard::Depth;

impl Realm {
    /// Whether a budget has left some shards short of the present.
    pub fn is_behind(&self) -> bool {
        self.events.held_from.is_some()
    }

    /// Runs all that a budget has left undone.
    pub(crate) fn finish_window(&mut self, pool: Option<&ThreadPool>) {
        if self.is_behind() {
            let due = self.calendar.take(self.now, usize::MAX);
            self.run_shards(due, Duration::ZERO, self.now, pool, &|| true);
            self.events.release();
        }
    }

    /// `due` is sorted, and is handed back.
    pub(crate) fn run_shards(
        &mut self,
        due: Vec<SettlementId>,
        span: Duration,
        end: Time,
        pool: Option<&ThreadPool>,
        has_time: &(impl Fn() -> bool + Sync),
    ) -> Vec<SettlementId> {
        let (cx, shards) = self.split();
        let (mut rest, mut passed) = (shards.slots.iter_mut(), 0);
        let skip_to = |id: &SettlementId| rest.nth(id.index() - std::mem::replace(&mut passed, id.index() + 1));
        let slots = due.iter().filter_map(skip_to).collect();
        sharing::run_all(slots, (span, end), pool, |slot, until| {
            if slot.shell().state.id == due[0] || has_time() {
                slot.run_while(cx.at(until), has_time);
            }
        });
        due.iter().for_each(|&id| self.collect_from(id));
        due
    }

    /// The settlement that a thing is in once that has run all that was due, which may take it to another.
    pub(crate) fn settle_on(&mut self, thing: ThingId) -> SettlementId {
        let mut last = None;
        while self.is_behind() && last.replace(self.settlement_of(thing)) != Some(self.settlement_of(thing)) {
            self.catch_up(self.settlement_of(thing), Depth::Due);
        }
        self.settlement_of(thing)
    }
}
