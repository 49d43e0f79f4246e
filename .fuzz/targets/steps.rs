//! An activity's steps, one to a line, and after a blank line its clean-up.

#![no_main]

use genius_loci::Source;
use loci_fuzz::{YARD, load_and_live, quoted};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lists = ["steps", "finally"].into_iter().zip(text.split("\n\n"));
    load_and_live(lists.fold(Source::text(YARD), |source, (key, lines)| {
        source.set(&format!("activity.toil.{key}=[{}]", lines.lines().map(quoted).collect::<Vec<_>>().join(", ")))
    }));
});
