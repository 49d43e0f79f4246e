//! The events of all shards, on their way to the game and to the plots.

use loci_rules::{SettlementId, TextId, Time};

use crate::events::{Cue, Event, EventLog, Interest};

/// Where an event comes among those of its instant, however time has been sliced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Commands, plots, news and the membrane, in the order in which they came.
    BeforeTurns,
    Turns(SettlementId),
}

#[derive(Clone, Debug, Default)]
pub struct EventQueue {
    /// What is listened for.
    pub interests: Vec<Interest>,
    pub list: Vec<(Phase, Event)>,
    /// None in the list comes before this. It spares a frame from going through all that are held back.
    first: Option<(Time, Phase)>,
    pub cues: Vec<(TextId, Cue)>,
}

impl EventQueue {
    pub fn collect(&mut self, log: &mut EventLog, phase: Phase) {
        self.first = log.events.iter().map(|event| (event.time, phase)).chain(self.first).min();
        self.list.extend(log.events.drain(..).map(|event| (phase, event)));
        self.cues.extend(log.cues.drain(..));
    }

    /// Takes those that come before the turns of an instant, in order.
    pub fn take(&mut self, end: Time) -> Vec<Event> {
        let (order, last) = (|(phase, event): &(Phase, Event)| (event.time, *phase), (end, Phase::BeforeTurns));
        if self.first.is_none_or(|first| first > last) {
            return Vec::new();
        }
        self.list.sort_by_key(order);
        let held = self.list.split_off(self.list.partition_point(|entry| order(entry) <= last));
        self.first = held.first().map(order);
        std::mem::replace(&mut self.list, held).into_iter().map(|(_, event)| event).collect()
    }
}
