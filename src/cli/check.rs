//! `loci check`.

use std::path::Path;

use genius_loci::{Migration, Simulation};

use super::arguments::WorldArguments;
use super::{Printed, json, load, table};

pub fn check(arguments: &WorldArguments, against: Option<&Path>, as_json: bool) -> Printed {
    let world = load(&arguments.world, &arguments.set)?;
    let (counts, patched) =
        (world.counts(), against.map(|snapshot| Simulation::load_in(snapshot, &world)).transpose()?);
    let migration = patched.as_ref().map(Simulation::migration);
    if as_json {
        let warnings = world.warnings().iter().map(|warning| {
            serde_json::json!({ "file": warning.file(), "line": warning.line(), "message": warning.message(), "suggestion": warning.suggestion() })
        });
        let mut report =
            serde_json::json!({ "name": world.name(), "counts": counts, "warnings": warnings.collect::<Vec<_>>() });
        migration.into_iter().for_each(|migration| report["migration"] = serde_json::json!(migration));
        return json(&report);
    }
    let sizes = [
        (counts.settlements, "settlement"),
        (counts.areas, "area"),
        (counts.things, "thing"),
        (counts.actors, "actor"),
    ];
    let sizes = sizes.map(|(count, noun)| table::counted(count as u64, noun)).join(", ");
    let warnings: String = world.warnings().iter().map(|warning| format!("warning: {warning}\n\n")).collect();
    let changes = migration.map(describe).unwrap_or_default();
    Ok(format!("{warnings}{} has no mistakes: {sizes}.\n{changes}", table::plain(world.name())))
}

pub fn describe(migration: &Migration) -> String {
    let lines: String = migration.to_string().lines().map(|line| format!("  {}\n", table::plain(line))).collect();
    match migration.amendments().len() {
        0 => "The snapshot resumes in this world unchanged.\n".into(),
        count => {
            format!("The snapshot resumes in this world with {}:\n{lines}", table::counted(count as u64, "change"))
        }
    }
}
