//! Where a point in the scene comes down on one floor, and how that compares with other floors.

use bevy_math::{DVec3, Vec3};
use bevy_transform::components::Transform;
use genius_loci::inspect::{Area, Floor};
use genius_loci::{Id, Place, Position, Simulation};

/// Distances are compared in steps, so that rounding in a frame does not decide between maps that lie on each other.
const STEPS_PER_TILE: f64 = 1000.0;

/// A floor's tile or anchor that is nearest to a point.
pub(crate) struct Landing<'a> {
    floor: Floor<'a>,
    at: Position,
    /// The steps from the point.
    off: u64,
}

/// The map or the anchors that an area declares. A room that is drawn on another's map has none.
pub(crate) fn floor_of<'a>(simulation: &'a Simulation, area: &str) -> Option<Floor<'a>> {
    let area = Area::find(simulation, area).ok()?;
    area.settlement().floors().find(|floor| floor.area().id() == area.id())
}

impl<'a> Landing<'a> {
    /// `frame` puts the floor in the scene. `None` if the point is no position in that frame.
    pub fn on(simulation: &Simulation, floor: Floor<'a>, frame: Transform, point: Vec3) -> Option<Self> {
        let local = frame.compute_affine().inverse().transform_point3(point).as_dvec3();
        let at = simulation.locate(Place::near(floor.area().id(), local.into())).ok()?;
        // The whole of a tile counts as being on it.
        let (space, half) = (simulation.world().space(), if floor.size().is_some() { 0.5 } else { 0.0 });
        let reach = DVec3::from(space.from_tiles([half, 0.0, half])).abs();
        let gap = ((local - DVec3::from(at.point)).abs() - reach).max(DVec3::ZERO) * frame.scale.as_dvec3();
        Some(Self { floor, at, off: (gap.length() / space.units_per_tile * STEPS_PER_TILE).round() as u64 })
    }

    /// The nearest comes first, and of those the smallest.
    pub fn rank(&self) -> (u64, u64, Id) {
        let tiles = self.floor.size().map_or(0, |[width, height]| u64::from(width) * u64::from(height));
        (self.off, tiles, self.floor.area().id())
    }

    /// In its smallest area.
    pub fn place(&self, simulation: &Simulation) -> Place {
        let in_room = |tile: [u32; 2]| {
            // A room comes after those that it is in.
            let places = self.floor.areas().map(|area| Place::tile(area.id(), tile));
            places.filter(|place| simulation.locate(place.clone()).is_ok()).last()
        };
        self.at.tile.and_then(in_room).unwrap_or_else(|| Place::from(&self.at))
    }
}
