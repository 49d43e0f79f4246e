//! What memory, rumours and plots cost the valley, against the same valley without them. Linux only, for the memory.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use genius_loci::{Simulation, Source};

const DAY: Duration = Duration::from_secs(86_400);
const RESIDENTS: u32 = 26;
const STORIES: [&str; 4] = ["news.toml", "accident.toml", "wedding.toml", "bake.toml"];

fn copy_without_stories(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (name, path) = (entry.file_name(), entry.path());
        if path.is_dir() {
            copy_without_stories(&path, &to.join(name));
        } else if !STORIES.iter().any(|story| name == *story) {
            fs::copy(path, to.join(name)).unwrap();
        }
    }
}

fn valley(folder: &Path, villages: u32) -> Simulation {
    let world = Source::path(folder).set(&format!("area.village.count={villages}")).load().unwrap();
    let mut simulation = Simulation::new(&world, 1);
    simulation.set_threads(1).unwrap();
    simulation
}

fn status_in_bytes(field: &str) -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next());
    kibibytes.unwrap().parse::<f64>().unwrap() * 1024.0
}

/// The two take turns a day at a time, so that the machine's moods fall on both. All three stories are in the span.
fn time(folders: [&Path; 2]) {
    const VILLAGES: u32 = 40;
    const DAYS: u32 = 30;
    let (mut valleys, mut took) = (folders.map(|folder| valley(folder, VILLAGES)), [0.0; 2]);
    for _ in 0..DAYS {
        for (valley, took) in valleys.iter_mut().zip(&mut took) {
            let began = Instant::now();
            valley.advance(DAY).unwrap();
            *took += began.elapsed().as_secs_f64() * 1e6 / f64::from(VILLAGES * RESIDENTS * DAYS);
        }
    }
    println!("a villager-day: {:.0} µs without, {:.0} µs with, {:.2} times", took[0], took[1], took[1] / took[0]);
}

/// What one more villager adds to a process of its own, once the theft is known.
fn weigh(folder: &Path) {
    const VILLAGES: u32 = 100;
    let lived = |villages| {
        let mut valley = valley(folder, villages);
        valley.advance(DAY * 12).unwrap();
        valley
    };
    // It stays alive, so that the larger one does not reuse its memory.
    let (_smallest, base) = (lived(2), status_in_bytes("VmRSS:"));
    let _large = lived(VILLAGES);
    print!("{:.0}", (status_in_bytes("VmHWM:") - base) / f64::from(VILLAGES * RESIDENTS));
}

fn memory(folders: [&Path; 2]) {
    let [without, with] = folders.map(|folder| {
        let child = Command::new(env::current_exe().unwrap()).arg("--weigh").arg(folder).output().unwrap();
        String::from_utf8(child.stdout).unwrap().parse::<f64>().unwrap()
    });
    println!("a villager: {without} B without, {with} B with, {:.2} times", with / without);
}

fn decade(folder: &Path) {
    let mut valley = valley(folder, 4);
    for year in 1..=10 {
        valley.advance(DAY * 365).unwrap();
        let (resident, saved) = (status_in_bytes("VmRSS:") / 1e6, valley.to_bytes().len());
        println!("after year {year}: {resident:.2} MB resident, a snapshot of {saved} B");
    }
}

fn main() {
    if let Some(folder) = env::args().skip_while(|word| word != "--weigh").nth(1) {
        return weigh(Path::new(&folder));
    }
    let (whole, plain) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("worlds/valley"), tempfile::tempdir().unwrap());
    copy_without_stories(&whole, plain.path());
    fs::write(plain.path().join("constable.toml"), "kind.constable = { is = 'villager', without = 'evening_out' }")
        .unwrap();
    decade(&whole);
    time([plain.path(), &whole]);
    memory([plain.path(), &whole]);
}
