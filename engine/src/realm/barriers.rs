//! Paths and gates that the host has blocked. Everybody knows of them at once. Who is on a road already goes on.

use std::collections::BTreeSet;

use loci_lod::{Atlas, Passage};
use loci_rules::{Geography, Location, SettlementId, ThingId};

/// All the paths between two areas, either way. With `NONE` for the second, a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Barrier(pub ThingId, pub ThingId);

pub type Barriers = BTreeSet<Barrier>;

impl Barrier {
    pub fn new(one: ThingId, other: ThingId) -> Self {
        Self(one.min(other), one.max(other))
    }

    pub(crate) fn passages(self, atlas: &Atlas) -> Vec<(SettlementId, Passage)> {
        let Self(one, other) = self;
        if other.is_none() || !atlas.is_area(one) || !atlas.is_area(other) {
            let gate = (other.is_none() && atlas.native(one).is_gate)
                .then_some((one.home(), Passage::Gate(one.local() as u32)));
            return gate.into_iter().collect();
        }
        // Of two areas, one of which is in the other, the inner one has the ground that both cover.
        let is_in = |area, rival, at| {
            atlas.area_contains(area, at) && !(atlas.area_encloses(area, rival) && atlas.area_contains(rival, at))
        };
        let joins = |from, to| is_in(one, other, from) && is_in(other, one, to);
        // The way onto a road with a name leads to its other end.
        let leads_to = |from: Location, to: Location| {
            let onward = atlas.settlement(to.settlement).roads.iter().filter(move |road| road.from != to.spot);
            let onward = onward.filter(move |_| atlas.is_road(to.settlement) && !atlas.is_road(from.settlement));
            onward.map(|road| road.to).chain([to])
        };
        let homes: BTreeSet<_> =
            [one, other].into_iter().flat_map(|area| atlas.subtree(area)).map(ThingId::home).collect();
        let paths = homes.into_iter().flat_map(|home| {
            atlas.paths(home).map(move |(passage, spot, to)| (passage, Location { settlement: home, spot }, to))
        });
        paths
            .filter(|&(_, from, to)| leads_to(from, to).any(|to| joins(from, to) || joins(to, from)))
            .map(|(passage, from, _)| (from.settlement, passage))
            .collect()
    }
}
