//! What decides how each actor perceives, beyond its kind's sensors.

use std::collections::{BTreeMap, BTreeSet};

use loci_lod::layout::Local;
use loci_rules::{SettlementId, ThingId};

/// The direction of an actor's last step. `[0, 0]` before its first.
pub type Facing = [i8; 2];

#[derive(Clone, Debug, Default)]
pub struct Eyes {
    /// What the host says that each of these actors sees, sorted.
    pub sights: BTreeMap<ThingId, Vec<ThingId>>,
    /// For the actors that have sensors, and have taken a step here.
    pub facings: BTreeMap<ThingId, Facing>,
    pub lookouts: Lookouts,
    pub files: Files,
}

impl Eyes {
    /// For one that perceives nothing here any more.
    pub fn close(&mut self, id: ThingId) {
        self.sights.remove(&id);
        self.facings.remove(&id);
        self.lookouts.post(id, None);
        self.files.leave(id);
    }
}

/// The actors whose rules are waiting on where somebody stands. A map with one on it is walked tile by tile, and each step
/// is news, whether or not it is expanded.
/// A map is known by the area that owns it.
#[derive(Clone, Debug, Default)]
pub struct Lookouts {
    /// The map that each was on at its last turn.
    maps: BTreeMap<ThingId, Local>,
    counts: BTreeMap<Local, u32>,
}

impl Lookouts {
    #[inline]
    pub fn watch(&self, map: Local) -> bool {
        !self.counts.is_empty() && self.counts.contains_key(&map)
    }

    #[inline]
    pub fn includes(&self, actor: ThingId) -> bool {
        !self.maps.is_empty() && self.maps.contains_key(&actor)
    }

    /// Says which map an actor watches, if any. True if nobody watched that before.
    pub fn post(&mut self, actor: ThingId, map: Option<Local>) -> bool {
        let was = map.map_or(self.maps.get(&actor).copied(), |map| self.maps.insert(actor, map));
        if was == map {
            return false;
        }
        if let Some(old) = was
            && let Some(count) = self.counts.remove(&old).filter(|&count| count > 1)
        {
            self.counts.insert(old, count - 1);
        }
        let Some(map) = map else {
            self.maps.remove(&actor);
            return false;
        };
        *self.counts.entry(map).and_modify(|count| *count += 1).or_insert(1) == 1
    }

    pub fn iter(&self) -> impl Iterator<Item = (ThingId, Local)> {
        self.maps.iter().map(|(&actor, &map)| (actor, map))
    }
}

/// Who walks in step behind whom, and so need not look where that one goes.
#[derive(Clone, Debug, Default)]
pub struct Files {
    leaders: BTreeMap<ThingId, ThingId>,
    /// The same pairs, with the leader first.
    followers: BTreeSet<(ThingId, ThingId)>,
}

impl Files {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.leaders.is_empty()
    }

    #[inline]
    pub fn leader_of(&self, follower: ThingId) -> Option<ThingId> {
        if self.is_empty() { None } else { self.leaders.get(&follower).copied() }
    }

    pub fn behind(&self, leader: ThingId) -> impl Iterator<Item = ThingId> {
        self.followers
            .range((leader, ThingId::new(SettlementId::at(0), 0))..)
            .take_while(move |it| it.0 == leader)
            .map(|it| it.1)
    }

    pub fn join(&mut self, follower: ThingId, leader: ThingId) {
        self.leave(follower);
        self.leaders.insert(follower, leader);
        self.followers.insert((leader, follower));
    }

    pub fn leave(&mut self, follower: ThingId) {
        if let Some(leader) = self.leaders.remove(&follower) {
            self.followers.remove(&(leader, follower));
        }
    }

    /// Each follower, and its leader.
    pub fn iter(&self) -> impl Iterator<Item = (ThingId, ThingId)> {
        self.leaders.iter().map(|(&follower, &leader)| (follower, leader))
    }
}
