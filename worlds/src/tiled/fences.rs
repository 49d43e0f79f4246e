//! Fences: the lines of a map that run along the borders of its tiles, and the gates that lead through them.

use std::collections::{BTreeSet, HashSet};

use loci_lod::tile_map::Fence;

use super::read::canvas::{Canvas, Point};
use crate::parse::{Report, Span};

/// How far from a border a line may stray and still be on it, in tiles. Many are drawn without snapping.
const STRAY_MAX: f64 = 0.25;

/// What a line bars.
#[derive(Default)]
pub struct Barrier {
    pub fences: Vec<Fence>,
    /// Those that its other pieces pass through.
    pub tiles: Vec<[u32; 2]>,
    /// Whether it has such pieces, on the map or off it.
    pub leaves_borders: bool,
}

impl Barrier {
    /// The lines are in pixels.
    pub fn of(lines: &[Vec<Point>], canvas: &Canvas, span: Span, report: &Report) -> Option<Self> {
        let mut barrier = Self::default();
        for line in lines {
            let points: Vec<Point> = line.iter().map(|&point| canvas.on_map(point)).collect();
            canvas.spend(points.len() as u64, span, report)?;
            for ends in points.windows(2) {
                let border = |axis: usize| ends[0][axis].round();
                let is_on = |&axis: &usize| ends.iter().all(|end| (end[axis] - border(axis)).abs() <= STRAY_MAX);
                let Some(axis) = (0..2).find(is_on) else {
                    barrier.tiles.extend(canvas.trace(ends, span, report)?);
                    barrier.leaves_borders = true;
                    continue;
                };
                let [from, to] = [ends[0][1 - axis], ends[1][1 - axis]];
                let run = canvas.middles(from.min(to), from.max(to), 1 - axis);
                canvas.spend(run.len() as u64, span, report)?;
                // Nobody steps over the map's rim anyway.
                if (1.0..f64::from(canvas.size[axis])).contains(&border(axis)) {
                    barrier.fences.extend(run.map(|along| {
                        let mut tile = [along; 2];
                        tile[axis] = border(axis) as u32;
                        Fence { tile, axis }
                    }));
                }
            }
        }
        Some(barrier)
    }
}

/// A map's walls of both sorts, before its gates have opened any fence.
pub struct Walls<'a> {
    pub canvas: &'a Canvas,
    pub floor: &'a [bool],
    pub fences: &'a BTreeSet<Fence>,
    pub gates: HashSet<[u32; 2]>,
}

impl Walls<'_> {
    /// The fences that a gate on this tile leads through: none if it stands in a gap, or else those that it stands
    /// against and can be walked up to.
    pub fn opened_by(&self, gate: [u32; 2]) -> Vec<Fence> {
        let at = gate.map(i64::from);
        let is_in_gap = [[1, 0], [0, 1]].into_iter().any(|[x, y]| {
            let ways = [[x, y], [-x, -y]];
            let is_flanked = |way| [[y, x], [-y, -x]].into_iter().all(|side| self.is_corner_met(at, way, side));
            ways.into_iter().all(|way| self.is_open(at, way)) && ways.into_iter().any(is_flanked)
        });
        let ways = [[1, 0], [0, 1], [-1, 0], [0, -1]].into_iter().filter(|&[x, y]| self.is_open(at, [-x, -y]));
        ways.filter(|_| !is_in_gap).filter_map(|way| self.fence(at, way)).collect()
    }

    fn fence(&self, from: [i64; 2], way: [i64; 2]) -> Option<Fence> {
        let tile = self.canvas.tile(from.max(moved(from, way)))?;
        Some(Fence { tile, axis: usize::from(way[0] == 0) }).filter(|fence| self.fences.contains(fence))
    }

    fn is_open(&self, from: [i64; 2], way: [i64; 2]) -> bool {
        let is_free = |tile| self.floor[self.canvas.index(tile)] && !self.gates.contains(&tile);
        self.canvas.tile(moved(from, way)).is_some_and(is_free) && self.fence(from, way).is_none()
    }

    /// Whether a wall, a fence or another gate touches one corner of a tile.
    fn is_corner_met(&self, at: [i64; 2], one: [i64; 2], other: [i64; 2]) -> bool {
        [[one, other], [other, one]]
            .into_iter()
            .any(|[first, then]| !self.is_open(at, first) || !self.is_open(moved(at, first), then))
    }
}

fn moved([x, y]: [i64; 2], [across, down]: [i64; 2]) -> [i64; 2] {
    [x + across, y + down]
}
