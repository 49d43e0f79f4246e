//! Claims: the goods, room, things and slots that actors have reserved for what they are about to do.
//!
//! Claimed goods stay with their holder. A claim lasts for one operation of a plan, an activity or a role.

pub mod bids;

use std::ops::Range;

use bids::Bids;
use loci_rules::{Fact, Reserve, RoleId, SettlementId, ThingId};

use super::lists::Lists;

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

/// A claim as its thing lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Stake {
    actor: ThingId,
    what: Reserve,
    term: Term,
    amount: u64,
}

impl Stake {
    #[inline(always)]
    fn in_thing(self, thing: ThingId) -> Claim {
        let Self { actor, what, term, amount } = self;
        Claim { thing, what, actor, term, amount }
    }
}

#[derive(Clone, Debug)]
pub struct Claims {
    stakes: Lists<Stake>,
    /// For each actor, the things that it has a claim on.
    things: Lists<ThingId>,
    pub bids: Bids,
}

impl Claims {
    /// For a settlement that begins with so many things.
    pub fn new(home: SettlementId, natives: usize) -> Self {
        Self { stakes: Lists::new(home, natives), things: Lists::new(home, natives), bids: Bids::default() }
    }

    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = Claim> {
        let mut all: Vec<_> = self.stakes.iter().map(|(thing, stake)| stake.in_thing(thing)).collect();
        all.sort_unstable();
        all.into_iter()
    }

    #[inline(always)]
    pub fn has_any_on(&self, thing: ThingId) -> bool {
        !self.stakes.get(thing).is_empty()
    }

    pub fn all_on(&self, thing: ThingId) -> impl Iterator<Item = Claim> {
        self.stakes.get(thing).iter().map(move |stake| stake.in_thing(thing))
    }

    /// In order of actor.
    #[inline]
    pub fn on(&self, thing: ThingId, what: Reserve) -> impl Iterator<Item = Claim> {
        self.stakes.get(thing).iter().filter(move |stake| stake.what == what).map(move |stake| stake.in_thing(thing))
    }

    #[inline]
    pub fn by_others(&self, actor: ThingId, thing: ThingId, what: Reserve) -> u64 {
        if self.has_any_on(thing) { self.by(thing, what, |other| other != actor) } else { 0 }
    }

    /// How much the actors that `count` have claimed. One takes up one slot, however many of its steps claim it.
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

    /// In order.
    #[inline]
    pub fn of(&self, actor: ThingId) -> impl Iterator<Item = Claim> {
        self.things.get(actor).iter().flat_map(move |&thing| {
            self.stakes.get(thing)[self.positions(thing, actor)].iter().map(move |stake| stake.in_thing(thing))
        })
    }

    /// Of an actor's among a thing's stakes.
    #[inline]
    fn positions(&self, thing: ThingId, actor: ThingId) -> Range<usize> {
        let stakes = self.stakes.get(thing);
        let first = stakes.partition_point(|stake| stake.actor < actor);
        first..first + stakes[first..].iter().take_while(|stake| stake.actor == actor).count()
    }

    pub fn add(&mut self, Claim { thing, what, actor, term, amount }: Claim) {
        self.stakes.add(thing, Stake { actor, what, term, amount });
        self.things.insert(actor, thing);
    }

    /// Releases those of an actor's claims that are `over`, and lists the facts whose readers should hear of it.
    #[inline]
    pub fn release(&mut self, actor: ThingId, over: impl Fn(&Claim) -> bool, freed: &mut Vec<Fact>) {
        let mut nth = 0;
        while let Some(&thing) = self.things.get(actor).get(nth) {
            let mut own = self.positions(thing, actor);
            let mut position = own.start;
            while position < own.end {
                let claim = self.stakes.get(thing)[position].in_thing(thing);
                if over(&claim) {
                    freed.push(Fact::new(thing, claim.what.key()));
                    self.stakes.take_out(thing, position..position + 1);
                    own.end -= 1;
                } else {
                    position += 1;
                }
            }
            if own.is_empty() { self.things.take_out(actor, nth..nth + 1) } else { nth += 1 }
        }
    }
}
