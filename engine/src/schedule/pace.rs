//! How much of what the unwatched shards have due a frame takes on, when it has no budget of wall time.
//!
//! It does somewhat more than an average frame brings, so that they are seldom behind, and a rush is worked off evenly.

use std::sync::atomic::{AtomicUsize, Ordering};

use loci_rules::Duration;
use rayon::ThreadPool;

use super::{BATCH_MAX, run_some};
use crate::realm::Realm;

/// How much more than the average a frame may do.
const HEADROOM: f64 = 1.25;
/// Any frame has time for this many.
const TURNS_MIN: f64 = 8.0;
/// About how far back the average goes.
const MEMORY: Duration = Duration(20 * Duration::MINUTE.0);

/// It decides only when work is done, so it is never saved.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    turns_a_millisecond: f64,
}

impl Pace {
    /// For a frame of `span`, with `slack` left until the shard that is farthest behind must have run.
    pub(super) fn run_share(&mut self, realm: &mut Realm, pool: Option<&ThreadPool>, span: Duration, slack: Duration) {
        let (millis, turns) = (span.0 as f64, AtomicUsize::new(0));
        let allowed = (TURNS_MIN + HEADROOM * self.turns_a_millisecond * millis) as usize;
        let run = |realm: &mut Realm, shards: usize, turns_max: usize| {
            let due = realm.calendar.unwatched.take_earliest(realm.now, shards);
            run_some(realm, due, pool, &|| turns.fetch_add(1, Ordering::Relaxed) < turns_max);
        };
        // Whatever the average, so many shards a frame get through all of them in time.
        let behind = realm.calendar.unwatched.count(realm.now) as f64;
        run(realm, (behind * millis / (millis + slack.0 as f64)) as usize, usize::MAX);
        while let left @ 1.. = allowed.saturating_sub(turns.load(Ordering::Relaxed))
            && realm.is_behind()
        {
            run(realm, left.div_ceil(8).min(BATCH_MAX), allowed);
            turns.fetch_add(1, Ordering::Relaxed);
        }
        let weight = millis / (millis + MEMORY.0 as f64);
        self.turns_a_millisecond += weight * (turns.into_inner() as f64 / millis - self.turns_a_millisecond);
    }
}
