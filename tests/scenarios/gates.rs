//! A gate has its tile to itself, in every instance of a prefab.

use genius_loci::Source;

use crate::story::{load, mistakes};

const FORT: &str = r#"
prefab = {}
area.court.map = "g.e"
area.cellar.map = "e.."
thing.gate = { kind = "gate", in = "court", at = "g" }
path = [{ from = { area = "court", at = "e" }, to = { area = "cellar", at = "e" }, takes = "5s" }]
"#;

fn forts(more: &str) -> Source {
    let world = r#"
        kind.gate = { props.open = false, passable = "self.open" }
        area.camp = {}
        area.fort = { prefab = "fort.toml", count = 4 }
    "#;
    Source::files([("world.toml", format!("{world}\n{more}").as_str()), ("fort.toml", FORT)])
}

fn road_to(area: &str) -> String {
    format!("path = [{{ from = 'camp', to = {{ area = '{area}', at = [0, 0] }}, takes = '1h' }}]")
}

#[track_caller]
fn assert_refused(more: &str, mentions: &str) {
    let found = mistakes(forts(more).load());
    assert!(found.len() == 1 && found[0].to_string().contains(mentions), "{found:#?}");
}

#[test]
fn no_road_ends_on_the_gate_of_any_instance() {
    assert_refused(&road_to("fort-4/court"), "a path cannot end on a thing with `passable`");
    load(forts(&road_to("fort-4/cellar")));
}

#[test]
fn a_second_gate_on_a_tile_is_found_in_the_one_instance_that_has_it() {
    let gate_in = |area| format!("thing.bars = {{ kind = 'gate', in = '{area}', at = [0, 0] }}");
    assert_refused(&gate_in("fort-3/court"), "two things with `passable` are on one tile");
    load(forts(&gate_in("fort-3/court").replace("[0, 0]", "[1, 0]")));
}
