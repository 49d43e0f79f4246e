//! How a notable event becomes known: to those who are there, and then from one to another as they talk.

use loci_genii::Message;
use loci_rules::rumours::{Rumour, Tale};
use loci_rules::{Changes, Dice, Fact, Facts, Key, Lasting, Rulebook, ThingId};

use super::witnesses;
use crate::access::ShardMut;
use crate::effects::{self, Deferred, Gossip, Incident};
use crate::events::{EventKind, Rule};
use crate::state::{Context, rumours_in};

/// How often reactions may lead to further events and talk within one instant. Only rules that go round come near it.
const ECHOES_MAX: u8 = 8;

pub fn spread(shard: &mut ShardMut, gossip: Gossip) {
    match gossip {
        Gossip::Event(incident, echoes @ ..ECHOES_MAX) => witness(shard, &incident, echoes),
        Gossip::Talk(pair, echoes @ ..ECHOES_MAX) => talk(shard, pair, echoes),
        _ => {}
    }
}

/// Whether an actor is here and living this day, as a dormant settlement's residents are not.
fn is_awake(shard: &ShardMut, id: ThingId) -> bool {
    shard.actors.get(id).is_some_and(|actor| actor.asleep.is_none())
}

fn witness(shard: &mut ShardMut, incident: &Incident, echoes: u8) {
    let (tale, area) = (&incident.tale, shard.cx.world.atlas.area_at(incident.tale.at));
    for id in witnesses::witnesses(shard, incident) {
        let rumour = Rumour::new(tale.clone(), ThingId::NONE, (tale.time, area), 0);
        learn_of(shard, id, rumour, echoes);
    }
}

fn talk(shard: &mut ShardMut, [one, other]: [ThingId; 2], echoes: u8) {
    let Context { world, seed, now, .. } = shard.cx;
    let Some(area) = shard.state.things.location(one).map(|at| world.atlas.area_at(at)) else { return };
    let other = other.some().or_else(|| {
        let others: Vec<ThingId> =
            shard.state.things.occupants(area).iter().copied().filter(|&id| id != one && is_awake(shard, id)).collect();
        let dice = world.atlas.dice(one, seed).with(Dice::named("talk").0).with(now.0 as u64);
        others.get(dice.below(others.len().max(1) as u64) as usize).copied()
    });
    let Some(other) = other.filter(|&other| other != one && is_awake(shard, one) && is_awake(shard, other)) else {
        return;
    };
    // Each chooses what to say before hearing the other.
    let said = [(one, other), (other, one)].map(|(teller, listener)| {
        let news = news_for(shard, &world.rules, teller, listener)?;
        Some((listener, Rumour::new(news.tale.clone(), teller, (now, area), news.hops().saturating_add(1))))
    });
    said.into_iter().flatten().for_each(|(listener, rumour)| learn_of(shard, listener, rumour, echoes));
}

/// Of what is fresh, new to the listener and no shame to the teller, that which will be remembered the longest.
fn news_for<'a>(shard: &'a ShardMut, rules: &Rulebook, teller: ThingId, listener: ThingId) -> Option<&'a Rumour> {
    let [told, known] = [teller, listener].map(|id| rumours_in(&shard.state.memories.pasts, id));
    let is_news = |Rumour { tale, .. }: &&Rumour| {
        let notable = rules.notable(tale.notable);
        shard.cx.now - tale.time < notable.fresh.min(notable.lasts)
            && tale.weight_on(rules, teller) >= 0.0
            && known.iter().all(|own| own.tale != *tale)
    };
    told.iter().filter(is_news).max_by_key(|rumour| rumour.tale.forgotten_at(rules))
}

fn learn_of(shard: &mut ShardMut, id: ThingId, rumour: Rumour, echoes: u8) {
    let Context { world, now, .. } = shard.cx;
    let (rules, Rumour { tale, source, .. }) = (&world.rules, rumour.clone());
    let known = &mut shard.state.memories.pasts.get_or_insert_with(id, Box::default).rumours;
    if known.iter().any(|own| own.tale == tale && tale.forgotten_at(rules) > now) {
        return;
    }
    let mut forgotten: Vec<_> = known.iter().filter(|own| own.tale.forgotten_at(rules) <= now).cloned().collect();
    known.retain(|own| own.tale.forgotten_at(rules) > now);
    known.refit(1);
    known.push(rumour);
    if known.len() > rules.retention.tales
        && let Some(faintest) = (0..known.len()).min_by_key(|&nth| known[nth].tale.forgotten_at(rules))
    {
        forgotten.push(known.remove(faintest));
    }
    known.refit(0);
    let is_kept = known.last().is_some_and(|latest| latest.tale == tale);
    forgotten.iter().for_each(|old| forget_places(shard, id, &old.tale));
    if !is_kept {
        return;
    }
    shard.log.emit(now, || EventKind::Heard { actor: id, tale: tale.clone(), source });
    take_as_read(shard, id, &tale);
    shard.buffer.changed.push(Fact::new(id, Key::Place));

    let (with, mut changes) = (tale.bindings(id, source), Changes::new());
    for (when, effects) in &rules.notable(tale.notable).reactions {
        let (truth, first) = (shard.truth(id), shard.buffer.deferred.len());
        let Some(at) = truth.location(id).filter(|_| when.as_ref().is_none_or(|when| when.holds(&truth, &with))) else {
            continue;
        };
        let left_out =
            effects::resolve_what_can_be(shard.cx, &shard.state.ledger, &truth, effects, &with, &mut changes);
        shard.log.leave_out(now, id, Rule::Notable(tale.notable), left_out);
        shard.apply(&changes, id, at);
        for item in &mut shard.buffer.deferred[first..] {
            if let Deferred::Gossip(Gossip::Event(_, own) | Gossip::Talk(_, own)) = item {
                *own = echoes + 1;
            }
        }
    }
}

/// A tale says where things were, and so may be the best that its hearer has to go by.
fn take_as_read(shard: &mut ShardMut, id: ThingId, tale: &Tale) {
    let Context { world, now, .. } = shard.cx;
    let Some(actor) = shard.actors.get_mut(id) else { return };
    for (thing, place) in tale.placed().filter(|&(thing, _)| thing != id) {
        let (fact, memory) = (Fact::new(thing, Key::Place), actor.mind.memory_mut());
        let moves = world.rules.kind(shard.state.things.kind_of(world, thing)).moves;
        if moves && memory.notes.get(fact).is_none_or(|note| note.seen < tale.time) {
            // For a stranger the tale itself serves as the note.
            if thing.home() == id.home() {
                memory.write(fact, place.to_bits(), tale.time)
            } else {
                memory.forget(fact)
            }
            actor.mind.tell(Message::Changed(fact), now);
            actor.cursor.unsettle();
        }
    }
}

/// What a tale alone had told of strangers goes with it, or an actor's beliefs would grow with the world.
fn forget_places(shard: &mut ShardMut, id: ThingId, tale: &Tale) {
    let Some(actor) = shard.actors.get_mut(id) else { return };
    for (thing, _) in tale.placed().filter(|&(thing, _)| thing.home() != id.home()) {
        let (fact, memory) = (Fact::new(thing, Key::Place), actor.mind.memory_mut());
        if memory.notes.get(fact).is_none_or(|note| note.seen <= tale.time) {
            memory.forget(fact);
            actor.mind.tell(Message::Changed(fact), shard.cx.now);
            actor.cursor.unsettle();
        }
    }
}
