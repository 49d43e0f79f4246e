//! A batch's folder on other systems: their line ends and their locks, and as the first release left it.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use fs4::FileExt;

use super::Desk;
use super::batches::{VILLAGE, column, rows};

const BATCH: &str = "--seeds 1-2 --for 2h --every 1h";

#[test]
fn a_snapshot_that_is_damaged_and_keeps_its_size_is_made_again() {
    let (desk, line) = (Desk::with_village(), format!("batch village.toml {BATCH} --out out"));
    desk.says(&line);
    let whole = desk.files("out");
    for name in ["runs/1/1h.loci", "runs/2/2h.loci"] {
        for tenths in [0, 5, 9] {
            let mut bytes = whole[name].clone();
            bytes[whole[name].len() * tenths / 10] ^= 1;
            desk.write(&format!("out/{name}"), bytes);
            assert_eq!(desk.json(&line)["ran"], 1, "{name}");
            assert!(desk.files("out") == whole);
        }
    }
}

#[test]
fn a_copy_of_the_world_with_crlf_is_the_same_batch() {
    let desk = Desk::with_village();
    desk.write("windows/village.toml", VILLAGE.replace('\n', "\r\n"));
    desk.says(&format!("batch village.toml {BATCH} --out whole"));
    for (out, worlds) in
        [("one", ["windows/village.toml", "village.toml"]), ("other", ["village.toml", "windows/village.toml"])]
    {
        for (world, part) in worlds.iter().zip(["1/2", "2/2"]) {
            assert_eq!(desk.json(&format!("batch {world} {BATCH} --part {part} --out {out}"))["ran"], 1);
        }
        desk.assert_same_folders(out, "whole");
    }
}

#[test]
fn no_file_that_is_read_is_locked() {
    let desk = Desk::with_village();
    let mut child = desk.start("batch village.toml --seeds 1 --for 30000d --no-snapshots --threads 1 --out out");
    while !desk.has("out/runs/1/samples.jsonl") && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    let is_locked = |name: &String| {
        File::open(desk.0.path().join("out").join(name)).is_ok_and(|file| FileExt::try_lock(&file).is_err())
    };
    let locked = Vec::from_iter(
        ["manifest.json", "runs/1/samples.jsonl", ".locks/1"].map(String::from).into_iter().filter(is_locked),
    );
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(locked, [".locks/1"]);
}

#[test]
fn a_part_clears_away_only_its_own_drafts_and_abandoned_ones() {
    let desk = Desk::with_village();
    let drafts = [
        ".loci-1of2-mine",
        "runs/1/.loci-mine",
        ".loci-2of2-old",
        ".loci-2of2-busy",
        ".loci-busy",
        "runs/2/.loci-busy",
    ];
    let line = format!("batch village.toml {BATCH} --out out --part");
    desk.says(&format!("{line} 3/3"));
    drafts.iter().for_each(|draft| desk.write(&format!("out/{draft}"), "half"));
    let old = File::options().write(true).open(desk.0.path().join("out/.loci-2of2-old")).unwrap();
    old.set_modified(SystemTime::now() - Duration::from_secs(3 * 24 * 3600)).unwrap();
    drop(old);
    desk.says(&format!("{line} 1/2"));
    assert_eq!(drafts.map(|draft| desk.has(&format!("out/{draft}"))), [false, false, false, true, true, true]);
}

#[test]
fn a_batch_shows_each_warning_of_its_variants_once() {
    let desk = Desk::with_village();
    let line =
        "batch village.toml --seeds 1 --for 1m --set interaction.yodel={} --vary thing.miner.count=1,2 --out out";
    assert_eq!(desk.says(line).matches("no actor performs `yodel`").count(), 1);
    assert_eq!(desk.json(line)["warnings"][0]["message"], "no actor performs `yodel`");
}

/// Its first run is done, its second was killed half way, and its third has not begun.
#[test]
fn a_folder_of_the_first_release_goes_on() {
    fn copy(from: &Path, name: &str, desk: &Desk) {
        let Ok(entries) = from.read_dir() else { return desk.write(name, std::fs::read(from).unwrap()) };
        for entry in entries.map(Result::unwrap) {
            copy(&entry.path(), &format!("{name}/{}", entry.file_name().display()), desk);
        }
    }
    let desk = Desk::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kept/batch-1"), ".", &desk);
    let before = desk.files("out");
    let outcome = desk.json("batch quarry.toml --seeds 1-3 --for 9h --every 270m --out out");
    assert_eq!([&outcome["ran"], &outcome["done"]], [2, 3]);
    let after = desk.files("out");
    assert!(["runs/1/9h.loci", "runs/2/4h30m.loci", "manifest.json"].iter().all(|&name| after[name] == before[name]));
    assert_eq!(column(&rows(&after["goods.csv"]), "made"), ["0", "8", "16"].repeat(3));
}
