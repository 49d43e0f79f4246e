//! What a turn leaves for the whole settlement to see to.

use loci_genii::{Message, Request};
use loci_rules::ThingId;

use crate::access::ShardMut;
use crate::effects::Deferred;
use crate::events::Withdrawal;
use crate::lifecycle;
use crate::social::roles::{helping, members};
use crate::social::{companies, rumours};
use crate::state::Context;

pub fn attend(shard: &mut ShardMut) {
    let Context { world, now, .. } = shard.cx;
    let mut deferred = std::mem::take(&mut shard.buffer.deferred);
    // An actor that leaves one role for another must have left it first.
    deferred.sort_by_key(|item| !matches!(item, Deferred::Request(_, Request::Release(_) | Request::Quit { .. })));
    for item in deferred.drain(..) {
        match item {
            // The activity may have failed in the very turn in which it asked.
            Deferred::Request(actor, Request::Take { .. } | Request::Gather)
                if shard.actors.get(actor).is_none_or(|actor| actor.mind.status().asking().is_none()) => {}
            Deferred::Request(actor, Request::Take { role, site }) => members::apply_for(shard, actor, (role, site)),
            Deferred::Request(actor, Request::Release(membership)) => members::release(shard, actor, membership, None),
            Deferred::Request(actor, Request::Gather) => companies::gather(shard, actor),
            Deferred::Request(actor, Request::Begin(company)) => companies::begin(shard, actor, company),
            Deferred::Request(_, Request::Meet(company)) => companies::meet(shard, company),
            Deferred::Request(actor, Request::Quit { company, breaks }) => {
                companies::quit(shard, actor, company, breaks)
            }
            Deferred::Spawned(thing, kind) => lifecycle::welcome(shard, thing, kind),
            Deferred::Became(thing, was) => lifecycle::transform(shard, thing, &was),
            Deferred::Goal { actor, goal, posts } => shard.tell(actor, Message::Goal { goal, posts }),
            Deferred::Emitted(emission) => {
                shard.log.publish(&world.rules, now, emission, |id| shard.state.things.area_of(world, id))
            }
            Deferred::Gossip(gossip) => rumours::spread(shard, gossip),
            Deferred::Outbid(loser) => call_off(shard, loser),
            Deferred::Unfolded(extra) => lifecycle::revive(shard, extra),
            Deferred::Work { concerns, fact, undone } => {
                if let Some(actor) = shard.actors.get_mut(concerns) {
                    actor.mind.tell(Message::Work { rules: &world.rules, fact, undone }, now);
                }
            }
            Deferred::Plea(friend) => helping::brief_helpers(shard, friend),
        }
    }
    if shard.buffer.deferred.is_empty() {
        shard.buffer.deferred = deferred;
    }
}

/// Takes back the plan of an actor whose claims have gone to another.
fn call_off(shard: &mut ShardMut, loser: ThingId) {
    let now = shard.cx.now;
    let Some(actor) = shard.actors.get_mut(loser) else { return };
    actor.withdraw_ticket(Withdrawal::ChangedMind, now, shard.log);
    actor.cursor.clear();
    actor.outbid = true;
    shard.agenda.nudge(actor, now);
}
