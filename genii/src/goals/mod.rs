//! An actor's goals: its own, those that were posted to it, and those that came with a role.

pub mod blockages;
mod clauses;
pub mod efforts;
pub mod means;
pub mod review;
pub mod roles;
mod shedding;
mod watches;

use std::cell::RefCell;

use loci_rules::{Bindings, Expr, Fact, Goal, GoalId, PersonaId, RoleId, Rulebook, ThingId, Time, with_room};
use thin_vec::ThinVec;

use crate::beliefs::{Account, Beliefs, View};
use crate::thought::ThinkContext;

pub use blockages::{Blockage, CHECK_FIRST, Cooldown};
pub use efforts::{Effort, FRUITLESS_MAX, Mark, Shun};
pub use means::Means;
pub use review::Round;
pub use roles::{Held, Tenure};

/// A goal's position among the actor's. It changes only when the actor [sheds](Goals::shed) goals that it no longer has.
pub type GoalIndex = u16;

/// Which genius holds a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Own,
    /// The basic genius, but only while it is posted.
    Posted,
    Role(RoleId),
}

impl Origin {
    #[inline]
    pub fn role(self) -> Option<RoleId> {
        if let Self::Role(role) = self { Some(role) } else { None }
    }
}

/// One goal of an actor's. It is packed, since these are a fifth of a small mind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed(2))]
pub struct Entry {
    pub goal: GoalId,
    pub origin: Origin,
    pub state: GoalState,
    pub posted: bool,
    /// Its trigger held when last looked at. Or it has none, and its `when` held for an instant and counts until it is seen to.
    pub tripped: bool,
    /// It would be active but for a more urgent goal that it conflicts with.
    pub overruled: bool,
    /// It is looked at in every thought, since it rests on something that changes unannounced.
    pub restless: bool,
    /// False once its goal is known not to be `watchful`.
    pub may_watch: bool,
    /// How many facts they watch, or `u8::MAX` for any number.
    pub watches: u8,
    /// When its conditions are next evaluated.
    pub due: Time,
    /// A filter of the keys that they read of the actor itself. What they read of others is watched.
    pub own_reads: u64,
}

impl Entry {
    pub fn new(goal: GoalId, origin: Origin) -> Self {
        Self {
            goal,
            origin,
            state: GoalState::default(),
            posted: false,
            tripped: false,
            overruled: false,
            restless: false,
            may_watch: true,
            watches: u8::MAX,
            due: Time(0),
            own_reads: 0,
        }
    }
}

/// What starts afresh each time that a goal becomes active.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GoalState {
    pub active: bool,
    /// A `do` goal has been done, or any goal dropped, since it became active.
    pub fulfilled: bool,
    /// It has no way forward, and does not compete until that may have changed.
    pub blocked: bool,
    /// A specialist is seeing to it.
    pub passed: bool,
    /// It has become active or unblocked since the goals were last weighed.
    pub fresh: bool,
    /// It has got somewhere since it became active.
    pub progressed: bool,
    /// Which opening of its `during` it is active in, modulo 256.
    pub opening: u8,
    /// How often its work has been cut short since it last made headway.
    pub upsets: u8,
}

impl GoalState {
    /// What outlasts a lapse. A dismissed role is held until the actor has left it.
    fn lapsed(self) -> Self {
        Self { upsets: self.upsets, passed: self.passed, ..Self::default() }
    }

    #[inline]
    pub fn is_wanted(self) -> bool {
        self.active && !self.fulfilled
    }

    #[inline]
    pub fn competes(self) -> bool {
        self.is_wanted() && !self.blocked && !self.passed
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watcher {
    /// A sub-goal, a wait or a maintained condition of what is under way.
    Frame,
    Condition(GoalIndex),
    /// It stood in a goal's way.
    Obstacle(GoalIndex),
}

/// A fact whose change calls for a thought.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Watch {
    pub fact: Fact,
    pub by: Watcher,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Goals {
    pub actor: ThingId,
    pub persona: PersonaId,
    pub entries: Vec<Entry>,
    pub roles: ThinVec<Held>,
    pub blockages: ThinVec<Blockage>,
    pub cooldowns: ThinVec<Cooldown>,
    pub efforts: ThinVec<Effort>,
    /// Sorted.
    pub watches: ThinVec<Watch>,
    /// When time alone next calls for a thought.
    pub review_at: Time,
    /// A filter of the actor's own keys that have changed since the last review.
    pub touched: u64,
    /// Some entry is restless.
    pub restless: bool,
    /// Some entry's origin may be `Posted`.
    pub has_posted: bool,
}

/// A goal's own priority, whoever holds it.
#[inline]
pub fn priority(cx: &ThinkContext, goal: GoalId) -> f64 {
    own_priority(&cx.beliefs, goal)
}

#[inline]
fn own_priority(beliefs: &Beliefs, goal: GoalId) -> f64 {
    as_priority(match &beliefs.view.world.rules.goal(goal).priority {
        Expr::Constant(priority) => *priority,
        expr => {
            let _lap = beliefs.lap(Account::Goal(goal));
            expr.value(beliefs, &Bindings::new(beliefs.view.actor, ThingId::NONE))
        }
    })
}

/// What is negative or missing counts as 0.
#[inline]
pub fn as_priority(value: f64) -> f64 {
    if value > 0.0 { value } else { 0.0 }
}

impl Goals {
    pub fn new(rules: &Rulebook, actor: ThingId, persona: PersonaId) -> Self {
        let entries: Vec<Entry> =
            rules.persona(persona).goals.iter().map(|&goal| Entry::new(goal, Origin::Own)).collect();
        let (roles, blockages, cooldowns, watches) = Default::default();
        Self {
            actor,
            persona,
            entries,
            roles,
            blockages,
            cooldowns,
            efforts: ThinVec::new(),
            watches,
            review_at: Time(0),
            touched: 0,
            has_posted: false,
            restless: false,
        }
    }

    #[inline]
    pub fn id(&self, index: GoalIndex) -> GoalId {
        self.entries[usize::from(index)].goal
    }

    #[inline]
    pub fn origin(&self, index: GoalIndex) -> Origin {
        self.entries[usize::from(index)].origin
    }

    #[inline]
    pub fn state(&self, index: GoalIndex) -> GoalState {
        self.entries[usize::from(index)].state
    }

    pub fn indices(&self) -> impl Iterator<Item = GoalIndex> + use<> {
        0..self.entries.len() as GoalIndex
    }

    /// Whether the actor has a goal at present, active or not.
    pub fn has(&self, index: GoalIndex) -> bool {
        match self.origin(index) {
            Origin::Own => true,
            Origin::Posted => self.entries[usize::from(index)].posted,
            Origin::Role(role) => self.held(role).is_some_and(Held::brings_goals),
        }
    }

    /// A role's goals are as urgent as the goal that passed the actor to it, times their own priority.
    #[inline]
    pub fn priority(&self, cx: &ThinkContext, index: GoalIndex) -> f64 {
        self.priority_by(&cx.beliefs, index)
    }

    #[inline]
    pub fn priority_by(&self, beliefs: &Beliefs, index: GoalIndex) -> f64 {
        let own = own_priority(beliefs, self.id(index));
        if let Origin::Role(role) = self.origin(index) { own * self.urgency_of(beliefs, role) } else { own }
    }

    /// As if nothing had drifted, and the clock had stood still, since a time. What has been written since still counts.
    pub fn priority_without_drift(&self, cx: &ThinkContext, index: GoalIndex, since: Time) -> f64 {
        let view = &View { now: since, ..*cx.beliefs.view };
        self.priority_by(&Beliefs { view, memory: cx.beliefs.memory, trace: &RefCell::default() }, index)
    }

    #[inline]
    pub fn review_by(&mut self, time: Time) {
        self.review_at = self.review_at.min(time);
    }

    pub fn active(&self) -> impl Iterator<Item = GoalId> {
        self.entries.iter().filter(|entry| entry.state.is_wanted()).map(|entry| entry.goal)
    }

    #[inline]
    pub fn any_fresh(&self) -> bool {
        self.entries.iter().any(|entry| entry.state.fresh)
    }

    /// Has one goal looked at again, now.
    pub fn stir(&mut self, index: GoalIndex, now: Time) {
        self.entries[usize::from(index)].due = now;
        self.review_by(now);
    }

    /// For when beliefs have changed wholesale.
    pub fn stir_all(&mut self, now: Time) {
        self.indices().for_each(|index| self.stir(index, now));
    }

    /// The entry for a goal from this origin, which is added if there is none and there is room.
    pub fn enter(&mut self, goal: GoalId, origin: Origin) -> Option<GoalIndex> {
        let found = self.indices().find(|&index| (self.id(index), self.origin(index)) == (goal, origin));
        if found.is_none() && self.entries.len() < usize::from(GoalIndex::MAX) {
            self.has_posted |= origin == Origin::Posted;
            with_room!(self.entries).push(Entry::new(goal, origin));
            return self.indices().last();
        }
        found
    }

    /// Makes these the actor's own goals, in place of those that were.
    pub fn change_persona(&mut self, rules: &Rulebook, persona: PersonaId, now: Time) {
        let own = &rules.persona(persona).goals;
        for entry in self.entries.iter_mut().filter(|entry| entry.origin.role().is_none()) {
            entry.posted &= entry.origin == Origin::Posted || own.contains(&entry.goal);
            entry.origin = if own.contains(&entry.goal) { Origin::Own } else { Origin::Posted };
        }
        own.iter().for_each(|&goal| _ = self.enter(goal, Origin::Own));
        (self.persona, self.has_posted) = (persona, true);
        self.stir_all(now);
    }

    /// Carries out the effect `post`, or else `drop`.
    pub fn order(&mut self, goal: GoalId, posts: bool, now: Time) {
        if posts { self.post(goal, now) } else { self.drop(goal, now) }
    }

    /// Gives the actor a goal until it has been seen to. One that it has anyway is taken up again if done or dropped.
    pub fn post(&mut self, goal: GoalId, now: Time) {
        let had = self.indices().find(|&index| self.id(index) == goal && self.has(index));
        let Some(index) = had.or_else(|| self.enter(goal, Origin::Posted)) else { return };
        let state = &mut self.entries[usize::from(index)].state;
        state.fresh |= std::mem::take(&mut state.fulfilled);
        self.entries[usize::from(index)].posted = true;
        self.stir(index, now);
    }

    /// Gives up a goal until it is next posted or becomes active.
    pub fn drop(&mut self, goal: GoalId, now: Time) {
        for index in self.indices() {
            if self.id(index) == goal {
                self.entries[usize::from(index)].posted = false;
                self.entries[usize::from(index)].state.fulfilled = self.state(index).active;
                self.forget_blockage(index);
                self.entries[usize::from(index)].state.blocked = false;
                self.end_role_for(index, now);
                self.stir(index, now);
            }
        }
    }

    /// A way to a goal has come to its end. That is all that a `do` goal asks, or a posted one without a `want`.
    pub fn conclude(&mut self, cx: &ThinkContext, index: GoalIndex) {
        let goal = cx.rules().goal(self.id(index));
        if goal.want().is_none() && self.is_occasional(goal, index) {
            self.entries[usize::from(index)].posted = false;
            self.lapse(index, goal, cx.now());
            self.stir(index, cx.now());
        } else if goal.want().is_none() && self.entries[usize::from(index)].tripped {
            self.entries[usize::from(index)].state.fulfilled = true;
            self.stir(index, cx.now());
        } else if goal.want().is_none() && goal.own_step.is_some() {
            self.entries[usize::from(index)].state.fulfilled = true;
            if !goal.conflicts.is_empty() {
                self.review_by(cx.now());
            }
        }
    }

    /// Whether it is active only while it is posted.
    pub fn is_occasional(&self, goal: &Goal, index: GoalIndex) -> bool {
        goal.trigger.is_some() || self.origin(index) == Origin::Posted
    }

    pub fn lapse(&mut self, index: GoalIndex, goal: &Goal, now: Time) {
        self.end_role_for(index, now);
        let was = self.state(index);
        self.entries[usize::from(index)].state = was.lapsed();
        self.unwatch(Watcher::Obstacle(index));
        self.blockages.retain(|blockage| blockage.goal != index || !blockage.idle);
        if let Some(blockage) = self.blockages.iter_mut().find(|blockage| blockage.goal == index) {
            blockage.count_to(now);
            blockage.barren_windows =
                blockage.barren_windows.saturating_add(u8::from(goal.during.is_some() && !was.progressed));
            (blockage.retries, blockage.checks) = (0, 0);
        }
    }

    /// For a mind that has come back from a save with no record of what it was waiting for.
    pub fn look_afresh(&mut self, now: Time) {
        self.entries.iter_mut().for_each(|Entry { state, .. }| state.fresh |= std::mem::take(&mut state.blocked));
        self.stir_all(now);
    }
}
