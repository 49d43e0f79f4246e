//! What stops time by itself: a condition that comes to hold, or an actor that is blocked.

use loci_rules::Condition;
use serde::Serialize;

use crate::names::with_help;
use crate::{Error, Filter, Simulation, Topic};

/// To the events of one actor or thing, or for an area, to those of its settlement.
pub fn narrowed(filter: Filter, about: Option<&String>, simulation: &Simulation) -> Result<Filter, Error> {
    let Some(name) = about else { return Ok(filter) };
    Ok(if simulation.thing(name)?.is_area() { filter.in_settlement(name) } else { filter.about(name) })
}

#[derive(Default, Serialize)]
pub struct Breakpoints {
    pub condition: Option<String>,
    /// Whether that held when last read.
    #[serde(skip)]
    held: bool,
    blocked: bool,
    /// Whose being blocked counts. Anybody's, if nobody's.
    about: Option<String>,
}

impl Breakpoints {
    pub fn new(
        condition: Option<String>,
        blocked: bool,
        about: Option<String>,
        simulation: &Simulation,
    ) -> Result<Self, Error> {
        // A name that stands for nothing is refused now, and not ignored later.
        _ = narrowed(Filter::all(), about.as_ref(), simulation)?;
        let condition = condition.filter(|text| !text.trim().is_empty());
        if let Some(Err(error)) = condition.as_ref().map(|text| simulation.engine().probe_condition(text)) {
            return Err(Error::Command(with_help(error.message, error.help)));
        }
        let mut breakpoints = Self { condition, held: false, blocked, about };
        breakpoints.arm(simulation);
        Ok(breakpoints)
    }

    /// One that names what a patch has taken away never holds.
    pub fn compiled(&self, simulation: &Simulation) -> Option<Condition> {
        simulation.engine().probe_condition(self.condition.as_ref()?).ok()
    }

    /// A condition that holds now stops nothing until it has ceased to.
    pub fn arm(&mut self, simulation: &Simulation) {
        self.held = self.compiled(simulation).is_some_and(|condition| simulation.engine().foresee(&condition).0);
    }

    /// Takes a reading of the condition, and returns whether it has just come to hold.
    pub fn trips(&mut self, holds: bool) -> bool {
        !std::mem::replace(&mut self.held, holds) && holds
    }

    /// The events that stop time, if any do.
    pub fn awaited(&self, simulation: &Simulation) -> Option<Filter> {
        self.blocked.then(|| narrowed(Filter::topics([Topic::Blocked]), self.about.as_ref(), simulation).ok())?
    }
}
