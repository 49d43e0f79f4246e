//! All of a world's shards. Indexing gives one in full, and fills it if it is hollow. Iterating leaves them as they are.

use std::ops::{Index, IndexMut};
use std::sync::{Arc, OnceLock};

use loci_lod::Blueprint;
use loci_rules::{SettlementId, Time};

use super::WORKSPACE;
use super::hollow::{Hollow, Mould};
use crate::shard::{Run, Shard};
use crate::stores::Shipment;
use crate::travel::Stamp;

/// One settlement's shard, full or hollow.
#[derive(Clone, Debug)]
pub struct Berth {
    shard: Shard,
    hollow: Option<Hollow>,
    /// A full copy of a hollow shard, for those who only read. It lasts until the shard next changes.
    copy: OnceLock<Box<Shard>>,
}

impl Berth {
    pub fn new(shard: Shard, hollow: Option<Hollow>) -> Self {
        Self { shard, hollow, copy: OnceLock::new() }
    }

    /// With no things, actors or specialists, if it is hollow.
    pub fn shell(&self) -> &Shard {
        &self.shard
    }

    pub fn shell_mut(&mut self) -> &mut Shard {
        self.copy.take();
        &mut self.shard
    }

    pub fn hollow(&self) -> Option<&Hollow> {
        self.hollow.as_ref()
    }

    #[inline]
    pub fn full(&self, run: Run) -> &Shard {
        let Some(hollow) = &self.hollow else { return &self.shard };
        self.copy.get_or_init(|| {
            let mut copy = Box::new(self.shard.clone());
            hollow.fill(&mut copy, run);
            copy
        })
    }

    #[inline]
    pub fn full_mut(&mut self, run: Run) -> &mut Shard {
        if let Some(hollow) = self.hollow.take() {
            match self.copy.take() {
                Some(copy) => self.shard = *copy,
                None => hollow.fill(&mut self.shard, run),
            }
        }
        &mut self.shard
    }

    pub fn run_while(&mut self, run: Run, end: Time, has_time: impl Fn() -> bool) {
        self.copy.take();
        let Self { shard, hollow, .. } = self;
        WORKSPACE.with_borrow_mut(|work| match (hollow, shard.tab.clone()) {
            (None, _) => shard.run_while(run, end, work, has_time),
            (Some(hollow), None) => hollow.run(shard, run, end),
            (Some(hollow), Some(tab)) => tab.charge(shard.id, end, work, |_| hollow.run(shard, run, end)),
        });
    }
}

#[derive(Clone, Debug)]
pub struct Shards {
    world: Arc<Blueprint>,
    seed: u64,
    /// One for each of the world's bakes.
    moulds: Vec<Option<Arc<Mould>>>,
    pub berths: Vec<Berth>,
}

impl Shards {
    /// With no shards yet.
    pub fn none(world: Arc<Blueprint>, seed: u64) -> Self {
        let mould = |bake| Mould::of(Run::apart(&world, seed), bake).map(Arc::new);
        Self { moulds: world.dormancy.bakes.iter().map(mould).collect(), world, seed, berths: Vec::new() }
    }

    /// As the world begins.
    pub fn new(world: Arc<Blueprint>, seed: u64) -> Self {
        let mut shards = Self::none(world, seed);
        let berth = |id| match shards.hollow_at(id, Time(0)) {
            Some((shell, hollow)) => Berth::new(shell, Some(hollow)),
            None => Berth::new(Shard::new(shards.run(), id), None),
        };
        shards.berths = (0..shards.world.atlas.settlements().len()).map(SettlementId::at).map(berth).collect();
        shards
    }

    /// For founding and filling shards.
    pub fn run(&self) -> Run<'_> {
        Run::apart(&self.world, self.seed)
    }

    /// See [`Hollow::new`]. `None` for a settlement that cannot be hollow.
    pub fn hollow_at(&self, id: SettlementId, now: Time) -> Option<(Shard, Hollow)> {
        let bake = (*self.world.dormancy.by_settlement.get(id.index())?)?;
        Some(Hollow::new(self.moulds[bake as usize].as_ref()?, id, now))
    }

    /// The hollow shard with the same goods as a full one, if they could be the same in all else too.
    pub fn hollow_like(&self, shard: &Shard, now: Time) -> Option<(Shard, Hollow)> {
        let is_unplayed = shard.slumber.map_or(now == Time(0), |slumber| slumber.since == Time(0));
        let (shell, mut hollow) = is_unplayed.then(|| self.hollow_at(shard.id, now))??;
        hollow.copy_stocks(shard);
        let (ledger, deliveries) = (shard.ledger.clone(), shard.deliveries.clone());
        Some((Shard { ledger, deliveries, departures: shard.departures, ..shell }, hollow))
    }

    pub fn len(&self) -> usize {
        self.berths.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Shard> {
        self.berths.iter().map(Berth::shell)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Shard> {
        self.berths.iter_mut().map(Berth::shell_mut)
    }

    pub fn shell(&self, id: SettlementId) -> &Shard {
        self.berths[id.index()].shell()
    }

    pub fn shell_mut(&mut self, id: SettlementId) -> &mut Shard {
        self.berths[id.index()].shell_mut()
    }

    pub fn is_hollow(&self, id: SettlementId) -> bool {
        self.berths[id.index()].hollow.is_some()
    }

    /// How many things have been spawned in a settlement.
    pub fn spawned(&self, id: SettlementId) -> usize {
        if self.is_hollow(id) { 0 } else { self.shell(id).present.things.spawned(&self.world) }
    }

    /// Puts a shipment on its way, and returns the shard that awaits it.
    pub fn send(&mut self, stamp: Stamp, shipment @ Shipment { to, .. }: Shipment) -> &Shard {
        let must_fill = self.berths[to.index()].hollow().is_some_and(|hollow| !hollow.can_take(&shipment));
        let shard = if must_fill { &mut self[to.index()] } else { self.shell_mut(to) };
        shard.deliveries.insert(stamp, shipment);
        shard
    }
}

impl Index<usize> for Shards {
    type Output = Shard;

    #[inline]
    fn index(&self, index: usize) -> &Shard {
        self.berths[index].full(self.run())
    }
}

impl IndexMut<usize> for Shards {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut Shard {
        self.berths[index].full_mut(Run::apart(&self.world, self.seed))
    }
}
