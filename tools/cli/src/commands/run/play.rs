//! The middle of `run` and `resume`: advancing in slices, with the event log and the progress bar.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use loci_api::{Script, Simulation};

use crate::arguments::RunFlags;
use crate::failure::Failure;
use crate::step_times::StepTimes;
use crate::terminal::interrupt::Interrupt;
use crate::terminal::progress::bar_with_message;

/// Without `--step`, slices grow until one takes about this long, which keeps the bar moving and the log small.
const SLICE_WALL_TIME: Duration = Duration::from_millis(100);
const FIRST_SLICE: Duration = Duration::from_secs(4 * 3600);

pub struct EventLog<'a> {
    file: BufWriter<File>,
    path: &'a Path,
}

impl<'a> EventLog<'a> {
    pub fn create(path: &'a Path) -> Result<Self, Failure> {
        Ok(Self { file: BufWriter::new(File::create(path).map_err(Failure::writing(path))?), path })
    }

    fn append(&mut self, simulation: &mut Simulation, is_last: bool) -> Result<(), Failure> {
        let written = simulation.drain_events().try_for_each(|event| {
            serde_json::to_writer(&mut self.file, &event)?;
            self.file.write_all(b"\n")
        });
        written.and_then(|()| if is_last { self.file.flush() } else { Ok(()) }).map_err(Failure::writing(self.path))
    }
}

/// After a failure in a run with `--save`, the simulation stands where a resume with the script repeats no line.
pub fn play(
    simulation: &mut Simulation,
    script: &Script,
    mut log: Option<EventLog>,
    flags: &RunFlags,
    interrupt: &Interrupt,
) -> Result<StepTimes, Failure> {
    let bar = bar_with_message(flags.span.as_millis() as u64);
    let (mut times, mut left, mut slice) = (StepTimes::default(), flags.span, flags.step.unwrap_or(FIRST_SLICE));
    let mut shown_at = Duration::ZERO;
    let shared = if flags.save.is_some() { shared_instants(script) } else { Vec::new() };
    // The log is in order of time.
    simulation.allow_trailing(if flags.step.is_some() && log.is_none() { flags.trail } else { Duration::ZERO });
    loop {
        let (span, now) = (slice.min(left), simulation.now());
        let next_shared = shared.get(shared.partition_point(|&time| time < now));
        let before = next_shared.is_some_and(|&time| time - now < span).then(|| simulation.clone());
        let began = Instant::now();
        let played = simulation.play(script, span);
        let took = began.elapsed();
        times.record(took);
        left -= span;
        let is_last = left.is_zero() || interrupt.signal().is_some() || played.is_err();
        // What happened before a command was refused still belongs in the log.
        let logged = log.as_mut().map_or(Ok(()), |log| log.append(simulation, is_last));
        // The lines before the refused one at its instant are taken back.
        if let (Err(_), Some(mut before)) = (&played, before)
            && before.play(script, simulation.now() - now).is_ok()
        {
            *simulation = before;
        }
        played?;
        logged?;
        if is_last {
            let began = Instant::now();
            simulation.settle();
            times.total += began.elapsed();
            return Ok(times);
        }
        if flags.step.is_none() && took < SLICE_WALL_TIME / 2 {
            slice = slice.saturating_mul(2);
        } else if flags.step.is_none() && took > SLICE_WALL_TIME * 10 {
            slice = (slice / 2).max(FIRST_SLICE);
        }
        if times.total - shown_at >= SLICE_WALL_TIME / 4 {
            shown_at = times.total;
            bar.set_message(simulation.date());
            bar.set_position((flags.span - left).as_millis() as u64);
        }
    }
}

/// Those that have several lines, in order.
fn shared_instants(script: &Script) -> Vec<Duration> {
    script.times().zip(script.times().skip(1)).filter_map(|(one, next)| (one == next).then_some(one)).collect()
}
