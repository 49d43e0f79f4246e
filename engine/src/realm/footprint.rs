//! Finding out which settlements a reading of the world rests on, so that only those need catch up for it.

use std::cell::{Cell, RefCell};

use loci_rules::facts::Things as Found;
use loci_rules::rumours::Rumour;
use loci_rules::{
    Facts, Geography, GoodId, KindId, Nursery, Place, PropId, Reading, Reserve, Rulebook, SettlementId, ThingId, Tie,
    Time,
};
use rayon::ThreadPool;

use super::Realm;

/// The realm as it stands, with a record of what has been read that is behind.
pub struct Footprint<'a> {
    pub realm: &'a Realm,
    behind: RefCell<Vec<SettlementId>>,
    is_everywhere: Cell<bool>,
}

impl<'a> Footprint<'a> {
    fn of(realm: &'a Realm, read: impl Fn(&Footprint)) -> Self {
        let footprint = Self { realm, behind: RefCell::default(), is_everywhere: Cell::new(false) };
        if realm.is_behind() {
            read(&footprint);
        }
        footprint
    }

    fn is_stale(&self) -> bool {
        self.is_everywhere.get() || !self.behind.borrow().is_empty()
    }

    pub fn rest_on(&self, settlement: SettlementId) {
        self.behind.borrow_mut().extend(Some(settlement).filter(|&id| self.realm.trails(id)));
    }

    /// The realm, for reading one thing.
    pub fn about(&self, thing: ThingId) -> &'a Realm {
        self.rest_on(self.realm.settlement_of(thing));
        self.realm
    }

    /// The realm, for reading anything.
    pub fn everywhere(&self) -> &'a Realm {
        self.is_everywhere.set(true);
        self.realm
    }
}

impl Realm {
    /// Whether a reading rests on a shard that is behind.
    pub(crate) fn is_behind_for(&self, read: impl Fn(&Footprint)) -> bool {
        Footprint::of(self, read).is_stale()
    }

    /// Brings up to the present all that a reading rests on. Doing so can lead it elsewhere, so it is made again.
    pub(crate) fn settle_for(&mut self, pool: Option<&ThreadPool>, read: impl Fn(&Footprint)) {
        while let footprint = Footprint::of(self, &read)
            && footprint.is_stale()
        {
            let (is_everywhere, behind) = (footprint.is_everywhere.get(), footprint.behind.into_inner());
            if is_everywhere {
                self.settle(pool);
            }
            behind.into_iter().for_each(|id| self.settle_shard(id));
        }
    }
}

impl Facts for Footprint<'_> {
    fn rules(&self) -> &Rulebook {
        self.realm.rules()
    }

    fn geography(&self) -> &dyn Geography {
        self.realm.geography()
    }

    fn now(&self) -> Time {
        self.realm.now
    }

    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        self.about(thing).prop(thing, prop)
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.about(thing).stock(thing, good)
    }

    fn place(&self, thing: ThingId) -> Place {
        self.about(thing).place(thing)
    }

    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.realm.reserved(thing, what)
    }

    fn kind_of(&self, thing: ThingId) -> KindId {
        self.about(thing).kind_of(thing)
    }

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        self.about(owner).tie(owner, prop, other)
    }

    fn nursery(&self, holder: ThingId) -> Nursery {
        self.about(holder).nursery(holder)
    }

    fn is_actor(&self, thing: ThingId) -> bool {
        self.about(thing).is_actor(thing)
    }

    /// What it would find while shards are behind is of no use.
    fn things_of(&self, _: &[KindId]) -> Found {
        self.everywhere();
        Found::new()
    }

    fn sees(&self, actor: ThingId, thing: ThingId) -> bool {
        self.realm.sees(actor, thing)
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.about(knower).rumours(knower)
    }
}
