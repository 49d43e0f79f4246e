//! Letting a command in. It must meet the world as that would be in full detail, and yet a refusal must change nothing,
//! since even landing a stretch early could change who wins a race.

use std::collections::BTreeMap;

use loci_rules::{Geography, SettlementId, ThingId};

use crate::realm::{Phase, Realm, ShardSlot};
use crate::shard::Depth;
use crate::state::Stamp;

/// What a command bears on.
#[derive(Default)]
pub struct Scope {
    /// Each with how far it must have caught up.
    pub settlements: BTreeMap<SettlementId, Depth>,
    /// What may be folded, and is to be brought back for good.
    pub clutter: Vec<ThingId>,
}

impl Scope {
    pub fn with(mut self, settlement: SettlementId, depth: Depth) -> Self {
        self.settlements.entry(settlement).and_modify(|own| *own = depth.max(*own)).or_insert(depth);
        self
    }

    pub fn with_clutter(mut self, realm: &Realm, thing: ThingId, depth: Depth) -> Self {
        let folds = realm.world.rules.kind(realm.world.atlas.kind_of(thing)).folds;
        self.clutter.extend(folds.then_some(thing));
        if folds { self.with(thing.home(), depth) } else { self }
    }
}

/// Validates a command, and if it passes, has all that it bears on catch up.
pub fn admit<T>(
    realm: &mut Realm,
    scope: Scope,
    validate: impl FnOnce(&Realm) -> Result<T, String>,
) -> Result<T, String> {
    scope.settlements.keys().for_each(|&id| realm.catch_up(id, Depth::Due));
    let sleepers = scope.settlements.iter().filter(|&(&id, &depth)| depth >= Depth::Awake && realm.is_dormant(id));
    let waking = Waking::begin(realm, sleepers.map(|(&id, _)| id).collect());
    let valid = validate(realm).inspect_err(|_| waking.take_back(realm))?;
    scope.settlements.into_iter().for_each(|(id, depth)| realm.catch_up(id, depth));
    scope.clutter.into_iter().for_each(|thing| realm.keep(thing));
    Ok(valid)
}

/// What a dormant settlement is like now can be known only by replaying its day, which cannot be undone. So it is kept
/// as it slept until the command has passed. No shard that is awake is ever copied.
struct Waking {
    asleep: Vec<ShardSlot>,
    events: usize,
}

impl Waking {
    fn begin(realm: &mut Realm, sleepers: Vec<SettlementId>) -> Self {
        let asleep = sleepers.iter().map(|id| realm.shards.slots[id.index()].clone()).collect();
        let waking = Self { asleep, events: realm.events.list.len() };
        sleepers.into_iter().for_each(|id| realm.catch_up(id, Depth::Awake));
        waking
    }

    fn take_back(self, realm: &mut Realm) {
        realm.events.list.truncate(self.events);
        let world = realm.world.clone();
        // Some have set out during the replay.
        for shard in self.asleep.iter().map(ShardSlot::shell) {
            let (id, first) = (shard.state.id, shard.roads.departures);
            let since = realm.shards.shell(id).roads.departures.wrapping_sub(first);
            let is_new = |stamp: &Stamp| stamp.sender == id && stamp.sequence.wrapping_sub(first) < since;
            let mut recalled = Vec::new();
            for road in world.atlas.settlement(id).roads.iter().filter(|_| since > 0) {
                realm.shards.shell_mut(road.to.settlement).roads.inbox.retain(|stamp, traveller| {
                    recalled.extend(traveller.party.things.visitors().iter().filter(|_| is_new(stamp)));
                    !is_new(stamp)
                });
                realm.book(road.to.settlement);
            }
            realm.note_whereabouts(&recalled, id);
        }
        for slot in self.asleep {
            let id = slot.shell().state.id;
            realm.shards.slots[id.index()] = slot;
            realm.collect_from(id, Phase::BeforeTurns);
        }
    }
}
