//! Things that are only a count for now. They have no state, no mind and no turns, and rules still count them.

use std::sync::OnceLock;

use loci_lod::Blueprint;
use loci_rules::facts::Things as Found;
use loci_rules::state::Changed;
use loci_rules::{
    Drift, Geography, GoodId, KindId, Location, Place, PropId, Reading, Spot, State, Thing, ThingId, Time,
};

use super::Things;

/// All that is kept of a folded thing: the area that counts it, by its last spot, and its goods.
#[derive(Clone, Debug)]
pub struct Folded {
    pub spot: Spot,
    pub stocks: Vec<(GoodId, u64)>,
    /// Made only if a rule reads it.
    state: OnceLock<Box<State>>,
}

impl Folded {
    pub fn new(spot: Spot, stocks: Vec<(GoodId, u64)>) -> Self {
        Self { spot, stocks, state: OnceLock::new() }
    }

    pub fn place(&self, id: ThingId) -> Place {
        Place::At(Location { settlement: id.home(), spot: self.spot })
    }

    /// The thing as new, but for its place and goods.
    pub fn state(&self, world: &Blueprint, id: ThingId, seed: u64) -> &State {
        self.state.get_or_init(|| Box::new(self.make_state(world, id, seed)))
    }

    fn make_state(&self, world: &Blueprint, id: ThingId, seed: u64) -> State {
        let mut state = world.first_state(id, seed);
        state.place = self.place(id);
        let first: Vec<_> = state.stocks().map(|(good, _)| (good, 0)).collect();
        first.iter().chain(&self.stocks).for_each(|&(good, amount)| state.set_stock(good, amount));
        state
    }

    /// Whether it is just as those who know the settlement know it from the start.
    pub fn is_as_declared(&self, world: &Blueprint, id: ThingId) -> bool {
        let declared = world.atlas.declaration(id).goods.iter().filter(|(_, amount)| *amount > 0);
        self.spot == world.atlas.native(id).spot
            && declared.clone().count() == self.stocks.len()
            && declared.into_iter().all(|stock| self.stocks.contains(stock))
    }
}

/// Whether a thing is of the sort that folds, at home.
pub fn is_foldable(world: &Blueprint, thing: ThingId) -> bool {
    world.atlas.design(thing.home()).foldable.binary_search(&(thing.local() as u32)).is_ok()
}

impl Things {
    /// The things of these kinds that are here, folded or not, in order of id.
    pub fn counted(&self, world: &Blueprint, kinds: &[KindId]) -> Found {
        let mut found = self.of_kinds(world, kinds);
        if !self.folded.is_empty() {
            found.extend(self.folded.keys().copied().filter(|&id| kinds.contains(&world.atlas.kind_of(id))));
            found.sort_unstable();
        }
        found
    }

    /// An extra's needs stand still while it is folded.
    pub fn prop_if_folded<'a>(
        &'a self,
        world: &'a Blueprint,
        (id, prop): (ThingId, PropId),
        seed: u64,
    ) -> Option<Reading<'a>> {
        let reading = self.folded.get(&id)?.state(world, id, seed).reading(&world.rules, prop);
        Some(if world.atlas.is_actor(id) { Reading { drift: &Drift::STILL, ..reading } } else { reading })
    }

    /// Brings a folded thing back as new, on its last spot unless given another. False if it was not folded.
    pub fn unfold(&mut self, world: &Blueprint, id: ThingId, spot: Option<Spot>, (seed, now): (u64, Time)) -> bool {
        let Some(folded) = self.folded.remove(&id) else { return false };
        let mut state = Folded { spot: spot.unwrap_or(folded.spot), ..folded }.make_state(world, id, seed);
        // An extra's needs start afresh. Clutter was folded only as it began, and has gone on drifting.
        for spec in world.rules.kind(state.kind).props.iter().filter(|_| world.atlas.is_actor(id)) {
            state.write(spec, state.read(spec).value, now);
        }
        let changes = if world.atlas.is_actor(id) { Changed::ALL } else { Changed::PLACE | Changed::GOODS };
        self.insert_all(world, [(id, Thing::new(state, changes))]);
        true
    }

    /// Whether a thing is in another settlement or on a road.
    #[inline]
    pub fn is_abroad(&self, thing: ThingId) -> bool {
        self.place(thing) == Place::Unknown && !self.folded.contains_key(&thing)
    }
}
