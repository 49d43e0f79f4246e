//! Running a simulation on a thread of its own, so that the game's thread never waits for it.

use std::collections::VecDeque;
use std::ffi::c_char;

use genius_loci::Simulation;

use super::background::{Background, Notice};
use super::simulation::{LociSimulation, Running, ask, lock, lock_to_change};
use crate::border::arguments::{self, LociId, LociTime, inputs, optional_output, text};
use crate::border::buffer::LociBuffer;
use crate::border::status::{Failure, LociStatus, guard};
use crate::commands::command::{LociCommand, show, submit, submit_line};

/// What a simulation's handle keeps for its runner. The numbers and the notices outlast that.
#[derive(Default)]
pub struct Requests {
    pub background: Option<Background>,
    notices: VecDeque<Notice>,
    latest: u64,
}

impl Requests {
    fn background(&self) -> Result<&Background, Failure> {
        self.background.as_ref().ok_or_else(|| Failure::new(LociStatus::Refused, "no runner has been started"))
    }
}

/// A request to the runner that has spawned something, or has been refused. The others leave no notice.
#[repr(C)]
#[derive(Default)]
pub struct LociNotice {
    /// Which. They are numbered from 1, and 0 means that there is no notice.
    pub request: u64,
    pub spawned: LociId,
    /// For a refusal, why. The caller frees it.
    pub message: LociBuffer,
    pub status: LociStatus,
    pub reserved: [u32; 3],
}

/// Asks for some work to be done on each item, and gives the number of the first.
unsafe fn enqueue<T: Send + 'static>(
    sim: *mut LociSimulation,
    request: *mut u64,
    items: impl FnOnce() -> Result<Vec<T>, Failure>,
    work: fn(&mut Simulation, T) -> Result<LociId, Failure>,
) -> LociStatus {
    guard(|| {
        let (request, items) = (unsafe { optional_output(request, "request") }?, items()?);
        let requests = &mut lock(sim)?.requests;
        let (first, count) = (requests.latest + 1, items.len() as u64);
        requests.background()?.request(move |simulation| {
            let results = (first..).zip(items).map(|(number, item)| (number, work(simulation, item)));
            results.filter(|(_, result)| !matches!(result, Ok(0))).collect()
        });
        requests.latest += count;
        request.into_iter().for_each(|request| *request = first);
        Ok(())
    })
}

fn refresh(Running { simulation, mailbox, requests, .. }: &mut Running) -> Result<(), Failure> {
    let mut notices = VecDeque::new();
    requests.background()?.refresh(simulation, &mut mailbox.waiting, &mut notices);
    requests.notices.extend(notices);
    Ok(())
}

fn catch_up(running: &mut Running) -> Result<(), Failure> {
    running.requests.background()?.wait()?;
    refresh(running)
}

/// Moves the simulation to a thread of its own. It does requests in the order asked, so the history is the same.
///
/// Until `loci_runner_stop`, `sim` is a view: a copy of one instant, which can be read, saved and drained of events as
/// ever. Any other call that would change it is refused.
#[unsafe(no_mangle)]
pub extern "C" fn loci_runner_start(sim: *mut LociSimulation) -> LociStatus {
    guard(|| {
        let Running { simulation, mailbox, requests, .. } = &mut *lock_to_change(sim)?;
        mailbox.waiting.extend(simulation.drain_events());
        requests.background = Some(Background::start(simulation)?);
        Ok(())
    })
}

/// Asks for so much more world time. `request` is null, or gets the number that a `LociNotice` would have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_runner_advance(
    sim: *mut LociSimulation,
    span: LociTime,
    request: *mut u64,
) -> LociStatus {
    let span = || Ok(vec![arguments::span(span, "span")?]);
    unsafe { enqueue(sim, request, span, |simulation, span| Ok(simulation.advance(span).map(|()| 0)?)) }
}

/// Asks for commands to be carried out after all that has been asked for so far. Each is a request, and `request` is
/// null, or gets the number of the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_runner_submit(
    sim: *mut LociSimulation,
    commands: *const LociCommand,
    count: usize,
    request: *mut u64,
) -> LociStatus {
    unsafe {
        let commands = || Ok(inputs(commands, count, "commands")?.to_vec());
        enqueue(sim, request, commands, |simulation, command| submit(simulation, &command))
    }
}

/// The same for `loci_submit_text`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_runner_submit_text(
    sim: *mut LociSimulation,
    line: *const c_char,
    request: *mut u64,
) -> LociStatus {
    unsafe {
        let line = || Ok(vec![text(line, "line")?.to_owned()]);
        enqueue(sim, request, line, |simulation, line| submit_line(simulation, &line))
    }
}

/// The same for `loci_show`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_runner_show(
    sim: *mut LociSimulation,
    actor: LociId,
    seen: *const LociId,
    count: usize,
    request: *mut u64,
) -> LociStatus {
    unsafe {
        let sight = || Ok(vec![(actor, inputs(seen, count, "seen")?.to_vec())]);
        enqueue(sim, request, sight, |simulation, (actor, seen)| show(simulation, actor, &seen).map(|()| 0))
    }
}

/// How many calls' requests have yet to be done. If this grows, the simulation is not keeping up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_runner_backlog(sim: *const LociSimulation, backlog: *mut usize) -> LociStatus {
    unsafe { ask(sim, (backlog, "backlog"), |running| Ok(running.requests.background()?.backlog())) }
}

/// Brings the view up to the latest instant that the runner has published, with the events and notices up to then.
/// It does not wait. Call it once a frame.
#[unsafe(no_mangle)]
pub extern "C" fn loci_runner_refresh(sim: *mut LociSimulation) -> LociStatus {
    guard(|| refresh(&mut *lock(sim)?))
}

/// Waits for all that has been asked for, and then refreshes the view.
#[unsafe(no_mangle)]
pub extern "C" fn loci_runner_wait(sim: *mut LociSimulation) -> LociStatus {
    guard(|| catch_up(&mut *lock(sim)?))
}

/// Takes the oldest notice, if there is one. Those that are left when the runner stops can still be taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_runner_notice(sim: *mut LociSimulation, notice: *mut LociNotice) -> LociStatus {
    unsafe {
        ask(sim, (notice, "notice"), |running| {
            Ok(match running.requests.notices.pop_front() {
                Some((request, Ok(spawned))) => LociNotice { request, spawned, ..LociNotice::default() },
                Some((request, Err(Failure { status, message }))) => {
                    LociNotice { request, status, message: LociBuffer::new(message), ..LociNotice::default() }
                }
                None => LociNotice::default(),
            })
        })
    }
}

/// Waits for all that has been asked for, and ends the thread. `sim` is then the simulation itself again.
/// `loci_simulation_free` also ends it, and waits only for the call's requests that are in hand.
#[unsafe(no_mangle)]
pub extern "C" fn loci_runner_stop(sim: *mut LociSimulation) -> LociStatus {
    guard(|| {
        let running = &mut *lock(sim)?;
        catch_up(running)?;
        if let Some(simulation) = running.requests.background.take().map_or(Ok(None), |mut it| it.stop())? {
            running.simulation = simulation;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use genius_loci::Source;

    use super::*;
    use crate::run::simulation::{hand_out, loci_simulation_free};

    /// No input is known to make the engine panic, so this cannot be tested from C.
    #[test]
    fn a_panic_on_the_runners_thread_poisons_its_simulation() {
        let sim = hand_out(Simulation::new(&Source::built_in("inn").load().unwrap(), 1)).unwrap();
        assert_eq!(loci_runner_start(sim), LociStatus::Ok);
        let asked = unsafe { enqueue(sim, std::ptr::null_mut(), || Ok(vec![()]), |_, ()| panic!("a bug")) };
        let statuses = [asked, loci_runner_wait(sim), loci_runner_stop(sim)];
        assert_eq!(statuses, [LociStatus::Ok, LociStatus::Panicked, LociStatus::Poisoned]);
        loci_simulation_free(sim);
    }
}
