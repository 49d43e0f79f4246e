//! The ways in which work is cut short with nothing having failed, and when that comes to going round in circles.

use loci_rules::{Duration, Fact, Facts, Key, Obstacle, Reason, Step, Target, ThingId};

use super::Desk;
use super::efforts::FRUITLESS_MAX;
use super::frame::Means;
use super::goals::{GoalIndex, Goals};
use super::stack::Stack;
use crate::{Act, Look, Op};

/// A chase is made anew at every step of the quarry's, and counts only once in this long.
const CHASE_BOUT: Duration = Duration::MINUTE;

/// The target of a plan's next interaction.
fn next_target(plan: &[Op]) -> Option<ThingId> {
    plan.iter().find_map(|op| op.cast().first().copied())
}

impl Stack {
    /// A rival is about to take over from what is left of a plan.
    pub(super) fn note_takeover(&self, desk: &Desk, goals: &mut Goals, rival: GoalIndex, rest: &[Op]) {
        let (Some(top), rules) = (self.frames.last(), desk.rules()) else { return };
        let acted = self.frames.iter().any(|frame| frame.acted);
        if top.means == Means::Errand || !acted && top.round_began == desk.now() {
            return;
        }
        let (step, mut later) = (top.present_step(rules), top.steps(rules).iter().skip(top.step.into()));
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
        let bound_for = bound_for.and_then(|to| to.thing(&desk.beliefs, &top.bindings(desk.actor())).some());
        let aim = bound_for.or(next_target(rest)).or(top.cast.iter().find_map(|thing| thing.some()));
        let (aim, reason) = (aim.unwrap_or(desk.actor()), Reason::KeptFrom(goals.id(rival)));
        if !goals.is_fruitless(desk, self.root, aim, rest) {
            return;
        }
        // Backing off helps only if the work itself may be what calls the rival up.
        if acted || goals.minds_where_it_is(rival) {
            goals.shun(desk, self.root, aim, reason);
            // A later step that names the thing leaves no choice, so the steps before it would be done in vain.
            if top.step > 1 && matches!(step, Some(Step::Go { .. } | Step::Do { target: Target::Given(_), .. })) {
                goals.set_back(top.setback(rules, self.root, desk.now(), true));
            }
        } else if goals.state(self.root).upsets >= FRUITLESS_MAX {
            goals.trouble(desk, self.root, Some(reason));
        }
    }

    /// The goal in hand has lapsed. Mostly that is the end that it was meant to have, as when a danger has been escaped.
    /// It is not if what it was going for has slipped away, or if the actor has strayed to where a rival calls it back.
    pub(super) fn note_lapse(&self, desk: &Desk, goals: &mut Goals, rest: &[Op]) {
        let (Some(aim), root) = (next_target(rest), self.root) else { return };
        let is_called_back = |rival: GoalIndex| {
            let state = goals.state(rival);
            state.fresh
                && state.competes()
                && goals.minds_where_it_is(rival)
                && goals.priority(desk, rival) > self.urgency
        };
        let has_slipped = aim != desk.actor() && goals.rests_on(root, Fact::new(aim, Key::Place));
        if !has_slipped && !goals.indices().any(is_called_back) || goals.is_satisfied(desk, root) {
            return;
        }
        if goals.is_fruitless(desk, root, aim, rest) {
            goals.shun(desk, root, aim, Reason::Eludes(aim));
        }
    }

    /// What is left of a plan no longer works, or with none left, it has failed for a reason. That may be a chase.
    pub(super) fn note_miss(&self, desk: &Desk, goals: &mut Goals, rest: &[Op], reason: Option<Reason>) {
        let missed = match reason {
            Some(Reason::Obstacle { obstacle: Obstacle::OutOfReach(thing), .. }) => Some(thing),
            _ => next_target(rest),
        };
        let Some(quarry) = missed.filter(|&thing| thing != desk.actor() && desk.beliefs.is_actor(thing)) else {
            return;
        };
        let is_new_bout = goals.effort(self.root).is_none_or(|effort| desk.now() - effort.upset_at >= CHASE_BOUT);
        if !self.is_empty()
            && self.closing.is_empty()
            && is_new_bout
            && goals.is_fruitless(desk, self.root, quarry, rest)
        {
            goals.shun(desk, self.root, quarry, Reason::Eludes(quarry));
        }
    }
}

impl Goals {
    fn minds_where_it_is(&self, goal: GoalIndex) -> bool {
        self.rests_on(goal, Fact::new(self.actor, Key::Place))
    }

    /// Counts one upset on the way to `aim`, unless the actor has got further than before. True if that is one too many,
    /// which for a thing that it has shunned lately is the first.
    fn is_fruitless(&mut self, desk: &Desk, goal: GoalIndex, aim: ThingId, rest: &[Op]) -> bool {
        let (view, effort) = (desk.beliefs.view, self.strive(goal, desk.now()));
        let end = rest.iter().map_while(|op| op.end(view.here.settlement)).last();
        let left = end.map_or(0, |end| view.world.atlas.length(view.here, end).unwrap_or(u64::MAX));
        let before = effort.nearest.filter(|&(thing, _)| thing == aim).map(|(_, length)| length);
        let has_explored = matches!(rest.last(), Some(Op { act: Act::Look(Look::Around), .. }))
            && desk.beliefs.memory.searched.iter().any(|&(_, time)| time > effort.upset_at);
        (effort.nearest, effort.upset_at) = (Some((aim, before.map_or(left, |before| before.min(left)))), view.now);
        if has_explored || before.is_some_and(|before| left < before) {
            self.make_headway(goal);
            return false;
        }
        let was_shunned = effort.shuns.iter().any(|shun| shun.thing == aim);
        let upsets = &mut self.states[usize::from(goal)].upsets;
        *upsets = upsets.saturating_add(1);
        was_shunned || *upsets >= FRUITLESS_MAX
    }
}
