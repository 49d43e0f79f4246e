//! Which events a listener wants.

use loci_rules::{ActivityId, GoalId, InteractionId, NotableId, RoleId, SettlementId, TextId, ThingId};

use crate::drama::Development;
use crate::events::EventKind;
use crate::reins::{Intent, Task};

/// The kinds of event, as in the `event` field of the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is documented as a kind of event")]
pub enum Topic {
    Did,
    Failed,
    Began,
    Ended,
    Blocked,
    Learned,
    Refined,
    Coarsened,
    Dormant,
    Woken,
    OverBudget,
    Spawned,
    Removed,
    Became,
    Emitted,
    RoleTaken,
    RoleLeft,
    Departed,
    Arrived,
    Intent,
    Cancelled,
    Heard,
    Fired,
    SceneCalled,
    SceneStarted,
    SceneFailed,
    PlotFailed,
}

/// All that one name stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Namesakes {
    pub interaction: Option<InteractionId>,
    pub activity: Option<ActivityId>,
    pub goal: Option<GoalId>,
    pub role: Option<RoleId>,
    pub emission: Option<TextId>,
    pub notable: Option<NotableId>,
    pub plot: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Interest {
    /// A bit for each topic.
    pub topics: u64,
    pub about: Option<ThingId>,
    pub settlement: Option<SettlementId>,
    pub named: Option<Namesakes>,
}

impl Interest {
    pub fn takes_in_learning(self) -> bool {
        self.topics & 1 << Topic::Learned as u8 != 0
    }

    pub fn covers(&self, event: &EventKind) -> bool {
        self.topics & 1 << event.topic() as u8 != 0
            && self.about.is_none_or(|thing| event.involves(thing))
            && self.named.is_none_or(|names| event.is_named(names))
    }
}

impl EventKind {
    fn topic(&self) -> Topic {
        match self {
            Self::Attempted { failure: None, .. } => Topic::Did,
            Self::Attempted { .. } => Topic::Failed,
            Self::Began { .. } => Topic::Began,
            Self::Ended { .. } => Topic::Ended,
            Self::Blocked { .. } => Topic::Blocked,
            Self::Learned { .. } => Topic::Learned,
            Self::Heard { .. } => Topic::Heard,
            Self::Refined(_) => Topic::Refined,
            Self::Coarsened(_) => Topic::Coarsened,
            Self::Dormant(_) => Topic::Dormant,
            Self::Woken(_) => Topic::Woken,
            Self::OverBudget { .. } => Topic::OverBudget,
            Self::Spawned(..) => Topic::Spawned,
            Self::Removed(_) => Topic::Removed,
            Self::Became(..) => Topic::Became,
            Self::Emitted(_) => Topic::Emitted,
            Self::RoleTaken(..) => Topic::RoleTaken,
            Self::RoleLeft(..) => Topic::RoleLeft,
            Self::Departed { .. } => Topic::Departed,
            Self::Arrived { .. } => Topic::Arrived,
            Self::Intent(_) => Topic::Intent,
            Self::Cancelled { .. } => Topic::Cancelled,
            Self::Plot(report) => match report.development {
                Development::Fired => Topic::Fired,
                Development::SceneCalled => Topic::SceneCalled,
                Development::SceneStarted => Topic::SceneStarted,
                Development::SceneFailed => Topic::SceneFailed,
                Development::PlotFailed => Topic::PlotFailed,
            },
        }
    }

    fn involves(&self, thing: ThingId) -> bool {
        match *self {
            Self::Attempted { actor, ref cast, .. }
            | Self::Intent(Intent { actor, task: Task::Do(_, ref cast), .. }) => {
                actor == thing || cast.contains(&thing)
            }
            Self::Began { actor, site: other, .. }
            | Self::Ended { actor, site: other, .. }
            | Self::Arrived { actor, area: other }
            | Self::Intent(Intent { actor, task: Task::Go(_, other), .. }) => [actor, other].contains(&thing),
            Self::Blocked { actor: one, .. }
            | Self::Learned { actor: one, .. }
            | Self::Cancelled { actor: one, .. }
            | Self::Refined(one)
            | Self::Coarsened(one)
            | Self::Dormant(one)
            | Self::Woken(one)
            | Self::Spawned(one, _)
            | Self::Removed(one)
            | Self::Became(one, _) => one == thing,
            Self::RoleTaken(actor, held) | Self::RoleLeft(actor, held) => [actor, held.site].contains(&thing),
            Self::Departed { actor, from, to } => [actor, from, to].contains(&thing),
            Self::Emitted(ref emission) => emission.actor == thing || emission.things().any(|other| other == thing),
            Self::Heard { actor, ref tale, source } => [actor, source].contains(&thing) || tale.names(thing),
            Self::Plot(ref report) => report.site == Some(thing) || report.cast.iter().any(|&(_, one)| one == thing),
            Self::OverBudget { .. } => false,
        }
    }

    fn is_named(&self, names: Namesakes) -> bool {
        match *self {
            Self::Attempted { interaction, .. } | Self::Intent(Intent { task: Task::Do(interaction, _), .. }) => {
                names.interaction == Some(interaction)
            }
            Self::Began { activity, .. } | Self::Ended { activity, .. } => names.activity == Some(activity),
            Self::Blocked { goal, .. } => names.goal == Some(goal),
            Self::RoleTaken(_, held) | Self::RoleLeft(_, held) => names.role == Some(held.role),
            Self::Emitted(ref emission) => names.emission == Some(emission.what),
            Self::Heard { ref tale, .. } => names.notable == Some(tale.notable),
            Self::Plot(ref report) => names.plot == Some(report.plot),
            _ => false,
        }
    }
}
