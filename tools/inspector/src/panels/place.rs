//! A place: its specialists with their members, and who in it is getting nowhere.

use std::collections::BTreeMap;

use loci_rules::{RoleId, ThingId};
use serde_json::{Value, json};

use super::extent::{Extent, Part};
use crate::Simulation;

const POSTS_SHOWN: usize = 40;
const MEMBERS_SHOWN: usize = 40;
const BLOCKAGES_SHOWN: usize = 500;
/// Specialists are listed only for what lies in so few settlements.
const SETTLEMENTS_LISTED_MAX: usize = 8;

pub fn describe(simulation: &Simulation, extent: &Extent) -> Value {
    let (engine, world) = (simulation.engine(), simulation.engine().world());
    let is_listed = extent.parts.len() <= SETTLEMENTS_LISTED_MAX;
    let mut posts: Vec<_> =
        extent.parts.iter().filter(|_| is_listed).flat_map(|&part| posts_of(extent, part)).collect();
    posts.sort_by_key(|&(members, _)| members == 0);
    let mut blockages: Vec<_> = (extent.parts.iter())
        .flat_map(|&part| engine.blockages_in(part.settlement).filter(move |blockage| extent.has(part, blockage.actor)))
        .collect();
    blockages.sort_by_key(|blockage| (!blockage.stalled, blockage.actor));
    let stalled = blockages.partition_point(|blockage| blockage.stalled);
    let shown = blockages.iter().take(BLOCKAGES_SHOWN).map(|blockage| {
        json!({
            "actor": world.atlas.name(blockage.actor),
            "goal": world.rules.goal(blockage.goal).name,
            "why": engine.cause_of(blockage),
            "stalled": blockage.stalled,
        })
    });
    json!({
        "people": extent.head_count(),
        "lists_posts": is_listed,
        "more_posts": posts.len().saturating_sub(POSTS_SHOWN),
        "posts": posts.into_iter().take(POSTS_SHOWN).map(|(_, post)| post).collect::<Vec<_>>(),
        "stalled": stalled,
        "blocked": blockages.len() - stalled,
        "blockages": shown.collect::<Vec<_>>(),
    })
}

/// Members with their slots, in the order in which they came.
type Roster = BTreeMap<u64, (ThingId, Option<String>)>;

/// One for each role at each site.
pub fn rosters(extent: &Extent, part: Part) -> BTreeMap<(ThingId, RoleId), Roster> {
    let (engine, mut rosters) = (extent.engine, BTreeMap::<_, BTreeMap<_, _>>::new());
    for actor in engine.members_in(part.settlement) {
        for held in engine.roles(actor).into_iter().filter(|held| extent.has(part, held.site)) {
            rosters.entry((held.site, held.role)).or_default().insert(held.ticket, (actor, engine.slot_name(held)));
        }
    }
    rosters
}

/// Each with how many members it has.
fn posts_of(extent: &Extent, part: Part) -> Vec<(usize, Value)> {
    let (engine, rosters) = (extent.engine, rosters(extent, part));
    let (rules, atlas) = (&engine.world().rules, &engine.world().atlas);
    let post = |(site, specialist, open)| {
        let (specialist, mut total) = (rules.specialist(specialist), 0);
        let mut roles = Vec::new();
        for &role in &specialist.roles {
            let members = rosters.get(&(site, role)).into_iter().flat_map(BTreeMap::values);
            let shown = members
                .clone()
                .take(MEMBERS_SHOWN)
                .map(|(actor, slot)| json!({ "name": atlas.name(*actor), "slot": slot }));
            total += members.clone().count();
            roles.push(json!({
                "name": rules.role(role).name,
                "is_line": rules.role(role).line.is_some(),
                "count": members.count(),
                "members": shown.collect::<Vec<_>>(),
            }));
        }
        (total, json!({ "name": specialist.name, "site": atlas.name(site), "open": open, "roles": roles }))
    };
    engine.posts_in(part.settlement).filter(|&(site, ..)| extent.has(part, site)).map(post).collect()
}
