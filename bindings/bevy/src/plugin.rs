//! The plugin, and the order of its systems.

use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};

use crate::{Actors, Answer, AreaFrames, IntentCancelled, Loci, LociClock, LociCommand, LociEvent, Refused};
use crate::{actors, clock, driving, frames, messages, observers};

/// Runs the simulation in the [`Loci`] resource, while there is one. It needs Bevy's `TimePlugin`, and to read
/// transforms, its `TransformPlugin`.
#[derive(Clone, Debug)]
pub struct LociPlugin {
    schedule: InternedScheduleLabel,
}

impl LociPlugin {
    /// Runs in another schedule than `PreUpdate`, such as `FixedPreUpdate`.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for LociPlugin {
    fn default() -> Self {
        Self::in_schedule(PreUpdate)
    }
}

/// The plugin's work, in order. What a game asks for in one frame is carried out at the instant that it saw.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LociSystems {
    /// Observers, driven bodies, commands and answers go into the simulation.
    Submit,
    /// The world's time moves on, by the [`LociClock`].
    Advance,
    /// Events become messages, and the actors' entities are brought up to date.
    Publish,
}

impl Plugin for LociPlugin {
    fn build(&self, app: &mut App) {
        let running = || resource_exists::<Loci>;
        // A body is taken over before anything is said of it, and handed back after.
        let submit = (
            frames::follow_space,
            observers::move_membrane,
            driving::take_over,
            driving::report_positions,
            messages::submit_commands,
            driving::submit_answers,
            driving::hand_back,
        );
        let publish =
            (frames::follow_space, messages::publish_events, actors::keep_roll, actors::mirror, driving::mirror);
        app.init_resource::<LociClock>()
            .init_resource::<AreaFrames>()
            .init_resource::<Actors>()
            .add_message::<LociCommand>()
            .add_message::<Answer>()
            .add_message::<LociEvent>()
            .add_message::<IntentCancelled>()
            .add_message::<Refused>()
            .configure_sets(self.schedule, (LociSystems::Submit, LociSystems::Advance, LociSystems::Publish).chain())
            .add_systems(
                self.schedule,
                (
                    (actors::follow_replacement, submit.chain().run_if(running())).chain().in_set(LociSystems::Submit),
                    clock::advance.run_if(running()).in_set(LociSystems::Advance),
                    // The game may have loaded between the sets.
                    (actors::follow_replacement, publish.chain().run_if(running()))
                        .chain()
                        .in_set(LociSystems::Publish),
                ),
            );
    }
}
