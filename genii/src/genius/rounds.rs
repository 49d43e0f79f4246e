//! Between two rounds of the top frame: whether its activity goes round again, is done, or gives way to a better one.

use loci_rules::expr::Cast;
use loci_rules::{ActivityId, Bindings, Outcome, Rulebook, Step, Time};

use super::Desk;
use super::choice::Search;
use super::frame::{Frame, Means, Signal};
use super::goals::{Goals, Watcher};
use super::stack::Stack;
use crate::offers::Survey;
use crate::plan::GOING_TO_SITE;

impl Stack {
    /// When the top frame's round began, unless that is complete.
    pub(super) fn held_since(&self, rules: &Rulebook) -> Option<Time> {
        let under_way = self.frames.last().filter(|frame| usize::from(frame.step) <= frame.steps(rules).len());
        under_way.map(|frame| frame.round_began)
    }

    /// Takes back what was chosen at this instant, with no blame on it. One that never got going has nothing to clean up.
    pub(super) fn take_back(&mut self, desk: &mut Desk) {
        let now = desk.now();
        while let Some(frame) = self.frames.last_mut().filter(|frame| frame.round_began == now && !frame.acted) {
            if frame.round > 0 {
                return self.pop(desk, Outcome::Done);
            }
            frame.quit_company(true, desk.happenings);
            frame.report_end(Outcome::Interrupted, desk.happenings);
            self.frames.pop();
        }
    }

    /// Closes the rounds that are complete. True if there were any.
    pub(super) fn wind_up(&mut self, desk: &mut Desk, goals: &mut Goals) -> bool {
        let (rules, mut any) = (desk.rules(), false);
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
            frame.report_round(desk.happenings);
            let (is_root, took_time) = (self.frames.len() == 1, frame.round_began < desk.now());
            let activity = if let Means::Activity(id) = frame.means { Some((id, rules.activity(id))) } else { None };
            let recurring = activity.filter(|(_, activity)| activity.repeat || activity.each > 0);
            // A sub-goal's round is no progress for an activity that goes on to fail each time.
            let root = &self.frames[0];
            let keeps_failing = !is_root
                && goals.setback(root.goal, root.means, &root.offered(rules)).is_some_and(|setback| setback.failed);
            if frame.acted && !keeps_failing || is_root && took_time {
                goals.progress(self.root);
            }
            if took_time && !goals.setbacks.is_empty() {
                goals.lift_setback(frame.goal, frame.means, &frame.offered(rules));
            } else if !took_time && (is_root || recurring.is_some()) {
                goals.set_back(frame.setback(rules, self.root, desk.now(), false));
                goals.watch(desk, 0, Watcher::Obstacle(self.root));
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
        self.frames[depth].quit_company(false, desk.happenings);
        let frame = &self.frames[depth];
        let mut with = Bindings::with_cast(desk.actor(), &frame.offered(rules));
        let mut survey = Survey::new(desk.beliefs);
        if rules.activity(id).each > 0 {
            let mut search = Search::below(desk, frame.goal, frame.instance, depth);
            let matches = survey.rematch(id, with);
            let workable = matches
                .iter()
                .find_map(|offer| search.consider(desk, goals, &mut survey, frame.means, offer.with).pop());
            match (workable, survey.reason) {
                (Some(way), _) => with = way.with,
                (None, Some(reason)) if !matches.is_empty() && !reason.is_idle() => {
                    return self.fail(desk, goals, Some(reason));
                }
                (None, _) => return self.finish(desk, goals),
            }
        } else if !took_time || !survey.stands(id, &with) {
            return self.finish(desk, goals);
        }
        if self.is_outdone(desk, goals) {
            return self.pop(desk, Outcome::Done);
        }
        let frame = &mut self.frames[depth];
        frame.cast = Cast::from_slice(with.cast(frame.means.participants(rules)));
        (frame.step, frame.round, frame.round_began) = (GOING_TO_SITE, frame.round.wrapping_add(1), desk.now());
        (frame.acted, frame.stumbles, frame.signal) = (false, 0, Signal::None);
        if depth == 0 {
            self.urgency = goals.priority(desk, self.root);
        }
    }

    /// Ends the top frame as done, which completes the step below it.
    fn finish(&mut self, desk: &mut Desk, goals: &mut Goals) {
        let Some(&Frame { goal, acted, round_began, .. }) = self.frames.last() else { return };
        self.pop(desk, Outcome::Done);
        let Some(below) = self.frames.last_mut() else { return goals.conclude(desk, self.root) };
        let goal = desk.rules().goal(goal);
        below.acted |= acted;
        // A `want` is over only when it holds.
        if goal.want().is_none() || !goals.standing(desk, goal).active {
            below.step_on(1);
        } else if !acted && round_began == desk.now() {
            below.stumbles += 1;
        }
    }

    fn is_outdone(&self, desk: &mut Desk, goals: &mut Goals) -> bool {
        let Some(frame) = self.frames.last() else { return false };
        Search::outdoes(desk, goals, frame, self.instances, self.frames.len() - 1)
    }

    /// An activity was chosen on beliefs. Until its first step is under way, what the actor sees may yet withdraw it, or
    /// show a clearly better way.
    pub(super) fn confirm_offer(&mut self, desk: &mut Desk, goals: &mut Goals, under_way: bool) -> bool {
        let Some(frame @ &Frame { means: Means::Activity(id), step: 0..=1, wait_ends: None, round, .. }) =
            self.frames.last().filter(|_| !under_way)
        else {
            return true;
        };
        let stands = frame.acted || Survey::new(desk.beliefs).stands(id, &frame.bindings(desk.actor()));
        let stands = stands && !self.is_outdone(desk, goals);
        if !stands {
            self.pop(desk, if round > 0 { Outcome::Done } else { Outcome::Interrupted });
        }
        stands
    }
}
