//! `loci why`.

use std::path::Path;

use loci_api::Simulation;

use crate::failure::Printed;
use crate::terminal::{json, table};

pub fn why(snapshot: &Path, actor: &str, as_json: bool) -> Printed {
    let explanation = Simulation::load(snapshot)?.why(actor)?;
    if as_json { json(&explanation) } else { Ok(table::plain_lines(&explanation, "")) }
}
