//! The hash by which a bake is known to be of this world.

use loci_rules::Dice;

use super::document::Document;
use crate::format::Form;
use crate::format::files::ANY_FILE;
use crate::parse::{Node, Value};

/// Adds all that a value says to a hash, except for `host` data.
pub fn digest(node: &Node, form: &'static Form, dice: Dice) -> Dice {
    let text = || {
        let mut json = node.to_json();
        let tables = json.as_array_mut().into_iter().flatten().filter_map(serde_json::Value::as_object_mut);
        tables.for_each(|table| table.retain(|key, _| form.under(key).is_some()));
        json.to_string()
    };
    let entries = node.entries().iter().filter_map(|entry| Some((entry, form.under(&entry.key)?)));
    let own = if node.is_table() { dice } else { dice.with(Dice::named(&text()).0) };
    entries.fold(own, |dice, (entry, form)| digest(&entry.node, form, dice.with(Dice::named(&entry.key).0))).with(0)
}

/// Of all that could change what a settlement does. Not of comments, `host` data, the membrane, plots, how many there are or
/// where they lie.
/// `maps` is that of the world's Tiled maps.
pub fn fingerprint(document: &Document, maps: Option<Dice>) -> u64 {
    let mut root = document.root.clone();
    ["bake", "membrane", "plot", "renamed"].into_iter().for_each(|table| drop(root.remove(table)));
    root.get_mut("world").into_iter().for_each(|world| drop(world.remove("name")));
    for area in document.root.under("area").iter().filter(|area| area.node.get("prefab").is_some()) {
        root.get_mut("area")
            .and_then(|areas| areas.get_mut(&area.key))
            .into_iter()
            .for_each(|area| drop(area.remove("count")));
    }
    root.get_mut("space").into_iter().for_each(|space| drop(space.remove("tiled_worlds")));
    let files = document.prefabs.values().cloned().chain([root]).map(without_origins);
    files.fold(maps.unwrap_or(Dice(0)), |dice, file| digest(&file, &ANY_FILE, dice)).0
}

fn without_origins(mut file: Node) -> Node {
    let strip = |area: &mut Node| ["origin", "spacing"].into_iter().for_each(|key| drop(area.remove(key)));
    file.get_mut("prefab").into_iter().for_each(strip);
    if let Some(Node { value: Value::Table(areas), .. }) = file.get_mut("area") {
        areas.iter_mut().for_each(|area| strip(&mut area.node));
    }
    if file.get("space").is_some_and(|space| space.entries().is_empty()) {
        file.remove("space");
    }
    file
}
