//! Worlds and simulations: making them, and moving them on.

pub mod world;

pub mod simulation;
pub mod threads;

pub mod advance;
pub mod background;
pub mod costs;
pub mod runner;
