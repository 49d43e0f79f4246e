//! Baking: measuring what each kind of settlement does in a day, for it to go on doing while dormant.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use loci_engine::events::meter::{Deed, Meter, Output};
use loci_lod::Blueprint;
use loci_lod::bake::{Bake, DAYS, Daily, Export, Recipe, Store};
use loci_rules::{Dice, GoodId, SettlementId, ThingId};
use rayon::prelude::*;

use crate::threads::Threads;
use crate::{Detail, Error, Simulation, World};

const DAY: Duration = Duration::from_secs(24 * 3600);
/// Seeds are added until each kind of settlement has been measured this often, up to `SEEDS_MAX`.
const SAMPLES: usize = 16;
const SEEDS_MAX: usize = 8;
/// So many settlements keep a thread busy. With fewer, several seeds run at once.
const SETTLEMENTS_A_THREAD: usize = 16;
/// A stock is level if it changes by no more than this share of what is made, in the last week.
const LEVEL_DRIFT_MAX: f64 = 0.1;
/// A holder that has less than this on average is not listed.
const HOLDING_MIN: f64 = 0.05;

#[derive(Default)]
struct Flow {
    runs: Daily,
    /// The most runs that one settlement had, on each day of the week.
    most: [u64; 7],
    goods: BTreeMap<GoodId, [u64; 2]>,
}

/// Sums over all the settlements of one design, and all seeds.
#[derive(Default)]
struct DesignTotals {
    exemplar: SettlementId,
    settlements: usize,
    flows: BTreeMap<Deed, Flow>,
    /// At the end of each day, by good and holder.
    stocks: BTreeMap<(GoodId, u32), Daily>,
    /// By road, holder and good.
    exports: BTreeMap<(usize, u32, GoodId), Daily>,
}

/// `progress` is told what share of the work is done.
pub(crate) fn bake(world: &World, mut progress: impl FnMut(f64)) -> Result<String, Error> {
    let (blueprint, atlas) = (&*world.blueprint, &world.blueprint.atlas);
    let blank = |(exemplar, settlements)| DesignTotals { exemplar, settlements, ..DesignTotals::default() };
    let mut surveys: Vec<_> = atlas.designs().into_iter().map(blank).collect();
    let design = |id| Arc::as_ptr(&atlas.settlement(id).design);
    let positions: BTreeMap<_, _> = surveys.iter().map(|survey| design(survey.exemplar)).zip(0..).collect();
    let survey_of: Vec<usize> =
        (0..atlas.settlements().len()).map(|id| positions[&design(SettlementId::at(id))]).collect();
    let is_inhabited =
        |survey: &&DesignTotals| blueprint.atlas.design(survey.exemplar).natives.iter().any(|native| native.is_actor);
    let fewest = surveys.iter().filter(is_inhabited).map(|survey| survey.settlements).min();
    let seeds = SAMPLES.div_ceil(fewest.unwrap_or(SAMPLES)).min(SEEDS_MAX);
    let pool = Threads::AllCores.pool();
    let threads = pool.as_ref().map_or(1, |pool| pool.current_num_threads());
    let at_once = (threads * SETTLEMENTS_A_THREAD).div_ceil(survey_of.len().max(1)).min(threads);
    for first in (0..seeds).step_by(at_once) {
        let mut runs: Vec<_> = (first..seeds).take(at_once).map(|seed| begin(world, seed as u64 + 1)).collect();
        for day in 0..DAYS {
            match &pool {
                Some(pool) => pool.install(|| runs.par_iter_mut().try_for_each(|run| run.advance(DAY)))?,
                None => runs.iter_mut().try_for_each(|run| run.advance(DAY))?,
            }
            // In order of seed, so that no sum depends on how many run at once.
            runs.iter_mut().for_each(|run| note_day(run, day, &mut surveys, &survey_of));
            progress((first * DAYS + (day + 1) * runs.len()) as f64 / (seeds * DAYS) as f64);
        }
    }
    let bakes: Vec<Bake> =
        surveys.iter().filter(is_inhabited).map(|survey| survey.conclude(blueprint, seeds)).collect();
    Ok(loci_worlds::write_bakes(blueprint, &bakes, &format!("{DAYS} days on {seeds} seeds")))
}

fn begin(world: &World, seed: u64) -> Simulation {
    let mut simulation = Simulation::new(world, seed);
    simulation.set_detail(Detail::Abstract);
    simulation.engine_mut().leave_out_plots();
    simulation.engine_mut().read_meters();
    simulation
}

fn note_day(simulation: &mut Simulation, day: usize, surveys: &mut [DesignTotals], survey_of: &[usize]) {
    let mut runs = BTreeMap::<_, u64>::new();
    for (meter, here) in simulation.engine_mut().read_meters().iter().zip((0..).map(SettlementId::at)) {
        for (&(home, (_, deed)), output) in &meter.work {
            let runs = runs.entry((home, deed)).or_default();
            *runs += output.runs;
            surveys[survey_of[home.index()]].flows.entry(deed).or_default().note(output, day, *runs);
        }
        note_trade(&simulation.world().blueprint, meter, here, day, surveys, survey_of);
        surveys[survey_of[here.index()]].note_stocks(simulation, here, day);
    }
}

/// Only what goes along one road can be sent without its carrier.
fn note_trade(
    Blueprint { atlas, .. }: &Blueprint,
    meter: &Meter,
    here: SettlementId,
    day: usize,
    surveys: &mut [DesignTotals],
    survey_of: &[usize],
) {
    for (&(home, holder, good), &amount) in &meter.carried {
        let survey = &mut surveys[survey_of[home.index()]];
        let is_usual = |&road: &usize| {
            atlas
                .settlement(survey.exemplar)
                .roads
                .get(road)
                .is_some_and(|usual| atlas.are_alike(usual.to.settlement, here))
        };
        if let Some(road) =
            atlas.settlement(home).roads.iter().position(|road| road.to.settlement == here).filter(is_usual)
        {
            survey.exports.entry((road, holder.local() as u32, good)).or_default()[day] += amount as f64;
        }
    }
}

fn best_of(figures: &Daily) -> f64 {
    figures.iter().copied().fold(0.0, f64::max)
}

/// A flow that stopped for good when its goods ran out would have gone on at its best pace, and must be able to again.
/// Its days off stay so.
fn kept_up(figures: Daily) -> Daily {
    let [first, last] =
        [figures.iter().position(|&figure| figure != 0.0), figures.iter().rposition(|&figure| figure != 0.0)];
    let Some((first, last)) = first.zip(last).filter(|&(_, last)| last < DAYS - 7) else { return figures };
    let is_day_off = |day: usize| {
        let mut like = (first..=last).filter(|other| other % 7 == day % 7).peekable();
        like.peek().is_some() && like.all(|other| figures[other] == 0.0)
    };
    std::array::from_fn(|day| if day < last || is_day_off(day) { figures[day] } else { best_of(&figures) })
}

impl DesignTotals {
    fn note_stocks(&mut self, simulation: &Simulation, settlement: SettlementId, day: usize) {
        let realm = simulation.realm();
        for local in 0..realm.world().atlas.design(settlement).natives.len() {
            for (good, amount) in
                realm.state(ThingId::new(settlement, local)).into_iter().flat_map(|state| state.stocks())
            {
                self.stocks.entry((good, local as u32)).or_default()[day] += amount as f64;
            }
        }
    }

    fn conclude(&self, world: &Blueprint, seeds: usize) -> Bake {
        let samples = (self.settlements * seeds) as f64;
        let stores: Vec<Store> =
            (0..world.rules.goods.len()).map(|good| self.store(GoodId::at(good), samples)).collect();
        let left = |good| {
            self.stocks.range((good, 0)..=(good, u32::MAX)).map(|(_, stocks)| stocks[DAYS - 1]).sum::<f64>() / samples
        };
        let recipes =
            self.flows.iter().filter_map(|(deed, flow)| flow.recipe(&deed.name(&world.rules), &stores, samples));
        let recipes = recipes.map(|recipe| {
            let has_run_out = recipe.uses.iter().any(|&(good, amount)| left(good) < amount);
            Recipe { runs: if has_run_out { kept_up(recipe.runs) } else { recipe.runs }, ..recipe }
        });
        let exports = self.exports.iter().map(|(&(road, holder, good), amounts)| Export {
            good,
            road,
            holder,
            like: world.atlas.settlement(self.exemplar).roads[road].to.settlement,
            amounts: amounts.map(|sum| sum / samples),
        });
        let exports = exports.map(|export| {
            let has_run_out = left(export.good) < best_of(&export.amounts);
            Export { amounts: if has_run_out { kept_up(export.amounts) } else { export.amounts }, ..export }
        });
        let exports =
            exports.filter(|export| export.amounts.iter().any(|amount| amount.abs() >= HOLDING_MIN)).collect();
        Bake { exemplar: self.exemplar, recipes: recipes.collect(), stores, exports }
    }

    fn store(&self, good: GoodId, samples: f64) -> Store {
        let (mut holders, mut total) = (Vec::new(), [0.0; DAYS]);
        for (&(_, holder), stocks) in self.stocks.range((good, 0)..=(good, u32::MAX)) {
            let usual = stocks.iter().sum::<f64>() / (DAYS as f64 * samples);
            if usual >= HOLDING_MIN {
                holders.push((holder, usual));
                total.iter_mut().zip(stocks).for_each(|(total, stock)| *total += stock);
            }
        }
        holders.sort_by(|a, b| b.1.total_cmp(&a.1));
        let made: f64 =
            self.flows.values().map(|flow| flow.per_run(good, 0) * flow.runs[DAYS - 7..].iter().sum::<f64>()).sum();
        let is_level = made > 0.0 && (total[DAYS - 1] - total[DAYS - 8]).abs() <= LEVEL_DRIFT_MAX * made;
        Store { level: is_level.then(|| total.map(|sum| sum / samples)), holders }
    }
}

impl Flow {
    /// `runs_today` are those of the one settlement, in all its activities so far.
    fn note(&mut self, output: &Output, day: usize, runs_today: u64) {
        self.runs[day] += output.runs as f64;
        self.most[day % 7] = self.most[day % 7].max(runs_today);
        for (&good, [made, used]) in &output.goods {
            let sums = self.goods.entry(good).or_default();
            *sums = [sums[0].saturating_add(*made), sums[1].saturating_add(*used)];
        }
    }

    /// `side` is 0 for what is made and 1 for what is used.
    fn per_run(&self, good: GoodId, side: usize) -> f64 {
        self.goods.get(&good).map_or(0.0, |sums| sums[side] as f64 / self.runs.iter().sum::<f64>())
    }

    fn recipe(&self, name: &str, stores: &[Store], samples: f64) -> Option<Recipe> {
        let [makes, uses]: [Vec<_>; 2] = [0, 1].map(|side| {
            self.goods
                .keys()
                .map(|&good| (good, self.per_run(good, side)))
                .filter(|&(_, amount)| amount >= 1e-3)
                .collect()
        });
        // What eases off at a level must be able to catch up as well, so it gets the best pace that was seen.
        let eases = !makes.is_empty() && makes.iter().all(|(good, _)| stores[good.index()].level.is_some());
        let runs = std::array::from_fn(|day| if eases { self.most[day % 7] as f64 } else { self.runs[day] / samples });
        (!makes.is_empty() || !uses.is_empty()).then(|| Recipe {
            name: name.into(),
            dice: Dice::named(name),
            runs,
            uses,
            makes,
        })
    }
}
