//! The confidence interval of a mean.

use std::f64::consts::FRAC_PI_2;

/// How often an interval may miss the truth, unless it shares that risk with others.
pub const RISK: f64 = 0.05;
/// With more degrees of freedom than this, a quantile hardly changes.
const DEGREES_MAX: usize = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub middle: f64,
    pub margin: f64,
}

pub fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

impl Interval {
    /// `quantile` is Student's, for this many samples. It takes two at least.
    pub fn of(samples: &[f64], quantile: f64) -> Self {
        let (middle, count) = (mean(samples), samples.len() as f64);
        let variance = samples.iter().map(|sample| (sample - middle).powi(2)).sum::<f64>() / (count - 1.0);
        Self { middle, margin: quantile * (variance / count).sqrt() }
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
        let Interval { middle, margin } = Interval::of(&[1.0, 2.0, 3.0, 4.0, 5.0], t_quantile(4, RISK));
        assert!(middle == 3.0 && (margin - 1.963).abs() < 0.002, "{middle} {margin}");
    }

    #[test]
    fn a_narrower_margin_takes_more_samples() {
        // The deviation is 1.581: 12 samples leave a margin of 1.005, and 13 one of 0.955.
        assert_eq!(samples_needed(5, 1.963, 1.0), 13);
        assert_eq!(samples_needed(5, 1.963, 3.0), 6);
    }
}
