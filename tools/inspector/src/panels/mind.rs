//! A mind: all that `loci why` tells, with who holds each goal, and its beliefs beside the truth.

use loci_api::inspect::{BeliefCheck, GoalFrame};
use loci_api::{Simulation, Thing};
use serde_json::{Value, json};

use crate::map::WorldLayout;

const BELIEFS_SHOWN: usize = 150;

/// `None` for what is no actor.
pub fn describe(simulation: &Simulation, layout: &WorldLayout, actor: &Thing) -> Option<Value> {
    let (why, checks) = (simulation.why(actor.id()).ok()?, BeliefCheck::all(actor));
    let compared = checks.iter().take(BELIEFS_SHOWN).map(|check| {
        let [at, truly_at] = check.sightings().map(|sighting| sighting.map(|sighting| layout.spot(sighting)));
        json!({ "belief": check.belief(), "truth": check.truth(), "right": check.is_right(), "at": at, "truly_at": truly_at })
    });
    Some(json!({
        "stack": GoalFrame::stack_of(actor),
        "compared": compared.collect::<Vec<_>>(),
        "wrong": checks.partition_point(|check| !check.is_right()),
        "why": why,
    }))
}
