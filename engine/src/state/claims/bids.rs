//! Who gets a thing that several want at one instant: the one who can be there first.
//!
//! Actors think one at a time, so a claim is only a *bid* until its instant is over, and one who can be there sooner
//! may still take it. Nothing is saved in the middle of an instant, so bids never are.

use loci_genii::Race;
use loci_rules::{ThingId, Time};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Clearing a table takes as long as it is large, and most instants have a bid or two. So a grown one is let go.
const ROOM_KEPT: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Bid {
    /// When the bidder's plan gets to the thing.
    pub arrives: Time,
    /// It has nothing to do on the way.
    pub direct: bool,
}

/// The maps are only looked into, so their order reaches nothing.
#[derive(Clone, Debug, Default)]
pub struct Bids {
    instant: Time,
    /// By thing and actor.
    open: FxHashMap<(ThingId, ThingId), Bid>,
    /// The things that each actor has lost. With `NONE` among them, it has misjudged, and contests nothing more.
    lost: FxHashMap<ThingId, SmallVec<[ThingId; 2]>>,
}

impl Bids {
    #[inline]
    pub fn are_open(&self, now: Time) -> bool {
        self.instant == now && !self.open.is_empty()
    }

    /// Makes every claim firm.
    pub fn close(&mut self) {
        self.open.clear();
        self.lost.clear();
        self.open.shrink_to(ROOM_KEPT);
        self.lost.shrink_to(ROOM_KEPT);
    }

    /// One who is there already cannot be beaten, and needs no bid.
    #[inline]
    pub fn place(&mut self, now: Time, thing: ThingId, actor: ThingId, bid: Bid) {
        if bid.arrives > now {
            if std::mem::replace(&mut self.instant, now) != now {
                self.close();
            }
            self.open.insert((thing, actor), bid);
        } else if self.are_open(now) {
            self.open.remove(&(thing, actor));
        }
    }

    pub fn get(&self, thing: ThingId, actor: ThingId) -> Option<Bid> {
        self.open.get(&(thing, actor)).copied()
    }

    pub fn lose(&mut self, thing: ThingId, actor: ThingId) {
        self.lost.entry(actor).or_default().push(thing);
    }

    #[inline]
    pub fn race(&self, actor: ThingId, now: Time) -> Race {
        match self.are_open(now) {
            false => Race::None,
            true if self.lost.contains_key(&actor) => Race::Lost,
            true => Race::Open,
        }
    }

    pub fn may_contest(&self, thing: ThingId, actor: ThingId) -> bool {
        self.lost.get(&actor).is_none_or(|lost| !lost.contains(&thing) && !lost.contains(&ThingId::NONE))
    }
}
