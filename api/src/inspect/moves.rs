//! Walls and doors, for a game that moves its player and has no navigation of its own.

use loci_lod::Passage;
use loci_rules::{Geography, Location};

use crate::{Position, Thing};

/// One way for an actor to go from where it stands. A [report](crate::Command::report) or a
/// [teleport](crate::Command::teleport) takes it there.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// Where it leads.
    pub to: Position,
    /// That is in another area or room.
    pub leaves_area: bool,
    /// What stands in the way, in words.
    pub obstacle: Option<String>,
}

impl Move {
    /// To the tile beside it, by so much in x and y. `None` if there is no floor that way.
    pub fn step(actor: &Thing, offset: [i32; 2]) -> Option<Self> {
        let here = actor.names.realm.location_now(actor.id)?;
        let design = actor.names.atlas().design(here.settlement);
        let floor = design.layout.floor_at(here.spot);
        let mut beside = floor.grid.neighbours(floor.tile(here.spot)).map(|(tile, _)| floor.spot(tile));
        let spot = beside.find(|&spot| design.layout.offset(here.spot, spot) == Some(offset))?;
        let gate = design.natives.iter().position(|native| native.is_gate && native.spot == spot);
        Some(Self::new(actor, here, gate.map(|gate| Passage::Gate(gate as u32)), Location { spot, ..here }))
    }

    /// Along each path that starts there.
    pub fn exits(actor: &Thing) -> Vec<Self> {
        let Some(here) = actor.names.realm.location_now(actor.id) else { return Vec::new() };
        let paths = actor.names.atlas().paths(here.settlement).filter(|&(_, from, _)| from == here.spot);
        paths.map(|(passage, _, to)| Self::new(actor, here, Some(passage), to)).collect()
    }

    fn new(actor: &Thing, here: Location, passage: Option<Passage>, to: Location) -> Self {
        let (realm, world) = (actor.names.realm, actor.names.realm.world());
        let shut = passage.filter(|&passage| !world.is_open(realm, actor.id, here.settlement, passage));
        let obstacle = shut.and_then(|passage| world.toll(here.settlement, passage)).map(|(condition, owner)| {
            match world.atlas.is_area(owner) {
                true => format!("this way needs `{}`", condition.text),
                false => format!("{} is shut: it needs `{}`", world.atlas.name(owner), condition.text),
            }
        });
        let leaves_area = world.atlas.area_at(to) != world.atlas.area_at(here);
        Self { to: Position::new(world, to), leaves_area, obstacle }
    }
}
