//! A settlement's portals: its gates, and the ends of its short paths.

use loci_rules::Spot;
use smallvec::SmallVec;

use super::Link;
use super::pockets::Zone;
use crate::lists::Lists;
use crate::maps::layout::{Layout, Local};

#[derive(Clone, Copy, Debug)]
pub struct Portal {
    pub spot: Spot,
    pub gate: Option<Local>,
}

impl Portal {
    /// The regions from which it is walked onto.
    pub fn regions(self, layout: &Layout) -> SmallVec<[u32; 8]> {
        match self.gate {
            Some(_) => beside(layout, self.spot).map(|next| layout.region_at(next)).collect(),
            None => [layout.region_at(self.spot)].into_iter().collect(),
        }
    }
}

/// The spots that are one step away.
fn beside(layout: &Layout, spot: Spot) -> impl Iterator<Item = Spot> {
    let floor = layout.floor_at(spot);
    floor.grid.neighbours(floor.tile(spot)).map(|(tile, _)| floor.spot(tile))
}

#[inline]
fn is_gate(layout: &Layout, spot: Spot) -> bool {
    let floor = layout.floor_at(spot);
    floor.grid.is_gate(floor.tile(spot))
}

/// The regions that a walk from a spot can lead through: its own, and for a gate the open ones beside it.
fn regions_around(layout: &Layout, spot: Spot) -> SmallVec<[u32; 4]> {
    let mut regions: SmallVec<_> = [layout.region_at(spot)].into_iter().collect();
    if is_gate(layout, spot) {
        for region in beside(layout, spot).filter(|&next| !is_gate(layout, next)).map(|next| layout.region_at(next)) {
            if !regions.contains(&region) {
                regions.push(region);
            }
        }
    }
    regions
}

#[derive(Debug)]
pub struct Portals {
    /// Sorted by spot.
    pub all: Vec<Portal>,
    pub links: Vec<Link>,
    /// For each link, the portals that it leads from and to.
    pub ends: Vec<[u32; 2]>,
    /// For each region, the gates that are one step from it.
    gates_beside: Lists<(Spot, Local)>,
}

impl Portals {
    pub fn new(layout: &Layout, gates: &[(Spot, Local)], links: Vec<Link>) -> Self {
        let mut spots: Vec<Spot> =
            gates.iter().map(|gate| gate.0).chain(links.iter().flat_map(|link| [link.from, link.to])).collect();
        spots.sort_unstable();
        spots.dedup();
        let portal_at = |spot| spots.partition_point(|&other| other < spot);
        let mut all: Vec<_> = spots.iter().map(|&spot| Portal { spot, gate: None }).collect();
        for &(spot, thing) in gates {
            all[portal_at(spot)].gate = Some(thing);
        }
        let ends = links.iter().map(|link| [link.from, link.to].map(|end| portal_at(end) as u32)).collect();
        let gates = all.iter().filter_map(|portal| Some((portal.spot, portal.gate?)));
        let pairs = gates.flat_map(|gate| beside(layout, gate.0).map(move |next| (layout.region_at(next), gate)));
        Self { gates_beside: Lists::grouped(layout.region_count(), pairs.collect()), all, links, ends }
    }

    #[inline]
    pub fn gate_at(&self, spot: Spot) -> Option<Local> {
        self.all[self.all.binary_search_by_key(&spot, |portal| portal.spot).ok()?].gate
    }

    pub fn gates_around(&self, layout: &Layout, spot: Spot) -> impl Iterator<Item = (Spot, Local)> + use<'_> {
        regions_around(layout, spot).into_iter().flat_map(|region| self.gates_beside.get(region)).copied()
    }
}

/// For each region, those of a zone's portals that can be walked to from it with no gate in between.
#[derive(Debug)]
pub struct Borders {
    /// The regions that have a list, sorted, or `None` if all the settlement's do. A pocket has only a few.
    regions: Option<Vec<u32>>,
    lists: Lists<u32>,
}

impl Borders {
    pub fn new(layout: &Layout, portals: &[Portal], zone: &Zone) -> Self {
        let mut touching: Vec<(u32, u32)> = Vec::new();
        for (index, portal) in (0..).zip(portals) {
            let regions = portal.regions(layout).into_iter().chain([layout.region_at(portal.spot)]);
            touching.extend(regions.map(|region| (region, index)));
        }
        touching.sort_unstable();
        touching.dedup();
        let mut pairs = touching.clone();
        let gates = portals.iter().filter(|portal| portal.gate.is_some()).map(|portal| &portal.spot);
        for &gate in gates.chain(&zone.blind_gates) {
            for around in regions_around(layout, gate) {
                let rest = touching[touching.partition_point(|&(region, _)| region < around)..].iter();
                let beyond = rest.take_while(|&&(region, _)| region == around);
                pairs.extend(beyond.map(|&(_, portal)| (layout.region_at(gate), portal)));
            }
        }
        if zone.mouth.is_none() {
            return Self { regions: None, lists: Lists::grouped(layout.region_count(), pairs) };
        }
        let mut regions: Vec<u32> = pairs.iter().map(|&(region, _)| region).collect();
        regions.sort_unstable();
        regions.dedup();
        pairs.iter_mut().for_each(|(region, _)| *region = regions.partition_point(|other| other < region) as u32);
        Self { lists: Lists::grouped(regions.len(), pairs), regions: Some(regions) }
    }

    #[inline]
    pub fn at(&self, layout: &Layout, spot: Spot) -> &[u32] {
        let region = layout.region_at(spot);
        match &self.regions {
            None => self.lists.get(region),
            Some(regions) => regions.binary_search(&region).map_or(&[], |found| self.lists.get(found as u32)),
        }
    }
}
