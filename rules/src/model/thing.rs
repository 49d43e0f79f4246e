//! One thing as its settlement keeps it, with what is listed under it.

use thin_vec::ThinVec;

use crate::{Key, Place, SettlementId, State, ThingId};

#[derive(Clone, Debug)]
pub struct Thing {
    pub state: State,
    /// What may differ from how it began: a bit for the place, one for the goods, and one for each prop.
    pub changes: u32,
    /// Set by the settlement that takes it in.
    pub is_actor: bool,
    /// Likewise: it is of a kind that can move or be moved.
    pub moves: bool,
    /// What a holder holds, or the objects that lie in an area. These two follow from the rest, and are never saved.
    pub contents: Listed,
    pub watchers: Watchers,
}

/// Sorted.
pub type Listed = ThinVec<ThingId>;

/// The actors that may be watching each of a thing's facts, sorted. Entries that no longer hold are dropped when next used.
pub type Watchers = ThinVec<Watching>;

/// A key and an actor that watches it, in one word that sorts by the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Watching(u64);

impl Watching {
    #[inline]
    pub fn new(key: Key, watcher: ThingId) -> Self {
        Self(u64::from(key.to_bits()) << ThingId::BITS | watcher.to_bits())
    }

    #[inline]
    pub fn key(self) -> Key {
        Key::from_bits((self.0 >> ThingId::BITS) as u16)
    }

    #[inline]
    pub fn watcher(self) -> ThingId {
        ThingId::from_bits(self.0)
    }

    /// Those of a sorted list that are of one key.
    #[inline]
    pub fn of_key(list: &[Self], key: Key) -> impl Iterator<Item = Self> {
        let (first, last) = (Self::new(key, ThingId::from_bits(0)), Self::new(key, ThingId::NONE));
        list[list.partition_point(|&it| it < first)..].iter().copied().take_while(move |&it| it <= last)
    }
}

impl Thing {
    #[inline]
    pub fn new(state: State, changes: u32) -> Self {
        Self { state, changes, is_actor: false, moves: false, contents: Listed::new(), watchers: Watchers::new() }
    }

    #[inline]
    pub fn contents(&self) -> &[ThingId] {
        &self.contents
    }

    #[inline]
    pub fn is_watched_by_others(&self, own: ThingId) -> bool {
        self.watchers.iter().any(|it| it.watcher() != own)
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
}
