//! A shard at one instant, open for change. All that goes on within a settlement works through this, and so cannot
//! reach the roads, the timers of folding and dormancy, or any other shard.

use loci_genii::{Act, Message, Op};
use loci_rules::{Change, Facts, Location, Place, ThingId};

use crate::effects::{self, Cause, ChangeBuffer};
use crate::events::EventLog;
use crate::state::{Actor, Actors, Agenda, Context, ShardState};
use crate::truth::{Senses, Truth};

pub struct ShardMut<'a> {
    pub cx: Context<'a>,
    pub state: &'a mut ShardState,
    pub actors: &'a mut Actors,
    pub agenda: &'a mut Agenda,
    pub log: &'a mut EventLog,
    pub buffer: &'a mut ChangeBuffer,
}

/// An actor whom something may concern, as it stands at this very instant.
pub struct Bystander<'a> {
    pub senses: Senses<'a>,
    pub actor: &'a mut Actor,
    pub agenda: &'a mut Agenda,
    pub log: &'a mut EventLog,
}

impl ShardMut<'_> {
    /// `actor` is the one whose own claims do not count.
    #[inline]
    pub fn truth(&self, actor: ThingId) -> Truth<'_> {
        Truth::new(self.cx, self.state, self.actors.all(), actor)
    }

    /// One who is in the middle of a walk perceives from the tile that it has reached, though that has yet to land.
    #[inline(always)]
    pub fn bystander(&mut self, id: ThingId) -> Option<Bystander<'_>> {
        let (actor, others) = self.actors.position(id).map(|position| self.actors.single_out(position))?;
        let truth = Truth::new(self.cx, self.state, others, id);
        let here = match self.state.things.place(id) {
            Place::At(at) => actor.reached(self.cx.world, &self.state.things, at, self.cx.now),
            _ => truth.location(id)?,
        };
        let senses = Senses::of(&truth, None, Some(here.spot))?;
        Some(Bystander { senses, actor, agenda: self.agenda, log: self.log })
    }

    /// Tells an actor something, if it is here, and has it think again.
    pub fn tell(&mut self, id: ThingId, message: Message) {
        self.actors.get_mut(id).into_iter().for_each(|actor| self.agenda.tell(actor, message, self.cx.now));
    }

    pub fn apply(&mut self, changes: &[Change], actor: ThingId, at: Location) {
        let cause = Cause { cx: self.cx, actor, at, walkers: self.actors.all() };
        effects::apply(self.state.into(), changes, cause, self.buffer);
    }

    /// Gives an actor that is walking a turn on its next tile, as it would have in detail, to work out its halts anew.
    #[inline]
    pub fn halt_at_next_tile(&mut self, id: ThingId) {
        let Context { world, now, .. } = self.cx;
        let Some(actor) = self.actors.get_mut(id).filter(|actor| actor.is_walking()) else { return };
        let speed = actor.speed(world, &self.state.things);
        let ahead = actor.cursor.tiles_ahead(world.atlas.layout(self.state.id), actor.cursor.origin, speed);
        if let Some(&(_, time)) = ahead.iter().find(|&&(_, time)| time >= now) {
            self.agenda.set(actor, actor.alarm.min(time));
        }
    }

    /// Has every actor whose plan or claims involve a thing look over its plan at once.
    pub fn unsettle_plans_on(&mut self, thing: ThingId) {
        self.actors.iter_mut().for_each(|actor| unsettle_if_concerned(actor, thing, self.state, self.agenda, self.cx));
    }

    /// The same, for a caller who knows that it can be none but these.
    pub fn unsettle_plans_among(&mut self, actors: impl IntoIterator<Item = ThingId>, thing: ThingId) {
        for id in actors {
            if let Some(actor) = self.actors.get_mut(id) {
                unsettle_if_concerned(actor, thing, self.state, self.agenda, self.cx);
            }
        }
    }
}

#[inline]
fn unsettle_if_concerned(actor: &mut Actor, thing: ThingId, state: &ShardState, agenda: &mut Agenda, cx: Context) {
    let takes_part = |op: &Op| matches!(&op.act, Act::Do { cast, .. } if actor.id == thing || cast.contains(&thing));
    let has_claim = || state.claims.has_any_on(thing) && state.claims.of(actor.id).any(|claim| claim.thing == thing);
    if actor.cursor.rest().iter().any(takes_part) || has_claim() {
        actor.cursor.unsettle();
        agenda.nudge(actor, cx.now);
    }
}
