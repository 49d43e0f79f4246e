//! Genius Loci for JavaScript. The comments on its classes and their methods are those of the package's types.

mod commands;
mod reading;
mod simulation;
mod values;
mod world;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");
