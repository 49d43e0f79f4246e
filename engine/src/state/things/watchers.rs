//! Who is to be told of a change to each thing. A mind that stops watching does not say so, and is struck off later.

use loci_rules::{Fact, Key, Tagged, ThingId};

use super::Things;

/// How many things have their watchers gone over for each that is added.
const SWEPT_FOR_A_WATCH: isize = 3;
/// A thing that a crowd watches counts as one more for each so many.
const WATCHERS_FOR_A_THING: usize = 4;

/// A key and an actor that watches it, in one word that sorts by the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Watching(Tagged);

impl Watching {
    #[inline]
    pub fn new(key: Key, watcher: ThingId) -> Self {
        Self(Tagged::new(key.to_bits(), watcher))
    }

    #[inline]
    pub fn key(self) -> Key {
        Key::from_bits(self.0.tag())
    }

    #[inline]
    pub fn watcher(self) -> ThingId {
        self.0.thing()
    }

    /// Those of a sorted list that are of one key.
    #[inline]
    pub fn of_key(list: &[Self], key: Key) -> impl Iterator<Item = Self> {
        let (first, last) = (Self::new(key, ThingId::from_bits(0)), Self::new(key, ThingId::NONE));
        list[list.partition_point(|&it| it < first)..].iter().copied().take_while(move |&it| it <= last)
    }
}

/// How far the round of the natives has got, and how many it owes. It changes nothing that anybody is told.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sweep {
    next: usize,
    owed: isize,
}

impl Things {
    /// The actors that may be watching each of a thing's facts, sorted. The thing need not be here.
    #[inline]
    pub fn watchers(&self, thing: ThingId) -> &[Watching] {
        self.watchers.get(thing)
    }

    #[inline]
    pub fn is_watched_by_others(&self, actor: ThingId) -> bool {
        self.watchers(actor).iter().any(|it| it.watcher() != actor)
    }

    #[inline]
    pub fn watch(&mut self, fact: Fact, watcher: ThingId) {
        if !self.has_vanished(fact.thing()) && self.watchers.insert(fact.thing(), Watching::new(fact.key(), watcher)) {
            self.sweep.owed += SWEPT_FOR_A_WATCH;
        }
    }

    #[inline]
    pub fn unwatch(&mut self, thing: ThingId, watching: Watching) {
        self.watchers.remove(thing, watching);
    }

    /// Strikes off some who no longer watch, or the lists of what never changes would only grow.
    #[inline]
    pub fn sweep_watchers(&mut self, still_watches: impl Fn(ThingId, Fact) -> bool) {
        while self.sweep.owed > 0 {
            self.sweep.next = if self.sweep.next + 1 < self.natives.len() { self.sweep.next + 1 } else { 0 };
            self.sweep_one(ThingId::new(self.home, self.sweep.next), &still_watches);
            if self.sweep.next == 0 {
                self.sweep_others(&still_watches);
            }
        }
    }

    /// What was spawned or is from elsewhere, whether or not it is here. All go at once, so their order does not matter.
    #[inline(never)]
    fn sweep_others(&mut self, still_watches: &impl Fn(ThingId, Fact) -> bool) {
        let racked = self.natives.len()..self.watchers.racked().min(self.natives.len() + self.spawned());
        let others: Vec<_> =
            racked.map(|local| ThingId::new(self.home, local)).chain(self.watchers.beyond_racks()).collect();
        others.into_iter().for_each(|thing| self.sweep_one(thing, still_watches));
    }

    #[inline]
    fn sweep_one(&mut self, thing: ThingId, still_watches: &impl Fn(ThingId, Fact) -> bool) {
        self.sweep.owed -= 1 + (self.watchers(thing).len() / WATCHERS_FOR_A_THING) as isize;
        self.watchers.retain(thing, |it| still_watches(it.watcher(), Fact::new(thing, it.key())));
    }
}

#[cfg(test)]
mod tests {
    use loci_rules::SettlementId;

    use super::*;
    use crate::state::lists::Lists;

    #[test]
    fn those_who_no_longer_watch_what_is_not_native_are_struck_off() {
        let home = SettlementId(1);
        let [spawned, visitor, steady] = [(1, 40), (0, 3), (1, 0)].map(|(at, nth)| ThingId::new(SettlementId(at), nth));
        let mut things = Things { home, watchers: Lists::new(home, 1), ..Things::empty() };
        for thing in [spawned, visitor] {
            (0..20).for_each(|local| things.watch(Fact::new(thing, Key::Place), ThingId::new(home, local)));
        }
        things.sweep_watchers(|watcher, _| watcher == steady);
        for thing in [spawned, visitor] {
            assert_eq!(things.watchers(thing), [Watching::new(Key::Place, steady)]);
        }
    }
}
