//! Where areas touch, and so which are near an observer.

use std::collections::BTreeMap;

use loci_rules::{Duration, Location, ThingId};

use super::Atlas;

/// A longer road does not make neighbours of its ends: there is time enough to get ready on the way.
const NEIGHBOURLY_ROAD_MAX: Duration = Duration(5 * Duration::MINUTE.0);

impl Atlas {
    /// The smallest areas that touch an area's own ground.
    pub fn neighbours(&self, area: ThingId) -> Vec<ThingId> {
        let (home, settlement) = (area.home(), self.settlement(area.home()));
        let borders = settlement.design.borders();
        let first = borders.partition_point(|border| (border.area as usize) < area.local());
        let beside = borders[first..].iter().take_while(|border| border.area as usize == area.local());
        let starts_here = |from| settlement.design.layout.area_at(from) as usize == area.local();
        let roads = settlement.roads.iter().filter(|road| road.takes <= NEIGHBOURLY_ROAD_MAX && starts_here(road.from));
        beside
            .map(|border| ThingId::new(home, border.beyond as usize))
            .chain(roads.map(|road| self.area_at(road.to)))
            .collect()
    }

    /// The areas with ground within this many tiles along the route, with every passage open. A path counts a tile a second.
    pub fn areas_within(&self, from: Location, tiles: u32) -> Vec<ThingId> {
        let (mut areas, mut todo, mut most_left) = (Vec::new(), vec![(from, u64::from(tiles) * 1000)], BTreeMap::new());
        while let Some((at, left)) = todo.pop().filter(|_| tiles > 0) {
            if most_left.get(&at).is_some_and(|&most| most >= left) {
                continue;
            }
            most_left.insert(at, left);
            let settlement = self.settlement(at.settlement);
            let left_at = |spot| left.checked_sub(settlement.design.length(at.spot, spot)?);
            let near = settlement.design.borders().iter().filter(|border| left_at(border.spot).is_some());
            areas
                .extend(near.map(|border| ThingId::new(at.settlement, border.area as usize)).chain([self.area_at(at)]));
            todo.extend(
                settlement
                    .roads
                    .iter()
                    .filter_map(|road| Some((road.to, left_at(road.from)?.checked_sub(road.takes.0 as u64)?))),
            );
        }
        areas
    }
}
