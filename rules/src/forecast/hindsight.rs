//! The facts as time alone had them a moment ago, for those who could not look at the very instant.

use crate::model::facts::Things;
use crate::model::rumours::Rumour;
use crate::{Afar, Facts, Geography, GoodId, KindId, Place, PropId, Reading, Reserve, Rulebook, ThingId, Tie, Time};

/// The present facts, with drift and the clock set to another time.
pub struct AtTime<'a, F> {
    pub facts: &'a F,
    pub now: Time,
}

impl<F: Facts> Facts for AtTime<'_, F> {
    fn rules(&self) -> &Rulebook {
        self.facts.rules()
    }

    fn geography(&self) -> &dyn Geography {
        self.facts.geography()
    }

    fn now(&self) -> Time {
        self.now
    }

    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        self.facts.prop(thing, prop)
    }

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        self.facts.tie(owner, prop, other)
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.facts.stock(thing, good)
    }

    fn place(&self, thing: ThingId) -> Place {
        self.facts.place(thing)
    }

    fn afar(&self, thing: ThingId) -> Option<Afar> {
        self.facts.afar(thing)
    }

    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.facts.reserved(thing, what)
    }

    fn kind_of(&self, thing: ThingId) -> KindId {
        self.facts.kind_of(thing)
    }

    fn is_actor(&self, thing: ThingId) -> bool {
        self.facts.is_actor(thing)
    }

    fn things_of(&self, kinds: &[KindId]) -> Things {
        self.facts.things_of(kinds)
    }

    fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Things> {
        self.facts.fixtures_in(area, kinds)
    }

    fn sees(&self, actor: ThingId, thing: ThingId) -> bool {
        self.facts.sees(actor, thing)
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.facts.rumours(knower)
    }
}
