//! Things that a list of effects is about to spawn. Its later effects can already name and read them.

use smallvec::SmallVec;

use super::facts::Things;
use super::rumours::Rumour;
use super::ties::Tie;
use crate::{
    Afar, Change, Facts, Geography, GoodId, KindId, Obstacle, Place, PropId, Reading, Reserve, Rulebook, ThingId, Time,
};

/// Where new things get their ids.
#[derive(Clone, Copy, Debug)]
pub struct Nursery {
    /// The others are numbered on from it.
    pub next: ThingId,
    /// How many more there may be.
    pub room: usize,
    /// Without the run's seed, each prop is taken to start at its typical value.
    pub seed: Option<u64>,
}

impl Nursery {
    /// For a plan that has supposed so many already.
    pub fn imagined(supposed: usize) -> Self {
        let room = ThingId::IMAGINED_MAX.saturating_sub(supposed);
        Self { next: ThingId::imagined(supposed.min(ThingId::IMAGINED_MAX - 1)), room, seed: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Birth {
    pub thing: ThingId,
    pub kind: KindId,
    /// It appears in this, or `beside` it.
    pub holder: ThingId,
    pub beside: bool,
    pub tag: u32,
}

/// Some facts, with the things that some changes spawn.
pub(crate) struct WithNewborn<'a> {
    facts: &'a dyn Facts,
    births: SmallVec<[Birth; 2]>,
    /// The births are in order of id, as those of one settlement always are.
    is_sorted: bool,
}

impl<'a> WithNewborn<'a> {
    pub fn of(facts: &'a dyn Facts, changes: &[Change]) -> Self {
        let births: SmallVec<[Birth; 2]> = Change::births(changes).collect();
        let is_sorted = births.is_sorted_by(|earlier, later| earlier.thing < later.thing);
        Self { facts, births, is_sorted }
    }

    fn birth(&self, thing: ThingId) -> Option<&Birth> {
        if self.is_sorted {
            return self.births.binary_search_by_key(&thing, |birth| birth.thing).ok().map(|nth| &self.births[nth]);
        }
        self.births.iter().rev().find(|birth| birth.thing == thing)
    }

    /// The thing that is there already, and that a thing is or will be in.
    fn root(&self, thing: ThingId) -> ThingId {
        std::iter::successors(Some(thing), |&it| Some(self.birth(it)?.holder)).last().unwrap_or(thing)
    }

    /// Takes on one more.
    pub fn expect(&mut self, mut birth: Birth) -> Result<Birth, Obstacle> {
        let Nursery { next, room, .. } = self.nursery(birth.holder);
        let earlier = self.births.iter().rev().find(|earlier| earlier.thing.home() == next.home());
        let local = earlier.map_or(next.local(), |earlier| earlier.thing.local() + 1);
        if local - next.local() >= room {
            return Err(Obstacle::SpawnLimit(birth.kind));
        }
        birth.thing = ThingId::new(next.home(), local);
        self.is_sorted &= self.births.last().is_none_or(|last| last.thing < birth.thing);
        self.births.push(birth);
        Ok(birth)
    }

    /// Gives up all but those of these changes.
    pub fn keep_to(&mut self, changes: &[Change]) {
        self.births.truncate(Change::births(changes).count());
    }

    /// An obstacle is kept and shown, so it must not name a thing that will now never be.
    #[cold]
    pub fn without_their_names(&self, obstacle: Obstacle) -> Obstacle {
        let named = std::cell::Cell::new(None);
        obstacle.describe(self.rules(), &|thing| {
            named.set(self.birth(thing).map(|birth| birth.kind).or(named.get()));
            String::new()
        });
        named.get().map_or(obstacle, Obstacle::Unfit)
    }
}

impl Facts for WithNewborn<'_> {
    fn rules(&self) -> &Rulebook {
        self.facts.rules()
    }

    fn geography(&self) -> &dyn Geography {
        self.facts.geography()
    }

    fn now(&self) -> Time {
        self.facts.now()
    }

    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        let Some(birth) = self.birth(thing) else { return self.facts.prop(thing, prop) };
        let Some(spec) = self.rules().kind(birth.kind).prop(prop) else { return Reading::MISSING };
        let value = match self.nursery(thing).seed {
            Some(seed) => self.geography().first_value(thing, spec, seed),
            None => spec.typical_first_value(),
        };
        Reading { value, since: self.now(), drift: &spec.drift }
    }

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        self.birth(owner).or(self.birth(other)).map_or_else(|| self.facts.tie(owner, prop, other), |_| None)
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.birth(thing).map_or_else(|| self.facts.stock(thing, good), |_| Some(0))
    }

    fn place(&self, thing: ThingId) -> Place {
        match self.birth(thing) {
            None => self.facts.place(thing),
            Some(birth) if birth.beside || self.geography().is_area(birth.holder) => {
                self.location(birth.holder).map_or(Place::Unknown, Place::At)
            }
            Some(birth) => Place::In(birth.holder),
        }
    }

    fn afar(&self, thing: ThingId) -> Option<Afar> {
        self.birth(thing).map_or_else(|| self.facts.afar(thing), |_| None)
    }

    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.birth(thing).map_or_else(|| self.facts.reserved(thing, what), |_| 0)
    }

    fn kind_of(&self, thing: ThingId) -> KindId {
        self.birth(thing).map_or_else(|| self.facts.kind_of(thing), |birth| birth.kind)
    }

    fn is_actor(&self, thing: ThingId) -> bool {
        self.birth(thing).map_or_else(|| self.facts.is_actor(thing), |it| self.rules().kind(it.kind).persona.is_some())
    }

    fn things_of(&self, kinds: &[KindId]) -> Things {
        self.facts.things_of(kinds)
    }

    fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Things> {
        self.facts.fixtures_in(area, kinds)
    }

    fn sees(&self, actor: ThingId, thing: ThingId) -> bool {
        self.birth(actor).or(self.birth(thing)).is_none() && self.facts.sees(actor, thing)
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.birth(knower).map_or_else(|| self.facts.rumours(knower), |_| &[])
    }

    fn nursery(&self, holder: ThingId) -> Nursery {
        self.facts.nursery(self.root(holder))
    }

    fn newborn(&self, tag: u32) -> ThingId {
        self.births.iter().rev().find(|birth| birth.tag == tag).map_or(ThingId::NONE, |birth| birth.thing)
    }
}
