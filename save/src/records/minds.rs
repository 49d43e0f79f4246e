//! A mind: its beliefs, goals and roles, and its activities with their progress. All is in the world's own terms.

use loci_rules::{Activity, Position};

use super::{Id, KeyRecord, Point, Value, Word};

/// A fact, its value, and when that was seen.
pub type NoteRecord = (Id, KeyRecord, Value, i64);

/// A position among the goals of the same mind.
pub type GoalPosition = u16;

records! {
    #[derive(Default)]
    pub struct MindRecord {
        pub notes: Vec<NoteRecord>,
        pub searched: Vec<(Point, i64)>,
        /// What things had become in the settlements that it has left.
        pub kinds: Vec<(Id, Word)>,
        pub goals: Vec<GoalRecord>,
        /// The goals in trouble, in the order in which they got there.
        pub troubles: Vec<TroubleRecord>,
        pub setbacks: Vec<SetbackRecord>,
        pub efforts: Vec<EffortRecord>,
        pub roles: Vec<HeldRecord>,
        pub root: GoalPosition,
        pub frames: Vec<FrameRecord>,
        pub closing: Vec<FrameRecord>,
        pub attempts: u32,
        pub expected: Vec<Word>,
        pub lures: Vec<Point>,
        pub instances: u32,
        pub urgency: f64,
        /// With none, the actor looks at all its goals afresh, and loses nothing else.
        pub attention: Option<AttentionRecord>,
    }

    /// What will next make an actor think. Only resuming to the very same history needs it.
    pub struct AttentionRecord {
        pub review_at: i64,
        /// What has changed of the actor itself since it last looked.
        pub changed: Vec<KeyRecord>,
        /// For each goal: when it is next looked at, whether that is also at every thought, and how many `reads` it has.
        pub goals: Vec<(i64, bool, u32)>,
        /// What each goal in turn rests on of the actor.
        pub reads: Vec<KeyRecord>,
        pub watches: Vec<(Id, KeyRecord, WatcherRecord)>,
    }

    pub struct GoalRecord {
        pub goal: Word,
        pub origin: OriginRecord,
        /// From the lowest bit: posted, tripped, overruled, active, fulfilled, blocked, fresh, progressed.
        pub flags: u8,
        pub opening: u8,
        pub upsets: u8,
    }

    pub struct FrameRecord {
        pub goal: Word,
        pub means: MeansRecord,
        pub cast: Vec<Option<Id>>,
        pub position: PositionRecord,
        pub round: u32,
        pub instance: u32,
        pub round_began: i64,
        pub acted: bool,
        pub stumbles: u8,
        pub fumbles: u32,
        pub wait_ends: Option<i64>,
        pub signal: SignalRecord,
        pub company: Option<u32>,
        pub luck: Option<u64>,
        pub ended: Option<OutcomeRecord>,
    }

    /// A [`Position`].
    #[derive(Copy)]
    pub enum PositionRecord { GoingToSite, Gathering, At { line: u16, clause: u16 }, Passing, Complete }

    pub struct EffortRecord {
        pub goal: GoalPosition,
        pub marks: Vec<(Id, KeyRecord, [f64; 2])>,
        pub nearest: Option<(Id, u64)>,
        pub undone: u8,
        pub blamed: Option<u8>,
        pub shortfall: f64,
        pub shuns: Vec<(Id, i64, u8)>,
        pub circling_since: Option<i64>,
        pub upset_at: i64,
    }

    #[derive(Copy)]
    pub enum WatcherRecord { Frame, Condition(GoalPosition), Obstacle(GoalPosition) }

    pub struct HeldRecord {
        pub role: Word,
        pub site: Id,
        pub slot: Option<(Id, u32)>,
        pub ticket: u64,
        pub tenure: TenureRecord,
        pub dismissed: bool,
        pub progressed: bool,
    }

    pub enum TenureRecord { Passed(SetbackRecord), Joined { instance: u32, round: u32 }, Recruited }

    #[derive(Copy)]
    pub enum OriginRecord { Own, Posted, Role(Word) }

    pub struct TroubleRecord {
        pub goal: GoalPosition,
        pub why: String,
        pub idle: bool,
        pub announced: bool,
        pub retry_at: i64,
        pub retries: u8,
        pub check_at: i64,
        pub checks: u8,
        pub stuck_for: i64,
        pub counted_to: i64,
        pub barren_windows: u8,
    }

    #[derive(Copy)]
    pub enum MeansRecord { Activity(Word), OwnStep, Errand }

    pub struct SetbackRecord {
        pub under: GoalPosition,
        pub goal: Word,
        pub means: MeansRecord,
        pub cast: Vec<Option<Id>>,
        pub until: i64,
        pub times: u8,
        pub failed: bool,
    }

    #[derive(Copy)]
    pub enum SignalRecord { None, Asked, Granted, Denied, Ousted(Word) }

    #[derive(Copy)]
    pub enum OutcomeRecord { Done, Failed, Interrupted }
}

impl PositionRecord {
    /// That of a compiled step, in an activity or its clean-up.
    pub fn of(step: u16, activity: Option<&Activity>, cleans_up: bool) -> Self {
        match Position::all(activity, cleans_up).nth(step.into()) {
            Some(Position::GoingToSite) => Self::GoingToSite,
            Some(Position::Gathering) => Self::Gathering,
            Some(Position::At { line, clause }) => Self::At { line, clause },
            Some(Position::Passing) => Self::Passing,
            Some(Position::Complete) | None => Self::Complete,
        }
    }

    /// `None` if the activity has no such place.
    pub fn step(self, activity: Option<&Activity>, cleans_up: bool) -> Option<u16> {
        let position = match self {
            Self::GoingToSite => Position::GoingToSite,
            Self::Gathering => Position::Gathering,
            Self::At { line, clause } => Position::At { line, clause },
            Self::Passing => Position::Passing,
            Self::Complete => Position::Complete,
        };
        Position::all(activity, cleans_up).position(|other| other == position).map(|step| step as u16)
    }
}
