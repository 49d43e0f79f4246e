//! Casting, and bringing a cast together.

use genius_loci::{Command, EventKind};

use super::tale;
use crate::story::{NOTHING, Story, at_both_levels, span};

#[test]
fn a_sleeper_wakes_frees_the_bed_attends_and_goes_back_to_sleep() {
    let source = tale(
        r#"part.sleeper = "ada"
        transition.vigil = { from = "first", after = "2h30m", cast = "sleeper", at = "chapel", lasts = "1h" }"#,
    );
    at_both_levels(source, |story| {
        assert_eq!(story.until("2h29m").thing("ada").doing[0], "sleep_at_night");
        assert_eq!(story.until("2h31m").holder("ada"), "chapel");
        assert_eq!(story.firings().len(), 1);
        assert_eq!(story.until("3h30m").holder("ada"), "chapel");
        assert_eq!(story.until("4h").thing("ada").doing[0], "sleep_at_night");
        assert_eq!(story.holder("ada"), "east");
        story.assert_all_are_released();
    });
}

#[test]
fn each_sets_out_when_its_own_journey_requires() {
    let source = tale(
        r#"part = { near = "ada", far = "wyn" }
        transition.meet = { from = "first", cast = ["near", "far"], at = "chapel", during = "12:00-13:00" }"#,
    );
    at_both_levels(source, |story| {
        let called = story.until("1d").beginnings("be_at_the_scene");
        assert!((span("9h20m")..span("10h")).contains(&called[0]), "{called:?}");
        assert!((span("11h30m")..span("12h")).contains(&called[1]), "{called:?}");
        assert_eq!(story.firings(), ["12h meet"]);
        let told: Vec<_> = story.plot_events().map(|(_, what, event)| (what, event.area.as_deref().unwrap())).collect();
        assert_eq!(told, [("called", "chapel"), ("started", "chapel"), ("fired", "chapel")]);
        assert_eq!((story.holder("wyn"), story.stalled()), ("west".into(), vec![]));
    });
}

#[test]
fn matching_actors_are_found_in_any_settlement_the_nearest_and_the_most_suitable_first() {
    let mut story = Story::of(tale(
        r#"part.elders = { who = "folk where elders.age >= 30", count = [2, 3], suitability = "elders.age" }
        transition.council = { from = "first", after = "7h", cast = "elders", at = "chapel" }"#,
    ));
    assert_eq!(story.until("7h1m").tale().cast["elders"], ["xan", "ben", "cal"]);
    assert_eq!(story.tale().transitions["council"].gathering_at.as_deref(), Some("chapel"));
    assert_eq!(story.until("10h").firings().len(), 1);
}

#[test]
fn casting_is_all_or_none() {
    let mut story = Story::of(tale(
        r#"part = { host = { who = "ada", essential = true }, guests = { who = "folk", count = 3 } }
        transition.party = { from = "first", else = "off", cast = ["host", "guests"], at = "chapel", within = "1h" }"#,
    ));
    let why = "0s scene failed: `guests` needs 3, and 2 could be found; 3 more could not be there in time";
    assert_eq!(story.until("1s").plot_failures(), [why]);
    assert_eq!(story.tokens(), ["off"]);
    story.assert_all_are_released();
}

#[test]
fn a_scene_that_cannot_be_in_time_says_so_at_once() {
    for (scene, why) in [
        (r#"at = "chapel", within = "1h""#, "wyn (far) is at least 2h"),
        (r#"at = "island""#, "wyn (far) has no way to island"),
        (r#"at = "minster", within = "1h", during = "12:00-13:00""#, "its hours do not come within 1h"),
    ] {
        let plot = format!("part.far = \"wyn\"\ntransition.go = {{ from = \"first\", cast = \"far\", {scene} }}");
        let failures = Story::of(tale(&plot)).until("1s").plot_failures();
        assert!(failures[0].starts_with(&format!("0s scene failed: {why}")), "{failures:?}");
        assert!(failures[1].starts_with(&format!("0s plot failed: {why}")), "{failures:?}");
    }
}

#[test]
fn at_its_deadline_a_scene_says_who_is_missing_and_why_and_can_be_tried_again() {
    let mut story = Story::of(tale(
        r#"part = { near = "ada", far = "wyn" }
        transition.meet = { from = "first", else = "off", cast = ["near", "far"], at = "chapel", within = "3h" }
        transition.again = { from = "off", to = "first", after = "5h" }"#,
    ));
    let failures = story.script("0s block east west\n4h unblock east west").until("4h").plot_failures();
    assert!(failures[0].starts_with("3h scene failed: wyn (far) has not come in time, and is blocked"), "{failures:?}");
    story.assert_all_are_released();
    assert_eq!(story.until("12h").firings_in("tale").last().unwrap().1, "meet");
    assert_eq!(story.plot_failures().len(), 1);
}

#[test]
fn a_crowd_starts_at_the_deadline_without_those_it_can_spare() {
    let mut story = Story::of(tale(
        r#"part.crowd = { who = "folk", count = [3, 6] }
        transition.meet = { from = "first", cast = "crowd", at = "chapel", within = "3h", then = ["make 1 coins in crowd"] }"#,
    ));
    assert_eq!(story.script("0s block east west").until("4h").firings(), ["3h meet"]);
    assert_eq!(["ada", "ben", "cal", "wyn"].map(|one| story.holds(one, "coins")), [1, 1, 1, 0]);
    story.assert_all_are_released();
}

#[test]
fn an_actor_plays_one_part_at_a_time_and_is_at_one_scene_at_a_time() {
    let mut story = Story::of(tale(
        r#"part.hero = "ada"
        transition.fork = { from = "first", to = ["one", "two"] }
        transition.one = { from = "one", cast = "hero", at = "east", lasts = "1h" }
        transition.two = { from = "two", cast = "hero", at = "chapel" }
        [plot.rival]
        start = "first"
        part.star = "ada"
        transition.steal = { from = "first", after = "1m", cast = "star" }"#,
    ));
    assert_eq!(story.until("2h").plot_failures(), ["1m plot failed: ada (star) plays another part"]);
    let firings = story.firings_in("tale");
    assert!(firings[2].1 == "two" && (span("1h")..span("1h1m")).contains(&firings[2].0), "{firings:?}");
}

#[test]
fn a_driven_body_is_sent_to_the_scene_and_a_player_is_waited_for() {
    let mut story = Story::of(tale(
        r#"part = { guide = "ada", hero = "you" }
        transition.talk = { from = "first", after = "9h", cast = ["guide", "hero"], at = "chapel" }
        [thing.you]
        kind = "player"
        in = "east""#,
    ));
    story.until("8h59m").simulation.submit(Command::drive("ada", span("10h"))).unwrap();
    story.until("9h1s");
    let ticket = story.events.iter().rev().find_map(|event| match &event.kind {
        EventKind::Intent(intent) => Some(intent.ticket),
        _ => None,
    });
    story.simulation.submit(Command::done("ada", ticket.unwrap())).unwrap();
    assert_eq!((story.until("10h").holder("ada"), story.firings()), ("chapel".into(), vec![]));
    assert_eq!(story.script("10h teleport you to chapel").until("11h").firings(), ["10h talk"]);
    assert_eq!(story.plot_failures(), NOTHING);
}

#[test]
fn a_road_takes_the_slow_and_the_quick_the_same_time() {
    let starts = ["0.1", "1", "8"].map(|speed| {
        let meeting = r#"part.far = "wyn"
        transition.meet = { from = "first", cast = "far", at = "chapel", within = "3h" }"#;
        let mut story = Story::of(tale(meeting).set(&format!("kind.folk.speed={speed}")));
        assert_eq!(story.until("4h").plot_failures(), NOTHING, "{speed}");
        let mut hurried = Story::of(tale(&meeting.replace("3h", "1h")).set(&format!("kind.folk.speed={speed}")));
        assert!(hurried.until("1m").plot_failures()[0].contains("is at least 2h"), "{speed}");
        story.firings_in("tale")[0].0
    });
    assert!(starts.iter().all(|start| (span("2h")..span("2h30m")).contains(start)), "{starts:?}");
}
