//! The rulebook: everything that a world says about behaviour, compiled and immutable.

use std::sync::Arc;

use crate::expr::Slot;
use crate::extension::Primitive;
use crate::habit::Urge;
use crate::hearsay::{Notable, Retention};
use crate::plot::Repertoire;
use crate::sensor::Sensor;
use crate::state::STOCK_MAX;
use crate::temperament::{Motive, Profile};
use crate::{
    ActivityId, Condition, Dice, Drift, Duration, DurationRange, Effect, Expr, GoalId, GoodId, InteractionId, Key,
    KindId, NotableId, PersonaId, PropId, Role, RoleId, Specialist, SpecialistId, Step, Time, Window,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ValueType {
    Truth,
    Number,
    Text,
    Thing,
}

impl ValueType {
    pub fn described(self) -> &'static str {
        match self {
            Self::Truth => "true or false",
            Self::Number => "a number",
            Self::Text => "a text",
            Self::Thing => "a thing",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Prop {
    pub name: String,
    pub value_type: ValueType,
    /// The interaction that it says an actor has learned.
    pub skill: Option<InteractionId>,
    /// Some rule in use reads it.
    pub is_read: bool,
}

/// A prop's first value.
#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    Fixed(f64),
    Between { least: f64, most: f64, whole: bool },
    Pick(Vec<f64>),
}

impl Start {
    /// Whether a roll could give this value.
    pub fn allows(&self, value: f64) -> bool {
        match self {
            Self::Fixed(fixed) => *fixed == value,
            Self::Between { least, most, .. } => (*least..=*most).contains(&value),
            Self::Pick(values) => values.contains(&value),
        }
    }

    #[inline]
    pub fn roll(&self, dice: Dice) -> f64 {
        match self {
            Self::Fixed(value) => *value,
            Self::Between { least, most, whole: true } => {
                least + dice.below(((most - least) as u64).saturating_add(1)) as f64
            }
            Self::Between { least, most, whole: false } => least + (most - least) * dice.fraction(),
            Self::Pick(values) => values[dice.below(values.len() as u64) as usize],
        }
    }

    /// What somebody who has not seen the thing takes the value to be.
    pub fn typical(&self) -> f64 {
        match self {
            Self::Fixed(value) => *value,
            Self::Between { least, most, .. } => least.midpoint(*most),
            Self::Pick(values) => values[0],
        }
    }
}

/// A prop as one kind has it.
#[derive(Clone, Debug)]
pub struct PropSpec {
    pub id: PropId,
    pub cell: usize,
    pub start: Start,
    pub dice: Dice,
    pub drift: Drift,
    pub hidden: bool,
    /// All in its settlement know it without looking.
    pub common: bool,
    /// It has a value only while its owner holds this role.
    pub role: Option<RoleId>,
    pub refers_to: Option<KindId>,
}

/// A kind's addition to an interaction that it suffers.
#[derive(Clone, Debug)]
pub struct Addition {
    pub when: Option<Condition>,
    pub then: Vec<Effect>,
}

#[derive(Clone, Copy, Debug)]
pub struct Involvement {
    performs: bool,
    /// The position in `suffers`, or past its end.
    suffers_at: u16,
}

#[derive(Clone, Debug, Default)]
pub struct Kind {
    pub name: String,
    /// This kind and its descendants, sorted.
    pub family: Vec<KindId>,
    pub props: Vec<PropSpec>,
    /// For each `PropId`, its position in `props`, or past the end.
    pub prop_positions: Vec<u16>,
    pub cells: usize,
    /// Sorted.
    pub performs: Vec<InteractionId>,
    /// Sorted.
    pub suffers: Vec<(InteractionId, Vec<Addition>)>,
    /// The two lists by `InteractionId`, so that other interactions cost a plan nothing. See [`Kind::index_interactions`].
    pub involvements: Vec<Involvement>,
    pub holds: Vec<(GoodId, u64)>,
    pub slots: Option<u64>,
    pub passable: Option<Condition>,
    /// It can be seen through even while it is not `passable`.
    pub transparent: bool,
    pub accessible: Option<Condition>,
    pub tiles_a_second: f64,
    pub sight_tiles: u32,
    /// Positions in the rulebook. With none at all, it has plain sight.
    pub sensors: Option<Vec<usize>>,
    /// How long a belief about a thing of this kind takes to lose half its confidence.
    pub half_life: Option<Duration>,
    /// Things of this kind walk, or some interaction moves or removes them.
    pub moves: bool,
    pub knows_home: bool,
    /// Those that have no name fold into counts where nobody looks.
    pub folds: bool,
    /// It deals with a dormant settlement without waking it.
    pub trades: bool,
    /// It is an actor with no genius, whose interactions the host requests.
    pub player: bool,
    /// Some actor of it has a goal that asks whom it `sees`. Such a one goes tile by tile even where nobody looks.
    pub watchful: bool,
    /// It stands for a specialist, a role or anything at all, and nothing is of it.
    pub is_abstract: bool,
    /// The specialists that each thing of this kind has.
    pub specialists: Vec<SpecialistId>,
    /// What a thing that becomes one wants, if it is an actor then.
    pub persona: Option<PersonaId>,
    /// By goal. Empty unless it has [habits](crate::habit).
    pub urges: Vec<Urge>,
    /// The game's own data, as JSON.
    pub host: Option<String>,
}

impl Kind {
    /// Must follow every change to `performs` and `suffers`.
    pub fn index_interactions(&mut self) {
        let last = self.performs.last().max(self.suffers.last().map(|(id, _)| id));
        self.involvements =
            vec![Involvement { performs: false, suffers_at: u16::MAX }; last.map_or(0, |last| last.index() + 1)];
        self.performs.iter().for_each(|id| self.involvements[id.index()].performs = true);
        (0..).zip(&self.suffers).for_each(|(position, (id, _))| self.involvements[id.index()].suffers_at = position);
    }

    /// Unless the kind says otherwise, short for people, long for furniture, and in between for what can be carried.
    pub fn half_life(&self) -> Duration {
        let hours = if !self.performs.is_empty() {
            1
        } else if self.moves {
            24
        } else {
            7 * 24
        };
        self.half_life.unwrap_or(Duration(hours * Duration::HOUR.0))
    }

    #[inline]
    pub fn prop(&self, prop: PropId) -> Option<&PropSpec> {
        self.props.get(usize::from(*self.prop_positions.get(prop.index())?))
    }

    #[inline]
    pub fn hides(&self, key: Key) -> bool {
        matches!(key, Key::Prop(prop) if self.prop(prop).is_some_and(|spec| spec.hidden))
    }

    /// Whether a key is common knowledge.
    #[inline]
    pub fn publishes(&self, key: Key) -> bool {
        matches!(key, Key::Prop(prop) if self.prop(prop).is_some_and(|spec| spec.common))
    }

    #[inline]
    pub fn performs(&self, interaction: InteractionId) -> bool {
        self.involvements.get(interaction.index()).is_some_and(|involvement| involvement.performs)
    }

    /// What this kind adds to an interaction, if it suffers it.
    #[inline]
    pub fn suffering(&self, interaction: InteractionId) -> Option<&[Addition]> {
        Some(&self.suffers.get(usize::from(self.involvements.get(interaction.index())?.suffers_at))?.1)
    }

    #[inline]
    pub fn capacity(&self, good: GoodId) -> u64 {
        self.holds.iter().find(|(held, _)| *held == good).map_or(STOCK_MAX, |(_, capacity)| *capacity)
    }

    #[inline]
    pub fn is_limited(&self, good: GoodId) -> bool {
        self.capacity(good) < STOCK_MAX
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Candidates {
    OfKind(KindId),
    /// The one thing that an expression stands for.
    Exactly(Expr),
}

/// How a participant is found: `"KIND"`, `"KIND where CONDITION"` or an expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    pub name: String,
    pub slot: Slot,
    pub candidates: Candidates,
    pub filter: Option<Condition>,
}

#[derive(Clone, Debug, Default)]
pub struct Interaction {
    pub name: String,
    pub dice: Dice,
    pub with: Vec<Selector>,
    pub when: Option<Condition>,
    /// For one that some kind has to learn or gets with a role, that the actor can.
    pub learned: Option<Condition>,
    /// [`Interaction::conditions`] without additions, in one list. Filled by [`Rulebook::cross_reference`].
    pub stated: Vec<Condition>,
    pub reach: Reach,
    /// How many tiles away it can be heard.
    pub noise_tiles: u32,
    pub takes: DurationRange,
    pub then: Vec<Effect>,
    /// The chance that an attempt goes wrong, and what happens then instead.
    pub fumble: Option<Expr>,
    pub on_fumble: Vec<Effect>,
    /// Once begun, it is not dropped for another goal.
    pub finish: bool,
    /// It may use what another actor holds.
    pub from_others: bool,
    /// The kinds that suffer it.
    pub targets: Vec<KindId>,
    /// It writes something that a goal's condition reads, so goals are reviewed after it at every level of detail.
    pub stirs_goals: bool,
    /// It changes something that others can read, or moves the actor, so it takes effect at its own end at every level.
    pub shows: bool,
    /// Its conditions read the time or a distance, so they are checked again after the walk to its target.
    pub minds_the_walk: bool,
    /// Its conditions read something hidden, so only the attempt can tell.
    pub tests_hidden: bool,
    pub host: Option<String>,
}

impl Interaction {
    /// How long it takes at one step of a round. `dice` gives the round's for this target, and is often not needed.
    #[inline(always)]
    pub fn duration(&self, step: u16, dice: impl FnOnce() -> Dice) -> Duration {
        if self.takes.least == self.takes.most { self.takes.least } else { self.takes.roll(dice().with(step.into())) }
    }

    pub fn conditions<'a>(&'a self, additions: &'a [Addition]) -> impl Iterator<Item = &'a Condition> + use<'a> {
        let filters = self.with.iter().filter_map(|selector| selector.filter.as_ref());
        self.learned
            .iter()
            .chain(filters)
            .chain(&self.when)
            .chain(additions.iter().filter_map(|addition| addition.when.as_ref()))
    }
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub name: String,
    /// A `want` is an `Achieve` and a `do` is a `Do`: a bare goal counts as an activity of this one step.
    pub own_step: Option<Step>,
    pub when: Option<Condition>,
    pub during: Option<Window>,
    pub priority: Expr,
    /// With one, the goal is posted each time that this comes to hold, and is active only until it has been seen to.
    pub trigger: Option<Condition>,
    /// The goals that it cannot be active beside. Each of them lists it too.
    pub conflicts: Vec<GoalId>,
    /// Its `when` in parts, if another goal has one of them too.
    pub clauses: Vec<Clause>,
    /// Its conditions read what can change with no word to the actor: who is in view, or which things there are.
    pub restless: bool,
    /// For one that others may help with, the prop that says how its actor stands with it.
    pub need: Option<PropId>,
    pub served_by: Vec<ActivityId>,
    pub host: Option<String>,
}

/// One part of an `and`.
#[derive(Clone, Debug)]
pub struct Clause {
    pub condition: Condition,
    /// Equal clauses have one number, and are evaluated once in a thought.
    pub shared: Option<u32>,
}

impl Goal {
    pub fn named(name: String) -> Self {
        Self {
            name,
            own_step: None,
            when: None,
            during: None,
            priority: Expr::Constant(1.0),
            trigger: None,
            conflicts: Vec::new(),
            clauses: Vec::new(),
            restless: false,
            need: None,
            served_by: Vec::new(),
            host: None,
        }
    }

    #[inline]
    pub fn want(&self) -> Option<&Condition> {
        if let Some(Step::Achieve(want)) = &self.own_step { Some(want) } else { None }
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.when.iter().chain(&self.trigger).chain(self.want())
    }
}

/// How many actors an activity needs, and how long they wait for each other.
#[derive(Clone, Debug)]
pub struct Casting {
    /// Over `site`.
    pub least: Expr,
    pub most: Expr,
    pub patience: Duration,
    /// How long a cast that is large enough waits for more.
    pub linger: Duration,
}

/// The participants that a cast fills in: each member's `partner`, and the `lead`.
pub const FELLOWS: [&str; 2] = ["partner", "lead"];

#[derive(Clone, Debug, Default)]
pub struct Activity {
    pub name: String,
    pub at: Option<Selector>,
    /// The [`FELLOWS`] if it has a cast, then those of `with`, then those of `each`.
    pub participants: Vec<Selector>,
    /// How many of the participants, at the end, are matched again for every round.
    pub each: usize,
    pub when: Option<Condition>,
    pub suitability: Option<Expr>,
    pub repeat: bool,
    pub steps: Vec<Step>,
    /// The clean-up.
    pub finally: Vec<Step>,
    /// It fails as soon as this does not hold.
    pub maintain: Option<Condition>,
    pub casting: Option<Casting>,
    /// The role that it passes its actor to, after its steps.
    pub role: Option<RoleId>,
    /// Differs if its participants or steps do, so that a patch can tell whether a place in it still means anything.
    pub fingerprint: u64,
    pub host: Option<String>,
}

impl Activity {
    #[inline]
    pub fn fellows(&self) -> usize {
        if self.casting.is_some() { FELLOWS.len() } else { 0 }
    }
}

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

/// How many steps from its target an interaction may be done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reach {
    pub least: u32,
    pub most: u32,
}

impl Reach {
    pub const ON: Self = Self { least: 0, most: 0 };
    pub const BESIDE: Self = Self { least: 0, most: 1 };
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

    /// Some rule follows an actor or asks whom it sees, so an expanded walker's every step is news.
    pub tracks_people: bool,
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
}
