//! What is seen in passing, and what is not, is the same whether or not anybody is looking.

use std::time::Duration;

use genius_loci::{EventKind, Source};

use crate::story::{LEVELS, Story, at_both_levels, load, scene, span};

/// All that was done, with its time, which must be the same at both levels.
#[track_caller]
fn same_deeds(source: Source, script: &str, until: &str) -> Vec<(String, Duration)> {
    let world = load(source);
    let [watched, unwatched] = LEVELS.map(|level| {
        let mut story = Story::in_world(&world, 1);
        story.detail(level).script(script).until("4500ms").save_and_resume().until(until);
        story.done().map(|deed| (format!("{} {} {}", deed.actor, deed.what, deed.target), deed.at)).collect::<Vec<_>>()
    });
    assert_eq!(unwatched, watched);
    watched
}

fn names(deeds: &[(String, Duration)]) -> Vec<&str> {
    deeds.iter().map(|(name, _)| name.as_str()).collect()
}

/// Wendy walks thirty tiles to ring a bell. The rick and Sam are beside her way, half-way along.
fn lane(rules: &str) -> Source {
    scene(&format!(
        r#"
        interaction.ring.takes = "1m"
        interaction.shout = {{ takes = "1s", then = ["actor.shouted = true"] }}
        interaction.douse = {{ takes = "1m", then = ["target.burning = false"] }}
        kind.bell.suffers = ["ring"]
        kind.rick = {{ suffers = ["douse"], props.burning = false }}
        kind.folk = {{ performs = ["ring", "shout", "douse"], suffers = ["shout"], sight = 3, props.shouted = false }}
        kind.walker = {{ is = "folk", goals = ["errand"] }}
        goal.errand.do = "ring(bell)"
        area.lane.map = """
        w.............................b
        ...............r...............
        ...............s...............
        """
        thing.bell = {{ kind = "bell", in = "lane", at = "b" }}
        thing.hay = {{ kind = "rick", in = "lane", at = "r" }}
        thing.wendy.kind = "walker"
        thing.wendy.in = "lane"
        thing.wendy.at = "w"
        thing.sam.kind = "folk"
        thing.sam.in = "lane"
        thing.sam.at = "s"
        {rules}"#
    ))
}

const PUT_OUT: &str = r#"
goal.put_out = { want = "not hay.burning", priority = 5 }
thing.wendy.goals = ["put_out"]
"#;

#[test]
fn a_walker_turns_aside_where_the_fire_comes_into_view() {
    for script in ["0s do hay.burning = true", "5s do hay.burning = true"] {
        let deeds = same_deeds(lane(PUT_OUT), script, "10m");
        assert_eq!(names(&deeds), ["wendy douse hay", "wendy ring bell"]);
        assert!(deeds[0].1 < span("80s"), "{deeds:?}");
    }
}

#[test]
fn a_fire_behind_a_walker_or_across_the_room_goes_unseen() {
    for script in ["25s do hay.burning = true", "2m do hay.burning = true"] {
        assert_eq!(names(&same_deeds(lane(PUT_OUT), script, "10m")), ["wendy ring bell"]);
    }
}

#[test]
fn what_was_seen_on_the_way_is_remembered_for_later() {
    let later = PUT_OUT.replace("priority = 5", "during = \"01:00-02:00\"");
    let deeds = same_deeds(lane(&later), "0s do hay.burning = true", "2h");
    assert_eq!(names(&deeds), ["wendy ring bell", "wendy douse hay"]);
}

#[test]
fn any_rule_that_waits_on_distance_or_sight_fires_in_the_middle_of_a_walk() {
    let alarms = [
        r#"goal.alarm = { when = "distance(actor, OTHER) < 4 and not actor.shouted", do = "shout(actor)", priority = 5 }"#,
        r#"goal.alarm = { when = "sees(OTHER) and not actor.shouted", do = "shout(actor)", priority = 5 }"#,
        r#"goal.alarm = { when = "not actor.shouted", priority = 5 }
           activity.cry = { serves = "alarm", with = { f = "folk where sees(f)" }, steps = ["do shout(actor)"] }"#,
    ];
    for (who, other) in [("wendy", "sam"), ("sam", "wendy")] {
        for alarm in alarms {
            let rules = format!("{}\nthing.{who}.goals = [\"alarm\"]", alarm.replace("OTHER", other));
            let deeds = same_deeds(lane(&rules), "", "10m");
            assert_eq!(names(&deeds), [&format!("{who} shout {who}"), "wendy ring bell"], "{rules}");
            assert!(deeds[0].1 < span("16s"), "{deeds:?}");
        }
    }
}

#[test]
fn a_wait_that_begins_while_another_is_walking_still_sees_her_pass() {
    let rules = r#"
        goal.watch = { trigger = true }
        activity.lurk = { serves = "watch", steps = ["wait 7s", "wait until sees(wendy) for 1h", "do shout(actor)"] }
        thing.sam.goals = ["watch"]"#;
    assert_eq!(names(&same_deeds(lane(rules), "", "10m")), ["sam shout sam", "wendy ring bell"]);
}

#[test]
fn passing_through_an_area_counts_as_being_in_it() {
    let rules = r#"
        area.ford = { in = "lane", rect = [10, 0, 2, 3] }
        goal.alarm = { when = "ford.has(actor) and not actor.shouted", do = "shout(actor)", priority = 5 }
        thing.wendy.goals = ["alarm"]"#;
    let deeds = same_deeds(lane(rules), "", "10m");
    assert_eq!(deeds[0], ("wendy shout wendy".into(), span("11s")));
}

#[test]
fn a_plot_that_measures_is_not_walked_past() {
    let rules = r#"
        plot.trap.start = "set"
        plot.trap.transition.spring = { from = "set", to = "sprung", when = "distance(wendy, hay) < 3", then = ["hay.burning = true"] }"#;
    at_both_levels(lane(rules), |story| assert_eq!(story.until("10m").prop("hay", "burning"), "true"));
}

#[test]
fn a_rule_of_sight_may_itself_ask_what_is_seen() {
    let rules = r#"
        sensor.squint.when = "sees(target)"
        kind.walker.sensors = ["squint"]"#;
    let rules = format!(
        "{PUT_OUT}{}",
        rules.replace("kind.walker.sensors", "kind.squinter.is = \"walker\"\nkind.squinter.sensors")
    );
    let source = lane(&rules).set("thing.wendy.kind='squinter'");
    assert_eq!(names(&same_deeds(source, "0s do hay.burning = true", "10m"))[0], "wendy douse hay");
}

#[test]
fn a_lookout_who_comes_from_a_place_with_no_map_watches_from_its_first_tile() {
    // Wilf faces south as he comes through the passage, and only the turn east brings the rick into his cone.
    let yard = r#"
        area.porch = {}
        area.yard.map = """
        p############
        .#......k....
        .#...........
        .#...........
        ............c
        """
        area.passage = { in = "yard", rect = [0, 0, 1, 1] }
        path = [{ from = "porch", to = { area = "yard", at = "p" }, takes = "5s" }]
        kind.peerer = { is = "folk", sensors = ["eyes_ahead"], sight = 6, goals = ["ring_the_chime", "save_the_stack"] }
        goal.ring_the_chime.do = "ring(chime)"
        goal.save_the_stack = { want = "not stack.burning", priority = 5 }
        thing.chime = { kind = "bell", in = "yard", at = "c" }
        thing.stack = { kind = "rick", in = "yard", at = "k" }
        thing.wilf = { kind = "peerer", in = "porch" }"#;
    let deeds = same_deeds(lane(yard), "0s do stack.burning = true", "10m");
    assert_eq!(names(&deeds).into_iter().find(|deed| deed.starts_with("wilf")), Some("wilf douse stack"));
}

const HIGHWAY: &str = r#"
interaction.rob = { reach = 2, then = ["target.robbed = true"] }
kind.merchant = { is = "person", suffers = ["rob"], goals = ["travel"], props.robbed = false }
kind.bandit = { is = "person", performs = ["rob"], goals = ["idle", "waylay"], speed = 2 }
goal.travel = {}
activity.to_town = { serves = "travel", at = "town", steps = ["wait 1d"] }
goal.waylay = { when = "exists(merchant m where WHO)", priority = 10 }
activity.ambush = { serves = "waylay", with = { m = "merchant where WHO" }, steps = ["do rob(m)"] }
area.village = {}
area.town = {}
area.road.map = """
....................b...................
W......................................E
"""
path = [
  { from = "village", to = { area = "road", at = "W" }, takes = "10m" },
  { from = { area = "road", at = "E" }, to = "town", takes = "10m" },
]
thing.mia = { kind = "merchant", in = "village" }
thing.bob = { kind = "bandit", in = "road", at = "b" }
"#;

#[test]
fn a_visitor_wakes_those_who_watch_for_its_kind() {
    for who in ["sees(m) and not m.robbed", "not m.robbed"] {
        assert_eq!(names(&same_deeds(scene(&HIGHWAY.replace("WHO", who)), "", "30m")), ["bob rob mia"], "{who}");
    }
}

#[test]
fn a_visitor_opens_a_specialist_that_counts_its_kind() {
    let stall = r#"
        specialist.toll.when = "exists(merchant m where road.has(m))"
        role.collector = { of = "toll", for = "bandit", recruit = true }
        kind.booth.specialists = ["toll"]
        thing.booth = { kind = "booth", in = "road", at = "b" }"#;
    at_both_levels(scene(&format!("{}{stall}", HIGHWAY.replace("WHO", "false"))), |story| {
        let taken = story.until("30m").events.iter().filter(|event| matches!(event.kind, EventKind::RoleTaken { .. }));
        assert_eq!(taken.map(|event| event.time).collect::<Vec<_>>(), [span("10m")]);
    });
}

fn witnesses(story: &Story) -> Vec<&str> {
    let heard = story.events.iter().filter_map(|event| match &event.kind {
        EventKind::Heard { actor, .. } => Some(actor.as_str()),
        _ => None,
    });
    heard.collect()
}

#[test]
fn witnesses_are_those_who_can_perceive_the_deed() {
    let hall = r#"
        notable.crash = {}
        interaction.smash = { takes = "10s", noise = 20, then = ["emit crash"] }
        interaction.climb = { then = ["move actor to target"] }
        interaction.ring.takes = "1m"
        kind.bell.suffers = ["ring"]
        kind.cart.suffers = ["climb"]
        kind.folk = { performs = ["smash", "climb", "ring"], suffers = ["smash"], sight = 4, goals = ["rest"] }
        goal.rest.when = false
        kind.listener = { is = "folk", sensors = ["ears"] }
        goal.rage.do = "smash(actor)"
        goal.ride.do = "climb(cart)"
        goal.errand.do = "ring(bell)"
        goal.leave.do = "ring(gong)"
        area.hall.map = """
        ...........#w..........
        b........v.#.l...f....g
        p...........n..........
        """
        area.nook = { in = "hall", rect = [7, 0, 2, 1] }
        thing.bell = { kind = "bell", in = "hall", at = "b" }
        thing.gong = { kind = "bell", in = "hall", at = "g" }
        thing.cart = { kind = "cart", in = "nook" }
        thing.vandal = { kind = "folk", in = "hall", at = "v", goals = ["rage"] }
        thing.next_door = { kind = "folk", in = "nook" }
        thing.rider = { kind = "folk", in = "nook", goals = ["ride"] }
        thing.walled_off = { kind = "folk", in = "hall", at = "w" }
        thing.far_off = { kind = "folk", in = "hall", at = "f" }
        thing.listener = { kind = "listener", in = "hall", at = "l" }
        thing.passing = { kind = "folk", in = "hall", at = "p", goals = ["leave"] }
        thing.gone = { kind = "folk", in = "hall", at = "v", goals = ["leave"] }"#;
    at_both_levels(scene(hall), |story| {
        assert_eq!(witnesses(story.until("1m")), ["listener", "next_door", "passing", "rider", "vandal"]);
    });
}

/// Sam cries out, with these effects, while Wendy is passing him.
fn cry(effects: &str, rules: &str) -> Source {
    lane(&format!(
        r#"
        interaction.cry = {{ takes = "15500ms", then = [{effects}] }}
        kind.crier = {{ is = "folk", performs = ["cry"], suffers = ["cry"], goals = ["alarm"] }}
        goal.alarm.do = "cry(actor)"
        {rules}"#
    ))
    .set("thing.sam.kind=\"crier\"")
}

#[test]
fn a_rule_about_a_witness_takes_it_to_be_where_it_has_walked_to() {
    for (when, heard) in
        [("sees(doer)", true), ("distance(actor, doer) < 4", true), ("distance(actor, doer) > 9", false)]
    {
        at_both_levels(cry(r#""emit cry""#, &format!("notable.cry.when = \"{when}\"")), |story| {
            assert_eq!(witnesses(story.until("1m")).contains(&"wendy"), heard, "{when}");
        });
    }
}

#[test]
fn a_tale_has_a_walker_where_it_had_got_to() {
    let rules = r#"
        notable.cry.with.at = "any"
        goal.seek = { when = "actor.knows(cry)", do = "shout(wendy)" }
        thing.blind = { kind = "listener", in = "lane", at = "w", goals = ["seek"] }
        kind.listener = { is = "folk", sensors = ["ears"], sight = 30 }"#;
    let world = load(cry(r#""emit cry(at = wendy)""#, rules).set("interaction.cry.noise=30"));
    for level in LEVELS {
        let why = Story::in_world(&world, 1).detail(level).until("16s").why("blind");
        let belief = why.beliefs.iter().find(|it| it.thing == "wendy" && it.about == "place").unwrap();
        assert_eq!(belief.value, "in lane [15, 0]", "at {level:?} detail");
    }
}

#[test]
fn a_walker_that_is_removed_drops_its_load_where_it_had_got_to() {
    let rules = r#"
        kind.purse = {}
        thing.savings = { kind = "purse", in = "wendy" }"#;
    at_both_levels(cry(r#""remove wendy""#, rules), |story| {
        assert_eq!(story.until("1m").thing("savings").tile, Some([15, 0]));
    });
}

#[test]
fn a_norm_sees_what_the_actor_sees() {
    let rules = r#"
        specialist.show = {}
        role.onlooker = { of = "show", for = "folk", recruit = "sees(site)" }
        kind.stage.specialists = ["show"]
        thing.stage = { kind = "stage", in = "lane", at = "b" }"#;
    at_both_levels(lane(rules), |story| {
        let taken = story.until("5m").events.iter().filter(|event| matches!(event.kind, EventKind::RoleTaken { .. }));
        assert_eq!(taken.map(|event| event.time).collect::<Vec<_>>(), [span("27s")]);
    });
}

const CAMP: &str = r#"
interaction.sip = { takes = "1m", then = ["actor.thirst -= 10"] }
interaction.bite = { takes = "1m", then = ["actor.greed -= 10"] }
kind.well.suffers = ["sip"]
kind.pot.suffers = ["bite"]
kind.man.performs = ["sip", "bite"]
kind.man.goals = ["drink", "feed"]
kind.man.props = { thirst = { start = 80, per_hour = 1 }, greed = { start = 79, per_hour = 600 } }
goal.drink.priority = "actor.thirst"
goal.feed.priority = "actor.greed"
activity.have_drink = { serves = "drink", steps = ["do sip(spring)", "do sip(spring)", "wait 1m", "do sip(spring)"] }
activity.have_meal = { serves = "feed", steps = ["do bite(stew)"] }
area.camp.map = "w.........a.........p"
thing.spring = { kind = "well", in = "camp", at = "w" }
thing.stew = { kind = "pot", in = "camp", at = "p" }
thing.al = { kind = "man", in = "camp", at = "a" }
"#;

#[test]
fn a_priority_that_only_drifts_waits_for_the_end_of_the_round() {
    let picky = "profile.picky.taste = { sip = 1.01 }\nkind.man.profiles = [\"picky\"]";
    for rules in ["", picky, "goal.drink.conflicts = [\"feed\"]"] {
        let deeds = same_deeds(scene(&format!("{CAMP}{rules}")), "", "6m");
        assert_eq!(names(&deeds), ["al sip spring", "al sip spring", "al sip spring", "al bite stew"], "{rules}");
    }
}
