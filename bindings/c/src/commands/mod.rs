//! What the game does to a world.

pub mod command;
pub mod journal;
