//! The history of each built-in world is as `tests/kept/histories.txt` has it, so that a change to any is deliberate.
//!
//! Only what a game can see is pinned: every event, and the state at the end. How a snapshot holds that is not.

use std::fmt::Write;

use genius_loci::{Filter, Script, Simulation, Source};
use xxhash_rust::xxh3::xxh3_64;

use crate::story::{load, span};
use crate::surface::assert_listed;

/// Each world, how long it runs, and a setting.
const WORLDS: [(&str, &str, &str); 17] = [
    ("arena", "20m", ""),
    ("bakery", "2d", ""),
    ("brute", "1h", ""),
    ("button", "1h", ""),
    ("company", "2d", ""),
    ("garden", "2d", ""),
    ("harbour", "4d", ""),
    ("highway", "3d", ""),
    ("inn", "2d", ""),
    ("machine", "1h", ""),
    ("mail", "1d", ""),
    ("march", "15h", ""),
    ("needs", "1d", "area.village.count=2"),
    ("river", "1h", ""),
    ("town", "16h", "area.quarter.count=1"),
    ("valley", "3d", "area.village.count=2"),
    ("valley", "4d", "membrane.dormancy=true"),
];

/// The area of the first actor is watched for the middle third, and everything for the start of the last.
fn watching(simulation: &Simulation, length: &str) -> String {
    let state = simulation.state();
    let is_actor = |name: &&String| simulation.thing(*name).unwrap().is_actor();
    let holders = state.things.keys().filter(is_actor).filter_map(|actor| state.things[actor].holder.as_ref());
    let area = holders.into_iter().find(|holder| state.areas.contains_key(*holder)).unwrap();
    let [enters, leaves, ends] = [10, 20, 21].map(|thirtieths| span(length).as_secs() * thirtieths / 30);
    format!("{enters}s observe {area} within 12\n{leaves}s leave {area}\n{leaves}s detail full\n{ends}s detail auto")
}

fn history(mut simulation: Simulation, script: &str, length: &str) -> String {
    simulation.subscribe(Filter::all()).unwrap();
    simulation.record_learning(true);
    simulation.play(&Script::parse(script).unwrap(), span(length)).unwrap();
    let (events, summary): (Vec<_>, _) = (simulation.drain_events().collect(), simulation.summary());
    let end = (simulation.state(), summary.goods, summary.activities, summary.stalled);
    let [told, end] = [serde_json::to_vec(&events), serde_json::to_vec(&end)].map(|json| xxh3_64(&json.unwrap()));
    format!("{:>7} {:>9}  {told:016x}  {end:016x}", events.len(), summary.decisions)
}

#[test]
fn every_built_in_world_has_its_pinned_history() {
    let mut table = format!("{:<48} events decisions  {:<16}  state\n", "world", "hash of events");
    for (name, length, setting) in WORLDS {
        let source = Source::built_in(name);
        let simulation = Simulation::new(&load(if setting.is_empty() { source } else { source.set(setting) }), 1);
        for (how, script) in [("unwatched", String::new()), ("watched", watching(&simulation, length))] {
            let row = format!("{name} {setting}");
            writeln!(table, "{row:<32} {length:>3} {how:<10}{}", history(simulation.clone(), &script, length)).unwrap();
        }
    }
    assert_listed("histories.txt", &table);
}

#[test]
fn no_built_in_world_is_left_out() {
    let folders = ["worlds", "worlds/scenarios"].map(|folder| format!("{}/{folder}", env!("CARGO_MANIFEST_DIR")));
    for entry in folders.iter().flat_map(|folder| std::fs::read_dir(folder).unwrap()) {
        let name = entry.unwrap().path().file_stem().unwrap().to_string_lossy().into_owned();
        assert_eq!(Source::built_in(&name).load().is_ok(), WORLDS.iter().any(|row| row.0 == name), "{name}");
    }
}
