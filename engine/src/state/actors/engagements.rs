//! Who has a step to land, and whose plan involves what. With it a command costs what it touches, and not a pass over
//! all actors.
//!
//! It follows from the actors' cursors. It is made for a command, and kept for as long as that is cheaper than making it anew.

use std::collections::{BTreeMap, BTreeSet};

use loci_rules::{ThingId, Time};
use smallvec::SmallVec;

/// What one actor is in the middle of.
#[derive(Clone, Debug)]
pub struct Engagement {
    /// It has nothing to land before this.
    pub lands_at: Time,
    /// All that the interactions of its plan are done by, to and with.
    pub things: SmallVec<[ThingId; 4]>,
}

#[derive(Clone, Debug, Default)]
pub struct Engagements {
    by_actor: BTreeMap<ThingId, Engagement>,
    by_time: BTreeSet<(Time, ThingId)>,
    by_thing: BTreeSet<(ThingId, ThingId)>,
    /// The actors that may no longer be as they were entered.
    pub stale: Vec<ThingId>,
}

impl Engagements {
    pub fn of(all: impl Iterator<Item = (ThingId, Engagement)>) -> Self {
        let by_actor = BTreeMap::from_iter(all);
        let by_time = by_actor.iter().map(|(&actor, own)| (own.lands_at, actor)).collect();
        let by_thing =
            by_actor.iter().flat_map(|(&actor, own)| own.things.iter().map(move |&it| (it, actor))).collect();
        Self { by_actor, by_time, by_thing, stale: Vec::new() }
    }

    /// False once so many are stale that it is no longer worth keeping.
    #[cold]
    pub fn outdate(&mut self, actor: ThingId) -> bool {
        if self.stale.last() != Some(&actor) {
            self.stale.push(actor);
        }
        self.stale.len() <= self.by_actor.len()
    }

    /// With none, the actor is no longer here.
    pub fn renew(&mut self, actor: ThingId, engagement: Option<Engagement>) {
        if let Some(old) = self.by_actor.remove(&actor) {
            self.by_time.remove(&(old.lands_at, actor));
            old.things.iter().for_each(|&thing| _ = self.by_thing.remove(&(thing, actor)));
        }
        if let Some(new) = engagement {
            self.by_time.insert((new.lands_at, actor));
            self.by_thing.extend(new.things.iter().map(|&thing| (thing, actor)));
            self.by_actor.insert(actor, new);
        }
    }

    pub fn landing_by(&self, now: Time) -> impl Iterator<Item = ThingId> {
        self.by_time.iter().take_while(move |&&(time, _)| time <= now).map(|&(_, actor)| actor)
    }

    pub fn involving(&self, thing: ThingId) -> impl Iterator<Item = ThingId> {
        let from = self.by_thing.range((thing, ThingId::from_bits(0))..);
        from.take_while(move |&&(other, _)| other == thing).map(|&(_, actor)| actor)
    }
}
