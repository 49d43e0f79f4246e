//! Many runs of one world, kept in a folder that survives being killed.
//!
//! This is what `loci batch` and the Python package share. It is internal, and is not kept compatible.

#![allow(missing_docs)]

mod folder;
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

use std::path::Path;

pub use folder::{Folder, Part};
pub use plan::Batch;
pub use remote::RunFiles;
pub use seeds::Seeds;
pub use sheet::{Cell, Sheet};
pub use sweep::{Sweep, Track};
pub use tables::{FailedRun, Standing};
pub use vary::Vary;
pub use workers::{Effort, Headway};

use crate::Error;

fn failure_to(action: &'static str, path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |source| Error::File { action, path: path.into(), source }
}
