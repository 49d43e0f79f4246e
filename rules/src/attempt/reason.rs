//! Why something cannot be done, as a plain value that can be put into words.

use crate::{ActivityId, Fact, GoalId, InteractionId, Key, KindId, Obstacle, RoleId, Rulebook, ThingId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Obstacle {
        interaction: InteractionId,
        target_kind: KindId,
        obstacle: Obstacle,
    },
    NoWayToChange(Fact),
    RefersToNothing(Fact),
    /// A passage that is closed to this actor, for something about itself.
    Barred(ThingId, Fact),
    /// A condition that reads nothing that an interaction could change.
    OutOfOwnHands,
    NoRoute(ThingId),
    /// The actor is in this, which is not `accessible`.
    ShutIn(ThingId),
    Lost(ThingId),
    Taken(ThingId),
    NoneKnown(KindId),
    NoTarget(InteractionId),
    Distasteful(InteractionId),
    Unserved(GoalId),
    NotOffered(ActivityId),
    Unsuitable(ActivityId),
    /// The site or a participant is given by an expression that comes to nothing suitable.
    Unplaced(ActivityId),
    /// An `each` with no match. It is no stall.
    NothingToDo(ActivityId),
    WaitExpired(ActivityId),
    TookNoTime,
    TooDeep(GoalId),
    /// Each condition undoes another, or needs itself.
    Circular,
    /// A motivation gives every alternative 0.
    Forbidden,
    /// Another goal takes over, time after time, before it has made any headway.
    KeptFrom(GoalId),
    /// Try after try has brought it no nearer to being done with this thing.
    Eludes(ThingId),
    /// The goal's `during` has twice ended on the journey to this thing.
    TooLate(ThingId),
    /// Work for another want keeps undoing it, and is undone by it in turn.
    Undone,
    OutOfBudget,
    /// None of the combinations of participants that were tried for a player will do, and there are more.
    TooManyCombinations(InteractionId),
    Fumbled(InteractionId),
    /// Its `maintain` does not hold.
    Broken(ActivityId),
    /// Too few came, or too few were left.
    NoCast(ActivityId),
    /// A `go`, `follow` or `join` names nothing.
    NowhereToGo,
    /// The specialist is shut or full, or its norms do not admit the actor.
    Refused(RoleId),
    /// The role ended before anything came of it.
    RoleEnded(RoleId),
    /// The host has blocked the way.
    WayBlocked,
    HostFailed,
}

impl Reason {
    /// The thing that somebody else has got to first, if that is all.
    pub fn lost_to_another(&self) -> Option<ThingId> {
        match *self {
            Self::Obstacle { obstacle: Obstacle::HeldByAnother(thing) | Obstacle::Claimed(thing), .. } => Some(thing),
            _ => None,
        }
    }

    /// Whether there is merely nothing to do, which is no failure.
    #[inline]
    pub fn is_idle(self) -> bool {
        matches!(self, Self::NothingToDo(_) | Self::TookNoTime)
    }

    pub fn describe(self, rules: &Rulebook, name: &dyn Fn(ThingId) -> String) -> String {
        let activity = |id| &rules.activity(id).name;
        match self {
            Self::Obstacle { interaction, target_kind, obstacle } => {
                let rule = rules.interaction(interaction);
                let cause = match obstacle {
                    Obstacle::Unmet(position) => {
                        let additions = rules.kind(target_kind).suffering(interaction).unwrap_or_default();
                        let unmet = rule.conditions(additions).nth(position.into());
                        format!("`{}` does not hold", unmet.map_or("", |condition| &condition.text))
                    }
                    other => other.describe(rules, name),
                };
                format!("cannot {}: {cause}", rule.name)
            }
            Self::NoWayToChange(fact) => match fact.key() {
                Key::Place => format!("no way to get {}", name(fact.thing())),
                Key::Prop(prop) => format!("no way to change {}.{}", name(fact.thing()), rules.prop(prop).name),
                Key::Stock(good) => format!("no way to change the {} in {}", rules.good(good), name(fact.thing())),
            },
            Self::RefersToNothing(fact) => {
                let prop = rules.key_name(fact.key());
                format!("needs {}.{prop}, which is none: it was never set, or has been removed", name(fact.thing()))
            }
            Self::Barred(passage, fact) => {
                format!("cannot get past {}: {}", name(passage), Self::NoWayToChange(fact).describe(rules, name))
            }
            Self::OutOfOwnHands => "needs a condition that no interaction can bring about".into(),
            Self::NoRoute(thing) => format!("no route to {}", name(thing)),
            Self::ShutIn(thing) => format!("is shut in {}", name(thing)),
            Self::Lost(thing) => Obstacle::Missing(thing).describe(rules, name),
            Self::Taken(thing) => Obstacle::Claimed(thing).describe(rules, name),
            Self::NoneKnown(kind) => format!("knows of no suitable {}", rules.kind(kind).name),
            Self::NoTarget(interaction) => format!("knows of nothing to {}", rules.interaction(interaction).name),
            Self::Distasteful(interaction) => format!("will not {}", rules.interaction(interaction).name),
            Self::Unserved(goal) => format!("no activity serves {}", rules.goal(goal).name),
            Self::NotOffered(id) => match &rules.activity(id).when {
                Some(when) => format!("{} needs `{}`", activity(id), when.text),
                None => format!("{} is not on offer", activity(id)),
            },
            Self::Unsuitable(id) => format!("{} has no suitability above 0", activity(id)),
            Self::Unplaced(id) => format!("{} lacks its site or a participant", activity(id)),
            Self::NothingToDo(id) => format!("{} has nothing left to do", activity(id)),
            Self::WaitExpired(id) => format!("waited in vain in {}", activity(id)),
            Self::TookNoTime => "its last round took no time".into(),
            Self::TooDeep(goal) => format!("sub-goals nest too deeply at {}", rules.goal(goal).name),
            Self::Forbidden => "every way is against its nature".into(),
            Self::KeptFrom(goal) => format!("{} keeps taking over before it gets anywhere", rules.goal(goal).name),
            Self::Eludes(thing) => format!("keeps going for {}, and gets nowhere", name(thing)),
            Self::TooLate(thing) => format!("its hours are over before it can get to {}", name(thing)),
            Self::Undone => "its work is undone time after time, and undoes other work in turn".into(),
            Self::Fumbled(interaction) => format!("fumbles {}", rules.interaction(interaction).name),
            Self::Broken(id) => {
                let maintained = rules.activity(id).maintain.as_ref().map_or("", |condition| &condition.text);
                format!("{} cannot go on without `{maintained}`", activity(id))
            }
            Self::NoCast(id) => format!("too few others take part in {}", activity(id)),
            Self::NowhereToGo => "a step leads to something that is not there".into(),
            Self::Refused(role) => {
                let role = rules.role(role);
                let norm = role.when.as_ref().map_or(String::new(), |when| format!(" (it needs `{}`)", when.text));
                format!("cannot take the role {}: the site is shut or full, or it does not qualify{norm}", role.name)
            }
            Self::RoleEnded(role) => format!("got nowhere in the role {}", rules.role(role).name),
            Self::WayBlocked => "the way is blocked".into(),
            Self::HostFailed => "the game could not carry it out".into(),
            Self::Circular => "its conditions undo each other".into(),
            Self::OutOfBudget => "found no plan within the search budget".into(),
            Self::TooManyCombinations(interaction) => {
                let name = &rules.interaction(interaction).name;
                format!("cannot {name}: there are too many combinations of participants to try them all")
            }
        }
    }
}
