//! Fitting a snapshot to a world that has been patched since, by the rules in `docs/snapshots.md`.
//!
//! Each saved thing gets a counterpart or none, and the records are dealt out again over the new settlements. Restoring
//! them is then much as it is for the snapshot's own world.

mod pieces;
pub mod regroup;
pub mod report;
pub mod successors;
