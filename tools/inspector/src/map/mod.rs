//! The world on one plane. A map that has no origin is given a place by the inspector.

mod annexes;
mod course;
mod floor_plan;
mod marks;
mod network;
mod rect;
mod regions;
mod scene;
mod settlement_layout;
mod world_layout;

pub use floor_plan::floor_plan;
pub use scene::Scene;
pub use world_layout::WorldLayout;
