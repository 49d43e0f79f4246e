//! The tables that tune a world as a whole: `membrane`, `bake`, `calendar`, `space` and `renamed`.

pub mod bakes;
pub mod calendar;
pub mod membrane;
pub mod renames;
pub mod space;
