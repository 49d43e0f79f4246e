//! The app that every test plays.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_genius_loci::genius_loci::{Command, EventKind, Simulation, Source};
use bevy_genius_loci::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::TransformPlugin;

pub const FRAME: Duration = Duration::from_millis(100);

/// All that the plugin has said.
#[derive(Resource, Default)]
pub struct Heard {
    pub events: Vec<EventKind>,
    pub cancellations: Vec<IntentCancelled>,
    pub refusals: Vec<(Option<Command>, String)>,
}

pub struct Game(pub App);

/// A built-in world in which nothing lingers in detail.
pub fn simulation(world: &str) -> Simulation {
    Simulation::new(&Source::built_in(world).set("membrane.keep=0").load().unwrap(), 1)
}

impl Game {
    /// After its first frame, which takes no time.
    pub fn with(plugin: LociPlugin, simulation: Simulation) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, TransformPlugin, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
            .insert_resource(Loci::new(simulation))
            .init_resource::<Heard>()
            .add_systems(Update, hear)
            .update();
        Self(app)
    }

    pub fn of(world: &str) -> Self {
        Self::with(LociPlugin::default(), simulation(world))
    }

    /// The inn with its pub in view, and the camera.
    pub fn in_the_pub() -> (Self, Entity) {
        let mut game = Self::of("inn");
        let camera = game.spawn(LociObserver::of("pub"));
        game.play(1);
        (game, camera)
    }

    pub fn play(&mut self, frames: u32) -> &mut Self {
        (0..frames).for_each(|_| self.0.update());
        self
    }

    #[track_caller]
    pub fn play_until(&mut self, has_happened: impl Fn(&Self) -> bool) {
        assert!((0..3000).any(|_| has_happened(self.play(1))), "it never happened");
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.0.world_mut().spawn(bundle).id()
    }

    pub fn send(&mut self, message: impl Message) -> &mut Self {
        self.0.world_mut().write_message(message);
        self
    }

    pub fn order(&mut self, line: &str) -> &mut Self {
        self.send(LociCommand(line.parse().unwrap()))
    }

    pub fn loci(&self) -> &Loci {
        self.0.world().resource()
    }

    pub fn loci_mut(&mut self) -> Mut<'_, Loci> {
        self.0.world_mut().resource_mut()
    }

    pub fn clock(&mut self) -> Mut<'_, LociClock> {
        self.0.world_mut().resource_mut()
    }

    pub fn heard(&self) -> &Heard {
        self.0.world().resource()
    }

    #[track_caller]
    pub fn entity(&self, actor: &str) -> Entity {
        self.0.world().resource::<Actors>().entity(actor).expect("the actor has an entity")
    }

    pub fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.0.world_mut().entity_mut(entity)
    }

    pub fn body(&mut self, actor: &str) -> EntityWorldMut<'_> {
        self.edit(self.entity(actor))
    }

    #[track_caller]
    pub fn get<T: Component>(&self, actor: &str) -> Option<&T> {
        self.0.world().get(self.entity(actor))
    }

    /// The names on the actors' entities.
    pub fn cast(&mut self) -> Vec<String> {
        let mut names = self.0.world_mut().query_filtered::<&Name, With<Actor>>();
        let mut names: Vec<_> = names.iter(self.0.world()).map(Name::to_string).collect();
        names.sort();
        names
    }

    /// In how many of the next frames an actor's component counts as changed.
    pub fn changes<T: Component>(&mut self, actor: &str, frames: u32) -> usize {
        let tick = |game: &Self| game.0.world().entity(game.entity(actor)).get_ref::<T>().unwrap().last_changed();
        (0..frames).filter(|_| tick(self) != tick(self.play(1))).count()
    }

    pub fn is_expanded(&self, area: &str) -> bool {
        self.loci().thing(area).unwrap().is_expanded()
    }

    pub fn is_driven(&self, actor: &str) -> bool {
        self.loci().thing(actor).unwrap().is_driven()
    }

    /// Takes a body over, and returns its first intent.
    pub fn drive(&mut self, actor: &str) -> OpenIntent {
        self.body(actor).insert(Driven::default());
        self.play_until(|game| game.get::<OpenIntent>(actor).is_some());
        self.get::<OpenIntent>(actor).unwrap().clone()
    }
}

fn hear(
    mut heard: ResMut<Heard>,
    mut events: MessageReader<LociEvent>,
    mut cancellations: MessageReader<IntentCancelled>,
    mut refusals: MessageReader<Refused>,
) {
    heard.events.extend(events.read().map(|event| event.kind.clone()));
    heard.cancellations.extend(cancellations.read());
    heard.refusals.extend(refusals.read().map(|refusal| (refusal.command.clone(), refusal.error.to_string())));
}
