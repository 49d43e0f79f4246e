//! What a save holds, and its bytes. It knows worlds, and nothing of how minds or shards work, so those can change.
//!
//! Internal to `genius-loci`.

mod container;
mod error;
mod format_1;
mod lanes;
pub mod names;
pub mod patch;
pub mod records;
mod snapshot;

pub use container::{FORMAT, encode, hash, pack_state, unpack_state};
pub use error::{Restored, SnapshotError};
pub use names::reader::NameReader;
pub use names::writer::{self, NameWriter};
pub use patch::report::{Amended, PatchReport};
pub use patch::successors::Successors;
pub use records::Content;
pub use snapshot::{Snapshot, in_order};
