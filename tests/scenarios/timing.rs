//! Windows, drift, waits, sub-goals and retries keep exact time at every level.

use genius_loci::{Outcome, Source};

use crate::story::{NOTHING, Story, at_both_levels, flicker, scene, span};

/// A watchman, a bell and a lantern. Each scenario gives him his `duty`.
fn watch(duty: &str) -> Source {
    scene(&format!(
        r#"
        interaction.ring = {{ takes = "1s", then = ["target.rung += 1"] }}
        interaction.refill = {{ takes = "1m", then = ["target.oil = 10"] }}
        kind.bell = {{ suffers = ["ring"], props = {{ rung = 0, signal = false }} }}
        kind.lantern = {{ suffers = ["refill"], props.oil = {{ start = 10, per_hour = -4, min = 0, max = 10 }} }}
        kind.watchman = {{ performs = ["ring", "refill"], goals = ["duty"] }}
        area.gate = {{}}
        thing.bell = {{ kind = "bell", in = "gate" }}
        thing.lantern = {{ kind = "lantern", in = "gate" }}
        thing.wat = {{ kind = "watchman", in = "gate" }}
        {duty}"#
    ))
}

#[test]
fn a_window_runs_past_midnight_and_includes_its_start_but_not_its_end() {
    let night = r#"
        world.start = "12:00"
        goal.duty.during = "18:00-01:00"
        activity.stand_guard = { serves = "duty", steps = ["wait 12h"] }
    "#;
    at_both_levels(watch(night), |story| {
        assert_eq!(story.until("2d").beginnings("stand_guard"), ["6h", "30h"].map(span));
        assert_eq!(story.endings("stand_guard"), ["13h", "37h"].map(|time| (span(time), Outcome::Interrupted)));
    });
}

#[test]
fn a_do_goal_is_done_once_each_time_that_it_becomes_active() {
    let curfew = r#"
        world.start = "00:30"
        goal.duty = { during = "23:00-01:00", do = "ring(bell)" }
    "#;
    at_both_levels(watch(curfew), |story| {
        assert_eq!(story.until("2d").times_of("ring"), ["1s", "22h30m1s", "46h30m1s"].map(span));
    });
}

#[test]
fn drift_crosses_a_threshold_at_its_exact_instant() {
    let trim = r#"goal.duty = { when = "lantern.oil <= 3", do = "refill(lantern)" }"#;
    // Seven measures at four an hour last an hour and three quarters, and a refill takes a minute.
    let refills = ["1h46m", "3h32m", "5h18m"].map(span);
    at_both_levels(watch(trim), |story| assert_eq!(story.until("6h").times_of("refill"), refills));
    let mut story = Story::of(watch(trim).set("membrane.keep=0"));
    assert_eq!(story.script(&flicker("gate", "97s", "6h")).until("6h").times_of("refill"), refills);
    assert!((story.number("lantern", "oil") - 7.2).abs() < 1e-9);
}

#[test]
fn drift_stops_at_its_bound_and_starts_again_from_a_new_value() {
    at_both_levels(watch("goal.duty = {}"), |story| {
        assert_eq!(story.until("30m").number("lantern", "oil"), 8.0);
        assert_eq!(story.until("3d").number("lantern", "oil"), 0.0);
        assert_eq!(story.apply("lantern.oil += 50").until("3d1h").number("lantern", "oil"), 6.0);
    });
}

#[test]
fn a_wait_ends_when_its_condition_comes_true_or_fails_when_its_time_is_up() {
    let relay = r#"
        goal.duty.when = "bell.rung == 0"
        activity.relay = { serves = "duty", steps = ["wait 10m", "wait until bell.signal for 2h", "do ring(bell)"] }
    "#;
    at_both_levels(watch(relay), |story| {
        assert_eq!(story.until("47m").apply("bell.signal = true").until("3h").times_of("ring"), [span("47m1s")]);
    });
    at_both_levels(watch(relay), |story| {
        assert_eq!(story.until("3h").endings("relay"), [(span("2h10m"), Outcome::Failed)]);
        assert_eq!(story.deeds(), NOTHING);
    });
}

#[test]
fn a_wait_on_drift_ends_at_the_crossing() {
    let vigil = r#"
        goal.duty.when = "bell.rung == 0"
        activity.vigil = { serves = "duty", steps = ["wait until lantern.oil <= 1 for 9h", "do ring(bell)"] }
    "#;
    at_both_levels(watch(vigil), |story| assert_eq!(story.until("9h").times_of("ring"), [span("2h15m1s")]));
}

#[test]
fn a_wait_on_whichever_thing_drift_will_pick_out_ends_at_the_crossing() {
    let vigil = r#"
        goal.duty.when = "bell.rung == 0"
        activity.vigil.serves = "duty"
        activity.vigil.steps = ["wait until nearest(lantern it where it.oil <= 1).oil <= 5 for 9h", "do ring(bell)"]
    "#;
    at_both_levels(watch(vigil), |story| assert_eq!(story.until("9h").times_of("ring"), [span("2h15m1s")]));
}

const ROUNDS: &str = r#"
goal.duty = { when = "bell.rung == 0", during = "00:00-06:00" }
goal.get_ready = {}
activity.rounds = { serves = "duty", steps = ["wait 5m", "goal get_ready", "do ring(bell)"] }
activity.trim = { serves = "get_ready", suitability = 2, steps = ["wait 10m", "do refill(lantern)"] }
activity.yawn = { serves = "get_ready", steps = ["wait 3m"] }
"#;

#[test]
fn a_sub_goal_is_served_by_its_most_suitable_activity() {
    at_both_levels(watch(ROUNDS), |story| {
        assert_eq!(story.until("1h").deeds(), ["refill lantern", "ring bell"]);
        assert_eq!(story.endings("trim"), [(span("16m"), Outcome::Done)]);
        assert_eq!(story.endings("rounds"), [(span("16m1s"), Outcome::Done)]);
        assert_eq!(story.beginnings("yawn"), []);
    });
}

#[test]
fn a_failed_activity_gives_way_to_another() {
    at_both_levels(watch(ROUNDS).set("activity.trim.steps=['wait until bell.signal for 10m']"), |story| {
        assert_eq!(story.until("1h").endings("trim"), [(span("15m"), Outcome::Failed)]);
        assert_eq!(story.endings("rounds"), [(span("18m1s"), Outcome::Done)]);
    });
}

#[test]
fn an_interruption_ends_the_inner_activity_and_the_outer() {
    at_both_levels(watch(ROUNDS).set("goal.duty.during='00:00-00:09'"), |story| {
        story.until("1h");
        assert_eq!([story.endings("trim"), story.endings("rounds")], [[(span("9m"), Outcome::Interrupted)]; 2]);
        assert_eq!(story.deeds(), NOTHING);
    });
}

#[test]
fn retries_back_off_but_never_stop() {
    let hope = r#"
        goal.duty = {}
        activity.listen = { serves = "duty", steps = ["wait until bell.signal for 1m", "do ring(bell)", "wait 9d"] }
    "#;
    at_both_levels(watch(hope), |story| {
        let tries = story.until("2d").beginnings("listen");
        let gaps: Vec<_> = tries.windows(2).map(|pair| pair[1] - pair[0]).collect();
        assert!(gaps.is_sorted() && gaps[0] < gaps[1] && gaps[1] < gaps[2], "{gaps:?}");
        assert!(tries.len() < 60 && tries[tries.len() - 1] > span("1d"), "{tries:?}");
        assert_eq!(story.stalled(), ["wat duty"]);
        assert_eq!(story.apply("bell.signal = true").until("3d").deeds(), ["ring bell"]);
    });
}

#[test]
fn a_round_that_takes_no_time_does_not_spin() {
    let fidget = r#"
        goal.duty = {}
        activity.fidget = { serves = "duty", repeat = true, steps = ["achieve not bell.signal"] }
    "#;
    at_both_levels(watch(fidget), |story| {
        let decisions = story.until("1d").summary().decisions;
        assert!((2..200).contains(&decisions), "{decisions} decisions");
    });
}
