//! The truth as an instance in a shard reads it, with a record of the facts that were read. Beyond the settlement it
//! can read only the props of a land, as the last round of news had them.

use std::cell::{Cell, RefCell};

use loci_genii::beliefs::census;
use loci_rules::facts::Things;
use loci_rules::rumours::Rumour;
use loci_rules::{
    Afar, Drift, Fact, Facts, Geography, GoodId, Key, KindId, Location, Nursery, Place, PropId, Reading, Reserve,
    Rulebook, SettlementId, State, ThingId, Tie, Time,
};

use crate::plots::stage::{Bounds, PlotView, is_land};
use crate::shard::Shard;
use crate::state::{Actor, Context, PlotWatches, is_kept_up};
use crate::truth::Truth;

pub struct ShardView<'a> {
    shard: &'a Shard,
    cx: Context<'a>,
    truth: Truth<'a>,
    bounds: Bounds,
    read: RefCell<Vec<Fact>>,
    has_strayed: Cell<bool>,
}

impl<'a> ShardView<'a> {
    pub fn new(shard: &'a Shard, cx: Context<'a>, bounds: Bounds) -> Self {
        let (read, has_strayed) = Default::default();
        Self { shard, cx, truth: shard.truth(cx, ThingId::NONE), bounds, read, has_strayed }
    }

    /// Sorted.
    pub fn into_facts(self) -> Vec<Fact> {
        let mut facts = self.read.into_inner();
        facts.sort_unstable();
        facts.dedup();
        facts
    }

    /// Whether it has read what this settlement has written abroad. The next round may overrule that without news.
    pub fn has_read_a_letter(&self) -> bool {
        let Some(outgoing) = &self.shard.state.outgoing else { return false };
        self.read.borrow().iter().any(|fact| outgoing.notices.contains_key(&fact.thing()))
    }

    fn note(&self, fact: Fact) -> &Truth<'a> {
        let is_news = || matches!(fact.key(), Key::Prop(_)) && is_land(self.cx.world, fact.thing());
        if self.shard.state.things.is_abroad(fact.thing()) && !is_news() {
            self.has_strayed.set(true);
        }
        self.read.borrow_mut().push(fact);
        &self.truth
    }

    /// For reading what a thing is. An area is always the same.
    fn about(&self, thing: ThingId) -> &Truth<'a> {
        if self.cx.world.atlas.is_area(thing) { &self.truth } else { self.note(PlotWatches::being_of(thing)) }
    }
}

impl PlotView for ShardView<'_> {
    fn cx(&self) -> Context<'_> {
        self.cx
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn state(&self, thing: ThingId) -> Option<&State> {
        self.note(PlotWatches::being_of(thing)).state.things.state(thing)
    }

    fn actor(&self, thing: ThingId) -> Option<&Actor> {
        self.about(thing);
        self.shard.actors.get(thing)
    }

    fn is_folded(&self, thing: ThingId) -> bool {
        self.shard.state.things.folded.contains_key(&thing)
    }

    fn is_held(&self, thing: ThingId) -> bool {
        self.actor(thing).is_some_and(Actor::is_suspended)
    }

    fn plays_elsewhere(&self, actor: ThingId) -> bool {
        self.cx.bulletin.playing.contains(&actor)
    }

    fn settlement_of(&self, _: ThingId) -> SettlementId {
        self.shard.state.id
    }

    fn is_in(&self, thing: ThingId, _: SettlementId) -> bool {
        self.read.borrow_mut().extend((!self.cx.world.atlas.is_area(thing)).then(|| PlotWatches::being_of(thing)));
        !self.shard.state.things.is_abroad(thing)
    }

    fn road_of(&self, _: ThingId) -> Option<(Location, Time)> {
        None
    }

    fn reached(&self, actor: ThingId) -> Option<Location> {
        let (landed, things) = (self.location(actor)?, &self.shard.state.things);
        Some(self.shard.actors.all().location(self.cx.world, things, actor, self.cx.now).unwrap_or(landed))
    }

    fn present_in(&self, settlement: SettlementId, kinds: &[KindId]) -> Things {
        if settlement != self.shard.state.id {
            self.has_strayed.set(true);
            return Things::new();
        }
        self.note(census(settlement)).things_of(kinds)
    }

    /// The shard itself stays awake for a cast, so this is only for one that has come to it asleep.
    fn sleeps_at(&self, settlement: SettlementId) -> Time {
        if settlement == self.shard.state.id && self.shard.state.dormant.is_some() { self.cx.now } else { Time::NEVER }
    }

    fn listen_to(&self, _: Option<SettlementId>) {}

    fn has_strayed(&self) -> bool {
        self.has_strayed.get()
    }
}

impl Facts for ShardView<'_> {
    fn rules(&self) -> &Rulebook {
        &self.cx.world.rules
    }

    fn geography(&self) -> &dyn Geography {
        &self.cx.world.atlas
    }

    fn now(&self) -> Time {
        self.cx.now
    }

    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        let (rules, reading) = (self.rules(), self.note(Fact::new(thing, Key::Prop(prop))).prop(thing, prop));
        let stands_still =
            |_: &Time| rules.kind(self.truth.kind_of(thing)).prop(prop).is_some_and(|it| is_kept_up(rules, it));
        let since = self.shard.dormant_since(thing).filter(stands_still);
        since.map_or(reading, |since| Reading { value: reading.at(since), since, drift: &Drift::STILL })
    }

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        self.note(Fact::new(owner, Key::Prop(prop))).tie(owner, prop, other)
    }

    fn nursery(&self, holder: ThingId) -> Nursery {
        self.truth.nursery(holder)
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.note(Fact::new(thing, Key::Stock(good))).stock(thing, good)
    }

    /// Where a walk has last landed, since only that is announced.
    fn place(&self, thing: ThingId) -> Place {
        let things = &self.note(Fact::new(thing, Key::Place)).state.things;
        things.folded.get(&thing).map_or_else(|| things.place(thing), |folded| folded.place(thing))
    }

    fn afar(&self, thing: ThingId) -> Option<Afar> {
        self.about(thing).afar(thing)
    }

    fn reserved(&self, _: ThingId, _: Reserve) -> u64 {
        0
    }

    fn kind_of(&self, thing: ThingId) -> KindId {
        self.about(thing).kind_of(thing)
    }

    fn is_actor(&self, thing: ThingId) -> bool {
        self.about(thing).is_actor(thing)
    }

    fn things_of(&self, kinds: &[KindId]) -> Things {
        self.present_in(self.shard.state.id, kinds)
    }

    /// All that could be in the holder. The set's own filter sees to the rest.
    fn fixtures_in(&self, holder: ThingId, kinds: &[KindId]) -> Option<Things> {
        if is_land(self.cx.world, holder) || !self.is_in(holder, self.shard.state.id) {
            self.has_strayed.set(true);
        }
        Some(self.things_of(kinds))
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.note(Fact::new(knower, Key::Place)).rumours(knower)
    }

    fn sees(&self, _: ThingId, _: ThingId) -> bool {
        false
    }
}
