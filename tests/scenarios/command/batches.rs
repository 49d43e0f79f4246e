//! `loci batch`: what it writes, what it refuses, and how commands share a folder.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use genius_loci::{Detail, Primitive, Script, Source};
use loci_batch::{Batch, Folder, Part, Sweep};
use serde_json::{Value, json};

use super::Desk;

pub const VILLAGE: &str = include_str!("../../../docs/batch/village.toml");

pub type Row = BTreeMap<String, String>;

pub fn rows(csv: &[u8]) -> Vec<Row> {
    csv::Reader::from_reader(csv).deserialize().collect::<Result<_, _>>().unwrap()
}

pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

impl Desk {
    pub fn with_village() -> Self {
        let desk = Self::new();
        desk.write("village.toml", VILLAGE);
        desk
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_loci"));
        command.args(line.split_whitespace()).current_dir(&self.0).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, line: &str) -> Child {
        self.command(line).spawn().unwrap()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }

    /// Every file in a folder, hidden ones too, by its path from there.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        fn gather(path: &Path, name: &str, files: &mut BTreeMap<String, Vec<u8>>) {
            match path.read_dir() {
                Ok(entries) => entries.map(Result::unwrap).for_each(|entry| {
                    gather(&entry.path(), &format!("{name}/{}", entry.file_name().display()), files);
                }),
                Err(_) => _ = files.insert(name[1..].into(), std::fs::read(path).unwrap()),
            }
        }
        let mut files = BTreeMap::new();
        gather(&self.0.path().join(folder), "", &mut files);
        files
    }

    #[track_caller]
    pub fn assert_same_folders(&self, one: &str, other: &str) {
        let (one, other) = (self.files(one), self.files(other));
        assert_eq!(Vec::from_iter(one.keys()), Vec::from_iter(other.keys()));
        one.iter().for_each(|(name, bytes)| assert!(other[name] == *bytes, "{name} differs"));
    }
}

#[test]
fn every_run_is_the_one_that_loci_run_makes() {
    let desk = Desk::new();
    desk.write("script", "5h do make 9 logs in kiln\n13h load salt.toml\n1d leave town\n");
    desk.write("salt.toml", "[goods.salt]");
    let shared = "nailery.toml --set membrane.keep=0 --observe town --script script";
    let line = format!(
        "batch {shared} --seeds 7,2-3 --vary thing.kiln.goods.logs=6,36 --vary world.start=06:30,12:00 --for 30h \
         --every 12h --sample 8h --track logs=kiln.logs --track smith.cot --track kiln.logs>=9 --out out"
    );
    let outcome = desk.json(&line);
    assert_eq!(["runs", "done", "failed", "missing", "ran"].map(|key| &outcome[key]), [12, 12, 0, 0, 12]);
    let [runs, goods, activities, tracked] =
        ["runs", "goods", "activities", "tracked"].map(|name| rows(&desk.read(&format!("out/{name}.csv"))));
    assert_eq!(column(&runs, "seed"), ["2", "3", "7"].repeat(4));
    assert_eq!(column(&runs, "world.start"), [["06:30"; 3], ["12:00"; 3]].concat().repeat(2));
    for run in &runs {
        let varied = ["thing.kiln.goods.logs", "world.start"].map(|key| format!("--set {key}={}", run[key])).join(" ");
        let alone =
            |span| desk.json(&format!("run {shared} {varied} --seed {} --for {span} --save alone", run["seed"]));
        let summary = alone("30h");
        assert_eq!(
            [&run["hash"], &run["decisions"]],
            [summary["hash"].as_str().unwrap(), &summary["decisions"].to_string()]
        );
        assert!(desk.read(&format!("out/{}", run["snapshot"])) == desk.read("alone"));

        let summary = alone("1d");
        assert!(desk.read(&format!("out/runs/{}/1d.loci", run["run"])) == desk.read("alone"));
        let is_then = |row: &&Row| row["run"] == run["run"] && row["time_ms"] == "86400000" && row["days"] == "1.0";
        let charcoal = goods.iter().filter(is_then).find(|row| row["good"] == "charcoal").unwrap();
        for key in ["held", "made", "used"] {
            assert_eq!(charcoal[key], summary["goods"]["charcoal"][key].to_string());
        }
        let burning = activities.iter().filter(is_then).find(|row| row["activity"] == "burn_logs").unwrap();
        for key in ["rounds", "done", "failed", "interrupted"] {
            assert_eq!(burning[key], summary["activities"]["burn_logs"][key].to_string());
        }
    }
    let first =
        |name| tracked.iter().filter(|row| row["run"] == "1" && row["name"] == name).cloned().collect::<Vec<_>>();
    assert_eq!(column(&first("logs"), "time_ms"), ["0", "28800000", "57600000", "86400000", "108000000"]);
    assert_eq!([&first("logs")[0]["value"], &first("kiln.logs>=9")[0]["value"]], ["6.0", "0.0"]);
    assert_eq!([&first("smith.cot")[0]["value"], &first("smith.cot")[0]["text"]], ["", "settle"]);
    let salt = goods.iter().filter(|row| row["run"] == "1" && row["good"] == "salt");
    assert_eq!(salt.count(), 3, "there is none before the script loads it");
    let names = Vec::from_iter(desk.files("out/runs/1").into_keys());
    assert_eq!(names, ["12h.loci", "1d.loci", "1d6h.loci", "result.json", "samples.jsonl"]);

    let manifest: Value = serde_json::from_slice(&desk.read("out/manifest.json")).unwrap();
    assert_eq!(
        [&manifest["format"], &manifest["seeds"], &manifest["set"]],
        [&json!(1), &json!("2-3,7"), &json!(["membrane.keep=0"])]
    );
    assert_eq!([&manifest["engine"], &manifest["world"]], [env!("CARGO_PKG_VERSION"), "Nailery"]);
    assert_eq!(manifest["world_hash"].as_str().unwrap().len(), 16);
    assert_eq!(desk.json(&line)["ran"], 0);
    desk.write("salt.toml", "[goods.pepper]");
    desk.refuses(&line, 1, "a file that the script loads has changed");
}

#[test]
fn detail_and_spare_threads_change_no_hash() {
    let desk = Desk::new();
    for detail in ["auto", "full", "abstract"] {
        desk.says(&format!("batch nailery.toml --seeds 4 --detail {detail} --threads 3 --no-snapshots --out {detail}"));
        let runs = rows(&desk.read(&format!("{detail}/runs.csv")));
        assert_eq!(desk.json(&format!("run nailery.toml --seed 4 --detail {detail}"))["hash"], runs[0]["hash"]);
        assert_eq!(
            Vec::from_iter(desk.files(&format!("{detail}/runs/1")).into_keys()),
            ["result.json", "samples.jsonl"]
        );
    }
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let desk = Desk::with_village();
    desk.write("script", "1h do remove miner-3");
    for (flags, status, mention) in [
        ("--vary thing.minor.count=1,2", 1, "did you mean `miner`"),
        ("--vary thing.miner.cuont=1,2", 1, "`cuont`"),
        ("--vary miners=1,2", 1, "`miners`"),
        ("--vary thing.miner.count=1,2,-3", 1, "thing.miner.count=-3"),
        ("--vary thing.miner.count=1,many", 1, "thing.miner.count=many"),
        ("--vary thing.miner.count=4,2 --script script", 1, "with thing.miner.count=2"),
        ("--vary thing.miner.count=4,2 --track miner-3.coal", 1, "with thing.miner.count=2: cannot track"),
        ("--track store.cool", 1, "`coal`"),
        ("--observe nowhere", 1, "nowhere"),
        ("--vary thing.miner.count", 2, "KEY=V1,V2"),
        ("--vary thing.miner.count=1,1", 2, "twice"),
        ("--vary thing.miner.count=1 --set thing.miner.count=2", 2, "varied"),
        ("--vary thing.miner.count=1..200 --vary thing.householder.count=1..200", 2, "at most"),
        ("--track a=1 --track a=2", 2, "twice"),
        ("--every 1ms", 2, "less often"),
        ("--every 0s", 2, "at least 1ms"),
        ("--part 0/4", 2, "from 1/4 to 4/4"),
    ] {
        desk.refuses(&format!("batch village.toml --seeds 1-2 {flags} --out out"), status, mention);
    }
    desk.refuses("batch village.toml --seeds 0-18446744073709551615 --out out", 2, "at most");
    desk.refuses("batch village.toml --seeds 1 --out script", 1, "cannot write script");
    assert!(!desk.has("out"));
}

#[test]
fn a_folder_that_holds_something_else_is_refused_and_left_alone() {
    let desk = Desk::with_village();
    desk.write("out/job.log", "a scheduler's own file is in nobody's way");
    desk.says("batch village.toml --seeds 1-2 --for 2h --out out");
    let before = desk.files("out");
    for (flags, mention) in [
        ("--seeds 1-3 --for 2h", "`seeds` is \"1-2\" there, and \"1-3\" here"),
        ("--seeds 1-2 --for 3h", "`for_ms`"),
        ("--seeds 1-2 --for 2h --set thing.miner.count=5", "`set`"),
        ("--seeds 1-2 --for 2h --track store.coal", "`track`"),
    ] {
        desk.refuses(&format!("batch village.toml {flags} --out out"), 1, mention);
    }
    assert_eq!(desk.json("batch ./village.toml --seeds 2,1 --for 120m --threads 1 --out out")["ran"], 0);
    desk.write("village.toml", VILLAGE.replace("make 2 coal", "make 3 coal"));
    desk.refuses("batch village.toml --seeds 1-2 --for 2h --out out", 1, "the world's files have changed");
    assert!(desk.files("out") == before);

    for (name, mention) in [("runs.csv", "no batch has written"), ("manifest.json", "not that of a batch")] {
        desk.write(&format!("my-{name}/{name}"), "mine");
        desk.refuses(&format!("batch village.toml --seeds 1 --out my-{name}"), 1, mention);
        assert_eq!(desk.files(&format!("my-{name}")), BTreeMap::from([(name.into(), b"mine".to_vec())]));
    }
}

#[test]
fn a_failing_run_is_recorded_and_the_others_go_on() {
    let desk = Desk::with_village();
    desk.write("script", "30m do use 50 coal from store");
    let line = "batch village.toml --seeds 1-2 --vary thing.store.goods.coal=10,500 --script script --for 1h --every 20m --out out --json";
    for ran in [4, 2] {
        let output = desk.call(line);
        let outcome: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), ["done", "failed", "ran"].map(|key| outcome[key].as_u64().unwrap())),
            (Some(1), [2, 2, ran])
        );
        assert_eq!(outcome["failures"][1]["set"], json!(["thing.store.goods.coal=10"]));
        let runs = rows(&desk.read("out/runs.csv"));
        assert_eq!(column(&runs, "status"), ["failed", "failed", "done", "done"]);
        assert!(runs[0]["error"].contains("use 50 coal") && runs[0]["hash"].is_empty() && runs[2]["error"].is_empty());
        assert_eq!(column(&rows(&desk.read("out/goods.csv")), "run"), [["3"; 4], ["4"; 4]].concat());
        assert!(String::from_utf8(desk.read("out/report.html")).unwrap().contains("<b>2</b> failed"));
    }
}

/// Breaks down at a big enough store, if it is brittle.
struct Pick {
    is_brittle: bool,
}

impl Primitive for Pick {
    fn amount(&self, _: usize, inputs: &[f64]) -> f64 {
        assert!(!self.is_brittle || inputs[0] < 1000.0, "the pick snapped");
        2.0
    }
}

#[test]
fn a_panic_fails_one_run_and_the_next_attempt_can_finish_it() {
    let desk = Desk::new();
    let attempt = |is_brittle, out: &str| {
        let native = r#"effect.hew={native=true,with=["who"],inputs=["store.coal"],then=["make amount coal in who"]}"#;
        let sweep = Sweep {
            seeds: "1".parse().unwrap(),
            set: vec![native.into(), "interaction.dig.then=['hew(actor)']".into()],
            vary: vec!["thing.store.goods.coal=5000,10".parse().unwrap()],
            for_ms: 3 * 3_600_000,
            every_ms: 1_800_000,
            sample_ms: 1_800_000,
            snapshots: true,
            detail: Detail::Auto,
            observe: Vec::new(),
            track: Vec::new(),
        };
        let batch = Batch::plan(&Source::text(VILLAGE).primitive("hew", Pick { is_brittle }), sweep, None, 1).unwrap();
        let folder = Folder::open(&batch, &desk.0.path().join(out)).unwrap();
        folder.work(&folder.missing(Part::WHOLE), 1, |_| ControlFlow::Continue(())).unwrap();
        folder.tabulate().unwrap()
    };
    let standing = attempt(true, "out");
    assert_eq!((standing.done, standing.failed, standing.failures[0].run), (1, 1, 1));
    assert!(standing.failures[0].error.contains("the pick snapped"));
    assert_eq!([attempt(false, "out").done, attempt(false, "unbroken").done], [2, 2]);
    desk.assert_same_folders("out", "unbroken");
}

/// Rewrites a pack whenever it is swung, and so in the middle of a run.
struct Quill(PathBuf);

impl Primitive for Quill {
    fn amount(&self, _: usize, _: &[f64]) -> f64 {
        std::fs::write(&self.0, "[goods.pepper]").unwrap();
        2.0
    }
}

#[test]
fn an_edit_to_a_file_that_the_script_loads_changes_no_run() {
    let desk = Desk::new();
    desk.write("spice.toml", "[goods.salt]");
    let native = r#"effect.hew={native=true,with=["who"],inputs=["store.coal"],then=["make amount coal in who"]}"#;
    let sweep = Sweep {
        seeds: "1-2".parse().unwrap(),
        set: vec![native.into(), "interaction.dig.then=['hew(actor)']".into()],
        vary: Vec::new(),
        for_ms: 4 * 3_600_000,
        every_ms: 4 * 3_600_000,
        sample_ms: 4 * 3_600_000,
        snapshots: false,
        detail: Detail::Auto,
        observe: Vec::new(),
        track: Vec::new(),
    };
    let source = Source::text(VILLAGE).primitive("hew", Quill(desk.0.path().join("spice.toml")));
    let script = Script::parse_in("script", desk.0.path(), "3h load spice.toml").unwrap();
    let batch = Batch::plan(&source, sweep, Some(script), 1).unwrap();
    let folder = Folder::open(&batch, &desk.0.path().join("out")).unwrap();
    folder.work(&folder.missing(Part::WHOLE), 1, |_| ControlFlow::Continue(())).unwrap();
    assert_eq!(folder.tabulate().unwrap().done, 2);
    assert_eq!(desk.read("spice.toml"), b"[goods.pepper]");
    let goods = rows(&desk.read("out/goods.csv"));
    let spices = column(&goods, "good").into_iter().filter(|good| ["salt", "pepper"].contains(good));
    assert_eq!(Vec::from_iter(spices), ["salt", "salt"]);
}

#[test]
fn commands_that_start_together_share_one_folder() {
    let (desk, line) =
        (Desk::with_village(), "batch village.toml --seeds 1-7 --vary thing.miner.count=2,6 --for 2d --json");
    desk.call(&format!("{line} --out alone"));
    let parts = ["1/3", "2/3", "3/3", "2/3", "1/1", "20/20"]
        .map(|part| desk.start(&format!("{line} --part {part} --out shared")));
    let ran = parts.map(|part| {
        let output = part.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["ran"].as_u64().unwrap()
    });
    assert_eq!(ran.iter().sum::<u64>(), 14);
    desk.assert_same_folders("shared", "alone");

    assert!(desk.says(&format!("{line} --part 3/4 --out one")).contains("\"missing\":11"));
    assert_eq!(column(&rows(&desk.read("one/runs.csv")), "run"), ["3", "7", "11"]);
}

#[test]
fn a_user_s_text_stays_text() {
    let desk = Desk::with_village();
    let (formula, markup) = ("=HYPERLINK(\"a,b\")", "</title><script>alert(1)</script>");
    desk.write(
        "village.toml",
        VILLAGE.replace("Coal village", markup).replace("props.stove = {", "props.motto = \"@sum\"\nprops.stove = {"),
    );
    let output = desk
        .command("batch village.toml --seeds 1 --for 1h --out out --track=-store.coal --track householder-1.motto")
        .args(["--vary", &format!("kind.miner.props.day_off='{formula}',\"{markup}\""), "--track", "<b>x=1"])
        .args(["--vary", "kind.stove.props.warmth.per_hour=-2,-0.5", "--vary", "thing.miner.goals=['work','idle']"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (runs, tracked) = (rows(&desk.read("out/runs.csv")), rows(&desk.read("out/tracked.csv")));
    let defused = format!("'{formula}");
    assert_eq!(column(&runs, "kind.miner.props.day_off"), [&defused, &defused, markup, markup]);
    assert_eq!(column(&runs, "kind.stove.props.warmth.per_hour"), ["-2.0", "-0.5"].repeat(2));
    assert_eq!(runs[0]["thing.miner.goals"], "['work','idle']");
    assert_eq!([&tracked[0]["name"], &tracked[0]["value"], &tracked[1]["text"]], ["'-store.coal", "-100.0", "'@sum"]);
    let page = String::from_utf8(desk.read("out/report.html")).unwrap();
    assert!(page.contains("&lt;script&gt;alert(1)") && page.contains("&lt;b&gt;x"));
    assert!(!["<script", "<b>x", "src=", "href=", "url(", "NaN"].iter().any(|text| page.contains(text)));
}

#[test]
fn the_report_shows_the_spread_over_seeds_and_does_not_grow_with_them() {
    let desk = Desk::with_village();
    let page = |seeds: &str| {
        desk.says(&format!("batch village.toml --seeds {seeds} --vary thing.miner.count=1,3 --for 6h --sample 1h --no-snapshots --out {seeds}"));
        String::from_utf8(desk.read(&format!("{seeds}/report.html"))).unwrap()
    };
    let (few, many) = (page("1-5"), page("1-50"));
    assert!(many.len() < few.len() * 11 / 10, "{} and {}", few.len(), many.len());
    let goods = rows(&desk.read("1-50/goods.csv"));
    let last = goods.iter().filter(|row| row["thing.miner.count"] == "3" && row["days"] == "0.25");
    let held: Vec<u64> = last.map(|row| row["held"].parse().unwrap()).collect();
    let spread = format!("from {} to {} in 50 runs", held.iter().min().unwrap(), held.iter().max().unwrap());
    assert!(many.contains(&spread) && many.contains("<polygon"), "no `{spread}`");

    desk.says("batch village.toml --seeds 1 --vary thing.miner.count=1..14 --vary world.start=06:00,07:00 --for 1m --out wide");
    let wide = String::from_utf8(desk.read("wide/report.html")).unwrap();
    assert!(["by thing.miner.count", "by world.start", "12 of the 14 values"].iter().all(|text| wide.contains(text)));
}
