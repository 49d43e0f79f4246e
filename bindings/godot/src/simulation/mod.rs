//! The simulation as a node.

mod events;
mod reading;
mod running;
mod saving;

use std::cell::RefCell;
use std::collections::BTreeMap;

use genius_loci::{Command, Filter, Id, Place, Simulation, Spawn, Viewpoint};
use godot::global::Error as Code;
use godot::prelude::*;

use crate::fault::Fault;
use crate::thing::LociThing;
use crate::values;
use crate::world::LociWorld;
use running::Running;

const GROUP: &str = "loci_simulations";
/// Before the nodes that read it, and after the observers.
const PRIORITY: i32 = -100;

/// When a `LociSimulation` advances.
#[derive(GodotConvert, Var, Export, Clone, Copy, Default, PartialEq)]
#[godot(via = i64)]
pub enum Update {
    #[default]
    Process,
    Physics,
    Manual,
}

/// A world in motion.
///
/// It starts when it is ready, advances with the frames, and tells what happens by signals. The other Loci nodes find
/// it by themselves. Wherever a thing is asked for, give its full name, its id or a `LociThing`. A place may also be a
/// `Vector3`, a `Vector2`, or a dictionary with `area` and one of `tile`, `anchor` and `point`.
///
/// A call that fails changes nothing, pushes an error, and returns an error code, `null` or an empty value.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct LociSimulation {
    /// What it runs.
    #[export]
    world: Option<Gd<LociWorld>>,
    /// With the world and the commands, it decides the whole history.
    #[export]
    #[init(val = 1)]
    seed: i64,
    /// Whether it calls `start` when it is ready.
    #[export]
    #[init(val = true)]
    autostart: bool,
    /// Whether it advances in `_process` (0), in `_physics_process` (1), or only by `advance` (2).
    #[export]
    update: Update,
    /// Seconds of the world's time to one of the game's. 0 stops the world alone.
    #[export(range = (0.0, 120.0, 0.1, or_greater))]
    #[init(val = 1.0)]
    speed: f64,
    /// The milliseconds that a frame may spend advancing, or 0 for no limit. What does not fit is made up later.
    #[export(range = (0.0, 16.0, 0.1, or_greater))]
    budget_ms: f64,
    /// How many seconds the settlements that nobody watches may trail, so that a rush is spread over frames.
    #[export(range = (0.0, 3600.0, 1.0, or_greater))]
    trailing: f64,
    /// How many threads it runs on, or 0 for one a core. It is read at the start and at a load.
    #[export(range = (0.0, 64.0, 1.0, or_greater))]
    threads: i32,
    /// Whether it keeps a journal of commands, from the start or a load.
    #[export]
    keeps_journal: bool,
    running: Option<Running>,
    /// How many histories it has begun. A thing of one means nothing in the next.
    history: u64,
    gazes: BTreeMap<InstanceId, Viewpoint>,
    filters: BTreeMap<i64, Filter>,
    subscribed: i64,
    last_error: RefCell<String>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LociSimulation {
    fn enter_tree(&mut self) {
        self.base_mut().add_to_group(GROUP);
        if self.base().get_process_priority() == 0 {
            self.base_mut().set_process_priority(PRIORITY);
        }
    }

    #[func(gd_self)]
    fn ready(this: Gd<Self>) {
        if this.bind().autostart && this.bind().running.is_none() {
            Self::start(this);
        }
    }

    #[func(gd_self)]
    fn process(this: Gd<Self>, delta: f64) {
        Self::tell_of_saves(&this);
        if this.is_instance_valid() {
            Self::take_frame(this, Update::Process, delta);
        }
    }

    #[func(gd_self)]
    fn physics_process(this: Gd<Self>, delta: f64) {
        Self::take_frame(this, Update::Physics, delta);
    }
}

#[godot_api]
impl LociSimulation {
    /// A history has begun, by `start` or by a load. Every earlier `LociThing` is now invalid.
    #[signal]
    fn started();
    /// Any event, as `loci run --events` has it. With no `subscribe`, that is every event of the whole world.
    #[signal]
    fn event(event: VarDictionary);
    /// A rule's `emit`, with its values by name. `actor` is empty for that of a command or a plot.
    #[signal]
    fn emitted(what: GString, actor: GString, values: VarDictionary);
    /// An interaction has taken effect, anywhere in the world.
    #[signal]
    fn did(actor: GString, what: GString, target: GString);
    /// An interaction has failed.
    #[signal]
    fn failed(actor: GString, what: GString, why: GString);
    /// An actor has been given a role.
    #[signal]
    fn role_taken(actor: GString, role: GString);
    /// An actor has left a role.
    #[signal]
    fn role_left(actor: GString, role: GString);
    /// An actor has witnessed a notable event, or been told of it by `source`.
    #[signal]
    fn heard(actor: GString, what: GString, source: GString);
    /// An actor has taken the road to an area of another settlement.
    #[signal]
    fn departed(actor: GString, to: GString);
    /// An actor has come to the end of a road.
    #[signal]
    fn arrived(actor: GString, area: GString);
    /// A command was refused, and why. While this is connected, a refusal pushes no error.
    #[signal]
    fn refused(why: GString);
    /// `skip` is about to run. Whoever drives a body hands it back now.
    #[signal]
    fn skipping();
    /// `skip` has run.
    #[signal]
    fn skipped();
    /// A `save_in_background` has ended, with `OK` or an error code.
    #[signal]
    fn saved(path: GString, error: i64);

    /// Begins a new history of `world`. If that has a mistake, the present one goes on.
    #[func(gd_self)]
    fn start(this: Gd<Self>) -> Code {
        Self::begin(this, |node| Ok(Simulation::new(&node.read_world()?, node.seed.cast_unsigned())))
    }

    /// Reads `world` again, and goes on in that by the rules for a patch. A `LociThing` follows, but a bare id goes stale.
    #[func]
    fn reload_world(&mut self) -> Code {
        let done = self.read_world().and_then(|world| Ok(self.running()?.simulation.change_world(&world)?));
        self.outcome(done)
    }

    /// Runs so many seconds of the world's time, whatever `speed` and `budget_ms` are, and emits what happened.
    #[func(gd_self)]
    fn advance(this: Gd<Self>, seconds: f64) -> Code {
        Self::run(&this, |running| Ok(running.simulation.advance(values::seconds(seconds)?)?))
    }

    /// Runs so many seconds, or to just after the first event that passes a filter, which it returns.
    /// The filter is as for `subscribe`, and `{"topics": []}` passes nothing.
    #[func(gd_self)]
    fn skip(this: Gd<Self>, seconds: f64, until: Variant) -> VarDictionary {
        let (mut found, asked) = (None, values::seconds(seconds).and_then(|it| Ok((it, values::described(&until)?))));
        let Ok((span, filter)) = asked.map_err(|fault| this.bind().report(fault)) else { return VarDictionary::new() };
        emit(&this, "skipping", &[]);
        Self::run(&this, |running| {
            found = running.simulation.skip(span, &filter)?;
            Ok(())
        });
        emit(&this, "skipped", &[]);
        found.map(|event| values::dictionary(&event)).unwrap_or_default()
    }

    /// Carries out a line of a script, such as `do door.locked = false` or `pin castle`.
    #[func(gd_self)]
    fn submit(this: Gd<Self>, line: GString) -> Code {
        Self::command(&this, |_| Ok(line.to_string().parse()?)).err().unwrap_or(Code::OK)
    }

    /// Brings a thing of a kind into the world. It can be found by `given_name`, unless that is empty.
    #[func(gd_self)]
    fn spawn(
        this: Gd<Self>,
        kind: GString,
        place: Variant,
        #[opt(default = "")] given_name: GString,
    ) -> Option<Gd<LociThing>> {
        let spawned = Self::command(&this, |_| {
            let spawn = Spawn::new(&kind.to_string(), values::described::<Place>(&place)?);
            Ok(if given_name.is_empty() { spawn } else { spawn.named(&given_name.to_string()) }.into())
        });
        spawned.ok()?.map(|id| this.bind().handle(id))
    }
}

/// A handler may have freed the node.
pub fn emit<T: Inherits<Object>>(node: &Gd<T>, signal: &str, arguments: &[Variant]) {
    if node.is_instance_valid() {
        node.clone().upcast::<Object>().emit_signal(signal, arguments);
    }
}

impl LociSimulation {
    /// The one at a path from a node, or with no path, the first in the node's tree.
    pub fn found_from(node: &Node, path: &NodePath) -> Option<Gd<Self>> {
        let first = || node.get_tree_or_null()?.get_first_node_in_group(GROUP);
        if path.is_empty() { first() } else { node.get_node_or_null(path) }?.try_cast().ok()
    }

    pub fn simulation(&self) -> Result<&Simulation, Fault> {
        self.running.as_ref().map(|running| &running.simulation).ok_or_else(not_started)
    }

    fn running(&mut self) -> Result<&mut Running, Fault> {
        self.running.as_mut().ok_or_else(not_started)
    }

    pub fn history(&self) -> u64 {
        self.history
    }

    pub fn handle(&self, id: Id) -> Gd<LociThing> {
        LociThing::of(self.base().instance_id(), self.history, id)
    }

    /// Where an observer node looks, or with `None`, that it has gone.
    pub fn set_gaze(&mut self, observer: InstanceId, gaze: Option<Viewpoint>) {
        match gaze {
            Some(gaze) => self.gazes.insert(observer, gaze),
            None => self.gazes.remove(&observer),
        };
    }

    pub fn report(&self, fault: Fault) -> Code {
        self.last_error.replace(fault.message.clone());
        fault.push()
    }

    fn outcome(&self, result: Result<(), Fault>) -> Code {
        result.map_or_else(|fault| self.report(fault), |()| Code::OK)
    }

    fn read_world(&self) -> Result<genius_loci::World, Fault> {
        let missing = || Fault::new(Code::ERR_UNCONFIGURED, "the LociSimulation has no `world`");
        self.world.as_ref().ok_or_else(missing)?.bind().read()
    }

    fn begin(mut this: Gd<Self>, make: impl FnOnce(&Self) -> Result<Simulation, Fault>) -> Code {
        let mut node = this.bind_mut();
        let begun = make(&node).and_then(|it| Running::new(it, node.threads, node.keeps_journal));
        match begun {
            Ok(running) => (node.running, node.history) = (Some(running.after(node.running.take())), node.history + 1),
            Err(fault) => return node.report(fault),
        }
        drop(node);
        emit(&this, "started", &[]);
        Code::OK
    }

    fn take_frame(this: Gd<Self>, update: Update, delta: f64) {
        let Self { speed, budget_ms, trailing, .. } = *this.bind();
        if this.bind().update == update && this.bind().running.is_some() {
            Self::run(&this, |running| {
                running.simulation.allow_trailing(values::seconds(trailing)?);
                running.take_frame(values::seconds(delta * speed)?, values::seconds(budget_ms / 1000.0)?)
            });
        }
    }

    /// Moves the observers, lets time pass, and emits what happened. No handler runs while the node is borrowed.
    fn run(this: &Gd<Self>, pass_time: impl FnOnce(&mut Running) -> Result<(), Fault>) -> Code {
        let Some(mut this) = this.is_instance_valid().then(|| this.clone()) else { return Code::ERR_DOES_NOT_EXIST };
        let mut node = this.bind_mut();
        let done = node.listen().and_then(|()| {
            let Self { running, gazes, .. } = &mut *node;
            let running = running.as_mut().ok_or_else(not_started)?;
            running.look(gazes);
            pass_time(running)
        });
        let code = node.outcome(done);
        drop(node);
        Self::tell_of_events(&this);
        code
    }

    /// Returns the id of what the command has spawned.
    pub fn command(
        this: &Gd<Self>,
        make: impl FnOnce(&Simulation) -> Result<Command, Fault>,
    ) -> Result<Option<Id>, Code> {
        let command = this.bind().simulation().and_then(make).map_err(|fault| this.bind().report(fault))?;
        let mut this = this.clone();
        let mut node = this.bind_mut();
        let done = node.listen().and_then(|()| Ok(node.running()?.simulation.submit(command)?));
        drop(node);
        done.map_err(|fault| {
            if !this.has_connections("refused") {
                return this.bind().report(fault);
            }
            this.bind().last_error.replace(fault.message.clone());
            emit(&this, "refused", &[fault.message.to_variant()]);
            fault.code
        })
    }
}

fn not_started() -> Fault {
    Fault::new(Code::ERR_UNCONFIGURED, "the LociSimulation has not started")
}
