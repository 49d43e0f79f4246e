//! The true state of the things in one settlement, or in one party on the road.

use std::collections::BTreeSet;

use loci_lod::Blueprint;
use loci_rules::facts::NESTING_MAX;
use loci_rules::{
    Facts, Geography, GoodId, KindId, Location, Place, PropId, Reading, Reserve, Rulebook, SettlementId, State,
    ThingId, Time,
};

use crate::claims::Claims;

#[derive(Clone, Debug)]
pub struct Thing {
    pub state: State,
    /// It may differ from how it began.
    pub touched: bool,
    /// It may be somewhere else than it began.
    pub moved: bool,
}

impl Thing {
    pub fn first(world: &Blueprint, id: ThingId, seed: u64) -> Self {
        let declaration = world.atlas.declaration(id);
        let kind = world.rules.kind(declaration.kind);
        let mut state = State::new(declaration.kind, kind.cells, world.atlas.first_place(id));
        kind.props.iter().for_each(|prop| state.write(prop, world.atlas.first_value(id, prop, seed), Time(0)));
        declaration.goods.iter().for_each(|&(good, amount)| state.set_stock(good, amount));
        Self { state, touched: false, moved: false }
    }

    fn is_present(&self) -> bool {
        matches!(self.state.place, Place::At(_) | Place::In(_))
    }
}

/// Pairs of things, looked up by the first.
#[derive(Clone, Debug, Default)]
pub struct Relation(BTreeSet<(ThingId, ThingId)>);

impl Relation {
    #[inline]
    pub fn of(&self, first: ThingId) -> impl Iterator<Item = ThingId> + '_ {
        self.0
            .range((first, ThingId::new(SettlementId(0), 0))..)
            .take_while(move |pair| pair.0 == first)
            .map(|pair| pair.1)
    }

    pub fn insert(&mut self, first: ThingId, second: ThingId) {
        self.0.insert((first, second));
    }

    pub fn remove(&mut self, first: ThingId, second: ThingId) {
        self.0.remove(&(first, second));
    }
}

#[derive(Clone, Debug)]
pub struct Things {
    home: SettlementId,
    /// A native that is away leaves an empty entry whose place is unknown.
    natives: Vec<Thing>,
    /// Sorted, with `visitors` in step.
    visitor_ids: Vec<ThingId>,
    visitors: Vec<Thing>,
    /// What each holder holds, and the objects that lie in each area. Actors move too often to be listed by area.
    contents: Relation,
}

impl Things {
    /// With no natives: all that it takes in are visitors.
    pub fn empty() -> Self {
        let (natives, visitor_ids, visitors) = Default::default();
        Self { home: ThingId::NONE.home(), natives, visitor_ids, visitors, contents: Relation::default() }
    }

    /// With an entry for each native of a settlement, all of them away.
    pub fn vacant(world: &Blueprint, home: SettlementId) -> Self {
        let natives =
            world.atlas.design(home).natives.iter().map(|native| absent(native.kind, Place::Unknown)).collect();
        Self { home, natives, ..Self::empty() }
    }

    /// A thing's entry, even if it is away or gone.
    #[inline]
    pub fn entry(&self, id: ThingId) -> Option<&Thing> {
        if id.home() == self.home {
            return self.natives.get(id.local());
        }
        self.visitor_ids.binary_search(&id).ok().map(|found| &self.visitors[found])
    }

    #[inline]
    fn entry_mut(&mut self, id: ThingId) -> Option<&mut Thing> {
        if id.home() == self.home {
            return self.natives.get_mut(id.local());
        }
        self.visitor_ids.binary_search(&id).ok().map(|found| &mut self.visitors[found])
    }

    /// The state of a thing that is here.
    #[inline]
    pub fn state(&self, id: ThingId) -> Option<&State> {
        self.entry(id).filter(|thing| thing.is_present()).map(|thing| &thing.state)
    }

    /// For changing anything but the place.
    #[inline]
    pub fn touch(&mut self, id: ThingId) -> Option<&mut State> {
        let thing = self.entry_mut(id).filter(|thing| thing.is_present())?;
        thing.touched = true;
        Some(&mut thing.state)
    }

    #[inline]
    pub fn place(&self, id: ThingId) -> Place {
        self.entry(id).map_or(Place::Unknown, |thing| thing.state.place)
    }

    #[inline]
    pub fn location(&self, mut id: ThingId) -> Option<Location> {
        // Moves keep each chain of holders within NESTING_MAX, and a moved holder brings a chain of its own.
        for _ in 0..=NESTING_MAX * NESTING_MAX {
            match self.place(id) {
                Place::At(location) => return Some(location),
                Place::In(holder) => id = holder,
                Place::Unknown | Place::Gone => break,
            }
        }
        None
    }

    #[inline]
    pub fn contents(&self, holder: ThingId) -> impl Iterator<Item = ThingId> + '_ {
        self.contents.of(holder)
    }

    #[inline]
    pub fn holds_anything(&self, holder: ThingId) -> bool {
        self.contents(holder).next().is_some()
    }

    pub fn visitors(&self) -> &[ThingId] {
        &self.visitor_ids
    }

    /// Every entry but those of natives that are away, natives first.
    pub fn entries(&self) -> impl Iterator<Item = (ThingId, &Thing)> {
        let natives = self.natives.iter().enumerate().map(|(local, thing)| (ThingId::new(self.home, local), thing));
        natives
            .chain(self.visitor_ids.iter().copied().zip(&self.visitors))
            .filter(|(_, thing)| thing.state.place != Place::Unknown)
    }

    #[inline]
    pub fn set_place(&mut self, world: &Blueprint, id: ThingId, place: Place) {
        let Some(thing) = self.entry_mut(id) else { return };
        (thing.touched, thing.moved) = (true, true);
        let was = std::mem::replace(&mut thing.state.place, place);
        if let Some(holder) = listed_under(world, id, was) {
            self.contents.remove(holder, id);
        }
        if let Some(holder) = listed_under(world, id, place) {
            self.contents.insert(holder, id);
        }
    }

    /// The thing must not be here already.
    pub fn insert(&mut self, world: &Blueprint, id: ThingId, thing: Thing) {
        if let Some(holder) = listed_under(world, id, thing.state.place) {
            self.contents.insert(holder, id);
        }
        match self.entry_mut(id) {
            Some(entry) => *entry = thing,
            None => {
                let gap = self.visitor_ids.partition_point(|&other| other < id);
                self.visitor_ids.insert(gap, id);
                self.visitors.insert(gap, thing);
            }
        }
    }

    /// Takes out one thing, but not what it holds.
    pub fn take(&mut self, world: &Blueprint, id: ThingId) -> Option<Thing> {
        let entry = self.entry_mut(id)?;
        let thing = std::mem::replace(entry, absent(entry.state.kind, Place::Unknown));
        if let Ok(found) = self.visitor_ids.binary_search(&id) {
            self.visitor_ids.remove(found);
            self.visitors.remove(found);
        }
        if let Some(holder) = listed_under(world, id, thing.state.place) {
            self.contents.remove(holder, id);
        }
        Some(thing)
    }

    /// Leaves only the record that a thing has been removed.
    pub fn bury(&mut self, world: &Blueprint, id: ThingId) {
        self.take(world, id);
        self.insert(world, id, absent(world.atlas.kind_of(id), Place::Gone));
    }

    /// A thing and all that it holds, outermost first.
    pub fn with_contents(&self, root: ThingId) -> Vec<ThingId> {
        let mut all = vec![root];
        let mut done = 0;
        while let Some(&holder) = all.get(done) {
            all.extend(self.contents(holder));
            done += 1;
        }
        all
    }
}

fn absent(kind: KindId, place: Place) -> Thing {
    Thing { state: State::new(kind, 0, place), touched: true, moved: true }
}

#[inline]
fn listed_under(world: &Blueprint, id: ThingId, place: Place) -> Option<ThingId> {
    match place {
        Place::In(holder) => Some(holder),
        Place::At(at) if !world.atlas.is_actor(id) && !world.atlas.is_area(id) => Some(world.atlas.area_at(at)),
        _ => None,
    }
}

/// One settlement as it really is. Of another settlement's things it knows only how they began.
#[derive(Clone, Copy)]
pub struct Truth<'a> {
    pub world: &'a Blueprint,
    pub things: &'a Things,
    pub claims: &'a Claims,
    /// Whose own claims do not count.
    pub actor: ThingId,
    pub now: Time,
    pub seed: u64,
}

impl Facts for Truth<'_> {
    #[inline]
    fn rules(&self) -> &Rulebook {
        &self.world.rules
    }

    #[inline]
    fn geography(&self) -> &dyn Geography {
        &self.world.atlas
    }

    #[inline]
    fn now(&self) -> Time {
        self.now
    }

    #[inline]
    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        let Blueprint { rules, atlas, .. } = self.world;
        match (self.things.state(thing), rules.kind(atlas.kind_of(thing)).prop(prop)) {
            (Some(state), Some(spec)) => state.read(spec),
            (None, Some(spec)) if self.things.entry(thing).is_none() => {
                Reading { value: atlas.first_value(thing, spec, self.seed), since: Time(0), drift: &spec.drift }
            }
            _ => Reading::MISSING,
        }
    }

    #[inline]
    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.things.state(thing).map(|state| state.stock(good))
    }

    #[inline]
    fn place(&self, thing: ThingId) -> Place {
        match self.things.place(thing) {
            Place::Unknown if self.world.atlas.is_area(thing) => self.world.atlas.first_place(thing),
            place => place,
        }
    }

    #[inline]
    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.claims.by_others(self.actor, thing, what)
    }
}
