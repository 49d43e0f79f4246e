//! One thing as its settlement keeps it.

use crate::{Place, SettlementId, State, ThingId};

#[derive(Clone, Debug)]
pub struct Thing {
    pub state: State,
    /// What may differ from how it began: a bit for the place, one for the goods, and one for each prop.
    pub changes: u32,
    /// Set by the settlement that takes it in.
    pub is_actor: bool,
    /// Likewise: it can be moved, and is not one of a multitude. So seeing it where it began still dates a belief.
    pub is_tracked: bool,
    /// Likewise: false only if it holds nothing.
    pub may_hold: bool,
}

impl Thing {
    #[inline]
    pub fn new(state: State, changes: u32) -> Self {
        Self { state, changes, is_actor: false, is_tracked: false, may_hold: false }
    }

    #[inline]
    pub fn is_present(&self) -> bool {
        matches!(self.state.place, Place::At(_) | Place::In(_))
    }
}

/// The entries of the things that began in one settlement, as it has them.
#[derive(Clone, Copy)]
pub struct Natives<'a> {
    first: ThingId,
    entries: &'a [Thing],
}

impl<'a> Natives<'a> {
    #[inline(always)]
    pub fn new(home: SettlementId, entries: &'a [Thing]) -> Self {
        Self { first: ThingId::new(home, 0), entries }
    }

    /// Even if it is away or gone.
    #[inline(always)]
    pub fn get(self, thing: ThingId) -> Option<&'a Thing> {
        // The ids of other settlements fall outside the list, on one side or the other.
        self.entries.get(usize::try_from(thing.to_bits().wrapping_sub(self.first.to_bits())).ok()?)
    }

    #[inline(always)]
    pub fn present(self, thing: ThingId) -> Option<&'a Thing> {
        self.get(thing).filter(|entry| entry.is_present())
    }

    pub fn count(self) -> usize {
        self.entries.len()
    }
}
