//! What transitions wait for, and what they give.

use genius_loci::{EventKind, Filter, Topic};

use super::tale;
use crate::story::{NOTHING, Story, at_both_levels, span};

#[test]
fn branches_run_side_by_side_and_a_join_waits_for_both() {
    let mut story = Story::of(tale(
        r#"transition.part = { from = "first", to = ["left", "right"], after = "1h" }
        transition.quick = { from = "left", to = "done", after = "10m" }
        transition.slow = { from = "right", to = "done", during = "05:00-06:00" }
        transition.meet = { from = ["done", "done"], to = "last" }"#,
    ));
    assert_eq!(story.until("2h").tokens(), ["done", "right"]);
    assert!(!story.tale().over);
    assert_eq!(story.until("1d").firings(), ["1h part", "1h10m quick", "5h slow", "5h meet"]);
    let meet = &story.tale().transitions["meet"];
    assert_eq!((meet.firings, meet.last_fired, meet.enabled), (1, Some(span("5h")), false));
    assert!(story.tale().over);
}

#[test]
fn a_condition_is_met_within_the_second_in_any_settlement() {
    let source =
        tale(r#"transition.hear = { from = "first", when = "small_bell.rung >= 2 and great_bell.rung >= 3" }"#);
    at_both_levels(source, |story| {
        story.until("1d");
        let rung = |bell: &str, nth: usize| story.done().filter(|deed| deed.target == bell).nth(nth).unwrap().at;
        let (met, fired) = (rung("small_bell", 1).max(rung("great_bell", 2)), story.firings_in("tale")[0].0);
        assert_eq!(fired.as_secs(), met.as_secs() + 1);
    });
}

#[test]
fn drift_is_foreseen_whether_or_not_it_is_linear() {
    let mut story = Story::of(tale(
        r#"transition.fork = { from = "first", to = ["one", "other"], then = ["ada.hunger = 0"] }
        transition.linear = { from = "one", when = "ada.hunger >= 10.125" }
        transition.square = { from = "other", when = "ada.hunger * ada.hunger >= 10.125 * 10.125" }"#,
    ));
    assert_eq!(story.until("3h").firings(), ["0s fork", "2h1m30s linear", "2h1m30s square"]);
}

#[test]
fn a_token_that_is_put_back_does_not_restart_a_time_out() {
    let mut story = Story::of(tale(
        r#"transition.tick = { from = "first", to = "first", after = "25m" }
        transition.time_out = { from = "first", to = "last", after = "1h" }"#,
    ));
    assert_eq!(story.until("1d").firings(), ["25m tick", "50m tick", "1h time_out"]);
}

#[test]
fn an_event_nearby_is_heard_at_once_and_one_from_anywhere_with_the_next_round_of_news() {
    let mut story = Story::of(tale(
        r#"transition.fork = { from = "first", to = ["near", "far"] }
        transition.near = { from = "near", to = "near", on = "peal", in = "minster" }
        transition.far = { from = "far", to = "far", on = "peal" }"#,
    ));
    story.until("1d");
    let fired = |name| story.firings_in("tale").iter().filter(|one| one.1 == name).map(|one| one.0.as_secs()).collect();
    let [near, far]: [Vec<u64>; 2] = ["near", "far"].map(fired);
    let rung = story.done().filter(|deed| deed.what == "ring");
    let (all, great): (Vec<_>, Vec<_>) = rung.map(|deed| (deed.at.as_secs(), deed.target == "great_bell")).unzip();
    assert!(all.len() > 15);
    assert_eq!(near, all.iter().zip(great).filter(|one| one.1).map(|(time, _)| time + 1).collect::<Vec<_>>());
    assert_eq!(far, all.iter().map(|time| (time / 3600 + 1) * 3600).collect::<Vec<_>>());
}

#[test]
fn an_event_fills_parts_and_one_that_does_not_fit_is_passed_over() {
    let mut story = Story::of(tale(
        r#"part = { ringer = "sexton", rung = "bell where rung.rung >= 3" }
        [plot.tale.transition.reward]
        from = "first"
        on = "peal"
        bind = { ringer = "actor", rung = "bell" }
        when = "ringer.home == west"
        then = ["make (rung.rung) coins in ringer"]"#,
    ));
    story.until("1d");
    let (_, _, event) = story.plot_events().next().unwrap();
    assert_eq!((&event.cast["ringer"][..], &event.cast["rung"][..]), (&["yul".into()][..], &["great_bell".into()][..]));
    assert_eq!((story.holds("yul", "coins"), story.holds("cal", "coins")), (3, 0));
}

#[test]
fn the_game_starts_a_plot_by_an_emit_and_one_plot_prods_another() {
    let mut story = Story::of(tale(
        r#"part.hero = "folk"
        transition.accept = { from = "first", on = "quest", bind = { hero = "who" }, then = ["emit sworn(who = hero)"] }
        [plot.echo]
        start = "first"
        part.friend = "wyn"
        transition.answer = { from = "first", on = "sworn", cast = "friend", then = ["make 1 coins in friend"] }"#,
    ));
    story
        .until("1h")
        .apply("emit quest(who = small_bell)")
        .apply("emit quest(who = chapel/spawned-7)")
        .apply("emit quest");
    assert_eq!(story.until("2h500ms").firings(), NOTHING);
    assert_eq!(story.apply("emit quest(who = ben)").until("3h").firings(), ["2h1s accept"]);
    assert_eq!(story.firings_in("echo"), [(span("2h1s"), "answer")]);
    assert_eq!(story.holds("wyn", "coins"), 1);
}

#[test]
fn a_transition_gives_goals_roles_and_pins_until_the_plot_is_over() {
    let mut story = Story::of(tale(
        r#"part = { singers = { who = "folk where not singers.is(sexton)", in = "east", count = 2 }, watcher = "wyn" }
        [plot.tale.transition.begin]
        from = "first"
        to = "singing"
        cast = ["singers", "watcher"]
        join = { singers = "singer at chapel" }
        then = ["post keep_vigil to watcher", "make 2 coins in singers"]
        pin = "chapel"
        [plot.tale.transition.end]
        from = "singing"
        after = "3h"
        then = ["drop keep_vigil from watcher"]"#,
    ));
    story.until("1h");
    for singer in ["ada", "ben"] {
        assert_eq!((story.prop(singer, "singer_at"), story.holds(singer, "coins")), ("chapel".into(), 2));
    }
    assert_eq!(story.thing("wyn").doing[0], "keep_vigil");
    assert_eq!(story.expanded(), ["chapel"]);
    story.until("3h1m").assert_all_are_released();
    assert!(story.thing("ada").roles.is_empty());
}

#[test]
fn a_set_counts_who_is_in_an_area_and_a_traveller_is_in_none() {
    let mut story = Story::of(tale(
        r#"part.caller = "wyn"
        transition.fork = { from = "first", to = ["call", "count"], after = "9h" }
        transition.call = { from = "call", cast = "caller", at = "chapel" }
        transition.count = { from = "count", when = "count(folk one where east.has(one) and one.age < 30) == 2" }"#,
    ));
    story.until("1d");
    let arrival = story.events.iter().find(|event| matches!(event.kind, EventKind::Arrived { .. })).unwrap().time;
    let counted = story.firings_in("tale").into_iter().find(|one| one.1 == "count").unwrap().0;
    assert_eq!(counted.as_secs(), arrival.as_secs() + 1);
}

#[test]
fn a_skip_stops_at_what_a_plot_does() {
    let mut story = Story::of(tale(r#"transition.hear = { from = "first", when = "great_bell.rung >= 3" }"#));
    let filter = Filter::topics([Topic::Fired]).named("tale");
    let event = story.simulation.skip(span("1d"), &filter).unwrap().unwrap();
    assert!(matches!(event.kind, EventKind::Fired(_)));
    assert_eq!(story.simulation.now(), event.time + span("1ms"));
    assert_eq!(story.number("great_bell", "rung"), 3.0);
}
