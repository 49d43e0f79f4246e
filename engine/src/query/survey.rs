//! Reading one settlement for a picture of it. Nothing here changes the world, or depends on who is looking.

use loci_genii::plan::walking_time;
use loci_genii::{Act, BlockedGoal};
use loci_rules::{Duration, Facts, GoalId, Ledger, Location, Place, SettlementId, SpecialistId, State, ThingId, Time};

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
    /// How long the whole of that way takes. `None` for what stands still.
    pub takes: Option<Duration>,
}

impl Sighting {
    fn at(place: Location) -> Self {
        Self { from: place, to: place, along: 0.0, takes: None }
    }
}

/// A goal that has no way forward.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockedActor {
    pub actor: ThingId,
    pub goal: GoalId,
    /// It has been so for long enough to count as a stall.
    pub stalled: bool,
    /// The goal is not active at present, as outside its hours, and got nowhere when it last was.
    pub resting: bool,
    /// For how long it has been active with no way forward.
    pub stuck_for: Duration,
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
        let takes = Some(traveller.stamp.arrives - traveller.departed);
        return Some(Sighting { from: traveller.from, to: traveller.to, along, takes });
    }
    let (mut last, mut left) = (realm.location_now(thing)?, None);
    let Some(actor) = realm.actor(thing) else { return Some(Sighting::at(last)) };
    let now = actor.clock(realm.now);
    for (next, arrives) in course(realm, actor) {
        if arrives > now {
            let takes = left.map(|left| arrives - left);
            let along = left.zip(takes).map_or(0.0, |(left, takes)| (now - left).0 as f64 / takes.0 as f64);
            return Some(Sighting { from: last, to: next, along, takes: takes.filter(|_| !actor.is_suspended()) });
        }
        (last, left) = (next, Some(arrives));
    }
    Some(Sighting::at(last))
}

/// The actors who are in a settlement or bound for it, but for those that are folded.
pub fn actors_in(realm: &Realm, settlement: SettlementId) -> impl Iterator<Item = ThingId> {
    realm.shards[settlement.index()].parties().flat_map(|party| party.actors.iter()).map(|actor| actor.id)
}

/// The spots that an actor's plan has yet to take it through, within its settlement.
pub fn route(realm: &Realm, actor: ThingId) -> Vec<Location> {
    timed_route(realm, actor).map(|(at, _)| at).collect()
}

/// The same, each with when it is reached. One who is suspended is on its way nowhere.
pub fn timed_route(realm: &Realm, actor: ThingId) -> impl Iterator<Item = (Location, Time)> {
    let stops = realm.actor(actor).filter(|actor| !actor.is_suspended()).into_iter().flat_map(|it| course(realm, it));
    let mut last = None;
    stops.filter(move |&(at, time)| last.replace(at).is_some_and(|last| last != at) && time > realm.now)
}

/// Where an actor's plan has it, and when. It stands still between two entries with the same place.
fn course<'a>(realm: &'a Realm, actor: &'a Actor) -> impl Iterator<Item = (Location, Time)> + 'a {
    let is_left_alone = !actor.is_driven() && actor.asleep.is_none() && realm.traveller_with(actor.id).is_none();
    let (here, now) = (realm.location_now(actor.id).filter(|_| is_left_alone), actor.clock(realm.now));
    here.into_iter().flat_map(move |here @ Location { settlement, .. }| {
        let (layout, speed) =
            (realm.world.atlas.layout(settlement), actor.speed(&realm.world, realm.party_of(actor.id).things));
        let is_walking = actor.cursor.op().is_some_and(|op| matches!(op.act, Act::Walk { .. }));
        let mut last = (if is_walking { actor.cursor.origin } else { here.spot }, actor.cursor.since);
        // A game asks in every frame, and must not pay for the tiles that have been walked already.
        let mut of_the_first = actor.cursor.tiles_from(now);
        actor.cursor.rest().iter().take_while(|op| !op.leaves_settlement()).flat_map(move |op| {
            let ((start, began), known) = (last, of_the_first.take());
            let end = (op.end(settlement).map_or(start, |at| at.spot), began + op.takes);
            last = end;
            let walk = if let Act::Walk { toward, stop } = op.act { Some((toward, stop)) } else { None };
            let tiles = walk.filter(|_| end.1 > now).into_iter().flat_map(move |(toward, stop)| {
                let floor = layout.floor_at(start);
                let mut known = known.map(<[_]>::iter);
                let mut walk = known.is_none().then(|| floor.grid.walk(floor.tile(start), floor.tile(toward)));
                let timed = std::iter::from_fn(move || match &mut known {
                    Some(known) => known.next().copied(),
                    None => {
                        let (tile, length) = walk.as_mut()?.next()?;
                        Some((floor.spot(tile), began + walking_time(length, speed)))
                    }
                });
                timed.take_while(move |&(spot, time)| spot != stop && time < end.1)
            });
            let stops = [(start, began)].into_iter().chain(tiles).chain([end]);
            stops.map(move |(spot, time)| (Location { settlement, spot }, time))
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
        let is_stuck = |it: &BlockedGoal| it.stalled || !it.idle && (it.waits || it.resting);
        actor.mind.status().blocked(realm.now).filter(is_stuck).map(
            |BlockedGoal { goal, stalled, resting, stuck_for, .. }| BlockedActor {
                actor: actor.id,
                goal,
                stalled,
                resting,
                stuck_for,
            },
        )
    })
}

/// Why a goal has no way forward, in words.
pub fn cause_of(realm: &Realm, blockage: &BlockedActor) -> Option<String> {
    let mut all = realm.mind(blockage.actor)?.status().blocked(realm.now);
    Some(all.find(|it| it.goal == blockage.goal)?.why.describe(&realm.world))
}
