//! What an actor takes in as it goes. A walk that lands whole shows it the same as one that goes tile by tile.

use loci_genii::{Act, Op};
use loci_rules::{Spot, ThingId, Time};

use super::Turn;
use crate::actors::Actor;
use crate::senses::{Passing, Senses};
use crate::truth::Truth;

fn targets(ops: &[Op], actor: ThingId) -> impl Iterator<Item = ThingId> {
    let all = ops.iter().filter_map(|op| if let Act::Do { cast, .. } = &op.act { Some(cast[0]) } else { None });
    all.filter(move |&target| target != actor)
}

impl Turn<'_> {
    /// True if anything in view was not as believed.
    pub(super) fn perceive(&mut self, at: Time) -> bool {
        self.perceive_on_the_way(self.here(), at)
    }

    /// The same, with all that was in view since the walk in hand left a tile.
    pub(super) fn perceive_on_the_way(&mut self, from: Spot, at: Time) -> bool {
        let (layout, here, speed) = (self.layout(), self.here(), self.speed());
        let Some(senses) = senses!(self, at) else { return false };
        let (Actor { id, cursor, mind, .. }, news) = (&mut *self.actor, &mut self.work.news);
        news.clear();
        let ahead = if from == here { &[] } else { cursor.tiles_ahead(layout, from, speed) };
        let tiles = &ahead[..ahead.iter().position(|&(spot, _)| spot == here).unwrap_or(0)];
        senses.take_in(&mut mind.memory, Passing { tiles, watches: &mind.genius.goals.watches }, news);
        targets(cursor.rest(), *id).for_each(|target| senses.miss(target, &mut mind.memory, news));
        self.pass_on_news()
    }

    /// Tells the genius and the chronicle what has just been noted. True if there was anything.
    pub(super) fn pass_on_news(&mut self) -> bool {
        for &(fact, learned) in &self.work.news {
            self.actor.mind.genius.notice(fact, self.now);
            self.chronicle.learn(self.now, self.actor.id, learned);
        }
        !self.work.news.is_empty()
    }

    /// When the walk in hand first brings into view something that a goal or the plan rests on, and that is not as believed.
    pub(super) fn first_surprise(&mut self) -> Option<Time> {
        let (layout, here, speed) = (self.layout(), self.here(), self.speed());
        let (senses, Actor { id, cursor, mind, .. }) = (senses!(self, self.now)?, &mut *self.actor);
        let surprises = senses.surprises(&mind.memory, &mind.genius.goals.watches, targets(cursor.rest(), *id));
        if surprises.is_empty() {
            return None;
        }
        let (_, on_the_way) = cursor.tiles_ahead(layout, here, speed).split_last()?;
        on_the_way
            .iter()
            .find(|&&(spot, _)| surprises.iter().any(|&it| senses.would_show(spot, it)))
            .map(|&(_, time)| time)
    }
}
