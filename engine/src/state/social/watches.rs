//! The facts that norms have read. A watch is used up when it fires, and the check makes it anew.

use std::ops::Range;

use loci_rules::{Fact, Key, SettlementId, SpecialistId, Tagged, ThingId};

use super::specialists::{Check, Post};
use crate::state::lists::Lists;

/// A key and a check that has read it. It sorts by the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Watch {
    key_and_actor: Tagged,
    post: Tagged,
}

impl Watch {
    #[inline]
    fn new(key: Key, Check { post, actor }: Check) -> Self {
        Self { key_and_actor: Tagged::new(key.to_bits(), actor), post: Tagged::new(post.specialist.0, post.site) }
    }

    #[inline]
    fn check(self) -> Check {
        let post = Post { site: self.post.thing(), specialist: SpecialistId(self.post.tag()) };
        Check { post, actor: self.key_and_actor.thing() }
    }
}

#[derive(Clone, Debug)]
pub struct Watches {
    on: Lists<Watch>,
    count: usize,
    /// A filter of all the keys that have ever been among them. Nearly every change is to one that has not.
    keys: u64,
}

impl Watches {
    /// For a settlement that begins with so many things.
    pub fn new(home: SettlementId, natives: usize) -> Self {
        Self { on: Lists::new(home, natives), count: 0, keys: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    pub fn include(&self, fact: Fact) -> bool {
        self.may_include(fact) && !self.positions(fact).is_empty()
    }

    #[inline(always)]
    fn may_include(&self, fact: Fact) -> bool {
        self.keys & fact.key().filter_bit() != 0 && !self.on.get(fact.thing()).is_empty()
    }

    /// Of a fact's watches among its thing's.
    #[inline(never)]
    fn positions(&self, fact: Fact) -> Range<usize> {
        let (list, key) = (self.on.get(fact.thing()), fact.key().to_bits());
        let first = list.partition_point(|watch| watch.key_and_actor.tag() < key);
        first..first + list[first..].partition_point(|watch| watch.key_and_actor.tag() == key)
    }

    /// In no order that may matter.
    pub fn iter(&self) -> impl Iterator<Item = (Fact, Check)> {
        let fact = |thing, watch: Watch| Fact::new(thing, Key::from_bits(watch.key_and_actor.tag()));
        self.on.iter().take(self.count).map(move |(thing, watch)| (fact(thing, watch), watch.check()))
    }

    pub fn sorted(&self) -> Vec<(Fact, Check)> {
        let mut all: Vec<_> = self.iter().collect();
        all.sort_unstable();
        all
    }

    /// Drops those on things that have `vanished`, and those for them.
    pub fn forget(&mut self, vanished: impl Fn(ThingId) -> bool) {
        let is_lost =
            |&(fact, check): &(Fact, Check)| [fact.thing(), check.post.site, check.actor].into_iter().any(&vanished);
        for (fact, check) in self.iter().filter(is_lost).collect::<Vec<_>>() {
            self.on.remove(fact.thing(), Watch::new(fact.key(), check));
            self.count -= 1;
        }
    }

    #[inline]
    pub(super) fn fire(&mut self, fact: Fact, due: impl FnMut(Check)) {
        if self.may_include(fact) {
            self.use_up(fact.thing(), self.positions(fact), due);
        }
    }

    pub(super) fn fire_all(&mut self, thing: ThingId, due: impl FnMut(Check)) {
        self.use_up(thing, 0..self.on.get(thing).len(), due);
    }

    #[inline(never)]
    fn use_up(&mut self, thing: ThingId, positions: Range<usize>, due: impl FnMut(Check)) {
        self.on.get(thing)[positions.clone()].iter().map(|watch| watch.check()).for_each(due);
        self.count -= positions.len();
        self.on.take_out(thing, positions);
    }
}

impl Extend<(Fact, Check)> for Watches {
    fn extend<I: IntoIterator<Item = (Fact, Check)>>(&mut self, watches: I) {
        for (fact, check) in watches {
            self.keys |= fact.key().filter_bit();
            self.count += usize::from(self.on.insert(fact.thing(), Watch::new(fact.key(), check)));
        }
    }
}
