//! Passing on a change to those whom it concerns: watchers, hearers, and actors that were moved or removed.

use loci_genii::{Act, Learned, Op, Surroundings};
use loci_rules::{Fact, Key, ThingId, Time};
use smallvec::SmallVec;

use crate::claims::Claim;
use crate::effects::{Aftermath, Noise};
use crate::events::EventKind;
use crate::executor::Workspace;
use crate::reins::Withdrawal;
use crate::senses::Senses;
use crate::shard::{Run, Shard};
use crate::travel::Party;
use crate::truth::Truth;

impl Shard {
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
        for fact in aftermath.changed.drain(..) {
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
            if !is_common && !is_actor {
                self.show_bystanders(run, now, source, fact);
            }
            self.alert(run, now, source, fact.thing(), Some(fact), |senses| {
                is_common || senses.perceived(fact.thing()).is_some()
            });
        }
        for (thing, place) in aftermath.vacated.drain(..) {
            self.alert(run, now, source, thing, None, |senses| senses.in_view(thing, place));
        }
        for fact in aftermath.freed.drain(..) {
            self.alert(run, now, source, fact.thing(), Some(fact), |_| true);
        }
    }

    /// Whoever sees an object change remembers it, and looks over its plan at its next turn.
    #[inline]
    fn show_bystanders(&mut self, Run { world, seed, bulletin }: Run, now: Time, source: ThingId, fact: Fact) {
        let Party { things, actors } = &mut self.present;
        let (Some(state), Some(at)) = (things.state(fact.thing()), things.location(fact.thing())) else { return };
        if world.rules.kind(state.kind).hides(fact.key()) {
            return;
        }
        let layout = world.atlas.layout(self.id);
        let room = layout.area_at(at.spot);
        let areas = if self.expansion.on_map(layout, at.spot) { &layout.floor_at(at.spot).areas[..] } else { &[room] };
        let bystanders = areas.iter().flat_map(|&area| things.occupants(ThingId::new(self.id, area as usize)));
        for &id in bystanders.filter(|&&id| id != source) {
            let truth = Truth {
                world,
                things,
                claims: &self.claims,
                specialists: &self.specialists,
                actor: id,
                now,
                seed,
                bulletin,
            };
            if let Some(actor) = actors.get_mut(id)
                && let Some(senses) = Senses::new(truth, &self.expansion, actor.facing)
                && senses.perceived(fact.thing()).is_some()
                && let Some(learned) = actor.mind.memory.learn(&senses.view(), fact, state)
            {
                self.chronicle.learn(now, id, learned);
                actor.cursor.unsettle();
            }
        }
    }

    /// Whoever hears an interaction learns where its actor is and what it changed, except what is hidden.
    fn carry(&mut self, Run { world, seed, bulletin }: Run, now: Time, noise: &Noise) {
        let Party { things, actors } = &mut self.present;
        for id in actors.ids().into_iter().filter(|&id| id != noise.source) {
            let (truth, Some(actor)) = (
                Truth {
                    world,
                    things,
                    claims: &self.claims,
                    specialists: &self.specialists,
                    actor: id,
                    now,
                    seed,
                    bulletin,
                },
                actors.get_mut(id),
            ) else {
                continue;
            };
            let Some(senses) = Senses::new(truth, &self.expansion, actor.facing)
                .filter(|senses| senses.hears(noise.source, noise.at, noise.tiles))
            else {
                continue;
            };
            for &fact in
                [Fact::new(noise.source, Key::Place)].iter().chain(&noise.changed).filter(|fact| fact.thing() != id)
            {
                let state = things.state(fact.thing()).filter(|state| !world.rules.kind(state.kind).hides(fact.key()));
                if let Some(learned) = state.and_then(|state| actor.mind.memory.learn(&senses.view(), fact, state)) {
                    self.chronicle.learn(now, id, learned);
                    actor.mind.genius.notice(fact, now);
                    actor.cursor.unsettle();
                    self.agenda.nudge(actor, now);
                }
            }
        }
    }

    /// Tells a thing's watchers of a change to one of its facts, or with none, that it has left its place.
    #[inline]
    fn alert(
        &mut self,
        Run { world, seed, bulletin }: Run,
        now: Time,
        source: ThingId,
        thing: ThingId,
        fact: Option<Fact>,
        shows: impl Fn(&Senses) -> bool,
    ) {
        let Party { things, actors } = &mut self.present;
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
        for &(fact, id) in concerned.filter(|&&(_, id)| id != source) {
            let Some(actor) = actors.get_mut(id).filter(|actor| !actor.mind.genius.goals.watches_on(fact).is_empty())
            else {
                stale.push((fact, id));
                continue;
            };
            let truth = Truth {
                world,
                things,
                claims: &self.claims,
                specialists: &self.specialists,
                actor: id,
                now,
                seed,
                bulletin,
            };
            if Senses::new(truth, &self.expansion, actor.facing).is_some_and(|senses| shows(&senses))
                && actor.mind.genius.notice(fact, now)
            {
                self.agenda.nudge(actor, now);
            }
        }
        if !stale.is_empty() {
            things.watchers_mut(thing).retain(|entry| stale.binary_search(entry).is_err());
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
