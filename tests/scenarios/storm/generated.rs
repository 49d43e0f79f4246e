//! The simulation tester: one seed makes a world, a storm of commands on it, and patches in the thick of that.

use std::fs;
use std::path::Path;

use genius_loci::{Source, World};

use super::{SEEDS, Storm, over_seeds, worlds};
use crate::story::{load, span};

const EDITIONS: u64 = 3;

/// A lone seed's files are written out, to be looked at.
fn edition(seed: u64, edition: u64) -> World {
    let files = worlds::files(seed, edition);
    if SEEDS.or(0..0) == (seed..seed + 1) {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("storm-{seed}-{edition}"));
        fs::create_dir_all(folder.join("prefabs")).unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
        println!("the world is in {}", folder.display());
    }
    load(Source::files(files))
}

fn storm(seed: u64) {
    println!("seed {seed}");
    let mut storm = Storm::new(&edition(seed, 0), seed);
    for next in 1..EDITIONS {
        storm.rage(span("6h"));
        storm.patch(&edition(seed, next));
    }
    storm.rage(span("6h"));
    storm.calm(span("10h37m11s"));
    storm.finish();
}

#[test]
fn in_generated_worlds() {
    over_seeds(0..12, storm);
}

/// Each of these once found a fault.
#[test]
fn in_worlds_that_have_failed() {
    if std::env::var_os("STORMS").is_none() {
        [508, 1137, 2079, 3108].into_iter().for_each(storm);
    }
}
