//! Space: the tree of areas, tile maps, routes, and the membrane that cuts through the tree.
//!
//! Internal to `genius-loci`. It knows nothing of minds. Routing has three tiers: tiles within a region ([`grid`]),
//! the doors and paths of a settlement ([`routes`]), and the roads between settlements ([`roads`]).

pub mod atlas;
pub mod bake;
mod blueprint;
pub mod interests;
mod lists;
mod maps;
pub mod membrane;
mod memo;
pub mod origins;
pub mod publicity;
pub mod rename;
pub mod routes;

pub use atlas::{Atlas, Settlement, design, directory, roads, spawned};
pub use blueprint::Blueprint;
pub use maps::layout::{self, Layout};
pub use maps::{anchors, grid, space, tile_map};
pub use membrane::{Detail, Membrane, MembraneSettings, Observer};
pub use routes::{Leg, Passage, Route};
