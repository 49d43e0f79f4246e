//! The simulation tester: one seed makes a world, a storm of commands on it, and patches in the thick of that.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use genius_loci::{Source, World};

use super::levels::assert_same_work;
use super::{SEEDS, Storm, over_seeds, worlds};
use crate::story::{LEVELS, Story, load, span};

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
    for next in 1..=EDITIONS {
        storm.rage(span("6h"));
        assert_same_work(&storm.story.simulation, span("6h"));
        if next < EDITIONS {
            storm.patch(&edition(seed, next));
        }
    }
    storm.calm(span("10h37m11s"));
    storm.finish();
}

#[test]
fn in_generated_worlds() {
    over_seeds(0..12, storm);
}

fn levels_part(&seed: &u64) -> bool {
    let world = load(Source::files(worlds::written(seed, 0)));
    let [watched, unwatched] = LEVELS.map(|level| {
        let mut story = Story::in_world(&world, seed);
        let done = story.detail(level).until("1d").done().filter(|deed| deed.at < span("20h"));
        done.map(|deed| (deed.at, deed.actor.clone(), deed.what.clone(), deed.target.clone())).collect::<BTreeSet<_>>()
    });
    watched != unwatched
}

/// Only a close race can part the two levels, so most worlds live the very same day at both, to the millisecond.
#[test]
fn most_generated_worlds_live_the_same_day_at_both_levels() {
    let seeds = SEEDS.or(0..40);
    let parted: Vec<_> = seeds.clone().filter(levels_part).collect();
    println!("the levels part in {} of {} worlds: {parted:?}", parted.len(), seeds.end - seeds.start);
    assert!(parted.len() * 100 <= seeds.count(), "{parted:?}");
}

/// In these, somebody is named in a tale, witnesses a deed or is called to a scene in the middle of a walk.
#[test]
fn walkers_do_not_part_the_levels() {
    assert_eq!([40, 859, 1424, 1769].into_iter().filter(levels_part).collect::<Vec<_>>(), [0; 0]);
}

/// Each of these once found a fault.
#[test]
fn in_worlds_that_have_failed() {
    if std::env::var_os("STORMS").is_none() {
        [508, 1137, 2079, 3108, 43014].into_iter().for_each(storm);
    }
}
