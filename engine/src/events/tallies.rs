//! How often each activity has ended in each way in one settlement, by kind of actor.

use std::collections::BTreeMap;

use loci_rules::{ActivityId, KindId, Lasting};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub done: u64,
    pub failed: u64,
    pub interrupted: u64,
    pub rounds: u64,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, other: Self) {
        self.done = self.done.saturating_add(other.done);
        self.failed = self.failed.saturating_add(other.failed);
        self.interrupted = self.interrupted.saturating_add(other.interrupted);
        self.rounds = self.rounds.saturating_add(other.rounds);
    }
}

/// A village has several for each villager, and most stay small. So only what outgrows 16 bits is kept in full.
#[derive(Clone, Debug, Default)]
pub struct Tallies {
    /// Each an activity and a kind. Sorted, with `recent` in step.
    keys: Vec<u32>,
    recent: Vec<[u16; 4]>,
    earlier: BTreeMap<u32, Tally>,
}

impl Tallies {
    #[inline(always)]
    pub fn add(&mut self, activity: ActivityId, kind: KindId, more: Tally) {
        let key = u32::from(activity.0) << 16 | u32::from(kind.0);
        let position = self.keys.binary_search(&key).unwrap_or_else(|gap| self.start(gap, key));
        let mut sum = widen(self.recent[position]);
        sum.add(more);
        self.recent[position] = match sum.done | sum.failed | sum.interrupted | sum.rounds {
            0..=0xffff => [sum.done, sum.failed, sum.interrupted, sum.rounds].map(|count| count as u16),
            _ => self.carry(key, sum),
        };
    }

    #[inline(never)]
    fn start(&mut self, position: usize, key: u32) -> usize {
        self.keys.with_room().insert(position, key);
        self.recent.with_room().insert(position, [0; 4]);
        position
    }

    #[cold]
    fn carry(&mut self, key: u32, sum: Tally) -> [u16; 4] {
        self.earlier.entry(key).or_default().add(sum);
        [0; 4]
    }

    pub fn reserve(&mut self, more: usize) {
        self.keys.reserve_exact(more);
        self.recent.reserve_exact(more);
    }

    pub fn iter(&self) -> impl Iterator<Item = (ActivityId, KindId, Tally)> + '_ {
        self.keys.iter().zip(&self.recent).map(|(&key, &recent)| {
            let mut tally = self.earlier.get(&key).copied().unwrap_or_default();
            tally.add(widen(recent));
            (ActivityId((key >> 16) as u16), KindId(key as u16), tally)
        })
    }
}

#[inline(always)]
fn widen(counts: [u16; 4]) -> Tally {
    let [done, failed, interrupted, rounds] = counts.map(u64::from);
    Tally { done, failed, interrupted, rounds }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_go_on_past_sixteen_bits_and_stop_at_the_greatest() {
        let (mut tallies, one) = (Tallies::default(), Tally { done: 1, failed: 0, interrupted: 2, rounds: 3 });
        (0..100_000).for_each(|_| tallies.add(ActivityId(7), KindId(1), one));
        for more in [Tally { failed: u64::MAX, ..one }, Tally { failed: 1, ..one }] {
            tallies.add(ActivityId(2), KindId(9), more);
        }
        let expected = [
            (ActivityId(2), KindId(9), Tally { done: 2, failed: u64::MAX, interrupted: 4, rounds: 6 }),
            (ActivityId(7), KindId(1), Tally { done: 100_000, failed: 0, interrupted: 200_000, rounds: 300_000 }),
        ];
        assert_eq!(tallies.iter().collect::<Vec<_>>(), expected);
    }
}
