//! What is known in a place, and how it has spread.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_engine::query::recall;
use loci_rules::rumours::Tale;
use loci_rules::{Dice, SettlementId};

use super::{Census, Sighting};
use crate::names::Names;
use crate::read::recall::history::{concerns, with_given_names};
use crate::time::since_start;
use crate::{Fact, Id, Thing};

/// A notable event that somebody still knows of.
#[derive(Clone, Copy, Debug)]
pub struct Rumour<'a> {
    names: Names<'a>,
    tale: &'a Tale,
    /// How many of those in the census know of it.
    pub known_by: usize,
}

/// How one actor came to know of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Knower {
    /// Who.
    pub actor: Id,
    /// The [index](super::Settlement::index) of the settlement that it comes from.
    pub home: usize,
    /// Who told it. `None` for a witness.
    pub source: Option<Id>,
    /// When, since the world's start.
    pub heard: Duration,
    /// In which area.
    pub area: Id,
}

/// Tells tales apart and puts them in order of time.
fn identity(tale: &Tale) -> (i64, usize, u64) {
    // Two events that name nobody differ only in where they happened.
    let place = Dice(0).with(loci_rules::Place::At(tale.at).to_bits());
    let parts = tale.parts.iter().fold(place, |hash, (thing, _)| hash.with(thing.to_value().to_bits()));
    (tale.time.0, tale.notable.index(), parts.0)
}

impl<'a> Rumour<'a> {
    /// All that the actors of a census know of, the latest event first.
    pub fn known_in(census: &Census<'a>) -> Vec<Self> {
        Self::latest(census, usize::MAX, |_| true)
    }

    /// The latest so many of those that are wanted.
    pub fn latest(census: &Census<'a>, limit: usize, is_wanted: impl Fn(&Self) -> bool) -> Vec<Self> {
        let (names, mut rumours, mut too_early) = (census.names, BTreeMap::new(), i64::MIN);
        for &part in &census.parts {
            for (knower, rumour) in recall::rumours_in(names.realm, part.settlement) {
                let found = Self { names, tale: &rumour.tale, known_by: 0 };
                if rumour.tale.time.0 < too_early || !is_wanted(&found) || !census.has(part, knower) {
                    continue;
                }
                rumours.entry(identity(&rumour.tale)).or_insert(found).known_by += 1;
                if rumours.len() > limit {
                    too_early = rumours.pop_first().map_or(too_early, |((time, ..), _)| time);
                }
            }
        }
        rumours.into_values().rev().collect()
    }

    /// The name of its `notable` table.
    pub fn what(&self) -> &'a str {
        &self.names.realm.world().rules.notable(self.tale.notable).name
    }

    /// When it happened, since the world's start.
    pub fn time(&self) -> Duration {
        since_start(self.tale.time)
    }

    /// Where it happened.
    pub fn sighting(&self) -> Sighting {
        Sighting::at(self.names.atlas(), self.tale.at)
    }

    /// Whether those who know of it think the worse of its doer.
    pub fn is_misdeed(&self) -> bool {
        self.names.realm.world().rules.notable(self.tale.notable).parts.first().is_some_and(|doer| doer.opinion < 0.0)
    }

    /// Whether it is part of the [history](crate::Simulation::history_of) of an area or a thing.
    pub fn concerns(&self, subject: &Thing) -> bool {
        concerns(self.names.atlas(), self.tale, subject.id)
    }

    /// Its `says`, with given names.
    pub fn told(&self) -> String {
        with_given_names(self.names, self.tale)
    }

    /// The given name of one of its [`parts`](Fact::parts), which outlasts that thing if it was declared.
    pub fn given_name(&self, part: &str) -> Option<&'a str> {
        let parts = &self.names.realm.world().rules.notable(self.tale.notable).parts;
        let (_, (thing, _)) = parts.iter().zip(&self.tale.parts).find(|(it, _)| it.name == part)?;
        self.names.realm.given_name(thing.some()?)
    }

    /// Tells it from the others, and holds across a save.
    pub fn key(&self) -> String {
        let (time, notable, parts) = identity(self.tale);
        format!("{time}-{notable}-{parts:x}")
    }

    /// The event.
    pub fn fact(&self) -> Fact {
        Fact::new(self.names.realm.world(), self.tale)
    }

    /// All who know of it anywhere in the world, in the order in which they learned of it.
    pub fn spread(&self) -> Vec<Knower> {
        let (names, settlements) = (self.names, self.names.atlas().settlements().len());
        let everywhere = (0..settlements).flat_map(|index| recall::rumours_in(names.realm, SettlementId::at(index)));
        let mut knowers: Vec<_> = everywhere.filter(|(_, rumour)| *rumour.tale == *self.tale).collect();
        knowers.sort_by_key(|&(knower, rumour)| (rumour.heard, rumour.hops(), knower));
        let knowers = knowers.into_iter().map(|(knower, rumour)| Knower {
            actor: names.id(knower),
            home: knower.home().index(),
            source: rumour.source.some().map(|source| names.id(source)),
            heard: since_start(rumour.heard),
            area: names.id(rumour.area()),
        });
        knowers.collect()
    }
}
