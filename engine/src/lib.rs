//! The running world: shards, the executor, the moving membrane, commands and plots.
//!
//! Internal to `genius-loci`. It touches no file, clock or terminal. Each module uses only those before it in this order:
//! `events`, `state`, `truth`, `effects`, `access`, `executor`, `profiler`, `social`, `lifecycle`, `detail`,
//! `propagation`, `plots`, `shard`, `realm`, `news`, `query`, `commands`, `meetings`, `schedule`, `engine`, `save`.

mod access;
mod commands;
mod detail;
mod effects;
mod engine;
pub mod events;
mod executor;
mod lifecycle;
mod meetings;
mod news;
pub mod plots;
pub mod profiler;
mod propagation;
pub mod query;
mod realm;
pub mod save;
mod schedule;
mod shard;
mod social;
mod state;
#[cfg(test)]
mod tests;
mod truth;

pub use commands::{Command, Spawning};
pub use engine::Engine;
pub use executor::driven::Control;
pub use realm::barriers::Barrier;
pub use realm::{Footprint, Realm};
pub use schedule::Scheduler;
