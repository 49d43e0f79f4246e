//! Printing, progress bars and Ctrl-C.

pub mod interrupt;
pub mod progress;
pub mod shortlist;
pub mod table;

use std::io::{BufWriter, ErrorKind, Write};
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

/// Prints JSON that may be too long to hold, and leaves nothing more to print.
pub fn stream_json(value: &impl Serialize) -> Printed {
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    let written = serde_json::to_writer(&mut out, value).map_err(std::io::Error::from);
    check_printed(written.and_then(|()| writeln!(out)).and_then(|()| out.flush())).map(|()| String::new())
}

pub fn json(value: &impl Serialize) -> Printed {
    serde_json::to_string(value).map_err(|error| Failure::Other(error.to_string()))
}
