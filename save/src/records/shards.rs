//! One settlement.

use super::{
    ClaimRecord, DiaryRecord, Id, KeyRecord, OutgoingRecord, PartyRecord, Point, Stocks, TravellerRecord, Word,
};

records! {
    pub enum ShardChunk<P = PartyRecord> { Played(Box<ShardRecord<P>>), Untouched(UntouchedRecord) }

    /// A settlement that falls dormant at the world's start, and in which nothing but its flows has run since.
    #[derive(Default)]
    pub struct UntouchedRecord {
        /// The natives and goods that may not be as declared, and in step with them, the amounts.
        pub shelves: Vec<(u32, Word)>,
        pub stocks: Vec<u64>,
        pub ledger: Vec<[u64; 3]>,
        pub departures: u64,
        pub deliveries: Vec<ShipmentRecord>,
        pub emitted: Vec<(Word, u64)>,
    }

    #[derive(Default)]
    pub struct ShardRecord<P = PartyRecord> {
        pub present: P,
        /// The natives that are elsewhere or folded. Any other that has no record is as the world declares it.
        pub away: Vec<u32>,
        pub inbox: Vec<TravellerRecord<P>>,
        pub claims: Vec<ClaimRecord>,
        /// For each good: start, made, used.
        pub ledger: Vec<[u64; 3]>,
        /// An activity and a kind of actor: done, failed, interrupted, rounds.
        pub tallies: Vec<(Word, Word, [u64; 4])>,
        pub decisions: u64,
        pub departures: u64,
        pub specialists: SpecialistsRecord,
        pub companies: Vec<CompanyRecord>,
        pub companies_formed: u32,
        pub rest: RestRecord,
        /// How many things have been spawned in it. Their ids follow those of its natives.
        pub spawned: u32,
        /// What the host says that each of these actors sees.
        pub sights: Vec<(Id, Vec<Id>)>,
        /// The stays that have ended here and are still remembered.
        pub diary: DiaryRecord,
        /// Each lookout, and the area whose map it watches.
        pub lookouts: Vec<(Id, Id)>,
        /// How often each event has been emitted here.
        pub emitted: Vec<(Word, u64)>,
        pub outgoing: OutgoingRecord,
        /// Each that has lately left, where for, and when.
        pub trails: Vec<(Id, Point, i64)>,
        /// Each that walks in step, and behind whom.
        pub files: Vec<(Id, Id)>,
    }

    /// How far a settlement has sunk below the membrane.
    #[derive(Default)]
    pub struct RestRecord {
        /// Each with its last place and its goods.
        pub folded: Vec<(Id, Point, Stocks)>,
        pub kept: Vec<Id>,
        pub fold_at: i64,
        /// When it fell dormant, and when the present day began.
        pub dormant: Option<(i64, i64)>,
        pub dormancy_at: i64,
        pub deliveries: Vec<ShipmentRecord>,
    }

    pub struct ShipmentRecord {
        pub arrives: i64,
        /// Any area of the settlement that sent it.
        pub from: Id,
        pub sequence: u64,
        pub good: Word,
        pub amount: i64,
        pub dealer: Option<(Id, i64)>,
    }

    #[derive(Default)]
    pub struct SpecialistsRecord {
        pub instances: Vec<InstanceRecord>,
        pub watches: Vec<(Id, KeyRecord, CheckRecord)>,
        pub timers: Vec<(i64, CheckRecord)>,
        pub tickets: u64,
    }

    pub struct InstanceRecord {
        pub site: Id,
        pub specialist: Word,
        pub open: bool,
        pub wake_at: i64,
        /// The state of one that is written in Rust, or why that could not be saved.
        pub code: Option<Result<Vec<u8>, String>>,
    }

    #[derive(Copy)]
    pub struct CheckRecord { pub site: Id, pub specialist: Word, pub actor: Option<Id> }

    pub struct CompanyRecord {
        pub number: u32,
        pub activity: Word,
        pub site: Id,
        pub members: Vec<Id>,
        pub spare: Option<u32>,
    }
}
