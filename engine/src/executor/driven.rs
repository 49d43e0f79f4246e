//! A body that the host drives: tickets go out, and answers move the cursor.

use loci_genii::{Act, Message, Op};
use loci_rules::{Duration, InteractionId, Location, Reason, RoleId, Spot, ThingId, Time};

use super::{Failure, Turn, TurnResult};
use crate::events::{EventKind, Withdrawal};
use crate::state::{Term, Ticket};

/// What the host can do with one body.
#[derive(Clone, Debug)]
pub enum Control {
    /// With how much longer than usual the host may take over a ticket.
    Drive(Duration),
    Release,
    Report(Location),
    Answer {
        ticket: u32,
        succeeded: bool,
    },
    Cancel,
    Suspend,
    Resume,
    /// `None` gives the actor its own eyes back.
    See(Option<Vec<ThingId>>),
    /// With the target, and as many of the further participants as the host has chosen.
    Request(InteractionId, Vec<ThingId>),
    /// A player makes its own way to an area or a thing.
    Travel(ThingId),
    /// A player takes a role at a site.
    Join(RoleId, ThingId),
    Quit(RoleId),
}

impl Turn<'_> {
    /// Takes the place of `settle`.
    pub(super) fn heed_host(&mut self) -> TurnResult {
        let Some(control) = &mut self.actor.control else { return TurnResult::default() };
        match (control.answer.take(), control.open) {
            (Some(succeeded), Some(ticket)) => {
                control.open = None;
                match succeeded {
                    // The plan that it was for has been dropped since.
                    _ if !self.actor.cursor.begun => TurnResult::default(),
                    true => self.complete(ticket),
                    false => self.give_up(),
                }
            }
            (_, Some(ticket)) if ticket.expires <= self.now => {
                self.hand_back(Withdrawal::TimedOut);
                self.settle(self.now)
            }
            _ => TurnResult::default(),
        }
    }

    fn complete(&mut self, ticket: Ticket) -> TurnResult {
        let (cursor, mut result) = (&mut self.actor.cursor, TurnResult::default());
        if let Some(&Op { act: Act::Do { .. }, takes, .. }) = cursor.op() {
            cursor.since = Time(self.now.0 - takes.0);
            return self.settle(self.now);
        }
        for _ in 0..ticket.ops {
            let Some((op, end)) = cursor.op().and_then(|op| Some((op, op.end(self.settlement)?))) else { break };
            self.actor.mind.tell(Message::Done(op), self.now);
            cursor.step_on(self.now, end.spot);
        }
        let reached = cursor.origin;
        self.arrive(reached, self.now, true, &mut result);
        result
    }

    fn give_up(&mut self) -> TurnResult {
        if let Some(attempt) = self.attempt(self.actor.cursor.next) {
            self.report(&attempt, self.now, Some(Reason::HostFailed));
        }
        self.drop_plan();
        TurnResult { failure: Some(Failure { reason: Reason::HostFailed, learned: false }), ..TurnResult::default() }
    }

    /// For the operation in hand, which has begun. A run of moves ends before a road, or a passage that is closed now.
    pub(super) fn issue_ticket(&mut self) {
        let Some(patience) =
            self.actor.control.as_ref().filter(|control| control.open.is_none()).and_then(|control| control.patience)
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
        let control = self.actor.control.get_or_insert_default();
        control.tickets = control.tickets.wrapping_add(1);
        control.open = Some(Ticket { ops: ops as u32, expires: ends.max(self.now) + patience });
        if let Some(intent) = self.actor.intent(self.settlement, self.now) {
            self.log.emit(self.now, || EventKind::Intent(intent));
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
        let review_at = if self.is_committed() { Time::NEVER } else { self.actor.mind.status().next_thought() };
        ticket.expires.min(review_at).max(self.now)
    }

    /// An interaction goes on from where it is. All walks are planned anew, from wherever the host has left the body.
    fn hand_back(&mut self, why: Withdrawal) {
        self.actor.withdraw_ticket(why, self.now, self.log);
        self.actor.control.get_or_insert_default().patience = None;
        let cursor = &mut self.actor.cursor;
        let Some(&Op { act: Act::Do { .. }, takes, .. }) = cursor.op().filter(|_| cursor.begun) else {
            return self.drop_plan();
        };
        let (next, paused) = (cursor.next, self.actor.control.as_ref().and_then(|control| control.suspended));
        cursor.since = cursor.since.max(Time(paused.unwrap_or(self.now).0 - takes.0));
        cursor.ops.truncate(next + 1);
        let is_later = |term| matches!(term, Term::Op(position) if position as usize > next);
        self.state.claims.release(self.actor.id, |claim| is_later(claim.term), &mut self.work.buffer.freed);
    }

    /// Drops what is in hand, with no blame on the way that was chosen.
    pub fn cancel(&mut self) {
        self.actor.withdraw_ticket(Withdrawal::ByCommand, self.now, self.log);
        self.drop_plan();
    }

    /// A body that is getting somewhere keeps its ticket. A player that walks off has given up what it was doing.
    fn move_to(&mut self, spot: Spot) {
        let mut result = TurnResult::default();
        self.arrive(spot, self.now, true, &mut result);
        self.actor.cursor.recheck |= result.news && self.actor.cursor.op().is_some();
        if self.world.rules.kind(self.state.things.kind_of(self.world, self.actor.id)).player
            && let Some(attempt) = self.attempt(self.actor.cursor.next)
            && let Err(obstacle) = self.check_reach(&attempt, spot, false)
        {
            self.fail(&attempt, obstacle, self.now);
            self.actor.withdraw_ticket(Withdrawal::ChangedMind, self.now, self.log);
        }
        if let Some(control) = &mut self.actor.control
            && let (Some(ticket), Some(patience)) = (&mut control.open, control.patience)
        {
            ticket.expires = ticket.expires.max(self.now + patience);
        }
    }

    /// Has a player start on an interaction.
    pub fn take_up(&mut self, op: Op) {
        let here = self.here();
        self.actor.cursor.follow(&mut vec![op], self.now, here);
    }

    pub fn obey(&mut self, control: Control) {
        let (now, actor) = (self.now, &mut *self.actor);
        match control {
            Control::Drive(patience) => actor.control.get_or_insert_default().patience = Some(patience),
            Control::Release => self.hand_back(Withdrawal::ByCommand),
            Control::Report(at) => {
                self.stop_travelling();
                self.move_to(at.spot);
            }
            Control::Travel(to) => {
                self.cancel();
                self.actor.control.get_or_insert_default().bound_for = Some(to);
            }
            Control::Quit(role) => _ = actor.mind.tell(Message::Ousted(role), now),
            Control::Answer { succeeded, .. } => actor.control.get_or_insert_default().answer = Some(succeeded),
            Control::Cancel => {
                self.stop_travelling();
                self.cancel();
            }
            Control::Suspend => {
                actor.withdraw_ticket(Withdrawal::ByCommand, now, self.log);
                actor.control.get_or_insert_default().suspended = Some(now);
            }
            Control::Resume => actor.resume(now),
            Control::See(things) => {
                self.look_around();
                match things {
                    Some(mut things) => {
                        things.sort_unstable();
                        things.dedup();
                        self.state.eyes.sights.insert(self.actor.id, things)
                    }
                    None => self.state.eyes.sights.remove(&self.actor.id),
                };
                self.look_around();
                self.actor.mind.tell(Message::Reconsider, now);
                self.actor.cursor.unsettle();
            }
            Control::Request(..) | Control::Join(..) => {}
        }
    }
}
