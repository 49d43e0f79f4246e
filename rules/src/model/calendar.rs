//! The clock that rules read, and the calendar that a world may give it.

use crate::{Duration, TextId, ValueType};

/// A year of seasons. A world that defines none has no seasons, and its rules cannot ask for them.
#[derive(Clone, Debug, Default)]
pub struct Calendar {
    pub seasons: Vec<Season>,
    /// How many days of the first year are over when the world begins.
    pub days_gone: i64,
    pub first_year: i64,
}

#[derive(Clone, Debug)]
pub struct Season {
    pub name: String,
    pub text: TextId,
    pub days: i64,
}

/// Days are counted from 0 here.
#[derive(Clone, Copy, Default)]
struct Date {
    year: i64,
    day_of_year: i64,
    season: TextId,
    season_days: i64,
    day_of_season: i64,
}

impl Calendar {
    pub fn days_in_a_year(&self) -> i64 {
        self.seasons.iter().map(|season| season.days).sum()
    }

    /// As in `day 12 of spring, year 3`, or with no seasons, `day 740`.
    pub fn spell(&self, clock: Duration) -> String {
        let Date { season, day_of_season, year, .. } = self.date(clock);
        match self.seasons.iter().find(|it| it.text == season) {
            Some(season) => format!("day {} of {}, year {year}", day_of_season + 1, season.name),
            None => format!("day {}", clock.0 / Duration::DAY.0 + 1),
        }
    }

    fn date(&self, clock: Duration) -> Date {
        let (day, length) = (clock.0 / Duration::DAY.0 + self.days_gone, self.days_in_a_year().max(1));
        let (year, day_of_year) = (self.first_year + day / length, day % length);
        let mut date = Date { year, day_of_year, day_of_season: day_of_year, ..Date::default() };
        for season in &self.seasons {
            (date.season, date.season_days) = (season.text, season.days);
            if date.day_of_season < season.days {
                break;
            }
            date.day_of_season -= season.days;
        }
        date
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockHand {
    Hour,
    Day,
    Weekday,
    Season,
    Year,
    DayOfSeason,
    DayOfYear,
}

impl ClockHand {
    pub const ALL: [Self; 7] =
        [Self::Hour, Self::Day, Self::Weekday, Self::Season, Self::Year, Self::DayOfSeason, Self::DayOfYear];

    pub fn name(self) -> &'static str {
        ["hour", "day", "weekday", "season", "year", "day_of_season", "day_of_year"][self as usize]
    }

    pub fn value_type(self) -> ValueType {
        if matches!(self, Self::Weekday | Self::Season) { ValueType::Text } else { ValueType::Number }
    }

    pub fn is_of_the_calendar(self) -> bool {
        !matches!(self, Self::Hour | Self::Day | Self::Weekday)
    }

    /// `clock` counts from the midnight before the world's start. The weekdays are the first seven texts.
    #[inline]
    pub fn read(self, clock: Duration, calendar: &Calendar) -> f64 {
        match self {
            Self::Hour => (clock.0 % Duration::DAY.0) as f64 / Duration::HOUR.0 as f64,
            Self::Day => (clock.0 / Duration::DAY.0 + 1) as f64,
            Self::Weekday => (clock.0 / Duration::DAY.0 % 7) as f64,
            _ => self.read_date(clock, calendar),
        }
    }

    #[inline(never)]
    fn read_date(self, clock: Duration, calendar: &Calendar) -> f64 {
        let date = calendar.date(clock);
        match self {
            Self::Season => date.season.0.into(),
            Self::Year => date.year as f64,
            Self::DayOfSeason => (date.day_of_season + 1) as f64,
            _ => (date.day_of_year + 1) as f64,
        }
    }

    /// How long it is until it next jumps.
    #[inline]
    pub fn jumps_in(self, clock: Duration, calendar: &Calendar) -> Duration {
        let days = match self {
            Self::Season => {
                let date = calendar.date(clock);
                date.season_days - date.day_of_season
            }
            Self::Year => calendar.days_in_a_year() - calendar.date(clock).day_of_year,
            _ => 1,
        };
        Duration(days * Duration::DAY.0 - clock.0 % Duration::DAY.0)
    }
}
