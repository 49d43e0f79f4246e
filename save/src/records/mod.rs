//! All that a snapshot holds. Changing any of these changes the format: write it into `docs/snapshot-format.md`, and
//! see that `format_1` still reads what it did. It shares the records that have not changed since.
//!
//! A [`Word`] is a position in one of the glossary's lists, and an [`Id`] one in a shard's list of names.
//! Times are milliseconds since the world's start.

#[macro_use]
mod derive;

mod actors;
mod diary;
mod minds;
mod news;
mod pasts;
mod plots;
mod shards;
mod stream;
mod things;
mod world;

pub use actors::*;
pub use diary::{DiaryRecord, StayRecord};
pub use minds::*;
pub use news::*;
pub use pasts::*;
pub use plots::*;
pub use shards::*;
pub use stream::Stream;
pub use things::*;
pub use world::*;

use crate::lanes::{Decode, Decoder, Encode, Encoder};

pub type Word = u32;
pub type Stocks = Vec<(Word, u64)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Id {
    pub shard: u32,
    pub native: u32,
}

records! {
    /// A tile on an area's map, or a place without tiles.
    #[derive(Copy, PartialEq)]
    pub struct Point { pub area: Id, pub tile: Option<[u32; 2]> }

    /// `Declared` is for a native that has never moved.
    #[derive(Copy, PartialEq)]
    pub enum PlaceRecord { At(Point), In(Id), Unknown, Gone, Declared }

    /// `Declared` is never saved. It stands in for a prop that was left out. `Toward` is one of its ties.
    #[derive(Copy)]
    pub enum Value { Number(f64), Text(Word), Thing(Option<Id>), Amount(u64), Place(PlaceRecord), Toward { other: Id, number: f64 }, Declared }

    #[derive(Copy)]
    pub enum KeyRecord { Place, Prop(Word), Stock(Word) }
}

/// A shard's own go by their number alone, so settlements of one design are written alike.
impl Encode for Id {
    #[inline(always)]
    fn encode(&self, out: &mut Encoder) {
        if self.shard == out.home {
            return out.value(1 + u64::from(self.native));
        }
        self.encode_in_full(out);
    }
}

impl Decode for Id {
    #[inline(always)]
    fn decode(input: &mut Decoder) -> Self {
        match input.value().checked_sub(1) {
            Some(native) => Self { shard: input.home, native: input.narrow(native) },
            None => Self::decode_in_full(input),
        }
    }
}

impl Id {
    #[cold]
    fn encode_in_full(self, out: &mut Encoder) {
        out.value(0);
        (self.shard, self.native).encode(out);
    }

    #[cold]
    fn decode_in_full(input: &mut Decoder) -> Self {
        let (shard, native) = Decode::decode(input);
        Self { shard, native }
    }
}

impl PlaceRecord {
    /// The same place in another settlement of the same design.
    pub fn in_shard(self, shard: u32) -> Self {
        match self {
            Self::At(point) => Self::At(Point { area: Id { shard, ..point.area }, ..point }),
            Self::In(holder) => Self::In(Id { shard, ..holder }),
            nowhere => nowhere,
        }
    }
}
