//! The rulebook: everything that a world says about behaviour, compiled and immutable.

use std::sync::Arc;

use crate::expr::Slot;
use crate::extension::Primitive;
use crate::hearsay::{Notable, Retention};
use crate::plot::Repertoire;
use crate::sensor::Sensor;
use crate::temperament::{Motive, Profile};
use crate::{
    Activity, ActivityId, Condition, Duration, Goal, GoalId, GoodId, Interaction, InteractionId, Key, Kind, KindId,
    NotableId, PersonaId, Prop, PropId, PropSpec, Role, RoleId, Specialist, SpecialistId, Time,
};

/// What an actor wants, and the profiles that its temperament is drawn from.
#[derive(Clone, Debug, PartialEq)]
pub struct Persona {
    pub goals: Vec<GoalId>,
    /// Each actor has one profile out of each list.
    pub profiles: Vec<Vec<usize>>,
    /// For each interaction, whether it or anything done to prepare it may be liked or disliked. Empty if none is.
    pub matters_of_taste: Vec<bool>,
    /// The goals that a way to may have such an interaction in it, sorted.
    pub goals_of_taste: Vec<GoalId>,
}

/// A derived belief, which rules read like a prop. Its text is compiled anew at each use.
#[derive(Clone, Debug)]
pub struct NamedBelief {
    pub name: String,
    /// The kinds that it can be about, sorted.
    pub kinds: Vec<KindId>,
    pub means: String,
}

/// An effect that a world defines and calls by name. Its texts are compiled anew at each call.
#[derive(Clone, Debug)]
pub struct NamedEffect {
    pub name: String,
    pub parameters: Vec<String>,
    pub then: Vec<String>,
    /// For one written in Rust, the code and its inputs.
    pub native: Option<(Arc<dyn Primitive>, Vec<String>)>,
}

/// An interaction that writes some key, and the participant whose key it is, if the effect names one directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Writer {
    pub key: Key,
    pub interaction: InteractionId,
    pub subject: Option<Slot>,
    /// It takes goods out of the subject.
    pub takes_away: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Rulebook {
    /// The time of day at the world's start.
    pub start: Duration,
    pub goods: Vec<String>,
    pub props: Vec<Prop>,
    pub texts: Vec<String>,
    pub kinds: Vec<Kind>,
    pub interactions: Vec<Interaction>,
    pub goals: Vec<Goal>,
    pub activities: Vec<Activity>,
    pub personas: Vec<Persona>,
    pub profiles: Vec<Profile>,
    pub motives: Vec<Motive>,
    pub sensors: Vec<Sensor>,
    pub effects: Vec<NamedEffect>,
    pub beliefs: Vec<NamedBelief>,
    pub specialists: Vec<Specialist>,
    pub roles: Vec<Role>,
    pub tolls: Vec<Condition>,
    pub notables: Vec<Notable>,
    pub retention: Retention,
    pub repertoire: Repertoire,
    /// Sorted. Filled by [`Rulebook::cross_reference`].
    pub writers: Vec<Writer>,
    /// Where each key's writers start, and last of all where they end.
    pub first_writers: Vec<usize>,

    /// Some goal, activity or kind is `watchful`.
    pub has_watchful: bool,
    /// A norm or a plot waits on a distance or on sight, so every step on every map is news.
    pub measures_everybody: bool,
    /// The kinds that some rule makes a thing become, sorted.
    pub becomings: Vec<KindId>,
    /// Some kind has [habits](crate::habit).
    pub has_habits: bool,
    /// Some goal can be helped with.
    pub has_help: bool,
}

macro_rules! lookups {
    ($($name:ident($id:ty) -> $entry:ty = $table:ident;)*) => {$(
        #[inline]
        pub fn $name(&self, id: $id) -> &$entry {
            &self.$table[id.index()]
        }
    )*};
}

impl Rulebook {
    lookups! {
        good(GoodId) -> str = goods;
        prop(PropId) -> Prop = props;
        kind(KindId) -> Kind = kinds;
        interaction(InteractionId) -> Interaction = interactions;
        goal(GoalId) -> Goal = goals;
        activity(ActivityId) -> Activity = activities;
        persona(PersonaId) -> Persona = personas;
        role(RoleId) -> Role = roles;
        notable(NotableId) -> Notable = notables;
        specialist(SpecialistId) -> Specialist = specialists;
    }

    /// The time since the midnight before the world's start.
    #[inline]
    pub fn clock(&self, time: Time) -> Duration {
        Duration(time.0 + self.start.0)
    }

    pub fn key_name(&self, key: Key) -> &str {
        match key {
            Key::Place => "place",
            Key::Prop(prop) => &self.prop(prop).name,
            Key::Stock(good) => self.good(good),
        }
    }

    #[inline]
    pub fn writers_of(&self, key: Key) -> &[Writer] {
        let position = self.key_position(key);
        &self.writers[self.first_writers[position]..self.first_writers[position + 1]]
    }

    /// Keys are numbered in their own order.
    #[inline]
    pub(crate) fn key_position(&self, key: Key) -> usize {
        match key {
            Key::Place => 0,
            Key::Prop(prop) => 1 + prop.index(),
            Key::Stock(good) => 1 + self.props.len() + good.index(),
        }
    }

    #[inline]
    pub fn is_a(&self, kind: KindId, ancestor: KindId) -> bool {
        self.kind(ancestor).family.binary_search(&kind).is_ok()
    }

    /// Whether any kind's version of a prop passes the test.
    pub fn any_spec(&self, prop: PropId, test: impl Fn(&PropSpec) -> bool) -> bool {
        self.kinds.iter().any(|kind| kind.prop(prop).is_some_and(&test))
    }

    /// Whether some kind's version of a prop drifts.
    pub(crate) fn may_drift(&self, prop: PropId) -> bool {
        self.any_spec(prop, |spec| spec.drift.moves())
    }

    /// Whether some kind hides a key.
    pub fn may_hide(&self, key: Key) -> bool {
        matches!(key, Key::Prop(prop) if self.any_spec(prop, |spec| spec.hidden))
    }
}
