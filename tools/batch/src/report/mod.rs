//! A batch as one page that needs nothing else. It shows spreads and not runs, so its size does not grow with the seeds.

mod chart;
mod page;
mod status;

use std::collections::BTreeMap;

use loci_api::Spread;

use crate::plan::manifest::Manifest;
use crate::storage::sample::{Reading, Sample};
use crate::sweep::timetable::DAY_MS;
use crate::sweep::{Sweep, Vary};
pub use status::{BatchStatus, FailedRun};

/// More lines than this cannot be told apart in one chart.
const GROUPS_MAX: usize = 12;
const STEPS_MAX: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Tracked,
    Held,
    Made,
    Rounds,
}

/// One measure in one group of runs.
#[derive(Clone, Debug)]
struct Series {
    /// In step with the report's times.
    points: Vec<Spread>,
    /// A level at the end, or a rate over the whole run.
    overall: Spread,
}

/// One way of sorting the runs into groups: by variant, or if there are too many of those, by the value of one key.
struct Grouping {
    title: String,
    /// The position of that key.
    key: Option<usize>,
    /// How many groups there would be if none were left out.
    all: usize,
    /// Each group that is shown: its variant or the position of its value, and its label.
    groups: Vec<(usize, String)>,
    /// A series for each group.
    measures: BTreeMap<(Subject, String), Vec<Series>>,
}

pub struct Report<'a> {
    manifest: &'a Manifest,
    /// Those of the samples that are drawn.
    times: Vec<u64>,
    groupings: Vec<Grouping>,
    /// The last sample that was drawn.
    previous: Option<Sample>,
}

impl<'a> Report<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        Self { manifest, times: drawn_times(&manifest.sweep), groupings: groupings(&manifest.sweep), previous: None }
    }

    /// Takes each run's samples in order.
    pub fn add(&mut self, variant: u64, sample: Sample) {
        let Ok(point) = self.times.binary_search(&sample.time_ms) else { return };
        let (sweep, previous) = (&self.manifest.sweep, self.previous.take().filter(|_| point > 0));
        let (choices, points) = (sweep.choices(variant), self.times.len());
        for (subject, name, value, overall) in measurements(sweep, &sample, previous.as_ref()) {
            for grouping in &mut self.groupings {
                let wanted = grouping.key.map_or(variant as usize, |key| choices[key]);
                let Some(group) = grouping.groups.iter().position(|(group, _)| *group == wanted) else { continue };
                let blank = || Series { points: vec![Spread::default(); points], overall: Spread::default() };
                let all = grouping
                    .measures
                    .entry((subject, name.into()))
                    .or_insert_with(|| vec![blank(); grouping.groups.len()]);
                all[group].points[point].add(value);
                if point == points - 1 {
                    all[group].overall.add(overall);
                }
            }
        }
        self.previous = Some(sample);
    }
}

/// Each measure's value at a sample, and what it would be overall if that were the last. Totals become daily rates.
fn measurements<'a>(sweep: &'a Sweep, now: &'a Sample, before: Option<&Sample>) -> Vec<(Subject, &'a str, f64, f64)> {
    let tracked = sweep.track.iter().zip(&now.tracked).filter_map(|(track, reading)| {
        Some((Subject::Tracked, track.name.as_str(), reading.as_ref().and_then(Reading::number)?))
    });
    let held = now.goods.iter().map(|(good, [held, ..])| (Subject::Held, good.as_str(), *held as f64));
    let mut all: Vec<_> = tracked.chain(held).map(|(subject, name, level)| (subject, name, level, level)).collect();
    let Some(before) = before else { return all };
    let rates = |subject, name: &'a str, total: u64, earlier: Option<u64>| {
        let lately = total.saturating_sub(earlier.unwrap_or(0)) as f64 * DAY_MS / (now.time_ms - before.time_ms) as f64;
        (subject, name, lately, total as f64 * DAY_MS / now.time_ms as f64)
    };
    for (good, [_, made, _]) in &now.goods {
        all.push(rates(Subject::Made, good, *made, before.goods.get(good).map(|[_, made, _]| *made)));
    }
    for (activity, [rounds, ..]) in &now.activities {
        all.push(rates(
            Subject::Rounds,
            activity,
            *rounds,
            before.activities.get(activity).map(|[rounds, ..]| *rounds),
        ));
    }
    all
}

/// Evenly spaced, and whole days apart if they are more than half a day, lest the daily round show as a slow wave.
fn drawn_times(sweep: &Sweep) -> Vec<u64> {
    let (samples, day) = (sweep.timetable().samples().count() - 1, DAY_MS as u64);
    let mut stride = samples.div_ceil(STEPS_MAX);
    if day.is_multiple_of(sweep.sample_ms) && stride as u64 * sweep.sample_ms > day / 2 {
        stride = stride.next_multiple_of((day / sweep.sample_ms) as usize);
    }
    sweep.timetable().samples().take(samples).step_by(stride).chain([sweep.for_ms]).collect()
}

fn groupings(sweep: &Sweep) -> Vec<Grouping> {
    let label = |vary: &Vary, choice: usize| vary.values[choice].trim_matches('"').to_owned();
    let varied = || sweep.vary.iter().enumerate().filter(|(_, vary)| vary.values.len() > 1);
    let grouping = |title, key, all: usize, label: &dyn Fn(usize) -> String| {
        let shown = all.min(GROUPS_MAX);
        let groups = (0..shown).map(|nth| nth * (all - 1) / (shown - 1).max(1)).map(|group| (group, label(group)));
        Grouping { title, key, all, groups: groups.collect(), measures: BTreeMap::new() }
    };
    if sweep.variants() > GROUPS_MAX as u64 {
        let by_key = |(key, vary): (usize, &Vary)| {
            grouping(vary.key.clone(), Some(key), vary.values.len(), &|choice| label(vary, choice))
        };
        return varied().map(by_key).collect();
    }
    let labels = |variant: usize| {
        let choices = sweep.choices(variant as u64);
        varied().map(|(key, vary)| label(vary, choices[key])).collect::<Vec<_>>().join(" · ")
    };
    let title = varied().map(|(_, vary)| &*vary.key).collect::<Vec<_>>().join(" · ");
    vec![grouping(title, None, sweep.variants() as usize, &labels)]
}
