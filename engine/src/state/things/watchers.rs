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
            let thing = ThingId::new(self.home, self.sweep.next);
            self.sweep.owed -= 1 + (self.watchers(thing).len() / WATCHERS_FOR_A_THING) as isize;
            self.watchers.retain(thing, |it| still_watches(it.watcher(), Fact::new(thing, it.key())));
        }
    }
}
