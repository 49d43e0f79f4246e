//! All of a world's shards. Indexing gives one in full, and fills it if it is lazy. Iterating leaves them as they are.

use std::cell::RefCell;
use std::ops::{Index, IndexMut};
use std::sync::{Arc, OnceLock};

use loci_lod::Blueprint;
use loci_rules::{SettlementId, Time};

use super::lazy::{LazyShard, Template};
use crate::executor::Workspace;
use crate::shard::Shard;
use crate::state::{Context, Shipment, Stamp};

thread_local! {
    pub static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// One settlement's shard, full or lazy. Copies of a world share it until one of them changes it.
#[derive(Clone, Debug)]
pub struct ShardSlot(Arc<Stored>);

#[derive(Clone, Debug)]
struct Stored {
    shard: Shard,
    lazy: Option<LazyShard>,
    /// A full copy of a lazy shard, for those who only read. It lasts until the shard next changes.
    copy: OnceLock<Box<Shard>>,
}

impl ShardSlot {
    pub fn new(shard: Shard, lazy: Option<LazyShard>) -> Self {
        Self(Arc::new(Stored { shard, lazy, copy: OnceLock::new() }))
    }

    /// With no things, actors or specialists, if it is lazy.
    pub fn shell(&self) -> &Shard {
        &self.0.shard
    }

    pub fn shell_mut(&mut self) -> &mut Shard {
        let stored = Arc::make_mut(&mut self.0);
        stored.copy.take();
        &mut stored.shard
    }

    pub fn lazy(&self) -> Option<&LazyShard> {
        self.0.lazy.as_ref()
    }

    #[inline]
    pub fn full(&self, cx: Context) -> &Shard {
        let Some(lazy) = self.lazy() else { return self.shell() };
        self.0.copy.get_or_init(|| {
            let mut copy = Box::new(self.shell().clone());
            lazy.fill(&mut copy, cx);
            copy
        })
    }

    #[inline]
    pub fn full_mut(&mut self, cx: Context) -> &mut Shard {
        let Stored { shard, lazy, copy } = Arc::make_mut(&mut self.0);
        if let Some(lazy) = lazy.take() {
            match copy.take() {
                Some(copy) => *shard = *copy,
                None => lazy.fill(shard, cx),
            }
        }
        shard
    }

    pub fn run_while(&mut self, cx: Context, has_time: impl Fn() -> bool) {
        let Stored { shard, lazy, copy } = Arc::make_mut(&mut self.0);
        copy.take();
        WORKSPACE.with_borrow_mut(|work| {
            let mut is_done = false;
            match (lazy.as_mut(), shard.profiler.clone()) {
                (None, _) => {}
                (Some(lazy), None) => is_done = lazy.run(shard, cx),
                (Some(lazy), Some(profiler)) => {
                    profiler.charge(shard.state.id, cx.now, work, |_| is_done = lazy.run(shard, cx))
                }
            }
            if !is_done {
                lazy.take().into_iter().for_each(|lazy| lazy.fill(shard, Context::apart(cx.world, cx.seed)));
                shard.run_while(cx, work, has_time);
            }
        });
    }
}

#[derive(Clone, Debug)]
pub struct Shards {
    world: Arc<Blueprint>,
    seed: u64,
    /// One for each of the world's bakes.
    templates: Vec<Option<Arc<Template>>>,
    pub slots: Vec<ShardSlot>,
}

impl Shards {
    /// With no shards yet.
    pub fn none(world: Arc<Blueprint>, seed: u64) -> Self {
        let template = |bake| Template::of(Context::apart(&world, seed), bake).map(Arc::new);
        Self { templates: world.dormancy.bakes.iter().map(template).collect(), world, seed, slots: Vec::new() }
    }

    /// As the world begins.
    pub fn new(world: Arc<Blueprint>, seed: u64) -> Self {
        let mut shards = Self::none(world, seed);
        let slot = |id| match shards.lazy_at(id, Time(0)) {
            Some((shell, lazy)) => ShardSlot::new(shell, Some(lazy)),
            None => ShardSlot::new(Shard::new(&shards.world, seed, id), None),
        };
        shards.slots = (0..shards.world.atlas.settlements().len()).map(SettlementId::at).map(slot).collect();
        shards
    }

    /// For founding and filling shards.
    pub fn context(&self) -> Context<'_> {
        Context::apart(&self.world, self.seed)
    }

    /// See [`LazyShard::new`]. `None` for a settlement that cannot be lazy.
    pub fn lazy_at(&self, id: SettlementId, now: Time) -> Option<(Shard, LazyShard)> {
        let bake = (*self.world.dormancy.by_settlement.get(id.index())?)?;
        Some(LazyShard::new(self.templates[bake as usize].as_ref()?, id, now))
    }

    /// The lazy shard with the same goods as a full one, if they could be the same in all else too.
    pub fn lazy_like(&self, shard: &Shard, now: Time) -> Option<(Shard, LazyShard)> {
        let is_unplayed = shard.state.dormant.map_or(now == Time(0), |dormant| dormant.since == Time(0));
        let (mut shell, mut lazy) = is_unplayed.then(|| self.lazy_at(shard.state.id, now))??;
        lazy.copy_stocks(shard);
        (shell.state.ledger, shell.roads.deliveries) = (shard.state.ledger.clone(), shard.roads.deliveries.clone());
        (shell.roads.departures, shell.log.emitted) = (shard.roads.departures, shard.log.emitted.clone());
        Some((shell, lazy))
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Shard> {
        self.slots.iter().map(ShardSlot::shell)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Shard> {
        self.slots.iter_mut().map(ShardSlot::shell_mut)
    }

    pub fn shell(&self, id: SettlementId) -> &Shard {
        self.slots[id.index()].shell()
    }

    pub fn shell_mut(&mut self, id: SettlementId) -> &mut Shard {
        self.slots[id.index()].shell_mut()
    }

    pub fn is_lazy(&self, id: SettlementId) -> bool {
        self.slots[id.index()].lazy().is_some()
    }

    /// How many things have been spawned in a settlement.
    pub fn spawned(&self, id: SettlementId) -> usize {
        if self.is_lazy(id) { 0 } else { self.shell(id).state.things.spawned() }
    }

    /// Puts a shipment on its way.
    pub fn send(&mut self, stamp: Stamp, shipment @ Shipment { to, .. }: Shipment) {
        let must_fill = self.slots[to.index()].lazy().is_some_and(|lazy| !lazy.can_take(&shipment));
        let shard = if must_fill { &mut self[to.index()] } else { self.shell_mut(to) };
        shard.roads.deliveries.insert(stamp, shipment);
    }
}

impl Index<usize> for Shards {
    type Output = Shard;

    #[inline]
    fn index(&self, index: usize) -> &Shard {
        self.slots[index].full(self.context())
    }
}

impl IndexMut<usize> for Shards {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut Shard {
        self.slots[index].full_mut(Context::apart(&self.world, self.seed))
    }
}
