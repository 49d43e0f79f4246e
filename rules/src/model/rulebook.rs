//! The rulebook: everything that a world says about behaviour, compiled and immutable.

use std::sync::Arc;

use super::calendar::Calendar;
use super::expr::Slot;
use super::plot::Repertoire;
use super::rumours::{Notable, Retention};
use super::sensor::SensorRule;
use super::temperament::{Motive, Profile};
use crate::native::extension::Primitive;
use crate::{
    Activity, ActivityId, Addition, Condition, Duration, Effect, Expr, Goal, GoalId, GoodId, Interaction,
    InteractionId, Key, Kind, KindId, NotableId, PersonaId, Prop, PropId, PropSpec, Role, RoleId, SpecialistId,
    SpecialistRule, Step, Time,
};

/// What an actor wants, and the profiles that its temperament is drawn from.
#[derive(Clone, Debug, PartialEq)]
pub struct Persona {
    pub goals: Vec<GoalId>,
    /// Each actor has one profile out of each list.
    pub profiles: Vec<Vec<usize>>,
    /// For each interaction, whether it or anything done to prepare it may be liked or disliked. Empty if none is.
    pub matters_of_taste: Vec<bool>,
    /// For each goal, whether a way to it may have such an interaction in it. Likewise.
    pub goals_of_taste: Vec<bool>,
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
    /// It puts the subject in the target, and moves nothing else.
    pub puts_in_target: bool,
}

/// An interaction that changes how many things there are of some kind.
#[derive(Clone, Debug)]
pub struct Maker {
    pub interaction: InteractionId,
    /// The participant that it removes or transforms, if the effect names one directly.
    pub subject: Option<Slot>,
    /// The kind that it gives a thing.
    pub makes: Option<KindId>,
    /// The kinds that it may do away with. `None` is any.
    pub unmakes: Option<Vec<KindId>>,
}

impl Maker {
    pub fn adds_to(&self, kinds: &[KindId]) -> bool {
        self.makes.is_some_and(|kind| kinds.contains(&kind))
    }

    pub fn takes_from(&self, kinds: &[KindId]) -> bool {
        !self.adds_to(kinds) && self.unmakes.as_ref().is_none_or(|own| own.iter().any(|kind| kinds.contains(kind)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Rulebook {
    /// The time of day at the world's start.
    pub start: Duration,
    pub calendar: Calendar,
    /// Rules spawn nothing in a settlement while so many of the things spawned there are left.
    pub spawn_limit: usize,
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
    pub sensors: Vec<SensorRule>,
    pub effects: Vec<NamedEffect>,
    pub beliefs: Vec<NamedBelief>,
    pub specialists: Vec<SpecialistRule>,
    pub roles: Vec<Role>,
    pub tolls: Vec<Condition>,
    pub notables: Vec<Notable>,
    pub retention: Retention,
    pub repertoire: Repertoire,
    /// Sorted. Filled by [`crate::cross_reference`].
    pub writers: Vec<Writer>,
    /// Where each key's writers start, and last of all where they end.
    pub first_writers: Vec<usize>,
    pub makers: Vec<Maker>,

    /// Some goal, activity or kind is `watchful`.
    pub has_watchful: bool,
    /// A norm or a plot waits on a distance or on sight, so every step on every map is news.
    pub measures_everybody: bool,
    /// The kinds that some rule makes a thing become, sorted.
    pub becomings: Vec<KindId>,
    /// Likewise, those that some rule spawns.
    pub spawnings: Vec<KindId>,
    /// Some kind has [habits](crate::habit).
    pub has_habits: bool,
    /// Some rule spawns or transforms things, or an interaction leaves something to chance.
    pub has_hopes: bool,
    /// Some role travels.
    pub has_parties: bool,
    /// Some activity follows one who may take a road.
    pub has_followers: bool,
    /// The kinds of the sites of activities that have a `range`, sorted.
    pub far_sites: Vec<KindId>,
    /// Some interaction has a `timing`.
    pub has_timings: bool,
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
        specialist(SpecialistId) -> SpecialistRule = specialists;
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

    /// Those that could change what one node of an expression counts, or what it asks a thing to be.
    pub fn makers_for<'a>(&'a self, node: &'a Expr) -> impl Iterator<Item = &'a Maker> {
        let kinds = self.kinds_asked_for(node);
        self.makers.iter().filter(move |maker| !kinds.is_empty() && (maker.adds_to(kinds) || maker.takes_from(kinds)))
    }

    pub fn kinds_asked_for<'a>(&'a self, node: &'a Expr) -> &'a [KindId] {
        match node {
            Expr::Count(set) | Expr::Sum(set) => &self.kind(set.kind).family,
            Expr::Is(_, kinds) => kinds,
            _ => &[],
        }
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
        self.prop(prop).may_drift
    }

    /// Whether some kind hides a key.
    pub fn may_hide(&self, key: Key) -> bool {
        matches!(key, Key::Prop(prop) if self.prop(prop).may_hide)
    }

    /// A message and a hint, if no site of these kinds has the role's specialist. No kinds at all stand for any.
    pub fn misplaced(&self, role: RoleId, kinds: &[KindId]) -> Option<(String, String)> {
        let (role, specialist) = (self.role(role), self.specialist(self.role(role).specialist));
        let message = format!("`{}` is a role of `{}`, and this site does not have that", role.name, specialist.name);
        let help = format!("add `specialists = [\"{}\"]` to the site's kind", specialist.name);
        (!kinds.is_empty() && !kinds.iter().any(|&kind| self.is_a(kind, specialist.kind))).then_some((message, help))
    }

    /// The roles of the specialists that some kind has.
    pub fn roles_in_use(&self) -> impl Iterator<Item = &Role> {
        self.roles.iter().filter(|role| self.specialist(role.specialist).in_use)
    }

    pub fn effects_in_rules(&self) -> impl Iterator<Item = &Effect> {
        self.effects_of_actors().chain(self.repertoire.effects().flat_map(Effect::with_inner))
    }

    /// Those of interactions and roles, which can come at any instant, with all that are in them.
    pub fn effects_of_actors(&self) -> impl Iterator<Item = &Effect> {
        let orders = self.specialists.iter().flat_map(|specialist| &specialist.orders);
        (self.interactions.iter().flat_map(|rule| rule.then.iter().chain(&rule.on_fumble)))
            .chain(self.all_additions().flat_map(|addition| &addition.then))
            .chain(self.roles.iter().flat_map(Role::effects))
            .chain(orders.flat_map(|(_, effects)| effects))
            .chain(self.notables.iter().flat_map(|notable| &notable.reactions).flat_map(|(_, effects)| effects))
            .flat_map(Effect::with_inner)
    }

    /// Every expression that an actor evaluates in choosing or doing.
    pub fn expressions(&self) -> Vec<&Expr> {
        let selectors = self.activities.iter().flat_map(|activity| activity.at.iter().chain(&activity.participants));
        let selectors = selectors.chain(self.interactions.iter().flat_map(|rule| &rule.with));
        let conditions = (self.interactions.iter().map(|rule| &rule.when))
            .chain(self.all_additions().map(|addition| &addition.when))
            .chain(selectors.clone().map(|selector| &selector.filter))
            .chain(self.goals.iter().flat_map(|goal| [&goal.when, &goal.trigger]))
            .chain(self.specialists.iter().map(|specialist| &specialist.when))
            .chain(self.activities.iter().flat_map(|activity| [&activity.when, &activity.maintain]))
            .chain(self.sensors.iter().map(|sensor| &sensor.when))
            .chain(self.notables.iter().map(|notable| &notable.when))
            .chain(self.notables.iter().flat_map(|notable| &notable.reactions).map(|(when, _)| when))
            .chain(self.kinds.iter().flat_map(|kind| [&kind.passable, &kind.accessible]));

        let steps = self
            .activities
            .iter()
            .flat_map(Activity::all_steps)
            .chain(self.goals.iter().flat_map(|goal| &goal.own_step));
        let mut all: Vec<&Expr> = conditions.flatten().chain(&self.tolls).map(|condition| &*condition.expr).collect();
        all.extend(self.effects_of_actors().flat_map(Effect::expressions).chain(steps.flat_map(Step::expressions)));
        all.extend(self.repertoire.conditions());
        all.extend(self.roles.iter().flat_map(Role::expressions));
        all.extend(self.specialists.iter().flat_map(|specialist| &specialist.inputs));
        all.extend(self.interactions.iter().flat_map(|rule| &rule.fumble));
        all.extend(self.interactions.iter().flat_map(|rule| &rule.timing).map(|timing| &timing.millis));
        all.extend(
            self.activities.iter().flat_map(|activity| &activity.casting).flat_map(|cast| [&cast.least, &cast.most]),
        );
        all.extend(
            self.goals
                .iter()
                .map(|goal| &goal.priority)
                .chain(self.activities.iter().flat_map(|activity| &activity.suitability)),
        );
        all.extend(selectors.filter_map(|selector| selector.candidates.expr()));
        all.extend(self.sensors.iter().flat_map(|sensor| &sensor.native).flat_map(|(_, inputs)| inputs));
        all.extend(self.motives.iter().flat_map(Motive::expressions));
        all
    }

    /// The conditions of all gates, lids and tolls.
    pub fn barriers(&self) -> impl Iterator<Item = &Condition> {
        self.kinds.iter().flat_map(|kind| kind.passable.iter().chain(&kind.accessible)).chain(&self.tolls)
    }

    /// All that any kind adds to an interaction.
    pub fn additions_to(&self, id: InteractionId) -> impl Iterator<Item = &Addition> + Clone {
        self.interaction(id).targets.iter().flat_map(move |&kind| self.kind(kind).suffering(id).unwrap_or_default())
    }

    pub(crate) fn all_additions(&self) -> impl Iterator<Item = &Addition> {
        self.kinds.iter().flat_map(|kind| &kind.suffers).flat_map(|(_, additions)| additions)
    }
}
