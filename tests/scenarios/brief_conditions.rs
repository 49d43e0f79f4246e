//! Conditions that time alone brings about fire, however briefly they hold and whatever their shape.

use std::time::Duration;

use genius_loci::Source;

use crate::story::*;

/// Each with the millisecond at which it first holds. `heat` passes 10 after 10,285.7 ms, and `cool` falls to its floor.
const CONDITIONS: [(&str, u64); 14] = [
    ("pot.heat > 10 and pot.heat < 10.01", 10_286),
    ("pot.heat * pot.heat > 100 and pot.heat * pot.heat < 100.2", 10_286),
    ("pot.heat == 10", 10_286),
    ("not pot.heat != 10", 10_286),
    ("pot.heat * pot.heat * pot.heat == 1000", 10_286),
    ("100 / pot.heat == 10", 10_286),
    ("1 / (pot.heat - 10) > 100", 10_286),
    ("(pot.heat - 10) * (pot.heat - 10) < 0.000001", 10_285),
    ("min(pot.heat * pot.heat, 200 - pot.heat * pot.heat) > 99.9", 10_281),
    ("pot.heat * pot.cool == 350 * 7", 360_000),
    ("pot.heat / pot.cool == 1", 18_000),
    ("clock.hour * clock.hour == 2", 5_091_169),
    ("pot.scalding", 10_286),
    ("count(kettle one where one.heat * one.heat == 100) == 1", 10_286),
];

fn hob(rules: &str) -> Source {
    Source::text(&format!(
        r#"
world.start = "00:00"
kind.kettle.props = {{ heat = {{ start = 0, per_hour = 3500 }}, cool = {{ start = 35, per_hour = -3500, min = 7 }}, notes = 0 }}
belief.scalding = {{ about = "kettle", means = "self.heat * self.heat == 100" }}
interaction.note.then = ["target.notes += 1"]
interaction.stir = {{ takes = "2h", finish = true }}
kind.slate = {{ suffers = ["note", "stir"], props.notes = 0 }}
kind.cook = {{ performs = ["note", "stir"], goals = ["mind"] }}
area.hob.map = "pcs"
thing.pot = {{ kind = "kettle", in = "hob", at = "p" }}
thing.slate = {{ kind = "slate", in = "hob", at = "s" }}
thing.cook = {{ kind = "cook", in = "hob", at = "c" }}
{rules}"#
    ))
}

/// In `rules`, `IT` stands for each condition in turn.
#[track_caller]
fn assert_noted_on_time(rules: &str) {
    for (condition, at) in CONDITIONS {
        at_both_levels(hob(&rules.replace("IT", condition)), |story| {
            story.until("7s").save_and_resume().until("3h");
            assert_eq!(story.times_of("note").first(), Some(&Duration::from_millis(at)), "{condition}");
        });
    }
}

#[test]
fn a_goal_fires() {
    assert_noted_on_time(r#"goal.mind = { when = "IT", do = "note(slate)" }"#);
    assert_noted_on_time(r#"goal.mind = { trigger = "IT", do = "note(slate)" }"#);
}

#[test]
fn a_wait_ends() {
    assert_noted_on_time(
        r#"goal.mind = {}
activity.watch = { serves = "mind", steps = ["wait until IT for 5h", "do note(slate)", "wait 5h"] }"#,
    );
}

#[test]
fn a_maintained_condition_breaks() {
    assert_noted_on_time(
        r#"goal.mind = {}
activity.watch = { serves = "mind", maintain = "not (IT)", steps = ["wait 5h"], finally = ["do note(slate)"] }"#,
    );
}

#[test]
fn a_blocked_goal_finds_its_way() {
    assert_noted_on_time("goal.mind.do = \"note(slate)\"\ninteraction.note.when = \"IT\"");
    assert_noted_on_time(
        r#"goal.mind = {}
activity.jot = { serves = "mind", when = "IT", steps = ["do note(slate)", "wait 5h"] }"#,
    );
}

#[test]
fn a_suitability_that_is_briefly_above_nothing_is_an_offer() {
    let rules = r#"goal.mind = {}
activity.jot = { serves = "mind", suitability = "(pot.heat - 10) * (11 - pot.heat)", steps = ["do note(slate)", "wait 5h"] }"#;
    at_both_levels(hob(rules), |story| assert_eq!(story.until("3h").times_of("note"), [span("10286ms")]));
}

#[test]
fn a_leap_is_no_meeting() {
    for never in ["1 / (pot.heat - 10) == 0", "clock.day == 1.5", "pot.cool == 6.9999"] {
        let mut story = Story::of(hob(&format!("goal.mind = {{ when = \"{never}\", do = \"note(slate)\" }}")));
        assert_eq!(story.until("2d").deeds(), NOTHING, "{never}");
    }
    let mut story = Story::of(hob(r#"goal.mind = { when = "clock.hour == 12.0000001", do = "note(slate)" }"#));
    assert_eq!(story.until("2d").times_of("note"), [span("12h1ms"), span("36h1ms")]);
}

#[test]
fn a_norm_recruits() {
    assert_noted_on_time(
        r#"goal.mind = { when = "false" }
goal.jot.do = "note(slate)"
specialist.kitchen = {}
role.scribe = { of = "kitchen", for = "cook", recruit = "IT", goals = ["jot"] }
thing.desk = { kind = "desk", in = "hob", at = "c" }
kind.desk.specialists = ["kitchen"]"#,
    );
}

#[test]
fn a_plot_notices_on_the_next_whole_second() {
    for (condition, at) in CONDITIONS {
        let plot = format!(
            r#"goal.mind.when = "false"
[plot.alarm]
start = "set"
transition.ring = {{ from = "set", to = "rung", when = "{condition}", then = ["slate.notes += 1"] }}"#
        );
        let (world, second) = (load(hob(&plot)), at.div_ceil(1000) * 1000);
        assert_eq!(Story::in_world(&world, 1).until("3h").number("slate", "notes"), 1.0, "{condition}");
        let mut story = Story::in_world(&world, 1);
        assert_eq!(
            story.until(&format!("{}ms", second - 1)).save_and_resume().number("slate", "notes"),
            0.0,
            "{condition}"
        );
        assert_eq!(story.until(&format!("{}ms", second + 1)).number("slate", "notes"), 1.0, "{condition}");
    }
}

#[test]
fn a_goal_that_an_instant_brings_up_lasts_until_it_is_done() {
    let source = hob(r#"goal.mind = { when = "clock.hour == 12", do = "note(slate)" }"#);
    at_both_levels(source.set("interaction.note.takes=\"1m\""), |story| {
        story.until("12h30s").save_and_resume().until("2d");
        assert_eq!(story.times_of("note"), [span("12h1m"), span("36h1m")]);
    });
}

#[test]
fn a_trigger_is_not_missed_during_what_must_be_finished() {
    let rules = "goal.mind = { trigger = \"pot.heat > 10 and pot.heat < 11\", do = \"note(slate)\" }\ngoal.cook.do = \"stir(slate)\"";
    at_both_levels(hob(rules).set("kind.cook.goals=[\"mind\", \"cook\"]"), |story| {
        assert_eq!(story.until("3h").times_of("note"), [span("2h")]);
    });
}
