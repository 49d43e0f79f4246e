//! A clean-up runs exactly once, however its activity ends.

use std::time::Duration;

use genius_loci::{Outcome, Source};

use crate::story::{NOTHING, Story, at_both_levels, flicker, span};
use crate::yard::{acts, brackets, chore};

/// Three activities, one inside the other, with a step of each sort. Undisturbed, they take 7m9s.
fn nest() -> Source {
    let rules = r#"
        goal.middle_goal = {}
        goal.inner_goal = {}
        goal.alarm.priority = 9
        activity.flee = { serves = "alarm", steps = ["drop chore", "wait 1m"] }
        [activity.middle]
        serves = "middle_goal"
        steps = ["wait 30s", "choose inner_goal", "follow bell for 30s"]
        finally = ["do dress(actor)"]
        [activity.inner]
        serves = "inner_goal"
        steps = ["go to bell", "if actor.calm then do ring(bell)"]
        finally = ["do wash(actor)"]
    "#;
    let keys = r#"
        maintain = "not actor.called"
        steps = ["do bow(actor)", "goal middle_goal", "do bow(actor)"]
        finally = ["do tidy(actor)"]
    "#;
    chore(keys, rules)
}

const CLEAN_UPS: [(&str, &str); 3] = [("inner", "wash"), ("middle", "dress"), ("work", "tidy")];

/// The start, the middle and the end of each step and each clean-up.
fn moments() -> impl Iterator<Item = Duration> {
    let ends = [0, 60, 90, 99, 159, 219, 249, 309, 369, 429].map(Duration::from_secs);
    (1..ends.len()).flat_map(move |step| {
        let (from, to) = (ends[step - 1], ends[step]);
        [from + span("1ms"), (from + to) / 2, to]
    })
}

#[track_caller]
fn assert_each_cleaned_up_once(story: &Story, context: &str) {
    for (activity, deed) in CLEAN_UPS {
        let ended: Vec<_> = story.endings(activity).into_iter().map(|(time, _)| time).collect();
        assert_eq!(story.times_of(deed), ended, "{activity}, {context}");
        assert_eq!(story.beginnings(activity).len(), ended.len(), "{activity}, {context}");
        assert!(ended.len() <= 1, "{activity}, {context}: {:?}", brackets(story));
    }
    let ends: Vec<_> = CLEAN_UPS.iter().flat_map(|(_, deed)| story.times_of(deed)).collect();
    assert!(ends.is_sorted() && !ends.is_empty(), "innermost first, {context}");
}

#[test]
fn undisturbed_each_activity_cleans_up_before_the_one_above_goes_on() {
    at_both_levels(nest(), |story| {
        assert_eq!(acts(story.until("1h")), ["bow", "ring", "wash", "dress", "bow", "tidy"]);
        assert_eq!(story.endings("work"), [(span("7m9s"), Outcome::Done)]);
    });
}

#[test]
fn a_nested_activity_cleans_up_once_wherever_it_is_cut_short() {
    let world = crate::story::load(nest());
    for cause in ["post alarm to ann", "drop chore from ann", "ann.called = true"] {
        for moment in moments() {
            let histories = crate::story::LEVELS.map(|level| {
                let mut story = Story::in_world(&world, 1);
                story.detail(level).advance(moment).apply(cause).advance(span("20s")).save_and_resume().until("1h");
                assert_each_cleaned_up_once(&story, &format!("`{cause}` at {moment:?} at {level:?} detail"));
                CLEAN_UPS.map(|(activity, _)| story.endings(activity))
            });
            assert_eq!(histories[0], histories[1], "`{cause}` at {moment:?}");
        }
    }
}

#[test]
fn an_urgent_goal_waits_for_the_clean_up() {
    at_both_levels(nest(), |story| {
        story.until("2m").apply("post alarm to ann").until("3m30s");
        assert!(story.why("ann").cleaning_up);
        assert_eq!(story.until("1h").beginnings("flee"), [span("5m")]);
        assert_eq!(story.endings("work"), [(span("5m"), Outcome::Interrupted)]);
        assert!(!story.why("ann").cleaning_up);
    });
}

#[test]
fn saving_or_looking_away_in_the_middle_of_a_clean_up_changes_nothing() {
    let endings = |story: &Story| CLEAN_UPS.map(|(activity, _)| story.endings(activity));
    let wanted = ["3m", "4m", "5m"].map(|time| vec![(span(time), Outcome::Interrupted)]);
    at_both_levels(nest(), |story| {
        story.until("2m").apply("post alarm to ann");
        (0..40).for_each(|_| _ = story.save_and_resume().advance(span("5s")));
        assert_eq!(endings(story), wanted);
    });
    let mut story = Story::of(nest());
    story.script(&flicker("yard", "7s", "10m")).until("2m").apply("post alarm to ann").until("10m");
    assert_eq!(endings(&story), wanted);
}

#[test]
fn an_actor_that_is_no_more_ends_its_activities_with_no_clean_up() {
    for end in ["remove ann", "become ann bell"] {
        for cleaning_up in [false, true] {
            at_both_levels(nest(), |story| {
                story.until("2m").apply(&format!("ann.called = {cleaning_up}")).until("2m10s").apply(end).until("1h");
                assert_eq!(acts(story), ["bow"]);
                assert_eq!(brackets(story), ["+work", "+middle", "+inner", "-inner", "-middle", "-work"]);
            });
        }
    }
}

#[test]
fn a_clean_up_can_ask_how_its_activity_ended() {
    let keys = r#"
        maintain = "actor.calm"
        steps = ["wait 10m"]
        finally = ["if done then do wash(actor)", "if failed then do dress(actor)", "if interrupted then do dine(actor)"]
    "#;
    for (cause, deed) in [("bell.rung = 1", "wash"), ("ann.calm = false", "dress"), ("drop chore from ann", "dine")] {
        at_both_levels(chore(keys, ""), |story| assert_eq!(acts(story.until("5m").apply(cause).until("1h")), [deed]));
    }
}

fn cleaning_up_by(steps: &str) -> Source {
    chore(&format!("steps = [\"wait 1m\"]\nfinally = [{steps}]"), "")
}

#[test]
fn a_step_of_a_clean_up_that_fails_is_passed_over() {
    for step in [
        "do fly(actor)",
        "achieve actor.winged",
        "wait until actor.winged for 1m",
        "if done then do fly(actor) else do dine(actor)",
    ] {
        at_both_levels(cleaning_up_by(&format!(r#""do wash(actor)", "{step}", "do tidy(actor)""#)), |story| {
            assert_eq!(acts(story.until("1h")), ["wash", "tidy"], "{step}");
            assert_eq!(story.endings("work")[0].1, Outcome::Done);
        });
    }
}

#[test]
fn a_clean_up_goes_on_when_its_target_is_removed() {
    for time in ["1m5s", "1m30s"] {
        at_both_levels(cleaning_up_by(r#""do ring(bell)", "do tidy(actor)""#), |story| {
            assert_eq!(acts(story.until(time).apply("remove bell").until("1h")), ["tidy"]);
            assert_eq!(story.unfinished(), []);
        });
    }
}

#[test]
fn a_clean_up_keeps_trying_a_step_that_is_only_fumbled() {
    let world = crate::story::load(cleaning_up_by(r#""do tidy(actor)""#).set("interaction.tidy.fumble=0.7"));
    for seed in 0..20 {
        assert_eq!(acts(Story::in_world(&world, seed).until("3h")), ["tidy"], "seed {seed}");
    }
}

#[test]
fn a_clean_up_gives_up_on_a_step_that_is_always_fumbled() {
    for (chance, takes) in [("1", "1m"), ("0.999999999", "1m"), ("0.999999999", "0s")] {
        let source = cleaning_up_by(r#""do tidy(actor)""#).set(&format!("interaction.tidy.fumble={chance}"));
        at_both_levels(source.set(&format!("interaction.tidy.takes=\"{takes}\"")), |story| {
            assert_eq!(story.until("2h2m").endings("work").len(), 1, "{chance} in {takes}");
        });
    }
}

#[test]
fn a_clean_up_goes_on_along_a_road() {
    let rules = "area.town = {}\npath = [{ from = \"yard\", to = \"town\", takes = \"30m\" }]";
    at_both_levels(chore("steps = [\"wait 1m\"]\nfinally = [\"go to town\", \"do tidy(actor)\"]", rules), |story| {
        assert_eq!(acts(story.until("10m").save_and_resume().until("1h")), ["tidy"]);
        assert_eq!((story.holder("ann"), story.endings("work").len()), ("town".into(), 1));
    });
}

#[test]
fn a_clean_up_starts_nothing_new_after_two_hours() {
    let source = cleaning_up_by(r#""do wash(actor)", "do wash(actor)", "do tidy(actor)""#);
    at_both_levels(source.set("interaction.wash.takes=\"90m\""), |story| {
        assert_eq!(acts(story.until("9h")), ["wash", "wash"]);
        assert_eq!(story.endings("work"), [(span("3h1m"), Outcome::Done)]);
    });
}

#[test]
fn a_long_wait_in_a_clean_up_ends_at_the_same_time_whatever_wakes_the_actor() {
    for change in ["bell.rung = 1", "ann.called = true"] {
        at_both_levels(cleaning_up_by(r#""wait 5h", "do tidy(actor)""#), |story| {
            assert_eq!(acts(story.until("3h").apply(change).until("9h")), NOTHING);
            assert_eq!(story.endings("work"), [(span("2h1m"), Outcome::Done)]);
        });
    }
}

#[test]
fn a_repeating_activity_cleans_up_after_its_last_round_only() {
    let keys = "repeat = true\nwhen = \"bell.rung < 3\"\nsteps = [\"do ring(bell)\"]\nfinally = [\"do tidy(actor)\"]";
    at_both_levels(chore(keys, ""), |story| assert_eq!(acts(story.until("1h")), ["ring", "ring", "ring", "tidy"]));
}

#[test]
fn a_clean_up_that_posts_its_own_goal_in_no_time_does_not_stop_the_clock() {
    at_both_levels(chore("steps = [\"if actor.called then look\"]\nfinally = [\"post chore\"]", ""), |story| {
        let rounds = story.until("1h").beginnings("work").len();
        assert!((2..100).contains(&rounds), "{rounds}");
    });
}
