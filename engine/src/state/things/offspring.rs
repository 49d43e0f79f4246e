//! The things that have been spawned in a settlement. They are numbered on from its natives, and no number is used twice.
//! So one that is neither here nor known to be away has been removed, and needs no record.

use std::collections::BTreeSet;

use loci_lod::Blueprint;
use loci_rules::state::Changed;
use loci_rules::{Geography, KindId, NATIVES_MAX, Nursery, Place, State, Thing, ThingId, Time};

use super::{Things, absent};

#[derive(Clone, Debug)]
pub struct Offspring {
    count: usize,
    /// They may have been removed too, if no news of that has come yet.
    away: BTreeSet<ThingId>,
    /// The entry of all that have been removed.
    grave: Thing,
}

impl Things {
    /// How many things have ever been spawned in the settlement.
    pub fn spawned(&self) -> usize {
        self.offspring.as_ref().map_or(0, |offspring| offspring.count)
    }

    /// Takes so many more to have been spawned, and to be gone until they turn up.
    pub fn count_spawned(&mut self, world: &Blueprint, more: usize) {
        if more > 0 {
            let grave = || absent(world.atlas.kind_of(ThingId::new(self.home, self.natives.len())), Place::Gone);
            let new = || Box::new(Offspring { count: 0, away: BTreeSet::new(), grave: grave() });
            self.offspring.get_or_insert_with(new).count += more;
        }
    }

    fn is_offspring(&self, id: ThingId) -> bool {
        id.home() == self.home && id.local().wrapping_sub(self.natives.len()) < self.spawned()
    }

    /// For a thing that has no entry of its own.
    pub(super) fn grave_of(&self, id: ThingId) -> Option<&Thing> {
        let offspring = self.offspring.as_ref().filter(|_| self.is_offspring(id))?;
        (!offspring.away.contains(&id)).then_some(&offspring.grave)
    }

    /// Whether a thing was spawned here, and has been removed.
    #[inline]
    pub fn has_vanished(&self, id: ThingId) -> bool {
        self.offspring.is_some() && self.is_offspring(id) && self.place(id) == Place::Gone
    }

    fn offspring_here(&self) -> &[ThingId] {
        let later = &self.visitor_ids[self.visitor_ids.partition_point(|id| id.home() < self.home)..];
        &later[..later.partition_point(|id| id.home() == self.home)]
    }

    /// Those that are here or away, in order of id.
    pub fn living_offspring(&self) -> Vec<ThingId> {
        let away = self.offspring.iter().flat_map(|offspring| &offspring.away);
        let mut living: Vec<_> = self.offspring_here().iter().chain(away).copied().collect();
        living.sort_unstable();
        living
    }

    pub fn count_living_offspring(&self) -> usize {
        self.offspring.as_ref().map_or(0, |offspring| offspring.away.len() + self.offspring_here().len())
    }

    pub fn nursery(&self, world: &Blueprint, seed: u64) -> Nursery {
        let local = self.natives.len() + self.spawned();
        let room = world.rules.spawn_limit.saturating_sub(self.count_living_offspring()).min(NATIVES_MAX - local);
        Nursery { next: ThingId::new(self.home, local), room, seed: Some(seed) }
    }

    /// Brings the nursery's next into the world.
    pub fn spawn(&mut self, world: &Blueprint, kind: KindId, place: Place, (seed, now): (u64, Time)) -> ThingId {
        let (id, rules) = (ThingId::new(self.home, self.natives.len() + self.spawned()), world.rules.kind(kind));
        let mut state = State::new(kind, rules.cells, place);
        rules.props.iter().for_each(|spec| state.write(spec, world.atlas.first_value(id, spec, seed), now));
        self.count_spawned(world, 1);
        self.insert_all(world, [(id, Thing::new(state, Changed::ALL))]);
        id
    }

    /// Notes that a thing is away, if it was spawned here.
    pub fn see_off(&mut self, id: ThingId) {
        if self.is_offspring(id) {
            self.offspring.iter_mut().for_each(|offspring| _ = offspring.away.insert(id));
        }
    }

    /// Notes that it no longer is. False if it was not spawned here.
    pub(super) fn take_back(&mut self, id: ThingId) -> bool {
        self.is_offspring(id).then(|| self.offspring.as_mut().map(|offspring| offspring.away.remove(&id))).is_some()
    }

    /// Drops the last traces of a spawned thing that has been removed, wherever that was.
    pub fn forget(&mut self, id: ThingId) {
        self.take_back(id);
        self.watchers.clear(id);
        if let Ok(found) = self.visitor_ids.binary_search(&id) {
            self.visitor_ids.remove(found);
            self.visitors.remove(found);
        }
    }
}
