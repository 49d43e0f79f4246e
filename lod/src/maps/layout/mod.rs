//! One settlement's ground: its maps numbered as one run of spots, and the smallest area of each spot.

mod lookouts;

use crate::memo::PairMemo;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use loci_rules::{Reach, Spot};

use super::anchors::Anchor;
use super::grid::{Grid, NO_REGION};
use super::tile_map::{Extent, Rect, Shape, Tile, TileMap};

/// For how many walks a settlement remembers where they leave their area.
const EXITS_MAX: usize = 1 << 14;

/// A thing's or area's number in its own settlement. Areas come first.
pub type Local = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ground {
    /// A position in the world's list of maps.
    Map(usize),
    /// Part of the nearest ancestor's map.
    Rect(Rect),
    /// Any part of the nearest ancestor's map: a position in the world's list of shapes.
    Shape(usize),
    /// A place without tiles.
    Point,
    /// Only a name for the areas in it.
    Group,
}

/// A tile on an area's map, or with no tile, the area's anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub area: Local,
    pub tile: Option<[u32; 2]>,
}

/// A map, or none for a place without tiles, and the tiles of its gates.
type GridKey = (Option<usize>, Vec<[u32; 2]>);

/// The world's maps. Floors with the same map and gates share one grid, and with it its route tables.
#[derive(Debug, Default)]
pub struct Grids {
    pub maps: Vec<TileMap>,
    pub shapes: Vec<Shape>,
    built: HashMap<GridKey, Arc<Grid>>,
}

impl Grids {
    /// The tiles of a ground that is part of a map.
    pub fn extent(&self, ground: Ground) -> Option<Extent<'_>> {
        match ground {
            Ground::Rect(rect) => Some(Extent::Rect(rect)),
            Ground::Shape(shape) => Some(Extent::Shape(&self.shapes[shape])),
            Ground::Map(_) | Ground::Point | Ground::Group => None,
        }
    }

    fn get(&mut self, map: Option<usize>, gates: Vec<[u32; 2]>) -> Arc<Grid> {
        let build =
            |(_, gates): &(_, Vec<_>)| Arc::new(Grid::new(map.map_or(&TileMap::point(), |map| &self.maps[map]), gates));
        self.built.entry((map, gates)).or_insert_with_key(build).clone()
    }
}

/// A run of spots.
#[derive(Clone, Copy, Debug)]
pub struct Spots {
    first: u32,
    count: u32,
}

impl Spots {
    pub const ALL: Self = Self { first: 0, count: u32::MAX };

    #[inline(always)]
    pub fn contains(self, spot: Spot) -> bool {
        spot.0.wrapping_sub(self.first) < self.count
    }
}

#[derive(Debug)]
pub struct Floor {
    pub grid: Arc<Grid>,
    pub owner: Local,
    /// The owner and the areas drawn on its map.
    pub areas: Vec<Local>,
    pub tiled: bool,
    pub anchors: Arc<[Anchor]>,
    pub spots: Spots,
    first_region: u32,
}

impl Floor {
    fn middle_anchor(&self) -> Option<Spot> {
        let mean = |axis: usize| {
            self.anchors.iter().map(|anchor| anchor.position[axis]).sum::<f64>() / self.anchors.len() as f64
        };
        self.anchor_nearest([0, 1, 2].map(mean))
    }

    #[inline]
    pub fn tile(&self, spot: Spot) -> Tile {
        Tile(spot.0 - self.spots.first)
    }

    #[inline]
    pub fn spot(&self, tile: Tile) -> Spot {
        Spot(self.spots.first + tile.0)
    }

    #[inline]
    pub fn contains(&self, spot: Spot) -> bool {
        self.spots.contains(spot)
    }

    #[inline]
    pub fn anchor_at(&self, spot: Spot) -> Option<&Anchor> {
        self.anchors.get(self.tile(spot).index() / 2)
    }

    /// Whether `to` is in sight from `from`, which is on this floor, given which gates cannot be seen through.
    #[inline]
    pub fn sees(&self, from: Spot, to: Spot, radius: u32, mut opaque: impl FnMut(Spot) -> bool) -> bool {
        self.contains(to)
            && match self.anchor_at(from).and_then(|start| Some((start, self.anchor_at(to)?))) {
                Some((start, end)) => start.distance_to(end.position) <= f64::from(radius),
                None => self.grid.sees(self.tile(from), self.tile(to), radius, |tile| opaque(self.spot(tile))),
            }
    }

    /// False only if no spot of the walk from one of its spots toward another could see a third.
    #[inline]
    pub fn may_see_on_the_way(&self, walk: [Spot; 2], target: Spot, radius: u32) -> bool {
        self.contains(target)
            && (!self.anchors.is_empty()
                || self.grid.may_see_on_the_way(walk.map(|spot| self.tile(spot)), self.tile(target), radius))
    }

    /// From one of its spots to another in tiles, if that is on it too.
    #[inline]
    pub fn offset(&self, from: Spot, to: Spot) -> Option<[i32; 2]> {
        self.contains(to).then_some(())?;
        if let Some((start, end)) = self.anchor_at(from).and_then(|start| Some((start, self.anchor_at(to)?))) {
            return Some([0, 2].map(|axis| (end.position[axis] - start.position[axis]).round() as i32));
        }
        let [[x0, y0], [x1, y1]] = [from, to].map(|spot| self.grid.coordinates(self.tile(spot)));
        Some([x1 as i32 - x0 as i32, y1 as i32 - y0 as i32])
    }

    pub fn anchor_spots(&self) -> impl Iterator<Item = (Spot, &Anchor)> {
        (0..).step_by(2).map(|tile| self.spot(Tile(tile))).zip(self.anchors.iter())
    }

    pub fn anchor_nearest(&self, point: [f64; 3]) -> Option<Spot> {
        self.anchor_spots()
            .min_by(|a, b| a.1.distance_to(point).total_cmp(&b.1.distance_to(point)))
            .map(|(spot, _)| spot)
    }
}

#[derive(Clone, Copy, Debug)]
struct Area {
    parent: Option<Local>,
    floor: u32,
    anchor: Spot,
    /// Its place in an order in which each area is followed by all that are below it, and how many that makes.
    rank: u32,
    size: u32,
}

#[derive(Debug)]
pub struct Layout {
    floors: Vec<Floor>,
    areas: Vec<Area>,
    /// The smallest area of each spot.
    owners: Vec<Local>,
    regions: u32,
    roots: usize,
    lookouts: OnceLock<Vec<Spot>>,
    /// For [`Layout::first_beyond`].
    exits: PairMemo,
}

impl Layout {
    /// `areas` gives each area's parent within the settlement and its ground, parents first.
    pub fn new(areas: &[(Option<Local>, Ground)], gates: &[Position], grids: &mut Grids) -> Self {
        let mut layout = Self {
            floors: Vec::new(),
            areas: Vec::new(),
            owners: Vec::new(),
            regions: 0,
            roots: areas.iter().filter(|(parent, _)| parent.is_none()).count(),
            lookouts: OnceLock::new(),
            exits: PairMemo::new(0, 0),
        };
        let map_owner = |mut area: Local| {
            while let (Some(parent), Ground::Rect(_) | Ground::Shape(_)) = areas[area as usize] {
                area = parent;
            }
            area
        };
        let mut gates_by_owner: HashMap<Local, Vec<[u32; 2]>> = HashMap::new();
        for gate in gates {
            gates_by_owner.entry(map_owner(gate.area)).or_default().extend(gate.tile);
        }
        for (area, &(parent, ground)) in (0..).zip(areas) {
            let floor = match ground {
                Ground::Map(map) => layout.add_floor(
                    area,
                    Some(grids.maps[map].anchors.clone()),
                    grids.get(Some(map), gates_by_owner.remove(&area).unwrap_or_default()),
                ),
                Ground::Point => layout.add_floor(area, None, grids.get(None, Vec::new())),
                Ground::Rect(_) | Ground::Shape(_) => layout.areas[map_owner(area) as usize].floor,
                Ground::Group => 0,
            };
            if ground != Ground::Group {
                layout.floors[floor as usize].areas.push(area);
            }
            layout.areas.push(Area { parent, floor, anchor: Spot(0), rank: 0, size: 1 });
        }
        layout.owners.shrink_to_fit();
        layout.exits = PairMemo::new(layout.spot_count(), EXITS_MAX.min(layout.spot_count()));
        layout.rank_areas();
        layout.paint_parts(areas, grids);
        // Children first, so that a group can take over the anchor of its first member.
        for (area, &(parent, ground)) in areas.iter().enumerate().rev() {
            if ground != Ground::Group {
                layout.areas[area].anchor = layout.middle_of(area as Local, grids.extent(ground));
            }
            if let Some(parent) = parent.filter(|&parent| areas[parent as usize].1 == Ground::Group) {
                let Area { floor, anchor, .. } = layout.areas[area];
                layout.areas[parent as usize] = Area { floor, anchor, ..layout.areas[parent as usize] };
            }
        }
        layout
    }

    fn rank_areas(&mut self) {
        for area in (0..self.areas.len()).rev() {
            let Area { parent, size, .. } = self.areas[area];
            parent.into_iter().for_each(|parent| self.areas[parent as usize].size += size);
        }
        let (mut next_root, mut next_child) = (0, vec![0; self.areas.len()]);
        for (index, area) in self.areas.iter_mut().enumerate() {
            let next = area.parent.map_or(&mut next_root, |parent| &mut next_child[parent as usize]);
            (area.rank, *next) = (*next, *next + area.size);
            next_child[index] = area.rank + 1;
        }
    }

    /// `anchors` is `None` for a place without tiles.
    fn add_floor(&mut self, owner: Local, anchors: Option<Arc<[Anchor]>>, grid: Arc<Grid>) -> u32 {
        let (tiled, anchors) = (anchors.is_some(), anchors.unwrap_or_default());
        let spots = Spots { first: self.owners.len() as u32, count: grid.tiles() as u32 };
        let first_region = self.regions;
        self.owners.resize(self.owners.len() + grid.tiles(), owner);
        self.regions += grid.region_sizes().len() as u32;
        self.floors.push(Floor { grid, owner, areas: Vec::new(), tiled, anchors, spots, first_region });
        self.floors.len() as u32 - 1
    }

    /// Large parts first, so that the smallest has the last word. Among equals that is the child.
    fn paint_parts(&mut self, areas: &[(Option<Local>, Ground)], grids: &Grids) {
        let mut parts: Vec<(Local, Extent)> =
            (0..).zip(areas).filter_map(|(area, &(_, ground))| Some((area, grids.extent(ground)?))).collect();
        parts.sort_by_key(|(_, extent)| std::cmp::Reverse(extent.size()));
        for (area, extent) in parts {
            let floor = &self.floors[self.areas[area as usize].floor as usize];
            for at in extent.tiles() {
                self.owners[floor.spot(floor.grid.tile(at)).index()] = area;
            }
        }
    }

    /// The free tile nearest the middle, by preference one of the area's own in its largest region.
    fn middle_of(&self, area: Local, part: Option<Extent>) -> Spot {
        let floor = &self.floors[self.areas[area as usize].floor as usize];
        let (grid, [width, height]) = (&floor.grid, floor.grid.size());
        let extent = part.unwrap_or(Extent::Rect(Rect { x: 0, y: 0, width, height }));
        let rect = extent.bounds();
        let rank = |&[x, y]: &[u32; 2]| {
            let tile = grid.tile([x, y]);
            let region_size = grid.region_sizes().get(grid.region(tile) as usize);
            let off_centre = |at: u32, from: u32, size: u32| u64::from((2 * at + 1).abs_diff(2 * from + size)).pow(2);
            let blocked = (region_size.is_none(), grid.is_gate(tile), self.area_at(floor.spot(tile)) != area);
            (
                blocked,
                std::cmp::Reverse(region_size),
                off_centre(x, rect.x, rect.width) + off_centre(y, rect.y, rect.height),
            )
        };
        floor
            .middle_anchor()
            .unwrap_or_else(|| floor.spot(grid.tile(extent.tiles().min_by_key(rank).unwrap_or_default())))
    }

    pub fn floors(&self) -> &[Floor] {
        &self.floors
    }

    pub fn area_count(&self) -> usize {
        self.areas.len()
    }

    /// Whether one area contains all the others, so that no line of ancestors leaves the settlement and comes back.
    #[inline]
    pub fn is_one_tree(&self) -> bool {
        self.roots == 1
    }

    pub fn spot_count(&self) -> usize {
        self.owners.len()
    }

    pub fn region_count(&self) -> usize {
        self.regions as usize
    }

    /// The smallest area that contains a spot.
    #[inline]
    pub fn area_at(&self, spot: Spot) -> Local {
        self.owners[spot.index()]
    }

    #[inline]
    pub fn floor_at(&self, spot: Spot) -> &Floor {
        &self.floors[self.areas[self.area_at(spot) as usize].floor as usize]
    }

    /// The first spot in another area on the walk toward a spot of the same map, or else that spot.
    #[inline]
    pub fn first_beyond(&self, from: Spot, toward: Spot) -> Spot {
        let search = || {
            let floor = self.floor_at(from);
            let mut spots = floor.grid.walk(floor.tile(from), floor.tile(toward)).map(|(tile, _)| floor.spot(tile));
            spots.find(|&spot| self.area_at(spot) != self.area_at(from)).map(|spot| spot.0).or(Some(toward.0))
        };
        self.exits.get([from.0, toward.0], search).map_or(toward, Spot)
    }

    /// Every spot that can be stood on, but those of gates.
    pub fn free_spots(&self) -> impl Iterator<Item = Spot> + '_ {
        (0..self.owners.len()).map(Spot::at).filter(|&spot| {
            let floor = self.floor_at(spot);
            floor.grid.is_free(floor.tile(spot))
        })
    }

    /// Regions are numbered across the settlement.
    #[inline]
    pub fn region_at(&self, spot: Spot) -> u32 {
        let floor = self.floor_at(spot);
        floor.first_region + floor.grid.region(floor.tile(spot))
    }

    /// Where an area is reached when nothing more exact is asked for.
    #[inline]
    pub fn middle(&self, area: Local) -> Spot {
        self.areas[area as usize].anchor
    }

    /// The area and its ancestors within the settlement, innermost first.
    #[inline]
    pub fn lineage(&self, area: Local) -> impl Iterator<Item = Local> + '_ {
        std::iter::successors(Some(area), |&area| self.areas[area as usize].parent)
    }

    /// Whether `inner` is `outer`, or is below it without leaving the settlement.
    #[inline]
    pub fn is_within(&self, inner: Local, outer: Local) -> bool {
        let rank = self.areas[inner as usize].rank;
        self.areas.get(outer as usize).is_some_and(|outer| rank.wrapping_sub(outer.rank) < outer.size)
    }

    /// `None` for a tile that is not floor.
    pub fn locate(&self, position: Position) -> Option<Spot> {
        let anchor = self.areas.get(position.area as usize)?.anchor;
        let Some([x, y]) = position.tile else { return Some(anchor) };
        let floor = self.floor_at(anchor);
        let [width, height] = floor.grid.size();
        let tile = (x < width && y < height).then(|| floor.grid.tile([x, y]))?;
        (floor.grid.region(tile) != NO_REGION).then(|| floor.spot(tile))
    }

    /// A spot in the terms of the world's files.
    pub fn position(&self, spot: Spot) -> Position {
        let floor = self.floor_at(spot);
        Position { area: floor.owner, tile: floor.tiled.then(|| floor.grid.coordinates(floor.tile(spot))) }
    }

    #[inline]
    pub fn within_reach(&self, from: Spot, target: Spot, reach: u32) -> bool {
        let floor = self.floor_at(from);
        floor.contains(target) && floor.grid.within_reach(floor.tile(from), floor.tile(target), reach)
    }

    /// Whether `from` is no farther from the target than the reach allows, and no nearer.
    #[inline]
    pub fn in_range(&self, from: Spot, target: Spot, reach: Reach) -> bool {
        self.within_reach(from, target, reach.most)
            && (reach.least == 0 || !self.within_reach(from, target, reach.least - 1))
    }

    /// The free spots that are in range of a target.
    pub fn spots_in_range(&self, target: Spot, reach: Reach) -> impl Iterator<Item = Spot> + '_ {
        let floor = self.floor_at(target);
        let tiles = floor.grid.square_around(floor.tile(target), reach.most).filter(|&tile| !floor.grid.is_gate(tile));
        tiles.map(|tile| floor.spot(tile)).filter(move |&spot| self.in_range(spot, target, reach))
    }

    /// From one spot to another in tiles, if they are on the same map.
    #[inline]
    pub fn offset(&self, from: Spot, to: Spot) -> Option<[i32; 2]> {
        self.floor_at(from).offset(from, to)
    }
}
