//! Carrying ids over the patches that a simulation has been through.

use std::sync::Arc;

use loci_save::Successors;

use super::Simulation;
use crate::names::is_removed;
use crate::{Error, Id};

/// Each patch, oldest first: the version of the world that it left, and what became of that world's things.
pub(super) type Lineage = Vec<(u64, Arc<Successors>)>;

impl Simulation {
    /// The present id of what an id meant before any number of patches, be they at loading or by
    /// [`change_world`](Simulation::change_world). It follows renames, and gives an id that is not stale as it is.
    ///
    /// It fails for what has been removed, by a patch or in play. A snapshot keeps no earlier patches, so carry the game's
    /// ids before the game saves them.
    pub fn carry(&self, id: Id) -> Result<Id, Error> {
        let names = self.names();
        let mut patches = self.lineage.iter().enumerate().rev();
        let origin = patches.find_map(|(nth, &(version, _))| Some((nth, id.thing_in(version)?)));
        let thing = match origin.filter(|_| id.thing_in(names.version).is_none()) {
            Some((nth, old)) => (self.lineage[nth..].iter())
                .try_fold(old, |thing, (_, successors)| successors.of(thing))
                .ok_or_else(|| Error::Command(format!("a patch has removed what had the id {}", id.to_bits())))?,
            None => names.find(&id.into(), "area or thing")?,
        };
        if is_removed(names.realm, thing) { Err(names.fault(thing, "has been removed")) } else { Ok(names.id(thing)) }
    }
}
