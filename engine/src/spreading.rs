//! Passing on a change to those whom it concerns: watchers, hearers, and actors that were moved or removed.

use loci_genii::beliefs::census;
use loci_genii::{Act, Learned, Op, Surroundings};
use loci_lod::Blueprint;
use loci_rules::{Fact, Facts, Key, Place, Short, Spot, ThingId, Time};
use smallvec::SmallVec;

use crate::actors::Actor;
use crate::agenda::Agenda;
use crate::claims::Claim;
use crate::effects::{Aftermath, Noise};
use crate::events::{Chronicle, EventKind};
use crate::executor::Workspace;
use crate::reins::Withdrawal;
use crate::senses::Senses;
use crate::shard::{Run, Shard};
use crate::travel::Party;
use crate::truth::Truth;

/// An actor whom something may concern, as it stands at this very instant.
pub struct Bystander<'a> {
    pub senses: Senses<'a>,
    pub actor: &'a mut Actor,
    pub agenda: &'a mut Agenda,
    pub chronicle: &'a mut Chronicle,
}

impl Shard {
    /// One who is in the middle of a walk perceives from the tile that it has reached, though that has yet to land.
    #[inline]
    pub fn bystander<'a>(&'a mut self, run: Run<'a>, now: Time, id: ThingId) -> Option<Bystander<'a>> {
        let Self { present: Party { things, actors }, claims, specialists, expansion, agenda, chronicle, .. } = self;
        let Run { world, seed, bulletin } = run;
        let (actor, actors) = actors.position(id).map(|position| actors.single_out(position))?;
        let truth = Truth {
            actors,
            world,
            things,
            claims,
            specialists,
            expansion,
            decides_sight: false,
            actor: id,
            now,
            seed,
            bulletin,
        };
        let here = match things.place(id) {
            Place::At(at) => truth.walked(actor, at),
            _ => truth.location(id)?,
        };
        Some(Bystander { senses: Senses::new(truth)?.from(here.spot), actor, agenda, chronicle })
    }

    /// The actors who stand or walk on a spot's map.
    #[inline]
    pub fn occupants_of_map(&self, world: &Blueprint, spot: Spot) -> SmallVec<[ThingId; 16]> {
        let areas = world.atlas.layout(self.id).floor_at(spot).areas.iter();
        areas.flat_map(|&area| self.present.things.occupants(ThingId::new(self.id, area as usize))).copied().short()
    }

    /// Gives an actor that is walking a turn on its next tile, as it would have in detail, to work out its halts anew.
    #[inline]
    pub fn halt_at_next_tile(&mut self, Run { world, .. }: Run, now: Time, id: ThingId) {
        let Party { things, actors } = &mut self.present;
        let Some(actor) = actors.get_mut(id).filter(|actor| actor.is_walking()) else { return };
        let (speed, origin) = (world.rules.kind(things.kind_of(world, id)).tiles_a_second, actor.cursor.origin);
        let ahead = actor.cursor.tiles_ahead(world.atlas.layout(self.id), origin, speed);
        if let Some(&(_, time)) = ahead.iter().find(|&&(_, time)| time >= now) {
            self.agenda.set(actor, actor.alarm.min(time));
        }
    }

    /// Passes on what has just changed. `source` is the actor that did it, who knows already.
    #[inline]
    pub fn spread(&mut self, run: Run, now: Time, source: ThingId, work: &mut Workspace) {
        let (aftermath, mut source) = (&mut work.aftermath, source);
        while !aftermath.is_empty() {
            self.pass_on(run, now, std::mem::replace(&mut source, ThingId::NONE), aftermath);
            if !aftermath.affairs.is_empty() {
                self.attend(run, now, aftermath);
            }
        }
    }

    #[inline]
    fn pass_on(&mut self, run: Run, now: Time, source: ThingId, aftermath: &mut Aftermath) {
        let world = run.world;
        for id in aftermath.displaced.drain(..) {
            self.unseat(id, now);
            if let Some(actor) = self.present.actors.get_mut(id).filter(|_| id != source) {
                actor.withdraw_ticket(Withdrawal::ChangedMind, now, &mut self.chronicle);
                actor.cursor.clear();
                self.claims.release(id, Claim::is_for_an_op, &mut aftermath.freed);
                self.agenda.nudge(actor, now);
            }
        }
        while let Some((id, was)) = (!aftermath.removed.is_empty()).then(|| aftermath.removed.remove(0)) {
            self.retire(run, now, id, &was, aftermath);
            self.chronicle.emit(now, || EventKind::Removed(id));
            self.miss(run, now, id);
            self.unsettle_plans_on(id, now);
        }
        aftermath.noises.drain(..).for_each(|noise| self.carry(run, now, &noise));
        let mut shown = 0;
        for (nth, &fact) in aftermath.changed.iter().enumerate() {
            if let Key::Prop(prop) = fact.key()
                && let Some(skill) = world.rules.prop(prop).skill
                && self
                    .present
                    .things
                    .state(fact.thing())
                    .is_some_and(|state| state.reading(&world.rules, prop).value > 0.0)
            {
                self.chronicle.learn(now, fact.thing(), Learned::NewInteraction(skill));
            }
            let is_actor = self.present.things.is_actor(world, fact.thing());
            if is_actor
                && fact.thing() != source
                && let Some(actor) = self.present.actors.get_mut(fact.thing())
            {
                actor.mind.genius.notice(fact, now);
                actor.mind.genius.stack.urgency = 0.0;
                self.agenda.nudge(actor, now);
            }
            self.specialists.notice(fact, now);
            let is_common = world.rules.kind(self.present.things.kind_of(world, fact.thing())).publishes(fact.key());
            if !is_common && !is_actor && nth >= shown {
                // Those who see a thing see all that has changed of it.
                let together = aftermath.changed[nth..].iter().take_while(|other| other.thing() == fact.thing());
                shown = nth + together.count();
                self.show_bystanders(run, now, source, &aftermath.changed[nth..shown]);
            }
            self.alert(run, now, source, fact.thing(), Some(fact), |senses| {
                is_common || senses.perceived(fact.thing()).is_some()
            });
        }
        aftermath.changed.clear();
        for (thing, place) in aftermath.vacated.drain(..) {
            self.alert(run, now, source, thing, None, |senses| senses.in_view(thing, place));
        }
        for fact in aftermath.freed.drain(..) {
            if fact == census(self.id) {
                self.specialists.notice(fact, now);
            }
            self.alert(run, now, source, fact.thing(), Some(fact), |_| true);
        }
    }

    /// Whoever sees an object change remembers it, and looks over its plan at its next turn.
    #[inline]
    fn show_bystanders(&mut self, run @ Run { world, .. }: Run, now: Time, source: ThingId, facts: &[Fact]) {
        let (things, thing) = (&self.present.things, facts[0].thing());
        let (Some(state), Some(at)) = (things.state(thing), things.location(thing)) else { return };
        let kind = world.rules.kind(state.kind);
        let showing = facts.iter().filter(|fact| !kind.hides(fact.key()) && !kind.publishes(fact.key()));
        if showing.clone().next().is_none() {
            return;
        }
        for id in self.occupants_of_map(world, at.spot).into_iter().filter(|&id| id != source) {
            let Some(Bystander { senses, actor, chronicle, .. }) = self.bystander(run, now, id) else { continue };
            if let Some(state) = senses.perceived(thing) {
                let view = senses.view();
                for learned in showing.clone().filter_map(|&fact| actor.mind.memory.learn(&view, fact, state)) {
                    chronicle.learn(now, id, learned);
                    actor.cursor.unsettle();
                }
            }
            if actor.is_walking() {
                self.halt_at_next_tile(run, now, id);
            }
        }
    }

    /// Whoever hears an interaction learns where its actor is and what it changed, except what is hidden.
    fn carry(&mut self, run @ Run { world, .. }: Run, now: Time, noise: &Noise) {
        for id in self.present.actors.ids().into_iter().filter(|&id| id != noise.source) {
            let hears = |it: &Bystander| it.senses.hears(noise.source, noise.at, noise.tiles);
            let Some(Bystander { senses, actor, agenda, chronicle }) = self.bystander(run, now, id).filter(hears)
            else {
                continue;
            };
            for &fact in
                [Fact::new(noise.source, Key::Place)].iter().chain(&noise.changed).filter(|fact| fact.thing() != id)
            {
                let state = senses.truth().things.state(fact.thing());
                let state = state.filter(|state| !world.rules.kind(state.kind).hides(fact.key()));
                if let Some(learned) = state.and_then(|state| actor.mind.memory.learn(&senses.view(), fact, state)) {
                    chronicle.learn(now, id, learned);
                    actor.mind.genius.notice(fact, now);
                    actor.cursor.unsettle();
                    agenda.nudge(actor, now);
                }
            }
        }
    }

    /// Tells a thing's watchers of a change to one of its facts, or with none, that it has left its place.
    #[inline]
    fn alert(
        &mut self,
        run: Run,
        now: Time,
        source: ThingId,
        thing: ThingId,
        fact: Option<Fact>,
        shows: impl Fn(&Senses) -> bool,
    ) {
        let things = &self.present.things;
        let watchers = things.watchers(thing);
        if watchers.is_empty() {
            return;
        }
        // A thing that is no longer here takes all its facts with it.
        let (lost, changed) =
            (fact.is_none() && things.state(thing).is_none(), fact.unwrap_or(Fact::new(thing, Key::Place)));
        let concerned = watchers[watchers.partition_point(|&(fact, _)| fact < changed)..]
            .iter()
            .take_while(|&&(fact, _)| lost || fact == changed);
        let mut stale = SmallVec::<[_; 4]>::new();
        for (fact, id) in concerned.copied().filter(|&(_, id)| id != source).short::<[_; 8]>() {
            if self.present.actors.get(id).is_none_or(|actor| actor.mind.genius.goals.watches_on(fact).is_empty()) {
                stale.push((fact, id));
            } else if let Some(Bystander { senses, actor, agenda, .. }) = self.bystander(run, now, id)
                && shows(&senses)
                && actor.mind.genius.notice(fact, now)
            {
                agenda.nudge(actor, now);
            }
        }
        if !stale.is_empty() {
            self.present.things.watchers_mut(thing).retain(|entry| stale.binary_search(entry).is_err());
        }
    }

    /// Has every actor whose plan or claims involve a thing look over its plan at once.
    pub fn unsettle_plans_on(&mut self, thing: ThingId, now: Time) {
        for id in self.present.actors.ids() {
            let Some(actor) = self.present.actors.get_mut(id) else { continue };
            let takes_part = |op: &Op| matches!(&op.act, Act::Do { cast, .. } if id == thing || cast.contains(&thing));
            if actor.cursor.rest().iter().any(takes_part) || self.claims.of(id).iter().any(|claim| claim.thing == thing)
            {
                actor.cursor.unsettle();
                self.agenda.nudge(actor, now);
            }
        }
    }
}
