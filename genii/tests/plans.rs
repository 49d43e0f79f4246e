//! The shape of the AND/OR graph, and the mending of plans.

mod stage;

use loci_genii::graph::{Graph, Join};
use loci_genii::planner::{Aim, Arena};
use loci_genii::{Act, Op};
use loci_rules::{Fact, Key, PropId, ThingId};
use stage::{Stage, WORKSHOP};

fn built(stage: &Stage) -> Graph {
    stage.as_owner(|owner| Graph::of(owner, stage.goals.iter().copied(), &[]))
}

/// The interactions that the graph has a node for.
fn acts(stage: &Stage, graph: &Graph) -> Vec<String> {
    let name =
        |aim| if let Aim::Act(id, _) = aim { Some(stage.world.rules.interaction(id).name.clone()) } else { None };
    let mut acts: Vec<_> = graph.nodes().iter().filter_map(|node| name(node.aim)).collect();
    acts.sort();
    acts.dedup();
    acts
}

#[test]
fn a_sub_goal_that_two_goals_need_is_one_node() {
    let stage = Stage::new(WORKSHOP);
    let graph = built(&stage);
    let is_oil = |aim| matches!(aim, Aim::Goods { holder, good, .. } if holder == stage.actor && stage.world.rules.good(good) == "oil");
    let oil: Vec<_> = (0..).zip(graph.nodes()).filter(|(_, node)| is_oil(node.aim)).map(|(id, _)| id).collect();
    assert_eq!(oil.len(), 1);
    // Oiling the bench, and lighting each of the two lamps.
    assert_eq!(graph.nodes().iter().filter(|node| node.children.contains(&oil[0])).count(), 3);
}

#[test]
fn a_move_needs_the_conditions_on_its_route() {
    let stage = Stage::new(WORKSHOP);
    let graph = built(&stage);
    let doors_to = |name| {
        let thing = stage.world.atlas.find(name).unwrap();
        let walk = graph.nodes().iter().find(|node| matches!(node.aim, Aim::Move(to, _) if to == thing)).unwrap();
        assert_eq!(walk.join, Join::And);
        let owner = |&child: &u32| {
            if let Aim::Condition { with, .. } = graph.nodes()[child as usize].aim {
                with.cast(0)[0]
            } else {
                ThingId::NONE
            }
        };
        walk.children.iter().map(owner).map(|door| stage.world.atlas.name(door)).collect::<Vec<_>>()
    };
    assert_eq!([doors_to("cask"), doors_to("pick"), doors_to("bunker")], [vec!["strong_door"], vec!["door"], vec![]]);
}

#[test]
fn learning_of_a_lock_grows_the_graph() {
    let mut stage = Stage::new(WORKSHOP);
    assert!(!acts(&stage, &built(&stage)).contains(&"unlock".into()));
    let (door, mut memory) = (stage.world.atlas.find("strong_door").unwrap(), stage.memory.clone());
    let locked = stage.world.rules.props.iter().position(|prop| prop.name == "locked").unwrap();
    memory.learn(&stage.view(), Fact::new(door, Key::Prop(PropId::at(locked))), &stage.things[door.local()].state);
    stage.memory = memory;
    assert!(acts(&stage, &built(&stage)).contains(&"unlock".into()));
}

#[test]
fn a_condition_that_comes_to_hold_loses_its_branch() {
    let mut stage = Stage::new(WORKSHOP);
    assert!(acts(&stage, &built(&stage)).contains(&"shovel".into()));
    stage.flip("furnace", "hot");
    assert!(!acts(&stage, &built(&stage)).contains(&"shovel".into()));
}

fn deeds(stage: &Stage, plan: &[Op]) -> Vec<String> {
    let name = |op: &Op| match op.act {
        Act::Do { interaction, .. } => Some(format!(
            "{} {}",
            stage.world.rules.interaction(interaction).name,
            stage.world.atlas.name(op.cast()[0])
        )),
        _ => None,
    };
    plan.iter().filter_map(name).collect()
}

#[test]
fn a_mended_plan_drops_what_has_been_done_for_it_and_takes_up_what_has_been_undone() {
    let (mut stage, arena) = (Stage::new(WORKSHOP), &mut Arena::default());
    let mut plan = stage.plan(arena);
    for (thing, is_open) in [("door", true), ("chest", true), ("door", false), ("chest", false)] {
        stage.flip(thing, "opened");
        assert!(!stage.works(&plan, arena) && stage.mend(&mut plan, arena) && stage.works(&plan, arena), "{thing}");
        assert_eq!(deeds(&stage, &plan).contains(&format!("open {thing}")), !is_open);
        assert_eq!(deeds(&stage, &plan), deeds(&stage, &stage.plan(arena)));
    }
}

#[test]
fn a_plan_that_would_take_much_longer_is_made_anew() {
    let (mut stage, arena) = (Stage::new(WORKSHOP), &mut Arena::default());
    stage.flip("furnace", "hot");
    let mut plan = stage.plan(arena);
    stage.flip("furnace", "hot");
    assert!(!stage.works(&plan, arena) && !stage.mend(&mut plan, arena));
}
