//! The node that instances scenes for whatever is in view.

mod figure;

use std::collections::{BTreeMap, HashMap};

use genius_loci::{Id, Query, Ref, Simulation, Thing, Up};
use godot::prelude::*;
use serde_json::Value;

use crate::fault::Fault;
use crate::simulation::{LociSimulation, emit};
use crate::thing::LociThing;
use crate::values;
use figure::{Direction, Figure, Part};

/// Instances a scene for each actor that is in full detail, moves it, and frees it when the actor is not.
///
/// The scene is the one that the actor's or its kind's `host` data names, as in `host = { scene = "res://smith.tscn" }`.
/// Its root is a `Node3D`, whose front is +Z, or a `Node2D`, which is not turned. A `LociActor` in it tells it the rest.
/// Players are left to the game.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct LociStage {
    /// By default, the first `LociSimulation` in the tree.
    #[export(node_path = ("LociSimulation"))]
    simulation_path: NodePath,
    /// What the scenes are added to, such as a level that sorts by y. By default, the stage itself.
    #[export(node_path = ("Node"))]
    parent_path: NodePath,
    /// For the actors whose `host` data names no scene. Without it they are not shown.
    #[export]
    default_scene: Option<Gd<PackedScene>>,
    /// Whether it also shows the things that are not actors, if they name a scene and nothing holds them.
    #[export]
    shows_objects: bool,
    /// How many radians a second a scene may turn.
    #[export(range = (0.0, 40.0, 0.1, or_greater))]
    #[init(val = 12.0)]
    turn_speed: f32,
    /// `None` for a thing in view that has no scene, so that it is not asked again.
    figures: BTreeMap<Id, Option<Figure>>,
    /// The simulation, its history and its world that the figures are of.
    source: Option<(InstanceId, u64, u64)>,
    /// By path. `None` for one that does not load, which is then reported only once.
    scenes: HashMap<String, Option<Gd<PackedScene>>>,
    /// A handler's call of `update` must not begin another.
    is_updating: bool,
    has_told_of_axes: bool,
    base: Base<Node>,
}

impl Drop for LociStage {
    fn drop(&mut self) {
        let elsewhere = self.figures.values_mut().flatten().filter(|figure| figure.node.is_instance_valid());
        elsewhere.for_each(|figure| figure.node.queue_free());
    }
}

/// What is to be done once nothing is borrowed, since it runs the game's scripts.
#[derive(Default)]
struct Changes {
    exits: Vec<Figure>,
    entries: Vec<Entry>,
    directions: Vec<Direction>,
}

struct Entry {
    id: Id,
    name: String,
    part: Part,
    is_actor: bool,
}

#[godot_api]
impl INode for LociStage {
    #[func(gd_self)]
    fn process(this: Gd<Self>, delta: f64) {
        Self::update(this, delta);
    }
}

#[godot_api]
impl LociStage {
    /// A scene has been added for a thing.
    #[signal]
    fn entered(node: Gd<Node>, thing: Gd<LociThing>);
    /// A scene is about to be freed. To keep it, as for a fall, give it another parent now.
    #[signal]
    fn exiting(node: Gd<Node>);

    /// The scene that stands for a thing, or `null` if it has none now.
    #[func]
    fn get_node_for(&self, thing: Variant) -> Option<Gd<Node>> {
        let node = LociSimulation::found_from(&self.base(), &self.simulation_path)?;
        let id = node.bind().read(|it| Ok(Some(it.thing(values::described::<Ref>(&thing)?)?.id())))?;
        // Until the next update, a patch or a load leaves the figures under the wrong ids.
        let mut figures = self.figures.values().flatten();
        let figure = match self.source == source_of(&node) {
            true => self.figures.get(&id)?.as_ref(),
            false => figures.find(|figure| figure.thing.bind().id().ok() == Some(id)),
        };
        figure.filter(|it| it.node.is_instance_valid()).map(|it| it.node.clone())
    }

    /// Brings the scenes up to date, as it does in each frame, with `delta` seconds for them to turn in.
    #[func(gd_self)]
    fn update(mut this: Gd<Self>, delta: f64) {
        if std::mem::replace(&mut this.bind_mut().is_updating, true) {
            return;
        }
        let node = LociSimulation::found_from(&this.clone().upcast::<Node>(), &this.bind().simulation_path);
        let Changes { exits, entries, directions } = this.bind_mut().survey(node.as_ref(), delta as f32);
        let source = this.bind().source;
        directions.into_iter().for_each(Direction::give);
        exits.into_iter().for_each(|figure| Self::see_off(&this, &figure));
        for entry in entries {
            // The game's scripts may have freed either node, or loaded a save.
            let node = node.as_ref().filter(|node| node.is_instance_valid() && source_of(node) == source);
            let Some(node) = node.filter(|_| this.is_instance_valid()) else { break };
            Self::bring_on(&this, node, entry);
        }
        if this.is_instance_valid() {
            this.bind_mut().is_updating = false;
        }
    }
}

fn source_of(node: &Gd<LociSimulation>) -> Option<(InstanceId, u64, u64)> {
    let bound = node.bind();
    Some((node.instance_id(), bound.history(), bound.simulation().ok()?.world().hash()))
}

fn part_of(simulation: &Simulation, thing: Thing) -> Part {
    let named =
        |host: Option<&str>| Some(serde_json::from_str::<Value>(host?).ok()?.get("scene")?.as_str()?.to_owned());
    let scene = named(thing.host()).or_else(|| named(simulation.world().host(&format!("kind.{}", thing.kind()))));
    Part { kind: thing.kind().into(), scene }
}

impl LociStage {
    fn survey(&mut self, node: Option<&Gd<LociSimulation>>, delta: f32) -> Changes {
        let mut changes = Changes::default();
        let is_new = self.renumber(node.and_then(source_of), &mut changes);
        let Some(node) = node.map(Gd::bind) else { return changes };
        let Ok(simulation) = node.simulation() else { return changes };
        let query = if self.shows_objects { Query::all() } else { Query::all().actors() };
        let mut in_view = simulation.select(&query.expanded()).unwrap_or_default();
        in_view.retain(|&id| {
            let Some(thing) =
                simulation.thing(id).ok().filter(|it| !it.is_player() && (it.is_actor() || !it.is_held()))
            else {
                return false;
            };
            match self.figures.get_mut(&id) {
                Some(None) => {}
                Some(Some(figure))
                    if figure.node.is_instance_valid()
                        && figure.part.kind == thing.kind()
                        && (!is_new || figure.part == part_of(simulation, thing)) =>
                {
                    figure.follow(thing, self.turn_speed * delta, &mut changes.directions);
                }
                _ => {
                    changes.exits.extend(self.figures.remove(&id).flatten());
                    let (name, part) = (thing.name(), part_of(simulation, thing));
                    changes.entries.push(Entry { id, name, part, is_actor: thing.is_actor() });
                }
            }
            true
        });
        in_view.sort_unstable();
        let gone = self.figures.extract_if(.., |id, _| in_view.binary_search(id).is_err());
        changes.exits.extend(gone.filter_map(|(_, figure)| figure));
        changes
    }

    /// After a patch the figures have other ids, and after a load they stand for nobody. Returns whether either has come.
    fn renumber(&mut self, source: Option<(InstanceId, u64, u64)>, changes: &mut Changes) -> bool {
        let before = std::mem::replace(&mut self.source, source);
        if before == source {
            return false;
        }
        for figure in std::mem::take(&mut self.figures).into_values().flatten() {
            let id = figure.thing.bind().id().ok().filter(|_| before.map(|it| it.0) == source.map(|it| it.0));
            match id {
                Some(id) => _ = self.figures.insert(id, Some(figure)),
                None => changes.exits.push(figure),
            }
        }
        true
    }

    fn scene(this: &Gd<Self>, entry: &Entry) -> Option<Gd<PackedScene>> {
        let Some(path) = &entry.part.scene else { return this.bind().default_scene.clone().filter(|_| entry.is_actor) };
        if let Some(known) = this.bind().scenes.get(path) {
            return known.clone();
        }
        let fault = |_| Fault::invalid(format!("`{}` names the scene {path}, which does not load", entry.name)).push();
        let scene = try_load::<PackedScene>(path).map_err(fault).ok();
        this.clone().bind_mut().scenes.insert(path.clone(), scene.clone());
        scene
    }

    fn bring_on(this: &Gd<Self>, simulation: &Gd<LociSimulation>, entry: Entry) {
        let (mut this, id) = (this.clone(), entry.id);
        let Some(mut node) = Self::scene(&this, &entry).and_then(|scene| scene.instantiate()) else {
            this.bind_mut().figures.insert(id, None);
            return;
        };
        node.set_name(&entry.name.replace('/', " "));
        let thing = simulation.bind().handle(id);
        let figure = Figure::new(node.clone(), thing.clone(), entry.part);
        let is_y_up = simulation.bind().simulation().is_ok_and(|it| it.world().space().up == Up::Y);
        if figure.is_flat() && is_y_up && !std::mem::replace(&mut this.bind_mut().has_told_of_axes, true) {
            Fault::invalid("a Node2D needs a world with `space = { up = \"z\", handedness = \"left\" }`").push();
        }
        this.bind_mut().figures.insert(id, Some(figure));
        let direct = |ask: fn(&mut Figure, Thing, &mut Vec<Direction>)| {
            let mut directions = Vec::new();
            if this.is_instance_valid()
                && simulation.is_instance_valid()
                && let Some(Some(figure)) = this.clone().bind_mut().figures.get_mut(&id)
                && let Some(present) = simulation.bind().simulation().ok().and_then(|it| it.thing(id).ok())
            {
                ask(figure, present, &mut directions);
            }
            directions.into_iter().for_each(Direction::give);
        };
        // It is in its place for its `_ready`, and is put there again now that its parent's transform counts.
        let (stage, path) = (this.clone().upcast::<Node>(), this.bind().parent_path.clone());
        direct(|figure, thing, directions| directions.extend(figure.place(thing)));
        stage.get_node_or_null(&path).unwrap_or(stage).add_child(&node);
        direct(|figure, thing, directions| {
            directions.extend(figure.place(thing));
            figure.follow(thing, 0.0, directions);
        });
        if node.is_instance_valid() {
            emit(&this, "entered", &[node.to_variant(), thing.to_variant()]);
        }
    }

    fn see_off(this: &Gd<Self>, figure: &Figure) {
        let parent = || figure.node.is_instance_valid().then(|| figure.node.get_parent()).flatten();
        let Some(mut before) = parent() else { return };
        let own = before.instance_id();
        emit(this, "exiting", &[figure.node.to_variant()]);
        figure.dismiss();
        if parent().is_some_and(|parent| parent.instance_id() == own) {
            figure.node.clone().queue_free();
            before.remove_child(&figure.node);
        }
    }
}
