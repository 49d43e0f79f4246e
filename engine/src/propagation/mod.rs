//! Passing on what has been applied to those whom it concerns: watchers, hearers, and actors that were moved or removed.

mod deferred;

use loci_genii::beliefs::census;
use loci_genii::{Learned, Message, Surroundings};
use loci_rules::{Fact, Key, Short, ThingId};
use smallvec::SmallVec;

use crate::access::{Bystander, ShardMut};
use crate::effects::Noise;
use crate::events::{EventKind, Withdrawal};
use crate::lifecycle;
use crate::social::roles::members;
use crate::state::{Claim, Context};
use crate::truth::Senses;

/// `source` is the actor that did it, who knows already.
#[inline]
pub fn propagate(shard: &mut ShardMut, mut source: ThingId) {
    while !shard.buffer.is_empty() {
        pass_on(shard, std::mem::replace(&mut source, ThingId::NONE));
        if !shard.buffer.deferred.is_empty() {
            deferred::attend(shard);
        }
    }
}

#[inline]
fn pass_on(shard: &mut ShardMut, source: ThingId) {
    let Context { world, now, .. } = shard.cx;
    while let Some(id) = (!shard.buffer.displaced.is_empty()).then(|| shard.buffer.displaced.remove(0)) {
        members::unseat(shard, id);
        if let Some(actor) = shard.actors.get_mut(id).filter(|_| id != source) {
            actor.withdraw_ticket(Withdrawal::ChangedMind, now, shard.log);
            actor.cursor.clear();
            shard.state.claims.release(id, Claim::is_for_an_op, &mut shard.buffer.freed);
            shard.agenda.nudge(actor, now);
        }
    }
    while let Some((id, was)) = (!shard.buffer.removed.is_empty()).then(|| shard.buffer.removed.remove(0)) {
        lifecycle::retire(shard, id, &was);
        shard.log.emit(now, || EventKind::Removed(id));
        lifecycle::miss(shard, id);
        shard.unsettle_plans_on(id);
    }
    for noise in std::mem::take(&mut shard.buffer.noises) {
        carry(shard, &noise);
    }
    // Telling of these changes nothing further, so the list can be taken out, and put back for its room.
    let (mut changed, mut shown) = (std::mem::take(&mut shard.buffer.changed), 0);
    for (nth, &fact) in changed.iter().enumerate() {
        if let Key::Prop(prop) = fact.key()
            && let Some(skill) = world.rules.prop(prop).skill
            && shard.state.things.state(fact.thing()).is_some_and(|state| state.reading(&world.rules, prop).value > 0.0)
        {
            shard.log.learn(now, fact.thing(), Learned::NewInteraction(skill));
        }
        let is_actor = shard.state.things.is_actor(world, fact.thing());
        if is_actor
            && fact.thing() != source
            && let Some(actor) = shard.actors.get_mut(fact.thing())
        {
            shard.agenda.tell(actor, Message::Imposed(fact), now);
        }
        shard.state.specialists.notice(fact, now);
        let is_common = world.rules.kind(shard.state.things.kind_of(world, fact.thing())).publishes(fact.key());
        if !is_common && !is_actor && nth >= shown {
            // Those who see a thing see all that has changed of it.
            let together = changed[nth..].iter().take_while(|other| other.thing() == fact.thing());
            shown = nth + together.count();
            show_bystanders(shard, source, &changed[nth..shown]);
        }
        alert(shard, source, fact.thing(), Some(fact), |senses| is_common || senses.perceived(fact.thing()).is_some());
    }
    changed.clear();
    shard.buffer.changed = changed;
    for nth in 0..shard.buffer.vacated.len() {
        let (thing, place) = shard.buffer.vacated[nth];
        alert(shard, source, thing, None, |senses| senses.in_view(thing, place));
    }
    shard.buffer.vacated.clear();
    for nth in 0..shard.buffer.freed.len() {
        let fact = shard.buffer.freed[nth];
        if fact == census(shard.state.id) {
            shard.state.specialists.notice(fact, now);
        }
        alert(shard, source, fact.thing(), Some(fact), |_| true);
    }
    shard.buffer.freed.clear();
}

/// Whoever sees an object change remembers it, and looks over its plan at its next turn.
#[inline]
fn show_bystanders(shard: &mut ShardMut, source: ThingId, facts: &[Fact]) {
    let Context { world, now, .. } = shard.cx;
    let (things, thing) = (&shard.state.things, facts[0].thing());
    let (Some(state), Some(at)) = (things.state(thing), things.location(thing)) else { return };
    let kind = world.rules.kind(state.kind);
    let showing = facts.iter().filter(|fact| !kind.hides(fact.key()) && !kind.publishes(fact.key()));
    if showing.clone().next().is_none() {
        return;
    }
    for id in shard.state.occupants_of_map(world, at.spot).into_iter().filter(|&id| id != source) {
        let Some(Bystander { senses, actor, log, .. }) = shard.bystander(id) else { continue };
        if let Some(state) = senses.perceived(thing) {
            let view = senses.view();
            for learned in showing.clone().filter_map(|&fact| actor.mind.memory_mut().learn(&view, fact, state)) {
                log.learn(now, id, learned);
                actor.cursor.unsettle();
            }
        }
        if actor.is_walking() {
            shard.halt_at_next_tile(id);
        }
    }
}

/// Whoever hears an interaction learns where its actor is and what it changed, except what is hidden.
fn carry(shard: &mut ShardMut, noise: &Noise) {
    let Context { world, now, .. } = shard.cx;
    for id in shard.actors.ids().into_iter().filter(|&id| id != noise.source) {
        let hears = |it: &Bystander| it.senses.hears(noise.source, noise.at, noise.tiles);
        let Some(Bystander { senses, actor, agenda, log }) = shard.bystander(id).filter(hears) else {
            continue;
        };
        for &fact in
            [Fact::new(noise.source, Key::Place)].iter().chain(&noise.changed).filter(|fact| fact.thing() != id)
        {
            let state = senses.truth().state.things.state(fact.thing());
            let state = state.filter(|state| !world.rules.kind(state.kind).hides(fact.key()));
            if let Some(learned) = state.and_then(|state| actor.mind.memory_mut().learn(&senses.view(), fact, state)) {
                log.learn(now, id, learned);
                actor.mind.tell(Message::Changed(fact), now);
                actor.cursor.unsettle();
                agenda.nudge(actor, now);
            }
        }
    }
}

/// Tells a thing's watchers of a change to one of its facts, or with none, that it has left its place.
#[inline]
fn alert(shard: &mut ShardMut, source: ThingId, thing: ThingId, fact: Option<Fact>, shows: impl Fn(&Senses) -> bool) {
    let now = shard.cx.now;
    let things = &shard.state.things;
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
        if shard.actors.get(id).is_none_or(|actor| !actor.mind.status().watches(fact)) {
            stale.push((fact, id));
        } else if let Some(Bystander { senses, actor, agenda, .. }) = shard.bystander(id)
            && shows(&senses)
            && actor.mind.tell(Message::Changed(fact), now)
        {
            agenda.nudge(actor, now);
        }
    }
    if !stale.is_empty() {
        shard.state.things.watchers_mut(thing).retain(|entry| stale.binary_search(entry).is_err());
    }
}

/// After an actor's turn, notes whether it is a lookout, and where. The first on a map has its walkers go by tiles.
pub fn post_lookout(shard: &mut ShardMut, id: ThingId) {
    let Context { world, now, .. } = shard.cx;
    let (rules, things) = (&world.rules, &shard.state.things);
    let Some((actor, at)) = shard.actors.get(id).zip(things.location(id)) else { return };
    let is_watchful = rules.kind(things.kind_of(world, id)).watchful || actor.mind.status().is_watchful(rules, now);
    let floor = world.atlas.layout(shard.state.id).floor_at(at.spot);
    if shard.state.eyes.lookouts.post(id, (is_watchful && floor.tiled).then_some(floor.owner)) {
        shard.state.occupants_of_map(world, at.spot).into_iter().for_each(|other| shard.halt_at_next_tile(other));
    }
}
