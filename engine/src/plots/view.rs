//! The truth as a plot reads it: of any settlement, with a record of which were read. A traveller is in no area.

use std::cell::RefCell;

use loci_rules::facts::Things;
use loci_rules::plot::{Line, PartIndex};
use loci_rules::rumours::Rumour;
use loci_rules::{
    Bindings, Condition, Drift, Expr, Facts, Geography, GoodId, KindId, Location, Place, PropId, Reading, Reserve,
    Rulebook, SettlementId, ThingId, Time,
};
use smallvec::{SmallVec, smallvec};

use super::state::PartState;
use crate::realm::{LazyShard, Realm};
use crate::shard::Shard;
use crate::state::is_kept_up;

pub struct PlotView<'a> {
    pub realm: &'a Realm,
    pub now: Time,
    /// Sorted.
    read: RefCell<Vec<SettlementId>>,
}

impl<'a> PlotView<'a> {
    pub fn new(realm: &'a Realm) -> Self {
        Self { realm, now: realm.now, read: RefCell::default() }
    }

    pub fn depend_on(&self, settlement: SettlementId) {
        let mut read = self.read.borrow_mut();
        if let Err(gap) = read.binary_search(&settlement) {
            read.insert(gap, settlement);
        }
    }

    /// The realm, for reading one thing.
    pub fn about(&self, thing: ThingId) -> &'a Realm {
        self.depend_on(self.realm.settlement_of(thing));
        self.realm
    }

    pub fn into_settlements(self) -> Vec<SettlementId> {
        self.read.into_inner()
    }

    /// It must hold of each member of a part that has several.
    pub fn holds(&self, line: &Line<Condition>, cast: PartNames) -> bool {
        cast.bindings(line).iter().all(|with| line.rule.holds(self, with))
    }

    pub fn thing(&self, line: &Line<Expr>, cast: PartNames) -> Option<ThingId> {
        line.rule.thing(self, &cast.bindings(line)[0]).some()
    }

    /// An area, or for a thing, the smallest one that it is in.
    pub fn area(&self, line: &Line<Expr>, cast: PartNames) -> Option<ThingId> {
        let (atlas, thing) = (&self.realm.world.atlas, self.thing(line, cast)?);
        if atlas.is_area(thing) { Some(thing) } else { self.location(thing).map(|at| atlas.area_at(at)) }
    }

    /// Where somebody is to the tile, though its walk may have yet to land.
    pub fn reached(&self, actor: ThingId) -> Option<Location> {
        let landed = self.location(actor)?;
        if self.lazy_of(actor).is_some() {
            return Some(landed);
        }
        let party = self.realm.party_of(actor);
        Some(party.actors.all().location(&self.realm.world, party.things, actor, self.now).unwrap_or(landed))
    }

    /// The shard of a thing, if it is lazy. Ranking a whole land must not fill every one of those.
    fn lazy_of(&self, thing: ThingId) -> Option<(&'a Shard, &'a LazyShard)> {
        let slot = &self.realm.shards.slots[thing.home().index()];
        slot.lazy().filter(|_| !self.realm.world.atlas.is_spawned(thing)).map(|lazy| {
            self.depend_on(thing.home());
            (slot.shell(), lazy)
        })
    }

    pub fn present_in(&self, settlement: SettlementId, kinds: &[KindId]) -> Things {
        self.depend_on(settlement);
        if self.realm.shards.is_lazy(settlement) {
            let locals = kinds.iter().flat_map(|&kind| self.realm.world.atlas.design(settlement).of_kind(kind));
            let mut things: Things = locals.map(|&local| ThingId::new(settlement, local as usize)).collect();
            things.sort_unstable();
            return things;
        }
        self.realm.shards[settlement.index()].state.things.counted(&self.realm.world, kinds)
    }
}

/// What the names of a plot's parts stand for.
#[derive(Clone, Copy)]
pub struct PartNames<'a> {
    parts: &'a [PartState],
    candidate: Option<(PartIndex, ThingId)>,
}

impl<'a> PartNames<'a> {
    pub fn of(parts: &'a [PartState]) -> Self {
        Self { parts, candidate: None }
    }

    pub fn trying(self, part: PartIndex, candidate: ThingId) -> Self {
        Self { candidate: Some((part, candidate)), ..self }
    }

    /// One for each member of a part that has several, and never none. A part that has not been cast is `none`.
    pub fn bindings<T>(self, line: &Line<T>) -> SmallVec<[Bindings; 1]> {
        let mut all: SmallVec<[Bindings; 1]> = smallvec![Bindings::NOBODY];
        for &(slot, part) in &line.parts {
            let members = &self.parts[part].members;
            match self.candidate.filter(|&(tried, _)| tried == part) {
                Some((_, candidate)) => all.iter_mut().for_each(|with| with[slot] = candidate),
                None if members.is_empty() => {}
                None => all = all.iter().flat_map(|with| members.iter().map(|one| with.and(slot, one.thing))).collect(),
            }
        }
        all
    }
}

impl Facts for PlotView<'_> {
    fn rules(&self) -> &Rulebook {
        self.realm.rules()
    }

    fn geography(&self) -> &dyn Geography {
        self.realm.geography()
    }

    fn now(&self) -> Time {
        self.now
    }

    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        let (realm, rules) = (self.about(thing), self.rules());
        if let Some((shell, lazy)) = self.lazy_of(thing) {
            let atlas = &realm.world.atlas;
            let Some(spec) = rules.kind(atlas.kind_of(thing)).prop(prop) else { return Reading::MISSING };
            let is_still = match lazy.is_folded(shell, thing) {
                true => atlas.is_actor(thing),
                false => shell.state.dormant.is_some() && is_kept_up(rules, spec),
            };
            let drift = if is_still { &Drift::STILL } else { &spec.drift };
            return Reading { value: atlas.first_value(thing, spec, realm.seed), since: Time(0), drift };
        }
        let reading = realm.prop(thing, prop);
        if !reading.drift.moves() {
            return reading;
        }
        let stands_still = rules.kind(realm.kind_of(thing)).prop(prop).is_some_and(|spec| is_kept_up(rules, spec));
        let since = realm.shards[realm.settlement_of(thing).index()].dormant_since(thing).filter(|_| stands_still);
        since.map_or(reading, |since| Reading { value: reading.at(since), since, drift: &Drift::STILL })
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        let Some((_, lazy)) = self.lazy_of(thing) else { return self.about(thing).stock(thing, good) };
        Some(lazy.stock(thing, good).unwrap_or_else(|| self.realm.world.atlas.first_stock(thing, good)))
    }

    fn place(&self, thing: ThingId) -> Place {
        if self.lazy_of(thing).is_some() {
            return self.realm.world.atlas.first_place(thing);
        }
        match self.about(thing).place(thing) {
            Place::At(_) if self.realm.traveller_with(thing).is_some() => Place::Unknown,
            place => place,
        }
    }

    fn reserved(&self, _: ThingId, _: Reserve) -> u64 {
        0
    }

    fn kind_of(&self, thing: ThingId) -> KindId {
        self.lazy_of(thing).map_or_else(|| self.about(thing).kind_of(thing), |_| self.geography().kind_of(thing))
    }

    fn is_actor(&self, thing: ThingId) -> bool {
        let realm = self.about(thing);
        // One that is folded has no mind for now.
        let is_as_declared = self.lazy_of(thing).is_some() || realm.is_folded(thing);
        if is_as_declared { self.geography().is_actor(thing) } else { realm.is_actor(thing) }
    }

    /// With several settlements, the loader lets a set range only over what something has.
    fn things_of(&self, kinds: &[KindId]) -> Things {
        if self.realm.shards.len() == 1 { self.present_in(SettlementId(0), kinds) } else { Things::new() }
    }

    /// All that could be in the holder. The set's own filter sees to the rest.
    fn fixtures_in(&self, holder: ThingId, kinds: &[KindId]) -> Option<Things> {
        let atlas = &self.realm.world.atlas;
        if !atlas.is_area(holder) {
            return Some(self.about(holder).party_of(holder).things.counted(&self.realm.world, kinds));
        }
        let mut things: Things =
            atlas.roots_within(holder).into_iter().flat_map(|root| self.present_in(root.home(), kinds)).collect();
        things.sort_unstable();
        things.dedup();
        Some(things)
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.about(knower).rumours(knower)
    }

    fn sees(&self, _: ThingId, _: ThingId) -> bool {
        false
    }
}
