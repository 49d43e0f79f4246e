//! Goals that have no way forward, and ways that have failed: why, and when they are tried again.

use loci_rules::expr::Cast;
use loci_rules::{Duration, GoalId, Lasting, Reason, ThingId, Time, trim};

use super::means::Means;
use super::{GoalIndex, Goals, Watcher};
use crate::beliefs::census;
use crate::thought::{Report, ThinkContext, Why};

/// The first delay before a failure is tried again. It doubles each time, up to the second.
const RETRY_FIRST: Duration = Duration::MINUTE;
const RETRY_MAX: Duration = Duration(2 * Duration::HOUR.0);
/// The same for going to see whether an old belief that stands in the way still holds.
pub const CHECK_FIRST: Duration = Duration(30 * Duration::MINUTE.0);
const CHECK_MAX: Duration = Duration(8 * Duration::HOUR.0);

pub fn retry_delay(times: u8) -> Duration {
    RETRY_FIRST.doubled(times, RETRY_MAX)
}

/// A goal that has failed or been blocked since it last made progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blockage {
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
    /// `NEVER` until it is tried.
    pub counted_to: Time,
    /// The `during` windows in a row that have closed without progress.
    pub barren_windows: u8,
}

/// One way to a goal that failed, or took no time, and is left alone for a while.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cooldown {
    pub under: GoalIndex,
    pub goal: GoalId,
    pub means: Means,
    pub cast: Cast,
    pub until: Time,
    pub times: u8,
    pub failed: bool,
}

impl Cooldown {
    /// Whether it would still lengthen the next delay. One that did not fail only keeps a way from going round in no time.
    #[inline]
    pub fn is_remembered(&self, now: Time) -> bool {
        now - self.until < if self.failed { Duration::DAY } else { RETRY_MAX }
    }
}

impl Goals {
    /// Records that a goal met with no way forward.
    pub fn blockage(&mut self, cx: &ThinkContext, goal: GoalIndex, reason: Option<Reason>) -> &mut Blockage {
        let now = cx.now();
        let position = self.blockages.iter().position(|blockage| blockage.goal == goal).unwrap_or_else(|| {
            let (why, stuck_for) = (Why::Found(Reason::TookNoTime), Duration::ZERO);
            let (retry_at, check_at, counted_to) = (now, now, now);
            self.blockages.with_room().push(Blockage {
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
            self.blockages.len() - 1
        });
        let blockage = &mut self.blockages[position];
        blockage.count_to(now);
        if let Some(reason) = reason {
            let idle = reason.is_idle();
            if idle {
                (blockage.stuck_for, blockage.barren_windows) = (Duration::ZERO, 0);
            }
            (blockage.why, blockage.idle) = (Why::Found(reason), idle);
        }
        blockage
    }

    #[inline]
    pub fn forget_blockage(&mut self, goal: GoalIndex) {
        self.blockages.retain(|blockage| blockage.goal != goal);
        trim(&mut self.blockages);
    }

    /// Takes a goal out of the running until a fact that was read since `mark` changes, or for a growing delay.
    pub fn block(&mut self, cx: &mut ThinkContext, goal: GoalIndex, mark: usize, by: Time) {
        // Whatever stands in the way, it may do so no longer once something has become another kind.
        cx.beliefs.trace.borrow_mut().reads.push(census(cx.beliefs.view.here.settlement));
        let blockage = self.blockage(cx, goal, None);
        blockage.retry_at = by.min(cx.now() + retry_delay(blockage.retries));
        blockage.retries = blockage.retries.saturating_add(2);
        let (retry_at, is_news) = (blockage.retry_at, !blockage.idle && !blockage.announced);
        blockage.announced = !blockage.idle;
        if is_news {
            let why = blockage.why.clone();
            cx.reports.push(Report::Blocked { goal: self.id(goal), why });
        }
        self.review_by(retry_at);
        self.state_mut(goal).set_blocked(true);
        self.watch(cx, mark, Watcher::Obstacle(goal));
    }

    #[inline]
    pub fn progress(&mut self, goal: GoalIndex) {
        let state = self.state_mut(goal);
        *state = state.with_progressed(true).with_upsets(0);
        if !(self.blockages.is_empty() && self.roles.is_empty() && self.efforts.is_empty()) {
            self.pass_on_progress(goal);
        }
    }

    #[inline(never)]
    fn pass_on_progress(&mut self, goal: GoalIndex) {
        if self.close_effort(goal) {
            self.forget_blockage(goal);
        }
        if let Some(passing) = self.role_progressed(goal) {
            self.progress(passing);
        }
    }

    #[inline]
    pub fn cooldown(&self, goal: GoalId, means: Means, cast: &[ThingId]) -> Option<&Cooldown> {
        self.cooldowns
            .iter()
            .find(|cooldown| (cooldown.goal, cooldown.means, &cooldown.cast[..]) == (goal, means, cast))
    }

    pub fn lift_cooldown(&mut self, goal: GoalId, means: Means, cast: &[ThingId]) {
        self.cooldowns.retain(|cooldown| (cooldown.goal, cooldown.means, &cooldown.cast[..]) != (goal, means, cast));
    }

    /// Stops the delays of a goal's failed ways for the time since `since`, in which another has failed. Otherwise ways
    /// that are slow to fail, or to clean up, would be tried by turns and the rest never.
    pub fn pause_cooldowns(&mut self, goal: GoalId, since: Time, now: Time) {
        for cooldown in self.cooldowns.iter_mut().filter(|it| it.goal == goal && it.failed && it.until > since) {
            cooldown.until = now + (cooldown.until - since).clamp(Duration::SECOND, retry_delay(cooldown.times));
        }
    }

    /// `cooldown.until` is the present, and becomes the end of the delay.
    pub fn cool_down(&mut self, mut cooldown: Cooldown) {
        cooldown.times =
            self.cooldown(cooldown.goal, cooldown.means, &cooldown.cast).map_or(0, |old| old.times.saturating_add(1));
        cooldown.until = cooldown.until + retry_delay(cooldown.times);
        self.lift_cooldown(cooldown.goal, cooldown.means, &cooldown.cast);
        self.cooldowns.with_room().push(cooldown);
    }
}

impl Blockage {
    /// Whether its goal has been tried since it last became active. One that is only outranked is not stuck.
    pub fn is_tried(&self) -> bool {
        self.counted_to != Time::NEVER
    }

    pub fn stuck_by(&self, now: Time) -> Duration {
        self.stuck_for + if self.is_tried() && !self.idle { now - self.counted_to } else { Duration::ZERO }
    }

    pub fn count_to(&mut self, now: Time) {
        (self.stuck_for, self.counted_to) = (self.stuck_by(now), now);
    }

    /// Puts off the next check on an old belief.
    pub fn note_check(&mut self, now: Time) {
        self.check_at = now + CHECK_FIRST.doubled(self.checks, CHECK_MAX);
        self.checks = self.checks.saturating_add(1);
    }
}
