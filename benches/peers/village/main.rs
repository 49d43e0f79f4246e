//! Whole worlds beside the floor, big-brain and bonsai-bt. It prints the rows that are named, in that order.

mod child;
mod floor;
#[path = "../measure.rs"]
mod measure;
mod ours;
mod scale;
mod shop;
mod speed;
mod tree;
mod utility;
mod villager;

use std::time::Duration;

use child::Job;
use floor::Floor;
use measure::refuse;
use ours::{DAY, HOUR};

const USAGE: &str = "expected [--quick] [--floor FILE] [--valley-villages N] ROWS...";

type Rows = fn(&Plan);

const ROWS: [(&str, Rows); 9] = [
    ("activity", speed::activity),
    ("day", speed::day),
    ("shop", shop::day),
    ("detail", speed::detail),
    ("threads", speed::threads),
    ("town", speed::town),
    ("million", scale::million),
    ("snapshot", scale::snapshot),
    ("dormant", scale::dormant),
];

struct Plan {
    size: Size,
    floor: Floor,
    /// For the largest valley, in place of what fits in memory.
    valley_villages: Option<u32>,
}

/// What the table calls by these names, and what stands in for it on a trial.
struct Size {
    /// The floor's population.
    village: u32,
    trading_villages: u32,
    million: u32,
    year: Duration,
    /// How often to measure what takes about a second.
    short_rounds: usize,
    /// How often to measure a large world, and for how long.
    long_rounds: usize,
    long_round: Duration,
}

impl Size {
    fn full() -> Self {
        let (village, trading_villages, million) = (10_000, 1000, 1_000_000);
        Self { village, trading_villages, million, year: 365 * DAY, short_rounds: 9, long_rounds: 3, long_round: DAY }
    }

    fn quick() -> Self {
        let (village, trading_villages, million) = (1000, 40, 6000);
        Self {
            village,
            trading_villages,
            million,
            year: 3 * DAY,
            short_rounds: 3,
            long_rounds: 1,
            long_round: 2 * HOUR,
        }
    }
}

fn main() {
    let mut plan = Plan { size: Size::full(), floor: Floor::Own, valley_villages: None };
    let (mut arguments, mut chosen) = (measure::arguments().into_iter(), Vec::new());
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().unwrap_or_else(|| refuse(USAGE));
        match argument.as_str() {
            child::FLAG => return Job::serve(&value()),
            "--quick" => plan.size = Size::quick(),
            "--floor" => plan.floor = Floor::compile(value().as_ref()),
            "--valley-villages" => plan.valley_villages = Some(value().parse().unwrap_or_else(|_| refuse(USAGE))),
            name => chosen.push(ROWS.iter().find(|rows| rows.0 == name).unwrap_or_else(|| refuse(USAGE)).1),
        }
    }
    if chosen.is_empty() {
        refuse(USAGE);
    }
    chosen.iter().for_each(|rows| rows(&plan));
}

/// `1,234,567`.
fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
