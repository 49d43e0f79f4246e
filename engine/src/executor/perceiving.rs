//! What an actor takes in as it goes. A walk that lands whole halts wherever one that goes tile by tile would bring news.

use loci_genii::{Act, Message, Op, Surroundings};
use loci_lod::layout::Local;
use loci_rules::state::Changed;
use loci_rules::{Location, Short, Spot, Thing, ThingId, Time};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::Turn;
use crate::state::{Actor, Context, Cursor, Surprises};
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
        self.actor.cursor.surprises = Some(Surprises { valid_for, things, quiet_until: Time(0) });
        self.pass_on_news();
    }

    fn take_in(&mut self, at: Time) -> ThinVec<ThingId> {
        self.work.news.clear();
        let Some(senses) = senses!(self, at).map(|it| it.minding(&self.actor.mind)) else { return ThinVec::new() };
        let (Actor { id, cursor, mind, .. }, news) = (&mut *self.actor, &mut self.work.news);
        let unseen = noting::take_in(&senses, mind.memory_mut(), news);
        targets(cursor.rest(), *id).for_each(|target| noting::miss(&senses, target, mind.memory_mut(), news));
        unseen
    }

    /// Notes only what is news. People move between two halts, so they are missed only at a stop, or when
    /// the actor has just `left` an area.
    #[inline]
    pub(super) fn perceive_in_passing(&mut self, here: Spot, at: Time, left: Option<Local>, stops: bool) -> bool {
        let sights = &self.state.eyes.sights;
        // A body that the host moves has no setting out, and what the host shows it need not be on its map.
        if self.actor.cursor.op().is_none() || !sights.is_empty() && sights.contains_key(&self.actor.id) {
            return self.perceive(at);
        }
        let with_people = left.is_some() || stops;
        let left = left.filter(|&left| self.enters_news(here, left));
        let is_quiet = |cursor: &Cursor| !stops && cursor.is_quiet_at(at);
        let is_eventful = self.has_surprises(here) && !is_quiet(&self.actor.cursor)
            || left.is_some()
            || self.missable(with_people).next().is_some();
        is_eventful && self.note_in_passing(at, left, with_people)
    }

    #[inline(never)]
    fn note_in_passing(&mut self, at: Time, left: Option<Local>, with_people: bool) -> bool {
        let missable: SmallVec<[_; 4]> = self.missable(with_people).short();
        let Some(senses) = senses!(self, at).map(|it| it.minding(&self.actor.mind)) else { return false };
        let (Actor { cursor, mind, .. }, news) = (&mut *self.actor, &mut self.work.news);
        news.clear();
        if left.is_some() {
            noting::take_in_areas(&senses, left, mind.memory_mut(), news);
        }
        if let Some(surprises) = &mut cursor.surprises {
            noting::take_in_news(&senses, &mut surprises.things, mind.memory_mut(), news);
        }
        missable.iter().for_each(|&target| noting::miss(&senses, target, mind.memory_mut(), news));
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
    #[inline(always)]
    fn missable(&self, with_people: bool) -> impl Iterator<Item = ThingId> {
        let things = &self.state.things;
        targets(self.actor.cursor.rest(), self.actor.id).filter(move |&target| {
            things.entry(target).is_none_or(|thing| thing.changes & Changed::PLACE != 0)
                && (with_people || !things.is_actor(self.world, target))
        })
    }

    /// What is news depends on the map, on the things there, and on how much the actor notes.
    #[inline]
    fn scene(&self, here: Spot) -> (Local, u32) {
        let map = self.layout().floor_at(here).owner;
        let notes_all = self.actor.mind.has_an_unforeseen_goal(self.world, self.kind());
        (map, self.state.things.version(map) << 1 | u32::from(notes_all))
    }

    /// Brings the cursor's list up to date. True if there is anything on it.
    #[inline(always)]
    fn has_surprises(&mut self, here: Spot) -> bool {
        let valid_for = self.scene(here);
        match &self.actor.cursor.surprises {
            Some(surprises) if surprises.valid_for == valid_for => !surprises.things.is_empty(),
            _ => self.find_surprises(valid_for),
        }
    }

    #[inline(never)]
    fn find_surprises(&mut self, valid_for: (Local, u32)) -> bool {
        let things = senses!(self, self.now)
            .map(|it| it.minding(&self.actor.mind))
            .map(|senses| noting::surprises(&senses, self.actor.mind.memory()));
        !self
            .actor
            .cursor
            .surprises
            .insert(Surprises { valid_for, things: things.unwrap_or_default(), quiet_until: Time(0) })
            .things
            .is_empty()
    }

    /// Whether any area that the actor has just come into could be news.
    #[inline]
    fn enters_news(&self, here: Spot, left: Local) -> bool {
        let (layout, things, kind) = (self.layout(), &self.state.things, self.kind());
        let interests = self.actor.mind.interests(self.world, kind);
        let is_familiar = self.world.rules.kind(kind).knows_home && self.actor.id.home() == self.settlement;
        let mut entered = layout.lineage(layout.area_at(here)).take_while(|&area| !layout.is_within(left, area));
        let is_news = |area: &Thing| area.changes != 0 && area.changes & interests[area.state.kind.index()].sides != 0;
        !is_familiar
            || self.world.publicity.shares_state
            || entered.any(|area| things.entry(ThingId::new(self.settlement, area as usize)).is_some_and(is_news))
    }

    /// When the walk in hand first brings into view an object that is not as believed, or the place that a target has left.
    #[inline]
    pub(super) fn first_surprise(&mut self, here: Spot) -> Option<Time> {
        let has_surprises = self.has_surprises(here);
        let quiet_until = self.actor.cursor.surprises.as_ref()?.quiet_until;
        let missable = self.missable(false).next();
        match missable {
            None if !has_surprises || quiet_until == Time::NEVER => None,
            None if quiet_until > self.now => Some(quiet_until),
            _ => self.first_sighting(here),
        }
    }

    #[inline(never)]
    fn first_sighting(&mut self, here: Spot) -> Option<Time> {
        let (layout, speed, senses) =
            (self.layout(), self.speed(), senses!(self, self.now).map(|it| it.minding(&self.actor.mind))?);
        let (view, memory) = (senses.view(), self.actor.mind.memory());
        let surprises = self.actor.cursor.surprises.iter().flat_map(|surprises| &surprises.things);
        let seen = surprises.filter(|&&thing| noting::is_surprise(&senses, thing, memory));
        let seen = seen.filter_map(|&thing| Some((thing, senses.present(thing)?.place)));
        let believed = self.missable(false).map(|thing| (thing, memory.place(&view, thing)));
        let missed = believed.filter(|&(thing, place)| place != self.state.things.place(thing));
        let sights: SmallVec<[_; 8]> = seen.chain(missed).short();
        // Where a target is believed to be can change with no change to the map.
        let (mut first, mut is_firm) = (None, self.missable(false).next().is_none());
        let ahead = if sights.is_empty() { &[] } else { self.actor.cursor.tiles_ahead(layout, here, speed) };
        let mut tiles = &ahead[..ahead.len().saturating_sub(1)];
        for &sight in &sights {
            if let Some(time) = senses.first_sight(tiles, sight, &mut is_firm) {
                (first, tiles) = (Some(time), &tiles[..tiles.partition_point(|&(_, reached)| reached < time)]);
            }
        }
        self.actor.cursor.surprises.as_mut()?.quiet_until =
            if is_firm { first.unwrap_or(Time::NEVER) } else { Time(0) };
        first
    }
}
