//! What moving the membrane costs, and what dormancy saves. Compare the rows of one group within one run.

use std::time::Duration;

use criterion::{BatchSize, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use genius_loci::{Simulation, Source};

const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(86_400);
const RESIDENTS: u64 = 26;

/// A valley that has lived for a day, on one thread.
fn valley(settings: &[&str]) -> Simulation {
    let source = settings.iter().fold(Source::built_in("valley"), |source, setting| source.set(setting));
    let mut simulation = Simulation::new(&source.load().unwrap(), 1);
    simulation.set_threads(1).unwrap();
    simulation.advance(DAY).unwrap();
    simulation
}

/// An observer arrives in a whole village, and its first instant is run. The throughput is in villagers.
fn refine(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("refine");
    group.throughput(Throughput::Elements(RESIDENTS)).sample_size(30);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    for (row, hours) in [("06:00", 1), ("11:00", 6), ("21:00", 16), ("03:00", 22)] {
        let mut start = valley(&[]);
        start.advance(HOUR * hours + Duration::from_secs(7)).unwrap();
        let arrive = |simulation: &mut Simulation| {
            simulation.observe("village-1").unwrap();
            simulation.advance(Duration::from_millis(1)).unwrap();
        };
        group
            .bench_function(row, |bencher| bencher.iter_batched_ref(|| start.clone(), arrive, BatchSize::PerIteration));
    }
}

/// The throughput is in village-days.
fn dormancy(criterion: &mut Criterion) {
    const VILLAGES: u64 = 4;
    const DAYS: u32 = 28;
    let mut group = criterion.benchmark_group("dormancy");
    group.throughput(Throughput::Elements(VILLAGES * u64::from(DAYS))).sampling_mode(SamplingMode::Flat);
    group.sample_size(10).warm_up_time(Duration::from_millis(300));
    for (row, is_dormant) in [("atomic", false), ("dormant", true)] {
        let start = valley(&[&format!("membrane.dormancy={is_dormant}")]);
        assert_eq!(start.summary().dormant > 0, is_dormant);
        let live = |simulation: &mut Simulation| simulation.advance(DAY * DAYS).unwrap();
        group.bench_function(row, |bencher| bencher.iter_batched_ref(|| start.clone(), live, BatchSize::PerIteration));
    }
}

criterion_group!(benches, refine, dormancy);
criterion_main!(benches);
