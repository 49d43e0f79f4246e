//! Beginning and finishing the operations of a plan, and so moving the cursor through time.

use loci_genii::{Act, Look, Message};
use loci_lod::Passage;
use loci_rules::{Location, Time};

use super::{Failure, Turn, TurnResult};
use crate::state::{Context, Term};
use crate::truth::{Senses, Truth, noting};

impl Turn<'_> {
    /// Moves the cursor over all that ends by `until`, and part of the way along a walk that does not.
    /// An operation that would start at `until` waits, since the mind may have something to say first.
    pub(super) fn settle(&mut self, until: Time) -> TurnResult {
        let mut result = TurnResult::default();
        while let Some(op) = self.actor.cursor.op() {
            let ends = self.actor.cursor.since + op.takes;
            if !self.actor.cursor.begun {
                // A road leaves the settlement, which only a turn can do.
                if self.actor.cursor.since >= self.now || op.leaves_settlement() {
                    break;
                }
                if let Err(failure) = self.begin(ends <= until) {
                    return TurnResult { failure, ..result };
                }
            }
            if ends > until {
                self.walk_until(until, &mut result);
                break;
            }
            if let Err(failure) = self.finish(ends, &mut result) {
                return TurnResult { failure: Some(failure), ..result };
            }
        }
        result
    }

    /// Checks the operation in hand at its start. `landing` says that it will be finished straight away.
    /// On an error the plan has been dropped; one without a failure means that it merely has to be made anew.
    pub(super) fn begin(&mut self, landing: bool) -> Result<(), Option<Failure>> {
        let Some(op) = self.actor.cursor.op() else { return Ok(()) };
        self.actor.mind.tell(Message::Begun(op), self.now);
        match op.act {
            Act::Walk { .. } => self.begin_move(None)?,
            Act::Cross { passage, .. } => self.begin_move(Some(passage))?,
            Act::Do { .. } => self.begin_interaction(landing)?,
            Act::Look(_) => {}
        }
        self.actor.cursor.begun = true;
        Ok(())
    }

    fn begin_move(&mut self, passage: Option<Passage>) -> Result<(), Option<Failure>> {
        let (cursor, here) = (&self.actor.cursor, self.here());
        let (position, at) = (cursor.next, cursor.since);
        if here != cursor.origin || !cursor.keeps_to(self.body.floor) {
            self.drop_plan();
            return Err(None);
        }
        if position == 0 || !cursor.ops[position - 1].is_move() {
            self.set_out(at);
        }
        if let Some(passage) = passage.filter(|&passage| !self.may_pass(passage, at)) {
            return Err(Some(self.turn_back(passage, at)));
        }
        self.step_out(here, at).map_err(Some)
    }

    #[inline(never)]
    fn begin_interaction(&mut self, landing: bool) -> Result<(), Failure> {
        let (position, at) = (self.actor.cursor.next, self.actor.cursor.since);
        let Some(attempt) = &self.attempt(position) else { return Ok(()) };
        let lands_unchanged = landing && !attempt.conditions().any(|condition| condition.timed);
        let checked = if lands_unchanged { Ok(()) } else { attempt.check(&truth!(self, at), &mut self.work.changes) };
        if let Err(obstacle) = checked.and_then(|()| self.check_reach(attempt, self.here(), true)) {
            return Err(self.fail(attempt, obstacle, at));
        }
        if !landing && self.may_reserve(position) {
            // They are taken again at once, so nobody need hear that they were free.
            let (freed, term) = (&mut self.work.buffer.freed, Term::Op(position as u32));
            let mark = freed.len();
            self.state.claims.release(self.actor.id, |claim| claim.term == term, freed);
            freed.truncate(mark);
            self.claim(attempt, position);
        }
        Ok(())
    }

    fn finish(&mut self, at: Time, result: &mut TurnResult) -> Result<(), Failure> {
        let position = self.actor.cursor.next;
        let mut displaced = false;
        match self.actor.cursor.ops[position].act {
            Act::Walk { stop: spot, .. } | Act::Cross { to: Location { spot, .. }, .. } => {
                self.end_move(spot, at, result)
            }
            Act::Look(look) => result.news |= self.look(look, at),
            Act::Do { interaction, .. } => displaced = self.take_effect(interaction, at, result)?,
        }
        self.actor.mind.tell(Message::Done(&self.actor.cursor.ops[position]), self.now);
        let here = self.here();
        self.actor.cursor.step_on(at, here);
        if displaced {
            self.drop_plan();
            result.news |= self.perceive(at);
        }
        Ok(())
    }

    /// True if that brings news.
    #[inline(never)]
    fn look(&mut self, look: Look, at: Time) -> bool {
        let Some(senses) = senses!(self, at, noting).map(Senses::looking) else { return false };
        self.actor.mind.look(&senses.view(), look);
        self.work.news.clear();
        noting::take_in(&senses, &senses.view(), self.actor.mind.memory_mut(), &mut self.work.news);
        match look {
            // One who has come to check on a thing has no reason to remember the crowd around it.
            Look::At(fact) => self.look_down_paths(fact, at),
            _ => noting::take_in_people(&senses, self.actor.mind.memory_mut(), &mut self.work.news),
        }
        self.pass_on_news()
    }
}
