//! What a plot does to one of its cast, and undoing that.

use loci_genii::Message;
use loci_rules::{Change, PropId, ThingId};

use super::state::Member;
use crate::commands::routing;
use crate::query::actors;
use crate::realm::Realm;

pub fn set_prop(realm: &mut Realm, owner: ThingId, prop: PropId, value: f64) {
    routing::apply_one(realm, Change::Set { owner, prop, value });
}

/// Undoes all that a plot has done to one of its cast. The goals that it was given outlast a plot that goes well.
pub fn let_go(realm: &mut Realm, member: &Member, drops_goals: bool) {
    let actor = member.thing;
    if member.is_called {
        summon(realm, actor, None);
    }
    if let Some(essential) = realm.world.rules.repertoire.essential.filter(|_| member.is_shielded) {
        set_prop(realm, actor, essential, 0.0);
    }
    for &goal in member.goals.iter().filter(|_| drops_goals) {
        routing::apply_one(realm, Change::Goal { actor, goal, posts: false });
    }
    for held in actors::roles(realm, actor).into_iter().filter(|held| member.roles.contains(&(held.role, held.site))) {
        realm.with_shard(realm.settlement_of(actor), |shard, cx, work| {
            shard.change(cx, work, |shard| shard.tell(actor, Message::Ousted(held.role)))
        });
    }
}

/// Sends an actor to an area, or with none, lets it leave.
pub fn summon(realm: &mut Realm, actor: ThingId, site: Option<ThingId>) {
    let Some((scene_at, goal)) = realm.world.rules.repertoire.summons else { return };
    set_prop(realm, actor, scene_at, site.unwrap_or(ThingId::NONE).to_value());
    routing::apply_one(realm, Change::Goal { actor, goal, posts: site.is_some() });
}
