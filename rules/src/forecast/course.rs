//! How a number goes on from the present. Drift and the clock are straight lines, so whatever arithmetic makes of them is
//! one polynomial over another, until something stops or a `min` or `max` changes sides.

use smallvec::{SmallVec, smallvec};

use crate::Duration;
use crate::base::number;
use crate::model::expr::Arithmetic;

const HOUR_MS: f64 = Duration::HOUR.0 as f64;
/// A meeting of curves is looked for this much too soon, and then again from nearby, where it can be placed exactly.
const EARLY: f64 = 1.0 - 1e-9;
/// How closely a meeting of curves is pinned down, in hours.
const PRECISION: f64 = 1e-4 / HOUR_MS;

#[derive(Clone)]
pub struct Course {
    pub value: f64,
    shape: Trend,
}

#[derive(Clone)]
enum Trend {
    /// Its change per millisecond.
    Straight(f64),
    /// The first over the second, which is 1 at present.
    Curved(Box<[Polynomial; 2]>),
}

impl Course {
    #[inline]
    pub fn straight(value: f64, slope: f64) -> Self {
        Self { value, shape: Trend::Straight(slope) }
    }

    #[inline]
    pub fn flat(value: f64) -> Self {
        Self::straight(value, 0.0)
    }

    #[inline]
    pub fn is_flat(&self) -> bool {
        matches!(self.shape, Trend::Straight(0.0))
    }

    /// The change per millisecond of each, if both are straight lines.
    #[inline]
    pub fn slopes(&self, other: &Self) -> Option<[f64; 2]> {
        if let (Trend::Straight(own), Trend::Straight(its)) = (&self.shape, &other.shape) {
            Some([*own, *its])
        } else {
            None
        }
    }

    /// A `min` or `max` holds only until the two meet, and a quotient until its divisor is 0.
    pub fn combine(self, operator: Arithmetic, other: Self) -> Self {
        use Trend::Straight;
        let value = operator.apply(self.value, other.value);
        let slope = match (operator, &self.shape, &other.shape) {
            (Arithmetic::Min | Arithmetic::Max, ..) => {
                return if value == self.value { self } else { Self { value, ..other } };
            }
            _ if !(value.is_finite() && self.value.is_finite() && other.value.is_finite()) => 0.0,
            (Arithmetic::Add, &Straight(left), &Straight(right)) => number::sum(left, right),
            (Arithmetic::Subtract, &Straight(left), &Straight(right)) => number::sum(left, -right),
            (Arithmetic::Multiply, &Straight(slope), Straight(0.0)) => slope * other.value,
            (Arithmetic::Multiply, Straight(0.0), &Straight(slope)) => slope * self.value,
            (Arithmetic::Divide, &Straight(slope), Straight(0.0)) => slope / other.value,
            _ => return Self::curved(value, self.as_ratio(operator, &other)),
        };
        Self::straight(value, slope)
    }

    fn curved(value: f64, [mut above, mut below]: [Polynomial; 2]) -> Self {
        let scale = below.0[0];
        above.0.iter_mut().chain(&mut below.0).for_each(|factor| *factor /= scale);
        above.0[0] = value;
        Self { value, shape: Trend::Curved(Box::new([above, below])) }
    }

    fn ratio(&self) -> [Polynomial; 2] {
        match &self.shape {
            Trend::Straight(0.0) => [Polynomial(smallvec![self.value]), Polynomial(smallvec![1.0])],
            Trend::Straight(slope) => [Polynomial(smallvec![self.value, slope * HOUR_MS]), Polynomial(smallvec![1.0])],
            Trend::Curved(ratio) => (**ratio).clone(),
        }
    }

    fn as_ratio(&self, operator: Arithmetic, other: &Self) -> [Polynomial; 2] {
        let ([a, b], [c, d]) = (self.ratio(), other.ratio());
        let sign = if operator == Arithmetic::Subtract { -1.0 } else { 1.0 };
        match operator {
            Arithmetic::Multiply => [a.times(&c), b.times(&d)],
            Arithmetic::Divide => [a.times(&d), b.times(&c)],
            _ if b == d => [a.plus(sign, &c), b],
            _ => [a.times(&d).plus(sign, &c.times(&b)), b.times(&d)],
        }
    }

    /// For how many milliseconds it is sure to compare with another as it does now. `limit` is as far as matters.
    #[inline]
    pub fn keeps_order_for(&self, other: &Self, limit: Duration) -> f64 {
        let (Trend::Straight(left), Trend::Straight(right)) = (&self.shape, &other.shape) else {
            return self.keeps_order_on_curves_for(other, limit);
        };
        if number::same(*left, *right) {
            return f64::INFINITY;
        }
        // They are equal for as long as they are within rounding of each other.
        let (slack, speed) = (number::slack(self.value), (left - right).abs());
        let to_go = (other.value - self.value) * (left - right).signum();
        match number::same(self.value, other.value) {
            true => (to_go + slack) / speed,
            false if to_go > 0.0 => (to_go - slack) / speed,
            false => f64::INFINITY,
        }
    }

    #[inline(never)]
    fn keeps_order_on_curves_for(&self, other: &Self, limit: Duration) -> f64 {
        let difference = self.value - other.value;
        if !difference.is_finite() {
            return f64::INFINITY;
        }
        let ([above, below], slack) = (self.as_ratio(Arithmetic::Subtract, other), number::slack(self.value));
        let edges = [-slack, slack].map(|edge| above.plus(edge, &below));
        let is_parting = edges.iter().any(|edge| edge.0[0] == 0.0 && edge.0.iter().any(|&factor| factor != 0.0));
        if is_parting {
            return 0.0;
        }
        let limit = limit.0 as f64 / HOUR_MS;
        let hours = edges.iter().fold(limit, |hours, edge| edge.keeps_sign_for(hours));
        if hours < limit { hours * HOUR_MS * EARLY } else { f64::INFINITY }
    }
}

/// In hours from the present. The constant comes first.
#[derive(Clone, PartialEq)]
struct Polynomial(SmallVec<[f64; 4]>);

impl Polynomial {
    fn at(&self, hours: f64) -> f64 {
        self.0.iter().rfold(0.0, |sum, factor| sum * hours + factor)
    }

    fn plus(&self, times: f64, other: &Self) -> Self {
        let factor = |of: &Self, power| of.0.get(power).copied().unwrap_or(0.0);
        let add = |power| {
            let (own, added): (f64, f64) = (factor(self, power), times * factor(other, power));
            if power > 0 && number::same(own, -added) { 0.0 } else { own + added }
        };
        Self((0..self.0.len().max(other.0.len())).map(add).collect())
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = smallvec![0.0; self.0.len() + other.0.len() - 1];
        for (power, own) in self.0.iter().enumerate() {
            other.0.iter().zip(&mut product[power..]).for_each(|(factor, sum)| *sum += own * factor);
        }
        Self(product)
    }

    /// No later than its first zero, or than `limit`. While its slope keeps its sign, it can pass zero only once.
    fn keeps_sign_for(&self, limit: f64) -> f64 {
        let degree = self.0.len() - 1;
        if degree == 0 {
            return limit;
        }
        let slope = Self((1..=degree).map(|power| self.0[power] * (power as f64 / degree as f64)).collect());
        let (mut before, mut after) = (0.0, slope.keeps_sign_for(limit));
        let has_turned = |hours| self.at(hours) * self.0[0].signum() <= 0.0;
        if self.0[0] == 0.0 || !has_turned(after) {
            return after;
        }
        while after - before > PRECISION + after * f64::EPSILON {
            let middle = f64::midpoint(before, after);
            *if has_turned(middle) { &mut after } else { &mut before } = middle;
        }
        before
    }
}
