//! What plots in numbers cost. Compare the rows of one group within one run.

use std::time::Duration;

use criterion::{BatchSize, BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main};
use genius_loci::{Simulation, Source};

const DAY: Duration = Duration::from_secs(86_400);

const WORLD: &str = r#"
world.use = ["standard"]
goods.log = {}
area.land = {}
kind.village = {}
kind.stump.props.rot = 0
kind.pile.suffers = ["chop"]
kind.cutter = { is = "person", performs = ["chop"], goals = ["work"] }
interaction.chop = { takes = "10m-20m", then = ["make 1 log in target", "emit chopped(pile = target)"] }
goal.work = {}
activity.cut = { serves = "work", repeat = true, steps = ["do chop(pile)"] }
"#;

const VILLAGE: &str = r#"
prefab = { kind = "village", params = { stumps = 0 } }
thing.pile = { kind = "pile" }
thing.cutter = { kind = "cutter", count = 10 }
thing.stump = { kind = "stump", count = "$stumps" }
path = [{ from = "self", to = "next", takes = "1h" }]
"#;

/// Each instance waits in all three ways.
const WAITING: &str = r#"
[plot.decay]
each = "stump"
start = "sound"
transition.age = { from = "sound", after = "100d-200d" }
transition.rot = { from = "sound", when = "site.rot > 0" }
transition.split = { from = "sound", on = "chopped", bind = { site = "pile" } }
"#;

const BUSY: &str = r#"
[plot.carting]
each = "village"
start = "waiting"
transition.cart = { from = "waiting", to = "waiting", after = "20m-40m", when = "pile.log >= 20", then = ["use 20 log from pile"] }
"#;

/// After a day, by when every instance has been looked at.
fn woodland(villages: usize, stumps: usize, plots: &str) -> Simulation {
    let area = format!(
        "area.village = {{ in = \"land\", prefab = \"prefabs/village.toml\", count = {villages}, params.stumps = {stumps} }}"
    );
    let files = [("world.toml", format!("{WORLD}{area}\n{plots}")), ("prefabs/village.toml", VILLAGE.into())];
    let world = Source::files(files.map(|(name, text)| (name.to_owned(), text))).load().unwrap();
    let mut simulation = Simulation::new(&world, 1);
    simulation.advance(DAY).unwrap();
    simulation
}

fn one_day(
    group: &mut BenchmarkGroup<criterion::measurement::WallTime>,
    row: &str,
    start: &Simulation,
    threads: usize,
) {
    // A copy shares its shards until they change, and that first change is no part of a day.
    let copy = || {
        let mut simulation = start.clone();
        simulation.set_threads(threads).unwrap();
        simulation.advance(DAY / 24).unwrap();
        simulation
    };
    group.sample_size(10).sampling_mode(SamplingMode::Flat).warm_up_time(Duration::from_millis(300));
    let live = |simulation: &mut Simulation| simulation.advance(DAY).unwrap();
    group.bench_function(row, |bencher| bencher.iter_batched_ref(copy, live, BatchSize::PerIteration));
}

/// A day of ten villages, with and without an instance at each of their 10,000 stumps.
fn waiting(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("waiting");
    for (row, plots, instances) in [("none", "", 0), ("10,000 instances", WAITING, 10_000)] {
        let start = woodland(10, 1000, plots);
        assert_eq!(start.plots().values().map(|plot| plot.instances.len()).sum::<usize>(), instances);
        one_day(&mut group, row, &start, 1);
    }
}

/// A day of 1,000 villages, in each of which an instance fires about twice an hour.
fn threads(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("threads");
    for (name, plots) in [("no plot", ""), ("1,000 instances", BUSY)] {
        let start = woodland(1000, 0, plots);
        assert!(start.plots().values().all(|plot| plot.transitions["cart"].firings > 30_000));
        [1, 2].into_iter().for_each(|threads| one_day(&mut group, &format!("{name}/{threads}"), &start, threads));
    }
}

criterion_group!(benches, waiting, threads);
criterion_main!(benches);
