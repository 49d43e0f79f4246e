//! `loci recall`.

use std::time::Duration;

use genius_loci::{Recall, Simulation};

use super::arguments::RecallFlags;
use super::table::plain_lines;
use super::{Failure, Printed, json};

const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Copy, Debug)]
pub enum Day {
    Ago(u32),
    /// Counted from 0.
    Numbered(u32),
}

pub fn day(text: &str) -> Result<Day, &'static str> {
    match text {
        "today" => Ok(Day::Ago(0)),
        "yesterday" => Ok(Day::Ago(1)),
        _ => text
            .parse::<u32>()
            .ok()
            .and_then(|day| day.checked_sub(1))
            .map(Day::Numbered)
            .ok_or("expected `today`, `yesterday` or a number from 1"),
    }
}

pub fn time_of_day(text: &str) -> Result<Duration, &'static str> {
    match text.split_once(':').map(|(hour, minute)| (hour.parse::<u64>(), minute.parse::<u64>())) {
        Some((Ok(hour @ 0..24), Ok(minute @ 0..60))) => Ok(Duration::from_secs(hour * 3600 + minute * 60)),
        _ => Err("expected a time of day, such as 22:00"),
    }
}

pub fn recall(flags: &RecallFlags) -> Printed {
    let simulation = Simulation::load(&flags.snapshot)?;
    let (clock, start) = (simulation.clock(), simulation.clock() - simulation.now());
    let today = (clock.as_secs() / DAY.as_secs()) as u32;
    // A time with no day is the last that the clock showed it.
    let day = flags.day.or(flags.at.map(|time| Day::Ago(u32::from(DAY * today + time > clock))));
    let midnight = day.map(|day| match day {
        Day::Ago(days) => today.checked_sub(days).map(|day| DAY * day),
        Day::Numbered(day) => Some(DAY * day),
    });
    let too_early = || Failure::Other("that is before the world began".into());
    let mut question = match (midnight.map(|midnight| midnight.ok_or_else(too_early)).transpose()?, flags.at) {
        (Some(midnight), Some(time)) => Recall::all().at((midnight + time).checked_sub(start).ok_or_else(too_early)?),
        (Some(midnight), None) => Recall::all().between(midnight.saturating_sub(start), midnight + DAY - start),
        (None, _) => Recall::all(),
    };
    question = flags.area.iter().fold(question, Recall::inside);
    question = flags.about.iter().fold(question, Recall::about);
    let mut answer = simulation.recall(&flags.actor, &question)?;
    if flags.json {
        return json(&answer);
    }
    if day.is_some() && !answer.episodes.is_empty() {
        answer.routines.clear();
    }
    let is_blank = question == Recall::all() && answer.episodes.is_empty() && answer.routines.is_empty();
    let hint =
        if is_blank { "Actors remember their days only in a world with a `memory.span`, such as \"2d\"." } else { "" };
    Ok(plain_lines(&answer, "") + hint)
}
