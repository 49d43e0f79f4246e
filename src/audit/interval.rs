//! The confidence interval of a mean.

#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub middle: f64,
    pub margin: f64,
}

pub fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

impl Interval {
    /// At 95%, by Student's t. It takes two samples at least.
    pub fn of(samples: &[f64]) -> Self {
        let (middle, count) = (mean(samples), samples.len() as f64);
        let variance = samples.iter().map(|sample| (sample - middle).powi(2)).sum::<f64>() / (count - 1.0);
        Self { middle, margin: t_quantile(samples.len() - 1) * (variance / count).sqrt() }
    }
}

/// The 97.5th percentile: from the table while the series in 1/ν is poor, and then from that series.
pub fn t_quantile(degrees: usize) -> f64 {
    let inverse = 1.0 / degrees as f64;
    let series = [1.589, 2.556, 2.8225, 2.3723, 1.959_964].iter().fold(0.0, |sum, term| sum * inverse + term);
    [12.706, 4.303, 3.182].get(degrees - 1).copied().unwrap_or(series)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_the_published_table() {
        for (degrees, published) in [(1, 12.706), (4, 2.776), (7, 2.365), (15, 2.131), (120, 1.980)] {
            assert!((t_quantile(degrees) - published).abs() < 0.002, "{degrees}: {}", t_quantile(degrees));
        }
    }

    #[test]
    fn an_interval_is_t_standard_errors_wide() {
        let Interval { middle, margin } = Interval::of(&[1.0, 2.0, 3.0, 4.0, 5.0]);
        assert!(middle == 3.0 && (margin - 1.963).abs() < 0.002, "{middle} {margin}");
    }
}
