//! A place: its specialists with their members, and who in it is getting nowhere.

use loci_api::Simulation;
use loci_api::inspect::{Census, Post, Roster};
use serde_json::{Value, json};

use super::name;
use crate::protocol::millis;

const POSTS_SHOWN: usize = 40;
const MEMBERS_SHOWN: usize = 40;
const BLOCKAGES_SHOWN: usize = 500;
/// Specialists are listed only for what lies in so few settlements.
const SETTLEMENTS_LISTED_MAX: usize = 8;

pub fn describe(simulation: &Simulation, census: &Census) -> Value {
    let is_listed = census.settlements() <= SETTLEMENTS_LISTED_MAX;
    let mut posts = if is_listed { census.posts() } else { Vec::new() };
    posts.sort_by_key(|post| post.roles.iter().all(|roster| roster.members.is_empty()));
    let blockages = census.blockages();
    let stalled = blockages.partition_point(|blockage| blockage.stalled);
    let shown = blockages.iter().take(BLOCKAGES_SHOWN).map(|blockage| {
        json!({
            "actor": name(simulation, blockage.actor),
            "goal": blockage.goal,
            "why": blockage.why(),
            "stalled": blockage.stalled,
            "resting": blockage.resting,
            "stuck_for": millis(blockage.stuck_for),
        })
    });
    json!({
        "people": census.population(),
        "has_ledger": census.is_of_whole_settlements(),
        "lists_posts": is_listed,
        "more_posts": posts.len().saturating_sub(POSTS_SHOWN),
        "posts": posts.iter().take(POSTS_SHOWN).map(|it| post(simulation, it)).collect::<Vec<_>>(),
        "stalled": stalled,
        "blocked": blockages.len() - stalled,
        "blockages": shown.collect::<Vec<_>>(),
    })
}

fn post(simulation: &Simulation, post: &Post) -> Value {
    let role = |Roster { role, is_line, members, .. }: &Roster| {
        let shown = members.iter().take(MEMBERS_SHOWN);
        let shown: Value =
            shown.map(|(actor, slot)| json!({ "name": name(simulation, *actor), "slot": slot })).collect();
        json!({ "name": role, "is_line": is_line, "count": members.len(), "members": shown })
    };
    let roles: Value = post.roles.iter().map(role).collect();
    json!({ "name": post.specialist, "site": name(simulation, post.site), "open": post.open, "roles": roles })
}
