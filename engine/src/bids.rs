//! Who gets a thing that several want at one instant: the one who can be there first.
//!
//! Actors think one at a time, so a claim is only a *bid* until its instant is over, and one who can be there sooner
//! may still take it. Nothing is saved in the middle of an instant, so bids never are.

use std::f64::consts::SQRT_2;

use loci_rules::{Facts, Location, Reserve, ThingId, Time};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::truth::Truth;

/// Clearing a table takes as long as it is large, so one that a crowd has grown is let go.
const ROOM_KEPT: usize = 64;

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
    /// The things that each actor has lost, likewise. With `NONE`, it has misjudged, and contests nothing more.
    lost: FxHashSet<(ThingId, ThingId)>,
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
        self.lost.insert((thing, actor));
    }

    pub fn may_contest(&self, thing: ThingId, actor: ThingId) -> bool {
        !self.lost.contains(&(thing, actor)) && !self.lost.contains(&(ThingId::NONE, actor))
    }
}

impl Truth<'_> {
    /// How much others have claimed, less the bids that the actor may hope to beat.
    #[inline]
    pub fn reserved_for_good(&self, thing: ThingId, what: Reserve) -> u64 {
        let (claims, actor) = (self.claims, self.actor);
        let is_scarce =
            || !matches!(what, Reserve::Room(good) if !self.rules().kind(self.kind_of(thing)).is_limited(good));
        match claims.by_others(actor, thing, what) {
            1.. if claims.bids.are_open(self.now) && claims.bids.may_contest(thing, actor) && is_scarce() => {
                claims.by(thing, what, |other| other != actor && !self.may_be_sooner(other, thing))
            }
            reserved => reserved,
        }
    }

    /// A guess from the length of the routes. The plans decide.
    fn may_be_sooner(&self, rival: ThingId, thing: ThingId) -> bool {
        let Some(bid) = self.claims.bids.get(thing, rival) else { return false };
        let pace = |actor| (self.distance(actor, thing), self.rules().kind(self.kind_of(actor)).tiles_a_second);
        let ((tiles, speed), (rival_tiles, rival_speed)) = (pace(self.actor), pace(rival));
        let [here, theirs, there] = [self.actor, rival, thing].map(|it| self.location(it));
        let is_on_foot = |from: Option<Location>| {
            let floor = |at: Location| self.world.atlas.layout(at.settlement).floor_at(at.spot).owner;
            from.map(floor) == there.map(floor)
        };
        // A second on a path counts as a tile whatever the speed, so with one the lengths say less.
        let is_plain = is_on_foot(here) && is_on_foot(theirs);
        let is_outclassed = (is_plain || here == theirs) && tiles >= rival_tiles && speed <= rival_speed;
        let seconds = (bid.arrives - self.now).0 as f64 / 1000.0;
        // Either stops short by the interaction's reach.
        let spared = (rival_tiles - seconds * rival_speed).max(if is_plain { 0.0 } else { SQRT_2 });
        !(bid.direct && is_outclassed) && (tiles - spared) / if is_plain { speed } else { speed.max(1.0) } < seconds
    }
}
