//! The stack of goals and activities that an actor has committed to, and its place in each.

use loci_rules::expr::{Cast, Slot};
use loci_rules::{ActivityId, Bindings, GoalId, Location, Reason, Rulebook, Step, ThingId, Time};
use smallvec::SmallVec;

use super::choice::{Search, Way};
use super::goals::{GoalIndex, Goals, Setback};
use super::offers::Survey;
use super::waits::{step_on, wait};
use super::weighing::priority;
use super::{Desk, Happening, Outcome};
use crate::plan::GOING_TO_SITE;
use crate::planner::{Alternatives, Draft};
use crate::{Act, Op};
use loci_rules::InteractionId;

/// How deep sub-goals may nest.
pub const DEPTH_MAX: usize = 12;
/// How often one round may fail against the truth, with nothing learned, before its activity does.
const STUMBLES_MAX: u8 = 3;
/// How often a goal's work may be cut short, with no round done in between, before that counts as failing.
const UPSETS_MAX: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Means {
    Activity(ActivityId),
    /// The goal's own `want` or `do`.
    OwnStep,
    /// A walk to find something out, which is no way to the goal in itself.
    Errand,
}

impl Means {
    #[inline]
    pub fn steps(self, rules: &Rulebook, goal: GoalId) -> &[Step] {
        match self {
            Self::Activity(id) => &rules.activity(id).steps,
            Self::OwnStep => rules.goal(goal).own_step.as_slice(),
            Self::Errand => &[],
        }
    }

    #[inline]
    pub fn participants(self, rules: &Rulebook) -> usize {
        if let Self::Activity(id) = self { rules.activity(id).participants.len() } else { 0 }
    }
}

/// A goal, the means chosen for it, and how far that has got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub goal: GoalId,
    pub means: Means,
    /// The site, then the participants.
    pub cast: Cast,
    /// Counted from 1, after `GOING_TO_SITE`. One past the last, the round is complete.
    pub step: u16,
    pub round: u32,
    /// Counts the frames that the actor has begun, which gives each its own dice.
    pub instance: u32,
    pub round_began: Time,
    /// An interaction has been done in this round.
    pub acted: bool,
    pub stumbles: u8,
    pub wait_ends: Option<Time>,
}

impl Frame {
    fn report(&self, happenings: &mut Vec<Happening>, happening: impl FnOnce(ActivityId, ThingId) -> Happening) {
        if let Means::Activity(activity) = self.means {
            happenings.push(happening(activity, self.cast[0]));
        }
    }

    fn setback(&self, under: GoalIndex, now: Time, failed: bool) -> Setback {
        Setback { under, goal: self.goal, means: self.means, cast: self.cast.clone(), until: now, times: 0, failed }
    }
}

pub(super) enum Next {
    Follow,
    Wait,
    /// The stack has moved on, and nothing needs doing yet.
    Again,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stack {
    pub frames: SmallVec<[Frame; 1]>,
    /// The actor's own goal that the frames are for.
    pub root: GoalIndex,
    /// The interactions that are meant to follow the plan in hand, once it has found something out.
    pub expected: SmallVec<[InteractionId; 4]>,
    /// Where the alternatives that an opportunist passed over start. Coming near one, it weighs its goals again.
    pub lures: SmallVec<[Location; 2]>,
    pub instances: u32,
    /// The goal's priority when its round began. The actor's own work does not lower it until the round ends, or it would
    /// turn from each need as soon as that was a little less than the next.
    pub urgency: f64,
}

impl Stack {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// Moves the cursor to the step that an operation is for.
    #[inline]
    pub fn op_begun(&mut self, op: &Op) {
        if let Some(frame) = self.frames.last_mut() {
            frame.step = op.step;
        }
    }

    #[inline]
    pub fn op_done(&mut self, op: &Op) {
        if let Some(frame) = self.frames.last_mut() {
            frame.step = op.step + u16::from(op.completes);
            frame.acted |= matches!(op.act, Act::Do { .. });
        }
    }

    /// Drops all that is under way for a way to one of the actor's own goals. True if there is a plan to follow.
    pub(super) fn adopt(
        &mut self,
        desk: &mut Desk,
        goals: &mut Goals,
        goal: GoalIndex,
        priority: f64,
        way: &Way,
    ) -> bool {
        if let Some(root) = self.frames.first().filter(|_| self.frames.iter().any(|frame| frame.acted)) {
            let upsets = &mut goals.states[usize::from(self.root)].upsets;
            *upsets = upsets.saturating_add(1);
            // Two goals that undo each other's work would otherwise take turns for ever, and in silence.
            if *upsets >= UPSETS_MAX {
                goals.set_back(root.setback(self.root, desk.now(), true));
                goals.trouble(desk, self.root, Some(Reason::KeptFrom(way.goal)));
            }
        }
        self.unwind(0, desk.happenings);
        (self.root, self.urgency) = (goal, priority);
        self.push(desk, way)
    }

    /// Hands a draft to the body. False if there is nothing in it to do.
    #[inline]
    pub(super) fn follow(&mut self, desk: &mut Desk, draft: &Draft) -> bool {
        desk.arena.extract(draft, desk.plan);
        self.expected = desk.arena.expected(draft);
        !desk.plan.is_empty()
    }

    /// The alternatives for what is left of the top frame's round.
    pub(crate) fn replan(&self, desk: &mut Desk, goals: &Goals) -> Alternatives {
        let Some(frame) = self.frames.last() else { return Alternatives::new() };
        let (steps, with) =
            (frame.means.steps(desk.rules(), frame.goal), Bindings::with_cast(desk.actor(), &frame.cast));
        desk.planner(goals.persona, frame.instance, frame.round).round(with[Slot::FOCUS], steps, frame.step, &with)
    }

    fn push(&mut self, desk: &mut Desk, way: &Way) -> bool {
        let frame = Frame {
            goal: way.goal,
            means: way.means,
            cast: way.with.cast(way.means.participants(desk.rules())).into(),
            step: GOING_TO_SITE,
            round: 0,
            instance: self.instances,
            round_began: desk.now(),
            acted: false,
            stumbles: 0,
            wait_ends: None,
        };
        frame.report(desk.happenings, |activity, site| Happening::Began { activity, site });
        self.frames.push(frame);
        self.instances = self.instances.wrapping_add(1);
        self.follow(desk, &way.draft)
    }

    fn pop(&mut self, outcome: Outcome, happenings: &mut Vec<Happening>) -> Option<Frame> {
        let frame = self.frames.pop()?;
        frame.report(happenings, |activity, site| Happening::Ended { activity, site, outcome });
        Some(frame)
    }

    /// Interrupts all but the lowest `depth` frames.
    pub(super) fn unwind(&mut self, depth: usize, happenings: &mut Vec<Happening>) {
        while self.frames.len() > depth {
            self.pop(Outcome::Interrupted, happenings);
        }
    }

    /// Ends the top frame as done, which completes the step below it.
    fn finish(&mut self, desk: &mut Desk, goals: &mut Goals) {
        let Some(frame) = self.pop(Outcome::Done, desk.happenings) else { return };
        let own_step = &desk.rules().goal(frame.goal).own_step;
        match (self.frames.last_mut(), own_step) {
            // A `want` is over only when it holds, which the step below finds out for itself.
            (_, Some(Step::Achieve(_))) if frame.acted || frame.round_began < desk.now() => {}
            (Some(below), Some(Step::Achieve(_))) => below.stumbles += 1,
            (Some(below), _) => below.step += 1,
            (None, Some(Step::Do { .. })) => goals.states[usize::from(self.root)].fulfilled = true,
            (None, _) => {}
        }
        if let Some(below) = self.frames.last_mut() {
            below.acted |= frame.acted;
        }
    }

    /// Ends the top frame as failed. The step below it then looks for another way.
    pub(super) fn fail(&mut self, desk: &mut Desk, goals: &mut Goals, reason: Reason) {
        self.give_up(desk, goals, Some(reason));
    }

    fn give_up(&mut self, desk: &mut Desk, goals: &mut Goals, reason: Option<Reason>) {
        let Some(frame) = self.pop(Outcome::Failed, desk.happenings) else { return };
        goals.set_back(frame.setback(self.root, desk.now(), true));
        goals.trouble(desk, self.root, reason);
        goals.watch(desk, 0, Some(self.root));
    }

    pub(super) fn stumble(&mut self, desk: &mut Desk, goals: &mut Goals, reason: Reason, learned: bool) {
        let Some(frame) = self.frames.last_mut() else { return };
        frame.stumbles += u8::from(!learned);
        if frame.stumbles >= STUMBLES_MAX {
            self.fail(desk, goals, reason);
        }
        while reason == Reason::TookNoTime && !self.is_empty() {
            self.fail(desk, goals, reason);
        }
    }

    fn is_active(&self, desk: &Desk, goals: &mut Goals, depth: usize) -> bool {
        if depth > 0 {
            return goals.standing(desk, desk.rules().goal(self.frames[depth].goal)).active;
        }
        goals.states[usize::from(self.root)].active
    }

    /// Drops the frames whose goal is no longer active. True if there were any.
    pub(super) fn drop_lapsed(&mut self, desk: &mut Desk, goals: &mut Goals) -> bool {
        let Some(depth) = (0..self.frames.len()).find(|&depth| !self.is_active(desk, goals, depth)) else {
            return false;
        };
        self.unwind(depth + 1, desk.happenings);
        // An activity that repeats for as long as its goal is active has come to its natural end.
        let frame = &self.frames[depth];
        let natural = frame.round > 0 && matches!(frame.means, Means::Activity(id) if desk.rules().activity(id).repeat);
        self.pop(if natural { Outcome::Done } else { Outcome::Interrupted }, desk.happenings);
        if let Some(below) = self.frames.last_mut() {
            below.step += 1;
        }
        true
    }

    /// Closes the rounds that are complete. True if there were any.
    pub(super) fn wind_up(&mut self, desk: &mut Desk, goals: &mut Goals) -> bool {
        let (rules, mut any) = (desk.rules(), false);
        while let Some(frame) = self.frames.last() {
            if frame.means == Means::Errand {
                self.frames.pop();
                continue;
            }
            if usize::from(frame.step) <= frame.means.steps(rules, frame.goal).len() {
                break;
            }
            any = true;
            frame.report(desk.happenings, |activity, _| Happening::RoundDone(activity));
            let (is_root, took_time) = (self.frames.len() == 1, frame.round_began < desk.now());
            let activity = if let Means::Activity(id) = frame.means { Some((id, rules.activity(id))) } else { None };
            let recurring = activity.filter(|(_, activity)| activity.repeat || activity.each > 0);
            // A sub-goal's round is no progress for an activity that goes on to fail each time.
            let root = &self.frames[0];
            let keeps_failing =
                !is_root && goals.setback(root.goal, root.means, &root.cast).is_some_and(|setback| setback.failed);
            if frame.acted && !keeps_failing || is_root && took_time {
                goals.progress(self.root);
            }
            if took_time {
                goals.lift_setback(frame.goal, frame.means, &frame.cast);
            } else if is_root || recurring.is_some() {
                goals.set_back(frame.setback(self.root, desk.now(), false));
                goals.watch(desk, 0, Some(self.root));
            }
            match recurring {
                Some((id, _)) if self.is_active(desk, goals, self.frames.len() - 1) => {
                    self.next_round(desk, goals, id, took_time)
                }
                _ => self.finish(desk, goals),
            }
        }
        any
    }

    fn next_round(&mut self, desk: &mut Desk, goals: &mut Goals, id: ActivityId, took_time: bool) {
        let (rules, depth) = (desk.rules(), self.frames.len() - 1);
        let frame = &mut self.frames[depth];
        let mut with = Bindings::with_cast(desk.actor(), &frame.cast);
        let mut survey = Survey::new(desk.beliefs);
        if rules.activity(id).each > 0 {
            let mut search = Search::below(desk, frame.goal, frame.instance, depth);
            let matches = survey.rematch(id, with);
            let workable = matches
                .iter()
                .find_map(|offer| search.consider(desk, goals, &mut survey, frame.means, offer.with).pop());
            match (workable, survey.reason) {
                (Some(way), _) => with = way.with,
                (None, Some(reason))
                    if !matches.is_empty() && !matches!(reason, Reason::NothingToDo(_) | Reason::TookNoTime) =>
                {
                    return self.fail(desk, goals, reason);
                }
                (None, _) => return self.finish(desk, goals),
            }
        } else if !took_time || !survey.stands(id, &with) {
            return self.finish(desk, goals);
        }
        frame.cast = with.cast(frame.means.participants(rules)).into();
        (frame.step, frame.round, frame.round_began) = (GOING_TO_SITE, frame.round.wrapping_add(1), desk.now());
        (frame.acted, frame.stumbles) = (false, 0);
        if depth == 0 {
            self.urgency = priority(desk, frame.goal);
        }
    }

    /// An activity was chosen on beliefs. Until its first step is under way, what the actor sees may yet withdraw it.
    pub(super) fn confirm_offer(&mut self, desk: &mut Desk, under_way: bool) -> bool {
        let Some(Frame { means: Means::Activity(id), cast, acted: false, step: 0..=1, wait_ends: None, round, .. }) =
            self.frames.last()
        else {
            return true;
        };
        let stands = under_way || Survey::new(desk.beliefs).stands(*id, &Bindings::with_cast(desk.actor(), cast));
        if !stands {
            self.pop(if *round > 0 { Outcome::Done } else { Outcome::Interrupted }, desk.happenings);
        }
        stands
    }

    /// Takes the top frame one step further.
    pub(super) fn proceed(&mut self, desk: &mut Desk, goals: &mut Goals) -> Next {
        let (rules, depth) = (desk.rules(), self.frames.len());
        let Some(frame) = self.frames.last_mut() else { return Next::Again };
        let (steps, with) = (frame.means.steps(rules, frame.goal), Bindings::with_cast(desk.actor(), &frame.cast));
        let failure = match steps.get(usize::from(frame.step).wrapping_sub(1)) {
            _ if frame.means == Means::Errand => {
                self.frames.pop();
                return Next::Again;
            }
            Some(&Step::Goal(goal)) if !goals.standing(desk, rules.goal(goal)).active => {
                frame.step += 1;
                return Next::Again;
            }
            Some(&Step::Goal(goal)) if depth == DEPTH_MAX || frame.stumbles >= STUMBLES_MAX => {
                Some(Reason::TooDeep(goal))
            }
            Some(&Step::Goal(goal)) => match Search::below(desk, goal, self.instances, depth).ways(desk, goals) {
                Ok(ways) => return if self.push(desk, &ways[0]) { Next::Follow } else { Next::Again },
                Err(impasse) if matches!(impasse.reason, Some(Reason::NothingToDo(_))) => {
                    frame.step += 1;
                    return Next::Again;
                }
                Err(impasse) => impasse.reason,
            },
            Some(Step::Wait(span)) => return wait(desk, goals, frame, *span, None).unwrap_or_else(|| step_on(frame)),
            Some(Step::WaitUntil { condition, limit }) => {
                match (wait(desk, goals, frame, *limit, Some(condition)), frame.means) {
                    (Some(next), _) => return next,
                    (None, Means::Activity(id)) => Some(Reason::WaitExpired(id)),
                    (None, _) => None,
                }
            }
            Some(Step::Achieve(_))
                if frame.means == Means::OwnStep && frame.acted && depth == 1 && frame.round_began < desk.now() =>
            {
                // It has gone part of the way to a `want`, which is progress. The goals are weighed for the rest.
                goals.progress(self.root);
                self.frames.pop();
                return Next::Again;
            }
            None | Some(Step::Do { .. } | Step::Achieve(_) | Step::Look) => {
                let mut planner = desk.planner(goals.persona, frame.instance, frame.round);
                let drafts = planner.round(with[Slot::FOCUS], steps, frame.step, &with);
                let reason = if drafts.is_empty() { planner.reason() } else { Reason::Forbidden };
                match Search::best_of(desk, frame.goal, with, drafts) {
                    None => Some(reason),
                    Some(draft) if draft.is_empty() => {
                        frame.step = draft.step + 1;
                        return Next::Again;
                    }
                    Some(draft) => {
                        self.follow(desk, &draft);
                        return Next::Follow;
                    }
                }
            }
        };
        self.give_up(desk, goals, failure);
        Next::Again
    }
}
