//! A whole world in one file.

#![no_main]

use genius_loci::Source;
use loci_fuzz::load_and_live;

libfuzzer_sys::fuzz_target!(|text: &str| load_and_live(Source::text(text)));
