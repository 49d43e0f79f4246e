//! Which goals are active.
//!
//! Their conditions are evaluated lazily. Each goal keeps what it read and when time alone could change it, and is looked
//! at again only after one of those.

use loci_rules::{Bindings, Duration, Forecast, Goal, GoalId, ThingId, Time, trim};
use smallvec::SmallVec;

use super::blockages::Blockage;
use super::{Entry, GoalIndex, Goals, Watcher, clauses};
use crate::beliefs::{Account, Learned};
use crate::thought::{Report, ThinkContext};

/// Whether a goal is active, which opening of its window this is, and whether it is inactive for having its `want`.
#[derive(Clone, Copy, Default)]
pub struct Activation {
    pub active: bool,
    opening: u8,
    pub satisfied: bool,
}

impl Activation {
    /// Lowers `due` to when time alone may change it. If it `has_come`, its `when` is taken to hold.
    #[inline]
    fn of(cx: &ThinkContext, goal: &Goal, has_come: bool, due: &mut Time) -> Self {
        let mut activation = Self { active: true, opening: 0, satisfied: false };
        if let Some(window) = goal.during {
            let phase = window.phase(cx.rules().clock(cx.now()));
            *due = (*due).min(cx.now() + phase.changes_in);
            (activation.active, activation.opening) = (phase.open, phase.opening as u8);
        }
        let with = Bindings::new(cx.actor(), ThingId::NONE);
        activation.active = activation.active && (has_come || clauses::when_holds(&cx.beliefs, goal, &with, due));
        activation.satisfied =
            activation.active && goal.want().is_some_and(|want| want.forecast(&cx.beliefs, &with, due));
        activation.active &= !activation.satisfied;
        activation
    }
}

/// The goals that conflict with some other, as they would be without it.
type Contested = SmallVec<[(GoalIndex, Activation); 4]>;

/// The round that is under way, and is not yet complete.
#[derive(Clone, Copy)]
pub struct Round {
    pub goal: GoalIndex,
    pub urgency: f64,
    pub since: Time,
}

impl Goals {
    /// Brings every goal's state up to the present.
    #[inline(always)]
    pub fn review(&mut self, cx: &mut ThinkContext, round: impl FnOnce() -> Option<Round>) {
        if self.review_at <= cx.now() || self.restless {
            self.review_now(cx, round);
        }
    }

    #[inline(never)]
    fn review_now(&mut self, cx: &mut ThinkContext, round: impl FnOnce() -> Option<Round>) {
        let now = cx.now();
        let (touched, mut contested) = (std::mem::take(&mut self.touched), Contested::new());
        (self.review_at, self.restless) = (Time::NEVER, false);
        self.unwatch(Watcher::Frame);
        let (mut next, mut earliest) = (0, Time::NEVER);
        loop {
            for entry in &self.entries[next..] {
                if entry.due <= now || entry.state.restless() || entry.own_reads & touched != 0 {
                    break;
                }
                (next, earliest) = (next + 1, earliest.min(entry.due));
            }
            if next == self.entries.len() {
                break;
            }
            self.reassess(cx, next as GoalIndex, &mut contested);
            (next, earliest) = (next + 1, earliest.min(self.entries[next].due));
        }
        self.review_by(earliest);
        if !contested.is_empty() {
            self.settle_conflicts(cx, &mut contested, round());
        }
        for position in 0..self.blockages.len() {
            let Blockage { goal, retry_at, .. } = self.blockages[position];
            match self.state(goal).blocked() {
                true if retry_at <= now => self.unblock(goal),
                true => self.review_by(retry_at),
                false => {}
            }
        }
        if !self.cooldowns.is_empty() {
            self.cooldowns.retain(|cooldown| cooldown.is_remembered(now));
            trim(&mut self.cooldowns);
        }
        if !self.efforts.is_empty() {
            self.forget_old_efforts(cx.rules(), now);
        }
    }

    #[inline(never)]
    fn reassess(&mut self, cx: &mut ThinkContext, index: GoalIndex, contested: &mut Contested) {
        let activation = self.assess(cx, index);
        if cx.rules().goal(self.id(index)).conflicts.is_empty() {
            self.settle(cx, index, activation)
        } else {
            contested.push((index, activation))
        }
    }

    /// The most urgent first, and of equals, the one that is active already. A goal that is overruled overrules nothing,
    /// and one that is done or dropped takes no part. Drift decides nothing between old rivals until the round is over.
    #[inline(never)]
    fn settle_conflicts(
        &mut self,
        cx: &mut ThinkContext,
        contested: &mut [(GoalIndex, Activation)],
        round: Option<Round>,
    ) {
        let urgency = |index: GoalIndex, activation: Activation| match round {
            _ if !activation.active => 0.0,
            Some(Round { goal, urgency, since }) if self.state(index).active() || self.state(index).overruled() => {
                self.priority_without_drift(cx, index, since).max(if index == goal { urgency } else { 0.0 })
            }
            _ => self.priority(cx, index),
        };
        contested.sort_by(|&(a, of_a), &(b, of_b)| {
            urgency(b, of_b).total_cmp(&urgency(a, of_a)).then(self.state(b).active().cmp(&self.state(a).active()))
        });
        let mut prevailing = SmallVec::<[GoalId; 4]>::new();
        for &mut (index, activation) in contested {
            let (id, state) = (self.id(index), self.state(index));
            let contends = activation.active && !(state.fulfilled() && state.opening() == activation.opening);
            let overruled = contends && cx.rules().goal(id).conflicts.iter().any(|rival| prevailing.contains(rival));
            prevailing.extend((contends && !overruled).then_some(id));
            self.state_mut(index).set_overruled(overruled);
            self.settle(cx, index, Activation { active: activation.active && !overruled, ..activation });
        }
    }

    /// Evaluates one goal's conditions, and records what they rest on.
    fn assess(&mut self, cx: &ThinkContext, index: GoalIndex) -> Activation {
        let _lap = cx.beliefs.lap(Account::Goal(self.id(index)));
        let (goal, mark, glimpses) = (cx.rules().goal(self.id(index)), cx.beliefs.mark(), cx.beliefs.glimpses());
        let mut entry = Entry { due: Time::NEVER, own_reads: 0, ..self.entries[usize::from(index)] };
        let (mut posted, mut tripped, mut restless) = (entry.state.posted(), entry.state.tripped(), false);
        let mut activation = Activation::default();
        if self.has(index) {
            let with = Bindings::new(cx.actor(), ThingId::NONE);
            let (state, was_due) = (self.state(index), self.entries[usize::from(index)].due);
            let has_come = tripped && goal.trigger.is_none() && state.is_wanted();
            let mut fires = false;
            if let Some(trigger) = &goal.trigger {
                let holds = trigger.forecast(&cx.beliefs, &with, &mut entry.due);
                // The actor may have been on a path, or in an interaction that it had to finish.
                let was_missed = || {
                    Time(0) < was_due
                        && was_due < cx.now()
                        && trigger.came_true_since(Time(was_due.0 - 1), &cx.beliefs, &[with])
                };
                fires = !std::mem::replace(&mut tripped, holds) && (holds || was_missed());
            }
            if fires || posted || !self.is_occasional(goal, index) {
                activation = Activation::of(cx, goal, has_come, &mut entry.due);
            }
            if let (None, Some(when)) = (&goal.trigger, &goal.when) {
                // Nothing that takes time could be done in the instant for which a drifting number has a value.
                let is_momentary =
                    || !state.active() && entry.due == cx.now() + Duration(1) && when.is_momentary(&cx.beliefs, &with);
                tripped = activation.active && (has_come || is_momentary());
            }
            // A posted goal waits for its `when` and `during`, and is over once they have come and gone.
            let is_over = activation.satisfied || self.state(index).active() && !activation.active;
            posted = posted && !is_over || fires && activation.active;
            restless = !goal.conflicts.is_empty() || cx.beliefs.glimpses() != glimpses;
        } else {
            (posted, tripped) = (false, false);
        }
        let watches = self.rewatch(cx, mark, Watcher::Condition(index), entry.state.watches());
        let view = cx.beliefs.view;
        for fact in &cx.beliefs.trace.borrow().reads[mark..] {
            if fact.thing() == self.actor {
                entry.own_reads |= fact.key().filter_bit();
            } else {
                // People are not noted in passing.
                restless |=
                    view.is_actor(fact.thing()) && !cx.rules().kind(view.kind_of(fact.thing())).publishes(fact.key());
            }
        }
        self.restless |= restless;
        let state = entry.state.with_posted(posted).with_tripped(tripped).with_restless(restless);
        self.entries[usize::from(index)] =
            Entry { state: state.with_may_watch(goal.watchful).with_watches(watches), ..entry };
        activation
    }

    fn settle(
        &mut self,
        cx: &mut ThinkContext,
        index: GoalIndex,
        activation @ Activation { active, opening, satisfied }: Activation,
    ) {
        let (id, was, now) = (self.id(index), self.state(index), cx.now());
        let renewed = active && was.active() && opening != was.opening();
        if was.active() && (renewed || !active) {
            self.lapse(index, cx.rules().goal(id), now);
        }
        if satisfied {
            self.forget_blockage(index);
            self.make_headway(index);
        }
        if active && (renewed || !was.active()) {
            cx.reports.push(Report::Learned(Learned::NewGoal(id)));
            *self.state_mut(index) = was.lapsed().with_active(true).with_fresh(true).with_opening(opening);
            self.blockages
                .iter_mut()
                .filter(|blockage| blockage.goal == index)
                .for_each(|blockage| blockage.counted_to = Time::NEVER);
        }
        if !self.efforts.is_empty() {
            self.take_stock(cx, index, activation, was.active());
        }
    }

    pub fn is_satisfied(&self, cx: &ThinkContext, index: GoalIndex) -> bool {
        let want = cx.rules().goal(self.id(index)).want();
        want.is_some_and(|want| want.holds(&cx.beliefs, &Bindings::new(self.actor, ThingId::NONE)))
    }

    /// Evaluates a sub-goal's conditions, and sees to a thought when they may change.
    #[inline]
    pub fn activation(&mut self, cx: &ThinkContext, goal: &Goal) -> Activation {
        let mark = cx.beliefs.mark();
        let activation = Activation::of(cx, goal, false, &mut self.review_at);
        self.watch(cx, mark, Watcher::Frame);
        activation
    }
}
