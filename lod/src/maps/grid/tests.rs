//! Walks and sight against plainer ways of finding them.

use std::collections::VecDeque;

use proptest::prelude::*;

use super::field::Fields;
use super::{Grid, Millitiles, UNREACHED};
use crate::maps::tile_map::{Fence, Tile, TileMap};

fn drawn(text: &str) -> (Grid, impl Fn(char) -> Tile + use<>) {
    let map = TileMap::parse(text).unwrap();
    let grid = Grid::new(&map, map.marks.get("D").map_or(&[], |tiles| tiles));
    let first = move |mark: char| {
        let [x, y] = map.marks[&mark.to_string()][0];
        Tile(y * map.width + x)
    };
    (grid, first)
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

#[test]
fn a_walk_may_show_just_what_one_of_its_tiles_sees() {
    let (grid, _) = drawn("...#....\n.#.D..#.\n.#.##.#.\n......#.");
    let tiles = || (0..grid.tiles() as u32).map(Tile);
    for walk @ [from, toward] in tiles().flat_map(|from| tiles().map(move |toward| [from, toward])) {
        for (target, radius) in tiles().flat_map(|target| [(target, 1), (target, 4)]) {
            let is_seen = grid.walk(from, toward).any(|(tile, _)| grid.sees(tile, target, radius, |_| false));
            assert_eq!(grid.may_see_on_the_way(walk, target, radius), is_seen, "{walk:?} {target:?} {radius}");
        }
    }
}

/// The same map by fields, by labelled corners, by searched ones, and by corners until a field is flooded.
fn in_every_form(map: &TileMap) -> [Grid; 4] {
    let small = || Grid::without_corners(map, map.marks.get("D").map_or(&[], |tiles| tiles));
    let large = |work_max| Grid { fields: Fields::default(), ..small().with_corners(work_max) };
    [small(), large(u64::MAX), large(0), small().with_corners(u64::MAX)]
}

fn relaxed_costs(grid: &Grid, target: Tile) -> Vec<Millitiles> {
    let (mut costs, mut todo) = (vec![UNREACHED; grid.tiles()], VecDeque::from([(target, 0)]));
    while let Some((tile, cost)) = todo.pop_front() {
        if cost < costs[tile.index()] {
            costs[tile.index()] = cost;
            if tile == target || !grid.is_gate(tile) {
                todo.extend(grid.neighbours(tile).map(|(next, step)| (next, cost + step)));
            }
        }
    }
    costs
}

fn walk_downhill(grid: &Grid, costs: &[Millitiles], from: Tile, target: Tile) -> Vec<(Tile, Millitiles)> {
    let next = |&(here, walked): &(Tile, Millitiles)| {
        let open = grid.neighbours(here).filter(|&(next, _)| next == target || !grid.is_gate(next));
        let mut downhill =
            open.filter(|(next, step)| costs[next.index()].checked_add(*step) == Some(costs[here.index()]));
        downhill.next().map(|(next, step)| (next, walked + step))
    };
    std::iter::successors(Some((from, 0)), next).skip(1).collect()
}

fn assert_plain_walks(grids: &[Grid], starts: impl Iterator<Item = Tile>, target: Tile) {
    let costs = relaxed_costs(&grids[0], target);
    for from in starts {
        let walk = walk_downhill(&grids[0], &costs, from, target);
        for grid in grids {
            assert_eq!(grid.cost(from, target), costs[from.index()], "from {from:?} to {target:?}");
            assert_eq!(grid.walk(from, target).collect::<Vec<_>>(), walk, "from {from:?} to {target:?}");
            for reach in [0, 1, 3] {
                let stop = walk.len().checked_sub(reach as usize + 1).map_or((from, 0), |stop| walk[stop]);
                let stop = (costs[from.index()] != UNREACHED).then_some(stop);
                assert_eq!(grid.approach(from, target, reach), stop);
                assert_eq!(grid.within_reach(from, target, reach), stop == Some((from, 0)));
            }
        }
    }
}

/// Open ground with blocks of wall and of gates, from single tiles to long strips.
fn maps() -> impl Strategy<Value = TileMap> {
    let block =
        (0..24_usize, 0..18_usize, prop_oneof![Just((1, 1)), (1..9_usize, 1..3_usize), (1..3_usize, 1..9_usize)]);
    let blocks = prop::collection::vec((block, prop::sample::select(&['#', '#', '#', '#', 'D', '.'][..])), 0..70);
    (1..24_usize, 1..18_usize, blocks).prop_map(|(width, height, blocks)| {
        let mut rows = vec![vec!['.'; width]; height];
        for ((x, y, (across, down)), sign) in blocks {
            rows.iter_mut()
                .skip(y)
                .take(down)
                .flat_map(|row| row.iter_mut().skip(x).take(across))
                .for_each(|at| *at = sign);
        }
        rows[0][0] = '.';
        TileMap::parse(&rows.into_iter().map(String::from_iter).collect::<Vec<_>>().join("\n")).unwrap()
    })
}

/// The same with fences, from single borders to long lines.
fn fenced_maps() -> impl Strategy<Value = TileMap> {
    let line = ([0..24_u32, 0..18_u32], 0..2_usize, prop_oneof![Just(1), 1..12_u32]);
    (maps(), any::<bool>(), prop::collection::vec(line, 1..50)).prop_map(|(mut map, is_bare, lines)| {
        map.floor.iter_mut().for_each(|is_floor| *is_floor |= is_bare);
        for (mut tile, axis, length) in lines {
            for _ in 0..length {
                map.fences.extend((tile[axis] > 0 && map.bounds().contains(tile)).then_some(Fence { tile, axis }));
                tile[1 - axis] += 1;
            }
        }
        map
    })
}

/// Whether a fence lies between two tiles that share a side.
fn are_fenced(map: &TileMap, one: [u32; 2], other: [u32; 2]) -> bool {
    one != other && map.fences.contains(&Fence { tile: one.max(other), axis: usize::from(one[0] == other[0]) })
}

#[test]
fn a_fence_is_walked_round_and_hides_what_is_behind_it() {
    let mut map = TileMap::parse("abc\n.D.\n.e.").unwrap();
    map.fences = vec![Fence { tile: [0, 1], axis: 1 }, Fence { tile: [2, 1], axis: 1 }];
    let (open, gated) = (Grid::new(&map, &[]), Grid::new(&map, &[[1, 1]]));
    let [a, b, behind_a] = [[0, 0], [1, 0], [0, 1]].map(|at| open.tile(at));
    assert_eq!([a, b].map(|from| open.cost(from, behind_a)), [3000, 2000]);
    assert!(!open.within_reach(a, behind_a, 2) && open.within_reach(a, behind_a, 3));
    assert!(!open.sees(a, behind_a, 9, |_| false) && open.sees(b, behind_a, 9, |_| true));
    assert!(gated.sees(b, behind_a, 9, |_| false) && !gated.sees(b, behind_a, 9, |_| true));
    assert_eq!((open.region_sizes(), gated.region_sizes()), (&[9][..], &[3, 5, 1][..]));
}

#[test]
fn a_middling_map_floods_only_the_targets_that_are_asked_about_often() {
    let (grid, _) = drawn(&format!("{}\n", ".".repeat(60)).repeat(60));
    for from in (0..200).map(Tile) {
        grid.cost(from, Tile(3000));
        grid.cost(Tile(3001), from);
        grid.walk(from, Tile(3002)).count();
    }
    assert_eq!((0..3600).filter(|&tile| grid.fields.known(Tile(tile)).is_some()).collect::<Vec<_>>(), [3000]);
}

#[test]
fn runs_longer_than_a_byte_are_followed_to_their_ends() {
    let sign = |x: usize, y: usize| match (x, y) {
        (129, 129) | (256..=258, 3) | (2, 255..=257) | (140..=290, 200) => '#',
        (280, 280) => 'D',
        _ => '.',
    };
    let rows: Vec<String> = (0..300).map(|y| (0..300).map(|x| sign(x, y)).collect()).collect();
    let (grid, at) = drawn(&rows.join("\n"));
    let grids = [grid];
    for target in [Tile(0), at('D')] {
        assert_plain_walks(&grids, (0..90_000).step_by(301).chain((0..90_000).step_by(457)).map(Tile), target);
    }
}

proptest! {
    #[test]
    fn every_form_of_a_map_walks_the_tiles_of_a_plain_search(map in prop_oneof![maps(), fenced_maps()], targets: [u16; 2]) {
        let grids = in_every_form(&map);
        for target in targets {
            let tiles = grids[0].tiles() as u32;
            assert_plain_walks(&grids, (0..tiles).map(Tile), Tile(u32::from(target) % tiles));
        }
    }

    #[test]
    fn a_step_is_barred_by_each_fence_that_it_touches_and_by_no_other(map in fenced_maps()) {
        let (fenced, plain) = (Grid::new(&map, &[]), Grid::new(&TileMap { fences: Vec::new(), ..map.clone() }, &[]));
        for from in map.bounds().tiles() {
            let is_clear = |&(to, _): &(Tile, Millitiles)| {
                let to = plain.coordinates(to);
                let turns = [[to[0], from[1]], [from[0], to[1]]];
                turns.iter().all(|&turn| !are_fenced(&map, from, turn) && !are_fenced(&map, turn, to))
            };
            prop_assert!(plain.neighbours(plain.tile(from)).filter(is_clear).eq(fenced.neighbours(plain.tile(from))));
        }
    }

    #[test]
    fn sight_follows_the_tiles_nearest_to_the_line(map in prop_oneof![maps(), fenced_maps()], from: u16) {
        let grid = Grid::new(&map, map.marks.get("D").map_or(&[], |tiles| tiles));
        let from = Tile(u32::from(from) % grid.tiles() as u32);
        for to in (0..grid.tiles() as u32).map(Tile) {
            let [start, end] = [from, to].map(|tile| grid.coordinates(tile).map(i64::from));
            let steps = (end[0] - start[0]).abs().max((end[1] - start[1]).abs());
            let at = |step: i64| {
                [0, 1].map(|axis| (start[axis] + (2 * (end[axis] - start[axis]) * step + steps).div_euclid(2 * steps)) as u32)
            };
            let is_clear = (1..=steps).all(|step| {
                let ([x0, y0], [x1, y1]) = (at(step - 1), at(step));
                let is_open = |at| map.is_floor(at) && !grid.is_gate(grid.tile(at));
                let is_fenced = |turn| are_fenced(&map, [x0, y0], turn) || are_fenced(&map, turn, [x1, y1]);
                let turns = [[x1, y0], [x0, y1]];
                let gets_by = match turns.into_iter().any(is_fenced) {
                    true => turns.into_iter().any(|turn| is_open(turn) && !is_fenced(turn)),
                    false => turns.into_iter().any(|turn| map.is_floor(turn)),
                };
                gets_by && (is_open([x1, y1]) || step == steps)
            });
            prop_assert_eq!(grid.sees(from, to, 99, |_| true), is_clear);
        }
    }
}
