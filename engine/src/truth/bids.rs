//! Claims as an actor may count on them, while those of this instant can still be contested.

use std::f64::consts::SQRT_2;

use loci_rules::{Facts, Location, Reserve, ThingId};

use super::Truth;

impl Truth<'_> {
    /// How much others have claimed, less the bids that the actor may hope to beat.
    #[inline]
    pub fn reserved_for_good(&self, thing: ThingId, what: Reserve) -> u64 {
        let (claims, actor) = (&self.state.claims, self.actor);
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
        let Some(bid) = self.state.claims.bids.get(thing, rival) else { return false };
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
