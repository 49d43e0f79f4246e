//! What the game reads.

pub mod memory;
pub mod motion;
pub mod offer;
pub mod place;
pub mod plot;
pub mod query;
pub mod role;
pub mod thing;
pub mod value;
