//! World, seed and commands decide the result, however the host runs them.
//!
//! The cases are the same on every run. `PROPTEST_RNG_SEED=2 cargo test --test scenarios one_history` draws others.

use std::sync::LazyLock;
use std::time::Duration;

use genius_loci::{Detail, Source, World};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::story::{NAILERY, Story, load, span, valley};

/// A world, and what a host might do to it. Some of those effects will be refused.
struct Stage {
    world: World,
    length: Duration,
    areas: &'static [&'static str],
    effects: &'static [&'static str],
    cases: u32,
}

static VALLEY: LazyLock<Stage> = LazyLock::new(|| Stage {
    world: load(valley(2).set("membrane.keep=3")),
    length: span("27h"),
    areas: &[
        "village-1/pub",
        "village-1/street",
        "village-2/shop",
        "village-2/mine-1",
        "village-1/house-1",
        "village-2",
    ],
    effects: &[
        "make 40 coal in village-1/shop/counter",
        "use (village-2/shop/counter.bread) bread from village-2/shop/counter",
        "move 5 coins from village-1/zdenek to village-2/anna",
        "village-1/adam.hunger = 99",
        "village-2/shop/door.opened = false",
        "move village-1/cellar_key to village-2/zdenek",
        "move village-1/blanka to village-2/street",
        "remove village-1/zdenek",
        "remove village-2/lida",
        "remove village-1/shop/oven",
    ],
    cases: 24,
});

static COUNTY: LazyLock<Stage> = LazyLock::new(|| Stage {
    world: load(Source::text(NAILERY).set("membrane.keep=1")),
    length: span("2d"),
    areas: &["county", "forest", "hut", "ford", "town"],
    effects: &[
        "make 9 logs in kiln",
        "make 4 charcoal in kiln",
        "use 2 charcoal from kiln",
        "use 1 charcoal from drover",
        "move 2 charcoal from kiln to hearth",
        "hut_door.opened = false",
        "move whip to smith",
        "move whip to drover",
        "move drover to town",
        "move smith to ford",
        "remove straw",
        "remove hearth",
        "remove collier",
        "remove drover",
    ],
    cases: 256,
});

#[derive(Clone, Debug)]
enum Move {
    Observe(&'static str),
    Leave(usize),
    Apply(&'static str),
    Detail(Detail),
    /// From here on, what must make no difference.
    Pause,
    Query,
    Resume,
}

type Timed = Vec<(Duration, Move)>;

impl Stage {
    /// Half of the times fall on a half hour, where windows open and the order within an instant matters.
    fn times(&self) -> impl Strategy<Value = Duration> + use<> {
        let millis = 0..self.length.as_millis() as u64;
        prop_oneof![millis.clone(), millis.prop_map(|time| time - time % 1_800_000)].prop_map(Duration::from_millis)
    }

    fn commands(&self) -> impl Strategy<Value = Timed> + use<> {
        let command = prop_oneof![
            3 => select(self.areas).prop_map(Move::Observe),
            3 => (0..4usize).prop_map(Move::Leave),
            4 => select(self.effects).prop_map(Move::Apply),
            1 => select(&[Detail::Auto, Detail::Full, Detail::Abstract][..]).prop_map(Move::Detail),
        ];
        prop::collection::vec((self.times(), command), 0..16)
    }

    fn play(&self, seed: u64, moves: &[(Duration, Move)], threads: usize, listening: bool) -> Story {
        let (mut story, mut moves) = (Story::in_world(&self.world, seed), moves.to_vec());
        story.simulation.set_threads(threads).unwrap();
        story.simulation.record_events(listening);
        moves.sort_by_key(|(time, _)| *time);
        for (time, next) in moves {
            story.advance(time - story.simulation.now());
            make(&mut story, next);
        }
        story.advance(self.length - story.simulation.now());
        story
    }

    fn check<S: Strategy>(&self, further: S, property: impl Fn(u64, Timed, S::Value)) {
        let mut config =
            Config { cases: self.cases, failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
        if matches!(config.rng_seed, RngSeed::Random) {
            config.rng_seed = RngSeed::Fixed(1);
        }
        let outcome = TestRunner::new(config).run(&(0..1000u64, self.commands(), further), |(seed, commands, more)| {
            property(seed, commands, more);
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{failure}"));
    }

    fn is_unchanged_by(&self, interruption: Move, most: usize) {
        self.check(prop::collection::vec(self.times(), 1..most), |seed, commands, times| {
            let mut moves = commands.clone();
            moves.extend(times.into_iter().map(|time| (time, interruption.clone())));
            assert_same_history(&self.play(seed, &commands, 1, true), &self.play(seed, &moves, 1, true));
        });
    }

    fn is_unchanged_by_threads(&self) {
        self.check(select(&[2usize, 3, 16][..]), |seed, commands, threads| {
            assert_same_history(&self.play(seed, &commands, 1, true), &self.play(seed, &commands, threads, true));
        });
    }

    fn is_unchanged_by_listening_and_queries(&self) {
        self.check(prop::collection::vec(self.times(), 1..12), |seed, commands, times| {
            let mut moves = commands.clone();
            moves.extend(times.into_iter().map(|time| (time, Move::Query)));
            let (deaf, curious) = (self.play(seed, &commands, 1, false), self.play(seed, &moves, 1, true));
            assert_eq!(deaf.events, []);
            assert_eq!(deaf.summary(), curious.summary());
        });
    }

    fn ends_all_that_it_begins(&self) {
        self.check(Just(()), |seed, commands, ()| {
            let mut story = self.play(seed, &commands, 1, true);
            for (name, _) in story.simulation.state().things.iter().filter(|(_, it)| it.props.contains_key("hunger")) {
                story.apply(&format!("remove {name}"));
            }
            let summary = story.advance(span("1s")).summary();
            assert_eq!((summary.actors, story.unfinished()), (0, vec![]));
            for (activity, counts) in summary.activities {
                let ended = counts.done + counts.failed + counts.interrupted;
                assert_eq!(story.beginnings(&activity).len() as u64, ended, "{activity}");
            }
        });
    }
}

fn make(story: &mut Story, next: Move) {
    match next {
        Move::Observe(area) => _ = story.observe(area),
        Move::Leave(nth) => {
            let observers = story.simulation.observers();
            if let Some(area) = observers.iter().cycle().nth(nth) {
                story.leave(area);
            }
        }
        Move::Apply(effect) => {
            let before = story.hash();
            if let Err(refusal) = story.simulation.apply(effect) {
                assert!(refusal.to_string().contains("cannot apply"), "`{effect}`: {refusal}");
                assert_eq!(story.hash(), before, "`{effect}` was refused, and changed something");
            }
        }
        Move::Detail(detail) => _ = story.detail(detail),
        Move::Pause => {}
        Move::Query => {
            let state = story.simulation.state();
            for (good, counts) in story.summary().goods {
                let stocks = state.things.values().map(|thing| &thing.goods);
                let stocks = stocks.chain(state.areas.values().map(|area| &area.goods));
                assert_eq!(stocks.filter_map(|goods| goods.get(&good)).sum::<u64>(), counts.held, "{good}");
            }
            assert!(story.simulation.to_bytes() == story.simulation.to_bytes());
        }
        Move::Resume => _ = story.save_and_resume(),
    }
}

fn assert_same_history(one: &Story, other: &Story) {
    assert!(!one.events.is_empty());
    assert_eq!(one.events.iter().zip(&other.events).find(|(one, other)| one != other), None);
    assert_eq!(one.events.len(), other.events.len());
    assert_eq!(one.summary(), other.summary());
}

#[test]
fn threads_change_nothing_in_the_valley() {
    VALLEY.is_unchanged_by_threads();
}

#[test]
fn threads_change_nothing_in_the_county() {
    COUNTY.is_unchanged_by_threads();
}

#[test]
fn slices_of_time_change_nothing_in_the_valley() {
    VALLEY.is_unchanged_by(Move::Pause, 80);
}

#[test]
fn slices_of_time_change_nothing_in_the_county() {
    COUNTY.is_unchanged_by(Move::Pause, 200);
}

#[test]
fn saving_and_resuming_changes_nothing_in_the_valley() {
    VALLEY.is_unchanged_by(Move::Resume, 6);
}

#[test]
fn saving_and_resuming_changes_nothing_in_the_county() {
    COUNTY.is_unchanged_by(Move::Resume, 12);
}

#[test]
fn listening_and_queries_change_nothing_in_the_valley() {
    VALLEY.is_unchanged_by_listening_and_queries();
}

#[test]
fn listening_and_queries_change_nothing_in_the_county() {
    COUNTY.is_unchanged_by_listening_and_queries();
}

#[test]
fn each_activity_ends_exactly_once_in_the_valley() {
    VALLEY.ends_all_that_it_begins();
}

#[test]
fn each_activity_ends_exactly_once_in_the_county() {
    COUNTY.ends_all_that_it_begins();
}

#[test]
fn frames_shorter_than_a_millisecond_add_up() {
    let (mut whole, mut framed) = (Story::in_world(&COUNTY.world, 1), Story::in_world(&COUNTY.world, 1));
    whole.until("30m").observe("forest").until("30m3s");
    framed.until("30m").observe("forest");
    (0..4000).for_each(|_| framed.simulation.advance(Duration::from_micros(750)).unwrap());
    assert_same_history(&whole, framed.until("30m3s"));
}
