//! Loading a world.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use loci_engine::snapshot::Content;
use loci_lod::Blueprint;
use loci_rules::extension::Extensions;
use loci_worlds::{Problem, Shelf, Sources};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Mistake, Motivation, Primitive, Sensor, Specialist};

#[derive(Clone, Debug)]
enum Origin {
    Path(PathBuf),
    BuiltIn(String),
    Files(Vec<(String, String)>),
}

/// Where a world comes from, and what to override in it.
///
/// ```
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
        self.extensions.specialists.insert(name.into(), Arc::new(crate::specialist::prototype(code)));
        self
    }

    /// Measures the world's daily flows, and returns the text of the bake that dormancy needs.
    /// `progress` is told what share of the work is done.
    pub fn bake(self, progress: impl FnMut(f64)) -> Result<String, Error> {
        crate::bake::bake(&self.set("membrane.dormancy=false").load()?, progress)
    }

    /// The file in which the world's bake is looked for. `None` for a world that is not read from files.
    pub fn bake_file(&self) -> Option<PathBuf> {
        match &self.origin {
            Origin::Path(path) if path.exists() => Some(loci_worlds::bake_file_of(path)),
            _ => None,
        }
    }

    /// The folder that its files' names start from, if it is read from files.
    #[cfg(feature = "cli")]
    pub(crate) fn folder(&self) -> Option<PathBuf> {
        let Origin::Path(path) = &self.origin else { return None };
        let parent = || std::path::absolute(path).ok()?.parent().map(PathBuf::from);
        if path.is_file() { parent() } else { path.join("world.toml").exists().then(|| path.clone()) }
    }

    /// Reads and checks the world. Its mistakes are reported together, up to 200.
    pub fn load(self) -> Result<World, Error> {
        let shelf = match self.origin {
            Origin::Path(path) => Shelf::open(&path),
            Origin::Files(files) => Ok(Shelf::from_files(files)),
            Origin::BuiltIn(name) => Shelf::built_in(&name).ok_or_else(|| {
                let help = loci_rules::spelling::suggest(&name, loci_worlds::built_in_names());
                vec![Problem::in_file(&name, "there is no such built-in world".into(), help)]
            }),
        };
        World::from_shelf(shelf.map_err(Error::mistakes)?, &self.settings, &self.extensions)
    }
}

/// A checked world. It never changes and is cheap to clone, and any number of simulations can share it.
#[derive(Clone)]
pub struct World {
    pub(crate) blueprint: Arc<Blueprint>,
    pub(crate) content: Arc<Content>,
    /// The hash of its content.
    pub(crate) version: u64,
    extensions: Arc<Extensions>,
    warnings: Arc<[Mistake]>,
}

/// How much a world has, as it begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WorldCounts {
    /// The parts that can run on separate threads.
    pub settlements: usize,
    /// Areas at every depth.
    pub areas: usize,
    /// Things, actors included.
    pub things: usize,
    /// Things with goals.
    pub actors: usize,
}

impl World {
    /// Short for `Source::path(path).load()`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Source::path(path).load()
    }

    fn from_shelf(shelf: Shelf, settings: &[String], extensions: &Extensions) -> Result<Self, Error> {
        let loaded = loci_worlds::load(shelf, settings, extensions).map_err(Error::mistakes)?;
        let Sources { files, roots, settings } = loaded.sources;
        let content = Content { files, roots, settings };
        let warnings = loaded.warnings.into_iter().map(Mistake).collect();
        Ok(Self {
            blueprint: Arc::new(loaded.blueprint),
            version: content.hash(),
            content: Arc::new(content),
            extensions: Arc::new(extensions.clone()),
            warnings,
        })
    }

    /// The world that a snapshot carries.
    pub(crate) fn from_content(content: &Content) -> Result<Self, Error> {
        Self::from_shelf(shelf_of(content), &content.settings, &Extensions::default())
    }

    /// The same, with this world's native code.
    pub(crate) fn with_content(&self, content: &Content) -> Result<Self, Error> {
        Self::from_shelf(shelf_of(content), &content.settings, &self.extensions)
    }

    pub(crate) fn has_content(&self, content: &Content) -> bool {
        self.version == content.hash()
    }

    /// This world with a pack added: a file, or if there is none, a built-in pack such as `fishing`.
    pub fn with_pack(&self, pack: impl AsRef<Path>) -> Result<Self, Error> {
        self.with_shelf(shelf_of(&self.content).with_pack(pack.as_ref()))
    }

    /// This world with a pack added from its text. The name tells it from other packs, and appears in its mistakes.
    pub fn with_pack_text(&self, name: &str, toml: &str) -> Result<Self, Error> {
        self.with_shelf(shelf_of(&self.content).with_pack_text(name, toml))
    }

    /// The world at a path, with this one's settings and native code.
    pub(crate) fn replaced_by(&self, path: &Path) -> Result<Self, Error> {
        self.with_shelf(Shelf::open(path).map(Shelf::with_old_settings))
    }

    pub(crate) fn with_settings(&self, more: &[&str]) -> Result<Self, Error> {
        let settings: Vec<String> =
            self.content.settings.iter().cloned().chain(more.iter().map(|&setting| setting.into())).collect();
        Self::from_shelf(shelf_of(&self.content), &settings, &self.extensions)
    }

    fn with_shelf(&self, shelf: Result<Shelf, Vec<Problem>>) -> Result<Self, Error> {
        Self::from_shelf(shelf.map_err(Error::mistakes)?, &self.content.settings, &self.extensions)
    }

    /// Its `world.name`.
    pub fn name(&self) -> &str {
        &self.blueprint.name
    }

    /// What is allowed, but unlikely to be meant.
    pub fn warnings(&self) -> &[Mistake] {
        &self.warnings
    }

    /// How much it has.
    pub fn counts(&self) -> WorldCounts {
        let atlas = &self.blueprint.atlas;
        let (areas, actors) = (atlas.areas().count(), atlas.actor_count());
        WorldCounts { settlements: atlas.settlements().len(), areas, things: atlas.all().len() - areas, actors }
    }

    /// The `host` data of a table such as `world`, `kind.door`, `interaction.open` or `thing.village-1/anna`, as JSON.
    pub fn host(&self, table: &str) -> Option<&str> {
        let Blueprint { rules, atlas, host, .. } = &*self.blueprint;
        let data = match table.split_once('.') {
            Some(("area" | "thing", name)) => &atlas.declaration(atlas.find(name)?).host,
            Some(("kind", name)) => &rules.kinds.iter().find(|kind| kind.name == name)?.host,
            Some(("interaction", name)) => &rules.interactions.iter().find(|rule| rule.name == name)?.host,
            Some(("goal", name)) => &rules.goals.iter().find(|goal| goal.name == name)?.host,
            Some(("activity", name)) => &rules.activities.iter().find(|activity| activity.name == name)?.host,
            Some(("specialist", name)) => &rules.specialists.iter().find(|specialist| specialist.name == name)?.host,
            Some(("notable", name)) => &rules.notables.iter().find(|notable| notable.name == name)?.host,
            Some(("role", name)) => &rules.roles.iter().find(|role| role.name == name)?.host,
            _ => return host.get(table).map(String::as_str),
        };
        data.as_deref()
    }
}

/// The same world, whichever system's line ends its files have.
pub(crate) fn with_line_feeds(content: &Content) -> Content {
    let files = content.files.iter().map(|(name, text)| (name.clone(), text.replace("\r\n", "\n"))).collect();
    Content { files, roots: content.roots.clone(), settings: content.settings.clone() }
}

fn shelf_of(content: &Content) -> Shelf {
    let Content { files, roots, settings } = content.clone();
    Shelf::from_sources(&Sources { files, roots, settings })
}

impl std::fmt::Debug for World {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("World").field("name", &self.name()).finish_non_exhaustive()
    }
}
