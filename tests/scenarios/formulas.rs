//! Functions, the calendar, effects that depend on something, and durations that are worked out.

use genius_loci::Source;

use crate::story::*;

const YARD: &str = r#"
goods.fish = {}
calendar = { seasons = ["wet", "dry"], days = [3, 5], first_day = 2, first_year = 40 }
kind.tank = { suffers = ["tend"], props = { level = { start = 0, per_hour = 1 }, size = 1, mark = 0 } }
kind.keeper = { is = "person", performs = ["tend"], goals = ["work"] }
area.yard = {}
thing.small = { kind = "tank", in = "yard", props.level = 10 }
thing.large = { kind = "tank", in = "yard", props.size = 4 }
thing.keeper = { kind = "keeper", in = "yard" }
"#;

fn yard(interaction: &str, goal: &str) -> Source {
    scene(&format!("{YARD}interaction.tend = {{ {interaction} }}\ngoal.work = {{ {goal} }}"))
}

#[test]
fn the_manuals_farmer_reaps_in_autumn() {
    at_both_levels(example(include_str!("../../docs/formulas.md")), |story| {
        let decisions = story.until("1h").summary().decisions;
        assert_eq!(story.until("19d23h").save_and_resume().summary().decisions, decisions);
        assert_eq!(story.until("25d").times_of("reap"), [span("20d3h")]);
        assert_eq!((story.holds("hob", "grain"), story.number("croft", "crop")), (58, 19.0));
        assert_eq!(story.thing("baron").ties["owed"]["hob"].to_string(), "2");
    });
}

#[test]
fn functions_give_what_arithmetic_says() {
    let mut story = Story::of(yard("", "when = false"));
    for (formula, value) in [
        ("7 % 3", 1.0),
        ("-large.size % 7", 3.0),
        ("large.size % -3", -2.0),
        ("(large.size * 0.075) % 0.1", 0.0),
        ("floor(large.size * 0.7)", 2.0),
        ("floor(-large.size * 0.7)", -3.0),
        ("floor(0.29 * 100)", 29.0),
        ("ceil(large.size * 0.7) * 10 + ceil(-large.size * 0.7)", 28.0),
        ("ceil(0.07 * 100) + ceil(large.size)", 11.0),
        ("round(large.size * 0.6) * 10 + round(large.size * 0.625)", 23.0),
        ("abs(small.size - large.size)", 3.0),
        ("clamp(large.size, 1, 3) + clamp(small.size, 2, 3)", 5.0),
        ("1 + (if large.size > 9 then 1 else if large.size > 3 then 2 else 3)", 3.0),
        ("sum(tank it, it.size * 2)", 10.0),
        ("sum(tank it where it.size > 9, it.size)", 0.0),
        ("best(tank it, it.size).size - best(tank it, -it.size).size", 3.0),
        ("(if small.size > 0 then large else small).size", 4.0),
        ("clock.year * 100 + clock.day_of_year * 10 + clock.day_of_season", 4022.0),
    ] {
        assert_eq!(story.apply(&format!("small.mark = {formula}")).number("small", "mark"), value, "{formula}");
    }
}

#[test]
fn a_condition_on_them_comes_true_at_its_very_instant() {
    for (when, times) in [
        ("large.level % 20 >= 19", &["19h", "39h"][..]),
        ("large.level % 20 == 0", &["0s", "20h", "40h"]),
        ("floor(large.level / 15) == 2", &["30h"]),
        ("ceil(3 - large.level / 15) == 1", &["30h"]),
        ("round(large.level / 10) == 2", &["15h"]),
        ("abs(large.level - 30) <= 2", &["28h"]),
        ("clamp(large.level, 5, 25) >= 25", &["25h"]),
        ("sum(tank it, it.level) >= 30", &["10h"]),
        ("best(tank it, it.level * it.size).size == 4 and large.level >= 4", &["4h"]),
        ("(if large.level < 6 then 0 else large.level) >= 3", &["6h"]),
    ] {
        at_both_levels(yard("", &format!("when = \"{when}\", do = \"tend(small)\"")), |story| {
            assert_eq!(story.until("45h").times_of("tend"), Vec::from_iter(times.iter().map(|it| span(it))), "{when}");
            assert!(story.summary().decisions < 30, "{when}");
        });
    }
}

#[test]
fn seasons_and_years_come_round() {
    for (when, days) in
        [("clock.season == 'dry'", [2, 10, 18]), ("clock.year % 1 == 0 and clock.day_of_year == 1", [7, 15, 23])]
    {
        let mut story = Story::of(yard("", &format!("when = \"{when}\", do = \"tend(small)\"")));
        assert_eq!(story.until("24d").times_of("tend"), days.map(|day| span(&format!("{day}d"))));
    }
}

#[test]
fn effects_follow_their_conditions_and_their_sets() {
    let then = r#"then = [
        "if target.size > 1 then actor.hunger = 0 else { target.mark = 1; make 2 fish in target }",
        "for each tank it do it.size += target.size",
        "for each tank it where it != target do for each tank other do it.mark += other.size",
    ]"#;
    at_both_levels(yard(&then.replace('\n', " "), "do = \"tend(small)\""), |story| {
        story.until("1m");
        let read = [("small", "mark"), ("small", "size"), ("large", "size"), ("large", "mark")];
        assert_eq!(
            (read.map(|(it, prop)| story.number(it, prop)), story.holds("small", "fish")),
            ([1.0, 2.0, 5.0, 5.0], 2)
        );
    });
}

#[test]
fn chance_falls_as_stated_and_alike_at_both_levels() {
    let then = r#"takes = "1m", then = ["if chance(0.25) then make 1 fish in actor else target.mark += 1", "if chance(0.5) then use 9999 fish from actor"]"#;
    let mut catches = Vec::new();
    let world = yard(then, "").set(r#"activity.angle={ serves = "work", repeat = true, steps = ["do tend(small)"] }"#);
    at_both_levels(world, |story| {
        let fish = story.until("10h").save_and_resume().until("2000m1s").holds("keeper", "fish");
        assert_eq!((fish as f64 + story.number("small", "mark"), story.failures().len()), (2000.0, 0));
        catches.push(fish);
    });
    assert!(catches[0] == catches[1] && (440..560).contains(&catches[0]), "{catches:?}");
}

#[test]
fn an_actor_tries_its_luck_until_it_has_what_it_wants() {
    let then = r#"takes = "10m", then = ["if chance(0.05) then make 1 fish in actor"]"#;
    at_both_levels(yard(then, "want = \"actor.fish >= 5\""), |story| {
        assert_eq!((story.until("3d").holds("keeper", "fish"), story.stalled().len()), (5, 0));
        let tries = story.times_of("tend");
        assert_eq!(*tries.last().unwrap(), span("10m") * tries.len() as u32, "it never paused");
    });
}

#[test]
fn a_duration_is_worked_out_from_the_truth() {
    for (takes, least, most) in [
        ("10m + 5m * target.size", "30m", "30m"),
        ("if target.size > 1 then 1h30m else 1s", "90m", "90m"),
        ("40m-80m / target.size", "10m", "20m"),
    ] {
        at_both_levels(yard(&format!("takes = \"{takes}\""), "do = \"tend(large)\""), |story| {
            let times = story.until("5m").save_and_resume().until("1d").times_of("tend");
            assert!(times.len() == 1 && (span(least)..=span(most)).contains(&times[0]), "{takes}: {times:?}");
        });
    }
    let hidden = yard("takes = \"1h * target.size\"", "do = \"tend(large)\"")
        .set("kind.tank.props.size={ start = 1, hidden = true }");
    assert_eq!(Story::of(hidden).until("1d").times_of("tend"), [span("4h")]);
    let mut story = Story::of(yard("takes = \"1h * (1 - target.size)\"", "do = \"tend(large)\""));
    assert_eq!((story.until("1d").deeds().len(), story.stalled().len()), (0, 1));
}

#[test]
fn mistakes_are_named() {
    for (interaction, message) in [
        (r#"when = "clock.season == 'dri'""#, "`dry`"),
        (r#"when = "clock.month == 1""#, "`day_of_year`"),
        (r#"when = "flor(1) > 0""#, "`floor`"),
        (r#"when = "sum(tank it) > 0""#, "each.price"),
        (r#"when = "(if true then 1) > 0""#, "both cases"),
        (r#"when = "(if true then 1 else 'a') > 0""#, "a number is needed"),
        (r#"takes = "target.size""#, "* 1m"),
        (r#"takes = "target.size * 2parsecs""#, "parsecs"),
        (r#"then = ["for each tank it it.size = 1"]"#, "where"),
        (r#"then = ["{ target.size = 1"]"#, "`;` or `}`"),
    ] {
        let found = mistakes(yard(interaction, "").load());
        assert!(found[0].to_string().contains(message), "{}", found[0]);
    }
    let found = mistakes(scene("goal.g.when = \"clock.year > 1\"\narea.a = {}").load());
    assert!(found[0].to_string().contains("[calendar]"), "{}", found[0]);
    for (setting, message) in
        [("days=[1, 2, 3]", "2 seasons, and 3 lengths"), ("seasons=['a', 'a']", "already"), ("first_day=9", "8")]
    {
        let found = mistakes(yard("", "").set(&format!("calendar.{setting}")).load());
        assert!(found[0].to_string().contains(message), "{}", found[0]);
    }
}

#[test]
fn the_new_words_still_serve_as_names() {
    let source = scene(
        r#"
kind.post.props = { sum = 1, floor = 2, best = 3, season = 4 }
effect.spawn = { with = ["for"], then = ["for.sum += 1"] }
area.yard = {}
thing = { if = { kind = "post", in = "yard" }, clock = { kind = "post", in = "yard" } }"#,
    );
    let mut story = Story::of(source);
    assert_eq!(story.apply("if.sum = if.floor * clock.season + if.best").apply("spawn(if)").number("if", "sum"), 12.0);
}
