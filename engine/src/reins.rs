//! What the host holds of one actor. A *driven* body does nothing by the clock: each walk and interaction goes out as an
//! intent with a ticket, and ends when the host says so.

use loci_genii::{Act, Op};
use loci_rules::expr::Cast;
use loci_rules::{Duration, InteractionId, Location, SettlementId, ThingId, Time};

use crate::actors::Actor;
use crate::events::{Chronicle, EventKind};

#[derive(Clone, Debug, Default)]
pub struct Reins {
    /// While it is driven: how much longer than usual the host may take.
    pub patience: Option<Duration>,
    pub suspended: Option<Time>,
    /// The number of its latest ticket.
    pub tickets: u32,
    pub open: Option<Ticket>,
    /// Whether the host has succeeded. The turn that takes this follows at once, so it is never saved.
    pub answer: Option<bool>,
}

#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    /// How many of the plan's operations it stands for: one interaction, or a run of moves.
    pub ops: u32,
    pub expires: Time,
}

/// Why a ticket ended with no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withdrawal {
    ChangedMind,
    TimedOut,
    ByCommand,
    Gone,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    /// With what it goes there to act on, or `NONE`.
    Go(Location, ThingId),
    Do(InteractionId, Cast),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Intent {
    pub actor: ThingId,
    pub ticket: u32,
    pub task: Task,
    /// How much longer the simulation itself would take.
    pub takes: Duration,
    pub expires: Time,
}

impl Actor {
    #[inline]
    pub fn is_driven(&self) -> bool {
        self.reins.as_ref().is_some_and(|reins| reins.patience.is_some())
    }

    #[inline]
    pub fn is_suspended(&self) -> bool {
        self.reins.as_ref().is_some_and(|reins| reins.suspended.is_some())
    }

    pub fn ticket(&self) -> Option<Ticket> {
        self.reins.as_ref()?.open
    }

    pub fn withdraw_ticket(&mut self, why: Withdrawal, now: Time, chronicle: &mut Chronicle) {
        if let Some(reins) = &mut self.reins
            && reins.open.take().is_some()
        {
            chronicle.emit(now, || EventKind::Cancelled { actor: self.id, ticket: reins.tickets, why });
        }
    }

    pub fn intent(&self, settlement: SettlementId, now: Time) -> Option<Intent> {
        let (reins, Ticket { ops, expires }) = (self.reins.as_ref()?, self.ticket().filter(|_| self.cursor.begun)?);
        let (ops, after) = self.cursor.rest().split_at_checked(ops as usize)?;
        let task = match &ops.last()?.act {
            Act::Do { interaction, cast } => Task::Do(*interaction, cast.clone()),
            _ => Task::Go(
                ops.last()?.end(settlement)?,
                after.first().and_then(|op| op.cast().first().copied()).unwrap_or(ThingId::NONE),
            ),
        };
        let ends = ops.iter().fold(self.cursor.since, |time, op| time + op.takes);
        Some(Intent { actor: self.id, ticket: reins.tickets, task, takes: ends.max(now) - now, expires })
    }

    /// The operation that is under way, and how much of it is done.
    pub fn progress(&self, now: Time) -> Option<(&Op, f64)> {
        let now = self.reins.as_ref().and_then(|reins| reins.suspended).unwrap_or(now);
        self.cursor.progress(if self.is_driven() { now.min(self.cursor.since + self.cursor.op()?.takes) } else { now })
    }
}
