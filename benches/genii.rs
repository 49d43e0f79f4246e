//! What specialists and live rules cost. Compare the rows of one group within one run.

use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use genius_loci::{Simulation, Source};

const HOUR: Duration = Duration::from_secs(3600);
const ACTORS: usize = 100;

fn rounds(simulation: &Simulation, activity: &str) -> u64 {
    simulation.summary().activities.get(activity).map_or(0, |counts| counts.rounds)
}

/// Times six hours of a world that has run for one. The throughput is in rounds of `activity`.
fn measure(criterion: &mut Criterion, group: &str, row: usize, source: Source, activity: &str) {
    let mut start = Simulation::new(&source.load().unwrap(), 1);
    start.set_threads(1).unwrap();
    start.advance(HOUR).unwrap();
    let mut end = start.clone();
    end.advance(6 * HOUR).unwrap();
    let done = rounds(&end, activity) - rounds(&start, activity);
    assert!(done > 0 && end.summary().stalled.is_empty());
    let mut group = criterion.benchmark_group(group);
    group.sampling_mode(SamplingMode::Flat).sample_size(20).throughput(Throughput::Elements(done));
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    group.bench_function(BenchmarkId::from_parameter(row), |bencher| {
        bencher.iter_batched_ref(
            || start.clone(),
            |simulation| simulation.advance(6 * HOUR).unwrap(),
            BatchSize::PerIteration,
        );
    });
}

/// A specialist's cost is linear in its members if each turn that one gets costs the same, however many there are.
fn specialists(criterion: &mut Criterion) {
    for (goal, activity) in [
        ("queue", "queue_up"),
        ("counter", "order_and_wait"),
        ("seating", "sit_a_while"),
        ("game", "play_a_hand"),
        ("crew", "work_at_the_task"),
    ] {
        for members in [30, 300] {
            let mut source =
                Source::text(include_str!("worlds/market.toml")).set(&format!("thing.member.goals=[\"{goal}\"]"));
            for thing in ["member", "seat"] {
                source = source.set(&format!("thing.{thing}.count={members}"));
            }
            measure(criterion, goal, members, source, activity);
        }
    }
}

/// Each actor has one need that keeps it busy, and `rules` more goals that each wait for a signal of their own.
fn vigilant(rules: usize) -> Source {
    let each = |line: &dyn Fn(usize) -> String| (1..rules).map(line).collect::<String>();
    let goals = each(&|n| {
        format!("[goal.react{n}]\nwhen = \"actor.alert and clock.day > 0 and board.signal{n} > actor.nerve\"\n")
    });
    Source::text(&format!(
        r#"
        world.format = 1
        area.hall = {{}}
        thing.board = {{ kind = "board", in = "hall" }}
        thing.watcher = {{ kind = "watcher", in = "hall", count = {ACTORS} }}
        interaction.stretch = {{ takes = "10s", then = ["actor.stiffness = 0"] }}
        goal.loosen_up = {{ when = "actor.stiffness > 50" }}
        activity.stretch = {{ serves = "loosen_up", steps = ["do stretch(actor)"] }}
        activity.react = {{ serves = ["loosen_up", {served}], suitability = 0.1, steps = ["wait 1m"] }}
        {goals}
        [kind.board.props]
        {signals}
        [kind.watcher]
        performs = ["stretch"]
        suffers = ["stretch"]
        goals = ["loosen_up", {served}]
        props = {{ alert = true, nerve = {{ between = [1, 9] }}, stiffness = {{ between = [0, 50], per_hour = 300 }} }}
        "#,
        served = each(&|n| format!("\"react{n}\", ")),
        signals = each(&|n| format!("signal{n} = 0\n")),
    ))
}

fn live_rules(criterion: &mut Criterion) {
    for rules in [100, 500, 5000] {
        measure(criterion, "live rules", rules, vigilant(rules / ACTORS), "stretch");
    }
}

criterion_group!(benches, specialists, live_rules);
criterion_main!(benches);
