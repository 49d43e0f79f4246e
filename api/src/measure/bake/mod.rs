//! Baking: measuring what each kind of settlement does in a day, for it to go on doing while dormant.
//!
//! The world is run three times: its first weeks as it is, a year with its plots and calendar if those can change what
//! residents read, and its first weeks again with half of some crews gone.

mod day;
mod lives;
mod survey;
mod totals;
mod traits;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use loci_lod::Blueprint;
use loci_lod::bake::{Bake, DAYS, Premises};
use loci_rules::{Effect, Key, SettlementId, ThingId};
use rayon::prelude::*;

use crate::threads::Threads;
use crate::{Error, World};
use day::{Day, Run};
use lives::{Life, RoutineProps};
use survey::Survey;

/// Far from those that anybody would run or audit.
const FIRST_SEED: u64 = 1_000_001;
/// Seeds are added until each kind of settlement has been measured this often, up to `SEEDS_MAX`.
const SAMPLES: usize = 32;
const SEEDS_MAX: usize = 16;
/// The same for the later runs.
const FURTHER_SAMPLES: usize = 8;
/// How long the run with plots lasts at least, and at most.
const YEAR_DAYS: Range<usize> = 364..1100;
/// So many settlements keep a thread busy. With fewer, several seeds run at once.
const SETTLEMENTS_A_THREAD: usize = 16;

struct Baker<'a, P> {
    world: &'a World,
    /// By settlement.
    exemplars: Vec<SettlementId>,
    /// By exemplar.
    surveys: BTreeMap<SettlementId, Survey>,
    progress: P,
}

/// One of the three runs.
struct Pass<'a> {
    seeds: usize,
    days: usize,
    premises: &'a Premises,
    /// What share of the whole work is done as it begins, and as it ends.
    shares: Range<f64>,
}

/// `progress` is told what share of the work is done.
pub(crate) fn bake(world: &World, progress: impl FnMut(f64)) -> Result<String, Error> {
    let blueprint @ Blueprint { rules, atlas, .. } = &*world.blueprint;
    let (designs, every_prop) = (atlas.designs(), Premises::with_every_prop(rules));
    let design = |id| Arc::as_ptr(&atlas.settlement(id).design);
    let by_design: BTreeMap<_, _> = designs.iter().map(|&(exemplar, _)| (design(exemplar), exemplar)).collect();
    let exemplars = (0..atlas.settlements().len()).map(|id| by_design[&design(SettlementId::at(id))]).collect();
    let surveys = designs.iter().map(|&(it, _)| (it, Survey::new(blueprint, &every_prop, it))).collect();
    let mut baker = Baker { world, exemplars, surveys, progress };
    let inhabited = designs.iter().filter(|(exemplar, _)| !baker.surveys[exemplar].bake.crews.is_empty());
    let fewest = inhabited.map(|&(_, settlements)| settlements).min().unwrap_or(SAMPLES);
    let [seeds, further_seeds] = [SAMPLES, FURTHER_SAMPLES].map(|samples| samples.div_ceil(fewest).min(SEEDS_MAX));

    let pass = Pass { seeds, days: DAYS, premises: &every_prop, shares: 0.0..0.4 };
    baker.run(pass, |seed| Run::new(world, seed, false), |it, day| it.note_plain_day(blueprint, &every_prop, day))?;
    let routine = baker.find_routine();
    let premises = &Premises::new(rules, |kind, spec| routine.contains(&(kind, spec.id)));

    if baker.surveys.values().any(Survey::may_be_dormant) && has_other_circumstances(blueprint, premises) {
        let days = (rules.calendar.days_in_a_year() as usize + DAYS).clamp(YEAR_DAYS.start, YEAR_DAYS.end);
        let pass = Pass { seeds: further_seeds, days, premises, shares: 0.4..0.9 };
        baker.run(pass, |seed| Run::new(world, seed, true), |it, day| it.note_later_day(blueprint, premises, day))?;
    }

    baker.surveys.values_mut().for_each(Survey::weigh_crews);
    let spare = baker.spare_hands();
    if !spare.is_empty() {
        let thinned = |seed| {
            let mut run = Run::new(world, seed, false);
            // One that cannot be removed works on, and so its flows do not pass for linear.
            spare.iter().for_each(|&actor| _ = run.simulation.apply(&format!("remove {}", atlas.name(actor))));
            run
        };
        let pass = Pass { seeds: further_seeds, days: DAYS, premises, shares: 0.9..1.0 };
        baker.run(pass, thinned, Survey::note_thinned_day)?;
    }
    (baker.progress)(1.0);

    let inhabited = baker.surveys.values().filter(|survey| !survey.bake.crews.is_empty());
    let bakes: Vec<Bake> = inhabited.map(|survey| survey.conclude(blueprint, premises)).collect();
    Ok(loci_worlds::write_bakes(blueprint, &bakes, &routine, FIRST_SEED..=FIRST_SEED + seeds as u64 - 1))
}

/// Whether the calendar or a plot changes anything that residents read.
fn has_other_circumstances(Blueprint { rules, .. }: &Blueprint, premises: &Premises) -> bool {
    let mut written = rules.repertoire.effects().flat_map(Effect::with_inner).flat_map(Effect::writes);
    premises.restless_hand.is_none()
        && (!premises.hands.is_empty() || written.any(|(_, key)| matches!(key, Key::Prop(it) if premises.has_prop(it))))
}

impl<P: FnMut(f64)> Baker<'_, P> {
    fn run(
        &mut self,
        Pass { seeds, days, premises, shares }: Pass,
        begin: impl Fn(u64) -> Run,
        note: impl Fn(&mut Survey, &Day),
    ) -> Result<(), Error> {
        let (pool, exemplars) = (Threads::AllCores.pool(), &self.exemplars);
        let threads = pool.as_ref().map_or(1, |pool| pool.current_num_threads());
        let at_once = (threads * SETTLEMENTS_A_THREAD).div_ceil(exemplars.len().max(1)).min(threads);
        for first in (0..seeds).step_by(at_once) {
            let mut runs: Vec<_> = (first..seeds).take(at_once).map(|nth| begin(FIRST_SEED + nth as u64)).collect();
            for day in 0..days {
                let live = |run: &mut Run| run.live_a_day(premises, exemplars);
                match &pool {
                    Some(pool) => pool.install(|| runs.par_iter_mut().try_for_each(live))?,
                    None => runs.iter_mut().try_for_each(live)?,
                }
                // All that is summed is whole, so no sum depends on how many run at once.
                for day in runs.iter().flat_map(|run| &run.days) {
                    self.surveys.get_mut(&exemplars[day.home.index()]).into_iter().for_each(|it| note(it, day));
                }
                let done = (first * days + (day + 1) * runs.len()) as f64 / (seeds * days) as f64;
                (self.progress)((shares.start + done * (shares.end - shares.start)).min(shares.end));
            }
        }
        Ok(())
    }

    /// The props that residents move back and forth, or only in their first days.
    fn find_routine(&mut self) -> RoutineProps {
        let world = &*self.world.blueprint;
        let routine: RoutineProps =
            self.surveys.values().flat_map(|it| it.lives.values()).flat_map(Life::routine).collect();
        let (premises, mut all) =
            (Premises::new(&world.rules, |kind, it| routine.contains(&(kind, it.id))), routine.clone());
        self.surveys.values_mut().for_each(|survey| survey.account_for_lives(world, (&premises, &routine), &mut all));
        all
    }

    fn spare_hands(&self) -> Vec<ThingId> {
        let spare: BTreeMap<_, _> = self.surveys.iter().map(|(exemplar, it)| (exemplar, it.spare_hands())).collect();
        let homes = (0..).map(SettlementId::at).zip(&self.exemplars);
        homes.flat_map(|(home, it)| spare[it].iter().map(move |&local| ThingId::new(home, local))).collect()
    }
}
