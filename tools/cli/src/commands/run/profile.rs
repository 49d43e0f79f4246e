//! `--profile`, for a person: the dearest rules and settlements.

use std::time::Duration;

use loci_api::{Cost, Costs};

use crate::terminal::table::{brief, grouped, table};

const ROWS_SHOWN_MAX: usize = 10;

pub fn describe(costs: &Costs) -> String {
    let lists = [
        ("activity", &costs.activities),
        ("goal", &costs.goals),
        ("specialist", &costs.specialists),
        ("settlement", &costs.settlements),
    ];
    let title = format!("The dearest first, as shares of {} of work in all settlements:\n", brief(costs.work));
    let tables = lists.iter().filter(|(_, list)| !list.is_empty()).map(|(noun, list)| dearest(noun, list, costs.work));
    [title].into_iter().chain(tables).collect::<Vec<_>>().join("\n")
}

fn dearest(noun: &str, costs: &[Cost], work: Duration) -> String {
    let row = |name: String, time: Duration, count: u64| {
        let share = 100.0 * time.div_duration_f64(work.max(Duration::from_nanos(1)));
        vec![name, format!("{share:.1}%"), brief(time), grouped(count), brief(time.div_f64(count as f64))]
    };
    let (shown, rest) = costs.split_at(costs.len().min(ROWS_SHOWN_MAX));
    let mut rows: Vec<_> = shown.iter().map(|cost| row(cost.name.clone(), cost.time, cost.count)).collect();
    if !rest.is_empty() {
        let (time, count) = (rest.iter().map(|cost| cost.time).sum(), rest.iter().map(|cost| cost.count).sum());
        rows.push(row(format!("{} more", grouped(rest.len() as u64)), time, count));
    }
    table(&[noun, ">share", ">time", ">count", ">each"], rows)
}
