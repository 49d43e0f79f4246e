//! What is known in a place, and how one tale has spread.

use std::collections::BTreeMap;

use loci_rules::hearsay::{Rumour, Tale};
use loci_rules::{SettlementId, ThingId};
use serde_json::{Value, json};

use super::extent::Extent;
use crate::inspector::map::Chart;
use crate::simulation::since_start;
use crate::{Fact, Simulation};

const TALES_SHOWN: usize = 30;
const KNOWERS_SHOWN: usize = 300;

/// Tells tales apart and puts them in order of time. It holds across a save.
fn identity(tale: &Tale) -> (i64, u64, u64) {
    let parts = tale.parts.iter().fold(loci_rules::Dice(0), |hash, (thing, _)| hash.with(thing.to_value().to_bits()));
    (tale.time.0, tale.notable.index() as u64, parts.0)
}

fn key(tale: &Tale) -> String {
    let (time, notable, parts) = identity(tale);
    format!("{time}-{notable}-{parts:x}")
}

/// The latest tales, and the spread of the one that is asked for, or else of the first.
pub fn describe(simulation: &Simulation, chart: &Chart, extent: &Extent, asked: Option<&str>) -> Value {
    let (engine, world) = (simulation.engine(), simulation.engine().world());
    let mut tales = BTreeMap::<_, (&Tale, usize)>::new();
    for &part in &extent.parts {
        for (_, rumour) in engine.rumours_in(part.settlement).filter(|&(knower, _)| extent.has(part, knower)) {
            tales.entry(identity(&rumour.tale)).or_insert((&rumour.tale, 0)).1 += 1;
        }
    }
    let latest: Vec<_> = tales.values().rev().take(TALES_SHOWN).copied().collect();
    let chosen = latest.iter().find(|(tale, _)| Some(key(tale).as_str()) == asked).or(latest.first());
    let listed = |&(tale, knowers)| json!({ "key": key(tale), "fact": Fact::new(world, tale), "knowers": knowers });
    json!({
        "tales": latest.iter().map(listed).collect::<Vec<_>>(),
        "more": tales.len() - latest.len(),
        "spread": chosen.map(|&(tale, _)| spread(simulation, chart, tale)),
    })
}

/// All who know a tale, anywhere, in the order in which they learned of it.
fn spread(simulation: &Simulation, chart: &Chart, tale: &Tale) -> Value {
    let (engine, atlas) = (simulation.engine(), &simulation.engine().world().atlas);
    let everywhere = (0..atlas.settlements().len()).flat_map(|id| engine.rumours_in(SettlementId::at(id)));
    let mut knowers: Vec<(ThingId, &Rumour)> = everywhere.filter(|(_, rumour)| *rumour.tale == *tale).collect();
    knowers.sort_by_key(|&(knower, rumour)| (rumour.heard, rumour.hops, knower));
    let describe = |&(knower, rumour): &(ThingId, &Rumour)| {
        json!({
            "name": atlas.name(knower),
            "source": rumour.source.some().map(|source| atlas.name(source)),
            "heard": since_start(rumour.heard).as_millis() as u64,
            "area": atlas.name(rumour.area),
            "home": atlas.settlement_name(knower.home()),
            "at": chart.point_of(simulation, knower),
        })
    };
    json!({
        "key": key(tale),
        "knowers": knowers.iter().take(KNOWERS_SHOWN).map(describe).collect::<Vec<_>>(),
        "more": knowers.len().saturating_sub(KNOWERS_SHOWN),
    })
}
