//! The built-in arena: a sniper who hides, a hunter who roams, and when either leaves a fight.

use std::collections::BTreeSet;
use std::time::Duration;

use genius_loci::{EventKind, Source};

use crate::story::{LEVELS, Story, at_both_levels, load, span};

fn arena() -> Source {
    Source::built_in("arena")
}

/// Nobody is hurt by a shot, so only the test decides who leaves a fight.
fn with_blanks() -> Source {
    arena().set("interaction.shoot.then=[\"target.shot_by = actor\"]")
}

/// Half a minute into a fight between the hunter and the brawler, while the sniper is out of sight.
fn start_a_duel(story: &mut Story) {
    for command in ["move gun-2 to hunter", "move gun-3 to brawler", "move hunter to store", "move brawler to store"] {
        story.apply(command);
    }
    assert_eq!([story.until("30s").prop("hunter", "foe"), story.prop("brawler", "foe")], ["brawler", "hunter"]);
}

fn who_began<'a>(story: &'a Story, activity: &str) -> Vec<(&'a str, Duration)> {
    let beginnings = story.events.iter().filter_map(|event| match &event.kind {
        EventKind::Began { actor, what, .. } if what == activity => Some((actor.as_str(), event.time)),
        _ => None,
    });
    beginnings.collect()
}

#[test]
fn the_sniper_arms_itself_and_stays_in_the_nearest_cover() {
    at_both_levels(arena(), |story| {
        let deeds = story.apply("remove hunter").apply("remove brawler").until("10m").deeds();
        assert_eq!(deeds, [&["take gun-1"][..], &["hide cover-1"; 5]].concat());
    });
}

#[test]
fn the_sniper_shoots_at_whoever_comes_by() {
    at_both_levels(with_blanks(), |story| {
        story.apply("remove brawler").until("6s").apply("move hunter to loft").until("8s");
        assert_eq!(story.deeds_of("sniper")[..3], ["take gun-1", "hide cover-1", "aim hunter"]);
    });
}

#[test]
fn the_hunter_roams_the_whole_arena() {
    at_both_levels(arena(), |story| {
        story.apply("remove sniper").apply("remove brawler").until("2m");
        let deeds: BTreeSet<_> = story.deeds().into_iter().collect();
        let wanted = ["scout landmark-1", "scout landmark-2", "scout landmark-3", "scout landmark-4", "take gun-2"];
        assert_eq!(Vec::from_iter(deeds), wanted);
    });
}

#[test]
fn a_duellist_withdraws_when_a_third_joins_in() {
    at_both_levels(with_blanks(), |story| {
        start_a_duel(story);
        assert_eq!(who_began(story, "take_cover"), []);
        let withdrawn = who_began(story.apply("move sniper to store").until("34s"), "take_cover");
        assert!(!withdrawn.is_empty() && withdrawn.iter().all(|(who, _)| *who != "sniper"), "{withdrawn:?}");
    });
}

#[test]
fn a_wound_that_the_hunter_bears_makes_the_brawler_withdraw() {
    at_both_levels(with_blanks(), |story| {
        start_a_duel(story);
        story.apply("hunter.health = 35").apply("brawler.health = 35").until("33s");
        assert_eq!(who_began(story, "take_cover"), [("brawler", span("30s"))]);
        assert_eq!(who_began(story, "run_for_it"), []);
    });
}

#[test]
fn a_fighter_panics_when_its_health_is_critical() {
    at_both_levels(with_blanks(), |story| {
        start_a_duel(story);
        story.apply("hunter.health = 19").until("40s");
        assert_eq!(who_began(story, "run_for_it"), [("hunter", span("30s"))]);
        assert_eq!(story.number("hunter", "health"), 49.0);
    });
}

#[test]
fn every_match_has_a_kill_and_every_kill_leaves_a_corpse() {
    let world = load(arena());
    for (seed, level) in (1..=6).flat_map(|seed| LEVELS.map(|level| (seed, level))) {
        let mut story = Story::in_world(&world, seed);
        story.detail(level).until("1m").save_and_resume().until("20m");
        let kills = story.events.iter().filter(|event| matches!(event.kind, EventKind::Emitted { .. })).count();
        let corpses = ["sniper", "hunter", "brawler"].iter().filter(|name| story.thing(name).kind == "corpse").count();
        assert!(kills == corpses && kills > 0, "seed {seed} at {level:?} detail: {kills} kills, {corpses} corpses");
    }
}
