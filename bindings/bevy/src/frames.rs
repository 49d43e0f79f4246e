//! Between an area's coordinates and the scene's.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Quat, Vec3};
use bevy_transform::components::Transform;
use genius_loci::{Place, Position};

/// Where each area's map or anchors lie in the scene. One that is not listed has the scene's own coordinates.
///
/// A tile map starts at its origin, with one unit to a tile, so a world with several needs a frame for each.
#[derive(Resource, Clone, Debug, Default)]
pub struct AreaFrames(HashMap<String, Transform>);

impl AreaFrames {
    /// Places the area that has a map or anchors. A room that is drawn on that map has no frame of its own.
    pub fn insert(&mut self, area: impl Into<String>, frame: Transform) {
        self.0.insert(area.into(), frame);
    }

    /// A position's point in the scene.
    pub fn translation(&self, position: &Position) -> Vec3 {
        self.of(&position.area).transform_point(DVec3::from(position.point).as_vec3())
    }

    /// The rotation that turns +Z the way that an anchor faces: 0 degrees is the area's +Z, and 90 its +X.
    pub fn rotation(&self, position: &Position) -> Option<Quat> {
        Some(self.of(&position.area).rotation * Quat::from_rotation_y(position.facing?.to_radians() as f32))
    }

    /// The area's anchor or floor tile that is nearest to a point in the scene.
    pub fn place(&self, area: &str, point: Vec3) -> Place {
        Place::near(area, self.local(area, point).as_dvec3().into())
    }

    pub(crate) fn local(&self, area: &str, point: Vec3) -> Vec3 {
        self.0.get(area).map_or(point, |frame| frame.compute_affine().inverse().transform_point3(point))
    }

    fn of(&self, area: &str) -> Transform {
        self.0.get(area).copied().unwrap_or_default()
    }
}
