//! `loci run` and `loci resume`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use genius_loci::{Costing, Costs, Migration, Script, Simulation, Summary, format_duration};
use serde::Serialize;

use super::arguments::{RunFlags, WorldArguments};
use super::interrupt::Interrupt;
use super::pace::{Pace, Percentiles};
use super::progress::bar_with_message;
use super::{Failure, Printed, check_writable, json, load, print, report};

/// Without `--step`, slices grow until one takes about this long, which keeps the bar moving and the log small.
const SLICE_WALL_TIME: Duration = Duration::from_millis(100);
const FIRST_SLICE: Duration = Duration::from_secs(4 * 3600);

#[derive(Debug, Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub summary: Summary,
    pub threads: usize,
    pub load_s: f64,
    pub run_s: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_us: Option<Percentiles>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub migration: Option<Migration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Costs>,
    /// It was asked to stop before its end.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    #[serde(skip)]
    pub simulated: Duration,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<String>,
}

pub fn start(world: &WorldArguments, seed: u64, flags: &RunFlags) -> Printed {
    check_outputs(flags, &world.world, false)?;
    let started = Instant::now();
    run(Simulation::new(&load(&world.world, &world.set)?, seed), started, flags)
}

pub fn resume(snapshot: &Path, world: Option<&Path>, settings: &[String], flags: &RunFlags) -> Printed {
    check_outputs(flags, snapshot, true)?;
    let started = Instant::now();
    let simulation = match world {
        Some(world) => Simulation::load_in(snapshot, &load(world, settings)?)?,
        None => Simulation::load(snapshot)?,
    };
    run(simulation, started, flags)
}

/// Refuses, before the run and not after it, an output that would destroy an input or has nowhere to go.
fn check_outputs(flags: &RunFlags, input: &Path, may_save_over_input: bool) -> Result<(), Failure> {
    let identity =
        |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into());
    let mut taken: Vec<PathBuf> = flags.script.iter().map(|script| identity(script)).collect();
    for (flag, path) in [("--events", &flags.events), ("--save", &flags.save)] {
        let Some(path) = path else { continue };
        let (output, may_replace) = (identity(path), may_save_over_input && flag == "--save");
        let is_world_file = output.extension().is_some_and(|extension| extension == "toml") && output.is_file();
        if is_world_file
            || output == identity(input) && !may_replace
            || taken.contains(&output) && (output.is_file() || !output.exists())
        {
            return Err(Failure::Usage(format!(
                "{flag} {} would overwrite a file that this run needs",
                path.display()
            )));
        }
        check_writable(path)?;
        taken.push(output);
    }
    Ok(())
}

fn run(mut simulation: Simulation, started: Instant, flags: &RunFlags) -> Printed {
    let script = flags.script.as_ref().map(Script::load).transpose()?.unwrap_or_default();
    script.check(&simulation)?;
    flags.threads.map(|threads| simulation.set_threads(threads.into())).transpose()?;
    simulation.record_events(flags.events.is_some());
    simulation.record_learning(flags.learning);
    flags.detail.into_iter().for_each(|detail| simulation.set_detail(detail.into()));
    replace_observers(&mut simulation, &flags.observe)?;
    let load_s = started.elapsed().as_secs_f64();
    simulation.record_costs(if flags.profile { Costing::Rules } else { Costing::Off });
    let (interrupt, began) = (Interrupt::listen()?, simulation.now());
    let pace = play(&mut simulation, &script, flags, &interrupt)?;
    let simulated = simulation.now() - began;
    let signal = interrupt.signal().filter(|_| simulated < flags.span);
    let save = flags.save.clone().or_else(|| signal.map(|_| unused_snapshot_name()));
    save.as_ref().map(|path| simulation.save(path)).transpose()?;
    let (saved, interrupted) = (save.map(|path| path.display().to_string()), signal.is_some());
    let (run_s, step_us) = (pace.total.as_secs_f64(), flags.step.map(|_| pace.percentiles()));
    let migration = Some(simulation.migration().clone()).filter(|migration| !migration.amendments().is_empty());
    let changes = migration.as_ref().map_or(String::new(), |migration| super::check::describe(migration) + "\n");
    let (summary, threads, profile) = (simulation.summary(), simulation.threads(), simulation.costs());
    if flags.profile && profile.is_none() && flags.script.is_some() {
        let _ = writeln!(
            std::io::stderr(),
            "warning: there is no profile, since the script changed the world. Save after that, and profile a resume."
        );
    }
    let outcome =
        Outcome { summary, threads, load_s, run_s, step_us, migration, profile, interrupted, simulated, saved };
    let text = if flags.json { json(&outcome)? } else { changes + &report::describe(&simulation, &outcome) };
    let (Some(signal), Some(saved)) = (signal, &outcome.saved) else { return Ok(text) };
    print(&text)?;
    Err(Failure::Stopped(format!("to finish: {}", resume_command(saved, flags.span - simulated, flags)), signal))
}

/// For a run that is stopped with no `--save`.
fn unused_snapshot_name() -> PathBuf {
    let name =
        |nth| PathBuf::from(if nth == 1 { "interrupted.loci".into() } else { format!("interrupted-{nth}.loci") });
    (1_u64..).map(name).find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

fn resume_command(saved: &str, left: Duration, flags: &RunFlags) -> String {
    let quoted = |path: &Path| {
        let text = path.display().to_string();
        let text = if text.starts_with('-') { format!("./{text}") } else { text };
        let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "-_./".contains(letter));
        if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
    };
    let files = [("--script", &flags.script), ("--save", &flags.save)].into_iter();
    let files: String = files.filter_map(|(flag, path)| Some(format!(" {flag} {}", quoted(path.as_ref()?)))).collect();
    format!("loci resume {} --for {}{files}", quoted(Path::new(saved)), format_duration(left))
}

/// Observers that are there already are left alone, so that naming them again changes nothing.
pub fn replace_observers(simulation: &mut Simulation, wanted: &[String]) -> Result<(), Failure> {
    let mut unwanted = if wanted.is_empty() { Vec::new() } else { simulation.observers() };
    for area in wanted {
        match unwanted.iter().position(|saved| saved == area) {
            Some(saved) => drop(unwanted.remove(saved)),
            None => simulation.observe(area).map_err(|error| Failure::Other(format!("--observe: {error}")))?,
        }
    }
    Ok(unwanted.iter().try_for_each(|area| simulation.leave(area))?)
}

fn play(
    simulation: &mut Simulation,
    script: &Script,
    flags: &RunFlags,
    interrupt: &Interrupt,
) -> Result<Pace, Failure> {
    let mut log = flags
        .events
        .as_ref()
        .map(|path| File::create(path).map(|file| (BufWriter::new(file), path)).map_err(Failure::writing(path)))
        .transpose()?;
    let bar = bar_with_message(flags.span.as_millis() as u64);
    let (mut pace, mut left, mut slice) = (Pace::default(), flags.span, flags.step.unwrap_or(FIRST_SLICE));
    let mut shown_at = Duration::ZERO;
    loop {
        let (span, began) = (slice.min(left), Instant::now());
        let played = simulation.play(script, span);
        let took = began.elapsed();
        pace.record(took);
        left -= span;
        let is_last = left.is_zero() || interrupt.signal().is_some();
        // What happened before a command was refused still belongs in the log.
        if let Some((log, path)) = &mut log {
            let written = simulation.drain_events().try_for_each(|event| {
                serde_json::to_writer(&mut *log, &event)?;
                log.write_all(b"\n")
            });
            written
                .and_then(|()| if is_last || played.is_err() { log.flush() } else { Ok(()) })
                .map_err(Failure::writing(path))?;
        }
        played?;
        if is_last {
            return Ok(pace);
        }
        if flags.step.is_none() && took < SLICE_WALL_TIME / 2 {
            slice = slice.saturating_mul(2);
        } else if flags.step.is_none() && took > SLICE_WALL_TIME * 10 {
            slice = (slice / 2).max(FIRST_SLICE);
        }
        if pace.total - shown_at >= SLICE_WALL_TIME / 4 {
            shown_at = pace.total;
            bar.set_message(simulation.date());
            bar.set_position((flags.span - left).as_millis() as u64);
        }
    }
}
