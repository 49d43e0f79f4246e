//! Where a simulation's wall time goes.

use std::num::NonZeroUsize;

use genius_loci::{Cost, Costing, Costs, Simulation};
use num_enum::TryFromPrimitive;

use super::simulation::{LociSimulation, ask, lock_to_change};
use crate::border::arguments::choice;
use crate::border::reading::Arena;
use crate::border::status::{Failure, LociStatus, guard};
use crate::border::symbol::{LociSymbol, intern};

/// What `loci_record_costs` times.
#[repr(u32)]
#[derive(Clone, Copy, TryFromPrimitive)]
pub enum LociCosting {
    Off = 0,
    /// Each settlement, which is nearly free.
    Settlements = 1,
    /// Each settlement, goal, activity and specialist. It slows the simulation.
    Rules = 2,
}

/// The wall time that one rule or settlement has taken, summed over all threads.
#[repr(C)]
pub struct LociCost {
    pub seconds: f64,
    /// How many separate times it was worked on.
    pub count: u64,
    /// A settlement has the name of its outermost area.
    pub name: LociSymbol,
    pub reserved: u32,
}

/// A reading of where the time has gone. Each list has the dearest first.
#[repr(C)]
pub struct LociCosts {
    /// The time of all settlements together, which includes that of the rules.
    pub work_seconds: f64,
    pub goals: *const LociCost,
    pub goal_count: usize,
    pub activities: *const LociCost,
    pub activity_count: usize,
    pub specialists: *const LociCost,
    pub specialist_count: usize,
    pub settlements: *const LociCost,
    pub settlement_count: usize,
    pub reserved: [u64; 4],
}

impl LociCosts {
    fn new(arena: &mut Arena, costs: &Costs) -> Self {
        let mut list = |costs: &[Cost]| {
            arena.list(costs, |_, it| LociCost {
                seconds: it.time.as_secs_f64(),
                count: it.count,
                name: intern(&it.name),
                reserved: 0,
            })
        };
        let ((goals, goal_count), (activities, activity_count)) = (list(&costs.goals), list(&costs.activities));
        let (specialists, specialist_count) = list(&costs.specialists);
        let (settlements, settlement_count) = list(&costs.settlements);
        Self {
            work_seconds: costs.work.as_secs_f64(),
            goals,
            goal_count,
            activities,
            activity_count,
            specialists,
            specialist_count,
            settlements,
            settlement_count,
            reserved: Default::default(),
        }
    }
}

fn recorded(simulation: &Simulation) -> Result<Costs, Failure> {
    simulation.costs().ok_or_else(|| Failure::new(LociStatus::Refused, "costs are not being recorded"))
}

/// Starts measuring afresh, or stops, as a `LociCosting` says. It changes no history, and a patch ends it.
#[unsafe(no_mangle)]
pub extern "C" fn loci_record_costs(sim: *mut LociSimulation, costing: u32) -> LociStatus {
    guard(|| {
        lock_to_change(sim)?.simulation.record_costs(match choice(costing, "costing")? {
            LociCosting::Off => Costing::Off,
            LociCosting::Settlements => Costing::Settlements,
            LociCosting::Rules => Costing::Rules,
        });
        Ok(())
    })
}

/// What has been measured so far. Free it with `loci_reading_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_costs(sim: *const LociSimulation, costs: *mut *const LociCosts) -> LociStatus {
    unsafe {
        ask(sim, (costs, "costs"), |running| {
            recorded(&running.simulation).map(|costs| Arena::hand_out(|arena| LociCosts::new(arena, &costs)))
        })
    }
}

/// An estimate of the least time in which so many cores could have done the work, or for 0, any number of cores.
/// It needs `LOCI_COSTING_SETTLEMENTS`, and is 0 without.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_least_time_on(sim: *const LociSimulation, cores: u32, seconds: *mut f64) -> LociStatus {
    let cores = NonZeroUsize::new(cores as usize).unwrap_or(NonZeroUsize::MAX);
    unsafe {
        ask(sim, (seconds, "seconds"), |running| {
            Ok(recorded(&running.simulation)?.least_time_on(cores).unwrap_or_default().as_secs_f64())
        })
    }
}
