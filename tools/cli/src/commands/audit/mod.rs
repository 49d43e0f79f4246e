//! `loci audit`, and its report for a terminal.

mod page;

use loci_api::files::replace_file;
use loci_api::{Audit, AuditPlan, Finding, Measure, Mode, Uncertain, format_duration};
use loci_batch::Seeds;
use serde::Serialize;

use crate::arguments::{AuditFlags, WorldArguments};
use crate::failure::{Failure, Printed};
use crate::inputs::{load, load_script};
use crate::outputs::{Outputs, Writing};
use crate::terminal::progress::with_progress;
use crate::terminal::table::{counted, grouped, plain, table};
use crate::terminal::{json, print};

/// How many findings the terminal gets besides those that are past the tolerance.
const ROWS_SHOWN: usize = 15;
const NOTHING_COMPARED: &str = "no run began an activity, did an interaction, made a good or emitted an event";
pub const HEADLINE_COLUMNS: [&str; 3] = ["mode", "worst good made in bulk", "worst main activity, by hours"];
pub const UNCERTAIN_COLUMNS: [&str; 5] = ["mode", "too uncertain to judge", ">stray", ">95% interval", ">seeds needed"];

#[derive(Debug, Serialize)]
pub struct Verdict<'a> {
    pub world: &'a str,
    #[serde(skip)]
    pub span: String,
    pub for_ms: u128,
    pub seeds: u64,
    pub seed_list: &'a Seeds,
    pub passed: bool,
    pub compared_nothing: bool,
    #[serde(flatten)]
    pub audit: &'a Audit,
}

pub fn audit(world: &WorldArguments, flags: &AuditFlags) -> Printed {
    let (world, script_file) = (load(&world.world, &world.set)?, flags.script.as_deref());
    let script = load_script(script_file)?;
    Outputs::of(&world, &script, script_file).grant("--html", flags.html.as_deref(), Writing::Whole)?;
    let plan = AuditPlan::new(flags.span, flags.seeds.iter()).script(script).tolerance(flags.tolerance);
    let plan = plan.modes(flags.mode.iter().copied());
    let audit = with_progress(|progress| plan.run(&world, progress))?;
    let verdict = Verdict {
        world: world.name(),
        span: format_duration(flags.span),
        for_ms: flags.span.as_millis(),
        seeds: flags.seeds.count(),
        seed_list: &flags.seeds,
        passed: audit.passed(),
        compared_nothing: audit.compared_nothing(),
        audit: &audit,
    };
    print(&if flags.json { json(&verdict)? } else { verdict.report() })?;
    if let Some(file) = &flags.html {
        replace_file(file, page::page(&verdict).as_bytes()).map_err(Failure::writing(file))?;
    }
    verdict.complaint().map_or(Ok(String::new()), |complaint| Err(Failure::Other(plain(&complaint))))
}

impl Verdict<'_> {
    /// Why it has failed, if it has.
    fn complaint(&self) -> Option<String> {
        if self.compared_nothing {
            return Some(format!("the audit compared nothing: in {}, {NOTHING_COMPARED}", self.span));
        }
        let worst = self.audit.findings.first().filter(|worst| self.audit.is_past(worst))?;
        let blame = worst.at_fault.as_ref().map_or(String::new(), |source| format!("; look at `{source}`"));
        Some(format!("{}, {} strays by {}{blame}", worst.mode, subject(worst), percent(worst.stray)))
    }

    pub fn modes(&self) -> impl Iterator<Item = Mode> {
        [Mode::Atomic, Mode::Default, Mode::Flickered, Mode::Dormant]
            .into_iter()
            .filter(|&mode| self.audit.findings.iter().any(|finding| finding.mode == mode))
    }

    pub fn method(&self) -> String {
        format!("{} on {} ({}), against full detail", self.span, counted(self.seeds, "seed"), self.seed_list)
    }

    pub fn conclusion(&self) -> String {
        let Audit { findings, uncertain, tolerance, .. } = self.audit;
        let (tolerance, all) =
            (format!("the tolerance of {}%", (tolerance * 1e4).round() / 100.0), findings.len() as u64);
        let verdict = match findings.iter().filter(|finding| self.audit.is_past(finding)).count() {
            _ if self.compared_nothing => format!("Nothing was compared: {NOTHING_COMPARED}."),
            0 => format!("No interval of {} lies past {tolerance}.", grouped(all)),
            past => format!("Past {tolerance}: {past} of {}.", counted(all, "interval")),
        };
        let Some(most) = uncertain.first() else { return verdict };
        let (figures, seeds) = (counted(uncertain.len() as u64, "main figure"), counted(most.seeds_needed, "seed"));
        format!("{verdict} Too uncertain to judge: {figures}, which about {seeds} would settle.")
    }

    pub fn uncertain_rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.audit.uncertain.iter().map(|Uncertain { finding, seeds_needed, .. }| {
            let (stray, seeds) = (percent(finding.stray), grouped(*seeds_needed));
            vec![finding.mode.to_string(), subject(finding), stray, interval(finding), seeds]
        })
    }

    /// Each mode's worst bulk good and main activity.
    pub fn headlines(&self) -> Vec<Vec<String>> {
        let worst = |mode: Mode, measure: Measure| {
            let main = self
                .audit
                .findings
                .iter()
                .filter(|finding| finding.main && (finding.mode, finding.measure) == (mode, measure));
            let worst = main.max_by(|a, b| a.stray.abs().total_cmp(&b.stray.abs()));
            worst.map_or("-".into(), |worst| format!("{} {}", worst.name, percent(worst.stray)))
        };
        self.modes()
            .map(|mode| vec![mode.to_string(), worst(mode, Measure::Made), worst(mode, Measure::Hours)])
            .collect()
    }

    fn report(&self) -> String {
        let shown = self
            .audit
            .findings
            .iter()
            .enumerate()
            .take_while(|(row, finding)| *row < ROWS_SHOWN || self.audit.is_past(finding));
        let rows = shown.map(|(_, finding)| {
            vec![
                if self.audit.is_past(finding) { "!" } else { "" }.into(),
                finding.mode.to_string(),
                subject(finding),
                format!("{:.1}", finding.full),
                format!("{:.1}", finding.value),
                percent(finding.stray),
                interval(finding),
                finding.at_fault.clone().unwrap_or_default(),
            ]
        });
        let names = ["", "mode", "worst first", ">full", ">here", ">stray", ">95% interval", "at fault"];
        let mut parts = vec![format!("{}: {}\n", plain(self.world), self.method())];
        if !self.compared_nothing {
            parts.extend([table(&HEADLINE_COLUMNS, self.headlines()), table(&names, rows)]);
        }
        parts.extend((!self.audit.uncertain.is_empty()).then(|| table(&UNCERTAIN_COLUMNS, self.uncertain_rows())));
        parts.push(self.conclusion());
        parts.join("\n")
    }
}

pub fn subject(Finding { measure, name, .. }: &Finding) -> String {
    match measure {
        Measure::Made => format!("{name} made"),
        Measure::Count => format!("{name}, times"),
        Measure::Hours => format!("{name}, hours"),
        Measure::NeedLow => format!("{name}, low"),
        Measure::NeedHigh => format!("{name}, high"),
        Measure::Emitted => format!("{name} emitted"),
        Measure::Value => format!("{name}, mean"),
        Measure::Held => format!("{name} held"),
        Measure::Done => format!("{name} done"),
        _ => format!("{name}, stalled"),
    }
}

pub fn interval(finding: &Finding) -> String {
    finding.interval.map(percent).join(" to ")
}

pub fn percent(share: f64) -> String {
    format!("{:+.1}%", (share * 1000.0).round() / 10.0 + 0.0)
}
