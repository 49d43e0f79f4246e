//! What an actor is at.

use loci_genii::{Means, Membership, Op};
use loci_rules::{ActivityId, ThingId};

use crate::realm::Realm;

/// The names of the goals and activities on an actor's stack, outermost first.
pub fn doing(realm: &Realm, actor: ThingId) -> Vec<String> {
    let (rules, mut names) = (&realm.world.rules, Vec::new());
    let mind = realm.mind(actor).filter(|_| !realm.is_asleep(actor));
    for (goal, means) in mind.iter().flat_map(|mind| mind.status().doing()) {
        names.push(rules.goal(goal).name.clone());
        if let Means::Activity(activity) = means {
            names.push(rules.activity(activity).name.clone());
        }
    }
    names
}

/// The innermost.
pub fn activity_of(realm: &Realm, actor: ThingId) -> Option<ActivityId> {
    realm.mind(actor).filter(|_| !realm.is_asleep(actor))?.status().activity()
}

/// The walk or interaction that an actor is in the middle of, and how much of it is done.
pub fn action(realm: &Realm, actor: ThingId) -> Option<(&Op, f64)> {
    realm.actor(actor).filter(|actor| actor.asleep.is_none())?.progress(realm.now)
}

/// In the order in which they were taken.
pub fn roles(realm: &Realm, actor: ThingId) -> Vec<Membership> {
    realm.mind(actor).iter().flat_map(|mind| mind.status().roles()).collect()
}

/// A slot's name: its thing's, with a number if that has several.
pub fn slot_name(realm: &Realm, Membership { slot, site, .. }: Membership) -> Option<String> {
    let (thing, number) = slot?;
    let is_shared =
        realm.world.rules.kind(loci_rules::Facts::kind_of(realm, thing)).slots.map_or(thing == site, |slots| slots > 1);
    let name = realm.world.atlas.name(thing);
    Some(if is_shared || number > 0 { format!("{name}#{}", number + 1) } else { name })
}
