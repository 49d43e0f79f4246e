//! An audit as one page that needs nothing else: for each mode, every interval drawn against the tolerance.

use genius_loci::batch::escaped;
use genius_loci::{Finding, Measure, Mode};

use super::audit::{HEADLINE_COLUMNS, Verdict, mode_name, percent, subject};

const STYLE: &str = include_str!("audit_page.css");
/// A chart reaches this many tolerances either way, and at least `REACH_MIN`.
const TOLERANCES_SHOWN: f64 = 4.0;
const REACH_MIN: f64 = 0.04;
const SECTIONS: [(&str, &[Measure]); 3] = [
    ("Goods", &[Measure::Made]),
    ("Needs", &[Measure::NeedLow, Measure::NeedHigh]),
    ("Activities", &[Measure::Count, Measure::Hours]),
];

fn row(tag: &str, cells: &[String]) -> String {
    format!("<tr>{}</tr>\n", cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escaped(cell))).collect::<String>())
}

pub fn page(verdict: &Verdict) -> String {
    let (world, headlines) = (escaped(verdict.world), verdict.headlines());
    let headlines = row("th", &HEADLINE_COLUMNS.map(String::from))
        + &headlines.iter().map(|cells| row("td", cells)).collect::<String>();
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <title>Audit of {world}</title>\n<style>\n{STYLE}</style></head>\n<body><h1>Audit of {world}</h1>\n\
         <p>{}. <strong class=\"{}\">{}</strong></p>\n<table>{headlines}</table>\n\
         <p>A dot is the mean stray from full detail, its line the 95% confidence interval, and the band the tolerance. \
         The worst come first. Bulk goods and main activities are in bold.</p>\n{}</body></html>\n",
        verdict.method(),
        if verdict.passed { "passed" } else { "past" },
        verdict.conclusion(),
        verdict.modes().map(|mode| mode_section(verdict, mode)).collect::<String>(),
    )
}

fn mode_section(verdict: &Verdict, mode: Mode) -> String {
    let tables = SECTIONS.map(|(title, measures)| {
        let findings =
            verdict.findings.iter().filter(|finding| finding.mode == mode && measures.contains(&finding.measure));
        let rows: String = findings.map(|finding| finding_row(verdict, finding)).collect();
        let scale = format!("{} to {}", percent(-reach(verdict)), percent(reach(verdict)));
        let names = row("th", &[title, "full", mode_name(mode), "stray", &scale, "at fault"].map(String::from));
        if rows.is_empty() { rows } else { format!("<table class=\"findings\">{names}{rows}</table>\n") }
    });
    format!("<h2>{}</h2>\n{}", mode_name(mode), tables.concat())
}

fn reach(verdict: &Verdict) -> f64 {
    (verdict.tolerance * TOLERANCES_SHOWN).clamp(REACH_MIN, f64::MAX)
}

fn finding_row(verdict: &Verdict, finding: &Finding) -> String {
    let x = |share: f64| 130.0 + 125.0 * (share / reach(verdict)).clamp(-1.0, 1.0);
    let ([low, high], band) = (finding.interval.map(x), x(-verdict.tolerance));
    format!(
        "<tr class=\"{} {}\"><td>{}</td><td>{:.1}</td><td>{:.1}</td><td>{}</td><td><svg viewBox=\"0 0 260 22\" role=\"img\">\
         <title>{}</title><rect x=\"{band:.1}\" width=\"{:.1}\" height=\"22\"/><path class=\"zero\" d=\"M130 0v22\"/>\
         <path d=\"M{low:.1} 11H{high:.1}\"/><circle cx=\"{:.1}\" cy=\"11\" r=\"3.5\"/></svg></td><td>{}</td></tr>\n",
        if verdict.is_past(finding) { "past" } else { "within" },
        if finding.main { "main" } else { "minor" },
        escaped(&subject(finding)),
        finding.full,
        finding.value,
        percent(finding.stray),
        finding.interval.map(percent).join(" to "),
        260.0 - 2.0 * band,
        x(finding.stray),
        escaped(finding.at_fault.as_deref().unwrap_or_default()),
    )
}
