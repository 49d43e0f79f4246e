//! From Tiled's pixels to tiles: the projection of a map, and which tiles an outline covers.

use std::cell::Cell;

use crate::parse::{Report, Span};

/// The farthest that anything may lie from a map's corner, in pixels or tiles.
pub const COORDINATE_MAX: f64 = 1e9;
/// How many tiles the layers and objects that are read from one map may cover between them.
const COVERAGE_MAX: u64 = 1 << 25;

pub type Point = [f64; 2];

pub enum Outline {
    /// A single point is a line too.
    Line(Vec<Point>),
    Polygon(Vec<Point>),
}

pub struct Canvas {
    pub tile_pixels: [f64; 2],
    pub is_isometric: bool,
    /// Tiled's coordinates of the tile that is `[0, 0]` here.
    pub corner: [i64; 2],
    pub size: [u32; 2],
    pub coverage: Cell<u64>,
}

impl Canvas {
    pub fn tile_count(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    pub fn index(&self, [x, y]: [u32; 2]) -> usize {
        y as usize * self.size[0] as usize + x as usize
    }

    pub fn coordinates(&self, index: usize) -> [u32; 2] {
        [index as u32 % self.size[0], index as u32 / self.size[0]]
    }

    /// `None` off the map.
    pub fn tile(&self, at: [i64; 2]) -> Option<[u32; 2]> {
        let [x, y] = [0, 1].map(|axis| u32::try_from(at[axis]).ok().filter(|&along| along < self.size[axis]));
        Some([x?, y?])
    }

    /// Counts work before it is done, since a small file can describe a great deal of it.
    pub fn spend(&self, tiles: u64, span: Span, report: &Report) -> Option<()> {
        let before = self.coverage.replace(self.coverage.get().saturating_add(tiles));
        if before <= COVERAGE_MAX && self.coverage.get() > COVERAGE_MAX {
            report.error(
                span,
                format!("with this, the map's layers and objects cover over {COVERAGE_MAX} tiles"),
                None,
            );
        }
        (self.coverage.get() <= COVERAGE_MAX).then_some(())
    }

    /// The size of a tile in the units that place objects.
    pub fn unit(&self) -> [f64; 2] {
        if self.is_isometric { [self.tile_pixels[1]; 2] } else { self.tile_pixels }
    }

    /// From the units that place objects to pixels as Tiled shows them.
    pub fn on_screen(&self, [x, y]: Point) -> Point {
        let [width, height] = self.tile_pixels;
        if self.is_isometric { [(x - y) * width / height / 2.0, (x + y) / 2.0] } else { [x, y] }
    }

    /// From pixels as Tiled shows them to tiles, rounded so that what was snapped to the grid stays on it.
    pub fn in_tiles(&self, [x, y]: Point) -> Point {
        let [across, down] = [x / self.tile_pixels[0], y / self.tile_pixels[1]];
        let exact = if self.is_isometric { [down + across, down - across] } else { [across, down] };
        exact.map(|along| (along * 4096.0).round() / 4096.0)
    }

    /// From pixels as Tiled shows them to tiles from the map's corner.
    pub fn on_map(&self, point: Point) -> Point {
        [0, 1].map(|axis| self.in_tiles(point)[axis] - self.corner[axis] as f64)
    }

    /// Where its corner lies, in tiles, if the top left of its picture is at these pixels. `rows` is the map's stated
    /// height, by which an isometric map's first tile is to the right of that.
    pub fn corner_if_shown_at(&self, [x, y]: Point, rows: f64) -> Point {
        let indent = if self.is_isometric { rows * self.tile_pixels[0] / 2.0 } else { 0.0 };
        [0, 1].map(|axis| self.in_tiles([x + indent, y])[axis] + self.corner[axis] as f64)
    }

    /// Where the bottom left corner of a painted tile's image is shown, in pixels.
    pub fn image_corner(&self, tile: [u32; 2]) -> Point {
        let far = [0, 1].map(|axis| (i64::from(tile[axis]) + self.corner[axis] + 1) as f64 * self.unit()[axis]);
        let [x, y] = self.on_screen(far);
        [x - self.tile_pixels[0] / if self.is_isometric { 2.0 } else { 1.0 }, y]
    }

    /// The tiles on the map that a line passes through, or whose middles lie in a polygon. The outline is in pixels.
    pub fn cover(&self, outline: &Outline, span: Span, report: &Report) -> Option<Vec<[u32; 2]>> {
        let (Outline::Line(points) | Outline::Polygon(points)) = outline;
        let mut points: Vec<Point> = points.iter().map(|&point| self.on_map(point)).collect();
        let mut tiles = Vec::new();
        if let (Outline::Polygon(_), Some(&first)) = (outline, points.first()) {
            points.push(first);
            tiles = self.fill(&points, span, report)?;
        }
        // A polygon may be too slender to hold any tile's middle.
        if tiles.is_empty() {
            tiles = self.trace(&points, span, report)?;
        }
        tiles.sort_unstable_by_key(|&[x, y]| (y, x));
        tiles.dedup();
        Some(tiles)
    }

    /// The rows or columns of the map whose middles lie above `from`, up to and including `to`.
    pub fn middles(&self, from: f64, to: f64, axis: usize) -> std::ops::Range<u32> {
        let [first, end] = [from, to].map(|along| ((along + 0.5).floor() as u32).min(self.size[axis]));
        first..end
    }

    fn fill(&self, ring: &[Point], span: Span, report: &Report) -> Option<Vec<[u32; 2]>> {
        let mut crossings: Vec<(u32, f64)> = Vec::new();
        for (&[x0, y0], &[x1, y1]) in ring.iter().zip(&ring[1..]) {
            let rows = self.middles(y0.min(y1), y0.max(y1), 1);
            self.spend(rows.len() as u64, span, report)?;
            crossings.extend(rows.map(|row| (row, x0 + (x1 - x0) * (f64::from(row) + 0.5 - y0) / (y1 - y0))));
        }
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut tiles = Vec::new();
        for &[(row, from), (_, to)] in crossings.as_chunks().0 {
            let columns = self.middles(from, to, 0);
            self.spend(columns.len() as u64, span, report)?;
            tiles.extend(columns.map(|column| [column, row]));
        }
        Some(tiles)
    }

    /// The line is in tiles. It covers no tile that it only touches, unless it runs along that one's top or left.
    pub fn trace(&self, line: &[Point], span: Span, report: &Report) -> Option<Vec<[u32; 2]>> {
        // The tile that one enters by going on from a point.
        let entered = |point: Point, heading: Point| {
            let along = |axis: usize| if heading[axis] < 0.0 { point[axis].ceil() - 1.0 } else { point[axis].floor() };
            self.tile([0, 1].map(|axis| along(axis) as i64))
        };
        let mut tiles = Vec::new();
        if let Some(&point) = line.first().filter(|first| line.iter().all(|point| point == *first)) {
            tiles.extend(entered(point, [0.0; 2]));
        }
        for (from, &to) in line.iter().zip(line.iter().skip(1)).filter(|(from, to)| from != to) {
            // Steps of at most a tile leave gaps only at corners, which no walker cuts.
            let heading = [to[0] - from[0], to[1] - from[1]];
            let steps = heading[0].abs().max(heading[1].abs()).ceil();
            self.spend(steps as u64, span, report)?;
            let point = |step| [0, 1].map(|axis| from[axis] + heading[axis] * step as f64 / steps);
            tiles.extend((0..steps as u64).filter_map(|step| entered(point(step), heading)));
            tiles.extend(entered(to, heading.map(|along| -along)));
        }
        Some(tiles)
    }
}
