//! Running many runs side by side: a worker for each thread, and a scribe for each worker.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{Builder, Scope};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use parking_lot::Mutex;

use super::lock::LOCK_PERIOD;
use super::run::Worker;
use super::run_folder::Ending;
use super::scribe::{self, Delivery};
use super::{Folder, STACK_BYTES};
use crate::Error;

const WATCH_PERIOD: Duration = Duration::from_millis(50);

/// How far the runs that were asked for have got.
#[derive(Clone, Copy, Debug, Default)]
pub struct Headway {
    /// With the fractions of those under way.
    pub runs: f64,
    pub ended: u64,
    pub failed: u64,
}

/// What one call of [`Folder::work`] came to. The times are added up over its threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// The runs that it brought to their end, or to a failure.
    pub ran: u64,
    pub failed: u64,
    pub simulating: Duration,
    pub writing: Duration,
}

/// What all the threads share.
#[derive(Default)]
pub(super) struct Board {
    /// Each run, and whether another command was found to have it.
    queue: Mutex<VecDeque<(u64, bool)>>,
    is_stopping: AtomicBool,
    headway: Mutex<Headway>,
    effort: Mutex<Effort>,
    error: Mutex<Option<Error>>,
}

impl Board {
    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Relaxed)
    }

    pub fn add_runs(&self, share: f64) {
        self.headway.lock().runs += share;
    }

    fn fail(&self, error: Error) {
        self.error.lock().get_or_insert(error);
        self.is_stopping.store(true, Relaxed);
    }

    fn next_run(&self) -> Option<(u64, bool)> {
        if self.is_stopping() { None } else { self.queue.lock().pop_front() }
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
        mut watch: impl FnMut(Headway) -> ControlFlow<()>,
    ) -> Result<Effort, Error> {
        let board = Board { queue: Mutex::new(runs.iter().map(|&run| (run, false)).collect()), ..Board::default() };
        let workers = threads.max(1).min(runs.len());
        std::thread::scope(|scope| {
            // Nothing is sent: it closes when the last scribe has finished.
            let (alive, finished) = crossbeam_channel::bounded::<()>(0);
            for _ in 0..workers {
                if let Err(error) = self.start_worker(scope, &board, (threads / workers).max(1), alive.clone()) {
                    board.fail(Error::Command(format!("cannot start {threads} threads: {error}")));
                }
            }
            drop(alive);
            while finished.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout) {
                let headway = *board.headway.lock();
                board.is_stopping.fetch_or(watch(headway).is_break(), Relaxed);
            }
        });
        board.error.into_inner().map_or(Ok(board.effort.into_inner()), Err)
    }

    fn start_worker<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        board: &'scope Board,
        threads: usize,
        alive: Sender<()>,
    ) -> std::io::Result<()> {
        let (outbox, inbox) = scribe::channel();
        Builder::new().name("loci-scribe".into()).spawn_scoped(scope, move || {
            write_all(board, inbox).unwrap_or_else(|error| board.fail(error));
            drop(alive);
        })?;
        Builder::new().name("loci-worker".into()).stack_size(STACK_BYTES).spawn_scoped(scope, move || {
            let worker = Worker::new(self.batch, board, outbox, threads);
            self.take_runs(board, worker).unwrap_or_else(|error| board.fail(error));
        })?;
        Ok(())
    }

    fn take_runs(&self, board: &Board, mut worker: Worker) -> Result<(), Error> {
        while let Some((run, was_taken)) = board.next_run() {
            match self.run(run).claim()? {
                Some(claim) if claim.folder.is_done() => {
                    board.add_runs(1.0);
                    board.headway.lock().ended += 1;
                }
                Some(claim) => {
                    let began = Instant::now();
                    worker.perform(run, claim);
                    board.effort.lock().simulating +=
                        began.elapsed().saturating_sub(std::mem::take(&mut worker.waited));
                }
                // The other command may yet be killed, so the run is left for last and not left out.
                None => {
                    std::thread::sleep(if was_taken { LOCK_PERIOD } else { Duration::ZERO });
                    board.queue.lock().push_back((run, true));
                }
            }
        }
        Ok(())
    }
}

fn write_all(board: &Board, inbox: Receiver<Delivery>) -> Result<(), Error> {
    for delivery in inbox {
        let (ended, failed) = (delivery.ending.is_some(), matches!(delivery.ending, Some(Ending::Failed { .. })));
        let began = Instant::now();
        delivery.write()?;
        let (mut effort, mut headway) = (board.effort.lock(), board.headway.lock());
        effort.writing += began.elapsed();
        effort.ran += u64::from(ended);
        effort.failed += u64::from(failed);
        headway.ended += u64::from(ended);
        headway.failed = effort.failed;
    }
    Ok(())
}
