//! One history, with what the node keeps beside it.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use genius_loci::{Error, Event, Filter, Pending, Simulation, Subscription, Viewpoint, Viewpoints};
use godot::prelude::*;

use crate::fault::Fault;

/// The most world time that a budget may put off. Beyond it the world just runs slower.
const OWED_MAX: Duration = Duration::from_secs(60);

/// Saves on other threads. Quitting waits for them.
#[derive(Default)]
pub struct Saves(pub Vec<(GString, Pending<Result<(), Error>>)>);

impl Drop for Saves {
    fn drop(&mut self) {
        let failures = self.0.drain(..).filter_map(|(_, save)| save.wait().flatten().err());
        failures.for_each(|error| _ = Fault::from(error).push());
    }
}

pub struct Running {
    pub simulation: Simulation,
    pub saves: Saves,
    subscriptions: Vec<(Filter, Subscription)>,
    viewpoints: Viewpoints,
    /// As they were when the observers were last moved. `None` until an observer node has been seen, so that a game
    /// with none keeps the observers of its save.
    gazes: Option<BTreeMap<InstanceId, Viewpoint>>,
    owed: Duration,
    /// A handler may advance, and what follows must still come after these.
    untold: VecDeque<Event>,
}

impl Running {
    pub fn new(mut simulation: Simulation, threads: i32, keeps_journal: bool) -> Result<Self, Fault> {
        if threads != 0 {
            simulation.set_threads(threads.try_into().unwrap_or(0))?;
        }
        simulation.record_commands(keeps_journal);
        let (viewpoints, (saves, subscriptions, gazes, owed, untold)) =
            (Viewpoints::found_in(&simulation), Default::default());
        Ok(Self { simulation, saves, subscriptions, viewpoints, gazes, owed, untold })
    }

    /// Takes over the saves of the history before it.
    pub fn after(self, earlier: Option<Self>) -> Self {
        Self { saves: earlier.map(|earlier| earlier.saves).unwrap_or_default(), ..self }
    }

    /// Makes these the filters in force.
    pub fn listen(&mut self, wanted: Vec<Filter>) {
        for (_, subscription) in self.subscriptions.extract_if(.., |(filter, _)| !wanted.contains(filter)) {
            self.simulation.unsubscribe(subscription);
        }
        for filter in wanted {
            // One that names what this history lacks passes nothing, until that is there.
            if self.subscriptions.iter().all(|(other, _)| *other != filter)
                && let Ok(subscription) = self.simulation.subscribe(filter.clone())
            {
                self.subscriptions.push((filter, subscription));
            }
        }
    }

    pub fn look(&mut self, gazes: &BTreeMap<InstanceId, Viewpoint>) {
        if self.gazes.as_ref().map_or(gazes.is_empty(), |before| before == gazes) {
            return;
        }
        self.gazes = Some(gazes.clone());
        let wanted = gazes.values().cloned().collect();
        let submit = |command| self.simulation.submit(command).map_err(|error| Fault::from(error).push()).is_ok();
        self.viewpoints.move_to(wanted, submit);
    }

    pub fn next_event(&mut self) -> Option<Event> {
        if self.untold.is_empty() {
            self.untold.extend(self.simulation.drain_events());
        }
        self.untold.pop_front()
    }

    pub fn take_frame(&mut self, span: Duration, budget: Duration) -> Result<(), Fault> {
        let span = span.saturating_add(std::mem::take(&mut self.owed));
        if budget.is_zero() {
            return Ok(self.simulation.advance(span)?);
        }
        self.owed = self.simulation.advance_within(span, budget)?.remaining.min(OWED_MAX);
        Ok(())
    }
}
