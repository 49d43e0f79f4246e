//! What leading a party does to an actor's moves: it walks at the pace of the slowest, and waits for all at a road.

use loci_genii::plan::walking_time;
use loci_genii::{Act, Op};
use loci_rules::{Duration, Fact, Facts, Key, Spot, Time};

use super::Turn;
use crate::state::Context;
use crate::truth::{Truth, parties};

/// A leader sets out at these intervals from its coming to the road, and so at the same instant at every level.
const ROLL_CALL: Duration = Duration(5 * Duration::SECOND.0);

impl Turn<'_> {
    /// For an operation that is about to begin. `Some` if that is put off until then.
    #[inline(never)]
    pub(super) fn heed_party(&mut self) -> Option<Time> {
        if let &Op { act: Act::Walk { toward, stop }, .. } = self.actor.cursor.op()?
            && self.actor.cursor.pace.is_none()
        {
            self.set_pace(toward, stop);
        }
        let call = self.next_roll_call()?;
        // What it has just done may win it a member, and norms come before turns.
        // Its own move is also among the changes if a mind once watched it, which a resumed run would not know.
        let moved = Fact::new(self.actor.id, Key::Place);
        let counts = |&fact: &Fact| fact != moved || self.state.specialists.watches.include(fact);
        if self.work.buffer.changed.iter().any(counts) && !self.world.rules.kind(self.kind()).specialists.is_empty() {
            return Some(call);
        }
        let patience = parties::patience_for_stragglers(&truth!(self, self.now), self.actor.id);
        if call > self.now || patience.is_some_and(|patience| self.now < self.actor.cursor.since + patience) {
            return Some(if call > self.now { call } else { call + ROLL_CALL });
        }
        self.actor.cursor.since = self.now;
        None
    }

    /// For one who stands at the start of a road. It may be now.
    pub(super) fn next_roll_call(&self) -> Option<Time> {
        let cursor = &self.actor.cursor;
        let waited =
            cursor.op().filter(|op| op.leaves_settlement() && !cursor.begun).map(|_| self.now - cursor.since)?;
        Some(cursor.since + Duration(Time(waited.0.max(0)).round_up(ROLL_CALL).0))
    }

    fn set_pace(&mut self, toward: Spot, stop: Spot) {
        let (truth, floor) = (truth!(self, self.now), self.layout().floor_at(stop));
        let speed = |kind| self.world.rules.kind(kind).tiles_a_second;
        let is_on_this_map = |&member: &_| self.state.things.location(member).is_some_and(|at| floor.contains(at.spot));
        let kinds =
            parties::members(&truth, self.actor.id).into_iter().map(|(member, _)| member).filter(is_on_this_map);
        let slowest = kinds.map(|member| truth.kind_of(member)).min_by(|&a, &b| speed(a).total_cmp(&speed(b)));
        let Some(slowest) = slowest.filter(|&kind| speed(kind) < speed(self.kind())) else { return };
        let (cursor, left) =
            (&mut self.actor.cursor, |from: Spot| floor.grid.cost(floor.tile(from), floor.tile(toward)));
        cursor.pace = Some(slowest);
        cursor.ops[cursor.next].takes = walking_time(left(cursor.origin).saturating_sub(left(stop)), speed(slowest));
    }
}
