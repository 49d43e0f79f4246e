//! Anchors: the places to stand in an area that has no tile map.
//!
//! They are laid out as a map of tiles that do not touch, joined by links, so that routing needs nothing new.

use std::collections::BTreeSet;

use loci_rules::{Duration, Spot};

use crate::layout::{Floor, Layout};
use crate::routes::Link;
use crate::tile_map::{Tile, TileMap};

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

impl TileMap {
    pub fn of_anchors(anchors: Vec<Anchor>) -> Self {
        let floor: Vec<bool> = (0..2 * anchors.len()).map(|tile| tile % 2 == 0).collect();
        Self { anchors: anchors.into(), ..Self::new([floor.len() as u32, 1], floor) }
    }
}

impl Floor {
    #[inline]
    pub fn anchor_at(&self, spot: Spot) -> Option<&Anchor> {
        self.anchors.get(self.tile(spot).index() / 2)
    }

    pub fn anchor_spots(&self) -> impl Iterator<Item = (Spot, &Anchor)> {
        (0..).step_by(2).map(|tile| self.spot(Tile(tile))).zip(self.anchors.iter())
    }

    pub fn anchor_nearest(&self, point: [f64; 3]) -> Option<Spot> {
        self.anchor_spots()
            .min_by(|a, b| a.1.distance_to(point).total_cmp(&b.1.distance_to(point)))
            .map(|(spot, _)| spot)
    }

    pub(crate) fn middle_anchor(&self) -> Option<Spot> {
        let mean = |axis: usize| {
            self.anchors.iter().map(|anchor| anchor.position[axis]).sum::<f64>() / self.anchors.len() as f64
        };
        self.anchor_nearest([0, 1, 2].map(mean))
    }
}

impl Layout {
    /// Where the game gives no travel costs among an area's anchors, each leads to each, at one unit a second.
    pub(crate) fn straight_lines(&self, given: &[Link]) -> Vec<Link> {
        let within_a_floor = given.iter().filter(|link| self.floor_at(link.from).contains(link.to));
        let costed: BTreeSet<_> = within_a_floor.map(|link| self.floor_at(link.from).owner).collect();
        let mut links = Vec::new();
        for floor in self.floors().iter().filter(|floor| !costed.contains(&floor.owner)) {
            for (from, start) in floor.anchor_spots() {
                links.extend(floor.anchor_spots().filter(|&(to, _)| to != from).map(|(to, end)| {
                    let takes = Duration(((start.distance_to(end.position) * 1000.0).round() as i64).max(1));
                    Link { from, to, takes, toll: None }
                }));
            }
        }
        links
    }
}
