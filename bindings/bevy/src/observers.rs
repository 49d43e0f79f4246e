//! Components that move the membrane.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_math::{IVec3, Vec3};
use bevy_transform::components::GlobalTransform;
use genius_loci::{Command, Error, Place, Simulation};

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

    /// Of whichever area is at the entity's `GlobalTransform`, of those that the world gives an `origin` or `anchors`.
    pub fn here() -> Self {
        Self::of("")
    }

    /// Sets [`radius`](Self::radius).
    #[must_use]
    pub fn within(self, radius: u32) -> Self {
        Self { radius, ..self }
    }
}

/// What the simulation is told of an observer. Its place is in whole tiles, so that a camera's sway costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Gaze {
    radius: u32,
    cell: Option<[i32; 3]>,
}

impl Gaze {
    fn command(self, area: &str, tile: f32) -> Command {
        let middle = |cell| ((IVec3::from(cell).as_vec3() + Vec3::splat(0.5)) * tile).as_dvec3().into();
        Command::observe(self.cell.map_or(area.into(), |cell| Place::near(area, middle(cell))), self.radius)
    }
}

#[derive(Debug, Default)]
struct Watch {
    asked: Vec<Gaze>,
    /// How many observers the simulation has for them.
    standing: usize,
}

/// The observers that the plugin answers for, by area.
#[derive(Debug)]
pub(crate) struct Placed(BTreeMap<String, Watch>);

impl Placed {
    pub fn found_in(simulation: &Simulation) -> Self {
        let mut watches = BTreeMap::<_, Watch>::new();
        simulation.observers().into_iter().for_each(|area| watches.entry(area).or_default().standing += 1);
        Self(watches)
    }
}

fn area_at(simulation: &Simulation, point: Option<Vec3>) -> Result<String, Error> {
    let point = point.ok_or_else(|| Error::Command("`LociObserver::here` needs a `GlobalTransform`".into()))?;
    Ok(simulation.thing(simulation.place_at(point.as_dvec3().into())?.holder())?.name())
}

/// `leave` takes an area's oldest observer, so a change to one replaces all of that area's.
/// The new come before any of the old go, or what both cover would be coarsened in between.
pub(crate) fn move_membrane(
    mut submitter: Submitter,
    frames: Res<AreaFrames>,
    observers: Query<(&LociObserver, Option<&GlobalTransform>)>,
    mut was_lost: Local<bool>,
) {
    let (mut wanted, mut lost) = (BTreeMap::<Cow<str>, Vec<Gaze>>::new(), None);
    let tile = frames.space.units_per_tile as f32;
    for (&LociObserver { ref area, radius }, transform) in &observers {
        let point = transform.map(|transform| frames.local(area, transform.translation()));
        let cell = point.filter(|_| radius > 0).map(|point| (point / tile).floor().as_ivec3().into());
        match if area.is_empty() { area_at(&submitter.loci, point).map(Cow::from) } else { Ok(area.into()) } {
            Ok(area) => wanted.entry(area).or_default().push(Gaze { radius, cell }),
            Err(error) => lost = Some(error),
        }
    }
    // Like any other refusal of an observer, it is told once and not every frame.
    if !std::mem::replace(&mut *was_lost, lost.is_some()) {
        lost.into_iter().for_each(|error| submitter.refuse(error));
    }
    let mut earlier = std::mem::take(&mut submitter.loci.placed.0);
    for (area, mut asked) in wanted {
        let area = &*area;
        asked.sort_unstable();
        let unchanged = earlier.get(area).is_some_and(|watch| watch.asked == asked);
        let (area, watch) = unchanged.then(|| earlier.remove_entry(area)).flatten().unwrap_or_else(|| {
            let standing = asked.iter().filter(|gaze| submitter.submit(gaze.command(area, tile))).count();
            (area.into(), Watch { asked, standing })
        });
        submitter.loci.placed.0.insert(area, watch);
    }
    for (area, watch) in earlier {
        (0..watch.standing).for_each(|_| _ = submitter.submit(Command::leave(&area)));
    }
}
