//! Reading the truth for a norm, which must know what to watch.

use std::cell::RefCell;

use loci_genii::beliefs::census;
use loci_rules::facts::Things;
use loci_rules::rumours::Rumour;
use loci_rules::{
    Afar, Bindings, Condition, Fact, Facts, Forecast, Geography, GoodId, Key, KindId, Nursery, Place, PropId, Reading,
    Reserve, Rulebook, State, ThingId, Tie, Time,
};

use crate::truth::Truth;

/// The truth, with a record of what was read and of when time alone could change what came of it.
pub struct Inquiry<'a> {
    pub truth: Truth<'a>,
    /// The truth's actor as it last was, if it has been removed or has become something else.
    was: Option<&'a State>,
    reads: RefCell<Vec<Fact>>,
    pub horizon: Time,
}

impl<'a> Inquiry<'a> {
    pub fn new(truth: Truth<'a>, was: Option<&'a State>) -> Self {
        Self { truth, was, reads: RefCell::default(), horizon: Time::NEVER }
    }

    pub fn holds(&mut self, condition: &Condition, with: &Bindings) -> bool {
        let mut horizon = self.horizon;
        let holds = condition.forecast(self, with, &mut horizon);
        self.horizon = horizon;
        holds
    }

    pub fn read(&self, thing: ThingId, key: Key) {
        self.reads.borrow_mut().push(Fact::new(thing, key));
    }

    pub fn findings(self) -> (Vec<Fact>, Time) {
        (self.reads.into_inner(), self.horizon)
    }
}

impl Facts for Inquiry<'_> {
    fn rules(&self) -> &Rulebook {
        self.truth.rules()
    }

    fn geography(&self) -> &dyn Geography {
        self.truth.geography()
    }

    fn now(&self) -> Time {
        self.truth.now
    }

    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        self.read(thing, Key::Prop(prop));
        match self.was.filter(|_| thing == self.truth.actor) {
            Some(was) => was.reading(self.rules(), prop),
            None => self.truth.prop(thing, prop),
        }
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.read(thing, Key::Stock(good));
        self.truth.stock(thing, good)
    }

    fn place(&self, thing: ThingId) -> Place {
        self.read(thing, Key::Place);
        self.truth.place(thing)
    }

    fn afar(&self, thing: ThingId) -> Option<Afar> {
        self.truth.afar(thing)
    }

    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.truth.reserved(thing, what)
    }

    fn kind_of(&self, thing: ThingId) -> KindId {
        self.truth.kind_of(thing)
    }

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        self.truth.tie(owner, prop, other)
    }

    fn nursery(&self, holder: ThingId) -> Nursery {
        self.truth.nursery(holder)
    }

    fn is_actor(&self, thing: ThingId) -> bool {
        self.truth.is_actor(thing)
    }

    fn things_of(&self, kinds: &[KindId]) -> Things {
        self.reads.borrow_mut().push(census(self.truth.state.things.home()));
        self.truth.things_of(kinds)
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.read(knower, Key::Place);
        self.truth.rumours(knower)
    }

    fn sees(&self, actor: ThingId, thing: ThingId) -> bool {
        [actor, thing].into_iter().for_each(|thing| self.read(thing, Key::Place));
        self.truth.sees(actor, thing)
    }
}
