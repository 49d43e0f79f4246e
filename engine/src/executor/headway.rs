//! Telling goals what an interaction has come to, so that they can tell headway from going round in circles.

use loci_rules::{Attempt, Time};

use super::Turn;
use crate::effects::Affair;
use crate::truth::Truth;

impl Turn<'_> {
    /// `work.changes` have just been made, and the facts from `first_change` on are theirs.
    #[inline]
    pub(super) fn note_work(&mut self, attempt: &Attempt, first_change: usize, at: Time) {
        let (truth, actor, genius) = (truth!(self, at), self.actor.id, &mut self.actor.mind.genius);
        let undone = genius.note_work(attempt.target(), &self.work.changes, &truth);
        if !attempt.interaction.stirs_goals {
            return;
        }
        let aftermath = &mut self.work.aftermath;
        for &fact in &aftermath.changed[first_change..] {
            if undone.is_some() {
                genius.goals.hear_of_work(&self.world.rules, fact, undone, Some(genius.stack.root), self.now);
            }
            let watchers = self.things.watchers(fact.thing()).iter().filter(|&&(watched, _)| watched == fact);
            let concerned = watchers.map(|&(_, watcher)| watcher).chain([fact.thing()]);
            let others = concerned.filter(|&other| other != actor && self.things.is_actor(self.world, other));
            aftermath.affairs.extend(others.map(|concerns| Affair::Work { concerns, fact, undone }));
        }
    }
}
