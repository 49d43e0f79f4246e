//! Taking claims for a plan, contesting those made at the same instant, and finding those that the host has overridden.

use std::cmp::Reverse;

use loci_genii::{Act, Op};
use loci_rules::{Attempt, Obstacle, Reason, Reserve, ThingId};
use smallvec::SmallVec;

use super::{Failure, Turn, Workspace};
use crate::effects::{self, Deferred, touched_by};
use crate::state::{Actor, Bid, Claim, Context, Term};
use crate::truth::Truth;

/// Why a new plan cannot have what it needs.
enum Shortfall {
    Taken(ThingId),
    /// It counted on beating a bid, and does not.
    Outbid,
}

impl Turn<'_> {
    /// Takes the claims for a new plan, or for a wait. If it cannot have them, the plan is dropped.
    pub(super) fn claim_for_plan(&mut self) -> Result<(), Failure> {
        let Actor { cursor, mind, .. } = &*self.actor;
        if !self.state.things.folded.is_empty() {
            let needed = cursor.ops.iter().flat_map(Op::cast).copied().chain(mind.status().participants());
            effects::unfold_needed(context!(self, self.now), &mut self.state.things, needed, &mut self.work.buffer);
        }
        // The first operation claims for itself as it begins, and comes here only to contest.
        let mut positions = usize::from(!self.state.claims.bids.are_open(self.now))..self.actor.cursor.ops.len();
        let Err(shortfall) = self.hold_slots().and_then(|()| positions.try_for_each(|it| self.claim_ahead(it))) else {
            return Ok(());
        };
        self.drop_plan();
        if let Shortfall::Taken(thing) = shortfall {
            return Err(Failure { reason: Reason::Taken(thing), learned: false });
        }
        self.state.claims.bids.lose(ThingId::NONE, self.actor.id);
        self.work.buffer.deferred.push(Deferred::Outbid(self.actor.id));
        Ok(())
    }

    /// Keeps a claim on every slot that is the site or a participant of an activity under way, and on no other.
    fn hold_slots(&mut self) -> Result<(), Shortfall> {
        let (world, actor, things) = (self.world, self.actor.id, &self.state.things);
        let mut seats = SmallVec::<[_; 4]>::new();
        self.actor.mind.status().participants().for_each(|thing| {
            if !thing.is_none() && world.rules.kind(things.kind_of(world, thing)).slots.is_some() {
                seats.push(thing);
            }
        });
        let is_over = |claim: &Claim| claim.term == Term::Activity && !seats.contains(&claim.thing);
        self.state.claims.release(actor, is_over, &mut self.work.buffer.freed);
        for &thing in &seats {
            let is_held = self.state.claims.of(actor).any(|claim| (claim.thing, claim.term) == (thing, Term::Activity));
            if !is_held && self.state.things.state(thing).is_some() {
                let claim = Claim { thing, what: Reserve::Slot, actor, term: Term::Activity, amount: 1 };
                self.bid_for(claim)?.then_some(()).ok_or(Shortfall::Taken(thing))?;
            }
        }
        Ok(())
    }

    /// Reserves what a later operation will need, as far as that is there to be had.
    fn claim_ahead(&mut self, position: usize) -> Result<(), Shortfall> {
        if self.may_reserve(position)
            && let Some(attempt) = self.attempt(position)
            && attempt.resolve(&truth!(self, self.now), &mut self.work.changes).is_ok()
        {
            let mut claims = SmallVec::new();
            self.needs(&attempt, position, &mut claims);
            claims.iter().try_for_each(|&claim| self.bid_for(claim).map(drop))?;
        }
        Ok(())
    }

    /// False for an operation that moves nothing and takes no slot, unless it may need what is folded.
    #[inline]
    pub(super) fn may_reserve(&self, position: usize) -> bool {
        let (world, things) = (self.world, &self.state.things);
        let Act::Do { interaction, cast } = &self.actor.cursor.ops[position].act else { return false };
        world.rules.interaction(*interaction).handles
            || !things.folded.is_empty()
            || cast.iter().any(|&thing| world.rules.kind(things.kind_of(world, thing)).slots.is_some())
    }

    /// Reserves what `work.changes` need, all of which is known to be free.
    pub(super) fn claim(&mut self, attempt: &Attempt, position: usize) {
        let mut claims = SmallVec::new();
        self.needs(attempt, position, &mut claims);
        for &claim in &claims {
            self.state.claims.bids.place(self.now, claim.thing, claim.actor, Bid { arrives: self.now, direct: true });
            self.state.claims.add(claim);
        }
    }

    #[inline(always)]
    fn needs(&mut self, attempt: &Attempt, position: usize, claims: &mut SmallVec<[Claim; 4]>) {
        let Workspace { changes, buffer, .. } = &mut *self.work;
        effects::unfold_needed(context!(self, self.now), &mut self.state.things, touched_by(changes), buffer);
        let (actor, term) = (self.actor.id, Term::Op(position as u32));
        attempt.reserves(&truth!(self, self.now), &self.work.changes, |thing, what, amount| {
            if thing != actor {
                claims.push(Claim { thing, what, actor, term, amount });
            }
        });
    }

    /// Adds a claim, if there is enough for it or slower bidders can be made to give way. False if not.
    fn bid_for(&mut self, claim @ Claim { thing, what, actor, term, amount }: Claim) -> Result<bool, Shortfall> {
        let is_shared = matches!(what, Reserve::Whole | Reserve::Slot);
        let taken = self.state.claims.by(thing, what, |other| !is_shared || other != actor);
        let lacking = (taken + amount).saturating_sub(self.supply(thing, what));
        let is_first = self.state.claims.of(actor).all(|own| own.thing != thing);
        if lacking > 0 {
            if !self.state.claims.bids.are_open(self.now) || !self.state.claims.bids.may_contest(thing, actor) {
                return Ok(false);
            }
            let earlier = self.state.claims.bids.get(thing, actor).filter(|_| !is_first);
            if !self.outbid(claim, earlier.unwrap_or_else(|| self.bid(thing, term)), lacking) {
                let truth = truth!(self, self.now);
                let hoped_for = self.state.claims.by_others(actor, thing, what) - truth.reserved_for_good(thing, what);
                return if hoped_for >= lacking { Err(Shortfall::Outbid) } else { Ok(false) };
            }
        }
        if is_first {
            let bid = self.bid(thing, term);
            self.state.claims.bids.place(self.now, thing, actor, bid);
        }
        self.state.claims.add(claim);
        Ok(true)
    }

    /// When the new plan gets to a thing.
    fn bid(&self, thing: ThingId, term: Term) -> Bid {
        let ops = &self.actor.cursor.ops;
        let position = match term {
            Term::Op(position) => Some(position as usize),
            Term::Activity | Term::Role(_) => ops.iter().position(|op| op.cast().contains(&thing)),
        };
        let before = &ops[..position.unwrap_or_else(|| ops.iter().take_while(|op| op.is_move()).count())];
        Bid {
            arrives: before.iter().fold(self.now, |time, op| time + op.takes),
            direct: before.iter().all(Op::is_move),
        }
    }

    /// Takes what is `lacking` from those who would get there later, the latest first. False if they have too little.
    fn outbid(&mut self, Claim { thing, what, actor, .. }: Claim, own: Bid, lacking: u64) -> bool {
        let claims = &self.state.claims;
        let arrival = |rival| claims.bids.get(thing, rival).map(|bid| bid.arrives).filter(|&time| time > own.arrives);
        let rivals = claims.on(thing, what).map(|claim| claim.actor).filter(|&rival| rival != actor);
        let mut slower: Vec<_> = rivals.filter_map(|rival| Some((arrival(rival)?, rival))).collect();
        slower.dedup();
        let dice = |rival| self.world.atlas.dice(rival, self.seed).with(self.now.0 as u64).0;
        slower.sort_by_key(|&(arrives, rival)| (Reverse(arrives), dice(rival)));
        let mut gained = 0;
        let is_enough = |&(_, rival): &(_, ThingId)| {
            gained += claims.by(thing, what, |other| other == rival);
            gained >= lacking
        };
        let Some(last) = slower.iter().position(is_enough) else { return false };
        for &(_, rival) in &slower[..=last] {
            let is_lost = |claim: &Claim| claim.is_for_an_op() || (claim.thing, claim.term) == (thing, Term::Activity);
            self.state.claims.release(rival, is_lost, &mut self.work.buffer.freed);
            self.state.claims.bids.lose(thing, rival);
            self.work.buffer.deferred.push(Deferred::Outbid(rival));
        }
        true
    }

    /// How much there is to be claimed.
    fn supply(&self, thing: ThingId, what: Reserve) -> u64 {
        let Some(state) = self.state.things.state(thing) else { return 0 };
        let kind = self.world.rules.kind(state.kind);
        match what {
            Reserve::Goods(good) => state.stock(good),
            Reserve::Room(good) => kind.capacity(good).saturating_sub(state.stock(good)),
            Reserve::Slot => kind.slots.unwrap_or(u64::MAX),
            Reserve::Whole => 1,
        }
    }

    /// After a command of the host: the interaction under way, and any whose claim was overridden, fail at once.
    pub(super) fn recheck(&mut self) -> Result<(), Failure> {
        let (actor, next) = (self.actor.id, self.actor.cursor.next);
        let overridden = self.state.claims.of(actor).find_map(|claim| {
            let Claim { thing, what, term: Term::Op(position), amount, .. } = claim else { return None };
            let obstacle = match what {
                _ if self.state.things.state(thing).is_none() => Obstacle::Missing(thing),
                Reserve::Goods(good) => Obstacle::Lacks { holder: thing, good, amount },
                Reserve::Room(good) => Obstacle::NoRoom { holder: thing, good, amount },
                Reserve::Whole | Reserve::Slot => Obstacle::Claimed(thing),
            };
            (self.state.claims.by_others(actor, thing, what) + amount > self.supply(thing, what))
                .then_some((position as usize, obstacle))
        });
        let broken = self.attempt(next).filter(|_| self.actor.cursor.begun).and_then(|attempt| {
            attempt.check(&truth!(self, self.now), &mut self.work.changes).err().map(|obstacle| (next, obstacle))
        });
        match broken.or(overridden).and_then(|(position, obstacle)| Some((self.attempt(position)?, obstacle))) {
            Some((attempt, obstacle)) => Err(self.fail(&attempt, obstacle, self.now)),
            None => Ok(()),
        }
    }
}
