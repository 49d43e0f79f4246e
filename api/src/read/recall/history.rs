//! The story of a place or a person, from all that anybody still remembers.

use std::collections::BTreeMap;
use std::fmt;

use loci_engine::query::recall::rumours_in;
use loci_lod::Atlas;
use loci_rules::rumours::Tale;
use loci_rules::{Geography, SettlementId, ThingId};
use serde::Serialize;

use super::Fact;
use super::sentences::{short_name, tell};
use crate::names::Names;

/// The notable events that are still known. It displays as a line for each.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct History {
    /// The area or thing that it is of. None for the whole world.
    pub of: Option<String>,
    /// Earliest first.
    pub events: Vec<Annal>,
}

/// One event of a [`History`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Annal {
    /// What happened.
    #[serde(flatten)]
    pub fact: Fact,
    /// Its day, by the world's calendar if there is one.
    pub date: String,
    /// How many know of it.
    pub known_by: usize,
    /// All of that as a sentence, with given names.
    pub text: String,
}

/// Whether an event names a thing, or happened in an area.
pub(crate) fn concerns(atlas: &Atlas, tale: &Tale, subject: ThingId) -> bool {
    let is_within = |area| subject == area || atlas.area_encloses(subject, area);
    tale.names(subject) || atlas.is_area(subject) && is_within(atlas.area_at(tale.at))
}

pub(crate) fn with_given_names(names: Names, tale: &Tale) -> String {
    let world = &**names.realm.world();
    tell(world, tale, |thing, _| {
        let short = short_name(world, thing, world.atlas.area_at(tale.at));
        names.realm.given_name(thing).map_or(short.clone(), |given| format!("{given} ({short})"))
    })
}

impl History {
    pub(crate) fn new(names: Names, subject: Option<ThingId>) -> Self {
        let (realm, atlas) = (names.realm, names.atlas());
        let is_asked = |tale: &Tale| subject.is_none_or(|it| concerns(atlas, tale, it));
        let mut known = BTreeMap::new();
        for settlement in (0..atlas.settlements().len()).map(SettlementId::at) {
            for tale in rumours_in(realm, settlement).map(|(_, rumour)| &*rumour.tale).filter(|tale| is_asked(tale)) {
                let parts: Vec<_> = tale.parts.iter().map(|&(thing, _)| thing).collect();
                known.entry((tale.time, tale.at, tale.notable, parts)).or_insert((tale, 0)).1 += 1;
            }
        }
        let events = known.into_values().map(|(tale, known_by)| Annal::new(names, tale, known_by)).collect();
        Self { of: subject.map(|it| atlas.name(it)), events }
    }
}

impl Annal {
    fn new(names: Names, tale: &Tale, known_by: usize) -> Self {
        let world = &**names.realm.world();
        let (fact, date) = (Fact::new(world, tale), world.rules.calendar.spell(world.rules.clock(tale.time)));
        Self { text: format!("On {date}, in {}, {}.", fact.area, with_given_names(names, tale)), fact, date, known_by }
    }
}

impl fmt::Display for History {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.events.is_empty() {
            return writeln!(
                out,
                "Nobody remembers anything notable of {}.",
                self.of.as_deref().unwrap_or("the world")
            );
        }
        self.events.iter().try_for_each(|event| writeln!(out, "{}", event.text))
    }
}
