//! Timing by rule, for an author's profile. Each instant is charged to the innermost rule that is being worked on.

use std::collections::BTreeMap;

use loci_rules::{ActivityId, GoalId, SpecialistId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Account {
    Goal(GoalId),
    Activity(ActivityId),
    Specialist(SpecialistId),
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub nanos: u64,
    /// How often it was worked on.
    pub times: u64,
}

impl Cost {
    pub fn add(&mut self, other: Self) {
        (self.nanos, self.times) = (self.nanos + other.nanos, self.times + other.times);
    }
}

#[derive(Clone, Debug)]
pub struct Stopwatch {
    /// In nanoseconds.
    clock: fn() -> u64,
    since: u64,
    running_for: Account,
    pub totals: BTreeMap<Account, Cost>,
}

impl Stopwatch {
    pub fn start(clock: fn() -> u64) -> Self {
        Self { clock, since: clock(), running_for: Account::Other, totals: BTreeMap::new() }
    }

    /// Returns the account that it was running for.
    #[cold]
    pub fn begin(&mut self, account: Account) -> Account {
        self.totals.entry(account).or_default().times += 1;
        self.switch_to(account)
    }

    #[cold]
    pub fn switch_to(&mut self, account: Account) -> Account {
        let now = (self.clock)();
        let nanos = now.saturating_sub(std::mem::replace(&mut self.since, now));
        self.totals.entry(self.running_for).or_default().nanos += nanos;
        std::mem::replace(&mut self.running_for, account)
    }
}
