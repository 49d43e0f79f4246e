//! Walking and seeing on one map. Moves go eight ways, and no corner of a wall or end of a fence is cut.
//!
//! A gate is a tile with something `passable` on it. Gates split the map into regions, and a walk here may begin or
//! end on a gate but never leads through one: that is the next tier's business.
//!
//! Of all the shortest walks, the one taken makes at each tile the first of `MOVES` that it can, so the rest of a walk
//! is the walk from there. It is read from the target's field if there is one, and is otherwise found by way of the map's
//! corners. Both give that same walk, so nothing depends on which fields there are.

mod corners;
mod distances;
mod fences;
mod field;
mod sight;
#[cfg(test)]
mod tests;

use self::corners::{Corners, Stride, Strides};
use self::fences::Fences;
use self::field::{Cell, Fields};
use self::sight::Sightlines;

use super::tile_map::{Fence, Rect, Tile, TileMap};

/// A length in thousandths of a tile, which is also milliseconds at one tile a second.
pub type Millitiles = u32;

pub const UNREACHED: Millitiles = Millitiles::MAX;
pub const NO_REGION: u32 = u32::MAX;

const STRAIGHT: Millitiles = 1000;
pub const DIAGONAL: Millitiles = 1414;
const MOVES: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// A position in `MOVES`.
type Way = u8;

/// The way to each neighbour of a tile, by row and column.
const WAYS: [[Way; 3]; 3] = [[6, 3, 7], [2, 0, 0], [5, 1, 4]];

#[inline]
fn length_of(way: Way) -> Millitiles {
    if way < 4 { STRAIGHT } else { DIAGONAL }
}

/// The length of the walk on an empty map.
#[inline]
fn octile([x0, y0]: [u32; 2], [x1, y1]: [u32; 2]) -> Millitiles {
    let (dx, dy) = (x0.abs_diff(x1), y0.abs_diff(y1));
    dx.min(dy) * DIAGONAL + dx.abs_diff(dy) * STRAIGHT
}

/// Where the way to a target is to be had.
enum Source<'a> {
    Field(&'a [Cell]),
    Corners(&'a Corners),
}

#[derive(Debug)]
pub struct Grid {
    width: u32,
    height: u32,
    /// Multiplying by this divides by the width.
    reciprocal: u64,
    /// What each of `MOVES` adds to a tile's number.
    offsets: [i32; 8],
    /// A bit for each of `MOVES` that is legal from the tile.
    moves: Vec<u8>,
    gates: Vec<bool>,
    /// Walkers know them from `moves`, so only sight asks.
    fences: Option<Box<Fences>>,
    regions: Vec<u32>,
    region_sizes: Vec<u32>,
    fields: Fields,
    /// `None` on a small map.
    corners: Option<Box<Corners>>,
    sightlines: Sightlines,
}

impl Grid {
    pub fn new(map: &TileMap, gate_tiles: &[[u32; 2]]) -> Self {
        let grid = Self::without_corners(map, gate_tiles);
        if grid.tiles() > field::SMALL_TILES_MAX { grid.with_corners(distances::WORK_MAX) } else { grid }
    }

    fn with_corners(self, work_max: u64) -> Self {
        Self { corners: Some(Box::new(Corners::new(&self, work_max))), ..self }
    }

    fn without_corners(map: &TileMap, gate_tiles: &[[u32; 2]]) -> Self {
        let tiles = map.floor.len();
        let mut gates = vec![false; tiles];
        for [x, y] in gate_tiles {
            gates[(y * map.width + x) as usize] = true;
        }
        let open = |[x, y]: [u32; 2]| map.is_floor([x, y]) && !gates[(y * map.width + x) as usize];
        let (fences, width) = (Fences::of(map), i64::from(map.width));
        let is_fenced = |[x, y]: [i64; 2], [dx, dy]: [i64; 2]| {
            let ways = fences.as_ref().map(|fences| fences.ways_round(y * width + x, dx, dy * width));
            ways.into_iter().flatten().any(|(_, is_fenced)| is_fenced)
        };
        let legal = |[x, y]: [u32; 2], [dx, dy]: [i32; 2]| {
            let to = [x.wrapping_add_signed(dx), y.wrapping_add_signed(dy)];
            map.is_floor([x, y])
                && map.is_floor(to)
                && (dx == 0 || dy == 0 || open([to[0], y]) && open([x, to[1]]))
                && !is_fenced([x, y].map(i64::from), [dx, dy].map(i64::from))
        };
        let moves =
            map.bounds().tiles().map(|at| (0..8).map(|way| u8::from(legal(at, MOVES[way])) << way).sum()).collect();
        let mut grid = Self {
            width: map.width,
            height: map.height,
            reciprocal: u64::MAX / u64::from(map.width.max(1)),
            offsets: MOVES.map(|[dx, dy]| dy * map.width as i32 + dx),
            moves,
            gates,
            fences,
            regions: vec![NO_REGION; tiles],
            region_sizes: Vec::new(),
            fields: Fields::new(tiles),
            corners: None,
            sightlines: Sightlines::new(tiles),
        };
        for tile in (0..tiles).filter(|&tile| map.floor[tile]) {
            if grid.regions[tile] == NO_REGION {
                grid.fill_region(Tile(tile as u32));
            }
        }
        grid
    }

    /// A gate is a region of its own.
    fn fill_region(&mut self, first: Tile) {
        let region = self.region_sizes.len() as u32;
        self.regions[first.index()] = region;
        let mut members = vec![first];
        let mut done = usize::from(self.is_gate(first));
        while let Some(&tile) = members.get(done) {
            for (next, _) in self.neighbours(tile) {
                if !self.is_gate(next) && self.regions[next.index()] == NO_REGION {
                    self.regions[next.index()] = region;
                    members.push(next);
                }
            }
            done += 1;
        }
        self.region_sizes.push(members.len() as u32);
    }

    pub fn tiles(&self) -> usize {
        self.moves.len()
    }

    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    #[inline]
    pub fn tile(&self, [x, y]: [u32; 2]) -> Tile {
        Tile(y * self.width + x)
    }

    #[inline]
    pub fn coordinates(&self, tile: Tile) -> [u32; 2] {
        let row = ((u128::from(u64::from(tile.0) + 1) * u128::from(self.reciprocal)) >> 64) as u32;
        [tile.0 - row * self.width, row]
    }

    #[inline]
    pub fn is_gate(&self, tile: Tile) -> bool {
        self.gates[tile.index()]
    }

    pub fn fences(&self) -> impl Iterator<Item = Fence> + '_ {
        self.fences.iter().flat_map(|fences| fences.all())
    }

    /// Neither a wall nor a gate.
    #[inline]
    pub(crate) fn is_free(&self, tile: Tile) -> bool {
        self.region(tile) != NO_REGION && !self.is_gate(tile)
    }

    /// `NO_REGION` for a wall.
    #[inline]
    pub fn region(&self, tile: Tile) -> u32 {
        self.regions[tile.index()]
    }

    /// The tiles that are at most `radius` rows and columns from one.
    pub fn square_around(&self, middle: Tile, radius: u32) -> impl Iterator<Item = Tile> + '_ {
        let [x, y] = self.coordinates(middle);
        let (left, top) = (x.saturating_sub(radius), y.saturating_sub(radius));
        let (width, height) = (self.width.min(x + radius + 1) - left, self.height.min(y + radius + 1) - top);
        Rect { x: left, y: top, width, height }.tiles().map(|at| self.tile(at))
    }

    pub fn region_sizes(&self) -> &[u32] {
        &self.region_sizes
    }

    #[inline]
    fn can_go(&self, from: Tile, way: Way) -> bool {
        self.moves[from.index()] & 1 << way != 0
    }

    #[inline]
    fn ways_from(&self, tile: Tile) -> impl Iterator<Item = Way> + use<> {
        let mut legal = self.moves[tile.index()];
        std::iter::from_fn(move || {
            let way = (legal != 0).then(|| legal.trailing_zeros() as Way)?;
            legal &= legal - 1;
            Some(way)
        })
    }

    #[inline]
    fn step(&self, from: Tile, way: Way, steps: u32) -> Tile {
        Tile(from.0.wrapping_add_signed(self.offsets[usize::from(way % 8)] * steps as i32))
    }

    #[inline]
    pub fn neighbours(&self, tile: Tile) -> impl Iterator<Item = (Tile, Millitiles)> + use<> {
        let offsets = self.offsets;
        self.ways_from(tile)
            .map(move |way| (Tile(tile.0.wrapping_add_signed(offsets[usize::from(way)])), length_of(way)))
    }

    /// Whether some open region holds or borders both tiles.
    fn are_joined(&self, one: Tile, other: Tile) -> bool {
        let regions = |tile: Tile| {
            let beside = self.neighbours(tile).take(if self.is_gate(tile) { 8 } else { 0 }).map(|(next, _)| next);
            beside.chain([tile]).filter(|&tile| !self.is_gate(tile)).map(|tile| self.region(tile))
        };
        regions(one).any(|region| region != NO_REGION && regions(other).any(|own| own == region))
    }

    #[inline]
    fn source(&self, target: Tile) -> Source<'_> {
        match (self.fields.known(target), &self.corners) {
            (Some(field), _) => Source::Field(field),
            (None, Some(corners)) => Source::Corners(corners),
            (None, None) => Source::Field(self.fields.flooded(self, target)),
        }
    }

    /// The length of the walk, which is the same either way, or `UNREACHED`.
    #[inline(always)]
    pub fn cost(&self, from: Tile, target: Tile) -> Millitiles {
        self.fields.known(target).map_or_else(|| self.cost_without_a_field(from, target), |it| it[from.index()].cost)
    }

    #[inline(never)]
    fn cost_without_a_field(&self, from: Tile, target: Tile) -> Millitiles {
        match self.source(target) {
            Source::Field(field) => field[from.index()].cost,
            Source::Corners(corners) => {
                self.fields.note_question(self, target);
                corners.cost(self, from, target)
            }
        }
    }

    /// The tiles after `from` up to `target`, each with the length walked on reaching it.
    #[inline]
    pub fn walk(&self, from: Tile, target: Tile) -> impl Iterator<Item = (Tile, Millitiles)> + '_ {
        let (field, strides) = match self.source(target) {
            Source::Field(field) => (Some(field), Strides::new()),
            Source::Corners(corners) => (None, corners.strides(self, from, target)),
        };
        let steps = strides.iter().map(|stride| stride.steps as usize).sum();
        let stride = Stride { way: 0, steps: 0 };
        Walk { grid: self, here: from, walked: 0, field, stride, strides: strides.into_iter(), steps }
    }

    /// Where the walk to `target` comes within `reach` steps of it, and how long it is by then.
    #[inline]
    pub fn approach(&self, from: Tile, target: Tile, reach: u32) -> Option<(Tile, Millitiles)> {
        if from == target {
            return Some((from, 0));
        }
        match self.source(target) {
            _ if reach == 0 => Some((target, self.cost(from, target))).filter(|&(_, cost)| cost != UNREACHED),
            Source::Field(field) if reach == 1 => {
                let (cost, stop) = (field[from.index()].cost, field[from.index()].arrival());
                (cost != UNREACHED).then(|| (stop, cost - field[stop.index()].cost))
            }
            source => self.stop_short(source, from, target, reach),
        }
    }

    fn stop_short(&self, source: Source, from: Tile, target: Tile, reach: u32) -> Option<(Tile, Millitiles)> {
        if matches!(source, Source::Corners(_)) {
            self.fields.note_question(self, target);
        }
        let mut walk = self.walk(from, target);
        let steps = walk.size_hint().1.unwrap_or_else(|| self.walk(from, target).count());
        steps.checked_sub(1)?.checked_sub(reach as usize).map_or(Some((from, 0)), |stop| walk.nth(stop))
    }

    /// Whether the walk to `target` has at most `reach` steps.
    #[inline]
    pub fn within_reach(&self, from: Tile, target: Tile, reach: u32) -> bool {
        let apart = u64::from(from.0.abs_diff(target.0));
        if apart == 0 || apart > u64::from(reach) * u64::from(self.width + 1) {
            return apart == 0;
        }
        let ([x0, y0], [x1, y1]) = (self.coordinates(from), self.coordinates(target));
        x0.abs_diff(x1).max(y0.abs_diff(y1)) <= reach
            && match reach {
                1 => self.can_go(from, WAYS[(y1 + 1 - y0) as usize][(x1 + 1 - x0) as usize]),
                _ => self.is_reached_in(from, target, reach),
            }
    }

    #[inline(never)]
    fn is_reached_in(&self, from: Tile, target: Tile, steps: u32) -> bool {
        self.walk(from, target).take(steps as usize).any(|(tile, _)| tile == target)
    }
}

/// Follows a field, or else strides.
struct Walk<'a> {
    grid: &'a Grid,
    here: Tile,
    walked: Millitiles,
    field: Option<&'a [Cell]>,
    stride: Stride,
    strides: <Strides as IntoIterator>::IntoIter,
    /// How many the strides have left.
    steps: usize,
}

impl Iterator for Walk<'_> {
    type Item = (Tile, Millitiles);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let way = match self.field {
            Some(field) => field[self.here.index()].way?,
            None => {
                if self.stride.steps == 0 {
                    self.stride = self.strides.next()?;
                }
                (self.stride.steps, self.steps) = (self.stride.steps - 1, self.steps - 1);
                self.stride.way
            }
        };
        (self.here, self.walked) = (self.grid.step(self.here, way, 1), self.walked + length_of(way));
        Some((self.here, self.walked))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.steps, self.field.is_none().then_some(self.steps))
    }
}
