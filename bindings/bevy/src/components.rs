//! What the plugin writes on an actor's entity. Each is touched only when it changes, and is absent when there is
//! nothing to say. They are copies: writing to one changes nothing in the simulation.

use std::ops::Deref;

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use genius_loci::{Action, Id, Journey, Position, Ref as ThingRef, RoleHeld, Thing};

/// An actor that is in a detailed area, driven, or a player. The entity also has its `Name`, a `Transform` and a
/// `Visibility`.
///
/// A reference to it names the actor in any command.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct Actor {
    id: Id,
    name: String,
    kind: String,
}

impl Actor {
    pub(crate) fn of(thing: Thing) -> Self {
        Self { id: thing.id(), name: thing.name(), kind: thing.kind().into() }
    }

    /// After a patch it is stale until the next [`LociSystems::Publish`](crate::LociSystems::Publish).
    pub fn id(&self) -> Id {
        self.id
    }

    /// Its full name, which outlasts loads, and any patch that does not rename it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its kind, which `become` may change.
    pub fn kind(&self) -> &str {
        &self.kind
    }
}

impl From<&Actor> for ThingRef {
    /// By name, since the world may be patched before the command is carried out.
    fn from(actor: &Actor) -> Self {
        actor.name().into()
    }
}

/// The actor's kind says `player = true`. Its `Transform` is the game's to move.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player;

/// Where the simulation has the actor. Absent on a road between settlements.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct ActorPosition(pub(crate) Position);

/// How a walker moves in the scene. Absent while it stands still, and while the game moves it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActorMotion {
    /// For each second of the world's time.
    pub velocity: Vec3,
    /// The length of `velocity`.
    pub speed: f32,
}

/// How far a player or a driven body has got on a road between settlements.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct ActorJourney(pub(crate) Journey);

/// The roles that the actor holds, in the order in which it took them.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct ActorRoles(pub(crate) Vec<RoleHeld>);

/// The walk or interaction that the actor is in the middle of. It also counts as changed when the same one starts over.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActorAction {
    /// The interaction. `None` for a walk.
    pub what: Option<String>,
    /// What the interaction is done to.
    pub target: Option<String>,
    /// Where this leg of a walk ends.
    pub to: Option<Position>,
    /// The interaction's `host` data, as JSON.
    pub host: Option<String>,
}

impl ActorAction {
    pub(crate) fn of(Action { what, target, to, host, .. }: Action) -> Self {
        Self { what, target, to, host }
    }
}

/// How much of the [`ActorAction`] is done, from 0 to 1. It is kept apart because it changes every frame.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct ActionProgress(pub(crate) f32);

/// The name of the innermost activity that the actor is in the middle of.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct Activity(pub(crate) String);

/// The actor's own `host` data as JSON, or if it has none, its kind's.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct HostData(pub(crate) String);

macro_rules! reads_as {
    ($($component:ty: $target:ty),*) => {$(
        impl Deref for $component {
            type Target = $target;

            fn deref(&self) -> &$target {
                &self.0
            }
        }
    )*};
}

reads_as!(ActorPosition: Position, ActorJourney: Journey, ActorRoles: [RoleHeld]);
reads_as!(ActionProgress: f32, Activity: str, HostData: str);

/// Makes an entity's component what it should be, without waking change detection for nothing.
pub(crate) fn keep<T>(entity: &mut EntityCommands, held: Option<Mut<T>>, wanted: Option<T>)
where
    T: Component<Mutability = Mutable> + PartialEq,
{
    match (held, wanted) {
        (Some(mut held), Some(wanted)) => _ = held.set_if_neq(wanted),
        (None, None) => {}
        (None, Some(wanted)) => _ = entity.try_insert(wanted),
        (Some(_), None) => _ = entity.try_remove::<T>(),
    }
}
