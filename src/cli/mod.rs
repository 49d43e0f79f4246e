//! Dispatch, and the exit status: 0 done, 1 the world, snapshot or run is at fault, 2 wrong usage.

mod arguments;
mod pace;
mod report;
mod run;
mod show;
mod table;

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use genius_loci::{Simulation, Source, World};
use serde::Serialize;

use arguments::{Command, Loci};

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Library(#[from] genius_loci::Error),
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Other(String),
}

impl Failure {
    fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |error| Self::Other(format!("cannot write {}: {error}", path.display()))
    }
}

/// What a command prints on standard output.
type Printed = Result<String, Failure>;

pub fn main() -> ExitCode {
    let printed = match Loci::parse().command {
        Command::Run { world, seed, flags } => run::start(&world, seed, &flags),
        Command::Resume { snapshot, world, set, flags } => run::resume(&snapshot, world.as_deref(), &set, &flags),
        Command::Check { world, json } => load(&world.world, &world.set).and_then(|world| check(&world, json)),
        Command::Show { snapshot, id, json } => show::show(&snapshot, id.as_deref(), json),
        Command::Why { snapshot, actor, json } => why(&snapshot, &actor, json),
        Command::New { dir } => new(&dir),
    };
    let written = printed.and_then(|text| match writeln!(std::io::stdout().lock(), "{}", text.trim_end()) {
        // A reader such as `head` may stop early.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::writing(Path::new("standard output"))(error))
        }
        _ => Ok(()),
    });
    let Err(failure) = written else { return ExitCode::SUCCESS };
    // With standard error gone too, the status is all that is left to say it.
    let _ = writeln!(std::io::stderr(), "error: {failure}");
    ExitCode::from(if matches!(failure, Failure::Usage(_)) { 2 } else { 1 })
}

fn load(world: &Path, settings: &[String]) -> Result<World, Failure> {
    Ok(settings.iter().fold(Source::path(world), |source, setting| source.set(setting)).load()?)
}

fn json(value: &impl Serialize) -> Printed {
    serde_json::to_string(value).map_err(|error| Failure::Other(error.to_string()))
}

fn check(world: &World, as_json: bool) -> Printed {
    let counts = world.counts();
    if as_json {
        let warnings = world.warnings().iter().map(|warning| {
            serde_json::json!({ "file": warning.file(), "line": warning.line(), "message": warning.message(), "suggestion": warning.suggestion() })
        });
        return json(
            &serde_json::json!({ "name": world.name(), "counts": counts, "warnings": warnings.collect::<Vec<_>>() }),
        );
    }
    let sizes = [
        (counts.settlements, "settlement"),
        (counts.areas, "area"),
        (counts.things, "thing"),
        (counts.actors, "actor"),
    ];
    let sizes = sizes.map(|(count, noun)| table::counted(count as u64, noun)).join(", ");
    let warnings: String = world.warnings().iter().map(|warning| format!("warning: {warning}\n\n")).collect();
    Ok(format!("{warnings}{} has no mistakes: {sizes}.", table::plain(world.name())))
}

fn why(snapshot: &Path, actor: &str, as_json: bool) -> Printed {
    let explanation = Simulation::load(snapshot)?.why(actor)?;
    if as_json {
        json(&explanation)
    } else {
        Ok(explanation.to_string().lines().map(|line| table::plain(line) + "\n").collect())
    }
}

fn new(folder: &Path) -> Printed {
    let file = folder.join("world.toml");
    std::fs::create_dir_all(folder).map_err(Failure::writing(folder))?;
    File::create_new(&file).and_then(|mut file| file.write_all(Source::starter().as_bytes())).map_err(|error| {
        match error.kind() {
            ErrorKind::AlreadyExists => {
                Failure::Other(format!("{} exists already, and is left as it is", file.display()))
            }
            _ => Failure::writing(&file)(error),
        }
    })?;
    Ok(format!("Wrote {}. Its first lines say what to try.", file.display()))
}
