//! A road that is walked. It is hundreds of tiles long, so it is drawn shrunk, on the line between its two ends.

use std::time::Duration;

use loci_api::Simulation;
use loci_api::inspect::{Link, Location, Settlement};

use super::rect::{Point, Rect, between};

/// The settlements at the two ends of such a road.
#[derive(Clone, Copy)]
pub struct Ends {
    pub settlements: [usize; 2],
    /// From the one to the other.
    pub takes: Duration,
    tiles: f64,
}

#[derive(Clone, Copy)]
pub struct Course {
    pub line: [Point; 2],
    tiles: f64,
}

impl Ends {
    /// `None` for any other settlement, and for a road that does not lie between two of those.
    pub fn of(simulation: &Simulation, road: Settlement) -> Option<Self> {
        let tiles = road.floors().find_map(|floor| floor.size()).filter(|_| road.is_road())?[0];
        let by_position = |a: &Link, b: &Link| a.from.point[0].total_cmp(&b.from.point[0]);
        let (first, last) = (road.roads().min_by(by_position)?, road.roads().max_by(by_position)?);
        let settlements = [first.to.settlement, last.to.settlement];
        let is_plain = |end: &usize| Settlement::get(simulation, *end).is_some_and(|end| !end.is_road());
        let takes = first.takes + Duration::from_secs(tiles.into()) + last.takes;
        (settlements[0] != settlements[1] && settlements.iter().all(is_plain)).then_some(Self {
            settlements,
            takes,
            tiles: tiles.into(),
        })
    }

    /// It takes up the middle of the line between them.
    pub fn course(self, [from, to]: [Point; 2]) -> Course {
        Course { line: [0.2, 0.8].map(|along| between(from, to, along)), tiles: self.tiles }
    }
}

impl Course {
    pub fn point(self, at: Location) -> Point {
        between(self.line[0], self.line[1], at.point[0] / self.tiles)
    }

    pub fn frame(self) -> Rect {
        let [from, to] = self.line.map(|end| Rect::around(end, [3.0; 2]));
        from.joined(to)
    }
}
