//! The worlds and scripts that a command line names.

use std::path::Path;

use loci_api::{Script, Source, World};

use crate::failure::Failure;

pub fn source(world: &Path, settings: &[String]) -> Source {
    settings.iter().fold(Source::path(world), |source, setting| source.set(setting))
}

pub fn load(world: &Path, settings: &[String]) -> Result<World, Failure> {
    Ok(source(world, settings).load()?)
}

pub fn load_script(path: Option<&Path>) -> Result<Script, Failure> {
    Ok(path.map(Script::load).transpose()?.unwrap_or_default())
}
