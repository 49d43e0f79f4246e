//! Dispatch, and the exit status: 0 done, 1 the world, snapshot or run is at fault, 2 wrong usage, and 128 plus
//! the signal's number if it was asked to stop.

mod arguments;
mod audit;
mod audit_page;
mod bake;
mod batch;
mod bench;
mod bench_report;
mod check;
mod diff;
mod interrupt;
mod machine;
mod new;
mod pace;
mod play;
mod profile;
mod progress;
mod recall;
mod report;
mod run;
mod show;
mod show_csv;
mod table;
mod view;

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use genius_loci::outputs::{Outputs, Refusal, Writing};
use genius_loci::{Script, Simulation, Source, World};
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
    /// It was asked to stop, and has. The text says how to go on.
    #[error("{0}")]
    Stopped(String, interrupt::Signal),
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
        Command::Check { world, against, json } => check::check(&world, against.as_deref(), json),
        Command::Show(flags) => show::show(&flags),
        Command::Diff(flags) => diff::diff(&flags),
        Command::Why { snapshot, actor, json } => why(&snapshot, &actor, json),
        Command::Audit { world, flags } => audit::audit(&world, &flags),
        Command::Bake { world, out } => bake::bake(&world, out),
        Command::Recall(flags) => recall::recall(&flags),
        Command::View(flags) => view::view(&flags),
        Command::Batch(flags) => batch::batch(&flags),
        Command::Bench(flags) => bench::bench(&flags),
        Command::New { dir } => new::new(&dir),
        Command::Schema => Ok(Source::schema()),
    };
    let Err(failure) = printed.and_then(|text| print(&text)) else { return ExitCode::SUCCESS };
    let (label, status) = match failure {
        Failure::Stopped(_, signal) => ("stopped", signal.exit_status()),
        Failure::Usage(_) => ("error", 2),
        _ => ("error", 1),
    };
    // With standard error gone too, the status is all that is left to say it.
    let _ = writeln!(std::io::stderr(), "{label}: {failure}");
    ExitCode::from(status)
}

fn print(text: &str) -> Result<(), Failure> {
    if text.is_empty() { Ok(()) } else { check_printed(writeln!(std::io::stdout().lock(), "{}", text.trim_end())) }
}

fn check_printed(written: std::io::Result<()>) -> Result<(), Failure> {
    match written {
        // A reader such as `head` may stop early.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::writing(Path::new("standard output"))(error))
        }
        _ => Ok(()),
    }
}

fn source(world: &Path, settings: &[String]) -> Source {
    settings.iter().fold(Source::path(world), |source, setting| source.set(setting))
}

fn load(world: &Path, settings: &[String]) -> Result<World, Failure> {
    Ok(source(world, settings).load()?)
}

fn load_script(path: Option<&Path>) -> Result<Script, Failure> {
    Ok(path.map(Script::load).transpose()?.unwrap_or_default())
}

/// Refuses, before the work and not after it, an output that would destroy something or has nowhere to go.
fn check_output(outputs: &mut Outputs, flag: &str, path: Option<&Path>, writing: Writing) -> Result<(), Failure> {
    let Some(path) = path else { return Ok(()) };
    outputs.grant(flag, path, writing).map_err(|refusal| match refusal {
        Refusal::Overwrites(what) => Failure::Usage(format!("{flag} {} would overwrite {what}", path.display())),
        Refusal::Unwritable(error) => Failure::writing(path)(error),
    })
}

fn json(value: &impl Serialize) -> Printed {
    serde_json::to_string(value).map_err(|error| Failure::Other(error.to_string()))
}

fn why(snapshot: &Path, actor: &str, as_json: bool) -> Printed {
    let explanation = Simulation::load(snapshot)?.why(actor)?;
    if as_json { json(&explanation) } else { Ok(table::plain_lines(&explanation, "")) }
}
