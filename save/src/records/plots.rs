//! Plots. Places, parts and transitions go by name, so a patch may add and remove them.

use super::{Id, Word};

records! {
    pub struct PlotRecord {
        pub name: String,
        pub tokens: Vec<(String, u32)>,
        pub parts: Vec<PartRecord>,
        pub transitions: Vec<TransitionRecord>,
        pub pins: Vec<Id>,
        pub failure: Option<String>,
        pub doom: Option<String>,
    }

    pub struct PartRecord {
        pub name: String,
        pub members: Vec<MemberRecord>,
        pub is_engaged: bool,
        pub stays_until: Option<i64>,
    }

    pub struct MemberRecord {
        pub thing: Id,
        pub acts: bool,
        pub is_called: bool,
        pub is_shielded: bool,
        pub goals: Vec<Word>,
        pub roles: Vec<(Word, Id)>,
    }

    pub struct TransitionRecord {
        pub name: String,
        pub enabled: Option<i64>,
        /// The name of the `emit` that its cues are.
        pub on: Option<String>,
        pub cues: Vec<CueRecord>,
        pub gathering: Option<GatheringRecord>,
        pub firings: u64,
        pub last_fired: Option<i64>,
    }

    pub struct CueRecord {
        pub due: i64,
        pub emitted: i64,
        pub area: Option<Id>,
        pub actor: Option<Id>,
        pub values: Vec<(String, Option<Id>)>,
    }

    pub struct GatheringRecord {
        pub site: Id,
        pub aim: i64,
        pub deadline: i64,
        pub review_at: i64,
        pub cast: Vec<String>,
        pub fresh: Vec<String>,
    }
}
