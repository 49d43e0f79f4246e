//! Sharing a window's shards out over the threads, so that all of them finish together.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use loci_rules::{Duration, Time};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::shards::ShardSlot;

/// Roughly how often an actor has a turn, atomic and expanded. These only decide who runs a shard.
const ATOMIC_TURN: Duration = Duration(15 * Duration::MINUTE.0);
const EXPANDED_TURN: Duration = Duration::MINUTE;
const TURNS_WORTH_THREADS: i64 = 64;
/// With more shards than this for each thread, they are handed out in about as many batches.
const BATCHES_PER_THREAD: usize = 64;
/// The last shards of a window take turns, each for this part of it.
const SLICES: i64 = 8;

/// Runs each shard up to `end`, through `run_until`. `span` is how much of the window there is to run, if known.
pub fn run_all(
    mut slots: Vec<&mut ShardSlot>,
    (span, end): (Duration, Time),
    pool: Option<&ThreadPool>,
    run_until: impl Fn(&mut ShardSlot, Time) + Sync,
) {
    let turns = |slot: &ShardSlot| {
        let shard = slot.shell();
        let period = if shard.state.expansion.any() { EXPANDED_TURN } else { ATOMIC_TURN };
        let awake = if shard.state.dormant.is_some() { 0 } else { shard.actors.len() };
        1 + span.min(Duration::DAY).0 * awake as i64 / period.0
    };
    // One thread is on the busiest shard anyway, so only the rest is a reason to wake another.
    let is_worth_threads = || {
        let (mut all, mut most) = (0, 0);
        slots.iter().map(|slot| turns(slot)).any(|turns| {
            (all, most) = (all + turns, most.max(turns));
            all - most >= TURNS_WORTH_THREADS
        })
    };
    let Some(pool) = pool.filter(|_| is_worth_threads()) else {
        return slots.into_iter().for_each(|slot| run_until(slot, end));
    };
    let threads = pool.current_num_threads().min(slots.len());
    if let batch @ 2.. = slots.len().div_ceil(threads * BATCHES_PER_THREAD) {
        return pool.install(|| slots.par_iter_mut().with_max_len(batch).for_each(|slot| run_until(slot, end)));
    }
    slots.sort_by_key(|slot| Reverse(turns(slot)));
    let (queue, slice) = (Mutex::new(VecDeque::from(slots)), Duration(span.0 / SLICES));
    let swap = |unfinished| {
        let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
        queue.extend(unfinished);
        queue.pop_front().map(|slot| (slot, queue.len()))
    };
    let work = |_| {
        let mut unfinished = None;
        while let Some((slot, waiting)) = swap(unfinished) {
            // To a shard whose time is being measured, each slice would look like a window.
            let takes_turns =
                (1..threads).contains(&waiting) && slice > Duration::ZERO && slot.shell().profiler.is_none();
            let until = if takes_turns { end.min(slot.shell().next_time().min(end) + slice) } else { end };
            run_until(slot, until);
            unfinished = (until < end).then_some(slot);
        }
    };
    pool.install(|| (0..threads).into_par_iter().with_max_len(1).for_each(work));
}
