//! Reading things: what a game needs of each to draw it.

use genius_loci::{Action, Id, Intent, Simulation, Thing};

use crate::border::arguments::{LociId, LociTime, inputs, micros, outputs};
use crate::border::buffer::LociBuffer;
use crate::border::status::{Failure, LociStatus, batch, guard};
use crate::border::symbol::{LociSymbol, intern, intern_some};
use crate::read::place::{LociPosition, flags};
use crate::read::query::id_of;
use crate::run::simulation::{LociSimulation, ask, lock};

/// The most participants that an interaction has besides its actor and its target.
pub const LOCI_WITH_MAX: usize = 6;

pub fn participants(ids: impl Iterator<Item = LociId>) -> [LociId; LOCI_WITH_MAX] {
    let mut ids = ids.fuse();
    std::array::from_fn(|_| ids.next().unwrap_or(0))
}

/// What a driven body is to do next: go somewhere, or do an interaction where it stands.
#[repr(C)]
#[derive(Default)]
pub struct LociIntent {
    pub actor: LociId,
    /// To answer with. Each actor's count from 1, and 0 means that there is no intent.
    pub ticket: u32,
    /// The interaction. 0 for a walk.
    pub what: LociSymbol,
    /// What the interaction is done to, or what the walk leads to, if anything.
    pub target: LociId,
    /// The interaction's further participants, and then zeroes.
    pub with: [LociId; LOCI_WITH_MAX],
    /// Where the walk goes.
    pub to: LociPosition,
    /// How much longer the simulation itself would take.
    pub takes: LociTime,
    /// When it times out. Each new position puts that off.
    pub expires: LociTime,
    /// The interaction's `host` data, as JSON.
    pub host: LociSymbol,
    pub reserved: [u32; 5],
}

impl LociIntent {
    pub(crate) fn new(simulation: &Simulation, intent: &Intent) -> Self {
        Self {
            actor: id_of(simulation, Some(&intent.actor)),
            ticket: intent.ticket,
            what: intern_some(intent.what.as_deref()),
            target: id_of(simulation, intent.target.as_deref()),
            with: participants(intent.with.iter().map(|name| id_of(simulation, Some(name)))),
            to: LociPosition::new(simulation, intent.to.as_ref()),
            takes: micros(intent.takes),
            expires: micros(intent.expires),
            host: intern_some(intent.host.as_deref()),
            reserved: Default::default(),
        }
    }
}

/// A walk or an interaction under way.
#[repr(C)]
#[derive(Default)]
pub struct LociAction {
    /// The interaction. 0 for a walk.
    pub what: LociSymbol,
    /// The interaction's `host` data, as JSON.
    pub host: LociSymbol,
    pub target: LociId,
    /// From 0 to 1. For a walk, that is of the leg to the next door or path.
    pub progress: f64,
    /// Where that leg ends.
    pub to: LociPosition,
    pub reserved: u64,
}

impl LociAction {
    fn new(simulation: &Simulation, action: &Action) -> Self {
        Self {
            what: intern_some(action.what.as_deref()),
            host: intern_some(action.host.as_deref()),
            target: id_of(simulation, action.target.as_deref()),
            progress: action.progress,
            to: LociPosition::new(simulation, action.to.as_ref()),
            reserved: 0,
        }
    }
}

/// In `LociThing.flags`: it is an area.
pub const LOCI_THING_AREA: u32 = 1;
/// It has goals, or is a player.
pub const LOCI_THING_ACTOR: u32 = 2;
/// Its kind says `player = true`.
pub const LOCI_THING_PLAYER: u32 = 4;
/// The host is driving its body.
pub const LOCI_THING_DRIVEN: u32 = 8;
/// It has been suspended.
pub const LOCI_THING_SUSPENDED: u32 = 16;
/// It is an expanded area, or in one.
pub const LOCI_THING_EXPANDED: u32 = 32;
/// It is inside another thing, as against on the ground.
pub const LOCI_THING_HELD: u32 = 64;
/// `action` is set.
pub const LOCI_THING_ACTING: u32 = 128;

/// An area or thing, as it is now.
#[repr(C)]
#[derive(Default)]
pub struct LociThing {
    /// 0 if it could not be read.
    pub id: LociId,
    /// What holds it, or the smallest area known to contain it.
    pub holder: LociId,
    pub flags: u32,
    pub kind: LociSymbol,
    /// The innermost activity that it is in the middle of.
    pub activity: LociSymbol,
    /// Its own `host` data as JSON, or if it has none, its kind's.
    pub host: LociSymbol,
    /// Where it is, or whatever holds it. There is none on a road.
    pub position: LociPosition,
    pub action: LociAction,
    /// For a driven body, the intent that awaits an answer. This is how to pick tickets up after a load.
    pub intent: LociIntent,
    pub reserved: [u64; 5],
}

impl LociThing {
    fn new(simulation: &Simulation, thing: Thing) -> Self {
        let action = thing.action();
        Self {
            id: thing.id().to_bits(),
            holder: thing.holder().map_or(0, Id::to_bits),
            flags: flags([
                (LOCI_THING_AREA, thing.is_area()),
                (LOCI_THING_ACTOR, thing.is_actor()),
                (LOCI_THING_PLAYER, thing.is_player()),
                (LOCI_THING_DRIVEN, thing.is_driven()),
                (LOCI_THING_SUSPENDED, thing.is_suspended()),
                (LOCI_THING_EXPANDED, thing.is_expanded()),
                (LOCI_THING_HELD, thing.is_held()),
                (LOCI_THING_ACTING, action.is_some()),
            ]),
            kind: intern(thing.kind()),
            activity: intern_some(thing.activity()),
            host: intern_some(thing.host()),
            position: LociPosition::new(simulation, thing.position().as_ref()),
            action: action.map(|action| LociAction::new(simulation, &action)).unwrap_or_default(),
            intent: thing.intent().map(|intent| LociIntent::new(simulation, &intent)).unwrap_or_default(),
            reserved: Default::default(),
        }
    }
}

pub fn present(simulation: &Simulation, id: LociId) -> Result<Thing<'_>, Failure> {
    simulation.thing(Id::from_bits(id)).map_err(Failure::no_such_thing)
}

/// The whole of a function that has an answer for each of many things.
pub unsafe fn ask_each<T: Default>(
    sim: *const LociSimulation,
    (ids, count): (*const LociId, usize),
    (answers, name): (*mut T, &str),
    question: impl Fn(&Simulation, Thing) -> Result<T, Failure>,
) -> LociStatus {
    guard(|| {
        let (answers, ids, running) =
            unsafe { (outputs(answers, count, name)?, inputs(ids, count, "ids")?, lock(sim)?) };
        let answer = |(&id, answer): (_, &mut T)| {
            *answer = question(&running.simulation, present(&running.simulation, id)?)?;
            Ok(())
        };
        batch("ids", ids.iter().zip(answers).map(answer))
    })
}

/// Reads `count` areas or things. One that is not there is zeroed and fails the call, and the others are still read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_read(
    sim: *const LociSimulation,
    ids: *const LociId,
    count: usize,
    things: *mut LociThing,
) -> LociStatus {
    unsafe {
        ask_each(sim, (ids, count), (things, "things"), |simulation, thing| Ok(LociThing::new(simulation, thing)))
    }
}

/// The full name of an area or thing, which outlasts a patch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_name(sim: *const LociSimulation, id: LociId, name: *mut LociBuffer) -> LociStatus {
    unsafe { ask(sim, (name, "name"), |running| Ok(LociBuffer::new(present(&running.simulation, id)?.name()))) }
}

/// What the game called a thing when it spawned it, or the name that it has drawn from its kind's. It may be empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_given_name(sim: *const LociSimulation, id: LociId, name: *mut LociBuffer) -> LociStatus {
    unsafe {
        ask(sim, (name, "name"), |running| {
            Ok(LociBuffer::new(present(&running.simulation, id)?.given_name().unwrap_or_default().to_owned()))
        })
    }
}

/// An area or thing and all that is in it, or for 0 the whole world, as `loci show --json` has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_state_json(sim: *const LociSimulation, id: LociId, json: *mut LociBuffer) -> LociStatus {
    unsafe {
        ask(sim, (json, "json"), |running| match (id, &running.simulation) {
            (0, simulation) => LociBuffer::json(&simulation.state()),
            (_, simulation) => LociBuffer::json(&simulation.state_of(present(simulation, id)?.name())?),
        })
    }
}

/// Why an actor does what it does, in plain words. Asking changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_why(sim: *const LociSimulation, actor: LociId, words: *mut LociBuffer) -> LociStatus {
    unsafe {
        ask(sim, (words, "words"), |running| {
            let name = present(&running.simulation, actor)?.name();
            Ok(LociBuffer::new(running.simulation.why(&name)?.to_string()))
        })
    }
}
