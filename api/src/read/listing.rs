//! A [`State`] that is read one area or thing at a time, and so takes little memory however large the world is.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_engine::query::actors;
use loci_engine::{Engine, Realm};
use loci_rules::{Geography, ThingId};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::names::Names;
use crate::time::since_start;
use crate::{AreaState, Error, PlotState, Query, State, ThingState};

/// Some or all of a simulation's areas and things. Each is copied only when it is reached.
///
/// It serialises just as its [`State`] does.
#[derive(Clone)]
#[must_use]
pub struct Listing<'a> {
    engine: &'a Engine,
    version: u64,
    /// In order of id. `None` is the whole world, with its plots.
    part: Option<Vec<ThingId>>,
    /// It has been narrowed to things alone.
    is_sifted: bool,
}

impl<'a> Listing<'a> {
    pub(crate) fn new(engine: &'a Engine, version: u64, mut part: Option<Vec<ThingId>>) -> Self {
        part.iter_mut().for_each(|part| part.sort_unstable());
        Self { engine, version, part, is_sifted: false }
    }

    /// Leaves the things that a query stands for, and no areas or plots. It costs what the query does.
    pub fn matching(self, query: &Query) -> Result<Self, Error> {
        let mut found = query.things(Names { realm: self.realm(), version: self.version })?;
        found.retain(|thing| self.part.as_ref().is_none_or(|part| part.binary_search(thing).is_ok()));
        Ok(Self { is_sifted: true, ..Self::new(self.engine, self.version, Some(found)) })
    }

    /// Leaves the actors that have a goal or an activity in their [`doing`](ThingState::doing), and nothing else.
    pub fn doing(self, name: &str) -> Self {
        let busy = self.ids().filter(|&thing| actors::doing(self.realm(), thing).iter().any(|it| it == name));
        Self { is_sifted: true, ..Self::new(self.engine, self.version, Some(busy.collect())) }
    }

    /// Since the world's start.
    pub fn time(&self) -> Duration {
        since_start(self.realm().now())
    }

    /// In order of name. Things that have been removed or folded are not listed.
    pub fn things(&self) -> impl Iterator<Item = (String, ThingState)> + use<'a> {
        let realm = self.realm();
        self.by_name(false).filter_map(|(name, id)| Some((name, ThingState::of(realm, id)?)))
    }

    /// In order of name.
    pub fn areas(&self) -> impl Iterator<Item = (String, AreaState)> + use<'a> {
        let realm = self.realm();
        self.by_name(true).filter_map(|(name, id)| Some((name, AreaState::of(realm, id)?)))
    }

    /// By name. The listing of an area or a thing has only the instances whose sites are in it.
    pub fn plots(&self) -> BTreeMap<String, PlotState> {
        match &self.part {
            None => PlotState::all(self.engine),
            Some(_) if self.is_sifted || !self.realm().world().rules.repertoire.has_sites => BTreeMap::new(),
            Some(sites) => PlotState::at(self.engine, sites),
        }
    }

    /// A copy of all of it.
    pub fn to_state(&self) -> State {
        State { time: self.time(), things: self.things().collect(), areas: self.areas().collect(), plots: self.plots() }
    }

    fn realm(&self) -> &'a Realm {
        self.engine.realm()
    }

    fn ids(&self) -> impl Iterator<Item = ThingId> {
        let whole = self.part.is_none().then(|| self.realm().all_things());
        whole.into_iter().flatten().chain(self.part.iter().flatten().copied())
    }

    fn by_name(&self, areas: bool) -> impl Iterator<Item = (String, ThingId)> + use<> {
        let (atlas, mut names) = (&self.realm().world().atlas, String::new());
        let named = self.ids().filter(|&id| atlas.is_area(id) == areas).map(|id| {
            let start = names.len();
            names += &atlas.name(id);
            (start..names.len(), id)
        });
        let mut named: Vec<_> = named.collect();
        named.sort_unstable_by_key(|(name, _)| &names.as_bytes()[name.clone()]);
        named.into_iter().map(move |(name, id)| (names[name].into(), id))
    }
}

impl std::fmt::Debug for Listing<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Listing").field("time", &self.time()).finish_non_exhaustive()
    }
}

/// A table whose entries are made as they are written.
struct Entries<F>(F);

impl<F: Fn() -> I, I: Iterator<Item = (String, V)>, V: Serialize> Serialize for Entries<F> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0())
    }
}

impl Serialize for Listing<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (mut state, plots) = (out.serialize_map(None)?, self.plots());
        state.serialize_entry("time_ms", &(self.time().as_millis() as u64))?;
        state.serialize_entry("things", &Entries(|| self.things()))?;
        state.serialize_entry("areas", &Entries(|| self.areas()))?;
        if !plots.is_empty() {
            state.serialize_entry("plots", &plots)?;
        }
        state.end()
    }
}
