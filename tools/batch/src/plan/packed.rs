//! A batch as text, for a machine that shares no disk.

use std::path::PathBuf;

use loci_api::{Error, Script, WorldFiles};
use serde::{Deserialize, Serialize};

use super::manifest::{ENGINE, Manifest};
use super::{Batch, with_settings};

#[derive(Serialize, Deserialize)]
struct PackedBatch {
    manifest: Manifest,
    files: WorldFiles,
    /// Its name, its folder and its text.
    script: (String, PathBuf, String),
}

impl Batch {
    pub fn pack(&self) -> Result<String, Error> {
        let (name, folder, text) = (self.script.name().into(), self.script.folder(), self.script.text().into());
        let folder = std::path::absolute(folder.join(".")).unwrap_or(folder.into());
        let packed =
            PackedBatch { manifest: self.manifest.clone(), files: self.files.clone(), script: (name, folder, text) };
        serde_json::to_string(&packed).map_err(|error| Error::Command(format!("cannot send the batch: {error}")))
    }

    pub fn unpack(packed: &str) -> Result<Self, Error> {
        let refusal = |cause| Error::Command(format!("this machine has loci {ENGINE}, and the batch {cause}"));
        let PackedBatch { manifest, files, script: (name, folder, text) } =
            serde_json::from_str(packed).map_err(|error| refusal(format!("cannot be read by it: {error}")))?;
        if manifest.engine != ENGINE {
            return Err(refusal(format!("needs {}", manifest.engine)));
        }
        let first = with_settings(&files, manifest.sweep.settings(0)).load()?;
        let (as_written, warnings) = (manifest.clone(), Vec::new());
        Ok(Self { manifest, as_written, files, script: Script::parse_in(&name, &folder, &text)?, first, warnings })
    }
}
