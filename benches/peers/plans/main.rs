//! A cold plan, beside dogoap. `--alone PROBLEM TIMES` runs only our side, for a profiler.

#[path = "../measure.rs"]
mod measure;
mod ours;
mod peer;
mod problems;

use std::time::Instant;

use measure::{Row, figure, medians, time};
use ours::Ours;
use peer::Dogoap;
use problems::{PROBLEMS, Problem};

const USAGE: &str = "expected no argument, --quick, or --alone door|craft TIMES";
const PLANS_A_ROUND: u32 = 500;
const TIMES_FASTER_MIN: f64 = 10.0;

fn main() {
    match measure::arguments().iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => PROBLEMS.iter().for_each(|problem| compare(problem, 31)),
        ["--quick"] => PROBLEMS.iter().for_each(|problem| compare(problem, 5)),
        ["--alone", name, times] => {
            let problem = PROBLEMS.iter().find(|problem| problem.name == name);
            let (Some(problem), Ok(times @ 1..)) = (problem, times.parse()) else { measure::refuse(USAGE) };
            let mut ours = Ours::new(problem);
            eprintln!("{}: {} a plan", problem.title, time(nanos_each(times, || ours.plan())));
        }
        _ => measure::refuse(USAGE),
    }
}

fn compare(problem: &Problem, rounds: usize) {
    let (mut ours, peer) = (Ours::new(problem), Dogoap::new(problem));
    let mut our_round = || nanos_each(PLANS_A_ROUND, || ours.plan());
    let [ours, peer] = medians(rounds, [&mut our_round, &mut || nanos_each(PLANS_A_ROUND, || peer.plan())]);
    Row {
        what: format!("a cold plan: {}", problem.title),
        ours: time(ours),
        peer: format!("dogoap: {}", time(peer)),
        ratio: format!("{} times as fast", figure(peer / ours)),
        target: "10 times",
        met: peer / ours >= TIMES_FASTER_MIN,
    }
    .print();
}

fn nanos_each(times: u32, mut plan: impl FnMut()) -> f64 {
    let started = Instant::now();
    (0..times).for_each(|_| plan());
    started.elapsed().as_nanos() as f64 / f64::from(times)
}
