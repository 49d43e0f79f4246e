//! Existence levels. Where nobody looks, nameless clutter and extras fold into counts: they have no state, no mind and no
//! turns. Rules still count them, and they come back when one is needed. When somebody looks, they come back in places
//! that depend only on the seed and the day.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use loci_genii::Op;
use loci_lod::Blueprint;
use loci_rules::facts::Things as Found;
use loci_rules::state::Changed;
use loci_rules::{
    Change, Drift, Duration, Fact, Geography, GoodId, Key, KindId, Location, Place, PropId, Reading, Spot, State,
    ThingId, Time,
};

use crate::effects::{Affair, Aftermath};
use crate::executor::Workspace;
use crate::shard::{Run, Shard};
use crate::things::{Thing, Things};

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
        let Thing { mut state, .. } = Thing::first(world, id, seed);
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

/// The things that changes are made to, and some `NONE`s.
pub fn touched_by(changes: &[Change]) -> impl Iterator<Item = ThingId> {
    changes.iter().flat_map(|change| match *change {
        Change::Goods { from, to, .. } | Change::Bequeath { from, to } | Change::Move { thing: from, to } => [from, to],
        Change::Talk { one, other } => [one, other],
        Change::Set { owner: thing, .. }
        | Change::Add { owner: thing, .. }
        | Change::Goal { actor: thing, .. }
        | Change::Remove { thing }
        | Change::Become { thing, .. } => [thing, ThingId::NONE],
        Change::Emit(_) | Change::Emitted { .. } => [ThingId::NONE; 2],
    })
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

    /// What is needed comes back where it was, so that folding changes nothing that gets done.
    #[inline]
    pub fn unfold_needed(
        &mut self,
        world: &Blueprint,
        needed: impl IntoIterator<Item = ThingId>,
        moment: (u64, Time),
        aftermath: &mut Aftermath,
    ) {
        if self.folded.is_empty() {
            return;
        }
        for id in needed {
            if self.unfold(world, id, None, moment) && world.atlas.is_actor(id) {
                aftermath.affairs.push(Affair::Unfolded(id));
            }
        }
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
}

impl Shard {
    /// Folds all that can be. Returns whether anything is left that may fold later.
    pub fn fold(&mut self, run @ Run { world, .. }: Run, now: Time, aftermath: &mut Aftermath) -> bool {
        let foldable = world.atlas.design(self.id).foldable.iter().map(|&local| ThingId::new(self.id, local as usize));
        let present: Vec<ThingId> =
            foldable.filter(|id| self.present.things.state(*id).is_some() && !self.is_kept(world, *id)).collect();
        let in_use = if present.is_empty() { BTreeSet::new() } else { self.in_use(world) };
        for &id in present.iter().filter(|id| !in_use.contains(id)) {
            let Some(thing) = self.present.things.entry(id).filter(|thing| thing.contents().is_empty()) else {
                continue;
            };
            let is_plain = world.atlas.is_actor(id) || thing.changes & !(Changed::PLACE | Changed::GOODS) == 0;
            let (Place::At(at), true) = (thing.state.place, is_plain && thing.state.kind == world.atlas.kind_of(id))
            else {
                continue;
            };
            if self.expansion.at(world.atlas.layout(self.id), at.spot) {
                continue;
            }
            let was = thing.state.clone();
            self.retire(run, now, id, &was, aftermath);
            if let Some(thing) =
                self.present.things.state(id).is_some().then(|| self.present.things.take(world, id)).flatten()
            {
                let stocks = thing.state.stocks().filter(|&(_, amount)| amount > 0).collect();
                self.present.things.folded.insert(id, Folded::new(at.spot, stocks));
            }
        }
        // With nothing unfolded and nobody to need anything, there is no call to look again.
        !self.present.actors.is_empty() || self.expansion.any()
    }

    fn is_kept(&self, world: &Blueprint, id: ThingId) -> bool {
        self.kept.contains(&id)
            || self.present.actors.get(id).is_some_and(|actor| self.present.is_in_hand(world, actor))
    }

    /// The actors that expanding an area puts in detail, folded extras included.
    pub fn head_count(&self, world: &Blueprint, area: ThingId) -> u64 {
        let (things, layout) = (&self.present.things, world.atlas.layout(self.id));
        let here = things.folded.iter().filter(|(_, folded)| layout.area_at(folded.spot) as usize == area.local());
        (things.occupants(area).len() + here.filter(|(id, _)| world.atlas.is_actor(**id)).count()) as u64
    }

    /// Whether anything that lies or stands in an area is of the sort that folds.
    pub fn has_foldable(&self, world: &Blueprint, area: ThingId) -> bool {
        let things = &self.present.things;
        let mut natives = things.contents(area).iter().chain(things.occupants(area)).filter(|id| id.home() == self.id);
        natives.any(|&id| is_foldable(world, id))
    }

    /// Brings back a thing that the host names, for good.
    pub fn keep(&mut self, run: Run, now: Time, thing: ThingId, work: &mut Workspace) {
        self.kept.insert(thing);
        self.unfold(run, now, |_, id, _| id == thing, &mut work.aftermath);
        self.spread(run, now, ThingId::NONE, work);
    }

    /// Brings back what the refs of those who have just arrived lead to, and sees that it will fold again.
    pub fn unfold_for(&mut self, Run { world, seed, .. }: Run, now: Time, arrivals: &Things) {
        for referent in arrivals.entries().flat_map(|(_, thing)| referents(world, thing)) {
            if self.present.things.folded.contains_key(&referent) && !world.atlas.is_actor(referent) {
                self.present.things.unfold(world, referent, None, (seed, now));
            }
        }
        if self.may_rest && self.fold_at == Time::NEVER && !world.atlas.design(self.id).foldable.is_empty() {
            self.fold_at = now + world.tension.fold_after;
        }
    }

    /// What is claimed, planned with, or referred to by a thing that stays.
    fn in_use(&self, world: &Blueprint) -> BTreeSet<ThingId> {
        let stays = |id: ThingId| id.home() != self.id || !is_foldable(world, id) || self.is_kept(world, id);
        let mut in_use = BTreeSet::new();
        for (id, thing) in self.present.things.entries().filter(|(id, thing)| thing.is_present() && stays(*id)) {
            in_use.extend(referents(world, thing));
            if let Some(actor) = self.present.actors.get(id) {
                in_use.extend(self.claims.of(id).iter().map(|claim| claim.thing));
                in_use.extend(actor.mind.genius.stack.all().flat_map(|frame| &frame.cast));
                in_use.extend(actor.cursor.rest().iter().flat_map(Op::cast));
            }
        }
        in_use
    }

    /// Brings back the folded things that are `wanted`, each by its last spot.
    pub fn unfold(
        &mut self,
        run @ Run { world, seed, .. }: Run,
        now: Time,
        wanted: impl Fn(&Self, ThingId, Spot) -> bool,
        aftermath: &mut Aftermath,
    ) {
        let folded = self.present.things.folded.iter().map(|(&id, folded)| (id, folded.spot));
        let returning: Vec<_> = folded.filter(|&(id, spot)| wanted(self, id, spot)).collect();
        if returning.is_empty() {
            return;
        }
        let (design, mut ground) = (world.atlas.design(self.id), BTreeMap::new());
        let layout = &design.layout;
        let room_of = |spot| (layout.area_at(spot), layout.region_at(spot));
        // What the author put on a tile, and nobody has moved, belongs there.
        let belongs = |id, last| {
            let native = world.atlas.native(id);
            !native.is_actor && native.spot == last && last != layout.middle(layout.area_at(last))
        };
        let things = &self.present.things;
        let objects = things.entries().filter(|&(id, _)| !world.atlas.is_area(id) && !things.is_actor(world, id));
        let lying =
            objects.filter_map(|(_, thing)| if let Place::At(at) = thing.state.place { Some(at.spot) } else { None });
        let spoken_for = things.folded.iter().filter(|(id, folded)| belongs(**id, folded.spot));
        let taken: BTreeSet<Spot> = lying.chain(spoken_for.map(|(_, folded)| folded.spot)).collect();
        for (id, last) in returning {
            let dice = world.atlas.dice(id, seed).with((world.rules.clock(now).0 / Duration::DAY.0) as u64);
            let mut draw = || {
                let free: &mut Vec<Spot> = ground.entry(room_of(last)).or_default();
                // Only in a room that is full do they share tiles.
                if free.is_empty() {
                    free.extend(
                        layout.free_spots().filter(|spot| room_of(*spot) == room_of(last) && !taken.contains(spot)),
                    );
                }
                (!free.is_empty()).then(|| free.swap_remove(dice.below(free.len() as u64) as usize))
            };
            let spot = if belongs(id, last) { None } else { draw() };
            self.present.things.unfold(world, id, spot, (seed, now));
            aftermath.changed.push(Fact::new(id, Key::Place));
            self.revive(run, now, id);
        }
    }

    /// Gives an extra that has been unfolded its mind.
    pub fn revive(&mut self, run @ Run { world, .. }: Run, now: Time, id: ThingId) {
        let is_unchanged = self.present.things.state(id).is_some_and(|state| state.kind == world.atlas.kind_of(id));
        if let Some(persona) = world.atlas.declaration(id).persona.filter(|_| is_unchanged) {
            self.animate(run, now, id, (world.atlas.kind_of(id), persona));
            self.specialists.review_actor(&world.rules, id, now);
        }
    }
}

fn referents<'a>(world: &'a Blueprint, thing: &'a Thing) -> impl Iterator<Item = ThingId> + 'a {
    let props = world.rules.kind(thing.state.kind).props.iter().filter(|_| thing.is_present());
    let refs = props.filter(|spec| spec.refers_to.is_some() && !spec.common);
    refs.map(|spec| ThingId::from_value(thing.state.read(spec).value))
}
