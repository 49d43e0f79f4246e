//! Anchors: the places to stand in an area that has no tile map.
//!
//! They are laid out as a map of tiles that do not touch, joined by links, so that routing needs nothing new.

/// Every two of an area's anchors may be linked.
pub const ANCHORS_MAX: usize = 256;
pub const COORDINATE_MAX: f64 = 1e6;

#[derive(Clone, Debug, PartialEq)]
pub struct Anchor {
    pub name: String,
    /// In the game's own frame. One unit counts as one tile.
    pub position: [f64; 3],
    /// In degrees. Only the game reads it.
    pub facing: Option<f64>,
}

impl Anchor {
    pub fn distance_to(&self, point: [f64; 3]) -> f64 {
        self.position.iter().zip(point).map(|(own, other)| (own - other) * (own - other)).sum::<f64>().sqrt()
    }
}

pub fn tile_of_anchor(position: usize) -> [u32; 2] {
    [2 * position as u32, 0]
}
