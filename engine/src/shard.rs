//! A shard: one settlement's state, which one thread runs without locks.

use std::collections::BTreeMap;

use loci_genii::{Act, Mind, Op, Surroundings};
use loci_lod::Blueprint;
use loci_rules::ledger::Account;
use loci_rules::{Duration, Fact, Geography, Key, Ledger, Location, Place, SettlementId, ThingId, Time};
use smallvec::SmallVec;

use crate::actors::{Actor, Actors};
use crate::agenda::Agenda;
use crate::claims::{Claims, Term};
use crate::cursor::Expansion;
use crate::effects::{Aftermath, clear_refs};
use crate::events::{Chronicle, EventKind};
use crate::executor::{After, Turn, Workspace, stage};
use crate::senses::Senses;
use crate::things::{Thing, Things, Truth};
use crate::travel::{Party, Stamp, Traveller};

/// What all shards of one run share.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub world: &'a Blueprint,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub struct Shard {
    pub id: SettlementId,
    pub present: Party,
    pub claims: Claims,
    pub agenda: Agenda,
    pub ledger: Ledger,
    pub chronicle: Chronicle,
    pub expansion: Expansion,
    pub inbox: BTreeMap<Stamp, Traveller>,
    pub outbox: Vec<Traveller>,
    pub departures: u64,
}

impl Shard {
    /// With nothing in it yet.
    pub fn vacant(world: &Blueprint, id: SettlementId) -> Self {
        let actors = world.atlas.design(id).natives.iter().filter(|native| native.is_actor).count();
        Self {
            id,
            present: Party { things: Things::vacant(world, id), actors: Actors::with_capacity(actors) },
            claims: Claims::default(),
            agenda: Agenda::default(),

            ledger: Ledger::new(world.rules.goods.len()),
            chronicle: Chronicle::default(),
            expansion: Expansion::default(),
            inbox: BTreeMap::new(),
            outbox: Vec::new(),
            departures: 0,
        }
    }

    pub fn new(run: Run, id: SettlementId) -> Self {
        let mut shard = Self::vacant(run.world, id);
        let natives: Vec<_> =
            (0..run.world.atlas.design(id).natives.len()).map(|local| ThingId::new(id, local)).collect();
        shard.found(run, &natives, Time(0));
        shard
    }

    /// Brings natives into being as their world declares them.
    pub fn found(&mut self, Run { world, seed }: Run, natives: &[ThingId], now: Time) {
        self.present.things.insert_all(world, natives.iter().map(|&id| (id, Thing::first(world, id, seed))));
        for &id in natives {
            let declaration = world.atlas.declaration(id);
            declaration
                .goods
                .iter()
                .for_each(|&(good, start)| self.ledger.enter(good, Account { start, ..Account::default() }));
            if let Some(persona) = declaration.persona {
                self.agenda.nudge(self.present.actors.insert(Actor::new(id, Mind::new(&world.rules, persona))), now);
            }
        }
    }

    /// Nothing happens here before this.
    pub fn next_time(&self) -> Time {
        self.agenda.earliest().min(self.next_arrival())
    }

    fn next_arrival(&self) -> Time {
        self.inbox.first_key_value().map_or(Time::NEVER, |(stamp, _)| stamp.arrives)
    }

    /// Runs all that is due before `end`. At one instant, arrivals come before turns.
    pub fn run(&mut self, run: Run, end: Time, work: &mut Workspace) {
        loop {
            let arrival = self.next_arrival();
            while let Some((now, position)) = self.agenda.take(&mut self.present.actors, end.min(arrival)) {
                let id = self.present.actors[position].id;
                match self.turn(run, now, position, work).play() {
                    After::Wake(alarm) => self.agenda.set(&mut self.present.actors[position], alarm),
                    After::TakeRoad { to, takes } => self.depart(run.world, now, id, to, takes, &mut work.aftermath),
                    After::Removed => {}
                }
                self.spread(run, now, id, work);
            }
            let Some((_, traveller)) = (arrival < end).then(|| self.inbox.pop_first()).flatten() else { return };
            self.welcome(run, arrival, traveller, work);
        }
    }

    #[inline]
    fn turn<'a>(
        &'a mut self,
        Run { world, seed }: Run<'a>,
        now: Time,
        position: usize,
        work: &'a mut Workspace,
    ) -> Turn<'a> {
        let Self { id, present: Party { things, actors }, claims, ledger, chronicle, expansion, .. } = self;
        Turn {
            world,
            seed,
            now,
            settlement: *id,
            actor: &mut actors[position],
            things,
            claims,
            ledger,
            chronicle,
            expansion,
            work,
        }
    }

    fn depart(
        &mut self,
        world: &Blueprint,
        now: Time,
        id: ThingId,
        to: Location,
        takes: Duration,
        aftermath: &mut Aftermath,
    ) {
        let Some(from) = self.present.things.location(id) else { return };
        let mut party = self.send_off(world, id, aftermath);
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
    pub fn send_off(&mut self, world: &Blueprint, root: ThingId, aftermath: &mut Aftermath) -> Party {
        aftermath.vacated.push((root, self.present.things.place(root)));
        let party = self.present.split_off(world, root);
        party.actors.iter().for_each(|actor| self.claims.release(actor.id, |_| true, &mut aftermath.freed));
        party
    }

    pub fn welcome(&mut self, run: Run, now: Time, traveller: Traveller, work: &mut Workspace) {
        let Traveller { id, to, party, .. } = traveller;
        self.chronicle.emit(now, || EventKind::Arrived { actor: id, area: run.world.atlas.area_at(to) });
        self.admit(run, now, party, work);
    }

    pub fn admit(&mut self, run: Run, now: Time, mut party: Party, work: &mut Workspace) {
        let things = &self.present.things;
        clear_refs(
            run.world,
            &mut party.things,
            |referent| things.place(referent) == Place::Gone,
            &mut work.aftermath.changed,
        );
        work.aftermath.changed.extend(party.things.visitors().iter().map(|&id| Fact::new(id, Key::Place)));
        for id in self.present.absorb(run.world, party) {
            let Some(position) = self.present.actors.position(id) else { continue };
            self.turn(run, now, position, work).look_around();
            self.enlist(position);
            self.agenda.nudge(&mut self.present.actors[position], now);
        }
        self.spread(run, now, ThingId::NONE, work);
    }

    /// Registers all that an actor is watching.
    pub fn enlist(&mut self, position: usize) {
        let actor = &self.present.actors[position];
        actor
            .mind
            .genius
            .goals
            .watches
            .iter()
            .for_each(|watch| self.present.things.watch(watch.fact.thing(), actor.id));
    }

    /// Lands every step that fits before `now`, so that the state is as it would be in full detail.
    pub fn catch_up(&mut self, run: Run, now: Time, work: &mut Workspace) {
        for id in self.present.actors.ids() {
            let Some(position) = self.present.actors.position(id) else { continue };
            let mut turn = self.turn(run, now, position, work);
            if turn.actor.cursor.op().is_some() {
                let alarm = if turn.catch_up() { now } else { turn.alarm() };
                self.agenda.set(&mut self.present.actors[position], alarm);
                self.spread(run, now, id, work);
            }
        }
    }

    /// Refines and coarsens areas. Each round goes on from its cursor, and keeps its end time.
    pub fn reshape(&mut self, run: Run, now: Time, areas: &[(ThingId, bool)], work: &mut Workspace) {
        self.catch_up(run, now, work);
        let ids = self.present.actors.ids();
        let layout = run.world.atlas.layout(self.id);
        let positions: Vec<usize> = ids.iter().filter_map(|&id| self.present.actors.position(id)).collect();
        // Before the first turn there is nothing that an actor has seen and could lose.
        for &position in positions.iter().filter(|_| now > Time(0)) {
            self.turn(run, now, position, work).look_around();
        }
        areas.iter().for_each(|&(area, expanded)| self.expansion.set(layout, area.local(), expanded));
        for position in positions {
            let mut turn = self.turn(run, now, position, work);
            let review_at = turn.actor.mind.genius.goals.review_at.max(now);
            let busy = turn.actor.cursor.op().is_some() && turn.actor.alarm > now;
            let alarm = if busy { turn.alarm() } else { turn.actor.alarm.min(review_at) };
            self.agenda.set(&mut self.present.actors[position], alarm);
        }
        debug_assert!(self.is_sound(run.world));
    }

    /// Passes on what has just changed. `source` is the actor that did it, who knows already.
    #[inline]
    pub fn spread(&mut self, run: Run, now: Time, source: ThingId, work: &mut Workspace) {
        let world = run.world;
        let Workspace { aftermath, mind: scratch, .. } = work;
        for id in aftermath.displaced.drain(..).filter(|&id| id != source) {
            if let Some(actor) = self.present.actors.get_mut(id) {
                actor.cursor.clear();
                self.claims.release(id, |claim| claim.term != Term::Activity, &mut aftermath.freed);
                self.agenda.nudge(actor, now);
            }
        }
        for id in aftermath.removed.drain(..) {
            if let Some(mut actor) = self.present.actors.remove(id) {
                actor.mind.genius.abandon(&mut scratch.happenings);
                let here = Location { settlement: self.id, spot: actor.cursor.origin };
                for happening in scratch.happenings.drain(..) {
                    let stage = |site| stage(world, &self.present.things, &self.expansion, here, site);
                    self.chronicle.record(now, id, world.atlas.kind_of(id), happening, stage);
                }
                self.claims.release(id, |_| true, &mut aftermath.freed);
            }
            self.chronicle.emit(now, || EventKind::Removed(id));
            self.unsettle_plans_on(id, now);
        }
        for fact in aftermath.changed.drain(..) {
            if fact.thing() != source
                && world.atlas.is_actor(fact.thing())
                && let Some(actor) = self.present.actors.get_mut(fact.thing())
            {
                actor.mind.genius.notice(fact, now);
                self.agenda.nudge(actor, now);
            }
            self.alert(run, now, source, fact.thing(), Some(fact), |senses| senses.perceived(fact.thing()).is_some());
        }
        for (thing, place) in aftermath.vacated.drain(..) {
            self.alert(run, now, source, thing, None, |senses| senses.in_view(place));
        }
        for fact in aftermath.freed.drain(..) {
            self.alert(run, now, source, fact.thing(), Some(fact), |_| true);
        }
    }

    /// Tells a thing's watchers of a change to one of its facts, or with none, that it has left its place.
    #[inline]
    fn alert(
        &mut self,
        Run { world, seed }: Run,
        now: Time,
        source: ThingId,
        thing: ThingId,
        fact: Option<Fact>,
        shows: impl Fn(&Senses) -> bool,
    ) {
        let watchers: SmallVec<[ThingId; 8]> =
            self.present.things.watchers(thing).iter().copied().filter(|&watcher| watcher != source).collect();
        let Party { things, actors } = &mut self.present;
        for id in watchers {
            let watching = |actor: &&mut Actor| !actor.mind.genius.goals.watches_on(thing).is_empty();
            let Some(actor) = actors.get_mut(id).filter(watching) else {
                things.watchers_mut(thing).retain(|other| *other != id);
                continue;
            };
            let truth = Truth { world, things, claims: &self.claims, actor: id, now, seed };
            if !Senses::new(truth, &self.expansion).is_some_and(|senses| shows(&senses)) {
                continue;
            }
            // A thing that is no longer here takes all its facts with it.
            let lost = fact.is_none() && things.state(thing).is_none();
            let fact = fact.unwrap_or(Fact::new(thing, Key::Place));
            let watches = actor.mind.genius.goals.watches_on(thing).iter().map(|watch| watch.fact);
            let facts: SmallVec<[Fact; 4]> = watches.filter(|&other| lost || other == fact).collect();
            if facts.into_iter().fold(false, |matters, fact| actor.mind.genius.notice(fact, now) | matters) {
                self.agenda.nudge(actor, now);
            }
        }
    }

    /// Has every actor whose plan or claims involve a thing look over its plan at once.
    pub fn unsettle_plans_on(&mut self, thing: ThingId, now: Time) {
        for id in self.present.actors.ids() {
            let Some(actor) = self.present.actors.get_mut(id) else { continue };
            let takes_part = |op: &Op| matches!(&op.act, Act::Do { cast, .. } if id == thing || cast.contains(&thing));
            if actor.cursor.rest().iter().any(takes_part) || self.claims.of(id).iter().any(|claim| claim.thing == thing)
            {
                actor.cursor.recheck = actor.cursor.op().is_some();
                self.agenda.nudge(actor, now);
            }
        }
    }

    /// Whether each thing is in exactly one place here, and each claim has a living holder.
    pub fn is_sound(&self, world: &Blueprint) -> bool {
        let Party { things, actors } = &self.present;
        let placed = things.entries().all(|(id, thing)| match thing.state.place {
            Place::Gone => true,
            Place::In(holder) if !things.contents(holder).contains(&id) => false,
            _ => {
                things.location(id).is_some_and(|at| at.settlement == self.id)
                    && world.atlas.is_actor(id) == actors.position(id).is_some()
            }
        });
        placed && self.claims.all().iter().all(|claim| actors.position(claim.actor).is_some())
    }
}
