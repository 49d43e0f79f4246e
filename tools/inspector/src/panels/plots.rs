//! The plots that run in a place or in the world, and one of them with its net and its instances.

use std::time::Duration;

use loci_api::Simulation;
use loci_api::inspect::{Census, Plot, PlotRun};
use serde_json::{Value, json};

use crate::protocol::millis;

/// With a census, only what runs in that. With no plot asked for, the first is chosen.
pub fn describe(simulation: &Simulation, census: Option<&Census>, asked: Option<&str>, shown: usize) -> Value {
    let mut plots = Plot::all(simulation);
    if let Some(census) = census {
        plots = plots.into_iter().map(|plot| plot.within(census)).filter(|it| it.runs().next().is_some()).collect();
    }
    let listed =
        |plot: &Plot| json!({ "name": plot.name(), "running": plot.has_instances().then(|| plot.runs().count()) });
    let chosen = plots.iter().find(|plot| Some(plot.name()) == asked).or(plots.first());
    json!({ "all": plots.iter().map(listed).collect::<Value>(), "chosen": chosen.map(|plot| detail(plot, shown)) })
}

/// Its net comes with the places that it starts in, from which the page lays that out.
fn detail(plot: &Plot, shown: usize) -> Value {
    let (net, mut runs) = (plot.net(), Vec::from_iter(plot.runs()));
    // Those to which something is about to happen come first.
    runs.sort_by_cached_key(|run| {
        (run.gatherings().next().is_none(), run.due().map(|(_, time)| time).min().unwrap_or(Duration::MAX))
    });
    json!({
        "name": plot.name(),
        "has_instances": plot.has_instances(),
        "start": net.start,
        "state": net,
        "runs": runs.iter().take(shown).map(run).collect::<Value>(),
        "count": runs.len(),
    })
}

fn run(run: &PlotRun) -> Value {
    let timed = |(transition, time)| json!({ "transition": transition, "time": millis(time) });
    let gathering = |(transition, site, time)| json!({ "transition": transition, "site": site, "time": millis(time) });
    json!({
        "state": run.state(),
        "last_fired": run.last_fired().map(timed),
        "due": run.due().map(timed).collect::<Value>(),
        "gatherings": run.gatherings().map(gathering).collect::<Value>(),
    })
}
