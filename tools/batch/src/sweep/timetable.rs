//! When a run stops to be sampled or saved. Times are milliseconds since the world's start.

pub const DAY_MS: f64 = 86_400_000.0;

/// Samples fall on the start, on each multiple of their period and on the end. Snapshots leave out the start.
#[derive(Clone, Copy, Debug)]
pub struct Timetable {
    pub end: u64,
    pub sample: u64,
    pub snapshot: Option<u64>,
}

impl Timetable {
    /// The first stop after `now`, which is before the end.
    pub fn next_stop(self, now: u64) -> u64 {
        let periods = self.snapshot.into_iter().chain([self.sample]);
        periods.map(|period| (now / period + 1).saturating_mul(period)).fold(self.end, u64::min)
    }

    pub fn has_sample_at(self, time: u64) -> bool {
        time.is_multiple_of(self.sample) || time == self.end
    }

    pub fn has_snapshot_at(self, time: u64) -> bool {
        self.snapshot.is_some_and(|period| time > 0 && time.is_multiple_of(period) || time == self.end)
    }

    pub fn samples(self) -> impl Iterator<Item = u64> {
        self.multiples(self.sample)
    }

    pub fn snapshots(self) -> impl Iterator<Item = u64> {
        self.snapshot.into_iter().flat_map(move |period| self.multiples(period).skip(1))
    }

    fn multiples(self, period: u64) -> impl Iterator<Item = u64> {
        (0..self.end.div_ceil(period)).map(move |nth| nth * period).chain([self.end])
    }
}
