//! Lookouts: the actors whose rules are waiting on where somebody stands.
//!
//! A map with a lookout on it is walked tile by tile, and each step is news, whether or not it is expanded.

use std::collections::BTreeMap;

use loci_lod::layout::Local;
use loci_rules::{ThingId, Time};

use crate::shard::{Run, Shard};

/// A map is known by the area that owns it.
#[derive(Clone, Debug, Default)]
pub struct Lookouts {
    /// The map that each was on at its last turn.
    maps: BTreeMap<ThingId, Local>,
    counts: BTreeMap<Local, u32>,
}

impl Lookouts {
    #[inline]
    pub fn watch(&self, map: Local) -> bool {
        !self.counts.is_empty() && self.counts.contains_key(&map)
    }

    /// Says which map an actor watches, if any. True if nobody watched that before.
    pub fn post(&mut self, actor: ThingId, map: Option<Local>) -> bool {
        let was = map.map_or(self.maps.get(&actor).copied(), |map| self.maps.insert(actor, map));
        if was == map {
            return false;
        }
        if let Some(old) = was
            && let Some(count) = self.counts.remove(&old).filter(|&count| count > 1)
        {
            self.counts.insert(old, count - 1);
        }
        let Some(map) = map else {
            self.maps.remove(&actor);
            return false;
        };
        *self.counts.entry(map).and_modify(|count| *count += 1).or_insert(1) == 1
    }

    pub fn iter(&self) -> impl Iterator<Item = (ThingId, Local)> {
        self.maps.iter().map(|(&actor, &map)| (actor, map))
    }
}

impl Shard {
    /// After an actor's turn, notes whether it is a lookout, and where. The first on a map has its walkers go by tiles.
    pub fn post_lookout(&mut self, run @ Run { world, .. }: Run, now: Time, id: ThingId) {
        let (rules, things) = (&world.rules, &mut self.present.things);
        let Some((actor, at)) = self.present.actors.get(id).zip(things.location(id)) else { return };
        let is_watchful = rules.kind(things.kind_of(world, id)).watchful || actor.mind.genius.is_watchful(rules, now);
        let floor = world.atlas.layout(self.id).floor_at(at.spot);
        if things.lookouts.post(id, (is_watchful && floor.tiled).then_some(floor.owner)) {
            self.occupants_of_map(world, at.spot).into_iter().for_each(|other| self.halt_at_next_tile(run, now, other));
        }
    }
}
