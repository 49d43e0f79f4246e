//! `loci bench`: the same run on different numbers of threads, and again in a game's frames.

mod report;

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use loci_api::{Costing, Costs, Simulation, Summary, World};
use serde::Serialize;

use super::run::replace_observers;
use crate::arguments::BenchFlags;
use crate::failure::{Failure, Printed};
use crate::inputs::load;
use crate::machine::{cores, peak_bytes};
use crate::step_times::{Percentiles, StepTimes};
use crate::terminal::json;
use crate::terminal::progress::with_progress;

const ESTIMATED_CORES: [usize; 3] = [8, 16, 64];
/// Short runs are noisy, so they are repeated, as often as fits in this time.
const REPEATING_TIME: Duration = Duration::from_secs(3);
const ROUNDS_MAX: usize = 9;
/// How often the bar is moved while frames are timed.
const FRAMES_BETWEEN_REPORTS: u64 = 1024;
const DAY_S: f64 = 86_400.0;

#[derive(Debug, Serialize)]
pub struct Bench {
    pub world: String,
    pub seed: u64,
    pub time_ms: u64,
    pub hash: String,
    pub actors: usize,
    pub settlements: usize,
    pub dormant: usize,
    pub decisions: u64,
    pub activities: u64,
    pub cores: usize,
    pub rounds: usize,
    pub load_s: f64,
    pub first_run_s: f64,
    pub throughput: Vec<Throughput>,
    pub frames: Frames,
    pub memory: Option<Memory>,
    pub shards: Shards,
    pub estimates: Vec<Estimate>,
}

#[derive(Debug, Serialize)]
pub struct Throughput {
    pub threads: usize,
    pub run_s: f64,
    pub gain: f64,
    pub world_s_per_s: f64,
    pub decisions_per_s: f64,
    pub activities_per_s: f64,
    pub actor_day_us: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Frames {
    pub step_ms: u64,
    pub count: u64,
    pub threads: usize,
    pub step_us: Percentiles,
}

#[derive(Debug, Serialize)]
pub struct Memory {
    pub peak_bytes: u64,
    pub bytes_per_actor: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct Shards {
    pub work_s: f64,
    pub critical_path_s: f64,
    pub serial_s: f64,
}

#[derive(Debug, Serialize)]
pub struct Estimate {
    pub cores: usize,
    pub estimated_gain: f64,
}

pub fn bench(flags: &BenchFlags) -> Printed {
    let bench = with_progress(|progress| measure(flags, progress))?;
    if flags.json { json(&bench) } else { Ok(report::describe(&bench, flags)) }
}

/// Runs that all begin alike, and so must all end alike.
struct Runs<'a> {
    world: World,
    flags: &'a BenchFlags,
    first_hash: Option<u64>,
}

/// One timed run. Only that on one thread has costs, since other threads would lengthen a settlement's time.
struct Run {
    took: Duration,
    costs: Option<Costs>,
}

impl Runs<'_> {
    fn start(&self, threads: usize) -> Result<Simulation, Failure> {
        let mut simulation = Simulation::new(&self.world, self.flags.seed);
        simulation.set_threads(threads)?;
        self.flags.detail.into_iter().for_each(|detail| simulation.set_detail(detail.into()));
        replace_observers(&mut simulation, &self.flags.observe)?;
        Ok(simulation)
    }

    fn check(&mut self, simulation: &Simulation) -> Result<(), Failure> {
        let hash = simulation.hash();
        match *self.first_hash.get_or_insert(hash) {
            first if first == hash => Ok(()),
            first => Err(Failure::Other(format!(
                "the first run ended in the hash {first:016x}, but one on {} threads in {hash:016x}: that is a bug in loci",
                simulation.threads()
            ))),
        }
    }

    /// It builds the route tables that the others share. The peak of memory is read now, while it is one run's alone.
    fn first(&mut self, threads: usize) -> Result<(Duration, Option<u64>, Summary), Failure> {
        let mut simulation = self.start(threads)?;
        let took = timed_advance(&mut simulation, self.flags.span)?;
        let (peak, summary) = (peak_bytes(), simulation.summary());
        self.first_hash = Some(summary.hash);
        Ok((took, peak, summary))
    }

    fn whole(&mut self, threads: usize) -> Result<Run, Failure> {
        let mut simulation = self.start(threads)?;
        simulation.record_costs(if threads == 1 { Costing::Settlements } else { Costing::Off });
        let took = timed_advance(&mut simulation, self.flags.span)?;
        self.check(&simulation)?;
        Ok(Run { took, costs: simulation.costs() })
    }

    fn in_frames(&mut self, threads: usize, progress: impl Fn(f64)) -> Result<Frames, Failure> {
        let (BenchFlags { span, step, .. }, mut simulation) = (self.flags, self.start(threads)?);
        let (mut times, mut count) = (StepTimes::default(), 0);
        while simulation.now() < *span {
            let frame = (*span - simulation.now()).min(*step);
            times.record(timed_advance(&mut simulation, frame)?);
            count += 1;
            if count % FRAMES_BETWEEN_REPORTS == 0 {
                progress(simulation.now().div_duration_f64(*span));
            }
        }
        self.check(&simulation)?;
        Ok(Frames { step_ms: step.as_millis() as u64, count, threads, step_us: times.percentiles() })
    }
}

fn timed_advance(simulation: &mut Simulation, span: Duration) -> Result<Duration, Failure> {
    let started = Instant::now();
    simulation.advance(span)?;
    Ok(started.elapsed().max(Duration::from_nanos(1)))
}

/// 1, 2, 4 and so on, and the most.
fn thread_counts(most: usize) -> Vec<usize> {
    (0..).map(|doublings| 1 << doublings).take_while(|&threads| threads < most).chain([most]).collect()
}

fn measure(flags: &BenchFlags, progress: &dyn Fn(f64)) -> Result<Bench, Failure> {
    let cores = cores();
    let most_threads = flags.threads.map_or(cores, usize::from);
    let (counts, started) = (thread_counts(most_threads), Instant::now());
    let mut runs = Runs { world: load(&flags.world, &flags.set)?, flags, first_hash: None };
    let load_s = started.elapsed().as_secs_f64();
    let (first_run, peak, summary) = runs.first(most_threads)?;

    let round_time =
        first_run.as_secs_f64() * counts.iter().map(|&threads| (cores / threads).max(1)).sum::<usize>() as f64;
    // An odd number has a middle one.
    let rounds = ((REPEATING_TIME.as_secs_f64() / round_time) as usize | 1).min(ROUNDS_MAX);
    let all_runs = (rounds * counts.len() + 2) as f64;
    let mut samples: Vec<Vec<Run>> = counts.iter().map(|_| Vec::new()).collect();
    for turn in 0..rounds * counts.len() {
        progress((turn + 1) as f64 / all_runs);
        samples[turn % counts.len()].push(runs.whole(counts[turn % counts.len()])?);
    }
    samples.iter_mut().for_each(|runs| runs.sort_by_key(|run| run.took));
    let medians: Vec<&Run> = samples.iter().map(|runs| &runs[rounds / 2]).collect();
    let frames = runs.in_frames(most_threads, |share| progress((all_runs - 1.0 + share) / all_runs))?;

    let alone = medians[0].took;
    let (size, activities) = (runs.world.counts(), summary.activities.values().map(|counts| counts.done).sum());
    let throughput = |(&threads, run): (&usize, &&Run)| {
        let (run_s, world_s) = (run.took.as_secs_f64(), flags.span.as_secs_f64());
        Throughput {
            threads,
            run_s,
            gain: alone.div_duration_f64(run.took),
            world_s_per_s: world_s / run_s,
            decisions_per_s: summary.decisions as f64 / run_s,
            activities_per_s: activities as f64 / run_s,
            actor_day_us: (size.actors > 0).then(|| run_s * 1e6 / (size.actors as f64 * world_s / DAY_S)),
        }
    };
    let (shards, estimates) = estimate(alone, medians[0].costs.as_ref());
    Ok(Bench {
        world: runs.world.name().into(),
        seed: flags.seed,
        time_ms: flags.span.as_millis() as u64,
        hash: format!("{:016x}", summary.hash),
        actors: size.actors,
        settlements: size.settlements,
        dormant: summary.dormant,
        decisions: summary.decisions,
        activities,
        cores,
        rounds,
        load_s,
        first_run_s: first_run.as_secs_f64(),
        throughput: counts.iter().zip(&medians).map(throughput).collect(),
        frames,
        memory: peak
            .map(|peak_bytes| Memory { peak_bytes, bytes_per_actor: peak_bytes.checked_div(size.actors as u64) }),
        shards,
        estimates,
    })
}

/// Whatever part of a run on one thread was not the shards' work is taken to stay on one thread.
fn estimate(alone: Duration, costs: Option<&Costs>) -> (Shards, Vec<Estimate>) {
    // In a world where nothing happens, no shard ever runs.
    let least_time_on = |cores| costs.and_then(|costs| costs.least_time_on(cores)).unwrap_or_default();
    let (work, critical_path) =
        (least_time_on(NonZeroUsize::MIN), costs.and_then(Costs::critical_path).unwrap_or_default());
    let serial = alone.saturating_sub(work);
    let on = |cores: NonZeroUsize| Estimate {
        cores: cores.get(),
        estimated_gain: (serial + work).div_duration_f64(serial + least_time_on(cores)),
    };
    let [work_s, critical_path_s, serial_s] = [work, critical_path, serial].map(|time| time.as_secs_f64());
    let estimates = ESTIMATED_CORES.into_iter().filter_map(NonZeroUsize::new).map(on).collect();
    (Shards { work_s, critical_path_s, serial_s }, estimates)
}
