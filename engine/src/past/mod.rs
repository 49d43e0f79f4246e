//! What actors remember of their lives: where they have stayed, their routines, and the notable events that they know of.
//!
//! All of it goes by rooms and by the instants at which both levels of detail agree. A world that has neither a `memory`
//! table nor a notable event keeps none of it.

mod diary;
mod gossip;
mod helping;
pub mod recall;
mod witnesses;

use std::collections::VecDeque;

use loci_rules::hearsay::Rumour;
use loci_rules::{ActivityId, SettlementId, ThingId, Time};

pub use gossip::{Word, notable_of};

/// Somebody's time in one room, at one activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stay {
    pub actor: ThingId,
    /// The area's number in the settlement whose diary this is in.
    pub area: u32,
    pub activity: Option<ActivityId>,
    pub from: Time,
    pub to: Time,
}

/// What stays have faded into. Its figures are sums in which each day counts for a little less than the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Routine {
    pub activity: ActivityId,
    pub area: ThingId,
    pub hours: f32,
    /// The hand of a 24-hour clock at the middle of each stay, as long as the stay.
    pub hand: [f32; 2],
}

/// One actor's. It goes wherever the actor does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Past {
    /// The stay that it is in the middle of, which has no end yet.
    pub stay: Option<Stay>,
    pub routines: Vec<Routine>,
    /// The last day that the routines took in, and how many days they are the sum of.
    pub day: u32,
    pub days: f32,
    /// The other settlements whose diaries have stays of its, and when it left each.
    pub visits: Vec<(SettlementId, Time)>,
    /// In the order in which they were learned.
    pub rumours: Vec<Rumour>,
}

/// The stays that have ended in one settlement, earliest first. Two who met therefore remember the very same meeting.
pub type Diary = VecDeque<Stay>;
