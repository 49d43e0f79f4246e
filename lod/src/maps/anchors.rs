//! Anchors: the places to stand in an area that has no tile map.
//!
//! They are laid out as a map of tiles that do not touch, joined by links, so that routing needs nothing new.

use super::space::{Point, distance};

/// Every two of an area's anchors may be linked.
pub const ANCHORS_MAX: usize = 256;
/// In the game's units.
pub const COORDINATE_MAX: f64 = 1e9;
/// How many tiles an anchor may be from its origin, along any axis.
pub const REACH_MAX: f64 = 1e6;

#[derive(Clone, Debug, PartialEq)]
pub struct Anchor {
    pub name: String,
    /// In tiles east, up and south of its area's origin.
    pub position: [f64; 3],
    /// The same in the game's units and axes, which converting back would round.
    pub written: Point,
    /// In degrees. Only the game reads it.
    pub facing: Option<f64>,
}

impl Anchor {
    pub fn distance_to(&self, point: [f64; 3]) -> f64 {
        distance(self.position, point)
    }
}

pub fn tile_of_anchor(position: usize) -> [u32; 2] {
    [2 * position as u32, 0]
}
