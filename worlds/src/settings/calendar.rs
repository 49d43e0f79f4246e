//! The `calendar` table.

use loci_rules::{Calendar, Season, TextId};

use crate::format::settings::SEASON_DAYS;
use crate::parse::{Fields, Report, Span};
use crate::texts::TextTable;

const SEASONS_MAX: usize = 400;

/// `span` is that of the table's name.
pub fn read(fields: Fields, span: Span, texts: &mut TextTable, report: &Report) -> Option<Calendar> {
    let (names, days) = (fields.require("seasons", span), fields.require("days", span));
    let (names, days) = names.zip(days)?;
    let (count, lengths) = (names.items().len(), days.items());
    if !(1..=SEASONS_MAX).contains(&count) {
        report.error(names.span, format!("a year has from 1 to {SEASONS_MAX} seasons, and this one has {count}"), None);
        return None;
    } else if lengths.len() != 1 && lengths.len() != count {
        let help = Some("give one number for all the seasons, or one for each".into());
        report.error(days.span, format!("there are {count} seasons, and {} lengths", lengths.len()), help);
        return None;
    }
    let first_year = fields.whole("first_year").unwrap_or(1) as i64;
    let mut calendar = Calendar { first_year, ..Calendar::default() };
    for ((node, name), days) in report.texts(names.items()).zip(lengths.iter().cycle()) {
        if calendar.seasons.iter().any(|earlier| earlier.name == name) {
            report.error(node.span, format!("the year has a `{name}` already"), None);
        }
        let days = report.whole(days, SEASON_DAYS).unwrap_or(1) as i64;
        calendar.seasons.push(Season { name: name.into(), text: TextId(texts.intern(name)), days });
    }
    let year = 1..=calendar.days_in_a_year().max(1) as u64;
    calendar.days_gone = fields.get("first_day").and_then(|day| report.whole(day, year)).unwrap_or(1) as i64 - 1;
    Some(calendar)
}
