//! Components that move the membrane.

use bevy_ecs::prelude::*;
use bevy_transform::components::GlobalTransform;
use genius_loci::{Command, Error, Place, Simulation, Viewpoint};

use crate::AreaFrames;
use crate::messages::Submitter;

/// Keeps an area and all that is in it in full detail, for as long as the component is there.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LociObserver {
    /// Its full name. Empty for [`here`](Self::here).
    pub area: String,
    /// Every area within so many tiles along the route is in detail too. They are measured from the entity's
    /// `GlobalTransform`, or if it has none, from the middle of the area.
    pub radius: u32,
}

impl LociObserver {
    /// With no radius.
    pub fn of(area: impl Into<String>) -> Self {
        Self { area: area.into(), radius: 0 }
    }

    /// Of whichever area is at the entity's `GlobalTransform`, of those with an `origin`, `anchors` or a frame.
    pub fn here() -> Self {
        Self::of("")
    }

    /// Sets [`radius`](Self::radius).
    #[must_use]
    pub fn within(self, radius: u32) -> Self {
        Self { radius, ..self }
    }
}

fn place_of(
    simulation: &Simulation,
    frames: &AreaFrames,
    area: &str,
    transform: Option<&GlobalTransform>,
) -> Result<Place, Error> {
    match transform {
        Some(transform) => frames.place_in(simulation, area, transform.translation()),
        None if area.is_empty() => Err(Error::Command("`LociObserver::here` needs a `GlobalTransform`".into())),
        None => Ok(area.into()),
    }
}

pub(crate) fn move_membrane(
    mut submitter: Submitter,
    frames: Res<AreaFrames>,
    observers: Query<(&LociObserver, Option<&GlobalTransform>)>,
    mut told: Local<Vec<String>>,
) {
    let (mut wanted, told_before) = (Vec::new(), std::mem::take(&mut *told));
    for (&LociObserver { ref area, radius }, transform) in &observers {
        let place = place_of(&submitter.loci, &frames, area, transform);
        let command = place.as_ref().ok().map(|place| Command::observe(place.clone(), radius));
        match place.and_then(|place| Viewpoint::new(&submitter.loci, place, radius)) {
            Ok(viewpoint) => wanted.push(viewpoint),
            // It is told once, and not every frame.
            Err(error) => {
                told.push(error.to_string());
                if !told_before.contains(&error.to_string()) {
                    submitter.refuse(command, error);
                }
            }
        }
    }
    let mut viewpoints = std::mem::take(&mut submitter.loci.viewpoints);
    viewpoints.move_to(wanted, |command| submitter.submit(command));
    submitter.loci.viewpoints = viewpoints;
}
