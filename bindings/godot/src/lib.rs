//! Genius Loci as a Godot 4 extension. The comments on its classes and their members are the editor's reference pages.

mod actor;
mod fault;
mod observer;
mod simulation;
mod stage;
mod thing;
mod values;
mod world;

use godot::prelude::*;

struct GeniusLoci;

// SAFETY: the library registers classes and nothing else.
#[gdextension]
unsafe impl ExtensionLibrary for GeniusLoci {}
