//! From a snapshot's bytes to a simulation, in its own world or in a patched one.

use std::sync::Arc;

use loci_engine::Command;
use loci_engine::save::{self, Writer};
use loci_rules::ThingId;
use loci_save::{Snapshot, SnapshotError, Successors};

use super::Simulation;
use crate::threads::Threads;
use crate::world::with_line_feeds;
use crate::{Error, Migration, World};

/// A smaller snapshot loads in a moment anyway, and starts no thread that the game may not want.
const BYTES_WORTH_THREADS: usize = 32 << 20;

impl Simulation {
    pub(super) fn restore(bytes: &[u8], world: Option<&World>) -> Result<Self, Error> {
        let snapshot = read_snapshot(bytes)?;
        let threads = if bytes.len() < BYTES_WORTH_THREADS { Threads::Own(None) } else { Threads::AllCores };
        let fit = |world: &World| Self::fit(&snapshot, world, &threads);
        let Some(world) = world else {
            return fit(&World::from_content(&snapshot.content)?);
        };
        if world.has_content(&snapshot.content) {
            return fit(world);
        }
        match world.with_content(&snapshot.content).and_then(|own| fit(&own)) {
            // Other line ends are no patch.
            Ok(saved) if with_line_feeds(&snapshot.content).hash() == with_line_feeds(&world.content).hash() => {
                Ok(saved)
            }
            Ok(mut saved) => {
                let (bytes, threads) = (saved.for_a_patch(), saved.threads.clone());
                let old_pins = saved.world.blueprint.membrane.pins.clone();
                // Both at once would take twice the memory.
                drop(saved);
                let mut patched = Self::fit(&read_snapshot(&bytes)?, world, &threads)?;
                if let Some((_, successors)) = patched.lineage.last().cloned() {
                    patched.follow_pins(&old_pins, &successors);
                }
                Ok(patched)
            }
            // Its own world may need native code that the game has since dropped.
            Err(cause) => {
                let mut patched = fit(world)?;
                Arc::make_mut(&mut patched.migration).note_lost_world(world.name(), &cause);
                Ok(patched)
            }
        }
    }

    fn fit(snapshot: &Snapshot, world: &World, threads: &Threads) -> Result<Self, Error> {
        let (engine, mut report) =
            save::restore(snapshot, world.blueprint.clone(), &world.content, threads.pool().as_deref())
                .map_err(refusal)?;
        let lineage =
            report.successors.take().map(|it| (snapshot.header.content_hash, Arc::new(it))).into_iter().collect();
        Ok(Self { migration: Arc::new(Migration::new(report)), lineage, ..Self::around(world.clone(), engine) })
    }

    pub(super) fn carry_over(&mut self, world: &World) -> Result<Self, Error> {
        Self::fit(&read_snapshot(&self.for_a_patch())?, world, &self.threads)
    }

    /// Pins what a patch has added to `membrane.pins`, and unpins what it has taken out. Those of play are left alone.
    pub(super) fn follow_pins(&mut self, old_pins: &[ThingId], successors: &Successors) {
        let mut lifted: Vec<_> = old_pins.iter().filter_map(|&area| successors.of(area)).collect();
        for &area in &self.world.blueprint.membrane.pins {
            if let Some(kept) = lifted.iter().position(|&old| old == area) {
                lifted.remove(kept);
            } else {
                _ = self.engine.submit(Command::Pin(area));
            }
        }
        for area in lifted {
            // It is refused if the game has lifted that pin already.
            _ = self.engine.submit(Command::Unpin(area));
        }
    }

    /// A patch drops every plan, so the steps that unwatched actors are already through must land first.
    fn for_a_patch(&mut self) -> Vec<u8> {
        self.engine.land_all();
        Writer::of(&self.engine).unabridged().snapshot(&self.world.content, self.threads.pool().as_deref())
    }
}

fn read_snapshot(bytes: &[u8]) -> Result<Snapshot<'_>, Error> {
    Snapshot::read(bytes).map_err(refusal)
}

fn refusal(error: SnapshotError) -> Error {
    Error::Snapshot(error.to_string())
}
