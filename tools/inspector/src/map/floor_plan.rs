//! What never changes of one settlement's picture. The page asks for it once.

use std::collections::HashMap;

use loci_api::Simulation;
use loci_api::inspect::{Area, Floor, Link, Location, Settlement};
use serde_json::{Value, json};

use super::WorldLayout;
use super::rect::{Rect, rounded};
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
    let (site, areas) = (&layout.sites[index], Vec::from_iter(settlement.areas()));
    let point = |at| rounded(layout.point(at));
    let area = |area: Area| json!({ "index": area.index(), "name": area.name(), "kind": area.kind().index() });
    let (mut maps, mut known, mut floors) = (Vec::new(), HashMap::new(), Vec::new());
    let has_anchors: Vec<bool> = settlement.floors().map(|floor| floor.anchors().next().is_some()).collect();
    let mut drawn: Vec<_> = layout.floors(settlement).collect();
    // A house may lie on its street.
    drawn.sort_by(|a, b| b.1.ground().total_cmp(&a.1.ground()));
    for (floor, frame) in drawn {
        let map = floor.size().filter(|_| site.course.is_none()).map(|size| {
            let drawing = (size, runs(floor), Vec::from_iter(floor.fences()));
            *known.entry(drawing).or_insert_with_key(|(_, runs, fences)| {
                maps.push(json!({ "size": size, "runs": runs, "fences": fences }));
                maps.len() - 1
            })
        });
        let anchors: Vec<_> = floor.anchors().map(|(name, at)| json!({ "name": name, "at": point(at) })).collect();
        let areas: Vec<_> = floor.areas().map(area).collect();
        floors.push(json!({ "frame": frame, "areas": areas, "map": map, "anchors": anchors }));
    }
    let signpost = |road: Link| {
        let to = Settlement::get(simulation, road.to.settlement).map(|far| far.area().name());
        json!({ "at": point(road.from), "to": to })
    };
    let signposts: Vec<_> = settlement.roads().map(signpost).collect();
    // One line serves both directions, and none is drawn among the anchors of one area.
    let drawn = settlement.links().filter(|link| link.from.floor != link.to.floor || !has_anchors[link.from.floor]);
    let outermost = |at: Location| {
        site.plan.districts.iter().map(|&(area, _)| area).find(|&district| areas[district].contains(areas[at.area]))
    };
    // Those from one district to another are drawn only on demand, or they would run all over the town.
    let is_long = |link: &Link| outermost(link.from).zip(outermost(link.to)).is_some_and(|(from, to)| from != to);
    let (long, short): (Vec<_>, Vec<_>) = drawn.partition(is_long);
    let [long, short] = [long, short].map(|links| {
        let mut lines: Vec<_> = links.into_iter().map(|link| [link.from, link.to].map(point)).collect();
        lines.iter_mut().filter(|[from, to]| from > to).for_each(|ends| ends.reverse());
        lines.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        lines.dedup();
        lines
    });
    let corner = site.frame.unwrap_or_default().at;
    let district = |&(own, frame): &(usize, Rect)| json!({ "area": area(areas[own]), "frame": frame.moved(corner) });
    Ok(json!({
        "floors": floors,
        "maps": maps,
        "districts": site.plan.districts.iter().map(district).collect::<Value>(),
        "links": short,
        "long_links": long,
        "signposts": signposts,
        "course": site.course.map(|course| course.line),
    }))
}
