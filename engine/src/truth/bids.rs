//! Claims as an actor may count on them, while those of this instant can still be contested.

use std::cell::LazyCell;
use std::f64::consts::SQRT_2;

use loci_rules::{Facts, Geography, Location, Reserve, ThingId};

use super::Truth;

/// How an actor stands to a thing.
#[derive(Clone, Copy)]
struct Approach {
    from: Option<Location>,
    tiles: f64,
    speed: f64,
    /// They are on one map.
    is_on_foot: bool,
}

impl Truth<'_> {
    /// How much others have claimed, less the bids that the actor may hope to beat.
    #[inline(always)]
    pub fn reserved_for_good(&self, thing: ThingId, what: Reserve) -> u64 {
        if self.state.claims.has_any_on(thing) { self.claimed_for_good(thing, what) } else { 0 }
    }

    #[inline(never)]
    fn claimed_for_good(&self, thing: ThingId, what: Reserve) -> u64 {
        let (claims, actor) = (&self.state.claims, self.actor);
        let is_scarce =
            || !matches!(what, Reserve::Room(good) if !self.rules().kind(self.kind_of(thing)).is_limited(good));
        match claims.by_others(actor, thing, what) {
            1.. if claims.bids.are_open(self.now) && claims.bids.may_contest(thing, actor) && is_scarce() => {
                let own = LazyCell::new(|| self.approach(actor, thing));
                claims.by(thing, what, |other| other != actor && !self.may_be_sooner(&own, other, thing))
            }
            reserved => reserved,
        }
    }

    fn approach(&self, actor: ThingId, thing: ThingId) -> Approach {
        let (atlas, from, there) = (&self.world.atlas, self.location(actor), self.location(thing));
        let floor = |at: Location| atlas.layout(at.settlement).floor_at(at.spot).owner;
        let tiles = from.zip(there).map_or(f64::NAN, |(from, there)| {
            if atlas.is_area(thing) && atlas.area_contains(thing, from) { 0.0 } else { atlas.distance(from, there) }
        });
        let speed = self.rules().kind(self.kind_of(actor)).tiles_a_second;
        Approach { from, tiles, speed, is_on_foot: from.map(floor) == there.map(floor) }
    }

    /// A guess from the length of the routes. The plans decide.
    fn may_be_sooner(
        &self,
        own: &LazyCell<Approach, impl FnOnce() -> Approach>,
        rival: ThingId,
        thing: ThingId,
    ) -> bool {
        let Some(bid) = self.state.claims.bids.get(thing, rival) else { return false };
        let (Approach { tiles, speed, .. }, theirs) = (**own, self.approach(rival, thing));
        // A second on a path counts as a tile whatever the speed, so with one the lengths say less.
        let is_plain = own.is_on_foot && theirs.is_on_foot;
        let is_outclassed = (is_plain || own.from == theirs.from) && tiles >= theirs.tiles && speed <= theirs.speed;
        let seconds = (bid.arrives - self.now).0 as f64 / 1000.0;
        // Either stops short by the interaction's reach.
        let spared = (theirs.tiles - seconds * theirs.speed).max(if is_plain { 0.0 } else { SQRT_2 });
        !(bid.direct && is_outclassed) && (tiles - spared) / if is_plain { speed } else { speed.max(1.0) } < seconds
    }
}
