//! Arithmetic as an author means it. A float holds 0.29 only nearly, so 100 × 0.29 comes to a hair under 29.
//!
//! Wherever such a hair would decide something, it is taken for the rounding that it is: in comparing, in counting, in
//! storing, and in a difference, where it could be all that is left.

/// The share of a number that may be rounding: the last 8 of its 52 bits.
const NOISE: f64 = 256.0 * f64::EPSILON;
/// A large number is allowed only this, and its last bit, so that large amounts stay exact.
const NOISE_MAX: f64 = 1e-6;

/// How far from a number another may be, and still be the same.
#[inline]
pub fn slack(number: f64) -> f64 {
    (number.abs() * NOISE).min(number.abs() * f64::EPSILON + NOISE_MAX)
}

#[inline]
pub fn same(left: f64, right: f64) -> bool {
    left == right || (left - right).abs() < slack(left)
}

/// Rounds down, except from a hair under a whole number.
#[inline]
pub fn floor(number: f64) -> i64 {
    let whole = number as i64;
    whole.saturating_add((whole as f64 != number && same(whole as f64 + 1.0, number)).into())
}

/// The same for any number, however large.
pub fn round_down(number: f64) -> f64 {
    if number.abs() < 1e15 {
        let toward_zero = floor(number) as f64;
        toward_zero - f64::from(toward_zero > number && !same(toward_zero, number))
    } else {
        number
    }
}

/// The short decimal that a number is a hair away from, so that rounding does not pile up in what is stored.
#[inline]
pub fn tidy(number: f64) -> f64 {
    if number as i64 as f64 == number { number } else { nearest_decimal(number, slack(number)) }
}

#[inline]
pub fn sum(left: f64, right: f64) -> f64 {
    let sum = left + right;
    let larger = left.abs().max(right.abs());
    if sum.abs() < larger * 0.5 { nearest_decimal(sum, slack(larger)) } else { sum }
}

/// The number itself, unless there is one of up to nine decimal places `within` reach.
#[inline(never)]
fn nearest_decimal(number: f64, within: f64) -> f64 {
    let per_unit = match number.abs() {
        ..1e6 => 1e9,
        ..1e12 => 1e3,
        _ => return number,
    };
    let decimal = (number * per_unit + 0.5_f64.copysign(number)) as i64 as f64 / per_unit;
    if (decimal - number).abs() < within { decimal } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_percentage_of_an_amount_is_what_whole_numbers_make_it() {
        for amount in (0..2000).chain([1_000_000, 123_456_789_000, 1_000_000_000_100]) {
            for percent in 0..=100 {
                let (share, rest) = (percent as f64 / 100.0, (100 - percent) as f64 / 100.0);
                assert_eq!(floor(amount as f64 * share), amount * percent / 100, "{percent}% of {amount}");
                assert_eq!(floor(amount as f64 * sum(1.0, -rest)), amount * percent / 100, "{amount} less {rest}");
            }
        }
    }

    #[test]
    fn what_really_differs_is_kept_apart() {
        let most = ((1u64 << 48) - 1) as f64;
        assert!(!same(most, most - 1.0) && !same(1e-15, 0.0) && !same(1.0, 1.000_000_001));
        assert!(!same(f64::INFINITY, 1.0) && !same(1.0, f64::INFINITY) && !same(f64::NAN, f64::NAN));
        assert_eq!([floor(28.999_999), floor(most), floor(most - 0.5)], [28, most as i64, most as i64 - 1]);
        assert_eq!([tidy(1e-15), tidy(1.0 / 3.0), tidy(most)], [1e-15, 1.0 / 3.0, most]);
    }
}
