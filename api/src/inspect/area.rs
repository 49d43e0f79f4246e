//! The tree of areas, with the membrane that runs through it.

use loci_engine::query::{places, survey};
use loci_lod::Blueprint;
use loci_rules::{Geography, ThingId};

use super::{Kind, Settlement};
use crate::names::Names;
use crate::{Error, Id, Ref, Simulation, Thing};

/// An area. Unlike a [`Thing`], it can be read without filling in a dormant settlement's things, which takes memory.
#[derive(Clone, Copy, Debug)]
pub struct Area<'a> {
    pub(super) names: Names<'a>,
    pub(super) id: ThingId,
}

impl<'a> Area<'a> {
    /// The area with a name or an id.
    pub fn find(simulation: &'a Simulation, area: impl Into<Ref>) -> Result<Self, Error> {
        Ok(Self { names: simulation.names(), id: simulation.names().area(&area.into())? })
    }

    /// Those that are in no other, in the declared order.
    pub fn outermost(simulation: &'a Simulation) -> Vec<Self> {
        let names = simulation.names();
        names.atlas().children(None).into_iter().map(|id| Self { names, id }).collect()
    }

    /// The one that it is directly in.
    pub fn parent(&self) -> Option<Self> {
        self.names.atlas().parent(self.id).map(|id| Self { id, ..*self })
    }

    /// Those that are directly in it, in the declared order.
    pub fn children(&self) -> Vec<Self> {
        self.names.atlas().children(Some(self.id)).into_iter().map(|id| Self { id, ..*self }).collect()
    }

    /// Its id.
    pub fn id(&self) -> Id {
        self.names.id(self.id)
    }

    /// Its position among its settlement's [`areas`](Settlement::areas).
    pub fn index(&self) -> usize {
        self.id.local()
    }

    /// Its full name.
    pub fn name(&self) -> String {
        self.names.atlas().name(self.id)
    }

    /// Its kind.
    pub fn kind(&self) -> Kind<'a> {
        Kind { rules: &self.names.realm.world().rules, id: self.names.atlas().kind_of(self.id) }
    }

    /// Where it lies, in tiles east and south of the game's own origin. `None` unless it has an `origin` of its own.
    pub fn origin(&self) -> Option<[f64; 2]> {
        let world = self.names.realm.world();
        let frame = world.origins.own(self.id).filter(|_| !world.atlas.declaration(self.id).is_road)?;
        Some(on_the_ground(world, frame.origin))
    }

    /// Whether another area is this one or is in it, however deep.
    pub fn contains(&self, other: Area) -> bool {
        self.id == other.id || self.names.atlas().area_encloses(self.id, other.id)
    }

    /// The settlement that it belongs to.
    pub fn settlement(&self) -> Settlement<'a> {
        Settlement { names: self.names, id: self.id.home() }
    }

    /// That one, and any others that have an area in it, in order.
    pub fn settlements(&self) -> Vec<Settlement<'a>> {
        let mut homes: Vec<_> = self.names.atlas().roots_within(self.id).into_iter().map(ThingId::home).collect();
        homes.sort_unstable();
        homes.dedup();
        homes.into_iter().map(|id| Settlement { names: self.names, id }).collect()
    }

    /// Whether there are any such others.
    pub fn spans_settlements(&self) -> bool {
        !self.names.atlas().is_within_one_settlement(self.id)
    }

    /// Whether it lies above the membrane.
    pub fn is_expanded(&self) -> bool {
        self.names.realm.membrane().is_expanded(self.id)
    }

    /// The actors whose smallest area it is: those on the ground, and then those inside something, such as a boat.
    pub fn actors(&self) -> Vec<Thing<'a>> {
        let realm = self.names.realm;
        let actors = places::on_the_ground(realm, self.id)[0].iter().copied().chain(survey::riders(realm, self.id));
        actors.filter_map(|actor| Thing::new(self.names, actor)).collect()
    }
}

pub(super) fn on_the_ground(world: &Blueprint, point: [f64; 3]) -> [f64; 2] {
    let [east, _, south] = world.origins.space.to_tiles(point);
    [east, south]
}
