//! Finding a settlement's dead ends.
//!
//! A *pocket* is a small part, such as a house, that hangs off the rest by one portal, its *mouth*. No route leads
//! through a pocket, and each that leaves or enters one passes its mouth. What lies in no pocket is the *core*. The
//! core and each pocket are *zones*, which are routed apart.

use std::cmp::Reverse;

use loci_rules::Spot;

use super::portals::Portals;
use crate::lists::Lists;
use crate::maps::layout::Layout;

/// A larger dead end counts as core, so that the dead ends within it are pockets.
pub const PORTALS_MAX: u32 = 32;
pub const CORE: u32 = 0;

/// What one zone's routes are made of.
#[derive(Debug, Default)]
pub struct Zone {
    /// A pocket's mouth lies in the core, but is among the portals of the pocket too.
    pub mouth: Option<Spot>,
    /// Sorted.
    pub portals: Vec<u32>,
    /// Gates that can be walked to and from, but that lead nowhere in this zone.
    pub blind_gates: Vec<Spot>,
    pub links: Vec<u32>,
}

impl Zone {
    pub fn whole(portals: &Portals) -> Self {
        let all = |count: usize| (0..count as u32).collect();
        Self { portals: all(portals.all.len()), links: all(portals.links.len()), ..Self::default() }
    }
}

/// The zones, core first, and the zone of each region.
pub fn divide(layout: &Layout, portals: &Portals, portals_max: u32) -> (Vec<Zone>, Vec<u32>) {
    let graph = Graph::new(layout, portals);
    let mut zones = vec![Zone::default()];
    let mut zone_of = vec![CORE; graph.neighbours.len()];
    let (order, dead_ends) = graph.dead_ends(portals_max);
    // One that lies within another was found before it.
    for DeadEnd { mouth, nodes } in dead_ends.into_iter().rev() {
        if zone_of[order[nodes.start] as usize] == CORE {
            order[nodes].iter().for_each(|&node| zone_of[node as usize] = zones.len() as u32);
            zones.push(Zone { mouth: Some(portals.all[mouth as usize].spot), portals: vec![mouth], ..Zone::default() });
        }
    }
    let mut has_core_link = vec![false; portals.all.len()];
    for (link, ends) in (0..).zip(&portals.ends) {
        let zone = zone_of[ends[0] as usize].max(zone_of[ends[1] as usize]);
        zones[zone as usize].links.push(link);
        ends.iter().for_each(|&end| has_core_link[end as usize] |= zone == CORE);
    }
    let zone_of_regions: Vec<u32> = graph.nodes_of_regions.iter().map(|&node| zone_of[node as usize]).collect();
    for (index, portal) in portals.all.iter().enumerate() {
        let sides = portal.regions(layout).into_iter().filter(|&region| zone_of_regions[region as usize] == CORE);
        if zone_of[index] != CORE || has_core_link[index] || sides.count() > 1 {
            zones[zone_of[index] as usize].portals.push(index as u32);
        } else if portal.gate.is_some() {
            zones[CORE as usize].blind_gates.push(portal.spot);
        }
    }
    zones.iter_mut().for_each(|zone| zone.portals.sort_unstable());
    (zones, zone_of_regions)
}

/// What touches what, whichever way a path leads. The nodes are the portals and then the open regions.
struct Graph {
    neighbours: Lists<u32>,
    /// The node of a gate's region is that of the gate.
    nodes_of_regions: Vec<u32>,
    /// For each portal. A path that ends on a gate passes it by, so such a gate is no mouth.
    may_be_mouth: Vec<bool>,
}

struct DeadEnd {
    mouth: u32,
    /// Positions in the order of the search.
    nodes: std::ops::Range<usize>,
}

/// A node on the way from the root of the search to where it is now.
struct Frame {
    node: u32,
    neighbours_tried: usize,
    /// The earliest position that it or a node beyond it touches.
    earliest: usize,
    /// Itself, and those beyond it.
    portals: u32,
}

impl Graph {
    fn new(layout: &Layout, portals: &Portals) -> Self {
        let count = portals.all.len() + layout.region_count();
        let mut nodes_of_regions: Vec<u32> = (portals.all.len() as u32..count as u32).collect();
        for (index, portal) in (0..).zip(&portals.all).filter(|(_, portal)| portal.gate.is_some()) {
            nodes_of_regions[layout.region_at(portal.spot) as usize] = index;
        }
        let mut may_be_mouth = vec![true; portals.all.len()];
        for &end in portals.ends.as_flattened() {
            may_be_mouth[end as usize] = portals.all[end as usize].gate.is_none();
        }
        let mut edges = portals.ends.clone();
        for (index, portal) in (0..).zip(&portals.all) {
            edges.extend(portal.regions(layout).into_iter().map(|region| [index, nodes_of_regions[region as usize]]));
        }
        let both_ways = edges.into_iter().flat_map(|[one, other]| [(one, other), (other, one)]);
        Self { neighbours: Lists::grouped(count, both_ways.collect()), nodes_of_regions, may_be_mouth }
    }

    /// The nodes in the order of a depth-first search from the busiest regions, and what lies beyond each cut vertex.
    fn dead_ends(&self, portals_max: u32) -> (Vec<u32>, Vec<DeadEnd>) {
        let mut roots = self.nodes_of_regions.clone();
        roots.sort_by_key(|&node| Reverse(self.neighbours.get(node).len()));
        let (mut order, mut dead_ends, mut stack) = (Vec::new(), Vec::new(), Vec::new());
        let mut positions: Vec<Option<usize>> = vec![None; self.neighbours.len()];
        for root in roots {
            let mut entering = Some(root).filter(|&root| positions[root as usize].is_none());
            loop {
                if let Some(node) = entering.take() {
                    positions[node as usize] = Some(order.len());
                    let portals = u32::from((node as usize) < self.may_be_mouth.len());
                    stack.push((order.len(), Frame { node, neighbours_tried: 0, earliest: order.len(), portals }));
                    order.push(node);
                }
                let Some((_, frame)) = stack.last_mut() else { break };
                if let Some(&next) = self.neighbours.get(frame.node).get(frame.neighbours_tried) {
                    frame.neighbours_tried += 1;
                    match positions[next as usize] {
                        Some(position) => frame.earliest = frame.earliest.min(position),
                        None => entering = Some(next),
                    }
                } else if let (Some((first, done)), Some((position, parent))) = (stack.pop(), stack.last_mut()) {
                    let is_mouth = self.may_be_mouth.get(parent.node as usize) == Some(&true);
                    if is_mouth && done.earliest >= *position && done.portals <= portals_max {
                        dead_ends.push(DeadEnd { mouth: parent.node, nodes: first..order.len() });
                    }
                    parent.earliest = parent.earliest.min(done.earliest);
                    parent.portals += done.portals;
                }
            }
        }
        (order, dead_ends)
    }
}
