//! A dormant day: the flows of a bake, limited by the stocks that there are, and the goods that go by road.

use loci_lod::bake::{Bake, Recipe, Store, baked_day};
use loci_rules::ledger::Account;
use loci_rules::state::{Changed, STOCK_MAX};
use loci_rules::{Dice, Duration, Fact, GoodId, Key, Reserve, SettlementId, ThingId, Time};

use crate::effects::Aftermath;
use crate::shard::{Run, Shard};
use crate::travel::Stamp;

/// The day is worked in this many parts, so that flows share a good that is short.
const SHIFTS: u64 = 4;
/// How long a chain of flows easing off is followed.
const CHAIN_MAX: usize = 12;

/// Goods on the road with no traveller, or an order for them.
#[derive(Clone, Copy, Debug)]
pub struct Shipment {
    pub good: GoodId,
    /// Negative for an order.
    pub amount: i64,
    pub to: SettlementId,
    /// Who takes or gives them, and how long the way back takes. With none they go into the settlement's stores.
    pub dealer: Option<(ThingId, Duration)>,
}

/// Up or down, by the odds that keep the mean.
fn rounded(figure: f64, dice: Dice) -> u64 {
    ((figure + dice.fraction()) as u64).min(STOCK_MAX)
}

/// How often each flow would run, easing off as far as keeps each good at its level. `spare` is what is there less what
/// is to be exported.
fn wanted_runs(bake: &Bake, baked: usize, spare: &[f64]) -> Vec<f64> {
    let mut runs: Vec<f64> = bake.recipes.iter().map(|recipe| recipe.runs[baked]).collect();
    for _ in 0..CHAIN_MAX {
        let mut flows = vec![[0.0; 2]; spare.len()];
        for (recipe, runs) in bake.recipes.iter().zip(&runs) {
            recipe.makes.iter().for_each(|&(good, amount)| flows[good.index()][0] += amount * runs);
            recipe.uses.iter().for_each(|&(good, amount)| flows[good.index()][1] += amount * runs);
        }
        let share = |&(good, _): &(GoodId, f64)| {
            let [made, used] = flows[good.index()];
            let room = bake.stores[good.index()]
                .level
                .map_or(f64::INFINITY, |level| level[baked] + used - spare[good.index()]);
            if made > room + 0.5 { (room / made).max(0.0) } else { 1.0 }
        };
        let mut has_eased = false;
        for (recipe, runs) in bake.recipes.iter().zip(&mut runs).filter(|(_, runs)| **runs > 0.0) {
            // A by-product that piles up does not stop what is still wanted.
            let share = recipe.makes.iter().map(share).reduce(f64::max).unwrap_or(1.0);
            has_eased |= share < 1.0;
            *runs *= share;
        }
        if !has_eased {
            break;
        }
    }
    runs
}

/// Runs a flow as often as the stocks allow, at most `runs` times. Returns how often.
fn work(recipe: &Recipe, runs: u64, stocks: &mut [u64], accounts: &mut [Account], dice: Dice) -> u64 {
    let runs =
        recipe.uses.iter().fold(runs, |runs, &(good, amount)| runs.min((stocks[good.index()] as f64 / amount) as u64));
    for &(good, amount) in recipe.uses.iter().filter(|_| runs > 0) {
        let used = rounded(amount * runs as f64, dice.with(good.0.into())).min(stocks[good.index()]);
        stocks[good.index()] -= used;
        accounts[good.index()].used += used;
    }
    for &(good, amount) in recipe.makes.iter().filter(|_| runs > 0) {
        let made =
            rounded(amount * runs as f64, dice.with(good.0.into())).min(STOCK_MAX.saturating_sub(stocks[good.index()]));
        stocks[good.index()] += made;
        accounts[good.index()].made += made;
    }
    runs
}

impl Shard {
    pub fn follow_bake(&mut self, run @ Run { world, seed }: Run, today: Time, now: Time) {
        let Some(bake) = world.dormancy.bake(self.id) else { return };
        let (day, goods) = (today.0 / Duration::DAY.0, (0..bake.stores.len()).map(GoodId::at));
        let (baked, dice) =
            (baked_day(day as usize), world.atlas.dice(ThingId::new(self.id, 0), seed).with(day as u64));
        let before: Vec<u64> = goods
            .clone()
            .map(|good| self.holders(&bake.stores[good.index()]).map(|(holder, _)| self.spare(holder, good)).sum())
            .collect();
        let mut spare: Vec<f64> = before.iter().map(|&stock| stock as f64).collect();
        bake.exports.iter().for_each(|export| spare[export.good.index()] -= export.amounts[baked].max(0.0));
        let runs = wanted_runs(bake, baked, &spare);
        let dice_of = |recipe: &Recipe| dice.with(Dice::named(&recipe.name).0);
        let mut left: Vec<(u64, Dice)> = bake
            .recipes
            .iter()
            .zip(runs)
            .map(|(recipe, runs)| (rounded(runs, dice_of(recipe)), dice_of(recipe)))
            .collect();
        let (mut stocks, mut accounts) = (before.clone(), vec![Account::default(); before.len()]);
        for shift in 0..SHIFTS + bake.recipes.len() as u64 {
            let mut has_worked = false;
            for (recipe, (left, dice)) in bake.recipes.iter().zip(&mut left) {
                let runs = work(
                    recipe,
                    left.div_ceil(SHIFTS.saturating_sub(shift).max(1)),
                    &mut stocks,
                    &mut accounts,
                    dice.with(shift),
                );
                (*left, has_worked) = (*left - runs, has_worked || runs > 0);
            }
            if !has_worked {
                break;
            }
        }
        for (export, position) in bake.exports.iter().zip(0..) {
            let road = world.atlas.settlement(self.id).roads.get(export.road);
            let Some(road) = road.filter(|road| world.atlas.are_alike(road.to.settlement, export.like)) else {
                continue;
            };
            let (figure, stock, to) = (export.amounts[baked], &mut stocks[export.good.index()], road.to.settlement);
            let amount = rounded(figure.abs(), dice.with(position));
            let amount = if figure < 0.0 { -(amount as i64) } else { amount.min(*stock) as i64 };
            *stock -= amount.max(0) as u64;
            let dealer = Some((ThingId::new(to, export.holder as usize), road.takes));
            self.ship(now + road.takes, Shipment { good: export.good, amount, to, dealer });
        }
        for good in goods {
            self.ledger.enter(good, accounts[good.index()]);
            self.restock(run, good, stocks[good.index()] as i64 - before[good.index()] as i64);
        }
    }

    /// Last of all comes the settlement itself, for what nothing else has room for.
    fn holders<'a>(&self, store: &'a Store) -> impl Iterator<Item = (ThingId, f64)> + Clone + use<'a> {
        let (home, listed) = (self.id, store.holders.iter().copied().filter(|&(local, _)| local != 0));
        listed.chain([(0, 0.0)]).map(move |(local, usual)| (ThingId::new(home, local as usize), usual))
    }

    fn spare(&self, holder: ThingId, good: GoodId) -> u64 {
        self.present
            .things
            .state(holder)
            .map_or(0, |state| state.stock(good).saturating_sub(self.claims.total(holder, Reserve::Goods(good))))
    }

    /// Adds to a holder as far as it has room, or takes from it as far as it can spare. Returns what is left over.
    fn deal(&mut self, Run { world, .. }: Run, holder: ThingId, good: GoodId, amount: i64) -> i64 {
        let (spare, reserved) = (self.spare(holder, good), self.claims.total(holder, Reserve::Room(good)));
        let Some(state) = self.present.things.touch(holder, Changed::GOODS) else { return amount };
        let room = world.rules.kind(state.kind).capacity(good).saturating_sub(state.stock(good) + reserved);
        let dealt = amount.clamp(-(spare as i64), room as i64);
        state.set_stock(good, state.stock(good).saturating_add_signed(dealt));
        amount - dealt
    }

    /// Brings holders back toward what they usually have, and then turns to the fullest first.
    fn restock(&mut self, run: Run, good: GoodId, mut change: i64) {
        let none = Store::default();
        let holders = self.holders(run.world.dormancy.bake(self.id).map_or(&none, |bake| &bake.stores[good.index()]));
        for (holder, usual) in holders.clone().chain(holders.map(|(holder, _)| (holder, f64::NAN))) {
            if change == 0 {
                return;
            }
            let toward_usual = if usual.is_nan() { change } else { usual as i64 - self.spare(holder, good) as i64 };
            let amount = toward_usual.clamp(change.min(0), change.max(0));
            change += self.deal(run, holder, good, amount) - amount;
        }
        if let Some(state) = self.present.things.touch(ThingId::new(self.id, 0), Changed::GOODS).filter(|_| change > 0)
        {
            let total = state.stock(good) + change as u64;
            state.set_stock(good, total.min(STOCK_MAX));
            self.ledger.enter(good, Account { used: total.saturating_sub(STOCK_MAX), ..Account::default() });
        }
    }

    fn ship(&mut self, arrives: Time, shipment: Shipment) {
        if shipment.amount != 0 {
            self.shipped.push((Stamp { arrives, sender: self.id, sequence: self.departures }, shipment));
            self.departures += 1;
        }
    }

    /// Takes in the shipment that is due first. What was ordered, or has no room, goes back the way it came.
    pub fn receive(&mut self, run: Run, aftermath: &mut Aftermath) {
        let Some((stamp, Shipment { good, amount, dealer, .. })) = self.deliveries.pop_first() else { return };
        let Some((dealer, takes)) = dealer else { return self.restock(run, good, amount) };
        let left = self.deal(run, dealer, good, amount);
        aftermath.changed.extend(self.slumber.is_none().then_some(Fact::new(dealer, Key::Stock(good))));
        let back = if amount > 0 { left } else { left - amount };
        self.ship(stamp.arrives + takes, Shipment { good, amount: back, to: stamp.sender, dealer: None });
    }
}
