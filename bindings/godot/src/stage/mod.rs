//! The node that instances scenes for whatever is in view.

mod figure;

use std::collections::{BTreeMap, HashMap};

use genius_loci::{Id, Query, Ref, Simulation, Thing};
use godot::prelude::*;
use serde_json::Value;

use crate::actor::{Cue, LociActor};
use crate::fault::Fault;
use crate::simulation::{LociSimulation, emit};
use crate::thing::LociThing;
use crate::values;
use figure::Figure;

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
    base: Base<Node>,
}

/// What is to be done once nothing is borrowed, since it runs the game's scripts.
#[derive(Default)]
struct Changes {
    exits: Vec<Figure>,
    entries: Vec<Entry>,
    cues: Vec<(Gd<LociActor>, Cue)>,
}

struct Entry {
    id: Id,
    name: String,
    kind: String,
    scene: Option<String>,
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
        self.figures.get(&id)?.as_ref().filter(|it| it.node.is_instance_valid()).map(|it| it.node.clone())
    }

    /// Brings the scenes up to date, as it does in each frame, with `delta` seconds for them to turn in.
    #[func(gd_self)]
    fn update(mut this: Gd<Self>, delta: f64) {
        let node = LociSimulation::found_from(&this.clone().upcast::<Node>(), &this.bind().simulation_path);
        let Changes { exits, entries, cues } = this.bind_mut().survey(node.as_ref(), delta as f32);
        cues.into_iter().for_each(|(actor, cue)| cue.give(&actor));
        exits.into_iter().for_each(|figure| Self::see_off(&this, &figure));
        let source = this.is_instance_valid().then(|| this.bind().source).flatten();
        for entry in entries {
            // The game's scripts may have freed either node, or loaded a save.
            let node = node.as_ref().filter(|node| node.is_instance_valid() && source_of(node) == source);
            let Some(node) = node.filter(|_| this.is_instance_valid()) else { return };
            Self::bring_on(&this, node, entry);
        }
    }
}

fn source_of(node: &Gd<LociSimulation>) -> Option<(InstanceId, u64, u64)> {
    let bound = node.bind();
    Some((node.instance_id(), bound.history(), bound.simulation().ok()?.world().hash()))
}

fn scene_of(simulation: &Simulation, thing: Thing) -> Option<String> {
    let named = |host: &str| Some(serde_json::from_str::<Value>(host).ok()?.get("scene")?.as_str()?.to_owned());
    named(thing.host()?).or_else(|| named(simulation.world().host(&format!("kind.{}", thing.kind()))?))
}

impl LociStage {
    fn survey(&mut self, node: Option<&Gd<LociSimulation>>, delta: f32) -> Changes {
        let mut changes = Changes::default();
        self.renumber(node.and_then(source_of), &mut changes);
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
                Some(Some(figure)) if figure.can_stand_for(thing) => {
                    figure.follow(thing, self.turn_speed * delta, &mut changes.cues);
                }
                _ => {
                    changes.exits.extend(self.figures.remove(&id).flatten());
                    let (name, kind, scene) = (thing.name(), thing.kind().into(), scene_of(simulation, thing));
                    changes.entries.push(Entry { id, name, kind, scene, is_actor: thing.is_actor() });
                }
            }
            true
        });
        in_view.sort_unstable();
        let gone = self.figures.extract_if(.., |id, _| in_view.binary_search(id).is_err());
        changes.exits.extend(gone.filter_map(|(_, figure)| figure));
        changes
    }

    /// After a patch the figures have other ids, and after a load they stand for nobody.
    fn renumber(&mut self, source: Option<(InstanceId, u64, u64)>, changes: &mut Changes) {
        let before = std::mem::replace(&mut self.source, source);
        if before == source {
            return;
        }
        for figure in std::mem::take(&mut self.figures).into_values().flatten() {
            let id = figure.thing.bind().id().ok().filter(|_| before.map(|it| it.0) == source.map(|it| it.0));
            match id {
                Some(id) => _ = self.figures.insert(id, Some(figure)),
                None => changes.exits.push(figure),
            }
        }
    }

    fn scene(this: &Gd<Self>, entry: &Entry) -> Option<Gd<PackedScene>> {
        let Some(path) = &entry.scene else { return this.bind().default_scene.clone().filter(|_| entry.is_actor) };
        if let Some(known) = this.bind().scenes.get(path) {
            return known.clone();
        }
        let fault = |_| Fault::invalid(format!("`{}` names the scene {path}, which does not load", entry.name)).push();
        let scene = try_load::<PackedScene>(path).map_err(fault).ok();
        this.clone().bind_mut().scenes.insert(path.clone(), scene.clone());
        scene
    }

    fn bring_on(this: &Gd<Self>, simulation: &Gd<LociSimulation>, entry: Entry) {
        let (mut this, mut cues) = (this.clone(), Vec::new());
        let Some(mut node) = Self::scene(&this, &entry).and_then(|scene| scene.instantiate()) else {
            this.bind_mut().figures.insert(entry.id, None);
            return;
        };
        node.set_name(&entry.name.replace('/', " "));
        let thing = simulation.bind().handle(entry.id);
        let mut figure = Figure::new(node.clone(), thing.clone(), entry.kind);
        if let Some(present) = simulation.bind().simulation().ok().and_then(|it| it.thing(entry.id).ok()) {
            figure.follow(present, 0.0, &mut cues);
        }
        this.bind_mut().figures.insert(entry.id, Some(figure));
        this.clone().upcast::<Node>().add_child(&node);
        cues.into_iter().for_each(|(actor, cue)| cue.give(&actor));
        if node.is_instance_valid() {
            emit(&this, "entered", &[node.to_variant(), thing.to_variant()]);
        }
    }

    fn see_off(this: &Gd<Self>, Figure { node, .. }: &Figure) {
        let is_own = || {
            let parent = (this.is_instance_valid() && node.is_instance_valid()).then(|| node.get_parent()).flatten();
            parent.is_some_and(|parent| parent.instance_id() == this.instance_id())
        };
        if is_own() {
            emit(this, "exiting", &[node.to_variant()]);
        }
        if is_own() {
            node.clone().queue_free();
            this.clone().upcast::<Node>().remove_child(node);
        }
    }
}
