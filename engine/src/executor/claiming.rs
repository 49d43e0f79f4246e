//! Taking claims for a plan, and finding those that the host has overridden.

use loci_rules::{Attempt, Obstacle, Reason, Reserve, ThingId};

use super::{Failure, Turn};
use crate::claims::{Claim, Term};
use crate::truth::Truth;

impl Turn<'_> {
    /// Keeps a claim on every slot that is the site or a participant of an activity under way, and on no other.
    pub(super) fn hold_slots(&mut self) -> Result<(), Failure> {
        let (world, actor, stack) = (self.world, self.actor.id, &self.actor.mind.genius.stack);
        let cast = || stack.all().flat_map(|frame| frame.cast.iter().filter_map(|thing| thing.some()));
        self.claims.release(
            actor,
            |claim| claim.term == Term::Activity && !cast().any(|thing| thing == claim.thing),
            &mut self.work.aftermath.freed,
        );
        for thing in cast().filter(|&thing| self.things.state(thing).is_some()) {
            let Some(slots) = world.rules.kind(self.things.kind_of(world, thing)).slots else { continue };
            if !self.claims.of(actor).iter().any(|claim| (claim.thing, claim.term) == (thing, Term::Activity)) {
                if self.claims.by_others(actor, thing, Reserve::Slot) >= slots {
                    return Err(Failure { reason: Reason::Taken(thing), learned: false });
                }
                self.claims.add(Claim { thing, what: Reserve::Slot, actor, term: Term::Activity, amount: 1 });
            }
        }
        Ok(())
    }

    /// Reserves what a later operation will need, as far as that is there to be had.
    pub(super) fn claim_ahead(&mut self, position: usize) {
        if let Some(attempt) = self.attempt(position)
            && attempt.resolve(&truth!(self, self.now), &mut self.work.changes).is_ok()
        {
            self.claim(&attempt, position, false);
        }
    }

    /// Reserves what `work.changes` need. `checked` says that all of it is known to be free.
    pub(super) fn claim(&mut self, attempt: &Attempt, position: usize, checked: bool) {
        let actor = self.actor.id;
        for &(thing, what, amount) in &attempt.reserves(&truth!(self, self.now), &self.work.changes) {
            let taken = || {
                if matches!(what, Reserve::Whole | Reserve::Slot) {
                    self.claims.by_others(actor, thing, what)
                } else {
                    self.claims.total(thing, what)
                }
            };
            if thing != actor && (checked || taken() + amount <= self.supply(thing, what)) {
                self.claims.add(Claim { thing, what, actor, term: Term::Op(position as u32), amount });
            }
        }
    }

    /// How much there is to be claimed.
    fn supply(&self, thing: ThingId, what: Reserve) -> u64 {
        let Some(state) = self.things.state(thing) else { return 0 };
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
        let overridden = self.claims.of(actor).iter().find_map(|claim| {
            let Claim { thing, what, term: Term::Op(position), amount, .. } = *claim else { return None };
            let obstacle = match what {
                _ if self.things.state(thing).is_none() => Obstacle::Missing(thing),
                Reserve::Goods(good) => Obstacle::Lacks { holder: thing, good, amount },
                Reserve::Room(good) => Obstacle::NoRoom { holder: thing, good, amount },
                Reserve::Whole | Reserve::Slot => Obstacle::Claimed(thing),
            };
            (self.claims.by_others(actor, thing, what) + amount > self.supply(thing, what))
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
