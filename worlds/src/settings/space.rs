//! The `space` table.

use loci_lod::space::{Handedness, Space, Up};

use crate::parse::Fields;

pub fn read(fields: Fields) -> Space {
    let mut space = Space::default();
    space.units_per_tile = fields.number("units_per_tile").unwrap_or(space.units_per_tile);
    space.up = if fields.choice("up") == Some("z") { Up::Z } else { Up::Y };
    space.handedness = if fields.choice("handedness") == Some("left") { Handedness::Left } else { Handedness::Right };
    space
}
