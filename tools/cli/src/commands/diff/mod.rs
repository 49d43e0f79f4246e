//! `loci diff`.

mod differences;
mod facts;
mod marked;
mod words;

use std::path::Path;

use loci_api::{Error, Migration, Simulation, World};
use serde::Serialize;

use crate::arguments::DiffFlags;
use crate::failure::Printed;
use crate::terminal::stream_json;
use differences::Differences;
use facts::Facts;

#[derive(Debug, Serialize)]
struct Comparison {
    /// In all that is simulated, whether or not it is listed.
    same: bool,
    a: Side,
    b: Side,
    /// What B's world would change in A. `None` if A does not fit it at all.
    migration: Option<Migration>,
    differences: Differences,
}

#[derive(Debug, Serialize)]
struct Side {
    file: String,
    world: String,
    seed: u64,
    time_ms: u64,
    date: String,
    hash: String,
}

pub fn diff(flags: &DiffFlags) -> Printed {
    // One is loaded at a time, and B first, since A must be fitted to its world.
    let id = flags.id.as_deref();
    let (b, in_b, world) = read(&flags.b, id, |b| b.world().clone())?;
    let (a, in_a, migration) = read(&flags.a, id, |a| migration(a, &world))?;
    let differences = match (in_a, in_b) {
        (Err(error), Err(_)) => return Err(error.into()),
        // One of them may lack what is named.
        (in_a, in_b) => Differences([in_a, in_b].map(Result::unwrap_or_default)),
    };
    let is_one_world = migration.as_ref().is_some_and(|changes| changes.amendments().is_empty());
    let same = a.hash == b.hash && a.seed == b.seed && is_one_world && differences.all().next().is_none();
    let comparison = Comparison { same, a, b, migration, differences };
    if flags.json { stream_json(&comparison) } else { Ok(words::describe(&comparison, id)) }
}

/// A snapshot's particulars and its facts, and what `then` makes of it.
fn read<T>(
    file: &Path,
    id: Option<&str>,
    then: impl FnOnce(Simulation) -> T,
) -> Result<(Side, Result<Facts, Error>, T), Error> {
    let simulation = Simulation::load(file)?;
    let summary = simulation.summary();
    let facts = id.map_or_else(|| Facts::of_world(&simulation, &summary), |id| Facts::of_part(&simulation, id));
    let side = Side {
        file: file.display().to_string(),
        world: simulation.world().name().into(),
        seed: summary.seed,
        time_ms: summary.time.as_millis() as u64,
        date: simulation.date(),
        hash: format!("{:016x}", summary.hash),
    };
    Ok((side, facts, then(simulation)))
}

fn migration(simulation: Simulation, world: &World) -> Option<Migration> {
    if simulation.world().hash() == world.hash() {
        return Some(Migration::default());
    }
    let snapshot = simulation.to_bytes();
    drop(simulation);
    Some(Simulation::from_bytes_in(&snapshot, world).ok()?.migration().clone())
}
