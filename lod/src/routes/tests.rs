//! Routes against plainer ways of finding them.

use proptest::prelude::*;

use super::*;
use crate::grid::Grid;
use crate::layout::{Grids, Ground, Position};
use crate::tile_map::{Tile, TileMap};

struct Site {
    layout: Layout,
    floor: Vec<Spot>,
    /// Those marked `X`, and then those marked `D`.
    gates: Vec<(Spot, Local)>,
}

impl Site {
    fn of(rows: &[String]) -> Self {
        let map = TileMap::parse(&rows.join("\n")).unwrap();
        let tiles = ['X', 'D'].map(|mark| map.marks.get(&mark).cloned().unwrap_or_default()).concat();
        let positions: Vec<_> = tiles.into_iter().map(|tile| Position { area: 0, tile: Some(tile) }).collect();
        let floor = (0..70).filter(|&tile| map.floor[tile]).map(Spot::at).collect();
        let mut grids = Grids::default();
        grids.maps.push(map);
        let layout = Layout::new(&[(None, Ground::Map(0))], &positions, &mut grids);
        let gates = positions.iter().map(|&at| layout.locate(at).unwrap()).zip(0..).collect();
        Self { layout, floor, gates }
    }
}

fn length_of(route: &Route, links: &[Link]) -> u64 {
    let length = |&leg: &Leg| match leg {
        Leg::Walk { length, .. } | Leg::Gate { length, .. } => u64::from(length),
        Leg::Link(link) => links[link as usize].takes.0 as u64,
    };
    route.iter().map(length).sum()
}

/// Plain relaxation over all tiles, as the reference.
fn flat_length(grid: &Grid, from: Tile, to: Tile, shut: &[Spot]) -> Option<u64> {
    let mut best = vec![None; grid.tiles()];
    let mut todo = std::collections::VecDeque::from([(from, 0)]);
    while let Some((tile, cost)) = todo.pop_front() {
        if best[tile.index()].is_none_or(|known| cost < known) {
            best[tile.index()] = Some(cost);
            let open = grid.neighbours(tile).filter(|(next, _)| !shut.contains(&Spot(next.0)));
            todo.extend(open.map(|(next, step)| (next, cost + u64::from(step))));
        }
    }
    best[to.index()]
}

proptest! {
    #[test]
    fn routes_over_portals_are_as_short_as_a_flat_search(
        rows in prop::collection::vec("(\\.|\\.|\\.|#|#|D|X){9}\\.", 7),
        ends: [u8; 2],
        is_large: bool,
    ) {
        let Site { layout, floor, gates } = Site::of(&rows);
        let [from, to] = ends.map(|end| floor[usize::from(end) % floor.len()]);
        let shut_count = rows.concat().matches('X').count();
        let routes = Routes { is_large, ..Routes::new(&layout, &gates, Vec::new()) };
        for shut in [&gates[..0], &gates[..shut_count]] {
            let barred: Vec<_> = shut.iter().map(|gate| Passage::Gate(gate.1)).collect();
            let length = routes.find(&layout, from, to, 0, &barred).map(|route| length_of(&route, &[]));
            let shut: Vec<_> = shut.iter().map(|gate| gate.0).collect();
            prop_assert_eq!(length, flat_length(&layout.floor_at(from).grid, Tile(from.0), Tile(to.0), &shut));
        }
    }

    #[test]
    fn tables_by_portal_agree_with_tables_by_spot(
        rows in prop::collection::vec("(\\.|\\.|#|#|D){9}\\.", 7),
        paths in prop::collection::vec((any::<[u8; 2]>(), 0..3_i64), 0..8),
    ) {
        let Site { layout, floor, gates } = Site::of(&rows);
        let open: Vec<_> = floor.iter().filter(|&&spot| gates.iter().all(|gate| gate.0 != spot)).collect();
        let links: Vec<_> = paths.iter().map(|&(ends, seconds)| {
            let [from, to] = ends.map(|end| *open[usize::from(end) % open.len()]);
            Link { from, to, takes: Duration(seconds * 1000), toll: None }
        }).collect();
        let [small, large] = [false, true].map(|is_large| Routes { is_large, ..Routes::new(&layout, &gates, links.clone()) });
        for (&from, &to) in floor.iter().step_by(5).flat_map(|from| floor.iter().map(move |to| (from, to))) {
            let walked = large.find(&layout, from, to, 0, &[]).map(|route| length_of(&route, &links));
            prop_assert_eq!([walked, large.length(&layout, from, to)], [small.length(&layout, from, to); 2]);
        }
    }
}
