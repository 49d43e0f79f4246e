//! Which rules turn on the very tile where somebody stands, and so cannot be left to whole walks.
//!
//! Only what is waited for counts: a condition that may come to hold, or cease to, in the middle of a walk. What is
//! read once, at the moment of a choice, needs no more than that moment.

use crate::sensor::{Sensor, Shape};
use crate::{Activity, Candidates, Expr, Goal, GoalId, Rulebook, Step};

/// Whether an expression reads a distance, or what is in sight.
fn measures(expr: &Expr) -> bool {
    expr.contains(|node| matches!(node, Expr::Distance(_) | Expr::Sees(_) | Expr::Nearest(_)))
}

impl Rulebook {
    pub(crate) fn find_what_is_watchful(&mut self, goals_in_use: &[GoalId]) {
        for id in 0..self.activities.len() {
            self.activities[id].watchful = self.waits_on_whereabouts(&self.activities[id]);
        }
        for &id in goals_in_use {
            self.goals[id.index()].watchful = self.may_turn_on_a_step(self.goal(id));
        }
        self.spread_watchfulness_to_parents(goals_in_use);
        let sensors = &self.sensors;
        let turns = |&sensor: &usize| {
            let Sensor { shape, when, native, .. } = &sensors[sensor];
            matches!(shape, Shape::Cone(_)) || when.is_some() || native.is_some()
        };
        for kind in &mut self.kinds {
            kind.watchful = kind.sensors.iter().flatten().any(turns);
        }
        self.has_watchful = self.goals.iter().any(|goal| goal.watchful)
            || self.activities.iter().any(|activity| activity.watchful)
            || self.kinds.iter().any(|kind| kind.watchful);
        self.measures_everybody = self.norms_or_plots_measure();
    }

    fn may_turn_on_a_step(&self, goal: &Goal) -> bool {
        let mut offers = goal.served_by.iter().flat_map(|&activity| offer_of(self.activity(activity)));
        goal.conditions().any(|condition| self.is_glimpsed(&condition.expr))
            || offers.any(|expr| expr.contains(|node| matches!(node, Expr::Distance(_) | Expr::Sees(_))))
    }

    fn norms_or_plots_measure(&self) -> bool {
        let norms = self.roles_in_use().flat_map(|role| [&role.recruit, &role.leave_when, &role.when]);
        let hours = self.specialists.iter().filter(|specialist| specialist.in_use).map(|specialist| &specialist.when);
        let norms = norms.chain(hours).flatten().map(|condition| &*condition.expr);
        norms.chain(self.repertoire.conditions()).any(measures)
    }

    /// Whether a belief can be changed by a glimpse: it measures, or it ranges over those who walk.
    fn is_glimpsed(&self, expr: &Expr) -> bool {
        let walks = |node: &Expr| {
            matches!(node, Expr::Count(set)
                if self.kind(set.kind).family.iter().any(|&kind| self.kind(kind).acts))
        };
        measures(expr) || expr.contains(walks)
    }

    fn waits_on_whereabouts(&self, activity: &Activity) -> bool {
        let waits = |step: &Step| match step {
            Step::Follow { walks: true, .. } => true,
            Step::WaitUntil { condition, .. } | Step::Follow { until: Some(condition), .. } => {
                self.is_glimpsed(&condition.expr)
            }
            _ => false,
        };
        activity.all_steps().any(waits) || activity.maintain.iter().any(|condition| self.is_glimpsed(&condition.expr))
    }

    /// A goal is blocked, and waits, for as long as the sub-goal that its activity starts with does.
    fn spread_watchfulness_to_parents(&mut self, goals: &[GoalId]) {
        let inherits = |rules: &Self, id: GoalId| {
            let steps = rules.goal(id).served_by.iter().flat_map(|&activity| &rules.activity(activity).steps);
            !rules.goal(id).watchful && steps.flat_map(Step::sub_goals).any(|below| rules.goal(below).watchful)
        };
        while self.goals.iter().any(|goal| goal.watchful) {
            let parents: Vec<GoalId> = goals.iter().copied().filter(|&id| inherits(self, id)).collect();
            if parents.is_empty() {
                break;
            }
            parents.into_iter().for_each(|id| self.goals[id.index()].watchful = true);
        }
    }
}

/// The expressions that decide whether an activity is on offer.
fn offer_of(activity: &Activity) -> impl Iterator<Item = &Expr> {
    let selectors = activity.at.iter().chain(&activity.participants);
    let filters = selectors.clone().filter_map(|selector| selector.filter.as_ref());
    let chosen =
        selectors.filter_map(|it| if let Candidates::Exactly(expr) = &it.candidates { Some(expr) } else { None });
    filters.chain(&activity.when).chain(&activity.maintain).map(|condition| &*condition.expr).chain(chosen)
}
