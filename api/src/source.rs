//! Where a world comes from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use loci_rules::extension::Extensions;
use loci_worlds::{FileStore, Problem};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::measure::bake::bake;
use crate::world::specialist::prototype;
use crate::{Error, Motivation, Primitive, Sensor, Specialist, World, WorldFiles};

#[derive(Clone, Debug)]
enum Origin {
    Path(PathBuf),
    BuiltIn(String),
    Files(Vec<(String, String)>),
    /// With the names of those that loading starts from.
    Rooted(Vec<(String, String)>, Vec<String>),
}

/// Where a world comes from, and what to override in it.
///
/// ```
/// # use loci_api as genius_loci;
/// let world = genius_loci::Source::built_in("valley").set("area.village.count=2").load()?;
/// assert_eq!(world.counts().actors, 52);
/// # Ok::<(), genius_loci::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    origin: Origin,
    settings: Vec<String>,
    extensions: Extensions,
}

/// For a world that has been sent from elsewhere, so that more can be set in it.
impl From<WorldFiles> for Source {
    fn from(WorldFiles { files, roots, settings }: WorldFiles) -> Self {
        Self { settings, ..Self::of(Origin::Rooted(files, roots)) }
    }
}

impl Source {
    fn of(origin: Origin) -> Self {
        Self { origin, settings: Vec::new(), extensions: Extensions::default() }
    }

    /// A file, a folder with a `world.toml`, or if there is neither, the name of a built-in world.
    pub fn path(path: impl AsRef<Path>) -> Self {
        Self::of(Origin::Path(path.as_ref().into()))
    }

    /// A world that is built into the library, such as `valley`.
    pub fn built_in(name: &str) -> Self {
        Self::of(Origin::BuiltIn(name.into()))
    }

    /// The text of a world of one file.
    pub fn text(toml: &str) -> Self {
        Self::files([("world.toml", toml)])
    }

    /// The names and texts of the files in a world's folder, such as `world.toml` and `prefabs/house.toml`.
    pub fn files(files: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        Self::of(Origin::Files(files.into_iter().map(|(name, text)| (name.into(), text.into())).collect()))
    }

    /// The small world that `loci new` writes, as the text of its one file.
    pub fn starter() -> &'static str {
        loci_worlds::STARTER
    }

    /// The JSON Schema of a world's files, with which editors complete keys and mark mistakes.
    pub fn schema() -> String {
        loci_worlds::schema()
    }

    /// Overrides any key with a TOML value: `membrane.keep=0`.
    pub fn set(mut self, setting: &str) -> Self {
        self.settings.push(setting.into());
        self
    }

    /// Supplies the code for a `[motivation.NAME]` that says `native = true`.
    ///
    /// A snapshot of a world with native code is resumed with [`Simulation::from_bytes_in`](crate::Simulation::from_bytes_in).
    pub fn motivation(mut self, name: &str, code: impl Motivation + 'static) -> Self {
        self.extensions.motivations.insert(name.into(), Arc::new(code));
        self
    }

    /// Supplies the code for a `[sensor.NAME]` that says `native = true`.
    pub fn sensor(mut self, name: &str, code: impl Sensor + 'static) -> Self {
        self.extensions.sensors.insert(name.into(), Arc::new(code));
        self
    }

    /// Supplies the code for an `[effect.NAME]` that says `native = true`.
    pub fn primitive(mut self, name: &str, code: impl Primitive + 'static) -> Self {
        self.extensions.primitives.insert(name.into(), Arc::new(code));
        self
    }

    /// Supplies the code for a `[specialist.NAME]` that says `native = true`. Each site starts with a clone of it.
    pub fn specialist(
        mut self,
        name: &str,
        code: impl Specialist + Clone + Serialize + DeserializeOwned + 'static,
    ) -> Self {
        self.extensions.specialists.insert(name.into(), Arc::new(prototype(code)));
        self
    }

    /// Measures the world's daily flows, and returns the text of the bake that dormancy needs.
    /// `progress` is told what share of the work is done.
    pub fn bake(self, progress: impl FnMut(f64)) -> Result<String, Error> {
        bake(&self.set("membrane.dormancy=false").load()?, progress)
    }

    /// The file in which the world's bake is looked for. `None` for a world that is not read from files.
    pub fn bake_file(&self) -> Option<PathBuf> {
        match &self.origin {
            Origin::Path(path) if path.exists() => Some(loci_worlds::bake_file_of(path)),
            _ => None,
        }
    }

    /// The folder that its files' names start from, if it is read from files.
    pub fn folder(&self) -> Option<PathBuf> {
        let Origin::Path(path) = &self.origin else { return None };
        let parent = || std::path::absolute(path).ok()?.parent().map(PathBuf::from);
        if path.is_file() { parent() } else { path.join("world.toml").exists().then(|| path.clone()) }
    }

    /// Reads and checks the world. Its mistakes are reported together, up to 200.
    pub fn load(self) -> Result<World, Error> {
        let store = match self.origin {
            Origin::Path(path) => FileStore::open(&path),
            Origin::Files(files) => Ok(FileStore::from_files(files)),
            Origin::Rooted(files, roots) => Ok(FileStore::from_files(files).with_roots(roots)),
            Origin::BuiltIn(name) => FileStore::built_in(&name).ok_or_else(|| {
                let help = loci_rules::spelling::suggest(&name, loci_worlds::built_in_names());
                vec![Problem::in_file(&name, "there is no such built-in world".into(), help)]
            }),
        };
        World::from_store(store.map_err(Error::mistakes)?, &self.settings, &self.extensions)
    }
}
