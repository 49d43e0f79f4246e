//! Travellers. From the moment that one leaves, the destination's inbox owns it and all that it carries.

use loci_genii::beliefs::census;
use loci_lod::Blueprint;
use loci_rules::{Duration, Fact, Key, Location, Place, SettlementId, ThingId, Time};

use crate::actors::Actors;
use crate::effects::{Aftermath, clear_refs};
use crate::events::EventKind;
use crate::executor::Workspace;
use crate::shard::{Run, Shard};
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

    pub fn depart(
        &mut self,
        run @ Run { world, .. }: Run,
        now: Time,
        id: ThingId,
        to: Location,
        takes: Duration,
        aftermath: &mut Aftermath,
    ) {
        let Some(from) = self.present.things.location(id) else { return };
        let mut party = self.send_off(run, now, id, aftermath);
        party.things.set_place(world, id, Place::At(to));
        let stamp = Stamp { arrives: now + takes, sender: self.id, sequence: self.departures };
        self.departures += 1;
        self.outbox.push(Traveller { id, stamp, departed: now, from, to, party });
        self.chronicle.emit(now, || EventKind::Departed {
            actor: id,
            from: world.atlas.area_at(from),
            to: world.atlas.area_at(to),
        });
    }

    /// Takes a thing out of the settlement, with all that it holds.
    pub fn send_off(
        &mut self,
        run @ Run { world, .. }: Run,
        now: Time,
        root: ThingId,
        aftermath: &mut Aftermath,
    ) -> Party {
        for thing in self.present.things.with_contents(root) {
            self.take_leave(run, now, thing, aftermath);
            self.shed_members(run, now, thing, aftermath);
        }
        self.present.things.see_off(world, root);
        aftermath.vacated.push((root, self.present.things.place(root)));
        let party = self.present.split_off(world, root);
        party.actors.iter().for_each(|actor| self.claims.release(actor.id, |_| true, &mut aftermath.freed));
        party.things.visitors().iter().for_each(|&thing| self.miss(run, now, thing));
        party
    }

    pub fn welcome(&mut self, run: Run, now: Time, traveller: Traveller, work: &mut Workspace) {
        let Traveller { id, to, party, .. } = traveller;
        if party.actors.get(id).is_some() {
            self.chronicle.emit(now, || EventKind::Arrived { actor: id, area: run.world.atlas.area_at(to) });
        }
        self.admit(run, now, party, work);
    }

    pub fn admit(&mut self, run: Run, now: Time, mut party: Party, work: &mut Workspace) {
        if party.keeps_awake(run.world, self.id) {
            self.wake(run, now, work);
        }
        self.unfold_for(run, now, &party.things);
        let things = &self.present.things;
        clear_refs(
            run.world,
            &mut party.things,
            |referent| things.place(referent) == Place::Gone,
            &mut work.aftermath.changed,
        );
        work.aftermath.changed.extend(party.things.visitors().iter().map(|&id| Fact::new(id, Key::Place)));
        // Those who watch for any of a kind cannot have been watching these.
        work.aftermath.freed.push(census(self.id));
        for (id, thing) in party.things.entries() {
            self.specialists.review_site(&run.world.rules, id, Some(thing.state.kind), now);
        }
        for id in self.present.absorb(run.world, party) {
            let Some(position) = self.present.actors.position(id) else { continue };
            self.specialists.review_actor(&run.world.rules, id, now);
            self.present.actors[position].mind.genius.goals.stir_all(now);
            self.turn(run, now, position, work).look_around();
            self.register_watches(position);
            self.present.actors[position].asleep = self.slumber.filter(|_| id.home() == self.id).map(|_| now);
            self.agenda.nudge(&mut self.present.actors[position], now);
        }
        self.spread(run, now, ThingId::NONE, work);
    }
}
