//! The events of all shards, on their way to the game and to the plots.

use loci_rules::TextId;

use crate::events::{Cue, Event, EventLog, Interest};

#[derive(Clone, Debug, Default)]
pub struct EventQueue {
    /// What is listened for.
    pub interests: Vec<Interest>,
    pub list: Vec<Event>,
    /// While some shards have yet to reach the present: the first event since they all stood together.
    pub held_from: Option<usize>,
    pub cues: Vec<(TextId, Cue)>,
}

impl EventQueue {
    pub fn collect(&mut self, log: &mut EventLog) {
        self.list.append(&mut log.events);
        self.cues.extend(log.cues.drain(..));
    }

    /// Shards that ran side by side have been collected from one by one.
    pub fn sort_from(&mut self, first: usize) {
        self.list[first..].sort_by_key(|event| event.time);
    }

    /// In order of time. Those of a window that some shard is still in are held back.
    pub fn take(&mut self) -> Vec<Event> {
        let held = self.list.split_off(self.held_from.unwrap_or(self.list.len()));
        self.held_from = self.held_from.map(|_| 0);
        std::mem::replace(&mut self.list, held)
    }

    pub fn release(&mut self) {
        self.held_from.take().into_iter().for_each(|first| self.sort_from(first));
    }
}
