//! The graph that explains a mind agrees with what that mind is doing.

use genius_loci::{Explanation, Query, Simulation, Source};

use crate::story::{load, span, valley};

/// For each node, whether it leads anywhere but to dead ends.
fn open_nodes(why: &Explanation) -> Vec<bool> {
    let mut is_open = vec![true; why.graph.len()];
    let is_shut = |id: usize, is_open: &[bool]| {
        let mut children = why.graph[id].children.iter().map(|&child| is_open[child]);
        if why.graph[id].needs == "any" { !children.any(|it| it) } else { !children.all(|it| it) }
    };
    while let Some(shut) = (0..is_open.len()).rev().find(|&id| is_open[id] && is_shut(id, &is_open)) {
        is_open[shut] = false;
    }
    is_open
}

fn assert_graph_agrees(why: &Explanation) {
    let is_open = open_nodes(why);
    let named = |name: &str| {
        let is_named = move |&id: &usize| {
            let mut words = why.graph[id].label.split(' ');
            matches!(words.next(), Some("goal" | "activity")) && words.next() == Some(name)
        };
        (0..why.graph.len()).filter(is_named).collect::<Vec<_>>()
    };
    for name in why.doing.iter().filter(|_| why.bound_for.is_none()).take(2) {
        assert!(named(name).iter().any(|&id| why.graph[id].in_hand && is_open[id]), "{name} is under way:\n{why}");
    }
    for way in &why.alternatives {
        for name in way.activity.iter().chain([&way.goal]) {
            assert!(named(name).iter().any(|&id| is_open[id]), "{name} has a score:\n{why}");
        }
        assert!(!why.to_string().contains(&format!("goal {} (no way)", way.goal)), "{why}");
    }
}

#[test]
fn what_is_under_way_or_has_a_score_is_in_the_graph_and_has_a_way() {
    for (source, step) in [(valley(2), 3), (Source::built_in("harbour"), 3), (Source::built_in("march"), 11)] {
        let mut simulation = Simulation::new(&load(source), 1);
        for round in 0..18 {
            simulation.advance(span("97m")).unwrap();
            let actors = simulation.select(&Query::all().actors()).unwrap();
            for &actor in actors.iter().skip(round % step).step_by(step) {
                assert_graph_agrees(&simulation.why(actor).unwrap());
            }
        }
    }
}

#[test]
fn a_goal_that_is_blocked_still_has_no_way() {
    let mut simulation = Simulation::new(&load(valley(1)), 1);
    simulation.apply("remove village-1/shop/oven").unwrap();
    simulation.advance(span("3h")).unwrap();
    let why = simulation.why("village-1/tereza").unwrap();
    let goal = why.graph.iter().position(|node| node.label == "goal make_bread").unwrap();
    assert!(!open_nodes(&why)[goal] && why.to_string().contains("(no way)"), "{why}");
}
