//! Warnings of rules that go round: goals that wait for themselves, and roles that pass their actor back to themselves.

use std::collections::VecDeque;

use loci_rules::{GoalId, RoleId, Rulebook, Step};

use crate::parse::{FINDINGS_MAX, Report};
use crate::source::document::Document;

pub fn warn(rules: &Rulebook, document: &Document, report: &Report) {
    let steps = |goal: GoalId| rules.goal(goal).served_by.iter().flat_map(|&activity| &rules.activity(activity).steps);
    let sub_goals: Vec<Vec<usize>> = (0..rules.goals.len())
        .map(|goal| steps(GoalId::at(goal)).flat_map(Step::sub_goals).map(GoalId::index).collect())
        .collect();
    let passed_to = |role: RoleId| {
        let own = rules.role(role).goals.iter().map(|goal| goal.index());
        let goals =
            own.flat_map(|goal| reached_from(&sub_goals, goal, 0).into_iter().map(|(below, _)| below).chain([goal]));
        let taken = goals.flat_map(|goal| steps(GoalId::at(goal)));
        taken
            .filter_map(|step| if let Step::Take { role, passes: true, .. } = step { Some(role.index()) } else { None })
            .collect()
    };
    let passes: Vec<Vec<usize>> = (0..rules.roles.len()).map(RoleId::at).map(passed_to).collect();
    for (table, edges, fault, help) in [
        (
            "goal",
            sub_goals,
            "a cycle of sub-goals",
            "it ends only if one of them stops being active; to go round, use `repeat` or `post`",
        ),
        (
            "role",
            passes,
            "a cycle of role-passing",
            "an actor cannot hold one role twice, so the last of these is always refused",
        ),
    ] {
        let tables = document.root.under(table);
        // Each cycle is reported once, at its first member.
        for cycle in (0..edges.len()).filter_map(|start| cycle_through(&edges, start)).take(FINDINGS_MAX) {
            let names: Vec<&str> = cycle.iter().map(|&member| tables[member].key.as_str()).collect();
            report.warn(tables[cycle[0]].key_span, format!("{fault}: {}", names.join(" > ")), Some(help.into()));
        }
    }
}

/// All from `least` up that edges lead to, nearest first, each with the node that it is reached from.
fn reached_from(edges: &[Vec<usize>], start: usize, least: usize) -> Vec<(usize, usize)> {
    let (mut reached, mut todo) = (Vec::new(), VecDeque::from([start]));
    let mut seen = vec![false; edges.len()];
    while let Some(from) = todo.pop_front() {
        for &next in edges[from].iter().filter(|&&next| next >= least && !std::mem::replace(&mut seen[next], true)) {
            reached.push((next, from));
            todo.push_back(next);
        }
    }
    reached
}

/// The shortest of those whose first member is `start`, with that at both ends.
fn cycle_through(edges: &[Vec<usize>], start: usize) -> Option<Vec<usize>> {
    let (mut reached, mut cycle) = (reached_from(edges, start, start).into_iter().rev(), vec![start]);
    while cycle.len() == 1 || cycle.last() != Some(&start) {
        cycle.push(reached.find(|(node, _)| Some(node) == cycle.last())?.1);
    }
    cycle.reverse();
    Some(cycle)
}
