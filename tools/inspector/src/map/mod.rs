//! The world on one plane. A world's maps have no place relative to each other, so the inspector gives them one.

mod chart;
mod frame;
mod ground_plan;
mod plan;
mod scene;

pub use chart::Chart;
pub use scene::Scene;
