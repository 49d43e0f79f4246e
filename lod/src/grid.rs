//! Walking and seeing on one map. Moves go eight ways, and no corner is cut.
//!
//! A gate is a tile with something `passable` on it. Gates split the map into regions, and a walk here may begin or
//! end on a gate but never leads through one: that is the next tier's business.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::memo::Memo;
use crate::tile_map::{Rect, Tile, TileMap};

/// A length in thousandths of a tile, which is also milliseconds at one tile a second.
pub type Millitiles = u32;

pub const UNREACHED: Millitiles = Millitiles::MAX;
pub const NO_REGION: u32 = u32::MAX;

const STRAIGHT: Millitiles = 1000;
const DIAGONAL: Millitiles = 1414;
const MOVES: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// The way to one tile from everywhere.
#[derive(Debug)]
struct Field {
    costs: Vec<Millitiles>,
    /// The last tile before the target.
    arrivals: Vec<Tile>,
}

#[derive(Debug)]
pub struct Grid {
    width: u32,
    height: u32,
    /// A bit for each of `MOVES` that is legal from the tile.
    moves: Vec<u8>,
    gates: Vec<bool>,
    regions: Vec<u32>,
    region_sizes: Vec<u32>,
    fields: Memo<Field>,
}

impl Grid {
    pub fn new(map: &TileMap, gate_tiles: &[[u32; 2]]) -> Self {
        let tiles = map.floor.len();
        let mut gates = vec![false; tiles];
        for [x, y] in gate_tiles {
            gates[(y * map.width + x) as usize] = true;
        }
        let open = |[x, y]: [u32; 2]| map.is_floor([x, y]) && !gates[(y * map.width + x) as usize];
        let legal = |[x, y]: [u32; 2], [dx, dy]: [i32; 2]| {
            let to = [x.wrapping_add_signed(dx), y.wrapping_add_signed(dy)];
            map.is_floor([x, y]) && map.is_floor(to) && (dx == 0 || dy == 0 || open([to[0], y]) && open([x, to[1]]))
        };
        let moves =
            map.bounds().tiles().map(|at| (0..8).map(|way| u8::from(legal(at, MOVES[way])) << way).sum()).collect();
        let mut grid = Self {
            width: map.width,
            height: map.height,
            moves,
            gates,
            regions: vec![NO_REGION; tiles],
            region_sizes: Vec::new(),
            fields: Memo::new(tiles),
        };
        for tile in (0..tiles).filter(|&tile| map.floor[tile]) {
            if grid.regions[tile] == NO_REGION {
                grid.fill_region(Tile(tile as u32));
            }
        }
        grid
    }

    /// A gate is a region of its own.
    fn fill_region(&mut self, first: Tile) {
        let region = self.region_sizes.len() as u32;
        self.regions[first.index()] = region;
        let mut members = vec![first];
        let mut done = usize::from(self.is_gate(first));
        while let Some(&tile) = members.get(done) {
            for (next, _) in self.neighbours(tile) {
                if !self.is_gate(next) && self.regions[next.index()] == NO_REGION {
                    self.regions[next.index()] = region;
                    members.push(next);
                }
            }
            done += 1;
        }
        self.region_sizes.push(members.len() as u32);
    }

    pub fn tiles(&self) -> usize {
        self.moves.len()
    }

    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    #[inline]
    pub fn tile(&self, [x, y]: [u32; 2]) -> Tile {
        Tile(y * self.width + x)
    }

    #[inline]
    pub fn coordinates(&self, tile: Tile) -> [u32; 2] {
        [tile.0 % self.width, tile.0 / self.width]
    }

    #[inline]
    pub fn is_gate(&self, tile: Tile) -> bool {
        self.gates[tile.index()]
    }

    /// `NO_REGION` for a wall.
    #[inline]
    pub fn region(&self, tile: Tile) -> u32 {
        self.regions[tile.index()]
    }

    /// The tiles that are at most `radius` rows and columns from one.
    pub fn square_around(&self, middle: Tile, radius: u32) -> impl Iterator<Item = Tile> + '_ {
        let [x, y] = self.coordinates(middle);
        let (left, top) = (x.saturating_sub(radius), y.saturating_sub(radius));
        let (width, height) = (self.width.min(x + radius + 1) - left, self.height.min(y + radius + 1) - top);
        Rect { x: left, y: top, width, height }.tiles().map(|at| self.tile(at))
    }

    pub fn region_sizes(&self) -> &[u32] {
        &self.region_sizes
    }

    #[inline]
    pub fn neighbours(&self, tile: Tile) -> impl Iterator<Item = (Tile, Millitiles)> + use<> {
        let (legal, width) = (self.moves[tile.index()], self.width as i32);
        (0..8).filter(move |way| legal & 1 << way != 0).map(move |way| {
            let [dx, dy] = MOVES[way];
            (Tile(tile.0.wrapping_add_signed(dy * width + dx)), if way < 4 { STRAIGHT } else { DIAGONAL })
        })
    }

    /// Costs to `target`. Without a `start` it floods the whole region. With one it is A*, run until every tile of
    /// every shortest walk is exact, so that both give the same walk.
    fn search(
        &self,
        target: Tile,
        start: Option<Tile>,
        mut settled: impl FnMut(Tile, &[Millitiles]),
    ) -> Vec<Millitiles> {
        let estimate = |tile| start.map_or(0, |start| self.octile(start, tile));
        let mut costs = vec![UNREACHED; self.tiles()];
        costs[target.index()] = 0;
        let mut open = BinaryHeap::from([Reverse((estimate(target), target))]);
        while let Some(Reverse((total, tile))) = open.pop() {
            if start.is_some_and(|start| total > costs[start.index()]) {
                break;
            }
            let cost = costs[tile.index()];
            if total > cost.saturating_add(estimate(tile)) {
                continue;
            }
            settled(tile, &costs);
            if tile != target && self.is_gate(tile) {
                continue;
            }
            for (next, step) in self.neighbours(tile) {
                if cost + step < costs[next.index()] {
                    costs[next.index()] = cost + step;
                    open.push(Reverse(((cost + step).saturating_add(estimate(next)), next)));
                }
            }
        }
        costs
    }

    fn octile(&self, from: Tile, to: Tile) -> Millitiles {
        let ([x0, y0], [x1, y1]) = (self.coordinates(from), self.coordinates(to));
        let (dx, dy) = (x0.abs_diff(x1), y0.abs_diff(y1));
        dx.min(dy) * DIAGONAL + dx.abs_diff(dy) * STRAIGHT
    }

    /// The choice depends on the tile alone, so the rest of a walk is the walk from there.
    fn next(&self, costs: &[Millitiles], tile: Tile, target: Tile) -> Option<Tile> {
        let downhill = |&(next, step): &(Tile, Millitiles)| {
            costs[next.index()].checked_add(step) == Some(costs[tile.index()])
                && (next == target || !self.is_gate(next))
        };
        self.neighbours(tile).find(downhill).map(|(next, _)| next)
    }

    #[inline]
    fn field(&self, target: Tile) -> Option<&Field> {
        self.fields.get(target.index(), self.tiles() * 8, || {
            let mut arrivals = vec![target; self.tiles()];
            let costs = self.search(target, None, |tile, costs| {
                if let Some(next) = self.next(costs, tile, target) {
                    arrivals[tile.index()] = if next == target { tile } else { arrivals[next.index()] };
                }
            });
            Field { costs, arrivals }
        })
    }

    #[inline]
    fn costs(&self, from: Tile, target: Tile) -> Cow<'_, [Millitiles]> {
        match self.field(target) {
            Some(field) => Cow::Borrowed(&field.costs),
            None => Cow::Owned(self.search(target, Some(from), |_, _| {})),
        }
    }

    #[inline]
    pub fn cost(&self, from: Tile, target: Tile) -> Millitiles {
        self.costs(from, target)[from.index()]
    }

    /// The tiles after `from` up to `target`, each with the length walked on reaching it.
    pub fn walk(&self, from: Tile, target: Tile) -> impl Iterator<Item = (Tile, Millitiles)> + '_ {
        self.trace(self.costs(from, target), from, target)
    }

    fn trace<'a>(
        &'a self,
        costs: Cow<'a, [Millitiles]>,
        from: Tile,
        target: Tile,
    ) -> impl Iterator<Item = (Tile, Millitiles)> + 'a {
        let mut here = from;
        std::iter::from_fn(move || {
            here = self.next(&costs, here, target)?;
            Some((here, costs[from.index()] - costs[here.index()]))
        })
    }

    /// Where the walk to `target` comes within `reach` steps of it, and how long it is by then.
    #[inline]
    pub fn approach(&self, from: Tile, target: Tile, reach: u32) -> Option<(Tile, Millitiles)> {
        if from == target {
            return Some((from, 0));
        }
        if let Some(field) = self.field(target).filter(|_| reach <= 1) {
            let (cost, stop) =
                (field.costs[from.index()], if reach == 0 { target } else { field.arrivals[from.index()] });
            return (cost != UNREACHED).then(|| (stop, cost - field.costs[stop.index()]));
        }
        let walk: Vec<_> = self.walk(from, target).collect();
        let last = walk.len().checked_sub(1)?;
        Some(last.checked_sub(reach as usize).map_or((from, 0), |stop| walk[stop]))
    }

    /// Whether a straight line of at most `radius` tiles joins the two, past no wall and no gate that is `opaque`.
    pub fn sees(&self, from: Tile, to: Tile, radius: u32, mut opaque: impl FnMut(Tile) -> bool) -> bool {
        let ([x0, y0], [x1, y1]) = (self.coordinates(from).map(i64::from), self.coordinates(to).map(i64::from));
        let (dx, dy) = (x1 - x0, y1 - y0);
        let steps = dx.abs().max(dy.abs());
        // Half a tile more makes a radius of 1 take in all eight neighbours.
        if dx * dx + dy * dy > i64::from(radius) * (i64::from(radius) + 1) {
            return false;
        }
        let wall = |x: i64, y: i64| self.regions[(y * i64::from(self.width) + x) as usize] == NO_REGION;
        let [mut x, mut y] = [x0, y0];
        for step in 1..=steps {
            let along = |delta: i64| (2 * delta * step + steps).div_euclid(2 * steps);
            let [next_x, next_y] = [x0 + along(dx), y0 + along(dy)];
            let tile = self.tile([next_x as u32, next_y as u32]);
            let between_corners = wall(next_x, y) && wall(x, next_y);
            if between_corners || step < steps && (wall(next_x, next_y) || self.is_gate(tile) && opaque(tile)) {
                return false;
            }
            [x, y] = [next_x, next_y];
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn drawn(text: &str) -> (Grid, impl Fn(char) -> Tile) {
        let map = TileMap::parse(text).unwrap();
        let grid = Grid::new(&map, map.marks.get(&'D').map_or(&[], |tiles| tiles));
        (grid, move |mark| Tile(map.marks[&mark][0][1] * map.width + map.marks[&mark][0][0]))
    }

    #[test]
    fn corners_are_not_cut_and_gates_are_not_crossed() {
        let (grid, at) = drawn("a#..\n.b#c\n..D.");
        assert_eq!(grid.cost(at('a'), at('b')), 2000);
        assert_eq!(grid.cost(at('a'), at('D')), 3414);
        assert_eq!(grid.cost(at('a'), at('c')), UNREACHED);
        assert_eq!(grid.cost(at('D'), at('c')), 2000);
    }

    #[test]
    fn walls_and_shut_gates_block_sight() {
        let (grid, at) = drawn("a.D.b\n.####\n....c");
        assert!(grid.sees(at('a'), at('b'), 4, |_| false));
        assert!(!grid.sees(at('a'), at('b'), 3, |_| false));
        assert!(!grid.sees(at('a'), at('b'), 9, |_| true));
        assert!(grid.sees(at('a'), at('D'), 9, |_| true));
        assert!(!grid.sees(at('a'), at('c'), 9, |_| false));
    }

    proptest! {
        #[test]
        fn a_search_walks_the_same_tiles_as_a_table(rows in prop::collection::vec("[.....#D]{12}", 9), ends: [u8; 2]) {
            let rows: Vec<_> = rows.iter().map(|row| format!("{row}....")).collect();
            let (grid, _) = drawn(&rows.join("\n"));
            let [from, to] = ends.map(|end| Tile(u32::from(end) % grid.tiles() as u32));
            let searched = grid.search(to, Some(from), |_, _| {});
            let walk: Vec<_> = grid.walk(from, to).collect();
            prop_assert_eq!(&grid.trace(Cow::Owned(searched), from, to).collect::<Vec<_>>(), &walk);
            if walk.len() > 1 {
                prop_assert_eq!(grid.approach(from, to, 1), Some(walk[walk.len() - 2]));
            }
        }
    }
}
