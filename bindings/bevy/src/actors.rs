//! Which actors have entities, and keeping those up to date.

use std::collections::{BTreeMap, HashMap};

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec3;
use bevy_transform::components::{GlobalTransform, Transform};
use genius_loci::{Id, Query as Selection, Thing};

use crate::components::keep;
use crate::frames::Pose;
use crate::{
    ActionProgress, Activity, Actor, ActorAction, ActorJourney, ActorMotion, ActorPosition, ActorRoles, AreaFrames,
    HostData, Loci, Player,
};

/// Finds an actor's entity from its name, which is how events speak of it.
#[derive(Resource, Debug, Default)]
pub struct Actors {
    /// In order of id, so that the same game gives its commands in the same order.
    pub(crate) bodies: BTreeMap<Id, Body>,
    entities: HashMap<String, Entity>,
    /// Those outside the detailed areas that may be players or driven.
    candidates: Vec<String>,
    /// The serial of the [`Loci`] that the entities stand for.
    source: Option<u64>,
}

#[derive(Debug)]
pub(crate) struct Body {
    pub entity: Entity,
    pub name: String,
    /// As the simulation last had it. A `Driven` that disagrees is the game's wish.
    pub driven: bool,
    /// What the plugin last gave its transform. `None` while the game moves it.
    shown: Option<Pose>,
}

impl Actors {
    /// The entity of the actor with this full name, if it has one.
    pub fn entity(&self, name: &str) -> Option<Entity> {
        self.entities.get(name).copied()
    }

    pub(crate) fn consider(&mut self, name: &str) {
        if !self.entities.contains_key(name) {
            self.candidates.push(name.into());
        }
    }

    /// A patch changes every id, and may change a name. Returns the bodies of those who are gone.
    fn renumber(&mut self, loci: &Loci) -> Vec<Body> {
        let stale: Vec<_> = self.bodies.extract_if(.., |&id, _| loci.thing(id).is_err()).collect();
        stale.iter().for_each(|(_, body)| _ = self.entities.remove(&body.name));
        let mut gone = Vec::new();
        for (id, body) in stale {
            let Ok(thing) = loci.carry(id).and_then(|id| loci.thing(id)) else {
                gone.push(body);
                continue;
            };
            self.entities.insert(thing.name(), body.entity);
            self.bodies.insert(thing.id(), Body { name: thing.name(), ..body });
        }
        gone
    }
}

/// The game moves these, so they have entities wherever they are.
fn is_the_games(thing: Thing) -> bool {
    thing.is_player() || thing.is_driven()
}

/// Nothing that the game has hung on the old entities need hold in another history, so none is kept.
pub(crate) fn follow_replacement(mut commands: Commands, loci: Option<Res<Loci>>, mut actors: ResMut<Actors>) {
    let source = loci.as_ref().map(|loci| loci.serial);
    if actors.source == source {
        return;
    }
    for body in std::mem::replace(&mut *actors, Actors { source, ..Actors::default() }).bodies.into_values() {
        commands.entity(body.entity).try_despawn();
    }
    let Some(loci) = loci else { return };
    let everybody = loci.select(&Selection::all().actors()).into_iter().flatten().flat_map(|id| loci.thing(id));
    actors.candidates = everybody.filter(|&thing| is_the_games(thing)).map(|thing| thing.name()).collect();
}

/// Despawns the entities of those who have left, and makes blank ones for those who have come.
pub(crate) fn keep_roll(
    mut commands: Commands,
    loci: Res<Loci>,
    mut actors: ResMut<Actors>,
    living: Query<(), With<Actor>>,
) {
    let actors = &mut *actors;
    let mut gone = actors.renumber(&loci);
    let mut wanted = loci.select(&Selection::all().actors().expanded()).unwrap_or_default();
    let known = actors.bodies.keys().flat_map(|&id| loci.thing(id));
    let elsewhere = actors.candidates.drain(..).flat_map(|name| loci.thing(name)).chain(known);
    wanted.extend(elsewhere.filter(|&thing| is_the_games(thing)).map(|thing| thing.id()));
    wanted.sort_unstable();

    // A driven body whose entity has been despawned is first handed back.
    let has_left =
        |id: &Id, body: &mut Body| wanted.binary_search(id).is_err() || !living.contains(body.entity) && !body.driven;
    for (_, body) in actors.bodies.extract_if(.., has_left) {
        actors.entities.remove(&body.name);
        gone.push(body);
    }
    for body in gone {
        commands.entity(body.entity).try_despawn();
    }
    for thing in wanted.into_iter().flat_map(|id| loci.thing(id)) {
        actors.bodies.entry(thing.id()).or_insert_with(|| {
            let (name, entity) = (thing.name(), commands.spawn_empty().id());
            actors.entities.insert(name.clone(), entity);
            Body { entity, name, driven: false, shown: None }
        });
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Mirrored {
    actor: Option<&'static mut Actor>,
    player: Option<&'static mut Player>,
    position: Option<&'static mut ActorPosition>,
    motion: Option<&'static mut ActorMotion>,
    journey: Option<&'static mut ActorJourney>,
    roles: Option<&'static mut ActorRoles>,
    action: Option<&'static mut ActorAction>,
    progress: Option<&'static mut ActionProgress>,
    activity: Option<&'static mut Activity>,
    host: Option<&'static mut HostData>,
    transform: Option<&'static mut Transform>,
}

pub(crate) fn mirror(
    mut commands: Commands,
    loci: Res<Loci>,
    frames: Res<AreaFrames>,
    mut actors: ResMut<Actors>,
    mut entities: Query<Mirrored>,
) {
    for (&id, body) in &mut actors.bodies {
        let (Ok(thing), Ok(mut held)) = (loci.thing(id), entities.get_mut(body.entity)) else { continue };
        let entity = &mut commands.entity(body.entity);

        let (action, pose) = (thing.action(), frames.pose(&loci, thing));
        let own_pose = pose.filter(|_| !is_the_games(thing));
        match (held.transform, own_pose) {
            (None, _) if held.actor.is_none() => {
                let transform = pose.map(|pose| pose.applied_to(Transform::IDENTITY)).unwrap_or_default();
                entity.try_insert((transform, GlobalTransform::from(transform)));
                #[cfg(feature = "visibility")]
                entity.try_insert(bevy_camera::visibility::Visibility::default());
            }
            (Some(mut transform), Some(pose)) if own_pose != body.shown => {
                transform.set_if_neq(pose.applied_to(*transform));
            }
            _ => {}
        }
        body.shown = own_pose;
        let velocity = own_pose.map(|pose| pose.velocity).filter(|&velocity| velocity != Vec3::ZERO);
        keep(entity, held.motion, velocity.map(|velocity| ActorMotion { velocity, speed: velocity.length() }));
        keep(entity, held.position, thing.position().map(ActorPosition));
        keep(entity, held.journey, thing.journey().map(ActorJourney));
        keep(entity, held.roles, Some(thing.roles()).filter(|roles| !roles.is_empty()).map(ActorRoles));

        let progress = action.as_ref().map(|action| ActionProgress(action.progress as f32));
        if let (Some(action), Some(before), Some(now)) = (&mut held.action, &held.progress, progress)
            && now.0 < before.0
        {
            action.set_changed();
        }
        keep(entity, held.action, action.map(ActorAction::of));
        keep(entity, held.progress, progress);
        keep(entity, held.activity, thing.activity().map(|name| Activity(name.into())));
        keep(entity, held.host, thing.host().map(|json| HostData(json.into())));
        keep(entity, held.player, thing.is_player().then_some(Player));

        // `Actor` comes last, so that whoever observes its arrival finds the rest.
        match held.actor {
            None => _ = entity.try_insert((Name::new(body.name.clone()), Actor::of(thing))),
            Some(mut actor) if (actor.id(), actor.kind()) != (id, thing.kind()) => {
                if actor.name() != body.name {
                    entity.try_insert(Name::new(body.name.clone()));
                }
                *actor = Actor::of(thing);
            }
            Some(_) => {}
        }
    }
}
