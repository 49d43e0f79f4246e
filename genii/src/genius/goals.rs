//! An actor's own goals: which are active, which have no way forward and why, and when to look at them again.

use loci_lod::Blueprint;
use loci_rules::expr::Cast;
use loci_rules::{Bindings, Duration, Fact, Goal, GoalId, PersonaId, Reason, Rulebook, Step, ThingId, Time};
use smallvec::SmallVec;

use super::stack::Means;
use super::{Desk, Happening};
use crate::Learned;

/// The first delay before a failure is tried again. It doubles each time, up to the second.
const RETRY_FIRST: Duration = Duration::MINUTE;
const RETRY_MAX: Duration = Duration(2 * Duration::HOUR.0);
/// The same for going to see whether an old belief that stands in the way still holds.
pub const CHECK_FIRST: Duration = Duration(30 * Duration::MINUTE.0);
const CHECK_MAX: Duration = Duration(8 * Duration::HOUR.0);

/// A goal's position among the actor's own.
pub type GoalIndex = u16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GoalState {
    pub active: bool,
    /// A `do` goal has been done since it became active.
    pub fulfilled: bool,
    /// It has no way forward, and does not compete until that may have changed.
    pub blocked: bool,
    /// It has become active or unblocked since the goals were last weighed.
    pub fresh: bool,
    /// It has got somewhere since it became active.
    pub progressed: bool,
    /// Which opening of its `during` it is active in, modulo 256.
    pub opening: u8,
    /// How often its work has been cut short by another goal since it last got somewhere.
    pub upsets: u8,
}

impl GoalState {
    #[inline]
    pub fn competes(self) -> bool {
        self.active && !self.fulfilled && !self.blocked
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Why {
    Found(Reason),
    /// In words, from a snapshot.
    Saved(String),
}

impl Why {
    pub fn describe(&self, world: &Blueprint) -> String {
        match self {
            Self::Found(reason) => reason.describe(&world.rules, &|thing| world.atlas.name(thing)),
            Self::Saved(words) => words.clone(),
        }
    }
}

/// A goal that has failed or been blocked since it last made progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trouble {
    pub goal: GoalIndex,
    pub why: Why,
    /// There is merely nothing to do.
    pub idle: bool,
    /// The `blocked` event has gone out.
    pub announced: bool,
    pub retry_at: Time,
    pub retries: u8,
    pub check_at: Time,
    pub checks: u8,
    /// How long the goal has been active without a way forward, up to `counted_to`.
    pub stuck_for: Duration,
    pub counted_to: Time,
    /// The `during` windows in a row that have closed without progress.
    pub barren_windows: u8,
}

/// One way to a goal that failed, or took no time, and is left alone for a while.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setback {
    pub under: GoalIndex,
    pub goal: GoalId,
    pub means: Means,
    pub cast: Cast,
    pub until: Time,
    pub times: u8,
    pub failed: bool,
}

/// A fact whose change calls for a thought: one that stood in a goal's way, or with no goal, one that a condition reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Watch {
    pub fact: Fact,
    pub goal: Option<GoalIndex>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Goals {
    pub persona: PersonaId,
    pub states: SmallVec<[GoalState; 8]>,
    pub troubles: Vec<Trouble>,
    pub setbacks: Vec<Setback>,
    /// Sorted.
    pub watches: Vec<Watch>,
    /// When time alone next calls for a thought.
    pub review_at: Time,
}

/// Whether a goal is active, which opening of its window this is, and whether it is inactive for having its `want`.
pub struct Standing {
    pub active: bool,
    opening: u8,
    pub satisfied: bool,
}

impl Goals {
    pub fn new(rules: &Rulebook, persona: PersonaId) -> Self {
        let states = SmallVec::from_elem(GoalState::default(), rules.persona(persona).goals.len());
        Self { persona, states, troubles: Vec::new(), setbacks: Vec::new(), watches: Vec::new(), review_at: Time(0) }
    }

    #[inline]
    pub fn id(&self, rules: &Rulebook, index: GoalIndex) -> GoalId {
        rules.persona(self.persona).goals[usize::from(index)]
    }

    #[inline]
    pub fn review_by(&mut self, time: Time) {
        self.review_at = self.review_at.min(time);
    }

    pub fn active(&self, rules: &Rulebook) -> impl Iterator<Item = GoalId> {
        let states = self.states.iter().zip(&rules.persona(self.persona).goals);
        states.filter(|(state, _)| state.active && !state.fulfilled).map(|(_, &goal)| goal)
    }

    #[inline]
    pub fn any_fresh(&self) -> bool {
        self.states.iter().any(|state| state.fresh)
    }

    /// Brings every goal's state up to the present.
    pub(crate) fn review(&mut self, desk: &mut Desk) {
        let (rules, now) = (desk.rules(), desk.now());
        // All that could change a goal's state brings the review forward, except that people are not noted in passing.
        let on_somebody =
            |watch: &Watch| watch.goal.is_none() && desk.beliefs.view.world.atlas.native(watch.fact.thing()).is_actor;
        if now < self.review_at && !self.watches.iter().any(on_somebody) {
            return;
        }
        self.review_at = Time::NEVER;
        self.watches.retain(|watch| watch.goal.is_some());
        for (index, &id) in (0..).zip(&rules.persona(self.persona).goals) {
            let (goal, was) = (rules.goal(id), self.states[usize::from(index)]);
            let Standing { active, opening, satisfied } = self.standing(desk, goal);
            let renewed = active && was.active && opening != was.opening;
            if was.active && (renewed || !active) {
                self.lapse(index, goal, now);
            }
            if satisfied {
                self.troubles.retain(|trouble| trouble.goal != index);
            }
            if active && (renewed || !was.active) {
                desk.happenings.push(Happening::Learned(Learned::NewGoal(id)));
                self.states[usize::from(index)] = GoalState { active, fresh: true, opening, ..GoalState::default() };
                self.troubles
                    .iter_mut()
                    .filter(|trouble| trouble.goal == index)
                    .for_each(|trouble| trouble.counted_to = now);
            }
        }
        for position in 0..self.troubles.len() {
            let Trouble { goal, retry_at, .. } = self.troubles[position];
            match self.states[usize::from(goal)].blocked {
                true if retry_at <= now => self.unblock(goal),
                true => self.review_by(retry_at),
                false => {}
            }
        }
        self.setbacks.retain(|setback| now - setback.until < Duration::DAY);
    }

    /// Evaluates a goal's conditions, and sees to a review when they may change.
    #[inline]
    pub(crate) fn standing(&mut self, desk: &Desk, goal: &Goal) -> Standing {
        let mut standing = Standing { active: true, opening: 0, satisfied: false };
        if let Some(window) = goal.during {
            let phase = window.phase(desk.rules().clock(desk.now()));
            self.review_by(desk.now() + phase.changes_in);
            (standing.active, standing.opening) = (phase.open, phase.opening as u8);
        }
        let want = if let Some(Step::Achieve(want)) = &goal.own_step { Some(want) } else { None };
        if standing.active && (goal.when.is_some() || want.is_some()) {
            let (mark, with) = (desk.beliefs.mark(), Bindings::new(desk.actor(), ThingId::NONE));
            standing.active =
                goal.when.as_ref().is_none_or(|when| when.forecast(&desk.beliefs, &with, &mut self.review_at));
            standing.satisfied =
                standing.active && want.is_some_and(|want| want.forecast(&desk.beliefs, &with, &mut self.review_at));
            standing.active &= !standing.satisfied;
            self.watch(desk, mark, None);
        }
        standing
    }

    fn lapse(&mut self, index: GoalIndex, goal: &Goal, now: Time) {
        let was = std::mem::take(&mut self.states[usize::from(index)]);
        self.watches.retain(|watch| watch.goal != Some(index));
        self.troubles.retain(|trouble| trouble.goal != index || !trouble.idle);
        if let Some(trouble) = self.troubles.iter_mut().find(|trouble| trouble.goal == index) {
            trouble.count_to(now);
            trouble.barren_windows =
                trouble.barren_windows.saturating_add(u8::from(goal.during.is_some() && !was.progressed));
            (trouble.retries, trouble.checks) = (0, 0);
        }
    }

    /// Watches all that has been read since `mark`. Any change that another makes to the actor itself wakes it anyway.
    #[inline]
    pub(super) fn watch(&mut self, desk: &Desk, mark: usize, goal: Option<GoalIndex>) {
        let trace = &mut *desk.beliefs.trace.borrow_mut();
        for &fact in trace.reads[mark..].iter().filter(|fact| goal.is_some() || fact.thing() != desk.actor()) {
            if let Err(gap) = self.watches.binary_search(&Watch { fact, goal }) {
                self.watches.insert(gap, Watch { fact, goal });
                trace.watched.push(fact.thing());
            }
        }
    }

    #[inline]
    pub fn watches_on(&self, thing: ThingId) -> &[Watch] {
        let rest = &self.watches[self.watches.partition_point(|watch| watch.fact.thing() < thing)..];
        &rest[..rest.iter().take_while(|watch| watch.fact.thing() == thing).count()]
    }

    /// Takes note of a change that the actor perceives, and has the goals reviewed if it bears on them.
    /// True if it does.
    #[inline]
    pub fn notice(&mut self, fact: Fact, now: Time) -> bool {
        let mut matters = false;
        let on_fact = self.watches_on(fact.thing()).iter().filter(|watch| watch.fact == fact);
        for goal in on_fact.map(|watch| watch.goal).collect::<SmallVec<[_; 4]>>() {
            matters |= goal.is_none_or(|goal| self.states[usize::from(goal)].blocked);
            // Not at once, or two actors could undo each other's work for ever within one instant.
            for setback in self.setbacks.iter_mut().filter(|setback| Some(setback.under) == goal) {
                setback.until = setback.until.min(now + Duration::SECOND);
            }
            goal.into_iter().for_each(|goal| self.unblock(goal));
        }
        if matters {
            self.review_by(now);
        }
        matters
    }

    fn unblock(&mut self, goal: GoalIndex) {
        let state = &mut self.states[usize::from(goal)];
        state.fresh |= std::mem::take(&mut state.blocked);
        self.watches.retain(|watch| watch.goal != Some(goal));
    }

    /// Records that a goal met with no way forward.
    pub(super) fn trouble(&mut self, desk: &Desk, goal: GoalIndex, reason: Option<Reason>) -> &mut Trouble {
        let now = desk.now();
        let position = self.troubles.iter().position(|trouble| trouble.goal == goal).unwrap_or_else(|| {
            let (why, stuck_for) = (Why::Found(Reason::TookNoTime), Duration::ZERO);
            let (retry_at, check_at, counted_to) = (now, now, now);
            self.troubles.push(Trouble {
                goal,
                why,
                idle: true,
                announced: false,
                retry_at,
                retries: 0,
                check_at,
                checks: 0,
                stuck_for,
                counted_to,
                barren_windows: 0,
            });
            self.troubles.len() - 1
        });

        let trouble = &mut self.troubles[position];
        trouble.count_to(now);
        if let Some(reason) = reason {
            let idle = matches!(reason, Reason::NothingToDo(_) | Reason::TookNoTime);

            if idle {
                (trouble.stuck_for, trouble.barren_windows) = (Duration::ZERO, 0);
            }
            (trouble.why, trouble.idle) = (Why::Found(reason), idle);
        }
        trouble
    }

    /// Takes a goal out of the running until a fact that was read since `mark` changes, or for a growing delay.
    pub(super) fn block(&mut self, desk: &mut Desk, goal: GoalIndex, mark: usize, by: Time) {
        let trouble = self.trouble(desk, goal, None);
        trouble.retry_at = by.min(desk.now() + RETRY_FIRST.doubled(trouble.retries, RETRY_MAX));
        trouble.retries = trouble.retries.saturating_add(2);
        let (retry_at, is_news) = (trouble.retry_at, !trouble.idle && !trouble.announced);
        trouble.announced = !trouble.idle;
        if is_news {
            let why = trouble.why.clone();
            desk.happenings.push(Happening::Blocked { goal: self.id(desk.rules(), goal), why });
        }
        self.review_by(retry_at);
        self.states[usize::from(goal)].blocked = true;
        self.watch(desk, mark, Some(goal));
    }

    pub(super) fn progress(&mut self, goal: GoalIndex) {
        let state = &mut self.states[usize::from(goal)];
        (state.progressed, state.upsets) = (true, 0);
        self.troubles.retain(|trouble| trouble.goal != goal);
    }

    #[inline]
    pub(super) fn setback(&self, goal: GoalId, means: Means, cast: &[ThingId]) -> Option<&Setback> {
        self.setbacks.iter().find(|setback| (setback.goal, setback.means, &setback.cast[..]) == (goal, means, cast))
    }

    pub(super) fn lift_setback(&mut self, goal: GoalId, means: Means, cast: &[ThingId]) {
        self.setbacks.retain(|setback| (setback.goal, setback.means, &setback.cast[..]) != (goal, means, cast));
    }

    /// `setback.until` is the present, and becomes the end of the delay.
    pub(super) fn set_back(&mut self, mut setback: Setback) {
        setback.times =
            self.setback(setback.goal, setback.means, &setback.cast).map_or(0, |old| old.times.saturating_add(1));
        setback.until = setback.until + RETRY_FIRST.doubled(setback.times, RETRY_MAX);
        self.lift_setback(setback.goal, setback.means, &setback.cast);
        self.setbacks.push(setback);
    }

    /// The goals that have had no way forward through a day of being active, or in two windows running.
    pub fn stalled(&self, now: Time) -> impl Iterator<Item = &Trouble> {
        self.troubles.iter().filter(move |trouble| {
            let since =
                if self.states[usize::from(trouble.goal)].blocked { now - trouble.counted_to } else { Duration::ZERO };
            !trouble.idle && (trouble.stuck_for + since >= Duration::DAY || trouble.barren_windows >= 2)
        })
    }
}

impl Trouble {
    fn count_to(&mut self, now: Time) {
        if !self.idle {
            self.stuck_for = self.stuck_for + (now - self.counted_to);
        }
        self.counted_to = now;
    }

    /// Puts off the next check on an old belief.
    pub(super) fn note_check(&mut self, now: Time) {
        self.check_at = now + CHECK_FIRST.doubled(self.checks, CHECK_MAX);
        self.checks = self.checks.saturating_add(1);
    }
}
