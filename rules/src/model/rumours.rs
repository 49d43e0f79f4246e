//! Notable events, and what actors know of them.
//!
//! A *tale* is one such event as it happened, and is stored once. A *rumour* is one actor's knowledge of a tale: from
//! whom, and since when. Opinions are not stored at all. They follow from the rumours, and fade with them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::expr::Slot;
use crate::{
    Bindings, Condition, Duration, Effect, Expr, Facts, KindId, Location, NotableId, Place, Rulebook, Tagged, TextId,
    ThingId, Time,
};

/// What every notable event has as its first part: whose interaction it came from.
pub const DOER: &str = "doer";
/// In a notable event's rules: who told the actor, or `none`. Its parts come after this.
pub const SOURCE: Slot = Slot::FOCUS;

/// The world's `memory` table.
#[derive(Clone, Debug)]
pub struct Retention {
    /// How long routine doings are remembered. `None` in a world where they are not.
    pub span: Option<Duration>,
    /// How many tales one actor knows at most.
    pub tales: usize,
    /// What is left of a tale's weight in an opinion, each time that it is passed on.
    pub hearsay: f64,
}

impl Default for Retention {
    fn default() -> Self {
        Self { span: None, tales: 32, hearsay: 0.8 }
    }
}

/// One of those whom a notable event is about.
#[derive(Clone, Debug)]
pub struct TalePart {
    pub name: String,
    /// The name of the emitted value.
    pub text: TextId,
    /// `None` for any.
    pub kind: Option<KindId>,
    /// What knowing of the event adds to an opinion of it, at first.
    pub opinion: f64,
}

/// An `emit` that is witnessed, remembered and told.
#[derive(Clone, Debug, Default)]
pub struct Notable {
    pub name: String,
    pub text: TextId,
    /// The doer first.
    pub parts: Vec<TalePart>,
    /// A sentence in which `{part}` stands for a name.
    pub says: Option<String>,
    /// Who among those present notices it.
    pub when: Option<Condition>,
    /// For how long it is remembered, and for how long it is worth telling.
    pub lasts: Duration,
    pub fresh: Duration,
    /// What it does to each who learns of it, under which condition.
    pub reactions: Vec<(Option<Condition>, Vec<Effect>)>,
    pub host: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tale {
    pub notable: NotableId,
    pub time: Time,
    pub at: Location,
    /// In step with the notable's parts: each thing or `NONE`, and where the event left it.
    pub parts: SmallVec<[(ThingId, Place); 3]>,
}

impl Tale {
    pub fn names(&self, thing: ThingId) -> bool {
        self.parts.iter().any(|&(part, _)| part == thing)
    }

    /// The parts of which it says where they were.
    pub fn placed(&self) -> impl Iterator<Item = (ThingId, Place)> {
        self.parts.iter().copied().filter(|&(thing, place)| !thing.is_none() && place != Place::Unknown)
    }

    pub fn forgotten_at(&self, rules: &Rulebook) -> Time {
        self.time + rules.notable(self.notable).lasts
    }

    /// What it adds to an opinion of somebody, before it has faded.
    pub fn weight_on(&self, rules: &Rulebook, thing: ThingId) -> f64 {
        let parts = self.parts.iter().zip(&rules.notable(self.notable).parts);
        parts.filter(|((part, _), _)| *part == thing).map(|(_, part)| part.opinion).sum()
    }

    /// For the notable's own rules.
    pub fn bindings(&self, knower: ThingId, source: ThingId) -> Bindings {
        let parts = (SOURCE.0 + 1..).map(Slot).zip(&self.parts);
        parts.fold(Bindings::new(knower, source), |with, (slot, &(part, _))| with.and(slot, part))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rumour {
    pub tale: Arc<Tale>,
    /// Who told it. `NONE` for a witness.
    pub source: ThingId,
    pub heard: Time,
    hops_and_area: Tagged,
}

impl Rumour {
    pub fn new(tale: Arc<Tale>, source: ThingId, (heard, area): (Time, ThingId), hops: u8) -> Self {
        Self { tale, source, heard, hops_and_area: Tagged::new(hops.into(), area) }
    }

    /// Where it was heard.
    pub fn area(&self) -> ThingId {
        self.hops_and_area.thing()
    }

    /// How often it had been passed on by then.
    pub fn hops(&self) -> u8 {
        self.hops_and_area.tag() as u8
    }
}

/// What a rule can ask of somebody's memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub ask: Ask,
    /// Whose memory, and if anybody, whom it is about.
    pub things: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ask {
    Knows(NotableId),
    /// One part of the latest such event.
    Recalls(NotableId, usize),
    Opinion,
}

/// A value, its change per millisecond, and the next time at which it may do anything else.
#[derive(Clone, Copy, Debug)]
pub struct Answer {
    pub value: f64,
    pub slope: f64,
    pub until: Time,
}

impl Question {
    pub fn answer(&self, facts: &impl Facts, with: &Bindings) -> Answer {
        let things: SmallVec<[ThingId; 2]> = self.things.iter().map(|thing| thing.thing(facts, with)).collect();
        let (rules, now, about) = (facts.rules(), facts.now(), things.get(1).copied());
        let all = if things.iter().any(|thing| thing.is_none()) { &[] } else { facts.rumours(things[0]) };
        let known = all.iter().filter(|rumour| rumour.tale.forgotten_at(rules) > now);
        let known = known.filter(|rumour| about.is_none_or(|thing| rumour.tale.names(thing)));
        let of_sort = |sort| known.clone().map(|rumour| &*rumour.tale).filter(move |tale| tale.notable == sort);
        let until = known.clone().map(|rumour| rumour.tale.forgotten_at(rules)).min().unwrap_or(Time::NEVER);
        let flat = |value| Answer { value, slope: 0.0, until };
        match self.ask {
            Ask::Knows(sort) => flat(f64::from(of_sort(sort).next().is_some())),
            Ask::Recalls(sort, part) => flat(
                of_sort(sort).max_by_key(|tale| tale.time).map_or(ThingId::NONE, |tale| tale.parts[part].0).to_value(),
            ),
            Ask::Opinion => Answer { until, ..opinion(rules, all, about.unwrap_or(ThingId::NONE), now) },
        }
    }
}

/// Each tale's weight falls evenly to nothing over the time for which it is remembered.
pub fn opinion(rules: &Rulebook, rumours: &[Rumour], of: ThingId, now: Time) -> Answer {
    let mut sum = Answer { value: 0.0, slope: 0.0, until: Time::NEVER };
    for rumour @ Rumour { tale, .. } in rumours.iter().filter(|rumour| rumour.tale.forgotten_at(rules) > now) {
        let weight = (0..rumour.hops()).fold(tale.weight_on(rules, of), |weight, _| weight * rules.retention.hearsay);
        let slope = -weight / rules.notable(tale.notable).lasts.0 as f64;
        sum.value -= slope * (tale.forgotten_at(rules) - now).0 as f64;
        sum.slope += slope;
    }
    sum
}
