//! Arranging the parts of an area. Each is put beside the end of the path that leads to it.

use std::cmp::Reverse;

use super::rect::{Point, Rect, add, shelve};

/// Between two parts, with room for a name.
pub const GAP: f64 = 4.0;
/// Up to so many tiles of annexes lie in long rows, as along a street. More make a block.
const VILLAGE_GROUND: f64 = 7000.0;

/// A part that is reached from another.
#[derive(Clone, Copy)]
pub struct Annex {
    pub part: usize,
    /// The two ends of the path, each within its own part.
    pub door: Point,
    pub entrance: Point,
    pub is_far: bool,
}

/// The corner of each part, from the ways that lead out of each.
pub fn arrange(sizes: &[Point], ways: Vec<Vec<Annex>>) -> Vec<Point> {
    let (order, annexes) = forest(ways, sizes);
    // Each part with all that is reached through it, from its own corner, and its corner from its parent's.
    let mut extents: Vec<Rect> = sizes.iter().map(|&size| Rect { at: [0.0; 2], size }).collect();
    let (mut corners, mut is_root) = (vec![[0.0; 2]; sizes.len()], vec![true; sizes.len()]);
    for &part in order.iter().rev() {
        for (annex, corner) in surround(sizes[part], &annexes[part], &extents) {
            (corners[annex], is_root[annex]) = (corner, false);
            extents[part] = extents[part].joined(extents[annex].moved(corner));
        }
    }
    let roots: Vec<usize> = order.iter().copied().filter(|&part| is_root[part]).collect();
    let shelved = shelve(&roots.iter().map(|&root| extents[root].size).collect::<Vec<_>>(), GAP);
    for (&root, corner) in roots.iter().zip(shelved) {
        corners[root] = add(corner, extents[root].at.map(|along| -along));
    }
    for &part in &order {
        annexes[part].iter().for_each(|annex| corners[annex.part] = add(corners[annex.part], corners[part]));
    }
    corners
}

/// The parts breadth first, from the hub of each group that paths join, and the annexes of each.
fn forest(mut ways: Vec<Vec<Annex>>, sizes: &[Point]) -> (Vec<usize>, Vec<Vec<Annex>>) {
    // The hub is what most can be reached from in two steps, so that a square comes before its busiest street.
    let reach = |part: usize| ways[part].iter().map(|annex| ways[annex.part].len()).sum::<usize>() + ways[part].len();
    let mut hubs: Vec<usize> = (0..sizes.len()).collect();
    hubs.sort_by_cached_key(|&part| Reverse((reach(part), (sizes[part][0] * sizes[part][1]) as u64)));
    let (mut order, mut is_placed, mut done) = (Vec::new(), vec![false; sizes.len()], 0);
    for hub in hubs {
        order.extend((!std::mem::replace(&mut is_placed[hub], true)).then_some(hub));
        while let Some(&part) = order.get(done) {
            ways[part].retain(|annex| !std::mem::replace(&mut is_placed[annex.part], true));
            order.extend(ways[part].iter().map(|annex| annex.part));
            done += 1;
        }
    }
    (order, ways)
}

/// The corners of a part's annexes: in columns beside it, and then in rows above and below all that.
fn surround(size: Point, annexes: &[Annex], extents: &[Rect]) -> Vec<(usize, Point)> {
    let side = |(nth, annex): (usize, &Annex)| {
        let [x, y] = [0, 1].map(|axis| annex.door[axis].min(size[axis] - annex.door[axis]));
        let is_beside = x < 2.0 && x < y;
        let across = usize::from(!is_beside);
        let off_centre = annex.door[across] - size[across] / 2.0;
        (across, if off_centre.abs() < 0.25 { nth % 2 == 1 } else { off_centre > 0.0 })
    };
    let sides: Vec<(usize, bool)> = annexes.iter().enumerate().map(side).collect();
    let ground: f64 = annexes.iter().map(|annex| extents[annex.part].grown(GAP / 2.0).size).map(|[x, y]| x * y).sum();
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
                    let (extent, mut at) = (extents[annex.part], [start; 2]);
                    at[across] = if is_after { near + GAP } else { near - GAP - extent.size[across] };
                    let corner = [0, 1].map(|axis| (at[axis] - extent.at[axis]).round());
                    let frame = extent.moved(corner);
                    edge = if is_after { edge.max(frame.end()[across]) } else { edge.min(frame.at[across]) };
                    taken = taken.joined(frame);
                    placed.push((annex.part, corner));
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
        let length: f64 = group.iter().map(|annex| extents[annex.part].size[along] + GAP).sum();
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
        let extent = extents[annex.part];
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
