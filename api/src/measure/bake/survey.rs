//! All that has been measured of one design of settlement, and the bake that it comes to.

use std::collections::{BTreeMap, BTreeSet};

use loci_engine::events::meter::Deed;
use loci_lod::Blueprint;
use loci_lod::bake::{Bake, Circumstances, Crew, DAYS, Example, Premises, Store, name_as_in};
use loci_rules::{Duration, GoodId, SettlementId, TextId, ThingId, Time};

use super::day::Day;
use super::lives::{self, Life, RoutineProps};
use super::totals::{AMOUNT_MIN, Totals, eases};
use super::traits::heeded_by;

/// A regime that was seen on fewer days is left out, and so are all but this many.
const REGIME_DAYS_MIN: usize = 7;
const REGIMES_MAX: usize = 64;
/// A flow is linear if those who are left work as much as they did, to within this share.
const LINEAR_STRAY_MAX: f64 = 0.03;

/// What one deed does for others.
#[derive(Default)]
struct Service {
    by_crew: BTreeMap<usize, u64>,
    moved: BTreeSet<GoodId>,
    /// What it makes or uses.
    goods: BTreeSet<GoodId>,
    makes: bool,
    serves_others: bool,
}

#[derive(Default)]
pub struct Survey {
    /// With no stores or regimes yet.
    pub bake: Bake,
    pub lives: BTreeMap<(u64, SettlementId), Life>,
    /// By local id.
    crew_of: BTreeMap<usize, usize>,
    /// The first is that of the start.
    regimes: Vec<Totals>,
    services: BTreeMap<Deed, Service>,
    holdings: BTreeMap<(GoodId, u32), f64>,
    days: usize,
    /// Of events that come only after the first weeks.
    late_examples: BTreeMap<TextId, ((u64, usize), Example)>,
    /// With half of some crews gone: the runs of those who are left, and their runs before.
    thinned: BTreeMap<Deed, [u64; 2]>,
    awake: Option<String>,
}

fn dates_on(world: &Blueprint, premises: &Premises, day: usize) -> Vec<f64> {
    premises.dates_on(&world.rules, Time(day as i64 * Duration::DAY.0)).collect()
}

impl Survey {
    pub fn new(world: &Blueprint, premises: &Premises, exemplar: SettlementId) -> Self {
        let crews = Crew::all_of(&world.rules, &world.atlas, exemplar);
        let crew_of =
            crews.iter().zip(0..).flat_map(|(it, crew)| it.members.iter().map(move |&one| (one as usize, crew)));
        let dates = dates_on(world, premises, 0);
        let is_weekly = (0..DAYS).any(|day| dates_on(world, premises, day) != dates);
        let regimes = vec![Totals::new(Circumstances { dates, props: Vec::new() }, is_weekly)];
        Self {
            crew_of: crew_of.collect(),
            bake: Bake { exemplar, crews, ..Bake::default() },
            regimes,
            ..Self::default()
        }
    }

    /// One of the first weeks, without plots.
    pub fn note_plain_day(&mut self, world: &Blueprint, premises: &Premises, day: &Day) {
        self.lives.entry((day.seed, day.home)).or_default().note(world, day, self.bake.exemplar);
        self.note(day, Circumstances { dates: dates_on(world, premises, day.number), props: Vec::new() });
    }

    /// One of a long run with plots, which brings other circumstances.
    pub fn note_later_day(&mut self, world: &Blueprint, premises: &Premises, day: &Day) {
        let (mut props, homes) = (day.props.clone(), [day.home, self.bake.exemplar]);
        let sets = self.bake.episode.iter().flat_map(|episode| &episode.sets);
        let sets: Vec<_> = sets.map(|&(local, prop, it)| (ThingId::new(day.home, local as usize), prop, it)).collect();
        props.retain(|changed| !sets.contains(changed));
        if !day.is_steady
            || day.number < self.bake.unsettled_days
            || name_as_in(&world.rules, &world.atlas, homes, &mut props).is_none()
        {
            return;
        }
        let circumstances = Circumstances { dates: dates_on(world, premises, day.number), props };
        let is_known = self.regimes.iter().any(|regime| regime.circumstances == circumstances);
        let is_measured = !self.regimes[0].is_weekly() && self.regimes[0].circumstances == circumstances;
        // What keeps changing must not take up a regime for each day.
        if !is_measured && (is_known || self.regimes.len() < REGIMES_MAX * REGIMES_MAX) {
            self.note(day, circumstances);
        }
        for example in &day.examples {
            let instead = |it| loci_lod::bake::counterpart(&world.atlas, it, homes).unwrap_or(ThingId::NONE);
            let found = ((day.seed, day.number), example.with_things(instead));
            let kept = self.late_examples.entry(example.what).or_insert_with(|| found.clone());
            if found.0 < kept.0 {
                *kept = found;
            }
        }
    }

    fn note(&mut self, day: &Day, circumstances: Circumstances) {
        let regime =
            self.regimes.iter().position(|regime| regime.circumstances == circumstances).unwrap_or_else(|| {
                self.regimes.push(Totals::new(circumstances, true));
                self.regimes.len() - 1
            });
        self.regimes[regime].note(day, &self.crew_of);
        self.days += 1;
        day.holdings.iter().for_each(|&(what, amount)| *self.holdings.entry(what).or_default() += amount as f64);
        for (deed, output) in &day.work {
            let service = self.services.entry(*deed).or_default();
            for (crew, runs) in
                output.actors.iter().filter_map(|(it, runs)| Some((self.crew_of.get(&it.local())?, runs)))
            {
                *service.by_crew.entry(*crew).or_default() += runs;
            }
            service.moved.extend(&output.moved);
            service.goods.extend(output.goods.keys());
            service.makes |= output.goods.values().any(|&[made, _]| made > 0);
            service.serves_others |= output.serves_others;
        }
    }

    /// See [`lives::account_for_lasting_changes`]. `premises` are what the `routine` leaves.
    pub fn account_for_lives(
        &mut self,
        world: &Blueprint,
        (premises, routine): (&Premises, &RoutineProps),
        settled: &mut RoutineProps,
    ) {
        let lives: Vec<_> = self.lives.values().collect();
        self.bake.counters = lives::counters(&lives, premises, routine);
        self.awake = lives::account_for_lasting_changes(world, (&lives, premises), &mut self.bake, settled);
        self.awake = self.awake.take().or_else(|| long_timer(world, premises, &lives));
    }

    pub fn may_be_dormant(&self) -> bool {
        self.awake.is_none() && !self.bake.crews.is_empty()
    }

    /// Finds each crew's greatest share in work that others may need. Carrying the goods of one's own trade is none.
    pub fn weigh_crews(&mut self) {
        for (position, crew) in self.bake.crews.iter_mut().enumerate() {
            let share = |it: &Service| {
                it.by_crew.get(&position).map_or(0.0, |&own| own as f64 / it.by_crew.values().sum::<u64>() as f64)
            };
            let trade = self.services.values().filter(|service| service.makes && share(service) > 0.5);
            let own: BTreeSet<GoodId> = trade.flat_map(|service| &service.goods).copied().collect();
            let needed = self.services.values().filter(|it| it.serves_others || !it.moved.is_subset(&own));
            crew.supports = Some(needed.map(share).fold(0.0, f64::max));
        }
    }

    /// Every second member of each crew that the others could do without.
    pub fn spare_hands(&self) -> Vec<usize> {
        let crews = self.bake.crews.iter().filter(|crew| self.may_be_dormant() && crew.can_do_with(0.5));
        crews.flat_map(|crew| crew.members.iter().skip(1).step_by(2)).map(|&local| local as usize).collect()
    }

    /// One of the first weeks, without the [`Survey::spare_hands`].
    pub fn note_thinned_day(&mut self, day: &Day) {
        day.work.iter().for_each(|(deed, output)| self.thinned.entry(*deed).or_default()[0] += output.runs);
        if let Some(life) = self.lives.get(&(day.seed, day.home)).filter(|_| day.number == 0) {
            let gone = self.spare_hands();
            for (&(deed, _), runs) in life.runs.iter().filter(|((_, actor), _)| !gone.contains(actor)) {
                self.thinned.entry(deed).or_default()[1] += runs;
            }
        }
    }

    fn is_linear(&self, deed: Deed, workers: &[(usize, f64)]) -> bool {
        let gone = self.spare_hands();
        let was_tried = |&(crew, _): &(usize, f64)| {
            let members = &self.bake.crews[crew].members;
            members.iter().any(|&member| gone.contains(&(member as usize)))
        };
        let kept_pace = |&[after, before]: &[u64; 2]| after.abs_diff(before) as f64 <= LINEAR_STRAY_MAX * before as f64;
        workers.iter().any(was_tried) && self.thinned.get(&deed).is_some_and(kept_pace)
    }

    pub fn conclude(&self, world: &Blueprint, premises: &Premises) -> Bake {
        let (mut bake, lives) = (self.bake.clone(), Vec::from_iter(self.lives.values()));
        bake.stores = (0..world.rules.goods.len()).map(|good| self.store(GoodId::at(good))).collect();
        let mut others: Vec<_> = self.regimes[1..].iter().filter(|it| it.days() >= REGIME_DAYS_MIN).collect();
        // The order in which they were found depends on how many seeds ran at once.
        others.sort_by_cached_key(|it| (std::cmp::Reverse(it.days()), format!("{:?}", it.circumstances)));
        let episode: Vec<_> = bake.episode.iter().flat_map(|it| &it.events).map(|event| event.what).collect();
        let deeds: BTreeMap<_, _> = self.services.keys().map(|&deed| (deed.name(&world.rules), deed)).collect();
        let mut heeds = BTreeMap::new();
        for totals in [&self.regimes[0]].into_iter().chain(others).take(REGIMES_MAX) {
            let mut regime = totals.conclude(world, bake.exemplar, &episode);
            regime.awake = regime.awake.or_else(|| self.awake.clone());
            for recipe in &mut regime.recipes {
                let deed = deeds[&recipe.name];
                recipe.is_linear = self.is_linear(deed, &recipe.workers);
                if !eases(recipe, &regime.levels) {
                    for (heeded, share) in heeds.entry(deed).or_insert_with(|| heeded_by(world, premises, &lives, deed))
                    {
                        recipe.heeds.push((bake.traits.len(), *share));
                        bake.traits.push(heeded.clone());
                    }
                }
            }
            bake.regimes.push(regime);
        }
        let recipes = bake.regimes.iter().filter(|regime| regime.awake.is_none()).flat_map(|regime| &regime.recipes);
        for what in recipes.flat_map(|recipe| &recipe.emits).map(|&(what, _)| what).collect::<BTreeSet<_>>() {
            let early = lives::examples(&lives, what);
            let late = self.late_examples.get(&what).filter(|_| early.is_empty()).map(|(_, example)| example.clone());
            bake.examples.extend(early.into_iter().chain(late));
        }
        bake
    }

    fn store(&self, good: GoodId) -> Store {
        let usual =
            self.holdings.range((good, 0)..=(good, u32::MAX)).map(|(&(_, it), sum)| (it, sum / self.days as f64));
        let mut holders: Vec<_> = usual.filter(|&(_, usual)| usual >= AMOUNT_MIN).collect();
        holders.sort_by(|a, b| b.1.total_cmp(&a.1));
        Store { holders }
    }
}

/// A prop that drifts on by itself into the weeks that repeat may come to matter on any later day.
fn long_timer(Blueprint { rules, atlas, .. }: &Blueprint, premises: &Premises, lives: &[&Life]) -> Option<String> {
    let settles = Time((DAYS / 2) as i64 * Duration::DAY.0);
    let natives = |life: &&Life| {
        let (home, seed) = (life.home, life.seed);
        (0..atlas.design(home).natives.len()).map(move |local| (ThingId::new(home, local), seed))
    };
    lives.iter().flat_map(natives).find_map(|(thing, seed)| {
        let timer = premises.props_of(atlas.declaration(thing).kind).iter().find(|spec| {
            let reading =
                loci_rules::Reading { value: atlas.first_value(thing, spec, seed), since: Time(0), drift: &spec.drift };
            spec.drift.moves() && reading.at(settles) != reading.at(settles + Duration::DAY)
        })?;
        Some(format!("its residents read `{}`, which drifts on by itself", rules.prop(timer.id).name))
    })
}
