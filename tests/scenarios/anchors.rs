//! Levels with no tile map: anchors, travel costs from the game, and sight that the host reports.

use genius_loci::{Command, Place, Query, Source};

use crate::game::{line, watched};
use crate::story::{NOTHING, Story, at_both_levels, load, mistakes, scene, span};

const GUEST: &str = "village/spawned-1";

/// From the door to the throne is 13 in a straight line.
fn hall(more: &str) -> Source {
    scene(&format!(
        r#"
        area.hall.anchors.door = {{ position = [0, 0, 0] }}
        area.hall.anchors.stair = {{ position = [0, 0, 3] }}
        area.hall.anchors.throne = {{ position = [3, 4, 12], facing = 180 }}
        goal.be_crowned = {{ want = "actor.has(crown)" }}
        thing.crown = {{ kind = "item", in = "hall", at = "throne" }}
        thing.heir = {{ kind = "person", in = "hall", at = "door", goals = ["be_crowned"] }}
        {more}"#
    ))
}

fn path(from: &str, to: &str, takes: &str) -> String {
    format!(
        "[[path]]\nfrom = {{ area = 'hall', at = '{from}' }}\nto = {{ area = 'hall', at = '{to}' }}\ntakes = '{takes}'\n"
    )
}

#[test]
fn without_travel_costs_a_walk_between_anchors_is_a_straight_line() {
    at_both_levels(hall(""), |story| {
        let walk = story.until("6s500ms").read("heir").action().unwrap();
        assert_eq!((walk.progress, walk.to.unwrap().point), (0.5, [3.0, 4.0, 12.0]));
        assert_eq!(story.save_and_resume().until("1m").times_of("take"), [span("15s")]);
        let at = story.read("heir").position().unwrap();
        assert_eq!((at.anchor.as_deref(), at.tile, at.facing), (Some("throne"), None, Some(180.0)));
        assert_eq!((story.thing("heir").anchor.as_deref(), story.thing("heir").tile), (Some("throne"), None));
    });
}

#[test]
fn the_games_travel_costs_take_the_place_of_all_straight_lines() {
    at_both_levels(hall(&(path("door", "stair", "4s") + &path("stair", "throne", "30s"))), |story| {
        assert_eq!(story.until("1m").times_of("take"), [span("36s")]);
    });
    at_both_levels(hall(&path("door", "stair", "4s")), |story| {
        assert_eq!(story.until("2d").stalled(), ["heir be_crowned"]);
    });
}

#[test]
fn a_point_stands_for_the_nearest_anchor_in_all_three_dimensions() {
    let mut story = watched(hall(""));
    for (point, anchor) in [([0.0, 0.0, 6.0], "stair"), ([0.0, 9.0, 6.0], "throne"), ([-1e9, 0.0, -1e9], "door")] {
        let at = story.submit(Command::teleport("crown", Place::near("hall", point))).read("crown").position().unwrap();
        assert_eq!(at.anchor.as_deref(), Some(anchor));
        assert_eq!(story.submit(Command::teleport("heir", &at)).read("heir").position(), Some(at));
    }
    story.refuses(line("teleport heir to hall at 2,0"), "not a floor tile");
    story.refuses(line("teleport heir to hall at thron"), "did you mean `throne`?");
}

#[test]
fn distance_goes_along_the_route_through_several_areas() {
    let story = watched(Source::built_in("inn"));
    let within = |tiles| story.select(Query::all().of_kind("cot").near(Place::anchor("yard", "porch"), tiles));
    assert_eq!([within(13.9).len(), within(14.0).len()], [0, 1]);
}

#[test]
fn a_mistake_in_an_anchor_is_reported() {
    for (text, message) in [
        ("area.attic.anchors = {}", "from 1 to 256 anchors"),
        ("area.attic.anchors.beam = { position = [1, 2] }", "[x, y, z]"),
        ("area.attic.anchors.beam = { position = [nan, 0, 0] }", "number"),
        ("area.attic.anchors.beam = { facing = 90 }", "position"),
        ("area.attic = { map = '..', anchors.beam = { position = [0, 0, 0] } }", "anchors"),
        ("area.nook = { in = 'hall', rect = [0, 0, 1, 1] }", "cannot lie in an area with `anchors`"),
        ("thing.orb = { kind = 'item', in = 'hall', at = 'thron' }", "thron"),
    ] {
        let found = mistakes(hall(text).load());
        assert!(found.len() == 1 && found[0].message().contains(message), "{text}: {found:?}");
    }
}

fn robbed_inn(sight: &str) -> Story {
    let mut story = watched(Source::built_in("inn"));
    story.say("spawn player in pub at window").say(sight).say(&format!("teleport purse to {GUEST}")).until("1m");
    story
}

#[test]
fn an_actor_sees_what_the_host_shows_it_and_nothing_else() {
    assert_eq!(robbed_inn("unshow landlord").emissions(), ["alarm"]);
    let mut story = robbed_inn("show landlord ada ben");
    assert_eq!(story.save_and_resume().until("2m").emissions(), NOTHING);
    assert_eq!(story.say(&format!("show landlord {GUEST}")).until("2m3s").emissions(), ["alarm"]);
    assert_eq!(robbed_inn("show landlord").say("unshow landlord").until("1m3s").emissions(), ["alarm"]);
}

#[test]
fn the_host_can_show_what_is_in_another_area() {
    let mut story = robbed_inn("show landlord");
    story.say(&format!("report {GUEST} in yard at gate")).say(&format!("show landlord {GUEST}"));
    assert_eq!(story.until("1m3s").emissions(), ["alarm"]);
}

#[test]
fn the_inn_has_no_warning_and_runs_for_days_at_either_level() {
    assert_eq!(load(Source::built_in("inn")).warnings(), []);
    at_both_levels(Source::built_in("inn"), |story| {
        assert!(story.until("2d").stalled().is_empty() && story.failures().is_empty());
        assert!(story.ledger("ale").used > 150, "{:?}", story.ledger("ale"));
    });
}
