//! Routes within a settlement, by way of its portals: the gates, and the ends of its short paths.
//!
//! The dead ends are set aside as `pockets`, so a route is at most three: out of one pocket, across the core, and into
//! another. Each is found in the tables of one `network`, which are small even where the settlement is not.

mod network;
mod pockets;
mod portals;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use self::network::{Network, Tables};
use self::pockets::{CORE, Zone};
use self::portals::{Portal, Portals};
use loci_rules::{Duration, Spot, TollId};
use smallvec::SmallVec;

use crate::maps::grid::{Millitiles, NO_REGION};
use crate::maps::layout::{Layout, Local};
use crate::memo::PairMemo;

/// A settlement is small if a table for each of its spots, over all its portals, would fit in this much.
const SMALL_TABLES_BYTES_MAX: usize = 64 << 20;
const SMALL_SPOTS_MAX: usize = 1 << 16;
/// Lengths are remembered for this many pairs to a spot, up to 8 MiB of them.
const LENGTHS_FOR_A_SPOT: usize = 16;
const LENGTHS_MAX: usize = 1 << 20;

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

pub type Route = SmallVec<[Leg; 12]>;

/// A remembered length that says that there is no route.
const NO_ROUTE: u32 = u32::MAX;
const UNKNOWN: u32 = u32::MAX - 1;

/// `None` for a length that is too great to be remembered.
fn pack(length: Option<u64>) -> Option<u32> {
    length.map_or(Some(NO_ROUTE), |length| u32::try_from(length).ok().filter(|&length| length < UNKNOWN))
}

#[inline]
fn unpack(length: u32) -> Option<u64> {
    (length != NO_ROUTE).then_some(length.into())
}

/// How a spot is joined to the core.
#[derive(Debug)]
struct Access {
    zone: u32,
    /// The lengths to its pocket's mouth and from it, once they are known.
    outward: AtomicU32,
    inward: AtomicU32,
}

#[derive(Debug)]
pub struct Routes {
    portals: Portals,
    /// The core, and then the pockets.
    zones: Vec<Network>,
    /// In step with those. The core has none.
    mouths: Vec<Option<Spot>>,
    /// For each spot, or empty if there are no pockets.
    access: Vec<Access>,
    /// A small settlement finds its routes in one piece, from one table.
    whole: Option<Network>,
    /// Between spots of one zone.
    lengths: PairMemo,
}

impl Routes {
    pub fn new(layout: &Layout, gates: &[(Spot, Local)], links: Vec<Link>) -> Self {
        let portals = Portals::new(layout, gates, links);
        let (spots, table_bytes) = (layout.spot_count(), network::table_bytes(portals.all.len()));
        let is_small = spots <= SMALL_SPOTS_MAX && spots * table_bytes <= SMALL_TABLES_BYTES_MAX;
        let whole = is_small.then(|| {
            Network::new(layout, &portals, &Zone::whole(&portals), Tables::BySpot, &network::room_for_choices(layout))
        });
        Self { whole, ..Self::in_zones(layout, portals, pockets::PORTALS_MAX, Tables::fitting) }
    }

    fn in_zones(layout: &Layout, portals: Portals, pocket_portals_max: u32, tables: fn(&Zone) -> Tables) -> Self {
        let (zones, zones_of_regions) = pockets::divide(layout, &portals, pocket_portals_max);
        let access = |spot| {
            let floor = layout.floor_at(spot);
            let is_wall = floor.grid.region(floor.tile(spot)) == NO_REGION;
            let zone = if is_wall { CORE } else { zones_of_regions[layout.region_at(spot) as usize] };
            let length = if zone == CORE { 0 } else { UNKNOWN };
            Access { zone, outward: length.into(), inward: length.into() }
        };
        let (spots, choices) = (layout.spot_count(), network::room_for_choices(layout));
        Self {
            access: (0..if zones.len() > 1 { spots } else { 0 }).map(Spot::at).map(access).collect(),
            zones: zones.iter().map(|zone| Network::new(layout, &portals, zone, tables(zone), &choices)).collect(),
            mouths: zones.iter().map(|zone| zone.mouth).collect(),
            whole: None,
            lengths: PairMemo::new(spots, LENGTHS_MAX.min(spots * LENGTHS_FOR_A_SPOT)),
            portals,
        }
    }

    #[inline]
    pub fn links(&self) -> &[Link] {
        &self.portals.links
    }

    #[inline]
    pub fn gate_at(&self, spot: Spot) -> Option<Local> {
        self.portals.gate_at(spot)
    }

    /// The gates that can be walked to from a spot with no other gate in between. From a gate, some come twice.
    pub fn gates_around(&self, layout: &Layout, spot: Spot) -> impl Iterator<Item = (Spot, Local)> + '_ {
        self.portals.gates_around(layout, spot)
    }

    /// The length of the route with every passage open, in thousandths of a tile.
    #[inline]
    pub fn length(&self, layout: &Layout, from: Spot, to: Spot) -> Option<u64> {
        match self.access.get(from.index()).zip(self.access.get(to.index())) {
            _ if from == to => Some(0),
            Some((start, end)) if start.zone != end.zone => {
                let mouths = [self.mouth(from, start), self.mouth(to, end)];
                let out = self.length_in_pocket(layout, start.zone, [from, mouths[0]], &start.outward)?;
                let back = self.length_in_pocket(layout, end.zone, [mouths[1], to], &end.inward)?;
                Some(out + self.length_in(layout, CORE, mouths)? + back)
            }
            both => self.length_in(layout, both.map_or(CORE, |(start, _)| start.zone), [from, to]),
        }
    }

    /// Where a spot is joined to the core.
    #[inline]
    fn mouth(&self, spot: Spot, access: &Access) -> Spot {
        self.mouths[access.zone as usize].unwrap_or(spot)
    }

    #[inline]
    fn length_in(&self, layout: &Layout, zone: u32, [from, to]: [Spot; 2]) -> Option<u64> {
        let measure = move || self.zones[zone as usize].length(layout, from, to);
        self.lengths.get([from.0, to.0], move || pack(measure())).map_or_else(measure, unpack)
    }

    #[inline]
    fn length_in_pocket(&self, layout: &Layout, zone: u32, [from, to]: [Spot; 2], known: &AtomicU32) -> Option<u64> {
        match known.load(Relaxed) {
            UNKNOWN => {
                let length = self.zones[zone as usize].length(layout, from, to);
                known.store(pack(length).unwrap_or(UNKNOWN), Relaxed);
                length
            }
            length => unpack(length),
        }
    }

    /// The shortest route to within `reach` steps of `to` that uses none of the `barred` passages.
    pub fn find(&self, layout: &Layout, from: Spot, to: Spot, reach: u32, barred: &[Passage]) -> Option<Route> {
        let (mut route, mut here) = (Route::new(), from);
        let mut go = |network: &Network, end: Spot| {
            if here == end {
                return Some(());
            }
            let last = network.lay(layout, [here, end], barred, &mut route)?;
            let floor = layout.floor_at(end);
            if end == to && reach > 0 {
                walk(layout, last, end, reach, &mut route);
            } else {
                let gate = floor.grid.is_gate(floor.tile(end)).then(|| self.gate_at(end)).flatten();
                if gate.is_some_and(|gate| barred.contains(&Passage::Gate(gate))) {
                    return None;
                }
                go_onto(layout, last, Portal { spot: end, gate }, &mut route);
            }
            here = end;
            Some(())
        };
        let zone = |zone: u32| &self.zones[zone as usize];
        match (&self.whole, self.access.get(from.index()).zip(self.access.get(to.index()))) {
            (Some(whole), _) => go(whole, to)?,
            (None, Some((start, end))) if start.zone != end.zone => {
                go(zone(start.zone), self.mouth(from, start))?;
                go(zone(CORE), self.mouth(to, end))?;
                go(zone(end.zone), to)?;
            }
            (None, both) => go(zone(both.map_or(CORE, |(start, _)| start.zone)), to)?,
        }
        Some(route)
    }
}

/// Adds the walk to within `reach` of `toward`, and returns where it stops.
#[inline]
fn walk(layout: &Layout, from: Spot, toward: Spot, reach: u32, route: &mut Route) -> Spot {
    let floor = layout.floor_at(from);
    let Some((stop, length @ 1..)) = floor.grid.approach(floor.tile(from), floor.tile(toward), reach) else {
        return from;
    };
    route.push(Leg::Walk { toward, stop: floor.spot(stop), length });
    floor.spot(stop)
}

/// Adds the walk onto a spot, whose last step is a leg of its own if a gate is there.
fn go_onto(layout: &Layout, from: Spot, Portal { spot: onto, gate }: Portal, route: &mut Route) {
    let before = walk(layout, from, onto, gate.is_some().into(), route);
    if let Some(thing) = gate {
        let floor = layout.floor_at(onto);
        route.push(Leg::Gate { thing, onto, length: floor.grid.cost(floor.tile(before), floor.tile(onto)) });
    }
}
