//! A bake: what one design of settlement makes, uses and trades in a day, for when it is dormant.

use loci_rules::{Dice, Duration, GoodId, SettlementId, Time};

use crate::maps::layout::Local;

/// How many days a bake covers. They take in a settlement's settling down.
pub const DAYS: usize = 28;

/// One figure for each day from the world's start.
pub type Daily = [f64; DAYS];

/// Which of a bake's days stands for one of the world's. The last two weeks repeat for ever.
pub fn baked_day(day: usize) -> usize {
    if day < DAYS { day } else { DAYS / 2 + day % (DAYS / 2) }
}

/// An interaction that makes or uses goods, with what one run of it comes to on average.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub name: String,
    /// Of its name.
    pub dice: Dice,
    pub runs: Daily,
    pub uses: Vec<(GoodId, f64)>,
    pub makes: Vec<(GoodId, f64)>,
}

/// Where one good is kept.
#[derive(Clone, Debug, Default)]
pub struct Store {
    /// Those who make it ease off when there is this much at the day's end.
    pub level: Option<Daily>,
    /// Each with what it usually has, the fullest first.
    pub holders: Vec<(Local, f64)>,
}

impl Store {
    /// The holders in the order in which they are turned to. Last of all comes the settlement itself, for what nothing
    /// else has room for.
    #[inline]
    pub fn turns(&self) -> impl Iterator<Item = (Local, f64)> + '_ {
        self.holders.iter().copied().filter(|&(holder, _)| holder != 0).chain([(0, 0.0)])
    }
}

/// Goods that residents carry to a holder at the end of a road, or if negative, fetch from it.
#[derive(Clone, Debug)]
pub struct Export {
    pub good: GoodId,
    pub road: usize,
    pub holder: Local,
    /// Where the road ends for the settlement that was measured.
    pub like: SettlementId,
    pub amounts: Daily,
}

#[derive(Clone, Debug, Default)]
pub struct Bake {
    /// The first of the settlements that it is for.
    pub exemplar: SettlementId,
    pub recipes: Vec<Recipe>,
    /// One for each good.
    pub stores: Vec<Store>,
    pub exports: Vec<Export>,
}

#[derive(Clone, Debug, Default)]
pub struct Dormancy {
    /// How long a settlement that was woken stays so at least.
    pub after: Duration,
    pub bakes: Vec<Bake>,
    /// For each settlement, the position of its bake. Empty in a world without dormancy.
    pub by_settlement: Vec<Option<u32>>,
}

impl Dormancy {
    pub fn bake(&self, settlement: SettlementId) -> Option<&Bake> {
        Some(&self.bakes[(*self.by_settlement.get(settlement.index())?)? as usize])
    }
}

/// How far a dormant settlement has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DormantState {
    pub since: Time,
    /// The start of the day whose flows are yet to come.
    pub today: Time,
}

impl DormantState {
    /// That of a settlement which has never been awake.
    pub fn from_the_start(now: Time) -> Self {
        Self { since: Time(0), today: now.start_of_day() }
    }

    pub fn last_instant(self) -> Time {
        self.today + Duration(Duration::DAY.0 - 1)
    }
}
