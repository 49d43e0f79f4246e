//! Moving time on.

use crate::border::arguments::{self, LociTime, input, micros};
use crate::border::buffer::LociBuffer;
use crate::border::status::{Failure, LociStatus, guard};
use crate::events::event::LociEvent;
use crate::events::filter::LociFilter;
use crate::read::place::flags;
use crate::run::simulation::{LociSimulation, Running, ask, change, lock_to_change};

/// In `LociProgress.flags`: every settlement has reached the present. Until then some read as they were a moment
/// before, and events wait.
pub const LOCI_PROGRESS_SETTLED: u32 = 1;

/// How far `loci_advance_within` got.
#[repr(C)]
#[derive(Default)]
pub struct LociProgress {
    /// How much later the world's time is.
    pub advanced: LociTime,
    /// What the budget left undone. Add it to the next frame's span, or let it go.
    pub remaining: LociTime,
    pub flags: u32,
    pub reserved: [u32; 3],
}

/// Runs all that happens from now up to, and not including, `span` later. Fractions of a millisecond add up.
#[unsafe(no_mangle)]
pub extern "C" fn loci_advance(sim: *mut LociSimulation, span: LociTime) -> LociStatus {
    guard(|| Ok(lock_to_change(sim)?.simulation.advance(arguments::span(span, "span")?)?))
}

/// Advances by at most `span`, and returns once `budget` of wall time is spent. The history is the same for any budget.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_advance_within(
    sim: *mut LociSimulation,
    span: LociTime,
    budget: LociTime,
    progress: *mut LociProgress,
) -> LociStatus {
    unsafe {
        change(sim, (progress, "progress"), |running| {
            let (span, budget) = (arguments::span(span, "span")?, arguments::span(budget, "budget")?);
            let made = running.simulation.advance_within(span, budget)?;
            let flags = flags([(LOCI_PROGRESS_SETTLED, made.settled)]);
            Ok(LociProgress {
                advanced: micros(made.advanced),
                remaining: micros(made.remaining),
                flags,
                ..LociProgress::default()
            })
        })
    }
}

/// Lets the settlements that nobody is watching trail the present by up to `most`, so that a rush in them is spread over
/// frames. The history is the same. 0, the default, turns it off.
#[unsafe(no_mangle)]
pub extern "C" fn loci_allow_trailing(sim: *mut LociSimulation, most: LociTime) -> LociStatus {
    guard(|| {
        lock_to_change(sim)?.simulation.allow_trailing(arguments::span(most, "most")?);
        Ok(())
    })
}

/// Brings every settlement up to the present.
#[unsafe(no_mangle)]
pub extern "C" fn loci_settle(sim: *mut LociSimulation) -> LociStatus {
    guard(|| {
        lock_to_change(sim)?.simulation.settle();
        Ok(())
    })
}

/// Advances by `span`, or to just after the first event that passes `until`. If none does, `event` has no topic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_skip(
    sim: *mut LociSimulation,
    span: LociTime,
    until: *const LociFilter,
    event: *mut LociEvent,
) -> LociStatus {
    unsafe {
        change(sim, (event, "event"), |Running { simulation, mailbox, .. }| {
            let until = input(until, "until")?;
            let heard = simulation.skip(arguments::span(span, "span")?, &until.read()?);
            let heard = heard.map_err(|error| Failure::about(error, simulation, &[until.about, until.settlement]))?;
            Ok(mailbox.hand_over_skip(simulation, heard))
        })
    }
}

/// The time since the world's start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_now(sim: *const LociSimulation, now: *mut LociTime) -> LociStatus {
    unsafe { ask(sim, (now, "now"), |running| Ok(micros(running.simulation.now()))) }
}

/// The world's calendar and clock, such as `day 8, monday, 05:00`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_date(sim: *const LociSimulation, date: *mut LociBuffer) -> LociStatus {
    unsafe { ask(sim, (date, "date"), |running| Ok(LociBuffer::new(running.simulation.date()))) }
}
