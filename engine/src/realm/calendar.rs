//! When each shard is next due. Thousands of dormant settlements are due at one instant, which would swamp a heap.

use loci_rules::{SettlementId, Time};

use crate::shard::Shard;

const FAN_OUT: usize = 16;

/// The shards that have an expanded area are kept apart, since they never trail.
#[derive(Clone, Debug)]
pub struct Calendar {
    pub watched: DueTimes,
    pub unwatched: DueTimes,
}

impl Calendar {
    pub fn of<'a>(shards: impl ExactSizeIterator<Item = &'a Shard>) -> Self {
        let mut calendar = Self { watched: DueTimes::new(shards.len()), unwatched: DueTimes::new(shards.len()) };
        shards.for_each(|shard| calendar.book(shard));
        calendar
    }

    pub fn book(&mut self, shard: &Shard) {
        let Self { watched, unwatched } = self;
        let (own, other) = if shard.state.expansion.any() { (watched, unwatched) } else { (unwatched, watched) };
        own.set(shard.state.id, shard.next_time());
        other.set(shard.state.id, Time::NEVER);
    }

    /// No shard is due before this.
    pub fn earliest(&self) -> Time {
        self.watched.earliest().min(self.unwatched.earliest())
    }

    /// Takes all the shards that are due before `end`.
    pub fn take(&mut self, end: Time) -> Vec<SettlementId> {
        let mut due = self.unwatched.take(end);
        due.extend(self.watched.take(end));
        due
    }
}

/// A tree with each shard's time as a leaf, and in each node the earliest of its children.
#[derive(Clone, Debug)]
pub struct DueTimes {
    /// The leaves first, and the root last.
    levels: Vec<Vec<Time>>,
}

impl DueTimes {
    fn new(shards: usize) -> Self {
        let widths = std::iter::successors(Some(shards.max(1)), |&below| (below > 1).then(|| below.div_ceil(FAN_OUT)));
        Self { levels: widths.map(|width| vec![Time::NEVER; width]).collect() }
    }

    fn children(&self, level: usize, parent: usize) -> std::ops::Range<usize> {
        parent * FAN_OUT..self.levels[level].len().min((parent + 1) * FAN_OUT)
    }

    fn set(&mut self, shard: SettlementId, mut time: Time) {
        let mut node = shard.index();
        for level in 0..self.levels.len() {
            let old = std::mem::replace(&mut self.levels[level][node], time);
            node /= FAN_OUT;
            match self.levels.get(level + 1).map(|above| above[node]) {
                Some(least) if time < least => {}
                Some(least) if old == least && time != old => time = self.earliest_under(level, node),
                _ => break,
            }
        }
    }

    fn earliest_under(&self, level: usize, parent: usize) -> Time {
        self.levels[level][self.children(level, parent)].iter().copied().min().unwrap_or(Time::NEVER)
    }

    pub fn earliest(&self) -> Time {
        self.levels[self.levels.len() - 1][0]
    }

    /// How many shards are due before `end`.
    pub fn count(&self, end: Time) -> usize {
        self.count_under(self.levels.len() - 1, 0, end)
    }

    fn count_under(&self, level: usize, parent: usize, end: Time) -> usize {
        let due = self.children(level, parent).filter(|&node| self.levels[level][node] < end);
        if level == 0 { due.count() } else { due.map(|node| self.count_under(level - 1, node, end)).sum() }
    }

    /// Takes up to `most` of the shards that are due before `end`, the longest overdue first.
    pub fn take_earliest(&mut self, end: Time, most: usize) -> Vec<SettlementId> {
        let mut due = Vec::new();
        while due.len() < most && self.earliest() < end {
            let leaf = (0..self.levels.len() - 1).rev().fold(0, |parent, level| {
                self.children(level, parent).min_by_key(|&node| self.levels[level][node]).unwrap_or(0)
            });
            due.push(SettlementId::at(leaf));
            self.set(SettlementId::at(leaf), Time::NEVER);
        }
        due
    }

    /// Takes all the shards that are due before `end`.
    pub fn take(&mut self, end: Time) -> Vec<SettlementId> {
        let mut due = Vec::new();
        self.take_under(self.levels.len() - 1, 0, end, &mut due);
        due
    }

    /// Goes through one node's children, and returns the earliest that is left among them.
    fn take_under(&mut self, level: usize, parent: usize, end: Time, due: &mut Vec<SettlementId>) -> Time {
        for node in self.children(level, parent) {
            if self.levels[level][node] < end {
                self.levels[level][node] = if level == 0 {
                    due.push(SettlementId::at(node));
                    Time::NEVER
                } else {
                    self.take_under(level - 1, node, end, due)
                };
            }
        }
        self.earliest_under(level, parent)
    }
}
