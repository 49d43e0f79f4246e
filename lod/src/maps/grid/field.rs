//! Fields: the way to one tile from everywhere.
//!
//! A small map floods one for each target, on first use. A middling map floods them for the targets that are asked
//! about most, while there is room, and a large one has none.

use std::collections::VecDeque;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicUsize};

use super::{DIAGONAL, Grid, Millitiles, UNREACHED, Way, length_of};
use crate::maps::tile_map::Tile;

pub const SMALL_TILES_MAX: usize = 2048;
/// A longer flood would be felt in a frame.
const MIDDLING_TILES_MAX: usize = 1 << 14;
/// Room for the fields of a middling map, which is 4 MiB. Those of a small one take 32 MiB at most.
const CELLS_MAX: usize = 1 << 19;
/// A target is flooded once it has been asked about once for this many of the map's tiles.
const TILES_FOR_A_QUESTION: usize = 32;

#[derive(Debug, Default)]
pub struct Fields {
    by_target: Box<[OnceLock<Box<[Cell]>>]>,
    /// For each target that has no field.
    questions: Box<[AtomicU16]>,
    cells: AtomicUsize,
}

impl Fields {
    pub fn new(tiles: usize) -> Self {
        let targets = || 0..if tiles <= MIDDLING_TILES_MAX { tiles } else { 0 };
        let questions = targets().map(|_| AtomicU16::new(0)).collect();
        Self { by_target: targets().map(|_| OnceLock::new()).collect(), questions, cells: AtomicUsize::new(0) }
    }

    #[inline]
    pub fn known(&self, target: Tile) -> Option<&[Cell]> {
        self.by_target.get(target.index())?.get().map(|field| &**field)
    }

    #[cold]
    pub fn flooded(&self, grid: &Grid, target: Tile) -> &[Cell] {
        self.by_target[target.index()].get_or_init(|| {
            self.cells.fetch_add(grid.tiles(), Relaxed);
            flood(grid, target)
        })
    }

    /// Counts a question that had to be answered without a field, and floods one when that would have been cheaper.
    pub fn note_question(&self, grid: &Grid, target: Tile) {
        if let Some(questions) = self.questions.get(target.index())
            && self.cells.load(Relaxed) + grid.tiles() <= CELLS_MAX
            && usize::from(questions.fetch_add(1, Relaxed)) >= grid.tiles() / TILES_FOR_A_QUESTION
        {
            self.flooded(grid, target);
        }
    }
}

/// What a field says of one tile.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub cost: Millitiles,
    /// The last tile before the target.
    arrival: u16,
    /// The first move, unless this is the target or is cut off from it.
    pub way: Option<Way>,
}

impl Cell {
    #[inline]
    pub fn arrival(self) -> Tile {
        Tile(self.arrival.into())
    }
}

fn flood(grid: &Grid, target: Tile) -> Box<[Cell]> {
    let mut field = vec![Cell { cost: UNREACHED, arrival: 0, way: None }; grid.tiles()];
    field[target.index()].cost = 0;
    // A step has one of two lengths, and the tiles that are reached by either come in order.
    let mut open = [VecDeque::from([(0, target)]), VecDeque::new()];
    let first = |queue: &VecDeque<(Millitiles, Tile)>| queue.front().map_or(UNREACHED, |&(cost, _)| cost);
    let leads_on = |tile| tile == target || !grid.is_gate(tile);
    while let Some((cost, tile)) = open[usize::from(first(&open[1]) < first(&open[0]))].pop_front() {
        if cost > field[tile.index()].cost {
            continue;
        }
        let downhill = |&way: &Way| {
            let next = grid.step(tile, way, 1);
            field[next.index()].cost.checked_add(length_of(way)) == Some(cost) && leads_on(next)
        };
        if let Some(way) = grid.ways_from(tile).find(downhill) {
            let next = grid.step(tile, way, 1);
            let arrival = if next == target { tile.0 as u16 } else { field[next.index()].arrival };
            field[tile.index()] = Cell { cost, arrival, way: Some(way) };
        }
        for (next, step) in grid.neighbours(tile).filter(|_| leads_on(tile)) {
            if cost + step < field[next.index()].cost {
                field[next.index()].cost = cost + step;
                open[usize::from(step == DIAGONAL)].push_back((cost + step, next));
            }
        }
    }
    field.into()
}
