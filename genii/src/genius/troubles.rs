//! Goals that have no way forward, and ways that have failed: why, and when they are tried again.

use loci_lod::Blueprint;
use loci_rules::expr::Cast;
use loci_rules::{Duration, GoalId, Reason, ThingId, Time, with_room};

use super::frame::Means;
use super::goals::{GoalIndex, Goals, Watcher};
use super::{Desk, Happening};
use crate::beliefs::census;

/// The first delay before a failure is tried again. It doubles each time, up to the second.
const RETRY_FIRST: Duration = Duration::MINUTE;
const RETRY_MAX: Duration = Duration(2 * Duration::HOUR.0);
/// The same for going to see whether an old belief that stands in the way still holds.
pub const CHECK_FIRST: Duration = Duration(30 * Duration::MINUTE.0);
const CHECK_MAX: Duration = Duration(8 * Duration::HOUR.0);

pub(super) fn retry_delay(times: u8) -> Duration {
    RETRY_FIRST.doubled(times, RETRY_MAX)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Why {
    Found(Reason),
    /// In words, from a snapshot.
    Saved(String),
}

impl Why {
    pub fn describe(&self, world: &Blueprint) -> String {
        match self {
            Self::Found(reason) => reason.describe(&world.rules, &|thing| world.atlas.name(thing)),
            Self::Saved(words) => words.clone(),
        }
    }
}

/// A goal that has failed or been blocked since it last made progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trouble {
    pub goal: GoalIndex,
    pub why: Why,
    /// There is merely nothing to do.
    pub idle: bool,
    /// The `blocked` event has gone out.
    pub announced: bool,
    pub retry_at: Time,
    pub retries: u8,
    pub check_at: Time,
    pub checks: u8,
    /// How long the goal has been active without a way forward, up to `counted_to`.
    pub stuck_for: Duration,
    pub counted_to: Time,
    /// The `during` windows in a row that have closed without progress.
    pub barren_windows: u8,
}

/// One way to a goal that failed, or took no time, and is left alone for a while.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setback {
    pub under: GoalIndex,
    pub goal: GoalId,
    pub means: Means,
    pub cast: Cast,
    pub until: Time,
    pub times: u8,
    pub failed: bool,
}

impl Goals {
    /// Records that a goal met with no way forward.
    pub(super) fn trouble(&mut self, desk: &Desk, goal: GoalIndex, reason: Option<Reason>) -> &mut Trouble {
        let now = desk.now();
        let position = self.troubles.iter().position(|trouble| trouble.goal == goal).unwrap_or_else(|| {
            let (why, stuck_for) = (Why::Found(Reason::TookNoTime), Duration::ZERO);
            let (retry_at, check_at, counted_to) = (now, now, now);
            with_room!(self.troubles).push(Trouble {
                goal,
                why,
                idle: true,
                announced: false,
                retry_at,
                retries: 0,
                check_at,
                checks: 0,
                stuck_for,
                counted_to,
                barren_windows: 0,
            });
            self.troubles.len() - 1
        });
        let trouble = &mut self.troubles[position];
        trouble.count_to(now);
        if let Some(reason) = reason {
            let idle = reason.is_idle();
            if idle {
                (trouble.stuck_for, trouble.barren_windows) = (Duration::ZERO, 0);
            }
            (trouble.why, trouble.idle) = (Why::Found(reason), idle);
        }
        trouble
    }

    #[inline]
    pub(super) fn forget_trouble(&mut self, goal: GoalIndex) {
        self.troubles.retain(|trouble| trouble.goal != goal);
    }

    /// Takes a goal out of the running until a fact that was read since `mark` changes, or for a growing delay.
    pub(super) fn block(&mut self, desk: &mut Desk, goal: GoalIndex, mark: usize, by: Time) {
        // Whatever stands in the way, it may do so no longer once something has become another kind.
        desk.beliefs.trace.borrow_mut().reads.push(census(desk.beliefs.view.here.settlement));
        let trouble = self.trouble(desk, goal, None);
        trouble.retry_at = by.min(desk.now() + retry_delay(trouble.retries));
        trouble.retries = trouble.retries.saturating_add(2);
        let (retry_at, is_news) = (trouble.retry_at, !trouble.idle && !trouble.announced);
        trouble.announced = !trouble.idle;
        if is_news {
            let why = trouble.why.clone();
            desk.happenings.push(Happening::Blocked { goal: self.id(goal), why });
        }
        self.review_by(retry_at);
        self.states[usize::from(goal)].blocked = true;
        self.watch(desk, mark, Watcher::Obstacle(goal));
    }

    #[inline]
    pub(super) fn progress(&mut self, goal: GoalIndex) {
        let state = &mut self.states[usize::from(goal)];
        (state.progressed, state.upsets) = (true, 0);
        if !(self.troubles.is_empty() && self.roles.is_empty() && self.efforts.is_empty()) {
            self.pass_on_progress(goal);
        }
    }

    #[inline(never)]
    fn pass_on_progress(&mut self, goal: GoalIndex) {
        if self.close_effort(goal) {
            self.forget_trouble(goal);
        }
        if let Some(passing) = self.role_progressed(goal) {
            self.progress(passing);
        }
    }

    #[inline]
    pub(super) fn setback(&self, goal: GoalId, means: Means, cast: &[ThingId]) -> Option<&Setback> {
        self.setbacks.iter().find(|setback| (setback.goal, setback.means, &setback.cast[..]) == (goal, means, cast))
    }

    pub(super) fn lift_setback(&mut self, goal: GoalId, means: Means, cast: &[ThingId]) {
        self.setbacks.retain(|setback| (setback.goal, setback.means, &setback.cast[..]) != (goal, means, cast));
    }

    /// Stops the delays of a goal's failed ways for the time since `since`, in which another has failed. Otherwise ways
    /// that are slow to fail, or to clean up, would be tried by turns and the rest never.
    pub(super) fn pause_setbacks(&mut self, goal: GoalId, since: Time, now: Time) {
        for setback in self.setbacks.iter_mut().filter(|it| it.goal == goal && it.failed && it.until > since) {
            setback.until = now + (setback.until - since).clamp(Duration::SECOND, retry_delay(setback.times));
        }
    }

    /// `setback.until` is the present, and becomes the end of the delay.
    pub(super) fn set_back(&mut self, mut setback: Setback) {
        setback.times =
            self.setback(setback.goal, setback.means, &setback.cast).map_or(0, |old| old.times.saturating_add(1));
        setback.until = setback.until + retry_delay(setback.times);
        self.lift_setback(setback.goal, setback.means, &setback.cast);
        with_room!(self.setbacks).push(setback);
    }

    /// The goals that have had no way forward through a day of being active, or in two windows running.
    pub fn stalled(&self, now: Time) -> impl Iterator<Item = &Trouble> {
        self.troubles.iter().filter(move |trouble| {
            let since =
                if self.states[usize::from(trouble.goal)].blocked { now - trouble.counted_to } else { Duration::ZERO };
            !trouble.idle && (trouble.stuck_for + since >= Duration::DAY || trouble.barren_windows >= 2)
        })
    }
}

impl Trouble {
    pub(super) fn count_to(&mut self, now: Time) {
        if !self.idle {
            self.stuck_for = self.stuck_for + (now - self.counted_to);
        }
        self.counted_to = now;
    }

    /// Puts off the next check on an old belief.
    pub(super) fn note_check(&mut self, now: Time) {
        self.check_at = now + CHECK_FIRST.doubled(self.checks, CHECK_MAX);
        self.checks = self.checks.saturating_add(1);
    }
}
