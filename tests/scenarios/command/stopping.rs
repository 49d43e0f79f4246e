//! Nothing is lost to a kill, a full disk or Ctrl-C.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Output};
use std::time::Duration;

use genius_loci::Simulation;
use serde_json::Value;

use super::Desk;
use super::batches::{column, rows};

const BATCH: &str = "batch village.toml --seeds 1-3 --vary thing.miner.count=2,6 --for 6d --sample 8h --script script \
                     --track store.coal --threads 2";

fn desk() -> Desk {
    let desk = Desk::with_village();
    desk.write("script", "1d do make 7 coal in store\n2d12h load salt.toml\n3d observe village\n3d1h leave village");
    desk.write("salt.toml", "[goods.salt]");
    desk
}

/// Waits until `is_ripe`, or the command has ended.
fn await_moment(child: &mut Child, is_ripe: impl Fn() -> bool) {
    while !is_ripe() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(200));
    }
}

fn signal(child: Child, name: &str) -> Output {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
    child.wait_with_output().unwrap()
}

/// Tells each snapshot and result from any that replaces it, even with the same bytes.
fn identities(desk: &Desk, folder: &str) -> BTreeMap<String, (u64, i64)> {
    let is_kept = |name: &String| name.ends_with("d.loci") || name.ends_with("result.json");
    let identity = |name: String| {
        let file = desk.0.path().join(folder).join(&name).metadata().unwrap();
        (name, (file.ino(), file.mtime_nsec()))
    };
    desk.files(folder).into_keys().filter(is_kept).map(identity).collect()
}

#[test]
fn a_batch_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    let desk = desk();
    desk.says(&format!("{BATCH} --out unbroken"));
    let (mut kept, mut kills) = (BTreeMap::new(), 0);
    let moments = [
        "",
        "manifest.json",
        "runs/1/1d.loci",
        "runs/2/3d.loci",
        "runs/3/samples.jsonl",
        "runs/3/6d.loci",
        "runs/5/4d.loci",
        ".lock",
        "goods.csv",
    ];
    for moment in moments {
        let mut child = desk.start(&format!("{BATCH} --out out"));
        await_moment(&mut child, || desk.has(&format!("out/{moment}")));
        child.kill().unwrap();
        kills += usize::from(child.wait().unwrap().signal().is_some());
        let now = identities(&desk, "out");
        assert!(kept.iter().all(|(name, identity)| now.get(name) == Some(identity)), "redone after {moment}");
        kept = now;
    }
    assert!(kills >= 3, "only {kills} kills came in time");
    desk.says(&format!("{BATCH} --out out"));
    assert_eq!(identities(&desk, "out"), kept);
    desk.assert_same_folders("out", "unbroken");
}

#[test]
fn what_is_lost_or_damaged_is_made_again_and_nothing_else() {
    let desk = desk();
    desk.says(&format!("{BATCH} --out out"));
    let (whole, before) = (desk.files("out"), identities(&desk, "out"));
    let cut =
        |name: &str, keep: usize| desk.write(&format!("out/{name}"), &whole[name][..whole[name].len() * keep / 10]);
    cut("runs/1/4d.loci", 5);
    cut("runs/2/samples.jsonl", 7);
    cut("runs/3/result.json", 5);
    cut("goods.csv", 5);
    std::fs::remove_file(desk.0.path().join("out/runs/4/1d.loci")).unwrap();
    desk.write("out/runs/1/.loci-draft", "half a snapshot");
    desk.write("out/runs/1/checkpoint.loci", &whole["runs/1/5d.loci"]);
    assert_eq!(desk.json(&format!("{BATCH} --out out"))["ran"], 4);
    assert!(desk.files("out") == whole);
    let after = identities(&desk, "out");
    for name in ["runs/1/3d.loci", "runs/2/1d.loci", "runs/3/6d.loci", "runs/5/result.json"] {
        assert_eq!(after[name], before[name], "{name}");
    }

    desk.write("out/runs/6/samples.jsonl", vec![0; whole["runs/6/samples.jsonl"].len()]);
    desk.refuses(&format!("{BATCH} --out out"), 1, "samples.jsonl is damaged");
    assert_eq!(desk.json(&format!("{BATCH} --out out"))["ran"], 1);
    assert!(desk.files("out") == whole);
}

#[test]
fn a_disk_that_takes_no_more_stops_the_batch_and_fails_no_run() {
    let desk = desk();
    desk.says(&format!("{BATCH} --out unbroken"));
    let sizes = desk.files("unbroken");
    let mut refused = Vec::new();
    // In blocks of 512 bytes, each just too few for one file: nothing, an early snapshot and a late one.
    for file in ["manifest.json", "runs/1/1d.loci", "runs/6/5d.loci"] {
        let limit = format!("trap '' XFSZ; ulimit -f {}; exec \"$@\"", (sizes[file].len() - 1) / 512);
        let mut command = Command::new("sh");
        command.args(["-c", &limit, "sh", env!("CARGO_BIN_EXE_loci")]).args(BATCH.split_whitespace());
        let output = command.args(["--out", "out"]).current_dir(&desk.0).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{file}");
        refused.push(String::from_utf8(output.stderr).unwrap());
        let written = desk.files("out");
        assert!(written.iter().all(|(name, bytes)| sizes.get(name).is_none_or(|whole| whole.starts_with(bytes))));
    }
    assert!(refused.iter().all(|complaint| complaint.contains("cannot write out/")), "{refused:?}");
    desk.says(&format!("{BATCH} --out out"));
    desk.assert_same_folders("out", "unbroken");
}

#[test]
fn ctrl_c_saves_a_batch_in_the_middle_of_its_runs() {
    let (desk, line) = (desk(), "batch village.toml --seeds 1-3 --for 100d --no-snapshots --threads 1 --json");
    desk.call(&format!("{line} --out unbroken"));
    let mut saved = Vec::new();
    for (name, status, run) in [("INT", 130, 1), ("TERM", 143, 2)] {
        let mut child = desk.start(&format!("{line} --out out"));
        await_moment(&mut child, || desk.has(&format!("out/runs/{run}/samples.jsonl")));
        let output = signal(child, name);
        let outcome: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &outcome["interrupted"]), (Some(status), &true.into()));
        let done = outcome["done"].as_u64().unwrap() as usize;
        assert_eq!(column(&rows(&desk.read("out/runs.csv")), "status"), ["done"].repeat(done));
        let checkpoint = Simulation::load(desk.0.path().join(format!("out/runs/{}/checkpoint.loci", done + 1)));
        saved.extend(checkpoint.map(|simulation| simulation.now()));
    }
    // One of the two may happen to come between runs.
    assert!(saved.iter().any(|time| !time.is_zero()));
    desk.call(&format!("{line} --out out"));
    desk.assert_same_folders("out", "unbroken");
}

#[test]
fn ctrl_c_saves_a_run_and_says_how_to_go_on() {
    let desk = desk();
    desk.write("interrupted.loci", "an earlier one");
    for (flags, saved) in [("--save mine.loci", "mine.loci"), ("", "interrupted-2.loci")] {
        let log = format!("{saved}.log");
        let mut child = desk.start(&format!("run village.toml --for 3000000d --events {log} --json {flags}"));
        await_moment(&mut child, || desk.has(&log));
        let output = signal(child, "INT");
        let stopped: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), &stopped["interrupted"], &stopped["saved"]),
            (Some(130), &true.into(), &saved.into())
        );
        let (advice, reached) = (String::from_utf8(output.stderr).unwrap(), stopped["time_ms"].as_u64().unwrap());
        let left =
            advice.split_once(&format!("loci resume {saved} --for ")).unwrap().1.split_whitespace().next().unwrap();
        assert_eq!(genius_loci::parse_duration(left).unwrap().as_millis() as u64 + reached, 3_000_000 * 86_400_000);

        desk.says(&format!("run village.toml --for {reached}ms --events whole.log --save whole.loci"));
        assert!(desk.read(&log) == desk.read("whole.log") && desk.read(saved) == desk.read("whole.loci"));
    }
    assert_eq!(desk.read("interrupted.loci"), b"an earlier one");
}
