//! `loci recall`.

use std::time::Duration;

use loci_api::{Recall, Simulation};

use crate::arguments::{Day, RecallFlags};
use crate::failure::{Failure, Printed};
use crate::terminal::json;
use crate::terminal::table::plain_lines;

const DAY: Duration = Duration::from_secs(24 * 3600);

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
