//! Long routes on Moving AI's maps, beside the `pathfinding` crate's A* and `hierarchical_pathfinding`.
//!
//! ```text
//! cargo bench --manifest-path benches/peers/routes/Cargo.toml -- MAP_FOLDER
//! ```
//!
//! Every query of every map is checked, tile by tile. Up to 200 of those that are at least half as long as their map's
//! longest are then timed, in rounds in which the contenders take turns, and each contender's median round counts. A
//! row's figures are those of the map on which our lead is least. Detail goes to stderr, and each row to stdout as a
//! line of JSON.

mod contenders;
mod scenario;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use contenders::Finder;
use scenario::{Query, Scenario};

const ROUNDS: usize = 5;
/// A turn goes through the queries as often as it takes to last this long.
const TURN_MIN: Duration = Duration::from_millis(50);

/// How one contender did on one map.
struct Outcome {
    name: String,
    preparation: Duration,
    /// The queries for which it gave no legal route.
    missed: usize,
    /// For each of the others, the share by which its route is longer than the published one.
    excesses: Vec<f64>,
    /// For each round, the mean time of a long query.
    rounds: Vec<Duration>,
}

impl Outcome {
    fn micros(&self) -> f64 {
        let mut rounds = self.rounds.clone();
        rounds.sort_unstable();
        rounds[rounds.len() / 2].as_secs_f64() * 1e6
    }
}

fn percent(shares: &[f64]) -> f64 {
    100.0 * shares.iter().sum::<f64>() / shares.len() as f64
}

fn prepare<'a>(
    scenario: &Scenario,
    name: String,
    build: impl FnOnce() -> Result<Finder<'a>, String>,
) -> Result<(Finder<'a>, Outcome), String> {
    let began = Instant::now();
    let find = build().map_err(|error| format!("{}: {error}", scenario.name))?;
    let preparation = began.elapsed();
    let excess = |query: &Query| {
        let length = scenario.map.length_of(query, &find(query.from, query.to)?)?;
        Some(if length == query.optimal { 0.0 } else { (length / query.optimal - 1.0).abs() })
    };
    let excesses: Vec<_> = scenario.queries.iter().filter_map(excess).collect();
    let missed = scenario.queries.len() - excesses.len();
    Ok((find, Outcome { name, preparation, missed, excesses, rounds: Vec::new() }))
}

fn take_turn(find: &Finder, queries: &[&Query]) -> Duration {
    let (began, mut asked) = (Instant::now(), 0);
    while began.elapsed() < TURN_MIN {
        for query in queries {
            black_box(find(black_box(query.from), black_box(query.to)));
        }
        asked += queries.len() as u32;
    }
    began.elapsed() / asked
}

/// Ours, A*, and the fastest of the hierarchical caches.
fn race(scenario: &Scenario) -> Result<[Outcome; 3], String> {
    let (map, long) = (&scenario.map, scenario.long_queries());
    let mut field = vec![
        prepare(scenario, "ours".into(), || contenders::ours(map))?,
        prepare(scenario, "pathfinding's A*".into(), || Ok(contenders::a_star(map)))?,
    ];
    for size in contenders::CHUNK_SIZES.into_iter().filter(|&size| size < map.width.max(map.height)) {
        field.push(prepare(scenario, format!("hierarchical, chunks of {size}"), || {
            Ok(contenders::hierarchical(map, size))
        })?);
    }
    for _ in 0..ROUNDS {
        field.iter_mut().for_each(|(find, outcome)| outcome.rounds.push(take_turn(find, &long)));
    }
    let (name, queries) = (&scenario.name, scenario.queries.len());
    eprintln!("{name}: {} by {} tiles, {queries} queries, {} long ones timed", map.width, map.height, long.len());
    eprintln!(
        "  {:<28}{:>14}{:>14}{:>8}{:>14}{:>10}",
        "", "preparation", "a long route", "missed", "mean excess", "worst"
    );
    let mut outcomes: Vec<_> = field.into_iter().map(|(_, outcome)| outcome).collect();
    for outcome @ Outcome { name, missed, excesses, .. } in &outcomes {
        let (millis, micros) = (outcome.preparation.as_secs_f64() * 1e3, outcome.micros());
        let (mean, worst) = (percent(excesses), 100.0 * excesses.iter().copied().fold(0.0, f64::max));
        eprintln!("  {name:<28}{millis:>11.1} ms{micros:>11.1} µs{missed:>8}{mean:>13.3}%{worst:>9.3}%");
    }
    outcomes[2..].sort_by(|one, other| one.micros().total_cmp(&other.micros()));
    outcomes.truncate(3);
    outcomes.try_into().map_err(|_| format!("{name}: too small for any size of chunk"))
}

fn print_row(what: &str, [ours, peer, ratio]: [String; 3], target: &str, met: bool) {
    println!(
        "{}",
        serde_json::json!({ "what": what, "ours": ours, "peer": peer, "ratio": ratio, "target": target, "met": met })
    );
}

fn run(folder: &Path) -> Result<(), String> {
    let scenarios = Scenario::all_in(folder)?;
    let races = scenarios.iter().map(race).collect::<Result<Vec<_>, _>>()?;
    for (peer, name, target, lead_min) in
        [(1, "pathfinding's A*", "10 times faster", 10.0), (2, "hierarchical_pathfinding", "ahead", 1.0)]
    {
        let mut leads: Vec<_> = races.iter().map(|race| race[peer].micros() / race[0].micros()).zip(0..).collect();
        leads.sort_by(|one, other| one.0.total_cmp(&other.0));
        let [(least, worst), (most, best)]: [(f64, usize); 2] = [leads[0], leads[leads.len() - 1]];
        let figures = [
            format!("{:.1} µs", races[worst][0].micros()),
            format!("{name}: {:.1} µs", races[worst][peer].micros()),
            format!("{least:.1} times faster, and up to {most:.0} on {}", scenarios[best].name),
        ];
        let what = format!("a long route on {}, the closest of {} maps", scenarios[worst].name, races.len());
        print_row(&what, figures, target, least > lead_min);
    }
    let quality = |contender: usize| {
        let excesses: Vec<_> = races.iter().flat_map(|race| race[contender].excesses.clone()).collect();
        (percent(&excesses), races.iter().map(|race| race[contender].missed).sum::<usize>())
    };
    let ((excess, missed), (peer_excess, peer_missed)) = (quality(0), quality(2));
    let figures = [
        format!("{excess:.3}% longer, {missed} missed"),
        format!("hierarchical_pathfinding: {peer_excess:.1}% longer, {peer_missed} missed"),
        format!("{:.4} times the optimum", 1.0 + excess / 100.0),
    ];
    let queries: usize = scenarios.iter().map(|scenario| scenario.queries.len()).sum();
    let what = format!("all {queries} routes against their published lengths");
    print_row(&what, figures, "within 3% on average, none missed", excess <= 3.0 && missed == 0);
    Ok(())
}

fn main() -> ExitCode {
    // Cargo adds `--bench`, and runs this in the package's folder. The shell's `PWD` still says where the user is.
    let folder = std::env::args_os().skip(1).find(|argument| argument != "--bench");
    let folder = folder.map(|folder| PathBuf::from(std::env::var_os("PWD").unwrap_or_default()).join(folder));
    match folder.ok_or("give the folder of the .map and .map.scen files".into()).and_then(|folder| run(&folder)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
