//! What a user asks of a batch. Nothing here has been checked against a world.

mod seeds;
pub mod timetable;
mod track;
mod vary;

use std::collections::BTreeSet;

use loci_api::Detail;
use serde::{Deserialize, Serialize};

pub use seeds::Seeds;
use timetable::Timetable;
pub use track::Track;
use vary::VARIANTS_MAX;
pub use vary::Vary;

const RUNS_MAX: u64 = 1_000_000;
const STOPS_MAX: u64 = 100_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sweep {
    pub seeds: Seeds,
    /// Each `KEY=VALUE` that all runs have.
    pub set: Vec<String>,
    pub vary: Vec<Vary>,
    pub for_ms: u64,
    pub every_ms: u64,
    pub sample_ms: u64,
    pub snapshots: bool,
    pub detail: Detail,
    pub observe: Vec<String>,
    pub track: Vec<Track>,
}

impl Sweep {
    /// Refuses what is wrong whatever the world.
    pub fn check(&self) -> Result<(), String> {
        let (set, varied) = (self.set.iter().filter_map(|set| set.split('=').next()), self.vary.iter());
        if let Some(key) =
            repeated(BTreeSet::from_iter(set.map(str::trim)).into_iter().chain(varied.map(|vary| &*vary.key)))
        {
            return Err(format!("`{key}` is varied, and cannot be set or varied again"));
        }
        for Vary { key, values } in &self.vary {
            if let Some(value) = repeated(values.iter().map(String::as_str)) {
                return Err(format!("`{key}` is given the value `{value}` twice"));
            }
        }
        if let Some(name) = repeated(self.track.iter().map(|track| &*track.name)) {
            return Err(format!("`{name}` is tracked twice"));
        }
        if let Some(Vary { key, .. }) = self.vary.iter().find(|vary| vary.values.is_empty()) {
            return Err(format!("`{key}` is varied over no values"));
        }
        let shortest = if self.snapshots { self.sample_ms.min(self.every_ms) } else { self.sample_ms };
        if self.for_ms.min(self.every_ms).min(self.sample_ms) == 0 {
            Err("the span of a run, and the time between snapshots and samples, must be at least 1ms".into())
        } else if self.for_ms / shortest > STOPS_MAX {
            Err(format!("a run has {STOPS_MAX} snapshots or samples at most; take them less often"))
        } else if self.variants() > VARIANTS_MAX || self.runs() > RUNS_MAX {
            Err(format!("a batch has {RUNS_MAX} runs at most, and {VARIANTS_MAX} combinations of values"))
        } else {
            Ok(())
        }
    }

    /// How many combinations of values there are.
    pub fn variants(&self) -> u64 {
        self.vary.iter().fold(1, |count, vary| count.saturating_mul(vary.values.len() as u64))
    }

    pub fn runs(&self) -> u64 {
        self.variants().saturating_mul(self.seeds.count())
    }

    /// Runs are numbered from 1, and go through all the seeds of one variant before the next.
    pub(crate) fn variant_and_seed(&self, run: u64) -> (u64, u64) {
        let seeds = self.seeds.count();
        ((run - 1) / seeds, self.seeds.nth((run - 1) % seeds))
    }

    /// Which of its values each varied key has. The last key changes fastest.
    pub(crate) fn choices(&self, mut variant: u64) -> Vec<usize> {
        let mut choices = vec![0; self.vary.len()];
        for (choice, vary) in choices.iter_mut().zip(&self.vary).rev() {
            *choice = (variant % vary.values.len() as u64) as usize;
            variant /= vary.values.len() as u64;
        }
        choices
    }

    /// A variant's own `KEY=VALUE`s.
    pub(crate) fn varied(&self, variant: u64) -> Vec<String> {
        let choices = self.vary.iter().zip(self.choices(variant));
        choices.map(|(Vary { key, values }, choice)| format!("{key}={}", values[choice])).collect()
    }

    pub(crate) fn settings(&self, variant: u64) -> Vec<String> {
        [self.set.clone(), self.varied(variant)].concat()
    }

    pub(crate) fn timetable(&self) -> Timetable {
        Timetable { end: self.for_ms, sample: self.sample_ms, snapshot: self.snapshots.then_some(self.every_ms) }
    }
}

fn repeated<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = BTreeSet::new();
    names.find(|&name| !seen.insert(name))
}
