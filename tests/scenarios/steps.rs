//! Activities as a library of plans: which is chosen, what each kind of step does, and what follows a failure.

use genius_loci::{Outcome, Source};

use crate::story::{LEVELS, NOTHING, Story, at_both_levels, load, mistakes, scene, span};
use crate::yard::{acts, brackets, chore, yard};

/// The less suitable a tool, the nearer it lies.
const GARDEN: &str = r#"
interaction.pour = { with.tool = "vessel", when = "actor.has(tool)", takes = "1m", then = ["target.dry = false"] }
interaction.spray = { takes = "1m", then = ["target.dry = false"] }
kind.plot = { suffers = ["pour", "spray"], props.dry = true }
kind.vessel = { is = "item", props = { handy = 2, small = false } }
kind.hose.props.on = false
kind.gardener = { is = "person", performs = ["pour", "spray"], goals = ["water"], props.child = false }
goal.water.when = "exists(plot each where each.dry)"
area.garden.map = "gb.s.c.pppp.h"
thing.gardener = { kind = "gardener", in = "garden", at = "g" }
thing.bucket = { kind = "vessel", in = "garden", at = "b", props.handy = 1 }
thing.small_can = { kind = "vessel", in = "garden", at = "s", props = { handy = 1.5, small = true } }
thing.can = { kind = "vessel", in = "garden", at = "c" }
thing.hose = { kind = "hose", in = "garden", at = "h" }
thing.plot = { kind = "plot", in = "garden", at = "p" }

[belief.suits_a_child]
about = "vessel"
means = "self.small"

[activity.carry_water]
serves = "water"
with.tool = "vessel"
each.plot = "plot where plot.dry"
when = "not actor.child"
suitability = "tool.handy"
steps = ["achieve actor.has(tool)", "do pour(plot)"]

[activity.help_with_water]
serves = "water"
with.tool = "vessel where tool.suits_a_child"
each.plot = "plot where plot.dry"
when = "actor.child"
suitability = 2
steps = ["achieve actor.has(tool)", "do pour(plot)"]

[activity.hose_down]
serves = "water"
with.hose = "hose where hose.on"
each.plot = "plot where plot.dry"
suitability = 3
steps = ["do spray(plot)"]
"#;

/// Three sub-goals of falling priority, each with one deed.
const MORNING: &str = r#"
goal.be_washed = { do = "wash(actor)", priority = 3 }
goal.be_dressed = { do = "dress(actor)", priority = 2 }
goal.be_fed = { do = "dine(actor)", priority = 1.5 }
goal.be_aloft = { do = "fly(actor)", priority = 9 }
goal.be_tidy = { do = "tidy(actor)", when = "actor.called", priority = 9 }
"#;

/// A guide who sets off after ten seconds, through two shut doors, and a tourist beside her.
const TOUR: &str = r#"
kind.guide = { is = "person", goals = ["lead"], props.finished = false }
kind.tourist = { is = "person", goals = ["tag_along"] }
kind.statue = {}
goal.lead.trigger = true
goal.tag_along.trigger = true
activity.tour = { serves = "lead", steps = ["wait 10s", "go to statue", "wait 1h"] }
activity.trail = { serves = "tag_along", steps = ["follow guide for 10m"] }
area.museum.map = """
###################
#tg...#.....#....s#
#.....#.....D.....#
#.....D.....#.....#
###################
"""
area.hall = { in = "museum", rect = [1, 1, 5, 3] }
area.gallery = { in = "museum", rect = [7, 1, 5, 3] }
area.vault = { in = "museum", rect = [13, 1, 5, 3] }
thing.door = { kind = "door", in = "museum", at = "D" }
thing.guide = { kind = "guide", in = "museum", at = "g" }
thing.tourist = { kind = "tourist", in = "museum", at = "t" }
thing.statue = { kind = "statue", in = "museum", at = "s" }
"#;

#[track_caller]
fn assert_waters_with(source: Source, first_deed: &str) {
    at_both_levels(source, |story| {
        assert_eq!(story.until("10m").deeds()[0], first_deed);
        assert_eq!(story.times_of("pour").len() + story.times_of("spray").len(), 4);
    });
}

#[test]
fn a_can_beats_a_nearer_bucket() {
    assert_waters_with(scene(GARDEN), "take can");
}

#[test]
fn a_bucket_does_when_there_is_no_can() {
    assert_waters_with(scene(GARDEN).set("thing.can.count=0").set("thing.small_can.count=0"), "take bucket");
}

#[test]
fn a_child_prefers_the_small_can() {
    let by_actor =
        GARDEN.replace("when = \"not actor.child\"\n", "").replace("when = \"actor.child\"", "when = false").replace(
            "\"tool.handy\"",
            "\"tool.handy * (1 + count(vessel it where it == tool and it.small and actor.child))\"",
        );
    assert_waters_with(scene(&by_actor), "take can");
    assert_waters_with(scene(&by_actor).set("thing.gardener.props.child=true"), "take small_can");
    assert_waters_with(scene(GARDEN).set("thing.gardener.props.child=true"), "take small_can");
}

#[test]
fn a_hose_beats_both() {
    assert_waters_with(scene(GARDEN).set("thing.hose.props.on=true"), "spray plot-1");
}

#[test]
fn a_clearly_better_way_is_taken_between_rounds() {
    at_both_levels(scene(GARDEN), |story| {
        story.until("90s").apply("hose.on = true").until("10m");
        assert_eq!(acts(story), ["take", "pour", "pour", "spray", "spray"]);
        assert_eq!(story.endings("carry_water")[0].1, Outcome::Done);
    });
}

#[test]
fn a_slightly_better_way_is_not_worth_changing_to() {
    at_both_levels(scene(GARDEN).set("activity.hose_down.suitability=2.9"), |story| {
        story.until("90s").apply("hose.on = true").until("10m");
        assert_eq!(acts(story), ["take", "pour", "pour", "pour", "pour"]);
    });
}

#[test]
fn news_of_a_clearly_better_way_turns_an_actor_back_before_its_first_step() {
    let better = r#"activity.bow_out = { serves = "chore", when = "bell.rung > 0", suitability = 2, steps = ["do bow(actor)"] }"#;
    at_both_levels(chore(r#"steps = ["do ring(bell)"]"#, better), |story| {
        assert_eq!(acts(story.until("3s").apply("bell.rung = 1").until("10m")), ["bow"]);
    });
}

/// How many of 200 seeds lead to this first deed. Both levels must choose alike.
fn seeds_that_start_with(source: Source, deed: &str) -> usize {
    let world = load(source);
    let first = |seed| LEVELS.map(|level| Story::in_world(&world, seed).detail(level).until("70s").deeds()[0].clone());
    (0..200).map(first).inspect(|[full, atomic]| assert_eq!(full, atomic)).filter(|[it, _]| it == deed).count()
}

#[test]
fn a_wilful_gardener_ignores_suitability_unless_it_rules_a_tool_out() {
    let wilful =
        || scene(&format!("profile.contrary.wilfulness = 1\n{GARDEN}")).set("thing.gardener.profiles=[\"contrary\"]");
    // One of three tools, give or take four standard deviations.
    let buckets = seeds_that_start_with(wilful(), "take bucket");
    assert!((40..=93).contains(&buckets), "{buckets}");
    assert_eq!(seeds_that_start_with(wilful().set("thing.bucket.props.handy=0"), "take bucket"), 0);
}

fn choice(options: &str, advice: &str) -> Source {
    chore(&format!("steps = [\"choose {options}\", \"do bow(actor)\"]\nadvice = {{ {advice} }}"), MORNING)
}

#[test]
fn a_choice_goes_by_advice_and_otherwise_by_priority() {
    for (options, advice, chosen) in [
        ("be_fed, be_washed, be_dressed", "", &["wash", "bow"][..]),
        ("be_fed or be_washed", "be_fed = 4", &["dine", "bow"]),
        ("be_fed, be_washed", "be_fed = \"actor.age + 2\"", &["wash", "bow"]),
        ("be_washed, be_dressed", "be_washed = \"actor.called\"", &["dress", "bow"]),
        ("be_aloft, be_tidy, be_fed", "", &["dine", "bow"]),
        ("be_tidy", "", &["bow"]),
        ("be_washed, be_fed", "be_washed = 0, be_fed = false", &["bow"]),
    ] {
        at_both_levels(choice(options, advice), |story| {
            assert_eq!(acts(story.until("10m")), chosen, "choose {options} with {advice}");
        });
    }
}

#[test]
fn a_choice_with_no_way_fails() {
    at_both_levels(choice("be_aloft, be_tidy", ""), |story| {
        assert_eq!(story.until("30s").endings("work"), [(span("0s"), Outcome::Failed)]);
        assert_eq!(acts(story.until("1h")), NOTHING);
    });
}

#[test]
fn the_wilful_profile_ignores_advice_about_three_times_in_four() {
    let source = choice("be_fed, be_washed", "be_fed = 4").set("thing.ann.profiles=[\"wilful\"]");
    let washes = seeds_that_start_with(source, "wash ann");
    assert!((125..=175).contains(&washes), "{washes}");
}

#[test]
fn a_sub_goal_is_awaited_and_one_that_is_not_active_is_skipped() {
    at_both_levels(chore(r#"steps = ["goal be_fed", "goal be_tidy", "do bow(actor)"]"#, MORNING), |story| {
        assert_eq!(acts(story.until("1h")), ["dine", "bow"]);
        assert_eq!(story.endings("work"), [(span("2m"), Outcome::Done)]);
    });
}

#[test]
fn a_posted_goal_is_not_awaited_and_outlives_the_activity() {
    let source = chore(r#"steps = ["post be_fed", "do bow(actor)"]"#, MORNING).set("goal.chore.priority=5");
    at_both_levels(source, |story| {
        assert_eq!(acts(story.until("1h")), ["bow", "dine"]);
        assert_eq!(story.endings("work"), [(span("1m"), Outcome::Done)]);
    });
}

#[test]
fn an_activity_finishes_its_round_before_a_more_urgent_goal_that_it_posts() {
    at_both_levels(chore(r#"steps = ["post be_fed", "do bow(actor)"]"#, MORNING), |story| {
        assert_eq!(acts(story.until("1h")), ["bow", "dine"]);
    });
}

#[test]
fn a_still_more_urgent_goal_interrupts_an_activity_that_has_posted_one() {
    at_both_levels(chore(r#"steps = ["post be_fed", "wait 1h"]"#, MORNING), |story| {
        assert_eq!(story.until("5m").apply("post be_washed to ann").until("7m").times_of("wash"), [span("6m")]);
    });
}

#[test]
fn a_step_drops_a_goal_before_its_turn_comes() {
    let source = chore(r#"steps = ["post be_fed", "post be_washed", "do bow(actor)", "drop be_washed"]"#, MORNING);
    at_both_levels(source.set("goal.chore.priority=5"), |story| assert_eq!(acts(story.until("1h")), ["bow", "dine"]));
}

#[test]
fn an_if_takes_one_branch() {
    for (step, taken) in [
        ("if actor.calm then do wash(actor)", &["wash"][..]),
        ("if actor.called then do wash(actor)", &[]),
        ("if actor.calm then do wash(actor) else do dress(actor)", &["wash"]),
        ("if actor.called then do wash(actor) else do dress(actor)", &["dress"]),
        ("if actor.called then do wash(actor) else if actor.calm then goal be_fed else do dress(actor)", &["dine"]),
        ("if actor.calm then if actor.called then do wash(actor) else do dress(actor)", &["dress"]),
        ("if actor.calm then wait 1m else do dress(actor)", &[]),
        ("if actor.calm then choose be_fed or be_aloft else do dress(actor)", &["dine"]),
        ("if actor.called then do fly(actor)", &[]),
        ("if actor.age > 0.5 then do wash(actor)", &["wash"]),
        ("if chance(0) then do wash(actor) else do dress(actor)", &["dress"]),
        ("if chance(1) then do wash(actor) else do dress(actor)", &["wash"]),
    ] {
        for (last, after) in [("", &[][..]), (", \"do tidy(actor)\"", &["tidy"])] {
            at_both_levels(chore(&format!("steps = [\"do bow(actor)\", \"{step}\"{last}]"), MORNING), |story| {
                assert_eq!(acts(story.until("1h")), [&["bow"], taken, after].concat(), "{step}");
                assert_eq!(story.endings("work")[0].1, Outcome::Done, "{step}");
            });
        }
    }
}

#[test]
fn a_chance_is_drawn_anew_in_each_round_and_alike_at_both_levels() {
    let rules = r#"
        thing.ann.goals = ["live"]
        goal.live = {}
        activity.toss = { serves = "live", repeat = true, steps = ["if chance(0.25) then do wash(actor) else do bow(actor)"] }
    "#;
    let mut histories = Vec::new();
    at_both_levels(yard(rules), |story| histories.push(story.until("400m1s").times_of("wash")));
    assert_eq!(histories[0], histories[1]);
    assert!((65..=135).contains(&histories[0].len()), "{}", histories[0].len());
}

#[test]
fn going_to_a_thing_stops_beside_it_and_going_onto_it_does_not() {
    for (step, takes) in [("go bell", "9s"), ("go to bell", "9s"), ("go onto bell", "10s"), ("go to yard", "0s")] {
        at_both_levels(chore(&format!("steps = [\"{step}\", \"do bow(actor)\"]"), ""), |story| {
            assert_eq!(story.until("1h").times_of("bow"), [span(takes) + span("1m")], "{step}");
        });
    }
}

#[test]
fn going_to_or_following_nothing_fails() {
    for step in ["go to actor.friend", "follow actor.friend for 1m"] {
        let keys = format!("steps = [\"wait 1s\", \"{step}\", \"do bow(actor)\"]");
        at_both_levels(chore(&keys, "kind.maid.props.friend.ref = \"maid\""), |story| {
            assert_eq!(acts(story.until("1h")), NOTHING, "{step}");
            assert_eq!(story.endings("work")[0], (span("1s"), Outcome::Failed), "{step}");
        });
    }
}

#[test]
fn the_time_for_following_runs_from_catching_up() {
    at_both_levels(chore(r#"steps = ["follow bell for 1m"]"#, ""), |story| {
        assert_eq!(story.until("1h").endings("work"), [(span("69s"), Outcome::Done)]);
    });
}

#[test]
fn following_until_something_fails_when_the_time_runs_out() {
    let source = || chore(r#"steps = ["follow bell until actor.called for 1m"]"#, "");
    at_both_levels(source(), |story| assert_eq!(story.until("2m").endings("work"), [(span("69s"), Outcome::Failed)]));
    at_both_levels(source(), |story| {
        story.until("30s").apply("ann.called = true");
        assert_eq!(story.until("2m").endings("work"), [(span("30s"), Outcome::Done)]);
    });
}

#[test]
fn following_ends_on_the_way_if_what_it_is_for_comes_first() {
    at_both_levels(chore(r#"steps = ["follow bell until actor.called for 1m"]"#, ""), |story| {
        story.until("3s").apply("ann.called = true");
        assert_eq!(story.until("2m").endings("work"), [(span("3s"), Outcome::Done)]);
    });
}

#[test]
fn a_follower_keeps_up_through_doors_and_rooms() {
    at_both_levels(scene(TOUR), |story| {
        assert_eq!([story.until("1m").holder("guide"), story.holder("tourist")], ["vault", "vault"]);
        assert_eq!(story.until("1h").endings("trail"), [(span("10m"), Outcome::Done)]);
    });
}

#[test]
fn a_follower_opens_a_door_that_was_shut_in_its_face() {
    at_both_levels(scene(TOUR), |story| {
        assert_eq!(story.until("5s").apply("move guide to vault").until("2m").holder("tourist"), "vault");
        assert_eq!(story.deeds_of("tourist"), ["open door-2", "open door-1"]);
    });
}

#[test]
fn following_fails_when_the_leader_is_removed() {
    for time in ["5s", "13s", "5m"] {
        at_both_levels(scene(TOUR), |story| {
            story.until(time).apply("remove guide").advance(span("20s"));
            let outcomes: Vec<_> = story.endings("trail").into_iter().map(|(_, outcome)| outcome).collect();
            assert_eq!(outcomes, [Outcome::Failed], "removed at {time}");
            story.until("1d").save_and_resume();
        });
    }
}

#[test]
fn two_who_follow_each_other_come_to_rest() {
    let source = scene(TOUR).set("activity.tour.steps=[\"follow onto tourist for 10m\"]");
    at_both_levels(source.set("activity.trail.steps=[\"follow onto guide for 10m\"]"), |story| {
        assert_eq!(story.until("1h").unfinished(), []);
    });
}

#[test]
fn every_wait_ends() {
    for (step, call, ends, outcome) in [
        ("wait 10m or until actor.called", false, "10m", Outcome::Done),
        ("wait 10m or until actor.called", true, "3m", Outcome::Done),
        ("wait until actor.called for 10m", false, "10m", Outcome::Failed),
        ("wait until actor.called for 10m", true, "3m", Outcome::Done),
        ("wait 10m or until actor.age >= 7", false, "7m", Outcome::Done),
        ("wait 1h or until actor.called or clock.hour >= 0.125", false, "7m30s", Outcome::Done),
        ("wait 10m", true, "10m", Outcome::Done),
    ] {
        at_both_levels(chore(&format!("steps = [\"{step}\"]"), ""), |story| {
            story.until("3m").apply(&format!("ann.called = {call}"));
            assert_eq!(story.until("10m30s").endings("work"), [(span(ends), outcome)], "{step}");
        });
    }
}

#[test]
fn a_range_is_drawn_within_its_bounds_and_alike_at_both_levels() {
    let rules = r#"
        thing.ann.goals = ["live"]
        goal.live = {}
        activity.potter = { serves = "live", repeat = true, steps = ["wait 1m-2m", "do bow(actor)"] }
    "#;
    let mut histories = Vec::new();
    at_both_levels(yard(rules).set("interaction.bow.takes=\"1m-2m\""), |story| {
        histories.push(story.until("5h").times_of("bow"))
    });
    assert_eq!(histories[0], histories[1]);
    let rounds: Vec<_> = histories[0].windows(2).map(|pair| pair[1] - pair[0]).collect();
    let (least, most) = (rounds.iter().min().unwrap(), rounds.iter().max().unwrap());
    assert!((span("2m")..span("2m30s")).contains(least) && (span("3m30s")..=span("4m")).contains(most), "{rounds:?}");
}

#[test]
fn an_activity_fails_at_the_instant_that_what_it_maintains_is_lost() {
    for step in ["wait 1h", "do ring(bell)", "goal be_fed", "follow bell for 1h"] {
        let source = |condition| chore(&format!("maintain = \"{condition}\"\nsteps = [\"{step}\"]"), MORNING);
        for (condition, change) in [
            ("actor.calm", "ann.calm = false"),
            ("bell.sound", "bell.sound = false"),
            ("actor.age < 0.5", "bell.rung = 1"),
        ] {
            at_both_levels(source(condition), |story| {
                story.until("30s").apply(change).until("1h");
                assert_eq!(story.endings("work"), [(span("30s"), Outcome::Failed)], "{condition} in {step}");
                assert_eq!(acts(story), NOTHING, "{condition} in {step}");
            });
        }
    }
}

#[test]
fn an_activity_is_not_on_offer_until_what_it_maintains_holds() {
    at_both_levels(chore("maintain = \"actor.age >= 7\"\nsteps = [\"do bow(actor)\"]", ""), |story| {
        assert_eq!(story.until("1h").beginnings("work"), [span("7m")]);
    });
}

#[test]
fn an_activity_that_breaks_its_own_condition_goes_no_further() {
    let keys = "maintain = \"bell.rung == 0\"\nsteps = [\"do ring(bell)\", \"do bow(actor)\"]";
    at_both_levels(chore(keys, ""), |story| {
        assert_eq!(acts(story.until("1h")), ["ring"]);
        assert_eq!(story.endings("work"), [(span("69s"), Outcome::Failed)]);
    });
}

#[test]
fn a_failure_tries_another_binding_and_then_another_activity() {
    let rules = r#"
        thing.gong = { kind = "bell", in = "yard", at = [3, 0] }
        activity.give_up = { serves = "chore", suitability = 0.5, steps = ["do bow(actor)"] }
    "#;
    let keys = "with.any_bell = \"bell\"\nsteps = [\"do ring(any_bell)\", \"wait until actor.called for 10s\"]";
    at_both_levels(chore(keys, rules).set("interaction.ring.takes=\"5s\""), |story| {
        assert_eq!(story.until("1h").deeds(), ["ring gong", "ring bell", "bow ann"]);
    });
}

#[test]
fn slow_failures_also_come_to_the_other_activity() {
    let rules = r#"
        thing.gong = { kind = "bell", in = "yard", at = [3, 0] }
        activity.give_up = { serves = "chore", suitability = 0.5, steps = ["do bow(actor)"] }
    "#;
    let keys = "with.any_bell = \"bell\"\nsteps = [\"do ring(any_bell)\", \"wait until actor.called for 3h\"]";
    at_both_levels(chore(keys, rules), |story| {
        assert_eq!(story.until("2d").deeds(), ["ring gong", "ring bell", "bow ann"]);
    });
    at_both_levels(chore(&format!("{keys}\nfinally = [\"wait 10m\"]"), rules), |story| {
        assert_eq!(story.until("2d").deeds(), ["ring gong", "ring bell", "bow ann"]);
    });
}

#[test]
fn a_sub_goal_tries_its_other_way_before_the_activity_above_fails() {
    let rules = r#"
        goal.be_heard = {}
        activity.hope = { serves = "be_heard", suitability = 2, steps = ["wait until actor.called for 10s"] }
        activity.clang = { serves = "be_heard", steps = ["do ring(bell)"] }
    "#;
    at_both_levels(chore(r#"steps = ["goal be_heard", "do bow(actor)"]"#, rules), |story| {
        assert_eq!(brackets(story.until("1h")), ["+work", "+hope", "-hope", "+clang", "-clang", "-work"]);
        assert_eq!(story.endings("work"), [(span("2m19s"), Outcome::Done)]);
    });
}

/// A novice and a master each throw until a hundred pots are made.
const POTTERY: &str = r#"
goods = { pots = {}, shards = {} }
kind.wheel.suffers = ["throw"]
kind.potter = { performs = ["throw"], goals = ["stock_up"], props.skill = 0.5 }
goal.stock_up.when = "actor.pots < 100"
activity.pot = { serves = "stock_up", repeat = true, steps = ["do throw(wheel)"] }
area.pottery.map = "p.w.p"
thing.wheel = { kind = "wheel", in = "pottery", at = "w" }
thing.novice = { kind = "potter", in = "pottery", at = [0, 0] }
thing.master = { kind = "potter", in = "pottery", at = [4, 0], props.skill = 1 }

[interaction.throw]
takes = "1m-2m"
fumble = "1 - actor.skill"
then = ["make 1 pots in actor"]
on_fumble = ["make 1 shards in actor"]
"#;

#[test]
fn attempts_are_fumbled_by_skill_and_alike_at_every_level() {
    let mut histories = Vec::new();
    let mut note = |story: &mut Story| {
        story.until("12h");
        assert_eq!([story.holds("novice", "pots"), story.holds("master", "pots")], [100, 100]);
        assert_eq!(story.holds("master", "shards"), 0);
        // 100 are expected, with a standard deviation of 14.
        assert!((50..=150).contains(&story.holds("novice", "shards")));
        assert_eq!(story.failed().count() as u64, story.holds("novice", "shards"));
        histories.push(story.failed().map(|attempt| attempt.at).collect::<Vec<_>>());
    };
    at_both_levels(scene(POTTERY), &mut note);
    note(
        Story::of(scene(POTTERY)).script(&crate::story::flicker("pottery", "7m", "12h")).until("1h").save_and_resume(),
    );
    assert!(histories.iter().all(|history| *history == histories[0]));
}

#[test]
fn fumbling_that_takes_no_time_does_not_stop_the_clock() {
    for skill in ["0", "0.000000001"] {
        let source = scene(POTTERY).set("interaction.throw.takes=\"0s\"").set("thing.master.count=0");
        at_both_levels(source.set(&format!("thing.novice.props.skill={skill}")), |story| {
            assert_eq!(story.until("1h").holds("novice", "pots"), 0);
            assert!((1..10_000).contains(&story.failed().count()), "{}", story.failed().count());
        });
    }
}

#[test]
fn a_wrong_step_is_pointed_at() {
    for (keys, text, said) in [
        (r#"steps = ["folow bell for 1m"]"#, "folow", "`follow`"),
        (r#"steps = ["follow bell"]"#, "", "every wait has an end"),
        (r#"steps = ["wait until actor.calm"]"#, "", "every wait has an end"),
        (r#"steps = ["wait 1h or actor.calm"]"#, "actor", "`until`"),
        (r#"steps = ["wait soon or until actor.calm"]"#, "soon", "soon"),
        (r#"steps = ["go to actor.age"]"#, "actor.age", "a number"),
        (r#"steps = ["if actor.calm do bow(actor)"]"#, "do", "`then`"),
        (r#"steps = ["if actor.age then look"]"#, "actor.age", "a number"),
        (r#"steps = ["if chance(actor.calm) then look"]"#, "actor.calm", "a number"),
        (r#"steps = ["if failed then look"]"#, "if failed then look", "only `finally`"),
        (r#"steps = ["choose be_fed, be_wased"]"#, "be_wased", "`be_washed`"),
        (r#"steps = ["post be_fde"]"#, "be_fde", "`be_fed`"),
        (r#"steps = ["drop be_fde"]"#, "be_fde", "`be_fed`"),
        (r#"steps = ["meet"]"#, "meet", "`cast`"),
        ("steps = [\"look\"]\nfinally = [\"goal be_fed\"]", "goal be_fed", "`post`"),
        ("steps = [\"look\"]\nmaintain = \"actor.age\"", "actor.age", "a number"),
        ("steps = [\"choose be_fed\"]\nadvice.be_washed = 1", "be_washed", "`choose`"),
        ("steps = [\"choose be_fed\"]\nadvice.be_fed = \"bell\"", "bell", "a thing"),
        (r#"steps = ["if cuont(bell) > 1 then look"]"#, "cuont", "`count`"),
        (r#"steps = ["if exists(belll) then look"]"#, "belll", "`bell`"),
        (r#"steps = ["if exists(bell where bell.sound) then look"]"#, "bell", "count(lamp each where"),
        (r#"steps = ["if actor.is(mad) then look"]"#, "mad", "`maid`"),
    ] {
        let found = mistakes(chore(keys, MORNING).load());
        assert_eq!(found.len(), 1, "{keys}: {found:#?}");
        let words = format!("{} {}", found[0].message(), found[0].suggestion().unwrap_or(""));
        assert!(found[0].text().trim_matches('"') == text && words.contains(said), "{keys}: {}", found[0]);
    }
}
