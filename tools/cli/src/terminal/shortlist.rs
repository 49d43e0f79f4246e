//! The start of a list that is too long for a terminal, found without holding the rest.

use std::collections::BTreeMap;

pub struct Shortlist<T> {
    /// By rank, and within one as they came.
    pub first: Vec<T>,
    /// How many there are in all.
    pub all: usize,
}

impl<T> Shortlist<T> {
    /// There should be few ranks.
    pub fn of<R: Ord>(items: impl Iterator<Item = T>, most: usize, rank: impl Fn(&T) -> R) -> Self {
        let (mut ranks, mut all) = (BTreeMap::<R, Vec<T>>::new(), 0);
        for item in items {
            let peers = ranks.entry(rank(&item)).or_default();
            peers.extend((peers.len() < most).then_some(item));
            all += 1;
        }
        Self { first: ranks.into_values().flatten().take(most).collect(), all }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_ranks_come_first_however_late_they_are_met() {
        let Shortlist { first, all } = Shortlist::of([11, 12, 13, 14, 2, 15, 1].into_iter(), 3, |item| item / 10);
        assert_eq!((first, all), (vec![2, 1, 11], 7));
    }
}
