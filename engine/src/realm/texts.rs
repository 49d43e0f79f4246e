//! The texts that the game has brought in. None is ever dropped, since values and events hold only their numbers.

use std::collections::HashMap;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct HostTexts {
    /// In the order in which they came.
    list: Vec<Arc<str>>,
    positions: HashMap<Arc<str>, usize>,
}

impl HostTexts {
    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn get(&self, position: usize) -> Option<&Arc<str>> {
        self.list.get(position)
    }

    pub fn position(&self, text: &str) -> Option<usize> {
        self.positions.get(text).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|text| &**text)
    }

    pub fn push(&mut self, text: &str) {
        let text: Arc<str> = Arc::from(text);
        self.positions.entry(text.clone()).or_insert(self.list.len());
        self.list.push(text);
    }
}
