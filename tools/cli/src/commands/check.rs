//! `loci check`.

use std::path::Path;

use loci_api::{Error, Migration, Mistake, Simulation};

use crate::arguments::WorldArguments;
use crate::failure::{Failure, Printed};
use crate::inputs::load;
use crate::terminal::{json, print, table};

pub fn check(arguments: &WorldArguments, against: Option<&Path>, as_json: bool) -> Printed {
    let loaded = load(&arguments.world, &arguments.set);
    if let (true, Err(Failure::Library(Error::Mistakes(mistakes)))) = (as_json, &loaded) {
        print(&json(&serde_json::json!({ "mistakes": as_objects(mistakes) }))?)?;
    }
    let world = loaded?;
    let (counts, patched) =
        (world.counts(), against.map(|snapshot| Simulation::load_in(snapshot, &world)).transpose()?);
    let migration = patched.as_ref().map(Simulation::migration);
    let dormancy = world.dormancy_notes();
    if as_json {
        let warnings = as_objects(world.warnings());
        let mut report =
            serde_json::json!({ "world": world.name(), "counts": counts, "mistakes": [], "warnings": warnings });
        migration.into_iter().for_each(|migration| report["migration"] = serde_json::json!(migration));
        if !dormancy.is_empty() {
            report["dormancy"] = serde_json::json!(dormancy);
        }
        return json(&report);
    }
    let sizes = [
        (counts.settlements, "settlement"),
        (counts.areas, "area"),
        (counts.things, "thing"),
        (counts.actors, "actor"),
    ];
    let sizes = sizes.map(|(count, noun)| table::counted(count as u64, noun)).join(", ");
    let warnings = describe_warnings(world.warnings());
    let changes = migration.map(describe).unwrap_or_default();
    let dormancy: String = dormancy.iter().map(|note| format!("{}\n", table::plain(note))).collect();
    Ok(format!("{warnings}{} has no mistakes: {sizes}.\n{dormancy}{changes}", table::plain(world.name())))
}

pub fn describe_warnings(warnings: &[Mistake]) -> String {
    warnings.iter().map(|warning| format!("warning: {warning}\n\n")).collect()
}

pub fn as_objects(mistakes: &[Mistake]) -> Vec<serde_json::Value> {
    let as_object = |mistake: &Mistake| {
        let (file, line, text) = (mistake.file(), mistake.line(), mistake.text());
        let (message, suggestion) = (mistake.message(), mistake.suggestion());
        serde_json::json!({ "file": file, "line": line, "text": text, "message": message, "suggestion": suggestion })
    };
    mistakes.iter().map(as_object).collect()
}

pub fn describe(migration: &Migration) -> String {
    let lines = table::plain_lines(migration, "  ");
    match migration.amendments().len() {
        0 => "The snapshot resumes in this world unchanged.\n".into(),
        count => {
            format!("The snapshot resumes in this world with {}:\n{lines}", table::counted(count as u64, "change"))
        }
    }
}
