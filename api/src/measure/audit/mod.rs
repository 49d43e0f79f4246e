//! The audit: how far life off-screen strays from life in full detail.

mod comparison;
mod holdings;
mod plan;
mod trial;

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::spread::samples_needed;
use crate::{Error, World};
pub use plan::AuditPlan;

/// No margin is asked to be finer than the tenth of a percent that reports show.
const MARGIN_MIN: f64 = 0.001;

/// A way of running a world that is held against full detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// Nothing is expanded.
    Atomic,
    /// Under a camera that jumps about at random, and leaves nothing lingering.
    Flickered,
    /// With nobody looking, in a world that allows dormancy.
    Dormant,
    /// As `loci run` does it: only pins and a script's observers expand anything, and the nameless fold.
    Default,
}

impl fmt::Display for Mode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// What is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// How much of a good was made.
    Made,
    /// How often an activity was begun.
    Count,
    /// The hours spent on an activity.
    Hours,
    /// The value that a need is below for a twentieth of the time.
    NeedLow,
    /// The value that it is above for a twentieth of the time.
    NeedHigh,
    /// How often an event was emitted.
    Emitted,
    /// How much of a good, or how many things of a kind, a named actor or all of one kind hold at the end.
    Held,
    /// How often an interaction took effect.
    Done,
    /// How many actors are stalled on a goal at the end.
    Stalled,
    /// The mean of a number that an event carries, such as the price of a sale.
    Value,
}

/// One figure in one mode, beside full detail.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// How the world was run.
    pub mode: Mode,
    /// What was compared.
    pub measure: Measure,
    /// The good, activity, need, event, interaction or goal. What is held is `ACTOR.GOOD` or `kind.KIND.GOOD`, and a
    /// value is `EVENT.NAME`.
    pub name: String,
    /// The mean of the runs in full detail.
    pub full: f64,
    /// The mean of the runs in this mode.
    pub value: f64,
    /// The difference as a share of `full`, or for a need of its range, and for a holder of all that it has had.
    pub stray: f64,
    /// The 95% confidence interval of `stray`, from the differences seed by seed. The minor figures hold at 99%
    /// all together, so each of their intervals is wider.
    pub interval: [f64; 2],
    /// Whether it is a good or an event that comes in bulk, a value of such an event, the hours of a main activity, or a stall.
    pub main: bool,
    /// The activity that accounts for most of the difference, or else the interaction.
    pub at_fault: Option<String>,
}

impl Finding {
    /// The stray that chance does not explain: how far the whole interval lies from 0.
    pub fn certain_stray(&self) -> f64 {
        self.interval[0].max(-self.interval[1]).max(0.0)
    }

    /// Whether something happened, and not only stood or drifted as it would with nobody there.
    fn is_of_a_deed(&self) -> bool {
        matches!(self.measure, Measure::Made | Measure::Count | Measure::Emitted | Measure::Done)
    }
}

/// A main figure whose interval reaches both sides of the tolerance, so that the audit says nothing of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Uncertain {
    /// The figure.
    #[serde(flatten)]
    pub finding: Finding,
    /// About how many seeds would settle it, if it goes on varying as it has.
    pub seeds_needed: u64,
}

/// A world run over several seeds in full detail and in each cheaper [`Mode`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// How far a whole interval may lie from 0.
    pub tolerance: f64,
    /// The worst first: by [`Finding::certain_stray`], and then the main ones, by their stray.
    pub findings: Vec<Finding>,
    /// Those that need the most seeds come first. They do not fail the audit.
    pub uncertain: Vec<Uncertain>,
}

impl Audit {
    /// Short for running an [`AuditPlan`] on seeds 1 to `seeds`.
    pub fn of(world: &World, span: Duration, seeds: u64, progress: impl Fn(f64) + Sync) -> Result<Self, Error> {
        AuditPlan::new(span, 1..=seeds).run(world, progress)
    }

    fn new(mut findings: Vec<Finding>, tolerance: f64, seeds: usize) -> Self {
        findings.sort_by(|a, b| {
            b.certain_stray()
                .total_cmp(&a.certain_stray())
                .then(b.main.cmp(&a.main))
                .then(b.stray.abs().total_cmp(&a.stray.abs()))
        });
        let uncertain = |finding: &Finding| {
            let (stray, margin) = (finding.stray.abs(), finding.interval[1] - finding.stray);
            // A stray that is past the tolerance by chance shrinks with more seeds, so the margin must fit within that.
            let wanted = (tolerance - stray).abs().min(tolerance).max(tolerance / 10.0).max(MARGIN_MIN);
            (finding.main && finding.certain_stray() <= tolerance && stray + margin > tolerance)
                .then(|| Uncertain { finding: finding.clone(), seeds_needed: samples_needed(seeds, margin, wanted) })
        };
        let mut uncertain: Vec<Uncertain> = findings.iter().filter_map(uncertain).collect();
        uncertain.sort_by_key(|figure| std::cmp::Reverse(figure.seeds_needed));
        Self { tolerance, findings, uncertain }
    }

    /// Whether it compared anything, and no whole interval lies past the tolerance.
    pub fn passed(&self) -> bool {
        !self.compared_nothing() && !self.findings.iter().any(|finding| self.is_past(finding))
    }

    /// Whether no run began an activity, did an interaction, made a good or emitted an event.
    pub fn compared_nothing(&self) -> bool {
        !self.findings.iter().any(Finding::is_of_a_deed)
    }

    /// Whether a finding's whole interval lies past the tolerance.
    pub fn is_past(&self, finding: &Finding) -> bool {
        finding.certain_stray() > self.tolerance
    }
}
