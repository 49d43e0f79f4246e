//! An effect, as a command and as an interaction's.

#![no_main]

use genius_loci::Source;
use loci_fuzz::{YARD, live, load_and_live, quoted, yard};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut simulation = yard().clone();
    match simulation.apply(text) {
        Ok(()) => live(simulation),
        Err(_) if text.contains("actor") || text.contains("target") => {
            load_and_live(Source::text(YARD).set(&format!("interaction.light.then=[{}]", quoted(text))));
        }
        Err(_) => assert_eq!(simulation.hash(), yard().hash(), "a refusal changes nothing"),
    }
});
