//! Choosing by habit. Where all that bears on a choice is the actor's own state, it is made with no beliefs and no search.
//!
//! It comes to just what deliberating would. In any doubt it declines, and has then changed nothing.

use loci_lod::Atlas;
use loci_rules::compiled::{CompiledExpr, OwnState};
use loci_rules::habit::Habit;
use loci_rules::{Duration, GoalId, Kind, Temperament, ThingId, Time};
use smallvec::smallvec;

use super::Genius;
use crate::activities::Frame;
use crate::goals::{GoalIndex, Goals, Means, Origin, as_priority};
use crate::planner::{Act, Op, attempt_dice, round_dice};
use crate::thought::{Report, ThinkContext};

/// The habit that an actor would take up.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub habit: &'a Habit,
    pub takes: Duration,
    goal: GoalId,
    index: GoalIndex,
    priority: f64,
}

/// Kept out of the loop over the goals, which then has all that it needs in registers.
#[inline(never)]
fn rarer_priority(compiled: &CompiledExpr, own: &OwnState) -> f64 {
    compiled.value(own)
}

impl Genius {
    /// Whether the end of the habit in hand, now, calls for nothing but the next choice.
    #[inline(always)]
    pub fn is_calm(&self, now: Time) -> bool {
        now < self.goals.review_at && !self.goals.restless && self.goals.origin(self.stack.root) == Origin::OWN
    }

    /// The goals must be up to date.
    #[inline(always)]
    pub fn choose_habit<'a>(
        &self,
        own: &OwnState,
        (kind, temperament): (&'a Kind, Option<&Temperament>),
        (atlas, seed): (&Atlas, u64),
    ) -> Option<Choice<'a>> {
        let has_whims = temperament.is_some_and(|own| own.is_particular() || own.wilfulness > 0.0);
        let Goals { roles, cooldowns, efforts, .. } = &self.goals;
        if has_whims || !roles.is_empty() || !cooldowns.is_empty() || !efforts.is_empty() {
            return None;
        }
        let (index, priority) = self.most_urgent(own, kind)?;
        let (goal, actor) = (self.goals.id(index), own.actor);
        let habit = kind.utility(goal)?.most_suitable(own)?;
        let rule = own.rules.interaction(habit.interaction);
        let takes = rule.duration(1, || {
            attempt_dice(atlas, round_dice(atlas, (actor, seed), self.stack.instances, 0), rule, actor)
        });
        habit.check(own)?;
        if habit.timed {
            habit.check(&OwnState { now: own.now + takes, ..*own })?;
        }
        Some(Choice { habit, takes, goal, index, priority })
    }

    /// The first of equals.
    #[inline(never)]
    fn most_urgent(&self, own: &OwnState, kind: &Kind) -> Option<(GoalIndex, f64)> {
        let (utilities, body, now) = (&kind.utilities[..], own.body, own.now);
        let (mut index, mut highest) = (0, -1.0);
        for (next, entry) in self.goals.entries.iter().enumerate() {
            if entry.state.competes() {
                let priority = as_priority(match &utilities.get(entry.goal.index())?.priority {
                    Some(CompiledExpr::Quadratic(curve)) => curve.value(body, now),
                    other => rarer_priority(other.as_ref()?, own),
                });
                // Which is higher cannot be foreseen, so a branch would be mispredicted.
                index = std::hint::select_unpredictable(priority > highest, next, index);
                highest = if priority > highest { priority } else { highest };
            }
        }
        (highest >= 0.0).then_some((index as GoalIndex, highest))
    }

    /// Ends the habit in hand as done, and begins the step of the next.
    #[inline(always)]
    pub fn change_habit(&mut self, choice: &Choice, now: Time) {
        self.goals.progress(self.stack.root);
        // The rest of one habit's frame is as the next one's would be.
        let frame = &mut self.stack.frames[0];
        (frame.goal, frame.means) = (choice.goal, Means::Activity(choice.habit.activity));
        (frame.instance, frame.round_began, frame.stumbles) = (self.stack.instances, now, 0);
        self.commit_to(choice);
    }

    #[inline(always)]
    fn commit_to(&mut self, choice: &Choice) {
        let stack = &mut self.stack;
        self.goals.entries.iter_mut().for_each(|entry| entry.state.set_fresh(false));
        (stack.root, stack.urgency, stack.instances) = (choice.index, choice.priority, stack.instances.wrapping_add(1));
        if !stack.expected.is_empty() {
            stack.expected.clear();
        }
    }

    /// Takes up a habit in the middle of a thought, with nothing in hand. True if there is a plan to follow.
    #[inline(never)]
    pub fn follow_habit(&mut self, cx: &mut ThinkContext) -> bool {
        let (rules, view) = (cx.rules(), cx.beliefs.view);
        let (atlas, actor, now) = (&view.world.atlas, view.actor, view.now);
        let own = OwnState { rules, geography: atlas, actor, body: view.body, now };
        let Some(choice) = self.choose_habit(&own, (view.kind, Some(cx.temperament)), (atlas, view.seed)) else {
            return false;
        };
        let Choice { habit: &Habit { activity, interaction, .. }, takes, .. } = choice;
        self.stack.frames.push(Frame::new(
            choice.goal,
            Means::Activity(activity),
            smallvec![ThingId::NONE],
            self.stack.instances,
            now,
        ));
        self.commit_to(&choice);
        let began = Report::Began { activity, site: ThingId::NONE };
        cx.reports.extend([Report::Decided, began]);
        cx.plan.clear();
        cx.plan.push(Op { act: Act::Do { interaction, cast: smallvec![actor] }, takes, step: 1, completes: true });
        true
    }
}
