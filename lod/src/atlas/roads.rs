//! Journeys between settlements.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use loci_rules::{Duration, KindId, Location, SettlementId, Spot, ThingId};

use super::Atlas;
use crate::routes::{Leg, Passage, Toll};

/// One direction of a path between two settlements, kept by the one that it leaves.
#[derive(Clone, Copy, Debug)]
pub struct Road {
    pub from: Spot,
    pub to: Location,
    pub takes: Duration,
    pub toll: Option<Toll>,
}

/// The best way to another settlement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Journey {
    /// Among the roads of the settlement where it starts.
    pub first_road: u32,
    /// In milliseconds, or thousandths of a tile at one tile a second.
    pub length: u64,
}

impl Atlas {
    /// Every link and road that starts in a settlement, with its two ends.
    pub fn paths(&self, settlement: SettlementId) -> impl Iterator<Item = (Passage, Spot, Location)> + '_ {
        let place = self.settlement(settlement);
        let links = (0..).zip(place.design.routes.links());
        let links =
            links.map(move |(index, link)| (Passage::Link(index), link.from, Location { settlement, spot: link.to }));
        links.chain((0..).zip(&place.roads).map(|(index, road)| (Passage::Road(index), road.from, road.to)))
    }

    /// Takes every passage to be open, except the `barred` roads.
    pub fn journey(&self, from: Location, to: Location, barred: &[(SettlementId, Passage)]) -> Option<Journey> {
        if self.settlement(from.settlement).island != self.settlement(to.settlement).island {
            return None;
        }
        let mut open = BinaryHeap::from([Reverse((0, None, Some(from)))]);
        let mut visited = BTreeSet::new();
        while let Some(Reverse((length, first_road, here))) = open.pop() {
            let Some(here) = here else { return Some(Journey { first_road: first_road?, length }) };
            if !visited.insert(here) {
                continue;
            }
            let settlement = self.settlement(here.settlement);
            let walk_to = |spot| settlement.design.length(here.spot, spot).map(|walk| length + walk);
            if here.settlement == to.settlement && first_road.is_some() {
                open.extend(walk_to(to.spot).map(|length| Reverse((length, first_road, None))));
            }
            for (index, road) in (0..).zip(&settlement.roads) {
                if let Some(length) = walk_to(road.from)
                    && !barred.contains(&(here.settlement, Passage::Road(index)))
                {
                    open.push(Reverse((length + road.takes.0 as u64, first_road.or(Some(index)), Some(road.to))));
                }
            }
        }
        None
    }

    /// How much of the best way is on links and roads, which take the same at any speed.
    pub fn time_on_paths(&self, mut from: Location, to: Location) -> Option<Duration> {
        let mut time = Duration::ZERO;
        loop {
            let settlement = self.settlement(from.settlement);
            let road = match from.settlement == to.settlement {
                true => None,
                false => Some(settlement.roads[self.journey(from, to, &[])?.first_road as usize]),
            };
            let (routes, end) = (&settlement.design.routes, road.map_or(to.spot, |road| road.from));
            for leg in routes.find(&settlement.design.layout, from.spot, end, 0, &[])? {
                if let Leg::Link(link) = leg {
                    time = time + routes.links()[link as usize].takes;
                }
            }
            let Some(road) = road else { return Some(time) };
            (from, time) = (road.to, time + road.takes);
        }
    }

    /// For each settlement from which roads lead to one, the least time on those roads. The nearest come first.
    pub fn approaches_to(&self, to: SettlementId) -> Vec<(SettlementId, Duration)> {
        let mut inward = vec![Vec::new(); self.settlements().len()];
        for (from, settlement) in (0..).map(SettlementId).zip(self.settlements()) {
            settlement.roads.iter().for_each(|road| inward[road.to.settlement.index()].push((road.takes, from)));
        }
        spread(to, |id| inward[id.index()].iter().copied()).collect()
    }

    /// Up to `count` other settlements that began with one of `kinds`, nearest by road first.
    pub fn nearest_with(&self, from: SettlementId, kinds: &[KindId], count: usize) -> Vec<SettlementId> {
        let has = |id| kinds.iter().any(|&kind| !self.settlement(id).design.of_kind(kind).is_empty());
        let elsewhere = kinds.iter().map(|&kind| {
            self.settlements_with(kind) - usize::from(!self.settlement(from).design.of_kind(kind).is_empty())
        });
        self.nearest(from, count.min(elsewhere.sum()), has)
    }

    /// The same, of those that no more than `range` on roads parts from it.
    pub fn within(&self, from: SettlementId, range: Duration, kinds: &[KindId], count: usize) -> Vec<SettlementId> {
        let has = |id| kinds.iter().any(|&kind| !self.settlement(id).design.of_kind(kind).is_empty());
        let roads =
            |id| self.settlement(id).roads.iter().map(move |road| (road.takes + self.crossing(id), road.to.settlement));
        let near = spread(from, roads).take_while(|&(_, time)| time <= range + self.crossing(from)).map(|(id, _)| id);
        near.filter(|&id| id != from && has(id)).take(count).collect()
    }

    /// Whether a settlement is only the ground of a path that has a name.
    pub fn is_road(&self, id: SettlementId) -> bool {
        self.declaration(ThingId::new(id, 0)).is_road
    }

    /// How long it takes to walk such a road from end to end. Of any other settlement, nothing is certain.
    fn crossing(&self, id: SettlementId) -> Duration {
        let tiles = || self.layout(id).floor_at(self.layout(id).middle(0)).grid.size()[0];
        if self.is_road(id) { Duration(i64::from(tiles() - 1) * Duration::SECOND.0) } else { Duration::ZERO }
    }

    /// Up to `count` other settlements that are `wanted`, nearest by road first.
    pub fn nearest(
        &self,
        from: SettlementId,
        count: usize,
        wanted: impl Fn(SettlementId) -> bool,
    ) -> Vec<SettlementId> {
        let roads = |id| self.settlement(id).roads.iter().map(|road| (road.takes, road.to.settlement));
        spread(from, roads).map(|(id, _)| id).filter(|&id| id != from && wanted(id)).take(count).collect()
    }
}

/// The settlements that some roads lead to from a first, with the time that it takes, nearest first.
fn spread<R: Iterator<Item = (Duration, SettlementId)>>(
    first: SettlementId,
    roads: impl Fn(SettlementId) -> R,
) -> impl Iterator<Item = (SettlementId, Duration)> {
    let (mut open, mut visited) = (BinaryHeap::from([Reverse((Duration::ZERO, first))]), BTreeSet::new());
    std::iter::from_fn(move || {
        let Reverse((time, id)) = std::iter::from_fn(|| open.pop()).find(|&Reverse((_, id))| visited.insert(id))?;
        open.extend(roads(id).map(|(takes, next)| Reverse((time + takes, next))));
        Some((id, time))
    })
}
