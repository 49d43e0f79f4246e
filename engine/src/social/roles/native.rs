//! Calling a specialist that is written in Rust, and carrying out its orders.

use loci_genii::{Membership, Message};
use loci_rules::specialist::{Member, member, take_orders};
use loci_rules::{Bindings, Duration, Expr, State, ThingId, Time};

use super::inquiry::Inquiry;
use super::members;
use crate::access::ShardMut;
use crate::state::{Check, Context, Post};

#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    Joined(ThingId, Membership),
    /// With the actor as it last was, if it is no longer so.
    Left(ThingId, Membership, Option<&'a State>),
    Woken,
}

/// What the code is told of a member.
struct Particulars<'a> {
    ticket: u64,
    actor: String,
    role: &'a str,
    inputs: Vec<f64>,
}

impl Particulars<'_> {
    fn member(&self) -> Member<'_> {
        member(self.ticket, &self.actor, self.role, &self.inputs)
    }
}

fn particulars<'a>(
    shard: &ShardMut<'a>,
    actor: ThingId,
    membership: Membership,
    was: Option<&State>,
) -> Particulars<'a> {
    let world = shard.cx.world;
    let (role, facts) = (world.rules.role(membership.role), Inquiry::new(shard.truth(actor), was));
    let inputs =
        Expr::values(&world.rules.specialist(role.specialist).inputs, &facts, &Bindings::new(actor, membership.site));
    Particulars { ticket: membership.ticket, actor: world.atlas.name(actor), role: &role.name, inputs: inputs.to_vec() }
}

pub fn code_admits(shard: &mut ShardMut, actor: ThingId, membership: Membership) -> bool {
    let world = shard.cx.world;
    let post = Post::of(&world.rules, membership.role, membership.site);
    if world.rules.specialist(post.specialist).native.is_none() {
        return true;
    }
    let candidate = particulars(shard, actor, membership, None);
    let code = shard.state.specialists.instances.get_mut(&post).and_then(|instance| instance.code.as_mut());
    code.is_none_or(|code| code.0.code().admits(&candidate.member()))
}

pub fn call_code(shard: &mut ShardMut, post: Post, occasion: Occasion) {
    let Context { world, now, .. } = shard.cx;
    let specialist = world.rules.specialist(post.specialist);
    if specialist.native.is_none() {
        return;
    }
    let about = match occasion {
        Occasion::Joined(actor, membership) => Some(particulars(shard, actor, membership, None)),
        Occasion::Left(actor, membership, was) => Some(particulars(shard, actor, membership, was)),
        Occasion::Woken => None,
    };
    let Some(instance) = shard.state.specialists.instances.get_mut(&post) else { return };
    let Some(code) = instance.code.as_mut().map(|code| code.0.code()) else { return };
    let names: Vec<&str> = specialist.orders.iter().map(|(name, _)| name.as_str()).collect();
    let given =
        take_orders(std::time::Duration::from_millis(now.0 as u64), &names, |orders| match (occasion, &about) {
            (Occasion::Joined(..), Some(about)) => code.joined(&about.member(), orders),
            (_, Some(about)) => code.left(&about.member(), orders),
            (_, None) => code.wake(orders),
        });
    if about.is_none() {
        instance.wake_at = Time::NEVER;
    }
    if let Some(span) = given.wake_in {
        instance.wake_at = now + Duration(span.as_millis().clamp(1, Duration::MAX.0 as u128) as i64);
        shard.state.specialists.timers.insert((instance.wake_at, Check::whole(post)));
    }
    for (ticket, order) in given.to_members {
        let holder = |&role| Some((role, shard.state.specialists.holder_of(role, post.site, ticket)?));
        match (specialist.roles.iter().find_map(holder), order) {
            (None, _) => {}
            (Some((role, actor)), None) => shard.tell(actor, Message::Ousted(role)),
            (Some((role, actor)), Some((order, amount))) => {
                let with = Bindings::new(actor, post.site).with_numbers([amount, 0.0, 0.0, 0.0, 0.0, 0.0]);
                members::perform(shard, (role, &specialist.orders[order].1), with, None);
            }
        }
    }
}
