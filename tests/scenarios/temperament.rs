//! Each motivation's factor in a running world, and how profiles become a temperament.

use std::collections::BTreeSet;

use genius_loci::{Detail, Source};
use proptest::collection::vec;
use proptest::prelude::{Strategy, prop_assert};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::story::{LEVELS, NOTHING, Story, assert_near, at_both_levels, load, scene};

/// Until he is `rested`, Tom stands still nine tiles from a pot, so his alternatives can be read at leisure.
const KITCHEN: &str = r#"
interaction.fill = { takes = "56s", then = ["target.full = true"] }
interaction.heat = { when = "target.full", takes = "1m", then = ["target.hot = true"] }
interaction.brew = { when = "target.hot", takes = "1m", then = ["target.brewed = true"] }
kind.pot = { suffers = ["fill", "heat", "brew"], props = { full = false, hot = false, brewed = false } }
kind.cook = { performs = ["fill", "heat", "brew"], props.rested = false, sight = 20, goals = ["rest", "tea"] }
goal.rest = { when = "not actor.rested", priority = 100000 }
activity.doze = { serves = "rest", steps = ["wait 1d"] }
goal.tea = { want = "pot.full", priority = 3 }
profile.own = {}
area.kitchen.map = "t........p"
thing.pot = { kind = "pot", in = "kitchen", at = "p" }
thing.tom = { kind = "cook", in = "kitchen", at = "t", profiles = ["own"] }
"#;

const BLENDS: [&str; 4] = ["'geometric'", "'harmonic'", "'minimum'", "{lowest=2}"];

fn kitchen(profile: &str) -> Source {
    scene(KITCHEN).set(&format!("profile.own={{{profile}}}"))
}

fn brewing(profile: &str) -> Source {
    kitchen(profile).set("goal.tea.want='pot.brewed'")
}

/// The named factor is as wanted, and all others are neutral.
#[track_caller]
fn assert_factor(source: Source, name: &str, wanted: f64) {
    at_both_levels(source, |story| {
        let way = story.until("1m").best_way("tom", "tea");
        assert_near(way.factors[name], wanted);
        assert_near(way.score, 3.0 * wanted);
    });
}

#[test]
fn opportunism_by_ratio_is_the_range_over_the_distance_to_the_target() {
    for (range, wanted) in [(27, 3.0), (18, 2.0), (9, 1.0), (4, 1.0)] {
        assert_factor(kitchen(&format!("opportunism={{range={range},curve='ratio'}}")), "opportunism", wanted);
    }
}

#[test]
fn opportunism_by_logarithm_takes_the_range_for_its_base() {
    for (range, wanted) in [(81, 1.5), (27, 4.0 / 3.0), (9, 1.0), (4, 1.0)] {
        assert_factor(kitchen(&format!("opportunism={{range={range},curve='log'}}")), "opportunism", wanted);
    }
}

#[test]
fn achievement_by_actions_counts_the_walk_and_each_interaction() {
    assert_factor(kitchen("achievement.actions=5"), "achievement_actions", 5.0 / 2.0);
    assert_factor(brewing("achievement.actions=5"), "achievement_actions", 5.0 / 4.0);
    assert_factor(brewing("achievement.actions=3"), "achievement_actions", 1.0);
}

#[test]
fn achievement_in_time_counts_walking_and_doing() {
    // 8 s and 56 s make 64 s, the square root of the threshold.
    assert_factor(kitchen("achievement.time='4096s'"), "achievement_time", 1.5);
    assert_factor(kitchen("achievement.time='1m'"), "achievement_time", 1.0);
}

#[test]
fn achievement_in_space_counts_tiles_at_any_speed() {
    // 8 tiles, the cube root of the threshold.
    assert_factor(kitchen("achievement.space=512"), "achievement_space", 5.0 / 3.0);
    assert_factor(kitchen("achievement.space=512").set("kind.cook.speed=2"), "achievement_space", 5.0 / 3.0);
    assert_factor(kitchen("achievement.space=8"), "achievement_space", 1.0);
}

#[test]
fn tastes_combine_in_four_ways() {
    for (how, wanted) in BLENDS.into_iter().zip([2.0, 3.0 / (0.5 + 2.0 + 0.125), 0.5, 1.25]) {
        assert_factor(brewing(&format!("taste={{fill=2,heat=0.5,brew=8}},combine_tastes={how}")), "taste", wanted);
    }
}

#[test]
fn a_taste_of_nought_forbids_under_every_combination() {
    for how in BLENDS {
        for (heat, wanted) in [(0.0, &NOTHING[..]), (0.01, &["fill pot", "heat pot", "brew pot"])] {
            at_both_levels(brewing(&format!("taste={{fill=9,heat={heat},brew=9}},combine_tastes={how}")), |story| {
                assert_eq!(story.apply("tom.rested = true").until("1d").deeds(), wanted, "{how}");
            });
        }
    }
}

#[test]
fn motivations_multiply() {
    at_both_levels(kitchen("opportunism.range=18,achievement.actions=5,taste.fill=0.4"), |story| {
        assert_near(story.until("1m").best_way("tom", "tea").score, 3.0 * 2.0 * 2.5 * 0.4);
    });
}

#[test]
fn revaluation_is_a_probabilistic_sum_within_the_bounds() {
    // Scores of 3 and 5 under a limit L come to 3 + 5 − 15 / L, and never to more than L.
    for (bounds, wanted) in
        [("{priority_max=10}", 6.5), ("{priority_max=10,taste_max=3}", 7.5), ("{priority_max=5}", 5.0), ("false", 3.0)]
    {
        let source = kitchen(&format!("revaluation={bounds}")).set("goal.wash={want='pot.hot',priority=5}");
        assert_factor(source.set("thing.tom.goals=['wash']"), "revaluation", wanted / 3.0);
    }
    assert_factor(kitchen("revaluation.priority_max=10"), "revaluation", 1.0);
}

#[test]
fn inertia_passes_from_each_action_to_the_next() {
    at_both_levels(brewing("inertia=1.25"), |story| {
        assert_near(story.until("1m").best_way("tom", "tea").factors["inertia"], 1.0);
        story.apply("tom.rested = true");
        for (time, next) in [("90s", "fill pot"), ("150s", "heat pot"), ("210s", "brew pot")] {
            let way = story.until(time).best_way("tom", "tea");
            assert_eq!((way.chosen, way.steps[0].as_str()), (true, next));
            assert_near(way.score, 3.0 * 1.25);
        }
    });
}

#[test]
fn equivalent_alternatives_are_listed_once() {
    let either_order = kitchen("taste.fill=2").set("goal.tea.want='(pot.full and pot.hot) or (pot.hot and pot.full)'");
    at_both_levels(either_order, |story| {
        let ways = story.until("1m").why("tom").alternatives.into_iter().filter(|way| way.goal == "tea");
        assert_eq!(ways.map(|way| way.steps).collect::<Vec<_>>(), [["walk 8s", "fill pot", "heat pot"]]);
    });
}

/// For each of two conditions, its chains, and for each chain the tastes of its interactions.
type Chains = Vec<Vec<Vec<f64>>>;

fn world_of_chains(conditions: &Chains, how: &str) -> Source {
    let (mut text, mut names) = (String::new(), Vec::new());
    for (condition, chains) in conditions.iter().enumerate() {
        text += &format!("kind.bench.props.met_{condition} = false\n");
        for (chain, tastes) in chains.iter().enumerate() {
            let mut ready = "true".to_owned();
            for (link, taste) in tastes.iter().enumerate() {
                let name = format!("step_{condition}_{chain}_{link}");
                let sets = if link + 1 == tastes.len() { format!("met_{condition}") } else { format!("did_{name}") };
                text += &format!(
                    "interaction.{name} = {{ when = '{ready}', takes = '1m', then = ['target.{sets} = true'] }}\n"
                );
                text += &format!("kind.bench.props.did_{name} = false\nprofile.own.taste.{name} = {taste}\n");
                ready = format!("target.{sets}");
                names.push(name);
            }
        }
    }
    scene(&format!(
        "{text}
        kind.bench.suffers = {names:?}
        kind.joiner = {{ performs = {names:?}, goals = ['finish'], profiles = ['own'] }}
        profile.own.combine_tastes = {how}
        goal.finish.want = 'bench.met_0 and bench.met_1'
        area.shop = {{}}
        thing.bench = {{ kind = 'bench', in = 'shop' }}
        thing.jo = {{ kind = 'joiner', in = 'shop' }}"
    ))
}

/// `combine` is given the tastes in rising order.
fn assert_as_good_as_brute_force(how: &str, combine: fn(&[f64]) -> f64) {
    let score = |mut tastes: Vec<f64>| {
        tastes.sort_by(f64::total_cmp);
        combine(&tastes)
    };
    let taste = (1..=40).prop_map(|tenths: i32| f64::from(tenths + i32::from(tenths >= 10)) / 10.0);
    let config = Config { cases: 100, max_shrink_iters: 200, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&vec(vec(vec(taste, 1..=3), 2..=3), 2), |chains: Chains| {
        let pairs = chains[0].iter().flat_map(|one| chains[1].iter().map(move |other| [&one[..], other].concat()));
        let (best, world) = (pairs.map(score).fold(0.0, f64::max), load(world_of_chains(&chains, how)));
        for level in LEVELS {
            let mut story = Story::in_world(&world, 1);
            story.detail(level).until("1h");
            let taste_of = |name: &str| {
                let at: Vec<usize> = name.split('_').skip(1).map(|number| number.parse().unwrap()).collect();
                chains[at[0]][at[1]][at[2]]
            };
            prop_assert!(story.prop("bench", "met_0") == "true" && story.prop("bench", "met_1") == "true");
            let found = score(story.done().map(|deed| taste_of(&deed.what)).collect());
            prop_assert!((found - best).abs() < 1e-9, "{level:?}: {:?} makes {found}, not {best}", story.deeds());
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn the_plan_has_the_best_geometric_mean_of_all() {
    assert_as_good_as_brute_force("'geometric'", |tastes| {
        tastes.iter().product::<f64>().powf(1.0 / tastes.len() as f64)
    });
}

#[test]
fn the_plan_has_the_best_harmonic_mean_of_all() {
    assert_as_good_as_brute_force("'harmonic'", |tastes| {
        tastes.len() as f64 / tastes.iter().map(|taste| taste.recip()).sum::<f64>()
    });
}

#[test]
fn the_plan_has_the_best_minimum_of_all() {
    assert_as_good_as_brute_force("'minimum'", |tastes| tastes[0]);
}

#[test]
fn the_plan_has_the_best_mean_of_its_two_lowest_tastes() {
    assert_as_good_as_brute_force("{ lowest = 2 }", |tastes| (tastes[0] + tastes[1]) / 2.0);
}

#[test]
fn an_interval_is_drawn_for_each_actor_from_the_seed() {
    let twin = "thing.tim={kind='cook',in='kitchen',at=[1,0],profiles=['own']}";
    let world = load(kitchen("taste.fill=[2,4]").set(twin));
    let draw = |seed, actor, level| {
        Story::in_world(&world, seed).detail(level).until("1m").best_way(actor, "tea").factors["taste"]
    };
    let draws =
        |level| (0..20).flat_map(|seed| ["tom", "tim"].map(|actor| draw(seed, actor, level))).collect::<Vec<_>>();
    let mut tastes = draws(Detail::Full);
    assert_eq!(tastes, draws(Detail::Abstract));
    tastes.sort_by(f64::total_cmp);
    tastes.dedup();
    assert_eq!(tastes.len(), 40);
    assert!((2.0..2.5).contains(&tastes[0]) && (3.5..=4.0).contains(&tastes[39]), "{tastes:?}");
}

#[test]
fn a_range_may_be_a_fraction_of_sight() {
    for (sight, wanted) in [(36, 2.0), (90, 5.0)] {
        let source = kitchen("opportunism.range.of_sight=0.5").set(&format!("kind.cook.sight={sight}"));
        assert_factor(source, "opportunism", wanted);
    }
}

fn with_profiles(list: &str) -> Source {
    let source = kitchen("taste.fill=2,opportunism.range=18").set("profile.eager={taste.fill=5}");
    source.set(&format!("thing.tom.profiles={list}"))
}

#[test]
fn one_profile_is_picked_out_of_each_list() {
    let world = load(with_profiles("[['own','eager'],'steady']"));
    let picks = (0..20).map(|seed| {
        let story = Story::in_world(&world, seed);
        format!("{} {}", story.why("tom").profiles.join(" "), story.best_way("tom", "tea").factors["taste"])
    });
    assert_eq!(Vec::from_iter(picks.collect::<BTreeSet<_>>()), ["eager steady 5", "own steady 2"]);
}

#[test]
fn a_later_profile_overrides_only_what_it_names() {
    for (list, taste) in [("['own','eager']", 5.0), ("['eager','own']", 2.0)] {
        at_both_levels(with_profiles(list), |story| {
            let factors = story.until("1m").best_way("tom", "tea").factors;
            assert_near(factors["taste"], taste);
            assert_near(factors["opportunism"], 2.0);
        });
    }
}

/// Three rooms at different distances from a hall, each with a coin that the stranger cannot see from there.
const INN: &str = r#"
kind.stranger = { is = "person", knows = "nothing", goals = ["find"] }
goal.find.do = "take(any item)"
area = { hall = {}, near = {}, middling = {}, far = {} }
path = [
  { from = "hall", to = "near", takes = "5s" },
  { from = "hall", to = "middling", takes = "10s" },
  { from = "hall", to = "far", takes = "20s" },
]
thing.near_coin = { kind = "item", in = "near" }
thing.middling_coin = { kind = "item", in = "middling" }
thing.far_coin = { kind = "item", in = "far" }
thing.sam = { kind = "stranger", in = "hall" }
"#;

#[test]
fn the_strategy_decides_where_a_stranger_looks_first() {
    for (profile, wanted) in [
        ("methodical", &["take near_coin"][..]),
        ("adventurous", &["take far_coin"]),
        ("aimless", &["take far_coin", "take middling_coin", "take near_coin"]),
    ] {
        let world = load(scene(INN).set(&format!("thing.sam.profiles=['{profile}']")));
        for level in LEVELS {
            let finds = (0..24).flat_map(|seed| Story::in_world(&world, seed).detail(level).until("1h").deeds());
            assert_eq!(Vec::from_iter(finds.collect::<BTreeSet<_>>()), wanted, "{profile} at {level:?} detail");
        }
    }
}
