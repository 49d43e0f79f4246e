//! A loaded world, and the worlds that can be made from it.

mod dormancy;
mod files;
pub mod specialist;

use std::path::Path;
use std::sync::Arc;

use loci_lod::Blueprint;
use loci_rules::extension::Extensions;
use loci_save::Content;
use loci_worlds::{FileStore, Problem, Sources};
use serde::Serialize;

use crate::{Error, Mistake, Space};
pub use files::WorldFiles;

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
        Self::from_store(FileStore::open(path.as_ref()).map_err(Error::mistakes)?, &[], &Extensions::default())
    }

    pub(crate) fn from_store(store: FileStore, settings: &[String], extensions: &Extensions) -> Result<Self, Error> {
        let loaded = loci_worlds::load(store, settings, extensions).map_err(Error::mistakes)?;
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
        Self::from_store(store_of(content), &content.settings, &Extensions::default())
    }

    /// The same, with this world's native code.
    pub(crate) fn with_content(&self, content: &Content) -> Result<Self, Error> {
        Self::from_store(store_of(content), &content.settings, &self.extensions)
    }

    pub(crate) fn has_content(&self, content: &Content) -> bool {
        self.version == content.hash()
    }

    /// A copy of all that it was loaded from.
    pub fn files(&self) -> WorldFiles {
        WorldFiles::new(&self.content)
    }

    /// The world that other files make with this one's native code.
    pub fn with_files(&self, files: &WorldFiles) -> Result<Self, Error> {
        self.with_content(&files.content())
    }

    /// The [hash](WorldFiles::hash) of its files, which tells one version of a world from another.
    pub fn hash(&self) -> u64 {
        self.version
    }

    /// This world with a pack added: a file, or if there is none, a built-in pack such as `fishing`.
    pub fn with_pack(&self, pack: impl AsRef<Path>) -> Result<Self, Error> {
        self.with_store(store_of(&self.content).with_pack(pack.as_ref()))
    }

    /// This world with a pack added from its text. The name tells it from other packs, and appears in its mistakes.
    pub fn with_pack_text(&self, name: &str, toml: &str) -> Result<Self, Error> {
        self.with_store(store_of(&self.content).with_pack_text(name, toml))
    }

    /// The world at a path, with this one's settings and native code.
    pub(crate) fn replaced_by(&self, path: &Path) -> Result<Self, Error> {
        self.with_store(FileStore::open(path).map(FileStore::with_old_settings))
    }

    pub(crate) fn with_settings(&self, more: &[&str]) -> Result<Self, Error> {
        let settings: Vec<String> =
            self.content.settings.iter().cloned().chain(more.iter().map(|&setting| setting.into())).collect();
        Self::from_store(store_of(&self.content), &settings, &self.extensions)
    }

    fn with_store(&self, store: Result<FileStore, Vec<Problem>>) -> Result<Self, Error> {
        Self::from_store(store.map_err(Error::mistakes)?, &self.content.settings, &self.extensions)
    }

    /// Its `world.name`.
    pub fn name(&self) -> &str {
        &self.blueprint.name
    }

    /// The game's unit and axes, as its `space` table states them.
    pub fn space(&self) -> Space {
        self.blueprint.origins.space
    }

    /// What is allowed, but unlikely to be meant.
    pub fn warnings(&self) -> &[Mistake] {
        &self.warnings
    }

    /// The names of its goods.
    pub fn goods(&self) -> &[String] {
        &self.blueprint.rules.goods
    }

    /// The names of its plots, in the declared order.
    pub fn plots(&self) -> impl Iterator<Item = &str> {
        self.blueprint.rules.repertoire.plots.iter().map(|plot| plot.name.as_str())
    }

    /// Whether its files have taken a name: for an area or a thing, or for a numbered group, as `house` for `house-1`.
    pub fn declares(&self, name: &str) -> bool {
        self.blueprint.atlas.has_any(name)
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

fn store_of(content: &Content) -> FileStore {
    let Content { files, roots, settings } = content.clone();
    FileStore::from_sources(&Sources { files, roots, settings })
}

impl std::fmt::Debug for World {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("World").field("name", &self.name()).finish_non_exhaustive()
    }
}
