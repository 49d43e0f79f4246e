//! What actors remember, and how plots stand.

use std::time::Duration;

use genius_loci::{Id, Recall};

use crate::arguments::{LociId, LociTime, input, some_id, span, unused};
use crate::buffer::LociBuffer;
use crate::simulation::{LociSimulation, ask};
use crate::status::{Failure, LociStatus};

/// What to ask an actor. Each field that is not 0 narrows it.
#[repr(C)]
pub struct LociRecall {
    /// What it did, saw and was told from this time on.
    pub from: LociTime,
    /// And before this time.
    pub to: LociTime,
    /// What took place in this area.
    pub inside: LociId,
    /// What this actor or thing had a part in, and where it was last seen.
    pub about: LociId,
    pub reserved: [u64; 4],
}

impl LociRecall {
    fn read(&self) -> Result<Recall, Failure> {
        unused(&self.reserved, "question")?;
        let to = if self.to == 0 { Duration::MAX } else { span(self.to, "question.to")? };
        let question = Recall::all().between(span(self.from, "question.from")?, to);
        let question = some_id(self.inside).into_iter().fold(question, Recall::inside);
        Ok(some_id(self.about).into_iter().fold(question, Recall::about))
    }
}

/// What an actor remembers, as `loci recall --json` prints it. Asking changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_recall(
    sim: *const LociSimulation,
    actor: LociId,
    question: *const LociRecall,
    json: *mut LociBuffer,
) -> LociStatus {
    unsafe {
        ask(sim, (json, "json"), |running| {
            let (question, simulation) = (input(question, "question")?, &running.simulation);
            let answer = simulation.recall(Id::from_bits(actor), &question.read()?);
            LociBuffer::json(&answer.map_err(|error| Failure::about(error, simulation, &[actor, question.inside]))?)
        })
    }
}

/// Each plot's net, tokens and cast, by name, as in `loci show --json`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_plots_json(sim: *const LociSimulation, json: *mut LociBuffer) -> LociStatus {
    unsafe { ask(sim, (json, "json"), |running| LociBuffer::json(&running.simulation.plots())) }
}

/// The notable events that are still known, of an area or thing or for 0 of the whole world, as in `loci history --json`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_history_json(
    sim: *const LociSimulation,
    id: LociId,
    json: *mut LociBuffer,
) -> LociStatus {
    unsafe {
        ask(sim, (json, "json"), |running| match (id, &running.simulation) {
            (0, simulation) => LociBuffer::json(&simulation.history()),
            (_, simulation) => {
                LociBuffer::json(&simulation.history_of(Id::from_bits(id)).map_err(Failure::no_such_thing)?)
            }
        })
    }
}
