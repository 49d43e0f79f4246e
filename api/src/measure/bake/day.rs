//! One run of a bake, and what each settlement did in one day of it.

use std::time::Duration;

use loci_engine::events::meter::{Deed, Output};
use loci_lod::bake::{Example, Premises, neighbour_like};
use loci_rules::{GoodId, PropId, SettlementId, ThingId};

use crate::{Detail, Error, Simulation, World};

const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Default)]
pub struct Day {
    pub seed: u64,
    pub home: SettlementId,
    /// From 0.
    pub number: usize,
    /// What its residents did, wherever they were. A deed comes once for each activity and settlement.
    pub work: Vec<(Deed, Output)>,
    pub examples: Vec<Example>,
    /// By road, holder and good.
    pub exports: Vec<((usize, u32, GoodId), i64)>,
    /// What they took to or from settlements beyond the end of a road. That cannot be sent without its carrier.
    pub carried_far: Vec<(GoodId, u64)>,
    /// What visitors took away.
    pub fetched: Vec<(GoodId, u64)>,
    /// At its end: what each native holds, and how much there is of each good.
    pub holdings: Vec<((GoodId, u32), u64)>,
    pub stocks: Vec<f64>,
    pub stocks_before: Vec<f64>,
    /// The premises that are not as they began, at its end.
    pub props: Vec<(ThingId, PropId, f64)>,
    /// It ended with the props that it began with, and with about the people and things of its design.
    pub is_steady: bool,
}

pub struct Run {
    pub simulation: Simulation,
    /// The last of each settlement.
    pub days: Vec<Day>,
    seed: u64,
    days_gone: usize,
}

impl Run {
    pub fn new(world: &World, seed: u64, has_plots: bool) -> Self {
        let mut simulation = Simulation::new(world, seed);
        simulation.set_detail(Detail::Abstract);
        if !has_plots {
            simulation.engine_mut().leave_out_plots();
        }
        simulation.engine_mut().read_meters();
        let mut run = Self { simulation, days: Vec::new(), seed, days_gone: 0 };
        run.days =
            (0..world.blueprint.atlas.settlements().len()).map(|id| run.stocktaking(SettlementId::at(id))).collect();
        run
    }

    /// `exemplars` are by settlement.
    pub fn live_a_day(&mut self, premises: &Premises, exemplars: &[SettlementId]) -> Result<(), Error> {
        self.simulation.advance(DAY)?;
        for before in std::mem::take(&mut self.days) {
            let (props, is_whole) = self.simulation.engine().departures_from_design(before.home, premises);
            let (is_steady, day) = (is_whole && props == before.props, self.stocktaking(before.home));
            self.days.push(Day { stocks_before: before.stocks, props, is_steady, ..day });
        }
        self.days_gone += 1;
        let meters = self.simulation.engine_mut().read_meters();
        let atlas = &self.simulation.world().blueprint.atlas;
        for (meter, here) in meters.into_iter().zip((0..).map(SettlementId::at)) {
            meter.work.into_iter().for_each(|((home, (_, deed)), it)| self.days[home.index()].work.push((deed, it)));
            meter
                .examples
                .into_iter()
                .for_each(|((home, _), examples)| self.days[home.index()].examples.extend(examples));
            for ((home, holder, good), amount) in meter.carried {
                let day = &mut self.days[home.index()];
                match neighbour_like(atlas, here, [home, exemplars[home.index()]]) {
                    Some((road, _)) => day.exports.push(((road, holder.local() as u32, good), amount)),
                    None => day.carried_far.push((good, amount.unsigned_abs())),
                }
                self.days[here.index()].fetched.extend((amount < 0).then_some((good, amount.unsigned_abs())));
            }
        }
        Ok(())
    }

    fn stocktaking(&self, home: SettlementId) -> Day {
        let realm = self.simulation.realm();
        let (mut holdings, mut stocks) = (Vec::new(), vec![0.0; realm.world().rules.goods.len()]);
        for local in 0..realm.world().atlas.design(home).natives.len() {
            for (good, amount) in realm.state(ThingId::new(home, local)).into_iter().flat_map(|state| state.stocks()) {
                holdings.push(((good, local as u32), amount));
                stocks[good.index()] += amount as f64;
            }
        }
        Day { seed: self.seed, home, number: self.days_gone, holdings, stocks, ..Day::default() }
    }
}
