//! The game's own space: its unit, its axes, and how a floor lies in it.
//!
//! The simulation counts in tiles: east along a map's rows, up, and south down its columns. Only the game reads points.

/// Three coordinates in the game's space.
pub type Point = [f64; 3];

/// The axis that points to the sky.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    /// As in Godot, Bevy and Unity.
    #[default]
    Y,
    /// As in Unreal and Blender, and in a flat game.
    Z,
}

/// Whether x, y and z follow the fingers of the right hand or of the left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Handedness {
    /// As in Godot, Bevy and Blender.
    #[default]
    Right,
    /// As in Unity and Unreal.
    Left,
}

/// What a world's `space` table says of the game's coordinates. A map's rows always run along x.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Space {
    /// How long a tile is.
    pub units_per_tile: f64,
    /// The axis that points to the sky.
    pub up: Up,
    /// With `up`, it decides which way a map's columns run.
    pub handedness: Handedness,
}

impl Default for Space {
    fn default() -> Self {
        Self { units_per_tile: 1.0, up: Up::Y, handedness: Handedness::Right }
    }
}

impl Space {
    /// The game's axes for up and for south, and whether south is toward more or less of the second.
    fn axes(&self) -> (usize, usize, f64) {
        match (self.up, self.handedness) {
            (Up::Y, Handedness::Right) => (1, 2, 1.0),
            (Up::Y, Handedness::Left) => (1, 2, -1.0),
            (Up::Z, Handedness::Right) => (2, 1, -1.0),
            (Up::Z, Handedness::Left) => (2, 1, 1.0),
        }
    }

    /// So many tiles east, up and south, in the game's units and axes.
    pub fn from_tiles(&self, [east, height, south]: [f64; 3]) -> [f64; 3] {
        let ((up, across, sign), mut point) = (self.axes(), [east; 3]);
        (point[up], point[across]) = (height, south * sign);
        // Adding 0 turns -0 into it.
        point.map(|along| along * self.units_per_tile + 0.0)
    }

    /// The reverse of [`from_tiles`](Space::from_tiles).
    pub fn to_tiles(&self, point: [f64; 3]) -> [f64; 3] {
        let (up, across, sign) = self.axes();
        [point[0], point[up], point[across] * sign].map(|along| along / self.units_per_tile + 0.0)
    }

    /// The degrees of a direction about the up axis: from z toward x if y is up, and from x toward y if z is.
    /// `None` straight up or down.
    pub fn facing(&self, [x, y, z]: [f64; 3]) -> Option<f64> {
        let (from, toward) = if self.up == Up::Y { (z, x) } else { (x, y) };
        (from != 0.0 || toward != 0.0).then(|| libm::atan2(toward, from).to_degrees().rem_euclid(360.0) + 0.0)
    }
}

/// How one floor lies in the game's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The corner of its first tile, or what its anchors are measured from.
    pub origin: Point,
    /// One tile along a row, and one down a column.
    pub strides: [Point; 2],
}

impl Placement {
    pub fn new(space: &Space, origin: Point) -> Self {
        Self { origin, strides: [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]].map(|tiles| space.from_tiles(tiles)) }
    }

    /// Where a place on its map is, given in tiles from the corner.
    pub fn point(&self, [x, y]: [f64; 2]) -> Point {
        [0, 1, 2].map(|axis| self.origin[axis] + self.strides[0][axis] * x + self.strides[1][axis] * y)
    }

    /// The place on its map that is nearest to a point, in tiles from the corner.
    pub fn on_map(&self, point: Point) -> [f64; 2] {
        let dot = |one: Point, other: Point| one[0] * other[0] + one[1] * other[1] + one[2] * other[2];
        let offset = minus(point, self.origin);
        self.strides.map(|stride| if stride == [0.0; 3] { 0.5 } else { dot(offset, stride) / dot(stride, stride) })
    }
}

pub fn plus(one: Point, other: Point) -> Point {
    [0, 1, 2].map(|axis| one[axis] + other[axis])
}

pub fn minus(one: Point, other: Point) -> Point {
    [0, 1, 2].map(|axis| one[axis] - other[axis])
}

/// A share of the way from one point to another.
pub fn between(from: Point, to: Point, share: f64) -> Point {
    plus(from, minus(to, from).map(|along| along * share))
}

pub fn distance(one: Point, other: Point) -> f64 {
    minus(one, other).iter().map(|along| along * along).sum::<f64>().sqrt()
}
