//! A settlement that has been dormant since the world's start needs no things, minds or specialists: all but its stocks
//! follows from its design. Its shard is kept *lazy*, with no things or actors, and is filled when somebody needs more.
//!
//! This is only a way of storing it. Nothing that can be seen from outside depends on whether a shard is lazy.

use std::sync::Arc;

use loci_lod::Blueprint;
use loci_lod::bake::{Bake, DormantState};
use loci_lod::layout::Local;
use loci_rules::state::{Changed, STOCK_MAX};
use loci_rules::{GoodId, SettlementId, ThingId, Time};

use crate::detail::stores::{Shelf, Shelves};
use crate::executor::Workspace;
use crate::shard::Shard;
use crate::state::{Context, Memories, ShardState, Shipment, Things};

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

/// What the lazy shards of one design have in common.
#[derive(Debug)]
pub struct Template {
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

impl Template {
    /// `None` if settlements like this do not fall dormant at the start.
    pub fn of(cx @ Context { world, .. }: Context, bake: &Bake) -> Option<Self> {
        let mut shard = Shard::new(world, cx.seed, bake.exemplar);
        if shard.actors.iter().any(|actor| actor.is_in_hand(world, &shard.state.things)) {
            return None;
        }
        let state =
            ShardState { ledger: shard.state.ledger.clone(), ..ShardState::new(world, bake.exemplar, Things::empty()) };
        let shell = Shard { rest: shard.rest.clone(), ..Shard::around(state) };
        let founded = shard.actors.len();
        shard.run(cx.at(Time(1)), &mut Workspace::default());
        shard.state.dormant?;
        let bin = |holder: Local, good: GoodId| {
            let state = shard.state.things.state(ThingId::new(shard.state.id, holder as usize));
            let first = state.and_then(|state| state.stocks().find(|&(held, _)| held == good)).map(|stock| stock.1);
            Bin { holder, good, capacity: state.map(|state| world.rules.kind(state.kind).capacity(good)), first }
        };
        let (mut bins, mut starts) = (Vec::new(), vec![0]);
        for (good, store) in (0..).map(GoodId).zip(&bake.stores) {
            bins.extend(store.turns().map(|(holder, _)| bin(holder, good)));
            starts.push(bins.len());
        }
        let exports = world.dormancy.bakes.iter().flat_map(Bake::exports);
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
        let (actors, fold_at) = ([founded, shard.actors.len()], shard.rest.fold_at);
        let folded = shard.state.things.folded.keys().map(|thing| thing.local() as Local).collect();
        Some(Self { shell, bins, starts, unbinned, actors, folded, fold_at })
    }

    fn find(&self, holder: Local, good: GoodId) -> Option<usize> {
        let (own, others) = (&self.starts[good.index()..], self.starts[self.starts.len() - 1]);
        let mut bins = (own[0]..own[1]).chain(others..self.bins.len());
        bins.find(|&bin| (self.bins[bin].holder, self.bins[bin].good) == (holder, good))
    }
}

/// What a lazy shard has in place of its things.
#[derive(Clone, Debug)]
pub struct LazyShard {
    template: Arc<Template>,
    /// One for each bin.
    stocks: Box<[u64]>,
}

impl LazyShard {
    /// With its shard, as that is at `now` but for all that goods have done.
    pub fn new(template: &Arc<Template>, id: SettlementId, now: Time) -> (Shard, Self) {
        let mut shell = template.shell.clone();
        (shell.state.id, shell.state.memories) = (id, Memories::new(id));
        if now > Time(0) {
            shell.rest.fold_at = template.fold_at;
            shell.stay_dormant(DormantState::from_the_start(now));
        }
        let stocks = template.bins.iter().map(|bin| bin.first.unwrap_or(0)).collect();
        (shell, Self { template: template.clone(), stocks })
    }

    /// Does for its shard what [`Shard::run`] would. False if it stops where the shard must be filled, and be awake.
    pub fn run(&mut self, shell: &mut Shard, cx: Context) -> bool {
        loop {
            let delivery = shell.roads.next_delivery();
            if delivery.min(shell.rest.dormancy_at) >= cx.now {
                return true;
            }
            match shell.state.dormant {
                None if !shell.is_described(cx.at(Time(0)), Time(0)) => return false,
                None => {
                    shell.rest.fold_at = self.template.fold_at;
                    shell.fall_dormant();
                }
                Some(_) if delivery <= shell.rest.dormancy_at => _ = shell.stores(cx, self).take_in(),
                Some(dormant) => {
                    if !shell.end_dormant_day(cx, dormant, self) {
                        // Its next chore is then to wake, at the last instant of this day.
                        shell.rest.dormancy_at = dormant.last_instant();
                        return false;
                    }
                }
            }
        }
    }

    /// Gives its shard the things, minds and specialists that it would have had all along.
    pub fn fill(&self, shell: &mut Shard, cx: Context) {
        let mut founded = Shard::new(cx.world, cx.seed, shell.state.id);
        if shell.state.dormant.is_some() {
            founded.run(cx.at(Time(1)), &mut Workspace::default());
        }
        for (holder, good, amount) in self.dealings() {
            let state =
                founded.state.things.touch(cx.world, ThingId::new(shell.state.id, holder as usize), Changed::GOODS);
            state.into_iter().for_each(|state| state.set_stock(good, amount));
        }
        let Shard { state: ShardState { things, specialists, memories, .. }, actors, agenda, .. } = founded;
        (shell.state.things, shell.state.specialists, shell.state.memories) = (things, specialists, memories);
        (shell.actors, shell.agenda) = (actors, agenda);
    }

    /// What the holders that have been dealt with have in their bins.
    pub fn dealings(&self) -> impl Iterator<Item = (Local, GoodId, u64)> + '_ {
        let bins = || self.template.bins.iter().zip(&self.stocks);
        let mut is_dealt = vec![false; self.template.bins.iter().map(|bin| bin.holder as usize + 1).max().unwrap_or(0)];
        bins().for_each(|(bin, stock)| is_dealt[bin.holder as usize] |= stock & DEALT != 0);
        bins()
            .filter(move |(bin, stock)| *stock & DEALT != 0 || bin.first.is_some() && is_dealt[bin.holder as usize])
            .map(|(bin, stock)| (bin.holder, bin.good, stock & !DEALT))
    }

    /// Takes on stocks such as [`LazyShard::dealings`] gives. `None` if one of them has no bin.
    pub fn resume(&mut self, dealings: impl Iterator<Item = (Local, GoodId, u64)>) -> Option<()> {
        let (bins, mut next) = (&self.template.bins, 0);
        for (holder, good, amount) in dealings {
            let is_next = bins.get(next).is_some_and(|bin| (bin.holder, bin.good) == (holder, good));
            let bin = if is_next { next } else { self.template.find(holder, good)? };
            bins[bin].capacity?;
            (self.stocks[bin], next) = (amount.min(STOCK_MAX) | DEALT, bin + 1);
        }
        Some(())
    }

    /// Takes on the stocks of a full shard.
    pub fn copy_stocks(&mut self, shard: &Shard) {
        for (bin, stock) in self.template.bins.iter().zip(&mut self.stocks) {
            let holder = shard.state.things.entry(ThingId::new(shard.state.id, bin.holder as usize));
            let traded = holder.filter(|holder| holder.changes & Changed::GOODS != 0);
            let held = traded.and_then(|holder| holder.state.stocks().find(|&(good, _)| good == bin.good));
            *stock = held.map_or(*stock, |(_, amount)| amount | DEALT);
        }
    }

    /// Whether there is a bin for what a shipment deals in.
    pub fn can_take(&self, &Shipment { good, to, dealer, .. }: &Shipment) -> bool {
        dealer.is_none_or(|(holder, _)| {
            holder.home() == to && self.template.find(holder.local() as Local, good).is_some()
        })
    }

    pub fn is_folded(&self, shell: &Shard, native: ThingId) -> bool {
        shell.state.dormant.is_some() && self.template.folded.binary_search(&(native.local() as Local)).is_ok()
    }

    /// `None` for a stock that is in no bin, and so is as declared.
    pub fn stock(&self, native: ThingId, good: GoodId) -> Option<u64> {
        self.template.find(native.local() as Local, good).map(|bin| self.stocks[bin] & !DEALT)
    }

    pub fn actor_count(&self, shell: &Shard) -> usize {
        self.template.actors[usize::from(shell.state.dormant.is_some())]
    }

    pub fn count_goods(&self, held: &mut [u64]) {
        let binned = self.template.bins.iter().zip(&self.stocks).map(|(bin, stock)| (bin.good.index(), stock & !DEALT));
        for (good, amount) in self.template.unbinned.iter().copied().enumerate().chain(binned) {
            held[good] = held[good].wrapping_add(amount);
        }
    }

    #[inline]
    fn bin(&self, Shelf { holder, good, turn }: Shelf) -> Option<usize> {
        turn.map(|turn| self.template.starts[good.index()] + turn)
            .or_else(|| self.template.find(holder.local() as Local, good))
    }
}

impl Shelves for LazyShard {
    #[inline]
    fn spare(&self, _: &ShardState, shelf: Shelf) -> u64 {
        self.bin(shelf).map_or(0, |bin| self.stocks[bin] & !DEALT)
    }

    #[inline]
    fn total(&self, _: &ShardState, _: &Bake, good: GoodId) -> u64 {
        let bins = self.template.starts[good.index()]..self.template.starts[good.index() + 1];
        self.stocks[bins].iter().map(|stock| stock & !DEALT).sum()
    }

    #[inline]
    fn change(&mut self, _: &mut ShardState, _: &Blueprint, shelf: Shelf, by: impl FnOnce([u64; 3]) -> i64) -> i64 {
        let Some((bin, Some(capacity))) = self.bin(shelf).map(|bin| (bin, self.template.bins[bin].capacity)) else {
            return 0;
        };
        let stock = self.stocks[bin] & !DEALT;
        let change = by([stock, stock, capacity.saturating_sub(stock)]);
        self.stocks[bin] = stock.saturating_add_signed(change) | DEALT;
        change
    }
}
