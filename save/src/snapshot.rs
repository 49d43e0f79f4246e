//! A whole snapshot: a header, the world's own files, a glossary and a gazetteer of names, and the shards in batches.

use std::ops::Range;

use loci_rules::Rulebook;
use rayon::ThreadPool;
use rayon::iter::Either;
use rayon::prelude::*;

use crate::container::{self, Chunk, ChunkReader, UNDECODABLE};
use crate::error::{Restored, SnapshotError};
use crate::format_1;
use crate::lanes::{Decode, Decoder, Encode, Encoder};
use crate::records::*;

/// A batch ends once it has this many areas and things. A larger one packs no better, and leaves threads less to share.
const BATCH_NATIVES: usize = 4096;
/// Enough for most batches, so that their lanes need not grow.
const LANE_ROOM: usize = 48 * BATCH_NATIVES;
const LANES: usize = 3;

/// Shards that are packed together, since settlements of one design have much in common.
struct Batch<'a> {
    shards: Range<usize>,
    /// Its lanes, or in format 1 the record of its only shard.
    chunks: Vec<Chunk<'a>>,
}

/// What a thread decodes batch after batch in, so that the lists need not grow anew for each.
struct Room {
    lanes: [Vec<u8>; LANES],
    record: ShardChunk,
}

impl Room {
    fn new() -> Self {
        Self { lanes: Default::default(), record: ShardChunk::Untouched(UntouchedRecord::default()) }
    }
}

/// A snapshot that has passed its checksums, and awaits its world. Its shards are decoded as they are restored.
pub struct Snapshot<'a> {
    pub format: u32,
    pub header: Header,
    pub content: Content,
    pub glossary: Glossary,
    pub gazetteer: Gazetteer,
    batches: Vec<Batch<'a>>,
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
        let (sizes, chunks_each): (Vec<u32>, _) = match format {
            1 => (vec![1; count], 1),
            _ => (reader.record("the list of batches")?, LANES),
        };
        if sizes.contains(&0) || sizes.iter().map(|&size| u64::from(size)).sum::<u64>() != count as u64 {
            return Err(SnapshotError::Damaged("its batches are not its settlements".into()));
        }
        let batch = |shards: Range<usize>| match (0..chunks_each).map(|_| reader.chunk()).collect() {
            Ok(chunks) => Ok(Batch { shards, chunks }),
            Err(how) => Err(damaged(&shards, count, how)),
        };
        let batches = ranges(&sizes).map(batch).collect::<Restored<_>>()?;
        reader.close()?;
        Ok(Self { format, header, content, glossary, gazetteer, batches })
    }

    /// What `restore` makes of each shard's position and record, in order. `rules` are those of the world that it is for.
    pub fn restore_shards<T: Send>(
        &self,
        rules: &Rulebook,
        pool: Option<&ThreadPool>,
        restore: impl Fn(usize, &mut ShardChunk) -> Restored<T> + Sync,
    ) -> Restored<Vec<T>> {
        let count = self.gazetteer.settlements.len();
        let migration = (self.format == 1).then(|| format_1::Migration::new(&self.glossary, rules));
        let restore_batch = |Room { lanes, record }: &mut Room, nth: usize| {
            let Batch { shards, chunks } = &self.batches[nth];
            let damaged = |how| damaged(shards, count, how);
            if let Some(migration) = &migration {
                return Ok(vec![restore(shards.start, &mut migration.chunk(chunks[0].decode().map_err(damaged)?))?]);
            }
            let lanes = chunks.iter().zip(lanes).map(|(chunk, room)| chunk.unpack(room));
            let lanes: Vec<_> = lanes.collect::<Result<_, _>>().map_err(damaged)?;
            let (mut input, mut restored) =
                (Decoder::new(std::array::from_fn(|lane| lanes[lane])), Vec::with_capacity(shards.len()));
            for shard in shards.clone() {
                input.home = shard as u32;
                record.decode_over(&mut input);
                if input.has_failed() {
                    return Err(damaged(UNDECODABLE));
                }
                restored.push(restore(shard, record)?);
            }
            input.is_at_the_end().then_some(restored).ok_or_else(|| damaged(UNDECODABLE))
        };
        let mut all = Vec::with_capacity(count);
        for batch in in_order_with(self.batches.len(), pool, Room::new, restore_batch) {
            all.extend(batch?);
        }
        Ok(all)
    }

    /// The bytes of all its shards' records.
    pub fn unpacked_length(&self) -> usize {
        self.batches.iter().flat_map(|batch| &batch.chunks).map(|chunk| chunk.length).sum()
    }

    /// The bytes of one. `shard` gives each settlement's record.
    pub fn write<'s>(
        (header, content, glossary, gazetteer): (&Header, &Content, &Glossary, &Gazetteer),
        shard: impl Fn(usize) -> ShardChunk<PartyStream<'s>> + Sync,
        pool: Option<&ThreadPool>,
    ) -> Vec<u8> {
        let sizes = batch_sizes(gazetteer);
        let leading = [
            container::chunk(0, header),
            container::chunk(1, content),
            container::chunk(2, glossary),
            container::chunk(3, gazetteer),
            container::chunk(4, &sizes),
        ];
        let batches: Vec<_> = ranges(&sizes).collect();
        let write_batch = |nth: usize| {
            let mut out = Encoder::new(LANE_ROOM);
            for index in batches[nth].clone() {
                out.home = index as u32;
                shard(index).encode(&mut out);
            }
            let ([forms, values, noise], first) = (out.lanes(), leading.len() + LANES * nth);
            let mut bytes = Vec::new();
            container::add_packed(&mut bytes, first, forms);
            container::add_packed(&mut bytes, first + 1, values);
            container::add_verbatim(&mut bytes, first + 2, noise);
            bytes
        };
        let mut bytes = [container::preamble(), leading.concat()].concat();
        in_order(batches.len(), pool, write_batch).for_each(|batch| bytes.extend_from_slice(&batch));
        bytes
    }
}

/// How many settlements go in each.
fn batch_sizes(Gazetteer { designs, settlements }: &Gazetteer) -> Vec<u32> {
    let (mut sizes, mut room) = (Vec::new(), 0_usize);
    for settlement in settlements {
        match sizes.last_mut() {
            Some(size) if room > 0 => *size += 1,
            _ => {
                sizes.push(1);
                room = BATCH_NATIVES;
            }
        }
        room = room.saturating_sub(designs[settlement.design as usize].len() + settlement.spawned as usize);
    }
    sizes
}

fn ranges(sizes: &[u32]) -> impl Iterator<Item = Range<usize>> {
    sizes.iter().scan(0, |end, &size| Some(std::mem::replace(end, *end + size as usize)..*end))
}

fn damaged(shards: &Range<usize>, count: usize, how: &str) -> SnapshotError {
    SnapshotError::Damaged(match (shards.start + 1, shards.end) {
        (first, last) if first == last => format!("shard {first} of {count} {how}"),
        (first, last) => format!("the batch of shards {first} to {last} of {count} {how}"),
    })
}

/// What `work` makes of each number below `count`. With no pool each is made only when asked for, so few are held at once.
pub fn in_order<T: Send>(
    count: usize,
    pool: Option<&ThreadPool>,
    work: impl Fn(usize) -> T + Sync + Send,
) -> impl Iterator<Item = T> {
    in_order_with(count, pool, || (), move |(), nth| work(nth))
}

/// The same, for work that needs room, which it may find as earlier work has left it.
fn in_order_with<R, T: Send>(
    count: usize,
    pool: Option<&ThreadPool>,
    room: impl Fn() -> R + Sync + Send,
    work: impl Fn(&mut R, usize) -> T + Sync + Send,
) -> impl Iterator<Item = T> {
    // A lone task gains nothing from a worker, whose heap would have to grow for it.
    match pool.filter(|_| count > 1) {
        Some(pool) => Either::Left(
            pool.install(|| (0..count).into_par_iter().map_init(room, work).collect::<Vec<_>>()).into_iter(),
        ),
        None => Either::Right((0..count).scan(room(), move |room, nth| Some(work(room, nth)))),
    }
}
