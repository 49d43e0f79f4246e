//! The ways in which work is cut short with nothing having failed, and when that comes to going round in circles.

use loci_rules::{Duration, Fact, Facts, Key, Obstacle, Reason, Step, Target, ThingId, Time};

use super::{Frame, Stack};
use crate::goals::{FRUITLESS_MAX, GoalIndex, Goals, Means};
use crate::planner::Op;
use crate::thought::ThinkContext;

/// A chase is made anew at every step of the quarry's, and counts only once in this long.
const CHASE_BOUT: Duration = Duration::MINUTE;

/// The target of a plan's next interaction.
fn next_target(plan: &[Op]) -> Option<ThingId> {
    plan.iter().find_map(|op| op.cast().first().copied())
}

impl Stack {
    /// A rival is about to take over from what is left of a plan.
    pub fn note_takeover(&self, cx: &ThinkContext, goals: &mut Goals, rival: GoalIndex, rest: &[Op]) {
        if let Some(top) = self.frames.last() {
            self.note_upset(cx, goals, (top, rest), rival);
        }
    }

    #[inline(never)]
    fn note_upset(&self, cx: &ThinkContext, goals: &mut Goals, (top, rest): (&Frame, &[Op]), rival: GoalIndex) {
        let rules = cx.rules();
        let acted = self.frames.iter().any(|frame| frame.acted);
        if top.means == Means::Errand || !acted && top.round_began == cx.now() {
            return;
        }
        let (step, mut later) = (top.present_step(rules), top.steps(rules).iter().skip(top.step.into()));
        self.note_closing_wait(cx, goals);
        let is_working = match step {
            Some(Step::Wait(_)) => later.any(|step| matches!(step, Step::Do { .. } | Step::Achieve(_))),
            Some(Step::Follow { .. }) => false,
            _ => !rest.is_empty(),
        };
        if !acted && !is_working {
            // One who has got as far as standing by is where it meant to be.
            if top.wait_ends.is_some() {
                goals.make_headway(self.root);
            }
            return;
        }
        let bound_for = if let Some(Step::Go { to, .. }) = step { Some(to) } else { None };
        let bound_for = bound_for.and_then(|to| to.thing(&cx.beliefs, &top.bindings(cx.actor())).some());
        let aim = bound_for.or(next_target(rest)).or(top.cast.iter().find_map(|thing| thing.some()));
        let (aim, reason) = (aim.unwrap_or(cx.actor()), Reason::KeptFrom(goals.id(rival)));
        if !goals.is_fruitless(cx, self.root, aim, rest) {
            return;
        }
        // Backing off helps only if the work itself may be what calls the rival up.
        if acted || goals.minds_where_it_is(rival) {
            goals.shun(cx, self.root, aim, reason);
            // A later step that names the thing leaves no choice, so the steps before it would be done in vain.
            if top.step > 1 && matches!(step, Some(Step::Go { .. } | Step::Do { target: Target::Given(_), .. })) {
                goals.cool_down(top.cooldown(rules, self.root, cx.now(), true));
            }
        } else if goals.state(self.root).upsets() >= FRUITLESS_MAX {
            goals.blockage(cx, self.root, Some(reason));
        }
    }

    /// If all that was left was to pass the time, whatever stood in the goal's way before does so no longer.
    fn note_closing_wait(&self, cx: &ThinkContext, goals: &mut Goals) {
        if let [frame @ Frame { wait_ends: Some(_), .. }] = &self.frames[..]
            && matches!(frame.present_step(cx.rules()), Some(Step::Wait(_)))
            && usize::from(frame.step) == frame.steps(cx.rules()).len()
        {
            goals.forget_blockage(self.root);
        }
    }

    /// The goal in hand has lapsed. Mostly that is the end that it was meant to have, as when a danger has been escaped.
    /// It is not if what it was going for has slipped away, or if the actor has strayed to where a rival calls it back.
    #[inline(never)]
    pub fn note_lapse(&self, cx: &ThinkContext, goals: &mut Goals, rest: &[Op]) {
        self.note_closing_wait(cx, goals);
        if let Some((aim, left)) = self.missed_by(cx, rest) {
            return goals.note_lateness(cx, self.root, aim, left);
        }
        let (Some(aim), root) = (next_target(rest), self.root) else { return };
        let is_called_back = |rival: GoalIndex| {
            let state = goals.state(rival);
            state.fresh()
                && state.competes()
                && goals.minds_where_it_is(rival)
                && goals.priority(cx, rival) > self.urgency
        };
        let has_slipped = aim != cx.actor() && goals.rests_on(root, Fact::new(aim, Key::Place));
        if !has_slipped && !goals.indices().any(is_called_back) || goals.is_satisfied(cx, root) {
            return;
        }
        if goals.is_fruitless(cx, root, aim, rest) {
            goals.shun(cx, root, aim, Reason::Eludes(aim));
        }
    }

    /// What a journey away from home was for, and how far off that is, if it has outlasted the whole of the goal's hours.
    fn missed_by(&self, cx: &ThinkContext, rest: &[Op]) -> Option<(ThingId, u64)> {
        let (rules, view, [root, top]) = (cx.rules(), cx.beliefs.view, [self.frames.first()?, self.frames.last()?]);
        let window = rules.goal(root.goal).during?;
        let is_over = |time| !window.phase(rules.clock(time)).open;
        let has_begun = |frame: &Frame| frame.acted || frame.round > 0 || frame.wait_ends.is_some();
        let is_sent = matches!(top.present_step(rules), Some(Step::Go { .. }));
        if !is_over(view.now) || is_sent || self.frames.iter().any(has_begun) {
            return None;
        }
        let aim = top.cast[0].some().or(next_target(rest))?;
        let at = cx.beliefs.location(aim).filter(|at| at.settlement != view.actor.home())?;
        // A route's length is its time at a tile a second.
        let left = view.world.atlas.length(view.here, at)?;
        let is_too_far = left.saturating_add((view.now - root.round_began).0 as u64) > window.length.0 as u64;
        // Only one who was on a road finds out late.
        let has_travelled = at.settlement != view.here.settlement || is_over(Time(view.now.0 - 1));
        (has_travelled && is_too_far).then_some((aim, left))
    }

    /// What is left of a plan no longer works, or with none left, it has failed for a reason. That may be a chase.
    #[inline(never)]
    pub fn note_miss(&self, cx: &ThinkContext, goals: &mut Goals, rest: &[Op], reason: Option<Reason>) {
        let missed = match reason {
            Some(Reason::Obstacle { obstacle: Obstacle::OutOfReach(thing), .. }) => Some(thing),
            _ => next_target(rest),
        };
        let Some(quarry) = missed.filter(|&thing| thing != cx.actor() && cx.beliefs.is_actor(thing)) else {
            return;
        };
        let is_new_bout = goals.effort(self.root).is_none_or(|effort| cx.now() - effort.upset_at >= CHASE_BOUT);
        if !self.is_empty() && self.closing.is_empty() && is_new_bout && goals.is_fruitless(cx, self.root, quarry, rest)
        {
            goals.shun(cx, self.root, quarry, Reason::Eludes(quarry));
        }
    }
}
