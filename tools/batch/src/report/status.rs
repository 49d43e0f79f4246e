//! How many of a batch's runs are done, and which have failed.

use serde::Serialize;

use crate::storage::run_folder::Ending;
use crate::sweep::Sweep;

const FAILURES_LISTED_MAX: usize = 20;

/// How a whole batch stands, whoever has worked on it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct BatchStatus {
    pub runs: u64,
    pub done: u64,
    pub failed: u64,
    pub missing: u64,
    /// The first few.
    pub failures: Vec<FailedRun>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FailedRun {
    pub run: u64,
    pub seed: u64,
    /// Its own `KEY=VALUE`s.
    pub set: Vec<String>,
    pub error: String,
}

impl BatchStatus {
    pub(crate) fn count(&mut self, sweep: &Sweep, run: u64, ending: Option<&Ending>) {
        self.runs += 1;
        match ending {
            None => self.missing += 1,
            Some(Ending::Done { .. }) => self.done += 1,
            Some(Ending::Failed { error }) => {
                self.failed += 1;
                if self.failures.len() < FAILURES_LISTED_MAX {
                    let (variant, seed) = sweep.variant_and_seed(run);
                    self.failures.push(FailedRun { run, seed, set: sweep.varied(variant), error: error.clone() });
                }
            }
        }
    }
}
