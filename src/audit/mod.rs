//! The audit: how far life off-screen strays from life in full detail.

pub(crate) mod interval;
mod trial;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;

use crate::{Error, World};
use interval::{Interval, mean};
use trial::{Figures, Subject, Trial};

const SEEDS: std::ops::RangeInclusive<u64> = 2..=1000;
/// A good is made in bulk if a run makes this much of it.
const BULK_MIN: f64 = 100.0;
/// An activity is a main one if it takes this share of the time that all of them do.
const MAIN_SHARE_MIN: f64 = 0.02;

/// A way of running a world that is held against full detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// Nothing is expanded.
    Atomic,
    /// Under a camera that jumps about at random, and leaves nothing lingering.
    Flickered,
    /// With nobody looking, in a world that allows dormancy.
    Dormant,
}

/// What is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// How much of a good was made.
    Made,
    /// How often an activity was begun.
    Count,
    /// The hours spent on an activity.
    Hours,
    /// The value that a need is below for a twentieth of the time.
    NeedLow,
    /// The value that it is above for a twentieth of the time.
    NeedHigh,
}

/// One figure in one mode, beside full detail.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// How the world was run.
    pub mode: Mode,
    /// What was compared.
    pub measure: Measure,
    /// The good, activity or need.
    pub name: String,
    /// The mean of the runs in full detail.
    pub full: f64,
    /// The mean of the runs in this mode.
    pub value: f64,
    /// The difference as a share of `full`, or for a need, of its range.
    pub stray: f64,
    /// The 95% confidence interval of `stray`, from the differences seed by seed.
    pub interval: [f64; 2],
    /// Whether it is a good made in bulk, or the hours of a main activity.
    pub main: bool,
    /// The activity that accounts for most of the difference, or else the interaction.
    pub at_fault: Option<String>,
}

impl Finding {
    /// The stray that chance does not explain: how far the whole interval lies from 0.
    pub fn certain_stray(&self) -> f64 {
        self.interval[0].max(-self.interval[1]).max(0.0)
    }
}

/// A world run over several seeds in full detail and in each cheaper [`Mode`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The worst first: by [`Finding::certain_stray`], and then the main ones, by their stray.
    pub findings: Vec<Finding>,
}

impl Audit {
    /// Runs a world for `span` on seeds 1 to `seeds`, on all cores. `progress` is told what share of the runs is done.
    pub fn of(world: &World, span: Duration, seeds: u64, progress: impl Fn(f64) + Sync) -> Result<Self, Error> {
        if !SEEDS.contains(&seeds) {
            return Err(Error::Command(format!("an audit needs from {} to {} seeds", SEEDS.start(), SEEDS.end())));
        }
        let awake = world.with_settings(&["membrane.dormancy=false", "membrane.keep=0"])?;
        let mut modes = vec![None, Some(Mode::Atomic), Some(Mode::Flickered)];
        modes.extend((!world.blueprint.dormancy.bakes.is_empty()).then_some(Some(Mode::Dormant)));
        let trials: Vec<_> =
            modes.iter().flat_map(|&mode| (1..=seeds).map(move |seed| Trial { mode, seed, span })).collect();
        let done = AtomicUsize::new(0);
        let run = |trial: &Trial| {
            let figures = trial.run(if trial.mode == Some(Mode::Dormant) { world } else { &awake });
            progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / trials.len() as f64);
            figures
        };
        let runs: Vec<Figures> = trials.par_iter().with_max_len(1).map(run).collect::<Result<_, _>>()?;
        let (full, others) = runs.split_at(seeds as usize);
        let compared = modes.iter().flatten().zip(others.chunks(seeds as usize));
        let mut findings: Vec<Finding> = compared.flat_map(|(&mode, runs)| compare(mode, full, runs)).collect();
        findings.sort_by(|a, b| {
            b.certain_stray()
                .total_cmp(&a.certain_stray())
                .then(b.main.cmp(&a.main))
                .then(b.stray.abs().total_cmp(&a.stray.abs()))
        });
        Ok(Self { findings })
    }
}

fn series(runs: &[Figures], subject: &Subject) -> Vec<f64> {
    runs.iter().map(|run| run.totals.get(subject).copied().unwrap_or(0.0)).collect()
}

fn compare(mode: Mode, full: &[Figures], runs: &[Figures]) -> Vec<Finding> {
    let subjects: BTreeSet<&Subject> = full.iter().chain(runs).flat_map(|run| run.totals.keys()).collect();
    let in_full = |measure: Measure, name: &str| mean(&series(full, &(measure, name.into())));
    let all_hours: f64 = subjects
        .iter()
        .filter(|(measure, _)| *measure == Measure::Hours)
        .map(|(measure, name)| in_full(*measure, name))
        .sum();
    let finding = |subject @ (measure, name): &Subject| {
        let (ours, theirs) = (series(runs, subject), series(full, subject));
        let (value, expected) = (mean(&ours), mean(&theirs));
        let scale = match measure {
            Measure::NeedLow | Measure::NeedHigh => {
                let [low, high] = [Measure::NeedLow, Measure::NeedHigh].map(|end| in_full(end, name));
                (high - low).max(expected.abs())
            }
            _ => expected,
        };
        // What never happens in full detail strays by all that there is of it.
        let scale = [scale, value.abs()].into_iter().find(|&scale| scale > 0.0)?;
        let Interval { middle, margin } =
            Interval::of(&ours.iter().zip(&theirs).map(|(ours, theirs)| (ours - theirs) / scale).collect::<Vec<_>>());
        let main = match measure {
            Measure::Made => expected >= BULK_MIN,
            Measure::Hours => expected >= MAIN_SHARE_MIN * all_hours,
            _ => false,
        };
        let at_fault = match measure {
            _ if middle == 0.0 => None,
            Measure::Count | Measure::Hours => Some(name.clone()),
            _ => culprit(subject, full, runs),
        };
        let interval = [middle - margin, middle + margin];
        Some(Finding {
            mode,
            measure: *measure,
            name: name.clone(),
            full: expected,
            value,
            stray: middle,
            interval,
            main,
            at_fault,
        })
    };
    // The dormant have no activities, and their needs stand still.
    subjects
        .iter()
        .copied()
        .filter(|(measure, _)| mode != Mode::Dormant || *measure == Measure::Made)
        .filter_map(finding)
        .collect()
}

/// What has contributed most differently. Of a dormant run that is the chief maker, since its flows are not metered.
fn culprit(subject: &Subject, full: &[Figures], runs: &[Figures]) -> Option<String> {
    let mut differences = BTreeMap::<&str, f64>::new();
    for (side, sign) in [(runs, 1.0), (full, -1.0)] {
        for (source, amount) in side.iter().filter_map(|run| run.sources.get(subject)).flatten() {
            *differences.entry(source).or_default() += sign * amount;
        }
    }
    differences.into_iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).map(|(source, _)| source.into())
}
