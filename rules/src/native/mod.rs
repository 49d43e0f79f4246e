//! What a programmer can add to a world in Rust.

pub mod extension;
pub mod specialist;
