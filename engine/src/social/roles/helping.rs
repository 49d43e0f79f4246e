//! The engine's share in helping. The rest is a specialist and a role, which the loader makes for each such goal.

use loci_genii::Message;
use loci_rules::{Bindings, Fact, Key, Role, ThingId};

use crate::access::{Bystander, ShardMut};
use crate::state::Context;

pub fn brief_helpers(shard: &mut ShardMut, friend: ThingId) {
    let helpers =
        shard.state.specialists.members_at(friend).map(|(helper, role)| (helper, shard.cx.world.rules.role(role)));
    for (helper, role) in helpers.filter(|(_, role)| role.helps).collect::<Vec<_>>() {
        brief(shard, helper, (role, friend));
    }
}

/// Tells a helper what is wrong, how urgent that is, and where its friend is. It might not know otherwise.
pub fn brief(shard: &mut ShardMut, helper: ThingId, (role, friend): (&Role, ThingId)) {
    let Context { world, now, .. } = shard.cx;
    let Some(Bystander { senses, actor, agenda, log }) = shard.bystander(helper) else { return };
    let truth = *senses.truth();
    let wants = role.goals.iter().filter_map(|&goal| world.rules.goal(goal).want()).map(|want| &*want.expr);
    let levers = wants.chain(&role.priority).flat_map(|expr| expr.levers(&truth, &Bindings::new(helper, friend)));
    for fact in levers.chain([Fact::new(friend, Key::Place)]).filter(|fact| fact.thing() != helper) {
        if let Some(learned) = truth
            .state
            .things
            .state(fact.thing())
            .and_then(|state| actor.mind.memory_mut().learn(&senses.view(), fact, state))
        {
            log.learn(now, helper, learned);
            // Only news wakes it, or two who help each other would do nothing but wake each other.
            if actor.mind.tell(Message::Changed(fact), now) {
                agenda.nudge(actor, now);
            }
        }
    }
}
