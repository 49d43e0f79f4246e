//! Minds: beliefs, the planner, and the genius that chooses among an actor's goals.
//!
//! Internal to `genius-loci`. A genius changes only its own mind. It answers with an [`Intent`], and does not know
//! at what level of detail that is carried out.

pub mod beliefs;
pub mod genius;
pub mod memory;
mod mind;
pub mod plan;
pub mod planner;

pub use beliefs::{Surroundings, View};
pub use genius::{Cue, Genius, Happening, Intent, Outcome};
pub use memory::Memory;
pub use mind::{Mind, Scratch};
pub use plan::{Act, Look, Op};
