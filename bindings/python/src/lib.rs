//! The native half of the Python package. It speaks in text, bytes and JSON, and `python/` makes that Python.
//!
//! Whatever may take long, or wait for a lock, is done without the GIL.

mod batch;
mod errors;
mod motion;
mod simulation;
mod world;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{batch::Batch, format_duration, parse_duration, simulation::Simulation, world::World};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

#[pyfunction]
fn parse_duration(text: &str) -> PyResult<u64> {
    genius_loci::parse_duration(text).map(|span| span.as_millis() as u64).map_err(value_error)
}

#[pyfunction]
fn format_duration(millis: u64) -> String {
    genius_loci::format_duration(std::time::Duration::from_millis(millis))
}

fn value_error(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the library's views are plain data")
}
