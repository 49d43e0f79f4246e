//! Printing, progress bars and Ctrl-C.

pub mod interrupt;
pub mod progress;
pub mod table;

use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;

use crate::failure::{Failure, Printed};

pub fn print(text: &str) -> Result<(), Failure> {
    if text.is_empty() { Ok(()) } else { check_printed(writeln!(std::io::stdout().lock(), "{}", text.trim_end())) }
}

pub fn check_printed(written: std::io::Result<()>) -> Result<(), Failure> {
    match written {
        // A reader such as `head` may stop early.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::writing(Path::new("standard output"))(error))
        }
        _ => Ok(()),
    }
}

pub fn json(value: &impl Serialize) -> Printed {
    serde_json::to_string(value).map_err(|error| Failure::Other(error.to_string()))
}
