//! The membrane moves at random over every shipped world, and there is still one history, in which nothing appears or
//! vanishes and the seam does not show.
//!
//! The cases are the same on every run. `SEAM_SEEDS=100..200 cargo test --test scenarios seam_property` draws others.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::catch_unwind;
use std::time::Duration;

use genius_loci::{Command, Detail, Event, EventKind, Simulation, Source, State, Summary, World};

use crate::story::{Story, load, span, valley};

const MOVES: usize = 24;

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) % bound
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize].clone()
    }

    /// Short spans are as likely as long ones, since some worlds are over in seconds. Whole seconds meet events head on.
    fn instant(&mut self, length: Duration) -> Duration {
        let bound = (length.as_millis() as u64) >> self.pick(&[0, 0, 0, 3, 6, 8]);
        let (millis, grain) = (self.below(bound), self.pick(&[1, 1000]));
        Duration::from_millis(millis / grain * grain)
    }
}

#[derive(Clone, Debug)]
enum Move {
    Observe(String, u32),
    Leave(usize),
    Pin(String),
    Unpin,
    Detail(Detail),
}

impl Move {
    fn make(&self, simulation: &mut Simulation) {
        let (observers, pins) = (simulation.observers(), simulation.pins());
        match self {
            Self::Observe(area, radius) => simulation.submit(Command::observe(area, *radius)).map(drop).unwrap(),
            Self::Leave(most) => observers.iter().take(*most).for_each(|area| simulation.leave(area).unwrap()),
            Self::Pin(area) => simulation.submit(Command::pin(area)).map(drop).unwrap(),
            Self::Unpin => pins.iter().for_each(|area| simulation.submit(Command::unpin(area)).map(drop).unwrap()),
            Self::Detail(detail) => simulation.set_detail(*detail),
        }
    }
}

struct Case {
    world: World,
    seed: u64,
    length: Duration,
    moves: Vec<(Duration, Move)>,
}

impl Case {
    fn draw(name: &str, seed: u64) -> Self {
        let mut dice = Dice(seed);
        let (source, length) = match name {
            "valley" => (valley(2), span("19h")),
            "bakery" | "garden" | "highway" | "machine" => (Source::built_in(name), span("14h")),
            _ => (Source::built_in(name), span("30m")),
        };
        let settings = [
            format!("keep={}", dice.pick(&[0, 0, 2, 100])),
            format!("slope={}", dice.below(3)),
            format!("slope_delay='{}'", dice.pick(&["0s", "2s", "7m"])),
            format!("fold_after='{}'", dice.pick(&["20s", "10m"])),
            format!("budget={}", dice.pick(&[0, 5, 30])),
        ];
        let settings = &settings[..4 + dice.below(2) as usize];
        let world = load(settings.iter().fold(source, |source, setting| source.set(&format!("membrane.{setting}"))));
        let areas: Vec<_> = Simulation::new(&world, seed).state().areas.into_keys().collect();
        let mut draw = || {
            let next = match dice.below(12) {
                0..4 => Move::Observe(dice.pick(&areas), dice.pick(&[0, 0, 3, 20, 200, 2000])),
                4..8 => Move::Leave(dice.pick(&[1, MOVES])),
                8 => Move::Pin(dice.pick(&areas)),
                9 => Move::Unpin,
                _ => Move::Detail(dice.pick(&[Detail::Auto, Detail::Auto, Detail::Full, Detail::Abstract])),
            };
            (dice.instant(length), next)
        };
        let mut moves: Vec<_> = (0..MOVES).map(|_| draw()).collect();
        moves.sort_by_key(|(time, _)| *time);
        Self { world, seed, length, moves }
    }

    /// On one thread, in one slice from each move to the next, with everything looked over at each.
    fn told_plainly(&self) -> Story {
        let mut story = Story::in_world(&self.world, self.seed);
        let everything = census(&story, &story.simulation.state());
        for (time, next) in &self.moves {
            let before = story.advance(*time - story.simulation.now()).simulation.state();
            let heard = story.events.len();
            next.make(&mut story.simulation);
            let after = story.advance(Duration::ZERO).simulation.state();
            assert_eq!(census(&story, &after), everything, "after {next:?} at {time:?}");
            println!("{next:?} at {time:?}");
            assert_seam_unseen(&before, &story.events[heard..], &after);
        }
        story.advance(self.length - story.simulation.now());
        story
    }

    /// On other threads, in other slices, with saves, and listening at some times and not others.
    fn hash_when_told_fitfully(&self) -> u64 {
        let (mut dice, mut simulation) = (Dice(!self.seed), Simulation::new(&self.world, self.seed));
        let pauses: Vec<_> = (0..MOVES).map(|_| (dice.instant(self.length), None)).collect();
        let mut stops: Vec<_> = self.moves.iter().map(|(time, next)| (*time, Some(next))).chain(pauses).collect();
        stops.sort_by_key(|(time, _)| *time);
        for (time, next) in stops {
            simulation.advance(time - simulation.now()).unwrap();
            next.into_iter().for_each(|next| next.make(&mut simulation));
            match dice.below(6) {
                0 | 1 => simulation = Simulation::from_bytes_in(&simulation.to_bytes(), &self.world).unwrap(),
                2 => simulation.set_threads(dice.pick(&[1, 2, 3])).unwrap(),
                3 => simulation.record_events(dice.below(2) == 0),
                4 => simulation.record_learning(dice.below(2) == 0),
                _ => simulation.state().things.keys().take(40).for_each(|name| _ = simulation.why(name)),
            }
        }
        simulation.advance(self.length - simulation.now()).unwrap();
        simulation.hash()
    }
}

/// Nobody's doings differ from just before a move of the membrane to just after it.
#[track_caller]
pub fn assert_seam_unseen(before: &State, events: &[Event], after: &State) {
    // A step that has already failed where nobody looked comes to light now, and ends its plan.
    let foiled = events.iter().filter_map(|event| match &event.kind {
        EventKind::Failed(attempt) => Some(&attempt.actor),
        _ => None,
    });
    let foiled: BTreeSet<_> = foiled.collect();
    for (name, was) in before.things.iter().filter(|(name, _)| !foiled.contains(name)) {
        let [is, was] = [&after.things[name], was].map(|it| (&it.action, &it.doing, &it.roles, it.along_road));
        assert_eq!(is, was, "{name}, after {events:?}");
    }
}

/// Each thing is in one place, and the goods add up.
#[track_caller]
pub fn assert_all_in_place(summary: &Summary, state: &State) {
    for (name, thing) in &state.things {
        let is_held = |holder: &String| state.areas.contains_key(holder) || state.things.contains_key(holder);
        assert!(thing.holder.as_ref().map_or(thing.bound_for.is_some(), is_held), "{name} is nowhere");
    }
    for (good, counts) in &summary.goods {
        let in_areas = state.areas.values().flat_map(|it| [&it.goods, &it.inbound]);
        let stocks = state.things.values().map(|it| &it.goods).chain(in_areas);
        assert_eq!(stocks.filter_map(|goods| goods.get(good)).sum::<u64>(), counts.held, "{good}");
    }
}

pub fn things_there(state: &State) -> u64 {
    state.things.len() as u64 + state.areas.values().flat_map(|area| area.folded.values()).sum::<u64>()
}

/// How many things there are or have been.
#[track_caller]
fn census(story: &Story, state: &State) -> u64 {
    assert_all_in_place(&story.summary(), state);
    let removed = story.events.iter().filter(|event| matches!(event.kind, EventKind::Removed { .. })).count();
    things_there(state) + removed as u64
}

/// How often each interaction has been done. Extras do nothing while they are folded, and so are left out.
fn work_done(story: &mut Story) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    story.detail(Detail::Full).advance(Duration::ZERO);
    for deed in story.done().filter(|deed| !deed.actor.starts_with("idler-")) {
        *counts.entry(deed.what.clone()).or_default() += 1;
    }
    counts
}

fn hold_the_promises(name: &str, seed: u64) {
    let case = Case::draw(name, seed);
    let mut story = case.told_plainly();
    assert_eq!(case.hash_when_told_fitfully(), story.hash(), "there is more than one history");
    let mut watched = Story::in_world(&case.world, seed);
    let (found, wanted) = (work_done(&mut story), work_done(watched.detail(Detail::Full).advance(case.length)));
    if name == "arena" {
        // A fight is one close race after another. Whoever wins, it is fought to the end.
        assert_eq!(found["fall"], wanted["fall"], "{found:?}, not {wanted:?}");
    } else {
        assert_eq!(found, wanted, "other work is done than in full detail");
    }
}

fn over_seeds(names: &[String], usual: u64) {
    let chosen = std::env::var("SEAM_SEEDS").ok().map(|range| {
        let (from, to) = range.split_once("..").expect("SEAM_SEEDS is a range such as 100..200");
        from.parse().unwrap()..to.parse().unwrap()
    });
    let cases = chosen.unwrap_or(0..usual).flat_map(|seed| names.iter().map(move |name| (name, seed)));
    let failed = cases.filter(|&(name, seed)| catch_unwind(|| hold_the_promises(name, seed)).is_err());
    let failed: Vec<_> =
        failed.map(|(name, seed)| format!("{name} fails with SEAM_SEEDS={seed}..{}", seed + 1)).collect();
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

#[test]
fn a_restless_membrane_keeps_the_promises_in_every_scenario() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/worlds/scenarios")).unwrap();
    let mut names: Vec<String> =
        files.map(|file| file.unwrap().path().file_stem().unwrap().to_string_lossy().into()).collect();
    names.sort_unstable();
    assert!(names.len() >= 9, "{names:?}");
    over_seeds(&names, 8);
}

#[test]
fn a_restless_membrane_keeps_the_promises_in_the_valley() {
    over_seeds(&["valley".into()], 3);
}
