//! `loci diff`.

mod facts;
mod words;

use std::collections::BTreeSet;
use std::path::Path;

use loci_api::{Migration, Simulation};
use serde::Serialize;
use serde_json::Value;

use crate::arguments::DiffFlags;
use crate::failure::Printed;
use crate::terminal::json;
use facts::{Facts, Sort};

#[derive(Debug, Serialize)]
struct Comparison {
    /// In all that is simulated, whether or not it is listed.
    same: bool,
    a: Side,
    b: Side,
    /// What B's world would change in A. `None` if A does not fit it at all.
    migration: Option<Migration>,
    differences: Vec<Difference>,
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

#[derive(Debug, Serialize)]
struct Difference {
    what: Sort,
    name: String,
    about: String,
    a: Value,
    b: Value,
}

pub fn diff(flags: &DiffFlags) -> Printed {
    let (a, b) = (Simulation::load(&flags.a)?, Simulation::load(&flags.b)?);
    let facts = match &flags.id {
        None => [&a, &b].map(facts::of_world),
        // One of them may lack it.
        Some(id) => match (facts::of_part(&a, id), facts::of_part(&b, id)) {
            (Err(error), Err(_)) => return Err(error.into()),
            (in_a, in_b) => [in_a, in_b].map(Result::unwrap_or_default),
        },
    };
    let migration = Simulation::from_bytes_in(&a.to_bytes(), b.world()).ok().map(|fitted| fitted.migration().clone());
    let (a, b, differences) = (Side::of(&flags.a, &a), Side::of(&flags.b, &b), differences(facts));
    let is_one_world = migration.as_ref().is_some_and(|changes| changes.amendments().is_empty());
    let same = a.hash == b.hash && a.seed == b.seed && is_one_world && differences.is_empty();
    let comparison = Comparison { same, a, b, migration, differences };
    if flags.json { json(&comparison) } else { Ok(words::describe(&comparison, flags.id.as_deref())) }
}

impl Side {
    fn of(file: &Path, simulation: &Simulation) -> Self {
        let summary = simulation.summary();
        Self {
            file: file.display().to_string(),
            world: simulation.world().name().into(),
            seed: summary.seed,
            time_ms: summary.time.as_millis() as u64,
            date: simulation.date(),
            hash: format!("{:016x}", summary.hash),
        }
    }
}

fn differences([a, b]: [Facts; 2]) -> Vec<Difference> {
    let mut found = Vec::new();
    for subject @ (what, name) in a.keys().chain(b.keys()).collect::<BTreeSet<_>>() {
        let mut note =
            |about: &str, a, b| found.push(Difference { what: *what, name: name.clone(), about: about.into(), a, b });
        let (Some(in_a), Some(in_b)) = (a.get(subject), b.get(subject)) else {
            note("exists", a.contains_key(subject).into(), b.contains_key(subject).into());
            continue;
        };
        for about in in_a.keys().chain(in_b.keys()).collect::<BTreeSet<_>>() {
            let [a, b] = [in_a, in_b].map(|facts| facts.get(about).cloned().unwrap_or_else(|| facts::unlisted(about)));
            if a != b {
                note(about, a, b);
            }
        }
    }
    found
}
