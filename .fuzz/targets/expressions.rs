//! An expression, as the game reads one and as a goal's condition.

#![no_main]

use genius_loci::Source;
use loci_fuzz::{YARD, load_and_live, quoted, yard};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match yard().evaluate(text) {
        Err(error) if !text.contains("actor") => _ = error.to_string(),
        _ => {
            let sometimes = ["when", "want", "priority"][text.len() % 3];
            load_and_live(Source::text(YARD).set(&format!("goal.work.{sometimes}={}", quoted(text))));
        }
    }
});
