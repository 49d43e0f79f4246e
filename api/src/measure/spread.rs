//! The mean of a figure over many runs, and its confidence interval.

use std::f64::consts::FRAC_PI_2;

/// How often an interval may miss the truth, unless it shares that risk with others.
pub const RISK: f64 = 0.05;
/// With more degrees of freedom than this, a quantile hardly changes.
const DEGREES_MAX: usize = 1000;

/// How a figure is spread over runs, in constant memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spread {
    /// How many values have been added.
    pub count: u64,
    /// Their mean.
    pub mean: f64,
    /// The lowest.
    pub least: f64,
    /// The highest.
    pub most: f64,
    /// The sum of the squared deviations from the mean, by Welford's method.
    squares: f64,
}

impl Spread {
    /// Takes one more run's value.
    pub fn add(&mut self, value: f64) {
        let (step, is_first) = (value - self.mean, self.count == 0);
        self.count += 1;
        self.mean += step / self.count as f64;
        self.squares += step * (value - self.mean);
        (self.least, self.most) = if is_first { (value, value) } else { (self.least.min(value), self.most.max(value)) };
    }

    /// Half the width of the mean's 95% confidence interval, by Student's distribution. It takes two runs.
    pub fn margin(&self) -> Option<f64> {
        (self.count > 1).then(|| t_quantile(self.count as usize - 1, RISK) * self.standard_error())
    }

    pub(crate) fn standard_error(&self) -> f64 {
        (self.squares / (self.count as f64 - 1.0) / self.count as f64).sqrt()
    }
}

/// How many standard errors a mean is off by, in either direction, with the probability `risk`.
pub fn t_quantile(degrees: usize, risk: f64) -> f64 {
    let degrees = degrees.min(DEGREES_MAX);
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..48 {
        let angle = (low + high) / 2.0;
        if share_within(degrees, angle) < 1.0 - risk { low = angle } else { high = angle }
    }
    (degrees as f64).sqrt() * high.tan()
}

/// How much of Student's distribution lies within `√degrees · tan(angle)` of 0. For whole degrees it is a finite series.
fn share_within(degrees: usize, angle: f64) -> f64 {
    let ((sine, cosine), is_odd) = (angle.sin_cos(), degrees % 2 == 1);
    let (mut term, mut sum) = (if is_odd { cosine } else { 1.0 }, 0.0);
    for power in (degrees % 2..degrees).step_by(2) {
        sum += term;
        term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
    }
    if is_odd { (angle + sine * sum) / FRAC_PI_2 } else { sine * sum }
}

/// How many samples like these `count` would narrow a 95% interval's margin to `wanted`.
pub fn samples_needed(count: usize, margin: f64, wanted: f64) -> u64 {
    let deviation = margin / t_quantile(count - 1, RISK) * (count as f64).sqrt();
    let called_for = |samples: u64| (t_quantile(samples as usize - 1, RISK) * deviation / wanted).powi(2).ceil() as u64;
    let least = called_for(DEGREES_MAX as u64 + 1).max(count as u64 + 1);
    (least..u64::MAX).find(|&samples| called_for(samples) <= samples).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_the_published_table() {
        let at_95 = [(1, 12.706), (2, 4.303), (4, 2.776), (7, 2.365), (15, 2.131), (120, 1.980), (1_000_000, 1.961)];
        let at_999 = [(1, 636.619), (3, 12.924), (7, 5.408), (30, 3.646)];
        for (risk, table) in [(RISK, &at_95[..]), (0.001, &at_999)] {
            for &(degrees, published) in table {
                let found = t_quantile(degrees, risk);
                assert!((found - published).abs() < 0.002, "{degrees} at {risk}: {found}");
            }
        }
    }

    #[test]
    fn an_interval_is_t_standard_errors_wide() {
        let mut spread = Spread::default();
        [-3.0, -1.0, -5.0, -2.0, -4.0].into_iter().for_each(|value| spread.add(value));
        assert_eq!((spread.mean, spread.least, spread.most), (-3.0, -5.0, -1.0));
        assert!((spread.margin().unwrap() - 1.963).abs() < 0.002);
    }

    #[test]
    fn a_narrower_margin_takes_more_samples() {
        // The deviation is 1.581: 12 samples leave a margin of 1.005, and 13 one of 0.955.
        assert_eq!(samples_needed(5, 1.963, 1.0), 13);
        assert_eq!(samples_needed(5, 1.963, 3.0), 6);
    }
}
