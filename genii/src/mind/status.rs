//! What can be read of a mind from outside.

use loci_rules::{ActivityId, Duration, Fact, GoalId, Location, PropId, RoleId, Rulebook, ThingId, Time};

use super::genius::Genius;
use crate::activities::{Signal, Stack};
use crate::goals::{Blockage, Goals, Means};
use crate::thought::{Membership, Why};

#[derive(Clone, Copy)]
pub struct Status<'a> {
    goals: &'a Goals,
    stack: &'a Stack,
}

/// A goal that has no way forward.
#[derive(Clone, Copy, Debug)]
pub struct BlockedGoal<'a> {
    pub goal: GoalId,
    pub why: &'a Why,
    /// It is waiting for something to change at present. If there is merely nothing to do, it is `idle`.
    pub waits: bool,
    pub idle: bool,
    /// It has had none through a day of being active, or in two windows running.
    pub stalled: bool,
    /// It is not active at present, and had been reported as blocked when it last was.
    pub resting: bool,
    /// For how long it has been active without a way forward.
    pub stuck_for: Duration,
}

/// An actor's part in a company.
#[derive(Clone, Copy, Debug)]
pub struct Turnout {
    /// Tells this round from all others of the actor's.
    pub round: u64,
    pub waits: bool,
}

impl<'a> Status<'a> {
    #[inline]
    pub(super) fn of(Genius { goals, stack }: &'a Genius) -> Self {
        Self { goals, stack }
    }

    /// When time alone next calls for a thought.
    #[inline]
    pub fn next_thought(self) -> Time {
        self.goals.review_at
    }

    /// The goals under way, each with its means, outermost first. Those that are cleaning up are among them.
    #[inline]
    pub fn doing(self) -> impl Iterator<Item = (GoalId, Means)> {
        self.stack.all().map(|frame| (frame.goal, frame.means))
    }

    /// Whether anything is under way that is not just cleaning up.
    pub fn is_busy(self) -> bool {
        !self.stack.is_empty()
    }

    /// The innermost that is under way.
    #[inline]
    pub fn activity(self) -> Option<ActivityId> {
        self.stack.activity()
    }

    /// The sites and participants of all that is under way, and some `NONE`s.
    #[inline]
    pub fn participants(self) -> impl Iterator<Item = ThingId> {
        self.stack.all().flat_map(|frame| &frame.cast).copied()
    }

    /// Coming near one of these, it weighs its goals again.
    #[inline]
    pub fn lures(self) -> &'a [Location] {
        &self.stack.lures
    }

    /// The facts whose change it must be told of.
    pub fn watched(self) -> impl Iterator<Item = Fact> {
        self.goals.watches.iter().map(|watch| watch.fact)
    }

    #[inline]
    pub fn watches(self, fact: Fact) -> bool {
        !self.goals.watches_on(fact).is_empty()
    }

    /// Whether any of its rules is waiting on where somebody stands.
    pub fn is_watchful(self, rules: &Rulebook, now: Time, is_in_step: bool) -> bool {
        let waits = |index| {
            let goal = rules.goal(self.goals.id(index));
            goal.watchful && self.goals.has(index) && goal.during.is_none_or(|it| it.phase(rules.clock(now)).open)
        };
        (0..).zip(&self.goals.entries).any(|(index, entry)| entry.state.may_watch() && waits(index))
            || self
                .stack
                .all()
                .any(|frame| frame.activity(rules).is_some_and(|it| it.watchful || it.follows && !is_in_step))
    }

    /// When the time of the step in hand is up, if it has any.
    pub fn wait_ends(self) -> Option<Time> {
        self.stack.in_hand()?.wait_ends
    }

    /// In the order in which they were taken.
    pub fn roles(self) -> impl Iterator<Item = Membership> {
        self.goals.roles.iter().map(|held| held.membership)
    }

    #[inline]
    pub fn role(self, role: RoleId) -> Option<Membership> {
        self.goals.held(role).map(|held| held.membership)
    }

    /// It keeps such a role only until it has cleaned up.
    pub fn is_leaving(self, role: RoleId) -> bool {
        self.goals.held(role).is_some_and(|held| held.dismissed)
    }

    /// The activity that has asked for a role or a cast, with its site, if it is still there to hear the answer.
    pub fn asking(self) -> Option<(Means, ThingId)> {
        self.stack.frames.last().filter(|frame| frame.signal == Signal::Asked).map(|frame| (frame.means, frame.cast[0]))
    }

    pub fn is_in_a_company(self) -> bool {
        self.stack.all().any(|frame| frame.company.is_some())
    }

    pub fn in_company(self, company: u32) -> Option<Turnout> {
        let frame = self.stack.frames.iter().find(|frame| frame.company == Some(company))?;
        let round = u64::from(frame.instance) << 32 | u64::from(frame.round);
        Some(Turnout { round, waits: frame.signal == Signal::Asked })
    }

    pub fn blocked(self, now: Time) -> impl Iterator<Item = BlockedGoal<'a>> {
        self.goals.blockages.iter().map(move |blockage @ &Blockage { goal, ref why, idle, .. }| {
            let waits = self.goals.state(goal).blocked();
            let stuck_for = blockage.stuck_for + if waits { now - blockage.counted_to } else { Duration::ZERO };
            let stalled = !idle && (stuck_for >= Duration::DAY || blockage.barren_windows >= 2);
            let resting = blockage.announced && !self.goals.state(goal).active();
            BlockedGoal { goal: self.goals.id(goal), why, waits, idle, stalled, resting, stuck_for }
        })
    }

    /// The prop of each of its goals that others can help with, and how it stands: 0 content, 1 pursuing it, 2 blocked.
    pub fn needs(self, rules: &Rulebook) -> impl Iterator<Item = (PropId, u8)> {
        let goals = self.goals;
        goals.indices().filter_map(move |own| {
            let need = rules.goal(goals.id(own)).need?;
            let wanted = goals.indices().filter(|&it| goals.id(it) == goals.id(own) && goals.state(it).is_wanted());
            let is_blocked = |index| goals.blockages.iter().any(|blockage| blockage.goal == index && !blockage.idle);
            Some((need, wanted.map(|index| 1 + u8::from(is_blocked(index))).max().unwrap_or(0)))
        })
    }
}
