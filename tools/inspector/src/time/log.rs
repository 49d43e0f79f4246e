//! The world's log: its latest events, of the sorts that are rare enough to read.

use std::collections::VecDeque;

use loci_api::{Event, EventKind, Filter, Simulation, Topic};
use serde::Serialize;

const EVENTS_MAX: usize = 80;
const LOGGED: [Topic; 14] = {
    use Topic::*;
    [
        Blocked,
        Emitted,
        Spawned,
        Removed,
        Became,
        Dormant,
        Woken,
        OverBudget,
        Arrived,
        Fired,
        SceneCalled,
        SceneFailed,
        PlotFailed,
        LeftOut,
    ]
};

/// Whether it is of one of those topics. The record of a selected actor brings others.
fn is_logged(event: &EventKind) -> bool {
    use EventKind::*;
    matches!(
        event,
        Blocked { .. }
            | Emitted { .. }
            | Spawned { .. }
            | Removed { .. }
            | Became { .. }
            | Dormant { .. }
            | Woken { .. }
            | OverBudget { .. }
            | Arrived { .. }
            | Fired(_)
            | SceneCalled(_)
            | SceneFailed(_)
            | PlotFailed(_)
            | LeftOut { .. }
    )
}

#[derive(Clone, Default, Serialize)]
pub struct Log(VecDeque<Event>);

impl Log {
    /// For each simulation that the log is to hear of, since a checkpoint keeps no subscriptions.
    pub fn listen_to(simulation: &mut Simulation) {
        _ = simulation.subscribe(Filter::topics(LOGGED));
    }

    pub fn hear(&mut self, event: Event) {
        if is_logged(&event.kind) {
            self.0.push_back(event);
            self.0.drain(..self.0.len().saturating_sub(EVENTS_MAX));
        }
    }
}
