//! Format 1, as the first release wrote it, and the migration from it. Its layout never changes: before changing a
//! record that is used here, copy it to here.
//!
//! Its minds' watches and bit filters are dropped, so each actor looks at its goals afresh. Its steps were counted
//! in the order of [`loci_rules::Position::all`].

use std::collections::HashMap;

use loci_rules::{Activity, Rulebook};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::records::*;

#[derive(Deserialize)]
pub struct OldHeader {
    engine_version: String,
    content_hash: u64,
    seed: u64,
    time: i64,
    membrane: MembraneRecord,
    #[serde(deserialize_with = "plots_of_one_instance")]
    plots: Vec<PlotRecord>,
}

#[derive(Deserialize)]
struct OldPlot {
    name: String,
    tokens: Vec<(String, u32)>,
    parts: Vec<PartRecord>,
    transitions: Vec<OldTransition>,
    pins: Vec<Id>,
    failure: Option<String>,
    doom: Option<String>,
}

type OldTransition = (String, Option<i64>, Option<String>, Vec<OldCue>, Option<GatheringRecord>, u64, Option<i64>);
type OldCue = (i64, i64, Option<Id>, Option<Id>, Vec<(String, Option<Id>)>);

impl From<OldPlot> for PlotRecord {
    fn from(OldPlot { name, tokens, parts, transitions, pins, failure, doom }: OldPlot) -> Self {
        let value = |(name, thing)| NamedValueRecord { name, sort: 3, value: Value::Thing(thing) };
        let cue = |(due, emitted, area, actor, values): OldCue| CueRecord {
            due,
            emitted,
            area,
            actor,
            values: values.into_iter().map(value).collect(),
        };
        let transition = |(name, enabled, on, cues, gathering, firings, last_fired): OldTransition| TransitionRecord {
            name,
            enabled,
            on,
            cues: cues.into_iter().map(cue).collect(),
            gathering,
            firings,
            last_fired,
            not_before: None,
        };
        let transitions = transitions.into_iter().map(transition).collect();
        let only = ProgressRecord {
            is_matched: true,
            tokens,
            parts,
            transitions,
            pins,
            failure,
            doom,
            ..ProgressRecord::default()
        };
        Self { name, instances: vec![only], endings: EndingsRecord::default() }
    }
}

#[derive(Deserialize)]
pub struct OldGazetteer {
    designs: Vec<Vec<NativeRecord>>,
    settlements: Vec<(u32, String, u32)>,
}

#[derive(Deserialize)]
pub enum OldChunk {
    Played(Box<OldShard>),
    Untouched(OldUntouched),
}

#[derive(Deserialize)]
pub struct OldUntouched {
    shelves: Vec<(u32, Word)>,
    stocks: Vec<u64>,
    ledger: Vec<[u64; 3]>,
    departures: u64,
    deliveries: Vec<ShipmentRecord>,
}

#[derive(Deserialize)]
pub struct OldShard {
    present: OldParty,
    away: Vec<u32>,
    inbox: Vec<(Id, i64, i64, u64, Point, Point, OldParty)>,
    claims: Vec<ClaimRecord>,
    ledger: Vec<[u64; 3]>,
    tallies: Vec<(Word, Word, [u64; 4])>,
    decisions: u64,
    departures: u64,
    specialists: SpecialistsRecord,
    companies: Vec<CompanyRecord>,
    companies_formed: u32,
    rest: RestRecord,
    spawned: u32,
    sights: Vec<(Id, Vec<Id>)>,
    diary: DiaryRecord,
}

type OldParty = (Vec<ThingRecord>, Vec<OldActor>);
type OldActor =
    (Id, i64, Option<i64>, Option<OldCursor>, [i8; 2], OldMind, Option<OldControl>, Option<Box<PastRecord>>);
type OldCursor = (Vec<(ActRecord, i64, u16, bool)>, u32, bool, i64, Point, bool);
type OldControl = (Option<i64>, Option<i64>, u32, Option<(u32, i64)>);
type OldGoal = (Word, OriginRecord, u16, i64, u64, u8, u8);

#[derive(Deserialize)]
struct OldMind {
    #[serde(deserialize_with = "notes_from_columns")]
    notes: Vec<NoteRecord>,
    searched: Vec<(Point, i64)>,
    goals: Vec<OldGoal>,
    troubles: Vec<TroubleRecord>,
    setbacks: Vec<SetbackRecord>,
    _watches: Vec<(Id, KeyRecord, WatcherRecord)>,
    roles: Vec<HeldRecord>,
    _review: (i64, u64),
    root: GoalPosition,
    frames: Vec<OldFrame>,
    closing: Vec<OldFrame>,
    attempts: u32,
    expected: Vec<Word>,
    lures: Vec<Point>,
    instances: u32,
    urgency: f64,
}

#[derive(Deserialize)]
struct OldFrame {
    goal: Word,
    means: MeansRecord,
    cast: Vec<Option<Id>>,
    step: u16,
    round: u32,
    instance: u32,
    round_began: i64,
    acted: bool,
    stumbles: u8,
    fumbles: u32,
    wait_ends: Option<i64>,
    signal: SignalRecord,
    company: Option<u32>,
    luck: Option<u64>,
    ended: Option<OutcomeRecord>,
}

fn plots_of_one_instance<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<PlotRecord>, D::Error> {
    Ok(Vec::<OldPlot>::deserialize(source)?.into_iter().map(PlotRecord::from).collect())
}

fn notes_from_columns<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<NoteRecord>, D::Error> {
    let (facts, values, times): (Vec<(Id, KeyRecord)>, Vec<Value>, Vec<i64>) =
        Option::deserialize(source)?.unwrap_or_default();
    if facts.len() != values.len() || facts.len() != times.len() {
        return Err(D::Error::custom("the columns differ in length"));
    }
    let rows = facts.into_iter().zip(values).zip(times);
    Ok(rows.map(|(((thing, key), value), seen)| (thing, key, value, seen)).collect())
}

impl From<OldHeader> for Header {
    fn from(OldHeader { engine_version, content_hash, seed, time, membrane, plots }: OldHeader) -> Self {
        Self { engine_version, content_hash, seed, time, membrane, plots, bulletin: None, given_names: Vec::new() }
    }
}

impl From<OldGazetteer> for Gazetteer {
    fn from(OldGazetteer { designs, settlements }: OldGazetteer) -> Self {
        let settlement = |(design, prefix, spawned)| SettlementRecord { design, prefix, spawned, labels: Vec::new() };
        Self { designs, settlements: settlements.into_iter().map(settlement).collect() }
    }
}

pub struct Migration<'a> {
    /// For each saved activity, one that is written alike. With none, what is under way in it cannot go on anyway.
    activities: Vec<Option<&'a Activity>>,
}

impl<'a> Migration<'a> {
    pub fn new(glossary: &Glossary, rules: &'a Rulebook) -> Self {
        let alike: HashMap<_, _> = rules.activities.iter().map(|activity| (activity.fingerprint, activity)).collect();
        Self { activities: glossary.activities.iter().map(|(_, print)| alike.get(print).copied()).collect() }
    }

    pub fn chunk(&self, old: OldChunk) -> ShardChunk {
        let old = match old {
            OldChunk::Played(old) => *old,
            OldChunk::Untouched(OldUntouched { shelves, stocks, ledger, departures, deliveries }) => {
                let emitted = Vec::new();
                return ShardChunk::Untouched(UntouchedRecord {
                    shelves,
                    stocks,
                    ledger,
                    departures,
                    deliveries,
                    emitted,
                });
            }
        };
        let traveller = |(id, departed, arrives, sequence, from, to, party)| TravellerRecord {
            id,
            departed,
            arrives,
            sequence,
            from,
            to,
            party: self.party(party),
        };
        ShardChunk::Played(Box::new(ShardRecord {
            present: self.party(old.present),
            inbox: old.inbox.into_iter().map(traveller).collect(),
            away: old.away,
            claims: old.claims,
            ledger: old.ledger,
            tallies: old.tallies,
            decisions: old.decisions,
            departures: old.departures,
            specialists: old.specialists,
            companies: old.companies,
            companies_formed: old.companies_formed,
            rest: old.rest,
            spawned: old.spawned,
            sights: old.sights,
            diary: old.diary,
            ..ShardRecord::default()
        }))
    }

    fn party(&self, (things, actors): OldParty) -> PartyRecord {
        let actor = |(id, alarm, asleep, cursor, facing, mind, control, past): OldActor| {
            let in_hand = mind.closing.first().or(mind.frames.last());
            let op = |(act, takes, step, completes)| OpRecord {
                act,
                takes,
                position: self.position(step, in_hand),
                completes,
            };
            let cursor = cursor.map(|(ops, next, begun, since, origin, recheck)| CursorRecord {
                ops: ops.into_iter().map(op).collect(),
                next,
                begun,
                since,
                origin,
                recheck,
                pace: None,
            });
            let control = control.map(|(patience, suspended, tickets, open)| ControlRecord {
                patience,
                suspended,
                tickets,
                open,
                bound_for: None,
            });
            ActorRecord { id, alarm, asleep, cursor, facing, mind: self.mind(mind), control, past }
        };
        PartyRecord { things, actors: actors.into_iter().map(actor).collect() }
    }

    fn mind(&self, old: OldMind) -> MindRecord {
        let goal = |(goal, origin, flags, _, _, opening, upsets): OldGoal| {
            // Bit 3 said that the goal was looked at in every thought.
            GoalRecord { goal, origin, flags: (flags & 0b111 | flags >> 4 << 3) as u8, opening, upsets }
        };
        let frame = |old: OldFrame| FrameRecord {
            position: self.position(old.step, Some(&old)),
            goal: old.goal,
            means: old.means,
            cast: old.cast,
            round: old.round,
            instance: old.instance,
            round_began: old.round_began,
            acted: old.acted,
            stumbles: old.stumbles,
            fumbles: old.fumbles,
            wait_ends: old.wait_ends,
            signal: old.signal,
            company: old.company,
            luck: old.luck,
            ended: old.ended,
        };
        MindRecord {
            goals: old.goals.into_iter().map(goal).collect(),
            frames: old.frames.into_iter().map(frame).collect(),
            closing: old.closing.into_iter().map(frame).collect(),
            notes: old.notes,
            searched: old.searched,
            troubles: old.troubles,
            setbacks: old.setbacks,
            roles: old.roles,
            root: old.root,
            attempts: old.attempts,
            expected: old.expected,
            lures: old.lures,
            instances: old.instances,
            urgency: old.urgency,
            ..MindRecord::default()
        }
    }

    fn position(&self, step: u16, frame: Option<&OldFrame>) -> PositionRecord {
        let activity = frame.and_then(|frame| match frame.means {
            MeansRecord::Activity(word) => *self.activities.get(word as usize)?,
            MeansRecord::OwnStep | MeansRecord::Errand => None,
        });
        PositionRecord::of(step, activity, frame.is_some_and(|frame| frame.ended.is_some()))
    }
}
