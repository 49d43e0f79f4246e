//! The sums over all the days that one design of settlement spent in one regime, and the flows that they come to.

use std::collections::BTreeMap;

use loci_engine::events::meter::{Deed, Output};
use loci_lod::Blueprint;
use loci_lod::bake::{Circumstances, DAYS, Daily, Export, Recipe, Regime, baked_day};
use loci_rules::{Dice, GoodId, SettlementId, TextId};

use super::day::Day;

/// A stock is level if it changes by no more than this share of what is made, once it has settled.
const LEVEL_DRIFT_MAX: f64 = 0.1;
/// Less than this a day is not listed.
pub const AMOUNT_MIN: f64 = 0.05;
/// Nor is less than this a run.
const EACH_RUN_MIN: f64 = 1e-3;

#[derive(Default)]
struct Flow {
    runs: Daily,
    /// The most runs that one settlement had, on each day of the week.
    most: [u64; 7],
    goods: BTreeMap<GoodId, [u64; 2]>,
    emitted: BTreeMap<TextId, u64>,
    crews: BTreeMap<usize, u64>,
    upheaval: Option<&'static str>,
}

#[derive(Default)]
pub struct Totals {
    pub circumstances: Circumstances,
    /// Its days come at any time in the world's life, so only their day of the week tells them apart.
    is_weekly: bool,
    days: Daily,
    flows: BTreeMap<Deed, Flow>,
    /// At the end of each day.
    stocks: BTreeMap<GoodId, Daily>,
    /// Once it has settled: by how much each stock rose, and how much was made.
    gains: BTreeMap<GoodId, [f64; 2]>,
    /// By road, holder and good.
    exports: BTreeMap<(usize, u32, GoodId), Daily>,
    carried_far: BTreeMap<GoodId, f64>,
    fetched: BTreeMap<GoodId, Daily>,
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

impl Totals {
    pub fn new(circumstances: Circumstances, is_weekly: bool) -> Self {
        Self { circumstances, is_weekly, ..Self::default() }
    }

    pub fn is_weekly(&self) -> bool {
        self.is_weekly
    }

    pub fn days(&self) -> usize {
        self.days.iter().sum::<f64>() as usize
    }

    /// `crew_of` is by local id.
    pub fn note(&mut self, day: &Day, crew_of: &BTreeMap<usize, usize>) {
        let slot = if self.is_weekly { day.number % 7 } else { day.number };
        let is_settled = self.is_weekly || day.number >= DAYS - 7;
        self.days[slot] += 1.0;
        let mut runs = BTreeMap::<_, u64>::new();
        for (deed, output) in &day.work {
            let (flow, runs) = (self.flows.entry(*deed).or_default(), runs.entry(deed).or_default());
            *runs += output.runs;
            flow.most[slot % 7] = flow.most[slot % 7].max(*runs);
            flow.note(output, slot, crew_of);
            for (&good, &[made, _]) in output.goods.iter().filter(|_| is_settled) {
                self.gains.entry(good).or_default()[1] += made as f64;
            }
        }
        for (good, (&before, &after)) in (0..).map(GoodId).zip(day.stocks_before.iter().zip(&day.stocks)) {
            self.stocks.entry(good).or_default()[slot] += after;
            self.gains.entry(good).or_default()[0] += if is_settled { after - before } else { 0.0 };
        }
        day.exports.iter().for_each(|&(what, amount)| self.exports.entry(what).or_default()[slot] += amount as f64);
        day.carried_far.iter().for_each(|&(good, amount)| *self.carried_far.entry(good).or_default() += amount as f64);
        day.fetched.iter().for_each(|&(good, amount)| self.fetched.entry(good).or_default()[slot] += amount as f64);
    }

    /// A dormant day's goods are made at its end, so a level must leave room for all that is fetched on the next.
    fn with_room_for_visitors(&self, good: GoodId, level: Daily) -> Daily {
        let fetched = self.fetched.get(&good).map_or([0.0; DAYS], |sums| self.means(sums));
        let lacking = (DAYS / 2..DAYS).map(|day| fetched[baked_day(day + 1)] - level[day]).fold(0.0, f64::max);
        level.map(|stock| stock + lacking)
    }

    /// A day of the week that was never seen gets the mean of the others.
    fn means(&self, sums: &Daily) -> Daily {
        std::array::from_fn(|day| match if self.is_weekly { day % 7 } else { day } {
            slot if self.days[slot] > 0.0 => sums[slot] / self.days[slot],
            _ => sums.iter().sum::<f64>() / self.days().max(1) as f64,
        })
    }

    /// The events of an `episode` are left out of its flows.
    pub fn conclude(&self, world: &Blueprint, exemplar: SettlementId, episode: &[TextId]) -> Regime {
        let stock = |good| self.stocks.get(&good).map_or([0.0; DAYS], |sums| self.means(sums));
        let is_level = |[gain, made]: &[f64; 2]| *made > 0.0 && gain.abs() <= LEVEL_DRIFT_MAX * made;
        let level =
            |good| self.gains.get(&good).is_some_and(is_level).then(|| self.with_room_for_visitors(good, stock(good)));
        let levels: Vec<_> = (0..world.rules.goods.len()).map(GoodId::at).map(level).collect();
        let has_run_out = |good, amount| !self.is_weekly && stock(good)[DAYS - 1] < amount;
        let recipes = self.flows.iter().filter_map(|(deed, flow)| {
            let mut recipe = flow.recipe(deed.name(&world.rules), episode)?;
            // What eases off at a level must be able to catch up as well, so it gets the best pace that was seen.
            let most = |day: usize| flow.most[day % 7] as f64;
            recipe.runs = if eases(&recipe, &levels) { std::array::from_fn(most) } else { self.means(&flow.runs) };
            if recipe.uses.iter().any(|&(good, amount)| has_run_out(good, amount)) {
                recipe.runs = kept_up(recipe.runs);
            }
            Some(recipe)
        });
        let exports = self.exports.iter().map(|(&(road, holder, good), sums)| {
            let (amounts, like) = (self.means(sums), world.atlas.settlement(exemplar).roads[road].to.settlement);
            let amounts = if has_run_out(good, best_of(&amounts)) { kept_up(amounts) } else { amounts };
            Export { good, road, holder, like, amounts }
        });
        let upheaval = |(deed, flow): (&Deed, &Flow)| Some(format!("`{}` {}", deed.name(&world.rules), flow.upheaval?));
        let far = self.carried_far.iter().find(|&(_, sum)| sum / self.days() as f64 >= AMOUNT_MIN).map(|(&good, _)| {
            format!("its residents carry `{}` along a named road or more than one road", world.rules.good(good))
        });
        Regime {
            circumstances: self.circumstances.clone(),
            awake: self.flows.iter().find_map(upheaval).or(far),
            recipes: recipes.collect(),
            exports: exports.filter(|export| export.amounts.iter().any(|amount| amount.abs() >= AMOUNT_MIN)).collect(),
            levels,
        }
    }
}

/// Whether all that a flow makes is kept at a level.
pub fn eases(recipe: &Recipe, levels: &[Option<Daily>]) -> bool {
    !recipe.makes.is_empty() && recipe.makes.iter().all(|(good, _)| levels[good.index()].is_some())
}

impl Flow {
    fn note(&mut self, output: &Output, slot: usize, crew_of: &BTreeMap<usize, usize>) {
        self.runs[slot] += output.runs as f64;
        self.upheaval = self.upheaval.max(output.upheaval);
        for (&good, [made, used]) in &output.goods {
            let sums = self.goods.entry(good).or_default();
            *sums = [sums[0].saturating_add(*made), sums[1].saturating_add(*used)];
        }
        output.emitted.iter().for_each(|(&what, times)| *self.emitted.entry(what).or_default() += times);
        for (actor, runs) in &output.actors {
            crew_of.get(&actor.local()).into_iter().for_each(|&crew| *self.crews.entry(crew).or_default() += runs);
        }
    }

    /// With no runs yet. `None` if it comes to nothing.
    fn recipe(&self, name: String, episode: &[TextId]) -> Option<Recipe> {
        let each_run = |total: u64| Some(total as f64 / self.runs.iter().sum::<f64>()).filter(|&it| it >= EACH_RUN_MIN);
        let [makes, uses]: [Vec<_>; 2] = [0, 1]
            .map(|side| self.goods.iter().filter_map(|(&good, sums)| Some((good, each_run(sums[side])?))).collect());
        let recurring = self.emitted.iter().filter(|(what, _)| !episode.contains(what));
        let emits: Vec<_> = recurring.map(|(&what, &times)| (what, each_run(times).unwrap_or(EACH_RUN_MIN))).collect();
        let workers = self.crews.iter().filter_map(|(&crew, &runs)| Some((crew, each_run(runs)?))).collect();
        let (dice, is_empty) = (Dice::named(&name), makes.is_empty() && uses.is_empty() && emits.is_empty());
        (!is_empty).then(|| Recipe { name, dice, uses, makes, emits, workers, ..Recipe::default() })
    }
}
