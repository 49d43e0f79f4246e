//! The AND/OR graph: its shape, and that repairing it is the same as building it afresh.

mod stage;

use loci_genii::graph::{Graph, Join};
use loci_genii::planner::Aim;
use loci_genii::planner::Arena;
use loci_rules::state::Changed;
use loci_rules::{Duration, Fact, Geography, GoodId, Key, Location, Place, PropId, Reserve, Spot, ThingId, ValueType};
use proptest::prelude::*;
use stage::{Stage, WORKSHOP};

fn built(stage: &Stage) -> Graph {
    let mut graph = Graph::default();
    stage.repair(&mut graph);
    graph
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
fn learning_of_a_lock_grows_only_that_part_of_the_graph() {
    let mut stage = Stage::new(WORKSHOP);
    let mut graph = built(&stage);
    let before = graph.nodes().len();
    assert_eq!(stage.repair(&mut graph), 0);
    assert!(!acts(&stage, &graph).contains(&"unlock".into()));
    let (door, mut memory) = (stage.world.atlas.find("strong_door").unwrap(), stage.memory.clone());
    let locked = stage.world.rules.props.iter().position(|prop| prop.name == "locked").unwrap();
    memory.learn(&stage.view(), Fact::new(door, Key::Prop(PropId::at(locked))), &stage.states[door.local()]);
    stage.memory = memory;
    let expanded = stage.repair(&mut graph);

    assert!(acts(&stage, &graph).contains(&"unlock".into()));
    assert!(expanded * 5 <= before, "{expanded} of {before} nodes were expanded");
}

#[test]
fn a_condition_that_comes_to_hold_loses_its_branch() {
    let mut stage = Stage::new(WORKSHOP);
    let mut graph = built(&stage);
    assert!(acts(&stage, &graph).contains(&"shovel".into()));
    stage.flip("furnace", "hot");
    // The condition itself, and the `stoke` that sets the prop.
    assert_eq!(stage.repair(&mut graph), 2);
    assert!(!acts(&stage, &graph).contains(&"shovel".into()));
}

/// Changes the truth or what is perceived of it. `a` and `b` choose among the things and the values.
fn disturb(stage: &mut Stage, how: u8, a: usize, b: usize) {
    let (count, home, rules) = (stage.states.len(), stage.actor.home(), &stage.world.rules);
    let (thing, other) = (ThingId::new(home, 1 + a % (count - 1)), ThingId::new(home, 1 + b % (count - 1)));
    let (layout, state) = (stage.world.atlas.layout(home), &mut stage.states[thing.local()]);
    let floor = layout.floor_at(Spot(0));
    let tile = (0..layout.spot_count())
        .map(Spot::at)
        .filter(|&spot| floor.grid.neighbours(floor.tile(spot)).next().is_some())
        .cycle()
        .nth(b % 500);
    let somewhere = Place::At(Location { settlement: home, spot: tile.unwrap() });
    let (kind, good) = (rules.kind(stage.world.atlas.kind_of(thing)), GoodId::at(b % rules.goods.len()));
    let is_item = kind.moves && thing != stage.actor;
    match how {
        0 | 1 => {
            let truths: Vec<_> =
                kind.props.iter().filter(|spec| rules.prop(spec.id).value_type == ValueType::Truth).collect();
            truths
                .get(b % truths.len().max(1))
                .into_iter()
                .for_each(|spec| state.write(spec, 1.0 - state.read(spec).value, stage.now));
        }
        2 => state.set_stock(good, (b / 7 % 4) as u64),
        3 => stage.states[stage.actor.local()].set_stock(good, (a % 3) as u64),
        4 if is_item => state.place = [somewhere, Place::In(stage.actor), Place::Gone, Place::Unknown][b % 4],
        5 if is_item && !rules.kind(stage.world.atlas.kind_of(other)).moves => state.place = Place::In(other),
        6 => stage.states[stage.actor.local()].place = somewhere,
        7 => stage.in_view[thing.local()] ^= thing != stage.actor,
        8 => {
            let (mut memory, state) = (stage.memory.clone(), &stage.states[thing.local()]);
            memory.observe(&stage.view(), thing, state, Changed::ALL, &mut Vec::new());
            kind.props
                .iter()
                .for_each(|spec| _ = memory.learn(&stage.view(), Fact::new(thing, Key::Prop(spec.id)), state));
            stage.memory = memory;
        }
        9 => stage.claims = vec![(thing, [Reserve::Goods(good), Reserve::Slot, Reserve::Whole][a % 3]); b % 12],
        10 => {
            let all = &rules.persona(stage.world.atlas.declaration(stage.actor).persona.unwrap()).goals;
            stage.goals = all[a % 2..].to_vec();
        }
        _ => stage.now = stage.now + Duration::HOUR,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::with_cases(96) })]

    #[test]
    fn a_repaired_graph_equals_one_built_afresh_and_changes_no_plan(
        knows in prop::sample::select(vec!["home", "nothing"]),
        events in prop::collection::vec((0..12u8, 0..10_000usize, 0..10_000usize), 1..60),
    ) {
        let mut stage = Stage::new(&WORKSHOP.replace("[kind.smith]", &format!("[kind.smith]\nknows = \"{knows}\"")));
        let (mut graph, mut arena) = (built(&stage), Arena::default());
        for (how, a, b) in events {
            disturb(&mut stage, how, a, b);
            stage.repair(&mut graph);
            prop_assert_eq!(graph.shape(), built(&stage).shape());
            prop_assert_eq!(stage.plan(Some(&mut graph), &mut arena), stage.plan(None, &mut arena));
        }
    }
}
