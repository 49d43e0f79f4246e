//! A world means the same however it is laid out, and packs, patches and settings change just what they name.

use genius_loci::{Detail, Source};
use serde_json::{Value, json};

use crate::story::{LIGHTHOUSE, NAILERY, STABLE, Story, load, mistakes, scene, span};

fn history(source: Source) -> (u64, Vec<genius_loci::Event>) {
    let mut story = Story::of(source);
    story.observe("forest").until("2d");
    (story.hash(), story.events)
}

/// The nailery's tables, each with its heading.
fn tables() -> Vec<String> {
    NAILERY.split("\n[").skip(1).map(|table| format!("[{table}\n")).collect()
}

#[test]
fn the_order_of_tables_and_keys_does_not_matter() {
    let backwards = |table: String| {
        let (heading, keys) = table.split_once('\n').unwrap();
        if keys.contains("map =") {
            return table;
        }
        format!("{heading}\n{}\n", keys.lines().rev().collect::<Vec<_>>().join("\n"))
    };
    let reversed: String = tables().into_iter().rev().map(backwards).collect();
    assert!(history(Source::text(&reversed)) == history(Source::text(NAILERY)));
}

#[test]
fn a_folder_is_its_files_merged() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    for (nth, table) in tables().iter().enumerate() {
        write(&if nth == 0 { "world.toml".into() } else { format!("part-{}.toml", 99 - nth) }, table);
    }
    write("notes.txt", "not a world");
    write(".part-1.toml", "an editor's leftovers");
    assert!(history(Source::path(folder.path())) == history(Source::text(NAILERY)));
}

#[test]
fn a_name_defined_in_two_files_is_a_mistake_that_names_both() {
    let found = mistakes(Source::files([("world.toml", STABLE), ("more.toml", "\n[goods.oats]")]).load());
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_eq!((found[0].file(), found[0].line(), found[0].text()), ("more.toml", Some(2), "oats"));
    assert!(found[0].suggestion().unwrap().contains("world.toml:9"), "{}", found[0]);
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    let (folder, text) = (tempfile::tempdir().unwrap(), format!("\u{feff}{}", NAILERY.replace('\n', "\r\n")));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let file = folder.path().join("nailery.toml");
        std::fs::write(&file, bytes).unwrap();
        assert!(history(Source::path(file)) == history(Source::text(NAILERY)));
    }
}

#[test]
fn a_patch_extends_a_pack_adding_to_lists_and_replacing_values() {
    let patch = r#"
        kind.key = { extend = true, props.warm = false }
        interaction.take = { extend = true, takes = "1h", then = ["target.warm = true"] }
    "#;
    let mut story = Story::of(Source::files([("world.toml", LIGHTHOUSE), ("patch.toml", patch)]));
    assert_eq!(story.until("2h").times_of("take"), [span("1h6s")]);
    assert_eq!([story.holder("hatch_key"), story.prop("hatch_key", "warm")], ["una", "true"]);
}

#[test]
fn a_world_may_use_a_pack_of_its_own() {
    let world =
        "world = { format = 1, use = ['packs/sea.toml'] }\narea.bay = {}\nthing.tern = { kind = 'boat', in = 'bay' }";
    let story = Story::of(Source::files([("world.toml", world), ("packs/sea.toml", "kind.boat.props.oars = 2")]));
    assert_eq!(story.number("tern", "oars"), 2.0);
}

#[test]
fn a_kind_adds_to_its_parent_and_without_takes_away() {
    let kinds = r#"
        kind.ghost = { is = "person", without = ["hunger"], props.chill = 3 }
        area.attic = {}
        thing.grey = { kind = "ghost", in = "attic", props.tiredness = 50 }
    "#;
    let mut story = Story::of(scene(kinds));
    assert_eq!(story.thing("grey").props.into_keys().collect::<Vec<_>>(), ["chill", "tiredness"]);
    assert_eq!(story.until("2h").number("grey", "tiredness"), 58.0, "a thing's own value changes only the start");
}

#[test]
fn a_repeated_mark_places_things_in_reading_order() {
    let orchard =
        "area.orchard.map = \"\"\"\n..t.t\nt....\n\"\"\"\nthing.tree = { kind = 'item', in = 'orchard', at = 't' }";
    let mut story = Story::of(scene(orchard));
    story.detail(Detail::Full);
    assert_eq!(["tree-1", "tree-2", "tree-3"].map(|tree| story.thing(tree).tile.unwrap()), [[2, 0], [4, 0], [0, 1]]);
}

#[test]
fn a_setting_is_the_same_as_an_edit_and_the_last_one_wins() {
    let edited = NAILERY.replace("goods.logs = 36", "goods.logs = 12").replace("06:30", "09:00");
    let set = ["thing.kiln.goods.logs=1", "world.start=09:00", "thing.kiln.goods.logs=12"];
    let set = history(set.into_iter().fold(Source::text(NAILERY), Source::set));
    assert!(set == history(Source::text(&edited)));
    assert_ne!(set.0, history(Source::text(NAILERY)).0);
}

#[test]
fn a_misspelt_setting_is_a_mistake() {
    for (setting, text, meant) in [("membrane.kep=0", "kep", "`keep`"), ("thing.klin.goods.logs=1", "klin", "`kiln`")] {
        let found = mistakes(Source::text(NAILERY).set(setting).load());
        assert_eq!((found.len(), found[0].file(), found[0].text()), (1, "--set", text));
        assert!(found[0].suggestion().unwrap().contains(meant), "{}", found[0]);
    }
}

#[test]
fn a_setting_says_why_it_cannot_reach_a_path() {
    for setting in ["path.takes=1h", "path=[{ from = 'a', to = 'b' }]"] {
        let found = mistakes(Source::text(NAILERY).set(setting).load());
        assert_eq!(found.len(), 1);
        assert!(found[0].to_string().contains("paths have no names"), "{}", found[0]);
    }
}

#[test]
fn host_data_comes_back_untouched_and_changes_nothing() {
    let tables = [
        "world",
        "goods.logs",
        "kind.kiln",
        "interaction.char",
        "goal.burn",
        "activity.burn_logs",
        "area.ford",
        "thing.smith",
    ];
    let data =
        |table| format!("{table}.host={{ of = '{table}', when = '$x', tint = [1, 0.5], lod = {{ far = true }} }}");
    let source = tables.iter().fold(Source::text(NAILERY), |source, table| source.set(&data(table)));
    let mut story = Story::of(source.clone());
    let world = story.save_and_resume().simulation.world();
    for table in tables {
        let found: Value = serde_json::from_str(world.host(table).expect(table)).unwrap();
        assert_eq!(found, json!({ "of": table, "when": "$x", "tint": [1, 0.5], "lod": { "far": true } }));
    }
    assert_eq!(load(Source::text(NAILERY)).host("thing.smith"), None);
    assert!(history(source).1 == history(Source::text(NAILERY)).1);
}
