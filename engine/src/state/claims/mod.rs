//! Claims: the goods, room, things and slots that actors have reserved for what they are about to do.
//!
//! Claimed goods stay with their holder. A claim lasts for one operation of a plan, an activity or a role.

pub mod bids;

use bids::Bids;
use loci_rules::{Fact, Reserve, RoleId, ThingId, with_room};
use rustc_hash::FxHashMap;

/// An actor keeps room for this many claims between plans.
const ROOM_KEPT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    /// Until the operation at this position of the plan is done.
    Op(u32),
    Activity,
    Role(RoleId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    pub thing: ThingId,
    pub what: Reserve,
    pub actor: ThingId,
    pub term: Term,
    pub amount: u64,
}

impl Claim {
    #[inline]
    pub fn is_for_an_op(&self) -> bool {
        matches!(self.term, Term::Op(_))
    }
}

/// The maps are only looked into, so their order reaches nothing.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    /// Each list is sorted.
    by_thing: FxHashMap<ThingId, Vec<Claim>>,
    by_actor: FxHashMap<ThingId, Vec<Claim>>,
    pub bids: Bids,
}

impl Claims {
    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = &Claim> {
        let mut all: Vec<&Claim> = self.by_thing.values().flatten().collect();
        all.sort_unstable();
        all.into_iter()
    }

    #[inline]
    pub fn on(&self, thing: ThingId, what: Reserve) -> impl Iterator<Item = &Claim> {
        self.by_thing.get(&thing).map_or(&[][..], Vec::as_slice).iter().filter(move |claim| claim.what == what)
    }

    #[inline]
    pub fn by_others(&self, actor: ThingId, thing: ThingId, what: Reserve) -> u64 {
        self.by(thing, what, |other| other != actor)
    }

    /// How much the actors that `count` have claimed. One takes up one slot, however many of its steps claim it.
    #[inline]
    pub fn by(&self, thing: ThingId, what: Reserve, counts: impl Fn(ThingId) -> bool) -> u64 {
        let (mut last, mut sum) = (ThingId::NONE, 0);
        for claim in self.on(thing, what).filter(|claim| counts(claim.actor)) {
            if std::mem::replace(&mut last, claim.actor) != claim.actor || what != Reserve::Slot {
                sum += claim.amount;
            }
        }
        sum
    }

    pub fn total(&self, thing: ThingId, what: Reserve) -> u64 {
        self.by_others(ThingId::NONE, thing, what)
    }

    #[inline]
    pub fn of(&self, actor: ThingId) -> &[Claim] {
        self.by_actor.get(&actor).map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, claim: Claim) {
        for list in [self.by_thing.entry(claim.thing).or_default(), self.by_actor.entry(claim.actor).or_default()] {
            let gap = list.partition_point(|other| *other < claim);
            with_room!(*list).insert(gap, claim);
        }
    }

    /// Releases those of an actor's claims that are `over`, and lists the facts whose readers should hear of it.
    #[inline]
    pub fn release(&mut self, actor: ThingId, over: impl Fn(&Claim) -> bool, freed: &mut Vec<Fact>) {
        let Some(own) = self.by_actor.get_mut(&actor).filter(|own| !own.is_empty()) else { return };
        own.retain(|claim| {
            let Some(list) = over(claim).then(|| self.by_thing.get_mut(&claim.thing)).flatten() else { return true };
            list.remove(list.partition_point(|other| other < claim));
            freed.push(Fact::new(claim.thing, claim.what.key()));
            false
        });
        if own.is_empty() && own.capacity() > ROOM_KEPT {
            *own = Vec::new();
        }
    }
}
