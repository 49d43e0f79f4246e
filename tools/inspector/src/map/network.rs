//! Arranging boxes that are joined to each other, so that the ways between them are short and seldom cross.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use super::annexes::GAP;
use super::rect::{Point, Rect, subtract};

/// A ring is laid round its hub from so many boxes on.
const SPOKES_MIN: usize = 5;
const RELAXATIONS: usize = 200;
/// Screens are wider than they are high.
const STRETCH: f64 = 1.25;

/// Two boxes that are joined, the lesser first.
pub type Pair = (usize, usize);

fn neighbours(count: usize, pairs: impl IntoIterator<Item = Pair>) -> Vec<Vec<usize>> {
    let mut all = vec![Vec::new(); count];
    for (a, b) in pairs {
        all[a].push(b);
        all[b].push(a);
    }
    all
}

/// The corners of boxes of which one is joined to all, and the others in a ring, as the quarters round a town's centre.
pub fn wheel(sizes: &[Point], pairs: &BTreeSet<Pair>) -> Option<Vec<Point>> {
    let (spokes, near) = (sizes.len().checked_sub(1)?, neighbours(sizes.len(), pairs.iter().copied()));
    let hub = (0..sizes.len()).find(|&it| near[it].len() == spokes).filter(|_| spokes >= SPOKES_MIN)?;
    let mut ring = vec![usize::from(hub == 0)];
    while let Some(&next) = near[ring[ring.len() - 1]].iter().find(|it| **it != hub && !ring.contains(it)) {
        ring.push(next);
    }
    if ring.len() < spokes || pairs.len() > 2 * spokes {
        return None;
    }
    let largest = |axis: usize| ring.iter().map(|&it| sizes[it][axis]).fold(0.0, f64::max) + 2.0 * GAP;
    // The cells round the edge of a grid, whose middle is the hub's.
    let around = spokes.div_ceil(2) + 2;
    let rows =
        ((around as f64 * largest(0) / (largest(0) + STRETCH * largest(1))).round() as usize).clamp(3, around - 2);
    let grid = [(around - rows).max(3), rows];
    let cell = [0, 1].map(|axis| largest(axis).max((sizes[hub][axis] + 2.0 * GAP) / (grid[axis] - 2) as f64));
    let [right, bottom] = grid.map(|count| count - 1);
    let top_and_right = (0..right).map(|x| [x, 0]).chain((0..bottom).map(|y| [right, y]));
    let cells = top_and_right.chain((1..=right).rev().map(|x| [x, bottom])).chain((1..=bottom).rev().map(|y| [0, y]));
    let mut centres = vec![[0, 1].map(|axis| cell[axis] * (grid[axis] - 1) as f64 / 2.0); sizes.len()];
    ring.iter().zip(cells).for_each(|(&it, at)| centres[it] = [0, 1].map(|axis| cell[axis] * at[axis] as f64));
    Some(corners(&centres, sizes))
}

fn corners(centres: &[Point], sizes: &[Point]) -> Vec<Point> {
    centres.iter().zip(sizes).map(|(&centre, &size)| Rect::around(centre, size).at.map(f64::round)).collect()
}

/// The corners of boxes on a network of roads, each with its length in usual roads. `None` for a mere chain or ring,
/// and for boxes that are not all joined.
pub fn web(sizes: &[Point], roads: &[(Pair, f64)], gap: f64) -> Option<Vec<Point>> {
    let near = neighbours(sizes.len(), roads.iter().map(|road| road.0));
    let hub = (0..sizes.len()).rev().max_by_key(|&it| near[it].len()).filter(|&hub| near[hub].len() > 2)?;
    let wanted = distances(sizes, roads, gap)?;
    let mut centres = vec![[0.0; 2]; sizes.len()];
    fan_out(hub, [0.0, TAU], (&near, &wanted[hub]), &mut vec![false; sizes.len()], &mut centres);
    (0..RELAXATIONS).for_each(|_| relax(&mut centres, &wanted));
    lay_flat(&mut centres, hub);
    let frame = |centres: &[Point], it: usize| Rect::around(centres[it], sizes[it]).grown(gap / 4.0);
    let is_crowded =
        |centres: &[Point]| (0..sizes.len()).any(|a| (0..a).any(|b| frame(centres, a).meets(frame(centres, b))));
    for _ in 0..40 {
        if !is_crowded(&centres) {
            return Some(corners(&centres, sizes));
        }
        centres.iter_mut().flatten().for_each(|along| *along *= 1.05);
    }
    None
}

/// How far apart each two are by road.
fn distances(sizes: &[Point], roads: &[(Pair, f64)], gap: f64) -> Option<Vec<Vec<f64>>> {
    let (count, radius) = (sizes.len(), |it: usize| (sizes[it][0] + sizes[it][1]) / 4.0);
    let mut all = vec![vec![f64::INFINITY; count]; count];
    (0..count).for_each(|it| all[it][it] = 0.0);
    for &((a, b), length) in roads {
        all[a][b] = radius(a) + radius(b) + gap * length;
        all[b][a] = all[a][b];
    }
    for via in 0..count {
        for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
            all[a][b] = all[a][b].min(all[a][via] + all[via][b]);
        }
    }
    all[0].iter().all(|distance| distance.is_finite()).then_some(all)
}

/// A first guess in which nothing crosses: each branch has its own sector round the hub.
fn fan_out(from: usize, sector: [f64; 2], map: (&[Vec<usize>], &[f64]), is_met: &mut [bool], centres: &mut [Point]) {
    let (angle, (near, from_hub)) = ((sector[0] + sector[1]) / 2.0, map);
    (centres[from], is_met[from]) = ([angle.cos(), angle.sin()].map(|it| it * from_hub[from]), true);
    let branches: Vec<_> = near[from].iter().filter(|&&it| !std::mem::replace(&mut is_met[it], true)).collect();
    let width = (sector[1] - sector[0]) / branches.len() as f64;
    for (nth, &branch) in (0..).map(f64::from).zip(branches) {
        fan_out(branch, [nth, nth + 1.0].map(|edge| sector[0] + edge * width), map, is_met, centres);
    }
}

/// One round of stress majorisation: each goes to where the others would have it, the near ones counting most.
fn relax(centres: &mut [Point], wanted: &[Vec<f64>]) {
    for own in 0..centres.len() {
        let (mut sum, mut weights) = ([0.0; 2], 0.0);
        for other in (0..centres.len()).filter(|&other| other != own) {
            let (away, distance) = (subtract(centres[own], centres[other]), wanted[own][other]);
            let (stretch, weight) = (distance / away[0].hypot(away[1]).max(1e-6), distance.powi(-2));
            (0..2).for_each(|axis| sum[axis] += weight * (centres[other][axis] + away[axis] * stretch));
            weights += weight;
        }
        centres[own] = sum.map(|along| along / weights);
    }
}

/// Turns the whole so that what is farthest from the hub lies to the east of it.
fn lay_flat(centres: &mut [Point], hub: usize) {
    let offsets: Vec<Point> = centres.iter().map(|&centre| subtract(centre, centres[hub])).collect();
    let farthest = offsets.iter().max_by(|a, b| a[0].hypot(a[1]).total_cmp(&b[0].hypot(b[1])));
    let (sin, cos) = farthest.map_or(0.0, |[x, y]| y.atan2(*x)).sin_cos();
    for (centre, [x, y]) in centres.iter_mut().zip(offsets) {
        *centre = [STRETCH * (x * cos + y * sin), y * cos - x * sin];
    }
}
