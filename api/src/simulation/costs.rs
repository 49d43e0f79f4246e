//! Where a simulation's wall time goes. Costs are no part of its state, and measuring them changes nothing in it.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::time::Duration;

use loci_engine::profiler as measured;
use loci_engine::profiler::WindowCost;
use loci_rules::{SettlementId, ThingId};
use serde::{Serialize, Serializer};
use web_time::Instant;

use crate::Simulation;

/// What [`Simulation::record_costs`] times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Costing {
    /// Nothing.
    #[default]
    Off,
    /// Each settlement, which is nearly free, and each window in which they ran side by side, which keeps 16 bytes.
    Settlements,
    /// Each settlement, goal, activity and specialist. It slows the simulation, but its memory does not grow.
    Rules,
}

/// The wall time that one rule or settlement has taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// A settlement has the name of its outermost area.
    pub name: String,
    /// Summed over all threads.
    #[serde(rename = "time_s", serialize_with = "as_seconds")]
    pub time: Duration,
    /// How many separate times it was worked on.
    pub count: u64,
}

/// Where the time has gone. Each list has the dearest first, and leaves out what was never worked on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Costs {
    /// The time of all settlements together, which includes that of the rules.
    #[serde(rename = "work_s", serialize_with = "as_seconds")]
    pub work: Duration,
    /// Evaluating its conditions and priority, and planning and doing its own `want` or `do`.
    pub goals: Vec<Cost>,
    /// Finding where and with what it can be done, planning it and carrying it out.
    pub activities: Vec<Cost>,
    /// Checking its norms.
    pub specialists: Vec<Cost>,
    /// All that happened in it.
    pub settlements: Vec<Cost>,
    #[serde(skip)]
    windows: Vec<WindowCost>,
}

fn as_seconds<S: Serializer>(time: &Duration, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_f64(time.as_secs_f64())
}

impl Costs {
    /// The time that no number of cores could shorten: settlements wait for each other at the end of every window, so
    /// this is the sum of each window's slowest. `None` until a window has run under [`Costing::Settlements`].
    pub fn critical_path(&self) -> Option<Duration> {
        self.least_time_on(NonZeroUsize::MAX)
    }

    /// An estimate of the least time in which so many cores could do the settlements' work. Each window takes its even
    /// share or its slowest settlement, whichever is longer. Waking threads and contending for memory are left out.
    /// `None` when [`Costs::critical_path`] is.
    pub fn least_time_on(&self, cores: NonZeroUsize) -> Option<Duration> {
        let time = |window: &WindowCost| (window.work / cores.get() as u64).max(window.longest);
        (!self.windows.is_empty()).then(|| Duration::from_nanos(self.windows.iter().map(time).sum()))
    }
}

fn clock() -> u64 {
    static FIRST_READ: LazyLock<Instant> = LazyLock::new(Instant::now);
    FIRST_READ.elapsed().as_nanos() as u64
}

fn dearest_first(costs: &[measured::Cost], name: impl Fn(usize) -> String) -> Vec<Cost> {
    let named = |(index, cost): (usize, &measured::Cost)| Cost {
        name: name(index),
        time: Duration::from_nanos(cost.nanos),
        count: cost.times,
    };
    let mut costs: Vec<Cost> = costs.iter().enumerate().filter(|(_, cost)| cost.times > 0).map(named).collect();
    costs.sort_by_key(|cost| Reverse(cost.time));
    costs
}

impl Simulation {
    /// Starts measuring afresh, or stops. Costs are no part of a snapshot, and a change of world ends them.
    /// A clone of the simulation adds to the same costs, until this is called on it.
    pub fn record_costs(&mut self, costing: Costing) {
        let by_rule = (costing != Costing::Off).then_some(costing == Costing::Rules);
        let profiler =
            by_rule.map(|by_rule| loci_engine::profiler::Profiler::new(self.realm().world(), clock, by_rule));
        self.engine_mut().set_profiler(profiler);
    }

    /// What has been measured so far, or `None` if nothing is being measured.
    pub fn costs(&self) -> Option<Costs> {
        let (costs, world) = (self.engine().profiler()?.read(), self.realm().world());
        let (rules, atlas) = (&world.rules, &world.atlas);
        Some(Costs {
            work: Duration::from_nanos(costs.settlements.iter().map(|cost| cost.nanos).sum()),
            goals: dearest_first(&costs.goals, |goal| rules.goals[goal].name.clone()),
            activities: dearest_first(&costs.activities, |activity| rules.activities[activity].name.clone()),
            specialists: dearest_first(&costs.specialists, |specialist| rules.specialists[specialist].name.clone()),
            settlements: dearest_first(&costs.settlements, |settlement| {
                atlas.name(ThingId::new(SettlementId::at(settlement), 0))
            }),
            windows: costs.windows,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_takes_its_even_share_or_its_slowest_settlement() {
        let (work, goals, activities, specialists, settlements) = Default::default();
        let mut costs = Costs { work, goals, activities, specialists, settlements, windows: Vec::new() };
        assert_eq!(costs.critical_path(), None);
        costs.windows = vec![WindowCost { work: 80, longest: 10 }, WindowCost { work: 40, longest: 30 }];
        let on = |cores| costs.least_time_on(NonZeroUsize::new(cores).unwrap()).unwrap().as_nanos();
        assert_eq!([1, 2, 4, 8, 64].map(on), [120, 40 + 30, 20 + 30, 10 + 30, 10 + 30]);
        assert_eq!(costs.critical_path(), Some(Duration::from_nanos(40)));
    }
}
