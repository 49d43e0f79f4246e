//! Goals and profiles, which a kind has and a thing may add to. Actors that have the same share a persona.

use std::collections::HashMap;

use loci_rules::{GoalId, Kind, Persona, PersonaId, Rulebook};

use crate::parse::{Fields, Node, Report};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PersonaDraft {
    /// Sorted.
    pub goals: Vec<GoalId>,
    /// Each actor has one profile out of each list.
    pub profiles: Vec<Vec<usize>>,
}

impl PersonaDraft {
    /// Adds a table's `goals` and `profiles` to those that it inherits.
    pub fn add(&mut self, fields: Fields, rules: &Rulebook, report: &Report) {
        self.goals.extend(report.rules(fields.list("goals"), "goal", &rules.goals).map(GoalId::at));
        self.goals.sort_unstable();
        self.goals.dedup();
        let choices = |names: &Node| report.rules(names.items(), "profile", &rules.profiles).collect::<Vec<_>>();
        self.profiles.extend(fields.list("profiles").iter().map(choices).filter(|choices| !choices.is_empty()));
    }
}

/// Numbered as they are met.
#[derive(Debug, Default)]
pub struct Personas {
    all: Vec<Persona>,
    ids: HashMap<PersonaDraft, PersonaId>,
}

impl Personas {
    /// `None` if a thing of this kind, with these goals and profiles, is no actor.
    pub fn id_for(&mut self, kind: &Kind, persona: PersonaDraft) -> Option<PersonaId> {
        if !kind.player && persona.goals.is_empty() {
            return None;
        }
        Some(*self.ids.entry(persona).or_insert_with_key(|persona| {
            let PersonaDraft { goals, profiles } = persona.clone();
            self.all.push(Persona { goals, profiles, matters_of_taste: Vec::new(), goals_of_taste: Vec::new() });
            PersonaId::at(self.all.len() - 1)
        }))
    }

    pub fn into_list(self) -> Vec<Persona> {
        self.all
    }
}
