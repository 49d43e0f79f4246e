//! Which rules turn on the very tile where somebody stands, and so cannot be left to whole walks.
//!
//! Only what is waited for counts: a condition that may come to hold, or cease to, in the middle of a walk. What is
//! read once, at the moment of a choice, needs no more than that moment.

use crate::model::sensor::{SensorRule, Shape};
use crate::{Activity, Expr, Goal, GoalId, Rulebook, Step};

/// Whether an expression reads a distance, or what is in sight.
fn measures(expr: &Expr) -> bool {
    expr.contains(|node| matches!(node, Expr::Distance(_) | Expr::Sees(_) | Expr::Nearest(_)))
}

pub(crate) fn find_what_is_watchful(rules: &mut Rulebook, goals_in_use: &[GoalId]) {
    for id in 0..rules.activities.len() {
        rules.activities[id].watchful = waits_on_whereabouts(rules, &rules.activities[id]);
        let follows = rules.activities[id].all_steps().any(|step| matches!(step, Step::Follow { walks: true, .. }));
        rules.activities[id].follows = follows;
    }
    for &id in goals_in_use {
        rules.goals[id.index()].watchful = may_turn_on_a_step(rules, rules.goal(id));
    }
    spread_watchfulness_to_parents(rules, goals_in_use);
    let sensors = &rules.sensors;
    let turns = |&sensor: &usize| {
        let SensorRule { shape, when, native, .. } = &sensors[sensor];
        matches!(shape, Shape::Cone(_)) || when.is_some() || native.is_some()
    };
    for kind in &mut rules.kinds {
        kind.watchful = kind.sensors.iter().flatten().any(turns);
    }
    rules.has_watchful = rules.goals.iter().any(|goal| goal.watchful)
        || rules.activities.iter().any(|activity| activity.watchful || activity.follows)
        || rules.kinds.iter().any(|kind| kind.watchful);
    rules.measures_everybody = norms_or_plots_measure(rules);
}

fn may_turn_on_a_step(rules: &Rulebook, goal: &Goal) -> bool {
    let mut offers = goal.served_by.iter().flat_map(|&activity| offer_of(rules.activity(activity)));
    goal.conditions().any(|condition| is_glimpsed(rules, &condition.expr))
        || offers.any(|expr| expr.contains(|node| matches!(node, Expr::Distance(_) | Expr::Sees(_))))
}

fn norms_or_plots_measure(rules: &Rulebook) -> bool {
    let norms = rules.roles_in_use().flat_map(|role| [&role.recruit, &role.leave_when, &role.when]);
    let hours = rules.specialists.iter().filter(|specialist| specialist.in_use).map(|specialist| &specialist.when);
    let norms = norms.chain(hours).flatten().map(|condition| &*condition.expr);
    norms.chain(rules.repertoire.conditions()).any(measures)
}

/// Whether a belief can be changed by a glimpse: it measures, or it ranges over those who walk, unless the actor
/// holds them.
fn is_glimpsed(rules: &Rulebook, expr: &Expr) -> bool {
    let walks = |node: &Expr| matches!(node, Expr::Count(set) | Expr::Sum(set) | Expr::Best(set) if !set.is_in_actor() && rules.kind(set.kind).family.iter().any(|&kind| rules.kind(kind).acts));
    measures(expr) || expr.contains(walks)
}

fn waits_on_whereabouts(rules: &Rulebook, activity: &Activity) -> bool {
    let waits = |step: &Step| match step {
        Step::WaitUntil { condition, .. } | Step::Follow { until: Some(condition), .. } => {
            is_glimpsed(rules, &condition.expr)
        }
        _ => false,
    };
    activity.all_steps().any(waits) || activity.maintain.iter().any(|condition| is_glimpsed(rules, &condition.expr))
}

/// A goal is blocked, and waits, for as long as the sub-goal that its activity starts with does.
fn spread_watchfulness_to_parents(rules: &mut Rulebook, goals: &[GoalId]) {
    let inherits = |rules: &Rulebook, id: GoalId| {
        let steps = rules.goal(id).served_by.iter().flat_map(|&activity| &rules.activity(activity).steps);
        !rules.goal(id).watchful && steps.flat_map(Step::sub_goals).any(|below| rules.goal(below).watchful)
    };
    while rules.goals.iter().any(|goal| goal.watchful) {
        let parents: Vec<GoalId> = goals.iter().copied().filter(|&id| inherits(rules, id)).collect();
        if parents.is_empty() {
            break;
        }
        parents.into_iter().for_each(|id| rules.goals[id.index()].watchful = true);
    }
}

/// The expressions that decide whether an activity is on offer.
fn offer_of(activity: &Activity) -> impl Iterator<Item = &Expr> {
    let selectors = activity.at.iter().chain(&activity.participants);
    let filters = selectors.clone().filter_map(|selector| selector.filter.as_ref());
    let chosen = selectors.filter_map(|selector| selector.candidates.expr());
    filters.chain(&activity.when).chain(&activity.maintain).map(|condition| &*condition.expr).chain(chosen)
}
