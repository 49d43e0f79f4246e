//! The settlements that have changed since somebody last asked.

use loci_rules::SettlementId;

#[derive(Clone, Debug)]
pub struct Marks {
    list: Vec<SettlementId>,
    is_marked: Vec<bool>,
}

impl Marks {
    pub fn none(settlements: usize) -> Self {
        Self { list: Vec::new(), is_marked: vec![false; settlements] }
    }

    pub fn mark(&mut self, id: SettlementId) {
        if !std::mem::replace(&mut self.is_marked[id.index()], true) {
            self.list.push(id);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = SettlementId> {
        self.list.iter().copied()
    }

    pub fn pop(&mut self) -> Option<SettlementId> {
        self.list.pop().inspect(|id| self.is_marked[id.index()] = false)
    }
}
