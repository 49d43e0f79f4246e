//! The simulation as a resource.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bevy_ecs::prelude::*;
use genius_loci::{Filter, Simulation, Topic, Viewpoints};

static SERIALS: AtomicU64 = AtomicU64::new(0);

/// The running world. It dereferences to its [`Simulation`], for reading, saving, subscribing, skipping and patching.
///
/// To load a game, insert a new `Loci`; do not assign to the simulation inside this one. Leave
/// [`drain_events`](Simulation::drain_events) to the plugin.
#[derive(Resource, Debug)]
pub struct Loci {
    pub(crate) simulation: Simulation,
    /// Tells it from the one that it replaces.
    pub(crate) serial: u64,
    pub(crate) viewpoints: Viewpoints,
    pub(crate) owed: Duration,
}

impl Loci {
    /// Any observers that it has, as a loaded one does, give way to the [`LociObserver`](crate::LociObserver)s.
    pub fn new(mut simulation: Simulation) -> Self {
        // Only a filter that names something can be refused.
        _ = simulation.subscribe(Filter::topics([Topic::Spawned, Topic::Intent, Topic::Cancelled]));
        let (serial, viewpoints) = (SERIALS.fetch_add(1, Ordering::Relaxed), Viewpoints::found_in(&simulation));
        Self { simulation, serial, viewpoints, owed: Duration::ZERO }
    }

    /// The world time that a [budget](crate::LociClock::budget) has put off to later frames.
    pub fn lag(&self) -> Duration {
        self.owed - Duration::from_nanos(u64::from(self.owed.subsec_nanos() % 1_000_000))
    }
}

impl Deref for Loci {
    type Target = Simulation;

    fn deref(&self) -> &Simulation {
        &self.simulation
    }
}

impl DerefMut for Loci {
    fn deref_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }
}
