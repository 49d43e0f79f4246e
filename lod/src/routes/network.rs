//! Routes within one zone, over the graph of its portals.
//!
//! A table holds the best way from every portal to one destination, with all passages open. A route that must avoid
//! some passages is an A* search on the same graph, with the tables as its estimate.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use loci_rules::Spot;
use smallvec::{SmallVec, smallvec};

use super::pockets::Zone;
use super::portals::{Borders, Portal, Portals};
use super::{Leg, Passage, Route, go_onto};
use crate::lists::Lists;
use crate::maps::grid::UNREACHED;
use crate::maps::layout::Layout;
use crate::memo::{Memo, PairMemo};

const FAR: u64 = u64::MAX / 4;
/// Room for a table to each of 4,096 portals.
const TABLES_BYTES_MAX: usize = 256 << 20;
/// Choices are remembered where there are so many portals. Each takes half of a word, and the greatest is `DIRECT`.
const CHOICE_PORTALS: Range<usize> = 2..u16::MAX as usize;
const CHOICES_FOR_A_SPOT: usize = 4;
const CHOICES_MAX: usize = 1 << 17;
const DIRECT: u32 = u32::MAX;

/// A move on the portal graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Hop {
    ToDestination,
    ToPortal(u32),
    /// A position in `paths`.
    AlongPath(u32),
}

/// A length, and the first hop. Tables of these are most of a large town's routes, so the hop is packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
struct PortalWay {
    length: u64,
    hop: u32,
}

impl PortalWay {
    const FIRST_PATH: u32 = 1 << 31;

    fn new(length: u64, hop: Hop) -> Self {
        let hop = match hop {
            Hop::ToDestination => 0,
            Hop::ToPortal(portal) => 1 + portal,
            Hop::AlongPath(path) => Self::FIRST_PATH + path,
        };
        Self { length, hop }
    }

    #[inline]
    fn hop(self) -> Hop {
        match self.hop {
            0 => Hop::ToDestination,
            path @ Self::FIRST_PATH.. => Hop::AlongPath(path - Self::FIRST_PATH),
            portal => Hop::ToPortal(portal - 1),
        }
    }
}

pub fn table_bytes(portals: usize) -> usize {
    portals * size_of::<PortalWay>()
}

/// For the networks of one settlement, which share no pair of spots.
pub fn room_for_choices(layout: &Layout) -> Arc<PairMemo> {
    Arc::new(PairMemo::new(layout.spot_count(), CHOICES_MAX.min(layout.spot_count() * CHOICES_FOR_A_SPOT)))
}

/// What there are tables to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tables {
    /// Each destination.
    BySpot,
    /// Each portal. A destination goes by those around it.
    ByPortal,
}

impl Tables {
    /// Where not all would fit, it is cheaper to build one table for a destination than one for each portal around it.
    pub fn fitting(zone: &Zone) -> Self {
        let portals = zone.portals.len();
        if portals * table_bytes(portals) <= TABLES_BYTES_MAX { Self::ByPortal } else { Self::BySpot }
    }
}

/// A link, between two of the network's portals.
#[derive(Clone, Copy, Debug)]
struct Path {
    link: u32,
    from: u32,
    to: u32,
    length: u64,
}

/// The tables that lead to one destination, each with its last portal and the length that is left from there.
type Guide<'a> = SmallVec<[(Cow<'a, [PortalWay]>, u32, u64); 8]>;

/// The length from a portal to a guide's destination, and the last portal of the first of its tables that gives it.
#[inline]
fn best_table(guide: &Guide, portal: u32) -> (u64, u32) {
    let ways = guide.iter().map(|(table, last, rest)| (table[portal as usize].length + rest, *last));
    ways.min_by_key(|&(length, _)| length).unwrap_or((FAR, 0))
}

#[derive(Debug)]
pub struct Network {
    /// Sorted by spot.
    portals: Vec<Portal>,
    /// For each portal, whether it is a gate between two tiles of one region.
    is_shortcut: Vec<bool>,
    paths: Vec<Path>,
    paths_in: Lists<u32>,
    paths_out: Lists<u32>,
    borders: Borders,
    keys: Tables,
    tables: Memo<PortalWay>,
    /// For a pair of spots, where the best way starts and which table leads on. `None` if there is little to choose from.
    choices: Option<Arc<PairMemo>>,
}

impl Network {
    pub fn new(layout: &Layout, all: &Portals, zone: &Zone, keys: Tables, choices: &Arc<PairMemo>) -> Self {
        let portals: Vec<Portal> = zone.portals.iter().map(|&portal| all.all[portal as usize]).collect();
        let path_along = |&link: &u32| {
            let [from, to] =
                all.ends[link as usize].map(|end| zone.portals.partition_point(|&other| other < end) as u32);
            Path { link, from, to, length: all.links[link as usize].takes.0 as u64 }
        };
        let paths: Vec<Path> = zone.links.iter().map(path_along).collect();
        let by_end = |end: fn(&Path) -> u32| Lists::grouped(portals.len(), paths.iter().map(end).zip(0..).collect());
        let is_shortcut = |portal: &Portal| {
            let regions = portal.regions(layout);
            (1..regions.len()).any(|side| regions[..side].contains(&regions[side]))
        };
        let tables = if keys == Tables::BySpot { layout.spot_count() } else { portals.len() };
        Self {
            is_shortcut: portals.iter().map(is_shortcut).collect(),
            paths_in: by_end(|path| path.to),
            paths_out: by_end(|path| path.from),
            tables: Memo::new(if portals.is_empty() { 0 } else { tables }, TABLES_BYTES_MAX),
            choices: CHOICE_PORTALS.contains(&portals.len()).then(|| choices.clone()),
            borders: Borders::new(layout, &portals, zone),
            portals,
            paths,
            keys,
        }
    }

    #[cfg(test)]
    pub fn portal_count(&self) -> usize {
        self.portals.len()
    }

    /// The portals of a spot's border, with their distances.
    #[inline]
    fn walks(&self, layout: &Layout, from: Spot, border: &[u32]) -> impl Iterator<Item = (u32, u64)> {
        let floor = layout.floor_at(from);
        border.iter().map(move |&portal| {
            (portal, u64::from(floor.grid.cost(floor.tile(from), floor.tile(self.portals[portal as usize].spot))))
        })
    }

    #[inline]
    fn walks_from(&self, layout: &Layout, from: Spot) -> impl Iterator<Item = (u32, u64)> {
        self.walks(layout, from, self.borders.at(layout, from))
    }

    /// A gate that is the destination is walked up to, not through.
    #[inline]
    fn is_gate_at(&self, portal: u32, to: Spot) -> bool {
        matches!(self.portals[portal as usize], Portal { spot, gate: Some(_) } if spot == to)
    }

    /// Whether routes to a spot have no use for a portal.
    #[inline]
    fn is_left_out(&self, portal: u32, to: Spot) -> bool {
        self.is_gate_at(portal, to) && self.paths_in.get(portal).is_empty()
    }

    /// The best ways from every portal to one of `ends`, each a portal with what it costs to go on from there.
    #[cold]
    fn table(&self, layout: &Layout, ends: impl Iterator<Item = (u32, u64)>, to: Option<Spot>) -> Vec<PortalWay> {
        let mut table = vec![PortalWay::new(FAR, Hop::ToDestination); self.portals.len()];
        let (mut is_settled, mut open) = (vec![false; table.len()], BinaryHeap::new());
        let mut offers: Vec<_> =
            ends.map(|(portal, cost)| (PortalWay::new(cost, Hop::ToDestination), portal)).collect();
        loop {
            for (way, portal) in offers.drain(..) {
                let is_better = way < table[portal as usize] && !is_settled[portal as usize];
                if is_better && !to.is_some_and(|to| self.is_left_out(portal, to)) {
                    table[portal as usize] = way;
                    open.push(Reverse((way, portal)));
                }
            }
            let Some(Reverse((PortalWay { length: cost, .. }, portal))) = open.pop() else { return table };
            if !std::mem::replace(&mut is_settled[portal as usize], true) {
                let walks = self.walks_from(layout, self.portals[portal as usize].spot);
                offers.extend(walks.map(|(other, step)| (PortalWay::new(cost + step, Hop::ToPortal(portal)), other)));
                offers.extend(self.paths_in.get(portal).iter().map(|&index| {
                    let Path { from, length, .. } = self.paths[index as usize];
                    (PortalWay::new(cost + length, Hop::AlongPath(index)), from)
                }));
            }
        }
    }

    /// With tables by spot, it does not matter which portal is the `last`.
    #[inline]
    fn table_to(&self, layout: &Layout, to: Spot, last: u32) -> Cow<'_, [PortalWay]> {
        match self.keys {
            Tables::BySpot => self.tables.get(to.index(), || self.table(layout, self.walks_from(layout, to), Some(to))),
            Tables::ByPortal => self.tables.get(last as usize, || self.table(layout, [(last, 0)].into_iter(), None)),
        }
    }

    #[inline]
    fn guide(&self, layout: &Layout, to: Spot) -> Guide<'_> {
        match self.keys {
            _ if self.portals.is_empty() => Guide::new(),
            Tables::BySpot => smallvec![(self.table_to(layout, to, 0), 0, 0)],
            Tables::ByPortal => {
                let last_portals = self.walks_from(layout, to).filter(|&(last, _)| !self.is_left_out(last, to));
                last_portals.map(|(last, rest)| (self.table_to(layout, to, last), last, rest)).collect()
            }
        }
    }

    /// The length of the best way with every passage open and, unless that is one walk, its first and last portal.
    fn best_way(&self, layout: &Layout, [from, to]: [Spot; 2]) -> Option<(u64, Option<[u32; 2]>)> {
        let (direct, border) = (direct_cost(layout, from, to), self.borders.at(layout, from));
        // With one way in and out, nothing can beat staying inside.
        if border.is_empty() || direct.is_some() && matches!(*border, [only] if !self.is_shortcut[only as usize]) {
            return Some((direct?, None));
        }
        let guide = self.guide(layout, to);
        let ways = self.walks(layout, from, border).map(|(first, cost)| {
            let (rest, last) = best_table(&guide, first);
            (cost + rest, Some([first, last]))
        });
        ways.min_by_key(|way| way.0).filter(|way| way.0 < direct.unwrap_or(FAR)).or(direct.map(|length| (length, None)))
    }

    /// The portals of [`Network::best_way`].
    #[inline]
    fn choose(&self, layout: &Layout, [from, to]: [Spot; 2]) -> Option<Option<[u32; 2]>> {
        let choose = || self.best_way(layout, [from, to]).map(|(_, portals)| portals);
        let Some(choices) = &self.choices else { return choose() };
        let pack = || Some(choose()?.map_or(DIRECT, |[first, last]| first << 16 | last));
        choices.get([from.0, to.0], pack).map(|both| (both != DIRECT).then_some([both >> 16, both & 0xffff]))
    }

    #[inline(never)]
    pub fn length(&self, layout: &Layout, from: Spot, to: Spot) -> Option<u64> {
        if from == to { Some(0) } else { self.best_way(layout, [from, to]).map(|(length, _)| length) }
    }

    /// Adds the shortest route that uses none of the `barred` passages, but for its last walk. Returns where that begins.
    pub fn lay(&self, layout: &Layout, [from, to]: [Spot; 2], barred: &[Passage], route: &mut Route) -> Option<Spot> {
        let mut here = from;
        if barred.is_empty() {
            if let Some([first, last]) = self.choose(layout, [from, to])? {
                let (table, mut hop) = (self.table_to(layout, to, last), Hop::ToPortal(first));
                while let Some(portal) = self.take(layout, hop, to, &mut here, route) {
                    hop = table[portal as usize].hop();
                }
            }
        } else {
            for hop in self.search(layout, from, to, barred)? {
                if self.take(layout, hop, to, &mut here, route).is_none() {
                    break;
                }
            }
        }
        Some(here)
    }

    /// Adds a hop's legs, and returns the portal where it ends. `None` where the last walk begins.
    #[inline]
    fn take(&self, layout: &Layout, hop: Hop, to: Spot, here: &mut Spot, route: &mut Route) -> Option<u32> {
        let index = match hop {
            Hop::ToDestination => return None,
            Hop::ToPortal(index) if self.is_gate_at(index, to) => return None,
            Hop::ToPortal(index) => {
                let portal = self.portals[index as usize];
                if portal.spot != *here {
                    go_onto(layout, *here, portal, route);
                }
                index
            }
            Hop::AlongPath(path) => {
                route.push(Leg::Link(self.paths[path as usize].link));
                self.paths[path as usize].to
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
            let portal = self.portals.binary_search_by_key(&spot, |portal| portal.spot).ok();
            if portal.is_some_and(|portal| std::mem::replace(&mut expanded[portal], true)) {
                continue;
            }
            let passable = |&(next, _): &(u32, u64)| {
                self.portals[next as usize].gate.is_none_or(|gate| !barred.contains(&Passage::Gate(gate)))
            };
            let walks = self.walks_from(layout, spot).filter(passable);
            let walks = walks.map(|(next, step)| (step, Hop::ToPortal(next), Some(next)));
            let paths = portal.into_iter().flat_map(|portal| self.paths_out.get(portal as u32)).filter_map(|&index| {
                let Path { link, to, length, .. } = self.paths[index as usize];
                (!barred.contains(&Passage::Link(link))).then_some((length, Hop::AlongPath(index), Some(to)))
            });
            let direct = direct_cost(layout, spot, to).map(|step| (step, Hop::ToDestination, None));
            for (step, hop, next) in direct.into_iter().chain(walks).chain(paths) {
                if next.is_some_and(|next| expanded[next as usize]) {
                    continue;
                }
                let (cost, estimate) = (states[state].0 + step, next.map_or(0, |next| best_table(&guide, next).0));
                if estimate < FAR {
                    let spot = next.map(|next| self.portals[next as usize].spot);
                    open.push(Reverse((cost + estimate, states.len(), spot)));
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
