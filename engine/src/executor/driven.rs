//! A body that the host drives: tickets go out, and answers move the cursor.

use loci_genii::{Act, Op};
use loci_rules::{Reason, Spot, Time};

use super::{Failure, Tidings, Turn};
use crate::claims::Term;
use crate::events::EventKind;
use crate::reins::{Ticket, Withdrawal};

impl Turn<'_> {
    /// Takes the place of `settle`.
    pub(super) fn heed_host(&mut self) -> Tidings {
        let Some(reins) = &mut self.actor.reins else { return Tidings::default() };
        match (reins.answer.take(), reins.open) {
            (Some(succeeded), Some(ticket)) => {
                reins.open = None;
                match succeeded {
                    // The plan that it was for has been dropped since.
                    _ if !self.actor.cursor.begun => Tidings::default(),
                    true => self.complete(ticket),
                    false => self.give_up(),
                }
            }
            (_, Some(ticket)) if ticket.expires <= self.now => {
                self.hand_back(Withdrawal::TimedOut);
                self.settle(self.now)
            }
            _ => Tidings::default(),
        }
    }

    fn complete(&mut self, ticket: Ticket) -> Tidings {
        let (cursor, mut tidings) = (&mut self.actor.cursor, Tidings::default());
        if let Some(&Op { act: Act::Do { .. }, takes, .. }) = cursor.op() {
            cursor.since = Time(self.now.0 - takes.0);
            return self.settle(self.now);
        }
        for _ in 0..ticket.ops {
            let Some((op, end)) = cursor.op().and_then(|op| Some((op, op.end(self.settlement)?))) else { break };
            self.actor.mind.genius.stack.op_done(op);
            cursor.step_on(self.now, end.spot);
        }
        let reached = cursor.origin;
        self.arrive(reached, self.now, true, &mut tidings);
        tidings
    }

    fn give_up(&mut self) -> Tidings {
        if let Some(attempt) = self.attempt(self.actor.cursor.next) {
            self.report(&attempt, self.now, Some(Reason::HostFailed));
        }
        self.drop_plan();
        Tidings { failure: Some(Failure { reason: Reason::HostFailed, learned: false }), ..Tidings::default() }
    }

    /// For the operation in hand, which has begun. A run of moves ends before a road, or a passage that is closed now.
    pub(super) fn issue_ticket(&mut self) {
        let Some(patience) =
            self.actor.reins.as_ref().filter(|reins| reins.open.is_none()).and_then(|reins| reins.patience)
        else {
            return;
        };
        let is_free_move = |op: &&Op| match op.act {
            Act::Walk { .. } => true,
            Act::Cross { passage, .. } => !op.leaves_settlement() && self.may_pass(passage, self.now),
            Act::Do { .. } | Act::Look(_) => false,
        };
        let rest = self.actor.cursor.rest();
        let ops = rest.iter().take_while(is_free_move).count().max(1);
        let ends = rest.iter().take(ops).fold(self.actor.cursor.since, |time, op| time + op.takes);
        let reins = self.actor.reins.get_or_insert_default();
        reins.tickets = reins.tickets.wrapping_add(1);
        reins.open = Some(Ticket { ops: ops as u32, expires: ends.max(self.now) + patience });
        if let Some(intent) = self.actor.intent(self.settlement, self.now) {
            self.chronicle.emit(self.now, || EventKind::Intent(intent));
        }
    }

    /// The host can stop a body anywhere, even part-way through a door or between two anchors.
    #[inline]
    pub(super) fn is_committed(&self) -> bool {
        let is_crossing = || self.actor.cursor.op().is_some_and(|op| matches!(op.act, Act::Cross { .. }));
        self.actor.cursor.is_committed(self.world) && !(self.actor.is_driven() && is_crossing())
    }

    /// The time of a driven body's next turn.
    pub(super) fn driven_alarm(&self) -> Time {
        let Some(ticket) = self.actor.ticket() else { return self.now };
        let review_at = if self.is_committed() { Time::NEVER } else { self.actor.mind.genius.goals.review_at };
        ticket.expires.min(review_at).max(self.now)
    }

    /// An interaction goes on from where it is. All walks are planned anew, from wherever the host has left the body.
    pub fn hand_back(&mut self, why: Withdrawal) {
        self.actor.withdraw_ticket(why, self.now, self.chronicle);
        self.actor.reins.get_or_insert_default().patience = None;
        let cursor = &mut self.actor.cursor;
        let Some(&Op { act: Act::Do { .. }, takes, .. }) = cursor.op().filter(|_| cursor.begun) else {
            return self.drop_plan();
        };
        let (next, paused) = (cursor.next, self.actor.reins.as_ref().and_then(|reins| reins.suspended));
        cursor.since = cursor.since.max(Time(paused.unwrap_or(self.now).0 - takes.0));
        cursor.ops.truncate(next + 1);
        let is_later = |term| matches!(term, Term::Op(position) if position as usize > next);
        self.claims.release(self.actor.id, |claim| is_later(claim.term), &mut self.work.aftermath.freed);
    }

    /// Drops what is in hand, with no blame on the way that was chosen.
    pub fn cancel(&mut self) {
        self.actor.withdraw_ticket(Withdrawal::ByCommand, self.now, self.chronicle);
        self.drop_plan();
    }

    /// A body that is getting somewhere keeps its ticket. A player that walks off has given up what it was doing.
    pub fn move_to(&mut self, spot: Spot) {
        let mut tidings = Tidings::default();
        self.arrive(spot, self.now, true, &mut tidings);
        self.actor.cursor.recheck |= tidings.news && self.actor.cursor.op().is_some();
        if self.world.rules.kind(self.things.kind_of(self.world, self.actor.id)).player
            && let Some(attempt) = self.attempt(self.actor.cursor.next)
            && let Err(obstacle) = self.check_reach(&attempt, spot, false)
        {
            self.fail(&attempt, obstacle, self.now);
            self.actor.withdraw_ticket(Withdrawal::ChangedMind, self.now, self.chronicle);
        }
        if let Some(reins) = &mut self.actor.reins
            && let (Some(ticket), Some(patience)) = (&mut reins.open, reins.patience)
        {
            ticket.expires = ticket.expires.max(self.now + patience);
        }
    }

    /// Has a player start on an interaction.
    pub fn take_up(&mut self, op: Op) {
        let here = self.here();
        self.actor.cursor.follow(&mut vec![op], self.now, here);
    }
}
