//! Recording a game, and playing it again.

use std::ffi::c_char;

use genius_loci::Script;

use crate::border::arguments::text;
use crate::border::buffer::LociBuffer;
use crate::border::status::{Failure, LociStatus, guard};
use crate::run::simulation::{LociSimulation, ask, lock_to_change};

/// Starts a journal of commands afresh. None is kept until asked for.
#[unsafe(no_mangle)]
pub extern "C" fn loci_start_journal(sim: *mut LociSimulation) -> LociStatus {
    guard(|| lock_to_change(sim).map(|mut running| running.simulation.record_commands(true)))
}

/// Stops the journal, and forgets it.
#[unsafe(no_mangle)]
pub extern "C" fn loci_stop_journal(sim: *mut LociSimulation) -> LociStatus {
    guard(|| lock_to_change(sim).map(|mut running| running.simulation.record_commands(false)))
}

/// Every command that has been carried out since the journal began, as a script that ends at the present.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_journal(sim: *const LociSimulation, script: *mut LociBuffer) -> LociStatus {
    let none = || Failure::new(LociStatus::Refused, "no journal has been started");
    unsafe {
        ask(sim, (script, "script"), |running| running.simulation.journal().map(LociBuffer::new).ok_or_else(none))
    }
}

/// Carries out a script's commands from now on, and stops at the last. From where a journal began, that comes to the
/// same hash. It works on a copy, so if any line is refused the simulation is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_replay(sim: *mut LociSimulation, script: *const c_char) -> LociStatus {
    guard(|| unsafe {
        let (script, mut running) = (Script::parse(text(script, "script")?)?, lock_to_change(sim)?);
        let mut copy = running.simulation.clone();
        copy.replay(&script)?;
        running.simulation = copy;
        Ok(())
    })
}
