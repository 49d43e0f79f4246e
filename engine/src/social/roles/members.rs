//! Taking an actor into a role and out of it, with the props that tell it and the site how things stand.

use loci_genii::{Membership, Message};
use loci_rules::expr::Slot;
use loci_rules::state::Changed;
use loci_rules::{Bindings, Changes, Duration, Effect, Fact, Facts, Key, PropId, Reserve, RoleId, State, ThingId};

use super::inquiry::Inquiry;
use super::native::{self, Occasion};
use super::{helping, norms};
use crate::access::{Bystander, ShardMut};
use crate::effects;
use crate::events::{Deed, EventKind, Rule};
use crate::state::{Check, Claim, Context, Post, Term, Watching};
use crate::truth::{line, vacancy};

/// A vacancy is filled this much later, so that norms that contradict each other cannot go round within an instant.
pub(super) const VACANCY_DELAY: Duration = Duration::SECOND;

/// Whose places in a line may have changed.
#[derive(Clone, Copy)]
pub enum Ranks {
    Newcomer(ThingId),
    /// Those behind the last spot share one rank, so that a step forward costs the same however long the line is.
    InFront,
    /// The spots themselves may have changed.
    All,
}

/// Sees to an actor's request for a role.
pub fn apply_for(shard: &mut ShardMut, actor: ThingId, (role, site): (RoleId, ThingId)) {
    let truth = shard.truth(actor);
    let membership =
        norms::qualifies(shard, &truth, actor, role, site).then(|| offer(shard, actor, role, site)).flatten();
    shard.tell(actor, Message::Answer(&shard.cx.world.rules, membership));
    membership.into_iter().for_each(|membership| enrol(shard, actor, membership));
}

/// The place that an actor would get, if there is one and the specialist's code agrees.
pub fn offer(shard: &mut ShardMut, actor: ThingId, role: RoleId, site: ThingId) -> Option<Membership> {
    let slot = vacancy(&shard.truth(actor), role, site)?.slot;
    let membership = Membership { role, site, slot, ticket: shard.state.specialists.tickets };
    native::code_admits(shard, actor, membership).then_some(membership)
}

/// The actor's mind has the role already.
pub fn enrol(shard: &mut ShardMut, actor: ThingId, membership: Membership) {
    let Context { world, seed, now, .. } = shard.cx;
    let (rules, Membership { role: id, site, slot, .. }) = (&world.rules, membership);
    let (role, post) = (rules.role(id), Post::of(rules, id, site));
    shard.state.specialists.tickets += 1;
    effects::unfold_needed(shard.cx, &mut shard.state.things, slot.map(|(thing, _)| thing), shard.buffer);
    shard.state.specialists.enlist(actor, membership);
    claim_slot(shard, actor, membership);
    shard.log.emit(now, || EventKind::RoleTaken(actor, membership));
    let dice = world.atlas.dice(actor, seed).with((rules.clock(now).0 / Duration::DAY.0) as u64);
    for spec in rules.kind(shard.state.things.kind_of(world, actor)).props.iter().filter(|spec| spec.role == Some(id)) {
        let value = match () {
            () if spec.id == role.tells.at => site.to_value(),
            () if Some(spec.id) == role.tells.slot => slot.map_or(ThingId::NONE, |(thing, _)| thing).to_value(),
            () => spec.start.roll(dice.with(spec.dice.0)),
        };
        set_told(shard, (actor, spec.id), value);
    }
    tell_standing(shard, (id, site), Ranks::Newcomer(actor));
    show_site(shard, actor, site);
    if role.helps {
        helping::brief(shard, actor, (role, site));
    }
    perform(shard, (id, &role.on_take), Bindings::new(actor, site), None);
    native::call_code(shard, post, Occasion::Joined(actor, membership));
    if role.leave_when.is_some() {
        shard.state.specialists.timers.insert((now, Check { post, actor }));
    }
}

/// A recruit may never have seen its site, and would look for it where it began.
fn show_site(shard: &mut ShardMut, id: ThingId, site: ThingId) {
    let world = shard.cx.world;
    if site != id
        && world.rules.kind(shard.state.things.kind_of(world, site)).moves
        && let Some(Bystander { senses, actor, .. }) = shard.bystander(id)
        && let Some(state) = senses.truth().state.things.state(site)
    {
        actor.mind.memory_mut().learn(&senses.view(), Fact::new(site, Key::Place), state);
    }
}

pub fn claim_slot(shard: &mut ShardMut, actor: ThingId, Membership { role, slot, .. }: Membership) {
    if let Some((thing, _)) = slot {
        shard.state.claims.add(Claim { thing, what: Reserve::Slot, actor, term: Term::Role(role), amount: 1 });
    }
}

/// The actor's mind has given the role up already. `was` is the actor as it last was, if it is no longer so.
pub fn release(shard: &mut ShardMut, actor: ThingId, membership: Membership, was: Option<&State>) {
    let Context { world, seed, now, .. } = shard.cx;
    let (rules, Membership { role: id, site, .. }) = (&world.rules, membership);
    let (role, post) = (rules.role(id), Post::of(rules, id, site));
    native::call_code(shard, post, Occasion::Left(actor, membership, was));
    perform(shard, (id, &role.on_leave), Bindings::new(actor, site), was);
    // Only if it was full can anybody have been waiting for a place. Finding that out may take a look at every slot.
    let vacancies = Fact::new(site, Key::Place);
    let is_choosy = role.slot.as_ref().is_some_and(|slot| slot.filter.is_some());
    let waits = |it: Watching| shard.actors.get(it.watcher()).is_some_and(|it| it.mind.status().watches(vacancies));
    let is_awaited = || Watching::of_key(shard.state.things.watchers(site), Key::Place).any(waits);
    let matters = role.recruit.is_some() || shard.state.things.state(site).is_none() || is_awaited();
    let was_full = matters && (is_choosy || vacancy(&shard.truth(site), id, site).is_none());
    shard.state.specialists.strike(membership);
    // One fewer in a crowd at a thing that has room for all frees nothing, and the whole crowd may be watching it.
    let frees_nothing = membership.slot.is_some_and(|(thing, _)| {
        let mut others =
            shard.state.claims.on(thing, Reserve::Slot).map(|claim| claim.actor).filter(|&other| other != actor);
        thing == site
            && rules.kind(shard.state.things.kind_of(world, thing)).slots.is_none()
            && others.next().is_some_and(|first| others.any(|other| other != first))
    });
    let freed = if frees_nothing { &mut Vec::new() } else { &mut shard.buffer.freed };
    shard.state.claims.release(actor, |claim| claim.term == Term::Role(id), freed);
    shard.log.emit(now, || EventKind::RoleLeft(actor, membership));
    for spec in rules.kind(shard.state.things.kind_of(world, actor)).props.iter().filter(|spec| spec.role == Some(id)) {
        set_told(shard, (actor, spec.id), world.atlas.first_value(actor, spec, seed));
    }
    tell_standing(shard, (id, site), Ranks::InFront);
    shard.buffer.freed.extend(was_full.then_some(vacancies));
    if role.recruit.is_some() || shard.state.things.state(site).is_none() {
        let checks = [Check { post, actor }].into_iter().chain(was_full.then_some(Check::whole(post)));
        shard.state.specialists.timers.extend(checks.map(|check| (now + VACANCY_DELAY, check)));
    }
}

/// Such an actor is not recruited until its own check is due, whatever else has the post look for recruits.
pub fn has_just_left(shard: &ShardMut, post: Post, actor: ThingId) -> bool {
    shard.state.specialists.timers.contains(&(shard.cx.now + VACANCY_DELAY, Check { post, actor }))
}

/// Ousts those whose slot a thing is.
pub fn unseat(shard: &mut ShardMut, thing: ThingId) {
    seated_on(shard, thing).into_iter().for_each(|(actor, role)| shard.tell(actor, Message::Ousted(role)));
}

pub fn seated_on(shard: &ShardMut, thing: ThingId) -> Vec<(ThingId, RoleId)> {
    let claims = shard.state.claims.on(thing, Reserve::Slot);
    claims
        .filter_map(|claim| if let Term::Role(role) = claim.term { Some((claim.actor, role)) } else { None })
        .collect()
}

/// Tells the site its count and its first member, and the line its ranks.
pub fn tell_standing(shard: &mut ShardMut, (id, site): (RoleId, ThingId), ranks: Ranks) {
    let (role, count) = (shard.cx.world.rules.role(id), shard.state.specialists.count(id, site));
    let first = shard.state.specialists.members(id, site).next().map_or(ThingId::NONE, |(_, actor)| actor);
    set_told(shard, (site, role.tells.count), count as f64);
    set_told(shard, (site, role.tells.first), first.to_value());
    let Some([rank_prop, spot_prop]) = role.tells.rank_and_spot.filter(|_| count > 0) else { return };
    let spots = line(&shard.truth(ThingId::NONE), role, site);
    let last_rank = spots.len().max(1) + 1;
    let members = || shard.state.specialists.members(id, site).map(|(_, actor)| actor);
    let ranked: Vec<(usize, ThingId)> = match ranks {
        Ranks::Newcomer(actor) => vec![(count.min(last_rank), actor)],
        Ranks::InFront => (1..last_rank).zip(members()).collect(),
        Ranks::All => (1..).map(|rank| last_rank.min(rank)).zip(members()).collect(),
    };
    for (rank, actor) in ranked {
        let spot = spots.get(rank - 1).or(spots.last()).copied().unwrap_or(site);
        set_told(shard, (actor, rank_prop), rank as f64);
        set_told(shard, (actor, spot_prop), spot.to_value());
    }
}

pub(super) fn set_told(shard: &mut ShardMut, (thing, prop): (ThingId, PropId), value: f64) {
    let Context { world, now, .. } = shard.cx;
    let Some(spec) = world.rules.kind(shard.state.things.kind_of(world, thing)).prop(prop) else { return };
    let Some(entry) = shard.state.things.present(thing) else { return };
    let is_news = entry.state.read(spec).at(now).to_bits() != value.to_bits();
    if !is_news && entry.changes & Changed::prop(spec) != 0 && !spec.drift.moves() {
        return;
    }
    shard.state.things.touch(world, thing, Changed::prop(spec)).into_iter().for_each(|it| it.write(spec, value, now));
    // Whether an actor has a role is read by the choice of it, even if by no rule.
    let is_read =
        world.rules.prop(prop).is_read || spec.role.is_some_and(|role| world.rules.role(role).tells.at == prop);
    shard.buffer.changed.extend((is_news && is_read).then_some(Fact::new(thing, Key::Prop(prop))));
}

/// Applies those of a specialist's effects on the holder of a role that can apply.
pub fn perform(shard: &mut ShardMut, (role, effects): (RoleId, &[Effect]), with: Bindings, was: Option<&State>) {
    let world = shard.cx.world;
    if effects.is_empty() {
        return;
    }
    let (actor, mut changes) = (with[Slot::ACTOR], Changes::new());
    let inquiry = Inquiry::new(shard.truth(actor), was);
    let left_out = effects::resolve_what_can_be(shard.cx, &shard.state.ledger, &inquiry, effects, &with, &mut changes);
    shard.log.leave_out(shard.cx.now, actor, Rule::Role(role), left_out);
    if let Some(meter) = &mut shard.log.meter {
        let site = with[Slot::FOCUS];
        meter.record(
            [shard.state.things.area_of(world, site), site],
            (actor, (None, Deed::Specialist(world.rules.role(role).specialist))),
            &changes,
            |thing| shard.state.things.is_abroad(thing),
        );
    }
    let (things, truth) = (&shard.state.things, shard.truth(actor));
    if let Some(at) = [actor, with[Slot::FOCUS]].into_iter().find_map(|it| things.location(it).and(truth.location(it)))
    {
        shard.apply(&changes, actor, at);
    }
}
