//! What the engine does for a player, who has no thoughts: it ends its roles, and walks it where it has been sent.

use loci_genii::{Act, Message, Request};
use loci_rules::{Geography, Location};

use super::{Failure, Turn, TurnResult};
use crate::effects::Deferred;
use crate::state::Context;
use crate::truth::{Senses, Truth};

impl Turn<'_> {
    /// Takes the place of a thought.
    #[inline(never)]
    pub(super) fn stand_in_for_player(&mut self, here: Location, result: TurnResult) -> Result<(), Failure> {
        self.end_roles(here);
        self.actor.mind.tell(Message::NeverThink, self.now);
        self.state.memories.note_stay(self.world, self.actor.id, (here, None), self.now);
        let Some(destination) = self.actor.bound_for().filter(|_| self.actor.cursor.op().is_none()) else {
            return Ok(());
        };
        let is_stuck = result.failure.is_some_and(|failure| !failure.learned);
        let (senses, scratch) = (senses!(self, self.now).filter(|_| !is_stuck), &mut self.work.mind);
        if !senses.is_some_and(|senses| self.actor.mind.find_way(&senses.view(), destination, scratch) == Ok(true)) {
            self.stop_travelling();
            return Ok(());
        }
        // It has no second thoughts, so it stops to look at each door and path before it settles on what to do there.
        let plan = &mut self.work.mind.plan;
        plan.truncate(1 + plan[1..].iter().take_while(|op| matches!(op.act, Act::Walk { .. })).count());
        self.drop_plan();
        self.actor.cursor.follow(&mut self.work.mind.plan, self.now, here.spot);
        self.claim_for_plan()
    }

    pub(super) fn stop_travelling(&mut self) {
        if self.actor.control.as_mut().and_then(|control| control.bound_for.take()).is_some() {
            self.cancel();
        }
    }

    /// A fleeting role ends when the player walks off, and the roles that came with another end with that.
    fn end_roles(&mut self, here: Location) {
        let (rules, atlas, id) = (&self.world.rules, &self.world.atlas, self.actor.id);
        let room = |site| if atlas.is_area(site) { site } else { self.state.things.area_of(self.world, site) };
        let has_left = |site| self.actor.bound_for().is_some() || !atlas.area_contains(room(site), here);
        let lost =
            self.actor.mind.status().roles().filter(|held| rules.role(held.role).fleeting && has_left(held.site));
        let mut lost: Vec<_> = lost.map(|held| held.role).collect();
        while let Some(held) = self.actor.mind.give_up_role(rules, |role| lost.contains(&role), self.now) {
            lost.extend(&rules.role(held.role).entails);
            self.work.buffer.deferred.push(Deferred::Request(id, Request::Release(held)));
        }
    }
}
