//! Roads between settlements, and what can happen to a traveller.

use genius_loci::{Outcome, Source};

use crate::story::{NOTHING, Story, at_both_levels, load, scene, span};

/// A courier with a letter for the abbey. Each scenario lays its own paths.
fn post(paths: &str) -> Source {
    scene(&format!(
        r#"
        goods.letters = {{}}
        interaction.deliver = {{ takes = "1m", then = ["move 1 letters from actor to target"] }}
        kind.slot.suffers = ["deliver"]
        kind.courier = {{ is = "person", performs = ["deliver"], goals = ["carry"], props.pass = false }}
        goal.carry = {{ do = "deliver(letterbox)" }}
        area = {{ inn = {{}}, bridge = {{}}, moor = {{}}, abbey = {{}} }}
        thing.letterbox = {{ kind = "slot", in = "abbey" }}
        thing.jo = {{ kind = "courier", in = "inn", goods.letters = 3 }}
        thing.satchel = {{ kind = "item", in = "jo" }}
        path = [{paths}]"#
    ))
}

const HIGHWAY: &str = r#"
{ from = "inn", to = "bridge", takes = "10m" },
{ from = "bridge", to = "moor", takes = "20m" },
{ from = "moor", to = "abbey", takes = "30m" },
"#;

fn highway_and(path: &str) -> Source {
    post(&format!("{HIGHWAY}{path}"))
}

#[test]
fn a_journey_of_three_roads_takes_their_sum() {
    at_both_levels(highway_and(r#"{ from = "inn", to = "abbey", takes = "61m" }"#), |story| {
        assert_eq!(story.until("15m").thing("jo").bound_for.as_deref(), Some("moor"));
        assert_eq!((story.summary().actors, story.ledger("letters").held), (1, 3));
        assert_eq!(story.save_and_resume().until("2h").arrivals("jo"), ["bridge", "moor", "abbey"]);
        assert_eq!(story.times_of("deliver"), [span("61m")]);
    });
}

#[test]
fn a_one_way_path_is_taken_only_its_own_way() {
    for (ends, delivered) in [("from = 'inn', to = 'abbey'", "6m"), ("from = 'abbey', to = 'inn'", "61m")] {
        at_both_levels(highway_and(&format!("{{ {ends}, takes = '5m', one_way = true }}")), |story| {
            assert_eq!(story.until("2h").times_of("deliver"), [span(delivered)]);
        });
    }
}

const TURNPIKE: &str = r#"{ from = "inn", to = "abbey", takes = "5m", when = "actor.pass" }"#;

#[test]
fn a_conditional_path_is_taken_by_those_who_meet_its_condition() {
    at_both_levels(highway_and(TURNPIKE).set("thing.jo.props.pass=true"), |story| {
        assert_eq!(story.until("2h").times_of("deliver"), [span("6m")]);
    });
}

#[test]
fn a_courier_without_a_pass_goes_the_long_way_and_does_not_turn_back() {
    at_both_levels(highway_and(TURNPIKE), |story| {
        assert_eq!(story.until("2h").arrivals("jo"), ["bridge", "moor", "abbey"]);
        assert_eq!(story.times_of("deliver"), [span("61m")]);
    });
}

#[test]
fn the_condition_of_a_path_is_read_at_departure() {
    at_both_levels(post(TURNPIKE).set("thing.jo.props.pass=true"), |story| {
        assert_eq!(story.until("2m").apply("jo.pass = false").until("1h").times_of("deliver"), [span("6m")]);
    });
}

#[test]
fn with_the_only_road_shut_the_courier_stalls_until_it_opens() {
    at_both_levels(post(TURNPIKE), |story| {
        assert_eq!(story.until("2d").stalled(), ["jo carry"]);
        assert_eq!(story.holder("jo"), "inn");
        assert_eq!(story.apply("jo.pass = true").until("3d").times_of("deliver"), [span("2d6m")]);
        assert_eq!(story.stalled(), NOTHING);
    });
}

#[test]
fn effects_reach_a_traveller_and_do_not_delay_her() {
    at_both_levels(post(HIGHWAY), |story| {
        story.until("15m").apply("make 4 letters in jo").apply("move 2 letters from jo to letterbox");
        story.apply("move satchel to inn").until("2h");
        assert_eq!((story.holds("jo", "letters"), story.holds("letterbox", "letters")), (4, 3));
        assert_eq!((story.holder("satchel").as_str(), story.times_of("deliver")), ("inn", vec![span("61m")]));
    });
}

#[test]
fn a_traveller_who_is_robbed_delivers_nothing() {
    at_both_levels(post(HIGHWAY), |story| {
        assert_eq!(story.until("15m").apply("use 3 letters from jo").until("3h").deeds(), NOTHING);
    });
}

#[test]
fn a_traveller_who_is_removed_never_arrives_and_leaves_her_satchel() {
    at_both_levels(post(HIGHWAY), |story| {
        story.until("15m").apply("remove jo").save_and_resume().until("3h");
        assert_eq!(story.things(), ["letterbox", "satchel"]);
        assert_eq!((story.summary().actors, story.ledger("letters").used), (0, 3));
        assert!(["bridge", "moor"].contains(&story.holder("satchel").as_str()));
        assert!(!story.arrivals("jo").contains(&"abbey"));
    });
}

#[test]
fn a_traveller_who_is_removed_between_two_maps_ends_her_activity() {
    let yard_and_lane =
        post(r#"{ from = { area = "inn", at = "e" }, to = { area = "abbey", at = "w" }, takes = "1h" }"#)
            .set("area.inn.map='j..................e'")
            .set("area.abbey.map='w.b'")
            .set("thing.jo.at=j")
            .set("thing.letterbox.at=b")
            .set("goal.carry={}")
            .set("activity.errand={ serves = 'carry', steps = ['do deliver(letterbox)'] }");
    at_both_levels(yard_and_lane, |story| {
        story.until("15m").apply("remove jo").until("2h");
        assert_eq!(story.endings("errand"), [(span("15m"), Outcome::Interrupted)]);
    });
}

#[test]
fn a_traveller_who_is_set_down_elsewhere_goes_on_from_there() {
    at_both_levels(post(HIGHWAY), |story| {
        story.until("15m").apply("move jo to inn").until("3h");
        assert_eq!(story.times_of("deliver"), [span("76m")]);
        assert_eq!(story.holder("satchel"), "jo");
    });
}

#[test]
fn paths_shorter_than_a_crossing_join_a_settlement() {
    for (crossing, settlements) in [("1m", 4), ("10m", 4), ("11m", 3), ("25m", 2), ("1h", 1)] {
        let mut story = Story::of(post(HIGHWAY).set(&format!("world.min_crossing='{crossing}'")));
        assert_eq!(story.simulation.world().counts().settlements, settlements, "{crossing}");
        assert_eq!(story.until("2h").times_of("deliver"), [span("61m")], "{crossing}");
    }
}

#[test]
fn travellers_who_are_due_together_both_arrive_when_a_patch_joins_their_homes() {
    let roads = "{ from = 'inn', to = 'abbey', takes = '1h' }, { from = 'moor', to = 'abbey', takes = '1h' },";
    let with_kit =
        |paths: &str| post(paths).set("thing.kit={ kind = 'courier', in = 'moor', goods = { letters = 3 } }");
    let joined = load(with_kit(&format!("{roads}{{ from = 'inn', to = 'moor', takes = '5s' }}")));
    at_both_levels(with_kit(roads), |story| {
        story.until("15m").simulation.change_world(&joined).unwrap();
        story.save_and_resume().until("2h");
        assert_eq!([story.arrivals("jo"), story.arrivals("kit")], [["abbey"], ["abbey"]]);
    });
}
