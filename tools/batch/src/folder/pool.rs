//! Running many runs side by side: a worker for each thread, and a writer for each worker.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{Builder, Scope};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use loci_api::Error;
use parking_lot::Mutex;

use super::Folder;
use super::worker::Worker;
use super::writer::{self, WriteJob};
use crate::plan::STACK_BYTES;
use crate::storage::lock::LOCK_PERIOD;
use crate::storage::run_folder::Ending;

const WATCH_PERIOD: Duration = Duration::from_millis(50);

/// How far the runs that were asked for have got.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkProgress {
    /// With the fractions of those under way.
    pub runs: f64,
    pub ended: u64,
    pub failed: u64,
}

/// What one call of [`Folder::work`] came to. The times are added up over its threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkTotals {
    /// The runs that it brought to their end, or to a failure.
    pub ran: u64,
    pub failed: u64,
    pub simulating: Duration,
    pub writing: Duration,
}

/// What all the threads share.
#[derive(Default)]
pub(super) struct WorkQueue {
    /// Each run, and whether another command was found to have it.
    waiting: Mutex<VecDeque<(u64, bool)>>,
    is_stopping: AtomicBool,
    progress: Mutex<WorkProgress>,
    totals: Mutex<WorkTotals>,
    error: Mutex<Option<Error>>,
}

impl WorkQueue {
    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Relaxed)
    }

    pub fn add_runs(&self, share: f64) {
        self.progress.lock().runs += share;
    }

    fn fail(&self, error: Error) {
        self.error.lock().get_or_insert(error);
        self.is_stopping.store(true, Relaxed);
    }

    fn next_run(&self) -> Option<(u64, bool)> {
        if self.is_stopping() { None } else { self.waiting.lock().pop_front() }
    }
}

impl Folder<'_> {
    /// Does some runs. `watch` is called often, on this thread; if it breaks, those under way are saved and left.
    ///
    /// A run that fails is recorded, and the rest go on. A file that cannot be written stops them all.
    pub fn work(
        &self,
        runs: &[u64],
        threads: usize,
        mut watch: impl FnMut(WorkProgress) -> ControlFlow<()>,
    ) -> Result<WorkTotals, Error> {
        let queue =
            WorkQueue { waiting: Mutex::new(runs.iter().map(|&run| (run, false)).collect()), ..WorkQueue::default() };
        let workers = threads.max(1).min(runs.len());
        std::thread::scope(|scope| {
            // Nothing is sent: it closes when the last writer has finished.
            let (alive, finished) = crossbeam_channel::bounded::<()>(0);
            for _ in 0..workers {
                if let Err(error) = self.start_worker(scope, &queue, (threads / workers).max(1), alive.clone()) {
                    queue.fail(Error::Command(format!("cannot start {threads} threads: {error}")));
                }
            }
            drop(alive);
            while finished.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout) {
                let progress = *queue.progress.lock();
                queue.is_stopping.fetch_or(watch(progress).is_break(), Relaxed);
            }
        });
        queue.error.into_inner().map_or(Ok(queue.totals.into_inner()), Err)
    }

    fn start_worker<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        queue: &'scope WorkQueue,
        threads: usize,
        alive: Sender<()>,
    ) -> std::io::Result<()> {
        let (outbox, inbox) = writer::channel();
        Builder::new().name("loci-writer".into()).spawn_scoped(scope, move || {
            write_all(queue, inbox).unwrap_or_else(|error| queue.fail(error));
            drop(alive);
        })?;
        Builder::new().name("loci-worker".into()).stack_size(STACK_BYTES).spawn_scoped(scope, move || {
            let worker = Worker::new(self.batch, queue, outbox, threads);
            self.take_runs(queue, worker).unwrap_or_else(|error| queue.fail(error));
        })?;
        Ok(())
    }

    fn take_runs(&self, queue: &WorkQueue, mut worker: Worker) -> Result<(), Error> {
        while let Some((run, was_taken)) = queue.next_run() {
            match self.run(run).claim()? {
                Some(claim) if claim.folder.is_done() => {
                    queue.add_runs(1.0);
                    queue.progress.lock().ended += 1;
                }
                Some(claim) => {
                    let began = Instant::now();
                    worker.perform(run, claim);
                    queue.totals.lock().simulating +=
                        began.elapsed().saturating_sub(std::mem::take(&mut worker.waited));
                }
                // The other command may yet be killed, so the run is left for last and not left out.
                None => {
                    std::thread::sleep(if was_taken { LOCK_PERIOD } else { Duration::ZERO });
                    queue.waiting.lock().push_back((run, true));
                }
            }
        }
        Ok(())
    }
}

fn write_all(queue: &WorkQueue, inbox: Receiver<WriteJob>) -> Result<(), Error> {
    for job in inbox {
        let (ended, failed) = (job.ending.is_some(), matches!(job.ending, Some(Ending::Failed { .. })));
        let began = Instant::now();
        job.write()?;
        let (mut totals, mut progress) = (queue.totals.lock(), queue.progress.lock());
        totals.writing += began.elapsed();
        totals.ran += u64::from(ended);
        totals.failed += u64::from(failed);
        progress.ended += u64::from(ended);
        progress.failed = totals.failed;
    }
    Ok(())
}
