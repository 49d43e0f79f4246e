//! A shard's agenda: whose turn comes next, by time and then by the dice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use loci_genii::Message;
use loci_rules::{Dice, ThingId, Time};

use super::engagements::Engagements;
use super::{Actor, Actors};

/// Stale entries are left alone until there are this many, and half as many as actors.
const STALE_ENTRIES_MIN: usize = 8;

/// An entry counts only while it matches its actor's alarm, so that moving an alarm needs no search.
#[derive(Clone, Debug, Default)]
pub struct Agenda {
    entries: BinaryHeap<Reverse<Entry>>,
    /// The top entry has been taken. The next that is set takes its place, which is half the work of a pop and a push.
    is_top_spent: bool,
    /// While commands keep coming. It is here since whatever changes a cursor sets an alarm.
    pub engagements: Option<Box<Engagements>>,
}

/// A time, a throw of the dice, an actor, and a guess at its position, in one number so that the heap compares them
/// without a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u128);

impl Entry {
    const POSITION_BITS: u32 = 16;
    const THROW_BITS: u32 = 16;
    const THROW_SHIFT: u32 = Self::POSITION_BITS + ThingId::BITS;
    const TIME_SHIFT: u32 = Self::THROW_SHIFT + Self::THROW_BITS;
    /// Over 35,000 years, which no run reaches.
    const TIME_MAX: i64 = (1 << (128 - Self::TIME_SHIFT)) - 1;

    #[inline]
    fn of(actor: &Actor) -> Self {
        let time = actor.alarm.0.clamp(0, Self::TIME_MAX) as u64;
        let throw = Dice(actor.luck.into()).with(time).0 >> (64 - Self::THROW_BITS);
        let who = actor.id.to_bits() << Self::POSITION_BITS | (actor.position() as u64 % (1 << Self::POSITION_BITS));
        Self(u128::from(time) << Self::TIME_SHIFT | u128::from(throw) << Self::THROW_SHIFT | u128::from(who))
    }

    #[inline]
    fn time(self) -> Time {
        Time((self.0 >> Self::TIME_SHIFT) as i64)
    }

    #[inline]
    fn actor(self) -> (ThingId, usize) {
        let who = self.0 as u64;
        (ThingId::from_bits(who >> Self::POSITION_BITS), (who % (1 << Self::POSITION_BITS)) as usize)
    }

    #[inline]
    fn position_among(self, actors: &Actors) -> Option<usize> {
        let (id, position) = self.actor();
        actors.position_near(id, position)
    }
}

impl Agenda {
    #[inline(always)]
    pub fn set(&mut self, actor: &mut Actor, alarm: Time) {
        self.engagements.take_if(|all| !all.outdate(actor.id));
        if actor.asleep.is_none() && std::mem::replace(&mut actor.alarm, alarm) != alarm && alarm != Time::NEVER {
            self.enter(Entry::of(actor));
        }
    }

    #[inline]
    fn enter(&mut self, entry: Entry) {
        match std::mem::take(&mut self.is_top_spent) {
            true => self.entries.peek_mut().into_iter().for_each(|mut top| *top = Reverse(entry)),
            false => {
                if self.entries.len() == self.entries.capacity() {
                    self.entries.reserve_exact(1 + self.entries.len() / 8);
                }
                self.entries.push(Reverse(entry))
            }
        }
    }

    /// Has an actor think again at `now`.
    #[inline]
    pub fn nudge(&mut self, actor: &mut Actor, now: Time) {
        actor.mind.tell(Message::Think, now);
        self.set(actor, actor.alarm.min(now));
    }

    /// Drops the stale entries. It is also for after actors have fallen asleep or woken.
    #[inline(never)]
    pub fn rebuild(&mut self, actors: &Actors) {
        let awake = actors.iter().filter(|actor| actor.asleep.is_none() && actor.alarm != Time::NEVER);
        let mut entries = std::mem::take(&mut self.entries).into_vec();
        entries.clear();
        entries.extend(awake.map(|actor| Reverse(Entry::of(actor))));
        *self = Self { entries: entries.into(), ..Self::default() };
    }

    /// No turn comes before this.
    #[inline]
    pub fn earliest(&self) -> Time {
        // In a binary heap the runner-up is one of the top's two children.
        let contenders = self.entries.as_slice().iter().skip(self.is_top_spent.into()).take(2);
        contenders.map(|Reverse(entry)| entry.time()).min().unwrap_or(Time::NEVER)
    }

    /// Who is likely to come after the turn that has been taken, and its likely position.
    #[inline]
    pub fn runner_up(&self) -> Option<(ThingId, usize)> {
        self.entries.as_slice().iter().skip(1).take(2).max().map(|Reverse(entry)| entry.actor())
    }

    /// Takes the next turn that is due before `end`: its time, and the actor's position.
    #[inline(always)]
    pub fn take(&mut self, actors: &mut Actors, end: Time) -> Option<(Time, usize)> {
        if self.entries.len() > actors.len() + actors.len() / 2 + STALE_ENTRIES_MIN {
            self.rebuild(actors);
        }
        loop {
            if std::mem::take(&mut self.is_top_spent) {
                self.entries.pop();
            }
            let &Reverse(entry) = self.entries.peek().filter(|Reverse(entry)| entry.time() < end)?;
            let time = entry.time();
            self.is_top_spent = true;
            if let Some(position) = entry.position_among(actors).filter(|&position| actors[position].alarm == time) {
                actors[position].alarm = Time::NEVER;
                return Some((time, position));
            }
        }
    }

    /// Tells an actor something, and has it think again at `now`.
    #[inline]
    pub fn tell(&mut self, actor: &mut Actor, message: Message, now: Time) {
        actor.mind.tell(message, now);
        self.nudge(actor, now);
    }
}
