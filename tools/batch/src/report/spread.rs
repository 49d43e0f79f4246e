//! How a number is spread over runs, in constant memory.

use crate::audit::interval::{RISK, t_quantile};

#[derive(Clone, Copy, Debug, Default)]
pub struct Spread {
    pub count: u64,
    pub mean: f64,
    pub least: f64,
    pub most: f64,
    /// The sum of the squared deviations from the mean, by Welford's method.
    squares: f64,
}

impl Spread {
    pub fn add(&mut self, value: f64) {
        let (step, is_first) = (value - self.mean, self.count == 0);
        self.count += 1;
        self.mean += step / self.count as f64;
        self.squares += step * (value - self.mean);
        (self.least, self.most) = if is_first { (value, value) } else { (self.least.min(value), self.most.max(value)) };
    }

    /// Half the width of the mean's 95% confidence interval. It takes two runs.
    pub fn margin(&self) -> Option<f64> {
        let count = self.count as f64;
        (self.count > 1)
            .then(|| t_quantile(self.count as usize - 1, RISK) * (self.squares / (count - 1.0) / count).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_whole_sample() {
        let mut spread = Spread::default();
        [-3.0, -1.0, -5.0, -2.0, -4.0].into_iter().for_each(|value| spread.add(value));
        assert_eq!((spread.mean, spread.least, spread.most), (-3.0, -5.0, -1.0));
        assert!((spread.margin().unwrap() - 1.963).abs() < 0.002);
    }
}
