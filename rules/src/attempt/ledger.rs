//! The goods ledger: for every good, what is held equals what there was, plus what was made, less what was used.

use crate::model::effect::FEW_CHANGES;
use crate::state::LEDGER_MAX;
use crate::{Change, GoodId, Obstacle};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Account {
    pub start: u64,
    pub made: u64,
    pub used: u64,
}

impl Account {
    /// What the holders must add up to. It means nothing for one shard's account alone, since goods travel.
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

    /// How much more of a good this settlement may make. Each has an even share of the limit, so none need ask another.
    #[inline]
    pub fn room(&self, good: GoodId, settlements: usize) -> u64 {
        (LEDGER_MAX / settlements.max(1) as u64).saturating_sub(self.accounts[good.index()].made)
    }

    /// Refuses changes that would make more than there is [room](Self::room) for.
    #[inline]
    pub fn check(&self, changes: &[Change], settlements: usize) -> Result<(), Obstacle> {
        let made = changes.iter().filter_map(|change| match *change {
            Change::Goods { amount, good, from, .. } if from.is_none() => Some((good, amount)),
            _ => None,
        });
        if changes.len() > FEW_CHANGES {
            return self.check_many(made, settlements);
        }
        let total = |good| made.clone().filter(|made| made.0 == good).fold(0, |sum, made| made.1.saturating_add(sum));
        let too_much = made.clone().find(|&(good, _)| total(good) > self.room(good, settlements));
        too_much.map_or(Ok(()), |(good, _)| Err(Obstacle::LedgerFull(good)))
    }

    #[cold]
    fn check_many(
        &self,
        mut made: impl Iterator<Item = (GoodId, u64)> + Clone,
        settlements: usize,
    ) -> Result<(), Obstacle> {
        let mut totals = vec![0_u64; self.accounts.len()];
        for (good, amount) in made.clone() {
            totals[good.index()] = totals[good.index()].saturating_add(amount);
        }
        let too_much = made.find(|&(good, _)| totals[good.index()] > self.room(good, settlements));
        too_much.map_or(Ok(()), |(good, _)| Err(Obstacle::LedgerFull(good)))
    }

    #[inline]
    pub fn enter(&mut self, good: GoodId, entry: Account) {
        let account = &mut self.accounts[good.index()];
        account.start = account.start.saturating_add(entry.start);
        account.made = account.made.saturating_add(entry.made);
        account.used = account.used.saturating_add(entry.used);
    }

    pub fn absorb(&mut self, other: &Self) {
        for (good, &account) in other.accounts.iter().enumerate() {
            self.enter(GoodId::at(good), account);
        }
    }
}
