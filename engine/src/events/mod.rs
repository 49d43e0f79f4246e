//! What has happened, as the game and the plots are told of it.

pub mod intents;
pub mod interest;
pub mod log;
pub mod meter;
pub mod plots;
mod tallies;

use std::sync::Arc;

use loci_genii::{Learned, Membership, Why};
use loci_rules::expr::Cast;
use loci_rules::rumours::Tale;
use loci_rules::{
    ActivityId, GoalId, InteractionId, KindId, NotableId, Obstacle, Outcome, Reason, RoleId, Rulebook, TextId, ThingId,
    Time, ValueType,
};

pub use intents::{Intent, Task, Withdrawal};
pub use interest::Interest;
pub use log::EventLog;
pub use meter::{Deed, Meter};
pub use plots::{Cue, Development, PlotReport};
pub use tallies::Tally;

/// What an `emit` tells the game.
#[derive(Clone, Debug, PartialEq)]
pub struct Emission {
    pub what: TextId,
    pub actor: ThingId,
    pub values: Vec<(TextId, ValueType, f64)>,
}

impl Emission {
    pub fn things(&self) -> impl Iterator<Item = ThingId> {
        self.values
            .iter()
            .filter(|(_, value_type, _)| *value_type == ValueType::Thing)
            .map(|&(.., value)| ThingId::from_value(value))
    }
}

/// One that has effects of which some may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Interaction(InteractionId),
    Role(RoleId),
    Notable(NotableId),
}

impl Rule {
    pub fn name(self, rules: &Rulebook) -> &str {
        match self {
            Self::Interaction(id) => &rules.interaction(id).name,
            Self::Role(id) => &rules.role(id).name,
            Self::Notable(id) => &rules.notable(id).name,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub time: Time,
    pub kind: EventKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EventKind {
    /// `at` is when it ended or failed. In an atomic stretch that can be before the event, which comes as it lands.
    Attempted {
        actor: ThingId,
        interaction: InteractionId,
        cast: Cast,
        atomic: bool,
        at: Time,
        failure: Option<Reason>,
    },
    Began {
        actor: ThingId,
        activity: ActivityId,
        site: ThingId,
        atomic: bool,
    },
    Ended {
        actor: ThingId,
        activity: ActivityId,
        site: ThingId,
        atomic: bool,
        outcome: Outcome,
    },
    Blocked {
        actor: ThingId,
        goal: GoalId,
        why: Why,
    },
    Learned {
        actor: ThingId,
        learned: Learned,
    },
    /// `source` is `NONE` for a witness.
    Heard {
        actor: ThingId,
        tale: Arc<Tale>,
        source: ThingId,
    },
    Refined(ThingId),
    Coarsened(ThingId),
    /// A settlement, by its outermost area.
    Dormant(ThingId),
    Woken(ThingId),
    OverBudget {
        actors: u64,
        budget: u64,
    },
    Spawned(ThingId, KindId),
    Intent(Intent),
    Cancelled {
        actor: ThingId,
        ticket: u32,
        why: Withdrawal,
    },
    Removed(ThingId),
    Became(ThingId, KindId),
    Emitted(Emission),
    RoleTaken(ThingId, Membership),
    RoleLeft(ThingId, Membership),
    Departed {
        actor: ThingId,
        from: ThingId,
        to: ThingId,
    },
    Arrived {
        actor: ThingId,
        area: ThingId,
    },
    Plot(Box<PlotReport>),
    LeftOut {
        actor: ThingId,
        rule: Rule,
        why: Obstacle,
    },
}
