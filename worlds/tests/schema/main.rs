//! The JSON Schema accepts what the loader accepts, and marks the mistakes that one file can show.

use std::fs;
use std::path::{Path, PathBuf};

use loci_rules::extension::Extensions;
use loci_worlds::{FileStore, Problem};
use serde_json::{Value, json};

struct Validator(boon::Schemas, boon::SchemaIndex);

impl Validator {
    fn new() -> Self {
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.add_resource("urn:loci", serde_json::from_str(&loci_worlds::schema()).unwrap()).unwrap();
        let index = compiler.compile("urn:loci", &mut schemas).unwrap();
        Self(schemas, index)
    }

    fn check(&self, file: &Value) -> Result<(), String> {
        self.0.validate(file, self.1).map_err(|error| format!("{error:#}"))
    }
}

fn parsed(text: &str) -> Value {
    serde_json::to_value(toml::from_str::<toml::Table>(text).unwrap_or_else(|error| panic!("{error}\n{text}"))).unwrap()
}

fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { files_in(&path, ending) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|own| own == ending) && !path.ends_with("Cargo.toml")).collect()
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

#[test]
fn the_checked_in_schema_is_up_to_date() {
    let copy = include_str!("../../world.schema.json").replace("\r\n", "\n");
    assert!(copy == loci_worlds::schema(), "run `cargo run -- schema > worlds/world.schema.json`");
}

#[test]
fn every_world_pack_prefab_and_bake_of_the_project_is_valid() {
    let (validator, folders) = (Validator::new(), ["worlds", "docs", "tests", "benches/worlds"]);
    let files: Vec<_> = folders.iter().flat_map(|folder| files_in(&repository().join(folder), "toml")).collect();
    assert!(files.len() > 60);
    for file in files {
        assert_eq!(validator.check(&parsed(&fs::read_to_string(&file).unwrap())), Ok(()), "{}", file.display());
    }
}

#[test]
fn every_example_in_the_docs_is_valid() {
    let (validator, mut examples) = (Validator::new(), 0);
    for page in files_in(&repository().join("docs"), "md").into_iter().chain([repository().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text.split("```toml").skip(1).filter_map(|rest| rest.split("```").next());
        for block in blocks.filter(|block| !block.contains("[dependencies]")) {
            assert_eq!(validator.check(&parsed(block)), Ok(()), "{}:{block}", page.display());
            examples += 1;
        }
    }
    assert!(examples > 30);
}

#[test]
fn typical_mistakes_are_marked() {
    let validator = Validator::new();
    for mistake in [
        "[kinds.cat]",
        "kind.cat.perform = [\"purr\"]",
        "kind.cat.knows = \"everything\"",
        "kind.cat.slots = 0",
        "kind.cat.slots = \"$slots\"",
        "kind.cat.props.hunger = { start = 0, per_day = 1 }",
        "kind.cat.props.hunger.between = [1]",
        "interaction.purr.takes = 30",
        "interaction.purr.takes = \"30\"",
        "activity.nap.repeat = \"yes\"",
        "activity.nap.steps = [\"wait 1h\"]",
        "thing.tom.in = \"yard\"",
        "thing.tom = { kind = \"cat\", goods.fish = 1.5 }",
        "thing.tom = { kind = \"cat\", props.hunger.per_hour = 1 }",
        "area.yard.rect = [0, 0, 5]",
        "area.yard.map = { file = \"yard.tmx\", wall = \"Fence\" }",
        "[[path]]\nfrom = \"yard\"\nto = \"roof\"",
        "[prefab]\nrect = [0, 0, 1, 1]",
        "[prefab]\n[world]",
    ] {
        assert!(validator.check(&parsed(mistake)).is_err(), "{mistake}");
    }
}

#[test]
fn an_extension_needs_no_keys_and_a_parameter_stands_for_any_value() {
    let prefab = r#"prefab = { params.n = 2, map.walls = "$n" }
        thing.bed = { extend = true, count = "$n", at = ["$n", 1], goods = { straw = "$n" }, props = "$n" }
        path = [{ from = "self", to = { area = "next" }, takes = "$n", one_way = "$n" }]"#;
    assert_eq!(Validator::new().check(&parsed(prefab)), Ok(()));
}

fn mistakes_in(world: &Value) -> Vec<Problem> {
    let yard = r#"{"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": [
        {"type": "tilelayer", "name": "Ground", "width": 1, "height": 1, "data": [1]},
        {"type": "objectgroup", "name": "Objects"}]}"#;
    let files = [("world.toml".into(), toml::to_string(world).unwrap()), ("yard.tmj".into(), yard.into())];
    loci_worlds::load(FileStore::from_files(files), &[], &Extensions::default()).err().unwrap_or_default()
}

fn pointers(value: &Value, path: &str) -> Vec<String> {
    let inner: Vec<(String, &Value)> = match value {
        Value::Object(table) => table.iter().map(|(key, value)| (format!("{path}/{key}"), value)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(nth, item)| (format!("{path}/{nth}"), item)).collect(),
        _ => Vec::new(),
    };
    inner.into_iter().flat_map(|(path, value)| pointers(value, &path).into_iter().chain([path])).collect()
}

/// The loader takes its keys, words and most ranges from the schema's source, but reads lists and unions by hand.
#[test]
fn the_schema_and_the_loader_agree_on_every_value_of_every_key() {
    let (validator, world) = (Validator::new(), parsed(include_str!("every_key.toml")));
    assert_eq!((mistakes_in(&world), validator.check(&world)), (Vec::new(), Ok(())));
    let mut disagreements = Vec::new();
    for pointer in pointers(&world, "") {
        let own = world.pointer(&pointer).unwrap();
        let others =
            json!([true, 0, 1, -1, 0.5, 2e15, "1s", [], [1, 2], [1, 2, 3], {}, [own], own.get(0).unwrap_or(own)]);
        for other in others.as_array().unwrap() {
            let mut changed = world.clone();
            *changed.pointer_mut(&pointer).unwrap() = other.clone();
            let mistakes = mistakes_in(&changed);
            // Those of expressions quote what they found.
            let is_of_form = |Problem { message, .. }: &&Problem| {
                message.starts_with("expected") && message.contains(", found") && !message.contains("found `")
            };
            match (validator.check(&changed), mistakes.iter().find(is_of_form)) {
                (Err(_), _) if mistakes.is_empty() => disagreements.push(format!("{pointer} = {other} loads")),
                (Ok(()), Some(mistake)) if !depends_on_other_tables(&pointer) => {
                    disagreements.push(format!("{pointer} = {other} is valid, but: {}", mistake.message))
                }
                _ => {}
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

/// What a prop may be given depends on its type.
fn depends_on_other_tables(pointer: &str) -> bool {
    pointer.contains("/props/") && !pointer.contains("/without/")
}
