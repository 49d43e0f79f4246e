//! A settlement's ground, and what stands on it.

use std::sync::Arc;
use std::time::Duration;

use loci_engine::query::survey;
use loci_lod::design::Origin;
use loci_lod::grid::NO_REGION;
use loci_lod::tile_map::{Fence, Tile};
use loci_rules::{Geography, Place, SettlementId, Spot, ThingId};

use super::{Area, Location, Sighting};
use crate::names::Names;
use crate::time::length;
use crate::{Simulation, Thing};

/// Areas that short paths join. Settlements run side by side, and only roads lead from one to another.
#[derive(Clone, Copy, Debug)]
pub struct Settlement<'a> {
    pub(super) names: Names<'a>,
    pub(super) id: SettlementId,
}

/// One direction of a path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// Where it starts.
    pub from: Location,
    /// Where it ends.
    pub to: Location,
    /// How long it takes.
    pub takes: Duration,
}

impl<'a> Settlement<'a> {
    /// All of a world's.
    pub fn all(simulation: &'a Simulation) -> impl ExactSizeIterator<Item = Self> {
        let names = simulation.names();
        (0..names.atlas().settlements().len()).map(move |index| Self { names, id: SettlementId::at(index) })
    }

    /// The one with an [`index`](Settlement::index).
    pub fn get(simulation: &'a Simulation, index: usize) -> Option<Self> {
        let names = simulation.names();
        (index < names.atlas().settlements().len()).then(|| Self { names, id: SettlementId::at(index) })
    }

    /// The one that a thing is in or bound for.
    pub fn of(thing: &Thing<'a>) -> Self {
        Self { names: thing.names, id: thing.names.realm.settlement_of(thing.id) }
    }

    /// Its position among [`all`](Settlement::all).
    pub fn index(&self) -> usize {
        self.id.index()
    }

    /// Its outermost area, by whose name it goes.
    pub fn area(&self) -> Area<'a> {
        self.area_at(0)
    }

    fn area_at(&self, index: usize) -> Area<'a> {
        Area { names: self.names, id: ThingId::new(self.id, index) }
    }

    fn location(&self, spot: Spot) -> Location {
        Location::new(self.names.atlas(), loci_rules::Location { settlement: self.id, spot })
    }

    /// All its areas, parents first.
    pub fn areas(&self) -> impl ExactSizeIterator<Item = Area<'a>> + use<'a> {
        let settlement = *self;
        (0..self.names.atlas().layout(self.id).area_count()).map(move |index| settlement.area_at(index))
    }

    /// A key for caching: those of one loaded world that share it have the same floors, links and starting places.
    pub fn design(&self) -> usize {
        Arc::as_ptr(&self.names.atlas().settlement(self.id).design).addr()
    }

    /// Its maps, and its places without one. They have no position relative to each other.
    pub fn floors(&self) -> impl ExactSizeIterator<Item = Floor<'a>> + use<'a> {
        let settlement = *self;
        self.names.atlas().layout(self.id).floors().iter().map(move |floor| Floor { settlement, floor })
    }

    /// The paths within it.
    pub fn links(&self) -> impl Iterator<Item = Link> {
        let links = self.names.atlas().design(self.id).routes.links().iter();
        links.map(|link| Link { from: self.location(link.from), to: self.location(link.to), takes: length(link.takes) })
    }

    /// The paths from it to other settlements.
    pub fn roads(&self) -> impl Iterator<Item = Link> {
        self.names.atlas().settlement(self.id).roads.iter().map(|road| Link {
            from: self.location(road.from),
            to: Location::new(self.names.atlas(), road.to),
            takes: length(road.takes),
        })
    }

    /// One for each thing that begins on its ground, gates aside.
    pub fn starting_places(&self) -> impl Iterator<Item = Location> {
        let design = self.names.atlas().design(self.id);
        let grounded = design.natives.iter().zip(&design.seeds).filter(|(_, it)| matches!(it.origin, Origin::On(_)));
        grounded.map(|(native, _)| self.location(native.spot))
    }

    /// How many actors are in it or bound for it, the folded ones too.
    pub fn population(&self) -> usize {
        survey::population(self.names.realm, self.id)
    }

    /// Whether it is a path with a name, which is walked and where people can meet.
    pub fn is_road(&self) -> bool {
        self.names.atlas().is_road(self.id)
    }

    /// Whether it is dormant.
    pub fn is_dormant(&self) -> bool {
        self.names.realm.is_dormant(self.id)
    }

    fn grounded(&self) -> impl Iterator<Item = (Thing<'a>, loci_rules::Location)> {
        let names = self.names;
        survey::present_in(names.realm, self.id).filter_map(move |(id, state)| match state.place {
            Place::At(at) if !names.atlas().is_area(id) => Some((Thing { names, id, state }, at)),
            _ => None,
        })
    }

    /// The actors on its ground.
    pub fn actors(&self) -> impl Iterator<Item = (Thing<'a>, Sighting)> {
        let actors = self.grounded().map(|(thing, _)| thing).filter(Thing::is_actor);
        actors
            .filter_map(|it| Some((it, Sighting::new(self.names.atlas(), survey::sighting(self.names.realm, it.id)?))))
    }

    /// The other things on its ground.
    pub fn objects(&self) -> impl Iterator<Item = (Thing<'a>, Sighting)> {
        let objects = self.grounded().filter(|(thing, _)| !thing.is_actor());
        objects.map(|(thing, at)| (thing, Sighting::at(self.names.atlas(), at)))
    }

    /// Those on the roads to it.
    pub fn travellers(&self) -> impl Iterator<Item = (Thing<'a>, Sighting)> {
        let travellers = survey::bound_for(self.names.realm, self.id);
        travellers.filter_map(|(id, seen)| Some((Thing::new(self.names, id)?, Sighting::new(self.names.atlas(), seen))))
    }
}

/// A map of tiles, a set of anchors, or a place that has neither and is only a point.
#[derive(Clone, Copy, Debug)]
pub struct Floor<'a> {
    settlement: Settlement<'a>,
    pub(super) floor: &'a loci_lod::layout::Floor,
}

impl<'a> Floor<'a> {
    /// The area that declares it.
    pub fn area(&self) -> Area<'a> {
        self.settlement.area_at(self.floor.owner as usize)
    }

    /// That area and the rooms that are drawn on its map, in order of index.
    pub fn areas(&self) -> impl Iterator<Item = Area<'a>> {
        self.floor.areas.iter().map(|&area| self.settlement.area_at(area as usize))
    }

    /// Where its corner lies, or what its anchors are measured from, in tiles east and south of the game's own origin.
    /// `None` unless its area has an [`origin`](Area::origin), or it is of anchors in an area that has.
    pub fn origin(&self) -> Option<[f64; 2]> {
        let (world, area) = (self.settlement.names.realm.world(), self.area());
        let around = || world.origins.nearest(&world.atlas, area.id).filter(|_| !self.floor.anchors.is_empty());
        area.origin().or_else(|| around().map(|origin| super::area::on_the_ground(world, origin)))
    }

    /// For a map, its width and height.
    pub fn size(&self) -> Option<[u32; 2]> {
        (self.floor.tiled && self.floor.anchors.is_empty()).then(|| self.floor.grid.size())
    }

    /// For a map, each tile in reading order: its smallest area, and whether it can be stood on.
    pub fn tiles(&self) -> impl Iterator<Item = (Area<'a>, bool)> {
        let (Self { settlement, floor }, [width, height]) = (*self, self.size().unwrap_or_default());
        let layout = settlement.names.atlas().layout(settlement.id);
        (0..width * height).map(Tile).map(move |tile| {
            (settlement.area_at(layout.area_at(floor.spot(tile)) as usize), floor.grid.region(tile) != NO_REGION)
        })
    }

    /// For each fence between two tiles, the corners that it joins.
    pub fn fences(&self) -> impl Iterator<Item = [[u32; 2]; 2]> {
        let ends = |Fence { tile: [x, y], axis }| [[x, y], if axis == 0 { [x, y + 1] } else { [x + 1, y] }];
        self.floor.grid.fences().map(ends)
    }

    /// Its anchors, with their names.
    pub fn anchors(&self) -> impl Iterator<Item = (&'a str, Location)> {
        self.floor.anchor_spots().map(|(spot, anchor)| (anchor.name.as_str(), self.settlement.location(spot)))
    }
}
