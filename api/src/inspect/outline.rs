//! A floor in the game's space, for a game that draws its ground from the world.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Area, Floor};

/// A map, a set of anchors, or a place that is only a point. All its points are in the game's space.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outline {
    /// The area that declares it.
    pub area: String,
    /// The corner of its first tile, or what its anchors are measured from.
    pub origin: [f64; 3],
    /// From one tile to the next in its row.
    pub across: [f64; 3],
    /// From one row to the next.
    pub down: [f64; 3],
    /// A map's tiles: `.` where one can stand, and `#` elsewhere.
    pub rows: Vec<String>,
    /// By name.
    pub anchors: BTreeMap<String, [f64; 3]>,
}

impl Outline {
    /// Those of an area and of all that are in it.
    pub fn all_in(area: Area) -> Vec<Self> {
        let floors = area.settlements().into_iter().flat_map(|settlement| settlement.floors());
        floors.filter(|floor| floor.areas().any(|part| area.contains(part))).map(Self::of).collect()
    }

    fn of(floor: Floor) -> Self {
        let (area, world) = (floor.area(), floor.area().names.realm.world());
        let frame = world.origins.frame(&world.atlas, area.id);
        let signs: Vec<char> = floor.tiles().map(|(_, is_floor)| if is_floor { '.' } else { '#' }).collect();
        let rows = signs.chunks(floor.size().map_or(1, |[width, _]| width as usize)).map(String::from_iter).collect();
        let anchors = floor.floor.anchor_spots().map(|(spot, anchor)| {
            let at = loci_rules::Location { settlement: area.id.home(), spot };
            (anchor.name.clone(), world.origins.point(&world.atlas, at))
        });
        let [across, down] = frame.strides;
        Self { area: area.name(), origin: frame.origin, across, down, rows, anchors: anchors.collect() }
    }
}
