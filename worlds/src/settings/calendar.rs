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
        return report.mismatch(names, &format!("from 1 to {SEASONS_MAX} names"));
    } else if lengths.len() != 1 && lengths.len() != count {
        return report.mismatch(days, &format!("one number of days, or one for each of the {count} seasons"));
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
