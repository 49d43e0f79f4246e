//! What a game reads of a running world, with names for the engine's ids. Reading changes nothing.

pub mod instance;
pub mod listing;
pub mod motion;
pub mod plot;
pub mod query;
pub mod recall;
pub mod state;
pub mod summary;
pub mod thing;
pub mod value;
pub mod why;
