//! Reading the moment that somebody has typed.

use std::time::Duration;

use loci_api::parse_duration;

use crate::refusal::{Refusal, refuse};

const DAY: Duration = Duration::from_secs(24 * 3600);

/// `20:00` is the next time that the clock shows that. `start` is the time of day at which the world began.
pub fn parse(text: &str, now: Duration, start: Duration) -> Result<Duration, Refusal> {
    let text = text.trim().to_lowercase();
    if let Some(span) = text.strip_prefix('-') {
        return Ok(now.saturating_sub(parse_duration(span.trim())?));
    }
    let words: Vec<&str> = text.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let on_day = |day: &str, time: Duration| Some(DAY * day.parse::<u32>().ok()?.checked_sub(1)? + time);
    let clock = match words[..] {
        ["day", day] => on_day(day, Duration::ZERO),
        ["day", day, time] => time_of_day(time).and_then(|time| on_day(day, time)),
        [time] if time.contains(':') => time_of_day(time).map(|time| {
            let today = DAY * ((now + start).as_secs() / DAY.as_secs()) as u32 + time;
            if today > now + start { today } else { today + DAY }
        }),
        _ => parse_duration(text.trim_start_matches('+').trim()).ok().map(|span| start + now + span),
    };
    match clock {
        Some(clock) => Ok(clock.saturating_sub(start)),
        None => refuse(format!("`{text}` is not a time; write it as `20:00`, `day 3 06:30`, `+2h` or `-10m`")),
    }
}

fn time_of_day(text: &str) -> Option<Duration> {
    let parts: Vec<u64> = text.split(':').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    match parts[..] {
        [hour @ 0..24, minute @ 0..60] => Some(Duration::from_secs(hour * 3600 + minute * 60)),
        [hour @ 0..24, minute @ 0..60, second @ 0..60] => Some(Duration::from_secs(hour * 3600 + minute * 60 + second)),
        _ => None,
    }
}
