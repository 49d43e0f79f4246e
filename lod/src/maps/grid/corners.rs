//! Walks on a large map, by way of its corners.
//!
//! A corner is an open tile that lies off the tip of a wall or a fence, or next to a gate. From one corner to the next,
//! a walk goes straight and then diagonally. So the lengths among corners give every other length, and a walk is found
//! by trying the corners ahead in the order in which its moves are preferred. The corners and the lines between them
//! are what the literature calls a simple subgoal graph.

use smallvec::{SmallVec, smallvec};

use super::distances::{Distances, Edge, Toward};
use super::{DIAGONAL, Grid, Millitiles, STRAIGHT, UNREACHED, Way, length_of, octile};
use crate::maps::tile_map::Tile;
use crate::memo::PairMemo;

/// This many costs are remembered for each of the map's tiles, up to 2 MiB of them.
const COSTS_FOR_A_TILE: usize = 8;
const COSTS_MAX: usize = 1 << 18;
const NO_CORNER: u32 = u32::MAX;
/// The two straight ways that make up each diagonal one, and the two diagonal ways beside each straight one.
const BESIDE: [[Way; 2]; 8] = [[4, 7], [4, 5], [5, 6], [6, 7], [0, 1], [1, 2], [2, 3], [3, 0]];
/// A bit for each way in which a shortest walk can go on after a move.
const ONWARD: [u8; 8] =
    [0b1001_1011, 0b0011_0111, 0b0110_1110, 0b1100_1101, 0b0001_0011, 0b0010_0110, 0b0100_1100, 0b1000_1001];

/// Some moves that all go one way.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    pub way: Way,
    pub steps: u32,
}

impl Stride {
    #[inline]
    pub fn length(self) -> Millitiles {
        self.steps * length_of(self.way)
    }
}

pub type Strides = SmallVec<[Stride; 8]>;
type Edges = SmallVec<[Edge; 32]>;

/// How far one can go in one way before a wall or a gate, or up to a corner. A longer run is kept in pieces.
#[derive(Clone, Copy, Debug, Default)]
struct Run(u8);

impl Run {
    const TO_NEXT_CORNER: Self = Self(1 << 1 | 1);
    const UNFINISHED: Self = Self(127 << 1);

    fn one_longer(self) -> Self {
        self.0.checked_add(2).map_or(Self::UNFINISHED, Self)
    }
}

/// Where the corners are, and what lies between them.
#[derive(Debug)]
struct CornerScan {
    runs: Vec<[Run; 8]>,
    /// For each tile, its number among the corners.
    numbers: Vec<u32>,
    coordinates: Vec<[u32; 2]>,
}

impl CornerScan {
    fn new(grid: &Grid) -> Self {
        let open = || (0..grid.tiles() as u32).map(Tile).filter(|&tile| grid.is_free(tile));
        let (mut numbers, mut coordinates) = (vec![NO_CORNER; grid.tiles()], Vec::new());
        for tile in open() {
            let can_go = |way: Way| grid.can_go(tile, way);
            let is_off_a_tip = (4..8).any(|way| !can_go(way) && BESIDE[way as usize].into_iter().all(can_go));
            if is_off_a_tip || grid.neighbours(tile).any(|(next, _)| grid.is_gate(next)) {
                numbers[tile.index()] = coordinates.len() as u32;
                coordinates.push(grid.coordinates(tile));
            }
        }
        let mut runs = vec![[Run::default(); 8]; grid.tiles()];
        let mut extend = |tile: Tile, ways: [Way; 4]| {
            for way in ways.into_iter().filter(|&way| grid.can_go(tile, way)) {
                let next = grid.step(tile, way, 1);
                if numbers[next.index()] != NO_CORNER {
                    runs[tile.index()][way as usize] = Run::TO_NEXT_CORNER;
                } else if !grid.is_gate(next) {
                    runs[tile.index()][way as usize] = runs[next.index()][way as usize].one_longer();
                }
            }
        };
        open().for_each(|tile| extend(tile, [2, 3, 6, 7]));
        open().rev().for_each(|tile| extend(tile, [0, 1, 4, 5]));
        Self { runs, numbers, coordinates }
    }

    /// The steps of a run, and whether it ends on a corner.
    #[inline]
    fn run(&self, grid: &Grid, from: Tile, way: Way) -> (u32, bool) {
        let (mut run, mut steps) = (self.runs[from.index()][way as usize], 0);
        while run.0 == Run::UNFINISHED.0 {
            steps += u32::from(run.0 >> 1);
            run = self.runs[grid.step(from, way, steps).index()][way as usize];
        }
        (steps + u32::from(run.0 >> 1), run.0 & 1 == 1)
    }

    #[inline]
    fn edge(&self, to: Tile, length: Millitiles) -> Edge {
        Edge { to: self.numbers[to.index()], length }
    }

    /// The corners that can be walked to as if the map were empty, by any order of the moves, without meeting another.
    fn corners_in_view(&self, grid: &Grid, from: Tile) -> Edges {
        let (mut edges, mut clear) = (Edges::new(), [0; 8]);
        for way in 0..8 {
            let (steps, is_corner) = self.run(grid, from, way);
            clear[way as usize] = steps - u32::from(is_corner);
            if is_corner {
                edges.push(self.edge(grid.step(from, way, steps), steps * length_of(way)));
            }
        }
        for diagonal in 4..8 {
            for straight in BESIDE[diagonal as usize] {
                let mut steps_max = clear[straight as usize];
                for along in 1..=clear[diagonal as usize] {
                    let bend = grid.step(from, diagonal, along);
                    let (steps, is_corner) = self.run(grid, bend, straight);
                    if is_corner && steps <= steps_max {
                        edges.push(self.edge(grid.step(bend, straight, steps), along * DIAGONAL + steps * STRAIGHT));
                    }
                    steps_max = steps_max.min(steps - u32::from(is_corner));
                    if steps_max == 0 {
                        break;
                    }
                }
            }
        }
        edges
    }

    /// The corners by which a tile joins the graph.
    fn entrances(&self, grid: &Grid, tile: Tile) -> Edges {
        if grid.is_gate(tile) {
            let open = grid.neighbours(tile).filter(|&(next, _)| !grid.is_gate(next));
            open.map(|(next, step)| self.edge(next, step)).collect()
        } else if self.numbers[tile.index()] != NO_CORNER {
            smallvec![self.edge(tile, 0)]
        } else {
            self.corners_in_view(grid, tile)
        }
    }

    /// The walk that there would be on an empty map, if nothing is in its way.
    fn beeline(&self, grid: &Grid, from: Tile, to: Tile) -> Option<[Stride; 2]> {
        let ([x0, y0], [x1, y1]) = (grid.coordinates(from), grid.coordinates(to));
        let (dx, dy) = (x0.abs_diff(x1), y0.abs_diff(y1));
        let straight = if dx > dy { 2 * Way::from(x1 < x0) } else { 1 + 2 * Way::from(y1 < y0) };
        let diagonal = if y1 < y0 { 7 - Way::from(x1 < x0) } else { 4 + Way::from(x1 < x0) };
        let strides = [Stride { way: straight, steps: dx.abs_diff(dy) }, Stride { way: diagonal, steps: dx.min(dy) }];
        // Runs neither begin nor end on a gate, but a single step may.
        if dx.max(dy) == 1 {
            return grid.can_go(from, if dx == dy { diagonal } else { straight }).then_some(strides);
        }
        let mut here = from;
        for Stride { way, steps: mut left } in strides {
            while left > 0 {
                let steps = Some(self.run(grid, here, way).0.min(left)).filter(|&steps| steps > 0)?;
                (here, left) = (grid.step(here, way, steps), left - steps);
            }
        }
        Some(strides)
    }

    /// The strides to the first corner that is `on_course`, of those that begin in one of the `ways`.
    #[inline]
    fn onward(&self, grid: &Grid, from: Tile, ways: u8, on_course: impl Fn(Edge) -> bool) -> Option<[Stride; 2]> {
        for way in grid.ways_from(from).filter(|way| ways & 1 << way != 0) {
            let (steps, is_corner) = match grid.is_gate(from) {
                true if grid.is_gate(grid.step(from, way, 1)) => continue,
                true => (1, true),
                false => self.run(grid, from, way),
            };
            if is_corner && on_course(self.edge(grid.step(from, way, steps), steps * length_of(way))) {
                return Some([Stride { way, steps: 0 }, Stride { way, steps }]);
            }
            let bends = if way < 4 { steps - u32::from(is_corner) } else { 0 };
            for along in (1..=bends).rev() {
                let bend = grid.step(from, way, along);
                for diagonal in BESIDE[way as usize] {
                    if let (steps, true) = self.run(grid, bend, diagonal)
                        && on_course(self.edge(grid.step(bend, diagonal, steps), along * STRAIGHT + steps * DIAGONAL))
                    {
                        return Some([Stride { way, steps: along }, Stride { way: diagonal, steps }]);
                    }
                }
            }
        }
        None
    }
}

#[derive(Debug)]
pub struct Corners {
    survey: CornerScan,
    distances: Distances,
    costs: PairMemo,
}

impl Corners {
    pub fn new(grid: &Grid, work_max: u64) -> Self {
        let survey = CornerScan::new(grid);
        let graph = survey.coordinates.iter().map(|&at| survey.corners_in_view(grid, grid.tile(at))).collect();
        let costs = PairMemo::new(grid.tiles(), COSTS_MAX.min(grid.tiles() * COSTS_FOR_A_TILE));
        Self { distances: Distances::new(graph, work_max), survey, costs }
    }

    /// Lends the lengths from corners to `target`, with that of the shortest walk from `from` by any of them.
    fn measure<T>(&self, grid: &Grid, from: Tile, target: Tile, read: impl FnOnce(&Toward, Millitiles) -> T) -> T {
        let (starts, ends) = (self.survey.entrances(grid, from), self.survey.entrances(grid, target));
        let start = grid.coordinates(from);
        let estimate = |corner: u32| octile(start, self.survey.coordinates[corner as usize]);
        self.distances.measure(&starts, &ends, estimate, read)
    }

    pub fn cost(&self, grid: &Grid, from: Tile, target: Tile) -> Millitiles {
        let find = || match self.survey.beeline(grid, from, target) {
            Some([straight, diagonal]) => straight.length() + diagonal.length(),
            None if grid.are_joined(from, target) => self.measure(grid, from, target, |_, length| length),
            None => UNREACHED,
        };
        self.costs.get([from.0.min(target.0), from.0.max(target.0)], || Some(find())).unwrap_or(UNREACHED)
    }

    /// Empty if there is no walk. Each has at least one step.
    pub fn strides(&self, grid: &Grid, from: Tile, target: Tile) -> Strides {
        let moving = |strides: [Stride; 2]| strides.into_iter().filter(|stride| stride.steps > 0);
        if let Some(strides) = self.survey.beeline(grid, from, target) {
            return moving(strides).collect();
        }
        if !grid.are_joined(from, target) {
            return Strides::new();
        }
        let (survey, end) = (&self.survey, grid.coordinates(target));
        self.measure(grid, from, target, |toward, mut left| {
            let (mut strides, mut here, mut ways) = (Strides::new(), from, u8::MAX);
            while here != target {
                let on_course = |Edge { to, length }| {
                    let rest = left.checked_sub(length);
                    rest.is_some_and(|rest| octile(survey.coordinates[to as usize], end) <= rest && toward.is(to, rest))
                };
                let could_be_clear = octile(grid.coordinates(here), end) == left;
                let last = could_be_clear.then(|| survey.beeline(grid, here, target)).flatten();
                let next = last.or_else(|| survey.onward(grid, here, ways, on_course));
                for stride in moving(next.expect("a shortest walk goes from corner to corner")) {
                    here = grid.step(here, stride.way, stride.steps);
                    (left, ways) = (left - stride.length(), ONWARD[stride.way as usize]);
                    strides.push(stride);
                }
            }
            strides
        })
    }
}
