//! What the game hears.

pub mod event;
pub mod filter;
