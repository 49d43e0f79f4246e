//! Places: as the host names them, and as it is told of them.

use genius_loci::{Id, Place, Position, Simulation};
use num_enum::TryFromPrimitive;

use crate::arguments::{LociId, choice, unused};
use crate::query::id_of;
use crate::status::Failure;
use crate::symbol::{LociSymbol, intern_some, spell};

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
    /// The anchor or floor tile that is nearest to `point`. A map's x and y are the point's x and z.
    Near = 3,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct LociPoint {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct LociTile {
    pub x: u32,
    pub y: u32,
}

/// Somewhere in an area, or inside a thing.
#[repr(C)]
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
        let (holder, point) = (Id::from_bits(self.holder), [self.point.x, self.point.y, self.point.z]);
        Ok(match choice(self.within, "place.within")? {
            LociWithin::Middle => holder.into(),
            LociWithin::Tile => Place::tile(holder, [self.tile.x, self.tile.y]),
            LociWithin::Anchor => Place::anchor(holder, spell(self.anchor, "place.anchor")?),
            LociWithin::Near if point.iter().all(|along| along.is_finite()) => Place::near(holder, point),
            LociWithin::Near => return Err(Failure::bad_argument(format!("{point:?} is not a position"))),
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
    /// The anchor's position, or the middle of the tile as x and z.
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
        position.map_or_else(
            Self::default,
            |&Position { ref area, tile, ref anchor, point: [x, y, z], facing, .. }| Self {
                area: id_of(simulation, Some(area)),
                flags: flags([(LOCI_POSITION_HAS_TILE, tile.is_some()), (LOCI_POSITION_HAS_FACING, facing.is_some())]),
                anchor: intern_some(anchor.as_deref()),
                tile: tile.map(|[x, y]| LociTile { x, y }).unwrap_or_default(),
                point: LociPoint { x, y, z },
                facing: facing.unwrap_or_default(),
                reserved: 0,
            },
        )
    }
}
