//! The world as it will read once some actors' steps have landed, without landing them.
//!
//! A stretch is cut after whatever others can read, so all that has yet to land is an actor's own: its props, its goods
//! and how far it has walked.

use loci_genii::Act;
use loci_rules::facts::Things as Found;
use loci_rules::rumours::Rumour;
use loci_rules::{
    Afar, Attempt, Bindings, Change, Changes, Facts, Geography, GoodId, KindId, Need, Nursery, Place, PropId, Reading,
    Reserve, Rulebook, SettlementId, State, ThingId, Tie, Time,
};

use crate::realm::Realm;

struct Preview<'a, F, B> {
    facts: &'a F,
    /// Asked at each read, since which actors an effect reaches can turn on a ref that has yet to land.
    body: B,
}

/// With the steps of everybody in `settlements` landed.
pub fn preview<'a>(realm: &'a Realm, settlements: &'a [SettlementId]) -> impl Facts + 'a {
    let body = |id| settlements.contains(&realm.settlement_of(id)).then(|| landed(realm, id)).flatten();
    Preview { facts: realm, body }
}

/// `None` for one with nothing to land.
fn landed(realm: &Realm, id: ThingId) -> Option<State> {
    let (shard, rules) = (&realm.shards[realm.settlement_of(id).index()], &realm.world.rules);
    let actor = shard.actors.get(id).filter(|it| it.cursor.op().is_some() && !it.is_driven() && !it.is_suspended())?;
    let truth_at = |time| shard.truth(realm.context().at(time), id);
    let (mut body, mut ends, mut changes) = (shard.state.things.state(id)?.clone(), actor.cursor.since, Changes::new());
    body.place = truth_at(Time(realm.now.0 - 1)).moved_on(id, body.place);
    for op in actor.cursor.rest() {
        ends = ends + op.takes;
        let (Act::Do { interaction, cast }, true) = (&op.act, ends < realm.now) else { break };
        let facts = Preview { facts: &truth_at(ends), body: |thing| (thing == id).then(|| body.clone()) };
        if Attempt::new(rules, &facts, *interaction, Bindings::with_cast(id, cast)).check(&facts, &mut changes).is_err()
        {
            break;
        }
        for Need { good, taken, given, .. } in Need::of(&changes).into_iter().filter(|need| need.holder == id) {
            body.set_stock(good, body.stock(good) + given - taken);
        }
        for &change in &changes {
            if let Change::Set { owner, prop, value } = change
                && let Some(spec) = rules.kind(body.kind).prop(prop).filter(|_| owner == id)
            {
                body.write(spec, value, ends);
            }
        }
    }
    Some(body)
}

impl<F: Facts, B: Fn(ThingId) -> Option<State>> Facts for Preview<'_, F, B> {
    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        (self.body)(thing).map_or_else(|| self.facts.prop(thing, prop), |body| body.reading(self.rules(), prop))
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        (self.body)(thing).map(|body| body.stock(good)).or_else(|| self.facts.stock(thing, good))
    }

    fn place(&self, thing: ThingId) -> Place {
        (self.body)(thing).map_or_else(|| self.facts.place(thing), |body| body.place)
    }

    fn rules(&self) -> &Rulebook {
        self.facts.rules()
    }

    fn geography(&self) -> &dyn Geography {
        self.facts.geography()
    }

    fn now(&self) -> Time {
        self.facts.now()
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

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        self.facts.tie(owner, prop, other)
    }

    fn nursery(&self, holder: ThingId) -> Nursery {
        self.facts.nursery(holder)
    }

    fn is_actor(&self, thing: ThingId) -> bool {
        self.facts.is_actor(thing)
    }

    fn things_of(&self, kinds: &[KindId]) -> Found {
        self.facts.things_of(kinds)
    }

    fn sees(&self, actor: ThingId, thing: ThingId) -> bool {
        self.facts.sees(actor, thing)
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.facts.rumours(knower)
    }
}
