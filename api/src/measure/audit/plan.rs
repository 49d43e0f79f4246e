//! What an audit is to run, and running it.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use rayon::prelude::*;

use super::comparison::compare;
use super::trial::{Figures, Trial};
use super::{Audit, Mode};
use crate::{Error, Script, Simulation, World};

/// What a run's progress is counted in.
const PARTS: f64 = 1000.0;

/// The span, seeds, script and tolerance of an [`Audit`].
///
/// ```
/// # use loci_api as genius_loci;
/// use genius_loci::{AuditPlan, Script, Source, parse_duration};
///
/// let plan = AuditPlan::new(parse_duration("1d")?, 11..=14).script(Script::parse("12h do remove miller")?);
/// assert!(plan.run(&Source::built_in("bakery").load()?, |_| {})?.passed());
/// # Ok::<(), genius_loci::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct AuditPlan {
    span: Duration,
    seeds: BTreeSet<u64>,
    script: Script,
    tolerance: f64,
    modes: BTreeSet<Mode>,
}

impl AuditPlan {
    /// The fewest seeds that give an interval.
    pub const SEEDS_MIN: usize = 2;
    /// The most seeds of one audit.
    pub const SEEDS_MAX: usize = 1000;

    /// With no script, and a tolerance of 0.05. A seed that is given twice counts once.
    pub fn new(span: Duration, seeds: impl IntoIterator<Item = u64>) -> Self {
        let seeds = seeds.into_iter().take(Self::SEEDS_MAX + 1).collect();
        Self { span, seeds, script: Script::default(), tolerance: 0.05, modes: BTreeSet::new() }
    }

    /// Plays a script in every run. Its `detail` lines are left out, since they would make all the modes alike.
    pub fn script(self, script: Script) -> Self {
        Self { script, ..self }
    }

    /// How far from 0 a whole interval may lie, as a share.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Holds only these modes against full detail, which makes a long audit shorter. With none, it holds all.
    pub fn modes(self, modes: impl IntoIterator<Item = Mode>) -> Self {
        Self { modes: modes.into_iter().collect(), ..self }
    }

    /// Runs a world in every mode, on all cores. `progress` is told what share of the work is done.
    pub fn run(&self, world: &World, progress: impl Fn(f64) + Sync) -> Result<Audit, Error> {
        let Self { span, ref seeds, ref script, tolerance, modes: ref wanted } = *self;
        if !(Self::SEEDS_MIN..=Self::SEEDS_MAX).contains(&seeds.len()) {
            let (least, most) = (Self::SEEDS_MIN, Self::SEEDS_MAX);
            return Err(Error::Command(format!("an audit needs from {least} to {most} seeds")));
        }
        if !(tolerance.is_finite() && tolerance >= 0.0) {
            return Err(Error::Command(format!("an audit's tolerance is a share such as 0.05, and not {tolerance}")));
        }
        script.check(&Simulation::new(world, 0))?;
        let awake = world.with_settings(&["membrane.dormancy=false"])?;
        let restless = awake.with_settings(&["membrane.keep=0"])?;
        let mut modes = vec![(Mode::Atomic, &awake), (Mode::Default, &awake), (Mode::Flickered, &restless)];
        modes.extend((!world.blueprint.dormancy.bakes.is_empty()).then_some((Mode::Dormant, world)));
        modes.retain(|(mode, _)| wanted.is_empty() || wanted.contains(mode));
        let is_dormant = modes.iter().any(|&(mode, _)| mode == Mode::Dormant);
        if wanted.contains(&Mode::Dormant) && !is_dormant {
            return Err(Error::Command("the dormant mode needs a baked world with `membrane.dormancy` on".into()));
        }
        let baked_on = world.blueprint.dormancy.seeds.clone().filter(|_| is_dormant);
        if let Some(seed) = seeds.iter().find(|seed| baked_on.as_ref().is_some_and(|baked| baked.contains(seed))) {
            return Err(Error::Command(format!("the bake was measured on seed {seed}, so an audit needs other seeds")));
        }
        let ways = [(None, &awake)].into_iter().chain(modes.iter().map(|&(mode, world)| (Some(mode), world)));
        let ways = ways.map(|(mode, world)| Ok((mode, world, script.preloaded(world)?)));
        let ways = ways.collect::<Result<Vec<_>, Error>>()?;
        let trials: Vec<Trial> = ways
            .iter()
            .flat_map(|&(mode, world, ref script)| {
                seeds.iter().map(move |&seed| Trial { world, script, mode, seed, span })
            })
            .collect();
        let (parts_done, threads_each) = (AtomicU64::new(0), rayon::current_num_threads().div_ceil(trials.len()));
        let run = |trial: &Trial| {
            let mut own = 0;
            trial.run(threads_each, |share| {
                let more = (share * PARTS) as u64 - own;
                own += more;
                progress((parts_done.fetch_add(more, Ordering::Relaxed) + more) as f64 / PARTS / trials.len() as f64);
            })
        };
        // In two steps, so that the error is that of the first trial and not of the quickest thread.
        let runs: Vec<_> = trials.par_iter().with_max_len(1).map(run).collect();
        let runs: Vec<Figures> = runs.into_iter().collect::<Result<_, _>>()?;
        let (full, others) = runs.split_at(seeds.len());
        let others: Vec<_> = modes.iter().map(|&(mode, _)| mode).zip(others.chunks(seeds.len())).collect();
        Ok(Audit::new(compare(full, &others), tolerance, seeds.len()))
    }
}
