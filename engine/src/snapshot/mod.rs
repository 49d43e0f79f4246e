//! Snapshots: a header, the world's own files, a glossary and a gazetteer of names, and then one chunk for each shard.
//!
//! The saved records are types of their own that refer to content by name, so the engine's insides can change.

mod columns;
mod container;
mod gazetteer;
mod mind_records;
mod news_records;
mod past_records;
mod patch;
mod plot_records;
mod records;
mod rest_records;
mod restore;
mod save;
mod social_records;
mod thing_records;
mod translator;

use rayon::ThreadPool;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use container::{Chunk, Reader};
pub use container::{pack_state, unpack_state};
pub use patch::report::{Amended, Report};
use records::{Gazetteer, Glossary, Header, ShardChunk};

/// The version of the layout of a snapshot. Every earlier one is read too.
pub const FORMAT: u32 = 2;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotError {
    #[error("this is not a loci snapshot")]
    NotASnapshot,
    #[error("this snapshot has format {0}, and this version of loci reads formats 1 to {FORMAT}; use a newer loci")]
    Format(u32),
    #[error("this snapshot is damaged: {0}")]
    Damaged(String),
    #[error("this snapshot does not fit the world: {0}")]
    Misfit(String),
}

/// All that a world was loaded from. The engine only carries it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    /// Each file's name and text.
    pub files: Vec<(String, String)>,
    /// The files to start from.
    pub roots: Vec<String>,
    /// Each `KEY=VALUE`.
    pub settings: Vec<String>,
}

impl Content {
    pub fn hash(&self) -> u64 {
        container::hash(self)
    }
}

/// A snapshot that has passed its checksums, and awaits its world. Its shards are decoded as they are restored.
pub struct Snapshot<'a> {
    format: u32,
    header: Header,
    content: Content,
    glossary: Glossary,
    gazetteer: Gazetteer,
    /// In step with the gazetteer's settlements.
    shards: Vec<Chunk<'a>>,
}

impl<'a> Snapshot<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, SnapshotError> {
        let mut reader = Reader::open(bytes)?;
        let (header, content) = (reader.record("the header")?, reader.record("the world")?);
        let glossary = reader.record("the glossary")?;
        let gazetteer: Gazetteer = reader.record("the gazetteer")?;
        let count = gazetteer.settlements.len();
        let shards = (0..count).map(|shard| reader.chunk().map_err(|how| damaged_shard(shard, count, how)));
        let shards = shards.collect::<Result<_, _>>()?;
        let format = reader.format;
        reader.close()?;
        Ok(Self { format, header, content, glossary, gazetteer, shards })
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    fn shard(&self, shard: usize) -> Result<ShardChunk, SnapshotError> {
        self.shards[shard].decode().map_err(|how| damaged_shard(shard, self.shards.len(), how))
    }
}

fn damaged_shard(shard: usize, count: usize, how: &str) -> SnapshotError {
    SnapshotError::Damaged(format!("shard {} of {count} {how}", shard + 1))
}

/// In order, whether or not there is a pool.
fn for_each_shard<T: Send>(count: usize, pool: Option<&ThreadPool>, work: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    match pool {
        Some(pool) => pool.install(|| (0..count).into_par_iter().map(work).collect()),
        None => (0..count).map(work).collect(),
    }
}
