//! When each instance is next to be looked at, so that a meeting costs only those that could have something to do.
//!
//! It follows from the state, and is never saved. To look at an instance too often does no harm.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};

use loci_rules::Time;
use loci_rules::plot::InstanceId;

#[derive(Clone, Debug, Default)]
pub struct Waits {
    /// To be looked at in the next meeting.
    due: BTreeSet<InstanceId>,
    /// Of those that wait for a time.
    alarms: BTreeMap<InstanceId, Time>,
    by_time: BTreeSet<(Time, InstanceId)>,
}

impl Waits {
    /// For one that has nothing to do before a time, unless a cue comes or something that it has read changes.
    pub fn enter(&mut self, id: InstanceId, until: Time) {
        self.forget(id);
        if until != Time::NEVER {
            self.alarms.insert(id, until);
            self.by_time.insert((until, id));
        }
    }

    pub fn forget(&mut self, id: InstanceId) {
        self.due.remove(&id);
        self.alarms.remove(&id).into_iter().for_each(|until| _ = self.by_time.remove(&(until, id)));
    }

    pub fn wake(&mut self, id: InstanceId) {
        self.forget(id);
        self.due.insert(id);
    }

    pub fn wake_by(&mut self, time: Time) {
        while let Some(&(_, id)) = self.by_time.first().filter(|&&(until, _)| until <= time) {
            self.wake(id);
        }
    }

    pub fn due(&self) -> &BTreeSet<InstanceId> {
        &self.due
    }

    /// After the last of them comes the first again.
    pub fn next_due(&self, after: Option<InstanceId>) -> Option<InstanceId> {
        after.and_then(|id| self.due.range((Excluded(id), Unbounded)).next()).or(self.due.first()).copied()
    }

    /// The earliest first.
    pub fn alarms(&self) -> impl Iterator<Item = (Time, InstanceId)> {
        self.by_time.iter().copied()
    }

    /// The earliest alarm.
    pub fn earliest(&self) -> Time {
        self.by_time.first().map_or(Time::NEVER, |&(until, _)| until)
    }
}
