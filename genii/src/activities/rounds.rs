//! Between two rounds of the top frame: whether its activity goes round again, is done, or gives way to a better one.

use loci_rules::expr::Cast;
use loci_rules::{ActivityId, Bindings, Outcome, Reason, Rulebook, Step};

use super::Stack;
use super::choice::{CandidatePlans, Search};
use super::frame::{Frame, Signal};
use crate::goals::{Goals, Means, Round, Watcher};
use crate::planner::{GOING_TO_SITE, OfferSearch};
use crate::thought::ThinkContext;

impl Stack {
    /// Brings the goals up to the present.
    #[inline]
    pub fn review(&self, cx: &mut ThinkContext, goals: &mut Goals) {
        let rules = cx.rules();
        goals.review(cx, || self.round(rules));
    }

    pub fn round(&self, rules: &Rulebook) -> Option<Round> {
        let frame = self.frames.last().filter(|frame| usize::from(frame.step) <= frame.steps(rules).len())?;
        Some(Round { goal: self.root, urgency: self.urgency, since: frame.round_began })
    }

    /// Takes back what was chosen at this instant, with no blame on it. One that never got going has nothing to clean up.
    #[inline(never)]
    pub fn take_back(&mut self, cx: &mut ThinkContext) {
        let now = cx.now();
        while let Some(frame) = self.frames.last_mut().filter(|frame| frame.round_began == now && !frame.acted) {
            if frame.round > 0 {
                return self.pop(cx, Outcome::Done);
            }
            frame.quit_company(true, cx.requests);
            frame.report_end(Outcome::Interrupted, cx.reports);
            self.frames.pop();
        }
    }

    /// Closes the rounds that are complete. True if there were any.
    pub fn wind_up(&mut self, cx: &mut ThinkContext, goals: &mut Goals) -> bool {
        let (rules, mut any) = (cx.rules(), false);
        while let Some(frame) = self.frames.last_mut().filter(|_| self.closing.is_empty()) {
            while let Some(&Step::Skip(steps)) = frame.present_step(rules) {
                frame.step_on(steps + 1);
            }
            let frame = &self.frames[self.frames.len() - 1];
            if frame.means == Means::Errand {
                self.frames.pop();
                continue;
            }
            if usize::from(frame.step) <= frame.steps(rules).len() {
                break;
            }
            any = true;
            frame.report_round(cx.reports);
            let (is_root, took_time) = (self.frames.len() == 1, frame.round_began < cx.now());
            let activity = if let Means::Activity(id) = frame.means { Some((id, rules.activity(id))) } else { None };
            let recurring = activity.filter(|(_, activity)| activity.repeat || activity.each > 0);
            // A sub-goal's round is no progress for an activity that goes on to fail each time.
            let root = &self.frames[0];
            let keeps_failing = !is_root
                && goals.cooldown(root.goal, root.means, &root.offered(rules)).is_some_and(|cooldown| cooldown.failed);
            if frame.acted && !keeps_failing || is_root && took_time {
                goals.progress(self.root);
            }
            if took_time && !goals.cooldowns.is_empty() {
                goals.lift_cooldown(frame.goal, frame.means, &frame.offered(rules));
            } else if !took_time && (is_root || recurring.is_some()) {
                goals.cool_down(frame.cooldown(rules, self.root, cx.now(), false));
                goals.watch(cx, 0, Watcher::Obstacle(self.root));
            }
            match recurring {
                Some((id, _)) if self.is_active(cx, goals, self.frames.len() - 1) => {
                    self.next_round(cx, goals, id, took_time)
                }
                _ => self.finish(cx, goals),
            }
        }
        any
    }

    #[inline(never)]
    fn next_round(&mut self, cx: &mut ThinkContext, goals: &mut Goals, id: ActivityId, took_time: bool) {
        let (rules, depth) = (cx.rules(), self.frames.len() - 1);
        self.frames[depth].quit_company(false, cx.requests);
        let frame = &self.frames[depth];
        let mut with = Bindings::with_cast(cx.actor(), &frame.offered(rules));
        let mut finder = OfferSearch::new(cx.beliefs);
        if rules.activity(id).each > 0 {
            let ways = &mut CandidatePlans::new();
            let mut search = Search::below(cx, frame.goal, frame.instance, depth, ways);
            let matches = finder.rematch(id, with);
            let workable =
                matches.iter().find(|offer| search.consider(cx, goals, &mut finder, frame.means, &offer.with));
            match (workable, finder.reason) {
                (Some(offer), _) => with = offer.with,
                (None, Some(reason)) if reason == Reason::OutOfBudget || !matches.is_empty() && !reason.is_idle() => {
                    return self.fail(cx, goals, Some(reason));
                }
                (None, _) => return self.finish(cx, goals),
            }
        } else if !took_time || !finder.stands(id, &with) {
            return self.finish(cx, goals);
        }
        if self.is_outdone(cx, goals) {
            return self.pop(cx, Outcome::Done);
        }
        let frame = &mut self.frames[depth];
        frame.cast = Cast::from_slice(with.cast(frame.means.participants(rules)));
        (frame.step, frame.round, frame.round_began) = (GOING_TO_SITE, frame.round.wrapping_add(1), cx.now());
        (frame.acted, frame.stumbles, frame.signal) = (false, 0, Signal::None);
        if depth == 0 {
            self.urgency = goals.priority(cx, self.root);
        }
    }

    /// Ends the top frame as done, which completes the step below it.
    fn finish(&mut self, cx: &mut ThinkContext, goals: &mut Goals) {
        let Some(&Frame { goal, acted, round_began, .. }) = self.frames.last() else { return };
        self.pop(cx, Outcome::Done);
        let Some(below) = self.frames.last_mut() else { return goals.conclude(cx, self.root) };
        let goal = cx.rules().goal(goal);
        below.acted |= acted;
        // A `want` is over only when it holds.
        if goal.want().is_none() || !goals.activation(cx, goal).active {
            below.step_on(1);
        } else if !acted && round_began == cx.now() {
            below.stumbles += 1;
        }
    }

    fn is_outdone(&self, cx: &mut ThinkContext, goals: &mut Goals) -> bool {
        let Some(frame) = self.frames.last() else { return false };
        Search::outdoes(cx, goals, frame, self.instances, self.frames.len() - 1)
    }

    /// An activity was chosen on beliefs. Until its first step is under way, what the actor sees may yet withdraw it, or
    /// show a clearly better way.
    #[inline(never)]
    pub fn confirm_offer(&mut self, cx: &mut ThinkContext, goals: &mut Goals, under_way: bool) -> bool {
        let Some(frame @ &Frame { means: Means::Activity(id), step: 0..=1, wait_ends: None, round, .. }) =
            self.frames.last().filter(|_| !under_way)
        else {
            return true;
        };
        let stands = frame.acted || OfferSearch::new(cx.beliefs).stands(id, &frame.bindings(cx.actor()));
        let stands = stands && !self.is_outdone(cx, goals);
        if !stands {
            self.pop(cx, if round > 0 { Outcome::Done } else { Outcome::Interrupted });
        }
        stands
    }
}
