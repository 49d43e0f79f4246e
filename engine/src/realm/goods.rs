//! The goods of the whole world, by the ledgers and as they are held.

use loci_rules::{Ledger, SettlementId};

use super::Realm;

impl Realm {
    pub fn ledger(&self) -> Ledger {
        let mut ledger = Ledger::new(self.world.rules.goods.len());
        self.shards.iter().for_each(|shard| ledger.absorb(&shard.state.ledger));
        ledger
    }

    /// How much of each good there is, counted from the holders, travellers included.
    pub fn held(&self) -> Vec<u64> {
        let mut held = vec![0; self.world.rules.goods.len()];
        (0..self.shards.len()).for_each(|id| self.count_goods(SettlementId::at(id), &mut held));
        held
    }

    /// Adds what one settlement holds, with what is on its way there.
    pub fn count_goods(&self, settlement: SettlementId, held: &mut [u64]) {
        if !held.is_empty() {
            let slot = &self.shards.slots[settlement.index()];
            slot.shell().count_goods(held);
            slot.lazy().into_iter().for_each(|lazy| lazy.count_goods(held));
        }
    }

    pub(crate) fn ledger_balances(&self) -> bool {
        self.ledger().accounts().iter().map(|account| account.balance()).eq(self.held())
    }
}
