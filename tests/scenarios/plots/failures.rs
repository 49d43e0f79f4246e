//! A cast that dies or is held, effects that cannot apply, and nets that go round.

use super::tale;
use crate::story::{NOTHING, Story, at_both_levels};

/// At noon ada and ben are singing, and wyn is on the road to a scene.
const BUSY: &str = r#"
part = { lead = { who = "ada", essential = true }, second = "ben", visitor = "wyn", watcher = "xan" }
transition.recover = { from = "failed", to = "recovered", then = ["make 1 coins in lead"] }
transition.visit = { from = "invited", cast = "visitor", at = "chapel", lasts = "1d" }
[plot.tale.transition.begin]
from = "first"
to = ["singing", "invited"]
after = "11h"
cast = ["lead", "second", "watcher"]
join = { lead = "singer at chapel", second = "singer at chapel" }
then = ["post keep_vigil to watcher"]
pin = "chapel"
"#;

#[test]
fn a_plot_whose_cast_is_lost_fails_by_a_transition_and_releases_everyone() {
    for (command, time, why) in [
        ("do remove ben", "12h", "ben (second) has been removed"),
        ("do become wyn corpse", "12h", "wyn (visitor) has become a corpse"),
        ("suspend xan", "12h10m", "xan (watcher) has been held by the host for 10m"),
    ] {
        at_both_levels(tale(BUSY), |story| {
            let resume = if command.starts_with("suspend") { "13h resume xan" } else { "" };
            story.script(&format!("12h {command}\n{resume}")).until("16h");
            assert_eq!(story.plot_failures(), ["scene", "plot"].map(|what| format!("{time} {what} failed: {why}")));
            assert_eq!((story.tokens(), story.holds("ada", "coins")), (vec!["recovered".into()], 1));
            assert_eq!((story.tale().failure.as_deref(), story.thing("ada").roles.len()), (Some(why), 0));
            story.assert_all_are_released();
        });
    }
}

#[test]
fn a_short_talk_with_one_of_the_cast_does_no_harm() {
    let mut story = Story::of(tale(BUSY));
    assert_eq!(story.script("12h suspend ben\n12h9m resume ben").until("16h").plot_failures(), NOTHING);
    assert_eq!(story.firings_in("tale").last().unwrap().1, "visit");
}

#[test]
fn nothing_is_the_end_of_one_who_is_essential() {
    let mut story = Story::of(tale(BUSY));
    story.until("12h").apply("cal.essential = true");
    for effect in ["remove ada", "become ada corpse", "remove cal"] {
        let refusal = story.simulation.apply(effect).unwrap_err().to_string();
        assert!(refusal.ends_with("is essential"), "{refusal}");
    }
    story.apply("become cal folk").apply("remove ben").until("13h").apply("remove ada");
}

#[test]
fn no_interaction_kills_one_who_is_essential() {
    let mut story = Story::of(tale(
        r#"part.ward = { who = "ada", essential = true }
        transition.guard = { from = "first", to = "guarded", cast = "ward" }
        transition.leave = { from = "guarded", after = "9h" }
        [interaction.slay]
        then = ["become target corpse"]
        [goal.murder]
        do = "slay(ada)"
        priority = 9
        [kind.killer]
        is = "folk"
        performs = ["slay"]
        goals = ["murder"]
        [kind.person]
        extend = true
        suffers = ["slay"]
        [thing.zed]
        kind = "killer"
        in = "east"
        props.home = "east""#,
    ));
    assert_eq!(story.until("9h").thing("ada").kind, "folk");
    assert_eq!(story.until("2d").thing("ada").kind, "corpse");
}

#[test]
fn a_crowd_goes_on_while_it_has_its_least_and_a_death_in_the_script_is_no_failure() {
    let mut story = Story::of(tale(
        r#"part = { crowd = { who = "folk", in = "west", count = [2, 3] }, victim = "ada" }
        transition.begin = { from = "first", to = "second", cast = ["crowd", "victim"], then = ["remove victim"] }
        transition.end = { from = "second", after = "1d" }"#,
    ));
    story.script("1h do remove wyn\n2h do remove xan").until("90m");
    assert_eq!((story.tale().cast.len(), story.tale().cast["crowd"].len()), (1, 2));
    assert_eq!(story.until("3h").plot_failures(), ["2h plot failed: xan (crowd) has been removed"]);
}

#[test]
fn effects_apply_all_or_none_and_a_failing_handler_is_the_end() {
    let mut story = Story::of(tale(
        r#"transition.pay = { from = "first", then = ["make 1 coins in ada", "use 5 coins from ben"] }
        transition.handle = { from = "failed", to = "first", then = ["use 5 coins from wyn"] }"#,
    ));
    let failures = story.until("1h").plot_failures();
    assert!(
        failures.len() == 2 && failures[0].contains("cannot apply: ben") && failures[1].contains("wyn"),
        "{failures:?}"
    );
    assert_eq!((story.ledger("coins").made, story.tokens()), (0, vec![]));
}

#[test]
fn a_role_with_no_place_left_fails_the_transition() {
    let mut story = Story::of(tale(
        r#"part.all = { who = "folk", in = "east", count = 3 }
        transition.sing = { from = "first", else = "off", cast = "all", join = { all = "singer at chapel" } }"#,
    ));
    let failures = story.until("1m").plot_failures();
    assert!(failures[0].ends_with("cannot be a singer at chapel: the specialist is shut or full"), "{failures:?}");
    assert!(["ada", "ben", "cal"].iter().all(|one| story.thing(one).roles.is_empty()));
}

#[test]
fn a_net_that_goes_round_in_no_time_is_stopped() {
    for plot in [
        r#"transition.spin = { from = "first", to = ["first", "heap"], when = "ada.age > 0" }"#,
        r#"transition.fall = { from = "first", then = ["use 1 coins from ada"] }
        transition.rise = { from = "failed", to = "first" }"#,
        r#"transition.call = { from = "first", to = "second", then = ["emit echo"] }
        transition.echo = { from = "second", to = "second", on = "echo", then = ["emit echo"] }"#,
    ] {
        let mut story = Story::of(tale(plot));
        assert!(story.until("1h").tale().failure.unwrap().contains("go round in no time"), "{plot}");
        assert_eq!(story.tokens(), NOTHING);
    }
}
