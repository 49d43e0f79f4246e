//! The built-in scenarios do what their headings promise.

use std::collections::BTreeMap;

use genius_loci::{Detail, Source};

use crate::story::{NOTHING, Story, at_both_levels, load, span, valley};

#[test]
fn no_built_in_world_has_a_warning() {
    for name in [
        "button", "river", "machine", "mail", "brute", "garden", "bakery", "highway", "valley", "company", "harbour",
        "march",
    ] {
        let world = load(Source::built_in(name));
        assert!(world.warnings().is_empty(), "{name}: {:?}", world.warnings());
    }
}

#[test]
fn the_button_is_reached_by_key_and_door() {
    at_both_levels(Source::built_in("button"), |story| {
        assert_eq!(story.until("1h").deeds(), ["take brass_key", "unlock study_door", "open study_door", "push bell"]);
        assert_eq!(story.failures(), NOTHING);
    });
}

#[test]
fn the_otter_swims_and_the_hen_takes_the_bridge() {
    let mut story = Story::of(Source::built_in("river"));
    story.detail(Detail::Full);
    let mut rows_in_the_river = [Vec::new(), Vec::new()];
    for _ in 0..60 {
        story.advance(span("500ms"));
        for (rows, animal) in rows_in_the_river.iter_mut().zip(["otter", "hen"]) {
            rows.extend(story.thing(animal).tile.filter(|[x, _]| (6..=8).contains(x)).map(|[_, y]| y));
            rows.dedup();
        }
    }
    assert_eq!(rows_in_the_river, [[2], [7]]);
}

#[test]
fn the_bridge_is_the_longer_way_at_every_level() {
    at_both_levels(Source::built_in("river"), |story| {
        assert_eq!(story.until("1h").done().map(|deed| &deed.actor).collect::<Vec<_>>(), ["otter", "hen"]);
        let times = story.times_of("take");
        // Ten tiles and two seconds of picking. Four rows down and three up again add at least seven diagonals.
        assert_eq!(times[0], span("12s"));
        assert!(times[1] >= span("12s") + 7 * span("414ms"), "{times:?}");
    });
}

#[test]
fn without_the_bridge_only_the_hen_is_stalled() {
    at_both_levels(Source::built_in("river").set("kind.bridge.props.whole=false"), |story| {
        assert_eq!(story.until("2d").done().map(|deed| &deed.actor).collect::<Vec<_>>(), ["otter"]);
        assert_eq!(story.stalled(), ["hen forage"]);
    });
}

#[test]
fn the_machine_turns_all_the_wire_into_pins() {
    at_both_levels(Source::built_in("machine"), |story| {
        assert_eq!(story.until("1d").deeds_of("pin_press"), ["stamp pin_press"; 24]);
        assert_eq!((story.ledger("wire").used, story.ledger("pins").made), (24, 24 * 20));
        assert!(story.holds("pin_press", "pins") < 80);
        assert_eq!(story.failures(), NOTHING);
    });
}

#[test]
fn the_opportunist_picks_up_the_newspaper_on_the_way_to_the_mail() {
    at_both_levels(Source::built_in("mail"), |story| {
        assert_eq!(story.until("1h").deeds(), ["take newspaper", "take mail", "put desk", "put desk"]);
        assert_eq!([story.holder("mail"), story.holder("newspaper")], ["desk"; 2]);
    });
}

#[test]
fn the_plodder_makes_two_trips() {
    at_both_levels(Source::built_in("mail").set(r#"thing.anna.profiles=["plodder"]"#), |story| {
        assert_eq!(story.until("1h").deeds(), ["take mail", "put desk", "take newspaper", "put desk"]);
    });
}

/// What Carl has done to the locked door, having first found it locked and ended with the prize.
fn deeds_at_the_locked_door(story: &mut Story) -> Vec<String> {
    assert_eq!(story.until("1h").holder("prize"), "carl");
    assert_eq!(story.failures(), ["open left_door"]);
    let tried = story.failed().next().unwrap().at;
    let deeds: Vec<_> = story.done().filter(|deed| deed.target == "left_door").collect();
    assert!(deeds.iter().all(|deed| deed.at > tried));
    deeds.iter().map(|deed| deed.what.clone()).collect()
}

#[test]
fn the_brute_tries_the_door_and_then_breaks_it() {
    at_both_levels(Source::built_in("brute"), |story| {
        assert_eq!(deeds_at_the_locked_door(story), ["break"]);
        assert_eq!([story.holder("hatchet"), story.prop("left_door", "broken")], ["carl", "true"]);
    });
}

#[test]
fn the_careful_man_tries_the_door_and_then_unlocks_it() {
    at_both_levels(Source::built_in("brute").set(r#"thing.carl.profiles=["careful"]"#), |story| {
        assert_eq!(deeds_at_the_locked_door(story), ["unlock", "open"]);
        assert_eq!([story.holder("iron_key"), story.prop("left_door", "broken")], ["carl", "false"]);
    });
}

#[test]
fn the_valley_s_people_differ_by_their_profiles() {
    at_both_levels(valley(2), |story| {
        let mut people = BTreeMap::<String, Vec<String>>::new();
        story.until("7d");
        for name in story.things() {
            for profile in story.simulation.why(&name).map_or(Vec::new(), |why| why.profiles) {
                people.entry(profile).or_default().push(name.clone());
            }
        }
        let per_head = |profile: &str, interaction: &str| {
            let deeds = story.done().filter(|deed| deed.what == interaction && people[profile].contains(&deed.actor));
            deeds.count() as f64 / people[profile].len() as f64
        };
        for (keen, loath, what) in [("darts_player", "sitter", "throw_darts"), ("caller", "homebody", "call_in")] {
            let (often, seldom) = (per_head(keen, what), per_head(loath, what));
            assert!(often >= 1.0 && often > 2.0 * seldom, "{what}: {often} for a {keen}, {seldom} for a {loath}");
        }
    });
}
