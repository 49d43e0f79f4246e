//! Routes against plainer ways of finding them.

use std::collections::VecDeque;

use loci_rules::{Duration, Spot};
use proptest::prelude::*;

use super::network::{Network, Tables};
use super::pockets::Zone;
use super::portals::Portals;
use super::{Leg, Link, Passage, Route, Routes};
use crate::maps::layout::{Grids, Ground, Layout, Local, Position};
use crate::maps::tile_map::TileMap;

struct Site {
    layout: Layout,
    /// Those marked `D`.
    gates: Vec<(Spot, Local)>,
    links: Vec<Link>,
}

impl Site {
    /// `areas` gives the map of each.
    fn of(maps: &[String], areas: &[usize]) -> Self {
        let mut grids = Grids::default();
        grids.maps.extend(maps.iter().map(|map| TileMap::parse(map).unwrap()));
        let doors = |(area, &map): (Local, &usize)| {
            let tiles = grids.maps[map].marks.get("D").into_iter().flatten();
            tiles.map(move |&tile| Position { area, tile: Some(tile) })
        };
        let positions: Vec<_> = (0..).zip(areas).flat_map(doors).collect();
        let areas: Vec<_> = areas.iter().map(|&map| (None, Ground::Map(map))).collect();
        let layout = Layout::new(&areas, &positions, &mut grids);
        let gates = positions.iter().map(|&at| layout.locate(at).unwrap()).zip(0..).collect();
        Self { layout, gates, links: Vec::new() }
    }

    fn at(&self, area: usize, [x, y]: [usize; 2]) -> Spot {
        self.layout.locate(Position { area: area as Local, tile: Some([x as u32, y as u32]) }).unwrap()
    }

    fn join(&mut self, one: Spot, other: Spot, seconds: i64, one_way: bool) {
        let link = |(from, to)| Link { from, to, takes: Duration(seconds * 1000), toll: None };
        self.links.extend([(one, other), (other, one)].map(link).into_iter().take(if one_way { 1 } else { 2 }));
    }

    fn routes(&self) -> Routes {
        Routes::new(&self.layout, &self.gates, self.links.clone())
    }

    fn in_zones(&self, pocket_portals_max: u32, tables: fn(&Zone) -> Tables) -> Routes {
        let portals = Portals::new(&self.layout, &self.gates, self.links.clone());
        Routes::in_zones(&self.layout, portals, pocket_portals_max, tables)
    }

    /// Plain relaxation over all spots, as the reference. A path may end on a barred gate, but no walk does.
    fn flat_lengths(&self, from: Spot, barred: &[Passage]) -> Vec<Option<u64>> {
        let is_barred = |&(_, gate): &(Spot, Local)| barred.contains(&Passage::Gate(gate));
        let shut: Vec<Spot> = self.gates.iter().copied().filter(is_barred).map(|gate| gate.0).collect();
        let mut links_out = vec![Vec::new(); self.layout.spot_count()];
        for (_, link) in (0..).zip(&self.links).filter(|&(index, _)| !barred.contains(&Passage::Link(index))) {
            links_out[link.from.index()].push((link.to, link.takes.0 as u64));
        }
        let (mut best, mut todo) = (vec![None; self.layout.spot_count()], VecDeque::from([(from, 0)]));
        while let Some((spot, cost)) = todo.pop_front() {
            if best[spot.index()].is_none_or(|known| cost < known) {
                best[spot.index()] = Some(cost);
                let floor = self.layout.floor_at(spot);
                let steps = floor.grid.neighbours(floor.tile(spot)).map(|(tile, step)| (floor.spot(tile), step.into()));
                let moves = steps.filter(|(next, _)| !shut.contains(next)).chain(links_out[spot.index()].clone());
                todo.extend(moves.map(|(next, step)| (next, cost + step)));
            }
        }
        shut.iter().filter(|&&gate| gate != from).for_each(|gate| best[gate.index()] = None);
        best
    }

    /// Where a route ends and how long it is, having checked that each leg can follow the last.
    fn follow(&self, from: Spot, route: &Route, barred: &[Passage]) -> (Spot, u64) {
        route.iter().fold((from, 0), |(here, so_far), &leg| {
            let floor = self.layout.floor_at(here);
            let steps = |toward| floor.grid.walk(floor.tile(here), floor.tile(toward));
            match leg {
                Leg::Walk { toward, stop, length } => {
                    assert!(steps(toward).any(|step| step == (floor.tile(stop), length)));
                    assert!(!floor.grid.is_gate(floor.tile(stop)));
                    (stop, so_far + u64::from(length))
                }
                Leg::Gate { thing, onto, length } => {
                    assert!(self.gates.contains(&(onto, thing)) && !barred.contains(&Passage::Gate(thing)));
                    assert_eq!(steps(onto).next().unwrap_or((floor.tile(here), 0)), (floor.tile(onto), length));
                    (onto, so_far + u64::from(length))
                }
                Leg::Link(index) => {
                    let link = self.links[index as usize];
                    assert!(link.from == here && !barred.contains(&Passage::Link(index)));
                    (link.to, so_far + link.takes.0 as u64)
                }
            }
        })
    }

    fn assert_shortest(&self, forms: &[Routes], from: Spot, destinations: &[Spot], barred: &[Passage]) {
        let lengths = self.flat_lengths(from, barred);
        for (routes, &to) in forms.iter().flat_map(|routes| destinations.iter().map(move |to| (routes, to))) {
            let [onto, next_to] = [0, 1].map(|reach| {
                routes.find(&self.layout, from, to, reach, barred).map(|route| self.follow(from, &route, barred))
            });
            assert_eq!(onto, lengths[to.index()].map(|length| (to, length)), "from {from:?} to {to:?}");
            assert!(next_to.map_or(onto.is_none(), |(stop, _)| self.layout.within_reach(stop, to, 1)));
            if barred.is_empty() {
                let [first, remembered] = [(); 2].map(|()| routes.length(&self.layout, from, to));
                assert_eq!([first, remembered], [lengths[to.index()]; 2], "from {from:?} to {to:?}");
            }
        }
    }
}

/// A ring of streets, each with sixty houses of two rooms.
fn town(streets: usize) -> Site {
    let lane = format!("{0}\n{0}\n{1}.\n", ".".repeat(61), ".#####".repeat(10));
    let maps = [lane.repeat(12), "....#...\n....D...\n#D######\n#.######".into()];
    let mut site = Site::of(&maps, &[vec![0; streets], vec![1; streets * 60]].concat());
    for street in 0..streets {
        for y in [0, 33] {
            site.join(site.at(street, [60, y]), site.at((street + 1) % streets, [0, y]), 5, false);
        }
        for house in 0..60 {
            let doorstep = site.at(street, [3 + house % 10 * 6, 1 + house / 10 * 6]);
            site.join(doorstep, site.at(streets + street * 60 + house, [1, 3]), 2, false);
        }
    }
    site
}

#[test]
fn a_town_has_tables_only_among_the_ends_of_its_streets() {
    let site = town(20);
    let forms = [site.routes()];
    assert_eq!(forms[0].portals.all.len(), 4880);
    assert_eq!(forms[0].zones.iter().map(Network::portal_count).max(), Some(80));
    let destinations: Vec<_> = site.layout.free_spots().step_by(211).collect();
    for from in [site.at(3, [30, 12]), site.at(700, [7, 0])] {
        site.assert_shortest(&forms, from, &destinations, &[]);
        let barred = [Passage::Link(3 * 124), Passage::Link(3 * 124 + 2), Passage::Gate(8)];
        site.assert_shortest(&forms, from, &destinations, &barred);
    }
}

#[test]
fn a_lone_door_is_taken_when_the_way_round_is_longer() {
    let site = Site::of(&["..D..\n..#..\n.....".into()], &[0]);
    assert_eq!(site.routes().length(&site.layout, site.at(0, [1, 0]), site.at(0, [3, 0])), Some(2000));
}

#[test]
fn lengths_beyond_32_bits_are_exact() {
    let mut site = Site::of(&["...".into()], &[0; 3]);
    site.join(site.at(0, [2, 0]), site.at(1, [0, 0]), 5_000_000, false);
    site.join(site.at(1, [2, 0]), site.at(2, [0, 0]), 5_000_000, false);
    let spots: Vec<_> = site.layout.free_spots().collect();
    spots.iter().for_each(|&from| site.assert_shortest(&[site.routes()], from, &spots, &[]));
}

proptest! {
    #[test]
    fn routes_over_portals_are_as_short_as_a_flat_search(
        maps in prop::collection::vec("((\\.|\\.|\\.|\\.|#|#|#|D){5}\\.\n){1,5}", 1..5),
        paths in prop::collection::vec((any::<[u8; 2]>(), 0..3_i64, prop::bool::weighted(0.2)), 0..7),
        barred in prop::collection::vec(prop_oneof![(0..12_u32).prop_map(Passage::Gate), (0..12_u32).prop_map(Passage::Link)], 1..4),
        starts: [u8; 2],
    ) {
        let mut site = Site::of(&maps, &(0..maps.len()).collect::<Vec<_>>());
        let spots: Vec<_> = site.layout.free_spots().chain(site.gates.iter().map(|gate| gate.0)).collect();
        let spot = |number: u8| spots[usize::from(number) % spots.len()];
        for (ends, seconds, one_way) in paths {
            site.join(spot(ends[0]), spot(ends[1]), seconds, one_way);
        }
        let forms = [site.routes(), site.in_zones(32, Tables::fitting), site.in_zones(2, |_| Tables::BySpot)];
        for from in starts.map(spot) {
            site.assert_shortest(&forms, from, &spots, &[]);
            site.assert_shortest(&forms, from, &spots, &barred);
            let floor = site.layout.floor_at(from);
            let mut around: Vec<_> = forms[0].gates_around(&site.layout, from).filter(|gate| gate.0 != from).collect();
            around.sort_unstable();
            around.dedup();
            let walkable = |&(gate, _): &(Spot, Local)| {
                floor.contains(gate) && floor.grid.walk(floor.tile(from), floor.tile(gate)).next().is_some()
            };
            prop_assert_eq!(around, site.gates.iter().copied().filter(walkable).collect::<Vec<_>>());
        }
    }
}
