//! What the fuzz targets share: a small world with a little of everything, and living in whatever loads.

use std::sync::LazyLock;
use std::time::Duration;

use genius_loci::{Detail, Recall, Simulation, Source, World};

/// Without the standard pack a world loads many times as fast.
pub const YARD: &str = include_str!("yard.toml");
/// A larger world is slow for a good reason, and is only loaded.
const THINGS_MAX: usize = 300;

pub fn begin(world: &World) -> Simulation {
    let mut simulation = Simulation::new(world, 1);
    simulation.set_threads(1).unwrap();
    simulation
}

/// The yard, some minutes in.
pub fn yard() -> &'static Simulation {
    static SIMULATION: LazyLock<Simulation> = LazyLock::new(|| {
        let mut simulation = begin(&Source::text(YARD).load().unwrap());
        simulation.advance(Duration::from_secs(400)).unwrap();
        simulation
    });
    &SIMULATION
}

/// Runs at both levels, is asked about everything, and saves what it can load again.
pub fn live(mut simulation: Simulation) {
    simulation.record_events(true);
    for detail in [Detail::Abstract, Detail::Full] {
        // It is refused only at the end of time.
        _ = simulation.advance(Duration::from_secs(150));
        simulation.set_detail(detail);
    }
    _ = simulation.advance(Duration::from_secs(30));
    for name in simulation.state().things.keys().take(12) {
        _ = simulation.why(name).map(|why| why.to_string());
        _ = simulation.recall(name, &Recall::all()).map(|memory| memory.to_string());
    }
    simulation.drain_events().for_each(drop);
    simulation.summary();
    Simulation::from_bytes_in(&simulation.to_bytes(), simulation.world()).unwrap();
}

pub fn load_and_live(source: Source) {
    match source.load() {
        Ok(world) if world.counts().things + world.counts().areas <= THINGS_MAX => live(begin(&world)),
        Ok(_) => {}
        Err(error) => _ = error.to_string(),
    }
}

/// As a TOML string.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.chars().map(|letter| format!("\\U{:08x}", u32::from(letter))).collect::<String>())
}
