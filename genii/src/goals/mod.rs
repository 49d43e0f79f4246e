//! An actor's goals: its own, those that were posted to it, and those that came with a role.

pub mod blockages;
mod clauses;
pub mod efforts;
mod entry;
pub mod means;
pub mod review;
pub mod roles;
mod shedding;
mod watches;

use std::cell::RefCell;

use loci_rules::{Bindings, Expr, Fact, Goal, GoalId, Lasting, PersonaId, Rulebook, ThingId, Time, trim};
use thin_vec::ThinVec;

use crate::beliefs::{Account, Beliefs, View};
use crate::thought::ThinkContext;

pub use blockages::{Blockage, CHECK_FIRST, Cooldown};
pub use efforts::{Effort, FRUITLESS_MAX, Mark, Shun};
pub use entry::{ANY_WATCHES, Entry, GoalState, Origin};
pub use means::Means;
pub use review::Round;
pub use roles::{Held, Tenure};

/// A goal's position among the actor's. It changes only when the actor [sheds](Goals::shed) goals that it no longer has.
pub type GoalIndex = u16;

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
            rules.persona(persona).goals.iter().map(|&goal| Entry::new(goal, Origin::OWN)).collect();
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

    #[inline]
    pub fn state_mut(&mut self, index: GoalIndex) -> &mut GoalState {
        &mut self.entries[usize::from(index)].state
    }

    pub fn indices(&self) -> impl Iterator<Item = GoalIndex> + use<> {
        0..self.entries.len() as GoalIndex
    }

    /// Whether the actor has a goal at present, active or not.
    pub fn has(&self, index: GoalIndex) -> bool {
        match self.origin(index).role() {
            Some(role) => self.held(role).is_some_and(Held::brings_goals),
            None => self.origin(index) == Origin::OWN || self.state(index).posted(),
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
        if let Some(role) = self.origin(index).role() { own * self.urgency_of(beliefs, role) } else { own }
    }

    /// As if nothing had drifted, and the clock had stood still, since a time. What has been written since still counts.
    #[inline(never)]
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
        self.entries.iter().any(|entry| entry.state.fresh())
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
            self.has_posted |= origin == Origin::POSTED;
            self.entries.with_room().push(Entry::new(goal, origin));
            return self.indices().last();
        }
        found
    }

    /// Makes these the actor's own goals, in place of those that were.
    pub fn change_persona(&mut self, rules: &Rulebook, persona: PersonaId, now: Time) {
        let own = &rules.persona(persona).goals;
        for entry in self.entries.iter_mut().filter(|entry| entry.origin.role().is_none()) {
            entry
                .state
                .set_posted(entry.state.posted() && (entry.origin == Origin::POSTED || own.contains(&entry.goal)));
            entry.origin = if own.contains(&entry.goal) { Origin::OWN } else { Origin::POSTED };
        }
        own.iter().for_each(|&goal| _ = self.enter(goal, Origin::OWN));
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
        let Some(index) = had.or_else(|| self.enter(goal, Origin::POSTED)) else { return };
        let state = self.state_mut(index);
        *state = state.with_fresh(state.fresh() || state.fulfilled()).with_fulfilled(false).with_posted(true);
        self.stir(index, now);
    }

    /// Gives up a goal until it is next posted or becomes active.
    pub fn drop(&mut self, goal: GoalId, now: Time) {
        for index in self.indices() {
            if self.id(index) == goal {
                let state = self.state_mut(index);
                *state = state.with_posted(false).with_fulfilled(state.active()).with_blocked(false);
                self.forget_blockage(index);
                self.end_role_for(index, now);
                self.stir(index, now);
            }
        }
    }

    /// A way to a goal has come to its end. That is all that a `do` goal asks, or a posted one without a `want`.
    pub fn conclude(&mut self, cx: &ThinkContext, index: GoalIndex) {
        let goal = cx.rules().goal(self.id(index));
        if goal.want().is_none() && self.is_occasional(goal, index) {
            self.state_mut(index).set_posted(false);
            self.lapse(index, goal, cx.now());
            self.stir(index, cx.now());
        } else if goal.want().is_none() && self.state(index).tripped() {
            self.state_mut(index).set_fulfilled(true);
            self.stir(index, cx.now());
        } else if goal.want().is_none() && goal.own_step.is_some() {
            self.state_mut(index).set_fulfilled(true);
            if !goal.conflicts.is_empty() {
                self.review_by(cx.now());
            }
        }
    }

    /// Whether it is active only while it is posted.
    pub fn is_occasional(&self, goal: &Goal, index: GoalIndex) -> bool {
        goal.trigger.is_some() || self.origin(index) == Origin::POSTED
    }

    pub fn lapse(&mut self, index: GoalIndex, goal: &Goal, now: Time) {
        self.end_role_for(index, now);
        let was = self.state(index);
        self.entries[usize::from(index)].state = was.lapsed();
        self.unwatch(Watcher::Obstacle(index));
        self.blockages.retain(|blockage| blockage.goal != index || !blockage.idle);
        trim(&mut self.blockages);
        if let Some(blockage) = self.blockages.iter_mut().find(|blockage| blockage.goal == index) {
            let is_barren = goal.during.is_some() && !was.progressed() && blockage.is_tried();
            blockage.count_to(now);
            blockage.barren_windows = blockage.barren_windows.saturating_add(is_barren.into());
            (blockage.retries, blockage.checks) = (0, 0);
        }
    }

    /// For a mind that has come back from a save with no record of what it was waiting for.
    pub fn look_afresh(&mut self, now: Time) {
        self.entries.iter_mut().for_each(|Entry { state, .. }| *state = state.unblocked());
        self.stir_all(now);
    }
}
