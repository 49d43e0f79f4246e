//! Events, by name. They serialise to the lines of `loci run --events`.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_engine::events::intents::Withdrawal;
use loci_engine::events::plots::Development;
use loci_engine::{Realm, events};
use loci_genii::Learned;
use serde::Serialize;

use crate::time::{as_millis, since_start};
use crate::{Fact, Intent, PlotEvent, Prop, RoleHeld};

/// Something that happened.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// Since the world's start.
    #[serde(rename = "t", serialize_with = "as_millis")]
    pub time: Duration,
    /// What it was.
    #[serde(flatten)]
    pub kind: EventKind,
}

/// An interaction that was done, or that failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// Who tried.
    pub actor: String,
    /// The interaction.
    pub what: String,
    /// What it was done to.
    pub target: String,
    /// The further participants, by their names in the interaction.
    pub with: BTreeMap<String, String>,
    /// It happened where nobody was looking.
    pub atomic: bool,
    /// When it ended. An atomic stretch is reported as it lands, so this can be before the event's time.
    #[serde(rename = "at_ms", serialize_with = "as_millis")]
    pub at: Duration,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

/// How an activity ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It came to its end.
    Done,
    /// A step could not be done.
    Failed,
    /// Its goal stopped being active, a more urgent one took over, or its actor was removed.
    Interrupted,
}

/// Why a ticket was cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cancellation {
    /// Its actor has dropped the plan, or has been put somewhere else in its settlement.
    ChangedMind,
    /// No answer came in time, and the body has been handed back.
    TimedOut,
    /// The host has cancelled it, blocked its way, or released or suspended the actor.
    ByCommand,
    /// The actor has been removed, or taken out of its settlement.
    Gone,
}

/// What kind of thing an actor has learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lesson {
    /// A goal has become active.
    NewGoal,
    /// It has come into an area that it did not know.
    NewPlace,
    /// It has seen a door, or anything else with `passable`, that it did not know.
    NewPathCondition,
    /// It has seen a thing that it did not know.
    NewThing,
    /// It can now perform an interaction that it had to learn.
    NewInteraction,
    /// A prop or a stock is not as it thought.
    Changed,
    /// A thing is somewhere else than it thought.
    Moved,
    /// A thing is not where it thought, and it does not know where else.
    Lost,
    /// It has found a thing that was lost.
    Found,
}

/// The kinds of event.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// An interaction took effect.
    Did(Attempt),
    /// An interaction met the truth and failed.
    Failed(Attempt),
    /// An actor took up an activity.
    #[non_exhaustive]
    Began {
        /// Who.
        actor: String,
        /// The activity.
        what: String,
        /// Its site, or for one without, the area that the actor is in.
        site: String,
        /// The site is not expanded.
        atomic: bool,
    },
    /// An activity ended. There is one of these for each `Began`.
    #[non_exhaustive]
    Ended {
        /// Whose.
        actor: String,
        /// The activity.
        what: String,
        /// Its site, or for one without, the area that the actor is in.
        site: String,
        /// The site is not expanded.
        atomic: bool,
        /// How.
        outcome: Outcome,
    },
    /// A goal has met with no way forward, for the first time since it last made progress.
    #[non_exhaustive]
    Blocked {
        /// Whose.
        actor: String,
        /// The goal.
        goal: String,
        /// The cause, in words.
        why: String,
    },
    /// An actor's beliefs have changed. These are kept only after [`record_learning`](crate::Simulation::record_learning).
    #[non_exhaustive]
    Learned {
        /// Whose.
        actor: String,
        /// How.
        what: Lesson,
        /// The goal, area, thing or interaction, or for a change, `THING.PROP`.
        about: String,
    },
    /// An actor has witnessed a notable event, or been told of one.
    #[non_exhaustive]
    Heard {
        /// Who.
        actor: String,
        /// Who told it. None for a witness.
        source: Option<String>,
        /// The event.
        #[serde(flatten)]
        fact: Fact,
    },
    /// An area has been expanded.
    #[non_exhaustive]
    Refined {
        /// Which.
        area: String,
    },
    /// An area is no longer expanded.
    #[non_exhaustive]
    Coarsened {
        /// Which.
        area: String,
    },
    /// A settlement has fallen dormant.
    #[non_exhaustive]
    Dormant {
        /// Its outermost area.
        area: String,
    },
    /// A dormant settlement has woken. Events follow for the activities and roles that have ended or begun meanwhile.
    #[non_exhaustive]
    Woken {
        /// Its outermost area.
        area: String,
    },
    /// The watched areas have come to hold more actors than `membrane.budget`. They stay in detail.
    #[non_exhaustive]
    OverBudget {
        /// How many they hold.
        actors: u64,
        /// The budget.
        budget: u64,
    },
    /// A command has brought a thing into the world.
    #[non_exhaustive]
    Spawned {
        /// Its name.
        thing: String,
        /// Its kind.
        kind: String,
    },
    /// A driven body has something to do. It ends with the host's answer, or with `Cancelled`.
    Intent(Intent),
    /// A ticket has ended with no answer.
    #[non_exhaustive]
    Cancelled {
        /// Whose.
        actor: String,
        /// Which.
        ticket: u32,
        /// The cause.
        why: Cancellation,
    },
    /// A thing has been removed from the world.
    #[non_exhaustive]
    Removed {
        /// Which.
        thing: String,
    },
    /// A thing has become another kind.
    #[non_exhaustive]
    Became {
        /// Which.
        thing: String,
        /// Its new kind.
        kind: String,
    },
    /// An `emit` effect.
    #[non_exhaustive]
    Emitted {
        /// The name that it gives.
        what: String,
        /// Whose interaction or role it comes from. None for a command or a plot.
        actor: Option<String>,
        /// Its values, by name. One that reads through `none` is left out.
        values: BTreeMap<String, Prop>,
    },
    /// A specialist has given an actor a role.
    #[non_exhaustive]
    RoleTaken {
        /// Who.
        actor: String,
        /// Which, and where.
        #[serde(flatten)]
        role: RoleHeld,
    },
    /// An actor has left a role. There is one of these for each `RoleTaken`.
    #[non_exhaustive]
    RoleLeft {
        /// Who.
        actor: String,
        /// As it was taken.
        #[serde(flatten)]
        role: RoleHeld,
    },
    /// An actor has taken the road to another settlement.
    #[non_exhaustive]
    Departed {
        /// Who.
        actor: String,
        /// The area where the road starts.
        from: String,
        /// The area where it ends.
        to: String,
    },
    /// An actor has come to the end of a road.
    #[non_exhaustive]
    Arrived {
        /// Who.
        actor: String,
        /// Where.
        area: String,
    },
    /// A transition of a plot has fired.
    Fired(PlotEvent),
    /// A scene has been cast, and its cast will gather. It ends with `SceneStarted` or `SceneFailed`.
    SceneCalled(PlotEvent),
    /// A scene's cast is there. `Fired` follows.
    SceneStarted(PlotEvent),
    /// A scene, or any transition with an `else`, could not be cast, gathered or carried out.
    SceneFailed(PlotEvent),
    /// A plot has lost its tokens and released its cast.
    PlotFailed(PlotEvent),
    /// An effect could not apply, and its rule went on without it: one of a role, a fumble or a reaction, or what an
    /// interaction's `if chance` picked. It tells of the first in a list.
    #[non_exhaustive]
    LeftOut {
        /// Who held the role, did the interaction or reacted.
        actor: String,
        /// The role, interaction or notable event.
        what: String,
        /// The cause, in words.
        why: String,
    },
}

impl Event {
    pub(crate) fn new(realm: &Realm, event: events::Event) -> Self {
        let world = &**realm.world();
        let (rules, name) = (&world.rules, |thing| world.atlas.name(thing));
        let activity = |id| rules.activity(id).name.clone();
        let kind = match event.kind {
            events::EventKind::Attempted { actor, interaction, cast, atomic, at, failure } => {
                let rule = rules.interaction(interaction);
                let with = rule
                    .with
                    .iter()
                    .zip(&cast[1..])
                    .map(|(selector, &thing)| (selector.name.clone(), name(thing)))
                    .collect();
                let (what, why) = (rule.name.clone(), failure.map(|reason| reason.describe(rules, &name)));
                let attempt =
                    Attempt { actor: name(actor), what, target: name(cast[0]), with, atomic, at: since_start(at), why };
                if failure.is_some() { EventKind::Failed(attempt) } else { EventKind::Did(attempt) }
            }
            events::EventKind::Began { actor, activity: id, site, atomic } => {
                EventKind::Began { actor: name(actor), what: activity(id), site: name(site), atomic }
            }
            events::EventKind::Ended { actor, activity: id, site, atomic, outcome } => {
                let outcome = match outcome {
                    loci_rules::Outcome::Done => Outcome::Done,
                    loci_rules::Outcome::Failed => Outcome::Failed,
                    loci_rules::Outcome::Interrupted => Outcome::Interrupted,
                };
                EventKind::Ended { actor: name(actor), what: activity(id), site: name(site), atomic, outcome }
            }
            events::EventKind::Blocked { actor, goal, why } => {
                EventKind::Blocked { actor: name(actor), goal: rules.goal(goal).name.clone(), why: why.describe(world) }
            }
            events::EventKind::Learned { actor, learned } => {
                let (what, about) = match learned {
                    Learned::NewGoal(goal) => (Lesson::NewGoal, rules.goal(goal).name.clone()),
                    Learned::NewPlace(area) => (Lesson::NewPlace, name(area)),
                    Learned::NewPathCondition(gate) => (Lesson::NewPathCondition, name(gate)),
                    Learned::NewThing(thing) => (Lesson::NewThing, name(thing)),
                    Learned::NewInteraction(id) => (Lesson::NewInteraction, rules.interaction(id).name.clone()),
                    Learned::Changed(fact) => {
                        (Lesson::Changed, format!("{}.{}", name(fact.thing()), rules.key_name(fact.key())))
                    }
                    Learned::Moved(thing) => (Lesson::Moved, name(thing)),
                    Learned::Lost(thing) => (Lesson::Lost, name(thing)),
                    Learned::Found(thing) => (Lesson::Found, name(thing)),
                };
                EventKind::Learned { actor: name(actor), what, about }
            }
            events::EventKind::Heard { actor, tale, source } => {
                EventKind::Heard { actor: name(actor), source: source.some().map(name), fact: Fact::new(world, &tale) }
            }
            events::EventKind::Refined(area) => EventKind::Refined { area: name(area) },
            events::EventKind::Coarsened(area) => EventKind::Coarsened { area: name(area) },
            events::EventKind::Dormant(area) => EventKind::Dormant { area: name(area) },
            events::EventKind::Woken(area) => EventKind::Woken { area: name(area) },
            events::EventKind::OverBudget { actors, budget } => EventKind::OverBudget { actors, budget },
            events::EventKind::Spawned(thing, kind) => {
                EventKind::Spawned { thing: name(thing), kind: rules.kind(kind).name.clone() }
            }
            events::EventKind::Intent(intent) => EventKind::Intent(Intent::new(realm, intent)),
            events::EventKind::Cancelled { actor, ticket, why } => {
                let why = match why {
                    Withdrawal::ChangedMind => Cancellation::ChangedMind,
                    Withdrawal::TimedOut => Cancellation::TimedOut,
                    Withdrawal::ByCommand => Cancellation::ByCommand,
                    Withdrawal::Gone => Cancellation::Gone,
                };
                EventKind::Cancelled { actor: name(actor), ticket, why }
            }
            events::EventKind::Removed(thing) => EventKind::Removed { thing: name(thing) },
            events::EventKind::Became(thing, kind) => {
                EventKind::Became { thing: name(thing), kind: rules.kind(kind).name.clone() }
            }
            events::EventKind::Emitted(events::Emission { what, actor, values }) => {
                let values = values.into_iter().filter(|(.., value)| !value.is_nan());
                let values = values.map(|(key, value_type, value)| {
                    (realm.text(key.index()).into(), Prop::of_type(realm, value_type, value))
                });
                EventKind::Emitted {
                    what: realm.text(what.index()).into(),
                    actor: actor.some().map(name),
                    values: values.collect(),
                }
            }
            events::EventKind::RoleTaken(actor, held) => {
                EventKind::RoleTaken { actor: name(actor), role: RoleHeld::new(realm, held) }
            }
            events::EventKind::RoleLeft(actor, held) => {
                EventKind::RoleLeft { actor: name(actor), role: RoleHeld::new(realm, held) }
            }
            events::EventKind::Departed { actor, from, to } => {
                EventKind::Departed { actor: name(actor), from: name(from), to: name(to) }
            }
            events::EventKind::Arrived { actor, area } => EventKind::Arrived { actor: name(actor), area: name(area) },
            events::EventKind::LeftOut { actor, rule, why } => EventKind::LeftOut {
                actor: name(actor),
                what: rule.name(rules).into(),
                why: why.describe(rules, &name),
            },
            events::EventKind::Plot(report) => {
                let kind = match report.development {
                    Development::Fired => EventKind::Fired,
                    Development::SceneCalled => EventKind::SceneCalled,
                    Development::SceneStarted => EventKind::SceneStarted,
                    Development::SceneFailed => EventKind::SceneFailed,
                    Development::PlotFailed => EventKind::PlotFailed,
                };
                kind(PlotEvent::new(realm, *report))
            }
        };
        Self { time: since_start(event.time), kind }
    }
}
