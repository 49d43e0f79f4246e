//! Space: the tree of areas, tile maps, routes, and the membrane that cuts through the tree.
//!
//! Internal to `genius-loci`. It knows nothing of minds. Routing has three tiers: tiles within a region ([`grid`]),
//! the doors and paths of a settlement ([`routes`]), and the roads between settlements ([`roads`]).

pub mod anchors;
pub mod atlas;
pub mod bake;
mod blueprint;
mod borders;
pub mod design;
pub mod directory;
pub mod grid;
pub mod layout;
mod lists;
pub mod membrane;
mod memo;
pub mod publicity;
pub mod rename;
pub mod roads;
pub mod routes;
pub mod spawned;
pub mod tile_map;

pub use atlas::{Atlas, Settlement};
pub use blueprint::Blueprint;
pub use layout::Layout;
pub use membrane::{Detail, Membrane, Observer, Tension};
pub use routes::{Leg, Passage, Route};
