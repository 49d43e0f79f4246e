//! Warnings of rules that go round: goals that wait for themselves, and roles that pass their actor back to themselves.

use std::collections::{HashSet, VecDeque};

use loci_rules::{GoalId, RoleId, Rulebook, Step};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::parse::{FINDINGS_MAX, Report};
use crate::source::document::Document;

pub fn warn(rules: &Rulebook, document: &Document, report: &Report) {
    let steps = |goal: GoalId| rules.goal(goal).served_by.iter().flat_map(|&activity| &rules.activity(activity).steps);
    let sub_goals: Vec<Vec<usize>> = (0..rules.goals.len())
        .map(|goal| steps(GoalId::at(goal)).flat_map(Step::sub_goals).map(GoalId::index).collect())
        .collect();
    let passed_to = |role: RoleId| {
        let own = rules.role(role).goals.iter().map(|goal| goal.index());
        let goals = own.flat_map(|goal| {
            reached_from(&sub_goals, goal, |_| true).into_iter().map(|(below, _)| below).chain([goal])
        });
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
        for cycle in cycles(&edges).take(FINDINGS_MAX) {
            let names: Vec<&str> = cycle.iter().map(|&member| tables[member].key.as_str()).collect();
            report.warn(tables[cycle[0]].key_span, format!("{fault}: {}", names.join(" > ")), Some(help.into()));
        }
    }
}

/// For each node that is the lowest of some cycle, the shortest such cycle, with that node at both ends.
fn cycles(edges: &[Vec<usize>]) -> impl Iterator<Item = Vec<usize>> {
    let pairs = (0..).zip(edges).flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to as u32)));
    let graph = DiGraph::<(), ()>::from_edges(pairs);
    let mut component = vec![usize::MAX; edges.len()];
    // Unlike Tarjan's, this search does not recurse.
    for (index, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        members.into_iter().for_each(|member| component[member.index()] = index);
    }
    let mut is_led_back_to = vec![false; edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        targets.iter().for_each(|&to| is_led_back_to[to] |= to <= from && component[to] == component[from]);
    }
    (0..edges.len()).filter(move |&start| is_led_back_to[start]).filter_map(move |start| {
        let reached = reached_from(edges, start, |node| node >= start && component[node] == component[start]);
        let (mut reached, mut cycle) = (reached.into_iter().rev(), vec![start]);
        while cycle.len() == 1 || cycle.last() != Some(&start) {
            cycle.push(reached.find(|(node, _)| Some(node) == cycle.last())?.1);
        }
        cycle.reverse();
        Some(cycle)
    })
}

/// All that edges lead to through `allowed` nodes, each with the node that it is reached from. The nearest come first,
/// and then the order is the one written, which decides between cycles of one length.
fn reached_from(edges: &[Vec<usize>], start: usize, allowed: impl Fn(usize) -> bool) -> Vec<(usize, usize)> {
    let (mut reached, mut seen, mut todo) = (Vec::new(), HashSet::new(), VecDeque::from([start]));
    while let Some(from) = todo.pop_front() {
        for &next in edges[from].iter().filter(|&&next| allowed(next) && seen.insert(next)) {
            reached.push((next, from));
            todo.push_back(next);
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cycle_is_found_once_at_its_lowest_member() {
        let edges = [vec![1], vec![3, 2], vec![1], vec![1, 4], vec![4], vec![0], vec![]];
        assert_eq!(cycles(&edges).collect::<Vec<_>>(), [vec![1, 3, 1], vec![4, 4]]);
    }

    #[test]
    fn a_very_long_cycle_needs_no_deep_stack() {
        let ring: Vec<_> = (0..100_000).map(|node| vec![(node + 1) % 100_000]).collect();
        assert_eq!(cycles(&ring).map(|cycle| cycle.len()).collect::<Vec<_>>(), [100_001]);
    }
}
