//! Claims: the goods, room, things and slots that actors have reserved for what they are about to do.
//!
//! Claimed goods stay with their holder. A claim lasts for one operation of a plan, an activity or a role.

use loci_rules::{Fact, Reserve, RoleId, ThingId};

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

#[derive(Clone, Debug, Default)]
pub struct Claims {
    /// Sorted, so by thing.
    by_thing: Vec<Claim>,
    /// The same claims, sorted by actor first.
    by_actor: Vec<Claim>,
}

impl Claims {
    pub fn all(&self) -> &[Claim] {
        &self.by_thing
    }

    #[inline]
    pub fn on(&self, thing: ThingId, what: Reserve) -> impl Iterator<Item = &Claim> {
        let first =
            self.by_thing.partition_point(|claim| claim.thing < thing || claim.thing == thing && claim.what < what);
        self.by_thing[first..].iter().take_while(move |claim| (claim.thing, claim.what) == (thing, what))
    }

    /// An actor takes up one slot, however many of its steps claim it.
    #[inline]
    pub fn by_others(&self, actor: ThingId, thing: ThingId, what: Reserve) -> u64 {
        let mut last = actor;
        let others = self.on(thing, what).filter(|claim| claim.actor != actor);
        others
            .filter(|claim| std::mem::replace(&mut last, claim.actor) != claim.actor || what != Reserve::Slot)
            .map(|claim| claim.amount)
            .sum()
    }

    pub fn total(&self, thing: ThingId, what: Reserve) -> u64 {
        self.by_others(ThingId::NONE, thing, what)
    }

    #[inline]
    pub fn of(&self, actor: ThingId) -> &[Claim] {
        let rest = &self.by_actor[self.by_actor.partition_point(|claim| claim.actor < actor)..];
        &rest[..rest.iter().take_while(|claim| claim.actor == actor).count()]
    }

    pub fn add(&mut self, claim: Claim) {
        self.by_thing.insert(self.by_thing.partition_point(|other| *other < claim), claim);
        self.by_actor
            .insert(self.by_actor.partition_point(|other| (other.actor, other) < (claim.actor, &claim)), claim);
    }

    /// Releases those of an actor's claims that are `over`, and lists the facts whose readers should hear of it.
    #[inline]
    pub fn release(&mut self, actor: ThingId, over: impl Fn(&Claim) -> bool, freed: &mut Vec<Fact>) {
        let mut position = self.by_actor.partition_point(|claim| claim.actor < actor);
        while let Some(&claim) = self.by_actor.get(position).filter(|claim| claim.actor == actor) {
            if over(&claim) {
                self.by_actor.remove(position);
                self.by_thing.remove(self.by_thing.partition_point(|other| *other < claim));
                freed.push(Fact::new(claim.thing, claim.what.key()));
            } else {
                position += 1;
            }
        }
    }
}
