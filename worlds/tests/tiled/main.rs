//! Tiled maps in, and out come floors, areas and things, or mistakes.

mod fences;
mod layers;
mod mistakes;
mod objects;
mod painting;
mod prefabs;
mod studio;
