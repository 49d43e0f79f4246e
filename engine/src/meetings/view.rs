//! The truth as a plot reads it: of any settlement, with a record of which were read. A traveller is in no area.

use std::cell::{Cell, RefCell};

use loci_genii::beliefs::census;
use loci_rules::facts::Things;
use loci_rules::rumours::Rumour;
use loci_rules::{
    Drift, Fact, Facts, Geography, GoodId, Key, KindId, Location, Nursery, Place, PropId, Reading, Reserve, Rulebook,
    SettlementId, State, ThingId, Tie, Time,
};

use crate::plots::stage::{Bounds, PlotView};
use crate::realm::{LazyShard, Realm};
use crate::shard::Shard;
use crate::state::{Actor, Context, is_kept_up};

pub struct RealmView<'a> {
    realm: &'a Realm,
    now: Time,
    bounds: Bounds,
    awaits_news: Cell<bool>,
    /// Sorted.
    read: RefCell<Vec<SettlementId>>,
    facts: RefCell<Vec<Fact>>,
}

impl<'a> RealmView<'a> {
    pub fn new(realm: &'a Realm, bounds: Bounds) -> Self {
        let (awaits_news, read, facts) = Default::default();
        Self { realm, now: realm.now, bounds, awaits_news, read, facts }
    }

    fn depend_on(&self, settlement: SettlementId) {
        let mut read = self.read.borrow_mut();
        if let Err(gap) = read.binary_search(&settlement) {
            read.insert(gap, settlement);
        }
    }

    /// The realm, for reading one thing.
    fn about(&self, thing: ThingId) -> &'a Realm {
        self.depend_on(self.realm.settlement_of(thing));
        self.realm
    }

    fn note(&self, thing: ThingId, key: Key) {
        self.facts.borrow_mut().push(Fact::new(thing, key));
    }

    /// All that have been read, besides what things are and whether they are there.
    pub fn into_facts(self) -> Vec<Fact> {
        self.facts.into_inner()
    }

    /// All that have been read, sorted.
    pub fn settlements(&self) -> Vec<SettlementId> {
        self.read.borrow().clone()
    }

    /// Whether an event is waited for that could come from anywhere.
    pub fn awaits_news(&self) -> bool {
        self.awaits_news.get()
    }

    /// The shard of a thing, if it is lazy. Ranking a whole land must not fill every one of those.
    fn lazy_of(&self, thing: ThingId) -> Option<(&'a Shard, &'a LazyShard)> {
        let slot = &self.realm.shards.slots[thing.home().index()];
        slot.lazy().filter(|_| !self.realm.world.atlas.is_spawned(thing)).map(|lazy| {
            self.depend_on(thing.home());
            (slot.shell(), lazy)
        })
    }

    fn present_within(&self, area: ThingId, kinds: &[KindId]) -> Things {
        let roots = self.realm.world.atlas.roots_within(area);
        let mut things: Things = roots.into_iter().flat_map(|root| self.present_in(root.home(), kinds)).collect();
        things.sort_unstable();
        things.dedup();
        things
    }
}

impl PlotView for RealmView<'_> {
    fn cx(&self) -> Context<'_> {
        self.realm.context()
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn state(&self, thing: ThingId) -> Option<&State> {
        self.about(thing).state(thing)
    }

    fn actor(&self, thing: ThingId) -> Option<&Actor> {
        self.about(thing).actor(thing)
    }

    fn is_folded(&self, thing: ThingId) -> bool {
        self.about(thing).is_folded(thing)
    }

    fn is_held(&self, thing: ThingId) -> bool {
        !self.realm.shards.is_lazy(thing.home()) && self.actor(thing).is_some_and(Actor::is_suspended)
    }

    fn plays_elsewhere(&self, actor: ThingId) -> bool {
        self.realm.shards.shell(self.settlement_of(actor)).plots.all().is_some_and(|plots| plots.is_playing(actor))
    }

    fn settlement_of(&self, thing: ThingId) -> SettlementId {
        self.realm.settlement_of(thing)
    }

    fn is_in(&self, thing: ThingId, settlement: SettlementId) -> bool {
        self.settlement_of(thing) == settlement && self.road_of(thing).is_none()
    }

    fn road_of(&self, thing: ThingId) -> Option<(Location, Time)> {
        let traveller = self.lazy_of(thing).is_none().then(|| self.about(thing).traveller_with(thing))??;
        Some((traveller.to, traveller.stamp.arrives))
    }

    fn reached(&self, actor: ThingId) -> Option<Location> {
        let landed = self.location(actor)?;
        if self.lazy_of(actor).is_some() {
            return Some(landed);
        }
        let party = self.realm.party_of(actor);
        Some(party.actors.all().location(&self.realm.world, party.things, actor, self.now).unwrap_or(landed))
    }

    fn present_in(&self, settlement: SettlementId, kinds: &[KindId]) -> Things {
        self.depend_on(settlement);
        self.facts.borrow_mut().push(census(settlement));
        if self.realm.shards.is_lazy(settlement) {
            let locals = kinds.iter().flat_map(|&kind| self.realm.world.atlas.design(settlement).of_kind(kind));
            let mut things: Things = locals.map(|&local| ThingId::new(settlement, local as usize)).collect();
            things.sort_unstable();
            return things;
        }
        self.realm.shards[settlement.index()].state.things.counted(&self.realm.world, kinds)
    }

    fn sleeps_at(&self, settlement: SettlementId) -> Time {
        if self.realm.world.dormancy.bake(settlement).is_none() {
            return Time::NEVER;
        }
        self.depend_on(settlement);
        let shard = self.realm.shards.shell(settlement);
        if shard.state.dormant.is_some() { self.now } else { shard.rest.dormancy_at }
    }

    fn listen_to(&self, source: Option<SettlementId>) {
        source.map_or_else(|| self.awaits_news.set(true), |settlement| self.depend_on(settlement));
    }

    fn has_strayed(&self) -> bool {
        false
    }
}

impl Facts for RealmView<'_> {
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
        self.note(thing, Key::Prop(prop));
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

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        self.note(owner, Key::Prop(prop));
        self.lazy_of(owner).is_none().then(|| self.about(owner).tie(owner, prop, other))?
    }

    fn nursery(&self, holder: ThingId) -> Nursery {
        self.about(holder).nursery(holder)
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.note(thing, Key::Stock(good));
        let Some((_, lazy)) = self.lazy_of(thing) else { return self.about(thing).stock(thing, good) };
        Some(lazy.stock(thing, good).unwrap_or_else(|| self.realm.world.atlas.first_stock(thing, good)))
    }

    fn place(&self, thing: ThingId) -> Place {
        self.note(thing, Key::Place);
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
            self.facts.borrow_mut().push(census(self.settlement_of(holder)));
            return Some(self.about(holder).party_of(holder).things.counted(&self.realm.world, kinds));
        }
        Some(self.present_within(holder, kinds))
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.note(knower, Key::Place);
        self.about(knower).rumours(knower)
    }

    fn sees(&self, _: ThingId, _: ThingId) -> bool {
        false
    }
}
