//! The stack of goals and activities that an actor has committed to, and the clean-up of those that are over.

mod choice;
mod frame;
mod rounds;
mod steps;
mod upsets;
pub mod weighing;

use loci_rules::expr::{Cast, Slot};
use loci_rules::{
    ActivityId, Duration, Forecast, InteractionId, Lasting, Location, Outcome, Reason, Rulebook, Step, Time, trim,
};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::goals::{Cooldown, GoalIndex, Goals, Means, Watcher, priority};
use crate::planner::{Act, Alternatives, Draft, Op};
use crate::thought::{Report, Request, ThinkContext};
use choice::CandidatePlan;
use steps::{Move, Stepper, has_come};

pub use choice::CandidatePlans;
pub use frame::{Frame, Signal};
pub use weighing::{Course, Field, InHand, Rivals};

/// How deep sub-goals may nest.
pub const DEPTH_MAX: usize = 12;
/// How often one round may fail against the truth, with nothing learned, before its activity does.
pub const STUMBLES_MAX: u8 = 3;
/// Nothing interrupts a clean-up, so it starts on nothing further after this long.
pub const CLEAN_UP_MAX: Duration = Duration(2 * Duration::HOUR.0);

pub enum Next {
    Follow,
    Wait,
    /// The stack has moved on, and nothing needs doing yet.
    Again,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stack {
    pub frames: SmallVec<[Frame; 1]>,
    /// The frames that are over and have yet to clean up, innermost first. They come before all else.
    pub closing: ThinVec<Frame>,
    /// The actor's goal that the frames are for.
    pub root: GoalIndex,
    /// The interactions that are meant to follow the plan in hand, once it has found something out.
    pub expected: ThinVec<InteractionId>,
    /// Where the alternatives that an opportunist passed over start. Coming near one, it weighs its goals again.
    pub lures: ThinVec<Location>,
    pub instances: u32,
    /// Counts the attempts that could be fumbled, which gives each its own dice.
    pub attempts: u32,
    /// The goal's priority when its round began. The actor's own work does not lower it until the round ends, or it would
    /// turn from each need as soon as that was a little less than the next.
    pub urgency: f64,
}

impl Stack {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    #[inline]
    pub fn goal_in_hand(&self) -> Option<GoalIndex> {
        (!self.is_empty()).then_some(self.root)
    }

    /// The innermost that is under way.
    #[inline]
    pub fn activity(&self) -> Option<ActivityId> {
        self.all().filter_map(|frame| if let Means::Activity(id) = frame.means { Some(id) } else { None }).last()
    }

    /// Outermost first.
    #[inline]
    pub fn all(&self) -> impl Iterator<Item = &Frame> {
        self.frames.iter().chain(self.closing.iter().rev())
    }

    /// The frame that the body is working for.
    #[inline]
    pub fn in_hand(&self) -> Option<&Frame> {
        self.closing.first().or(self.frames.last())
    }

    #[inline]
    fn in_hand_mut(&mut self) -> Option<&mut Frame> {
        self.closing.first_mut().or(self.frames.last_mut())
    }

    /// Moves the frame in hand to the step that an operation is for.
    #[inline]
    pub fn op_begun(&mut self, op: &Op) {
        if let Some(frame) = self.in_hand_mut() {
            frame.step = op.step;
        }
    }

    #[inline]
    pub fn op_done(&mut self, op: &Op) {
        if let Some(frame) = self.in_hand_mut() {
            frame.step = op.step + u16::from(op.completes);
            frame.acted |= matches!(op.act, Act::Do { .. });
        }
    }

    /// Drops all that is under way for a way to one of the actor's goals. True if there is a plan to follow.
    /// If there is a clean-up to do first, the goals are weighed again after that.
    pub fn adopt(
        &mut self,
        cx: &mut ThinkContext,
        goals: &mut Goals,
        goal: GoalIndex,
        priority: f64,
        way: &CandidatePlan,
    ) -> bool {
        let took_no_time = self.frames.first().filter(|root| root.round == 0 && root.round_began == cx.now());
        let cut_short = took_no_time.map(|root| root.cooldown(cx.rules(), self.root, cx.now(), false));
        self.unwind(cx, 0);
        if !self.closing.is_empty() {
            // Or it could be taken up and dropped again for ever within one instant.
            cut_short.into_iter().for_each(|cooldown| goals.cool_down(cooldown));
            return false;
        }
        goals.turn_to(cx.rules(), goal, cx.now());
        (self.root, self.urgency) = (goal, priority);
        self.push(cx, goals, way)
    }

    /// Hands a draft to the body. False if there is nothing in it to do.
    #[inline]
    pub fn follow(&mut self, cx: &mut ThinkContext, draft: &Draft) -> bool {
        cx.arena.extract(draft, cx.plan);
        self.expected.clear();
        if draft.open {
            self.expected.extend(cx.arena.expected(draft));
        }
        !cx.plan.is_empty()
    }

    /// The alternatives for what is left of the top frame's round.
    pub fn replan(&self, cx: &mut ThinkContext, goals: &Goals) -> Alternatives {
        let Some(frame) = self.frames.last() else { return Alternatives::new() };
        let (steps, with) = (frame.steps(cx.rules()), frame.bindings(cx.actor()));
        frame.planner(cx, goals.persona).round(with[Slot::FOCUS], steps, frame.step, &with)
    }

    fn push(&mut self, cx: &mut ThinkContext, goals: &mut Goals, way: &CandidatePlan) -> bool {
        let cast = Cast::from_slice(way.with.cast(way.means.participants(cx.rules())));
        let mut frame = Frame::new(way.goal, way.means, cast, self.instances, cx.now());
        if way.draft.is_empty() {
            frame.step = way.draft.step + 1;
        }
        frame.report_start(cx.reports);
        is_maintained(cx, goals, &frame);
        self.frames.push(frame);
        cx.arena.replanned = None;
        self.instances = self.instances.wrapping_add(1);
        self.follow(cx, &way.draft)
    }

    /// Ends the top frame. It is reported once it, and every frame inside it, has cleaned up.
    pub fn pop(&mut self, cx: &mut ThinkContext, outcome: Outcome) {
        let Some(mut frame) = self.frames.pop() else { return };
        frame.quit_company(outcome != Outcome::Done, cx.requests);
        frame.ended = Some(outcome);
        if self.closing.is_empty() && frame.steps(cx.rules()).is_empty() {
            return frame.report_end(outcome, cx.reports);
        }
        self.close(cx, frame);
    }

    #[inline(never)]
    fn close(&mut self, cx: &ThinkContext, frame: Frame) {
        let (wait_ends, signal) = (None, Signal::None);
        self.closing.with_room().push(Frame {
            step: 1,
            round_began: cx.now(),
            stumbles: 0,
            wait_ends,
            signal,
            ..frame
        });
    }

    /// Interrupts all but the lowest `depth` frames.
    pub fn unwind(&mut self, cx: &mut ThinkContext, depth: usize) {
        while self.frames.len() > depth {
            self.pop(cx, Outcome::Interrupted);
        }
    }

    /// Ends all that is under way with no clean-up, for an actor that is no more.
    pub fn abandon(&mut self, reports: &mut Vec<Report>, requests: &mut Vec<Request>) {
        for mut frame in self.closing.drain(..).chain(self.frames.drain(..).rev()) {
            let outcome = frame.ended.unwrap_or(Outcome::Interrupted);
            frame.quit_company(true, requests);
            frame.report_end(outcome, reports);
        }
    }

    /// Takes the innermost clean-up one step further. A step that fails is passed over.
    #[inline(never)]
    pub fn clean_up(&mut self, cx: &mut ThinkContext, goals: &mut Goals) -> Next {
        let Some(frame) = self.closing.first_mut() else { return Next::Again };
        if frame.present_step(cx.rules()).is_none() || cx.now() - frame.round_began >= CLEAN_UP_MAX {
            let (outcome, began) = (frame.ended.unwrap_or(Outcome::Interrupted), frame.round_began);
            self.closing.iter().for_each(|frame| goals.pause_cooldowns(frame.goal, began, cx.now()));
            self.closing.remove(0).report_end(outcome, cx.reports);
            trim(&mut self.closing);
            self.closing.first_mut().into_iter().for_each(|next| next.round_began = cx.now());
            return Next::Again;
        }
        let made = match frame.stumbles >= STUMBLES_MAX {
            true => Move::Fail(None),
            false => Stepper {
                cx,
                goals,
                frame,
                depth: DEPTH_MAX,
                instances: self.instances,
                ways: &mut CandidatePlans::new(),
            }
            .step(),
        };
        match made {
            Move::Plan(draft) if self.follow(cx, &draft) => Next::Follow,
            Move::Wait => Next::Wait,
            Move::On => Next::Again,
            Move::Plan(_) | Move::Descend | Move::Fail(_) => {
                self.closing[0].step_on(1);
                self.closing[0].stumbles = 0;
                Next::Again
            }
        }
    }

    /// Ends the top frame as failed. The step below it then looks for another way.
    #[inline(never)]
    pub fn fail(&mut self, cx: &mut ThinkContext, goals: &mut Goals, reason: Option<Reason>) {
        let Some(frame) = self.frames.last() else { return };
        goals.pause_cooldowns(frame.goal, frame.round_began, cx.now());
        goals.cool_down(frame.cooldown(cx.rules(), self.root, cx.now(), true));
        self.pop(cx, Outcome::Failed);
        goals.blockage(cx, self.root, reason);
        // Only time ends a shunning.
        if !matches!(reason, Some(Reason::Eludes(_))) {
            goals.watch(cx, 0, Watcher::Obstacle(self.root));
        }
    }

    #[inline(never)]
    pub fn stumble(&mut self, cx: &mut ThinkContext, goals: &mut Goals, reason: Reason, learned: bool) {
        if let Some(frame) = self.closing.first_mut() {
            match reason {
                Reason::TookNoTime => frame.stumbles = STUMBLES_MAX,
                Reason::Fumbled(_) if learned => frame.fumbles = frame.fumbles.wrapping_add(1),
                _ => frame.stumbles += 1,
            }
            return;
        }
        let Some(frame) = self.frames.last_mut() else { return };
        frame.stumbles += u8::from(!learned);
        frame.fumbles = frame.fumbles.wrapping_add(matches!(reason, Reason::Fumbled(_)).into());
        if frame.stumbles >= STUMBLES_MAX {
            self.fail(cx, goals, Some(reason));
        }
        while reason == Reason::TookNoTime && !self.is_empty() {
            self.fail(cx, goals, Some(reason));
        }
    }

    pub fn is_active(&self, cx: &ThinkContext, goals: &mut Goals, depth: usize) -> bool {
        if depth > 0 {
            return goals.activation(cx, cx.rules().goal(self.frames[depth].goal)).active;
        }
        goals.state(self.root).is_wanted()
    }

    /// Drops the frames whose goal is no longer active, fails those that cannot go on, and ends a following that has
    /// served its purpose. True if it did any of that. `rest` is what is left of the plan.
    pub fn drop_lapsed(&mut self, cx: &mut ThinkContext, goals: &mut Goals, rest: &[Op]) -> bool {
        if self.frames.first().is_some_and(|root| goals.has_given_up(self.root, root.round_began)) {
            self.unwind(cx, 0);
            return true;
        }
        for depth in 0..self.frames.len() {
            if !self.is_active(cx, goals, depth) {
                let outcome = self.outcome_on_lapsing(cx, goals, depth);
                if depth == 0 && outcome == Outcome::Interrupted {
                    self.note_lapse(cx, goals, rest);
                }
                self.unwind(cx, depth + 1);
                self.pop(cx, outcome);
                self.frames.last_mut().into_iter().for_each(|below| below.step_on(1));
                return true;
            }
            if let Some(reason) = breach(cx, goals, &self.frames[depth]) {
                self.unwind(cx, depth + 1);
                self.fail(cx, goals, Some(reason));
                return true;
            }
        }
        // What a follower waits for may come while it is still on its way.
        if let Some(frame) = self.frames.last_mut()
            && let Some(Step::Follow { until: Some(condition), .. }) = frame.present_step(cx.rules())
            && has_come(cx, goals, condition, &frame.bindings(cx.actor()))
        {
            frame.step_on(1);
            return true;
        }
        false
    }

    /// An activity that repeats for as long as its goal is active, or that only waits for that to end, ends naturally.
    #[inline(never)]
    fn outcome_on_lapsing(&self, cx: &mut ThinkContext, goals: &mut Goals, depth: usize) -> Outcome {
        let (rules, frame) = (cx.rules(), &self.frames[depth]);
        let has_waited = match frame.present_step(rules).filter(|_| usize::from(frame.step) == frame.steps(rules).len())
        {
            Some(Step::WaitUntil { condition, .. } | Step::Follow { until: Some(condition), .. }) => {
                condition.holds(&cx.beliefs, &frame.bindings(cx.actor()))
            }
            _ => false,
        };
        if has_waited {
            frame.report_round(cx.reports);
            frame.acted.then(|| goals.progress(self.root));
        }
        let is_natural = has_waited || frame.round > 0 && frame.activity(rules).is_some_and(|activity| activity.repeat);
        if is_natural { Outcome::Done } else { Outcome::Interrupted }
    }

    /// A specialist has taken the actor over, which is the end of all that led to it.
    pub fn hand_over(&mut self, cx: &mut ThinkContext) {
        let is_passed = |frame: &&Frame| frame.signal == Signal::Granted && frame.is_passing(cx.rules());
        if let Some(frame) = self.frames.last().filter(is_passed) {
            frame.report_round(cx.reports);
            (0..self.frames.len()).for_each(|_| self.pop(cx, Outcome::Done));
        }
    }

    /// Takes the top frame one step further.
    pub fn proceed(&mut self, cx: &mut ThinkContext, goals: &mut Goals) -> Next {
        let depth = self.frames.len();
        let Some(frame) = self.frames.last_mut() else { return Next::Again };
        let wants = frame.means == Means::OwnStep && matches!(frame.present_step(cx.rules()), Some(Step::Achieve(_)));
        let has_gone_part_way = wants && frame.acted && depth == 1 && frame.round_began < cx.now();
        if has_gone_part_way || frame.means == Means::Errand {
            // Part of the way to a `want` is progress. The goals are weighed for the rest.
            has_gone_part_way.then(|| goals.progress(self.root));
            self.frames.pop();
            return Next::Again;
        }
        // An activity that gave way to what it posts would start afresh, and post it again for ever.
        if let Some(&Step::Post(goal)) = frame.present_step(cx.rules())
            && goals.activation(cx, cx.rules().goal(goal)).active
        {
            self.urgency = self.urgency.max(priority(cx, goal));
        }
        let ways = &mut CandidatePlans::new();
        let follows = match (Stepper { cx, goals, frame, depth, instances: self.instances, ways }).step() {
            Move::Plan(draft) => self.follow(cx, &draft),
            Move::Descend => self.push(cx, goals, &ways[0]),
            Move::Wait => return Next::Wait,
            Move::On => false,
            Move::Fail(reason) => {
                self.fail(cx, goals, reason);
                false
            }
        };
        if follows { Next::Follow } else { Next::Again }
    }

    /// Whether this round of this frame, or its clean-up, is still under way.
    pub fn is_in_round(&self, instance: u32, round: u32) -> bool {
        self.all().any(|frame| (frame.instance, frame.round) == (instance, round))
    }

    /// What the top frame would be set back with, if the role that it asks for came to nothing.
    pub fn passing(&self, rules: &Rulebook, now: Time) -> Option<Cooldown> {
        let frame = self.frames.last()?;
        frame.is_passing(rules).then(|| frame.cooldown(rules, self.root, now, false))
    }
}

/// Also sees to a thought when that may change. A cast's condition counts from when it has gathered.
fn is_maintained(cx: &ThinkContext, goals: &mut Goals, frame: &Frame) -> bool {
    let activity = frame.activity(cx.rules()).filter(|activity| activity.casting.is_none() || frame.luck.is_some());
    let Some(condition) = activity.and_then(|activity| activity.maintain.as_ref()) else { return true };
    let mark = cx.beliefs.mark();
    let holds = condition.forecast(&cx.beliefs, &frame.bindings(cx.actor()), &mut goals.review_at);
    goals.watch(cx, mark, Watcher::Frame);
    holds
}

/// Why a frame cannot go on, whatever step it is at.
#[inline]
fn breach(cx: &ThinkContext, goals: &mut Goals, frame: &Frame) -> Option<Reason> {
    let Means::Activity(id) = frame.means else { return None };
    match frame.signal {
        Signal::Denied => Some(match frame.present_step(cx.rules()) {
            Some(&Step::Take { role, .. }) => Reason::Refused(role),
            _ => Reason::NoCast(id),
        }),
        Signal::Ousted(role) => Some(Reason::RoleEnded(role)),
        _ if !is_maintained(cx, goals, frame) => Some(Reason::Broken(id)),
        _ if cx.beliefs.view.became.is_empty() => None,
        _ => frame.is_forestalled(cx),
    }
}
