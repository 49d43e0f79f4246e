//! The facts that norms have read. A watch is used up when it fires, and the check makes it anew.

use std::collections::BTreeSet;

use loci_rules::{Fact, Key, ThingId};
use rustc_hash::FxHashSet;

use super::specialists::Check;

#[derive(Clone, Debug, Default)]
pub struct Watches {
    all: BTreeSet<(Fact, Check)>,
    /// Nearly every change is to a fact that is not watched, which this tells at once.
    facts: FxHashSet<Fact>,
    /// A filter of all the keys that have ever been among them, which is quicker still.
    keys: u64,
}

impl Watches {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    #[inline]
    pub fn include(&self, fact: Fact) -> bool {
        self.keys & fact.key().filter_bit() != 0 && self.facts.contains(&fact)
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Fact, Check)> {
        self.all.iter()
    }

    #[inline]
    pub(super) fn fire(&mut self, fact: Fact, due: impl FnMut(Check)) {
        if self.include(fact) {
            self.fire_from(fact, |other| other == fact, due);
        }
    }

    pub(super) fn fire_all(&mut self, thing: ThingId, due: impl FnMut(Check)) {
        self.fire_from(Fact::new(thing, Key::Place), |fact| fact.thing() == thing, due);
    }

    #[inline(never)]
    fn fire_from(&mut self, first: Fact, concerns: impl Fn(Fact) -> bool, mut due: impl FnMut(Check)) {
        while let Some(&watch) = self.all.range((first, Check::first())..).next().filter(|watch| concerns(watch.0)) {
            self.all.remove(&watch);
            self.facts.remove(&watch.0);
            due(watch.1);
        }
    }
}

impl Extend<(Fact, Check)> for Watches {
    fn extend<I: IntoIterator<Item = (Fact, Check)>>(&mut self, watches: I) {
        for watch in watches {
            self.facts.insert(watch.0);
            self.keys |= watch.0.key().filter_bit();
            self.all.insert(watch);
        }
    }
}

impl FromIterator<(Fact, Check)> for Watches {
    fn from_iter<I: IntoIterator<Item = (Fact, Check)>>(watches: I) -> Self {
        let mut all = Self::default();
        all.extend(watches);
        all
    }
}
