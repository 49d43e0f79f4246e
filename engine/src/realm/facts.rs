//! The whole world as it really is, which is what the host reads.

use loci_rules::facts::Things as Found;
use loci_rules::rumours::Rumour;
use loci_rules::{
    Facts, Geography, GoodId, KindId, Nursery, Place, PropId, Reading, Reserve, Rulebook, State, ThingId, Tie, Time,
};

use super::Realm;

impl Realm {
    fn counted_state(&self, thing: ThingId) -> Option<&State> {
        let folded = || self.party_of(thing).things.folded.get(&thing);
        self.state(thing).or_else(|| Some(folded()?.state(&self.world, thing, self.seed)))
    }
}

impl Facts for Realm {
    fn rules(&self) -> &Rulebook {
        &self.world.rules
    }

    fn geography(&self) -> &dyn Geography {
        &self.world.atlas
    }

    fn now(&self) -> Time {
        self.now
    }

    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        let folded = || self.party_of(thing).things.prop_if_folded(&self.world, (thing, prop), self.seed);
        self.state(thing)
            .map(|state| state.reading(&self.world.rules, prop))
            .or_else(folded)
            .unwrap_or(Reading::MISSING)
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.counted_state(thing).map(|state| state.stock(good))
    }

    fn place(&self, thing: ThingId) -> Place {
        let things = self.party_of(thing).things;
        things.folded.get(&thing).map_or_else(|| things.place(thing), |folded| folded.place(thing))
    }

    fn reserved(&self, _: ThingId, _: Reserve) -> u64 {
        0
    }

    fn kind_of(&self, thing: ThingId) -> KindId {
        self.party_of(thing).things.kind_of(&self.world, thing)
    }

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        self.party_of(owner).things.ties(owner)?.get(prop, other)
    }

    fn nursery(&self, holder: ThingId) -> Nursery {
        self.shards[self.settlement_of(holder).index()].state.things.nursery(&self.world, self.seed)
    }

    fn is_actor(&self, thing: ThingId) -> bool {
        self.mind(thing).is_some()
    }

    fn things_of(&self, kinds: &[KindId]) -> Found {
        let things = self.all_things().filter(|&thing| self.may_be(thing, |kind| kinds.contains(&kind)));
        things.filter(|&thing| self.counted_state(thing).is_some_and(|state| kinds.contains(&state.kind))).collect()
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.party_of(knower).rumours(knower)
    }

    /// The host has no eyes.
    fn sees(&self, _: ThingId, _: ThingId) -> bool {
        false
    }
}
