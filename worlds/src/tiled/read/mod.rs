//! Tiled's own formats: maps, layers, objects and tilesets. It knows nothing of a world's kinds or names.

pub mod canvas;
mod cells;
pub mod classes;
pub mod drawing;
pub mod element;
pub mod files;
mod json;
pub mod objects;
pub mod overworld;
pub mod properties;
pub mod tilesets;
