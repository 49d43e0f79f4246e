//! Roles that go with their site. Between two settlements such a role is only in its holder's mind and props.

use loci_genii::{Membership, Message};
use loci_rules::{Bindings, Facts, Place, RoleId, ThingId};

use super::members::{self, Ranks};
use crate::access::ShardMut;
use crate::events::EventKind;
use crate::state::{Check, Context, Post};
use crate::truth::parties;

/// The members who are to leave with a leader, but for those whom another of them carries.
pub fn companions(shard: &ShardMut, leader: ThingId, may_go: impl Fn(ThingId) -> bool) -> Vec<ThingId> {
    let truth = shard.truth(leader);
    let all = parties::members(&truth, leader).into_iter().map(|(member, _)| member);
    let going: Vec<_> = all.filter(|&it| parties::is_at_hand(&truth, leader, it) && may_go(it)).collect();
    let is_carried = |&member: &ThingId| {
        matches!(shard.state.things.place(member), Place::In(_))
            && going.iter().chain([&leader]).any(|&it| truth.has(it, member))
    };
    going.iter().copied().filter(|member| !is_carried(member)).collect()
}

/// Strikes the roles that lie wholly among those who are about to leave from the rosters, so that leaving does not end them.
pub fn pack(shard: &mut ShardMut, leaving: &[ThingId]) {
    let mut all: Vec<_> = leaving.iter().flat_map(|&root| shard.state.things.with_contents(root)).collect();
    all.sort_unstable();
    let goes = |thing| all.binary_search(&thing).is_ok();
    for status in all.iter().filter_map(|&id| shard.actors.get(id)).map(|actor| actor.mind.status()) {
        for held in status.roles().filter(|held| shard.cx.world.rules.role(held.role).travels) {
            let is_at_an_actor = shard.actors.get(held.site).is_some();
            if is_at_an_actor
                && goes(held.site)
                && held.slot.is_none_or(|(slot, _)| goes(slot))
                && !status.is_leaving(held.role)
            {
                shard.state.specialists.strike(held);
            }
        }
    }
}

/// The roles of an actor that have been [packed](pack).
pub fn packed(shard: &ShardMut, actor: ThingId) -> Vec<RoleId> {
    let held = shard.actors.get(actor).into_iter().flat_map(|actor| actor.mind.status().roles());
    let is_packed =
        |held: &Membership| shard.state.specialists.holder_of(held.role, held.site, held.ticket) != Some(actor);
    held.filter(is_packed).map(|held| held.role).collect()
}

/// Enters the roles that an actor has arrived with. The norms are checked once all have come who arrive at this instant.
pub fn unpack(shard: &mut ShardMut, actor: ThingId) {
    let Context { world, now, .. } = shard.cx;
    let held: Vec<_> = shard.actors.get(actor).iter().flat_map(|actor| actor.mind.status().roles()).collect();
    for membership @ Membership { role, site, ticket, .. } in held {
        let (specialists, post) = (&mut shard.state.specialists, Post::of(&world.rules, role, site));
        specialists.tickets = specialists.tickets.max(ticket.saturating_add(1));
        specialists.enlist(actor, membership);
        specialists.review_post(&world.rules, post, now);
        specialists.timers.insert((now, Check { post, actor }));
        members::claim_slot(shard, actor, membership);
        if !world.rules.is_a(shard.state.things.kind_of(world, actor), world.rules.role(role).kind) {
            shard.tell(actor, Message::Ousted(role));
        }
    }
}

/// For a post whose site is not here. If that has been removed or has become something else, and the norms name a
/// successor, the other members go over to that.
pub fn appoint_successor(shard: &mut ShardMut, post: Post) {
    let Context { world, now, .. } = shard.cx;
    let (rules, specialist) = (&world.rules, world.rules.specialist(post.specialist));
    let Some((heir, role)) = successor(shard, post) else { return };
    members::perform(shard, (role, &rules.role(role).on_succession), Bindings::new(heir, heir), None);
    let is_own = |role| rules.role(role).specialist == post.specialist;
    while let Some(held) = shard.actors.get_mut(heir).and_then(|actor| actor.mind.give_up_role(rules, is_own, now)) {
        members::release(shard, heir, held, None);
    }
    if !shard.state.things.state(heir).is_some_and(|state| rules.is_a(state.kind, specialist.kind)) {
        return;
    }
    shard.tell(heir, Message::Reconsider);
    shard.state.specialists.review_post(rules, Post { site: heir, ..post }, now);
    for (member, old) in staying(shard, post) {
        let specialists = &mut shard.state.specialists;
        let new = Membership { site: heir, ticket: specialists.tickets, ..old };
        specialists.tickets += 1;
        specialists.strike(old);
        specialists.enlist(member, new);
        specialists.timers.insert((now, Check { post: Post { site: heir, ..post }, actor: member }));
        shard.tell(member, Message::Transferred(new));
        shard.log.emit(now, || EventKind::RoleLeft(member, old));
        shard.log.emit(now, || EventKind::RoleTaken(member, new));
        members::set_told(shard, (member, rules.role(old.role).tells.at), heir.to_value());
        members::tell_standing(shard, (old.role, heir), Ranks::Newcomer(member));
    }
}

/// The members of a post who are not about to leave it anyway, the oldest of each role first.
fn staying(shard: &ShardMut, post: Post) -> Vec<(ThingId, Membership)> {
    let roles = shard.cx.world.rules.specialist(post.specialist).roles.iter();
    let members =
        roles.flat_map(|&role| shard.state.specialists.members(role, post.site).map(move |(_, it)| (it, role)));
    let held = |(member, role)| {
        let status = shard.actors.get(member)?.mind.status();
        Some((member, status.role(role).filter(|_| !status.is_leaving(role))?))
    };
    members.filter_map(held).collect()
}

fn successor(shard: &ShardMut, post: Post) -> Option<(ThingId, RoleId)> {
    let (truth, rules) = (shard.truth(ThingId::NONE), &shard.cx.world.rules);
    let claim = |(member, Membership { role, .. }): (ThingId, Membership)| {
        // Only removal clears the ref. A site that has merely gone off is not lost.
        let is_removed = ThingId::from_value(truth.prop(member, rules.role(role).tells.at).value).is_none();
        let succession = rules.role(role).succession.as_ref()?;
        let is_lost = is_removed || shard.state.things.state(post.site).is_some();
        Some((succession.value(&truth, &Bindings::new(member, member)), member, role))
            .filter(|it| is_lost && it.0 > 0.0)
    };
    let claims = staying(shard, post).into_iter().filter_map(claim);
    claims.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, member, role)| (member, role))
}
