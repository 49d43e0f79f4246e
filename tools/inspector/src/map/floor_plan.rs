//! What never changes of one settlement's picture. The page asks for it once.

use std::collections::HashMap;

use loci_api::Simulation;
use loci_api::inspect::{Area, Floor, Link, Settlement};
use serde_json::{Value, json};

use super::WorldLayout;
use super::rect::rounded;
use crate::refusal::{Refusal, refuse};

/// Pairs of a value and how many tiles in reading order have it: 0 for no floor, or else which of the floor's areas.
fn runs(floor: Floor) -> Vec<usize> {
    let (rooms, mut runs) = (Vec::from_iter(floor.areas().map(|area| area.index())), Vec::new());
    for (area, is_floor) in floor.tiles() {
        let value = if is_floor { rooms.partition_point(|&room| room < area.index()) + 1 } else { 0 };
        match &mut runs[..] {
            [.., last, count] if *last == value => *count += 1,
            _ => runs.extend([value, 1]),
        }
    }
    runs
}

pub fn floor_plan(simulation: &Simulation, layout: &WorldLayout, index: usize) -> Result<Value, Refusal> {
    let Some(settlement) = Settlement::get(simulation, index).filter(|_| layout.sites[index].frame.is_some()) else {
        return refuse(format!("there is no plan of settlement {index}"));
    };
    let point = |at| rounded(layout.point(at));
    let area = |area: Area| json!({ "index": area.index(), "name": area.name(), "kind": area.kind().index() });
    let (mut maps, mut known, mut floors, mut has_anchors) = (Vec::new(), HashMap::new(), Vec::new(), Vec::new());
    for (floor, frame) in layout.floors(settlement) {
        let map = floor.size().map(|size| {
            let drawing = (size, runs(floor), Vec::from_iter(floor.fences()));
            *known.entry(drawing).or_insert_with_key(|(_, runs, fences)| {
                maps.push(json!({ "size": size, "runs": runs, "fences": fences }));
                maps.len() - 1
            })
        });
        let anchors: Vec<_> = floor.anchors().map(|(name, at)| json!({ "name": name, "at": point(at) })).collect();
        let areas: Vec<_> = floor.areas().map(area).collect();
        has_anchors.push(!anchors.is_empty());
        floors.push(json!({ "frame": frame, "areas": areas, "map": map, "anchors": anchors }));
    }
    let signpost = |road: Link| {
        let to = Settlement::get(simulation, road.to.settlement).map(|far| far.area().name());
        json!({ "at": point(road.from), "to": to })
    };
    let signposts: Vec<_> = settlement.roads().map(signpost).collect();
    // One line serves both directions, and none is drawn among the anchors of one area.
    let drawn = settlement.links().filter(|link| link.from.floor != link.to.floor || !has_anchors[link.from.floor]);
    let mut links: Vec<_> = drawn.map(|link| [link.from, link.to].map(point)).collect();
    links.iter_mut().filter(|[from, to]| from > to).for_each(|ends| ends.reverse());
    links.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    links.dedup();
    Ok(json!({ "floors": floors, "maps": maps, "links": links, "signposts": signposts }))
}
