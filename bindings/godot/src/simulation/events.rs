//! Events as signals. Only those that something is connected to are made.

use genius_loci::{Event, EventKind, Filter, Topic};
use godot::prelude::*;

use super::{LociSimulation, emit};
use crate::fault::Fault;
use crate::values;

const SIGNALS: [(&str, Topic); 8] = [
    ("emitted", Topic::Emitted),
    ("did", Topic::Did),
    ("failed", Topic::Failed),
    ("role_taken", Topic::RoleTaken),
    ("role_left", Topic::RoleLeft),
    ("heard", Topic::Heard),
    ("departed", Topic::Departed),
    ("arrived", Topic::Arrived),
];

#[godot_api(secondary)]
impl LociSimulation {
    /// Narrows all the signals of events to those that pass a filter, or any other that has been subscribed.
    /// In a large world that saves much time. The keys are `topics`, `about`, `in_settlement` and `named`.
    ///
    /// Returns a number for `unsubscribe`, or 0 on failure. A subscription outlasts a load, but only one by names
    /// outlasts a load in a patched world.
    #[func(gd_self)]
    fn subscribe(mut this: Gd<Self>, filter: Variant) -> i64 {
        // A `LociThing` in the filter reads this node.
        let filter = values::described::<Filter>(&filter);
        let mut node = this.bind_mut();
        let checked = filter.and_then(|filter| {
            let simulation = &mut node.running()?.simulation;
            simulation.subscribe(filter.clone()).map(|trial| simulation.unsubscribe(trial))?;
            Ok(filter)
        });
        let Ok(filter) = checked.map_err(|fault| node.report(fault)) else { return 0 };
        let number = node.subscribed + 1;
        node.subscribed = number;
        node.filters.insert(number, filter);
        number
    }

    /// Ends a subscription.
    #[func]
    fn unsubscribe(&mut self, subscription: i64) {
        self.filters.remove(&subscription);
    }
}

impl LociSimulation {
    pub(super) fn listen(&mut self) -> Result<(), Fault> {
        let wanted = match self.filters.values().cloned().collect::<Vec<_>>() {
            filters if !filters.is_empty() => filters,
            _ if self.base().has_connections("event") => vec![Filter::all()],
            _ => {
                let connected = SIGNALS.iter().filter(|(signal, _)| self.base().has_connections(*signal));
                let topics: Vec<_> = connected.map(|&(_, topic)| topic).collect();
                Vec::from_iter((!topics.is_empty()).then(|| Filter::topics(topics)))
            }
        };
        self.running().map(|running| running.listen(wanted))
    }

    /// A handler may load a save, and the rest of the events are then of a history that is gone.
    pub(super) fn tell_of_events(this: &Gd<Self>) {
        let history = this.bind().history;
        let is_current = || this.is_instance_valid() && this.bind().history == history;
        while let Some(event) = &is_current().then(|| this.clone().bind_mut().running.as_mut()?.next_event()).flatten()
        {
            if this.has_connections("event") {
                emit(this, "event", &[values::dictionary(event).to_variant()]);
            }
            if let Some((signal, arguments)) = signal_of(event).filter(|_| is_current()) {
                emit(this, signal, &arguments);
            }
        }
    }
}

fn signal_of(event: &Event) -> Option<(&'static str, Vec<Variant>)> {
    let texts = |texts: &[&str]| texts.iter().map(ToGodot::to_variant).collect::<Vec<_>>();
    Some(match &event.kind {
        EventKind::Emitted { what, actor, values, .. } => {
            let names = texts(&[what, actor.as_deref().unwrap_or("")]);
            ("emitted", names.into_iter().chain([values::dictionary(values).to_variant()]).collect())
        }
        EventKind::Did(it) => ("did", texts(&[&it.actor, &it.what, &it.target])),
        EventKind::Failed(it) => ("failed", texts(&[&it.actor, &it.what, it.why.as_deref().unwrap_or("")])),
        EventKind::RoleTaken { actor, role, .. } => ("role_taken", texts(&[actor, &role.role])),
        EventKind::RoleLeft { actor, role, .. } => ("role_left", texts(&[actor, &role.role])),
        EventKind::Heard { actor, source, fact, .. } => {
            ("heard", texts(&[actor, &fact.what, source.as_deref().unwrap_or("")]))
        }
        EventKind::Departed { actor, to, .. } => ("departed", texts(&[actor, to])),
        EventKind::Arrived { actor, area, .. } => ("arrived", texts(&[actor, area])),
        _ => return None,
    })
}
