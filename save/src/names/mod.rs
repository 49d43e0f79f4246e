//! Between a snapshot's names and a world's ids, in the snapshot's own world or in one that has been patched since.

mod counterparts;
pub mod gazetteer;
mod ground;
pub mod reader;
pub mod renames;
pub mod unabridged;
pub mod writer;
