//! `loci history`.

use std::collections::BTreeSet;
use std::path::Path;

use loci_api::Simulation;

use crate::failure::{Failure, Printed};
use crate::terminal::json;
use crate::terminal::table::plain_lines;

pub fn history(snapshot: &Path, id: Option<&str>, only: &[String], as_json: bool) -> Printed {
    let simulation = Simulation::load(snapshot)?;
    let mut history = id.map_or_else(|| Ok(simulation.history()), |id| simulation.history_of(id))?;
    let known: BTreeSet<_> = history.events.iter().map(|event| event.fact.what.as_str()).collect();
    if !only.is_empty() && !known.is_empty() && !only.iter().any(|what| known.contains(what.as_str())) {
        let known = Vec::from_iter(known).join(", ");
        return Err(Failure::Other(format!("no `{}` is remembered; these are: {known}", only.join("` or `"))));
    }
    history.events.retain(|event| only.is_empty() || only.contains(&event.fact.what));
    if as_json { json(&history) } else { Ok(plain_lines(&history, "")) }
}
