//! Claims: the goods, room, things and slots that actors have reserved for what they are about to do.
//!
//! Claimed goods stay with their holder. A claim lasts for one operation of a plan, an activity or a role.

pub mod bids;

use bids::Bids;
use loci_rules::{Fact, Lasting, Reserve, RoleId, SettlementId, ThingId};
use rustc_hash::FxHashMap;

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

/// A position in the pool. Past its end, it ends a list.
type Link = u32;
const END: Link = Link::MAX;

/// Each claim is in two sorted lists: that of its thing, and that of its actor.
const ON_THING: usize = 0;
const OF_ACTOR: usize = 1;

#[derive(Clone, Debug)]
pub struct Claims {
    home: SettlementId,
    /// Each with the next in its two lists. Positions reach nothing.
    pool: Vec<(Claim, [Link; 2])>,
    /// The first of the unused entries, which are linked like those on a thing.
    spare: Link,
    /// Where the lists start, for the settlement's own things by their number, and for the rest.
    natives: Vec<[Link; 2]>,
    others: FxHashMap<ThingId, [Link; 2]>,
    pub bids: Bids,
}

impl Claims {
    pub fn new(home: SettlementId) -> Self {
        let (pool, natives, others, bids) = Default::default();
        Self { home, pool, spare: END, natives, others, bids }
    }

    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = &Claim> {
        let mut all = Vec::with_capacity(self.pool.len());
        for heads in self.natives.iter().chain(self.others.values()) {
            self.list(heads[ON_THING], ON_THING).for_each(|claim| all.push(claim));
        }
        all.sort_unstable();
        all.into_iter()
    }

    #[inline(always)]
    fn head(&self, thing: ThingId, list: usize) -> Link {
        let heads = if thing.home() == self.home { self.natives.get(thing.local()) } else { self.others.get(&thing) };
        heads.map_or(END, |heads| heads[list])
    }

    #[inline(always)]
    fn list(&self, mut link: Link, list: usize) -> impl Iterator<Item = &Claim> {
        std::iter::from_fn(move || {
            let (claim, next) = self.pool.get(link as usize)?;
            link = next[list];
            Some(claim)
        })
    }

    #[inline(always)]
    pub fn has_any_on(&self, thing: ThingId) -> bool {
        self.head(thing, ON_THING) != END
    }

    #[inline]
    pub fn on(&self, thing: ThingId, what: Reserve) -> impl Iterator<Item = &Claim> {
        self.list(self.head(thing, ON_THING), ON_THING).filter(move |claim| claim.what == what)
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

    #[inline]
    pub fn of(&self, actor: ThingId) -> impl Iterator<Item = &Claim> {
        self.list(self.head(actor, OF_ACTOR), OF_ACTOR)
    }

    pub fn add(&mut self, claim: Claim) {
        if self.spare == END {
            self.spare = self.pool.len() as Link;
            self.pool.with_room().push((claim, [END; 2]));
        }
        let link = self.spare;
        self.spare = self.pool[link as usize].1[ON_THING];
        self.pool[link as usize].0 = claim;
        for (list, owner) in [(ON_THING, claim.thing), (OF_ACTOR, claim.actor)] {
            let (mut before, mut after) = (END, self.head(owner, list));
            while let Some((_, next)) = self.pool.get(after as usize).filter(|(other, _)| *other < claim) {
                (before, after) = (after, next[list]);
            }
            self.pool[link as usize].1[list] = after;
            self.point(owner, list, before, link);
        }
    }

    /// Makes `to` follow `before` in a list, or with no such entry, start it.
    #[inline(always)]
    fn point(&mut self, owner: ThingId, list: usize, before: Link, to: Link) {
        match self.pool.get_mut(before as usize) {
            Some((_, next)) => next[list] = to,
            None => match self.natives.get_mut(owner.local()).filter(|_| owner.home() == self.home) {
                Some(heads) => heads[list] = to,
                None => self.start_a_list(owner, list, to),
            },
        }
    }

    #[cold]
    fn start_a_list(&mut self, owner: ThingId, list: usize, first: Link) {
        if owner.home() == self.home {
            let more = owner.local() + 1 - self.natives.len();
            self.natives.reserve_exact(more.max(self.natives.len() / 8));
            self.natives.resize(owner.local() + 1, [END; 2]);
            return self.natives[owner.local()][list] = first;
        }
        let heads = self.others.entry(owner).or_insert([END; 2]);
        heads[list] = first;
        if *heads == [END; 2] {
            self.others.remove(&owner);
        }
    }

    /// Releases those of an actor's claims that are `over`, and lists the facts whose readers should hear of it.
    #[inline]
    pub fn release(&mut self, actor: ThingId, over: impl Fn(&Claim) -> bool, freed: &mut Vec<Fact>) {
        let (mut before, mut link) = (END, self.head(actor, OF_ACTOR));
        while let Some((claim, next)) = self.pool.get(link as usize) {
            let after = next[OF_ACTOR];
            if over(claim) {
                freed.push(Fact::new(claim.thing, claim.what.key()));
                self.remove(link, before);
            } else {
                before = link;
            }
            link = after;
        }
    }

    /// `before` comes before it among its actor's claims.
    fn remove(&mut self, link: Link, before: Link) {
        let (Claim { thing, actor, .. }, next) = self.pool[link as usize];
        self.point(actor, OF_ACTOR, before, next[OF_ACTOR]);
        let (mut before, mut at) = (END, self.head(thing, ON_THING));
        while at != link {
            (before, at) = (at, self.pool[at as usize].1[ON_THING]);
        }
        self.point(thing, ON_THING, before, next[ON_THING]);
        self.pool[link as usize].1[ON_THING] = std::mem::replace(&mut self.spare, link);
    }
}
