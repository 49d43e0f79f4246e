//! From a snapshot's bytes to a simulation, in its own world or in a patched one.

use std::sync::Arc;

use loci_engine::snapshot::{Snapshot, SnapshotError};

use super::Simulation;
use crate::{Error, Migration, World};

impl Simulation {
    pub(super) fn restore(bytes: &[u8], world: Option<&World>) -> Result<Self, Error> {
        let snapshot = read_snapshot(bytes)?;
        let Some(world) = world else {
            let own = World::from_content(snapshot.content())?;
            return Self::fit(snapshot, &own);
        };
        if world.has_content(snapshot.content()) {
            return Self::fit(snapshot, world);
        }
        match world.with_content(snapshot.content()).and_then(|own| Self::fit(snapshot, &own)) {
            Ok(mut saved) => saved.carry_over(world),
            // Its own world may need native code that the game has since dropped.
            Err(_) => Self::fit(read_snapshot(bytes)?, world),
        }
    }

    fn fit(snapshot: Snapshot, world: &World) -> Result<Self, Error> {
        let (engine, report) = snapshot.restore(world.blueprint.clone(), &world.content).map_err(refusal)?;
        Ok(Self { migration: Arc::new(Migration::new(report)), ..Self::around(world.clone(), engine) })
    }

    /// A patch drops every plan, so the steps that unwatched actors are already through must land first.
    pub(super) fn carry_over(&mut self, world: &World) -> Result<Self, Error> {
        self.engine.finish_window(None);
        self.engine.catch_up();
        Self::fit(read_snapshot(&self.to_bytes())?, world)
    }
}

fn read_snapshot(bytes: &[u8]) -> Result<Snapshot, Error> {
    Snapshot::read(bytes).map_err(refusal)
}

fn refusal(error: SnapshotError) -> Error {
    Error::Snapshot(error.to_string())
}
