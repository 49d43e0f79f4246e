//! A run's summary, for a person.

use std::cmp::Reverse;

use loci_api::{ActivityCounts, Detail, Simulation, Summary, format_duration};

use super::RunOutcome;
use crate::terminal::table::{counted, grouped, plain, table};

const STALLS_SHOWN_MAX: usize = 12;
const KINDS_SHOWN_MAX: usize = 3;

pub fn describe(simulation: &Simulation, outcome: &RunOutcome) -> String {
    let summary = &outcome.summary;
    let detail = match (simulation.detail(), simulation.observers()) {
        (Detail::Full, _) => "all in full detail".into(),
        (Detail::Auto, watched) if !watched.is_empty() => format!("full detail in {}", watched.join(", ")),
        (Detail::Auto, _) => "nobody watching".into(),
        _ => "all atomic".to_owned(),
    };
    let (name, actors) = (plain(simulation.world().name()), counted(summary.actors as u64, "actor"));
    let title = format!(
        "{name} after {} ({}): {actors}, {detail}, seed {}\n",
        format_duration(summary.time),
        simulation.date(),
        summary.seed
    );
    let warnings = Some(simulation.world().warnings().len() as u64).filter(|&count| count > 0);
    let warnings =
        warnings.map(|count| format!("The world has {}, which `loci check` lists.\n", counted(count, "warning")));
    let dormant =
        (summary.dormant > 0).then(|| format!("Dormant: {}.\n", counted(summary.dormant as u64, "settlement")));
    let over_budget = summary.over_budget.map(|actors| {
        format!(
            "The watched areas hold {}, which is over `membrane.budget`. They stay in detail.\n",
            counted(actors, "actor")
        )
    });
    let saved = outcome.saved.iter().map(|path| format!("Saved to {path}.\n"));
    let closing: String = [speed(outcome), format!("Hash {:016x}.\n", summary.hash)]
        .into_iter()
        .chain(dormant)
        .chain(over_budget)
        .chain(saved)
        .chain(warnings)
        .collect();
    let profile = outcome.profile.as_ref().map_or(String::new(), super::profile::describe);
    let parts = [title, activities(summary), goods(summary), events(summary), stalls(summary), profile, closing];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn activities(summary: &Summary) -> String {
    let ever_ended =
        |(_, counts): &(_, &ActivityCounts)| counts.rounds + counts.done + counts.failed + counts.interrupted > 0;
    let mut all: Vec<_> = summary.activities.iter().filter(ever_ended).collect();
    all.sort_by_key(|(_, counts)| Reverse(counts.rounds));
    let rows = all.iter().map(|&(name, counts)| {
        let mut kinds: Vec<_> = counts.rounds_by.iter().collect();
        kinds.sort_by_key(|(_, rounds)| Reverse(**rounds));
        let mut who = kinds.iter().take(KINDS_SHOWN_MAX).map(|(kind, _)| kind.as_str()).collect::<Vec<_>>().join(", ");
        if kinds.len() > KINDS_SHOWN_MAX {
            who += &format!(" and {} more", kinds.len() - KINDS_SHOWN_MAX);
        }
        let numbers = [counts.rounds, counts.done, counts.failed, counts.interrupted].map(grouped);
        [name.clone()].into_iter().chain(numbers).chain([who]).collect()
    });
    let names = ["activity", ">rounds", ">done", ">failed", ">interrupted", "by"];
    if all.is_empty() { String::new() } else { table(&names, rows) }
}

fn goods(summary: &Summary) -> String {
    let rows = summary.goods.iter().map(|(name, good)| {
        [name.clone()].into_iter().chain([good.start, good.made, good.used, good.held].map(grouped)).collect()
    });
    if summary.goods.is_empty() { String::new() } else { table(&["good", ">start", ">made", ">used", ">held"], rows) }
}

fn events(summary: &Summary) -> String {
    let rows = summary.emitted.iter().map(|(name, &count)| vec![name.clone(), grouped(count)]);
    if summary.emitted.is_empty() { String::new() } else { table(&["event", ">emitted"], rows) }
}

fn stalls(summary: &Summary) -> String {
    let rows = summary
        .stalled
        .iter()
        .take(STALLS_SHOWN_MAX)
        .map(|stall| vec![stall.actor.clone(), stall.goal.clone(), stall.why.clone()]);
    let listed = table(&["stalled", "goal", "why"], rows);
    match summary.stalled.len() {
        0 => "Nobody is stalled.\n".into(),
        1..=STALLS_SHOWN_MAX => listed,
        all => format!("{listed}and {} more, which --json lists\n", grouped((all - STALLS_SHOWN_MAX) as u64)),
    }
}

fn speed(outcome: &RunOutcome) -> String {
    let times = outcome.simulated.as_secs_f64() / outcome.run_s.max(1e-9);
    let steps = outcome.step_us.map(|us| {
        format!(
            "A step took {:.1} µs at the median, {:.1} at the 99th percentile and {:.1} at most.\n",
            us.p50, us.p99, us.max
        )
    });
    format!(
        "Simulated {} in {:.3} s on {}, {} times real time. Loading took {:.3} s.\n{}",
        format_duration(outcome.simulated),
        outcome.run_s,
        counted(outcome.threads as u64, "thread"),
        grouped(times as u64),
        outcome.load_s,
        steps.unwrap_or_default(),
    )
}
