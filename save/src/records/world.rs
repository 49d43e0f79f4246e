//! What comes before the shards: the header, the world's files, and its names.

use serde::{Deserialize, Serialize};

use super::{BulletinRecord, Id, PlaceRecord, PlotRecord, Point, Stocks, Word};
use crate::container;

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

records! {
    pub struct Header {
        pub engine_version: String,
        pub content_hash: u64,
        pub seed: u64,
        pub time: i64,
        pub membrane: MembraneRecord,
        pub plots: Vec<PlotRecord>,
        pub bulletin: Option<BulletinRecord>,
        /// The names that the game has given to spawned things.
        pub given_names: Vec<(String, Id)>,
    }

    pub struct MembraneRecord {
        pub detail: DetailRecord,
        pub observers: Vec<ObserverRecord>,
        pub pins: Vec<Id>,
        pub lingering: Vec<Vec<Id>>,
        pub over_budget: Option<u64>,
        /// What the host has blocked: the paths between two areas, or a gate.
        pub barriers: Vec<(Id, Option<Id>)>,
    }

    pub struct ObserverRecord { pub area: Id, pub at: Point, pub radius: u32, pub since: i64 }

    pub enum DetailRecord { Auto, Full, Abstract }

    pub struct Glossary {
        pub goods: Vec<String>,
        /// Each with its type: 0 a truth, 1 a number, 2 a text, 3 a thing.
        pub props: Vec<(String, u8)>,
        pub texts: Vec<String>,
        pub kinds: Vec<String>,
        /// Each kind's props. For one that drifts: by how much an hour, its least and its most.
        pub kind_props: Vec<Vec<(Word, Option<[f64; 3]>)>>,
        pub interactions: Vec<String>,
        pub goals: Vec<String>,
        /// Each with its fingerprint.
        pub activities: Vec<(String, u64)>,
        pub specialists: Vec<String>,
        pub roles: Vec<String>,
        /// The kinds that are players.
        pub players: Vec<Word>,
        /// The table and the old name of each rename that the world had.
        pub renamed: Vec<(String, String)>,
    }

    pub struct Gazetteer { pub designs: Vec<Vec<NativeRecord>>, pub settlements: Vec<SettlementRecord> }

    /// The names of its natives are its prefix, followed by the names in its design.
    pub struct SettlementRecord {
        pub design: u32,
        pub prefix: String,
        pub spawned: u32,
        /// The names of its first spawned things, if a patch made that needed: an area, a first number, and how many.
        pub labels: Vec<(Id, u32, u32)>,
    }

    /// An area or thing as its world declares it, by which a patch can be told from play.
    pub struct NativeRecord {
        pub name: String,
        pub kind: Word,
        /// In the native's own settlement, whichever shard it names.
        pub origin: PlaceRecord,
        pub goods: Stocks,
        pub area: Option<AreaRecord>,
    }

    pub struct AreaRecord { pub size: [u32; 2], pub anchors: Vec<String> }
}
