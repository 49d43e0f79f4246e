//! The cottage of `docs/tiled.md`: a world on a Tiled map runs, is saved, and is patched.

use std::fs;

use genius_loci::{Detail, Simulation, Source, World};

use crate::story::*;

const WORLD: &str = include_str!("../../docs/tiled/world.toml");
const MAP: &str = include_str!("../../docs/tiled/cottage.tmx");

fn cottage(map: &str) -> Source {
    Source::files([("world.toml", WORLD), ("cottage.tmx", map)])
}

#[test]
fn anna_fetches_the_key_and_goes_to_bed_as_the_page_says() {
    assert!(include_str!("../../docs/tiled.md").contains(WORLD));
    assert_eq!(load(cottage(MAP)).host("thing.bedroom_door"), Some(r#"{"sound":"creak.ogg"}"#));
    at_both_levels(cottage(MAP), |story| {
        let deeds = story.until("2h30m").deeds();
        assert_eq!(deeds, ["take brass_key", "unlock bedroom_door", "open bedroom_door", "sleep annas_room-bed"]);
        assert_eq!(story.holder("anna"), "annas_room");
    });
}

/// A field of `size` tiles each way. A fence runs down it between columns 1 and 2, as far as row 5.
fn paddock(size: u32, world: &str) -> Source {
    let map = format!(
        r#"<map width="{size}" height="{size}" tilewidth="16" tileheight="16"><objectgroup name="Fences">
        <object x="32" y="0"><polyline points="0,0 0,80"/></object></objectgroup></map>"#
    );
    let rules = r#"
        interaction.ring = { takes = "1s" }
        kind.bell.suffers = ["ring"]
        kind.walker.performs = ["ring"]
        area.field.map = { file = "field.tmx", walls = "Fences" }
        thing.bell = { kind = "bell", in = "field", at = [2, 0] }
        thing.anna = { kind = "walker", in = "field", at = [1, 0], goals = ["call"] }
    "#;
    Source::files([("world.toml", format!("{rules}{world}")), ("field.tmx", map)])
}

#[test]
fn a_bell_just_behind_a_fence_is_rung_by_walking_round() {
    for size in [6, 200] {
        at_both_levels(paddock(size, "goal.call.do = 'ring(bell)'"), |story| {
            // Five steps down, one across, and four up.
            assert_eq!(story.until("3500ms").save_and_resume().until("1m").times_of("ring"), [span("11s")]);
        });
    }
}

#[test]
fn a_fence_hides_what_is_behind_it() {
    for (tile, rings) in [("[1,0]", 0), ("[2,5]", 1)] {
        let source = paddock(6, "goal.call = { when = 'sees(bell)', do = 'ring(bell)' }");
        let mut story = Story::of(source.set(&format!("thing.anna.at={tile}")));
        assert_eq!(story.detail(Detail::Full).until("1m").times_of("ring").len(), rings);
    }
}

#[test]
fn a_save_resumes_when_the_map_is_gone() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("world.toml"), WORLD).unwrap();
    fs::write(folder.path().join("cottage.tmx"), MAP).unwrap();
    let world = World::load(folder.path()).unwrap();
    folder.close().unwrap();
    let (mut saved, mut straight) = (Story::in_world(&world, 1), Story::in_world(&world, 1));
    assert_eq!(saved.until("1h2s").save_and_resume().until("1d").hash(), straight.until("1d").hash());
}

#[test]
fn a_save_has_the_project_that_its_world_was_loaded_with() {
    let folder = tempfile::tempdir().unwrap();
    let map = r#"<map width="3" height="1" tilewidth="16" tileheight="16"><objectgroup name="Things">
        <object id="1" name="Lamp" type="Light" x="8" y="8"/></objectgroup></map>"#;
    let project = r#"{"propertyTypes": [{"name": "Light", "type": "class", "useAs": ["object"],
        "members": [{"name": "colour", "type": "string", "value": "red"}]}]}"#;
    let world = "kind.light = {}\narea.hall.map = { file = 'maps/hall.tmx', walls = [], things = 'Things' }";
    fs::create_dir(folder.path().join("maps")).unwrap();
    fs::write(folder.path().join("maps/hall.tmx"), map).unwrap();
    fs::write(folder.path().join("world.toml"), world).unwrap();
    let save = || Simulation::new(&World::load(folder.path()).unwrap(), 1).to_bytes();
    let without = save();
    fs::write(folder.path().join("game.tiled-project"), project).unwrap();
    let with = save();
    assert_eq!(Simulation::from_bytes(&without).unwrap().world().host("thing.lamp"), None);
    folder.close().unwrap();
    assert_eq!(Simulation::from_bytes(&with).unwrap().world().host("thing.lamp"), Some(r#"{"colour":"red"}"#));
}

#[test]
fn a_save_resumes_on_a_map_that_has_been_edited() {
    let mut story = Story::of(cottage(MAP));
    let stool = r#"<object id="7" name="Stool" type="Seat" x="40" y="24"/><object id="6" gid="2" x="112" y="64""#;
    let edited = load(cottage(&MAP.replace(r#"<object id="6" gid="2" x="112" y="32""#, stool)));
    story.simulation = Simulation::from_bytes_in(&story.until("30m").simulation.to_bytes(), &edited).unwrap();
    let report = story.simulation.migration().to_string();
    assert!(report.contains("changed file cottage.tmx") && report.contains("added thing stool"), "{report}");
    assert_eq!(story.until("3h").thing("annas_room-bed").tile, Some([7, 3]));
    assert_eq!((story.holder("anna").as_str(), story.stalled()), ("annas_room", Vec::new()));
}

/// The first release took a note on this map for an area, and a rock of three tiles by three for one of a single tile.
/// It saved the walker where the rock is.
#[test]
fn a_save_on_a_map_that_was_misread_opens_on_the_true_one() {
    let simulation = Simulation::from_bytes(include_bytes!("worlds/misread-lane.loci")).unwrap();
    let report = simulation.migration().to_string();
    assert!(report.contains("removed area note") && report.contains("moved thing walker"), "{report}");
    let mut story = Story::resuming(simulation);
    assert_eq!(story.until("1m").save_and_resume().prop("bell", "rung"), "false");
}
