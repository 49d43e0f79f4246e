//! The beliefs that a graph rests on, each with the value that it had.
//!
//! What an actor perceives changes with no word to its mind, so a change is found by comparing, and none can be missed.

use std::collections::BTreeMap;

use loci_rules::{Fact, Facts, Key, Place, Reserve, ThingId};

use super::renumber;
use crate::beliefs::Beliefs;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Read {
    Fact(Fact),
    Claim(ThingId, Reserve),
    /// Where the actor stands.
    Here,
    /// Which things there are to choose from.
    Acquaintance,
}

impl Read {
    fn value(self, beliefs: &Beliefs) -> (u64, bool) {
        let view = beliefs.view;
        let fact = match self {
            Self::Fact(fact) => fact,
            Self::Claim(thing, what) => return (view.around.reserved(thing, what), false),
            Self::Here => return (Place::At(view.here).to_bits() ^ view.body.place.to_bits().rotate_left(17), false),
            Self::Acquaintance => return (beliefs.acquaintance(), false),
        };
        let thing = fact.thing();
        let bits = match fact.key() {
            Key::Place => beliefs.place(thing).to_bits(),
            Key::Prop(prop) => beliefs.prop(thing, prop).value.to_bits(),
            Key::Stock(good) => beliefs.stock(thing, good).unwrap_or(u64::MAX),
        };
        // A person is noted when seen and thought of, and a stranger is a candidate only once seen.
        let is_seen = || view.around.perceived(thing).is_some();
        let shows = if view.is_actor(thing) {
            is_seen()
        } else {
            !view.is_familiar(thing) && (beliefs.memory.recall(fact).is_some() || is_seen())
        };
        (bits, shows)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Readings {
    list: Vec<(Read, (u64, bool))>,
    positions: BTreeMap<Read, u32>,
}

impl Readings {
    /// Reads everything again. Returns the positions of what has changed, sorted.
    pub fn refresh(&mut self, beliefs: &Beliefs) -> Vec<u32> {
        beliefs.trace.borrow_mut().clear();
        let changed = (0..).zip(&mut self.list).filter_map(|(position, (read, value))| {
            let now = read.value(beliefs);
            (std::mem::replace(value, now) != now).then_some(position)
        });
        changed.collect()
    }

    /// Enters all that the trace holds. Returns the positions, and whether time alone could change what came of them.
    pub fn record(&mut self, beliefs: &Beliefs) -> (Vec<u32>, bool) {
        let rules = beliefs.rules();
        let drifts = |fact: &Fact| matches!(fact.key(), Key::Prop(prop) if rules.kind(beliefs.kind_of(fact.thing())).prop(prop).is_some_and(|spec| spec.drift.moves()));
        let trace = beliefs.trace.borrow();
        let volatile = trace.timed || !trace.noticed.is_empty() || trace.reads.iter().any(drifts);
        let mut reads: Vec<Read> = trace.reads.iter().copied().map(Read::Fact).collect();
        reads.extend(trace.claims.iter().map(|&(thing, what)| Read::Claim(thing, what)));
        reads.extend(
            [(trace.located, Read::Here), (trace.enumerated, Read::Acquaintance)]
                .into_iter()
                .filter_map(|(read, what)| read.then_some(what)),
        );
        drop(trace);
        reads.sort_unstable();
        reads.dedup();
        let position = |read: Read| {
            *self.positions.entry(read).or_insert_with(|| {
                self.list.push((read, read.value(beliefs)));
                self.list.len() as u32 - 1
            })
        };
        (reads.into_iter().map(position).collect(), volatile)
    }

    /// Drops the readings that are not at these positions, and renumbers the positions.
    pub fn keep_only(&mut self, positions: Vec<&mut u32>) {
        let mut used = vec![false; self.list.len()];
        positions.iter().for_each(|position| used[**position as usize] = true);
        let new_positions = renumber(&used);
        positions.into_iter().for_each(|position| *position = new_positions[*position as usize]);
        let mut is_used = used.iter();
        self.list.retain(|_| is_used.next() == Some(&true));
        self.positions
            .retain(|_, position| used[std::mem::replace(position, new_positions[*position as usize]) as usize]);
    }
}
