//! What a driven body is to do, as the host is told of it.

use loci_rules::expr::Cast;
use loci_rules::{Duration, InteractionId, Location, ThingId, Time};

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
