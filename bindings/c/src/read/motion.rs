//! How things move, for drawing them between one tile and the next.

use genius_loci::{Journey, Motion, Simulation};

use super::place::{LociPoint, LociPosition, flags};
use super::thing::{ask_each, present};
use crate::border::arguments::{LociId, LociTime, Room, micros};
use crate::border::status::LociStatus;
use crate::run::simulation::{LociSimulation, ask};

/// In `LociMotion.flags`: `facing` is set. If not, nothing turns it, so leave it as it was.
pub const LOCI_MOTION_HAS_FACING: u32 = 1;

/// Where to draw a thing at this instant, in the game's space.
#[repr(C)]
#[derive(Default)]
pub struct LociMotion {
    /// The area whose map or anchors it is on. 0 on a road whose ends have no place in the game's space.
    pub area: LociId,
    /// For a walker, somewhere between two tiles or anchors.
    pub point: LociPoint,
    /// In the game's units for each second of the world's time.
    pub velocity: LociPoint,
    /// The length of `velocity`.
    pub speed: f64,
    /// In degrees about the up axis: from z toward x if y is up, and from x toward y if z is.
    pub facing: f64,
    pub flags: u32,
    pub reserved: [u32; 5],
}

impl From<Motion> for LociMotion {
    fn from(motion: Motion) -> Self {
        Self {
            area: motion.area.to_bits(),
            point: motion.point.into(),
            velocity: motion.velocity.into(),
            speed: motion.speed,
            facing: motion.facing.unwrap_or_default(),
            flags: flags([(LOCI_MOTION_HAS_FACING, motion.facing.is_some())]),
            reserved: Default::default(),
        }
    }
}

/// A tile or an anchor that a walker has yet to reach.
#[repr(C)]
pub struct LociWaypoint {
    pub area: LociId,
    pub point: LociPoint,
    /// If nothing disturbs the plan.
    pub arrives: LociTime,
    pub reserved: u64,
}

/// How far a traveller has got on the road from one settlement to the next.
#[repr(C)]
#[derive(Default)]
pub struct LociJourney {
    /// It has no `area` if the thing is on no road.
    pub from: LociPosition,
    pub to: LociPosition,
    pub departed: LociTime,
    pub arrives: LociTime,
    /// From 0 to 1.
    pub progress: f64,
    pub reserved: u64,
}

impl LociJourney {
    fn new(simulation: &Simulation, journey: &Journey) -> Self {
        Self {
            from: LociPosition::new(simulation, Some(&journey.from)),
            to: LociPosition::new(simulation, Some(&journey.to)),
            departed: micros(journey.departed),
            arrives: micros(journey.arrives),
            progress: journey.progress,
            reserved: 0,
        }
    }
}

/// Where to draw each of `count` things, or whatever holds it, at either level of detail.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_motions(
    sim: *const LociSimulation,
    ids: *const LociId,
    count: usize,
    motions: *mut LociMotion,
) -> LociStatus {
    unsafe {
        ask_each(sim, (ids, count), (motions, "motions"), |_, it| Ok(it.motion().map(Into::into).unwrap_or_default()))
    }
}

/// The tiles or anchors that an actor's plan has yet to take it through, within its settlement.
/// `total` is how many there are, which may be more than fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_route(
    sim: *const LociSimulation,
    actor: LociId,
    waypoints: *mut LociWaypoint,
    capacity: usize,
    total: *mut usize,
) -> LociStatus {
    unsafe {
        ask(sim, (total, "total"), |running| {
            let room = Room::new(waypoints, capacity, "waypoints")?;
            Ok(room.fill(present(&running.simulation, actor)?.route().map(|it| LociWaypoint {
                area: it.area.to_bits(),
                point: it.point.into(),
                arrives: micros(it.arrives),
                reserved: 0,
            })))
        })
    }
}

/// How far each of `count` travellers, or things that they carry, has got.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_journeys(
    sim: *const LociSimulation,
    ids: *const LociId,
    count: usize,
    journeys: *mut LociJourney,
) -> LociStatus {
    unsafe {
        ask_each(sim, (ids, count), (journeys, "journeys"), |simulation, thing| {
            Ok(thing.journey().map(|journey| LociJourney::new(simulation, &journey)).unwrap_or_default())
        })
    }
}
