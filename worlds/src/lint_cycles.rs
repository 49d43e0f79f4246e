//! Warnings of rules that go round: goals that wait for themselves, and roles that pass their actor back to themselves.

use std::collections::{BTreeSet, VecDeque};

use loci_rules::{GoalId, RoleId, Rulebook, Step};

use crate::document::Document;
use crate::problem::Report;

pub fn warn(rules: &Rulebook, document: &Document, report: &Report) {
    let steps = |goal: GoalId| rules.goal(goal).served_by.iter().flat_map(|&activity| &rules.activity(activity).steps);
    let sub_goals: Vec<Vec<usize>> = (0..rules.goals.len())
        .map(|goal| steps(GoalId::at(goal)).flat_map(Step::sub_goals).map(GoalId::index).collect())
        .collect();
    let passed_to = |role: RoleId| {
        let own = rules.role(role).goals.iter().map(|goal| goal.index());
        let goals =
            own.flat_map(|goal| reached_from(&sub_goals, goal).into_iter().map(|(below, _)| below).chain([goal]));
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
        for cycle in (0..edges.len())
            .filter_map(|start| cycle_through(&edges, start))
            .filter(|cycle| cycle.iter().min() == cycle.first())
        {
            let names: Vec<&str> = cycle.iter().map(|&member| tables[member].key.as_str()).collect();
            report.warn(tables[cycle[0]].key_span, format!("{fault}: {}", names.join(" > ")), Some(help.into()));
        }
    }
}

/// All that edges lead to, nearest first, each with the node that it is reached from.
fn reached_from(edges: &[Vec<usize>], start: usize) -> Vec<(usize, usize)> {
    let (mut reached, mut todo) = (Vec::new(), VecDeque::from([start]));
    let mut seen = BTreeSet::new();
    while let Some(from) = todo.pop_front() {
        for &next in edges[from].iter().filter(|&&next| seen.insert(next)) {
            reached.push((next, from));
            todo.push_back(next);
        }
    }
    reached
}

/// The shortest, with `start` at both ends.
fn cycle_through(edges: &[Vec<usize>], start: usize) -> Option<Vec<usize>> {
    let (reached, mut cycle) = (reached_from(edges, start), vec![start]);
    while cycle.len() == 1 || cycle[0] != start {
        cycle.insert(0, reached.iter().find(|(node, _)| *node == cycle[0])?.1);
    }
    Some(cycle)
}
