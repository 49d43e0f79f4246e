//! Bringing shards up to the present. One that has something due before the present is *behind*.

use loci_rules::{Duration, Fact, SettlementId, ThingId, Time};
use rayon::ThreadPool;

use super::queue::Phase;
use super::shards::WORKSPACE;
use super::{Realm, sharing};

impl Realm {
    /// Whether any shard is.
    pub fn is_behind(&self) -> bool {
        self.calendar.earliest() < self.now
    }

    /// How long ago the earliest was due that has yet to be run.
    pub fn lag(&self) -> Duration {
        self.now - self.calendar.earliest().min(self.now)
    }

    pub(crate) fn trails(&self, id: SettlementId) -> bool {
        self.shards.shell(id).next_time() < self.now
    }

    /// Leaves no shard behind.
    pub(crate) fn settle(&mut self, pool: Option<&ThreadPool>) {
        let due = self.calendar.take(self.now);
        self.run_shards(due, pool);
    }

    /// Leaves no shard behind that has an expanded area.
    pub(crate) fn settle_watched(&mut self, pool: Option<&ThreadPool>) {
        let due = self.calendar.watched.take(self.now);
        self.run_shards(due, pool);
    }

    pub(crate) fn settle_shard(&mut self, id: SettlementId) {
        if self.trails(id) {
            self.run_shard(id, self.now);
        }
    }

    /// The settlement that a thing is in once that has run all that was due, which may take it to another.
    pub(crate) fn settle_on(&mut self, thing: ThingId) -> SettlementId {
        loop {
            let id = self.settlement_of(thing);
            if !self.trails(id) {
                return id;
            }
            self.run_shard(id, self.now);
        }
    }

    /// No traveller that has yet to set out may be able to arrive before `end`.
    pub(crate) fn run_shard(&mut self, id: SettlementId, end: Time) {
        let (cx, shards) = self.split();
        shards.slots[id.index()].run_while(cx.at(end), || true);
        self.collect_from(id, Phase::Turns(id));
    }

    /// The same, but only to the end of a second in which one of these facts may have changed. Returns how far that is.
    pub(crate) fn run_shard_while_quiet(&mut self, id: SettlementId, facts: &[Fact], end: Time) -> Time {
        let (cx, shards) = self.split();
        let reached = WORKSPACE.with_borrow_mut(|work| shards[id.index()].run_while_quiet(cx.at(end), facts, work));
        self.collect_from(id, Phase::Turns(id));
        reached
    }

    /// Brings shards that have been taken from the calendar up to the present, side by side.
    pub(crate) fn run_shards(&mut self, due: Vec<SettlementId>, pool: Option<&ThreadPool>) {
        if let Some(start) = due.iter().map(|&id| self.shards.shell(id).next_time()).min() {
            self.share_out(due, self.now - start.min(self.now), pool, &|| true);
        }
    }

    /// The same for as long as `has_time`, and by one turn at least. The first has the best chance.
    pub(crate) fn run_shards_while(
        &mut self,
        due: Vec<SettlementId>,
        pool: Option<&ThreadPool>,
        has_time: &(impl Fn() -> bool + Sync),
    ) {
        self.share_out(due, Duration::ZERO, pool, has_time);
    }

    fn share_out(
        &mut self,
        mut due: Vec<SettlementId>,
        span: Duration,
        pool: Option<&ThreadPool>,
        has_time: &(impl Fn() -> bool + Sync),
    ) {
        let (Some(&first), (cx, shards)) = (due.first(), self.split()) else { return };
        due.sort();
        let (mut rest, mut passed) = (shards.slots.iter_mut(), 0);
        let skip_to = |id: &SettlementId| rest.nth(id.index() - std::mem::replace(&mut passed, id.index() + 1));
        let mut slots: Vec<_> = due.iter().filter_map(skip_to).collect();
        slots.rotate_left(due.partition_point(|&id| id < first));
        sharing::run_all(slots, (span, cx.now), pool, |slot, until| {
            if slot.shell().state.id == first || has_time() {
                slot.run_while(cx.at(until), has_time);
            }
        });
        due.into_iter().for_each(|id| self.collect_from(id, Phase::Turns(id)));
    }
}
