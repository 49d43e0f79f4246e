//! The saved records, with those in `news_records`, `past_records` and `plot_records`, and `Content`. Changing any of them changes the
//! format.
//!
//! A `Word` is a position in one of the glossary's lists, and an [`Id`] one in a shard's list of names.
//! Times are milliseconds since the world's start.
//!
//! Format 1 must go on opening, so no field that it has may be removed, moved or given another type. To add to a record:
//!
//! - mark a new field, of any struct, `#[serde(deserialize_with = "since_2")]`. A snapshot of format 1 gives it its
//!   `Default`, which must mean what the first release did without it;
//! - put a new case of an enum last;
//! - write either into `docs/snapshot-format.md`, ending the line with the comment `# since 2`.

use serde::{Deserialize, Serialize};

use super::container::since_2;
use super::news_records::{BulletinRecord, OutgoingRecord};
use super::past_records::{PastRecord, StayRecord};
use super::plot_records::PlotRecord;

pub type Word = u32;
pub type Stocks = Vec<(Word, u64)>;
/// A fact, its value, and when that was seen.
pub type NoteRecord = (Id, KeyRecord, Value, i64);
/// A position among the goals of the same mind.
pub type GoalPosition = u16;

macro_rules! records {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Serialize, Deserialize)]
        $item
    )*};
}

records! {
    pub struct Header {
        pub engine_version: String,
        pub content_hash: u64,
        pub seed: u64,
        pub time: i64,
        pub membrane: MembraneRecord,
        pub plots: Vec<PlotRecord>,
        #[serde(deserialize_with = "since_2")]
        pub bulletin: Option<BulletinRecord>,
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

    /// How far a settlement has sunk below the membrane.
    #[derive(Default)]
    pub struct RestRecord {
        /// Each with its last place and its goods.
        pub folded: Vec<(Id, Point, Stocks)>,
        pub kept: Vec<Id>,
        pub fold_at: i64,
        /// When it fell dormant, and when the present day began.
        pub slumber: Option<(i64, i64)>,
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
        /// The area that each of its first spawned things is named after, and its number, if a patch made that needed.
        #[serde(deserialize_with = "since_2")]
        pub labels: Vec<(Id, u32)>,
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

    pub enum ShardChunk { Played(Box<ShardRecord>), Untouched(UntouchedRecord) }

    /// A settlement that falls dormant at the world's start, and in which nothing but goods has moved since.
    pub struct UntouchedRecord {
        /// The natives and goods that may not be as declared, and in step with them, the amounts.
        pub shelves: Vec<(u32, Word)>,
        pub stocks: Vec<u64>,
        pub ledger: Vec<[u64; 3]>,
        pub departures: u64,
        pub deliveries: Vec<ShipmentRecord>,
    }

    #[derive(Default)]
    pub struct ShardRecord {
        pub present: PartyRecord,
        /// The natives that are elsewhere or folded. Any other that has no record is as the world declares it.
        pub away: Vec<u32>,
        pub inbox: Vec<TravellerRecord>,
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
        pub diary: Vec<StayRecord>,
        /// Each lookout, and the area whose map it watches.
        #[serde(deserialize_with = "since_2")]
        pub lookouts: Vec<(Id, Id)>,
        /// How often each event has been emitted here.
        #[serde(deserialize_with = "since_2")]
        pub emitted: Vec<(Word, u64)>,
        #[serde(deserialize_with = "since_2")]
        pub outgoing: OutgoingRecord,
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

    #[derive(Default)]
    pub struct PartyRecord { pub things: Vec<ThingRecord>, pub actors: Vec<ActorRecord> }

    pub struct TravellerRecord {
        pub id: Id,
        pub departed: i64,
        pub arrives: i64,
        pub sequence: u64,
        pub from: Point,
        pub to: Point,
        pub party: PartyRecord,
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

    pub struct PropRecord {
        pub prop: Word,
        pub value: Value,
        /// For one that drifts: when `value` was written.
        pub since: Option<i64>,
        /// Whether it may differ from how it began.
        pub written: bool,
        /// What it has drifted to, which is worked out for a patch.
        #[serde(skip)]
        pub present: Option<f64>,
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

    pub struct ActorRecord {
        pub id: Id,
        pub alarm: i64,
        pub asleep: Option<i64>,
        pub cursor: Option<CursorRecord>,
        pub facing: [i8; 2],
        pub mind: MindRecord,
        pub reins: Option<ReinsRecord>,
        pub past: Option<Box<PastRecord>>,
    }

    pub struct ReinsRecord {
        pub patience: Option<i64>,
        pub suspended: Option<i64>,
        pub tickets: u32,
        /// How many operations the open ticket stands for, and when it expires.
        pub open: Option<(u32, i64)>,
    }

    pub struct CursorRecord {
        pub ops: Vec<OpRecord>,
        pub next: u32,
        pub begun: bool,
        pub since: i64,
        pub origin: Point,
        pub recheck: bool,
    }

    pub struct OpRecord { pub act: ActRecord, pub takes: i64, pub step: u16, pub completes: bool }

    pub enum ActRecord {
        Walk { toward: Point, stop: Point },
        Gate(Id),
        /// `nth` tells apart several paths between the same two points.
        Path { from: Point, to: Point, nth: u32 },
        Do { interaction: Word, cast: Vec<Option<Id>> },
        LookAround,
        LookAbout,
        LookAt(Id, KeyRecord),
    }

    #[derive(Default)]
    pub struct MindRecord {
        #[serde(with = "super::columns")]
        pub notes: Vec<NoteRecord>,
        pub searched: Vec<(Point, i64)>,
        pub goals: Vec<GoalRecord>,
        /// The goals in trouble, in the order in which they got there.
        pub troubles: Vec<TroubleRecord>,
        pub setbacks: Vec<SetbackRecord>,
        pub watches: Vec<(Id, KeyRecord, WatcherRecord)>,
        pub roles: Vec<HeldRecord>,
        pub review_at: i64,
        pub touched: u64,
        pub root: GoalPosition,
        pub frames: Vec<FrameRecord>,
        pub closing: Vec<FrameRecord>,
        pub attempts: u32,
        pub expected: Vec<Word>,
        pub lures: Vec<Point>,
        pub instances: u32,
        pub urgency: f64,
        #[serde(deserialize_with = "since_2")]
        pub efforts: Vec<EffortRecord>,
    }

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

    pub struct GoalRecord {
        pub goal: Word,
        pub origin: OriginRecord,
        /// From the lowest bit: posted, tripped, overruled, restless, active, fulfilled, blocked, fresh, progressed.
        pub flags: u16,
        pub due: i64,
        pub own_reads: u64,
        pub opening: u8,
        pub upsets: u8,
    }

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

    pub struct FrameRecord {
        pub goal: Word,
        pub means: MeansRecord,
        pub cast: Vec<Option<Id>>,
        pub step: u16,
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

    #[derive(Copy)]
    pub enum SignalRecord { None, Asked, Granted, Denied, Ousted(Word) }

    #[derive(Copy)]
    pub enum OutcomeRecord { Done, Failed, Interrupted }
}
