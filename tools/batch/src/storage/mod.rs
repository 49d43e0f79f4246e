//! One run's files on disk, written so that a kill or another command at work loses nothing.

pub mod drafts;
pub mod lock;
pub mod run_folder;
pub mod sample;

use std::io::ErrorKind;
use std::path::Path;

use loci_api::Error;

fn remove_if_there(path: &Path) -> Result<(), Error> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::writing(path)(error)),
        _ => Ok(()),
    }
}
