//! The player: an actor whose interactions the host requests.

use genius_loci::{Command, Place, Source};

use crate::game::{belfry, line, watched};
use crate::story::{NOTHING, Story, at_both_levels, span, valley};

const GUEST: &str = "village/spawned-1";
const HERO: &str = "abbey/spawned-1";

fn obstacle(story: &Story, player: &str, interaction: &str, target: &str) -> Option<String> {
    let offers = story.simulation.offers(player, target).unwrap();
    offers.into_iter().find(|offer| offer.what == interaction).unwrap().obstacle
}

fn at_the_bar(story: &mut Story) -> &mut Story {
    story.submit(Command::spawn("player", Place::anchor("pub", "bar")))
}

#[test]
fn a_player_does_nothing_unasked_and_never_stalls() {
    let mut story = watched(belfry());
    story.say("spawn player in tower at 3,1").until("3d");
    assert!(story.read(HERO).is_player() && story.deeds_of(HERO).is_empty() && story.stalled().is_empty());
    assert_eq!((story.thing(HERO).tile, story.number(HERO, "hunger")), (Some([3, 1]), 100.0));
}

#[test]
fn a_thing_offers_what_the_player_performs_and_says_what_stands_in_the_way() {
    let mut story = watched(Source::built_in("inn"));
    let offers = at_the_bar(&mut story).simulation.offers(GUEST, "purse").unwrap();
    let possible = offers.iter().filter(|offer| offer.obstacle.is_none()).map(|offer| &offer.what);
    assert_eq!((offers.len(), possible.collect::<Vec<_>>()), (3, vec![&"steal".to_owned()]));
    assert_eq!(story.simulation.offers(GUEST, "bar").unwrap(), []);
    let cause = obstacle(&story, GUEST, "take", "purse").unwrap();
    assert!(cause.contains("target.owner == none"), "{cause}");
    story.refuses(Command::request(GUEST, "take", "purse"), &cause);
    story.refuses(Command::request(GUEST, "sleep", "cot"), "cot is out of reach");
    story.refuses(Command::request(GUEST, "polish", "bar"), "does not perform it");
    story.refuses(Command::request(GUEST, "sleep", "purse"), "does not suffer it");
    story.refuses(Command::request("ada", "steal", "purse"), "not a player");
    story.refuses(Command::request_with(GUEST, "steal", ["purse", "cot"]), "at most 0 further");
}

#[test]
fn a_theft_takes_its_time_and_a_witness_raises_the_alarm() {
    at_both_levels(Source::built_in("inn"), |story| {
        at_the_bar(story).until("10s").submit(Command::request(GUEST, "steal", "purse"));
        story.until("1m9s").save_and_resume().refuses(Command::request(GUEST, "steal", "purse"), "is busy");
        assert_eq!(story.holder("purse"), "pub");
        assert_eq!(story.until("1m13s").emissions(), ["theft", "alarm"]);
        assert_eq!([story.holder("purse"), story.prop("landlord", "robbed_by")], [GUEST; 2]);
    });
}

#[test]
fn a_theft_that_nobody_sees_comes_out_when_the_thief_is_seen_with_the_goods() {
    at_both_levels(Source::built_in("inn"), |story| {
        at_the_bar(story).say("teleport purse to loft at cot").say(&format!("report {GUEST} in loft at cot"));
        assert_eq!(story.submit(Command::request(GUEST, "steal", "purse")).until("10m").emissions(), ["theft"]);
        assert_eq!(story.say(&format!("report {GUEST} in pub at door")).until("10m3s").emissions(), ["theft", "alarm"]);
    });
}

#[test]
fn a_player_and_a_villager_respect_each_others_claims() {
    let mut story = watched(belfry());
    story.say("spawn player in tower at 10,1").until("1s");
    assert!(obstacle(&story, HERO, "ring", "bell").unwrap().contains("claimed"));

    let mut story = watched(belfry());
    story.say("spawn player in tower at 10,1").submit(Command::request(HERO, "ring", "bell")).until("11s");
    assert_eq!((story.deeds_of(HERO).len(), story.deeds_of("anna").len()), (1, 0));
    assert_eq!(story.until("5m").deeds_of("anna"), ["ring spare"]);
}

#[test]
fn an_interaction_that_is_broken_off_has_no_effect_and_frees_its_claim() {
    for command in ["cancel HERO", "teleport HERO to tower at 1,1", "report HERO in tower at 1,2", "do remove HERO"] {
        let mut story = watched(belfry().set("area.stair={ in = 'tower', rect = [1, 2, 1, 1] }"));
        story.apply("remove anna").say("spawn player in tower at 10,1").say("spawn player in tower at 10,1");
        story.submit(Command::request(HERO, "ring", "bell")).until("5s").say(&command.replace("HERO", HERO));
        assert_eq!(obstacle(&story, "abbey/spawned-2", "ring", "bell"), None, "{command}");
        assert_eq!(story.until("1m").deeds(), NOTHING, "{command}");
    }
}

#[test]
fn an_interaction_fails_when_its_condition_stops_holding() {
    let mut story = watched(belfry());
    story.apply("remove anna").say("spawn player in tower at 10,1").submit(Command::request(HERO, "ring", "bell"));
    assert_eq!(story.until("5s").apply("bell.muffled = true").until("6s").failures(), ["ring bell"]);
    assert_eq!(story.read(HERO).action(), None);
}

#[test]
fn further_participants_are_found_for_the_player_or_chosen_by_the_host() {
    let mut story = watched(belfry());
    story.say("spawn player in tower at 11,2");
    assert_eq!(obstacle(&story, HERO, "put", "box").as_deref(), Some("knows of no suitable item"));
    story.say(&format!("spawn key in {HERO}")).say(&format!("spawn food in {HERO}"));
    let offer = story.simulation.offers(HERO, "box").unwrap().remove(0);
    assert_eq!(offer.with, [story.simulation.find("abbey/spawned-2").unwrap()]);
    story.refuses(Command::request_with(HERO, "put", ["box", "bell"]), "bell does not suffer it");
    story.submit(Command::request_with(HERO, "put", ["box", "abbey/spawned-3"])).until("3s");
    assert_eq!([story.holder("abbey/spawned-2"), story.holder("abbey/spawned-3")], [HERO, "box"]);
}

#[test]
fn a_driven_player_finishes_when_its_animation_does() {
    let mut story = watched(belfry());
    story.apply("remove anna").say("spawn player in tower at 10,1").submit(Command::drive(HERO, span("1m")));
    story.submit(Command::request(HERO, "ring", "bell"));
    assert_eq!(story.until("25s").answer(HERO).times_of("ring"), [span("25s")]);
}

#[test]
fn a_villager_who_becomes_the_player_lets_go_of_all_that_it_was_doing() {
    let mut story = watched(belfry());
    story.until("12s").apply("become anna player").say("spawn player in tower at 10,1").until("13s");
    assert!(story.unfinished().is_empty() && story.read("anna").action().is_none());
    assert_eq!(obstacle(&story, HERO, "ring", "bell"), None);
    assert_eq!(story.apply("become anna ringer").until("1m").deeds_of("anna"), ["ring bell"]);
}

#[test]
fn a_village_is_awake_for_as_long_as_a_player_is_in_it() {
    let mut story = Story::of(valley(2).set("membrane.dormancy=true").set("membrane.keep=0"));
    let dormant = |story: &Story| ["village-1", "village-2"].map(|area| story.simulation.state().areas[area].dormant);
    assert_eq!(dormant(story.until("1h").say("spawn player in village-1/street").until("3d")), [false, true]);
    story.submit(line("teleport village-1/spawned-1 to village-2/pub"));
    assert_eq!(dormant(story.until("6d")), [true, false]);
}
