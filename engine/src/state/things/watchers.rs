//! Who is to be told of a change to each thing. A mind that stops watching does not say so, and is struck off later.

use loci_rules::thing::{Watchers, Watching};
use loci_rules::{Fact, ThingId, with_room};

use super::Things;

/// How many things have their watchers gone over for each that is added.
const SWEPT_FOR_A_WATCH: usize = 4;

/// How far the round of the natives has got, and how many it owes. It changes nothing that anybody is told.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sweep {
    next: usize,
    owed: usize,
}

impl Things {
    #[inline]
    pub fn watchers(&self, thing: ThingId) -> &[Watching] {
        match self.entry(thing) {
            Some(entry) => &entry.watchers,
            None => self.awaited.get(&thing).map_or(&[], |watchers| watchers),
        }
    }

    #[inline]
    pub fn watchers_mut(&mut self, thing: ThingId) -> &mut Watchers {
        let entry = match self.visitor_ids.binary_search(&thing) {
            _ if thing.home() == self.home => self.natives.get_mut(thing.local()),
            found => found.ok().map(|found| &mut self.visitors[found]),
        };
        match entry {
            Some(entry) => &mut entry.watchers,
            None => self.awaited.entry(thing).or_default(),
        }
    }

    #[inline]
    pub fn watch(&mut self, fact: Fact, watcher: ThingId) {
        let watching = Watching::new(fact.key(), watcher);
        if let Err(gap) = self.watchers(fact.thing()).binary_search(&watching) {
            with_room!(*self.watchers_mut(fact.thing())).insert(gap, watching);
            self.sweep.owed += SWEPT_FOR_A_WATCH;
        }
    }

    /// Strikes off some who no longer watch, or the lists of what never changes would only grow.
    #[inline]
    pub fn sweep_watchers(&mut self, still_watches: impl Fn(ThingId, Fact) -> bool) {
        for _ in 0..std::mem::take(&mut self.sweep.owed).min(self.natives.len()) {
            self.sweep.next = if self.sweep.next + 1 < self.natives.len() { self.sweep.next + 1 } else { 0 };
            let (thing, watchers) =
                (ThingId::new(self.home, self.sweep.next), &mut self.natives[self.sweep.next].watchers);
            if watchers.capacity() > 0 {
                watchers.retain(|it| still_watches(it.watcher(), Fact::new(thing, it.key())));
                if watchers.len() * 2 <= watchers.capacity() {
                    watchers.shrink_to_fit();
                }
            }
        }
    }
}
