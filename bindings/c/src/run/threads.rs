//! Threads that belong to one simulation, and have ended by the time that it is freed.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use rayon::ThreadPoolBuilder;

use crate::border::status::{Failure, LociStatus, guard};
use crate::run::simulation::{LociSimulation, Running, ask, lock_to_change};

const THREADS_MAX: usize = 1024;

/// Rayon does not wait for a pool's threads, and one that outlives the unloading of this library crashes the game.
#[derive(Default)]
pub struct Workers(Vec<JoinHandle<()>>);

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|worker| _ = worker.join());
    }
}

fn set_threads(running: &mut Running, threads: usize) -> Result<(), Failure> {
    let mut workers = Workers::default();
    if threads == 1 {
        running.simulation.set_threads(1)?;
    } else {
        let pool = ThreadPoolBuilder::new().num_threads(threads).spawn_handler(|worker| {
            workers.0.push(thread::Builder::new().name(format!("loci-{}", worker.index())).spawn(|| worker.run())?);
            Ok(())
        });
        let refused = |error| Failure::new(LociStatus::Refused, format!("cannot start {threads} threads: {error}"));
        running.simulation.set_thread_pool(Arc::new(pool.build().map_err(refused)?));
    }
    running.workers = workers;
    Ok(())
}

/// How many threads to run on, up to 1024. With 1, the default, all happens on the caller's. 0 is one for each core.
#[unsafe(no_mangle)]
pub extern "C" fn loci_set_threads(sim: *mut LociSimulation, threads: u32) -> LociStatus {
    guard(|| {
        let threads = match threads as usize {
            0 => thread::available_parallelism().map_or(1, NonZeroUsize::get),
            threads @ ..=THREADS_MAX => threads,
            _ => return Err(Failure::bad_argument(format!("`threads` is {threads}, and the most is {THREADS_MAX}"))),
        };
        set_threads(&mut *lock_to_change(sim)?, threads)
    })
}

/// How many threads it runs on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_threads(sim: *const LociSimulation, threads: *mut u32) -> LociStatus {
    unsafe { ask(sim, (threads, "threads"), |running| Ok(running.simulation.threads() as u32)) }
}
