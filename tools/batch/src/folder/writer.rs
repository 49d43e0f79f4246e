//! Writing a run's files on a thread of their own, so that the simulation does not wait for the disk.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use loci_api::Error;

use crate::storage::run_folder::{Claim, Ending};

/// How many jobs may wait, which bounds the memory when the disk is slower than the simulation.
const BACKLOG_MAX: usize = 2;

/// What a run has to have written, in the order of the fields.
pub struct WriteJob {
    pub claim: Arc<Claim>,
    /// Where in their file the samples go.
    pub offset: u64,
    pub samples: Vec<u8>,
    /// A name, and a snapshot.
    pub save: Option<(String, Vec<u8>)>,
    pub ending: Option<Ending>,
}

pub fn channel() -> (Sender<WriteJob>, Receiver<WriteJob>) {
    crossbeam_channel::bounded(BACKLOG_MAX)
}

impl WriteJob {
    pub fn write(self) -> Result<(), Error> {
        let Self { claim, offset, samples, save, ending } = self;
        claim.write_samples(offset, &samples)?;
        save.map_or(Ok(()), |(name, bytes)| claim.write(&name, &bytes))?;
        ending.map_or(Ok(()), |ending| claim.end(ending, offset + samples.len() as u64))
    }
}
