//! Where things are to be drawn, at either level of detail.

use loci_engine::query::survey;
use loci_lod::Atlas;

use crate::{Id, Simulation};

/// A [`Position`](crate::Position) in numbers, cheap enough for every figure of every frame. It holds until a patch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Location {
    /// The [index](super::Settlement::index) of its settlement.
    pub settlement: usize,
    /// Which of that settlement's [`floors`](super::Settlement::floors) it is on.
    pub floor: usize,
    /// The [index](super::Area::index) of the smallest area that it is in.
    pub area: usize,
    /// In tiles east, up and south of its floor's corner or origin. On a floor with no tiles or anchors it is all 0.
    pub point: [f64; 3],
}

impl Location {
    pub(super) fn new(atlas: &Atlas, at: loci_rules::Location) -> Self {
        let layout = atlas.layout(at.settlement);
        let floor = layout.floor_at(at.spot);
        Self {
            settlement: at.settlement.index(),
            floor: layout.floors().partition_point(|other| other.owner < floor.owner),
            area: layout.area_at(at.spot) as usize,
            point: match floor.anchor_at(at.spot) {
                Some(anchor) => anchor.position,
                None if floor.tiled => {
                    let [x, z] = floor.grid.coordinates(floor.tile(at.spot)).map(|along| f64::from(along) + 0.5);
                    [x, 0.0, z]
                }
                None => [0.0; 3],
            },
        }
    }
}

/// Somewhere on the straight way between two locations, which for a traveller are the ends of its road.
///
/// Unlike a position, it has an unwatched walker as far along as its plan has got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sighting {
    /// Where it last was.
    pub from: Location,
    /// Where it will be next. For what stands still, that is the same.
    pub to: Location,
    /// From 0 to 1.
    pub along: f64,
}

impl Sighting {
    pub(super) fn new(atlas: &Atlas, seen: loci_engine::query::survey::Sighting) -> Self {
        let from = Location::new(atlas, seen.from);
        Self { from, to: if seen.to == seen.from { from } else { Location::new(atlas, seen.to) }, along: seen.along }
    }

    pub(super) fn at(atlas: &Atlas, at: loci_rules::Location) -> Self {
        let at = Location::new(atlas, at);
        Self { from: at, to: at, along: 0.0 }
    }

    /// Of a thing, or of whatever holds it. `None` if it is nowhere, or the id is stale.
    pub fn of(simulation: &Simulation, thing: Id) -> Option<Self> {
        let names = simulation.names();
        Some(Self::new(names.atlas(), survey::sighting(names.realm, names.find(&thing.into(), "thing").ok()?)?))
    }

    /// Where an actor's plan has yet to take it within its settlement, tile by tile.
    pub fn route_of(simulation: &Simulation, actor: Id) -> Vec<Location> {
        let names = simulation.names();
        let route = names.find(&actor.into(), "actor").into_iter().flat_map(|actor| survey::route(names.realm, actor));
        route.map(|at| Location::new(names.atlas(), at)).collect()
    }
}
