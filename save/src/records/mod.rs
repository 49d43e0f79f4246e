//! All that a snapshot holds. Changing any of these changes the format: write it into `docs/snapshot-format.md`, and
//! see that `format_1` still reads what it did. It shares the records that have not changed since.
//!
//! A [`Word`] is a position in one of the glossary's lists, and an [`Id`] one in a shard's list of names.
//! Times are milliseconds since the world's start.

pub type Word = u32;
pub type Stocks = Vec<(Word, u64)>;
macro_rules! records {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}

mod actors;
pub mod columns;
mod minds;
mod news;
mod pasts;
mod plots;
mod shards;
mod stream;
mod things;
mod world;

pub use actors::*;
pub use minds::*;
pub use news::*;
pub use pasts::*;
pub use plots::*;
pub use shards::*;
pub use stream::Stream;
pub use things::*;
pub use world::*;

records! {
    #[derive(Copy, PartialEq, Eq, Hash)]
    pub struct Id { pub shard: u32, pub native: u32 }

    /// A tile on an area's map, or a place without tiles.
    #[derive(Copy, PartialEq)]
    pub struct Point { pub area: Id, pub tile: Option<[u32; 2]> }

    #[derive(Copy, PartialEq)]
    pub enum PlaceRecord { At(Point), In(Id), Unknown, Gone }

    /// `Declared` is never saved. It stands in for a prop that was left out.
    #[derive(Copy)]
    pub enum Value { Number(f64), Text(Word), Thing(Option<Id>), Amount(u64), Place(PlaceRecord), Declared }

    #[derive(Copy)]
    pub enum KeyRecord { Place, Prop(Word), Stock(Word) }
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
