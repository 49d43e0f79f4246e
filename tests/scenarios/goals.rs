//! Goals are explicit: they are triggered, posted, listed, dropped and overruled, and may rest on derived beliefs.

use genius_loci::{Error, Outcome, Source};

use crate::story::{NOTHING, Story, at_both_levels, load, mistakes, scene, span};
use crate::yard::{acts, chore, standing, yard};

fn with_goals(goals: &str, rules: &str) -> Source {
    yard(&format!("thing.ann.goals = [{goals}]\n{rules}"))
}

fn on_trigger(keys: &str) -> Source {
    with_goals("\"answer\"", &format!("goal.answer = {{ do = \"bow(actor)\", {keys} }}"))
}

#[test]
fn a_trigger_posts_its_goal_each_time_that_it_turns_true() {
    at_both_levels(on_trigger("trigger = \"bell.rung > 0\""), |story| {
        story.script("10m do bell.rung = 1\n20m do bell.rung = 2\n30m do bell.rung = 0\n40m do bell.rung = 1");
        assert_eq!(story.until("15m").save_and_resume().until("1h").times_of("bow"), [span("11m"), span("41m")]);
    });
}

#[test]
fn a_triggered_goal_outlasts_its_trigger() {
    at_both_levels(on_trigger("trigger = \"actor.age >= 5 and actor.age < 5.1\""), |story| {
        assert_eq!(story.until("1h").times_of("bow"), [span("6m")]);
    });
}

#[test]
fn a_trigger_counts_only_within_its_goals_hours() {
    at_both_levels(on_trigger("trigger = \"actor.called\", during = \"01:00-02:00\""), |story| {
        story.script("30m do ann.called = true\n80m do ann.called = false\n90m do ann.called = true");
        assert_eq!(story.until("2d").times_of("bow"), [span("91m")]);
    });
}

#[test]
fn what_is_out_of_sight_triggers_nothing() {
    let source = on_trigger("trigger = \"bell.rung > 0\"").set("area.yard.map=\"a....#....b\"");
    let rooms = source.set("area.shed={ in = \"yard\", rect = [6, 0, 5, 1] }");
    at_both_levels(rooms, |story| assert_eq!(acts(story.until("1m").apply("bell.rung = 1").until("1h")), NOTHING));
}

const WEARINESS: &str = r#"
kind.maid.props.weary_at = 10
belief.years_left = { about = "maid", means = "self.weary_at - self.age" }
belief.is_weary = { about = "maid", means = "self.years_left <= 0" }
"#;

#[test]
fn a_derived_belief_has_a_threshold_for_each_character() {
    let rules = r#"
        goal.sit_down = { trigger = "actor.is_weary", do = "bow(actor)" }
        thing.bea = { kind = "maid", in = "yard", goals = ["sit_down"], props.weary_at = 25 }
    "#;
    at_both_levels(with_goals("\"sit_down\"", &format!("{WEARINESS}{rules}")), |story| {
        assert_eq!(story.until("1h").times_of("bow"), [span("11m"), span("26m")]);
        assert_eq!(story.deeds(), ["bow ann", "bow bea"]);
    });
}

#[test]
fn a_derived_belief_about_another_uses_the_others_threshold() {
    let rules = r#"
        goal.pity = { trigger = "bea.is_weary", do = "bow(actor)" }
        thing.bea = { kind = "maid", in = "yard", props.weary_at = 25 }
    "#;
    at_both_levels(with_goals("\"pity\"", &format!("{WEARINESS}{rules}")), |story| {
        assert_eq!(story.until("1h").times_of("bow"), [span("26m")]);
    });
}

#[test]
fn the_planner_sees_through_a_derived_belief() {
    let rules = "belief.is_rung = { about = \"bell\", means = \"self.rung >= 2\" }\ngoal.peal.want = \"bell.is_rung\"";
    at_both_levels(with_goals("\"peal\"", rules), |story| assert_eq!(acts(story.until("1h")), ["ring", "ring"]));
}

const BELFRY: &str = r#"
kind.gong.is = "bell"
thing.near = { kind = "bell", in = "yard", at = [2, 0], props.sound = false }
thing.middle = { kind = "gong", in = "yard", at = [5, 0] }
belief.is_outrung = { about = "bell", means = "exists(bell other where other.rung > self.rung)" }
"#;

#[test]
fn sets_count_and_pick_among_a_kind_and_its_descendants() {
    for condition in [
        "count(bell) == 3 and count(gong) == 1 and not exists(key)",
        "count(bell it where it.sound) == 2",
        "count(bell it where it.is(gong)) == 1 and middle.is(bell) and not near.is(gong)",
        "nearest(bell) == near and nearest(bell it where it.sound) == middle",
        "nearest(bell it where it.rung > 5) == none",
        "count(bell it where it.is_outrung) == 2",
        "count(bell one where exists(bell two where two != one and two.sound == one.sound)) == 2",
    ] {
        let keys = format!("steps = [\"if {condition} then do bow(actor) else do wash(actor)\"]");
        at_both_levels(chore(&keys, BELFRY).set("thing.middle.props.rung=1"), |story| {
            assert_eq!(acts(story.until("5m")), ["bow"], "{condition}");
        });
    }
}

#[test]
fn a_goal_that_reads_a_set_wakes_when_the_set_changes() {
    for change in ["middle.sound = false", "remove middle", "become middle key"] {
        let goal = "goal.mourn = { when = \"count(bell it where it.sound) < 2\", do = \"bow(actor)\" }";
        at_both_levels(with_goals("\"mourn\"", &format!("{BELFRY}{goal}")), |story| {
            assert_eq!(story.until("10m").apply(change).until("1h").times_of("bow"), [span("11m")], "{change}");
        });
    }
}

#[test]
fn a_goal_wakes_when_a_thing_in_view_joins_a_set() {
    let rules = "kind.gong = {}\ngoal.marvel = { when = \"exists(gong)\", do = \"bow(actor)\" }";
    at_both_levels(with_goals("\"marvel\"", rules), |story| {
        assert_eq!(story.until("10m").apply("become bell gong").until("1h").times_of("bow"), [span("11m")]);
    });
}

#[test]
fn goals_that_share_a_clause_all_follow_it() {
    let rules = r#"
        goal.first = { when = "actor.age >= 5 and bell.sound", do = "wash(actor)", priority = 3 }
        goal.second = { when = "actor.age >= 5 and bell.sound and actor.called", do = "dress(actor)", priority = 2 }
        goal.third = { when = "bell.sound and actor.age >= 20", do = "dine(actor)" }
    "#;
    at_both_levels(with_goals(r#""first", "second", "third""#, rules), |story| {
        story.script("10m do ann.called = true\n15m do bell.sound = false\n30m do bell.sound = true").until("1h");
        assert_eq!(acts(story), ["wash", "dress", "wash", "dress", "dine"]);
        assert_eq!(story.done().map(|deed| deed.at).collect::<Vec<_>>(), ["6m", "11m", "31m", "32m", "33m"].map(span));
    });
}

#[test]
fn why_lists_every_goal_with_its_state_and_the_most_urgent_first() {
    let rules = r#"
        goal.soar = { do = "fly(actor)", priority = 9 }
        goal.be_calm = { want = "actor.calm", priority = 8 }
        goal.greet = { do = "bow(actor)", priority = 7 }
        goal.bathe = { do = "wash(actor)", priority = 6, conflicts = "clean" }
        goal.clean = { do = "tidy(actor)", priority = 5 }
        goal.sup = { do = "dine(actor)", priority = 4 }
        goal.unasked = { do = "dress(actor)" }
    "#;
    at_both_levels(with_goals(r#""sup", "soar", "be_calm", "greet", "bathe", "clean""#, rules), |story| {
        let listed: Vec<_> =
            story.until("90s").why("ann").goals.iter().map(|it| format!("{} {}", it.goal, it.state)).collect();
        let wanted = [
            "soar blocked",
            "be_calm satisfied",
            "greet done",
            "bathe pursued",
            "clean overruled",
            "sup active",
            "rest inactive",
        ];
        assert_eq!(listed, wanted);
    });
}

const ERRANDS: &str = r#"
goal.greet.do = "bow(actor)"
goal.peal.want = "bell.rung >= 2"
goal.sup = { do = "dine(actor)", during = "01:00-02:00" }
"#;

#[test]
fn a_posted_goal_is_held_until_it_is_seen_to_once() {
    at_both_levels(yard(ERRANDS), |story| {
        story.until("1m").apply("post greet to ann").apply("post greet to ann").save_and_resume();
        assert_eq!(standing(story.until("90s"), "ann", "greet"), Some("pursued"));
        assert_eq!(standing(story.until("10m"), "ann", "greet"), None);
        assert_eq!(story.apply("post greet to ann").until("1h").times_of("bow"), [span("2m"), span("11m")]);
    });
}

#[test]
fn a_posted_want_is_held_until_it_holds_and_no_longer() {
    at_both_levels(yard(ERRANDS), |story| {
        story.apply("post peal to ann").until("10m").apply("bell.rung = 0");
        assert_eq!(acts(story.until("1h")), ["ring", "ring"]);
    });
}

#[test]
fn a_posted_goal_waits_for_its_hours() {
    at_both_levels(yard(ERRANDS), |story| {
        assert_eq!(story.apply("post sup to ann").until("3d").times_of("dine"), [span("61m")]);
    });
}

#[test]
fn an_interaction_posts_a_goal_to_another() {
    let rules = format!("{ERRANDS}thing.bea = {{ kind = \"maid\", in = \"yard\" }}");
    let source = chore("steps = [\"do wash(actor)\"]", &rules).set("interaction.wash.then=[\"post greet to bea\"]");
    at_both_levels(source, |story| {
        assert_eq!(story.until("1h").deeds(), ["wash ann", "bow bea"]);
        assert_eq!(story.times_of("bow"), [span("2m")]);
    });
}

#[test]
fn a_dropped_goal_stays_so_until_it_next_becomes_active_or_is_posted() {
    let source = || with_goals("\"sup\"", ERRANDS);
    at_both_levels(source(), |story| {
        story.until("1h30s").apply("drop sup from ann").save_and_resume();
        assert_eq!(story.until("2d").times_of("dine"), [span("25h1m")]);
    });
    at_both_levels(source(), |story| {
        story.until("1h30s").apply("drop sup from ann").until("90m").apply("post sup to ann");
        assert_eq!(story.until("1d").times_of("dine"), [span("91m")]);
    });
}

#[test]
fn a_dropped_want_is_let_go() {
    at_both_levels(with_goals("\"peal\"", ERRANDS), |story| {
        assert_eq!(acts(story.until("90s").apply("drop peal from ann").until("1d")), ["ring"]);
    });
}

#[test]
fn only_an_actor_is_given_a_goal_by_command() {
    let mut story = Story::of(yard(ERRANDS));
    for (command, said) in [
        ("post greet to bell", "not an actor"),
        ("drop greet from yard", "not an actor"),
        ("post gret to ann", "`greet`"),
    ] {
        let error = story.simulation.apply(command).unwrap_err();
        assert!(matches!(error, Error::Command(_) | Error::Mistakes(_)) && error.to_string().contains(said), "{error}");
    }
}

const VOWS: &str = r#"
goal.fast = { when = "actor.called", priority = 5, conflicts = ["feast"] }
goal.feast.priority = 3
activity.gorge = { serves = "feast", repeat = true, steps = ["do dine(actor)"] }
"#;

#[test]
fn a_goal_is_overruled_by_a_more_urgent_rival_even_if_that_has_no_way() {
    at_both_levels(with_goals(r#""fast", "feast""#, VOWS), |story| {
        story.script("90s do ann.called = true\n10m do ann.called = false").until("5m").save_and_resume();
        assert_eq!(standing(story, "ann", "feast"), Some("overruled"));
        assert_eq!(story.until("11m30s").times_of("dine"), [span("1m"), span("11m")]);
    });
}

#[test]
fn a_conflict_works_both_ways() {
    at_both_levels(with_goals(r#""fast", "feast""#, VOWS).set("goal.fast.priority=2"), |story| {
        assert_eq!(standing(story.apply("ann.called = true").until("90s"), "ann", "fast"), Some("overruled"));
        assert_eq!(acts(story), ["dine"]);
    });
}

#[test]
fn a_goal_that_is_overruled_overrules_nothing() {
    let rules = format!("{VOWS}goal.slim = {{ do = \"bow(actor)\", conflicts = [\"feast\"] }}");
    at_both_levels(with_goals(r#""fast", "feast", "slim""#, &rules), |story| {
        assert_eq!(acts(story.apply("ann.called = true").until("1h")), ["bow"]);
    });
}

#[test]
fn a_deed_that_is_done_is_not_done_again_for_having_been_overruled() {
    at_both_levels(
        with_goals(r#""fast", "feast""#, VOWS).set("goal.feast.do=\"dine(actor)\"").set("activity.gorge.when=false"),
        |story| {
            story.script("10m do ann.called = true\n20m do ann.called = false");
            assert_eq!(story.until("1h").times_of("dine"), [span("1m")]);
        },
    );
}

#[test]
fn a_posted_goal_outlasts_being_overruled() {
    at_both_levels(with_goals("\"fast\"", VOWS).set("activity.gorge.repeat=false"), |story| {
        story.script("0s do post feast to ann\n30s do ann.called = true\n10m do ann.called = false");
        assert_eq!(
            story.until("1h").endings("gorge"),
            [(span("30s"), Outcome::Interrupted), (span("11m"), Outcome::Done)]
        );
    });
}

fn warnings(source: Source, about: &str) -> Vec<String> {
    let world = load(source);
    world.warnings().iter().map(|it| it.message().to_owned()).filter(|message| message.contains(about)).collect()
}

const ROUNDABOUT: &str = r#"
goal.hen = {}
goal.egg = {}
activity.hatch = { serves = "hen", steps = ["wait 1s", "goal egg"] }
activity.lay = { serves = "egg", steps = ["if actor.calm then choose hen"] }
"#;

#[test]
fn check_warns_once_of_a_cycle_of_sub_goals() {
    assert_eq!(warnings(with_goals("\"hen\"", ROUNDABOUT), "cycle"), ["a cycle of sub-goals: egg > hen > egg"]);
    assert_eq!(warnings(with_goals("\"hen\"", &ROUNDABOUT.replace("choose", "post")), "cycle"), NOTHING);
    assert_eq!(warnings(chore("steps = [\"goal chore\"]", ""), "cycle"), ["a cycle of sub-goals: chore > chore"]);
}

#[test]
fn a_cycle_of_sub_goals_is_reported_as_a_stall() {
    at_both_levels(with_goals("\"hen\"", ROUNDABOUT), |story| assert_eq!(story.until("2d").stalled(), ["ann hen"]));
}

#[test]
fn goals_that_post_each_other_in_no_time_do_not_stop_the_clock() {
    let rules = ROUNDABOUT.replace("\"wait 1s\", \"goal egg\"", "\"post egg\"").replace("choose", "post");
    at_both_levels(yard(&rules), |story| {
        let rounds = story.apply("post hen to ann").until("1h").beginnings("hatch").len();
        assert!((2..100).contains(&rounds), "{rounds}");
    });
}

const TIMETABLE: &str = r#"
goal.day_shift.during = "06:00-12:00"
goal.night_shift.during = "13:30-06:00"
activity.toil = { serves = ["day_shift", "night_shift"], repeat = true, steps = ["wait 1h"] }
"#;

fn routine(goals: &str) -> Source {
    with_goals(goals, TIMETABLE).set("goal.rest.do=\"bow(actor)\"")
}

#[test]
fn check_warns_of_a_hole_in_a_timetable() {
    let (shifts, hole) = (r#""day_shift", "night_shift""#, "nothing to do");
    assert_eq!(warnings(routine(shifts), hole), ["a `maid` has nothing to do from 12:00 to 13:30"]);
    assert_eq!(warnings(routine(shifts).set("goal.night_shift.during=\"12:00-06:00\""), hole), NOTHING);
    assert_eq!(
        warnings(routine(shifts).set("goal.night_shift.during=\"11:00-23:00\""), hole),
        ["a `maid` has nothing to do from 23:00 to 06:00"]
    );
    assert_eq!(warnings(routine(&format!("{shifts}, \"idle\"")), hole), NOTHING);
}

#[test]
fn an_actor_who_is_looked_at_in_a_hole_in_its_timetable_is_at_its_fallback() {
    let mut story = Story::of(routine(r#""day_shift", "night_shift", "idle""#));
    assert_eq!(story.until("12h10m").observe("yard").until("12h11m").thing("ann").doing, ["idle", "loiter"]);
    assert_eq!(story.beginnings("loiter"), [span("12h")]);
    assert_eq!(story.until("13h31m").thing("ann").doing, ["night_shift", "toil"]);
}

#[test]
fn a_wrong_goal_or_belief_is_pointed_at() {
    for (rules, said) in [
        ("goal.odd.trigger = \"actor.age\"", "a number"),
        ("goal.odd.conflicts = [\"rset\"]", "`rest`"),
        ("belief.odd = { about = \"mad\", means = \"true\" }", "`maid`"),
        ("belief.odd = { about = \"maid\", means = \"self.clam\" }", "`calm`"),
        ("belief.odd = { about = \"maid\", means = \"not self.odd\" }", "rests on itself"),
        ("belief.calm = { about = \"maid\", means = \"true\" }", "cannot be a belief too"),
        ("belief.odd = { about = \"bell\", means = \"true\" }\ngoal.odd.when = \"ann.odd\"", "not about the kind"),
    ] {
        let found = mistakes(yard(rules).load());
        assert!(found.len() == 1 && found[0].to_string().contains(said), "{rules}: {found:#?}");
    }
}

#[test]
fn a_goal_for_a_player_is_refused_wherever_it_stands_in_an_effect() {
    let mut story = Story::of(scene(
        "effect.rouse = { with = ['first', 'second'], then = ['post idle to first', 'post idle to second'] }
         kind.folk = { is = 'person', goals = ['idle'] }
         area.yard = {}
         thing = { ann = { kind = 'folk', in = 'yard' }, hero = { kind = 'player', in = 'yard' } }",
    ));
    for effect in ["rouse(ann, hero)", "rouse(hero, ann)"] {
        assert!(story.simulation.apply(effect).unwrap_err().to_string().contains("is a player"), "{effect}");
    }
}
