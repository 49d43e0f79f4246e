//! Which events a listener wants.

use loci_rules::{ActivityId, GoalId, InteractionId, NotableId, RoleId, SettlementId, TextId, ThingId};

use super::intents::{Intent, Task};
use super::plots::Development;
use super::{EventKind, Rule};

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
    LeftOut,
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
        self.topics & 1 << topic_of(event) as u8 != 0
            && self.about.is_none_or(|thing| involves(event, thing))
            && self.named.is_none_or(|names| is_named(event, names))
    }
}

pub fn topic_of(event: &EventKind) -> Topic {
    match event {
        EventKind::Attempted { failure: None, .. } => Topic::Did,
        EventKind::Attempted { .. } => Topic::Failed,
        EventKind::Began { .. } => Topic::Began,
        EventKind::Ended { .. } => Topic::Ended,
        EventKind::Blocked { .. } => Topic::Blocked,
        EventKind::Learned { .. } => Topic::Learned,
        EventKind::Heard { .. } => Topic::Heard,
        EventKind::Refined(_) => Topic::Refined,
        EventKind::Coarsened(_) => Topic::Coarsened,
        EventKind::Dormant(_) => Topic::Dormant,
        EventKind::Woken(_) => Topic::Woken,
        EventKind::OverBudget { .. } => Topic::OverBudget,
        EventKind::Spawned(..) => Topic::Spawned,
        EventKind::Removed(_) => Topic::Removed,
        EventKind::Became(..) => Topic::Became,
        EventKind::Emitted(_) => Topic::Emitted,
        EventKind::RoleTaken(..) => Topic::RoleTaken,
        EventKind::RoleLeft(..) => Topic::RoleLeft,
        EventKind::Departed { .. } => Topic::Departed,
        EventKind::Arrived { .. } => Topic::Arrived,
        EventKind::Intent(_) => Topic::Intent,
        EventKind::Cancelled { .. } => Topic::Cancelled,
        EventKind::LeftOut { .. } => Topic::LeftOut,
        EventKind::Plot(report) => match report.development {
            Development::Fired => Topic::Fired,
            Development::SceneCalled => Topic::SceneCalled,
            Development::SceneStarted => Topic::SceneStarted,
            Development::SceneFailed => Topic::SceneFailed,
            Development::PlotFailed => Topic::PlotFailed,
        },
    }
}

fn involves(event: &EventKind, thing: ThingId) -> bool {
    match *event {
        EventKind::Attempted { actor, ref cast, .. }
        | EventKind::Intent(Intent { actor, task: Task::Do(_, ref cast), .. }) => {
            actor == thing || cast.contains(&thing)
        }
        EventKind::Began { actor, site: other, .. }
        | EventKind::Ended { actor, site: other, .. }
        | EventKind::Arrived { actor, area: other }
        | EventKind::Intent(Intent { actor, task: Task::Go(_, other), .. }) => [actor, other].contains(&thing),
        EventKind::Blocked { actor: one, .. }
        | EventKind::Learned { actor: one, .. }
        | EventKind::Cancelled { actor: one, .. }
        | EventKind::LeftOut { actor: one, .. }
        | EventKind::Refined(one)
        | EventKind::Coarsened(one)
        | EventKind::Dormant(one)
        | EventKind::Woken(one)
        | EventKind::Spawned(one, _)
        | EventKind::Removed(one)
        | EventKind::Became(one, _) => one == thing,
        EventKind::RoleTaken(actor, held) | EventKind::RoleLeft(actor, held) => [actor, held.site].contains(&thing),
        EventKind::Departed { actor, from, to } => [actor, from, to].contains(&thing),
        EventKind::Emitted(ref emission) => emission.actor == thing || emission.things().any(|other| other == thing),
        EventKind::Heard { actor, ref tale, source } => [actor, source].contains(&thing) || tale.names(thing),
        EventKind::Plot(ref report) => report.site == Some(thing) || report.cast.iter().any(|&(_, one)| one == thing),
        EventKind::OverBudget { .. } => false,
    }
}

fn is_named(event: &EventKind, names: Namesakes) -> bool {
    match *event {
        EventKind::Attempted { interaction, .. } | EventKind::Intent(Intent { task: Task::Do(interaction, _), .. }) => {
            names.interaction == Some(interaction)
        }
        EventKind::Began { activity, .. } | EventKind::Ended { activity, .. } => names.activity == Some(activity),
        EventKind::Blocked { goal, .. } => names.goal == Some(goal),
        EventKind::RoleTaken(_, held) | EventKind::RoleLeft(_, held) => names.role == Some(held.role),
        EventKind::Emitted(ref emission) => names.emission == Some(emission.what),
        EventKind::Heard { ref tale, .. } => names.notable == Some(tale.notable),
        EventKind::Plot(ref report) => names.plot == Some(report.plot),
        EventKind::LeftOut { rule: Rule::Interaction(id), .. } => names.interaction == Some(id),
        EventKind::LeftOut { rule: Rule::Role(id), .. } => names.role == Some(id),
        EventKind::LeftOut { rule: Rule::Notable(id), .. } => names.notable == Some(id),
        _ => false,
    }
}
