//! Reading and writing files as the library does, for editors and other tools: a failure loses nothing.

mod draft;
mod protected;
mod text;

pub use draft::{Draft, replace_file};
pub use protected::protected;
pub use text::TextFile;
