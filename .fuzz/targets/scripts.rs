//! A script.

#![no_main]

use std::time::Duration;

use genius_loci::Script;
use loci_fuzz::{live, yard};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // These two would read any file that the fuzzer names.
    if text.contains("load") || text.contains("patch") {
        return;
    }
    let mut simulation = yard().clone();
    match Script::parse(text).and_then(|script| simulation.play(&script, Duration::from_secs(600))) {
        Ok(()) => live(simulation),
        Err(error) => _ = error.to_string(),
    }
});
