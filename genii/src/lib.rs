//! Minds: beliefs, the planner and its graph, motivations, and the genius that chooses among an actor's goals.
//!
//! Internal to `genius-loci`. A genius changes only its own mind. It answers with an [`Intent`], and does not know
//! at what level of detail that is carried out.

pub mod beliefs;
pub mod explain;
pub mod genius;
pub mod graph;
pub mod memory;
mod mind;
pub mod motivation;
mod offers;
pub mod plan;
pub mod planner;
mod postpone;
pub mod stopwatch;
pub mod trace;
mod view;

pub use genius::{Cue, Genius, Happening, Intent, Request};
pub use memory::{Learned, Memory};
pub use mind::{Mind, Scratch};
pub use plan::{Act, Look, Op};
pub use view::{Surroundings, View};
