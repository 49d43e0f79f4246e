//! The actors in one settlement or party: each is a mind, and a cursor in the plan that it gave the body.

pub mod agenda;
pub mod control;
pub mod cursor;
pub mod engagements;
pub mod eyes;

use std::ops::{Index, IndexMut};

use loci_genii::stopwatch::Account;
use loci_genii::{Act, Message, Mind, Op};
use loci_lod::Blueprint;
use loci_rules::{Dice, KindId, Location, PersonaId, Place, SettlementId, ThingId, Time};
use rustc_hash::FxHashMap;

use super::things::{Things, surroundings};
use crate::events::{EventKind, EventLog, Intent, Task, Withdrawal};
use control::{HostControl, Ticket};
use cursor::Cursor;

const RESIDENTS_FOR_A_VISITOR: usize = 8;

#[derive(Clone, Debug)]
pub struct Actor {
    pub id: ThingId,
    /// Its place among its [`Actors`].
    position: u32,
    /// Its next turn.
    pub alarm: Time,
    /// Since when it has had no turns, in a dormant settlement.
    pub asleep: Option<Time>,
    pub cursor: Cursor,
    /// For the order of turns within an instant.
    pub luck: u32,
    /// It has lost a claim at this instant, and is about to think again.
    pub outbid: bool,
    pub mind: Mind,
    /// Only an actor that the host has taken hold of has these.
    pub control: Option<Box<HostControl>>,
}

impl Actor {
    pub fn new(world: &Blueprint, id: ThingId, (kind, persona): (KindId, PersonaId), seed: u64) -> Self {
        Self {
            id,
            position: 0,
            alarm: Time::NEVER,
            asleep: None,
            cursor: Cursor::default(),
            luck: world.atlas.dice(id, seed).0 as u32,
            outbid: false,
            mind: Mind::new(world, id, kind, persona, seed),
            control: None,
        }
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.position as usize
    }

    /// Whether time is taking it along a walk, so that it may be farther on than its place says.
    #[inline]
    pub fn is_walking(&self) -> bool {
        self.cursor.op().is_some_and(|op| matches!(op.act, Act::Walk { .. }))
            && self.cursor.begun
            && self.asleep.is_none()
            && !self.is_driven()
            && !self.is_suspended()
    }

    /// Where it is at a time, given where it was last put. A walk lands only now and then.
    #[inline]
    pub fn reached(&self, world: &Blueprint, things: &Things, at: Location, time: Time) -> Location {
        if !self.is_walking() {
            return at;
        }
        Location { spot: self.cursor.tile_at(world.atlas.layout(at.settlement), time, self.speed(world, things)), ..at }
    }

    /// In tiles a second, on the walk in hand.
    #[inline]
    pub fn speed(&self, world: &Blueprint, things: &Things) -> f64 {
        world.rules.kind(self.pace(world, things)).tiles_a_second
    }

    /// The kind at whose speed it walks now.
    #[inline]
    pub fn pace(&self, world: &Blueprint, things: &Things) -> KindId {
        self.cursor.pace.unwrap_or_else(|| things.kind_of(world, self.id))
    }

    /// What its turn is charged to.
    pub fn account(&self) -> Account {
        self.mind.status().doing().last().map_or(Account::Other, |(goal, means)| means.account(goal))
    }

    #[inline]
    pub fn is_driven(&self) -> bool {
        self.control.as_ref().is_some_and(|control| control.patience.is_some())
    }

    #[inline]
    pub fn is_suspended(&self) -> bool {
        self.control.as_ref().is_some_and(|control| control.suspended.is_some())
    }

    pub fn bound_for(&self) -> Option<ThingId> {
        self.control.as_ref()?.bound_for
    }

    /// One who is between settlements has no turns and no plan.
    pub fn set_out(&mut self) {
        (self.alarm, self.asleep) = (Time::NEVER, None);
        self.cursor.clear();
    }

    /// Ends a suspension. Its plan goes on from where it stopped.
    pub fn resume(&mut self, now: Time) {
        let since = self.control.get_or_insert_default().suspended.take().unwrap_or(now);
        self.cursor.postpone(now - since);
        self.mind.tell(Message::Reconsider, now);
    }

    pub fn ticket(&self) -> Option<Ticket> {
        self.control.as_ref()?.open
    }

    pub fn withdraw_ticket(&mut self, why: Withdrawal, now: Time, log: &mut EventLog) {
        if let Some(control) = &mut self.control
            && control.open.take().is_some()
        {
            log.emit(now, || EventKind::Cancelled { actor: self.id, ticket: control.tickets, why });
        }
    }

    pub fn intent(&self, settlement: SettlementId, now: Time) -> Option<Intent> {
        let (control, Ticket { ops, expires }) = (self.control.as_ref()?, self.ticket().filter(|_| self.cursor.begun)?);
        let (ops, after) = self.cursor.rest().split_at_checked(ops as usize)?;
        let task = match &ops.last()?.act {
            Act::Do { interaction, cast } => Task::Do(*interaction, cast.clone()),
            _ => Task::Go(
                ops.last()?.end(settlement)?,
                after.first().and_then(|op| op.cast().first().copied()).unwrap_or(ThingId::NONE),
            ),
        };
        let ends = ops.iter().fold(self.cursor.since, |time, op| time + op.takes);
        Some(Intent { actor: self.id, ticket: control.tickets, task, takes: ends.max(now) - now, expires })
    }

    /// The time that its plan has got to, which stands still while it is suspended.
    pub fn clock(&self, now: Time) -> Time {
        self.control.as_ref().and_then(|control| control.suspended).unwrap_or(now)
    }

    /// The operation that is under way, and how much of it is done.
    pub fn progress(&self, now: Time) -> Option<(&Op, f64)> {
        let now = self.clock(now);
        self.cursor.progress(if self.is_driven() { now.min(self.cursor.since + self.cursor.op()?.takes) } else { now })
    }

    /// Whether the host is counting on it to stay as it is.
    pub fn is_in_hand(&self, world: &Blueprint, things: &Things) -> bool {
        self.is_driven() || self.is_suspended() || world.rules.kind(things.kind_of(world, self.id)).player
    }
}

/// Positions change as actors come and go, and never reach an ordering, the dice or a file.
#[derive(Clone, Debug, Default)]
pub struct Actors {
    list: Vec<Actor>,
    /// It is only looked into, so its order reaches nothing.
    positions: FxHashMap<ThingId, u32>,
    /// The positions, in order of id.
    order: Vec<u32>,
}

/// All actors, or all but one that is being changed.
#[derive(Clone, Copy)]
pub struct Others<'a> {
    positions: &'a FxHashMap<ThingId, u32>,
    /// Around the one that is left out.
    before: &'a [Actor],
    after: &'a [Actor],
}

impl<'a> Others<'a> {
    #[inline]
    pub fn get(self, id: ThingId) -> Option<&'a Actor> {
        let position = *self.positions.get(&id)? as usize;
        self.before.get(position).or_else(|| self.after.get(position.checked_sub(self.before.len() + 1)?))
    }

    /// A thing's place at a time, given where it was last put.
    #[inline]
    pub fn moved_on(self, world: &Blueprint, things: &Things, (thing, place): (ThingId, Place), time: Time) -> Place {
        match place {
            Place::At(at) if things.is_actor(world, thing) => {
                Place::At(self.get(thing).map_or(at, |it| it.reached(world, things, at, time)))
            }
            _ => place,
        }
    }

    /// Where a thing is at a time, or whatever holds it.
    pub fn location(self, world: &Blueprint, things: &Things, thing: ThingId, time: Time) -> Option<Location> {
        let (_, place) = surroundings(thing, |thing| self.moved_on(world, things, (thing, things.place(thing)), time));
        if let Place::At(at) = place { Some(at) } else { None }
    }
}

impl Actors {
    #[inline]
    pub fn all(&self) -> Others<'_> {
        Others { positions: &self.positions, before: &self.list, after: &[] }
    }

    #[inline]
    pub fn single_out(&mut self, position: usize) -> (&mut Actor, Others<'_>) {
        let (before, rest) = self.list.split_at_mut(position);
        let (one, after) = rest.split_at_mut(1);
        (&mut one[0], Others { positions: &self.positions, before, after })
    }

    /// Growing leaves a hole that is just too small for the next settlement's list, so visitors are allowed for at once.
    pub fn with_room_for(residents: usize, has_visitors: bool) -> Self {
        let actors = residents + if has_visitors { residents / RESIDENTS_FOR_A_VISITOR } else { 0 };
        let positions = FxHashMap::with_capacity_and_hasher(residents, Default::default());
        Self { list: Vec::with_capacity(actors), positions, order: Vec::with_capacity(actors) }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    #[inline]
    pub fn position(&self, id: ThingId) -> Option<usize> {
        self.positions.get(&id).map(|&position| position as usize)
    }

    /// As [`Actors::position`], for one that is likely to be where it was.
    #[inline]
    pub fn position_near(&self, id: ThingId, was: usize) -> Option<usize> {
        if self.list.get(was).is_some_and(|actor| actor.id == id) { Some(was) } else { self.position(id) }
    }

    #[inline]
    pub fn get(&self, id: ThingId) -> Option<&Actor> {
        self.position(id).map(|position| &self.list[position])
    }

    /// In no order that may matter.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Actor> {
        self.list.iter_mut()
    }

    #[inline]
    pub fn get_mut(&mut self, id: ThingId) -> Option<&mut Actor> {
        self.position(id).map(|position| &mut self.list[position])
    }

    /// In order of id.
    pub fn iter(&self) -> impl Iterator<Item = &Actor> {
        self.order.iter().map(|&position| &self.list[position as usize])
    }

    pub fn ids(&self) -> Vec<ThingId> {
        self.iter().map(|actor| actor.id).collect()
    }

    /// `NONE` if there are none.
    pub fn pick(&self, dice: Dice) -> ThingId {
        let position = self.order.get(dice.below(self.order.len() as u64) as usize);
        position.map_or(ThingId::NONE, |&position| self.list[position as usize].id)
    }

    pub fn insert(&mut self, actor: Actor) -> &mut Actor {
        let position = self.list.len();
        self.order.insert(self.rank_of(actor.id), position as u32);
        self.positions.insert(actor.id, position as u32);
        if position == self.list.capacity() {
            // Doubling for the sake of one visitor would waste a village's worth of memory.
            self.list.reserve_exact(1 + position / RESIDENTS_FOR_A_VISITOR);
        }
        self.list.push(Actor { position: position as u32, ..actor });
        &mut self.list[position]
    }

    pub fn remove(&mut self, id: ThingId) -> Option<Actor> {
        let position = self.positions.remove(&id)?;
        self.order.remove(self.rank_of(id));
        if let Some(shifted) = self.list.last().map(|last| last.id).filter(|&last| last != id) {
            let rank = self.rank_of(shifted);
            self.list[self.order[rank] as usize].position = position;
            self.order[rank] = position;
            self.positions.insert(shifted, position);
        }
        Some(self.list.swap_remove(position as usize))
    }

    /// How many have a lower id.
    fn rank_of(&self, id: ThingId) -> usize {
        self.order.partition_point(|&position| self.list[position as usize].id < id)
    }
}

impl Index<usize> for Actors {
    type Output = Actor;

    #[inline]
    fn index(&self, position: usize) -> &Actor {
        &self.list[position]
    }
}

impl IndexMut<usize> for Actors {
    #[inline]
    fn index_mut(&mut self, position: usize) -> &mut Actor {
        &mut self.list[position]
    }
}
