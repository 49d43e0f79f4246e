//! Doing a run on a machine that shares no disk: the batch goes there as text, and the run's files come back.

use std::ops::ControlFlow;

use loci_api::Error;

use super::{Folder, Part};
use crate::plan::Batch;
use crate::storage::lock::LOCK_PERIOD;
use crate::storage::run_folder::{Claim, Ending, SAMPLES};

/// How a run ended, as JSON, and the name and contents of each of its files.
pub type RunFiles = (String, Vec<(String, Vec<u8>)>);

/// Does one run in a temporary folder, on one thread.
pub fn run_apart(batch: &Batch, run: u64) -> Result<RunFiles, Error> {
    check_number(batch, run)?;
    let scratch = tempfile::Builder::new().prefix("loci-run-").tempdir();
    let scratch = scratch.map_err(Error::writing(&std::env::temp_dir()))?;
    let folder = Folder { batch, path: scratch.path().into(), part: Part::WHOLE };
    folder.work(&[run], 1, |_| ControlFlow::Continue(()))?;
    let made = folder.run(run);
    let ending = made.ending().ok_or_else(|| Error::Command(format!("{} has lost files", made.path.display())))?;
    let read = |name: String| {
        let path = made.path.join(&name);
        std::fs::read(&path).map(|bytes| (name, bytes)).map_err(Error::reading(&path))
    };
    let files = made.file_names().filter(|name| made.path.join(name).exists()).map(read).collect::<Result<_, _>>()?;
    Ok((serde_json::to_string(&ending).expect("an ending is plain data"), files))
}

fn check_number(batch: &Batch, run: u64) -> Result<(), Error> {
    let is_known = (1..=batch.manifest.runs).contains(&run);
    is_known.then_some(()).ok_or_else(|| Error::Command(format!("the batch has no run {run}")))
}

impl Folder<'_> {
    /// Stores what [`run_apart`] has returned.
    pub fn receive(&self, run: u64, (ending, files): &RunFiles) -> Result<(), Error> {
        let stray = |what: &str| Error::Command(format!("what came back for run {run} has a stray {what}"));
        let ending: Ending = serde_json::from_str(ending).map_err(|_| stray("result"))?;
        let Some(claim) = self.await_claim(run)? else { return Ok(()) };
        let (mut expected, mut samples_length) = (claim.folder.file_names(), 0);
        for (name, bytes) in files {
            match expected.find(|expected| expected == name).ok_or_else(|| stray("file"))?.as_str() {
                SAMPLES => {
                    claim.write_samples(0, bytes)?;
                    samples_length = bytes.len() as u64;
                }
                snapshot => claim.write(snapshot, bytes)?,
            }
        }
        claim.end(ending, samples_length)
    }

    /// Records a run that never came back.
    pub fn record_failure(&self, run: u64, error: &str) -> Result<(), Error> {
        self.await_claim(run)?.map_or(Ok(()), |claim| claim.end(Ending::Failed { error: error.into() }, 0))
    }

    /// `None` if somebody else has done the run meanwhile.
    fn await_claim(&self, run: u64) -> Result<Option<Claim>, Error> {
        check_number(self.batch, run)?;
        loop {
            match self.run(run).claim()? {
                Some(claim) => return Ok(Some(claim).filter(|claim| !claim.folder.is_done())),
                None => std::thread::sleep(LOCK_PERIOD),
            }
        }
    }
}
