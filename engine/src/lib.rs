//! The running world: things, claims, agendas, shards, the executor, the moving membrane and snapshots.
//!
//! Internal to `genius-loci`. It touches no file, clock or terminal.

mod actors;
mod affairs;
mod agenda;
mod barriers;
mod bids;
mod bodies;
mod claims;
mod companies;
pub mod costs;
mod cursor;
mod dormancy;
pub mod drama;
mod effects;
mod engine;
pub mod events;
mod executor;
mod expansion;
mod explain;
mod folding;
mod habits;
mod host;
mod imposing;
pub mod interest;
mod lookouts;
pub mod meter;
mod news;
mod pacing;
pub mod past;
mod placing;
mod player;
pub mod probe;
pub mod query;
pub mod reins;
mod roadside;
mod senses;
mod shard;
pub mod snapshot;
mod specialists;
mod spreading;
mod stores;
pub mod survey;
mod things;
mod travel;
mod truth;

pub use barriers::Barrier;
pub use bodies::Handling;
pub use engine::Engine;
pub use host::{EffectError, HostEffect};
