//! From the figures of many runs to findings: what each is a share of, and how sure it is.

use std::collections::{BTreeMap, BTreeSet};

use super::trial::{Figures, Subject};
use super::{Finding, Measure, Mode};
use crate::measure::spread::{RISK, Spread, t_quantile};

/// A good or an event comes in bulk if a run has this much of it.
const BULK_MIN: f64 = 100.0;
/// An activity is a main one if it takes this share of the time that all of them do.
const MAIN_SHARE_MIN: f64 = 0.02;
/// How often any of the minor figures may miss the truth.
const MINOR_RISK: f64 = 0.01;

/// One figure in one mode and in full detail.
struct Pairing<'a> {
    mode: Mode,
    subject: &'a Subject,
    runs: &'a [Figures],
    /// Seed by seed, as a share.
    strays: Vec<f64>,
    /// The means in full detail and in the mode.
    means: [f64; 2],
    main: bool,
    /// One side has it on every seed, and the other on none. How much of it there is may vary, but that is no doubt.
    is_one_sided: bool,
}

/// All the runs are in the same order of seeds.
pub fn compare(full: &[Figures], modes: &[(Mode, &[Figures])]) -> Vec<Finding> {
    let pairings: Vec<Pairing> = modes.iter().flat_map(|&(mode, runs)| pairings(mode, full, runs)).collect();
    let mut varying = BTreeMap::<Measure, f64>::new();
    for pairing in pairings.iter().filter(|pairing| !pairing.main && !pairing.is_constant()) {
        *varying.entry(pairing.subject.0).or_default() += 1.0;
    }
    // One interval in twenty misses the truth, so thousands of minor figures must share one risk to be of any use.
    let sharing = varying.values().sum::<f64>().max(1.0);
    let [alone, shared] = [RISK, MINOR_RISK / sharing].map(|risk| t_quantile(full.len() - 1, risk));
    // If chance is a coin on each side, one figure in this many differs in the same way on every seed.
    let odds = 4_f64.powi(full.len() as i32);
    let finding = |pairing: &Pairing| {
        let may_agree_by_chance = !pairing.main && varying.get(&pairing.subject.0).is_some_and(|&count| count > odds);
        pairing.finding(pairing.margin(if pairing.main { alone } else { shared }, may_agree_by_chance), full)
    };
    pairings.iter().map(finding).collect()
}

fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

fn series(runs: &[Figures], subject: &Subject) -> Vec<f64> {
    runs.iter().map(|run| run.totals.get(subject).copied().unwrap_or(0.0)).collect()
}

fn pairings<'a>(mode: Mode, full: &'a [Figures], runs: &'a [Figures]) -> Vec<Pairing<'a>> {
    let subjects: BTreeSet<&Subject> = full.iter().chain(runs).flat_map(|run| run.totals.keys()).collect();
    let in_full = |measure: Measure, name: &str| mean(&series(full, &(measure, name.into())));
    let activities = subjects.iter().filter(|(measure, _)| *measure == Measure::Hours);
    let all_hours: f64 = activities.map(|(measure, name)| in_full(*measure, name)).sum();
    let pairing = |subject @ (measure, name): &'a Subject| {
        let (ours, theirs) = (series(runs, subject), series(full, subject));
        let (value, expected) = (mean(&ours), mean(&theirs));
        let scale = match measure {
            Measure::NeedLow | Measure::NeedHigh => {
                let [low, high] = [Measure::NeedLow, Measure::NeedHigh].map(|end| in_full(end, name));
                (high - low).max(expected.abs())
            }
            // Whether one of a hundred loaves is still in the carrier's hands is a matter of the moment.
            Measure::Held => mean(&Vec::from_iter(full.iter().map(|run| run.had.get(name).copied().unwrap_or(0.0)))),
            // A run without the event has no mean to compare, and its count says that already.
            Measure::Value if !full.iter().chain(runs).all(|run| run.totals.contains_key(subject)) => return None,
            Measure::Value => expected.abs(),
            _ => expected,
        };
        // What never happens in full detail strays by all that there is of it.
        let scale = [scale, value.abs()].into_iter().find(|&scale| scale > 0.0)?;
        let main = match measure {
            Measure::Made | Measure::Emitted => expected.max(value) >= BULK_MIN,
            Measure::Hours => expected.max(value) >= MAIN_SHARE_MIN * all_hours,
            Measure::Value => {
                name.rsplit_once('.').is_some_and(|(event, _)| in_full(Measure::Emitted, event) >= BULK_MIN)
            }
            Measure::Stalled => true,
            _ => false,
        };
        let has_alone = |one: &[f64], other: &[f64]| {
            one.iter().all(|&amount| amount > 0.0) && other.iter().all(|&amount| amount == 0.0) && mean(one) >= scale
        };
        let is_one_sided = has_alone(&ours, &theirs) || has_alone(&theirs, &ours);
        let strays = ours.iter().zip(&theirs).map(|(ours, theirs)| (ours - theirs) / scale).collect();
        Some(Pairing { mode, subject, runs, strays, means: [expected, value], main, is_one_sided })
    };
    // The dormant do nothing but emit events and make, use and trade goods, which they keep in their usual stores.
    let is_compared =
        |(measure, _): &&Subject| mode != Mode::Dormant || matches!(measure, Measure::Made | Measure::Emitted);
    subjects.iter().copied().filter(is_compared).filter_map(pairing).collect()
}

impl Pairing<'_> {
    fn is_constant(&self) -> bool {
        self.strays.iter().all(|&stray| stray == self.strays[0])
    }

    /// Seeds that all agree leave no doubt, unless they are too few for so many figures.
    fn margin(&self, quantile: f64, may_agree_by_chance: bool) -> f64 {
        let mut spread = Spread::default();
        self.strays.iter().for_each(|&stray| spread.add(stray));
        match may_agree_by_chance {
            // As wide as if one seed had shown no difference.
            true if self.is_constant() => quantile * spread.mean.abs() / spread.count as f64,
            false if self.is_one_sided => 0.0,
            _ => quantile * spread.standard_error(),
        }
    }

    fn finding(&self, margin: f64, full_runs: &[Figures]) -> Finding {
        // A running mean of strays that cancel out need not come to exactly 0.
        let middle = mean(&self.strays);
        let (&Self { mode, subject: (measure, name), means: [full, value], main, .. }, subject) = (self, self.subject);
        let at_fault = match measure {
            _ if middle == 0.0 => None,
            Measure::Count | Measure::Hours | Measure::Stalled => Some(name.clone()),
            _ => culprit(subject, full_runs, self.runs),
        };
        let interval = [middle - margin, middle + margin];
        Finding { mode, measure: *measure, name: name.clone(), full, value, stray: middle, interval, main, at_fault }
    }
}

/// What has contributed most differently. Of a dormant run that is the chief maker, since its flows are not metered.
fn culprit(subject: &Subject, full: &[Figures], runs: &[Figures]) -> Option<String> {
    let mut differences = BTreeMap::<&str, f64>::new();
    for (side, sign) in [(runs, 1.0), (full, -1.0)] {
        for (source, amount) in side.iter().filter_map(|run| run.sources.get(subject)).flatten() {
            *differences.entry(source).or_default() += sign * amount;
        }
    }
    differences.into_iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).map(|(source, _)| source.into())
}

#[cfg(test)]
mod tests {
    use loci_rules::Dice;

    use super::*;
    use crate::Audit;

    /// Eight runs with 500 minor figures, each the sum of four dice.
    fn noise(dice: Dice) -> Vec<Figures> {
        let figure = |dice: Dice| (0..4).map(|die| 1.0 + dice.with(die).below(6) as f64).sum();
        let run =
            |dice: Dice| (0..500).map(|nth| ((Measure::Count, nth.to_string()), figure(dice.with(nth)))).collect();
        (0..8).map(|seed| Figures { totals: run(dice.with(seed)), ..Figures::default() }).collect()
    }

    fn passes(full: &[Figures], runs: &[Figures]) -> bool {
        Audit::new(compare(full, &[(Mode::Atomic, runs)]), 0.05, full.len()).passed()
    }

    #[test]
    fn many_noisy_figures_seldom_fail_by_chance() {
        let side = |name, nth| noise(Dice::named(name).with(nth));
        let failures = (0..40).filter(|&nth| !passes(&side("full", nth), &side("atomic", nth))).count();
        assert!(failures <= 2, "{failures} of 40");
    }

    #[test]
    fn what_only_one_side_ever_has_fails_however_much_it_varies() {
        let (without, mut with) = (noise(Dice::named("full")), noise(Dice::named("full")));
        for (run, amount) in with.iter_mut().zip([1.0, 90.0, 2.0, 1.0, 3.0, 1.0, 40.0, 1.0]) {
            run.totals.insert((Measure::Emitted, "theft".into()), amount);
        }
        assert!(passes(&with, &with) && !passes(&without, &with) && !passes(&with, &without));
    }
}
