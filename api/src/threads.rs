//! The threads that a simulation runs on.

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock};
use std::thread::JoinHandle;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;

const THREADS_MAX: usize = 1024;

/// One thread a core, shared by the simulations that ask for nothing else. `None` on one core.
static ALL_CORES: LazyLock<Option<Arc<ThreadPool>>> =
    LazyLock::new(|| pool_of(std::thread::available_parallelism().map_or(1, NonZeroUsize::get)).ok().flatten());

fn pool_of(threads: usize) -> Result<Option<Arc<ThreadPool>>, rayon::ThreadPoolBuildError> {
    let build = || {
        ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("loci-{index}")).build().map(Arc::new)
    };
    (threads > 1).then(build).transpose()
}

pub(crate) fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>, Error> {
    let thread = std::thread::Builder::new().name(name.into()).spawn(work);
    thread.map_err(|error| Error::Command(format!("cannot start a thread: {error}")))
}

#[derive(Clone)]
pub(crate) enum Threads {
    AllCores,
    Own(Option<Arc<ThreadPool>>),
}

impl Threads {
    pub fn start(threads: usize) -> Result<Self, Error> {
        if !(1..=THREADS_MAX).contains(&threads) {
            return Err(Error::Command(format!("the number of threads must be from 1 to {THREADS_MAX}")));
        }
        pool_of(threads)
            .map(Self::Own)
            .map_err(|error| Error::Command(format!("cannot start {threads} threads: {error}")))
    }

    pub fn pool(&self) -> Option<Arc<ThreadPool>> {
        match self {
            Self::AllCores => ALL_CORES.clone(),
            Self::Own(pool) => pool.clone(),
        }
    }
}
