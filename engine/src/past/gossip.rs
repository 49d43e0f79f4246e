//! How a notable event becomes known: to those who are there, and then from one to another as they talk.

use std::sync::Arc;

use loci_lod::Blueprint;
use loci_rules::hearsay::{Rumour, Tale};
use loci_rules::{Changes, Dice, Fact, Key, Location, NotableId, Place, Rulebook, TextId, ThingId, Time, ValueType};

use super::witnesses::Incident;
use crate::effects::{self, Affair, Aftermath, Cause};
use crate::events::{Emission, EventKind};
use crate::shard::{Run, Shard};
use crate::things::Things;

/// How often reactions may lead to further events and talk within one instant. Only rules that go round come near it.
const ECHOES_MAX: u8 = 8;

/// Something that spreads news, and how many reactions have led to it.
#[derive(Debug)]
pub enum Word {
    Event(Incident, u8),
    /// With `NONE`, to somebody in the room.
    Talk([ThingId; 2], u8),
}

/// The notable event that an `emit` is, if any.
pub fn notable_of(rules: &Rulebook, what: TextId) -> Option<NotableId> {
    rules.notables.iter().position(|notable| notable.text == what).map(NotableId::at)
}

impl Word {
    /// The tale of an emission, if that is notable. `at` is where its doer is.
    pub fn of(world: &Blueprint, things: &Things, emission: &Emission, at: Location, time: Time) -> Option<Self> {
        let rules = &world.rules;
        let notable = notable_of(rules, emission.what)?;
        let value = |name| {
            let mut values =
                emission.values.iter().filter(|&&(own, value_type, _)| (own, value_type) == (name, ValueType::Thing));
            values.next().map(|&(.., value)| ThingId::from_value(value))
        };
        let parts = rules.notable(notable).parts.iter().enumerate().map(|(nth, part)| {
            let thing = value(part.text).unwrap_or(if nth == 0 { emission.actor } else { ThingId::NONE });
            // What lies in another room is not seen, though the event names it.
            let is_there = |there: Location| world.atlas.area_at(there) == world.atlas.area_at(at);
            (
                thing,
                thing
                    .some()
                    .filter(|&thing| things.location(thing).is_some_and(is_there))
                    .map_or(Place::Unknown, |it| things.place(it)),
            )
        });
        let tale = Arc::new(Tale { notable, time, at, parts: parts.collect() });
        let named = emission.values.iter().filter(|value| value.1 == ValueType::Thing);
        let mut sources = named.map(|value| ThingId::from_value(value.2)).filter(|&it| things.location(it) == Some(at));
        let source = emission.actor.some().or_else(|| sources.next()).unwrap_or(world.atlas.area_at(at));
        Some(Self::Event(Incident { tale, source, noise_tiles: 0 }, 0))
    }
}

impl Shard {
    pub fn pass_word(&mut self, run: Run, now: Time, word: Word, aftermath: &mut Aftermath) {
        match word {
            Word::Event(incident, echoes @ ..ECHOES_MAX) => self.witness(run, now, &incident, echoes, aftermath),
            Word::Talk(pair, echoes @ ..ECHOES_MAX) => self.talk(run, now, pair, echoes, aftermath),
            _ => {}
        }
    }

    /// Whether an actor is here and living this day, as a dormant settlement's residents are not.
    fn is_awake(&self, id: ThingId) -> bool {
        self.present.actors.get(id).is_some_and(|actor| actor.asleep.is_none())
    }

    fn awake_in(&self, area: ThingId) -> impl Iterator<Item = ThingId> {
        self.present.things.occupants(area).iter().copied().filter(|&id| self.is_awake(id))
    }

    fn witness(
        &mut self,
        run @ Run { world, .. }: Run,
        now: Time,
        incident: &Incident,
        echoes: u8,
        aftermath: &mut Aftermath,
    ) {
        let (tale, area) = (&incident.tale, world.atlas.area_at(incident.tale.at));
        for id in self.witnesses(run, now, incident) {
            let rumour = Rumour { tale: tale.clone(), source: ThingId::NONE, heard: tale.time, area, hops: 0 };
            self.learn_of(run, now, id, rumour, echoes, aftermath);
        }
    }

    fn talk(
        &mut self,
        run @ Run { world, seed, .. }: Run,
        now: Time,
        [one, other]: [ThingId; 2],
        echoes: u8,
        aftermath: &mut Aftermath,
    ) {
        let Some(area) = self.present.things.location(one).map(|at| world.atlas.area_at(at)) else { return };
        let other = other.some().or_else(|| {
            let others: Vec<ThingId> = self.awake_in(area).filter(|&id| id != one).collect();
            let dice = world.atlas.dice(one, seed).with(Dice::named("talk").0).with(now.0 as u64);
            others.get(dice.below(others.len().max(1) as u64) as usize).copied()
        });
        let Some(other) = other.filter(|&other| other != one && self.is_awake(one) && self.is_awake(other)) else {
            return;
        };
        // Each chooses what to say before hearing the other.
        let said = [(one, other), (other, one)].map(|(teller, listener)| {
            let Rumour { tale, hops, .. } = self.news_for(&world.rules, now, teller, listener)?.clone();
            Some((listener, Rumour { tale, source: teller, heard: now, area, hops: hops.saturating_add(1) }))
        });
        said.into_iter()
            .flatten()
            .for_each(|(listener, rumour)| self.learn_of(run, now, listener, rumour, echoes, aftermath));
    }

    /// Of what is fresh, new to the listener and no shame to the teller, that which will be remembered the longest.
    fn news_for(&self, rules: &Rulebook, now: Time, teller: ThingId, listener: ThingId) -> Option<&Rumour> {
        let [told, known] = [teller, listener].map(|id| self.present.things.rumours(id));
        let is_news = |Rumour { tale, .. }: &&Rumour| {
            let notable = rules.notable(tale.notable);
            now - tale.time < notable.fresh.min(notable.lasts)
                && tale.weight_on(rules, teller) >= 0.0
                && known.iter().all(|own| own.tale != *tale)
        };
        told.iter().filter(is_news).max_by_key(|rumour| rumour.tale.forgotten_at(rules))
    }

    fn learn_of(
        &mut self,
        run @ Run { world, seed, .. }: Run,
        now: Time,
        id: ThingId,
        rumour: Rumour,
        echoes: u8,
        aftermath: &mut Aftermath,
    ) {
        let (rules, Rumour { tale, source, .. }) = (&world.rules, rumour.clone());
        let known = &mut self.present.things.pasts.entry(id).or_default().rumours;
        known.retain(|own| own.tale.forgotten_at(rules) > now);
        if known.iter().any(|own| own.tale == tale) {
            return;
        }
        known.push(rumour);
        if known.len() > rules.retention.tales
            && let Some(faintest) = (0..known.len()).min_by_key(|&nth| known[nth].tale.forgotten_at(rules))
            && known.remove(faintest).tale == tale
        {
            return;
        }
        known.shrink_to_fit();
        self.chronicle.emit(now, || EventKind::Heard { actor: id, tale: tale.clone(), source });
        self.take_as_read(run, now, id, &tale);
        aftermath.changed.push(Fact::new(id, Key::Place));

        let (with, mut changes) = (tale.bindings(id, source), Changes::new());
        for (when, effects) in &rules.notable(tale.notable).reactions {
            let (truth, first) = (self.truth(run, now, id), aftermath.affairs.len());
            let Some(at) =
                self.present.things.location(id).filter(|_| when.as_ref().is_none_or(|when| when.holds(&truth, &with)))
            else {
                continue;
            };
            effects::resolve_what_can_be(world, &self.ledger, &truth, effects, &with, &mut changes);
            let cause = Cause { actor: id, at, time: now, seed, bulletin: run.bulletin };
            effects::apply(world, &mut self.present.things, &mut self.ledger, &changes, cause, aftermath);
            for affair in &mut aftermath.affairs[first..] {
                if let Affair::Word(Word::Event(_, own) | Word::Talk(_, own)) = affair {
                    *own = echoes + 1;
                }
            }
        }
    }

    /// A tale says where things were, and so may be the best that its hearer has to go by.
    fn take_as_read(&mut self, Run { world, .. }: Run, now: Time, id: ThingId, tale: &Tale) {
        let Some(actor) = self.present.actors.get_mut(id) else { return };
        for &(thing, place) in tale.parts.iter().filter(|&&(thing, place)| thing != id && place != Place::Unknown) {
            let (fact, memory) = (Fact::new(thing, Key::Place), &mut actor.mind.memory);
            let moves = world.rules.kind(self.present.things.kind_of(world, thing)).moves;
            if moves && memory.recall(fact).is_none_or(|note| note.seen < tale.time) {
                memory.write(fact, place.to_bits(), tale.time);
                actor.mind.genius.notice(fact, now);
                actor.cursor.unsettle();
            }
        }
    }
}
