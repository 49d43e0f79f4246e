//! What the machine that the command runs on can tell.

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// A pool of several threads, of which this is one. Each thread allocates from a heap of its own: if the one that made a
/// world only waited for others, nothing would fill the holes that play leaves in its heap.
pub fn pool_with_this_thread(threads: usize) -> Option<Arc<ThreadPool>> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("loci-{index}"));
    (threads > 1).then(|| builder.use_current_thread().build().ok().map(Arc::new))?
}

/// The most memory that this process has had resident. Only Linux tells.
pub fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}
