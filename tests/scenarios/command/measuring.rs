//! `loci bench` and `--profile`. Times are compared only where the work is thousands of times apart.

use serde_json::{Value, json};

use super::Desk;

/// Two clerks have a settlement each. One only tallies. The other compares every pebble with every other:
/// for the goal `worry`, which never becomes active, and at each step of the activity `sort_pebbles`.
const QUARRY: &str = r#"
[world]
format = 1

[kind.pebble]
props.weight = { between = [0.0, 1.0] }

[kind.clerk]
performs = ["tally", "sort"]
suffers = ["tally", "sort"]
props.tallied = 0

[interaction.tally]
takes = "1h"
then = ["actor.tallied += 1"]

[interaction.sort]
takes = "1h"
then = ["actor.tallied += 1 + count(pebble a where exists(pebble b where b.weight > a.weight + 1))"]

[goal.keep_books]

[goal.keep_order]
during = "08:00-16:00"
priority = 2

[goal.worry]
when = "exists(pebble a where exists(pebble b where b.weight > a.weight + actor.tallied + 1))"
priority = 3

[activity.write_up]
serves = "keep_books"
steps = ["do tally(actor)"]

[activity.sort_pebbles]
serves = "keep_order"
steps = ["do sort(actor)"]

[activity.fret]
serves = "worry"
steps = ["wait 1m"]

[area.office]

[area.quarry]

[thing]
idler = { kind = "clerk", in = "office", goals = ["keep_books"] }
pedant = { kind = "clerk", in = "quarry", goals = ["keep_order", "worry"] }
pebble = { kind = "pebble", in = "quarry", count = 400 }
"#;

fn quarry() -> Desk {
    let desk = Desk::new();
    desk.write("quarry.toml", QUARRY);
    desk
}

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| &row[key]).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_profile_puts_the_slow_goal_activity_and_settlement_first() {
    let desk = quarry();
    let profile = &desk.json("run quarry.toml --profile")["profile"];
    for (list, slow, quick) in [
        ("goals", "worry", "keep_books"),
        ("activities", "sort_pebbles", "write_up"),
        ("settlements", "quarry", "office"),
    ] {
        let names = column(&profile[list], "name");
        assert!(names[0] == slow && names.contains(&&json!(quick)), "{profile}");
        let times: Vec<f64> = column(&profile[list], "time_s").into_iter().map(number).collect();
        assert!(times.iter().rev().is_sorted() && times.iter().sum::<f64>() <= number(&profile["work_s"]) + 1e-6);
    }
    let report = desk.says("run quarry.toml --profile");
    let words = |line: &str| line.split_whitespace().map(String::from).collect::<Vec<_>>();
    let mut lines = report.lines().map(words).skip_while(|line| *line != ["goal", "share", "time", "count", "each"]);
    assert_eq!(lines.nth(1).unwrap()[0], "worry", "{report}");
}

#[test]
fn a_profile_changes_nothing_and_counts_alike_on_any_threads_and_from_a_resume_on() {
    let desk = Desk::new();
    let line = "run valley --set area.village.count=2 --for 3h --observe village-1/pub";
    let plain = desk.json(line);
    assert!(plain.get("profile").is_none());
    let counts = |line: &str| {
        let summary = desk.json(&format!("{line} --profile"));
        let rules = ["goals", "activities"].iter().flat_map(|list| summary["profile"][list].as_array().unwrap());
        let mut counts: Vec<_> =
            rules.map(|cost| (cost["name"].to_string(), cost["count"].as_u64().unwrap())).collect();
        counts.sort();
        assert_eq!(summary["hash"], plain["hash"], "{line}");
        counts
    };
    let whole = counts(&format!("{line} --threads 1"));
    assert_eq!(whole, counts(&format!("{line} --threads 3")));

    desk.says(&format!("{} --save early.loci --profile", line.replace("3h", "170m")));
    let total = |counts: &[(String, u64)]| counts.iter().map(|(_, count)| count).sum::<u64>();
    assert!((1..total(&whole) / 2).contains(&total(&counts("resume early.loci --for 10m"))));
}

#[test]
fn a_profile_that_a_patch_has_ended_is_missed_aloud() {
    let desk = Desk::new();
    desk.write("script", "1h patch nailery.toml");
    let output = desk.call("run nailery.toml --script script --profile");
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("no profile"), "{output:?}");
}

#[test]
fn a_bench_measures_the_run_that_was_asked_for() {
    let desk = Desk::new();
    let flags = "--set area.village.count=2 --for 10m --seed 7 --observe village-1/pub";
    let (bench, run) =
        (desk.json(&format!("bench {flags} --threads 3 --step 7s")), desk.json(&format!("run valley {flags}")));
    for key in ["hash", "seed", "time_ms", "actors", "decisions"] {
        assert_eq!(bench[key], run[key], "{key}");
    }
    let done: u64 =
        run["activities"].as_object().unwrap().values().map(|counts| counts["done"].as_u64().unwrap()).sum();
    assert_eq!(bench["activities"], done);

    assert_eq!(column(&bench["throughput"], "threads"), [1, 2, 3]);
    let (alone, on_three) = (&bench["throughput"][0], &bench["throughput"][2]);
    for (key, times_run_s) in [
        ("gain", number(&alone["run_s"])),
        ("world_s_per_s", 600.0),
        ("decisions_per_s", number(&run["decisions"])),
        ("activities_per_s", done as f64),
    ] {
        assert!((number(&on_three[key]) * number(&on_three["run_s"]) - times_run_s).abs() < 1e-6, "{key} in {bench}");
    }
    let actor_days = 52.0 * 10.0 / (24.0 * 60.0);
    assert!((number(&alone["actor_day_us"]) * actor_days / 1e6 - number(&alone["run_s"])).abs() < 1e-6, "{bench}");

    assert_eq!([&bench["frames"]["count"], &bench["frames"]["step_ms"]], [600_u64.div_ceil(7), 7000]);
    assert!(["p50", "p99", "max"].map(|key| number(&bench["frames"]["step_us"][key])).is_sorted());
    if cfg!(target_os = "linux") {
        let peak = bench["memory"]["peak_bytes"].as_u64().unwrap();
        assert!(peak > 1_000_000 && bench["memory"]["bytes_per_actor"] == peak / 52, "{bench}");
    }
}

#[test]
fn the_estimated_gain_is_bounded_by_the_settlements_that_there_are() {
    let desk = Desk::new();
    let gains = |line: &str| {
        let bench = desk.json(line);
        assert_eq!(column(&bench["estimates"], "cores"), [8, 16, 64]);
        assert!(number(&bench["shards"]["critical_path_s"]) <= number(&bench["shards"]["work_s"]), "{bench}");
        column(&bench["estimates"], "estimated_gain").into_iter().map(number).collect::<Vec<_>>()
    };
    assert_eq!(gains("bench stable.toml --for 1h --step 1m --threads 1"), [1.0; 3]);
    let of_three = gains("bench needs --set area.village.count=3 --for 10m --step 1m --threads 1");
    assert!(of_three.iter().all(|&gain| gain > 1.0 && gain <= 3.0), "{of_three:?}");
}

#[test]
fn a_bench_speaks_plainly_of_any_world_and_refuses_nonsense() {
    let desk = Desk::new();
    let report = desk.says("bench stable.toml --for 1h --step 1m");
    for mention in ["decisions/s", "99th percentile", "critical path", "an estimate", "not a measurement"] {
        assert!(report.contains(mention), "no `{mention}` in: {report}");
    }
    desk.write("empty.toml", "[world]\nformat = 1\n[area.void]");
    assert!(!desk.says("bench empty.toml --for 1s").contains("NaN"));
    assert_eq!(desk.json("bench empty.toml --for 1s")["throughput"][0]["actor_day_us"], json!(null));
    for flags in ["--for 0s", "--step 0s", "--threads 0"] {
        desk.refuses(&format!("bench {flags}"), 2, flags.split(' ').next().unwrap());
    }
    desk.refuses("bench vally", 1, "`valley`");
    desk.refuses("bench stable.toml --observe stals", 1, "`stalls`");
}
