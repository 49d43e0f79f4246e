//! Finding a thing, in whichever shard or on whichever road it is.

use loci_genii::Mind;
use loci_rules::ties::tie_between;
use loci_rules::{
    Dice, Facts, Geography, KindId, Location, Place, PropId, PropSpec, SettlementId, State, ThingId, Ties, Time,
};

use super::Realm;
use crate::shard::Shard;
use crate::state::{Actor, PartyRef, Traveller, is_kept_up};

impl Realm {
    pub fn settlement_of(&self, thing: ThingId) -> SettlementId {
        self.abroad.get(&thing).copied().unwrap_or(thing.home())
    }

    /// The traveller that is or carries a thing.
    pub(crate) fn traveller_with(&self, thing: ThingId) -> Option<&Traveller> {
        let shard = &self.shards[self.settlement_of(thing).index()];
        let away = shard.state.things.place(thing) == Place::Unknown;
        away.then(|| {
            shard.roads.inbox.values().map(Box::as_ref).find(|traveller| traveller.party.things.entry(thing).is_some())
        })
        .flatten()
    }

    pub(crate) fn party_of(&self, thing: ThingId) -> PartyRef<'_> {
        self.traveller_with(thing).map_or_else(
            || self.shards[self.settlement_of(thing).index()].present(),
            |traveller| traveller.party.by_ref(),
        )
    }

    /// Those of lazy shards are empty.
    pub(crate) fn parties(&self) -> impl Iterator<Item = PartyRef<'_>> {
        self.shards.iter().flat_map(Shard::parties)
    }

    /// Every area and thing that the world began with, and then the spawned ones that are left.
    pub fn all_things(&self) -> impl Iterator<Item = ThingId> {
        self.world.atlas.all().chain(self.spawned_things())
    }

    pub fn spawned_things(&self) -> impl Iterator<Item = ThingId> {
        self.shards.iter().flat_map(|shard| shard.state.things.living_offspring())
    }

    /// What the game has called a thing, or else the name that it has drawn from its kind's. One that the world
    /// declares keeps that through any change of kind, and its removal.
    pub fn given_name(&self, thing: ThingId) -> Option<&str> {
        self.given_names.of(thing).or_else(|| {
            let first = (!self.world.atlas.is_spawned(thing)).then(|| self.world.atlas.native(thing).kind);
            let kinds = first.into_iter().chain(self.state(thing).map(|state| state.kind));
            let names = kinds.map(|kind| &self.world.rules.kind(kind).names).find(|names| !names.is_empty())?;
            let dice = self.world.atlas.dice(thing, self.seed).with(Dice::named("names").0);
            names.get(dice.below(names.len() as u64) as usize).map(String::as_str)
        })
    }

    /// By its full name, or by one that the game has given it.
    pub fn find(&self, name: &str) -> Option<ThingId> {
        self.world.atlas.find(name).or_else(|| self.given_names.bearer(name))
    }

    /// Those that a thing has toward others, and that differ from the prop's own value.
    pub fn ties(&self, owner: ThingId) -> impl Iterator<Item = (PropId, ThingId, f64)> {
        let stored = self.party_of(owner).things.ties(owner).into_iter().flat_map(Ties::iter);
        stored.filter_map(move |(prop, other, _)| {
            let value = tie_between(self, owner, prop, other).at(self.now);
            (value != Facts::prop(self, owner, prop).at(self.now)).then_some((prop, other, value))
        })
    }

    /// Whether an id has ever been given out.
    pub fn has_had(&self, thing: ThingId) -> bool {
        let (home, atlas) = (thing.home(), &self.world.atlas);
        home.index() < self.shards.len() && thing.local() < atlas.design(home).natives.len() + self.shards.spawned(home)
    }

    /// Rules out things whose kind is not wanted, where it would take filling a lazy shard to read them.
    pub fn may_be(&self, thing: ThingId, is_wanted: impl Fn(KindId) -> bool) -> bool {
        !self.shards.is_lazy(thing.home()) || is_wanted(self.world.atlas.kind_of(thing))
    }

    /// Where a thing is, or whatever holds it. An atomic walker is where it last stopped. `None` on a road.
    pub fn location_now(&self, thing: ThingId) -> Option<Location> {
        self.shards[self.settlement_of(thing).index()].state.things.location(thing)
    }

    pub fn contents(&self, holder: ThingId) -> &[ThingId] {
        self.party_of(holder).things.contents(holder)
    }

    /// `None` for a thing that has been removed.
    pub fn state(&self, thing: ThingId) -> Option<&State> {
        self.party_of(thing).things.state(thing)
    }

    pub fn actor(&self, id: ThingId) -> Option<&Actor> {
        self.party_of(id).actors.get(id)
    }

    pub fn mind(&self, actor: ThingId) -> Option<&Mind> {
        self.actor(actor).map(|actor| &actor.mind)
    }

    pub(crate) fn is_asleep(&self, actor: ThingId) -> bool {
        self.actor(actor).is_some_and(|actor| actor.asleep.is_some())
    }

    pub fn is_dormant(&self, settlement: SettlementId) -> bool {
        self.shards.shell(settlement).state.dormant.is_some()
    }

    /// The time up to which a thing's prop has drifted: the present, unless it stands still in a dormant settlement.
    pub fn drifted_until(&self, thing: ThingId, spec: &PropSpec) -> Time {
        let since = self.shards[thing.home().index()].dormant_since(thing);
        since.filter(|_| is_kept_up(&self.world.rules, spec)).unwrap_or(self.now)
    }

    pub fn is_folded(&self, thing: ThingId) -> bool {
        self.shards[thing.home().index()].state.things.folded.contains_key(&thing)
    }
}
