//! A game's frames over 100,000 villagers. It reports percentiles, which criterion does not.

#[path = "../tests/scenarios/valley_files.rs"]
mod valley_files;

use std::time::{Duration, Instant};

use genius_loci::{Command, Place, Query, Recall, Simulation, Source};
use valley_files::valley_files;

/// With the town's twenty quarters, 26 residents in each make 100,100.
const VILLAGES: usize = 3830;
const QUARTERS: usize = 20;
/// Thirty world seconds a real second, at sixty frames.
const FRAME: Duration = Duration::from_millis(500);
const FRAMES_AN_HOUR: usize = 7200;
const TRAIL: Duration = Duration::from_secs(30 * 60);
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

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    std::hint::black_box(work());
    started.elapsed()
}

/// The times of some frames, and the most by which the watched places and the others fell behind the game.
#[derive(Default)]
struct Frames {
    times: Vec<Duration>,
    watched_behind: Duration,
    others_behind: Duration,
}

impl Frames {
    /// What a budget leaves undone is owed to the next frame. `command` comes in the first, out of its budget.
    fn of(
        simulation: &mut Simulation,
        count: usize,
        budget: Option<Duration>,
        mut command: impl FnMut(&mut Simulation),
    ) -> Self {
        let (mut frames, mut owed) = (Self::default(), Duration::ZERO);
        for nth in 0..count {
            let spent = if nth == 0 { timed(|| command(simulation)) } else { Duration::ZERO };
            let advancing = timed(|| match budget {
                Some(all) => {
                    owed = simulation.advance_within(owed + FRAME, all.saturating_sub(spent)).unwrap().remaining
                }
                None => simulation.advance(FRAME).unwrap(),
            });
            frames.times.push(spent + advancing);
            frames.watched_behind = frames.watched_behind.max(owed);
            frames.others_behind = frames.others_behind.max(owed + simulation.trails_by());
        }
        frames
    }

    fn report(self, row: &str) {
        let [watched, others] = [self.watched_behind, self.others_behind].map(|behind| behind.as_secs_f64());
        println!("{}{watched:>18.1}{others:>17.1}", percentiles(row, self.times));
    }
}

fn percentiles(row: &str, mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let millis = |share: f64| times[((times.len() - 1) as f64 * share) as usize].as_secs_f64() * 1e3;
    format!("{row:<44}{:>8}{:>9.3}{:>9.3}{:>9.3}", times.len(), millis(0.5), millis(0.99), millis(1.0))
}

/// One of each in each of a hundred frames.
fn calls(world: &str, simulation: &mut Simulation, area: &str) {
    let actors = simulation.select(&Query::all().actors().inside(area)).unwrap();
    let mut rows = ["an effect", "why", "evaluate", "recall", "select all actors"].map(|call| (call, Vec::new()));
    for &actor in actors.iter().cycle().take(100) {
        simulation.advance(FRAME).unwrap();
        let hunger = format!("{}.hunger", simulation.name_of(actor).unwrap());
        rows[1].1.push(timed(|| simulation.why(actor).unwrap()));
        rows[2].1.push(timed(|| simulation.evaluate(&hunger).unwrap()));
        rows[3].1.push(timed(|| simulation.recall(actor, &Recall::all()).unwrap()));
        rows[4].1.push(timed(|| simulation.select(&Query::all().actors()).unwrap()));
        rows[0].1.push(timed(|| simulation.apply(&format!("{hunger} = 10")).unwrap()));
    }
    rows.into_iter().for_each(|(call, times)| println!("{}", percentiles(&format!("{world}: {call}"), times)));
}

/// Each is the call together with the frame after it, which pays for the copy.
fn background_saves(simulation: &mut Simulation) -> Vec<Duration> {
    let save = |_| {
        let mut pending = None;
        let held = timed(|| {
            pending = simulation.in_background(Simulation::to_bytes).ok();
            simulation.apply("quarter-1/tavern.uproar = false").and_then(|()| simulation.advance(FRAME)).unwrap()
        });
        pending.unwrap().wait().map(|_| held).unwrap()
    };
    (0..20).map(save).collect()
}

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let mut simulation = country();
    simulation.advance(Duration::from_secs(86_400)).unwrap();
    println!("{} actors on {} threads, times in ms", simulation.summary().actors, simulation.threads());
    println!("{:<44}  frames      p50      p99      max  watched behind, s  others behind, s", "");

    let morning = simulation.to_bytes();
    for (row, budget, trail) in [
        ("05:00-09:00", None, Duration::ZERO),
        ("05:00-09:00, trailing", None, TRAIL),
        ("05:00-09:00, 2 ms budget", Some(BUDGET), Duration::ZERO),
        ("05:00-09:00, 2 ms budget, trailing", Some(BUDGET), TRAIL),
    ] {
        // A clone would leave its copying to the frames.
        simulation = Simulation::from_bytes_in(&morning, simulation.world()).unwrap();
        simulation.allow_trailing(trail);
        Frames::of(&mut simulation, 4 * FRAMES_AN_HOUR, budget, |_| ()).report(row);
    }
    // Away from the full hour, when everybody's timetable turns over at once.
    simulation.advance(Duration::from_secs(20 * 60)).unwrap();
    simulation.settle();
    let player = simulation.submit(Command::spawn("player", Place::from("village-1/street"))).unwrap().unwrap();
    let teleport = |simulation: &mut Simulation| {
        simulation.submit(Command::teleport(player, Place::from("quarter-1/street"))).unwrap();
        simulation.observe("town").unwrap();
    };
    Frames::of(&mut simulation, 1, Some(BUDGET), teleport).report("the teleport's own frame");
    Frames::of(&mut simulation, 599, Some(BUDGET), |_| ()).report("the ten seconds after it");

    // Ten minutes in which only the watched have run.
    let later = simulation.now() + Duration::from_secs(600);
    while simulation.now() < later {
        simulation.advance_within(later - simulation.now(), Duration::ZERO).unwrap();
    }
    calls("a village that trails", &mut simulation, "village-3000");

    let mut town = Simulation::new(&Source::built_in("town").load().unwrap(), 1);
    town.observe("quarter-1").unwrap();
    town.advance(Duration::from_secs(86_400 + 5 * 3600)).unwrap();
    calls("the town, watched", &mut town, "quarter-1");
    calls("the town, unwatched", &mut town, "quarter-2");
    println!("{}", percentiles("the town: a save in the background", background_saves(&mut town)));
}
