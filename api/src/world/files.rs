//! A world as plain text, to edit, to compare or to send elsewhere.

use loci_save::{Content, Snapshot};
use serde::{Deserialize, Serialize};

use super::{World, with_line_feeds};
use crate::Error;

/// All that a [`World`] is loaded from, but its native code. A snapshot carries the same.
///
/// ```
/// # use loci_api as genius_loci;
/// use genius_loci::{Simulation, Source, WorldFiles};
///
/// let world = Source::text("area.yard = {}").load()?;
/// let mut files = WorldFiles::of_snapshot(&Simulation::new(&world, 1).to_bytes())?;
/// assert_eq!(files.hash(), world.hash());
/// files.files[0].1 += "\narea.meadow = {}";
/// assert!(world.with_files(&files)?.declares("meadow"));
/// # Ok::<(), genius_loci::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WorldFiles {
    /// Each file's name and text.
    pub files: Vec<(String, String)>,
    /// The names of those that loading starts from: the main file, and then any packs that were added.
    pub roots: Vec<String>,
    /// Each `KEY=VALUE` that is [set](crate::Source::set).
    pub settings: Vec<String>,
}

impl WorldFiles {
    pub(super) fn new(content: &Content) -> Self {
        let Content { files, roots, settings } = content.clone();
        Self { files, roots, settings }
    }

    pub(super) fn content(&self) -> Content {
        let Self { files, roots, settings } = self.clone();
        Content { files, roots, settings }
    }

    /// Those that a snapshot carries. It checks all the snapshot's checksums, and restores nothing.
    pub fn of_snapshot(snapshot: &[u8]) -> Result<Self, Error> {
        let snapshot = Snapshot::read(snapshot).map_err(|error| Error::Snapshot(error.to_string()))?;
        Ok(Self::new(&snapshot.content))
    }

    /// The world that they make. One with native code is made by [`World::with_files`].
    pub fn load(&self) -> Result<World, Error> {
        World::from_content(&self.content())
    }

    /// The same on every system, for the same names, texts and settings.
    pub fn hash(&self) -> u64 {
        self.content().hash()
    }

    /// The same world, whichever system's line ends its files have.
    #[must_use]
    pub fn with_line_feeds(&self) -> Self {
        Self::new(&with_line_feeds(&self.content()))
    }

    /// The name of the file that a path stands for where the file `from` has it, as after `prefab =`.
    pub fn resolve(from: &str, path: &str) -> String {
        loci_worlds::resolve_path(from, path)
    }
}
