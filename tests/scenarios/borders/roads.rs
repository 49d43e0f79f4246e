//! Whatever the game does to a party on the road, nobody gets to the end of it any sooner.

use genius_loci::{EventKind, Source};

use crate::story::*;

const COACH: &str = r#"
goods.coins = {}
interaction.board = { takes = "10s", then = ["move actor to target"] }
interaction.tap = { takes = "1m" }
kind.post.suffers = ["tap"]
kind.wreck = {}
kind.coach = { is = "person", performs = ["tap"], suffers = ["board"], goals = ["drive"] }
kind.rider = { is = "person", performs = ["board"], goals = ["ride"] }
goal.drive = { during = "00:00-03:00" }
goal.ride = { during = "00:00-03:00" }
activity.run = { serves = "drive", steps = ["wait 1m", "do tap(stop)", "wait 4h"] }
activity.take_coach = { serves = "ride", steps = ["do board(bus)", "wait 4h"] }
area = { farm = {}, town = {} }
path = [{ from = "farm", to = "town", takes = "1h" }]
thing.stop = { kind = "post", in = "town" }
thing.bus = { kind = "coach", in = "farm" }
thing.trunk = { kind = "item", in = "bus", goods.coins = 3 }
thing.pia = { kind = "rider", in = "farm", goods.coins = 7 }
thing.rob = { kind = "rider", in = "farm" }
"#;

fn coach() -> Source {
    scene(COACH)
}

fn arrivals(story: &Story) -> Vec<String> {
    let arrival = |event: &genius_loci::Event| match &event.kind {
        EventKind::Arrived { actor, .. } => Some(format!("{actor} at {}", event.time.as_secs() / 60)),
        _ => None,
    };
    story.events.iter().filter_map(arrival).collect()
}

#[test]
fn a_vehicle_that_is_removed_does_not_arrive_and_its_passengers_come_no_sooner() {
    at_both_levels(coach(), |story| {
        story.until("30m").apply("remove bus").save_and_resume().until("1h");
        assert_eq!(
            ["pia", "rob", "trunk"].map(|name| story.thing(name).bound_for),
            [(); 3].map(|()| Some("town".into()))
        );
        assert_eq!(arrivals(story.until("1h2m")), ["pia at 61", "rob at 61"]);
        assert_eq!(["pia", "rob", "trunk"].map(|name| story.holder(name)), ["town"; 3]);
        assert!(story.save_and_resume().unfinished().iter().all(|(actor, _)| actor != "bus"));
    });
}

#[test]
fn nor_do_they_under_a_patch() {
    let mut story = Story::of(coach());
    story.until("30m").apply("remove bus").until("31m").go_on_in(coach().set("area.moor={}"));
    assert_eq!(arrivals(story.until("1h2m")), ["pia at 61", "rob at 61"]);
}

#[test]
fn what_befalls_one_of_a_party_hurries_none_of_the_others() {
    for (command, wanted) in [
        ("do remove pia", &["bus at 61"][..]),
        ("do become pia wreck", &["bus at 61"]),
        ("teleport pia to farm", &["bus at 61"]),
        ("do become bus wreck", &[]),
        ("teleport bus to farm", &[]),
    ] {
        println!("{command}");
        at_both_levels(coach(), |story| {
            story.until("30m").say(command).save_and_resume().until("1h");
            assert_eq!(arrivals(story), NOTHING);
            assert_eq!(arrivals(story.until("1h2m")), wanted);
        });
    }
}

#[test]
fn a_passenger_who_is_carried_off_while_suspended_can_be_resumed_on_the_road() {
    at_both_levels(coach(), |story| {
        story.until("59s").say("suspend pia").until("30m").say("resume pia").save_and_resume();
        assert_eq!((story.holder("pia"), story.thing("bus").bound_for), ("bus".into(), Some("town".into())));
        assert!(!story.until("1h2m").read("pia").is_suspended());
        assert_eq!(story.until("5h").endings("take_coach").len(), 2);
    });
}

#[test]
fn one_whom_a_patch_puts_on_the_road_has_turns_again_at_its_end() {
    let with_basket_in = |holder: &str| {
        let mouse = r#"thing.mouse = { kind = "person", in = "basket", goals = ["fidget"] }
            goal.fidget = {}
            activity.twitch = { serves = "fidget", steps = ["wait 10m"] }"#;
        scene(&format!("{COACH}{mouse}\nthing.basket = {{ kind = \"item\", in = \"{holder}\" }}"))
    };
    let mut story = Story::of(with_basket_in("farm"));
    story.until("35m").go_on_in(with_basket_in("bus"));
    assert_eq!((story.holder("basket"), story.thing("bus").bound_for), ("bus".into(), Some("town".into())));
    assert!(story.until("2h").beginnings("twitch").last().is_some_and(|&last| last > span("1h40m")));
}
