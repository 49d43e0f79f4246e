//! How plots stand, and what has happened in them.

use std::collections::BTreeMap;
use std::ffi::c_char;

use genius_loci::{EventKind, PlotEvent, PlotInstance, PlotState, Simulation, TransitionState};

use super::memory::LociPart;
use super::place::flags;
use super::query::id_of;
use super::value::LociValue;
use crate::border::arguments::{LociId, LociTime, micros};
use crate::border::buffer::LociBuffer;
use crate::border::reading::Arena;
use crate::border::status::{Failure, LociStatus};
use crate::border::symbol::{LociSymbol, intern, intern_some};
use crate::events::event::LociEvent;
use crate::run::simulation::{LociSimulation, Running, ask};

/// How many tokens one place of a plot holds.
#[repr(C)]
pub struct LociTokens {
    pub place: LociSymbol,
    pub count: u32,
}

fn tokens(arena: &mut Arena, places: &BTreeMap<String, u32>) -> (*const LociTokens, usize) {
    arena.list(places, |_, (place, &count)| LociTokens { place: intern(place), count })
}

fn cast(arena: &mut Arena, simulation: &Simulation, parts: &BTreeMap<String, Vec<String>>) -> (*const LociPart, usize) {
    let members = parts.iter().flat_map(|(part, things)| things.iter().map(move |thing| (part, thing)));
    arena.list(members, |_, (part, thing)| LociPart::new(simulation, part, thing))
}

/// In `LociTransition.flags`: it has the tokens that it needs.
pub const LOCI_TRANSITION_ENABLED: u32 = 1;

/// One transition of a plot. In its lists, a place stands once for each token.
#[repr(C)]
pub struct LociTransition {
    /// How often it has fired, and if at all, when it last did.
    pub firings: u64,
    pub last_fired: LociTime,
    /// For a scene that has yet to start, where its cast is gathering, and when it must have started.
    pub gathering_at: LociId,
    pub deadline: LociTime,
    /// The places that it takes from.
    pub from: *const LociSymbol,
    pub from_count: usize,
    /// The places that it gives to.
    pub to: *const LociSymbol,
    pub to_count: usize,
    /// Those of its `else`.
    pub otherwise: *const LociSymbol,
    pub otherwise_count: usize,
    /// What it waits for besides tokens, as its keys say: `after 2d`, `on theft`.
    pub waits: *const LociSymbol,
    pub wait_count: usize,
    pub name: LociSymbol,
    pub flags: u32,
    /// If it opens instances, how many may be open at once.
    pub opens: u32,
    pub reserved: [u32; 5],
}

impl LociTransition {
    fn new(arena: &mut Arena, simulation: &Simulation, name: &str, it: &TransitionState) -> Self {
        let mut symbols = |texts: &[String]| arena.list(texts, |_, text| intern(text));
        let ((from, from_count), (to, to_count)) = (symbols(&it.from), symbols(&it.to));
        let (otherwise, otherwise_count) = symbols(it.otherwise.as_deref().unwrap_or_default());
        let (waits, wait_count) = symbols(&it.waits);
        Self {
            firings: it.firings,
            last_fired: it.last_fired.map_or(0, micros),
            gathering_at: id_of(simulation, it.gathering_at.as_deref()),
            deadline: it.deadline.map_or(0, micros),
            from,
            from_count,
            to,
            to_count,
            otherwise,
            otherwise_count,
            waits,
            wait_count,
            name: intern(name),
            flags: flags([(LOCI_TRANSITION_ENABLED, it.enabled)]),
            opens: it.opens.map_or(0, |most| most.try_into().unwrap_or(u32::MAX)),
            reserved: Default::default(),
        }
    }
}

/// What an instance has kept from an event.
#[repr(C)]
pub struct LociPlotValue {
    pub value: LociValue,
    pub name: LociSymbol,
    pub reserved: u32,
}

/// A transition that has its tokens, and in words, what keeps it from firing.
#[repr(C)]
pub struct LociWait {
    pub words: *const c_char,
    pub transition: LociSymbol,
    pub reserved: u32,
}

/// One run of a plot that has `each` or `opens`.
#[repr(C)]
pub struct LociPlotInstance {
    /// What it runs for, if its plot has `each`.
    pub site: LociId,
    /// Those that a transition `opens` are numbered from 1, at each site.
    pub number: u64,
    /// The places that hold tokens.
    pub places: *const LociTokens,
    pub place_count: usize,
    pub cast: *const LociPart,
    pub cast_count: usize,
    pub values: *const LociPlotValue,
    pub value_count: usize,
    pub waits: *const LociWait,
    pub wait_count: usize,
    /// Why it last failed. Empty if it never has.
    pub failure: *const c_char,
    /// All of that as a sentence.
    pub text: *const c_char,
    pub reserved: [u64; 2],
}

impl LociPlotInstance {
    fn new(arena: &mut Arena, simulation: &Simulation, it: &PlotInstance) -> Self {
        let ((places, place_count), (cast, cast_count)) =
            (tokens(arena, &it.places), cast(arena, simulation, &it.cast));
        let (values, value_count) = arena.list(&it.values, |_, (name, value)| LociPlotValue {
            value: LociValue::new(simulation, Some(value)),
            name: intern(name),
            reserved: 0,
        });
        let (waits, wait_count) = arena.list(&it.waiting, |arena, (transition, words)| LociWait {
            words: arena.text(words),
            transition: intern(transition),
            reserved: 0,
        });
        Self {
            site: id_of(simulation, it.site.as_deref()),
            number: it.number.unwrap_or(0),
            places,
            place_count,
            cast,
            cast_count,
            values,
            value_count,
            waits,
            wait_count,
            failure: arena.text(it.failure.as_deref().unwrap_or_default()),
            text: arena.text(&it.to_string()),
            reserved: Default::default(),
        }
    }
}

/// In `LociPlot.flags`: nothing more can come of it.
pub const LOCI_PLOT_OVER: u32 = 1;

/// One plot. For one with `each` or `opens`, the tokens and the cast are of all its instances together.
#[repr(C)]
pub struct LociPlot {
    /// How many instances have ended.
    pub ended: u64,
    /// How many events have opened none, because too many were open.
    pub turned_away: u64,
    /// Every place, in order of name. `failed` is one of them.
    pub places: *const LociTokens,
    pub place_count: usize,
    /// In order of name.
    pub transitions: *const LociTransition,
    pub transition_count: usize,
    pub cast: *const LociPart,
    pub cast_count: usize,
    /// Those that have not ended.
    pub instances: *const LociPlotInstance,
    pub instance_count: usize,
    /// Why it last failed. Empty if it never has.
    pub failure: *const c_char,
    pub name: LociSymbol,
    /// The kind of its sites.
    pub each: LociSymbol,
    pub flags: u32,
    pub reserved: [u32; 5],
}

impl LociPlot {
    fn new(arena: &mut Arena, simulation: &Simulation, name: &str, it: &PlotState) -> Self {
        let ((places, place_count), (cast, cast_count)) =
            (tokens(arena, &it.places), cast(arena, simulation, &it.cast));
        let (transitions, transition_count) =
            arena.list(&it.transitions, |arena, (name, it)| LociTransition::new(arena, simulation, name, it));
        let (instances, instance_count) =
            arena.list(&it.instances, |arena, it| LociPlotInstance::new(arena, simulation, it));
        Self {
            ended: it.ended,
            turned_away: it.turned_away,
            places,
            place_count,
            transitions,
            transition_count,
            cast,
            cast_count,
            instances,
            instance_count,
            failure: arena.text(it.failure.as_deref().unwrap_or_default()),
            name: intern(name),
            each: intern_some(it.each.as_deref()),
            flags: flags([(LOCI_PLOT_OVER, it.over)]),
            reserved: Default::default(),
        }
    }
}

/// A reading of all the plots, in order of name.
#[repr(C)]
pub struct LociPlots {
    pub plots: *const LociPlot,
    pub plot_count: usize,
}

/// A reading of something that has happened in a plot.
#[repr(C)]
pub struct LociPlotEvent {
    /// The `number` of its instance. A site is in the cast, as `site`.
    pub instance: u64,
    /// The area of the scene.
    pub area: LociId,
    /// Who played each part at the time.
    pub cast: *const LociPart,
    pub cast_count: usize,
    /// For a failure, the cause in words.
    pub why: *const c_char,
    pub plot: LociSymbol,
    /// The transition or scene. 0 for a failure that is no transition's, such as a death.
    pub transition: LociSymbol,
    pub reserved: [u64; 2],
}

impl LociPlotEvent {
    fn new(arena: &mut Arena, simulation: &Simulation, it: &PlotEvent) -> Self {
        let (cast, cast_count) = cast(arena, simulation, &it.cast);
        Self {
            instance: it.instance.unwrap_or(0),
            area: id_of(simulation, it.area.as_deref()),
            cast,
            cast_count,
            why: arena.text(it.why.as_deref().unwrap_or_default()),
            plot: intern(&it.plot),
            transition: intern_some(it.transition.as_deref()),
            reserved: Default::default(),
        }
    }
}

/// Each plot's net, tokens and cast. Free it with `loci_reading_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_plots(sim: *const LociSimulation, plots: *mut *const LociPlots) -> LociStatus {
    unsafe {
        ask(sim, (plots, "plots"), |Running { simulation, .. }| {
            Ok(Arena::hand_out(|arena| {
                let (plots, plot_count) =
                    arena.list(&simulation.plots(), |arena, (name, it)| LociPlot::new(arena, simulation, name, it));
                LociPlots { plots, plot_count }
            }))
        })
    }
}

/// The same by name, as in `loci show --json`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_plots_json(sim: *const LociSimulation, json: *mut LociBuffer) -> LociStatus {
    unsafe { ask(sim, (json, "json"), |running| LociBuffer::json(&running.simulation.plots())) }
}

/// All of a plot's event from the latest drain or skip. Free it with `loci_reading_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_event_plot(
    sim: *const LociSimulation,
    event: *const LociEvent,
    plot: *mut *const LociPlotEvent,
) -> LociStatus {
    unsafe {
        ask(sim, (plot, "plot"), |Running { simulation, mailbox, .. }| match &mailbox.whole(event)?.kind {
            EventKind::Fired(it)
            | EventKind::SceneCalled(it)
            | EventKind::SceneStarted(it)
            | EventKind::SceneFailed(it)
            | EventKind::PlotFailed(it) => Ok(Arena::hand_out(|arena| LociPlotEvent::new(arena, simulation, it))),
            _ => Err(Failure::bad_argument("`event` is not a plot's")),
        })
    }
}
