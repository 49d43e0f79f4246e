//! One run, from wherever it had got to until its end, a failure, or the word to stop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use loci_api::{Error, Script, Simulation, World};

use super::pool::WorkQueue;
use super::writer::WriteJob;
use crate::plan::{Batch, begin};
use crate::storage::run_folder::{CHECKPOINT, Claim, Ending, now, snapshot_name};
use crate::storage::sample::Sample;

/// Slices are fitted to take about this long, which keeps the progress moving and a stop prompt.
const SLICE_WALL_TIME: Duration = Duration::from_millis(200);
const SLICE_MS_MIN: u64 = 60_000;
const FIRST_SLICE_MS: u64 = 3_600_000;
/// The most work that a kill can cost a run whose snapshots are further apart.
const CHECKPOINT_WALL_TIME: Duration = Duration::from_secs(60);

/// What a worker keeps from one run to the next.
pub struct Worker<'a> {
    batch: &'a Batch,
    queue: &'a WorkQueue,
    writer: Sender<WriteJob>,
    threads: usize,
    /// The variant that it last ran.
    loaded: Option<(u64, (World, Script))>,
    /// How long it has waited for the writer.
    pub waited: Duration,
}

/// What outlasts a failure of the run in hand: above all, the samples that have yet to be handed over.
struct RunBuffer {
    claim: Arc<Claim>,
    offset: u64,
    samples: Vec<u8>,
    /// How much of the run's span the queue knows to be behind it.
    counted: u64,
}

impl<'a> Worker<'a> {
    pub fn new(batch: &'a Batch, queue: &'a WorkQueue, writer: Sender<WriteJob>, threads: usize) -> Self {
        Self { batch, queue, writer, threads, loaded: None, waited: Duration::ZERO }
    }

    pub fn perform(&mut self, run: u64, claim: Claim) {
        let mut buffer = RunBuffer { claim: Arc::new(claim), offset: 0, samples: Vec::new(), counted: 0 };
        let ending = match catch_unwind(AssertUnwindSafe(|| self.simulate(run, &mut buffer))) {
            Ok(Ok(None)) => return,
            Ok(Ok(Some(ending))) => ending,
            Ok(Err(error)) => Ending::Failed { error: error.to_string() },
            Err(panic) => {
                let said = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Ending::Failed { error: format!("the simulation broke down: {}", said.unwrap_or("it gave no reason")) }
            }
        };
        self.count(&mut buffer, self.batch.sweep().for_ms);
        self.deliver(&mut buffer, None, Some(ending));
    }

    fn count(&self, buffer: &mut RunBuffer, time: u64) {
        self.queue.add_runs((time - buffer.counted) as f64 / self.batch.sweep().for_ms as f64);
        buffer.counted = time;
    }

    /// `None` if it was stopped.
    fn simulate(&mut self, run: u64, buffer: &mut RunBuffer) -> Result<Option<Ending>, Error> {
        let (batch, (mut simulation, script)) = (self.batch, self.take_up(run, buffer)?);
        let (timetable, mut slice, mut saved_at) = (batch.sweep().timetable(), FIRST_SLICE_MS, Instant::now());
        while now(&simulation) < timetable.end {
            let (span, began) = (slice.min(timetable.next_stop(now(&simulation)) - now(&simulation)), Instant::now());
            simulation.play(&script, Duration::from_millis(span))?;
            slice = match began.elapsed() {
                took if took > SLICE_WALL_TIME * 2 => (span / 2).max(SLICE_MS_MIN),
                took if took < SLICE_WALL_TIME / 2 => slice.max(span.saturating_mul(2)),
                _ => slice,
            };
            let (time, is_stopping) = (now(&simulation), self.queue.is_stopping());
            self.count(buffer, time);
            if timetable.has_sample_at(time) {
                Sample::of(&simulation, &batch.sweep().track).append_to(&mut buffer.samples);
            }
            let needs_checkpoint = time < timetable.end && (is_stopping || saved_at.elapsed() > CHECKPOINT_WALL_TIME);
            let name = timetable.has_snapshot_at(time).then(|| snapshot_name(time));
            if let Some(name) = name.or(needs_checkpoint.then(|| CHECKPOINT.into())) {
                self.deliver(buffer, Some((name, simulation.to_bytes())), None);
                saved_at = Instant::now();
            }
            if is_stopping && time < timetable.end {
                return Ok(None);
            }
        }
        Ok(Some(Ending::of(&simulation)))
    }

    fn take_up(&mut self, run: u64, buffer: &mut RunBuffer) -> Result<(Simulation, Script), Error> {
        let (sweep, (variant, seed)) = (self.batch.sweep(), self.batch.sweep().variant_and_seed(run));
        let kept = self.loaded.take().filter(|(loaded, _)| *loaded == variant);
        let (_, (world, script)) =
            self.loaded.insert(kept.map_or_else(|| self.batch.load(variant).map(|both| (variant, both)), Ok)?);
        let mut simulation = match buffer.claim.folder.resume(world, seed) {
            Some((simulation, offset)) => {
                buffer.offset = offset;
                simulation
            }
            None => {
                let simulation = begin(world, sweep, seed)?;
                Sample::of(&simulation, &sweep.track).append_to(&mut buffer.samples);
                simulation
            }
        };
        simulation.set_threads(self.threads)?;
        Ok((simulation, script.clone()))
    }

    fn deliver(&mut self, buffer: &mut RunBuffer, save: Option<(String, Vec<u8>)>, ending: Option<Ending>) {
        let (samples, offset, began) = (std::mem::take(&mut buffer.samples), buffer.offset, Instant::now());
        buffer.offset += samples.len() as u64;
        // A writer that has gone has stopped the batch, and has the error to tell.
        _ = self.writer.send(WriteJob { claim: buffer.claim.clone(), offset, samples, save, ending });
        self.waited += began.elapsed();
    }
}
