//! What actors remember.

use super::{Id, PlaceRecord, Point, Word};

records! {
    pub struct PastRecord {
        /// The area, the activity and the beginning of the stay that is under way.
        pub stay: Option<(Id, Option<Word>, i64)>,
        /// Each activity and area, with its hours and its hand.
        pub routines: Vec<(Word, Id, f32, [f32; 2])>,
        pub day: u32,
        pub days: f32,
        /// An area of each settlement.
        pub visits: Vec<(Id, i64)>,
        pub rumours: Vec<RumourRecord>,
    }

    pub struct RumourRecord {
        /// The text that names the event.
        pub notable: Word,
        pub time: i64,
        pub at: Point,
        /// The text that names each part, the thing, and its place.
        pub parts: Vec<(Word, Option<Id>, PlaceRecord)>,
        pub source: Option<Id>,
        pub heard: i64,
        pub area: Id,
        pub hops: u8,
    }
}
