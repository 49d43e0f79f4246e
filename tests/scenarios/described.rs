//! Filters, queries and places from plain data, and observers that follow cameras.

use genius_loci::{Command, Filter, Place, Query, Recall, Simulation, Source, Topic, Viewpoint, Viewpoints};
use serde_json::{from_value, json};

use crate::story::{load, span};

fn inn() -> Simulation {
    Simulation::new(&load(Source::built_in("inn")), 1)
}

#[test]
fn plain_data_makes_what_the_builders_do() {
    let simulation = inn();
    let ada = simulation.thing("ada").unwrap();
    let filter =
        json!({"topics": ["did", "role_taken"], "about": ada.id().to_bits(), "in_settlement": "pub", "named": "sup"});
    let built = Filter::topics([Topic::Did, Topic::RoleTaken]).about(ada.id()).in_settlement("pub").named("sup");
    assert_eq!(
        (from_value::<Filter>(filter).unwrap(), from_value::<Filter>(json!({})).unwrap()),
        (built, Filter::all())
    );

    let query = json!({"inside": "pub", "kind": "person", "matching": "true", "actors": true, "expanded": true,
        "near": {"area": "pub", "point": [1, 0, 2.5]}, "within": 3});
    let built = Query::all().inside("pub").of_kind("person").matching("true").actors().expanded();
    assert_eq!(from_value::<Query>(query).unwrap(), built.near(Place::near("pub", [1.0, 0.0, 2.5]), 3.0));

    let recall = json!({"between_ms": [0, 60_000], "inside": "pub", "about": "ben", "news": true});
    let built = Recall::all().between(span("0s"), span("1m")).inside("pub").about("ben").news();
    assert_eq!(from_value::<Recall>(recall).unwrap(), built);

    let position = ada.position().unwrap();
    assert_eq!(from_value::<Place>(json!(position)).unwrap(), Place::from(&position));
}

#[test]
fn a_mistake_in_plain_data_is_named() {
    let told = |query| from_value::<Query>(query).unwrap_err().to_string();
    assert!(told(json!({"knid": "seat"})).contains("unknown field `knid`"));
    assert!(told(json!({"near": "pub"})).contains("go together"));
    assert!(told(json!({"inside": 1.5})).contains("expected a name or an id, found 1.5"));
    assert!(from_value::<Filter>(json!({"topics": ["done"]})).unwrap_err().to_string().contains("`done`"));
}

#[test]
fn viewpoints_replace_a_saves_observers_and_then_give_only_the_commands_that_change_something() {
    let mut simulation = inn();
    simulation.observe("loft").unwrap();
    let mut viewpoints = Viewpoints::found_in(&simulation);
    let mut look_from = |anchors: &[(&str, &str)]| {
        simulation.record_commands(true);
        let wanted = anchors.iter().map(|&(area, anchor)| Viewpoint::new(&simulation, Place::anchor(area, anchor), 1));
        viewpoints.move_to(wanted.flatten().collect(), |command| simulation.submit(command).is_ok());
        let journal = simulation.journal().unwrap();
        (
            journal.lines().map(|line| line.split(' ').nth(1).unwrap()).collect::<Vec<_>>().join(" "),
            simulation.observers(),
        )
    };
    assert_eq!(
        look_from(&[("pub", "bar"), ("pub", "tap")]),
        ("observe observe leave wait".into(), vec!["pub".into(); 2])
    );
    assert_eq!(look_from(&[("pub", "tap"), ("pub", "bar")]).0, "wait");
    assert_eq!(
        look_from(&[("pub", "bar"), ("yard", "nowhere")]),
        ("observe leave leave wait".into(), vec!["pub".into()])
    );
    assert_eq!(look_from(&[]), ("leave wait".into(), vec![]));
}

#[test]
fn a_bare_point_is_a_place_whose_journal_replays_and_whose_sway_moves_no_viewpoint() {
    let (mut simulation, point) = (inn(), |point| from_value::<Place>(json!(point)).unwrap());
    simulation.record_commands(true);
    simulation.submit(Command::teleport("ada", point([7.0, 0.5, -8.0]))).unwrap();
    assert_eq!(simulation.journal().unwrap(), "0s teleport ada to yard at stable\n0s wait\n");
    assert_eq!(simulation.locate(point([7.0, 0.5, -8.0])).ok(), simulation.thing("ada").unwrap().position());

    let [one, swayed, moved] = [2.9, 3.2, 5.0].map(|x| Viewpoint::new(&simulation, point([x, 0.0, 5.0]), 3).unwrap());
    assert!(one == swayed && one != moved);
    assert!(Viewpoint::new(&simulation, Place::anchor("pub", "roof"), 0).is_err());
}
