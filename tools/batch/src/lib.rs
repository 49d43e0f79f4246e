//! Many runs of one world, kept in a folder that survives being killed.
//!
//! This is what `loci batch` and the Python package share. It is internal, and is not kept compatible.

mod csv_writer;
mod folder;
mod html;
mod plan;
mod report;
mod storage;
mod sweep;

pub use csv_writer::{Cell, CsvWriter};
pub use folder::{Folder, Part, RunFiles, WorkProgress, WorkTotals, run_apart};
pub use html::escaped;
pub use plan::Batch;
pub use report::{BatchStatus, FailedRun};
pub use sweep::{Seeds, Sweep, Track, Vary};
