//! The world on one plane. A world's maps have no place relative to each other, so the inspector gives them one.

mod floor_plan;
mod rect;
mod scene;
mod settlement_layout;
mod world_layout;

pub use floor_plan::floor_plan;
pub use scene::Scene;
pub use world_layout::WorldLayout;
