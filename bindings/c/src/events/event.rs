//! Events: typed fields for what a frame needs, and the whole event on request.

use std::collections::VecDeque;

use genius_loci::{Cancellation, Event, EventKind, Outcome, PlotEvent, RoleHeld, Simulation};

use crate::border::arguments::{LociId, LociTime, Room, input, micros};
use crate::border::buffer::LociBuffer;
use crate::border::status::{Failure, LociStatus};
use crate::border::symbol::{LociSymbol, intern_some, spell};
use crate::events::filter::LociTopic;
use crate::read::place::flags;
use crate::read::query::id_of;
use crate::read::thing::LociIntent;
use crate::read::value::LociValue;
use crate::run::simulation::{LociSimulation, Running, ask};

/// How an activity ended.
#[repr(u32)]
pub enum LociOutcome {
    Done = 1,
    Failed = 2,
    Interrupted = 3,
}

/// Why a ticket was cancelled.
#[repr(u32)]
pub enum LociCancellation {
    /// Its actor has dropped the plan.
    ChangedMind = 1,
    /// No answer came in time, and the body has been handed back.
    TimedOut = 2,
    /// The host has cancelled it, or released or suspended the actor.
    ByCommand = 3,
    /// The actor has been removed, or taken out of its settlement.
    Gone = 4,
}

/// In `LociEvent.flags`: the interaction or activity is where nobody is looking.
pub const LOCI_EVENT_ATOMIC: u32 = 1;

/// Something that happened. `LociTopic` says which fields each topic has, and the others are 0.
#[repr(C)]
#[derive(Default)]
pub struct LociEvent {
    pub time: LociTime,
    /// Tells it from the simulation's other events.
    pub serial: u64,
    pub topic: LociTopic,
    pub what: LociSymbol,
    pub actor: LociId,
    pub target: LociId,
    pub ticket: u32,
    pub cause: u32,
    pub intent: LociIntent,
    pub flags: u32,
    pub reserved: [u32; 7],
}

impl LociEvent {
    fn new(simulation: &Simulation, serial: u64, event: &Event) -> Self {
        let of = |topic, actor: Option<&str>, what: Option<&str>, target: Option<&str>| Self {
            time: micros(event.time),
            serial,
            topic,
            what: intern_some(what),
            actor: id_of(simulation, actor),
            target: id_of(simulation, target),
            ..Self::default()
        };
        let deed = |topic, actor: &str, what: &str, target: &str, atomic| Self {
            flags: flags([(LOCI_EVENT_ATOMIC, atomic)]),
            ..of(topic, Some(actor), Some(what), Some(target))
        };
        let role = |topic, actor: &str, held: &RoleHeld| {
            of(topic, Some(actor), Some(&held.role), held.specialist.rsplit_once(':').map(|(site, _)| site))
        };
        let plot = |topic, it: &PlotEvent| of(topic, None, Some(&it.plot), it.area.as_deref());
        match &event.kind {
            EventKind::Did(it) => deed(LociTopic::Did, &it.actor, &it.what, &it.target, it.atomic),
            EventKind::Failed(it) => deed(LociTopic::Failed, &it.actor, &it.what, &it.target, it.atomic),
            EventKind::Began { actor, what, site, atomic, .. } => deed(LociTopic::Began, actor, what, site, *atomic),
            EventKind::Ended { actor, what, site, atomic, outcome, .. } => {
                Self { cause: outcome_number(*outcome), ..deed(LociTopic::Ended, actor, what, site, *atomic) }
            }
            EventKind::Blocked { actor, goal, .. } => of(LociTopic::Blocked, Some(actor), Some(goal), None),
            EventKind::Learned { actor, .. } => of(LociTopic::Learned, Some(actor), None, None),
            EventKind::Refined { area, .. } => of(LociTopic::Refined, None, None, Some(area)),
            EventKind::Coarsened { area, .. } => of(LociTopic::Coarsened, None, None, Some(area)),
            EventKind::Dormant { area, .. } => of(LociTopic::Dormant, None, None, Some(area)),
            EventKind::Woken { area, .. } => of(LociTopic::Woken, None, None, Some(area)),
            EventKind::OverBudget { .. } => of(LociTopic::OverBudget, None, None, None),
            EventKind::Spawned { thing, kind, .. } => of(LociTopic::Spawned, None, Some(kind), Some(thing)),
            EventKind::Removed { thing, .. } => of(LociTopic::Removed, None, None, Some(thing)),
            EventKind::Became { thing, kind, .. } => of(LociTopic::Became, None, Some(kind), Some(thing)),
            EventKind::Emitted { what, actor, .. } => of(LociTopic::Emitted, actor.as_deref(), Some(what), None),
            EventKind::RoleTaken { actor, role: held, .. } => role(LociTopic::RoleTaken, actor, held),
            EventKind::RoleLeft { actor, role: held, .. } => role(LociTopic::RoleLeft, actor, held),
            EventKind::Departed { actor, to, .. } => of(LociTopic::Departed, Some(actor), None, Some(to)),
            EventKind::Arrived { actor, area, .. } => of(LociTopic::Arrived, Some(actor), None, Some(area)),
            EventKind::Intent(intent) => {
                let intent @ LociIntent { actor, what, target, ticket, .. } = LociIntent::new(simulation, intent);
                Self { actor, what, target, ticket, intent, ..of(LociTopic::Intent, None, None, None) }
            }
            EventKind::Cancelled { actor, ticket, why, .. } => Self {
                ticket: *ticket,
                cause: cancellation_number(*why),
                ..of(LociTopic::Cancelled, Some(actor), None, None)
            },
            EventKind::Heard { actor, source, fact, .. } => {
                of(LociTopic::Heard, Some(actor), Some(&fact.what), source.as_deref())
            }
            EventKind::Fired(it) => plot(LociTopic::Fired, it),
            EventKind::SceneCalled(it) => plot(LociTopic::SceneCalled, it),
            EventKind::SceneStarted(it) => plot(LociTopic::SceneStarted, it),
            EventKind::SceneFailed(it) => plot(LociTopic::SceneFailed, it),
            EventKind::PlotFailed(it) => plot(LociTopic::PlotFailed, it),
            EventKind::LeftOut { actor, what, .. } => of(LociTopic::LeftOut, Some(actor), Some(what), None),
            _ => of(LociTopic::None, None, None, None),
        }
    }
}

fn outcome_number(outcome: Outcome) -> u32 {
    match outcome {
        Outcome::Done => LociOutcome::Done as u32,
        Outcome::Failed => LociOutcome::Failed as u32,
        Outcome::Interrupted => LociOutcome::Interrupted as u32,
        _ => 0,
    }
}

fn cancellation_number(why: Cancellation) -> u32 {
    match why {
        Cancellation::ChangedMind => LociCancellation::ChangedMind as u32,
        Cancellation::TimedOut => LociCancellation::TimedOut as u32,
        Cancellation::ByCommand => LociCancellation::ByCommand as u32,
        Cancellation::Gone => LociCancellation::Gone as u32,
        _ => 0,
    }
}

/// The events that did not fit the caller's array, and those that it may still ask about.
#[derive(Default)]
pub struct Mailbox {
    /// They go by name until they are handed over, so their ids are good even after a patch.
    pub waiting: VecDeque<Event>,
    /// In order of serial.
    drained: Vec<(u64, Event)>,
    ended_skip: Option<(u64, Event)>,
    latest_serial: u64,
}

impl Mailbox {
    pub fn hand_over_skip(&mut self, simulation: &Simulation, event: Option<Event>) -> LociEvent {
        self.latest_serial += 1;
        self.ended_skip = event.map(|event| (self.latest_serial, event));
        self.ended_skip.as_ref().map(|(serial, event)| LociEvent::new(simulation, *serial, event)).unwrap_or_default()
    }

    /// Only the serial is read: the rest is the caller's memory, and its `topic` might be any number.
    pub unsafe fn whole(&self, event: *const LociEvent) -> Result<&Event, Failure> {
        let serial = unsafe {
            input(event.cast::<u64>(), "event")?;
            (&raw const (*event).serial).read()
        };
        let drained = self.drained.binary_search_by_key(&serial, |kept| kept.0).ok().map(|index| &self.drained[index]);
        let kept = drained.or(self.ended_skip.as_ref().filter(|kept| kept.0 == serial));
        kept.map(|kept| &kept.1).ok_or_else(|| Failure::bad_argument("`event` is not from the latest drain or skip"))
    }
}

/// Takes up to `capacity` events, in order of time. The rest wait, so call again while `count` equals `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_drain_events(
    sim: *mut LociSimulation,
    events: *mut LociEvent,
    capacity: usize,
    count: *mut usize,
) -> LociStatus {
    unsafe {
        ask(sim, (count, "count"), |Running { simulation, mailbox, requests, .. }| {
            let room = Room::new(events, capacity, "events")?;
            if requests.background.is_none() {
                mailbox.waiting.extend(simulation.drain_events());
            }
            let count = capacity.min(mailbox.waiting.len());
            mailbox.drained.clear();
            mailbox.drained.extend((mailbox.latest_serial + 1..).zip(mailbox.waiting.drain(..count)));
            mailbox.latest_serial += count as u64;
            room.fill(mailbox.drained.iter().map(|(serial, event)| LociEvent::new(simulation, *serial, event)));
            Ok(count)
        })
    }
}

/// All of an event from the latest drain or skip, as a line of `loci run --events`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_event_json(
    sim: *const LociSimulation,
    event: *const LociEvent,
    json: *mut LociBuffer,
) -> LociStatus {
    unsafe { ask(sim, (json, "json"), |running| LociBuffer::json(running.mailbox.whole(event)?)) }
}

/// By name, a value of an `emit` or a further participant of an interaction, for an event from the latest drain or skip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_event_value(
    sim: *const LociSimulation,
    event: *const LociEvent,
    name: LociSymbol,
    value: *mut LociValue,
) -> LociStatus {
    unsafe {
        ask(sim, (value, "value"), |Running { simulation, mailbox, .. }| {
            let name = spell(name, "name")?;
            let prop = match &mailbox.whole(event)?.kind {
                EventKind::Emitted { values, .. } => values.get(name).cloned(),
                EventKind::Did(it) | EventKind::Failed(it) => {
                    it.with.get(name).map(|thing| genius_loci::Prop::Ref(Some(thing.clone())))
                }
                _ => None,
            };
            Ok(LociValue::new(simulation, prop.as_ref()))
        })
    }
}
