//! What an actor takes in as it goes. A walk that lands whole halts wherever one that goes tile by tile would bring news.

use loci_genii::{Act, Op};
use loci_rules::state::Changed;
use loci_rules::{Facts, ThingId, Time};

use super::Turn;
use crate::actors::Actor;
use crate::senses::Senses;
use crate::truth::Truth;

fn targets(ops: &[Op], actor: ThingId) -> impl Iterator<Item = ThingId> {
    let all = ops.iter().filter_map(|op| if let Act::Do { cast, .. } = &op.act { Some(cast[0]) } else { None });
    all.filter(move |&target| target != actor)
}

impl Turn<'_> {
    /// True if anything in view was not as believed.
    pub(super) fn perceive(&mut self, at: Time) -> bool {
        self.perceive_with(at, true)
    }

    /// People are missed only if asked, since they move while the actor is between two halts.
    pub(super) fn perceive_with(&mut self, at: Time, misses_people: bool) -> bool {
        let Some(senses) = senses!(self, at) else { return false };
        let (Actor { id, cursor, mind, .. }, news) = (&mut *self.actor, &mut self.work.news);
        news.clear();
        senses.take_in(&mut mind.memory, news);
        let missable = targets(cursor.rest(), *id).filter(|&target| misses_people || !senses.truth().is_actor(target));
        missable.for_each(|target| senses.miss(target, &mut mind.memory, news));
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

    /// When the walk in hand first brings into view an object that is not as believed, or the place that a target has left.
    pub(super) fn first_surprise(&mut self) -> Option<Time> {
        let (layout, here, speed) = (self.layout(), self.here(), self.speed());
        let (senses, Actor { id, cursor, mind, .. }) = (senses!(self, self.now)?, &mut *self.actor);
        let (mut surprises, view) = (senses.surprises(&mind.memory), &senses.view());
        for target in targets(cursor.rest(), *id).filter(|&it| !view.is_actor(it)) {
            let believed =
                view.around.unchanged(target, Changed::PLACE).is_none().then(|| mind.memory.place(view, target));
            surprises.extend(believed.filter(|&place| place != self.things.place(target)).map(|place| (target, place)));
        }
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
