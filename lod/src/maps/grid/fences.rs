//! The fences of one map: walls with no thickness, on the borders between its tiles.

use crate::maps::tile_map::{Fence, TileMap};

#[derive(Debug)]
pub struct Fences {
    width: i64,
    /// For each tile, whether its left side and its top are fenced.
    sides: Vec<[bool; 2]>,
}

impl Fences {
    /// `None` for a map without any, which then pays nothing for them.
    pub fn of(map: &TileMap) -> Option<Box<Self>> {
        map.fences.first()?;
        let mut sides = vec![[false; 2]; map.floor.len()];
        for &Fence { tile: [x, y], axis } in &map.fences {
            sides[(y * map.width + x) as usize][axis] = true;
        }
        Some(Box::new(Self { width: map.width.into(), sides }))
    }

    pub fn all(&self) -> impl Iterator<Item = Fence> + '_ {
        (0..).zip(&self.sides).flat_map(|(number, sides)| {
            let tile = [number % self.width, number / self.width].map(|along| along as u32);
            (0..2).filter(|&axis| sides[axis]).map(move |axis| Fence { tile, axis })
        })
    }

    /// The two ways to a tile's neighbour, across and then down or down and then across: the tile at which each turns,
    /// and whether it meets a fence. `across` and `down` are what those moves add to a tile's number, or 0.
    #[inline]
    pub fn ways_round(&self, from: i64, across: i64, down: i64) -> [(i64, bool); 2] {
        let bars = |from: i64, step: i64, axis: usize| step != 0 && self.sides[from.max(from + step) as usize][axis];
        [
            (from + across, bars(from, across, 0) || bars(from + across, down, 1)),
            (from + down, bars(from, down, 1) || bars(from + down, across, 0)),
        ]
    }
}
