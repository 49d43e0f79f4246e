//! Commands in, and events and refusals out.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use genius_loci::{Command, Error, Event, EventKind};

use crate::{Actors, IntentCancelled, Loci};

/// A command for the next [`LociSystems::Submit`](crate::LociSystems::Submit). They are carried out as written.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct LociCommand(pub Command);

/// An event that the simulation is [subscribed](genius_loci::Simulation::subscribe) to.
/// The plugin's own subscription brings `Spawned`, `Intent` and `Cancelled`.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct LociEvent(pub Event);

impl Deref for LociEvent {
    type Target = Event;

    fn deref(&self) -> &Event {
        &self.0
    }
}

/// Something could not be done, and the world is as it was.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct Refused {
    /// The game's command, or the one that a component stood for. `None` if the clock could not advance, or no area
    /// could be found at a transform.
    pub command: Option<Command>,
    /// The cause.
    pub error: Error,
}

/// The simulation, with somewhere for its refusals to go.
#[derive(SystemParam)]
pub(crate) struct Submitter<'w> {
    pub loci: ResMut<'w, Loci>,
    refused: MessageWriter<'w, Refused>,
}

impl Submitter<'_> {
    /// True if it was carried out.
    pub fn submit(&mut self, command: Command) -> bool {
        let Err(error) = self.loci.submit(command.clone()) else { return true };
        self.refuse(Some(command), error);
        false
    }

    pub fn refuse(&mut self, command: Option<Command>, error: Error) {
        self.refused.write(Refused { command, error });
    }
}

pub(crate) fn submit_commands(mut submitter: Submitter, mut commands: MessageReader<LociCommand>) {
    for LociCommand(command) in commands.read() {
        submitter.submit(command.clone());
    }
}

pub(crate) fn publish_events(
    mut loci: ResMut<Loci>,
    mut actors: ResMut<Actors>,
    mut events: MessageWriter<LociEvent>,
    mut cancellations: MessageWriter<IntentCancelled>,
) {
    for event in loci.drain_events() {
        match &event.kind {
            EventKind::Spawned { thing, .. } => actors.consider(thing),
            EventKind::Intent(intent) => actors.consider(&intent.actor),
            &EventKind::Cancelled { ref actor, ticket, why, .. } => {
                cancellations.write_batch(actors.entity(actor).map(|entity| IntentCancelled { entity, ticket, why }));
            }
            _ => {}
        }
        events.write(LociEvent(event));
    }
}
