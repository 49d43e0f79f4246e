//! The facts that norms have read. A watch is used up when it fires, and the check makes it anew.

use loci_rules::{Fact, Key, Lasting, ThingId};
use rustc_hash::FxHashMap;
use thin_vec::ThinVec;

use super::specialists::Check;

#[derive(Clone, Debug, Default)]
pub struct Watches {
    /// Each list is sorted, and none is empty.
    on: FxHashMap<ThingId, ThinVec<(Key, Check)>>,
    /// A filter of all the keys that have ever been among them. Nearly every change is to one that has not.
    keys: u64,
}

impl Watches {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.on.is_empty()
    }

    #[inline]
    pub fn include(&self, fact: Fact) -> bool {
        let has_key = |list: &ThinVec<(Key, _)>| list.binary_search_by_key(&fact.key(), |watch| watch.0).is_ok();
        self.keys & fact.key().filter_bit() != 0 && self.on.get(&fact.thing()).is_some_and(has_key)
    }

    /// In no order that may matter.
    pub fn iter(&self) -> impl Iterator<Item = (Fact, Check)> {
        self.on.iter().flat_map(|(&thing, list)| list.iter().map(move |&(key, check)| (Fact::new(thing, key), check)))
    }

    pub fn sorted(&self) -> Vec<(Fact, Check)> {
        let mut all: Vec<_> = self.iter().collect();
        all.sort_unstable();
        all
    }

    /// Drops those on things that have `vanished`, and those for them.
    pub fn forget(&mut self, vanished: impl Fn(ThingId) -> bool) {
        self.on.retain(|&thing, list| {
            list.retain(|(_, check)| !vanished(check.post.site) && !vanished(check.actor));
            !list.is_empty() && !vanished(thing)
        });
    }

    #[inline]
    pub(super) fn fire(&mut self, fact: Fact, due: impl FnMut(Check)) {
        if self.include(fact) {
            self.use_up(fact.thing(), |key| key == fact.key(), due);
        }
    }

    pub(super) fn fire_all(&mut self, thing: ThingId, due: impl FnMut(Check)) {
        self.use_up(thing, |_| true, due);
    }

    #[inline(never)]
    fn use_up(&mut self, thing: ThingId, concerns: impl Fn(Key) -> bool, mut due: impl FnMut(Check)) {
        let Some(list) = self.on.get_mut(&thing) else { return };
        list.retain(|&(key, check)| concerns(key).then(|| due(check)).is_none());
        if list.is_empty() {
            self.on.remove(&thing);
        }
    }
}

impl Extend<(Fact, Check)> for Watches {
    fn extend<I: IntoIterator<Item = (Fact, Check)>>(&mut self, watches: I) {
        for (fact, check) in watches {
            self.keys |= fact.key().filter_bit();
            let list = self.on.entry(fact.thing()).or_default();
            if let Err(gap) = list.binary_search(&(fact.key(), check)) {
                list.with_room().insert(gap, (fact.key(), check));
            }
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
