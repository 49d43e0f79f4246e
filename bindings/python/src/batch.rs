//! Batches, by the same code as `loci batch`.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use genius_loci::{Error, Script};
use loci_batch::{Folder, Part, RunFiles, Sweep};
use pyo3::prelude::*;

use crate::errors::{batch_exception, exception};
use crate::world::World;
use crate::{json, value_error};

#[pyclass(frozen, module = "genius_loci._native")]
pub struct Batch(loci_batch::Batch);

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

impl Batch {
    fn in_folder<T: Send>(
        &self,
        py: Python,
        out: &Path,
        work: impl FnOnce(Folder) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| work(Folder::open(&self.0, out)?)).map_err(batch_exception)
    }
}

#[pymethods]
impl Batch {
    /// `sweep` is JSON, with the fields of a manifest. Its `set` is the world's.
    #[staticmethod]
    fn plan(py: Python, world: &World, sweep: &str, script: Option<PathBuf>) -> PyResult<Self> {
        let sweep = serde_json::from_str(sweep).and_then(serde_json::from_value::<Sweep>).map_err(value_error)?;
        let sweep = Sweep { set: world.settings.clone(), ..sweep };
        sweep.check().map_err(value_error)?;
        let script = script.map(Script::load).transpose().map_err(exception)?;
        py.detach(|| loci_batch::Batch::plan(&world.source, sweep, script, cores())).map(Self).map_err(batch_exception)
    }

    #[staticmethod]
    fn unpack(py: Python, parcel: &str) -> PyResult<Self> {
        py.detach(|| loci_batch::Batch::unpack(parcel)).map(Self).map_err(batch_exception)
    }

    fn pack(&self) -> PyResult<String> {
        self.0.pack().map_err(batch_exception)
    }

    fn runs(&self) -> u64 {
        self.0.sweep().runs()
    }

    fn missing(&self, py: Python, out: PathBuf, part: &str) -> PyResult<Vec<u64>> {
        let part: Part = part.parse().map_err(value_error)?;
        self.in_folder(py, &out, |folder| Ok(folder.missing(part)))
    }

    /// An exception from `watch` or from a signal stops the runs cleanly, and is then raised.
    fn work(&self, py: Python, out: PathBuf, runs: Vec<u64>, threads: Option<usize>, watch: Py<PyAny>) -> PyResult<()> {
        let mut raised = None;
        let worked = self.in_folder(py, &out, |folder| {
            folder.work(&runs, threads.unwrap_or_else(cores), |progress| {
                if raised.is_none() {
                    raised =
                        Python::attach(|py| py.check_signals().and_then(|()| watch.call1(py, (progress.ended,))).err());
                }
                if raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        });
        raised.map_or(worked.map(drop), Err)
    }

    fn run_apart(&self, py: Python, run: u64) -> PyResult<RunFiles> {
        py.detach(|| loci_batch::run_apart(&self.0, run)).map_err(batch_exception)
    }

    fn receive(&self, py: Python, out: PathBuf, run: u64, files: RunFiles) -> PyResult<()> {
        self.in_folder(py, &out, |folder| folder.receive(run, &files))
    }

    fn record_failure(&self, py: Python, out: PathBuf, run: u64, error: &str) -> PyResult<()> {
        self.in_folder(py, &out, |folder| folder.record_failure(run, error))
    }

    fn tabulate(&self, py: Python, out: PathBuf, part: &str) -> PyResult<String> {
        let part: Part = part.parse().map_err(value_error)?;
        py.detach(|| Ok(json(&Folder::open_as(&self.0, &out, part)?.tabulate()?))).map_err(batch_exception)
    }
}
