//! A world's files, from wherever they come, merged into one document.

pub mod document;
pub mod files;
pub mod fingerprint;
pub mod helping;
pub mod params;
pub mod set_props;
pub mod shipped;
pub mod text;
