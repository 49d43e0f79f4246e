//! What stops time by itself: a condition that comes to hold, or an actor that is blocked.

use loci_api::inspect::Watch;
use loci_api::{Error, Filter, Simulation, Topic};
use serde::Serialize;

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
        condition.as_ref().map(|text| Watch::new(simulation, text)).transpose()?;
        let mut breakpoints = Self { condition, held: false, blocked, about };
        breakpoints.arm(simulation);
        Ok(breakpoints)
    }

    pub fn are_set(&self) -> bool {
        self.condition.is_some() || self.blocked
    }

    /// One that names what a patch has taken away never holds.
    pub fn compiled(&self, simulation: &Simulation) -> Option<Watch> {
        Watch::new(simulation, self.condition.as_ref()?).ok()
    }

    /// A condition that holds now stops nothing until it has ceased to.
    pub fn arm(&mut self, simulation: &Simulation) {
        self.held = self.compiled(simulation).is_some_and(|watch| matches!(watch.read(simulation), Ok((true, _))));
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
