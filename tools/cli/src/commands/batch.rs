//! `loci batch`.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use loci_api::{Error, Script, Source, format_duration};
use loci_batch::{Batch, BatchStatus, FailedRun, Folder, Part, Sweep, WorkTotals};
use serde::Serialize;

use super::check;
use crate::arguments::BatchFlags;
use crate::failure::{Failure, Printed};
use crate::machine::{cores, peak_bytes};
use crate::terminal::interrupt::Interrupt;
use crate::terminal::progress::bar_with_message;
use crate::terminal::table::{brief, counted, grouped, plain, plain_lines};
use crate::terminal::{json, print};

/// The bar moves within a run too, by this many steps.
const STEPS_IN_A_RUN: f64 = 1000.0;
const FAILURES_SHOWN_MAX: usize = 5;

#[derive(Debug, Serialize)]
struct BatchOutcome<'a> {
    world: &'a str,
    out: String,
    #[serde(flatten)]
    status: BatchStatus,
    /// How many runs this command has ended.
    ran: u64,
    interrupted: bool,
    warnings: Vec<serde_json::Value>,
    threads: usize,
    wall_s: f64,
    run_s: f64,
    simulating_s: f64,
    writing_s: f64,
    peak_bytes: Option<u64>,
}

pub fn batch(flags: &BatchFlags) -> Printed {
    let (began, sweep) = (Instant::now(), sweep(flags));
    sweep.check().map_err(Failure::Usage)?;
    let threads = flags.threads.map_or_else(cores, usize::from);
    let script = flags.script.as_ref().map(Script::load).transpose()?;
    let batch = Batch::plan(&Source::path(&flags.world.world), sweep, script, threads)?;
    let part = flags.part.unwrap_or(Part::WHOLE);
    let (interrupt, folder) = (Interrupt::listen()?, Folder::open_as(&batch, &flags.out, part)?);
    // Before the runs, which may take hours.
    if !flags.json {
        print(&check::describe_warnings(batch.warnings()))?;
    }
    let runs = folder.missing(part);
    let runs_began = Instant::now();
    let totals = work(&folder, &runs, threads, &interrupt).map_err(with_advice)?;
    let run_s = runs_began.elapsed().as_secs_f64();
    let status = folder.tabulate().map_err(with_advice)?;
    let signal = interrupt.signal().filter(|_| totals.ran < runs.len() as u64 && status.done < status.runs);
    let outcome = BatchOutcome {
        world: batch.world_name(),
        out: flags.out.display().to_string(),
        status,
        ran: totals.ran,
        interrupted: signal.is_some(),
        warnings: check::as_objects(batch.warnings()),
        threads,
        wall_s: began.elapsed().as_secs_f64(),
        run_s,
        simulating_s: totals.simulating.as_secs_f64(),
        writing_s: totals.writing.as_secs_f64(),
        peak_bytes: peak_bytes(),
    };
    print(&if flags.json { json(&outcome)? } else { describe(&outcome, batch.sweep(), flags) })?;
    match (signal, totals.failed) {
        (Some(signal), _) => {
            Err(Failure::Stopped("all is saved, and the same command goes on from here".into(), signal))
        }
        (None, 0) => Ok(String::new()),
        (None, failed) => Err(Failure::Other(format!(
            "{} failed; {} has the errors, and the same command tries again",
            counted(failed, "run"),
            flags.out.join("runs.csv").display()
        ))),
    }
}

fn sweep(flags: &BatchFlags) -> Sweep {
    let millis = |span: Duration| span.as_millis() as u64;
    Sweep {
        seeds: flags.seeds.clone(),
        set: flags.world.set.clone(),
        vary: flags.vary.clone(),
        for_ms: millis(flags.span),
        every_ms: millis(flags.every),
        sample_ms: millis(flags.sample.unwrap_or(flags.every)),
        snapshots: !flags.no_snapshots,
        detail: flags.detail.map(Into::into).unwrap_or_default(),
        observe: flags.observe.clone(),
        track: flags.track.clone(),
    }
}

fn work(folder: &Folder, runs: &[u64], threads: usize, interrupt: &Interrupt) -> Result<WorkTotals, Error> {
    let bar = bar_with_message((runs.len() as f64 * STEPS_IN_A_RUN) as u64);
    folder.work(runs, threads, |progress| {
        let failed = if progress.failed > 0 { format!(", {} failed", grouped(progress.failed)) } else { String::new() };
        bar.set_position((progress.runs * STEPS_IN_A_RUN) as u64);
        bar.set_message(format!("{} of {}{failed}", grouped(progress.ended), counted(runs.len() as u64, "run")));
        if interrupt.signal().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

fn with_advice(error: Error) -> Failure {
    match error {
        Error::File { .. } => {
            Failure::Other(format!("{error}\nWhat is done is safe. Mend that, and repeat the command."))
        }
        other => other.into(),
    }
}

fn describe(outcome: &BatchOutcome, sweep: &Sweep, flags: &BatchFlags) -> String {
    let BatchStatus { runs, done, failed, missing, failures } = &outcome.status;
    let seeds = format!("{} {}", if sweep.seeds.count() == 1 { "seed" } else { "seeds" }, sweep.seeds);
    let variants =
        if sweep.vary.is_empty() { String::new() } else { format!(" in {}", counted(sweep.variants(), "variant")) };
    let others = [(*failed, "failed"), (*missing, "still to run")].into_iter().filter(|(count, _)| *count > 0);
    let others: String = others.map(|(count, what)| format!(", {} {what}", grouped(count))).collect();
    let work = match outcome.ran {
        0 if outcome.interrupted => String::new(),
        0 => " There was nothing for this command to run.".into(),
        ran => {
            let (took, threads) =
                (brief(Duration::from_secs_f64(outcome.wall_s)), counted(outcome.threads as u64, "thread"));
            format!(" Ran {} in {took} on {threads}.", grouped(ran))
        }
    };
    let failures = failures.iter().take(FAILURES_SHOWN_MAX).map(|FailedRun { run, seed, set, error }| {
        let settings: String = set.iter().map(|setting| format!(", {}", plain(setting))).collect();
        let error = plain_lines(error, "  ");
        format!("\nRun {run} (seed {seed}{settings}) failed:\n{error}")
    });
    format!(
        "{} for {}, {seeds}{variants}: {} of {} done{others}.{work}\n{}\nThe charts are in {}, and the CSV files are beside it.",
        plain(outcome.world),
        format_duration(flags.span),
        grouped(*done),
        counted(*runs, "run"),
        failures.collect::<String>(),
        flags.out.join("report.html").display(),
    )
}
