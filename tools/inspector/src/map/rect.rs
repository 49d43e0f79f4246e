//! Rectangles on the plane, in tiles, and packing them.

use serde::Serialize;

pub type Point = [f64; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rect {
    pub at: Point,
    pub size: Point,
}

pub fn add(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1]]
}

pub fn subtract(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

pub fn between(from: Point, to: Point, along: f64) -> Point {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * along)
}

/// A hundredth of a tile is as much as can be seen, and spells shorter.
pub fn rounded(point: Point) -> Point {
    point.map(|along| (along * 100.0).round() / 100.0)
}

impl Rect {
    pub fn around(centre: Point, size: Point) -> Self {
        Self { at: [0, 1].map(|axis| centre[axis] - size[axis] / 2.0), size }
    }

    pub fn end(self) -> Point {
        add(self.at, self.size)
    }

    pub fn centre(self) -> Point {
        between(self.at, self.end(), 0.5)
    }

    pub fn moved(self, by: Point) -> Self {
        Self { at: add(self.at, by), ..self }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self::around(self.centre(), self.size.map(|size| size + 2.0 * margin))
    }

    pub fn joined(self, other: Self) -> Self {
        let at = [0, 1].map(|axis| self.at[axis].min(other.at[axis]));
        Self { at, size: [0, 1].map(|axis| self.end()[axis].max(other.end()[axis]) - at[axis]) }
    }

    pub fn meets(self, other: Self) -> bool {
        (0..2).all(|axis| self.at[axis] <= other.end()[axis] && other.at[axis] <= self.end()[axis])
    }

    pub fn ground(self) -> f64 {
        self.size[0] * self.size[1]
    }

    /// The ground that both cover.
    pub fn shared_with(self, other: Self) -> f64 {
        let length = |axis: usize| self.end()[axis].min(other.end()[axis]) - self.at[axis].max(other.at[axis]);
        length(0).max(0.0) * length(1).max(0.0)
    }

    pub fn has(self, point: Point) -> bool {
        self.meets(Self { at: point, size: [0.0; 2] })
    }

    /// Where the line from its centre toward a point leaves it.
    pub fn edge_toward(self, point: Point) -> Point {
        let share = |axis: usize| self.size[axis] / 2.0 / (point[axis] - self.centre()[axis]).abs();
        between(self.centre(), point, share(0).min(share(1)).min(1.0))
    }
}

/// The corners of boxes on shelves that run to and fro, so that neighbours in the list are neighbours on the plane.
pub fn shelve(sizes: &[Point], gap: f64) -> Vec<Point> {
    let ground: f64 = sizes.iter().map(|size| (size[0] + gap) * (size[1] + gap)).sum();
    let total_width: f64 = sizes.iter().map(|size| size[0] + gap).sum();
    let width = total_width / (total_width / (ground * 1.6).sqrt()).round().max(1.0);
    let (mut corners, mut top, mut is_backward) = (Vec::with_capacity(sizes.len()), 0.0, false);
    while corners.len() < sizes.len() {
        let (mut left, mut shelf) = (0.0, Vec::new());
        for &size in &sizes[corners.len()..] {
            if left > 0.0 && left + size[0] / 2.0 > width {
                break;
            }
            shelf.push((left, size));
            left += size[0] + gap;
        }
        let height = shelf.iter().map(|(_, size)| size[1]).fold(0.0, f64::max);
        corners.extend(shelf.into_iter().map(|(left, size)| {
            [if is_backward { width - gap - left - size[0] } else { left }, top + (height - size[1]) / 2.0]
                .map(f64::round)
        }));
        (top, is_backward) = (top + height + gap, !is_backward);
    }
    corners
}
