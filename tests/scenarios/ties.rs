//! Numbers between two things.

use genius_loci::{Prop, Source};

use crate::story::*;

/// A guild in the town, and a counter and two members in the village.
fn guild(more: &str) -> Source {
    scene(&format!(
        r#"
kind.guild.props.standing = {{ toward = "person", start = 10, min = 0, max = 100 }}
kind.counter = {{ suffers = ["serve"], props.debt = {{ toward = "any", per_hour = -1, min = 0 }} }}
kind.member = {{ is = "person", performs = ["serve"], props.liking.toward = "person" }}
interaction.serve = {{ takes = "1m", then = ["guild.standing(actor) += 15", "target.debt(actor) += 1", "target.debt(actor) += 2"] }}
area = {{ town = {{}}, village = {{}} }}
path = [{{ from = "town", to = "village", takes = "1h" }}]
thing.guild = {{ kind = "guild", in = "town" }}
thing.counter = {{ kind = "counter", in = "village" }}
thing.bob = {{ kind = "member", in = "village" }}
{more}"#
    ))
}

fn ann(goal: &str) -> Source {
    guild(&format!(
        "goal.rise = {{ {goal} }}\nthing.ann = {{ kind = \"member\", in = \"village\", goals = [\"rise\"] }}"
    ))
}

fn ties(story: &Story, owner: &str) -> Vec<String> {
    let spell = |prop: &str, (other, number): (String, Prop)| format!("{prop} {other} {number}");
    story
        .thing(owner)
        .ties
        .into_iter()
        .flat_map(|(prop, all)| all.into_iter().map(move |it| spell(&prop, it)))
        .collect()
}

#[test]
fn the_planner_raises_one_that_is_kept_abroad() {
    at_both_levels(ann(r#"want = "guild.standing(actor) >= 50""#), |story| {
        assert_eq!(ties(story.until("30m").save_and_resume(), "guild"), NOTHING, "the letters are under way");
        assert_eq!(ties(story.until("2h").save_and_resume(), "guild"), ["standing ann 55"]);
        assert_eq!((story.times_of("serve").len(), ties(story, "counter")), (3, vec!["debt ann 7.02".into()]));
        assert_eq!(ties(story.until("1d"), "counter"), NOTHING, "it has faded");
    });
}

#[test]
fn a_goal_hears_of_a_change_near_or_far_and_of_drift() {
    for (when, effect, time) in [
        ("guild.standing(actor) > 90", "guild.standing(ann) = 500", "5h1m"),
        ("bob.liking(actor) < 0", "bob.liking(ann) -= 1", "5h1m"),
        ("clock.hour > 5 and counter.debt(bob) <= 0", "counter.debt(bob) = 3", "8h1m"),
    ] {
        at_both_levels(ann(&format!("when = \"{when}\", do = \"serve(counter)\"")), |story| {
            let script = format!("2h do guild.standing(bob) = 100\n5h do {effect}");
            assert_eq!(
                story.script(&script).until("6h").save_and_resume().until("12h").times_of("serve"),
                [span(time)]
            );
        });
    }
}

#[test]
fn only_what_differs_is_stored_and_it_goes_with_either_end() {
    let mut story = Story::of(ann("when = false"));
    story.apply("guild.standing(bob) = 10").apply("guild.standing(ann) = 3").apply("bob.liking(ann) = 2");
    assert_eq!(ties(&story, "guild"), ["standing ann 3"]);
    story.script("1s teleport bob to town").until("1m").save_and_resume();
    let [bob, ann] = ["bob", "ann"].map(|name| story.simulation.thing(name).unwrap());
    assert_eq!(
        [bob.toward("liking", &ann), ann.toward("liking", &bob), bob.toward("hunger", &ann)],
        [Some(2.0), Some(0.0), None]
    );
    story.apply("remove ann").save_and_resume();
    assert_eq!([ties(&story, "guild"), ties(&story, "bob")].concat(), NOTHING);
}

#[test]
fn they_survive_a_patch_unless_the_other_end_is_gone() {
    let mut story = Story::of(ann("when = false"));
    story.apply("guild.standing(bob) = 40").apply("guild.standing(ann) = 3").until("1m");
    story.simulation.change_world(&load(guild("").set("kind.guild.props.standing.start=20"))).unwrap();
    assert_eq!(ties(story.save_and_resume(), "guild"), ["standing bob 40"]);
}

#[test]
fn a_patch_does_not_report_them_as_removed() {
    let mut story = Story::of(guild(""));
    story.apply("guild.standing(bob) = 40").simulation.change_world(&load(guild("# A remark."))).unwrap();
    assert!(story.simulation.migration().amendments().iter().all(|amendment| amendment.what == "file"));
}

#[test]
fn mistakes_are_named() {
    for (more, message) in [
        ("goal.g.when = \"guild.standing > 1\"", ".standing(other)"),
        ("goal.g.when = \"guild.standing(counter) > 1\"", "not of the kind"),
        ("kind.k.props.p.toward = \"persn\"", "`person`"),
        ("kind.k.props.p = { toward = \"person\", start = true }", "is a number"),
    ] {
        let found = mistakes(guild(more).load());
        assert!(found[0].to_string().contains(message), "{}", found[0]);
    }
}
