//! What an actor last saw. A note is dated, and it is not kept true.
//!
//! Memory is a thin layer: somebody who `knows = "home"` needs no note of what is still as the world began.

use loci_rules::{Duration, Fact, Geography, GoodId, Key, Location, Place, PropSpec, Reading, State, ThingId, Time};

use crate::View;

/// A place that was searched this long ago is worth searching again.
const SEARCH_AGAIN_AFTER: Duration = Duration::DAY;

/// Drift reckoned from a note differs from the truth by rounding, which is no news.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    pub fact: Fact,
    /// A prop's float, an amount or a [`Place`], as it was when `seen`.
    pub bits: u64,
    pub seen: Time,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// Sorted by fact.
    pub notes: Vec<Note>,
    /// The lookouts that the actor has stood on, and when. Sorted.
    pub searched: Vec<(Location, Time)>,
}

impl Memory {
    #[inline]
    pub fn recall(&self, fact: Fact) -> Option<&Note> {
        self.notes.binary_search_by_key(&fact, |note| note.fact).ok().map(|found| &self.notes[found])
    }

    pub fn write(&mut self, fact: Fact, bits: u64, seen: Time) {
        match self.notes.binary_search_by_key(&fact, |note| note.fact) {
            Ok(found) => self.notes[found] = Note { fact, bits, seen },
            Err(gap) => self.notes.insert(gap, Note { fact, bits, seen }),
        }
    }

    pub fn forget(&mut self, fact: Fact) {
        self.notes.retain(|note| note.fact != fact);
    }

    /// Where a thing that is out of sight is taken to be.
    #[inline]
    pub fn place(&self, view: &View, thing: ThingId) -> Place {
        self.recall(Fact::new(thing, Key::Place))
            .map_or_else(|| assumed_place(view, thing), |note| Place::from_bits(note.bits))
    }

    #[inline]
    pub fn prop<'a>(&self, view: &View, thing: ThingId, prop: &'a PropSpec) -> Reading<'a> {
        let (value, since) = match self.recall(Fact::new(thing, Key::Prop(prop.id))) {
            Some(note) => (f64::from_bits(note.bits), note.seen),
            None if prop.hidden || !view.kind.knows_home => (prop.start.typical(), Time(0)),
            None => (view.world.atlas.first_value(thing, prop, view.seed), Time(0)),
        };
        Reading { value, since, drift: &prop.drift }
    }

    #[inline]
    pub fn stock(&self, view: &View, thing: ThingId, good: GoodId) -> u64 {
        match self.recall(Fact::new(thing, Key::Stock(good))) {
            Some(note) => note.bits,
            None if view.kind.knows_home => view.world.atlas.first_stock(thing, good),
            None => 0,
        }
    }

    /// Notes all that shows of a thing, and adds to `news` whatever was not as believed.
    pub fn observe(&mut self, view: &View, thing: ThingId, state: &State, news: &mut Vec<Fact>) {
        let props = view.world.rules.kind(state.kind).props.iter().filter(|prop| !prop.hidden);
        let keys = props.map(|prop| Key::Prop(prop.id)).chain(state.stocks().map(|(good, _)| Key::Stock(good)));
        for fact in keys.chain([Key::Place]).map(|key| Fact::new(thing, key)) {
            if self.learn(view, fact, state) {
                news.push(fact);
            }
        }
    }

    /// Notes one fact from the truth. True if it was not as believed.
    pub fn learn(&mut self, view: &View, fact: Fact, state: &State) -> bool {
        let thing = fact.thing();
        let (bits, surprise) = match fact.key() {
            Key::Place => {
                let first_sight = !view.is_familiar(thing) && self.recall(fact).is_none();
                (state.place.to_bits(), first_sight || self.place(view, thing) != state.place)
            }
            Key::Stock(good) => (state.stock(good), self.stock(view, thing, good) != state.stock(good)),
            Key::Prop(prop) => {
                let Some(prop) = view.world.rules.kind(state.kind).prop(prop) else { return false };
                let (value, believed) = (state.read(prop).at(view.now), self.prop(view, thing, prop).at(view.now));
                let slack = if prop.drift.moves() { ROUNDING * (1.0 + value.abs()) } else { 0.0 };
                (value.to_bits(), (value - believed).abs() > slack)
            }
        };
        match self.notes.binary_search_by_key(&fact, |note| note.fact) {
            Ok(found) => self.notes[found] = Note { fact, bits, seen: view.now },
            Err(gap) if surprise => self.notes.insert(gap, Note { fact, bits, seen: view.now }),
            Err(_) => {}
        }
        surprise
    }

    pub fn has_searched(&self, lookout: Location, now: Time) -> bool {
        let found = self.searched.binary_search_by_key(&lookout, |(at, _)| *at);
        found.is_ok_and(|found| now - self.searched[found].1 < SEARCH_AGAIN_AFTER)
    }

    pub fn mark_searched(&mut self, lookout: Location, now: Time) {
        match self.searched.binary_search_by_key(&lookout, |(at, _)| *at) {
            Ok(found) => self.searched[found].1 = now,
            Err(gap) => self.searched.insert(gap, (lookout, now)),
        }
    }
}

/// Areas and gates are part of the ground, which everybody can find their way on.
#[inline]
fn assumed_place(view: &View, thing: ThingId) -> Place {
    let atlas = &view.world.atlas;
    if view.kind.knows_home || atlas.is_area(thing) || atlas.native(thing).is_gate {
        atlas.first_place(thing)
    } else {
        Place::Unknown
    }
}
