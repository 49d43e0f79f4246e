//! A bake: what one design of settlement makes, uses and trades in a day, for when it is dormant.

mod crews;
mod premises;

use std::ops::RangeInclusive;

use loci_rules::{Dice, Duration, GoodId, PropId, SettlementId, TextId, ThingId, Time, ValueType};

use crate::maps::layout::Local;
pub use crews::{Crew, SLACK};
pub use premises::{Circumstances, Premises, counterpart, name_as_in, neighbour_like, outside};

/// How many days a bake covers. They take in a settlement's settling down.
pub const DAYS: usize = 28;

/// One figure for each day from the world's start.
pub type Daily = [f64; DAYS];

/// Which of a bake's days stands for one of the world's. The last two weeks repeat for ever.
pub fn baked_day(day: usize) -> usize {
    if day < DAYS { day } else { DAYS / 2 + day % (DAYS / 2) }
}

/// An interaction that makes or uses goods or emits events, with what one run of it comes to on average.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub name: String,
    /// Of its name.
    pub dice: Dice,
    pub runs: Daily,
    pub uses: Vec<(GoodId, f64)>,
    pub makes: Vec<(GoodId, f64)>,
    pub emits: Vec<(TextId, f64)>,
    /// The share of the runs that each of the bake's crews does.
    pub workers: Vec<(usize, f64)>,
    /// It was seen to fall in step with the number of its workers.
    pub is_linear: bool,
    /// The share by which it is faster, for each unit by which one of the bake's traits lies above the usual.
    pub heeds: Vec<(usize, f64)>,
}

/// A number that the seed draws for each of some things, and that bears on a flow.
#[derive(Clone, Debug, PartialEq)]
pub struct Trait {
    pub prop: PropId,
    pub bearers: Vec<Local>,
    /// Its mean where the bake was measured.
    pub usual: f64,
}

/// An event as it was emitted, told as if in the bake's exemplar.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub what: TextId,
    pub actor: ThingId,
    pub values: Vec<(TextId, ValueType, f64)>,
}

impl Example {
    pub fn things(&self) -> impl Iterator<Item = ThingId> {
        let named = self.values.iter().filter(|(_, sort, _)| *sort == ValueType::Thing);
        named.map(|&(.., value)| ThingId::from_value(value)).chain([self.actor]).filter_map(ThingId::some)
    }

    pub fn with_things(&self, instead: impl Fn(ThingId) -> ThingId) -> Self {
        let value = |&(name, sort, value): &(TextId, ValueType, f64)| match sort {
            ValueType::Thing => (name, sort, instead(ThingId::from_value(value)).to_value()),
            _ => (name, sort, value),
        };
        Self { what: self.what, actor: instead(self.actor), values: self.values.iter().map(value).collect() }
    }
}

/// What happens just once in a settlement's life, and in the same way on every seed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Episode {
    /// The day on which it is usually over, from 0.
    pub day: usize,
    pub events: Vec<Example>,
    /// The props that it changes for good. None is a ref.
    pub sets: Vec<(Local, PropId, f64)>,
    /// A plot or another settlement waits on it, so it has to be lived through.
    pub is_awaited: bool,
}

/// What a settlement does under one set of circumstances.
#[derive(Clone, Debug, Default)]
pub struct Regime {
    pub circumstances: Circumstances,
    /// What goes on that no flow can stand for.
    pub awake: Option<String>,
    pub recipes: Vec<Recipe>,
    /// For each good: those who make it ease off when there is this much at the day's end.
    pub levels: Vec<Option<Daily>>,
    pub exports: Vec<Export>,
}

/// Where one good is kept.
#[derive(Clone, Debug, Default)]
pub struct Store {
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
    /// One for each good.
    pub stores: Vec<Store>,
    pub crews: Vec<Crew>,
    pub traits: Vec<Trait>,
    /// The first is that of the world's start.
    pub regimes: Vec<Regime>,
    /// What the events of flows are drawn from.
    pub examples: Vec<Example>,
    pub episode: Option<Episode>,
    /// For so many of the world's first days it changes in ways that no flow can stand for.
    pub unsettled_days: usize,
    /// The props that its residents move one way only, and never read. They stand still while it is dormant.
    pub counters: Vec<PropId>,
}

impl Bake {
    pub fn exports(&self) -> impl Iterator<Item = &Export> {
        self.regimes.iter().flat_map(|regime| &regime.exports)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Dormancy {
    /// How long a settlement that was woken stays so at least.
    pub after: Duration,
    pub premises: Premises,
    /// Those that the bakes were measured on, if their file says.
    pub seeds: Option<RangeInclusive<u64>>,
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

    /// The day at whose end an episode is drawn, unless it has been lived through.
    pub fn day_of(self, episode: &Episode) -> Time {
        self.since.max(Time(episode.day as i64 * Duration::DAY.0))
    }

    pub fn last_instant(self) -> Time {
        self.today + Duration(Duration::DAY.0 - 1)
    }
}
