//! What the packages here share: taking turns, and a row of the table.

use std::fmt::Display;

/// Measures each side once a round, and returns the median of each. The side that goes first rotates, so that a drift
/// in the machine's speed falls on all alike.
pub fn medians<const SIDES: usize>(rounds: usize, sides: [&mut dyn FnMut() -> f64; SIDES]) -> [f64; SIDES] {
    let mut samples = [const { Vec::new() }; SIDES];
    for round in 0..rounds {
        for side in (0..SIDES).map(|turn| (round + turn) % SIDES) {
            samples[side].push(sides[side]());
        }
    }
    samples.map(|mut side| {
        side.sort_by(f64::total_cmp);
        side[side.len() / 2]
    })
}

/// One line of the table.
pub struct Row {
    pub what: String,
    pub ours: String,
    pub peer: String,
    pub ratio: String,
    pub target: &'static str,
    pub met: bool,
}

impl Row {
    pub fn print(&self) {
        let Self { what, ours, peer, ratio, target, met } = self;
        let row = serde_json::json!({ "what": what, "ours": ours, "peer": peer, "ratio": ratio, "target": target, "met": met });
        println!("{row}");
    }
}

/// Three significant digits, or the whole number if it has more.
pub fn figure(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().take_while(|&&bound| value < bound).count();
    format!("{value:.decimals$}")
}

pub fn time(nanos: f64) -> String {
    let (size, unit) =
        [(1e9, "s"), (1e6, "ms"), (1e3, "µs")].into_iter().find(|unit| nanos >= unit.0).unwrap_or((1.0, "ns"));
    format!("{} {unit}", figure(nanos / size))
}

/// The command line, without the flag that `cargo bench` adds.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| argument != "--bench").collect()
}

pub fn refuse(usage: impl Display) -> ! {
    eprintln!("error: {usage}");
    std::process::exit(2)
}
