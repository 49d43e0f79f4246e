//! What never changes of one settlement's picture. The page asks for it once.

use std::collections::HashMap;
use std::sync::Arc;

use loci_lod::grid::NO_REGION;
use loci_lod::layout::{Floor, Layout};
use loci_lod::tile_map::{Fence, Tile};
use loci_rules::{Location, SettlementId, ThingId};
use serde_json::{Value, json};

use super::Chart;
use super::frame::rounded;
use crate::inspector::{Refusal, refuse};

/// Pairs of a value and how many tiles in reading order have it: 0 for no floor, or else which of the floor's areas.
fn runs(layout: &Layout, floor: &Floor) -> Vec<u32> {
    let mut runs: Vec<u32> = Vec::new();
    for tile in (0..floor.grid.tiles() as u32).map(Tile) {
        let room = || floor.areas.partition_point(|&area| area < layout.area_at(floor.spot(tile))) as u32 + 1;
        let value = if floor.grid.region(tile) == NO_REGION { 0 } else { room() };
        match &mut runs[..] {
            [.., last, count] if *last == value => *count += 1,
            _ => runs.extend([value, 1]),
        }
    }
    runs
}

/// The two corners of tiles that a fence joins.
fn ends(Fence { tile: [x, y], axis }: Fence) -> [[u32; 2]; 2] {
    [[x, y], if axis == 0 { [x, y + 1] } else { [x + 1, y] }]
}

impl Chart {
    pub fn plan(&self, settlement: usize) -> Result<Value, Refusal> {
        let Some((site, frame)) = self.sites.get(settlement).and_then(|site| Some((site, site.frame?))) else {
            return refuse(format!("there is no plan of settlement {settlement}"));
        };
        let (atlas, id) = (&self.world.atlas, SettlementId::at(settlement));
        let (layout, point) = (atlas.layout(id), |spot| rounded(self.point(Location { settlement: id, spot })));
        let area = |local: u32| {
            let area = ThingId::new(id, local as usize);
            json!({ "index": local, "name": atlas.name(area), "kind": atlas.native(area).kind.0 })
        };
        let (mut maps, mut known, mut floors) = (Vec::new(), HashMap::new(), Vec::new());
        for (floor, own) in layout.floors().iter().zip(&site.plan.frames) {
            let map = (floor.tiled && floor.anchors.is_empty()).then(|| {
                *known.entry((Arc::as_ptr(&floor.grid), runs(layout, floor))).or_insert_with_key(|(_, runs)| {
                    let fences: Vec<_> = floor.grid.fences().map(ends).collect();
                    maps.push(json!({ "size": floor.grid.size(), "runs": runs, "fences": fences }));
                    maps.len() - 1
                })
            });
            let anchors = floor.anchor_spots().map(|(spot, anchor)| json!({ "name": anchor.name, "at": point(spot) }));
            floors.push(json!({
                "frame": own.moved(frame.at),
                "areas": floor.areas.iter().copied().map(area).collect::<Vec<_>>(),
                "map": map,
                "anchors": anchors.collect::<Vec<_>>(),
            }));
        }
        let (mut links, mut signposts) = (Vec::new(), Vec::new());
        for (_, from, to) in atlas.paths(id) {
            if to.settlement != id {
                signposts.push(json!({ "at": point(from), "to": atlas.settlement_name(to.settlement) }));
            } else if layout.floor_at(from).anchors.is_empty() || !layout.floor_at(from).contains(to.spot) {
                links.push([from.min(to.spot), from.max(to.spot)]);
            }
        }
        links.sort_unstable();
        links.dedup();
        let links: Vec<_> = links.into_iter().map(|ends| ends.map(point)).collect();
        Ok(json!({ "floors": floors, "maps": maps, "links": links, "signposts": signposts }))
    }
}
