//! When each shard is next due. Thousands of dormant settlements are due at one instant, which would swamp a heap.

use loci_rules::{SettlementId, Time};

use crate::shard::Shard;

const FAN_OUT: usize = 16;

/// A tree with each shard's time as a leaf. No leaf is earlier than a node above it.
#[derive(Clone, Debug)]
pub struct Calendar {
    /// The leaves first, and the root last.
    levels: Vec<Vec<Time>>,
}

impl Calendar {
    pub fn of<'a>(shards: impl Iterator<Item = &'a Shard>) -> Self {
        let mut levels = vec![shards.map(Shard::next_time).collect::<Vec<_>>()];
        while let Some(below) = levels.last().filter(|below| below.len() > 1) {
            levels.push(below.chunks(FAN_OUT).map(earliest_of).collect());
        }
        Self { levels }
    }

    pub fn book(&mut self, shard: &Shard) {
        let (time, mut node) = (shard.next_time(), shard.state.id.index());
        self.levels[0][node] = time;
        for level in &mut self.levels[1..] {
            node /= FAN_OUT;
            if level[node] <= time {
                break;
            }
            level[node] = time;
        }
    }

    /// No shard is due before this.
    pub fn earliest(&self) -> Time {
        earliest_of(&self.levels[self.levels.len() - 1])
    }

    /// Takes up to `most` of the shards that are due before `end`, in order of id.
    pub fn take(&mut self, end: Time, most: usize) -> Vec<SettlementId> {
        let mut due = Vec::new();
        self.take_under(self.levels.len() - 1, 0, (end, most), &mut due);
        due
    }

    /// Goes through one node's children, and returns the earliest that is left among them.
    fn take_under(&mut self, level: usize, parent: usize, limits: (Time, usize), due: &mut Vec<SettlementId>) -> Time {
        let (children, (end, most)) = (parent * FAN_OUT..self.levels[level].len().min((parent + 1) * FAN_OUT), limits);
        for node in children.clone() {
            if self.levels[level][node] < end && due.len() < most {
                self.levels[level][node] = if level == 0 {
                    due.push(SettlementId::at(node));
                    Time::NEVER
                } else {
                    self.take_under(level - 1, node, limits, due)
                };
            }
        }
        earliest_of(&self.levels[level][children])
    }
}

fn earliest_of(times: &[Time]) -> Time {
    times.iter().copied().min().unwrap_or(Time::NEVER)
}
