//! Snapshots: a header, the world's own files, a glossary of names, and then one chunk for each shard.
//!
//! The saved records are types of their own that refer to content by name, so the engine's insides can change.

mod container;
mod mind_records;
mod patch;
mod records;
mod rest_records;
mod restore;
mod save;
mod social_records;
mod translator;

use serde::{Deserialize, Serialize};

use container::Reader;
pub use container::{pack_state, unpack_state};
pub use patch::report::{Amended, Report};
use records::{Glossary, Header, Id, NativeRecord, PartyRecord, ShardRecord};

/// The version of the layout of a snapshot.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotError {
    #[error("this is not a loci snapshot")]
    NotASnapshot,
    #[error("this snapshot has format {0}, and this version of loci reads format {FORMAT}; use a newer loci")]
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

/// A snapshot that has been checked and decoded, and awaits its world.
pub struct Snapshot {
    header: Header,
    content: Content,
    glossary: Glossary,
    /// Each shard, after its natives as they were declared.
    shards: Vec<(Vec<NativeRecord>, ShardRecord)>,
}

impl Snapshot {
    pub fn read(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let mut reader = Reader::open(bytes)?;
        let header: Header = reader.chunk("the header")?;
        let (content, glossary) = (reader.chunk("the world")?, reader.chunk("the glossary")?);
        let shards = (1..=header.shards).map(|number| reader.chunk(&format!("shard {number} of {}", header.shards)));
        let shards = shards.collect::<Result<_, _>>()?;
        reader.close()?;
        Ok(Self { header, content, glossary, shards })
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    fn native(&self, id: Id) -> Option<&NativeRecord> {
        self.shards.get(id.shard as usize)?.0.get(id.native as usize)
    }

    fn natives(&self) -> impl Iterator<Item = (Id, &NativeRecord)> {
        (0..)
            .zip(&self.shards)
            .flat_map(|(shard, (natives, _))| (0..).map(move |native| Id { shard, native }).zip(natives))
    }

    /// Each with its shard, and for a traveller's, its position in the inbox.
    fn parties(&self) -> impl Iterator<Item = (usize, Option<usize>, &PartyRecord)> {
        self.shards.iter().enumerate().flat_map(|(shard, (_, record))| {
            let travellers =
                record.inbox.iter().enumerate().map(move |(nth, traveller)| (shard, Some(nth), &traveller.party));
            travellers.chain([(shard, None, &record.present)])
        })
    }
}
