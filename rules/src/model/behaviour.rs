//! Interactions, goals and activities: what can be done, what is wanted, and the steps from the one to the other.

use super::expr::Slot;
use crate::{
    ActivityId, Addition, Bindings, Condition, Dice, Duration, DurationRange, Effect, Expr, Facts, GoalId, KindId,
    PropId, RoleId, Step, Window,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Candidates {
    OfKind(KindId),
    /// The one thing that an expression stands for.
    Exactly(Expr),
}

impl Candidates {
    pub fn kind(&self) -> Option<KindId> {
        if let Self::OfKind(kind) = *self { Some(kind) } else { None }
    }

    pub fn expr(&self) -> Option<&Expr> {
        if let Self::Exactly(expr) = self { Some(expr) } else { None }
    }
}

/// How a participant is found: `"KIND"`, `"KIND where CONDITION"` or an expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    pub name: String,
    pub slot: Slot,
    pub candidates: Candidates,
    pub filter: Option<Condition>,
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

/// A `takes` that is worked out from the participants.
#[derive(Clone, Debug)]
pub struct Timing {
    pub millis: Expr,
    /// It reads a draw from 0 to 1 in this slot, if it has a range of durations in it.
    pub draw: Option<Slot>,
    /// That it comes to a duration at all.
    pub is_sound: Condition,
}

impl Timing {
    #[inline(never)]
    pub fn duration(&self, facts: &impl Facts, with: &Bindings, dice: Dice) -> Duration {
        let with = self.draw.map_or(*with, |slot| with.and_number(slot, dice.fraction()));
        Duration((self.millis.value(facts, &with) + 0.5) as i64).clamp(Duration::ZERO, Duration::MAX)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Interaction {
    pub name: String,
    pub dice: Dice,
    pub with: Vec<Selector>,
    pub when: Option<Condition>,
    /// For one that some kind has to learn or gets with a role, that the actor can.
    pub learned: Option<Condition>,
    /// The roles that let their holders perform it.
    pub lenders: Vec<RoleId>,
    /// [`Interaction::conditions`] without additions, in one list. Filled by [`crate::cross_reference`].
    pub stated: Vec<Condition>,
    pub reach: Reach,
    /// How many tiles away it can be heard.
    pub noise_tiles: u32,
    /// No time at all, if there is a `timing`.
    pub takes: DurationRange,
    pub timing: Option<Box<Timing>>,
    pub then: Vec<Effect>,
    /// Some effect of it happens by chance.
    pub gambles: bool,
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
    /// Some effect of it does more than set a prop, talk or emit, and so implies conditions.
    pub handles: bool,
    /// Its effects use the target for nothing but taking goods from or putting them in, whatever its kind.
    pub treats_targets_alike: bool,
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

    /// The participant that an expression is, if it is one. The member of a set is not.
    pub fn slot_of(&self, expr: &Expr) -> Option<Slot> {
        let Expr::Participant(slot) = *expr else { return None };
        (usize::from(slot.0) < 2 + self.with.len()).then_some(slot)
    }

    pub fn conditions<'a>(&'a self, additions: &'a [Addition]) -> impl Iterator<Item = &'a Condition> + use<'a> {
        let filters = self.with.iter().filter_map(|selector| selector.filter.as_ref());
        self.learned
            .iter()
            .chain(filters)
            .chain(&self.when)
            .chain(self.timing.as_ref().map(|timing| &timing.is_sound))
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
    /// It waits on where somebody stands, so whoever has it is a lookout while its `during` is open.
    pub watchful: bool,
    /// Its activities are there to end its `when`, which others' work can bring back. See [`Goal::aim`].
    pub mends: bool,
    /// For one that others may help with, the prop that says how its actor stands with it.
    pub need: Option<PropId>,
    pub served_by: Vec<ActivityId>,
    /// The same, the most suitable first, if the suitability of each is a fixed number above 0.
    pub by_suitability: Option<Vec<(f64, ActivityId)>>,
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
            watchful: false,
            mends: false,
            need: None,
            served_by: Vec::new(),
            by_suitability: None,
            host: None,
        }
    }

    #[inline]
    pub fn want(&self) -> Option<&Condition> {
        if let Some(Step::Achieve(want)) = &self.own_step { Some(want) } else { None }
    }

    /// The condition that its work is to bring to a value, and that other work can undo. A goal with `do` or a `trigger`
    /// has none, since it asks for the deed itself each time.
    #[inline]
    pub fn aim(&self) -> Option<(&Condition, bool)> {
        match &self.when {
            Some(when) if self.mends => Some((when, false)),
            _ => self.want().map(|want| (want, true)),
        }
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
    /// The sites in other settlements that are within so much travel compete with those here.
    pub range: Option<Duration>,
    /// The [`FELLOWS`] if it has a cast, then those of `with`, then those of `each`.
    pub participants: Vec<Selector>,
    /// How many of the participants, at the end, are matched again for every round.
    pub each: usize,
    pub when: Option<Condition>,
    /// Its `when` reads no participant but the site, so it can be tested before they are looked for.
    pub is_offered_by_site: bool,
    pub suitability: Option<Expr>,
    pub repeat: bool,
    pub steps: Vec<Step>,
    /// The clean-up.
    pub finally: Vec<Step>,
    /// How many clauses each written line of `steps` has, and of `finally`. An `if`, an `else` and a step are one each.
    pub lines: [Vec<u16>; 2],
    /// It fails as soon as this does not hold.
    pub maintain: Option<Condition>,
    /// It waits on where somebody stands, so its actor is a lookout while it is under way.
    pub watchful: bool,
    /// It follows an actor, which makes its own a lookout too, unless the two walk in step.
    pub follows: bool,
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

    #[inline]
    pub fn suitability_with(&self, facts: &impl Facts, with: &Bindings) -> f64 {
        self.suitability.as_ref().map_or(1.0, |expr| expr.value(facts, with))
    }

    /// `None` if it has to be worked out for each offer.
    #[inline]
    pub fn fixed_suitability(&self) -> Option<f64> {
        match self.suitability {
            None => Some(1.0),
            Some(Expr::Constant(fixed)) => Some(fixed),
            Some(_) => None,
        }
    }

    /// Its steps, and then those of its clean-up.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().chain(&self.finally)
    }
}
