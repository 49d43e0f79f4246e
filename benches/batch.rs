//! `loci batch`, run as a user would: its gain from a second core, its memory, and how much writing it hides.

use std::process::Command;
use std::time::Instant;

use serde_json::Value;

const VILLAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/batch/village.toml");
const ROUNDS: usize = 7;

/// The wall seconds of the whole process, and what it printed. With `cores`, Linux's `taskset` keeps it to those.
fn batch(world: &str, flags: &str, cores: Option<&str>) -> (f64, Value) {
    let out = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let pinning = cores.into_iter().flat_map(|cores| ["taskset", "-c", cores]);
    let words: Vec<&str> = pinning.chain([env!("CARGO_BIN_EXE_loci"), "batch", world, "--json"]).collect();
    let began = Instant::now();
    let output =
        Command::new(words[0]).args(&words[1..]).args(flags.split_whitespace()).arg("--out").arg(out.path()).output();
    let (output, took) = (output.unwrap(), began.elapsed().as_secs_f64());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (took, serde_json::from_slice(&output.stdout).unwrap())
}

/// Each figure comes from runs that are next to each other in time, since a shared machine's speed drifts.
fn report<const N: usize>(names: [&str; N], mut round: impl FnMut() -> [f64; N]) {
    let rounds: Vec<[f64; N]> = (0..ROUNDS).map(|_| round()).collect();
    for (nth, name) in names.into_iter().enumerate() {
        let mut figures: Vec<f64> = rounds.iter().map(|round| round[nth]).collect();
        figures.sort_by(f64::total_cmp);
        println!("  {name:<44}{:>8.2}   ({:.2} to {:.2})", figures[ROUNDS / 2], figures[0], figures[ROUNDS - 1]);
    }
}

fn cores(name: &str, world: &str, flags: &str) {
    println!("{name} {flags}");
    let can_pin = Command::new("taskset").args(["-c", "0,1", "true"]).status().is_ok_and(|status| status.success());
    let wall = |threads, cores| batch(world, &format!("{flags} --threads {threads}"), can_pin.then_some(cores)).0;
    report(["seconds on one core", "seconds on two", "times as fast"], || {
        let (one, two) = (wall(1, "0"), wall(2, "0,1"));
        [one, two, one / two]
    });
}

fn memory() {
    let flags = "--vary thing.miner.count=4..8 --for 3d --threads 2";
    println!("village {flags}");
    let peak = |seeds| batch(VILLAGE, &format!("{flags} --seeds {seeds}"), None).1["peak_bytes"].as_f64();
    report(["peak MB for 100 runs", "peak MB for 1,000 runs", "times as much"], || {
        let [few, many] = ["1-20", "1-200"].map(|seeds| peak(seeds).unwrap_or(f64::NAN) / 1e6);
        [few, many, many / few]
    });
}

fn overlap() {
    let flags = "--seeds 1-4 --for 4d --every 2h --threads 1";
    println!("valley {flags}");
    report(
        [
            "seconds simulating and encoding",
            "seconds writing",
            "seconds for both",
            "share of the writing that is hidden",
        ],
        || {
            let outcome = batch("valley", flags, None).1;
            let [simulating, writing, running] =
                ["simulating_s", "writing_s", "run_s"].map(|key| outcome[key].as_f64().unwrap());
            [simulating, writing, running, (simulating + writing - running) / writing]
        },
    );
}

fn main() {
    // `cargo test --benches` runs this too, without `--bench`.
    if std::env::args().any(|argument| argument == "--bench") {
        println!("The median of {ROUNDS} rounds, and their range.");
        cores("village", VILLAGE, "--seeds 1-20 --vary thing.miner.count=4..8 --for 14d");
        cores("valley", "valley", "--seeds 1-24 --set area.village.count=1 --for 7d");
        memory();
        overlap();
    }
}
