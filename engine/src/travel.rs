//! Travellers. From the moment that one leaves, the destination's inbox owns it and all that it carries.

use loci_lod::Blueprint;
use loci_rules::{Location, SettlementId, ThingId, Time};

use crate::actors::Actors;
use crate::shard::Shard;
use crate::things::Things;

/// Things together with the actors among them.
#[derive(Clone, Debug)]
pub struct Party {
    pub things: Things,
    pub actors: Actors,
}

impl Party {
    pub fn empty() -> Self {
        Self { things: Things::empty(), actors: Actors::default() }
    }

    /// Takes out a thing and all that it holds.
    pub fn split_off(&mut self, world: &Blueprint, root: ThingId) -> Self {
        let (mut party, ids) = (Self::empty(), self.things.with_contents(root));
        party.things.insert_all(world, ids.iter().filter_map(|&id| Some((id, self.things.take(world, id)?))));
        for mut actor in ids.into_iter().filter_map(|id| self.actors.remove(id)) {
            party.things.pasts.extend(self.things.pasts.remove_entry(&actor.id));
            (actor.alarm, actor.asleep) = (Time::NEVER, None);
            actor.cursor.clear();
            party.actors.insert(actor);
        }
        party
    }

    /// Takes in another party, and returns its actors.
    pub fn absorb(&mut self, world: &Blueprint, mut other: Self) -> Vec<ThingId> {
        self.things.insert_all(world, other.things.entries().map(|(id, thing)| (id, thing.clone())));
        self.things.pasts.append(&mut other.things.pasts);
        let actors = other.actors.ids();
        for actor in actors.iter().filter_map(|&id| other.actors.remove(id)) {
            self.actors.insert(actor);
        }
        actors
    }
}

/// An inbox is in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub arrives: Time,
    pub sender: SettlementId,
    pub sequence: u64,
}

#[derive(Clone, Debug)]
pub struct Traveller {
    pub id: ThingId,
    pub stamp: Stamp,
    pub departed: Time,
    pub from: Location,
    pub to: Location,
    /// The traveller's place in here is already `to`.
    pub party: Party,
}

impl Shard {
    /// Those on the way here, and those who are here.
    pub fn parties(&self) -> impl Iterator<Item = &Party> {
        self.inbox.values().map(|traveller| &traveller.party).chain([&self.present])
    }
}
