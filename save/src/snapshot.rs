//! A whole snapshot: a header, the world's own files, a glossary and a gazetteer of names, and a chunk for each shard.

use loci_rules::Rulebook;
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::container::{self, Chunk, ChunkReader};
use crate::error::{Restored, SnapshotError};
use crate::format_1;
use crate::records::*;

/// A snapshot that has passed its checksums, and awaits its world. Its shards are decoded as they are restored.
pub struct Snapshot<'a> {
    pub format: u32,
    pub header: Header,
    pub content: Content,
    pub glossary: Glossary,
    pub gazetteer: Gazetteer,
    /// In step with the gazetteer's settlements.
    shards: Vec<Chunk<'a>>,
}

impl<'a> Snapshot<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, SnapshotError> {
        let mut reader = ChunkReader::open(bytes)?;
        let format = reader.format;
        let header = match format {
            1 => reader.record::<format_1::OldHeader>("the header")?.into(),
            _ => reader.record("the header")?,
        };
        let (content, glossary) = (reader.record("the world")?, reader.record("the glossary")?);
        let gazetteer: Gazetteer = match format {
            1 => reader.record::<format_1::OldGazetteer>("the gazetteer")?.into(),
            _ => reader.record("the gazetteer")?,
        };
        let count = gazetteer.settlements.len();
        let shards = (0..count).map(|shard| reader.chunk().map_err(|how| damaged_shard(shard, count, how)));
        let shards = shards.collect::<Result<_, _>>()?;
        reader.close()?;
        Ok(Self { format, header, content, glossary, gazetteer, shards })
    }

    /// `rules` are those that it is to be restored under.
    pub fn shard(&self, shard: usize, rules: &Rulebook) -> Restored<ShardChunk> {
        let chunk = &self.shards[shard];
        let decoded = match self.format {
            1 => chunk.decode().map(|old| format_1::Migration::new(&self.glossary, rules).chunk(old)),
            _ => chunk.decode_short(),
        };
        decoded.map_err(|how| damaged_shard(shard, self.shards.len(), how))
    }

    /// The bytes of all its shards' records.
    pub fn unpacked_length(&self) -> usize {
        self.shards.iter().map(|chunk| chunk.length).sum()
    }

    /// The bytes of one. `shard` gives each settlement's chunk.
    pub fn write<'s>(
        (header, content, glossary, gazetteer): (&Header, &Content, &Glossary, &Gazetteer),
        shard: impl Fn(usize) -> ShardChunk<PartyStream<'s>> + Sync,
        pool: Option<&ThreadPool>,
    ) -> Vec<u8> {
        let leading = [
            container::chunk(0, header),
            container::chunk(1, content),
            container::chunk(2, glossary),
            container::chunk(3, gazetteer),
        ];
        let chunk = |index| container::short_chunk(leading.len() + index, &shard(index));
        let shards = for_each_shard(gazetteer.settlements.len(), pool, chunk);
        [container::preamble()].into_iter().chain(leading).chain(shards).collect::<Vec<_>>().concat()
    }
}

fn damaged_shard(shard: usize, count: usize, how: &str) -> SnapshotError {
    SnapshotError::Damaged(format!("shard {} of {count} {how}", shard + 1))
}

/// In order, whether or not there is a pool.
pub fn for_each_shard<T: Send>(
    count: usize,
    pool: Option<&ThreadPool>,
    work: impl Fn(usize) -> T + Sync + Send,
) -> Vec<T> {
    match pool {
        Some(pool) => pool.install(|| (0..count).into_par_iter().map(work).collect()),
        None => (0..count).map(work).collect(),
    }
}
