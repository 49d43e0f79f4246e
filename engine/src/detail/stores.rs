//! A dormant day: the flows of a bake, limited by the stocks that there are, and the goods that go by road.

use loci_lod::Blueprint;
use loci_lod::bake::{Bake, Recipe, Regime, Store, baked_day};
use loci_rules::ledger::Account;
use loci_rules::state::{Changed, STOCK_MAX};
use loci_rules::{Dice, Duration, Fact, GoodId, Key, Reserve, SettlementId, ThingId, Time, number};
use smallvec::{SmallVec, smallvec};

use crate::state::{Context, Roads, ShardState, Shipment};

/// The day is worked in this many parts, so that flows share a good that is short.
const SHIFTS: u64 = 4;
/// How long a chain of flows easing off is followed.
const CHAIN_MAX: usize = 12;

/// One holder's stock of one good.
#[derive(Clone, Copy, Debug)]
pub struct Shelf {
    pub holder: ThingId,
    pub good: GoodId,
    /// The holder's position among the turns of the good's store, if that is known.
    pub turn: Option<usize>,
}

/// Where a shard keeps its stocks.
pub trait Shelves {
    /// What is there and is not claimed.
    fn spare(&self, shard: &ShardState, shelf: Shelf) -> u64;

    /// The same for all the holders of a good's store.
    fn total(&self, shard: &ShardState, bake: &Bake, good: GoodId) -> u64 {
        shelves_of(shard.id, &bake.stores[good.index()], good).map(|(shelf, _)| self.spare(shard, shelf)).sum()
    }

    /// Changes a stock by what `by` makes of its amount, its spare part and its room, and returns that.
    /// A holder that is not here changes by nothing.
    fn change(
        &mut self,
        shard: &mut ShardState,
        world: &Blueprint,
        shelf: Shelf,
        by: impl FnOnce([u64; 3]) -> i64,
    ) -> i64;

    /// Adds as far as there is room, or takes as far as there is any to spare. Returns how much.
    #[inline]
    fn deal(&mut self, shard: &mut ShardState, world: &Blueprint, shelf: Shelf, amount: i64) -> i64 {
        self.change(shard, world, shelf, |[_, spare, room]| amount.min(room as i64).max(-(spare as i64)))
    }
}

/// A full shard's shelves, which are its things.
pub struct Holders;

impl Shelves for Holders {
    fn spare(&self, shard: &ShardState, Shelf { holder, good, .. }: Shelf) -> u64 {
        let stock = shard.things.state(holder).map_or(0, |state| state.stock(good));
        stock.saturating_sub(shard.claims.total(holder, Reserve::Goods(good)))
    }

    fn change(
        &mut self,
        shard: &mut ShardState,
        world: &Blueprint,
        shelf: Shelf,
        by: impl FnOnce([u64; 3]) -> i64,
    ) -> i64 {
        let Shelf { holder, good, .. } = shelf;
        let (spare, reserved) = (self.spare(shard, shelf), shard.claims.total(holder, Reserve::Room(good)));
        let Some(state) = shard.things.touch(world, holder, Changed::GOODS) else { return 0 };
        let stock = state.stock(good);
        let change = by([stock, spare, world.rules.kind(state.kind).capacity(good).saturating_sub(stock + reserved)]);
        state.set_stock(good, stock.saturating_add_signed(change));
        change
    }
}

/// Each with what it usually has.
#[inline]
fn shelves_of(home: SettlementId, store: &Store, good: GoodId) -> impl Iterator<Item = (Shelf, f64)> {
    store.turns().enumerate().map(move |(turn, (holder, usual))| {
        (Shelf { holder: ThingId::new(home, holder as usize), good, turn: Some(turn) }, usual)
    })
}

/// One figure for each good or flow, which for most bakes needs no allocation.
pub type Figures<T> = SmallVec<[T; 16]>;

/// Up or down, by the odds that keep the mean. Signed numbers convert to and from floats faster.
#[inline]
pub fn rounded(figure: f64, dice: impl FnOnce() -> Dice) -> i64 {
    let whole = figure as i64;
    let rounded = if whole as f64 == figure { whole } else { (figure + dice().fraction()) as i64 };
    rounded.clamp(0, STOCK_MAX as i64)
}

/// How often each flow would run, easing off as far as keeps each good at its level. `spare` is what is there less what
/// is to be exported.
fn wanted_runs((regime, paces): (&Regime, &[f64]), baked: usize, spare: &[f64]) -> Figures<f64> {
    let mut runs: Figures<f64> = regime.recipes.iter().zip(paces).map(|(it, pace)| it.runs[baked] * pace).collect();
    let (mut flows, mut shares): (Figures<_>, Figures<_>) =
        (smallvec![[0.0; 2]; spare.len()], smallvec![1.0; spare.len()]);
    let (flows, shares) = (&mut flows[..], &mut shares[..]);
    for _ in 0..CHAIN_MAX {
        flows.fill([0.0; 2]);
        for (recipe, runs) in regime.recipes.iter().zip(&runs) {
            recipe.makes.iter().for_each(|&(good, amount)| flows[good.index()][0] += amount * runs);
            recipe.uses.iter().for_each(|&(good, amount)| flows[good.index()][1] += amount * runs);
        }
        for (((share, &[made, used]), level), spare) in shares.iter_mut().zip(&*flows).zip(&regime.levels).zip(spare) {
            let room = level.as_ref().map_or(f64::INFINITY, |level| level[baked] + used - spare);
            *share = if made > room + 0.5 { (room / made).max(0.0) } else { 1.0 };
        }
        let mut has_eased = false;
        for (recipe, runs) in regime.recipes.iter().zip(&mut runs).filter(|(_, runs)| **runs > 0.0) {
            // A by-product that piles up does not stop what is still wanted.
            let share = recipe.makes.iter().map(|(good, _)| shares[good.index()]).reduce(f64::max).unwrap_or(1.0);
            has_eased |= share < 1.0;
            *runs *= share;
        }
        if !has_eased {
            break;
        }
    }
    runs
}

/// One good in the course of a dormant day.
#[derive(Clone, Copy)]
struct Stock {
    before: i64,
    now: i64,
    account: Account,
    /// How much of it the ledger can still count as made.
    ledger_room: u64,
}

/// Runs a flow as often as the stocks allow, at most `runs` times. Returns how often.
#[inline]
fn work(recipe: &Recipe, mut runs: i64, stocks: &mut [Stock], dice: impl Fn() -> Dice) -> i64 {
    for &(good, amount) in &recipe.uses {
        runs = runs.min(number::floor(stocks[good.index()].now as f64 / amount));
    }
    for &(good, amount) in &recipe.makes {
        runs = runs.min((stocks[good.index()].ledger_room as f64 / amount) as i64);
    }
    if runs == 0 {
        return 0;
    }
    let times_runs = |good: GoodId, amount: f64| rounded(amount * runs as f64, || dice().with(good.0.into()));
    for &(good, amount) in &recipe.uses {
        let stock = &mut stocks[good.index()];
        let used = times_runs(good, amount).min(stock.now);
        stock.now -= used;
        stock.account.used += used as u64;
    }
    for &(good, amount) in &recipe.makes {
        let stock = &mut stocks[good.index()];
        let made = times_runs(good, amount).min(STOCK_MAX as i64 - stock.now).clamp(0, stock.ledger_room as i64);
        stock.now += made;
        stock.ledger_room -= made as u64;
        stock.account.made += made as u64;
    }
    runs
}

/// Runs all the flows of one day. Returns how often each ran.
fn work_shifts(day @ (regime, _): (&Regime, &[f64]), baked: usize, stocks: &mut [Stock], dice: Dice) -> Figures<i64> {
    let mut spare: Figures<f64> = stocks.iter().map(|stock| stock.now as f64).collect();
    regime.exports.iter().for_each(|export| spare[export.good.index()] -= export.amounts[baked].max(0.0));
    let runs = regime.recipes.iter().zip(wanted_runs(day, baked, &spare));
    let mut left: Figures<i64> = runs.map(|(recipe, runs)| rounded(runs, || dice.with(recipe.dice.0))).collect();
    let mut done = left.clone();
    for shift in 0..SHIFTS + regime.recipes.len() as u64 {
        let (mut has_worked, shifts_left) = (false, SHIFTS.saturating_sub(shift).max(1));
        for (recipe, left) in regime.recipes.iter().zip(&mut left).filter(|(_, left)| **left > 0) {
            let share = (*left as u64).div_ceil(shifts_left) as i64;
            let runs = work(recipe, share, stocks, || dice.with(recipe.dice.0).with(shift));
            (*left, has_worked) = (*left - runs, has_worked || runs > 0);
        }
        if !has_worked {
            break;
        }
    }
    done.iter_mut().zip(left).for_each(|(wanted, left)| *wanted -= left);
    done
}

/// A settlement's stocks and its trade by road, whether its shard is full or lazy.
pub struct Stores<'a, S> {
    pub cx: Context<'a>,
    pub state: &'a mut ShardState,
    pub roads: &'a mut Roads,
    pub shelves: &'a mut S,
}

impl<S: Shelves> Stores<'_, S> {
    fn ship(&mut self, arrives: Time, shipment: Shipment) {
        if shipment.amount != 0 {
            let stamp = self.roads.stamp(self.state.id, arrives);
            self.roads.shipped.push((stamp, shipment));
        }
    }

    /// `paces` are the shares of their usual runs that the flows manage. Returns how often each ran.
    pub fn follow_bake(&mut self, bake: &Bake, (regime, paces): (&Regime, &[f64]), today: Time) -> Figures<i64> {
        let Context { world, seed, now, .. } = self.cx;
        let (day, goods) = (today.0 / Duration::DAY.0, (0..bake.stores.len()).map(GoodId::at));
        let (baked, dice) =
            (baked_day(day as usize), world.atlas.dice(ThingId::new(self.state.id, 0), seed).with(day as u64));
        let stock = |good| {
            let total = self.shelves.total(self.state, bake, good).min(i64::MAX as u64) as i64;
            let ledger_room = self.state.ledger.room(good, world.atlas.settlements().len());
            Stock { before: total, now: total, account: Account::default(), ledger_room }
        };
        let mut stocks: Figures<_> = goods.clone().map(stock).collect();
        let runs = work_shifts((regime, paces), baked, &mut stocks, dice);
        for (export, position) in regime.exports.iter().zip(0..) {
            let road = world.atlas.settlement(self.state.id).roads.get(export.road);
            let Some(road) = road.filter(|road| world.atlas.are_alike(road.to.settlement, export.like)) else {
                continue;
            };
            let (figure, stock, to) = (export.amounts[baked], &mut stocks[export.good.index()].now, road.to.settlement);
            let amount = rounded(figure.abs(), || dice.with(position));
            let amount = if figure < 0.0 { -amount } else { amount.min(*stock) };
            *stock -= amount.max(0);
            let dealer = Some((ThingId::new(to, export.holder as usize), road.takes));
            self.ship(now + road.takes, Shipment { good: export.good, amount, to, dealer });
        }
        for (good, stock) in goods.zip(&stocks) {
            self.state.ledger.enter(good, stock.account);
            self.restock(good, stock.now - stock.before);
        }
        runs
    }

    /// Brings holders back toward what they usually have, and then turns to the fullest first.
    fn restock(&mut self, good: GoodId, mut change: i64) {
        const NONE: &Store = &Store { holders: Vec::new() };
        let store = self.cx.world.dormancy.bake(self.state.id).map_or(NONE, |bake| &bake.stores[good.index()]);
        let home = self.state.id;
        for toward_usual in [true, false] {
            let is_done = shelves_of(home, store, good).any(|(shelf, usual)| {
                let wanted =
                    if toward_usual { usual as i64 - self.shelves.spare(self.state, shelf) as i64 } else { change };
                // A holder that has nothing to do with it is left untouched.
                let amount = wanted.max(change.min(0)).min(change.max(0));
                change -= if amount == 0 { 0 } else { self.shelves.deal(self.state, self.cx.world, shelf, amount) };
                change == 0
            });
            if is_done {
                return;
            }
        }
        if let Some((settlement, _)) = shelves_of(home, store, good).last().filter(|_| change > 0) {
            let kept = self
                .shelves
                .change(self.state, self.cx.world, settlement, |[stock, ..]| change.min((STOCK_MAX - stock) as i64));
            self.state.ledger.enter(good, Account { used: (change - kept) as u64, ..Account::default() });
        }
    }

    /// Takes in the shipment that is due first. What was ordered, or has no room, goes back the way it came.
    /// Returns the stock of its dealer, if it has one.
    pub fn take_in(&mut self) -> Option<Fact> {
        let (stamp, Shipment { good, amount, dealer, .. }) = self.roads.deliveries.pop_first()?;
        let Some((holder, takes)) = dealer else {
            self.restock(good, amount);
            return None;
        };
        let dealt = self.shelves.deal(self.state, self.cx.world, Shelf { holder, good, turn: None }, amount);
        self.ship(
            stamp.arrives + takes,
            Shipment { good, amount: amount.max(0) - dealt, to: stamp.sender, dealer: None },
        );
        Some(Fact::new(holder, Key::Stock(good)))
    }
}
