//! The bytes of a snapshot. This is the only module that knows of bincode.
//!
//! `LOCISNAP`, the format as a `u32`, and then chunks. A chunk is its stored length (`u32`), its unpacked length
//! (`u32`), an XXH3 of the stored bytes seeded with its position (`u64`), and an LZ4 block. All is little-endian.

use std::io::{BufWriter, Write};

use bincode::config::Config;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use crate::error::SnapshotError;

/// The version of the layout of a snapshot. Every earlier one is read too.
pub const FORMAT: u32 = 2;
const MAGIC: &[u8; 8] = b"LOCISNAP";
const CHUNK_BYTES_MAX: usize = 1 << 31;
/// LZ4 cannot pack better than this, so a larger claim is a lie that must not be allocated for.
const PACKING_MAX: usize = 256;
const WRONG_LENGTH: &str = "has the wrong length";

/// The legacy encoding is the one that bincode's successors read. Without a limit a bad length aborts the process.
fn encoding() -> impl Config {
    bincode::config::legacy().with_limit::<CHUNK_BYTES_MAX>()
}

/// The same with whole numbers of variable length, for the shards, which are nearly all of a large snapshot.
fn short_encoding() -> impl Config {
    bincode::config::standard().with_limit::<CHUNK_BYTES_MAX>()
}

pub fn encode(record: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(record, encoding()).expect("records are plain data, which always encodes")
}

/// For a program's own state, which unlike a record may be something that cannot be encoded.
pub fn pack_state(state: &impl Serialize) -> Result<Vec<u8>, String> {
    bincode::serde::encode_to_vec(state, encoding()).map_err(|error| error.to_string())
}

pub fn unpack_state<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    match bincode::serde::decode_from_slice(bytes, encoding()).map_err(|error| error.to_string())? {
        (state, used) if used == bytes.len() => Ok(state),
        _ => Err("more was saved than it now has".into()),
    }
}

pub fn hash(record: &impl Serialize) -> u64 {
    let mut hasher = BufWriter::new(Xxh3::new());
    bincode::serde::encode_into_std_write(record, &mut hasher, encoding()).expect("records are plain data");
    hasher.flush().expect("a hasher takes any bytes");
    hasher.get_ref().digest()
}

pub fn preamble() -> Vec<u8> {
    [&MAGIC[..], &FORMAT.to_le_bytes()].concat()
}

pub fn chunk(position: usize, record: &impl Serialize) -> Vec<u8> {
    frame(position, &encode(record))
}

pub fn short_chunk(position: usize, record: &impl Serialize) -> Vec<u8> {
    frame(position, &bincode::serde::encode_to_vec(record, short_encoding()).expect("records are plain data"))
}

fn frame(position: usize, unpacked: &[u8]) -> Vec<u8> {
    let packed = lz4_flex::block::compress(unpacked);
    let lengths = [packed.len(), unpacked.len()].map(|length| (length as u32).to_le_bytes());
    [lengths.as_flattened(), &xxh3_64_with_seed(&packed, position as u64).to_le_bytes(), &packed].concat()
}

/// One that has passed its checksum.
pub struct Chunk<'a> {
    packed: &'a [u8],
    /// When unpacked.
    pub length: usize,
}

impl Chunk<'_> {
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, &'static str> {
        self.decode_in(encoding())
    }

    pub fn decode_short<T: DeserializeOwned>(&self) -> Result<T, &'static str> {
        self.decode_in(short_encoding())
    }

    fn decode_in<T: DeserializeOwned>(&self, encoding: impl Config) -> Result<T, &'static str> {
        let unpacked = lz4_flex::block::decompress(self.packed, self.length).ok();
        let unpacked = unpacked.filter(|bytes| bytes.len() == self.length).ok_or(WRONG_LENGTH)?;
        match bincode::serde::decode_from_slice(&unpacked, encoding) {
            Ok((record, used)) if used == self.length => Ok(record),
            _ => Err("cannot be decoded"),
        }
    }
}

pub struct ChunkReader<'a> {
    rest: &'a [u8],
    pub format: u32,
    position: u64,
}

impl<'a> ChunkReader<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, SnapshotError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(SnapshotError::NotASnapshot)?;
        let mut reader = Self { rest, format: FORMAT, position: 0 };
        match reader.bytes().map(u32::from_le_bytes) {
            Some(format @ 1..=FORMAT) => Ok(Self { format, ..reader }),
            Some(other) => Err(SnapshotError::Format(other)),
            None => Err(SnapshotError::Damaged("it ends in the header".into())),
        }
    }

    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.rest.split_off(..N)?.try_into().ok()
    }

    fn frame(&mut self) -> Option<(usize, u64, &'a [u8])> {
        let [stored, unpacked] = [self.bytes()?, self.bytes()?].map(|length| u32::from_le_bytes(length) as usize);
        Some((unpacked, u64::from_le_bytes(self.bytes()?), self.rest.split_off(..stored)?))
    }

    /// The error says what is wrong with it.
    pub fn chunk(&mut self) -> Result<Chunk<'a>, &'static str> {
        let (length, checksum, packed) = self.frame().ok_or("is cut short")?;
        if xxh3_64_with_seed(packed, self.position) != checksum {
            return Err("fails its checksum");
        }
        self.position += 1;
        (length <= packed.len() * PACKING_MAX).then_some(Chunk { packed, length }).ok_or(WRONG_LENGTH)
    }

    pub fn record<T: DeserializeOwned>(&mut self, what: &str) -> Result<T, SnapshotError> {
        self.chunk().and_then(|chunk| chunk.decode()).map_err(|how| SnapshotError::Damaged(format!("{what} {how}")))
    }

    pub fn close(self) -> Result<(), SnapshotError> {
        match self.rest.len() {
            0 => Ok(()),
            extra => Err(SnapshotError::Damaged(format!("{extra} bytes follow its last shard"))),
        }
    }
}
