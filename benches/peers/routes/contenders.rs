//! Each way of finding a route. All give every tile of it, and none remembers a query.

use hierarchical_pathfinding::prelude::{Neighborhood, PathCache, PathCacheConfig};
use loci_lod::grid::Grid;
use loci_lod::tile_map::TileMap;
use pathfinding::prelude::astar;

use crate::scenario::{Map, Point};

/// The tiles after the first point, up to the second.
pub type Finder<'a> = Box<dyn Fn(Point, Point) -> Option<Vec<Point>> + 'a>;

/// Grids of up to this many tiles keep a field for each target, so repeated queries would time only a look-up.
const MEMOISED_TILES_MAX: usize = 2048;

/// `Grid::walk`, which is what moves an actor. It keeps nothing: only `cost` and `approach` fill the memos.
pub fn ours(map: &Map) -> Result<Finder<'_>, String> {
    if map.width * map.height <= MEMOISED_TILES_MAX {
        return Err(format!("a map of at most {MEMOISED_TILES_MAX} tiles has no long routes to time"));
    }
    let row = |y| (0..map.width).map(|x| if map.is_floor((x, y)) { '.' } else { '#' }).collect::<String>();
    let grid = Grid::new(&TileMap::parse(&(0..map.height).map(row).collect::<Vec<_>>().join("\n"))?, &[]);
    Ok(Box::new(move |from, to| {
        let [start, end] = [from, to].map(|(x, y)| grid.tile([x as u32, y as u32]));
        let tiles = grid.walk(start, end).map(|(tile, _)| grid.coordinates(tile));
        let tiles: Vec<_> = tiles.map(|[x, y]| (x as usize, y as usize)).collect();
        (from == to || !tiles.is_empty()).then_some(tiles)
    }))
}

/// With our own whole-number costs and the octile estimate. Its nodes are small and its successors are not allocated.
pub fn a_star(map: &Map) -> Finder<'_> {
    let octile = |one: (u32, u32), other: (u32, u32)| {
        let (dx, dy) = (one.0.abs_diff(other.0), one.1.abs_diff(other.1));
        dx.min(dy) * 1414 + dx.abs_diff(dy) * 1000
    };
    let (narrow, widen) = (|(x, y): Point| (x as u32, y as u32), |(x, y): (u32, u32)| (x as usize, y as usize));
    Box::new(move |from, to| {
        let goal = narrow(to);
        let successors = |&here: &(u32, u32)| {
            let step = move |next: (u32, u32)| (next, if next.0 == here.0 || next.1 == here.1 { 1000 } else { 1414 });
            map.neighbours(widen(here)).map(narrow).map(step)
        };
        let (tiles, _) = astar(&narrow(from), successors, |&here| octile(here, goal), |&here| here == goal)?;
        Some(tiles.into_iter().skip(1).map(widen).collect())
    })
}

/// The crate's own `MooreNeighborhood` cuts corners.
#[derive(Clone, Debug)]
struct NoCornerCut<'a>(&'a Map);

impl Neighborhood for NoCornerCut<'_> {
    fn get_all_neighbors(&self, point: Point, target: &mut Vec<Point>) {
        target.extend(self.0.neighbours(point));
    }

    fn heuristic(&self, point: Point, goal: Point) -> usize {
        point.0.abs_diff(goal.0).max(point.1.abs_diff(goal.1))
    }
}

/// Its docs advise trying sizes of chunk, larger for longer routes.
pub const CHUNK_SIZES: [usize; 4] = [8, 16, 32, 64];

/// Its costs belong to tiles and not to moves, so it takes a diagonal step to be as short as a straight one.
pub fn hierarchical(map: &Map, chunk_size: usize) -> Finder<'_> {
    let cost = |point| if map.is_floor(point) { 1 } else { -1 };
    let config = PathCacheConfig { chunk_size, ..PathCacheConfig::HIGH_PERFORMANCE };
    let cache = PathCache::new((map.width, map.height), cost, NoCornerCut(map), config);
    Box::new(move |from, to| Some(cache.find_path(from, to, cost)?.collect()))
}
