//! Lookouts: the spots that an explorer goes to, in order to have seen all of a settlement.

use std::collections::HashMap;
use std::sync::Arc;

use loci_rules::Spot;

use super::{Floor, Layout};
use crate::maps::tile_map::Tile;

/// Lookouts are placed for at most this sight, which bounds the work of placing them.
const LOOKOUT_RADIUS_MAX: u32 = 6;

impl Layout {
    /// Spots from which, between them, every free tile is seen. `radius` must be the same on every call.
    pub fn lookouts(&self, radius: u32) -> &[Spot] {
        let radius = radius.clamp(1, LOOKOUT_RADIUS_MAX);
        self.lookouts.get_or_init(|| {
            // The instances of a prefab have one grid and the same rooms, and so the same lookouts.
            let (mut covers, mut lookouts) = (HashMap::new(), Vec::new());
            for floor in &self.floors {
                let owners = &self.owners[floor.spots.first as usize..][..floor.grid.tiles()];
                let rooms: Vec<_> =
                    owners.iter().map(|&owner| floor.areas.partition_point(|&area| area < owner)).collect();
                let cover =
                    covers.entry((Arc::as_ptr(&floor.grid), rooms)).or_insert_with(|| self.cover(floor, radius));
                lookouts.extend(cover.iter().map(|&tile| floor.spot(tile)));
            }
            lookouts
        })
    }

    /// For each tile that is still unseen, the last of the tiles in its sight that see the most of those.
    fn cover(&self, floor: &Floor, radius: u32) -> Vec<Tile> {
        let grid = &floor.grid;
        let room = |tile: Tile| (grid.region(tile), self.area_at(floor.spot(tile)));
        let sees = |from, to| grid.sees(from, to, radius, |_| true);
        let all = || (0..grid.tiles() as u32).map(Tile);
        let mut unseen: Vec<bool> = all().map(|tile| grid.is_free(tile)).collect();
        let mut lookouts = Vec::new();
        for tile in all() {
            if !unseen[tile.index()] {
                continue;
            }
            let around = |radius| grid.square_around(tile, radius).filter(|&other| room(other) == room(tile));
            let wanted: Vec<_> =
                around(2 * radius).filter(|to| unseen[to.index()]).map(|to| (to, grid.coordinates(to))).collect();
            let near = |from: Tile| {
                let [x0, y0] = grid.coordinates(from);
                let is_near =
                    move |[x, y]: [u32; 2]| x.abs_diff(x0).pow(2) + y.abs_diff(y0).pow(2) <= radius * (radius + 1);
                wanted.iter().filter(move |&&(_, at)| is_near(at)).map(|&(to, _)| to)
            };
            // Lines of sight are dear, so they are drawn only from tiles that are near enough to more than the best sees.
            let mut hopes: Vec<_> =
                around(radius).filter(|&from| sees(from, tile)).map(|from| (near(from).count(), from)).collect();
            hopes.sort_unstable();
            let mut best = (0, tile);
            while let Some((_, from)) = hopes.pop().filter(|&hope| hope > best) {
                best = best.max((near(from).filter(|&to| sees(from, to)).count(), from));
            }
            near(best.1).filter(|&to| sees(best.1, to)).for_each(|seen| unseen[seen.index()] = false);
            lookouts.push(best.1);
        }
        lookouts
    }
}
