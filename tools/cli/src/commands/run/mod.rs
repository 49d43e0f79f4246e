//! `loci run` and `loci resume`.

mod play;
mod profile;
mod report;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use loci_api::{Amended, Costing, Costs, Migration, Script, Simulation, Summary, format_duration};
use serde::Serialize;

use crate::arguments::{RunFlags, WorldArguments};
use crate::failure::{Failure, Printed};
use crate::inputs::{load, load_script};
use crate::machine::{cores, pool_with_this_thread};
use crate::outputs::{Outputs, Writing, is_device, save_anew};
use crate::step_times::Percentiles;
use crate::terminal::interrupt::Interrupt;
use crate::terminal::{json, print};
use play::{EventLog, play};

#[derive(Debug, Serialize)]
pub struct RunOutcome {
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
    let started = Instant::now();
    run(Simulation::new(&load(&world.world, &world.set)?, seed), None, started, flags)
}

pub fn resume(snapshot: &Path, world: Option<&Path>, settings: &[String], flags: &RunFlags) -> Printed {
    let started = Instant::now();
    let simulation = match world {
        Some(world) => Simulation::load_in(snapshot, &load(world, settings)?)?,
        None => Simulation::load(snapshot)?,
    };
    run(simulation, Some(snapshot), started, flags)
}

/// A `--set` of the snapshot that was not repeated, if the patch has also removed things.
fn forgotten_setting(migration: &Migration) -> Option<&str> {
    let names = |change, what| {
        let amendments = migration.amendments().iter().filter(move |it| it.change == change && it.what == what);
        amendments.map(|amendment| amendment.name.as_str())
    };
    let is_repeated =
        |old: &str| names(Amended::Added, "setting").any(|new| new.split('=').next() == old.split('=').next());
    names(Amended::Removed, "thing").chain(names(Amended::Removed, "area")).next()?;
    names(Amended::Removed, "setting").find(|setting| !is_repeated(setting))
}

fn check_outputs(
    flags: &RunFlags,
    simulation: &Simulation,
    script: &Script,
    resumed: Option<&Path>,
) -> Result<(), Failure> {
    if flags.save.is_none() && flags.events.is_none() {
        return Ok(());
    }
    let mut outputs = Outputs::of(simulation.world(), script, flags.script.as_deref());
    if let Some((snapshot, setting)) = resumed.zip(forgotten_setting(simulation.migration())) {
        let what = format!(
            "the snapshot that is resumed, which has things that this world lacks. It was made with `--set {setting}`: \
             repeat that, or save to another file"
        );
        outputs.spare(snapshot, &what);
    }
    outputs.grant("--save", flags.save.as_deref(), Writing::Whole)?;
    // A resume may save over its snapshot, and nothing else may.
    resumed.into_iter().for_each(|snapshot| outputs.spare(snapshot, "the snapshot that is resumed"));
    outputs.grant("--events", flags.events.as_deref(), Writing::Streamed)
}

fn run(mut simulation: Simulation, resumed: Option<&Path>, started: Instant, flags: &RunFlags) -> Printed {
    let script = load_script(flags.script.as_deref())?;
    script.check(&simulation)?;
    // A large snapshot is not loaded on this thread, so it is best left with those that loaded it.
    let pool = resumed.is_none().then(|| pool_with_this_thread(flags.threads.map_or_else(cores, usize::from)));
    match (pool.flatten(), flags.threads) {
        (Some(pool), _) => simulation.set_thread_pool(pool),
        (None, Some(threads)) => simulation.set_threads(threads.into())?,
        (None, None) => {}
    }
    simulation.record_events(flags.events.is_some());
    simulation.record_learning(flags.learning);
    flags.detail.into_iter().for_each(|detail| simulation.set_detail(detail.into()));
    replace_observers(&mut simulation, &flags.observe)?;
    let load_s = started.elapsed().as_secs_f64();
    simulation.record_costs(if flags.profile { Costing::Rules } else { Costing::Off });
    let (interrupt, began) = (Interrupt::listen()?, simulation.now());
    // Only now, so that a signal cannot leave a trial file behind.
    check_outputs(flags, &simulation, &script, resumed)?;
    let log = flags.events.as_deref().map(EventLog::create).transpose()?;
    let played = play(&mut simulation, &script, log, flags, &interrupt).and_then(|times| {
        flags.save.iter().try_for_each(|path| simulation.save(path))?;
        Ok(times)
    });
    let simulated = simulation.now() - began;
    let times = played.map_err(|failure| rescue(&simulation, failure, flags.span - simulated, flags))?;
    let signal = interrupt.signal().filter(|_| simulated < flags.span);
    let save = match (&flags.save, signal) {
        (None, Some(_)) => {
            let stem = Path::new("interrupted");
            Some(save_anew(stem, &simulation.to_bytes()).map_err(Failure::writing(&stem.with_extension("loci")))?)
        }
        _ => flags.save.clone(),
    };
    let (saved, interrupted) = (save.map(|path| path.display().to_string()), signal.is_some());
    let (run_s, step_us) = (times.total.as_secs_f64(), flags.step.map(|_| times.percentiles()));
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
        RunOutcome { summary, threads, load_s, run_s, step_us, migration, profile, interrupted, simulated, saved };
    let text = if flags.json { json(&outcome)? } else { changes + &report::describe(&simulation, &outcome) };
    let (Some(signal), Some(saved)) = (signal, &outcome.saved) else { return Ok(text) };
    print(&text)?;
    Err(Failure::Stopped(format!("to finish: {}", resume_command(saved, flags.span - simulated, flags)), signal))
}

/// Keeps the state that a failed run has reached: beside the `--save` file, or failing that in the working folder.
/// The file itself is left alone, since it is taken for the run's end.
fn rescue(simulation: &Simulation, failure: Failure, left: Duration, flags: &RunFlags) -> Failure {
    let Some(save) = &flags.save else { return failure };
    let mut name = save.file_stem().unwrap_or_default().to_owned();
    name.push("-failed");
    let (snapshot, time) = (simulation.to_bytes(), format_duration(simulation.now()));
    let beside = (!is_device(save)).then(|| save_anew(&save.with_file_name(&name), &snapshot).ok()).flatten();
    let advice = match beside.map_or_else(|| save_anew(&PathBuf::from(name), &snapshot), Ok) {
        Ok(saved) => {
            let saved = saved.display().to_string();
            format!("The state after {time} is in {saved}. To finish: {}", resume_command(&saved, left, flags))
        }
        Err(error) => format!("The state after {time} could not be saved: {error}"),
    };
    Failure::Other(format!("{failure}\n{advice}"))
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
