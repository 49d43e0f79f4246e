//! What an actor last saw. A note is dated, and it is not kept true.
//!
//! Memory is a thin layer: somebody who `knows = "home"` needs no note of what is still as the world began.

use loci_rules::state::Changed;
use loci_rules::{
    Duration, Fact, Geography, GoalId, GoodId, InteractionId, Key, KindId, Lasting, Location, Place, PropSpec, Reading,
    State, ThingId, Time,
};
use thin_vec::ThinVec;

use super::notes::{Note, Notes};
use super::view::View;

/// A place that was searched this long ago is worth searching again.
const SEARCH_AGAIN_AFTER: Duration = Duration::DAY;

/// Drift reckoned from a note differs from the truth by rounding, which is no news.
const ROUNDING: f64 = 1e-9;

/// What an actor has just found out: the nine kinds of news of Devigne, Mathieu and Routier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Learned {
    NewGoal(GoalId),
    NewPlace(ThingId),
    /// A gate, seen for the first time.
    NewPathCondition(ThingId),
    NewThing(ThingId),
    NewInteraction(InteractionId),
    Changed(Fact),
    /// It was thought to be in one place, and is in another.
    Moved(ThingId),
    /// It is not where it was thought to be.
    Lost(ThingId),
    /// Its place was not known, and now is.
    Found(ThingId),
}

impl Learned {
    /// What it means that a belief is no longer `old`, which is `None` if the actor had none.
    #[inline(never)]
    fn about(view: &View, fact: Fact, old: Option<u64>, new: u64) -> Self {
        let (atlas, thing) = (&view.world.atlas, fact.thing());
        match (fact.key(), old.map(Place::from_bits), Place::from_bits(new)) {
            (Key::Prop(_) | Key::Stock(_), ..) => Self::Changed(fact),
            (_, _, Place::Unknown | Place::Gone) => Self::Lost(thing),
            (_, None, _) if atlas.is_area(thing) => Self::NewPlace(thing),
            (_, None, _) if atlas.native(thing).is_gate => Self::NewPathCondition(thing),
            (_, None, _) => Self::NewThing(thing),
            (_, Some(Place::Unknown | Place::Gone), _) => Self::Found(thing),
            _ => Self::Moved(thing),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Memory {
    pub notes: Notes,
    /// The lookouts that the actor has stood on, and when. Sorted.
    pub searched: ThinVec<(Location, Time)>,
    /// What things had become in the settlements that the actor has left. Sorted.
    pub kinds: ThinVec<(ThingId, KindId)>,
}

impl Memory {
    /// Where a stranger is, an actor may know from a tale alone. It keeps no note of that, and so forgets it with the tale.
    #[inline]
    pub fn recall(&self, view: &View, fact: Fact) -> Option<Note> {
        self.notes.get(fact).or_else(|| view.hearsay(fact))
    }

    pub fn write(&mut self, fact: Fact, bits: u64, seen: Time) {
        self.notes.set(Note { fact, bits, seen });
    }

    pub fn forget(&mut self, fact: Fact) {
        self.notes.remove(fact);
    }

    /// Where a thing that is out of sight is taken to be.
    #[inline]
    pub fn place(&self, view: &View, thing: ThingId) -> Place {
        self.recall(view, Fact::new(thing, Key::Place))
            .map_or_else(|| assumed_place(view, thing), |note| Place::from_bits(note.bits))
    }

    #[inline]
    pub fn prop<'a>(&self, view: &View, thing: ThingId, prop: &'a PropSpec) -> Reading<'a> {
        reading(view, thing, prop, self.recall(view, Fact::new(thing, Key::Prop(prop.id))))
    }

    #[inline]
    pub fn stock(&self, view: &View, thing: ThingId, good: GoodId) -> u64 {
        self.recall(view, Fact::new(thing, Key::Stock(good)))
            .map_or_else(|| assumed_stock(view, thing, good), |note| note.bits)
    }

    /// Notes what shows of a thing, among the sides that `changes` has a bit for, and lists what was not as believed.
    pub fn observe(
        &mut self,
        view: &View,
        thing: ThingId,
        state: &State,
        changes: u32,
        news: &mut Vec<(Fact, Learned)>,
    ) {
        for_what_shows(view, state, changes, |key, prop| {
            let fact = Fact::new(thing, key);
            if let Some(learned) = self.learn_side(view, (fact, prop), state) {
                news.push((fact, learned));
            }
        });
    }

    /// Whether [`Memory::observe`] would list anything that is not common knowledge.
    pub fn is_behind_on(&self, view: &View, thing: ThingId, state: &State, changes: u32) -> bool {
        let mut is_behind = false;
        for_what_shows(view, state, changes, |key, prop| {
            if !is_behind && prop.is_none_or(|prop| !prop.common) {
                let fact = Fact::new(thing, key);
                is_behind = compare(view, (fact, prop), state, self.recall(view, fact)).1;
            }
        });
        is_behind
    }

    /// Notes one fact from the truth, and says how that is news, if it is.
    #[inline]
    pub fn learn(&mut self, view: &View, fact: Fact, state: &State) -> Option<Learned> {
        let kind = view.world.rules.kind(state.kind);
        let prop = if let Key::Prop(prop) = fact.key() { Some(kind.prop(prop)?) } else { None };
        self.learn_side(view, (fact, prop), state)
    }

    #[inline(always)]
    fn learn_side(&mut self, view: &View, side @ (fact, _): Side, state: &State) -> Option<Learned> {
        let mut learned = None;
        self.notes.revise(fact, view.now, |old| {
            let old = old.or_else(|| view.hearsay(fact));
            let (bits, surprise) = compare(view, side, state, old);
            learned = surprise.then(|| Learned::about(view, fact, believed_place(view, fact.thing(), old), bits));
            let is_dated = || fact.key() == Key::Place && view.world.rules.kind(state.kind).moves;
            (old.is_some() || surprise || is_dated()).then_some(bits)
        });
        learned
    }

    /// Notes what a thought has turned up. It is news only if it is about a place.
    pub fn take_note(&mut self, view: &View, fact: Fact, bits: u64) -> Option<Learned> {
        let old = believed_place(view, fact.thing(), self.recall(view, fact));
        if !view.has_vanished(fact.thing()) {
            self.write(fact, bits, view.now);
        }
        (fact.key() == Key::Place && old != Some(bits)).then(|| Learned::about(view, fact, old, bits))
    }

    /// What a thing is, all can tell, but only within its settlement. So one who leaves must remember it.
    pub fn note_kinds(&mut self, view: &View) {
        let is_here = |thing| view.around.present(thing).is_some();
        self.kinds.retain(|&(thing, _)| !is_here(thing));
        let lasts = |&&(thing, _): &&(ThingId, KindId)| is_here(thing) && !view.world.atlas.is_spawned(thing);
        self.kinds.extend(view.became.iter().filter(lasts).copied().filter(|&(thing, _)| thing != view.actor));
        self.kinds.sort_unstable();
    }

    /// Of a thing that is not here.
    pub fn kind(&self, view: &View, thing: ThingId) -> Option<KindId> {
        let found = self.kinds.binary_search_by_key(&thing, |&(thing, _)| thing).ok()?;
        view.around.present(thing).is_none().then(|| self.kinds[found].1)
    }

    pub fn has_searched(&self, lookout: Location, now: Time) -> bool {
        let found = self.searched.binary_search_by_key(&lookout, |(at, _)| *at);
        found.is_ok_and(|found| now - self.searched[found].1 < SEARCH_AGAIN_AFTER)
    }

    pub fn mark_searched(&mut self, lookout: Location, now: Time) {
        match self.searched.binary_search_by_key(&lookout, |(at, _)| *at) {
            Ok(found) => self.searched[found].1 = now,
            Err(gap) => self.searched.with_room().insert(gap, (lookout, now)),
        }
    }
}

/// Goes over the sides of a thing that the actor notes in passing, among those that `changes` has a bit for.
#[inline(always)]
fn for_what_shows(view: &View, state: &State, changes: u32, mut visit: impl FnMut(Key, Option<&PropSpec>)) {
    let (interest, props) = (&view.interests[state.kind.index()], &view.world.rules.kind(state.kind).props);
    for prop in interest.props.iter().map(|&position| &props[usize::from(position)]) {
        if changes & Changed::prop(prop) != 0 {
            visit(Key::Prop(prop.id), Some(prop));
        }
    }
    if changes & Changed::GOODS != 0 {
        state
            .stocks()
            .filter(|&(good, _)| interest.takes_in_stock(good))
            .for_each(|(good, _)| visit(Key::Stock(good), None));
    }
    if changes & Changed::PLACE != 0 {
        visit(Key::Place, None);
    }
}

/// A fact, with its prop if it is of one.
type Side<'a> = (Fact, Option<&'a PropSpec>);

/// A fact's true value, and whether that differs from what is believed.
#[inline(always)]
fn compare(view: &View, (fact, prop): Side, state: &State, note: Option<Note>) -> (u64, bool) {
    let thing = fact.thing();
    match (prop, fact.key()) {
        (Some(prop), _) => {
            let (value, believed) = (state.read(prop).at(view.now), reading(view, thing, prop, note).at(view.now));
            let slack = || if prop.drift.moves() { ROUNDING * (1.0 + value.abs()) } else { 0.0 };
            let differs = || (value - believed).abs() > slack() || value.is_nan() != believed.is_nan();
            (value.to_bits(), value != believed && differs())
        }
        (None, Key::Stock(good)) => {
            let stock = state.stock(good);
            (stock, note.map_or_else(|| assumed_stock(view, thing, good), |it| it.bits) != stock)
        }
        (None, _) => {
            let bits = view.place_of(thing, state).to_bits();
            (bits, believed_place(view, thing, note) != Some(bits))
        }
    }
}

/// Areas and gates are part of the ground, which everybody can find their way on.
#[inline]
fn assumed_place(view: &View, thing: ThingId) -> Place {
    let atlas = &view.world.atlas;
    if view.has_vanished(thing) {
        Place::Gone
    } else if view.kind.knows_home || atlas.is_area(thing) || atlas.native(thing).is_gate {
        atlas.first_place(thing)
    } else {
        Place::Unknown
    }
}

#[inline(never)]
fn assumed_value(view: &View, thing: ThingId, prop: &PropSpec) -> f64 {
    match prop.role.is_none() && (prop.hidden || !view.kind.knows_home) {
        true => prop.start.typical(),
        false => view.world.atlas.first_value(thing, prop, view.seed),
    }
}

#[inline(never)]
fn assumed_stock(view: &View, thing: ThingId, good: GoodId) -> u64 {
    if view.kind.knows_home { view.world.atlas.first_stock(thing, good) } else { 0 }
}

#[inline]
fn reading<'a>(view: &View, thing: ThingId, prop: &'a PropSpec, note: Option<Note>) -> Reading<'a> {
    let (value, since) = match note {
        Some(note) => (f64::from_bits(note.bits), note.seen),
        None => (assumed_value(view, thing, prop), Time(0)),
    };
    Reading { value, since, drift: &prop.drift }
}

/// `None` for a thing that the actor has never known of.
#[inline]
fn believed_place(view: &View, thing: ThingId, note: Option<Note>) -> Option<u64> {
    note.map(|note| note.bits)
        .or_else(|| view.is_familiar(thing).then(|| view.world.atlas.first_place(thing).to_bits()))
}
