//! Which goals are active.
//!
//! Their conditions are evaluated lazily. Each goal keeps what it read and when time alone could change it, and is looked
//! at again only after one of those.

use loci_rules::{Bindings, Duration, Goal, GoalId, ThingId, Time};
use smallvec::SmallVec;

use super::goals::{Entry, GoalIndex, GoalState, Goals, Watcher};
use super::stack::Stack;
use super::troubles::Trouble;
use super::{Desk, Happening, clauses};
use crate::Learned;
use crate::stopwatch::Account;

/// Whether a goal is active, which opening of its window this is, and whether it is inactive for having its `want`.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub active: bool,
    opening: u8,
    pub satisfied: bool,
}

impl Standing {
    /// Lowers `due` to when time alone may change it. If it `has_come`, its `when` is taken to hold.
    #[inline]
    fn of(desk: &Desk, goal: &Goal, has_come: bool, due: &mut Time) -> Self {
        let mut standing = Self { active: true, opening: 0, satisfied: false };
        if let Some(window) = goal.during {
            let phase = window.phase(desk.rules().clock(desk.now()));
            *due = (*due).min(desk.now() + phase.changes_in);
            (standing.active, standing.opening) = (phase.open, phase.opening as u8);
        }
        let with = Bindings::new(desk.actor(), ThingId::NONE);
        standing.active = standing.active && (has_come || clauses::when_holds(&desk.beliefs, goal, &with, due));
        standing.satisfied =
            standing.active && goal.want().is_some_and(|want| want.forecast(&desk.beliefs, &with, due));
        standing.active &= !standing.satisfied;
        standing
    }
}

impl Goals {
    /// Brings every goal's state up to the present.
    pub(crate) fn review(&mut self, desk: &mut Desk, stack: &Stack) {
        let now = desk.now();
        if now < self.review_at && !self.restless {
            return;
        }
        let (touched, mut contested) = (std::mem::take(&mut self.touched), SmallVec::<[_; 4]>::new());
        (self.review_at, self.restless) = (Time::NEVER, false);
        self.unwatch(Watcher::Frame);
        let is_due = |entry: &Entry| (entry.due <= now) | entry.restless | (entry.own_reads & touched != 0);
        let mut next = 0;
        while let Some(ahead) = self.entries[next..].iter().position(is_due) {
            let index = (next + ahead) as GoalIndex;
            let (goal, standing) = (desk.rules().goal(self.id(index)), self.assess(desk, index));
            if goal.conflicts.is_empty() {
                self.settle(desk, index, standing)
            } else {
                contested.push((index, standing))
            }
            next += ahead + 1;
        }
        self.review_at = self.entries.iter().fold(self.review_at, |earliest, entry| earliest.min(entry.due));
        if !contested.is_empty() {
            self.settle_conflicts(desk, &mut contested, stack);
        }
        for position in 0..self.troubles.len() {
            let Trouble { goal, retry_at, .. } = self.troubles[position];
            match self.state(goal).blocked {
                true if retry_at <= now => self.unblock(goal),
                true => self.review_by(retry_at),
                false => {}
            }
        }
        if !self.setbacks.is_empty() {
            self.setbacks.retain(|setback| now - setback.until < Duration::DAY);
        }
        if !self.efforts.is_empty() {
            self.forget_old_efforts(now);
        }
    }

    /// The most urgent first, and of equals, the one that is active already. A goal that is overruled overrules nothing,
    /// and one that is done or dropped takes no part. Drift decides nothing between old rivals until the round is over.
    fn settle_conflicts(&mut self, desk: &mut Desk, contested: &mut [(GoalIndex, Standing)], stack: &Stack) {
        let held_since = stack.held_since(desk.rules());
        let urgency = |index: GoalIndex, standing: Standing| match held_since {
            _ if !standing.active => 0.0,
            Some(since) if self.state(index).active || self.entries[usize::from(index)].overruled => self
                .priority_without_drift(desk, index, since)
                .max(if index == stack.root { stack.urgency } else { 0.0 }),
            _ => self.priority(desk, index),
        };
        contested.sort_by(|&(a, of_a), &(b, of_b)| {
            urgency(b, of_b).total_cmp(&urgency(a, of_a)).then(self.state(b).active.cmp(&self.state(a).active))
        });
        let mut prevailing = SmallVec::<[GoalId; 4]>::new();
        for &mut (index, standing) in contested {
            let (id, state) = (self.id(index), self.state(index));
            let contends = standing.active && !(state.fulfilled && state.opening == standing.opening);
            let overruled = contends && desk.rules().goal(id).conflicts.iter().any(|rival| prevailing.contains(rival));
            prevailing.extend((contends && !overruled).then_some(id));
            self.entries[usize::from(index)].overruled = overruled;
            self.settle(desk, index, Standing { active: standing.active && !overruled, ..standing });
        }
    }

    /// Evaluates one goal's conditions, and records what they rest on.
    fn assess(&mut self, desk: &Desk, index: GoalIndex) -> Standing {
        let _lap = desk.beliefs.lap(Account::Goal(self.id(index)));
        let (goal, mark) = (desk.rules().goal(self.id(index)), desk.beliefs.mark());
        let mut entry = Entry { due: Time::NEVER, own_reads: 0, restless: false, ..self.entries[usize::from(index)] };
        let mut standing = Standing::default();
        if self.has(index) {
            let with = Bindings::new(desk.actor(), ThingId::NONE);
            let (state, was_due) = (self.state(index), self.entries[usize::from(index)].due);
            let has_come = entry.tripped && goal.trigger.is_none() && state.is_wanted();
            let mut fires = false;
            if let Some(trigger) = &goal.trigger {
                let tripped = trigger.forecast(&desk.beliefs, &with, &mut entry.due);
                // The actor may have been on a path, or in an interaction that it had to finish.
                let was_missed = || {
                    Time(0) < was_due
                        && was_due < desk.now()
                        && trigger.came_true_since(Time(was_due.0 - 1), &desk.beliefs, &[with])
                };
                fires = !std::mem::replace(&mut entry.tripped, tripped) && (tripped || was_missed());
            }
            if fires || entry.posted || !self.is_occasional(goal, index) {
                standing = Standing::of(desk, goal, has_come, &mut entry.due);
            }
            if let (None, Some(when)) = (&goal.trigger, &goal.when) {
                // Nothing that takes time could be done in the instant for which a drifting number has a value.
                let is_momentary = || {
                    !state.active && entry.due == desk.now() + Duration(1) && when.is_momentary(&desk.beliefs, &with)
                };
                entry.tripped = standing.active && (has_come || is_momentary());
            }
            // A posted goal waits for its `when` and `during`, and is over once they have come and gone.
            let is_over = standing.satisfied || self.state(index).active && !standing.active;
            entry.posted = entry.posted && !is_over || fires && standing.active;
            entry.restless = goal.restless;
        } else {
            (entry.posted, entry.tripped) = (false, false);
        }
        self.unwatch(Watcher::Condition(index));
        self.watch(desk, mark, Watcher::Condition(index));
        for fact in &desk.beliefs.trace.borrow().reads[mark..] {
            if fact.thing() == self.actor {
                entry.own_reads |= fact.key().filter_bit();
            } else {
                // People are not noted in passing.
                entry.restless |= desk.beliefs.view.is_actor(fact.thing());
            }
        }
        self.restless |= entry.restless;
        self.entries[usize::from(index)] = entry;
        standing
    }

    fn settle(
        &mut self,
        desk: &mut Desk,
        index: GoalIndex,
        standing @ Standing { active, opening, satisfied }: Standing,
    ) {
        let (id, was, now) = (self.id(index), self.state(index), desk.now());
        let renewed = active && was.active && opening != was.opening;
        if was.active && (renewed || !active) {
            self.lapse(index, desk.rules().goal(id), now);
        }
        if satisfied {
            self.forget_trouble(index);
            self.make_headway(index);
        }
        if active && (renewed || !was.active) {
            desk.happenings.push(Happening::Learned(Learned::NewGoal(id)));
            self.states[usize::from(index)] =
                GoalState { active, fresh: true, opening, upsets: was.upsets, ..GoalState::default() };
            self.troubles
                .iter_mut()
                .filter(|trouble| trouble.goal == index)
                .for_each(|trouble| trouble.counted_to = now);
        }
        if !self.efforts.is_empty() {
            self.take_stock(desk, index, standing, was.active);
        }
    }

    pub(super) fn is_satisfied(&self, desk: &Desk, index: GoalIndex) -> bool {
        let want = desk.rules().goal(self.id(index)).want();
        want.is_some_and(|want| want.holds(&desk.beliefs, &Bindings::new(self.actor, ThingId::NONE)))
    }

    /// Evaluates a sub-goal's conditions, and sees to a thought when they may change.
    #[inline]
    pub(crate) fn standing(&mut self, desk: &Desk, goal: &Goal) -> Standing {
        let mark = desk.beliefs.mark();
        let standing = Standing::of(desk, goal, false, &mut self.review_at);
        self.watch(desk, mark, Watcher::Frame);
        standing
    }
}
