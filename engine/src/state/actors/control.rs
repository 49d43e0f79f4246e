//! What the host holds of one actor. A *driven* body does nothing by the clock: each walk and interaction goes out as an
//! intent with a ticket, and ends when the host says so.

use loci_rules::{Duration, ThingId, Time};

#[derive(Clone, Debug, Default)]
pub struct HostControl {
    /// While it is driven: how much longer than usual the host may take.
    pub patience: Option<Duration>,
    pub suspended: Option<Time>,
    /// The number of its latest ticket.
    pub tickets: u32,
    pub open: Option<Ticket>,
    /// Whether the host has succeeded. The turn that takes this follows at once, so it is never saved.
    pub answer: Option<bool>,
    /// Where a player is making for by itself.
    pub bound_for: Option<ThingId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    /// How many of the plan's operations it stands for: one interaction, or a run of moves.
    pub ops: u32,
    pub expires: Time,
}
