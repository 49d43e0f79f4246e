//! What an actor takes in as it goes. A walk that lands whole halts wherever one that goes tile by tile would bring news.

use loci_genii::{Act, Message, Op, Surroundings};
use loci_lod::layout::Local;
use loci_rules::state::Changed;
use loci_rules::{Location, Spot, State, Thing, ThingId, Time};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::Turn;
use crate::state::{Actor, Context, Cursor, Surprises};
use crate::truth::{Senses, Truth, noting};

fn targets(ops: &[Op], actor: ThingId) -> impl Iterator<Item = ThingId> {
    let all = ops.iter().filter_map(|op| if let Act::Do { cast, .. } = &op.act { Some(cast[0]) } else { None });
    all.filter(move |&target| target != actor)
}

/// What there is among the targets of the rest of a plan.
#[derive(Clone, Copy, Default)]
struct Targets {
    people: bool,
    /// Of either sort, some that may not be where the actor believes.
    missable_people: bool,
    missable_objects: bool,
}

impl Turn<'_> {
    /// Notes all that is in view, which dates the beliefs. True if anything was not as believed.
    pub(super) fn perceive(&mut self, at: Time) -> bool {
        self.take_in(at);
        self.pass_on_news()
    }

    /// At the start of a run of moves. One who is leaving its area takes a last look at everything.
    #[inline(never)]
    pub(super) fn set_out(&mut self, at: Time) {
        let (layout, cursor, here) = (self.layout(), &self.actor.cursor, self.here());
        let stays = |op: &Op| {
            let is_here = |end: Location| layout.area_at(end.spot) == layout.area_at(here);
            !op.leaves_settlement() && op.end(self.settlement).is_some_and(is_here)
        };
        if cursor.rest().iter().take_while(|op| op.is_move()).all(stays) {
            self.perceive_in_passing(at, None, true);
            return;
        }
        let (valid_for, things) = (self.scene(), self.take_in(at));
        self.actor.cursor.surprises = Some(Surprises { valid_for, things, quiet_until: Time(0) });
        self.pass_on_news();
    }

    fn take_in(&mut self, at: Time) -> ThinVec<ThingId> {
        self.work.news.clear();
        let Some(senses) = &senses!(self, at, noting) else { return ThinVec::new() };
        let (Actor { id, cursor, mind, .. }, view, news) = (&mut *self.actor, &senses.view(), &mut self.work.news);
        let unseen = noting::take_in(senses, view, mind.memory_mut(), news);
        targets(cursor.rest(), *id).for_each(|target| noting::miss(senses, view, target, mind.memory_mut(), news));
        unseen
    }

    /// Notes only what is news, and says whether the plan is to be looked over. People move between two halts, so they
    /// count only at a stop, or when the actor has just `left` an area.
    #[inline]
    pub(super) fn perceive_in_passing(&mut self, at: Time, left: Option<Local>, stops: bool) -> bool {
        let (sights, with_people, targets) = (&self.state.eyes.sights, left.is_some() || stops, self.sort_targets());
        // People are not noted in passing, so a plan that counts on one is looked over on arrival.
        let counts_on_somebody = with_people && targets.people;
        // A body that the host moves has no setting out, and what the host shows it need not be on its map.
        if self.actor.cursor.op().is_none() || !sights.is_empty() && sights.contains_key(&self.actor.id) {
            return self.perceive(at) || counts_on_somebody;
        }
        let left = left.filter(|&left| self.enters_news(left));
        let is_quiet = |cursor: &Cursor| !stops && cursor.is_quiet_at(at);
        let may_miss = targets.missable_objects || with_people && targets.missable_people;
        let is_eventful = self.has_surprises() && !is_quiet(&self.actor.cursor) || left.is_some() || may_miss;
        is_eventful && self.note_in_passing(at, left, may_miss.then_some(with_people)) || counts_on_somebody
    }

    /// If any target may be `missed`, that says whether people are.
    #[inline(never)]
    fn note_in_passing(&mut self, at: Time, left: Option<Local>, missed: Option<bool>) -> bool {
        let Some(senses) = &senses!(self, at, noting) else { return false };
        let (Actor { id, cursor, mind, .. }, view, news) = (&mut *self.actor, &senses.view(), &mut self.work.news);
        news.clear();
        if left.is_some() {
            noting::take_in_areas(senses, view, left, mind.memory_mut(), news);
        }
        if let Some(surprises) = &mut cursor.surprises {
            noting::take_in_news(senses, view, &mut surprises.things, mind.memory_mut(), news);
        }
        if let Some(with_people) = missed {
            for target in targets(cursor.rest(), *id).filter(|&target| with_people || !view.is_actor(target)) {
                noting::miss(senses, view, target, mind.memory_mut(), news);
            }
        }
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

    fn sort_targets(&self) -> Targets {
        let mut found = Targets::default();
        for target in targets(self.actor.cursor.rest(), self.actor.id) {
            let (is_actor, may_miss) = match self.state.things.natives().present(target) {
                Some(thing) => (thing.is_actor, thing.changes & Changed::PLACE != 0),
                None => (self.state.things.is_actor(self.world, target), self.may_miss(target)),
            };
            found.people |= is_actor;
            found.missable_people |= may_miss && is_actor;
            found.missable_objects |= may_miss && !is_actor;
        }
        found
    }

    #[inline]
    fn may_miss(&self, target: ThingId) -> bool {
        self.state.things.entry(target).is_none_or(|thing| thing.changes & Changed::PLACE != 0)
    }

    /// What is news depends on the map, on the things there, and on how much the actor notes.
    #[inline(always)]
    fn scene(&self) -> (Local, u32) {
        let map = self.body.floor.owner;
        let notes_all = self.actor.mind.has_an_unforeseen_goal(self.world, self.kind());
        (map, self.state.things.version(map) << 1 | u32::from(notes_all))
    }

    /// Brings the cursor's list up to date. True if there is anything on it.
    #[inline(always)]
    fn has_surprises(&mut self) -> bool {
        let valid_for = self.scene();
        match &self.actor.cursor.surprises {
            Some(surprises) if surprises.valid_for == valid_for => !surprises.things.is_empty(),
            _ => self.find_surprises(valid_for),
        }
    }

    #[inline(never)]
    fn find_surprises(&mut self, valid_for: (Local, u32)) -> bool {
        let senses = &senses!(self, self.now, noting);
        let things = senses.as_ref().map(|it| noting::surprises(it, self.actor.mind.memory())).unwrap_or_default();
        !self.actor.cursor.surprises.insert(Surprises { valid_for, things, quiet_until: Time(0) }).things.is_empty()
    }

    /// Whether any area that the actor has just come into could be news.
    #[inline]
    fn enters_news(&self, left: Local) -> bool {
        let (layout, things, kind) = (self.layout(), &self.state.things, self.kind());
        let sides = |area: &Thing| self.actor.mind.interests(self.world, kind)[area.state.kind.index()].sides;
        let is_familiar = self.world.rules.kind(kind).knows_home && self.actor.id.home() == self.settlement;
        let mut entered = layout.lineage(layout.area_at(self.here())).take_while(|&area| !layout.is_within(left, area));
        let is_news = |area: &Thing| area.changes != 0 && area.changes & sides(area) != 0;
        !is_familiar
            || self.world.publicity.shares_state
            || entered.any(|area| things.entry(ThingId::new(self.settlement, area as usize)).is_some_and(is_news))
    }

    /// When the walk in hand first brings into view an object that is not as believed, or the place that a target has left.
    #[inline]
    pub(super) fn first_surprise(&mut self, toward: Spot) -> Option<Time> {
        let has_surprises = self.has_surprises();
        let quiet_until = self.actor.cursor.surprises.as_ref()?.quiet_until;
        match self.sort_targets().missable_objects {
            false if !has_surprises || quiet_until == Time::NEVER => None,
            false if quiet_until > self.now => Some(quiet_until),
            may_miss => self.first_sighting(toward, may_miss),
        }
    }

    #[inline(never)]
    fn first_sighting(&mut self, toward: Spot, may_miss: bool) -> Option<Time> {
        let (here, speed, senses) = (self.here(), self.speed(), &senses!(self, self.now, noting));
        let (senses, Actor { id, cursor, mind, .. }, things) = (senses.as_ref()?, &*self.actor, &self.state.things);
        let (view, memory, mut sights) = (&senses.view(), mind.memory(), SmallVec::<[_; 8]>::new());
        let walk = [if self.body.floor.contains(cursor.origin) { cursor.origin } else { here }, toward];
        for &thing in cursor.surprises.iter().flat_map(|surprises| &surprises.things) {
            if let Some(&State { place, .. }) = senses.present(thing)
                && let Some(there) = senses.on_the_way(walk, place)
                && noting::is_surprise(senses, view, thing, memory)
            {
                sights.push((thing, place, there));
            }
        }
        let is_missable = |&target: &ThingId| may_miss && self.may_miss(target) && !view.is_actor(target);
        for target in targets(cursor.rest(), *id).filter(is_missable) {
            let place = memory.place(view, target);
            if let Some(there) = (place != things.place(target)).then(|| senses.on_the_way(walk, place)).flatten() {
                sights.push((target, place, there));
            }
        }
        // Where a target is believed to be can change with no change to the map.
        let (mut first, mut is_firm) = (None, !may_miss);
        let ahead = if sights.is_empty() { &[] } else { self.actor.cursor.tiles_ahead(self.layout, here, speed) };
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
