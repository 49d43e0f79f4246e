//! Finding things by name, area, kind and distance.

use std::ffi::c_char;

use genius_loci::{Id, Query, Simulation};

use crate::border::arguments::{LociId, Room, input, inputs, known_flags, outputs, some_id, text, unused};
use crate::border::status::{Failure, LociStatus, batch, guard};
use crate::border::symbol::{LociSymbol, spell_some};
use crate::read::place::LociPlace;
use crate::run::simulation::{LociSimulation, ask, lock};

/// 0 for no name, and for one that a patch has taken away since an event mentioned it.
pub fn id_of(simulation: &Simulation, name: Option<&str>) -> LociId {
    name.and_then(|name| simulation.find(name).ok()).map_or(0, Id::to_bits)
}

unsafe fn find(simulation: &Simulation, name: *const c_char) -> Result<LociId, Failure> {
    simulation.find(unsafe { text(name, "name") }?).map(Id::to_bits).map_err(Failure::no_such_thing)
}

/// The id of an area or thing, even if it has been removed or folded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_find(sim: *const LociSimulation, name: *const c_char, id: *mut LociId) -> LociStatus {
    unsafe { ask(sim, (id, "id"), |running| find(&running.simulation, name)) }
}

/// The ids of `count` names. One that is unknown gives 0 and fails the call, and the others are still found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_find_all(
    sim: *const LociSimulation,
    names: *const *const c_char,
    count: usize,
    ids: *mut LociId,
) -> LociStatus {
    guard(|| unsafe {
        let (ids, names, running) = (outputs(ids, count, "ids")?, inputs(names, count, "names")?, lock(sim)?);
        batch(
            "names",
            names.iter().zip(ids).map(|(&name, id)| find(&running.simulation, name).map(|found| *id = found)),
        )
    })
}

/// In `LociQuery.flags`: only actors, players included.
pub const LOCI_QUERY_ACTORS: u32 = 1;
/// In `LociQuery.flags`: only things in expanded areas.
pub const LOCI_QUERY_EXPANDED: u32 = 2;

/// Which things to select. Each field that is not 0 narrows it. Areas are never among them.
#[repr(C)]
pub struct LociQuery {
    /// Those in this area or thing, however deep.
    pub inside: LociId,
    /// Those of this kind, or of one that descends from it.
    pub kind: LociSymbol,
    pub flags: u32,
    /// If it has a holder, those within `distance` of it, the nearest first.
    pub centre: LociPlace,
    /// In tiles, along the route.
    pub distance: f64,
    /// Those for which this condition holds. It calls the thing `self`, as in `self.hunger > 50`.
    pub matching: LociSymbol,
    pub reserved: [u32; 3],
}

impl LociQuery {
    fn read(&self) -> Result<Query, Failure> {
        unused(&self.reserved, "query")?;
        known_flags(self.flags, LOCI_QUERY_ACTORS | LOCI_QUERY_EXPANDED, "query")?;
        if self.distance.is_nan() || self.distance < 0.0 {
            return Err(Failure::bad_argument(format!("{} is not a distance", self.distance)));
        }
        if self.centre.holder == 0 && self.distance != 0.0 {
            return Err(Failure::bad_argument("`query.distance` needs a `query.centre.holder`"));
        }
        let query = some_id(self.inside).into_iter().fold(Query::all(), Query::inside);
        let query = spell_some(self.kind, "query.kind")?.into_iter().fold(query, Query::of_kind);
        let query = spell_some(self.matching, "query.matching")?.into_iter().fold(query, Query::matching);
        let query = if self.flags & LOCI_QUERY_ACTORS == 0 { query } else { query.actors() };
        let query = if self.flags & LOCI_QUERY_EXPANDED == 0 { query } else { query.expanded() };
        Ok(if self.centre.holder == 0 { query } else { query.near(self.centre.read()?, self.distance) })
    }
}

/// The things that a query stands for, in a fixed order. `total` is how many there are, which may be more than fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_select(
    sim: *const LociSimulation,
    query: *const LociQuery,
    ids: *mut LociId,
    capacity: usize,
    total: *mut usize,
) -> LociStatus {
    unsafe {
        ask(sim, (total, "total"), |running| {
            let (query, room, simulation) =
                (input(query, "query")?, Room::new(ids, capacity, "ids")?, &running.simulation);
            let found = simulation.select(&query.read()?);
            let found =
                found.map_err(|error| Failure::about(error, simulation, &[query.inside, query.centre.holder]))?;
            Ok(room.fill(found.iter().map(|id| id.to_bits())))
        })
    }
}
