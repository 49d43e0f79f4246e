//! Things, with their props, goods and claims.

use super::{ActorRecord, Id, PlaceRecord, Point, Stocks, Stream, Value, Word};
use crate::lanes::{Decode, Decoder, Encode, Encoder};

/// A party as it is written.
pub type PartyStream<'a> = PartyRecord<Stream<'a, ThingRecord>, Stream<'a, ActorRecord>>;

records! {
    #[derive(Default)]
    pub struct PartyRecord<T = Vec<ThingRecord>, A = Vec<ActorRecord>> { pub things: T, pub actors: A }

    pub struct TravellerRecord<P = PartyRecord> {
        pub id: Id,
        pub departed: i64,
        pub arrives: i64,
        pub sequence: u64,
        pub from: Point,
        pub to: Point,
        pub party: P,
    }

    pub struct ThingRecord {
        pub id: Id,
        /// What it has become, if anything.
        pub kind: Option<Word>,
        pub place: PlaceRecord,
        /// One that is left out has its first value, and so have the goods unless it has `traded`.
        pub props: Vec<PropRecord>,
        pub stocks: Stocks,
        /// Whether its place, and whether its goods, may differ from how it began.
        pub moved: bool,
        pub traded: bool,
    }

    pub enum ReserveRecord { Goods(Word), Room(Word), Whole, Slot }

    pub struct ClaimRecord {
        pub actor: Id,
        pub thing: Id,
        pub what: ReserveRecord,
        pub amount: u64,
        pub term: TermRecord,
    }

    #[derive(Copy)]
    pub enum TermRecord { Op(u32), Activity, Role(Word) }
}

impl ThingRecord {
    /// With no props, which are then as the world declares them.
    pub fn bare(id: Id, place: PlaceRecord, stocks: Stocks) -> Self {
        Self { id, kind: None, place, props: Vec::new(), stocks, moved: true, traded: true }
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct PropRecord {
    pub prop: Word,
    pub value: Value,
    /// For one that drifts: when `value` was written.
    pub since: Option<i64>,
    /// Whether it may differ from how it began.
    pub written: bool,
    /// What it has drifted to, which is worked out for a patch and never saved.
    #[serde(skip)]
    pub present: Option<f64>,
}

impl Encode for PropRecord {
    #[inline(always)]
    fn encode(&self, out: &mut Encoder) {
        self.prop.encode(out);
        self.value.encode(out);
        self.since.encode(out);
        self.written.encode(out);
    }
}

impl Decode for PropRecord {
    #[inline(always)]
    fn decode(input: &mut Decoder) -> Self {
        let (prop, value, since, written) = Decode::decode(input);
        Self { prop, value, since, written, present: None }
    }
}
