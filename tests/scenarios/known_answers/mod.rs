//! Small worlds made from a seed, each with an answer that is worked out without the engine.
//!
//! `PUZZLES=100..300 cargo test --test scenarios known_answers::` tries other seeds. A failure prints the command that
//! replays it, and leaves the world in `target/tmp`.

mod carting;
mod crafting;
mod fleeing;
mod foraging;
mod hauling;
mod land;
mod names;
mod plan;
mod puzzle;
mod racing;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;

use genius_loci::{Detail, EventKind, GoodCounts, Source};

use crate::seeds::{Dice, Seeds};
use crate::story::{Story, load};
use names::{Names, Naming};
use puzzle::Puzzle;

const SEEDS: Seeds = Seeds("PUZZLES");
const USUAL: Range<u64> = 0..24;

/// One way to run a puzzle. None may change its answer.
#[derive(Clone, Copy, Debug)]
struct Telling {
    naming: Naming,
    /// `world.min_crossing` makes one settlement of all.
    is_joined: bool,
    detail: Detail,
}

/// What all tellings must agree on, beyond the answer, under the puzzle's own names.
#[derive(Debug, PartialEq)]
struct Totals {
    goods: BTreeMap<String, GoodCounts>,
    emitted: BTreeMap<String, usize>,
}

impl Totals {
    fn of(story: &Story, names: &Names) -> Self {
        let goods = story.summary().goods.into_iter().map(|(good, counts)| (names.plain(&good), counts)).collect();
        let mut emitted = BTreeMap::new();
        for event in &story.events {
            if let EventKind::Emitted { what, .. } = &event.kind {
                *emitted.entry(names.plain(what)).or_default() += 1;
            }
        }
        Self { goods, emitted }
    }
}

fn tellings(puzzle: &Puzzle) -> Vec<Telling> {
    let mut manners = vec![(Naming::Plain, false), (Naming::Reversed, false), (Naming::Shuffled, false)];
    if puzzle.land.districts() > 1 {
        manners.extend([(Naming::Plain, true), (Naming::Reversed, true)]);
    }
    let at_both =
        |(naming, is_joined)| [Detail::Full, Detail::Auto].map(|detail| Telling { naming, is_joined, detail });
    manners.into_iter().flat_map(at_both).collect()
}

fn solve(family: &str, seed: u64, make: fn(&mut Dice) -> Puzzle) {
    let puzzle = make(&mut Dice(seed));
    let mut first = None;
    for telling in tellings(&puzzle) {
        let names = Names::among(&puzzle.text(), telling.naming, &mut Dice(seed));
        let files = puzzle.files(&names, telling.is_joined);
        let tell = || {
            let world = load(Source::files(files.clone()));
            assert_eq!(world.counts().settlements == 1, telling.is_joined || puzzle.land.districts() == 1);
            let mut story = Story::in_world(&world, seed);
            story.detail(telling.detail).advance(puzzle.lasts / 3);
            if telling.naming == Naming::Shuffled {
                story.save_and_resume();
            }
            story.advance(puzzle.lasts - puzzle.lasts / 3);
            puzzle.check(&story, &names);
            Totals::of(&story, &names)
        };
        let compare = || {
            let totals = tell();
            match &first {
                Some(first) => assert_eq!(&totals, first, "the totals differ from those of the first telling"),
                None => first = Some(totals),
            }
        };
        if let Err(failure) = catch_unwind(AssertUnwindSafe(compare)) {
            let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{family}-{seed}"));
            fs::create_dir_all(&folder).unwrap();
            files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
            let (seconds, detail) = (puzzle.lasts.as_secs(), format!("{:?}", telling.detail).to_lowercase());
            println!("{telling:?}: loci run {} --for {seconds}s --seed {seed} --detail {detail}", folder.display());
            resume_unwind(failure);
        }
    }
}

macro_rules! families {
    ($($module:ident::$family:ident),* $(,)?) => {$(
        #[test]
        fn $family() {
            SEEDS.try_each(USUAL, "", |seed| solve(stringify!($family), seed, $module::$family));
        }
    )*};
}

families![
    hauling::hauling_to_a_store,
    carting::carting_across_borders,
    crafting::crafting_by_a_chain_of_recipes,
    crafting::crafting_from_blanks,
    fleeing::fleeing_on_an_errand,
    foraging::fleeing_while_foraging,
    racing::racing_for_a_prize,
];
