//! The names that the game has given to things that it spawned. One is free again once its bearer has been removed.

use std::collections::BTreeMap;

use loci_rules::ThingId;

#[derive(Clone, Debug, Default)]
pub struct GivenNames {
    names: BTreeMap<ThingId, String>,
    bearers: BTreeMap<String, ThingId>,
    /// How many there were when those of the removed were last dropped.
    kept: usize,
}

impl GivenNames {
    pub fn of(&self, thing: ThingId) -> Option<&str> {
        self.names.get(&thing).map(String::as_str)
    }

    pub fn bearer(&self, name: &str) -> Option<ThingId> {
        self.bearers.get(name).copied()
    }

    /// In order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&String, ThingId)> {
        self.bearers.iter().map(|(name, &thing)| (name, thing))
    }

    pub fn give(&mut self, thing: ThingId, name: String, is_left: impl Fn(ThingId) -> bool) {
        if self.names.len() > 2 * self.kept {
            self.names.retain(|&thing, _| is_left(thing));
            self.bearers.retain(|_, thing| self.names.contains_key(thing));
            self.kept = self.names.len();
        }
        self.bearers.insert(name.clone(), thing).into_iter().for_each(|earlier| _ = self.names.remove(&earlier));
        self.names.insert(thing, name);
    }
}
