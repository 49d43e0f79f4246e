//! Measuring a world by running it over many seeds.

pub mod audit;
pub mod bake;
pub mod spread;
