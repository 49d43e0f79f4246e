//! What the whole world has come to.

use std::collections::BTreeMap;

use loci_rules::{ActivityId, GoalId, KindId, ThingId};

use crate::events::Tally;
use crate::realm::Realm;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stall {
    pub actor: ThingId,
    pub goal: GoalId,
    pub why: String,
}

pub fn actor_count(realm: &Realm) -> usize {
    let lazy = realm.shards.slots.iter().filter_map(|slot| Some(slot.lazy()?.actor_count(slot.shell())));
    realm.parties().map(|party| party.actors.len()).chain(lazy).sum()
}

pub fn dormant_count(realm: &Realm) -> usize {
    realm.shards.iter().filter(|shard| shard.state.dormant.is_some()).count()
}

pub fn decisions(realm: &Realm) -> u64 {
    realm.shards.iter().fold(0, |sum, shard| shard.log.decisions.saturating_add(sum))
}

pub fn tallies(realm: &Realm) -> BTreeMap<(ActivityId, KindId), Tally> {
    let mut tallies = BTreeMap::<_, Tally>::new();
    for (activity, kind, tally) in realm.shards.iter().flat_map(|shard| shard.log.tallies.iter()) {
        tallies.entry((activity, kind)).or_default().add(tally);
    }
    tallies
}

/// How often each event has been emitted, by name.
pub fn emitted(realm: &Realm) -> BTreeMap<String, u64> {
    let mut emitted = BTreeMap::<_, u64>::new();
    for (what, &count) in realm.shards.iter().flat_map(|shard| &shard.log.emitted) {
        let sum = emitted.entry(realm.text(what.index())).or_default();
        *sum = sum.saturating_add(count);
    }
    emitted.into_iter().map(|(what, count)| (what.into(), count)).collect()
}

/// In order of actor.
pub fn stalled(realm: &Realm) -> Vec<Stall> {
    let mut stalls = Vec::new();
    for actor in realm.parties().flat_map(|party| party.actors.iter()).filter(|actor| actor.asleep.is_none()) {
        let stalled = actor.mind.status().blocked(realm.now).filter(|it| it.stalled);
        stalls.extend(stalled.map(|it| Stall { actor: actor.id, goal: it.goal, why: it.why.describe(&realm.world) }));
    }
    stalls.sort_by_key(|stall| (stall.actor, stall.goal));
    stalls
}
