//! What is known in a place, and how it has spread.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_engine::query::recall;
use loci_rules::rumours::Tale;
use loci_rules::{Dice, SettlementId};

use super::Census;
use crate::names::Names;
use crate::time::since_start;
use crate::{Fact, Id};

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
    let parts = tale.parts.iter().fold(Dice(0), |hash, (thing, _)| hash.with(thing.to_value().to_bits()));
    (tale.time.0, tale.notable.index(), parts.0)
}

impl<'a> Rumour<'a> {
    /// All that the actors of a census know of, the latest event first.
    pub fn known_in(census: &Census<'a>) -> Vec<Self> {
        let (names, mut rumours) = (census.names, BTreeMap::new());
        for &part in &census.parts {
            for (_, rumour) in recall::rumours_in(names.realm, part.settlement).filter(|&(it, _)| census.has(part, it))
            {
                rumours
                    .entry(identity(&rumour.tale))
                    .or_insert(Self { names, tale: &rumour.tale, known_by: 0 })
                    .known_by += 1;
            }
        }
        rumours.into_values().rev().collect()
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
