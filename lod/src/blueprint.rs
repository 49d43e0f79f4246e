//! The blueprint: a world's rulebook and atlas together, and the questions that need both.

use loci_rules::{
    Bindings, Condition, Fact, Facts, Geography, KindId, PersonaId, Rulebook, SettlementId, State, ThingId, Time,
};
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::atlas::Atlas;
use crate::atlas::spawned::SpawnedNames;
use crate::bake::Dormancy;
use crate::interests::{Interest, Interests};
use crate::membrane::MembraneSettings;
use crate::origins::Origins;
use crate::publicity::Publicity;
use crate::rename::Rename;
use crate::routes::Passage;

/// A world that has been loaded and checked.
#[derive(Clone, Debug)]
pub struct Blueprint {
    pub name: String,
    pub rules: Rulebook,
    pub atlas: Atlas,
    pub origins: Origins,
    pub membrane: MembraneSettings,
    pub dormancy: Dormancy,
    pub publicity: Publicity,
    pub interests: Interests,
    pub renames: Vec<Rename>,
    /// Of all that a bake rests on.
    pub fingerprint: u64,
    /// The shortest sight of any actor, in tiles. Lookouts are placed for it.
    pub least_sight: u32,
    /// The game's own data, as JSON, by the table that has it: `world`, `goods.coal`.
    pub host: BTreeMap<String, String>,
}

impl Blueprint {
    /// The same world for one run, whose spawned things have these names.
    pub fn with_names(self: &Arc<Self>, names: SpawnedNames) -> Arc<Self> {
        let mut world = self.clone();
        if !names.is_empty() {
            Arc::make_mut(&mut world).atlas.spawned_names = names;
        }
        world
    }

    /// What an actor of a kind notes in passing, by the kind of the thing.
    #[inline]
    pub fn interests_of(&self, actor: KindId) -> &[Interest] {
        self.interests.of(actor, &self.rules, &self.atlas)
    }

    /// A thing as it begins.
    pub fn first_state(&self, id: ThingId, seed: u64) -> State {
        let declaration = self.atlas.declaration(id);
        let kind = self.rules.kind(declaration.kind);
        let mut state = State::holding(declaration.kind, kind.cells, self.atlas.first_place(id), &declaration.goods);
        kind.props.iter().for_each(|prop| state.write(prop, self.atlas.first_value(id, prop, seed), Time(0)));
        state
    }

    /// Whether an actor may take a passage. A gate that has been removed, carried off or turned into something else is
    /// in nobody's way.
    pub fn is_open(&self, facts: &impl Facts, actor: ThingId, settlement: SettlementId, passage: Passage) -> bool {
        self.toll(settlement, passage).is_none_or(|(condition, owner)| {
            condition.holds(facts, &Bindings::new(actor, owner))
                || facts.place(owner) != self.atlas.first_place(owner)
                || facts.kind_of(owner) != self.atlas.kind_of(owner)
        })
    }

    /// Whether a fact has a say in an actor's taking a passage.
    pub fn depends_on(&self, facts: &impl Facts, actor: ThingId, way: (SettlementId, Passage), fact: Fact) -> bool {
        let toll = self.toll(way.0, way.1);
        toll.is_some_and(|(condition, owner)| {
            condition.expr.levers(facts, &Bindings::new(actor, owner)).contains(&fact)
        })
    }

    /// A thing's kind, given those that have become another, sorted.
    #[inline]
    pub fn kind_among(&self, became: &[(ThingId, KindId)], thing: ThingId) -> KindId {
        new_kind(became, thing).unwrap_or_else(|| self.atlas.kind_of(thing))
    }

    #[inline]
    pub fn is_actor_among(&self, became: &[(ThingId, KindId)], thing: ThingId) -> bool {
        new_kind(became, thing)
            .map_or_else(|| self.atlas.is_actor(thing), |kind| self.rules.kind(kind).persona.is_some())
    }

    /// What a thing of this kind wants: what it was declared with, unless it has become another kind.
    pub fn persona_of(&self, thing: ThingId, kind: KindId) -> Option<PersonaId> {
        if kind == self.atlas.kind_of(thing) {
            self.atlas.declaration(thing).persona
        } else {
            self.rules.kind(kind).persona
        }
    }

    /// A passage's condition, if it has one, and the thing that it calls `self`.
    #[inline]
    pub fn toll(&self, settlement: SettlementId, passage: Passage) -> Option<(&Condition, ThingId)> {
        let place = self.atlas.settlement(settlement);
        let toll = match passage {
            Passage::Gate(gate) => {
                let kind = self.rules.kind(place.design.natives[gate as usize].kind);
                return Some((kind.passable.as_ref()?, ThingId::new(settlement, gate as usize)));
            }
            Passage::Link(link) => place.design.routes.links()[link as usize].toll?,
            Passage::Road(road) => place.roads[road as usize].toll?,
        };
        Some((&self.rules.tolls[toll.condition.index()], ThingId::new(settlement, toll.scope as usize)))
    }
}

#[inline]
fn new_kind(became: &[(ThingId, KindId)], thing: ThingId) -> Option<KindId> {
    became.binary_search_by_key(&thing, |&(thing, _)| thing).ok().map(|found| became[found].1)
}
