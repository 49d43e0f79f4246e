//! Where a saved point lies on the patched world's ground.

use std::collections::HashMap;

use loci_lod::Atlas;
use loci_lod::anchors::tile_of_anchor;
use loci_lod::layout::Position;
use loci_rules::{Location, ThingId};

/// How the tiles of the areas that a patch has redrawn correspond.
#[derive(Debug, Default)]
pub struct Ground {
    /// For a map that has grown or shrunk at its top or left.
    pub shifts: HashMap<ThingId, [i64; 2]>,
    /// The names that an area's anchors had, in order. Empty for one that has had a map instead.
    pub anchors: HashMap<ThingId, Vec<String>>,
}

impl Ground {
    /// `None` for a tile that is no longer floor, or an anchor that is gone.
    pub fn exactly(&self, atlas: &Atlas, area: ThingId, tile: Option<[u32; 2]>) -> Option<Location> {
        let layout = atlas.layout(area.home());
        let (middle, at) = (layout.middle(area.local() as u32), |spot| Location { settlement: area.home(), spot });
        let floor = layout.floor_at(middle);
        let spot = match (tile, self.anchors.get(&area)) {
            (None, _) => middle,
            (Some(tile), Some(names)) => {
                let name = &names[(0..names.len()).find(|&nth| tile_of_anchor(nth) == tile)?];
                floor.anchor_spots().find(|(_, anchor)| anchor.name == *name)?.0
            }
            (Some(tile), None) => {
                let [x, y] = self.shifted(area, tile).map(|along| u32::try_from(along).ok());
                layout.locate(Position { area: area.local() as u32, tile: Some([x?, y?]) }).filter(|_| floor.tiled)?
            }
        };
        Some(at(spot))
    }

    /// The nearest floor, and of that, floor from which there is a way to the middle of the area.
    pub fn nearest(&self, atlas: &Atlas, area: ThingId, tile: [u32; 2]) -> Location {
        let (design, [x, y]) = (atlas.design(area.home()), self.shifted(area, tile));
        let middle = design.layout.middle(area.local() as u32);
        let floor = design.layout.floor_at(middle);
        let is_map = floor.tiled && !self.anchors.contains_key(&area);
        let mut spots: Vec<_> = design.layout.free_spots().filter(|&spot| is_map && floor.contains(spot)).collect();
        spots.sort_by_cached_key(|&spot| {
            let [along, down] = floor.grid.coordinates(floor.tile(spot)).map(i128::from);
            (along - i128::from(x)).pow(2) + (down - i128::from(y)).pow(2)
        });
        let spot = spots.into_iter().find(|&spot| design.length(spot, middle).is_some());
        Location { settlement: area.home(), spot: spot.unwrap_or(middle) }
    }

    fn shifted(&self, area: ThingId, [x, y]: [u32; 2]) -> [i64; 2] {
        let [right, down] = self.shifts.get(&area).copied().unwrap_or_default();
        [i64::from(x) + right, i64::from(y) + down]
    }
}
