//! The history of a place or of the world, from all that anybody still remembers.

use loci_api::inspect::{Census, Rumour};
use loci_api::{Simulation, Thing};
use serde_json::{Value, json};

use crate::map::WorldLayout;
use crate::protocol::millis;
use crate::refusal::Refusal;

/// Latest first.
pub fn feed(
    simulation: &Simulation,
    layout: &WorldLayout,
    subject: Option<Thing>,
    only: Option<&str>,
    shown: usize,
) -> Result<Value, Refusal> {
    let is_wanted = |rumour: &Rumour| {
        only.is_none_or(|only| rumour.what() == only) && subject.is_none_or(|subject| rumour.concerns(&subject))
    };
    let latest = Rumour::latest(&Census::of(simulation, None)?, shown + 1, is_wanted);
    let describe = |rumour: &Rumour| {
        json!({
            "key": rumour.key(),
            "what": rumour.what(),
            "time": millis(rumour.time()),
            "area": rumour.fact().area,
            "text": rumour.told(),
            "at": layout.spot(rumour.sighting()),
            "is_misdeed": rumour.is_misdeed(),
            "known_by": rumour.known_by,
        })
    };
    let annals: Value = latest.iter().take(shown).map(describe).collect();
    Ok(json!({ "annals": annals, "has_more": latest.len() > shown }))
}
