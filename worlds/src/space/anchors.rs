//! An area's `anchors`: the places to stand in a level that has no tile map.

use loci_lod::anchors::{ANCHORS_MAX, Anchor, COORDINATE_MAX};
use loci_lod::tile_map::TileMap;

use crate::format::places::ANCHOR;
use crate::parse::{Entry, Fields, Report, Span};

pub fn read(area: Fields, span: Span, report: &Report) -> Option<TileMap> {
    let entries = area.table("anchors");
    if !(1..=ANCHORS_MAX).contains(&entries.len()) {
        let help = "write each as `NAME = { position = [x, y, z] }`, and divide a large level into areas";
        report.error(span, format!("an area has from 1 to {ANCHORS_MAX} anchors"), Some(help.into()));
        return None;
    }
    let mut anchors: Vec<Anchor> = entries.iter().map(|entry| anchor(entry, report)).collect();
    anchors.sort_by(|a, b| a.name.cmp(&b.name));
    Some(TileMap::of_anchors(anchors))
}

/// One with a mistake still has its name, so that nothing else is blamed for it.
fn anchor(entry: &Entry, report: &Report) -> Anchor {
    report.check_name(&entry.key, entry.key_span, false);
    let fields = Fields::new(&entry.node, &ANCHOR, report);
    let position = fields.require("position", entry.key_span).and_then(|node| {
        let numbers = node.items().iter().map(|item| report.number(item, -COORDINATE_MAX..=COORDINATE_MAX));
        numbers.collect::<Option<Vec<f64>>>()?.try_into().ok().or_else(|| report.mismatch(node, "[x, y, z]"))
    });
    Anchor { name: entry.key.clone(), position: position.unwrap_or_default(), facing: fields.number("facing") }
}
