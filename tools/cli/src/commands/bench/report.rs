//! What `loci bench` has measured, for a person.

use std::time::Duration;

use loci_api::format_duration;

use super::{Bench, Frames, Memory, Shards, Throughput};
use crate::arguments::BenchFlags;
use crate::terminal::table::{brief, bytes, counted, grouped, plain, table};

pub fn describe(bench: &Bench, flags: &BenchFlags) -> String {
    let dormant =
        if bench.dormant > 0 { format!(" ({} dormant)", grouped(bench.dormant as u64)) } else { String::new() };
    let title = format!(
        "{} for {}: {} in {}{dormant}, seed {}, on a machine with {}\n",
        plain(&bench.world),
        format_duration(flags.span),
        counted(bench.actors as u64, "actor"),
        counted(bench.settlements as u64, "settlement"),
        bench.seed,
        counted(bench.cores as u64, "core"),
    );
    let method = format!(
        "Each row is the median of {}. Loading took {}, and a first run to warm up {}.\n\
         Every run ended in the hash {}.\n",
        counted(bench.rounds as u64, "run"),
        seconds(bench.load_s),
        seconds(bench.first_run_s),
        bench.hash,
    );
    let measured = throughput(&bench.throughput) + &method;
    [title, measured, frames(&bench.frames, flags.step), memory(bench.memory.as_ref()), estimates(bench)].join("\n")
}

fn seconds(seconds: f64) -> String {
    brief(Duration::from_secs_f64(seconds))
}

fn throughput(rows: &[Throughput]) -> String {
    let row = |row: &Throughput| {
        let rates = [row.world_s_per_s, row.decisions_per_s, row.activities_per_s].map(|rate| grouped(rate as u64));
        let actor_day = row.actor_day_us.map_or(String::new(), |micros| seconds(micros / 1e6));
        let lead = [row.threads.to_string(), seconds(row.run_s), format!("{:.2}", row.gain)];
        lead.into_iter().chain(rates).chain([actor_day]).collect()
    };
    let names = [">threads", ">time", ">gain", ">world s/s", ">decisions/s", ">activities/s", ">an actor-day"];
    table(&names, rows.iter().map(row))
}

fn frames(frames: &Frames, step: Duration) -> String {
    let times = [frames.step_us.p50, frames.step_us.p99, frames.step_us.max].map(|micros| seconds(micros / 1e6));
    let lead = [grouped(frames.count), format_duration(step), frames.threads.to_string()];
    let names = [">frames", ">each of", ">threads", ">median", ">99th percentile", ">longest"];
    table(&names, [lead.into_iter().chain(times).collect()])
}

fn memory(memory: Option<&Memory>) -> String {
    let Some(memory) = memory else { return "This platform does not tell the peak of memory.\n".into() };
    let each = memory.bytes_per_actor.map_or(String::new(), |each| format!(", or {} for each actor", bytes(each)));
    format!("Memory peaked at {} for the whole process{each}.\n", bytes(memory.peak_bytes))
}

fn estimates(bench: &Bench) -> String {
    let Shards { work_s, critical_path_s, serial_s } = bench.shards;
    let row = |name: &str, cells: Vec<String>| [name.to_owned()].into_iter().chain(cells).collect::<Vec<_>>();
    let cores = bench.estimates.iter().map(|estimate| format!(">{}", estimate.cores)).collect();
    let gains = bench.estimates.iter().map(|estimate| format!("{:.1}", estimate.estimated_gain)).collect();
    format!(
        "On one thread the shards did {} of work, with a critical path of {}. The rest took {}.\n\
         What follows is an estimate from those, not a measurement, and is a best case.\n{}",
        seconds(work_s),
        seconds(critical_path_s),
        seconds(serial_s),
        table(&row("cores", cores), [row("estimated gain", gains)]),
    )
}
