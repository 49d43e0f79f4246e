//! World files to a checked blueprint. All mistakes in a world are reported together.
//!
//! Internal to `genius-loci`. It builds on `rules` and `lod` alone, and embeds the packs and worlds beside it.
//! Start with `load`, which runs the stages in order.

mod compile;
mod format;
mod kinds;
mod lint;
mod load;
mod parse;
mod plots;
mod settings;
mod source;
mod space;
mod texts;
mod tiled;

pub use format::schema;
pub use load::{Loaded, load};
pub use parse::{FINDINGS_MAX, Problem};
pub use settings::bakes::write_bakes;
pub use source::files::{FileStore, Sources, bake_file_of, resolve_path};
pub use source::shipped::{STARTER, built_in_names};
pub use source::text::{read_text, without_bom};
