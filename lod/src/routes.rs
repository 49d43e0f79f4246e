//! Routes within a settlement, over the graph of its portals: the gates, and the ends of its short paths.
//!
//! Each destination has a table of the best way from every portal with all passages open. In a settlement too large for
//! that only the portals have tables, and a destination goes by those around it. A route that must avoid some passages
//! is an A* search on the same graph, with the tables as its estimate.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use loci_rules::{Duration, Spot, TollId};
use smallvec::{SmallVec, smallvec};

use crate::grid::{Millitiles, UNREACHED};
use crate::layout::{Layout, Local};
use crate::memo::{self, Memo};

const FAR: u64 = u64::MAX / 4;
/// Room for the tables of 4,096 portals, which is a town of some 800 people.
const PORTAL_TABLES_BYTES: usize = 256 << 20;

/// Something on a route that may have a condition, numbered within its settlement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    /// A thing with `passable`.
    Gate(Local),
    Link(u32),
    Road(u32),
}

/// The condition on a path, and the area in whose scope its names are looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Toll {
    pub condition: TollId,
    pub scope: Local,
}

/// One direction of a path that is too short to part two settlements.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: Spot,
    pub to: Spot,
    pub takes: Duration,
    pub toll: Option<Toll>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leg {
    /// Along the tiles that lead `toward` a spot, as far as `stop`.
    Walk {
        toward: Spot,
        stop: Spot,
        length: Millitiles,
    },
    /// One step onto a gate's tile.
    Gate {
        thing: Local,
        onto: Spot,
        length: Millitiles,
    },
    Link(u32),
}

pub type Route = SmallVec<[Leg; 8]>;

/// A move on the portal graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Hop {
    ToDestination,
    ToPortal(u32),
    AlongLink(u32),
}

#[derive(Debug)]
struct Portal {
    spot: Spot,
    gate: Option<Local>,
    links_in: Vec<u32>,
    links_out: Vec<u32>,
}

impl Portal {
    /// A gate that is the destination is walked up to, not through.
    fn is_gate_at(&self, spot: Spot) -> bool {
        self.spot == spot && self.gate.is_some()
    }
}

/// A length, and the first hop.
type Way = (u64, Hop);
/// The best way on from each portal.
type Table = Vec<Way>;

fn table_bytes(portals: usize) -> usize {
    portals * size_of::<Way>()
}

/// The tables that lead to one destination, each with the length that is left where it ends.
struct Guide<'a>(SmallVec<[(Cow<'a, [Way]>, u64); 4]>);

impl Guide<'_> {
    /// Of equal ways it takes the first table's, so that paths that take no time cannot lead in a circle.
    #[inline]
    fn way_from(&self, portal: u32) -> Way {
        let ways = self.0.iter().map(|(table, rest)| (table[portal as usize].0 + rest, table[portal as usize].1));
        ways.min_by_key(|&(length, _)| length).unwrap_or((FAR, Hop::ToDestination))
    }
}

#[derive(Debug)]
pub struct Routes {
    links: Vec<Link>,
    /// Sorted by spot.
    portals: Vec<Portal>,
    /// For each region, the portals that can be walked to from it with no gate in between.
    borders: Vec<Vec<u32>>,
    /// A table for every spot would not fit in memory, so `tables` is by portal.
    is_large: bool,
    tables: Memo<Table>,
}

impl Routes {
    pub fn new(layout: &Layout, gates: &[(Spot, Local)], links: Vec<Link>) -> Self {
        let mut spots: Vec<Spot> =
            gates.iter().map(|gate| gate.0).chain(links.iter().flat_map(|link| [link.from, link.to])).collect();
        spots.sort_unstable();
        spots.dedup();
        let portals =
            spots.iter().map(|&spot| Portal { spot, gate: None, links_in: Vec::new(), links_out: Vec::new() });
        let borders = vec![Vec::new(); layout.region_count()];
        let is_large = layout.spot_count() * table_bytes(spots.len()) > memo::BYTES_MAX;
        let tables =
            if is_large { Memo::within(spots.len(), PORTAL_TABLES_BYTES) } else { Memo::new(layout.spot_count()) };
        let mut routes = Self { links, portals: portals.collect(), borders, is_large, tables };
        let portal_at = |spot| spots.partition_point(|&other| other < spot);
        for &(spot, thing) in gates {
            routes.portals[portal_at(spot)].gate = Some(thing);
        }
        for (index, link) in (0..).zip(&routes.links) {
            routes.portals[portal_at(link.from)].links_out.push(index);
            routes.portals[portal_at(link.to)].links_in.push(index);
        }
        let regions_beside = |spot: Spot| {
            let floor = layout.floor_at(spot);
            floor
                .grid
                .neighbours(floor.tile(spot))
                .map(move |(tile, _)| (layout.region_at(floor.spot(tile)), floor.grid.is_gate(tile)))
        };
        for (index, portal) in (0..).zip(&routes.portals) {
            match portal.gate {
                Some(_) => {
                    regions_beside(portal.spot).for_each(|(region, _)| routes.borders[region as usize].push(index))
                }
                None => routes.borders[layout.region_at(portal.spot) as usize].push(index),
            }
        }
        for &(spot, _) in gates {
            let open_regions = regions_beside(spot).filter(|(_, is_gate)| !is_gate);
            let beyond: Vec<u32> =
                open_regions.flat_map(|(region, _)| routes.borders[region as usize].clone()).collect();
            routes.borders[layout.region_at(spot) as usize].extend(beyond);
        }
        for border in &mut routes.borders {
            border.sort_unstable();
            border.dedup();
        }
        routes
    }

    #[inline]
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    fn portal_at(&self, spot: Spot) -> Option<u32> {
        self.portals.binary_search_by_key(&spot, |portal| portal.spot).ok().map(|found| found as u32)
    }

    pub fn gate_at(&self, spot: Spot) -> Option<Local> {
        self.portals[self.portal_at(spot)? as usize].gate
    }

    /// The gates that can be walked to from a spot with no other gate in between.
    pub fn gates_around(&self, layout: &Layout, spot: Spot) -> impl Iterator<Item = (Spot, Local)> + '_ {
        let portals =
            self.borders[layout.region_at(spot) as usize].iter().map(|&portal| &self.portals[portal as usize]);
        portals.filter_map(|portal| Some((portal.spot, portal.gate?)))
    }

    /// The portals that can be walked to from a spot, with their distances.
    fn walks<'a>(&'a self, layout: &'a Layout, from: Spot) -> impl Iterator<Item = (u32, u64)> + 'a {
        let floor = layout.floor_at(from);
        self.borders[layout.region_at(from) as usize].iter().map(move |&portal| {
            (portal, u64::from(floor.grid.cost(floor.tile(from), floor.tile(self.portals[portal as usize].spot))))
        })
    }

    /// The best ways from every portal to one of `ends`, each a portal with what it costs to go on from there.
    fn table(&self, layout: &Layout, ends: impl Iterator<Item = (u32, u64)>, to: Option<Spot>) -> Table {
        let mut table = vec![(FAR, Hop::ToDestination); self.portals.len()];
        let mut open: BinaryHeap<_> = ends.map(|(portal, cost)| Reverse((cost, Hop::ToDestination, portal))).collect();
        while let Some(Reverse((cost, hop, index))) = open.pop() {
            let portal = &self.portals[index as usize];
            if table[index as usize].0 != FAR || to.is_some_and(|to| portal.is_gate_at(to)) {
                continue;
            }
            table[index as usize] = (cost, hop);
            let unsettled = self.walks(layout, portal.spot).filter(|&(other, _)| table[other as usize].0 == FAR);
            open.extend(unsettled.map(|(other, step)| Reverse((cost + step, Hop::ToPortal(index), other))));
            for &link in &portal.links_in {
                let Link { from, takes, .. } = self.links[link as usize];
                open.extend(
                    self.portal_at(from).map(|from| Reverse((cost + takes.0 as u64, Hop::AlongLink(link), from))),
                );
            }
        }
        table
    }

    #[inline]
    fn remembered(&self, index: usize, build: impl Fn() -> Table) -> Cow<'_, [Way]> {
        match self.tables.get(index, table_bytes(self.portals.len()), &build) {
            Some(table) => Cow::Borrowed(table),
            None => Cow::Owned(build()),
        }
    }

    #[inline]
    fn guide(&self, layout: &Layout, to: Spot) -> Guide<'_> {
        if !self.is_large {
            let table = self.remembered(to.index(), || self.table(layout, self.walks(layout, to), Some(to)));
            return Guide(smallvec![(table, 0)]);
        }
        let last_portals = self.walks(layout, to).filter(|&(last, _)| !self.portals[last as usize].is_gate_at(to));
        let to_portal =
            |last: u32| self.remembered(last as usize, || self.table(layout, [(last, 0)].into_iter(), None));
        Guide(last_portals.map(|(last, rest)| (to_portal(last), rest)).collect())
    }

    /// The first hop of the best way with every passage open, and that way's length.
    #[inline]
    fn first_hop(&self, layout: &Layout, from: Spot, to: Spot) -> Option<(u64, Hop)> {
        let direct = direct_cost(layout, from, to).map(|cost| (cost, Hop::ToDestination));
        let border = &self.borders[layout.region_at(from) as usize];
        // With one way in and out, nothing can beat staying inside.
        if border.is_empty() || direct.is_some() && border.len() == 1 {
            return direct;
        }
        let guide = self.guide(layout, to);
        let by_portal =
            self.walks(layout, from).map(|(portal, cost)| (cost + guide.way_from(portal).0, Hop::ToPortal(portal)));
        by_portal.chain(direct).min().filter(|(cost, _)| *cost < FAR)
    }

    /// The length of the route with every passage open, in thousandths of a tile.
    #[inline]
    pub fn length(&self, layout: &Layout, from: Spot, to: Spot) -> Option<u64> {
        if from == to { Some(0) } else { self.first_hop(layout, from, to).map(|(cost, _)| cost) }
    }

    /// The shortest route to within `reach` steps of `to` that uses none of the `barred` passages.
    pub fn find(&self, layout: &Layout, from: Spot, to: Spot, reach: u32, barred: &[Passage]) -> Option<Route> {
        let mut route = Route::new();
        if from == to {
            return Some(route);
        }
        let mut here = from;
        if barred.is_empty() {
            let mut hop = self.first_hop(layout, from, to)?.1;
            if hop != Hop::ToDestination {
                let guide = self.guide(layout, to);
                while let Some(portal) = self.take(layout, hop, &mut here, &mut route) {
                    hop = guide.way_from(portal).1;
                }
            }
        } else {
            for hop in self.search(layout, from, to, barred)? {
                self.take(layout, hop, &mut here, &mut route);
            }
        }
        match self.gate_at(to).filter(|_| reach == 0) {
            Some(gate) if barred.contains(&Passage::Gate(gate)) => return None,
            Some(gate) => enter_gate(layout, here, to, gate, &mut route),
            None => drop(walk(layout, here, to, reach, &mut route)),
        }
        Some(route)
    }

    /// Adds a hop's legs, and returns the portal where it ends.
    fn take(&self, layout: &Layout, hop: Hop, here: &mut Spot, route: &mut Route) -> Option<u32> {
        let index = match hop {
            Hop::ToDestination => return None,
            Hop::AlongLink(link) => {
                route.push(Leg::Link(link));
                self.portal_at(self.links[link as usize].to)?
            }
            Hop::ToPortal(index) => {
                match self.portals[index as usize] {
                    Portal { spot, .. } if spot == *here => {}
                    Portal { spot, gate: Some(gate), .. } => enter_gate(layout, *here, spot, gate, route),
                    Portal { spot, gate: None, .. } => drop(walk(layout, *here, spot, 0, route)),
                }
                index
            }
        };
        *here = self.portals[index as usize].spot;
        Some(index)
    }

    fn search(&self, layout: &Layout, from: Spot, to: Spot, barred: &[Passage]) -> Option<Vec<Hop>> {
        let guide = self.guide(layout, to);
        // Each reached state is its cost, the hop to it and the state before. State 0 is the start.
        let mut states = vec![(0, Hop::ToDestination, 0)];
        let mut open = BinaryHeap::from([Reverse((0, 0, Some(from)))]);
        let mut expanded = vec![false; self.portals.len()];
        while let Some(Reverse((_, state, spot))) = open.pop() {
            let Some(spot) = spot else {
                let chain = std::iter::successors(Some(states[state].2), |&state: &usize| Some(states[state].2));
                let mut hops: Vec<Hop> = chain.take_while(|&state| state != 0).map(|state| states[state].1).collect();
                hops.reverse();
                return Some(hops);
            };
            let portal = self.portal_at(spot);
            if portal.is_some_and(|portal| std::mem::replace(&mut expanded[portal as usize], true)) {
                continue;
            }
            let passable = |&(next, _): &(u32, u64)| {
                self.portals[next as usize].gate.is_none_or(|gate| !barred.contains(&Passage::Gate(gate)))
            };
            let walks =
                self.walks(layout, spot).filter(passable).map(|(next, step)| (step, Hop::ToPortal(next), Some(next)));
            let links = portal.into_iter().flat_map(|portal| &self.portals[portal as usize].links_out);
            let links = links.filter(|&&link| !barred.contains(&Passage::Link(link))).map(|&index| {
                let link = self.links[index as usize];
                (link.takes.0 as u64, Hop::AlongLink(index), self.portal_at(link.to))
            });
            let direct = direct_cost(layout, spot, to).map(|step| (step, Hop::ToDestination, None));
            for (step, hop, next) in direct.into_iter().chain(walks).chain(links) {
                let (cost, estimate) = (states[state].0 + step, next.map_or(0, |next| guide.way_from(next).0));
                if estimate < FAR {
                    open.push(Reverse((
                        cost + estimate,
                        states.len(),
                        next.map(|next| self.portals[next as usize].spot),
                    )));
                    states.push((cost, hop, state));
                }
            }
        }
        None
    }
}

#[inline]
fn direct_cost(layout: &Layout, from: Spot, to: Spot) -> Option<u64> {
    let floor = layout.floor_at(from);
    let cost = floor.contains(to).then(|| floor.grid.cost(floor.tile(from), floor.tile(to)))?;
    (cost != UNREACHED).then_some(cost.into())
}

/// Adds the walk to within `reach` of `toward`, and returns where it stops.
fn walk(layout: &Layout, from: Spot, toward: Spot, reach: u32, route: &mut Route) -> Spot {
    let floor = layout.floor_at(from);
    let Some((stop, length @ 1..)) = floor.grid.approach(floor.tile(from), floor.tile(toward), reach) else {
        return from;
    };
    route.push(Leg::Walk { toward, stop: floor.spot(stop), length });
    floor.spot(stop)
}

fn enter_gate(layout: &Layout, from: Spot, onto: Spot, thing: Local, route: &mut Route) {
    let before = walk(layout, from, onto, 1, route);
    let floor = layout.floor_at(onto);
    route.push(Leg::Gate { thing, onto, length: floor.grid.cost(floor.tile(before), floor.tile(onto)) });
}

#[cfg(test)]
mod tests;
