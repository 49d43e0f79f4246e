//! Where the time goes: by rule, by settlement and by window. It is kept only on request, and never saved.

use std::sync::{Mutex, MutexGuard, PoisonError};

use loci_genii::stopwatch::{Account, Stopwatch};
use loci_lod::Blueprint;
use loci_rules::{SettlementId, Time};

use crate::executor::Workspace;

pub use loci_genii::stopwatch::Cost;

/// A span of world time in which shards ran side by side, in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WindowCost {
    /// All the shards together.
    pub work: u64,
    /// The slowest shard, which no number of threads can beat.
    pub longest: u64,
}

/// The lists are by id.
#[derive(Clone, Debug, Default)]
pub struct Costs {
    /// Evaluating its conditions and priority, and planning and doing its own `want` or `do`.
    pub goals: Vec<Cost>,
    /// Finding its offers and planning it, and the turns that begin with it in hand.
    pub activities: Vec<Cost>,
    /// Checking its norms.
    pub specialists: Vec<Cost>,
    /// All of its time, and how many windows it ran in.
    pub settlements: Vec<Cost>,
    /// Empty when timing by rule, which may go on for any number of frames.
    pub windows: Vec<WindowCost>,
}

/// What all shards of one engine charge their time to.
#[derive(Debug)]
pub struct Profiler {
    clock: fn() -> u64,
    by_rule: bool,
    /// With the end of the last window.
    costs: Mutex<(Costs, Time)>,
}

impl Profiler {
    /// `clock` gives nanoseconds. Timing `by_rule` reads it many times a turn.
    pub fn new(world: &Blueprint, clock: fn() -> u64, by_rule: bool) -> Self {
        let (rules, none) = (&world.rules, |count| vec![Cost::default(); count]);
        let costs = Costs {
            goals: none(rules.goals.len()),
            activities: none(rules.activities.len()),
            specialists: none(rules.specialists.len()),
            settlements: none(world.atlas.settlements().len()),
            windows: Vec::new(),
        };
        Self { clock, by_rule, costs: Mutex::new((costs, Time::NEVER)) }
    }

    fn costs(&self) -> MutexGuard<'_, (Costs, Time)> {
        self.costs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self) -> Costs {
        self.costs().0.clone()
    }

    /// Times one shard's run up to `end`.
    pub(crate) fn charge(
        &self,
        shard: SettlementId,
        end: Time,
        work: &mut Workspace,
        run: impl FnOnce(&mut Workspace),
    ) {
        *work.mind.stopwatch() = self.by_rule.then(|| Box::new(Stopwatch::start(self.clock)));
        let began = (self.clock)();
        run(work);
        let nanos = (self.clock)().saturating_sub(began);
        work.charge(|| Account::Other);
        let (costs, last_end) = &mut *self.costs();
        costs.settlements[shard.index()].add(Cost { nanos, times: 1 });
        let Some(stopwatch) = work.mind.stopwatch().take() else {
            if std::mem::replace(last_end, end) != end {
                costs.windows.push(WindowCost::default());
            }
            if let Some(window) = costs.windows.last_mut() {
                (window.work, window.longest) = (window.work + nanos, window.longest.max(nanos));
            }
            return;
        };
        for (account, cost) in stopwatch.totals {
            match account {
                Account::Goal(id) => costs.goals[id.index()].add(cost),
                Account::Activity(id) => costs.activities[id.index()].add(cost),
                Account::Specialist(id) => costs.specialists[id.index()].add(cost),
                Account::Other => {}
            }
        }
    }
}
