//! A crew: the residents of one design of settlement who are of one kind and have the same goals, and so do the same work.

use loci_rules::{KindId, PersonaId, Rulebook, SettlementId, ThingId};

use crate::atlas::Atlas;
use crate::maps::layout::Local;

/// By how much some work may have gained or lost hands, for a flow to be scaled without having been measured so.
pub const SLACK: f64 = 0.125;

#[derive(Clone, Debug)]
pub struct Crew {
    pub kind: KindId,
    pub persona: PersonaId,
    /// As declared, and never empty.
    pub members: Vec<Local>,
    /// Its greatest share in any work that others may depend on. `None` if that has not been measured.
    pub supports: Option<f64>,
}

impl Crew {
    pub fn all_of(rules: &Rulebook, atlas: &Atlas, home: SettlementId) -> Vec<Self> {
        let mut crews: Vec<Self> = Vec::new();
        for local in 0..atlas.design(home).natives.len() {
            let declaration = atlas.declaration(ThingId::new(home, local));
            let (kind, Some(persona)) = (declaration.kind, declaration.persona) else { continue };
            match crews.iter_mut().find(|crew| crew.takes(rules, kind, persona)) {
                Some(crew) => crew.members.push(local as Local),
                None => crews.push(Self { kind, persona, members: vec![local as Local], supports: None }),
            }
        }
        crews
    }

    pub fn takes(&self, rules: &Rulebook, kind: KindId, persona: PersonaId) -> bool {
        self.kind == kind
            && (self.persona == persona || rules.persona(self.persona).goals == rules.persona(persona).goals)
    }

    /// Whether its members have all the goals of an actor of their kind.
    pub fn does_more_than(&self, rules: &Rulebook, kind: KindId, persona: PersonaId) -> bool {
        let own = &rules.persona(self.persona).goals;
        self.kind == kind && rules.persona(persona).goals.iter().all(|goal| own.contains(goal))
    }

    /// Whether the others' work goes on as it did, with this share of its members.
    pub fn can_do_with(&self, strength: f64) -> bool {
        strength == 1.0 || self.supports.is_some_and(|share| share * (strength - 1.0).abs() <= SLACK)
    }
}
