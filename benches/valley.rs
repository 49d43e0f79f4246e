//! The valley's speed. Compare the rows of one group within one run: absolute times drift from run to run.

use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use genius_loci::{Detail, Simulation, Source};

const DAY: Duration = Duration::from_secs(86_400);
const RESIDENTS: u32 = 26;

/// A valley that has lived for a day, so that its route tables are built and its people have memories.
fn valley(villages: u32, threads: Option<usize>) -> Simulation {
    let world = Source::built_in("valley").set(&format!("area.village.count={villages}")).load().unwrap();
    let mut simulation = Simulation::new(&world, 1);
    if let Some(threads) = threads {
        simulation.set_threads(threads).unwrap();
    }
    simulation.advance(DAY).unwrap();
    simulation
}

/// Times `days` from the same start on every iteration. The throughput is in villager-days.
fn measure(
    criterion: &mut Criterion,
    group: &str,
    row: &str,
    (villages, days): (u32, u32),
    start: impl Fn() -> Simulation,
) {
    let mut group = criterion.benchmark_group(group);
    group.sampling_mode(SamplingMode::Flat).sample_size(10).warm_up_time(Duration::from_millis(1));
    // Building a large valley takes a while, so it is put off until the row is really run.
    let start = std::cell::LazyCell::new(start);
    group.throughput(Throughput::Elements(u64::from(villages * RESIDENTS * days)));
    group.bench_function(BenchmarkId::from_parameter(row), |bencher| {
        bencher.iter_batched_ref(
            || start.clone(),
            |simulation| simulation.advance(DAY * days).unwrap(),
            BatchSize::PerIteration,
        );
    });
}

fn year(criterion: &mut Criterion) {
    measure(criterion, "year", "unwatched", (4, 365), || valley(4, None));
}

fn villages(criterion: &mut Criterion) {
    for count in [4, 40, 400, 4000] {
        measure(criterion, "villages", &count.to_string(), (count, 1), || valley(count, Some(1)));
    }
}

fn threads(criterion: &mut Criterion) {
    for (group, threads) in [("one thread", 1), ("two threads", 2)] {
        measure(criterion, group, "4 villages", (4, 30), || valley(4, Some(threads)));
        measure(criterion, group, "400 villages", (400, 1), || valley(400, Some(threads)));
    }
}

fn detail(criterion: &mut Criterion) {
    for (row, detail, watched) in [
        ("unwatched", Detail::Auto, None),
        ("one pub", Detail::Auto, Some("village-1/pub")),
        ("full", Detail::Full, None),
    ] {
        measure(criterion, "detail", row, (4, 7), || {
            let mut simulation = valley(4, Some(1));
            simulation.set_detail(detail);
            watched.into_iter().for_each(|area| simulation.observe(area).unwrap());
            simulation
        });
    }
}

criterion_group!(benches, year, villages, threads, detail);
criterion_main!(benches);
