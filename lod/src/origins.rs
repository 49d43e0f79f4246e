//! Where the areas lie in the game's space, and which of them is at a point. Nothing here reaches the history.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, OnceLock};

use loci_rules::{Geography, Location, SettlementId, ThingId};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{PointDistance, RTree};

use crate::atlas::Atlas;
use crate::maps::layout::{Floor, Position};
use crate::maps::space::{Placement, Point, Space, minus, plus};

/// The box around a floor, with the area that declares it.
type Footing = GeomWithData<Rectangle<Point>, ThingId>;

#[derive(Clone, Debug, Default)]
pub struct Origins {
    pub space: Space,
    /// Of the areas that have an origin, and of the named paths between those.
    frames: BTreeMap<ThingId, Placement>,
    index: OnceLock<Arc<RTree<Footing>>>,
}

/// The floor that an area declares, or is drawn on.
fn floor_of(atlas: &Atlas, area: ThingId) -> &Floor {
    let layout = atlas.layout(area.home());
    layout.floor_at(layout.middle(area.local() as u32))
}

/// The area that declares a spot's floor.
pub fn owner_at(atlas: &Atlas, at: Location) -> ThingId {
    ThingId::new(at.settlement, atlas.layout(at.settlement).floor_at(at.spot).owner as usize)
}

impl Origins {
    pub fn new(space: Space) -> Self {
        Self { space, ..Self::default() }
    }

    pub fn set(&mut self, area: ThingId, frame: Placement) {
        self.frames.insert(area, frame);
    }

    /// That of an area which has its own.
    pub fn own(&self, area: ThingId) -> Option<&Placement> {
        self.frames.get(&area)
    }

    /// An area's own origin, or else that of the nearest around it to have one.
    pub fn nearest(&self, atlas: &Atlas, area: ThingId) -> Option<Point> {
        let mut lineage = (!self.frames.is_empty()).then(|| atlas.lineage(area))?;
        lineage.find_map(|area| Some(self.own(area)?.origin))
    }

    /// That of the floor which an area declares.
    pub fn frame(&self, atlas: &Atlas, area: ThingId) -> Placement {
        let around = || Placement::new(&self.space, self.nearest(atlas, area).unwrap_or_default());
        self.own(area).copied().unwrap_or_else(around)
    }

    /// Whether the points of the floor that an area declares can be compared with those of another such.
    /// Anchors are the game's own, but a map could be anywhere until it is given an origin.
    pub fn is_placed(&self, atlas: &Atlas, owner: ThingId) -> bool {
        self.own(owner).is_some() || !floor_of(atlas, owner).anchors.is_empty()
    }

    /// An anchor's position, the middle of a tile, or the origin of a place with neither.
    pub fn point(&self, atlas: &Atlas, at: Location) -> Point {
        let (floor, frame) = (atlas.layout(at.settlement).floor_at(at.spot), self.frame(atlas, owner_at(atlas, at)));
        match floor.anchor_at(at.spot) {
            Some(anchor) => plus(frame.origin, anchor.written),
            None if floor.tiled => {
                frame.point(floor.grid.coordinates(floor.tile(at.spot)).map(|along| f64::from(along) + 0.5))
            }
            None => frame.origin,
        }
    }

    /// An area's anchor or floor tile that is nearest to a point, or else its middle.
    pub fn spot_near(&self, atlas: &Atlas, area: ThingId, point: Point) -> Location {
        let (layout, floor) = (atlas.layout(area.home()), floor_of(atlas, area));
        let at = |spot| Location { settlement: area.home(), spot };
        let middle = at(layout.middle(area.local() as u32));
        let frame = self.frame(atlas, owner_at(atlas, middle));
        let on_map = || {
            let stand = |tile| {
                let spot = layout.locate(Position { area: floor.owner, tile: Some(tile) })?;
                atlas.area_contains(area, at(spot)).then_some(spot)
            };
            nearest_tile(frame.on_map(point), floor.grid.size(), stand)
        };
        let anchor = floor.anchor_nearest(self.space.to_tiles(minus(point, frame.origin)));
        anchor.or_else(|| floor.tiled.then(on_map)?).map_or(middle, at)
    }

    /// The spot of any placed floor that is nearest to a point. Where maps lie on each other, it is of the smallest.
    pub fn spot_at(&self, atlas: &Atlas, point: Point) -> Option<Location> {
        let index = self.index.get_or_init(|| Arc::new(RTree::bulk_load(self.footings(atlas))));
        let mut best = None::<((f64, usize, ThingId), Location)>;
        for (footing, least) in index.nearest_neighbor_iter_with_distance_2(&point) {
            if best.is_some_and(|((off, ..), _)| least > off * off) {
                break;
            }
            let (at, floor) = (self.spot_near(atlas, footing.data, point), floor_of(atlas, footing.data));
            // The whole of a tile counts as being on it.
            let half = if floor.tiled && floor.anchors.is_empty() { 0.5 } else { 0.0 };
            let (spot, reach) = (self.point(atlas, at), self.space.from_tiles([half, 0.0, half]).map(f64::abs));
            let off = Rectangle::from_corners(minus(spot, reach), plus(spot, reach)).distance_2(&point).sqrt();
            let rank = (off, floor.grid.tiles(), footing.data);
            best = best.filter(|best| best.0 <= rank).or(Some((rank, at)));
        }
        best.map(|(_, at)| at)
    }

    /// A world with one floor needs no origin to say where that is.
    fn footings(&self, atlas: &Atlas) -> Vec<Footing> {
        let homes = || (0..atlas.settlements().len()).map(SettlementId::at);
        let floors = |home| atlas.layout(home).floors().iter().map(move |it| ThingId::new(home, it.owner as usize));
        let is_alone = homes().flat_map(floors).nth(1).is_none();
        let placed = homes().flat_map(floors).filter(|&owner| is_alone || self.is_placed(atlas, owner));
        // Instances that were given no origins lie on each other, and the first stands for all.
        let mut seen = HashSet::new();
        let is_first = |&owner: &ThingId| {
            seen.insert((Arc::as_ptr(&floor_of(atlas, owner).grid), self.frame(atlas, owner).origin.map(f64::to_bits)))
        };
        placed.filter(is_first).map(|owner| Footing::new(self.bounds(atlas, owner), owner)).collect()
    }

    fn bounds(&self, atlas: &Atlas, owner: ThingId) -> Rectangle<Point> {
        let (floor, frame) = (floor_of(atlas, owner), self.frame(atlas, owner));
        let corners: Vec<Point> = match &*floor.anchors {
            [] if floor.tiled => vec![frame.origin, frame.point(floor.grid.size().map(f64::from))],
            [] => vec![frame.origin],
            anchors => anchors.iter().map(|anchor| plus(frame.origin, anchor.written)).collect(),
        };
        rstar::AABB::from_points(&corners).into()
    }
}

/// Searches outward from a place on a map, ring by ring, so that a step into a wall costs a few tiles and not the map.
fn nearest_tile<T>(place: [f64; 2], size: [u32; 2], stand: impl Fn([u32; 2]) -> Option<T>) -> Option<T> {
    let [x, y] = [0, 1].map(|axis| (place[axis] as u32).min(size[axis] - 1));
    let off = |tile: [u32; 2]| (0..2).map(|axis| (f64::from(tile[axis]) + 0.5 - place[axis]).powi(2)).sum::<f64>();
    let beyond: f64 = (0..2).map(|axis| (place[axis] - place[axis].clamp(0.0, size[axis].into())).powi(2)).sum();
    let mut best = None::<((f64, u32, u32), T)>;
    for ring in 0..size[0].max(size[1]) {
        if best.as_ref().is_some_and(|(rank, _)| ring == 1 || rank.0 < beyond + (f64::from(ring) - 0.5).powi(2)) {
            break;
        }
        let (left, right) = (x.saturating_sub(ring), (x + ring).min(size[0] - 1));
        for row in y.saturating_sub(ring)..=(y + ring).min(size[1] - 1) {
            let step = if row.abs_diff(y) == ring { 1 } else { (right - left).max(1) };
            for tile in (left..=right).step_by(step as usize).map(|column| [column, row]) {
                let rank = (off(tile), row, tile[0]);
                if best.as_ref().is_none_or(|best| rank < best.0) {
                    best = stand(tile).map(|found| (rank, found)).or(best);
                }
            }
        }
    }
    best.map(|(_, found)| found)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn the_search_by_rings_finds_what_trying_every_tile_does(
            place in [-30.0..40.0_f64, -30.0..40.0],
            floor in prop::collection::vec(prop::bool::weighted(0.06), 11 * 7),
        ) {
            let stand = |tile: [u32; 2]| floor[(tile[1] * 11 + tile[0]) as usize].then_some(tile);
            let off = |[x, y]: [u32; 2]| (f64::from(x) + 0.5 - place[0]).hypot(f64::from(y) + 0.5 - place[1]);
            let all = (0..7).flat_map(|y| (0..11).filter_map(move |x| stand([x, y])));
            prop_assert_eq!(super::nearest_tile(place, [11, 7], stand), all.min_by(|&a, &b| off(a).total_cmp(&off(b))));
        }
    }
}
