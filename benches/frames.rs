//! A game's frames over 100,000 villagers. It reports percentiles, which criterion does not.

#[path = "../tests/scenarios/valley_files.rs"]
mod valley_files;

use std::time::{Duration, Instant};

use genius_loci::{Command, Place, Simulation, Source};
use valley_files::valley_files;

/// With the town's twenty quarters, 26 residents in each make 100,100.
const VILLAGES: usize = 3830;
const QUARTERS: usize = 20;
/// Thirty world seconds a real second, at sixty frames.
const FRAME: Duration = Duration::from_millis(500);
const FRAMES_AN_HOUR: usize = 7200;
const BUDGET: Duration = Duration::from_millis(2);

/// The valley, and a town whose quarters are villages so close together that they are one settlement of 520.
fn country() -> Simulation {
    let mut files = valley_files();
    let (_, village) = files.iter().find(|(name, _)| name == "prefabs/village.toml").unwrap();
    let town = format!(
        "area.town = {{}}\narea.quarter = {{ in = 'town', prefab = 'prefabs/quarter.toml', count = {QUARTERS} }}"
    );
    let quarter = village.replace("takes = \"2h\"", "takes = \"30s\"");
    files.extend([("prefabs/quarter.toml".into(), quarter), ("town.toml".into(), town)]);
    let world = Source::files(files).set(&format!("area.village.count={VILLAGES}")).load().unwrap();
    let mut simulation = Simulation::new(&world, 1);
    simulation.observe("village-1").unwrap();
    simulation.observe("village-2").unwrap();
    simulation
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

fn report(row: &str, mut times: Vec<Duration>) {
    times.sort_unstable();
    let millis = |share: f64| times[((times.len() - 1) as f64 * share) as usize].as_secs_f64() * 1e3;
    let late = times.iter().filter(|&&time| time > Duration::from_millis(3)).count();
    println!("{row:<28}{:>8}{:>9.2}{:>9.2}{:>9.2}{late:>11}", times.len(), millis(0.5), millis(0.99), millis(1.0));
}

fn unbudgeted(simulation: &mut Simulation, hours: usize) -> Vec<Duration> {
    (0..hours * FRAMES_AN_HOUR).map(|_| timed(|| simulation.advance(FRAME).unwrap())).collect()
}

/// What a frame leaves undone is owed to the next. `command` comes in the first frame, out of its budget.
fn budgeted(simulation: &mut Simulation, frames: usize, mut command: impl FnMut(&mut Simulation)) -> Vec<Duration> {
    let mut owed = Duration::ZERO;
    let frame = |nth| {
        timed(|| {
            let spent = if nth == 0 { timed(|| command(simulation)) } else { Duration::ZERO };
            owed = simulation.advance_within(owed + FRAME, BUDGET.saturating_sub(spent)).unwrap().remaining;
        })
    };
    (0..frames).map(frame).collect()
}

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let mut simulation = country();
    simulation.advance(Duration::from_secs(86_400)).unwrap();
    println!("{} actors on {} threads, times in ms", simulation.summary().actors, simulation.threads());
    println!("{:<28}{:>8}{:>9}{:>9}{:>9}{:>11}", "", "frames", "p50", "p99", "max", "over 3 ms");

    report("05:00-09:00", unbudgeted(&mut simulation.clone(), 4));
    report("05:00-09:00, 2 ms budget", budgeted(&mut simulation, 4 * FRAMES_AN_HOUR, |_| ()));
    // Away from the full hour, when everybody's timetable turns over at once.
    simulation.advance(Duration::from_secs(20 * 60)).unwrap();
    let player = simulation.submit(Command::spawn("player", Place::from("village-1/street"))).unwrap().unwrap();
    let teleport = |simulation: &mut Simulation| {
        simulation.submit(Command::teleport(player, Place::from("quarter-1/street"))).unwrap();
        simulation.observe("town").unwrap();
    };
    let arrival = budgeted(&mut simulation, 600, teleport);
    report("the teleport's own frame", arrival[..1].to_vec());
    report("the ten seconds after it", arrival[1..].to_vec());
}
