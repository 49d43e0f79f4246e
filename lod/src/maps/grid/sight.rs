//! Lines of sight on one map. Only gates can change one, so all else about a line is worked out once.

use super::field::SMALL_TILES_MAX;
use super::{Grid, NO_REGION};
use crate::maps::tile_map::Tile;
use crate::memo::PairMemo;

/// How many answers of each sort a map keeps.
const ANSWERS_A_TILE: usize = 16;
const ANSWERS_MAX: usize = 1 << 16;

/// What lies on a line. Any other number is the tile of its one gate.
const WALL: u32 = u32::MAX;
const NOTHING: u32 = u32::MAX - 1;
const GATES: u32 = u32::MAX - 2;

#[derive(Debug)]
pub struct Sightlines {
    /// What lies between two tiles.
    lines: PairMemo,
    /// For a walk and a tile, the least square of the length of a line between them. Only a small map keeps these.
    views: Option<PairMemo>,
    /// The three tiles of a view are dealt into two numbers of so many bits.
    half_bits: u32,
}

impl Sightlines {
    pub fn new(tiles: usize) -> Self {
        let room = (tiles * ANSWERS_A_TILE).min(ANSWERS_MAX);
        let half_bits = (3 * tiles.next_power_of_two().ilog2()).div_ceil(2);
        let views = (tiles <= SMALL_TILES_MAX).then(|| PairMemo::new(1 << half_bits, room));
        Self { lines: PairMemo::new(tiles, room), views, half_bits }
    }
}

/// Half a tile more makes a radius of 1 take in all eight neighbours.
#[inline]
fn is_within(square: u64, radius: u32) -> bool {
    square <= u64::from(radius) * (u64::from(radius) + 1)
}

#[inline]
fn square([dx, dy]: [i64; 2]) -> u64 {
    (dx * dx + dy * dy) as u64
}

impl Grid {
    /// Whether a straight line of at most `radius` tiles joins the two, past no wall, no fence and no gate that is `opaque`.
    #[inline(always)]
    pub fn sees(&self, from: Tile, to: Tile, radius: u32, mut opaque: impl FnMut(Tile) -> bool) -> bool {
        match self.line(from, to, radius) {
            WALL => false,
            NOTHING => true,
            GATES => self.has_clear_line(from, self.offset(from, to), &mut opaque),
            gate => !opaque(Tile(gate)),
        }
    }

    /// False only if no tile of the walk `toward` one tile [sees](Grid::sees) the `target`, whichever gates are open.
    #[inline]
    pub fn may_see_on_the_way(&self, [from, toward]: [Tile; 2], target: Tile, radius: u32) -> bool {
        let Sightlines { views: Some(views), half_bits, .. } = &self.sightlines else { return true };
        let tiles = self.tiles() as u64;
        let key = (u64::from(from.0) * tiles + u64::from(toward.0)) * tiles + u64::from(target.0);
        let halves = [key >> half_bits, key & ((1 << half_bits) - 1)].map(|half| half as u32);
        let nearest = views.get(halves, || Some(self.nearest_view([from, toward], target)));
        nearest.is_some_and(|square| is_within(square.into(), radius))
    }

    fn nearest_view(&self, [from, toward]: [Tile; 2], target: Tile) -> u32 {
        self.walk(from, toward).fold(u32::MAX, |least, (tile, _)| {
            let length = square(self.offset(tile, target)) as u32;
            if length < least && self.line(tile, target, u32::MAX) != WALL { length } else { least }
        })
    }

    #[inline]
    fn offset(&self, from: Tile, to: Tile) -> [i64; 2] {
        let ([x0, y0], [x1, y1]) = (self.coordinates(from).map(i64::from), self.coordinates(to).map(i64::from));
        [x1 - x0, y1 - y0]
    }

    /// One that is too long counts as having a wall on it.
    #[inline]
    fn line(&self, from: Tile, to: Tile, radius: u32) -> u32 {
        if from == to {
            NOTHING
        } else if is_within(square(self.offset(from, to)), radius) {
            self.sightlines.lines.get([from.0, to.0], move || Some(self.survey_line(from, to))).unwrap_or(GATES)
        } else {
            WALL
        }
    }

    #[inline(never)]
    fn survey_line(&self, from: Tile, to: Tile) -> u32 {
        let mut found = NOTHING;
        let is_clear = self.has_clear_line(from, self.offset(from, to), &mut |gate| {
            // At the end of a fence, a line that one gate stops may go round by another.
            found = if found == NOTHING && self.fences.is_none() { gate.0 } else { GATES };
            false
        });
        if is_clear { found } else { WALL }
    }

    #[inline(never)]
    fn has_clear_line(&self, from: Tile, [dx, dy]: [i64; 2], opaque: &mut dyn FnMut(Tile) -> bool) -> bool {
        let steps = dx.abs().max(dy.abs());
        // How far into its tile the line is along an axis, in parts of which a tile has `2 * steps`.
        let advance = |within: &mut i64, delta: i64| {
            *within += 2 * delta;
            let moved = i64::from(*within >= 2 * steps) - i64::from(*within < 0);
            *within -= moved * 2 * steps;
            moved
        };
        let wall = |tile: i64| self.regions[tile as usize] == NO_REGION;
        let (mut here, mut within_x, mut within_y) = (i64::from(from.0), steps, steps);
        for step in 1..=steps {
            let (across, down) = (advance(&mut within_x, dx), advance(&mut within_y, dy) * i64::from(self.width));
            let mut between_corners = wall(here + across) && wall(here + down);
            if let Some(fences) = &self.fences
                && let ways @ ([(_, true), _] | [_, (_, true)]) = fences.ways_round(here, across, down)
            {
                // The line slips round the end of a fence only if the tile beside that is clear.
                between_corners = ways.into_iter().all(|(turn, is_fenced)| {
                    is_fenced || wall(turn) || self.is_gate(Tile(turn as u32)) && opaque(Tile(turn as u32))
                });
            }
            here += across + down;
            let tile = Tile(here as u32);
            if between_corners || step < steps && (wall(here) || self.is_gate(tile) && opaque(tile)) {
                return false;
            }
        }
        true
    }
}
