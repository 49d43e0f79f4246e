//! A shard's agenda: whose turn comes next, by time and then by id.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use loci_rules::{ThingId, Time};

use crate::actors::{Actor, Actors};

/// An entry counts only while it matches its actor's alarm, so that moving an alarm needs no search.
#[derive(Clone, Debug, Default)]
pub struct Agenda {
    entries: BinaryHeap<Reverse<(Time, ThingId)>>,
}

impl Agenda {
    #[inline]
    pub fn set(&mut self, actor: &mut Actor, alarm: Time) {
        if actor.asleep.is_none() && std::mem::replace(&mut actor.alarm, alarm) != alarm && alarm != Time::NEVER {
            self.entries.push(Reverse((alarm, actor.id)));
        }
    }

    /// Has an actor think again at `now`.
    #[inline]
    pub fn nudge(&mut self, actor: &mut Actor, now: Time) {
        actor.mind.genius.goals.review_by(now);
        self.set(actor, actor.alarm.min(now));
    }

    /// For after actors have fallen asleep or woken.
    pub fn rebuild(&mut self, actors: &Actors) {
        let awake = actors.iter().filter(|actor| actor.asleep.is_none() && actor.alarm != Time::NEVER);
        self.entries = awake.map(|actor| Reverse((actor.alarm, actor.id))).collect();
    }

    /// No turn comes before this.
    #[inline]
    pub fn earliest(&self) -> Time {
        self.entries.peek().map_or(Time::NEVER, |Reverse((time, _))| *time)
    }

    /// Takes the next turn that is due before `end`: its time, and the actor's position.
    #[inline]
    pub fn take(&mut self, actors: &mut Actors, end: Time) -> Option<(Time, usize)> {
        while self.earliest() < end {
            let Reverse((time, id)) = self.entries.pop()?;
            if let Some(position) = actors.position(id).filter(|&position| actors[position].alarm == time) {
                actors[position].alarm = Time::NEVER;
                return Some((time, position));
            }
        }
        None
    }
}
