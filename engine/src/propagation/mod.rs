//! Passing on what has been applied to those whom it concerns: watchers, hearers, and actors that were moved or removed.

mod deferred;

use loci_genii::beliefs::census;
use loci_genii::{Learned, Message, Surroundings};

use loci_lod::atlas::multitudes::MULTITUDE;
use loci_rules::{Dice, Fact, Key, KindId, Place, Short, ThingId};
use smallvec::SmallVec;

use crate::access::{Bystander, ShardMut};
use crate::effects::{ChangeBuffer, Noise};
use crate::events::{EventKind, Withdrawal};
use crate::lifecycle;
use crate::social::roles::members;
use crate::state::{Actor, Claim, Context, ShardState, Watching};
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
    let ChangeBuffer { displaced, removed, noises, .. } = &*shard.buffer;
    if displaced.is_empty() && removed.is_empty() && noises.is_empty() {
        tell_of_changes(shard, source)
    } else {
        pass_on_upheavals(shard, source)
    }
}

/// For changes among which something has been moved, removed or heard.
#[inline(never)]
fn pass_on_upheavals(shard: &mut ShardMut, source: ThingId) {
    let now = shard.cx.now;
    while let Some(id) = (!shard.buffer.displaced.is_empty()).then(|| shard.buffer.displaced.remove(0)) {
        members::unseat(shard, id);
        if let Some(actor) = shard.actors.get_mut(id).filter(|_| id != source) {
            actor.withdraw_ticket(Withdrawal::ChangedMind, now, shard.log);
            actor.cursor.clear();
            shard.state.claims.release(id, Claim::is_for_an_op, &mut shard.buffer.freed);
            shard.agenda.nudge(actor, now);
        }
    }
    let removed = std::mem::take(&mut shard.buffer.removed);
    for &(id, ref was) in &removed {
        lifecycle::retire(shard, id, was);
        shard.log.emit(now, || EventKind::Removed(id));
        lifecycle::miss(shard, id);
        shard.unsettle_plans_on(id);
    }
    std::mem::take(&mut shard.buffer.noises).iter().for_each(|noise| carry(shard, noise));
    tell_of_changes(shard, source);
    for (id, _) in removed {
        if shard.state.things.has_vanished(id) {
            lifecycle::let_go(shard, id);
        }
    }
}

#[inline(never)]
fn tell_of_changes(shard: &mut ShardMut, source: ThingId) {
    let Context { world, now, .. } = shard.cx;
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
        shard.state.plot_watches.notice(fact);
        let is_common = world.rules.kind(shard.state.things.kind_of(world, fact.thing())).publishes(fact.key());
        if !is_common && !is_actor && nth >= shown {
            // Those who see a thing see all that has changed of it.
            let together = changed[nth..].iter().take_while(|other| other.thing() == fact.thing());
            shown = nth + together.count();
            show_bystanders(shard, source, &changed[nth..shown]);
        }
        let shows = &|senses: &Senses| senses.perceived(fact.thing()).is_some();
        alert(shard, source, fact.thing(), Some(fact), if is_common { Audience::All } else { Audience::Those(shows) });
    }
    changed.clear();
    shard.buffer.changed = changed;
    for nth in 0..shard.buffer.vacated.len() {
        let (thing, place) = shard.buffer.vacated[nth];
        alert(shard, source, thing, None, Audience::Those(&|senses| senses.in_view(thing, place)));
    }
    shard.buffer.vacated.clear();
    for nth in 0..shard.buffer.freed.len() {
        let fact = shard.buffer.freed[nth];
        let is_census = fact == census(shard.state.id);
        if is_census {
            shard.state.specialists.notice(fact, now);
            shard.state.plot_watches.notice(fact);
        }
        alert(
            shard,
            source,
            fact.thing(),
            Some(fact),
            if is_census { Audience::All } else { Audience::Hindered { most: MULTITUDE } },
        );
    }
    shard.buffer.freed.clear();
    while let Some(site) = shard.buffer.opened.pop() {
        alert(shard, source, site, Some(Fact::new(site, Key::Place)), Audience::Hindered { most: usize::MAX });
    }
}

/// Whoever sees an object change remembers it, if it has reason to, and looks over its plan at its next turn.
#[inline(never)]
fn show_bystanders(shard: &mut ShardMut, source: ThingId, facts: &[Fact]) {
    let Context { world, seed, now, .. } = shard.cx;
    let (ShardState { things, eyes, .. }, thing) = (&*shard.state, facts[0].thing());
    let (Some(state), Some(at)) = (things.state(thing), things.location(thing)) else { return };
    let (of_kind, kind) = (state.kind, world.rules.kind(state.kind));
    let noted_by = |actor: &Actor, own_kind: KindId| {
        let interest = &actor.mind.interests(world, own_kind)[of_kind.index()];
        facts.iter().filter(move |fact| interest.takes_in(kind, fact.key()) && !kind.publishes(fact.key()))
    };
    let (floor, mut concerned) = (world.atlas.layout(at.settlement).floor_at(at.spot), SmallVec::<[_; 16]>::new());
    for &area in &floor.areas {
        let occupants = things.occupants(ThingId::new(at.settlement, area as usize));
        for &id in onlookers(occupants, || world.atlas.dice(thing, seed).with(now.0 as u64)).filter(|&&id| id != source)
        {
            let Some((body, actor)) = things.state(id).zip(shard.actors.get(id)) else { continue };
            if noted_by(actor, body.kind).next().is_none() {
                continue;
            }
            // Most who are on a large map stand too far off.
            let (own, is_plain) = (world.rules.kind(body.kind), eyes.sights.is_empty());
            let is_far = matches!(body.place, Place::At(here) if is_plain && own.sensors.is_none()
                && !floor.sees(here.spot, at.spot, own.sight_tiles.max(1), |_| false));
            if !is_far || actor.is_walking() {
                concerned.push(id);
            }
        }
    }
    for &id in &concerned {
        let Some(Bystander { senses, actor, log, .. }) = shard.bystander(id) else { continue };
        if let Some(state) = senses.perceived(thing) {
            let view = senses.view();
            let noted = noted_by(actor, view.body.kind);
            for learned in noted.filter_map(|&it| actor.mind.memory_mut().learn(&view, it, state)) {
                log.learn(now, id, learned);
                actor.cursor.unsettle();
            }
        }
        if actor.is_walking() {
            shard.halt_at_next_tile(id);
        }
    }
}

/// In a crowd only some happen to be looking. The rest notice when they next look about, or think of it.
#[inline]
fn onlookers(occupants: &[ThingId], dice: impl FnOnce() -> Dice) -> impl Iterator<Item = &ThingId> {
    let first = if occupants.len() > MULTITUDE { dice().below(occupants.len() as u64) as usize } else { 0 };
    occupants[first..].iter().chain(&occupants[..first]).take(MULTITUDE)
}

/// Whoever hears an interaction learns where its actor is and what it changed, except what is hidden.
#[inline(never)]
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
#[inline(always)]
fn alert(shard: &mut ShardMut, source: ThingId, thing: ThingId, fact: Option<Fact>, audience: Audience) {
    // Most things are watched by nobody, and most actors only by themselves.
    if shard.state.things.watchers(thing).iter().any(|it| it.watcher() != source) {
        alert_watchers(shard, source, thing, fact, audience);
    }
}

#[inline(never)]
fn alert_watchers(shard: &mut ShardMut, source: ThingId, thing: ThingId, fact: Option<Fact>, audience: Audience) {
    let (things, watchers) = (&shard.state.things, shard.state.things.watchers(thing));
    let mut concerned = SmallVec::<[_; 8]>::new();
    match fact {
        // A thing that is no longer here takes all its facts with it.
        None if things.state(thing).is_none() => concerned.extend_from_slice(watchers),
        _ => Watching::of_key(watchers, fact.map_or(Key::Place, Fact::key)).push_onto(&mut concerned),
    }
    let mut left = if let Audience::Hindered { most } = audience { most } else { usize::MAX };
    if concerned.len() > left {
        // The dice pick among the actors, since the list has stale entries that a resumed world would not.
        let Context { world, seed, now, .. } = shard.cx;
        let first = shard.actors.pick(world.atlas.dice(thing, seed).with(now.0 as u64));
        let passed = concerned.partition_point(|it| it.watcher() < first);
        concerned.rotate_left(passed);
    }
    for &watching in concerned.iter().filter(|it| it.watcher() != source) {
        left -= usize::from(tell_watcher(shard, thing, watching, audience));
        if left == 0 {
            return;
        }
    }
}

/// Which of its watchers a change concerns.
#[derive(Clone, Copy)]
enum Audience<'a> {
    All,
    /// Who can tell of it by their senses.
    Those(&'a dyn Fn(&Senses) -> bool),
    /// Those whom a claim or a want of places has kept from a goal, up to so many.
    Hindered {
        most: usize,
    },
}

/// True if that wakes it.
fn tell_watcher(shard: &mut ShardMut, thing: ThingId, watching: Watching, audience: Audience) -> bool {
    let (now, fact, id) = (shard.cx.now, Fact::new(thing, watching.key()), watching.watcher());
    let Some(position) = shard.actors.position(id).filter(|&it| shard.actors[it].mind.status().watches(fact)) else {
        shard.state.things.unwatch(thing, watching);
        return false;
    };
    let message = match audience {
        Audience::Those(shows) if !shard.bystander(id).is_some_and(|it| shows(&it.senses)) => return false,
        Audience::All | Audience::Those(_) => Message::Changed(fact),
        Audience::Hindered { .. } => Message::Freed(fact),
    };
    let wakes = shard.actors[position].mind.tell(message, now);
    if wakes {
        shard.agenda.nudge(&mut shard.actors[position], now);
    }
    wakes
}

/// After an actor's turn, notes whether it is a lookout, and where. The first on a map has its walkers go by tiles.
pub fn post_lookout(shard: &mut ShardMut, id: ThingId) {
    let Context { world, now, .. } = shard.cx;
    let (rules, things) = (&world.rules, &shard.state.things);
    let Some((actor, at)) = shard.actors.get(id).zip(things.location(id)) else { return };
    let is_in_step = shard.state.eyes.files.leader_of(id).is_some();
    let is_watchful =
        rules.kind(things.kind_of(world, id)).watchful || actor.mind.status().is_watchful(rules, now, is_in_step);
    let floor = world.atlas.layout(shard.state.id).floor_at(at.spot);
    if shard.state.eyes.lookouts.post(id, (is_watchful && floor.tiled).then_some(floor.owner)) {
        shard.state.occupants_of_map(world, at.spot).into_iter().for_each(|other| shard.halt_at_next_tile(other));
    }
}
