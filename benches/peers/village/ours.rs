//! Our side: built-in worlds at a chosen size, through the public API.

use std::time::{Duration, Instant};

use genius_loci::{Detail, Simulation, Source, World};
use serde::{Deserialize, Serialize};

pub const HOUR: Duration = Duration::from_secs(3600);
pub const DAY: Duration = Duration::from_secs(86_400);

/// A built-in world that is made of villages.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum Land {
    Needs,
    Valley,
}

impl Land {
    pub fn name(self) -> &'static str {
        match self {
            Self::Needs => "needs",
            Self::Valley => "valley",
        }
    }

    /// The fewest villages that hold so many.
    pub fn villages_for(self, villagers: u32) -> u32 {
        villagers.div_ceil(self.of(1).counts().actors as u32)
    }

    pub fn source(self, villages: u32) -> Source {
        Source::built_in(self.name()).set(&format!("area.village.count={villages}"))
    }

    pub fn of(self, villages: u32) -> World {
        load(self.source(villages))
    }
}

pub fn load(source: Source) -> World {
    source.load().unwrap_or_else(|error| panic!("{error}"))
}

/// Neither `Full` nor `Abstract` lets anything fold or fall dormant.
pub fn start(world: &World, detail: Detail, threads: usize) -> Simulation {
    let mut simulation = Simulation::new(world, 1);
    simulation.set_threads(threads).expect("the threads start");
    simulation.set_detail(detail);
    simulation
}

pub fn nanos_to_advance(simulation: &mut Simulation, span: Duration) -> f64 {
    nanos_of(|| simulation.advance(span).expect("the span is short enough"))
}

/// Dropping the result is not timed.
pub fn nanos_of<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    let _result = std::hint::black_box(work());
    started.elapsed().as_nanos() as f64
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
