//! Where the floors of one design of settlement lie. Each is put beside the end of the path that leads to it.

use std::cmp::Reverse;
use std::time::Duration;

use loci_api::inspect::{Floor, Location, Settlement};

use super::rect::{Point, Rect, add, shelve};

/// Between two floors, with room for a name.
const GAP: f64 = 4.0;
/// What lies at the end of a longer path is put farther out.
const NEXT_DOOR: Duration = Duration::from_secs(15);
/// Up to so many tiles of annexes lie in long rows, as along a street. More make a block.
const VILLAGE_GROUND: f64 = 7000.0;
/// An area of anchors is shrunk to this many tiles.
const ANCHORED_SIZE_MAX: f64 = 60.0;

pub struct SettlementLayout {
    /// In step with the settlement's floors.
    pub frames: Vec<Rect>,
    shapes: Vec<Shape>,
    pub size: Point,
}

/// A floor that is reached from another.
#[derive(Clone, Copy)]
struct Annex {
    floor: usize,
    /// The two ends of the path, each within its own floor.
    door: Point,
    entrance: Point,
    is_far: bool,
}

/// How a floor is drawn.
#[derive(Clone, Copy)]
enum Shape {
    Map(Point),
    /// The rectangle that the anchors span, and by how much it is shrunk.
    Anchors(Rect, f64),
    /// For a place without tiles: wide enough for all that begins in it.
    Disc(f64),
}

impl Shape {
    fn of(floor: Floor, crowd: u32) -> Self {
        let anchors = floor.anchors().map(|(_, at)| Rect { at: [at.point[0], at.point[2]], size: [0.0; 2] });
        match (floor.size(), anchors.reduce(Rect::joined)) {
            (Some(size), _) => Self::Map(size.map(f64::from)),
            (_, Some(extent)) => {
                Self::Anchors(extent, (ANCHORED_SIZE_MAX / extent.size[0].max(extent.size[1])).min(1.0))
            }
            _ => Self::Disc((1.6 * f64::from(crowd + 4).sqrt() + 3.0).ceil()),
        }
    }

    fn size(self) -> Point {
        match self {
            Self::Map(size) => size,
            Self::Anchors(extent, shrink) => extent.size.map(|size| (size * shrink + 4.0).ceil()),
            Self::Disc(width) => [width; 2],
        }
    }

    /// From the corner of the floor.
    fn point(self, at: Location) -> Point {
        match self {
            Self::Map(_) => [at.point[0], at.point[2]],
            Self::Anchors(extent, shrink) => [0, 1].map(|axis| 2.0 + (at.point[2 * axis] - extent.at[axis]) * shrink),
            Self::Disc(width) => [width / 2.0; 2],
        }
    }
}

impl SettlementLayout {
    pub fn of(settlement: Settlement) -> Self {
        let mut crowds = vec![0; settlement.floors().len()];
        settlement.starting_places().for_each(|at| crowds[at.floor] += 1);
        let shapes: Vec<Shape> =
            settlement.floors().zip(crowds).map(|(floor, crowd)| Shape::of(floor, crowd)).collect();
        let sizes: Vec<Point> = shapes.iter().map(|shape| shape.size()).collect();
        let (order, annexes) = forest(settlement, &shapes, &sizes);
        // Each floor with all that is reached through it, from its own corner, and its corner from its parent's.
        let mut extents: Vec<Rect> = sizes.iter().map(|&size| Rect { at: [0.0; 2], size }).collect();
        let (mut corners, mut is_root) = (vec![[0.0; 2]; sizes.len()], vec![true; sizes.len()]);
        for &floor in order.iter().rev() {
            for (annex, corner) in surround(sizes[floor], &annexes[floor], &extents) {
                (corners[annex], is_root[annex]) = (corner, false);
                extents[floor] = extents[floor].joined(extents[annex].moved(corner));
            }
        }
        let roots: Vec<usize> = order.iter().copied().filter(|&floor| is_root[floor]).collect();
        let shelved = shelve(&roots.iter().map(|&root| extents[root].size).collect::<Vec<_>>(), GAP);
        for (&root, corner) in roots.iter().zip(shelved) {
            corners[root] = add(corner, extents[root].at.map(|along| -along));
        }
        for &floor in &order {
            annexes[floor].iter().for_each(|annex| corners[annex.floor] = add(corners[annex.floor], corners[floor]));
        }
        let frames: Vec<Rect> = corners.into_iter().zip(sizes).map(|(at, size)| Rect { at, size }).collect();
        let whole = frames.iter().copied().reduce(Rect::joined).unwrap_or_default();
        let inward = whole.at.map(|along| -along);
        Self { frames: frames.into_iter().map(|frame| frame.moved(inward)).collect(), shapes, size: whole.size }
    }

    pub fn point(&self, at: Location) -> Point {
        add(self.frames[at.floor].at, self.shapes[at.floor].point(at))
    }

    /// For a floor on which all share one spot, the width that they are spread over.
    pub fn disc(&self, floor: usize) -> Option<f64> {
        if let Shape::Disc(width) = self.shapes[floor] { Some(width) } else { None }
    }
}

/// The floors breadth first, from the hub of each group that paths join, and the annexes of each.
fn forest(settlement: Settlement, shapes: &[Shape], sizes: &[Point]) -> (Vec<usize>, Vec<Vec<Annex>>) {
    let mut ways: Vec<Vec<Annex>> = vec![Vec::new(); sizes.len()];
    for link in settlement.links() {
        let [from, to] = [link.from, link.to].map(|at| (at.floor, shapes[at.floor].point(at)));
        for ((own, door), (floor, entrance)) in [(from, to), (to, from)].into_iter().filter(|_| from.0 != to.0) {
            ways[own].push(Annex { floor, door, entrance, is_far: link.takes > NEXT_DOOR });
        }
    }
    // The hub is what most can be reached from in two steps, so that a square comes before its busiest street.
    let reach =
        |floor: usize| ways[floor].iter().map(|annex| ways[annex.floor].len()).sum::<usize>() + ways[floor].len();
    let mut hubs: Vec<usize> = (0..sizes.len()).collect();
    hubs.sort_by_cached_key(|&floor| Reverse((reach(floor), (sizes[floor][0] * sizes[floor][1]) as u64)));
    let (mut order, mut is_placed, mut done) = (Vec::new(), vec![false; sizes.len()], 0);
    for hub in hubs {
        order.extend((!std::mem::replace(&mut is_placed[hub], true)).then_some(hub));
        while let Some(&floor) = order.get(done) {
            ways[floor].retain(|annex| !std::mem::replace(&mut is_placed[annex.floor], true));
            order.extend(ways[floor].iter().map(|annex| annex.floor));
            done += 1;
        }
    }
    (order, ways)
}

/// The corners of a floor's annexes: in columns beside it, and then in rows above and below all that.
fn surround(size: Point, annexes: &[Annex], extents: &[Rect]) -> Vec<(usize, Point)> {
    let side = |(nth, annex): (usize, &Annex)| {
        let [x, y] = [0, 1].map(|axis| annex.door[axis].min(size[axis] - annex.door[axis]));
        let is_beside = x < 2.0 && x < y;
        let across = usize::from(!is_beside);
        let off_centre = annex.door[across] - size[across] / 2.0;
        (across, if off_centre.abs() < 0.25 { nth % 2 == 1 } else { off_centre > 0.0 })
    };
    let sides: Vec<(usize, bool)> = annexes.iter().enumerate().map(side).collect();
    let ground: f64 = annexes.iter().map(|annex| extents[annex.floor].grown(GAP / 2.0).size).map(|[x, y]| x * y).sum();
    let (mut placed, mut taken) = (Vec::new(), Rect { at: [0.0; 2], size });
    for across in [0, 1] {
        let (along, core) = (1 - across, taken);
        let longest = core.size[along]
            .max((ground + size[0] * size[1]).sqrt() * [if ground < VILLAGE_GROUND { 2.5 } else { 1.2 }, 1.0][along]);
        for is_after in [false, true] {
            let mut edge = if is_after { core.end()[across] } else { core.at[across] };
            let own = annexes.iter().zip(&sides).filter(|(_, side)| **side == (across, is_after));
            for row in rows(own.map(|(annex, _)| *annex).collect(), along, longest, extents) {
                let (near, starts) = (edge, line_up(&row, along, extents));
                for (annex, start) in row.iter().zip(starts) {
                    let (extent, mut at) = (extents[annex.floor], [start; 2]);
                    at[across] = if is_after { near + GAP } else { near - GAP - extent.size[across] };
                    let corner = [0, 1].map(|axis| (at[axis] - extent.at[axis]).round());
                    let frame = extent.moved(corner);
                    edge = if is_after { edge.max(frame.end()[across]) } else { edge.min(frame.at[across]) };
                    taken = taken.joined(frame);
                    placed.push((annex.floor, corner));
                }
            }
        }
    }
    placed
}

/// Near ones first. Those that need several rows are dealt out, so that each row spans all the doors.
fn rows(mut annexes: Vec<Annex>, along: usize, longest: f64, extents: &[Rect]) -> Vec<Vec<Annex>> {
    annexes.sort_by(|a, b| a.is_far.cmp(&b.is_far).then(a.door[along].total_cmp(&b.door[along])));
    let deal = |group: &[Annex]| {
        let length: f64 = group.iter().map(|annex| extents[annex.floor].size[along] + GAP).sum();
        let count = ((length / longest).ceil() as usize).clamp(1, group.len());
        (0..count).map(|row| group.iter().copied().skip(row).step_by(count).collect()).collect::<Vec<_>>()
    };
    annexes.chunk_by(|a, b| a.is_far == b.is_far).flat_map(deal).collect()
}

/// Where each of a row starts: as near to opposite its door as the others allow. Those that collide move as one block.
fn line_up(row: &[Annex], along: usize, extents: &[Rect]) -> Vec<f64> {
    let (mut packed, mut offsets) = (0.0, Vec::new());
    // Each block's sum of the shifts that its members wish for, and how many it has.
    let mut blocks: Vec<(f64, usize)> = Vec::new();
    for annex in row {
        let extent = extents[annex.floor];
        let mut block = (annex.door[along] - annex.entrance[along] + extent.at[along] - packed, 1);
        while let Some(before) = blocks.pop_if(|before| before.0 / before.1 as f64 > block.0 / block.1 as f64) {
            block = (block.0 + before.0, block.1 + before.1);
        }
        blocks.push(block);
        offsets.push(packed);
        packed += extent.size[along] + GAP;
    }
    let shifts = blocks.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count));
    shifts.zip(offsets).map(|(shift, offset)| shift + offset).collect()
}
