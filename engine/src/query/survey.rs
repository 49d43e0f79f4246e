//! Reading one settlement for a picture of it. Nothing here changes the world, or depends on who is looking.

use loci_genii::plan::walking_time;
use loci_genii::{Act, BlockedGoal};
use loci_rules::{Facts, GoalId, Ledger, Location, Place, SettlementId, SpecialistId, State, ThingId, Time};

use super::places;
use crate::realm::Realm;
use crate::state::Actor;

/// Somewhere on the straight way between two spots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    pub from: Location,
    pub to: Location,
    /// From 0 to 1.
    pub along: f64,
}

impl Sighting {
    fn at(place: Location) -> Self {
        Self { from: place, to: place, along: 0.0 }
    }
}

/// A goal that has no way forward.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockedActor {
    pub actor: ThingId,
    pub goal: GoalId,
    /// It has been so for long enough to count as a stall.
    pub stalled: bool,
}

/// The actors who are in a settlement or bound for it.
pub fn population(realm: &Realm, settlement: SettlementId) -> usize {
    let slot = &realm.shards.slots[settlement.index()];
    let (shard, atlas) = (slot.shell(), &realm.world.atlas);
    let awake = || {
        let folded = shard.state.things.folded.keys().filter(|&&thing| atlas.native(thing).is_actor).count();
        shard.parties().map(|party| party.actors.len()).sum::<usize>() + folded
    };
    slot.lazy().map_or_else(awake, |lazy| lazy.actor_count(shard))
}

/// The actors whose smallest area this is, the folded ones too.
pub fn head_count(realm: &Realm, area: ThingId) -> u64 {
    realm.shards[area.home().index()].state.head_count(&realm.world, area)
}

/// The actors in an area who are inside something, such as a boat.
pub fn riders(realm: &Realm, area: ThingId) -> Vec<ThingId> {
    let things = &realm.shards[area.home().index()].state.things;
    let inside = |holder: &ThingId| things.contents(*holder).iter().chain(things.occupants(*holder)).copied();
    let mut found: Vec<ThingId> = places::on_the_ground(realm, area).into_iter().flatten().flat_map(inside).collect();
    let mut opened = 0;
    while let Some(holder) = found.get(opened).copied() {
        found.extend(inside(&holder));
        opened += 1;
    }
    found.retain(|&thing| realm.actor(thing).is_some());
    found
}

/// The areas and things that are in a settlement now.
pub fn present_in(realm: &Realm, settlement: SettlementId) -> impl Iterator<Item = (ThingId, &State)> {
    let things = realm.shards[settlement.index()].state.things.entries();
    things.filter(|(_, thing)| thing.is_present()).map(|(id, thing)| (id, &thing.state))
}

/// Those on the roads to a settlement.
pub fn bound_for(realm: &Realm, settlement: SettlementId) -> impl Iterator<Item = (ThingId, Sighting)> {
    let travellers = realm.shards.shell(settlement).roads.inbox.values();
    travellers.filter_map(|traveller| Some((traveller.id, sighting(realm, traveller.id)?)))
}

/// Where a thing is, or whatever holds it. A walker is as far as its plan has got, at either level of detail.
pub fn sighting(realm: &Realm, mut thing: ThingId) -> Option<Sighting> {
    while let Place::In(holder) = realm.place(thing) {
        thing = holder;
    }
    if let Some(traveller) = realm.traveller_with(thing) {
        let along = places::whereabouts(realm, thing).along_road?;
        return Some(Sighting { from: traveller.from, to: traveller.to, along });
    }
    let here = realm.location_now(thing)?;
    let (mut last, mut last_time) = (here, None);
    for (next, arrives) in course(realm, thing) {
        if arrives.0 > realm.now.0 {
            let along = last_time.map_or(0.0, |left: i64| (realm.now.0 - left) as f64 / (arrives.0 - left) as f64);
            return Some(Sighting { from: last, to: next, along });
        }
        (last, last_time) = (next, Some(arrives.0));
    }
    Some(Sighting::at(last))
}

/// The spots that an actor's plan has yet to take it through, within its settlement.
pub fn route(realm: &Realm, actor: ThingId) -> Vec<Location> {
    let mut route: Vec<_> = course(realm, actor).filter(|&(_, time)| time > realm.now).map(|(at, _)| at).collect();
    route.dedup();
    route
}

/// Where an actor's plan has it, and when. It stands still between two entries with the same place.
fn course(realm: &Realm, id: ThingId) -> impl Iterator<Item = (Location, Time)> {
    let is_left_alone = |actor: &&Actor| {
        !actor.is_driven() && !actor.is_suspended() && actor.asleep.is_none() && realm.traveller_with(id).is_none()
    };
    let walker = realm.actor(id).filter(is_left_alone).zip(realm.location_now(id));
    walker.into_iter().flat_map(move |(actor, here @ Location { settlement, .. })| {
        let (layout, speed) =
            (realm.world.atlas.layout(settlement), actor.speed(&realm.world, realm.party_of(id).things));
        let is_walking = actor.cursor.op().is_some_and(|op| matches!(op.act, Act::Walk { .. }));
        let mut end = (if is_walking { actor.cursor.origin } else { here.spot }, actor.cursor.since);
        actor.cursor.rest().iter().take_while(|op| !op.leaves_settlement()).flat_map(move |op| {
            let (start, began) = end;
            end = (op.end(settlement).map_or(start, |at| at.spot), began + op.takes);
            let mut stops = vec![(start, began)];
            if let Act::Walk { toward, stop } = op.act
                && end.1 > realm.now
            {
                let floor = layout.floor_at(start);
                let tiles = floor.grid.walk(floor.tile(start), floor.tile(toward));
                let timed = tiles.map(|(tile, length)| (floor.spot(tile), began + walking_time(length, speed)));
                stops.extend(timed.take_while(|&(spot, time)| spot != stop && time < end.1));
            }
            stops.push(end);
            stops.into_iter().map(move |(spot, time)| (Location { settlement, spot }, time))
        })
    })
}

/// Each specialist in a settlement, with its site and whether it is open.
pub fn posts_in(realm: &Realm, settlement: SettlementId) -> impl Iterator<Item = (ThingId, SpecialistId, bool)> {
    let instances = realm.shards.shell(settlement).state.specialists.instances.iter();
    instances.map(|(post, instance)| (post.site, post.specialist, instance.open))
}

/// The actors who hold a role in a settlement, each once.
pub fn members_in(realm: &Realm, settlement: SettlementId) -> Vec<ThingId> {
    let mut members: Vec<_> =
        realm.shards.shell(settlement).state.specialists.all_members().map(|(actor, ..)| actor).collect();
    members.sort_unstable();
    members.dedup();
    members
}

pub fn ledger_of(realm: &Realm, settlement: SettlementId) -> &Ledger {
    &realm.shards.shell(settlement).state.ledger
}

/// Those of the actors who are in a settlement or bound for it.
pub fn blockages_in(realm: &Realm, settlement: SettlementId) -> impl Iterator<Item = BlockedActor> {
    let actors = realm.shards.shell(settlement).parties().flat_map(|party| party.actors.iter());
    actors.filter(|actor| actor.asleep.is_none()).flat_map(move |actor| {
        let blocked = actor.mind.status().blocked(realm.now).filter(|it| it.stalled || it.waits && !it.idle);
        blocked.map(|BlockedGoal { goal, stalled, .. }| BlockedActor { actor: actor.id, goal, stalled })
    })
}

/// Why a goal has no way forward, in words.
pub fn cause_of(realm: &Realm, blockage: &BlockedActor) -> Option<String> {
    let mut all = realm.mind(blockage.actor)?.status().blocked(realm.now);
    Some(all.find(|it| it.goal == blockage.goal)?.why.describe(&realm.world))
}
