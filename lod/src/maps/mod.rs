//! The ground: a map as it was drawn, walking and seeing on it, and a settlement's maps as one run of spots.

pub mod anchors;
pub mod grid;
pub mod layout;
pub mod space;
pub mod tile_map;
