//! An actor: its body's plan, and the host's hold on it.

use super::{Id, KeyRecord, MindRecord, PastRecord, Point, PositionRecord, Word};

records! {
    pub struct ActorRecord {
        pub id: Id,
        pub alarm: i64,
        pub asleep: Option<i64>,
        pub cursor: Option<CursorRecord>,
        pub facing: [i8; 2],
        pub mind: MindRecord,
        pub control: Option<ControlRecord>,
        pub past: Option<Box<PastRecord>>,
    }

    pub struct ControlRecord {
        pub patience: Option<i64>,
        pub suspended: Option<i64>,
        pub tickets: u32,
        /// How many operations the open ticket stands for, and when it expires.
        pub open: Option<(u32, i64)>,
        /// Where a player is making for by itself.
        pub bound_for: Option<Id>,
    }

    pub struct CursorRecord {
        pub ops: Vec<OpRecord>,
        pub next: u32,
        pub begun: bool,
        pub since: i64,
        pub origin: Point,
        pub recheck: bool,
        /// The kind at whose speed the walk in hand goes, if that is not the actor's own.
        pub pace: Option<Word>,
    }

    pub struct OpRecord { pub act: ActRecord, pub takes: i64, pub position: PositionRecord, pub completes: bool }

    pub enum ActRecord {
        Walk { toward: Point, stop: Point },
        Gate(Id),
        /// `nth` tells apart several paths between the same two points.
        Path { from: Point, to: Point, nth: u32 },
        Do { interaction: Word, cast: Vec<Option<Id>> },
        LookAround,
        LookAbout,
        LookAt { thing: Id, key: KeyRecord },
    }
}
