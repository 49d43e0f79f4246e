//! Between the world's space and the scene's.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Quat, Vec3};
use bevy_transform::components::Transform;
use genius_loci::inspect::{Floor, Settlement};
use genius_loci::{Error, Id, Place, Position, Simulation, Space, Thing, Up};

use crate::Loci;
use crate::landing::{Landing, floor_of};

/// Moves areas in the scene, from where the world has them. A world that gives its areas an `origin` needs none.
#[derive(Resource, Clone, Debug, Default)]
pub struct AreaFrames {
    frames: HashMap<String, Transform>,
    /// That of the running world.
    pub(crate) space: Space,
}

/// How a thing is to be drawn in the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    pub translation: Vec3,
    pub rotation: Option<Quat>,
    pub velocity: Vec3,
}

fn vector(point: [f64; 3]) -> Vec3 {
    DVec3::from(point).as_vec3()
}

impl AreaFrames {
    /// Places the area that has a map or anchors. A room that is drawn on that map has no frame of its own.
    pub fn insert(&mut self, area: impl Into<String>, frame: Transform) {
        self.frames.insert(area.into(), frame);
    }

    /// A position's point in the scene.
    pub fn translation(&self, position: &Position) -> Vec3 {
        self.of(&position.area).transform_point(vector(position.point))
    }

    /// The rotation that turns +Z the way that an anchor faces: 0 degrees is the area's +Z, and 90 its +X.
    /// In a world whose up is z it turns +X: 0 degrees is the area's +X, and 90 its +Y.
    pub fn rotation(&self, position: &Position) -> Option<Quat> {
        Some(self.of(&position.area).rotation * self.turn(position.facing?))
    }

    /// The area's anchor or floor tile that is nearest to a point in the scene.
    pub fn place(&self, area: &str, point: Vec3) -> Place {
        Place::near(area, self.local(area, point).as_dvec3().into())
    }

    /// The same for a room too, which moves with the map that it is drawn on, and for `here()`, whose name is empty.
    pub(crate) fn place_in(&self, simulation: &Simulation, area: &str, point: Vec3) -> Result<Place, Error> {
        if area.is_empty() {
            return self.place_at(simulation, point);
        }
        let middle = if self.frames.is_empty() { None } else { simulation.locate(area).ok() };
        let owner = middle.as_ref().map_or(area, |middle| middle.area.as_str());
        Ok(Place::near(area, self.local(owner, point).as_dvec3().into()))
    }

    /// As [`Simulation::place_at`], with each floor where the scene has it.
    fn place_at<'a>(&self, simulation: &'a Simulation, point: Vec3) -> Result<Place, Error> {
        let unframed = simulation.place_at(point.as_dvec3().into());
        if self.frames.is_empty() {
            return unframed;
        }
        let land = |floor: Floor<'a>| Landing::on(simulation, floor, self.of(&floor.area().name()), point);
        let mut landings: Vec<_> =
            self.frames.keys().filter_map(|area| floor_of(simulation, area)).filter_map(land).collect();
        if let Ok(place) = &unframed
            && let Ok(at) = simulation.locate(place.clone())
            && let Some(floor) = floor_of(simulation, &at.area)
            && let Some(nearest) = Landing::on(simulation, floor, Transform::IDENTITY, point)
        {
            if !self.frames.contains_key(&at.area) {
                landings.push(nearest);
            } else if landings.iter().all(|landing| landing.rank() > nearest.rank()) {
                // That floor has been moved away, and the world does not say which is the next nearest.
                let floors = Settlement::all(simulation).flat_map(|settlement| settlement.floors());
                let placed = floors.filter(|floor| floor.origin().is_some() || floor.anchors().next().is_some());
                landings.extend(placed.filter_map(land));
            }
        }
        let best = landings.into_iter().min_by_key(Landing::rank);
        best.map_or(unframed, |landing| Ok(landing.place(simulation)))
    }

    fn local(&self, area: &str, point: Vec3) -> Vec3 {
        self.frames.get(area).map_or(point, |frame| frame.compute_affine().inverse().transform_point3(point))
    }

    pub(crate) fn pose(&self, simulation: &Simulation, thing: Thing) -> Option<Pose> {
        let (motion, frame_of) = (thing.motion()?, |area: Id| simulation.name_of(area).map(|name| self.of(&name)));
        let frame = if self.frames.is_empty() { Transform::IDENTITY } else { frame_of(motion.area).ok()? };
        // The world's line from one area to the next is not the scene's, if their frames differ.
        let is_parted = |next: Id| next != motion.area && frame_of(next).is_ok_and(|other| other != frame);
        if !self.frames.is_empty() && motion.speed > 0.0 && thing.route().next().is_some_and(|it| is_parted(it.area)) {
            let at = thing.position()?;
            return Some(Pose {
                translation: self.translation(&at),
                rotation: self.rotation(&at),
                velocity: Vec3::ZERO,
            });
        }
        Some(Pose {
            translation: frame.transform_point(vector(motion.point)),
            rotation: motion.facing.map(|degrees| frame.rotation * self.turn(degrees)),
            velocity: frame.rotation * (frame.scale * vector(motion.velocity)),
        })
    }

    fn turn(&self, degrees: f64) -> Quat {
        Quat::from_axis_angle(if self.space.up == Up::Z { Vec3::Z } else { Vec3::Y }, degrees.to_radians() as f32)
    }

    fn of(&self, area: &str) -> Transform {
        self.frames.get(area).copied().unwrap_or_default()
    }
}

impl Pose {
    /// The scale is the game's, and so is the rotation while nothing turns the thing.
    pub fn applied_to(self, transform: Transform) -> Transform {
        Transform { translation: self.translation, rotation: self.rotation.unwrap_or(transform.rotation), ..transform }
    }
}

pub(crate) fn follow_space(loci: Res<Loci>, frames: ResMut<AreaFrames>) {
    frames.map_unchanged(|frames| &mut frames.space).set_if_neq(loci.world().space());
}
