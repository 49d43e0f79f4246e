//! Answers that are kept from their first use, shared by all threads, and bounded in size.
//!
//! What is kept depends on thread timing, so a caller must reach the same answer without it.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// Numbered tables, kept until they fill their room.
#[derive(Debug)]
pub struct Memo<T> {
    tables: Box<[OnceLock<Box<[T]>>]>,
    bytes: AtomicUsize,
    bytes_max: usize,
}

impl<T: Clone> Memo<T> {
    pub fn new(tables: usize, bytes_max: usize) -> Self {
        Self { tables: (0..tables).map(|_| OnceLock::new()).collect(), bytes: AtomicUsize::new(0), bytes_max }
    }

    #[inline]
    pub fn get(&self, index: usize, make: impl FnOnce() -> Vec<T>) -> Cow<'_, [T]> {
        match self.tables[index].get() {
            Some(table) => Cow::Borrowed(table),
            None => self.keep(index, make()),
        }
    }

    #[cold]
    fn keep(&self, index: usize, table: Vec<T>) -> Cow<'_, [T]> {
        let bytes = size_of_val(&table[..]);
        if self.bytes.load(Relaxed) + bytes > self.bytes_max {
            return Cow::Owned(table);
        }
        Cow::Borrowed(self.tables[index].get_or_init(|| {
            self.bytes.fetch_add(bytes, Relaxed);
            table.into()
        }))
    }
}

/// With several entries to a set, few pairs push each other out, so threads seldom write to what the others read.
const SET_ENTRIES: usize = 4;
/// How much of a key an entry holds. The number of its set stands for the rest.
const TAG_BITS: u32 = 31;

/// Each entry is a tag and a value in one word, so no thread can see half of it. Zero is empty.
#[derive(Debug, Default)]
#[repr(align(32))]
struct Set([AtomicU64; SET_ENTRIES]);

/// A number for each of the pairs that were asked about lately. It takes no room until it is used.
#[derive(Debug)]
pub struct PairMemo {
    sets: OnceLock<Box<[Set]>>,
    member_bits: u32,
    set_bits: u32,
    /// Multiplying by an odd number scatters the keys, and gives no two the same result.
    scatter: u64,
    key_mask: u64,
}

impl PairMemo {
    /// For pairs of numbers below `members`, with room for about `entries` of them.
    pub fn new(members: usize, entries: usize) -> Self {
        let bits = |count: usize| count.next_power_of_two().ilog2();
        let member_bits = bits(members).max(1);
        let set_bits = bits(entries / SET_ENTRIES).clamp((2 * member_bits).saturating_sub(TAG_BITS), 2 * member_bits);
        let [scatter, key_mask] = [0x9E37_79B9_7F4A_7C15, u64::MAX].map(|whole| whole >> (64 - 2 * member_bits) | 1);
        Self { sets: OnceLock::new(), member_bits, set_bits, scatter, key_mask }
    }

    /// Keeps nothing when `make` gives `None`.
    #[inline]
    pub fn get(&self, [one, other]: [u32; 2], make: impl FnOnce() -> Option<u32>) -> Option<u32> {
        let (key_bits, pair) = (2 * self.member_bits, u64::from(one) << self.member_bits | u64::from(other));
        let key = pair.wrapping_mul(self.scatter) & self.key_mask;
        let sets = self.sets.get_or_init(|| (0..1_usize << self.set_bits).map(|_| Set::default()).collect());
        let (Set(set), tag) = (&sets[(key >> (key_bits - self.set_bits)) as usize], (key as u32) << 1 | 1);
        let found = set.iter().map(|entry| entry.load(Relaxed)).find(|entry| (entry >> 32) as u32 == tag);
        found.map(|entry| entry as u32).or_else(|| Self::keep(set, tag, make))
    }

    #[inline(never)]
    fn keep(set: &[AtomicU64; SET_ENTRIES], tag: u32, make: impl FnOnce() -> Option<u32>) -> Option<u32> {
        let value = make()?;
        let oldest_last = set.each_ref().map(|entry| entry.load(Relaxed));
        set[1..].iter().zip(oldest_last).for_each(|(entry, moved)| entry.store(moved, Relaxed));
        set[0].store(u64::from(tag) << 32 | u64::from(value), Relaxed);
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_memo_still_answers() {
        let memo = Memo::new(2, 8);
        assert!(matches!(memo.get(0, || vec![1_u32, 2]), Cow::Borrowed([1, 2])));
        assert!(matches!(memo.get(1, || vec![3]), Cow::Owned(table) if table == [3]));
        assert_eq!(*memo.get(0, Vec::new), [1, 2]);
    }

    #[test]
    fn no_pair_gets_the_value_of_another() {
        for members in [1_u32, 40, 1 << 21] {
            let memo = PairMemo::new(members as usize, 16);
            let some = || (0..members).step_by((members as usize / 128).max(1));
            for (value, pair) in (0..).zip(some().flat_map(|one| some().map(move |other| [one, other]))) {
                assert_eq!(memo.get(pair, || Some(value)), Some(value));
                assert_eq!(memo.get(pair, || None), Some(value));
            }
        }
    }
}
