//! The built-in valley lives on, at any size and for a long time.

use std::collections::{BTreeMap, BTreeSet};

use genius_loci::{Prop, Source};

use crate::story::{NOTHING, Story, load, span, valley};

const STORES: [(&str, &str); 5] = [
    ("shop/counter", "bread"),
    ("shop/counter", "coal"),
    ("shop/counter", "grain"),
    ("shop/counter", "coins"),
    ("pub/bar", "beer"),
];

#[test]
fn the_valley_lives_a_week() {
    let mut story = Story::of(Source::built_in("valley"));
    let week = story.until("7d").summary();
    assert!(week.actors >= 100, "{} actors", week.actors);
    assert!(week.activities.values().filter(|counts| counts.done > 0).count() >= 10);
    assert!(week.decisions >= 70 * week.actors as u64, "{} decisions", week.decisions);
    assert!(week.goods.values().filter(|good| good.made > 0 && good.used > 0).count() >= 3);
    assert_eq!((week.goods["coins"].made, week.goods["coins"].used), (0, 0));
    assert_eq!(story.stalled(), NOTHING);
}

#[test]
fn its_space_has_five_levels() {
    let state = Story::of(Source::built_in("valley")).simulation.state();
    let depth = |area: &String| std::iter::successors(Some(area), |area| state.areas[*area].parent.as_ref()).count();
    let deepest = state.things.values().filter_map(|thing| thing.holder.as_ref());
    let areas = deepest.filter(|holder| state.areas.contains_key(*holder)).map(depth).max().unwrap();
    assert!(areas + 1 >= 5, "things lie at most {areas} areas deep");
}

#[test]
fn watching_the_pub_leaves_the_other_villages_atomic() {
    let mut story = Story::of(valley(2));
    story.observe("village-1/pub").until("1d");
    let drinks = story.done().filter(|deed| deed.what == "drink");
    let drinks: BTreeSet<_> = drinks.map(|deed| (deed.target.split('/').next().unwrap(), deed.atomic)).collect();
    assert_eq!(drinks, BTreeSet::from([("village-1", false), ("village-2", true)]));
}

#[test]
fn each_trader_reaches_the_next_village_round_the_ring() {
    for villages in [1, 2, 7] {
        let mut story = Story::of(valley(villages));
        assert_eq!(story.summary().actors, 26 * villages);
        assert_eq!(story.until("4d").stalled(), NOTHING, "{villages} villages");
        for home in 1..=villages {
            let trader = format!("village-{home}/zdenek");
            let swaps = story.done().filter(|deed| deed.actor == trader && deed.what.starts_with("swap_"));
            let markets: BTreeSet<_> = swaps.map(|deed| deed.target.clone()).collect();
            assert_eq!(markets, BTreeSet::from([format!("village-{}/shop/counter", home % villages + 1)]));
            assert!(story.deeds_of(&trader).contains(&format!("unload village-{home}/shop/counter")));
        }
    }
}

#[test]
fn the_seed_decides_what_is_left_to_chance() {
    let world = load(valley(1));
    let [one, again, other] = [1, 1, 2].map(|seed| Story::in_world(&world, seed).until("2d").summary());
    assert_eq!(one, again);
    assert_ne!(one.activities, other.activities);
}

#[test]
fn in_120_days_nobody_starves_and_no_stock_runs_out_or_piles_up() {
    let mut story = Story::of(valley(2));
    let (start, mut famished, mut troubles) = (story.summary().goods, BTreeMap::new(), Vec::new());
    story.simulation.record_events(false);
    for sample in 1..=240 {
        let state = story.advance(span("12h")).simulation.state();
        // A long night can take hunger to its limit. Starving is being there still, half a day later.
        for (name, thing) in &state.things {
            if let Some(&Prop::Number(hunger)) = thing.props.get("hunger") {
                let before = famished.insert(name.clone(), hunger >= 100.0);
                if hunger >= 100.0 && before == Some(true) {
                    troubles.push(format!("{name} starves on day {}", sample / 2));
                }
            }
        }
        for village in ["village-1", "village-2"] {
            for (holder, good) in STORES {
                if !state.things[&format!("{village}/{holder}")].goods.contains_key(good) {
                    troubles.push(format!("no {good} in {village} on day {}", sample / 2));
                }
            }
        }
        for (good, counts) in story.summary().goods {
            let limit = 2 * start[&good].start + 300;
            assert!(counts.held <= limit, "{} {good} have piled up by day {}", counts.held, sample / 2);
        }
        troubles.extend(story.stalled().iter().map(|stall| format!("{stall} is stalled on day {}", sample / 2)));
    }
    assert_eq!(famished.len(), 52);
    assert_eq!(troubles, NOTHING);
}
