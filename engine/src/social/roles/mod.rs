//! Specialists at work: their norms, their members, and those that are written in Rust.

pub mod helping;
mod inquiry;
pub mod members;
mod native;
pub mod norms;
pub mod parties;
