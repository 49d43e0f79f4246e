//! A map, drawn in text or saved by Tiled as XML or JSON.

#![no_main]

use genius_loci::Source;
use loci_fuzz::{YARD, load_and_live, quoted};

const KINDS: &str = "world.use = ['standard']";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let file = match text.chars().next() {
        Some('<') => "map.tmx",
        Some('{') => "map.tmj",
        _ => return load_and_live(Source::text(YARD).set(&format!("area.yard.map={}", quoted(text)))),
    };
    let world =
        format!("{KINDS}\narea.house.map = {{ file = '{file}', walls = 'Walls', areas = 'Rooms', things = 'Things' }}");
    load_and_live(Source::files([("world.toml", world.as_str()), (file, text)]));
});
