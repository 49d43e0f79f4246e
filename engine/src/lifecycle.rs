//! Actors that come, go or become something else, and what ends with that.

use loci_genii::Message;
use loci_genii::beliefs::census;
use loci_rules::{Geography, KindId, Location, PersonaId, Place, RoleId, State, ThingId, Time};

use crate::access::ShardMut;
use crate::effects::Deferred;
use crate::events::{EventKind, Withdrawal};
use crate::executor::following::break_step;
use crate::social::roles::{members, parties};
use crate::state::{Actor, Context, ShardState};

const MINDS_FOR_A_REMOVAL: usize = 32;

/// Ends all that an actor was in the middle of, since it is an actor no more.
pub fn retire(shard: &mut ShardMut, id: ThingId, was: &State) {
    let Context { world, now, .. } = shard.cx;
    let Some(actor) = shard.actors.get_mut(id) else { return };
    actor.withdraw_ticket(Withdrawal::Gone, now, shard.log);
    let (reports, requests) = actor.mind.abandon();
    let anywhere = Location { settlement: shard.state.id, spot: world.atlas.layout(shard.state.id).middle(0) };
    let here = if let Place::At(at) = was.place { at } else { anywhere };
    shard.buffer.deferred.extend(requests.into_iter().map(|request| Deferred::Request(id, request)));
    for report in reports {
        shard.log.record(now, id, was.kind, &report, |site| shard.state.stage(world, here, site));
    }
    strip_roles(shard, id, Some(was), |_| true);
    shard.actors.remove(id);
    shard.state.eyes.close(id);
    break_step(shard, id);
    shard.state.plot_watches.notice_all(id);
    shard.state.memories.end_stay(world, id, now);
    shard.state.memories.pasts.remove(&id);
    shard.state.claims.release(id, |_| true, &mut shard.buffer.freed);
}

/// Ends roles on the spot, the latest first.
fn strip_roles(shard: &mut ShardMut, id: ThingId, was: Option<&State>, is_lost: impl Fn(RoleId) -> bool) {
    let Context { world, now, .. } = shard.cx;
    while let Some(actor) = shard.actors.get_mut(id)
        && let Some(membership) = actor.mind.give_up_role(&world.rules, &is_lost, now)
    {
        members::release(shard, id, membership, was);
    }
}

/// Companies end at the settlement's border, and so do roles unless their site goes too.
pub fn take_leave(shard: &mut ShardMut, id: ThingId) {
    let Context { world, now, .. } = shard.cx;
    let packed = parties::packed(shard, id);
    strip_roles(shard, id, None, |role| !packed.contains(&role));
    let asleep = shard.state.dormant_since(shard.actors, id);
    shard.state.memories.end_stay(world, id, asleep.unwrap_or(now));
    let Some(actor) = shard.actors.get_mut(id) else { return };
    actor.withdraw_ticket(Withdrawal::Gone, now, shard.log);
    shard.buffer.deferred.extend(actor.mind.leave_companies().map(|request| Deferred::Request(id, request)));
}

/// Roles end at the border for a site or a slot too. Otherwise it would arrive with members that are not there.
pub fn shed_members(shard: &mut ShardMut, thing: ThingId) {
    let members: Vec<_> = shard.state.specialists.members_at(thing).chain(members::seated_on(shard, thing)).collect();
    for (actor, role) in members {
        shard.tell(actor, Message::Ousted(role));
        strip_roles(shard, actor, None, |held| held == role);
    }
}

/// Tells the specialists of a thing that is no longer here, or no longer what it was.
pub fn miss(shard: &mut ShardMut, thing: ThingId) {
    let Context { world, now, .. } = shard.cx;
    let kind = shard.state.things.state(thing).map(|state| state.kind);
    shard.state.specialists.review_site(&world.rules, thing, kind, now);
    shard.state.specialists.notice_all(thing, now);
    shard.state.specialists.notice(census(shard.state.id), now);
    shard.state.plot_watches.miss(thing, shard.state.id);
    break_step(shard, thing);
    members::unseat(shard, thing);
}

/// Gives a thing that has become another kind the mind that goes with it, if any.
pub fn transform(shard: &mut ShardMut, id: ThingId, was: &State) {
    let Context { world, seed, now, .. } = shard.cx;
    shard.state.plot_watches.welcome(&world.rules, id, Some(was.kind));
    let Some(kind) = shard.state.things.state(id).map(|state| state.kind) else { return };
    shard.log.emit(now, || EventKind::Became(id, kind));
    // A player never thinks, so it could never end what it was in the middle of.
    if world.rules.kind(kind).player && !world.rules.kind(was.kind).player {
        retire(shard, id, was);
    }
    match (world.persona_of(id, kind), shard.actors.get_mut(id)) {
        (None, _) => retire(shard, id, was),
        (Some(persona), Some(actor)) => {
            actor.mind.change_persona(world, kind, persona, seed, now);
            shard.agenda.nudge(actor, now);
            let is_lost = |role| !world.rules.is_a(kind, world.rules.role(role).kind);
            strip_roles(shard, id, Some(was), is_lost);
        }
        (Some(persona), None) => animate(shard, id, (kind, persona), None),
    }
    miss(shard, id);
    shard.state.specialists.review_actor(&world.rules, id, now);
    shard.unsettle_plans_on(id);
    shard.buffer.freed.push(census(shard.state.id));
}

/// Gives a thing a new mind, which thinks at once unless it is `asleep`.
fn animate(shard: &mut ShardMut, id: ThingId, (kind, persona): (KindId, PersonaId), asleep: Option<Time>) {
    let Context { world, seed, now, .. } = shard.cx;
    let mut actor = Actor::new(world, id, (kind, persona), seed);
    actor.asleep = asleep;
    shard.agenda.nudge(shard.actors.insert(actor), now);
    shard.state.plot_watches.notice_all(id);
}

/// Gives an extra that has been unfolded its mind. In a dormant settlement it sleeps, as the other residents do.
pub fn revive(shard: &mut ShardMut, id: ThingId) {
    let Context { world, now, .. } = shard.cx;
    let is_unchanged = shard.state.things.state(id).is_some_and(|state| state.kind == world.atlas.kind_of(id));
    if let Some(persona) = world.atlas.declaration(id).persona.filter(|_| is_unchanged) {
        let asleep = shard.state.dormant.map(|_| now);
        animate(shard, id, (world.atlas.kind_of(id), persona), asleep);
        shard.state.specialists.review_actor(&world.rules, id, now);
    }
}

/// Gives a thing that has just been spawned its mind and its specialists, and has those concerned hear of it.
pub fn welcome(shard: &mut ShardMut, id: ThingId, kind: KindId) {
    let Context { world, now, .. } = shard.cx;
    shard.log.emit(now, || EventKind::Spawned(id, kind));
    if shard.state.things.state(id).is_none() {
        return;
    }
    if let Some(persona) = world.rules.kind(kind).persona {
        animate(shard, id, (kind, persona), None);
        shard.state.specialists.review_actor(&world.rules, id, now);
    }
    shard.state.specialists.review_site(&world.rules, id, Some(kind), now);
    shard.state.plot_watches.welcome(&world.rules, id, None);
    shard.buffer.freed.push(census(shard.state.id));
}

/// Lets go of a thing that was spawned here, once all have heard of its removal. Going through every mind takes long in
/// a crowd, so there it is done for several such things at once.
pub fn let_go(shard: &mut ShardMut, id: ThingId) {
    let (world, ShardState { things, specialists, .. }) = (shard.cx.world, &mut *shard.state);
    things.forget(id);
    let living = things.count_living_offspring();
    shard.buffer.freed.extend((living + 1 == world.rules.spawn_limit).then_some(census(things.home())));
    let removed = things.spawned() - living;
    if removed.is_multiple_of(1 + shard.actors.len() / MINDS_FOR_A_REMOVAL) {
        shard.actors.iter_mut().for_each(|actor| actor.mind.forget(world, |thing| things.has_vanished(thing)));
        specialists.watches.forget(|thing| things.has_vanished(thing));
    }
}
