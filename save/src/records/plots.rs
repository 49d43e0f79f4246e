//! Plots. Places, parts, values and transitions go by name, so a patch may add and remove them.

use super::{Id, Value, Word};

records! {
    pub struct PlotRecord {
        pub name: String,
        pub instances: Vec<ProgressRecord>,
        pub endings: EndingsRecord,
    }

    /// One instance. What it leaves out of its lists is as it is in one that has yet to start.
    #[derive(Default)]
    pub struct ProgressRecord {
        pub site: Option<Id>,
        pub serial: u64,
        pub is_matched: bool,
        /// Any area of the settlement in which it casts and listens.
        pub settlement: Option<Id>,
        /// That settlement's shard runs it.
        pub is_local: bool,
        pub leaves_at: Option<i64>,
        pub opened: u64,
        pub tokens: Vec<(String, u32)>,
        pub parts: Vec<PartRecord>,
        pub values: Vec<NamedValueRecord>,
        pub transitions: Vec<TransitionRecord>,
        pub pins: Vec<Id>,
        pub failure: Option<String>,
        pub doom: Option<String>,
    }

    /// What is left of the instances that have ended.
    #[derive(Default)]
    pub struct EndingsRecord {
        pub count: u64,
        pub turned_away: u64,
        pub tokens: Vec<(String, u64)>,
        /// How often each transition fired, and when it last did.
        pub firings: Vec<(String, u64, Option<i64>)>,
        pub failure: Option<(i64, String)>,
    }

    pub struct NamedValueRecord {
        pub name: String,
        /// As in the glossary's props.
        pub sort: u8,
        pub value: Value,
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
        pub not_before: Option<i64>,
    }

    pub struct CueRecord {
        pub due: i64,
        pub emitted: i64,
        pub area: Option<Id>,
        pub actor: Option<Id>,
        pub values: Vec<NamedValueRecord>,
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
