//! How things move, as the fields of the package's named tuples.

use std::time::Duration;

use genius_loci::{Error, Simulation};

pub type Point = (f64, f64, f64);
pub type Motion = (String, Point, Point, f64, Option<f64>);
pub type Waypoint = (String, Point, Duration);
pub type Journey = (String, String, Duration, Duration, f64);

pub fn motion(simulation: &Simulation, thing: &str) -> Result<Option<Motion>, Error> {
    let Some(it) = simulation.thing(thing)?.motion() else { return Ok(None) };
    Ok(Some((simulation.name_of(it.area)?, it.point.into(), it.velocity.into(), it.speed, it.facing)))
}

pub fn route(simulation: &Simulation, actor: &str) -> Result<Vec<Waypoint>, Error> {
    simulation.thing(actor)?.route().map(|it| Ok((simulation.name_of(it.area)?, it.point.into(), it.arrives))).collect()
}

pub fn journey(simulation: &Simulation, thing: &str) -> Result<Option<Journey>, Error> {
    Ok(simulation.thing(thing)?.journey().map(|it| (it.from.area, it.to.area, it.departed, it.arrives, it.progress)))
}
