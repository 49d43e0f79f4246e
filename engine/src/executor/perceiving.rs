//! What an actor takes in as it goes. A walk that lands whole halts wherever one that goes tile by tile would bring news.

use loci_genii::{Act, Message, Op, Surroundings};
use loci_lod::layout::Local;
use loci_rules::state::Changed;
use loci_rules::{Location, Spot, ThingId, Time};
use smallvec::SmallVec;

use super::Turn;
use crate::state::{Actor, Context, Surprises};
use crate::truth::{Senses, Truth, noting};

fn targets(ops: &[Op], actor: ThingId) -> impl Iterator<Item = ThingId> {
    let all = ops.iter().filter_map(|op| if let Act::Do { cast, .. } = &op.act { Some(cast[0]) } else { None });
    all.filter(move |&target| target != actor)
}

impl Turn<'_> {
    /// Notes all that is in view, which dates the beliefs. True if anything was not as believed.
    pub(super) fn perceive(&mut self, at: Time) -> bool {
        self.take_in(at);
        self.pass_on_news()
    }

    /// At the start of a run of moves. One who is leaving its area takes a last look at everything.
    pub(super) fn set_out(&mut self, here: Spot, at: Time) {
        let (layout, cursor) = (self.layout(), &self.actor.cursor);
        let stays = |op: &Op| {
            let is_here = |end: Location| layout.area_at(end.spot) == layout.area_at(here);
            !op.leaves_settlement() && op.end(self.settlement).is_some_and(is_here)
        };
        if cursor.rest().iter().take_while(|op| op.is_move()).all(stays) {
            self.perceive_in_passing(here, at, None, true);
            return;
        }
        let (valid_for, things) = (self.scene(here), self.take_in(at));
        self.actor.cursor.surprises = Some(Box::new(Surprises { valid_for, things }));
        self.pass_on_news();
    }

    fn take_in(&mut self, at: Time) -> SmallVec<[ThingId; 8]> {
        self.work.news.clear();
        let Some(senses) = senses!(self, at) else { return SmallVec::new() };
        let (Actor { id, cursor, mind, .. }, news) = (&mut *self.actor, &mut self.work.news);
        let unseen = noting::take_in(&senses, mind.memory_mut(), news);
        targets(cursor.rest(), *id).for_each(|target| noting::miss(&senses, target, mind.memory_mut(), news));
        unseen
    }

    /// Notes only what is news. People move between two halts, so they are missed only at a stop, or when
    /// the actor has just `left` an area.
    pub(super) fn perceive_in_passing(&mut self, here: Spot, at: Time, left: Option<Local>, stops: bool) -> bool {
        let new_area = left.is_some();
        // A body that the host moves has no setting out, and what the host shows it need not be on its map.
        if self.actor.cursor.op().is_none() || self.state.eyes.sights.contains_key(&self.actor.id) {
            return self.perceive(at);
        }
        let (mut surprises, missable) = (self.take_surprises(here), self.missable(new_area || stops));
        let is_uneventful = !new_area && surprises.things.is_empty() && missable.is_empty();
        let Some(senses) = (!is_uneventful).then(|| senses!(self, at)).flatten() else {
            self.actor.cursor.surprises = Some(surprises);
            return false;
        };
        let (Actor { cursor, mind, .. }, news) = (&mut *self.actor, &mut self.work.news);
        news.clear();
        if new_area {
            noting::take_in_areas(&senses, left, mind.memory_mut(), news);
        }
        noting::take_in_news(&senses, &mut surprises.things, mind.memory_mut(), news);
        missable.iter().for_each(|&target| noting::miss(&senses, target, mind.memory_mut(), news));
        cursor.surprises = Some(surprises);
        self.pass_on_news()
    }

    /// Tells the genius and the log what has just been noted. True if there was anything.
    pub(super) fn pass_on_news(&mut self) -> bool {
        for &(fact, learned) in &self.work.news {
            self.actor.mind.tell(Message::Changed(fact), self.now);
            self.log.learn(self.now, self.actor.id, learned);
        }
        !self.work.news.is_empty()
    }

    /// The plan's targets that may not be where the actor believes.
    #[inline]
    fn missable(&self, with_people: bool) -> SmallVec<[ThingId; 4]> {
        let mut found = SmallVec::new();
        for op in self.actor.cursor.rest() {
            if let Act::Do { cast, .. } = &op.act
                && self.state.things.entry(cast[0]).is_none_or(|thing| thing.changes & Changed::PLACE != 0)
                && cast[0] != self.actor.id
                && (with_people || !self.state.things.is_actor(self.world, cast[0]))
            {
                found.push(cast[0]);
            }
        }
        found
    }

    #[inline]
    fn scene(&self, here: Spot) -> (Local, u64) {
        (self.layout().floor_at(here).owner, self.state.things.version())
    }

    /// Takes the list out of the cursor, and brings it up to date.
    fn take_surprises(&mut self, here: Spot) -> Box<Surprises> {
        let valid_for = self.scene(here);
        match self.actor.cursor.surprises.take() {
            Some(surprises) if surprises.valid_for == valid_for => surprises,
            stale => {
                let mut surprises = stale.unwrap_or_default();
                let things = senses!(self, self.now).map(|senses| noting::surprises(&senses, self.actor.mind.memory()));
                *surprises = Surprises { valid_for, things: things.unwrap_or_default() };
                surprises
            }
        }
    }

    /// When the walk in hand first brings into view an object that is not as believed, or the place that a target has left.
    pub(super) fn first_surprise(&mut self, here: Spot) -> Option<Time> {
        let (layout, speed, surprises) = (self.layout(), self.speed(), self.take_surprises(here));
        let (things, moved) = (&self.state.things, self.missable(false));
        let mut first = None;
        if !(surprises.things.is_empty() && moved.is_empty())
            && let Some(senses) = senses!(self, self.now)
        {
            let Actor { cursor, mind, .. } = &mut *self.actor;
            let ahead = cursor.tiles_ahead(layout, here, speed);
            let comes_into_view =
                |thing, place| senses.first_sight(&ahead[..ahead.len().saturating_sub(1)], thing, place);
            let seen = surprises.things.iter().filter_map(|&thing| {
                comes_into_view(thing, senses.present(thing)?.place)
                    .filter(|_| noting::is_surprise(&senses, thing, mind.memory()))
            });
            let missed = moved.iter().filter_map(|&thing| {
                let believed = mind.memory().place(&senses.view(), thing);
                (believed != things.place(thing)).then(|| comes_into_view(thing, believed))?
            });
            first = seen.chain(missed).min();
        }
        self.actor.cursor.surprises = Some(surprises);
        first
    }
}
