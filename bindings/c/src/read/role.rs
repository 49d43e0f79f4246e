//! The roles that an actor holds.

use genius_loci::{RoleHeld, Simulation};

use super::query::id_of;
use super::thing::present;
use crate::border::arguments::{LociId, Room};
use crate::border::status::LociStatus;
use crate::border::symbol::{LociSymbol, intern};
use crate::run::simulation::{LociSimulation, Running, ask};

/// A role, such as a place in a queue, a seat or a job.
#[repr(C)]
pub struct LociRole {
    /// The area or thing whose specialist has given it.
    pub site: LociId,
    /// Its seat or other slot, if any.
    pub slot: LociId,
    pub role: LociSymbol,
    pub specialist: LociSymbol,
    /// For a slot that takes several, which place in it.
    pub slot_number: u32,
    pub reserved: [u32; 3],
}

impl LociRole {
    fn new(simulation: &Simulation, held: &RoleHeld) -> Self {
        let (site, specialist) = held.specialist.rsplit_once(':').unwrap_or_default();
        let (slot, number) = held.slot.as_deref().map(|slot| slot.split_once('#').unwrap_or((slot, ""))).unzip();
        Self {
            site: id_of(simulation, Some(site)),
            slot: id_of(simulation, slot),
            role: intern(&held.role),
            specialist: intern(specialist),
            slot_number: number.and_then(|number| number.parse().ok()).unwrap_or(0),
            reserved: Default::default(),
        }
    }
}

/// An actor's roles, in the order in which it took them. `total` is how many there are, which may be more than fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_roles(
    sim: *const LociSimulation,
    actor: LociId,
    roles: *mut LociRole,
    capacity: usize,
    total: *mut usize,
) -> LociStatus {
    unsafe {
        ask(sim, (total, "total"), |Running { simulation, .. }| {
            let room = Room::new(roles, capacity, "roles")?;
            Ok(room.fill(present(simulation, actor)?.roles().iter().map(|held| LociRole::new(simulation, held))))
        })
    }
}
