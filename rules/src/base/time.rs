//! World time, in whole milliseconds, and how people write it.

use std::fmt;
use std::ops::{Add, Sub};

use crate::Dice;

/// Milliseconds since the world's start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
// So that it leaves no gap beside a flag or in an `Option`, of which a mind has many.
#[repr(Rust, packed(2))]
pub struct Time(pub i64);

/// A length of world time in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(pub i64);

pub const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

impl Time {
    pub const NEVER: Self = Self(i64::MAX);

    /// Days are counted from the world's start here, and not from midnight.
    pub fn start_of_day(self) -> Self {
        Self(self.0 - self.0 % Duration::DAY.0)
    }

    /// The first multiple of `period` that is not before it.
    pub fn round_up(self, period: Duration) -> Self {
        self + Duration((-self.0).rem_euclid(period.0))
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    #[inline]
    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(span.0))
    }
}

impl Sub for Time {
    type Output = Duration;

    #[inline]
    fn sub(self, earlier: Self) -> Duration {
        Duration(self.0.saturating_sub(earlier.0))
    }
}

impl Add for Duration {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Duration {
    pub const ZERO: Self = Self(0);
    pub const SECOND: Self = Self(1000);
    pub const MINUTE: Self = Self(60_000);
    pub const HOUR: Self = Self(3_600_000);
    pub const DAY: Self = Self(86_400_000);
    /// Ten thousand years, which keeps every instant exact as a float.
    pub const MAX: Self = Self(10_000 * 365 * Self::DAY.0);

    /// Reads `250ms`, `30s`, `1h30m`, `7d`, and the ways people vary them: `1.5h`, `90 min`, `2 hours`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let expected = || format!("`{text}` is not a duration; write one like 250ms, 30s, 1h30m or 7d");
        let mut rest = text.trim();
        if rest.is_empty() {
            return Err(expected());
        }
        let mut total = 0.0;
        while !rest.is_empty() {
            let (number, tail) = split_while(rest, |c| c.is_ascii_digit() || c == '.');
            let (unit, tail) = split_while(tail.trim_start(), char::is_alphabetic);
            let number: f64 = number.parse().map_err(|_| expected())?;
            let unit = match unit.to_lowercase().as_str() {
                "ms" => Self(1),
                "s" | "sec" | "secs" | "second" | "seconds" => Self::SECOND,
                "m" | "min" | "mins" | "minute" | "minutes" => Self::MINUTE,
                "h" | "hr" | "hrs" | "hour" | "hours" => Self::HOUR,
                "d" | "day" | "days" => Self::DAY,
                _ => return Err(expected()),
            };
            total += number * unit.0 as f64;
            rest = tail.trim_start();
        }
        if total > Self::MAX.0 as f64 {
            return Err(format!("`{text}` is longer than the limit of 10,000 years"));
        }
        Ok(Self(total.round() as i64))
    }

    /// Reads `06:00`, `9:00` or `21:30:15` as the time since midnight.
    pub fn parse_time_of_day(text: &str) -> Result<Self, String> {
        let parts: Option<Vec<u8>> = text.trim().split(':').map(|part| part.parse().ok()).collect();
        let (hours, minutes, seconds) = match parts.as_deref() {
            Some(&[hours, minutes]) => (hours, minutes, 0),
            Some(&[hours, minutes, seconds]) => (hours, minutes, seconds),
            _ => (u8::MAX, 0, 0),
        };
        let span = Self(((i64::from(hours) * 60 + i64::from(minutes)) * 60 + i64::from(seconds)) * 1000);
        if minutes > 59 || seconds > 59 || span > Self::DAY {
            return Err(format!("`{text}` is not a time of day; write one like 06:00 or 21:30"));
        }
        Ok(span)
    }

    /// This delay after `times` doublings, but never more than `cap`.
    pub fn doubled(self, times: u8, cap: Self) -> Self {
        Self(self.0 << times.min(20)).min(cap)
    }
}

fn split_while(text: &str, wanted: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()))
}

impl fmt::Display for Duration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 {
            return out.write_str("0s");
        }
        let mut rest = self.0;
        for (unit, name) in
            [(Self::DAY, "d"), (Self::HOUR, "h"), (Self::MINUTE, "m"), (Self::SECOND, "s"), (Self(1), "ms")]
        {
            if rest >= unit.0 {
                write!(out, "{}{name}", rest / unit.0)?;
                rest %= unit.0;
            }
        }
        Ok(())
    }
}

/// How long something takes: `20m`, or `15m-25m` to leave it to the dice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DurationRange {
    pub least: Duration,
    pub most: Duration,
}

impl DurationRange {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (least, most) = text.split_once(['-', '–']).filter(|(least, _)| !least.is_empty()).unwrap_or((text, text));
        if least != most && least.trim().parse::<f64>().is_ok() {
            return Err(format!("both ends of `{text}` need a unit, as in 10m-20m"));
        }
        let range = Self { least: Duration::parse(least)?, most: Duration::parse(most)? };
        if range.least > range.most {
            return Err(format!("`{text}` runs backwards; put the shorter duration first"));
        }
        Ok(range)
    }

    #[inline]
    pub fn roll(self, dice: Dice) -> Duration {
        Duration(self.least.0 + dice.below((self.most.0 - self.least.0) as u64 + 1) as i64)
    }
}

/// A daily span such as `21:00-06:00`. It includes its start, not its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    opens: Duration,
    pub length: Duration,
}

/// Where an instant lies relative to a [`Window`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowPhase {
    pub open: bool,
    /// Counts the openings, so that one day's window can be told from the next.
    pub opening: i64,
    pub changes_in: Duration,
}

impl Window {
    pub fn parse(text: &str) -> Result<Self, String> {
        let Some((opens, closes)) = text.split_once(['-', '–']) else {
            return Err(format!("`{text}` is not a span of the day; write one like 21:00-06:00"));
        };
        let (opens, closes) = (Duration::parse_time_of_day(opens)?, Duration::parse_time_of_day(closes)?);
        if opens == closes {
            return Err(format!("`{text}` starts when it ends; for the whole day write 00:00-24:00"));
        }
        Ok(Self { opens, length: Duration((closes.0 - opens.0 - 1).rem_euclid(Duration::DAY.0) + 1) })
    }

    /// The time of day at which it ends.
    pub fn closes(self) -> Duration {
        Duration((self.opens + self.length).0 % Duration::DAY.0)
    }

    /// `clock` counts from the midnight before the world's start.
    #[inline]
    pub fn phase(self, clock: Duration) -> WindowPhase {
        let elapsed = clock.0 - self.opens.0;
        let into = elapsed.rem_euclid(Duration::DAY.0);
        let open = into < self.length.0;
        let edge = if open { self.length } else { Duration::DAY };
        WindowPhase { open, opening: elapsed.div_euclid(Duration::DAY.0), changes_in: Duration(edge.0 - into) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_people_write_them() {
        for text in ["1h30m", "90m", "90 min", "1.5h", " 1 hour 30 Minutes ", "5400000ms"] {
            assert_eq!(Duration::parse(text), Ok(Duration(5_400_000)), "{text}");
        }
        for text in ["", "5", "m", "-1h", "1x", "1h30", "1.2.3s", "99999999d"] {
            assert!(Duration::parse(text).is_err(), "{text}");
        }
        assert_eq!(Duration(93_784_005).to_string(), "1d2h3m4s5ms");
    }

    #[test]
    fn a_window_wraps_past_midnight_and_excludes_its_end() {
        let pub_hours = Window::parse("18:00-01:00").unwrap();
        let open = |time| pub_hours.phase(Duration::parse_time_of_day(time).unwrap()).open;
        assert_eq!(["17:59", "18:00", "23:59", "0:30", "01:00"].map(open), [false, true, true, true, false]);
        assert!(Window::parse("00:00-24:00").unwrap().phase(Duration::HOUR).open);
        assert!(Window::parse("08:00-08:00").is_err());
    }
}
