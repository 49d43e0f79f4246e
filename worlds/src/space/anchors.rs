//! An area's `anchors`: the places to stand in a level that has no tile map.

use loci_lod::anchors::{ANCHORS_MAX, Anchor, REACH_MAX};
use loci_lod::space::Space;
use loci_lod::tile_map::TileMap;

use super::points;
use crate::format::places::ANCHOR;
use crate::parse::{Entry, Fields, Report, Span};

pub fn read(area: Fields, span: Span, space: &Space, report: &Report) -> Option<TileMap> {
    let entries = area.table("anchors");
    if !(1..=ANCHORS_MAX).contains(&entries.len()) {
        let help = "write each as `NAME = { position = [x, y, z] }`, and divide a large level into areas";
        report.error(span, format!("an area has from 1 to {ANCHORS_MAX} anchors"), Some(help.into()));
        return None;
    }
    let mut anchors: Vec<Anchor> = entries.iter().map(|entry| anchor(entry, space, report)).collect();
    anchors.sort_by(|a, b| a.name.cmp(&b.name));
    Some(TileMap::of_anchors(anchors))
}

/// One with a mistake still has its name, so that nothing else is blamed for it.
fn anchor(entry: &Entry, space: &Space, report: &Report) -> Anchor {
    report.check_name(&entry.key, entry.key_span, false);
    let fields = Fields::new(&entry.node, &ANCHOR, report);
    let written = fields.require("position", entry.key_span).and_then(|node| {
        let point = points::read(node, report)?;
        if space.to_tiles(point).iter().any(|along| along.abs() > REACH_MAX) {
            let help = "state `space.units_per_tile`, or give the area an `origin` that is nearer";
            report.error(node.span, format!("this is over {REACH_MAX} tiles from its origin"), Some(help.into()));
        }
        Some(point)
    });
    let written = written.unwrap_or_default();
    Anchor { name: entry.key.clone(), position: space.to_tiles(written), written, facing: fields.number("facing") }
}
