//! The `loci` command: its exit statuses, its JSON and its files.

mod batch_folders;
mod batches;
mod comparing;
#[cfg(target_os = "linux")]
mod limits;
mod measuring;
#[cfg(target_os = "linux")]
mod memory;
mod outputs;
mod recalling;
mod showing;
#[cfg(unix)]
mod stopping;

use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::story::{NAILERY, STABLE};

/// A folder to run the command in, with `stable.toml` and `nailery.toml` in it.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("stable.toml", STABLE);
        desk.write("nailery.toml", NAILERY);
        desk
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn events(&self, name: &str) -> Vec<Value> {
        String::from_utf8(self.read(name)).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn call(&self, line: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_loci")).args(line.split_whitespace()).current_dir(&self.0).output().unwrap()
    }

    #[track_caller]
    pub fn says(&self, line: &str) -> String {
        let output = self.call(line);
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()), "{line}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.says(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, status: i32, mentions: &str) {
        let output = self.call(line);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{line}: {complaint}");
        assert!(complaint.contains(mentions), "{line}: no `{mentions}` in: {complaint}");
    }
}

#[test]
fn the_summary_has_the_promised_fields() {
    let desk = Desk::new();
    let summary = desk.json("run stable.toml --for 2h --seed 5 --threads 3");
    assert_eq!(["time_ms", "seed", "threads", "actors"].map(|key| &summary[key]), [7_200_000, 5, 3, 1]);
    let feeding = &summary["activities"]["feed_horses"];
    assert_eq!(["done", "failed", "interrupted", "rounds"].map(|key| &feeding[key]), [1, 0, 0, 7]);
    assert_eq!(summary["goods"], json!({ "oats": { "start": 20, "made": 0, "used": 7, "held": 13 } }));
    assert_eq!(summary["stalled"], json!([]));
    assert!(u64::from_str_radix(summary["hash"].as_str().unwrap(), 16).is_ok());
    assert!(summary["decisions"].as_u64().unwrap() > 0);
    assert!(summary["load_s"].is_f64() && summary["run_s"].is_f64() && summary.get("step_us").is_none());
    let stepped = desk.json("run stable.toml --for 2h --seed 5 --step 977ms");
    assert_eq!(stepped["hash"], summary["hash"]);
    assert!(["p50", "p99", "max"].map(|key| stepped["step_us"][key].as_f64().unwrap()).is_sorted());
}

#[test]
fn a_run_lasts_a_day_from_seed_one_unless_told_otherwise() {
    let summary = Desk::new().json("run nailery.toml");
    assert_eq!([&summary["time_ms"], &summary["seed"]], [86_400_000, 1]);
}

#[test]
fn the_report_counts_emitted_events() {
    let desk = Desk::new();
    desk.write("script", "1m do emit alarm\n2m do emit alarm");
    let report = desk.says("run stable.toml --for 1h --script script");
    assert!(report.contains("event  emitted\nalarm        2\n"), "{report}");
}

#[test]
fn a_stall_is_reported_and_is_no_failure() {
    let (desk, line) = (Desk::new(), "run stable.toml --for 3d --set thing.oat_bin.goods.oats=0");
    let stall = &desk.json(line)["stalled"][0];
    assert_eq!([&stall["actor"], &stall["goal"]], ["gwen", "morning_feed"]);
    let why = stall["why"].as_str().unwrap();
    assert!(why.contains("oats") && desk.says(line).contains(why), "{why}");
}

#[test]
fn the_event_log_has_the_promised_fields() {
    let desk = Desk::new();
    desk.says("run stable.toml --for 2h --observe stalls --events log");
    let events = desk.events("log");
    assert!(events.iter().map(|event| event["t"].as_u64().unwrap()).is_sorted());
    for wanted in [
        json!({ "t": 0, "event": "refined", "area": "stalls" }),
        json!({ "t": 0, "event": "began", "actor": "gwen", "what": "feed_horses", "site": "stalls", "atomic": false }),
        json!({ "event": "did", "what": "scoop", "target": "oat_bin", "with": { "pail": "oak_pail" } }),
        json!({ "event": "ended", "what": "feed_horses", "site": "stalls", "atomic": false, "outcome": "done" }),
    ] {
        let matches = |event: &Value| wanted.as_object().unwrap().iter().all(|(key, value)| event[key] == *value);
        assert!(events.iter().any(matches), "no {wanted}");
    }
}

#[test]
fn show_prints_the_state_or_a_part_of_it() {
    let desk = Desk::new();
    desk.says("run stable.toml --for 2h --detail full --save day.loci");
    let state = desk.json("show day.loci");
    assert_eq!(state["time_ms"], 7_200_000);
    assert_eq!(
        state["things"]["oak_pail"],
        json!({ "kind": "pail", "in": "gwen", "props": { "for_sale": false, "owner": null }, "goods": { "oats": 2 } })
    );
    assert_eq!(state["things"]["oat_bin"]["tile"], json!([1, 3]));
    assert_eq!([&state["areas"]["stalls"]["in"], &state["areas"]["stalls"]["expanded"]], [&json!(null), &json!(true)]);
    let part = desk.json("show day.loci gwen");
    assert_eq!(part["things"].as_object().unwrap().keys().collect::<Vec<_>>(), ["gwen", "oak_pail"]);
    assert!(desk.says("show day.loci oat_bin").contains("oats 11"));
    desk.refuses("show day.loci gwne", 1, "`gwen`");
}

#[test]
fn a_resume_keeps_its_observers_and_carries_out_each_line_of_a_script_once() {
    let desk = Desk::new();
    desk.write(
        "script",
        "0s do make 1 nails in smith\n5h do make 10 nails in smith # at the seam\n9h do make 100 nails in smith",
    );
    let whole = desk.json("run nailery.toml --for 9h --observe town --script script --events whole");
    desk.says("run nailery.toml --for 5h --observe town --script script --events first --save half.loci");
    assert_eq!(desk.json("show half.loci")["things"]["smith"]["goods"]["nails"], 1);
    std::fs::remove_file(desk.0.path().join("nailery.toml")).unwrap();
    let resumed = desk.json("resume half.loci --for 4h --script script --events second --save half.loci");
    assert_eq!(desk.json("show half.loci")["things"]["smith"]["goods"]["nails"], 11);
    for key in ["hash", "time_ms", "goods", "activities", "decisions"] {
        assert_eq!(resumed[key], whole[key], "{key}");
    }
    assert_eq!([desk.events("first"), desk.events("second")].concat(), desk.events("whole"));
}

#[test]
fn an_effect_that_cannot_apply_stops_the_run_with_its_line() {
    let desk = Desk::new();
    desk.write("script", "1m observe stalls\n\n1h do use 12 oats from oat_bin\n");
    desk.refuses("run stable.toml --script script --events log --json", 1, "script:3");
    assert_eq!(desk.events("log").iter().filter(|event| event["what"] == "feed").count(), 7);
}

#[test]
fn a_new_world_checks_and_runs_and_is_never_written_over() {
    let desk = Desk::new();
    desk.says("new croft");
    assert_eq!(desk.json("check croft")["warnings"], json!([]));
    let summary = desk.json("run croft --for 3d");
    assert_eq!(summary["stalled"], json!([]));
    assert!(summary["activities"].as_object().unwrap().values().any(|counts| counts["done"] != 0));
    desk.write("croft/world.toml", "# mine");
    desk.refuses("new croft", 1, "exists");
    assert_eq!(desk.read("croft/world.toml"), b"# mine");
}

#[test]
fn a_new_world_points_at_the_schema_that_the_command_prints() {
    let desk = Desk::new();
    desk.says("new croft");
    assert!(desk.read("croft/world.toml").starts_with(b"#:schema ./world.schema.json\n"));
    assert_eq!(desk.read("croft/world.schema.json"), desk.says("schema").as_bytes());
    desk.write("mine/world.schema.json", "{}");
    desk.says("new mine");
    assert_eq!(desk.read("mine/world.schema.json"), b"{}");
}

#[test]
fn check_counts_a_sound_world_and_shows_the_mistakes_of_another() {
    let desk = Desk::new();
    assert!(desk.says("check nailery.toml").contains("3 actors"));
    desk.write("typo.toml", STABLE.replace(r#"takes = "20s""#, r#"taks = "20s""#));
    for mention in ["typo.toml:14:1", "taks", "did you mean `takes`?"] {
        desk.refuses("check typo.toml", 1, mention);
    }
    let output = desk.call("check typo.toml --json");
    let mistakes = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["mistakes"];
    assert_eq!((output.status.code(), &mistakes[0]["file"]), (Some(1), &json!("typo.toml")));
}

#[test]
fn a_fault_in_what_is_named_is_status_one() {
    let desk = Desk::new();
    desk.refuses("run vally", 1, "`valley`");
    desk.refuses("run stable.toml --observe stals", 1, "`stalls`");
    desk.refuses("run stable.toml --set membrane.kep=0", 1, "`keep`");
    desk.refuses("run stable.toml --script missing", 1, "missing");
    desk.refuses("resume missing.loci", 1, "missing.loci");
}

#[test]
fn wrong_usage_is_status_two() {
    let desk = Desk::new();
    desk.refuses("", 2, "Usage");
    desk.refuses("run", 2, "WORLD");
    desk.refuses("walk stable.toml", 2, "walk");
    for flags in ["--for soon", "--threads 0", "--step 0s", "--detail some", "--set keep", "--save stable.toml"] {
        desk.refuses(&format!("run stable.toml {flags}"), 2, flags.split(' ').next().unwrap());
    }
    assert_eq!(desk.read("stable.toml"), STABLE.as_bytes());
}

#[test]
fn damaged_and_foreign_snapshots_are_refused_by_name() {
    let desk = Desk::new();
    desk.says("run nailery.toml --for 6h --save good.loci");
    let mut bytes = desk.read("good.loci");
    let middle = bytes.len() / 2;
    desk.write("cut.loci", &bytes[..middle]);
    bytes[middle] ^= 4;
    desk.write("flipped.loci", bytes);
    desk.write("empty.loci", "");
    for file in ["cut.loci", "flipped.loci", "empty.loci", "stable.toml"] {
        desk.refuses(&format!("resume {file}"), 1, file);
        desk.refuses(&format!("show {file} --json"), 1, file);
    }
}

#[test]
fn a_run_that_fails_leaves_the_earlier_snapshot_whole() {
    let desk = Desk::new();
    desk.says("run stable.toml --for 1m --save day.loci");
    let earlier = desk.read("day.loci");
    desk.write("script", "1h do use 99 oats from oat_bin");
    desk.refuses("resume day.loci --script script --save day.loci", 1, "script:1");
    desk.refuses("resume day.loci --save nowhere/day.loci", 1, "nowhere");
    assert_eq!(desk.read("day.loci"), earlier);
}

#[cfg(unix)]
#[test]
fn a_save_that_runs_out_of_room_leaves_the_earlier_snapshot_whole() {
    let desk = Desk::new();
    desk.says("run nailery.toml --for 1h --save day.loci");
    let earlier = desk.read("day.loci");
    // A limit of one block on the size of files makes the write fail part of the way through, as a full disk would.
    let limited = r#"trap '' XFSZ; ulimit -f 1; exec "$0" resume day.loci --save day.loci"#;
    let output =
        Command::new("sh").args(["-c", limited, env!("CARGO_BIN_EXE_loci")]).current_dir(&desk.0).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write day.loci"), "{output:?}");
    assert_eq!(desk.read("day.loci"), earlier);
    assert_eq!(desk.0.path().read_dir().unwrap().count(), 3, "a draft is left behind");
}

#[test]
fn a_resume_takes_a_patched_world_and_refuses_another() {
    let desk = Desk::new();
    desk.says("run nailery.toml --for 1h --save early.loci");
    desk.write("patched.toml", NAILERY.replace("make 5 nails", "make 7 nails"));
    assert_eq!(desk.json("resume early.loci --for 5d --world patched.toml")["goods"]["nails"]["made"], 6 * 7);
    desk.refuses("resume early.loci --world stable.toml", 1, "does not fit");
}

#[test]
fn a_forgotten_setting_does_not_cost_the_only_save_its_things() {
    let desk = Desk::new();
    desk.write("farm.toml", "kind.hen = {}\narea.yard = {}\nthing.hen = { kind = 'hen', in = 'yard', count = 2 }");
    desk.says("run farm.toml --set thing.hen.count=9 --for 1m --save farm.loci");
    let resume = "resume farm.loci --world farm.toml --for 1m";
    desk.refuses(&format!("{resume} --save farm.loci"), 2, "`--set thing.hen.count=9`");
    assert!(desk.json("show farm.loci")["things"]["hen-9"].is_object());
    desk.says(&format!("{resume} --save other.loci"));
    desk.says(&format!("{resume} --set thing.hen.count=3 --save farm.loci"));
}

#[test]
fn a_patch_is_reported_beforehand_and_on_resuming_and_a_script_can_apply_it() {
    let desk = Desk::new();
    desk.says("run nailery.toml --for 1h --save early.loci");
    desk.write("patched.toml", format!("{}\n[area.annex]\n", NAILERY.replace("make 5 nails", "make 7 nails")));
    assert!(desk.says("check nailery.toml --against early.loci").contains("unchanged"));
    assert!(desk.says("check patched.toml --against early.loci").contains("added area annex"));
    desk.refuses("check stable.toml --against early.loci", 1, "does not fit");

    let foretold = &desk.json("check patched.toml --against early.loci")["migration"];
    let annex = json!({ "change": "added", "what": "area", "name": "annex", "note": "" });
    assert!(foretold.as_array().unwrap().contains(&annex), "{foretold}");
    let resumed = desk.json("resume early.loci --for 5d --world patched.toml");
    assert_eq!(&resumed["migration"], foretold);

    desk.write("script.txt", "1h patch patched.toml");
    assert_eq!(desk.json("run nailery.toml --for 5d1h --script script.txt")["hash"], resumed["hash"]);
}
