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
const FRAME_BYTES: usize = 16;
const CHUNK_BYTES_MAX: usize = 1 << 31;
/// LZ4 cannot pack better than this, so a larger claim is a lie that must not be allocated for.
const PACKING_MAX: usize = 256;
pub const UNDECODABLE: &str = "cannot be decoded";
const WRONG_LENGTH: &str = "has the wrong length";

/// The legacy encoding is the one that bincode's successors read. Without a limit a bad length aborts the process.
fn encoding() -> impl Config {
    bincode::config::legacy().with_limit::<CHUNK_BYTES_MAX>()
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
    let mut bytes = Vec::new();
    add_packed(&mut bytes, position, &encode(record));
    bytes
}

pub fn add_packed(bytes: &mut Vec<u8>, position: usize, unpacked: &[u8]) {
    add_chunk(bytes, position, unpacked.len(), &[&lz4_flex::block::compress(unpacked)]);
}

/// For what would not pack. Its block is a single run of literals, whose length LZ4 spells as a sum.
pub fn add_verbatim(bytes: &mut Vec<u8>, position: usize, unpacked: &[u8]) {
    let mut length = vec![(unpacked.len().min(15) as u8) << 4];
    if let Some(more) = unpacked.len().checked_sub(15) {
        length.extend(std::iter::repeat_n(u8::MAX, more / 255).chain([(more % 255) as u8]));
    }
    add_chunk(bytes, position, unpacked.len(), &[&length, unpacked]);
}

fn add_chunk(bytes: &mut Vec<u8>, position: usize, unpacked_length: usize, block: &[&[u8]]) {
    let (stored_length, mut checksum) = (block.iter().map(|part| part.len()).sum(), Xxh3::with_seed(position as u64));
    block.iter().for_each(|part| checksum.update(part));
    bytes.reserve_exact(FRAME_BYTES + stored_length);
    bytes.extend([stored_length, unpacked_length].map(|length| (length as u32).to_le_bytes()).as_flattened());
    bytes.extend(checksum.digest().to_le_bytes());
    block.iter().for_each(|part| bytes.extend_from_slice(part));
}

/// One that has passed its checksum.
pub struct Chunk<'a> {
    packed: &'a [u8],
    /// When unpacked.
    pub length: usize,
}

impl Chunk<'_> {
    /// `room` is made larger if need be, and can be used again.
    pub fn unpack<'r>(&self, room: &'r mut Vec<u8>) -> Result<&'r [u8], &'static str> {
        room.resize(room.len().max(self.length), 0);
        let unpacked = &mut room[..self.length];
        let length = lz4_flex::block::decompress_into(self.packed, unpacked).ok();
        (length == Some(self.length)).then_some(&*unpacked).ok_or(WRONG_LENGTH)
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, &'static str> {
        match bincode::serde::decode_from_slice(self.unpack(&mut Vec::new())?, encoding()) {
            Ok((record, used)) if used == self.length => Ok(record),
            _ => Err(UNDECODABLE),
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
        (length <= packed.len().saturating_mul(PACKING_MAX)).then_some(Chunk { packed, length }).ok_or(WRONG_LENGTH)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verbatim_chunk_of_any_length_is_read_like_a_packed_one() {
        for unpacked in (0..600).map(|length| (0..length).map(|nth| nth as u8).collect::<Vec<_>>()) {
            let mut bytes = preamble();
            add_verbatim(&mut bytes, 0, &unpacked);
            assert_eq!(
                ChunkReader::open(&bytes).unwrap().chunk().unwrap().unpack(&mut vec![9; 300]),
                Ok(&unpacked[..])
            );
        }
    }

    #[test]
    fn a_chunk_is_read_though_the_most_that_it_could_unpack_to_is_beyond_32_bits() {
        let (mut bytes, unpacked) = (preamble(), vec![7; 1 << 24]);
        add_verbatim(&mut bytes, 0, &unpacked);
        assert_eq!(ChunkReader::open(&bytes).unwrap().chunk().map(|chunk| chunk.length), Ok(unpacked.len()));
    }
}
