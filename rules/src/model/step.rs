//! The steps that activities are made of.

use crate::{Condition, DurationRange, Expr, GoalId, InteractionId, KindId, Reach, RoleId};

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Given(Expr),
    AnyOf(KindId),
    Any,
}

/// How an activity ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    Failed,
    Interrupted,
}

/// What an `if` asks.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Holds(Condition),
    Chance(Expr),
    /// Only a clean-up can ask this.
    Ended(Outcome),
}

#[derive(Clone, Debug, PartialEq)]
#[repr(u8)]
pub enum Step {
    Do {
        interaction: InteractionId,
        target: Target,
        /// The first of its further participants. The planner chooses the rest.
        with: Box<[Expr]>,
    },
    Achieve(Condition),
    Look,
    Go {
        to: Expr,
        reach: Reach,
    },
    /// `walks` says that the leader may be an actor. With `until`, running out of time is failing.
    Follow {
        leader: Expr,
        reach: Reach,
        walks: bool,
        until: Option<Condition>,
        limit: DurationRange,
    },
    Wait(DurationRange),
    /// `fails` says that running out of time is failing.
    WaitUntil {
        condition: Condition,
        limit: DurationRange,
        fails: bool,
    },
    Goal(GoalId),
    /// One of these sub-goals, each with the activity's advice on it.
    Choose(Vec<(GoalId, Option<Expr>)>),
    Post(GoalId),
    Drop(GoalId),
    /// An `if` is laid out flat: this passes over the steps of its `then`, and a `Skip` over those of its `else`.
    Unless {
        test: Test,
        skip: u16,
    },
    Skip(u16),
    /// The first step of an activity with a `cast`.
    Gather,
    Meet,
    /// A role that the actor `passes` to outlives the activity. One that it joins lasts for the round.
    Take {
        role: RoleId,
        site: Expr,
        passes: bool,
    },
    Leave(RoleId),
}

impl Step {
    /// Whether the planner sees to it. A plan stops at any other step, which the genius takes when it gets there.
    #[inline]
    pub fn is_planned(&self) -> bool {
        matches!(self, Self::Do { .. } | Self::Achieve(_) | Self::Look | Self::Go { .. })
    }

    /// The goals that it may wait for.
    pub fn sub_goals(&self) -> Vec<GoalId> {
        match self {
            Self::Goal(goal) => vec![*goal],
            Self::Choose(goals) => goals.iter().map(|(goal, _)| *goal).collect(),
            _ => Vec::new(),
        }
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Achieve(condition)
            | Self::WaitUntil { condition, .. }
            | Self::Unless { test: Test::Holds(condition), .. } => vec![&condition.expr],
            Self::Do { target: Target::Given(expr), with, .. } => [expr].into_iter().chain(with).collect(),
            Self::Do { with, .. } => with.iter().collect(),
            Self::Go { to: expr, .. }
            | Self::Unless { test: Test::Chance(expr), .. }
            | Self::Take { site: expr, .. } => vec![expr],
            Self::Follow { leader, until, .. } => until.iter().map(|until| &*until.expr).chain([leader]).collect(),
            Self::Choose(goals) => goals.iter().filter_map(|(_, advice)| advice.as_ref()).collect(),
            _ => Vec::new(),
        }
    }
}
