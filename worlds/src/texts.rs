//! The table that gives each text in a world its id.

use std::collections::BTreeMap;

use loci_rules::time::WEEKDAYS;

/// The texts of a world, numbered as they are met. The weekdays come first.
#[derive(Debug)]
pub struct TextTable(BTreeMap<String, u32>);

impl TextTable {
    pub fn new() -> Self {
        Self(WEEKDAYS.into_iter().map(String::from).zip(0..).collect())
    }

    pub fn intern(&mut self, text: &str) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(text.into()).or_insert(next)
    }

    pub fn into_list(self) -> Vec<String> {
        let mut texts: Vec<_> = self.0.into_iter().collect();
        texts.sort_unstable_by_key(|(_, id)| *id);
        texts.into_iter().map(|(text, _)| text).collect()
    }
}
