//! Many runs of one world, kept in a folder that survives being killed.
//!
//! This is what `loci batch` and the Python package share. It is internal, and is not kept compatible.

#![allow(missing_docs)]

mod drafts;
mod folder;
mod html;
mod lock;
mod manifest;
mod plan;
mod remote;
mod report;
mod run;
mod run_folder;
mod sample;
mod scribe;
mod seeds;
mod sheet;
mod sweep;
mod tables;
mod timetable;
mod vary;
mod workers;

use std::io::ErrorKind;
use std::path::Path;

pub use folder::{Folder, Part};
pub use html::escaped;
pub use plan::Batch;
pub use remote::RunFiles;
pub use seeds::Seeds;
pub use sheet::{Cell, Sheet};
pub use sweep::{Sweep, Track};
pub use tables::{FailedRun, Standing};
pub use vary::Vary;
pub use workers::{Effort, Headway};

use crate::Error;

/// As much as a main thread has, so that a world which `loci run` can load does not overflow a worker's.
const STACK_BYTES: usize = 8 << 20;

fn failure_to(action: &'static str, path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |source| Error::File { action, path: path.into(), source }
}

fn remove_if_there(path: &Path) -> Result<(), Error> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(failure_to("write", path)(error)),
        _ => Ok(()),
    }
}
