//! What a goal is pursued by.

use loci_rules::{Activity, ActivityId, GoalId, Rulebook, Step};

use crate::beliefs::Account;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Means {
    Activity(ActivityId),
    /// The goal's own `want` or `do`.
    OwnStep,
    /// A walk to find something out, which is no way to the goal in itself.
    Errand,
}

impl Means {
    /// What work on it is charged to.
    #[inline]
    pub fn account(self, goal: GoalId) -> Account {
        if let Self::Activity(id) = self { Account::Activity(id) } else { Account::Goal(goal) }
    }

    #[inline]
    pub fn activity(self, rules: &Rulebook) -> Option<&Activity> {
        if let Self::Activity(id) = self { Some(rules.activity(id)) } else { None }
    }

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
