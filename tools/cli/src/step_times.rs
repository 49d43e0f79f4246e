//! How long the slices of a run took, in constant memory however many there are.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

/// The leading bits of a time that are kept, which makes a percentile exact to within 1%.
const KEPT_BITS: u32 = 8;

#[derive(Debug, Default)]
pub struct StepTimes {
    /// How many slices took each rounded number of nanoseconds.
    counts: BTreeMap<u64, u64>,
    longest: Duration,
    pub total: Duration,
}

/// In microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

impl StepTimes {
    pub fn record(&mut self, took: Duration) {
        let nanos = took.as_nanos() as u64;
        let dropped = (u64::BITS - nanos.leading_zeros()).saturating_sub(KEPT_BITS);
        *self.counts.entry(nanos >> dropped << dropped).or_default() += 1;
        self.longest = self.longest.max(took);
        self.total += took;
    }

    pub fn percentiles(&self) -> Percentiles {
        let slices: u64 = self.counts.values().sum();
        let at = |percent: u64| {
            let mut passed = 0;
            let reached = self.counts.iter().find(|&(_, count)| {
                passed += count;
                passed * 100 >= slices * percent
            });
            reached.map_or(0.0, |(&nanos, _)| nanos as f64 / 1000.0)
        };
        Percentiles { p50: at(50), p99: at(99), max: self.longest.as_nanos() as f64 / 1000.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_within_one_percent() {
        let mut times = StepTimes::default();
        (1..=1000).for_each(|micros| times.record(Duration::from_micros(micros)));
        let Percentiles { p50, p99, max } = times.percentiles();
        assert!((495.0..=500.0).contains(&p50) && (980.0..=990.0).contains(&p99) && max == 1000.0, "{p50} {p99} {max}");
    }
}
