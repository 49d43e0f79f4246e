//! A loaded world.

use std::path::PathBuf;

use genius_loci::Source;
use pyo3::prelude::*;

use crate::errors::{MistakeFields, exception, fields};
use crate::json;

#[pyclass(frozen, module = "genius_loci._native")]
pub struct World {
    /// Without the settings, since a batch adds its own.
    pub source: Source,
    pub settings: Vec<String>,
    pub loaded: genius_loci::World,
}

impl World {
    fn load(py: Python, source: Source, settings: Vec<String>) -> PyResult<Self> {
        let changed = settings.iter().fold(source.clone(), |source, setting| source.set(setting));
        let loaded = py.detach(|| changed.load()).map_err(exception)?;
        Ok(Self { source, settings, loaded })
    }
}

#[pymethods]
impl World {
    #[staticmethod]
    fn from_path(py: Python, path: PathBuf, settings: Vec<String>) -> PyResult<Self> {
        Self::load(py, Source::path(path), settings)
    }

    #[staticmethod]
    fn from_text(py: Python, text: &str, settings: Vec<String>) -> PyResult<Self> {
        Self::load(py, Source::text(text), settings)
    }

    fn name(&self) -> &str {
        self.loaded.name()
    }

    fn counts(&self) -> String {
        json(&self.loaded.counts())
    }

    fn warnings(&self) -> Vec<MistakeFields> {
        self.loaded.warnings().iter().map(fields).collect()
    }
}
