//! The simulation tester: one seed makes a world, a storm of commands on it, and patches in the thick of that.

use std::fs;
use std::path::Path;
use std::time::Duration;

use genius_loci::{Source, World};

use super::{Storm, over_seeds, seeds, worlds};
use crate::story::{load, span};

const EDITIONS: u64 = 3;
/// Nothing in these worlds is worth deciding on more often, so an actor that does is going round in circles.
const DECISIONS_AN_HOUR_MAX: u64 = 4000;

/// A lone seed's files are written out, to be looked at.
fn edition(seed: u64, edition: u64) -> World {
    let files = worlds::files(seed, edition);
    if seeds(0..0) == (seed..seed + 1) {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("storm-{seed}-{edition}"));
        fs::create_dir_all(folder.join("prefabs")).unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
        println!("the world is in {}", folder.display());
    }
    load(Source::files(files))
}

impl Storm {
    fn calm_without_spinning(&mut self, time: Duration) {
        let before = self.story.summary();
        self.calm(time);
        let decisions = self.story.summary().decisions - before.decisions;
        assert!(
            decisions <= DECISIONS_AN_HOUR_MAX * before.actors as u64 * time.as_secs() / 3600 + 1000,
            "{decisions} decisions"
        );
    }
}

#[test]
fn in_generated_worlds() {
    over_seeds(0..12, |seed| {
        println!("seed {seed}");
        let mut storm = Storm::new(&edition(seed, 0), seed);
        for next in 1..EDITIONS {
            storm.rage(span("6h"));
            storm.patch(&edition(seed, next));
        }
        storm.rage(span("6h"));
        storm.calm_without_spinning(span("10h37m11s"));
        storm.assert_one_history();
    });
}
