//! A condition that is put to things one at a time.

use loci_engine::query::probe;
use loci_rules::ThingId;

use crate::names::misread;
use crate::{Error, Simulation, Thing};

/// As [`Query::matching`](crate::Query::matching), for things that are already at hand.
pub struct Sieve<'a>(Box<dyn Fn(ThingId) -> bool + 'a>);

impl<'a> Sieve<'a> {
    /// The condition calls the thing `self`, as in `self.hunger > 50`.
    pub fn new(simulation: &'a Simulation, condition: &'a str) -> Result<Self, Error> {
        Ok(Self(Box::new(probe::sieve(simulation.realm(), condition).map_err(misread)?)))
    }

    /// Whether the condition holds for a thing.
    pub fn passes(&self, thing: &Thing) -> bool {
        self.0(thing.id)
    }
}

impl std::fmt::Debug for Sieve<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Sieve").finish_non_exhaustive()
    }
}
