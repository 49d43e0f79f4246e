//! A settlement that has been dormant since the world's start needs no things, minds or specialists: all but its stocks
//! follows from its design. Its shard is kept *hollow*, with an empty party, and is filled when somebody needs more.
//!
//! This is only a way of storing it. Nothing that can be seen from outside depends on whether a shard is hollow.

use std::sync::Arc;

use loci_lod::bake::Bake;
use loci_lod::layout::Local;
use loci_rules::state::{Changed, STOCK_MAX};
use loci_rules::{GoodId, SettlementId, ThingId, Time};

use crate::dormancy::Slumber;
use crate::executor::Workspace;
use crate::shard::{Run, Shard};
use crate::stores::{Shelf, Shelves, Shipment};
use crate::travel::Party;

/// Marks a stock that has been dealt with, even if that has left it as it was.
const DEALT: u64 = 1 << 63;

/// Where one good lies with one holder.
#[derive(Clone, Copy, Debug)]
struct Bin {
    holder: Local,
    good: GoodId,
    /// `None` if the holder is folded.
    capacity: Option<u64>,
    /// What it is declared with, if anything.
    first: Option<u64>,
}

/// What the hollow shards of one design have in common.
#[derive(Debug)]
pub struct Mould {
    /// Before anything has run.
    shell: Shard,
    /// The bake's holders, good by good, and then any others that shipments deal with.
    bins: Vec<Bin>,
    /// Where each good's bins start, and where the others do.
    starts: Vec<usize>,
    /// How much of each good is in no bin.
    unbinned: Vec<u64>,
    /// How many actors there are before the extras have folded, and after.
    actors: [usize; 2],
    /// The natives that fold at the start, sorted.
    folded: Vec<Local>,
    fold_at: Time,
}

impl Mould {
    /// `None` if settlements like this do not fall dormant at the start.
    pub fn of(run @ Run { world, .. }: Run, bake: &Bake) -> Option<Self> {
        let mut shard = Shard::new(run, bake.exemplar);
        if shard.present.actors.iter().any(|actor| shard.present.is_in_hand(world, actor)) {
            return None;
        }
        let shell = Shard {
            ledger: shard.ledger.clone(),
            fold_at: shard.fold_at,
            dormancy_at: shard.dormancy_at,
            present: Party::empty(),
            ..Shard::vacant(world, bake.exemplar)
        };
        let founded = shard.present.actors.len();
        shard.run(run, Time(1), &mut Workspace::default());
        shard.slumber?;
        let bin = |holder: Local, good: GoodId| {
            let state = shard.present.things.state(ThingId::new(shard.id, holder as usize));
            let first = state.and_then(|state| state.stocks().find(|&(held, _)| held == good)).map(|stock| stock.1);
            Bin { holder, good, capacity: state.map(|state| world.rules.kind(state.kind).capacity(good)), first }
        };
        let (mut bins, mut starts) = (Vec::new(), vec![0]);
        for (good, store) in (0..).map(GoodId).zip(&bake.stores) {
            bins.extend(store.turns().map(|(holder, _)| bin(holder, good)));
            starts.push(bins.len());
        }
        let exports = world.dormancy.bakes.iter().flat_map(|other| &other.exports);
        for export in exports.filter(|export| world.atlas.are_alike(export.like, bake.exemplar)) {
            if !bins.iter().any(|bin| (bin.holder, bin.good) == (export.holder, export.good)) {
                bins.push(bin(export.holder, export.good));
            }
        }
        let mut unbinned = vec![0u64; bake.stores.len()];
        shard.count_goods(&mut unbinned);
        for Bin { good, first, .. } in &bins {
            unbinned[good.index()] = unbinned[good.index()].wrapping_sub(first.unwrap_or(0));
        }
        let (actors, fold_at) = ([founded, shard.present.actors.len()], shard.fold_at);
        let folded = shard.present.things.folded.keys().map(|thing| thing.local() as Local).collect();
        Some(Self { shell, bins, starts, unbinned, actors, folded, fold_at })
    }

    fn find(&self, holder: Local, good: GoodId) -> Option<usize> {
        let (own, others) = (&self.starts[good.index()..], self.starts[self.starts.len() - 1]);
        let mut bins = (own[0]..own[1]).chain(others..self.bins.len());
        bins.find(|&bin| (self.bins[bin].holder, self.bins[bin].good) == (holder, good))
    }
}

/// What a hollow shard has in place of its things.
#[derive(Clone, Debug)]
pub struct Hollow {
    mould: Arc<Mould>,
    /// One for each bin.
    stocks: Box<[u64]>,
}

impl Hollow {
    /// With its shard, as that is at `now` but for all that goods have done.
    pub fn new(mould: &Arc<Mould>, id: SettlementId, now: Time) -> (Shard, Self) {
        let mut shell = Shard { id, ..mould.shell.clone() };
        if now > Time(0) {
            shell.fold_at = mould.fold_at;
            shell.slumber_on(Slumber::from_the_start(now));
        }
        let stocks = mould.bins.iter().map(|bin| bin.first.unwrap_or(0)).collect();
        (shell, Self { mould: mould.clone(), stocks })
    }

    /// Does for its shard what [`Shard::run`] would.
    pub fn run(&mut self, shell: &mut Shard, run: Run, end: Time) {
        loop {
            let delivery = shell.next_delivery();
            if delivery.min(shell.dormancy_at) >= end {
                return;
            }
            match shell.slumber {
                None => {
                    shell.fold_at = self.mould.fold_at;
                    shell.fall_dormant();
                }
                Some(_) if delivery <= shell.dormancy_at => _ = shell.take_in(run, self),
                Some(slumber) => shell.end_dormant_day(run, slumber, self),
            }
        }
    }

    /// Gives its shard the things, minds and specialists that it would have had all along.
    pub fn fill(&self, shell: &mut Shard, run: Run) {
        let mut founded = Shard::new(run, shell.id);
        if shell.slumber.is_some() {
            founded.run(run, Time(1), &mut Workspace::default());
        }
        for (holder, good, amount) in self.dealings() {
            let state = founded.present.things.touch(ThingId::new(shell.id, holder as usize), Changed::GOODS);
            state.into_iter().for_each(|state| state.set_stock(good, amount));
        }
        founded.present.things.blocked = shell.present.things.blocked.clone();
        (shell.present, shell.specialists, shell.agenda) = (founded.present, founded.specialists, founded.agenda);
    }

    /// What the holders that have been dealt with have in their bins.
    pub fn dealings(&self) -> impl Iterator<Item = (Local, GoodId, u64)> + '_ {
        let bins = || self.mould.bins.iter().zip(&self.stocks);
        let mut is_dealt = vec![false; self.mould.bins.iter().map(|bin| bin.holder as usize + 1).max().unwrap_or(0)];
        bins().for_each(|(bin, stock)| is_dealt[bin.holder as usize] |= stock & DEALT != 0);
        bins()
            .filter(move |(bin, stock)| *stock & DEALT != 0 || bin.first.is_some() && is_dealt[bin.holder as usize])
            .map(|(bin, stock)| (bin.holder, bin.good, stock & !DEALT))
    }

    /// Takes on stocks such as [`Hollow::dealings`] gives. `None` if one of them has no bin.
    pub fn resume(&mut self, dealings: impl Iterator<Item = (Local, GoodId, u64)>) -> Option<()> {
        let (bins, mut next) = (&self.mould.bins, 0);
        for (holder, good, amount) in dealings {
            let is_next = bins.get(next).is_some_and(|bin| (bin.holder, bin.good) == (holder, good));
            let bin = if is_next { next } else { self.mould.find(holder, good)? };
            bins[bin].capacity?;
            (self.stocks[bin], next) = (amount.min(STOCK_MAX) | DEALT, bin + 1);
        }
        Some(())
    }

    /// Takes on the stocks of a full shard.
    pub fn copy_stocks(&mut self, shard: &Shard) {
        for (bin, stock) in self.mould.bins.iter().zip(&mut self.stocks) {
            let holder = shard.present.things.entry(ThingId::new(shard.id, bin.holder as usize));
            let traded = holder.filter(|holder| holder.changes & Changed::GOODS != 0);
            let held = traded.and_then(|holder| holder.state.stocks().find(|&(good, _)| good == bin.good));
            *stock = held.map_or(*stock, |(_, amount)| amount | DEALT);
        }
    }

    /// Whether there is a bin for what a shipment deals in.
    pub fn can_take(&self, &Shipment { good, to, dealer, .. }: &Shipment) -> bool {
        dealer.is_none_or(|(holder, _)| holder.home() == to && self.mould.find(holder.local() as Local, good).is_some())
    }

    pub fn is_folded(&self, shell: &Shard, native: ThingId) -> bool {
        shell.slumber.is_some() && self.mould.folded.binary_search(&(native.local() as Local)).is_ok()
    }

    /// `None` for a stock that is in no bin, and so is as declared.
    pub fn stock(&self, native: ThingId, good: GoodId) -> Option<u64> {
        self.mould.find(native.local() as Local, good).map(|bin| self.stocks[bin] & !DEALT)
    }

    pub fn actor_count(&self, shell: &Shard) -> usize {
        self.mould.actors[usize::from(shell.slumber.is_some())]
    }

    pub fn count_goods(&self, held: &mut [u64]) {
        let binned = self.mould.bins.iter().zip(&self.stocks).map(|(bin, stock)| (bin.good.index(), stock & !DEALT));
        for (good, amount) in self.mould.unbinned.iter().copied().enumerate().chain(binned) {
            held[good] = held[good].wrapping_add(amount);
        }
    }

    #[inline]
    fn bin(&self, Shelf { holder, good, turn }: Shelf) -> Option<usize> {
        turn.map(|turn| self.mould.starts[good.index()] + turn)
            .or_else(|| self.mould.find(holder.local() as Local, good))
    }
}

impl Shelves for Hollow {
    #[inline]
    fn spare(&self, _: &Shard, shelf: Shelf) -> u64 {
        self.bin(shelf).map_or(0, |bin| self.stocks[bin] & !DEALT)
    }

    #[inline]
    fn total(&self, _: &Shard, _: &Bake, good: GoodId) -> u64 {
        let bins = self.mould.starts[good.index()]..self.mould.starts[good.index() + 1];
        self.stocks[bins].iter().map(|stock| stock & !DEALT).sum()
    }

    #[inline]
    fn change(&mut self, _: &mut Shard, _: Run, shelf: Shelf, by: impl FnOnce([u64; 3]) -> i64) -> i64 {
        let Some((bin, Some(capacity))) = self.bin(shelf).map(|bin| (bin, self.mould.bins[bin].capacity)) else {
            return 0;
        };
        let stock = self.stocks[bin] & !DEALT;
        let change = by([stock, stock, capacity.saturating_sub(stock)]);
        self.stocks[bin] = stock.saturating_add_signed(change) | DEALT;
        change
    }
}

#[cfg(test)]
mod tests;
