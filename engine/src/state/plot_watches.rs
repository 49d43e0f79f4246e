//! What has happened in a settlement that the plots which run there have yet to hear of. They hear of it before the next
//! turn, so none of this is saved.

use loci_genii::beliefs::census;
use loci_rules::plot::InstanceId;
use loci_rules::{Fact, Key, KindId, Rulebook, SettlementId, ThingId};

use super::readers::Readers;

/// Stands for a thing's being here, of its kind, and in its own hands. No prop or good has this key, and it sorts last.
const BEING: u16 = u16::MAX;

/// In a settlement where no plot runs it is empty, and costs a test for each change.
#[derive(Clone, Debug, Default)]
pub struct PlotWatches(Option<Box<Watched>>);

#[derive(Clone, Debug, Default)]
struct Watched {
    readers: Readers<Fact>,
    /// A filter of all the keys that have ever been read.
    keys: u64,
    tidings: Tidings,
    /// While the settlement runs ahead of the realm's plots.
    realm: Option<RealmWatch>,
}

/// What the realm's instances have read here.
#[derive(Clone, Debug)]
struct RealmWatch {
    facts: Vec<Fact>,
    /// What [`Watched::keys`] was without them.
    own_keys: u64,
    is_stirred: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Tidings {
    /// The instances that have read something which has changed.
    pub woken: Vec<InstanceId>,
    /// What has been spawned, or has become another kind than this.
    pub newcomers: Vec<(ThingId, Option<KindId>)>,
    /// Something may have left the settlement.
    pub has_departures: bool,
}

impl PlotWatches {
    pub fn being_of(thing: ThingId) -> Fact {
        Fact::new(thing, Key::from_bits(BEING))
    }

    /// In place of what the instance had read before.
    pub fn enter(&mut self, reader: InstanceId, facts: Vec<Fact>) {
        let watched = self.0.get_or_insert_default();
        let keys = facts.iter().map(|fact| fact.key()).filter(|key| key.to_bits() != BEING);
        let keys = keys.fold(0, |filter, key| filter | key.filter_bit());
        watched.keys |= keys;
        watched.realm.iter_mut().for_each(|realm| realm.own_keys |= keys);
        watched.readers.enter(reader, facts);
    }

    pub fn watch_for_realm(&mut self, facts: &[Fact]) {
        let watched = self.0.get_or_insert_default();
        watched.realm = Some(RealmWatch { facts: facts.to_vec(), own_keys: watched.keys, is_stirred: false });
        watched.keys = facts.iter().fold(watched.keys, |filter, fact| filter | fact.key().filter_bit());
    }

    /// Whether one of those has changed, or anything has come, gone or become something else.
    pub fn has_stirred_realm(&self) -> bool {
        self.0.as_ref().and_then(|watched| watched.realm.as_ref()).is_none_or(|realm| realm.is_stirred)
    }

    pub fn stop_watching_for_realm(&mut self) {
        if let Some(watched) = &mut self.0 {
            watched.keys = watched.realm.take().map_or(watched.keys, |realm| realm.own_keys);
        }
    }

    pub fn forget(&mut self, reader: InstanceId) {
        self.0.iter_mut().for_each(|watched| watched.readers.forget(reader));
    }

    /// Whether no change to a prop, a stock or a place could concern any.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_none_or(|watched| watched.keys == 0)
    }

    #[inline]
    pub fn include(&self, fact: Fact) -> bool {
        self.0.as_ref().is_some_and(|it| {
            it.keys & fact.key().filter_bit() != 0
                && (it.readers.include(fact) || it.realm.as_ref().is_some_and(|realm| realm.facts.contains(&fact)))
        })
    }

    #[inline(always)]
    pub fn notice(&mut self, fact: Fact) {
        if self.0.as_ref().is_some_and(|watched| watched.keys & fact.key().filter_bit() != 0) {
            self.wake_readers(fact, fact);
        }
    }

    /// For a thing of which anything may have changed.
    pub fn notice_all(&mut self, thing: ThingId) {
        self.wake_readers(Fact::new(thing, Key::Place), Self::being_of(thing));
    }

    /// For a settlement that is dormant, where changes are not propagated, or that has just woken.
    pub fn notice_everything(&mut self) {
        let Some(Watched { readers, tidings, realm, .. }) = self.0.as_deref_mut() else { return };
        tidings.woken.extend(readers.drain());
        realm.iter_mut().for_each(|realm| realm.is_stirred = true);
    }

    /// For a thing that is no longer here, or no longer what it was.
    pub fn miss(&mut self, thing: ThingId, here: SettlementId) {
        self.notice_all(thing);
        self.notice(census(here));
        self.0.iter_mut().for_each(|watched| watched.tidings.has_departures = true);
    }

    /// For a thing that has been spawned, or that `was` of another kind. It may be the site of a plot now.
    pub fn welcome(&mut self, rules: &Rulebook, thing: ThingId, was: Option<KindId>) {
        if rules.repertoire.has_sites {
            self.0.get_or_insert_default().tidings.newcomers.push((thing, was));
        }
    }

    #[inline]
    pub fn has_tidings(&self) -> bool {
        let any = |it: &Tidings| !it.woken.is_empty() || !it.newcomers.is_empty() || it.has_departures;
        self.0.as_ref().is_some_and(|watched| any(&watched.tidings))
    }

    pub fn take_tidings(&mut self) -> Tidings {
        self.0.as_mut().map(|watched| std::mem::take(&mut watched.tidings)).unwrap_or_default()
    }

    #[inline(never)]
    fn wake_readers(&mut self, first: Fact, last: Fact) {
        let Some(Watched { readers, tidings, realm, .. }) = self.0.as_deref_mut() else { return };
        tidings.woken.extend(std::iter::from_fn(|| readers.pop(first, last)));
        realm.iter_mut().for_each(|realm| realm.is_stirred |= first != last || realm.facts.contains(&first));
    }
}
