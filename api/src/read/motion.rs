//! How things move, for drawing them between one tile and the next.

use std::time::Duration;

use loci_engine::query::{actors, places, survey};
use loci_lod::origins::owner_at;
use loci_lod::space::{between, distance, minus};
use loci_rules::{Location, ThingId};
use serde::Serialize;

use crate::names::Names;
use crate::place::point_at;
use crate::time::{as_millis, since_start};
use crate::{Id, Position};

/// Where to draw a thing at this instant, in the game's space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motion {
    /// The area whose map or anchors it is on. On a path between two, that is the one that it has left.
    pub area: Id,
    /// For a walker, somewhere between two tiles or anchors.
    pub point: [f64; 3],
    /// In the game's units for each second of the world's time.
    pub velocity: [f64; 3],
    /// The length of `velocity`.
    pub speed: f64,
    /// In [degrees](crate::Space::facing): the way that it walks, or else that of its anchor, or else toward what it is
    /// at work on. `None` if nothing turns it, so that it should stay as it was.
    pub facing: Option<f64>,
}

/// A tile or an anchor that a walker has yet to reach.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// The area whose map or anchors it is on.
    pub area: Id,
    /// In the game's space.
    pub point: [f64; 3],
    /// Since the world's start, if nothing disturbs the plan.
    pub arrives: Duration,
}

/// How far a traveller has got on the road from one settlement to the next.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Journey {
    /// Where the road starts.
    pub from: Position,
    /// Where it ends.
    pub to: Position,
    /// Since the world's start.
    #[serde(rename = "departed_ms", serialize_with = "as_millis")]
    pub departed: Duration,
    /// Likewise.
    #[serde(rename = "arrives_ms", serialize_with = "as_millis")]
    pub arrives: Duration,
    /// From 0 to 1.
    pub progress: f64,
}

impl Motion {
    pub(crate) fn of(names: Names, thing: ThingId) -> Option<Self> {
        let (realm, world) = (names.realm, names.realm.world());
        let survey::Sighting { from, to, along, takes } = survey::sighting(realm, thing)?;
        let ((area, start), owner) = (point_at(world, names.version, from), |at| owner_at(&world.atlas, at));
        let is_placed = |at| world.origins.is_placed(&world.atlas, owner(at));
        // Between floors that could be anywhere there is no line to be on.
        let can_reach = |to: Location| owner(to) == owner(from) || is_placed(from) && is_placed(to);
        let step = |to| (to != from && can_reach(to)).then(|| minus(world.origins.point(&world.atlas, to), start));
        let stride = step(to);
        if stride.is_none() && realm.location_now(thing).is_none() {
            return None;
        }
        let per_second = takes.map_or(0.0, |takes| 1000.0 / takes.0.max(1) as f64);
        let velocity = stride.unwrap_or_default().map(|along| along * per_second + 0.0);
        let heading = |step| world.origins.space.facing(step);
        let posed = || world.atlas.layout(from.settlement).floor_at(from.spot).anchor_at(from.spot)?.facing;
        let busy = || heading(step(realm.location_now(*actors::action(realm, thing)?.0.cast().first()?)?)?);
        Some(Self {
            area,
            point: stride.map_or(start, |_| between(start, world.origins.point(&world.atlas, to), along)),
            velocity,
            speed: distance(velocity, [0.0; 3]),
            facing: stride.and_then(heading).or_else(posed).or_else(busy),
        })
    }
}

impl Waypoint {
    pub(crate) fn ahead_of(names: Names, actor: ThingId) -> impl Iterator<Item = Self> {
        survey::timed_route(names.realm, actor).map(move |(at, time)| {
            let (area, point) = point_at(names.realm.world(), names.version, at);
            Self { area, point, arrives: since_start(time) }
        })
    }
}

impl Journey {
    pub(crate) fn of(names: Names, thing: ThingId) -> Option<Self> {
        let (realm, road) = (names.realm, places::road_of(names.realm, thing)?);
        let [(from, departed), (to, arrives)] =
            road.map(|(at, time)| (Position::new(realm.world(), at), since_start(time)));
        Some(Self { from, to, departed, arrives, progress: survey::sighting(realm, thing)?.along.min(1.0) })
    }
}
