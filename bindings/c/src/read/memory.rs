//! What actors remember, and the notable events that are still known.

use std::ffi::c_char;
use std::time::Duration;

use genius_loci::{Episode, EventKind, Experience, Fact, History, Id, Recall, Recollection, Simulation};

use super::query::id_of;
use crate::border::arguments::{LociId, LociTime, input, known_flags, micros, some_id, span, unused};
use crate::border::buffer::LociBuffer;
use crate::border::reading::Arena;
use crate::border::status::{Failure, LociStatus};
use crate::border::symbol::{LociSymbol, intern, intern_some};
use crate::events::event::LociEvent;
use crate::run::simulation::{LociSimulation, Running, ask};

/// In `LociRecall.flags`: only the notable events that it knows of, which is much quicker.
pub const LOCI_RECALL_NEWS: u32 = 1;

/// What to ask an actor. Each field that is not 0 narrows it.
#[repr(C)]
pub struct LociRecall {
    /// What it did, saw and was told from this time on.
    pub from: LociTime,
    /// And before this time.
    pub to: LociTime,
    /// What took place in this area.
    pub inside: LociId,
    /// What this actor or thing had a part in, and where it was last seen.
    pub about: LociId,
    pub flags: u32,
    pub reserved: [u32; 7],
}

impl LociRecall {
    fn put_to(&self, simulation: &Simulation, actor: LociId) -> Result<Recollection, Failure> {
        unused(&self.reserved, "question")?;
        known_flags(self.flags, LOCI_RECALL_NEWS, "question")?;
        let to = if self.to == 0 { Duration::MAX } else { span(self.to, "question.to")? };
        let question = Recall::all().between(span(self.from, "question.from")?, to);
        let question = some_id(self.inside).into_iter().fold(question, Recall::inside);
        let question = some_id(self.about).into_iter().fold(question, Recall::about);
        let question = if self.flags & LOCI_RECALL_NEWS == 0 { question } else { question.news() };
        let answer = simulation.recall(Id::from_bits(actor), &question);
        answer.map_err(|error| Failure::about(error, simulation, &[actor, self.inside, self.about]))
    }
}

/// Who or what has a part in a notable event or a plot. A part with several has an entry for each.
#[repr(C)]
pub struct LociPart {
    pub thing: LociId,
    pub part: LociSymbol,
    pub reserved: u32,
}

impl LociPart {
    pub(crate) fn new(simulation: &Simulation, part: &str, thing: &str) -> Self {
        Self { thing: id_of(simulation, Some(thing)), part: intern(part), reserved: 0 }
    }
}

/// A notable event, as it happened.
#[repr(C)]
pub struct LociFact {
    pub at: LociTime,
    /// The smallest area that it happened in.
    pub area: LociId,
    /// The `doer`, and those of its `with`.
    pub parts: *const LociPart,
    pub part_count: usize,
    /// Its `says`, filled in.
    pub says: *const c_char,
    /// The name of its `notable` table.
    pub what: LociSymbol,
    pub reserved: [u32; 5],
}

impl LociFact {
    fn new(arena: &mut Arena, simulation: &Simulation, fact: &Fact) -> Self {
        let (parts, part_count) = arena.list(&fact.parts, |_, (part, thing)| LociPart::new(simulation, part, thing));
        Self {
            at: micros(fact.at),
            area: id_of(simulation, Some(&fact.area)),
            parts,
            part_count,
            says: arena.text(&fact.says),
            what: intern(&fact.what),
            reserved: Default::default(),
        }
    }
}

/// How an actor came by an episode. Pass over any that you do not know.
#[repr(u32)]
pub enum LociExperience {
    /// It spent that time there.
    Did = 1,
    /// It was there when a notable event happened.
    Saw = 2,
    /// It was told of one.
    Told = 3,
}

/// Somebody's time in the same room.
#[repr(C)]
pub struct LociMeeting {
    pub actor: LociId,
    pub from: LociTime,
    pub to: LociTime,
}

/// One thing that an actor remembers.
#[repr(C)]
pub struct LociEpisode {
    pub from: LociTime,
    pub to: LociTime,
    /// The smallest area that the actor was in.
    pub area: LociId,
    /// Who else was there, and when.
    pub meetings: *const LociMeeting,
    pub meeting_count: usize,
    /// Who told it, who told them, and so on back to a witness.
    pub told_by: *const LociId,
    pub told_by_count: usize,
    /// What it saw or was told, or null.
    pub fact: *const LociFact,
    /// All of that as a sentence.
    pub text: *const c_char,
    /// A `LociExperience`.
    pub how: u32,
    /// The activity, if it was at one, or the notable event.
    pub what: LociSymbol,
    pub reserved: [u64; 2],
}

impl LociEpisode {
    fn new(arena: &mut Arena, simulation: &Simulation, episode: &Episode) -> Self {
        let id = |name: &String| id_of(simulation, Some(name));
        let (meetings, meeting_count) = arena.list(&episode.with, |_, it| LociMeeting {
            actor: id(&it.actor),
            from: micros(it.from),
            to: micros(it.to),
        });
        let (told_by, told_by_count) = arena.list(&episode.told_by, |_, teller| id(teller));
        Self {
            from: micros(episode.from),
            to: micros(episode.to),
            area: id(&episode.area),
            meetings,
            meeting_count,
            told_by,
            told_by_count,
            fact: arena.list(&episode.fact, |arena, fact| LociFact::new(arena, simulation, fact)).0,
            text: arena.text(&episode.text),
            how: match episode.how {
                Experience::Did => LociExperience::Did as u32,
                Experience::Saw => LociExperience::Saw as u32,
                Experience::Told => LociExperience::Told as u32,
                _ => 0,
            },
            what: intern_some(episode.what.as_deref()),
            reserved: Default::default(),
        }
    }
}

/// Something that an actor does most days.
#[repr(C)]
pub struct LociRoutine {
    pub area: LociId,
    /// How long it takes on an average day of late.
    pub daily: LociTime,
    /// The time of day that it is centred on.
    pub around: LociTime,
    pub text: *const c_char,
    /// The activity.
    pub what: LociSymbol,
    pub reserved: [u32; 3],
}

/// What an actor thinks of another.
#[repr(C)]
pub struct LociOpinion {
    pub of: LociId,
    pub number: f64,
}

/// Where an actor last knew a thing to be.
#[repr(C)]
pub struct LociLastSeen {
    /// The area or the holder. 0 if the actor has lost it, or never knew.
    pub holder: LociId,
    pub at: LociTime,
    pub text: *const c_char,
}

/// A reading of an actor's answer.
#[repr(C)]
pub struct LociRecollection {
    /// Earliest first.
    pub episodes: *const LociEpisode,
    pub episode_count: usize,
    /// What older days have faded into, the longest first.
    pub routines: *const LociRoutine,
    pub routine_count: usize,
    pub opinions: *const LociOpinion,
    pub opinion_count: usize,
    /// For a question `about` a thing, and else null.
    pub last_seen: *const LociLastSeen,
    /// All of it, as sentences in the first person.
    pub text: *const c_char,
    pub reserved: [u64; 4],
}

impl LociRecollection {
    fn new(arena: &mut Arena, simulation: &Simulation, answer: &Recollection) -> Self {
        let (episodes, episode_count) =
            arena.list(&answer.episodes, |arena, it| LociEpisode::new(arena, simulation, it));
        let (routines, routine_count) = arena.list(&answer.routines, |arena, it| LociRoutine {
            area: id_of(simulation, Some(&it.area)),
            daily: micros(it.daily),
            around: micros(it.around),
            text: arena.text(&it.text),
            what: intern(&it.what),
            reserved: Default::default(),
        });
        let (opinions, opinion_count) =
            arena.list(&answer.opinions, |_, (of, &number)| LociOpinion { of: id_of(simulation, Some(of)), number });
        let (last_seen, _) = arena.list(&answer.last_seen, |arena, it| LociLastSeen {
            holder: id_of(simulation, it.holder.as_deref()),
            at: micros(it.at),
            text: arena.text(&it.text),
        });
        let (text, reserved) = (arena.text(&answer.to_string()), Default::default());
        Self { episodes, episode_count, routines, routine_count, opinions, opinion_count, last_seen, text, reserved }
    }
}

/// One event of a history.
#[repr(C)]
pub struct LociAnnal {
    pub fact: LociFact,
    /// How many know of it.
    pub known_by: u64,
    /// Its day, by the world's calendar if there is one.
    pub date: *const c_char,
    /// All of that as a sentence, with given names.
    pub text: *const c_char,
}

/// A reading of the notable events that are still known, earliest first.
#[repr(C)]
pub struct LociHistory {
    pub annals: *const LociAnnal,
    pub annal_count: usize,
}

fn history_of(simulation: &Simulation, id: LociId) -> Result<History, Failure> {
    some_id(id).map_or_else(|| Ok(simulation.history()), |id| simulation.history_of(id).map_err(Failure::no_such_thing))
}

/// What an actor remembers. Asking changes nothing. Free it with `loci_reading_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_recollect(
    sim: *const LociSimulation,
    actor: LociId,
    question: *const LociRecall,
    recollection: *mut *const LociRecollection,
) -> LociStatus {
    unsafe {
        ask(sim, (recollection, "recollection"), |Running { simulation, .. }| {
            let answer = input(question, "question")?.put_to(simulation, actor)?;
            Ok(Arena::hand_out(|arena| LociRecollection::new(arena, simulation, &answer)))
        })
    }
}

/// The same, as `loci recall --json` prints it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_recall(
    sim: *const LociSimulation,
    actor: LociId,
    question: *const LociRecall,
    json: *mut LociBuffer,
) -> LociStatus {
    unsafe {
        ask(sim, (json, "json"), |it| LociBuffer::json(&input(question, "question")?.put_to(&it.simulation, actor)?))
    }
}

/// The history of an area or thing, or for 0 of the whole world. Free it with `loci_reading_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_history(
    sim: *const LociSimulation,
    id: LociId,
    history: *mut *const LociHistory,
) -> LociStatus {
    unsafe {
        ask(sim, (history, "history"), |Running { simulation, .. }| {
            let events = history_of(simulation, id)?.events;
            Ok(Arena::hand_out(|arena| {
                let (annals, annal_count) = arena.list(&events, |arena, it| LociAnnal {
                    fact: LociFact::new(arena, simulation, &it.fact),
                    known_by: it.known_by as u64,
                    date: arena.text(&it.date),
                    text: arena.text(&it.text),
                });
                LociHistory { annals, annal_count }
            }))
        })
    }
}

/// The same, as `loci history --json` prints it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_history_json(
    sim: *const LociSimulation,
    id: LociId,
    json: *mut LociBuffer,
) -> LociStatus {
    unsafe { ask(sim, (json, "json"), |running| LociBuffer::json(&history_of(&running.simulation, id)?)) }
}

/// What was heard, for a `LOCI_TOPIC_HEARD` from the latest drain or skip. Free it with `loci_reading_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_event_fact(
    sim: *const LociSimulation,
    event: *const LociEvent,
    fact: *mut *const LociFact,
) -> LociStatus {
    unsafe {
        ask(sim, (fact, "fact"), |Running { simulation, mailbox, .. }| match &mailbox.whole(event)?.kind {
            EventKind::Heard { fact, .. } => Ok(Arena::hand_out(|arena| LociFact::new(arena, simulation, fact))),
            _ => Err(Failure::bad_argument("`event` is not of LOCI_TOPIC_HEARD")),
        })
    }
}
