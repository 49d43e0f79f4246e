//! A loaded world.

use std::path::PathBuf;

use genius_loci::{Handedness, Source, Up, WorldFiles};
use pyo3::prelude::*;

use crate::errors::{MistakeFields, exception, fields};
use crate::{json, value_error};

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

    #[staticmethod]
    fn unpack(py: Python, parcel: &str) -> PyResult<Self> {
        let mut files: WorldFiles = serde_json::from_str(parcel).map_err(value_error)?;
        let settings = std::mem::take(&mut files.settings);
        Self::load(py, files.into(), settings)
    }

    /// All that it was loaded from, for a machine that shares no disk.
    fn pack(&self) -> String {
        json(&self.loaded.files())
    }

    fn space(&self) -> (f64, &'static str, &'static str) {
        let space = self.loaded.space();
        let hand = if space.handedness == Handedness::Left { "left" } else { "right" };
        (space.units_per_tile, if space.up == Up::Z { "z" } else { "y" }, hand)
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
