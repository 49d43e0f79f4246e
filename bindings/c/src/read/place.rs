//! Places: as the host names them, and as it is told of them.

use genius_loci::{Handedness, Id, Place, Position, Simulation, Up};
use num_enum::TryFromPrimitive;

use crate::border::arguments::{LociId, choice, input, output, unused};
use crate::border::status::{Failure, LociStatus, guard};
use crate::border::symbol::{LociSymbol, intern_some, spell};
use crate::read::query::id_of;
use crate::run::simulation::{LociSimulation, Running, ask};
use crate::run::world::LociWorld;

/// Which field of a `LociPlace` says where in its holder it is.
#[repr(u32)]
#[derive(Clone, Copy, TryFromPrimitive)]
pub enum LociWithin {
    /// None: the middle of an area, or the inside of a thing.
    Middle = 0,
    /// `tile`, a floor tile of the area's map.
    Tile = 1,
    /// `anchor`.
    Anchor = 2,
    /// The anchor or floor tile that is nearest to `point`.
    Near = 3,
}

/// A point or a direction in the game's space.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct LociPoint {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl From<[f64; 3]> for LociPoint {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

impl LociPoint {
    fn read(self) -> Result<[f64; 3], Failure> {
        let point = [self.x, self.y, self.z];
        let refusal = || Failure::bad_argument(format!("{point:?} is not a position"));
        point.iter().all(|along| along.is_finite()).then_some(point).ok_or_else(refusal)
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct LociTile {
    pub x: u32,
    pub y: u32,
}

/// Somewhere in an area, or inside a thing.
#[repr(C)]
#[derive(Clone, Default)]
pub struct LociPlace {
    pub holder: LociId,
    /// A `LociWithin`.
    pub within: u32,
    pub anchor: LociSymbol,
    pub tile: LociTile,
    pub point: LociPoint,
    pub reserved: u64,
}

impl LociPlace {
    pub(crate) fn read(&self) -> Result<Place, Failure> {
        unused(&self.reserved, "place")?;
        let holder = Id::from_bits(self.holder);
        Ok(match choice(self.within, "place.within")? {
            LociWithin::Middle => holder.into(),
            LociWithin::Tile => Place::tile(holder, [self.tile.x, self.tile.y]),
            LociWithin::Anchor => Place::anchor(holder, spell(self.anchor, "place.anchor")?),
            LociWithin::Near => Place::near(holder, self.point.read()?),
        })
    }
}

/// In `LociPosition.flags`: it is on a map, and `tile` is set.
pub const LOCI_POSITION_HAS_TILE: u32 = 1;
/// In `LociPosition.flags`: `facing` is set.
pub const LOCI_POSITION_HAS_FACING: u32 = 2;

/// Where something stands.
#[repr(C)]
#[derive(Default)]
pub struct LociPosition {
    /// The area whose map or anchors these are. 0 if there is no position.
    pub area: LociId,
    pub flags: u32,
    /// In an area with anchors.
    pub anchor: LociSymbol,
    pub tile: LociTile,
    /// The anchor, or the middle of the tile.
    pub point: LociPoint,
    /// The anchor's facing, in degrees.
    pub facing: f64,
    pub reserved: u64,
}

pub fn flags<const N: usize>(bits: [(u32, bool); N]) -> u32 {
    bits.into_iter().filter(|&(_, is_set)| is_set).fold(0, |all, (bit, _)| all | bit)
}

impl LociPosition {
    pub(crate) fn new(simulation: &Simulation, position: Option<&Position>) -> Self {
        position.map_or_else(Self::default, |&Position { ref area, tile, ref anchor, point, facing, .. }| Self {
            area: id_of(simulation, Some(area)),
            flags: flags([(LOCI_POSITION_HAS_TILE, tile.is_some()), (LOCI_POSITION_HAS_FACING, facing.is_some())]),
            anchor: intern_some(anchor.as_deref()),
            tile: tile.map(|[x, y]| LociTile { x, y }).unwrap_or_default(),
            point: point.into(),
            facing: facing.unwrap_or_default(),
            reserved: 0,
        })
    }
}

/// In `LociSpace.flags`: z points to the sky, as in Unreal. If not, y does.
pub const LOCI_SPACE_Z_UP: u32 = 1;
/// In `LociSpace.flags`: the axes are left-handed, as in Unity and Unreal.
pub const LOCI_SPACE_LEFT_HANDED: u32 = 2;

/// The game's unit and axes, in which every point comes and goes.
#[repr(C)]
#[derive(Default)]
pub struct LociSpace {
    pub units_per_tile: f64,
    pub flags: u32,
    pub reserved: [u32; 5],
}

/// What a world's `space` table states.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_world_space(world: *const LociWorld, space: *mut LociSpace) -> LociStatus {
    guard(|| {
        let (space, stated) = (unsafe { output(space, "space") }?, LociWorld::get(world, "world")?.space());
        let is_left = stated.handedness == Handedness::Left;
        space.units_per_tile = stated.units_per_tile;
        space.flags = flags([(LOCI_SPACE_Z_UP, stated.up == Up::Z), (LOCI_SPACE_LEFT_HANDED, is_left)]);
        Ok(())
    })
}

/// The place at a point, for any command or query. Its `holder` is the smallest area there, of those that have an
/// `origin` or `anchors`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_place_at(
    sim: *const LociSimulation,
    point: *const LociPoint,
    place: *mut LociPlace,
) -> LociStatus {
    unsafe {
        ask(sim, (place, "place"), |Running { simulation, .. }| {
            let &point = input(point, "point")?;
            let holder = simulation.thing(simulation.place_at(point.read()?)?.holder())?.id().to_bits();
            Ok(LociPlace { holder, within: LociWithin::Near as u32, point, ..LociPlace::default() })
        })
    }
}
