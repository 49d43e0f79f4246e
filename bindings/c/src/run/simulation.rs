//! A simulation's handle: making, saving, patching and freeing it.

use std::ffi::c_char;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard};

use genius_loci::{Id, Simulation, World};

use crate::border::arguments::{LociId, in_place, inputs, output, text};
use crate::border::buffer::LociBuffer;
use crate::border::handle::Handles;
use crate::border::status::{Failure, LociStatus, batch, guard};
use crate::events::event::Mailbox;
use crate::events::filter::Subscriptions;
use crate::run::runner::Requests;
use crate::run::threads::Workers;
use crate::run::world::LociWorld;

/// A world in motion. Any thread may use it, and calls that overlap take turns.
pub struct LociSimulation(Mutex<Running>);

pub struct Running {
    pub simulation: Simulation,
    pub mailbox: Mailbox,
    pub subscriptions: Subscriptions,
    pub requests: Requests,
    /// Dropped after the simulation and its runner, whose pool must end for these to.
    pub workers: Workers,
}

static SIMULATIONS: Handles<LociSimulation> = Handles::new();

pub fn hand_out(simulation: Simulation) -> Result<*mut LociSimulation, Failure> {
    hand_out_with(simulation, Subscriptions::default())
}

fn hand_out_with(mut simulation: Simulation, subscriptions: Subscriptions) -> Result<*mut LociSimulation, Failure> {
    // The default pool lasts as long as the process, and a game must be able to unload this library.
    simulation.set_threads(1)?;
    let (mailbox, requests, workers) = Default::default();
    let running = Running { simulation, mailbox, subscriptions, requests, workers };
    Ok(SIMULATIONS.hand_out(LociSimulation(Mutex::new(running))))
}

fn patched(world: *const LociWorld) -> Result<Option<World>, Failure> {
    (!world.is_null()).then(|| LociWorld::get(world, "world")).transpose()
}

/// A simulation's lock, which keeps it alive.
pub struct Locked {
    /// It borrows from `_owner`, and so is declared, and dropped, first.
    running: MutexGuard<'static, Running>,
    _owner: Arc<LociSimulation>,
}

impl Deref for Locked {
    type Target = Running;

    fn deref(&self) -> &Running {
        &self.running
    }
}

impl DerefMut for Locked {
    fn deref_mut(&mut self) -> &mut Running {
        &mut self.running
    }
}

pub fn lock(sim: *const LociSimulation) -> Result<Locked, Failure> {
    let owner = SIMULATIONS.get(sim, "sim")?;
    let running = unsafe { &*Arc::as_ptr(&owner) }.0.lock().map_err(|_| {
        Failure::new(LociStatus::Poisoned, "an earlier call on this simulation panicked; free it, and load a save")
    })?;
    Ok(Locked { running, _owner: owner })
}

/// A change to a runner's view would be lost at the next refresh.
pub fn lock_to_change(sim: *mut LociSimulation) -> Result<Locked, Failure> {
    let refusal = || Failure::new(LociStatus::Refused, "a runner has this simulation; ask the runner, or stop it");
    Some(lock(sim)?).filter(|running| running.requests.background.is_none()).ok_or_else(refusal)
}

/// As [`ask`], for a function that changes the simulation.
pub unsafe fn change<T: Default>(
    sim: *mut LociSimulation,
    (answer, name): (*mut T, &str),
    work: impl FnOnce(&mut Running) -> Result<T, Failure>,
) -> LociStatus {
    guard(|| {
        let answer = unsafe { output(answer, name) }?;
        *answer = work(&mut *lock_to_change(sim)?)?;
        Ok(())
    })
}

/// The whole of a function that has one answer.
pub unsafe fn ask<T: Default>(
    sim: *const LociSimulation,
    (answer, name): (*mut T, &str),
    question: impl FnOnce(&mut Running) -> Result<T, Failure>,
) -> LociStatus {
    guard(|| unsafe {
        let answer = output(answer, name)?;
        *answer = question(&mut *lock(sim)?)?;
        Ok(())
    })
}

/// The world at its start, with nobody looking. It starts no threads until `loci_set_threads`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_simulation_new(
    world: *const LociWorld,
    seed: u64,
    sim: *mut *mut LociSimulation,
) -> LociStatus {
    guard(|| unsafe {
        let sim = output(sim, "sim")?;
        *sim = hand_out(Simulation::new(&LociWorld::get(world, "world")?, seed))?;
        Ok(())
    })
}

/// Resumes from a snapshot: in `world`, which may have been patched since, or if that is null, in the snapshot's own.
/// Subscriptions, the journal and the thread count are no part of a snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_simulation_from_bytes(
    bytes: *const std::ffi::c_void,
    size: usize,
    world: *const LociWorld,
    sim: *mut *mut LociSimulation,
) -> LociStatus {
    guard(|| unsafe {
        let (sim, bytes) = (output(sim, "sim")?, inputs(bytes.cast::<u8>(), size, "bytes")?);
        *sim = hand_out(match patched(world)? {
            Some(world) => Simulation::from_bytes_in(bytes, &world),
            None => Simulation::from_bytes(bytes),
        }?)?;
        Ok(())
    })
}

/// The same from a snapshot's file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_simulation_from_path(
    path: *const c_char,
    world: *const LociWorld,
    sim: *mut *mut LociSimulation,
) -> LociStatus {
    guard(|| unsafe {
        let (sim, path) = (output(sim, "sim")?, text(path, "path")?);
        *sim = hand_out(match patched(world)? {
            Some(world) => Simulation::load_in(path, &world),
            None => Simulation::load(path),
        }?)?;
        Ok(())
    })
}

/// A copy of this instant, with the same subscriptions and no threads. The two share each settlement until one of them
/// changes it, so it costs little. To save without stopping the game, save a copy on another thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_simulation_copy(
    sim: *const LociSimulation,
    copy: *mut *mut LociSimulation,
) -> LociStatus {
    unsafe { ask(sim, (copy, "copy"), |it| hand_out_with(it.simulation.clone(), it.subscriptions.clone())) }
}

/// Frees a simulation, even a poisoned one, and waits for its threads to end. Null, or one that has been freed, is
/// left alone.
#[unsafe(no_mangle)]
pub extern "C" fn loci_simulation_free(sim: *mut LociSimulation) {
    guard(|| {
        SIMULATIONS.free(sim);
        Ok(())
    });
}

/// A snapshot that carries the world, and resumes exactly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_save_bytes(sim: *const LociSimulation, snapshot: *mut LociBuffer) -> LociStatus {
    unsafe { ask(sim, (snapshot, "snapshot"), |running| Ok(LociBuffer::new(running.simulation.to_bytes()))) }
}

/// Writes a snapshot. The file is replaced in one step, so a failure leaves the earlier one whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_save_path(sim: *const LociSimulation, path: *const c_char) -> LociStatus {
    guard(|| unsafe { Ok(lock(sim)?.simulation.save(text(path, "path")?)?) })
}

/// A new handle on the world that a simulation runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_current_world(sim: *const LociSimulation, world: *mut *mut LociWorld) -> LociStatus {
    unsafe { ask(sim, (world, "world"), |running| Ok(LociWorld::hand_out(running.simulation.world().clone()))) }
}

/// Goes on in a patched world. Ids go stale, until `loci_carry`. Subscriptions hold.
#[unsafe(no_mangle)]
pub extern "C" fn loci_change_world(sim: *mut LociSimulation, world: *const LociWorld) -> LociStatus {
    guard(|| Ok(lock_to_change(sim)?.simulation.change_world(&LociWorld::get(world, "world")?)?))
}

/// Replaces each of `count` ids from before any number of patches, at loading or since, with the present id of the same
/// thing. It follows renames. One whose thing is gone becomes 0 and fails the call, and 0 stays as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_carry(sim: *const LociSimulation, ids: *mut LociId, count: usize) -> LociStatus {
    guard(|| {
        let (ids, running) = (unsafe { in_place(ids, count, "ids") }?, lock(sim)?);
        let carry = |id: &mut LociId| match std::mem::take(id) {
            0 => Ok(()),
            old => running.simulation.carry(Id::from_bits(old)).map(|new| *id = new.to_bits()),
        };
        batch("ids", ids.iter_mut().map(carry).map(|carried| carried.map_err(Failure::no_such_thing)))
    })
}

/// What the latest patch or load changed, a line for each kind of change. Empty if nothing did.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_migration(sim: *const LociSimulation, words: *mut LociBuffer) -> LociStatus {
    unsafe { ask(sim, (words, "words"), |running| Ok(LociBuffer::new(running.simulation.migration().to_string()))) }
}

/// The same in full, as `loci check --against --json` has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_migration_json(sim: *const LociSimulation, json: *mut LociBuffer) -> LociStatus {
    unsafe { ask(sim, (json, "json"), |running| LociBuffer::json(running.simulation.migration())) }
}

/// A hash of the whole simulated state. Equal histories have equal hashes, within one version of the engine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_hash(sim: *const LociSimulation, hash: *mut u64) -> LociStatus {
    unsafe { ask(sim, (hash, "hash"), |running| Ok(running.simulation.hash())) }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use genius_loci::Source;

    use super::*;
    use crate::border::status::loci_last_error;
    use crate::run::advance::loci_advance;

    /// No input is known to make the engine panic, so this cannot be tested from C.
    #[test]
    fn a_panic_is_an_error_and_poisons_only_its_own_simulation() {
        let inn = Source::built_in("inn").load().unwrap();
        let [broken, sound] = [1, 2].map(|seed| hand_out(Simulation::new(&inn, seed)).unwrap());
        let (mut hash, mut snapshot) = (0_u64, LociBuffer::default());
        unsafe {
            assert_eq!(ask(broken, (&mut hash, "hash"), |_| panic!("the ledger is {} off", 3)), LociStatus::Panicked);
            assert_eq!(CStr::from_ptr(loci_last_error()), c"a bug in Genius Loci: the ledger is 3 off");
            assert_eq!(loci_advance(broken, 1000), LociStatus::Poisoned);
            assert_eq!(loci_save_bytes(broken, &mut snapshot), LociStatus::Poisoned);
            assert_eq!(loci_advance(sound, 1000), LociStatus::Ok);
            loci_simulation_free(broken);
            loci_simulation_free(sound);
        }
    }
}
