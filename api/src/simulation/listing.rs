//! Reading a large part of the state without copying it whole.

use loci_engine::query::places;

use super::Simulation;
use crate::{Error, Listing, Ref};

impl Simulation {
    /// Every area and thing, to be read one at a time. A settlement that a budget has left behind reads as it is.
    pub fn listing(&self) -> Listing<'_> {
        Listing::new(&self.engine, self.world.version, None)
    }

    /// The same for one area or thing, and all that is in it.
    pub fn listing_of(&self, thing: impl Into<Ref>) -> Result<Listing<'_>, Error> {
        let part = places::with_contents(self.realm(), self.thing(thing)?.id);
        Ok(Listing::new(&self.engine, self.world.version, Some(part)))
    }
}
