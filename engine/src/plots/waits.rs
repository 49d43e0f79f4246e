//! What each plot is waiting for, so that a meeting costs only the plots that could have something to do.
//!
//! It follows from the state, and is never saved. To look at a plot too often does no harm.

use std::collections::BTreeSet;

use loci_rules::{SettlementId, Time};

/// What the last look at a plot has found.
#[derive(Clone, Debug)]
pub struct Wait {
    /// It has nothing to do before this, unless a cue comes or one of the settlements changes.
    pub until: Time,
    pub settlements: Vec<SettlementId>,
    /// It waits for an event that could come from anywhere.
    pub for_news: bool,
}

/// The numbers are plots.
#[derive(Clone, Debug)]
pub struct Waits {
    all: Vec<Wait>,
    /// To be looked at in the next meeting.
    pub due: BTreeSet<usize>,
    by_time: BTreeSet<(Time, usize)>,
    by_settlement: BTreeSet<(SettlementId, usize)>,
    for_news: BTreeSet<usize>,
}

impl Waits {
    /// With all of them due.
    pub fn new(plots: usize) -> Self {
        let (by_time, by_settlement, for_news) = Default::default();
        let all = vec![Wait { until: Time::NEVER, settlements: Vec::new(), for_news: false }; plots];
        Self { all, due: (0..plots).collect(), by_time, by_settlement, for_news }
    }

    pub fn of(&self, plot: usize) -> &Wait {
        &self.all[plot]
    }

    /// For a plot that is due, and has been found to have nothing to do.
    pub fn enter(&mut self, plot: usize, wait: Wait) {
        self.due.remove(&plot);
        self.by_time.insert((wait.until, plot));
        self.by_settlement.extend(wait.settlements.iter().map(|&id| (id, plot)));
        self.for_news.extend(wait.for_news.then_some(plot));
        self.all[plot] = wait;
    }

    pub fn wake(&mut self, plot: usize) {
        if self.due.insert(plot) {
            self.by_time.remove(&(self.all[plot].until, plot));
            self.all[plot].settlements.iter().for_each(|&id| _ = self.by_settlement.remove(&(id, plot)));
            self.for_news.remove(&plot);
        }
    }

    pub fn wake_by(&mut self, time: Time) {
        while let Some(&(_, plot)) = self.by_time.first().filter(|&&(until, _)| until <= time) {
            self.wake(plot);
        }
    }

    pub fn wake_readers_of(&mut self, settlement: SettlementId) {
        while let Some(plot) = self.reader_of(settlement) {
            self.wake(plot);
        }
    }

    pub fn reader_of(&self, id: SettlementId) -> Option<usize> {
        self.by_settlement.range((id, 0)..=(id, usize::MAX)).next().map(|&(_, plot)| plot)
    }

    pub fn earliest(&self) -> Time {
        self.by_time.first().map_or(Time::NEVER, |&(until, _)| until)
    }

    pub fn any_for_news(&self) -> bool {
        !self.for_news.is_empty()
    }
}
