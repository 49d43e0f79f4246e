//! An audit as one page that needs nothing else: for each mode, every interval drawn against the tolerance.

use loci_api::{Finding, Measure, Mode};
use loci_batch::escaped;

use super::{HEADLINE_COLUMNS, UNCERTAIN_COLUMNS, Verdict, interval, percent, subject};

const STYLE: &str = include_str!("page.css");
/// A chart reaches this many tolerances either way, and at least `REACH_MIN`.
const TOLERANCES_SHOWN: f64 = 4.0;
const REACH_MIN: f64 = 0.04;
const SECTIONS: [(&str, &[Measure]); 7] = [
    ("Stalls", &[Measure::Stalled]),
    ("Goods", &[Measure::Made]),
    ("Events", &[Measure::Emitted, Measure::Value]),
    ("Needs", &[Measure::NeedLow, Measure::NeedHigh]),
    ("Activities", &[Measure::Count, Measure::Hours]),
    ("Interactions", &[Measure::Done]),
    ("Holdings", &[Measure::Held]),
];

fn row(tag: &str, cells: &[String]) -> String {
    format!("<tr>{}</tr>\n", cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escaped(cell))).collect::<String>())
}

/// Nothing, if it has no rows.
fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let headings = row("th", &Vec::from_iter(headings.iter().map(|heading| heading.trim_start_matches('>').into())));
    let rows: String = rows.into_iter().map(|cells| row("td", &cells)).collect();
    if rows.is_empty() { rows } else { format!("<table>{headings}{rows}</table>\n") }
}

pub fn page(verdict: &Verdict) -> String {
    let world = escaped(verdict.world);
    let tables = table(&HEADLINE_COLUMNS, verdict.headlines()) + &table(&UNCERTAIN_COLUMNS, verdict.uncertain_rows());
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <title>Audit of {world}</title>\n<style>\n{STYLE}</style></head>\n<body><h1>Audit of {world}</h1>\n\
         <p>{}. <strong class=\"{}\">{}</strong></p>\n{tables}\
         <p>A dot is the mean stray from full detail, its line the 95% confidence interval, and the band the tolerance. \
         The worst come first. The main figures are in bold.</p>\n{}</body></html>\n",
        verdict.method(),
        if verdict.passed { "passed" } else { "past" },
        verdict.conclusion(),
        verdict.modes().map(|mode| mode_section(verdict, mode)).collect::<String>(),
    )
}

fn mode_section(verdict: &Verdict, mode: Mode) -> String {
    let tables = SECTIONS.map(|(title, measures)| {
        let findings =
            verdict.audit.findings.iter().filter(|finding| finding.mode == mode && measures.contains(&finding.measure));
        let rows: String = findings.map(|finding| finding_row(verdict, finding)).collect();
        let scale = format!("{} to {}", percent(-reach(verdict)), percent(reach(verdict)));
        let names = row("th", &[title, "full", &mode.to_string(), "stray", &scale, "at fault"].map(String::from));
        if rows.is_empty() { rows } else { format!("<table class=\"findings\">{names}{rows}</table>\n") }
    });
    format!("<h2>{mode}</h2>\n{}", tables.concat())
}

fn reach(verdict: &Verdict) -> f64 {
    (verdict.audit.tolerance * TOLERANCES_SHOWN).clamp(REACH_MIN, f64::MAX)
}

fn finding_row(verdict: &Verdict, finding: &Finding) -> String {
    let x = |share: f64| 130.0 + 125.0 * (share / reach(verdict)).clamp(-1.0, 1.0);
    let ([low, high], band) = (finding.interval.map(x), x(-verdict.audit.tolerance));
    format!(
        "<tr class=\"{} {}\"><td>{}</td><td>{:.1}</td><td>{:.1}</td><td>{}</td><td><svg viewBox=\"0 0 260 22\" role=\"img\">\
         <title>{}</title><rect x=\"{band:.1}\" width=\"{:.1}\" height=\"22\"/><path class=\"zero\" d=\"M130 0v22\"/>\
         <path d=\"M{low:.1} 11H{high:.1}\"/><circle cx=\"{:.1}\" cy=\"11\" r=\"3.5\"/></svg></td><td>{}</td></tr>\n",
        if verdict.audit.is_past(finding) { "past" } else { "within" },
        if finding.main { "main" } else { "minor" },
        escaped(&subject(finding)),
        finding.full,
        finding.value,
        percent(finding.stray),
        interval(finding),
        260.0 - 2.0 * band,
        x(finding.stray),
        escaped(finding.at_fault.as_deref().unwrap_or_default()),
    )
}
