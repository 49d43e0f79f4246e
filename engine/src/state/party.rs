//! Things together with the actors among them: all who are in a settlement, or one group on the road.

use loci_lod::Blueprint;
use loci_rules::rumours::Rumour;
use loci_rules::{SettlementId, ThingId};

use super::actors::Actors;
use super::social::memories::{Pasts, rumours_in};
use super::things::Things;

#[derive(Clone, Debug)]
pub struct Party {
    pub things: Things,
    pub actors: Actors,
    pub pasts: Pasts,
}

/// Either, for reading.
#[derive(Clone, Copy)]
pub struct PartyRef<'a> {
    pub things: &'a Things,
    pub actors: &'a Actors,
    pub pasts: &'a Pasts,
}

/// Either, for changing.
pub struct PartyMut<'a> {
    pub things: &'a mut Things,
    pub actors: &'a mut Actors,
    pub pasts: &'a mut Pasts,
}

impl Party {
    pub fn empty() -> Self {
        Self { things: Things::empty(), actors: Actors::default(), pasts: Pasts::default() }
    }

    pub fn by_ref(&self) -> PartyRef<'_> {
        PartyRef { things: &self.things, actors: &self.actors, pasts: &self.pasts }
    }

    pub fn by_mut(&mut self) -> PartyMut<'_> {
        PartyMut { things: &mut self.things, actors: &mut self.actors, pasts: &mut self.pasts }
    }
}

impl<'a> PartyRef<'a> {
    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.things, other.things)
    }

    pub fn rumours(self, knower: ThingId) -> &'a [Rumour] {
        rumours_in(self.pasts, knower)
    }

    /// Whether a settlement cannot be dormant with these in it: one is in the host's hand, or a visitor but no trader.
    pub fn keeps_awake(self, world: &Blueprint, settlement: SettlementId) -> bool {
        let is_stranger =
            |id: ThingId| id.home() != settlement && !world.rules.kind(self.things.kind_of(world, id)).trades;
        self.actors.iter().any(|actor| is_stranger(actor.id) || actor.is_in_hand(world, self.things))
    }
}

impl PartyMut<'_> {
    /// Takes out a thing and all that it holds.
    pub fn split_off(self, world: &Blueprint, root: ThingId) -> Party {
        let (mut party, ids) = (Party::empty(), self.things.with_contents(root));
        party.things.copy_ties(self.things, &ids);
        party.things.insert_all(world, ids.iter().filter_map(|&id| Some((id, self.things.take(world, id)?))));
        for mut actor in ids.into_iter().filter_map(|id| self.actors.remove(id)) {
            self.pasts.remove(&actor.id).into_iter().for_each(|past| party.pasts.insert(actor.id, past));
            actor.set_out();
            party.actors.insert(actor);
        }
        party
    }

    /// Takes in another party, and returns its actors.
    pub fn absorb(self, world: &Blueprint, mut other: Party) -> Vec<ThingId> {
        self.things.insert_all(world, other.things.entries().map(|(id, thing)| (id, thing.clone())));
        self.things.copy_ties(&other.things, other.things.visitors());
        self.pasts.append(other.pasts);
        let actors = other.actors.ids();
        for actor in actors.iter().filter_map(|&id| other.actors.remove(id)) {
            self.actors.insert(actor);
        }
        actors
    }
}
