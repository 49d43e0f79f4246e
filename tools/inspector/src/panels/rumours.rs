//! What is known in a place, and how one tale has spread.

use loci_api::Simulation;
use loci_api::inspect::{Census, Knower, Rumour, Settlement};
use serde_json::{Value, json};

use super::name;
use crate::map::WorldLayout;
use crate::protocol::millis;

const TALES_SHOWN: usize = 30;
const KNOWERS_SHOWN: usize = 300;

/// The latest tales, and the spread of the one that is asked for, or else of the first.
pub fn describe(simulation: &Simulation, layout: &WorldLayout, census: &Census, asked: Option<&str>) -> Value {
    let all = Rumour::known_in(census);
    let latest = &all[..all.len().min(TALES_SHOWN)];
    let chosen = latest.iter().find(|rumour| Some(rumour.key().as_str()) == asked).or(latest.first());
    let listed = |rumour: &Rumour| json!({ "key": rumour.key(), "fact": rumour.fact(), "knowers": rumour.known_by });
    json!({
        "tales": latest.iter().map(listed).collect::<Vec<_>>(),
        "more": all.len() - latest.len(),
        "spread": chosen.map(|rumour| spread(simulation, layout, rumour)),
    })
}

fn spread(simulation: &Simulation, layout: &WorldLayout, rumour: &Rumour) -> Value {
    let knowers = rumour.spread();
    let describe = |knower: &Knower| {
        json!({
            "name": name(simulation, knower.actor),
            "given": simulation.thing(knower.actor).ok().and_then(|actor| actor.given_name()),
            "source": knower.source.and_then(|source| name(simulation, source)),
            "heard": millis(knower.heard),
            "area": name(simulation, knower.area),
            "home": Settlement::get(simulation, knower.home).map(|home| home.area().name()),
            "at": layout.point_of(simulation, knower.actor),
        })
    };
    json!({
        "key": rumour.key(),
        "knowers": knowers.iter().take(KNOWERS_SHOWN).map(describe).collect::<Vec<_>>(),
        "more": knowers.len().saturating_sub(KNOWERS_SHOWN),
    })
}
