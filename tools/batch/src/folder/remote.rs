//! Doing a run on a machine that shares no disk: the batch goes there as text, and the run's files come back.

use std::ops::ControlFlow;
use std::path::PathBuf;

use loci_engine::snapshot::Content;
use serde::{Deserialize, Serialize};

use super::lock::LOCK_PERIOD;
use super::manifest::{ENGINE, Manifest};
use super::run_folder::{Claim, Ending, SAMPLES};
use super::{Batch, Folder, Part, failure_to};
use crate::{Error, Script, World};

/// How a run ended, as JSON, and the name and contents of each of its files.
pub type RunFiles = (String, Vec<(String, Vec<u8>)>);

#[derive(Serialize, Deserialize)]
struct Parcel {
    manifest: Manifest,
    content: Content,
    script: (String, PathBuf, String),
}

impl Batch {
    pub fn pack(&self) -> Result<String, Error> {
        let (name, folder, text) = self.script.to_parts();
        let folder = std::path::absolute(folder.join(".")).unwrap_or(folder);
        let parcel =
            Parcel { manifest: self.manifest.clone(), content: self.content.clone(), script: (name, folder, text) };
        serde_json::to_string(&parcel).map_err(|error| Error::Command(format!("cannot send the batch: {error}")))
    }

    pub fn unpack(parcel: &str) -> Result<Self, Error> {
        let refusal = |cause| Error::Command(format!("this machine has loci {ENGINE}, and the batch {cause}"));
        let Parcel { manifest, content, script } =
            serde_json::from_str(parcel).map_err(|error| refusal(format!("cannot be read by it: {error}")))?;
        if manifest.engine != ENGINE {
            return Err(refusal(format!("needs {}", manifest.engine)));
        }
        let first = World::from_content(&Content { settings: manifest.sweep.settings(0), ..content.clone() })?;
        let (as_written, warnings) = (manifest.clone(), Vec::new());
        Ok(Self { manifest, as_written, content, script: Script::from_parts(script)?, first, warnings })
    }

    /// Does one run in a temporary folder, on one thread.
    pub fn run_apart(&self, run: u64) -> Result<RunFiles, Error> {
        self.check_number(run)?;
        let scratch = tempfile::Builder::new().prefix("loci-run-").tempdir();
        let scratch = scratch.map_err(failure_to("write", &std::env::temp_dir()))?;
        let folder = Folder { batch: self, path: scratch.path().into(), part: Part::WHOLE };
        folder.work(&[run], 1, |_| ControlFlow::Continue(()))?;
        let made = folder.run(run);
        let ending = made.ending().ok_or_else(|| Error::Command(format!("{} has lost files", made.path.display())))?;
        let read = |name: String| {
            let path = made.path.join(&name);
            std::fs::read(&path).map(|bytes| (name, bytes)).map_err(failure_to("read", &path))
        };
        let files =
            made.file_names().filter(|name| made.path.join(name).exists()).map(read).collect::<Result<_, _>>()?;
        Ok((serde_json::to_string(&ending).expect("an ending is plain data"), files))
    }

    fn check_number(&self, run: u64) -> Result<(), Error> {
        let is_known = (1..=self.manifest.runs).contains(&run);
        is_known.then_some(()).ok_or_else(|| Error::Command(format!("the batch has no run {run}")))
    }
}

impl Folder<'_> {
    /// Stores what [`Batch::run_apart`] has returned.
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
        self.batch.check_number(run)?;
        loop {
            match self.run(run).claim()? {
                Some(claim) => return Ok(Some(claim).filter(|claim| !claim.folder.is_done())),
                None => std::thread::sleep(LOCK_PERIOD),
            }
        }
    }
}
