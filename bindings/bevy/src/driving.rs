//! Bodies that the game moves: taking them over, their intents, and the answers.

use std::ops::Deref;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_transform::components::GlobalTransform;
use genius_loci::{Cancellation, Command, Intent};

use crate::messages::Submitter;
use crate::{Actor, Actors, AreaFrames, Loci};

/// Makes an [`Actor`]'s body the game's to move. Removing it, or despawning the entity, hands the body back.
///
/// The plugin removes it if the body times out or cannot be taken over, and adds it to one that is driven already,
/// as after a load.
#[derive(Component, Clone, Copy, Debug)]
pub struct Driven {
    patience: Duration,
}

impl Driven {
    /// The body is handed back if an intent takes this much more world time than it would in the simulation, with no
    /// new position. It is read when the body is taken over. The default is a minute.
    pub fn with_patience(patience: Duration) -> Self {
        Self { patience }
    }
}

impl Default for Driven {
    fn default() -> Self {
        Self::with_patience(Duration::from_secs(60))
    }
}

/// What a [`Driven`] body is to do, until it is [answered](Answer) or [cancelled](IntentCancelled).
///
/// It changes once for each ticket, so its `takes` and `expires` are as of that frame.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct OpenIntent(Intent);

impl Deref for OpenIntent {
    type Target = Intent;

    fn deref(&self) -> &Intent {
        &self.0
    }
}

/// The area that the game has a player or a driven body in. While this is there, each change to it or to the
/// entity's `GlobalTransform` is reported to the simulation.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct InArea(pub String);

impl InArea {
    /// Whichever is at the entity's `GlobalTransform`, of those with an `origin`, `anchors` or a frame.
    /// Its name is empty.
    pub fn here() -> Self {
        Self(String::new())
    }
}

/// Ends an [`OpenIntent`]. One that comes too late, after a cancellation or a load, is dropped.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    entity: Entity,
    ticket: u32,
    succeeded: bool,
}

impl Answer {
    /// The body has arrived, or finished its interaction.
    pub fn done(entity: Entity, ticket: u32) -> Self {
        Self { entity, ticket, succeeded: true }
    }

    /// The body could not do it.
    pub fn fail(entity: Entity, ticket: u32) -> Self {
        Self { entity, ticket, succeeded: false }
    }
}

/// A ticket has ended with no answer.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IntentCancelled {
    /// Whose. If the actor is gone, the entity may be too.
    pub entity: Entity,
    /// Which.
    pub ticket: u32,
    /// The cause.
    pub why: Cancellation,
}

fn is_driven(loci: &Loci, name: &str) -> bool {
    loci.thing(name).is_ok_and(|thing| thing.is_driven())
}

pub(crate) fn take_over(mut submitter: Submitter, mut actors: ResMut<Actors>, wishes: Query<&Driven>) {
    for body in actors.bodies.values_mut().filter(|body| !body.driven) {
        let Ok(wish) = wishes.get(body.entity) else { continue };
        // After a refusal this makes it look handed back, so that `mirror` takes the component away.
        body.driven = true;
        if !is_driven(&submitter.loci, &body.name) {
            submitter.submit(Command::drive(&body.name, wish.patience));
        }
    }
}

pub(crate) fn hand_back(mut submitter: Submitter, mut actors: ResMut<Actors>, wishes: Query<&Driven>) {
    for body in actors.bodies.values_mut().filter(|body| body.driven && !wishes.contains(body.entity)) {
        body.driven = false;
        if is_driven(&submitter.loci, &body.name) {
            submitter.submit(Command::release(&body.name));
        }
    }
}

type Moved = Or<(Changed<GlobalTransform>, Changed<InArea>, Added<Driven>)>;

pub(crate) fn report_positions(
    mut submitter: Submitter,
    actors: Res<Actors>,
    frames: Res<AreaFrames>,
    moved: Query<(&InArea, &GlobalTransform), Moved>,
) {
    for body in actors.bodies.values() {
        let Ok((InArea(area), transform)) = moved.get(body.entity) else { continue };
        let thing = submitter.loci.thing(&body.name);
        if thing.is_ok_and(|thing| (thing.is_player() || thing.is_driven()) && thing.position().is_some()) {
            match frames.place_in(&submitter.loci, area, transform.translation()) {
                Ok(place) => _ = submitter.submit(Command::report(&body.name, place)),
                Err(error) => submitter.refuse(None, error),
            }
        }
    }
}

pub(crate) fn submit_answers(mut submitter: Submitter, mut answers: MessageReader<Answer>, actors: Query<&Actor>) {
    for &Answer { entity, ticket, succeeded } in answers.read() {
        let Ok(actor) = actors.get(entity) else { continue };
        // Even the answer before this one may have changed this actor's mind.
        let open = submitter.loci.thing(actor).ok().and_then(|thing| thing.intent());
        if open.is_some_and(|open| open.ticket == ticket) {
            submitter.submit(if succeeded { Command::done(actor, ticket) } else { Command::fail(actor, ticket) });
        }
    }
}

/// Goes by the simulation's state, not its events, so that a load or a patch needs nothing more.
pub(crate) fn mirror(mut commands: Commands, loci: Res<Loci>, mut actors: ResMut<Actors>, intents: Query<&OpenIntent>) {
    for (&id, body) in &mut actors.bodies {
        let (Ok(thing), Ok(mut entity)) = (loci.thing(id), commands.get_entity(body.entity)) else { continue };
        match (std::mem::replace(&mut body.driven, thing.is_driven()), body.driven) {
            (false, true) => _ = entity.try_insert_if_new(Driven::default()),
            (true, false) => _ = entity.try_remove::<Driven>(),
            _ => {}
        }
        match (intents.get(body.entity).ok(), thing.intent()) {
            (Some(held), Some(open)) if (held.ticket, &held.to) == (open.ticket, &open.to) => {}
            (_, Some(open)) => _ = entity.try_insert(OpenIntent(open)),
            (Some(_), None) => _ = entity.try_remove::<OpenIntent>(),
            (None, None) => {}
        }
    }
}
