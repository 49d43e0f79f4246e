//! Choosing by habit. Where all that bears on a choice is the actor's own state, it is made with no beliefs and no search.
//!
//! It comes to just what deliberating would. In any doubt it declines, and has then changed nothing.

use loci_lod::Atlas;
use loci_rules::habit::{Habit, Settings};
use loci_rules::reckoning::Oneself;
use loci_rules::{ActivityId, Rulebook, Temperament, ThingId, Time};
use smallvec::SmallVec;

use super::frame::{Frame, Means, Signal};
use super::goals::{GoalIndex, Origin};
use super::{Desk, Genius, Happening};
use crate::plan::{attempt_dice, round_dice};
use crate::{Act, Op};

impl Genius {
    /// Whether anything but its goals could have a say in the actor's next choice.
    #[inline]
    fn is_entangled(&self) -> bool {
        !(self.goals.roles.is_empty() && self.goals.setbacks.is_empty() && self.stack.closing.is_empty())
    }

    /// Ends the habit whose step has just been done, unless that calls for a thought. Returns its activity.
    #[inline]
    pub fn end_habit(&mut self, rules: &Rulebook, now: Time) -> Option<ActivityId> {
        let (goals, root) = (&self.goals, self.stack.root);
        let [Frame { goal, means: Means::Activity(activity), signal: Signal::None, round_began, step: 2, .. }] =
            self.stack.frames[..]
        else {
            return None;
        };
        let is_habit = rules.habits.urges.get(goal.index()).is_some_and(|urge| !urge.habits.is_empty());
        let is_calm = now < goals.review_at && !goals.restless && goals.origin(root) == Origin::Own;
        (is_habit && is_calm && round_began < now && !self.is_entangled()).then(|| {
            self.goals.progress(root);
            self.stack.frames.pop();
            activity
        })
    }

    /// Takes up a habit, if that is the way to the most urgent goal. The goals must be up to date, and nothing in hand.
    #[inline]
    pub fn begin_habit(
        &mut self,
        oneself: &Oneself,
        temperament: &Temperament,
        (atlas, seed): (&Atlas, u64),
    ) -> Option<(ActivityId, Op)> {
        if self.is_entangled() || temperament.is_particular() || temperament.wilfulness > 0.0 {
            return None;
        }
        let (rules, actor, instance) = (oneself.rules, self.goals.actor, self.stack.instances);
        let (index, priority) = self.most_urgent(oneself)?;
        let goal = self.goals.id(index);
        let &Habit { activity, interaction, .. } = most_suitable(&rules.habits.urges[goal.index()].habits, oneself)?;
        let (rule, practice) = (rules.interaction(interaction), rules.habits.practice(interaction)?);
        let dice = || attempt_dice(atlas, round_dice(atlas, (actor, seed), instance, 0), rule, actor);
        let (takes, settings) = (rule.duration(1, dice), &mut Settings::new());
        let works = oneself.kind.performs(interaction)
            && oneself.kind.suffering(interaction).is_some()
            && practice.check(oneself, settings)
            && (!practice.timed || practice.check(&Oneself { now: oneself.now + takes, ..*oneself }, settings));
        works.then(|| {
            let (stack, alone) = (&mut self.stack, |thing| SmallVec::from_buf_and_len([thing; 2], 1));
            self.goals.states.iter_mut().for_each(|state| state.fresh = false);
            stack.frames.push(Frame::new(goal, Means::Activity(activity), alone(ThingId::NONE), instance, oneself.now));
            (stack.root, stack.urgency, stack.instances) = (index, priority, instance.wrapping_add(1));
            stack.expected.clear();
            (activity, Op { act: Act::Do { interaction, cast: alone(actor) }, takes, step: 1, completes: true })
        })
    }

    /// The first of equals.
    #[inline]
    fn most_urgent(&self, oneself: &Oneself) -> Option<(GoalIndex, f64)> {
        let (mut index, mut highest) = (0, -1.0);
        for (next, (entry, state)) in (0..).zip(self.goals.entries.iter().zip(&self.goals.states)) {
            if state.competes() {
                let reckoning = oneself.rules.habits.urges.get(entry.goal.index())?.priority.as_ref()?;
                let priority = reckoning.value(oneself).max(0.0);
                // Which is higher cannot be foreseen, so a branch would be mispredicted.
                index = std::hint::select_unpredictable(priority > highest, next, index);
                highest = if priority > highest { priority } else { highest };
            }
        }
        (highest >= 0.0).then_some((index, highest))
    }

    /// The same within a thought. True if there is a plan to follow.
    #[inline]
    pub(super) fn follow_habit(&mut self, desk: &mut Desk) -> bool {
        let (rules, view) = (desk.rules(), desk.beliefs.view);
        if rules.habits.urges.is_empty() || !self.stack.is_empty() {
            return false;
        }
        let oneself = Oneself { rules, kind: view.kind, body: view.body, now: view.now };
        let Some((activity, op)) = self.begin_habit(&oneself, desk.temperament, (&view.world.atlas, view.seed)) else {
            return false;
        };
        desk.happenings.extend([Happening::Decided, Happening::Began { activity, site: ThingId::NONE }]);
        desk.plan.clear();
        desk.plan.push(op);
        true
    }
}

/// The first of equals.
#[inline]
fn most_suitable<'a>(habits: &'a [Habit], oneself: &Oneself) -> Option<&'a Habit> {
    let (mut best, mut highest) = (None, 0.0);
    for habit in habits.iter().filter(|habit| habit.when.as_ref().is_none_or(|when| when.holds(oneself))) {
        let suitability = habit.suitability.as_ref().map_or(1.0, |suitability| suitability.value(oneself));
        if suitability > highest {
            (best, highest) = (Some(habit), suitability);
        }
    }
    best
}
