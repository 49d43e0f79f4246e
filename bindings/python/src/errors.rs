//! The library's errors as Python's exceptions, with the same messages.

use genius_loci::{Error, Mistake};
use pyo3::exceptions::PyOSError;
use pyo3::{PyErr, import_exception};

import_exception!(genius_loci._errors, BatchError);
import_exception!(genius_loci._errors, CommandError);
import_exception!(genius_loci._errors, LociError);
import_exception!(genius_loci._errors, SnapshotError);
import_exception!(genius_loci._errors, WorldError);

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Mistakes(mistakes) => WorldError::new_err((message, mistakes.iter().map(fields).collect::<Vec<_>>())),
        Error::Snapshot(_) => SnapshotError::new_err(message),
        Error::Command(_) => CommandError::new_err(message),
        // Given the number, Python picks the subclass, such as `FileNotFoundError`.
        Error::File { source, .. } => match source.raw_os_error().filter(|_| cfg!(unix)) {
            Some(number) => PyOSError::new_err((number, message)),
            None => std::io::Error::new(source.kind(), message).into(),
        },
        _ => LociError::new_err(message),
    }
}

pub fn batch_exception(error: Error) -> PyErr {
    match error {
        Error::Command(message) => BatchError::new_err(message),
        other => exception(other),
    }
}

pub type MistakeFields = (String, Option<usize>, String, Option<String>);

pub fn fields(mistake: &Mistake) -> MistakeFields {
    (mistake.file().into(), mistake.line(), mistake.message().into(), mistake.suggestion().map(String::from))
}
