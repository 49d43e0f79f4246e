//! The bulletin, and the letters under way.

use super::{Id, PlaceRecord, RumourRecord, Stocks, Value, Word};

records! {
    /// A settlement is given by its outermost area.
    pub struct BulletinRecord<N = Vec<NoticeRecord>> {
        pub notices: N,
        pub away: Vec<(Id, Option<Id>)>,
        pub dormant_since: Vec<(Id, i64)>,
    }

    pub struct NoticeRecord {
        pub id: Id,
        pub kind: Word,
        pub place: PlaceRecord,
        pub holders: Vec<Id>,
        /// Each with the time at which it had that value.
        pub props: Vec<(Word, Value, i64)>,
        pub stocks: Stocks,
        pub rumours: Vec<RumourRecord>,
    }

    #[derive(Default)]
    pub struct OutgoingRecord {
        pub letters: Vec<LetterRecord>,
        pub removed: Vec<Id>,
        pub notices: Vec<NoticeRecord>,
    }

    pub struct LetterRecord {
        pub sent: i64,
        pub owner: Id,
        pub prop: Word,
        pub value: Value,
        pub adds: bool,
    }
}
