//! The goods ledger: for every good, what is held equals what there was, plus what was made, less what was used.

use crate::GoodId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Account {
    pub start: u64,
    pub made: u64,
    pub used: u64,
}

impl Account {
    /// What the holders must add up to. One shard's account may wrap, since goods travel; the world's cannot.
    pub fn balance(self) -> u64 {
        self.start.wrapping_add(self.made).wrapping_sub(self.used)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ledger {
    accounts: Vec<Account>,
}

impl Ledger {
    pub fn new(goods: usize) -> Self {
        Self { accounts: vec![Account::default(); goods] }
    }

    pub fn accounts(&self) -> &[Account] {
        &self.accounts
    }

    #[inline]
    pub fn enter(&mut self, good: GoodId, entry: Account) {
        let account = &mut self.accounts[good.index()];
        account.start = account.start.wrapping_add(entry.start);
        account.made = account.made.wrapping_add(entry.made);
        account.used = account.used.wrapping_add(entry.used);
    }

    pub fn absorb(&mut self, other: &Self) {
        for (good, &account) in other.accounts.iter().enumerate() {
            self.enter(GoodId::at(good), account);
        }
    }
}
