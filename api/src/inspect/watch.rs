//! Stopping at the instant at which a condition comes to hold.

use std::time::Duration;

use loci_engine::query::probe;
use loci_rules::Condition;

use crate::names::misread;
use crate::time::since_start;
use crate::{Error, Simulation};

/// A condition over full names, which also tells how far time can run before it must be read again.
///
/// ```
/// # use loci_api as genius_loci;
/// use genius_loci::inspect::Watch;
/// use genius_loci::{Simulation, Source};
///
/// let world = "
///     area.yard = {}
///     kind.pot.props.heat = { start = 0, per_hour = 10 }
///     thing.pot = { kind = 'pot', in = 'yard' }";
/// let mut simulation = Simulation::new(&Source::text(world).load()?, 1);
/// let watch = Watch::new(&simulation, "pot.heat >= 25")?;
/// while let (false, until) = watch.read(&simulation)? {
///     simulation.advance(until - simulation.now())?;
/// }
/// assert_eq!(simulation.now().as_secs(), 9000);
/// # Ok::<(), genius_loci::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Watch {
    condition: Condition,
    version: u64,
}

impl Watch {
    /// Checks a condition, such as `village-1/shop/counter.coal < 3`, for reading in this simulation.
    pub fn new(simulation: &Simulation, condition: &str) -> Result<Self, Error> {
        let condition = probe::probe_condition(simulation.realm(), condition).map_err(misread)?;
        Ok(Self { condition, version: simulation.world().version })
    }

    /// Whether it holds, and the next time since the world's start at which it could read otherwise, commands aside.
    /// After a patch it is refused, as an id is.
    pub fn read(&self, simulation: &Simulation) -> Result<(bool, Duration), Error> {
        if self.version != simulation.world().version {
            return Err(Error::Command(format!("the watch on `{}` is of another world", self.condition.text)));
        }
        let (holds, until) = simulation.engine().foresee(&self.condition);
        Ok((holds, since_start(until)))
    }
}
