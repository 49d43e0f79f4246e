//! `loci audit`, and its report for a terminal.

use genius_loci::{Audit, Finding, Measure, Mode, format_duration};
use serde::Serialize;

use super::arguments::{AuditFlags, WorldArguments};
use super::progress::with_progress;
use super::table::{counted, plain, table};
use super::{Failure, Printed, audit_page, check_writable, json, load, print};

/// How many findings the terminal gets besides those that are past the tolerance.
const ROWS_SHOWN: usize = 15;
pub const HEADLINE_COLUMNS: [&str; 3] = ["mode", "worst good made in bulk", "worst main activity, by hours"];

#[derive(Debug, Serialize)]
pub struct Verdict<'a> {
    pub world: &'a str,
    #[serde(skip)]
    pub span: String,
    pub for_ms: u128,
    pub seeds: u64,
    pub tolerance: f64,
    pub passed: bool,
    pub findings: &'a [Finding],
}

pub fn audit(world: &WorldArguments, flags: &AuditFlags) -> Printed {
    if let Some(page) = &flags.html {
        check_writable(page)?;
        if page.is_file() && page.extension().is_some_and(|extension| extension == "toml") {
            return Err(Failure::Usage(format!("--html {} would overwrite a world's file", page.display())));
        }
    }
    let world = load(&world.world, &world.set)?;
    let Audit { findings, .. } = with_progress(|progress| Audit::of(&world, flags.span, flags.seeds, progress))?;
    let &AuditFlags { seeds, tolerance, .. } = flags;
    let worst = findings.first().filter(|worst| worst.certain_stray() > tolerance);
    let verdict = Verdict {
        world: world.name(),
        span: format_duration(flags.span),
        for_ms: flags.span.as_millis(),
        seeds,
        tolerance,
        passed: worst.is_none(),
        findings: &findings,
    };
    if let Some(page) = &flags.html {
        std::fs::write(page, audit_page::page(&verdict)).map_err(Failure::writing(page))?;
    }
    let report = if flags.json { json(&verdict)? } else { verdict.report() };
    let Some(worst) = worst else { return Ok(report) };
    print(&report)?;
    let blame = worst.at_fault.as_ref().map_or(String::new(), |source| format!("; look at `{source}`"));
    Err(Failure::Other(plain(&format!(
        "{}, {} strays by {}{blame}",
        mode_name(worst.mode),
        subject(worst),
        percent(worst.stray)
    ))))
}

impl Verdict<'_> {
    pub fn is_past(&self, finding: &Finding) -> bool {
        finding.certain_stray() > self.tolerance
    }

    pub fn modes(&self) -> impl Iterator<Item = Mode> {
        [Mode::Atomic, Mode::Flickered, Mode::Dormant]
            .into_iter()
            .filter(|&mode| self.findings.iter().any(|finding| finding.mode == mode))
    }

    pub fn method(&self) -> String {
        format!("{} on {}, against full detail", self.span, counted(self.seeds, "seed"))
    }

    pub fn conclusion(&self) -> String {
        let tolerance = format!("the tolerance of {}%", (self.tolerance * 1e4).round() / 100.0);
        match self.findings.iter().filter(|finding| self.is_past(finding)).count() {
            0 => format!("No interval of {} lies past {tolerance}.", self.findings.len()),
            past => format!("Past {tolerance}: {past} of {}.", counted(self.findings.len() as u64, "interval")),
        }
    }

    /// Each mode's worst bulk good and main activity.
    pub fn headlines(&self) -> Vec<Vec<String>> {
        let worst = |mode: Mode, measure: Measure| {
            let main = self
                .findings
                .iter()
                .filter(|finding| finding.main && (finding.mode, finding.measure) == (mode, measure));
            let worst = main.max_by(|a, b| a.stray.abs().total_cmp(&b.stray.abs()));
            worst.map_or("-".into(), |worst| format!("{} {}", worst.name, percent(worst.stray)))
        };
        self.modes()
            .map(|mode| vec![mode_name(mode).into(), worst(mode, Measure::Made), worst(mode, Measure::Hours)])
            .collect()
    }

    fn report(&self) -> String {
        let shown =
            self.findings.iter().enumerate().take_while(|(row, finding)| *row < ROWS_SHOWN || self.is_past(finding));
        let rows = shown.map(|(_, finding)| {
            vec![
                if self.is_past(finding) { "!" } else { "" }.into(),
                mode_name(finding.mode).into(),
                subject(finding),
                format!("{:.1}", finding.full),
                format!("{:.1}", finding.value),
                percent(finding.stray),
                finding.interval.map(percent).join(" to "),
                finding.at_fault.clone().unwrap_or_default(),
            ]
        });
        let names = ["", "mode", "worst first", ">full", ">here", ">stray", ">95% interval", "at fault"];
        let findings = table(&names, rows);
        format!(
            "{}: {}\n\n{}\n{findings}\n{}",
            plain(self.world),
            self.method(),
            table(&HEADLINE_COLUMNS, self.headlines()),
            self.conclusion()
        )
    }
}

pub fn mode_name(mode: Mode) -> &'static str {
    match mode {
        Mode::Atomic => "atomic",
        Mode::Flickered => "flickered",
        _ => "dormant",
    }
}

pub fn subject(Finding { measure, name, .. }: &Finding) -> String {
    match measure {
        Measure::Made => format!("{name} made"),
        Measure::Count => format!("{name}, times"),
        Measure::Hours => format!("{name}, hours"),
        Measure::NeedLow => format!("{name}, low"),
        _ => format!("{name}, high"),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:+.1}%", (share * 1000.0).round() / 10.0 + 0.0)
}
