//! Reading one settlement for a picture of it. Nothing here changes the world, or depends on who is looking.

use loci_genii::Act;
use loci_genii::plan::walking_time;
use loci_rules::{Facts, GoalId, Ledger, Location, Place, SettlementId, SpecialistId, State, ThingId, Time};

use crate::Engine;
use crate::actors::Actor;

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
pub struct Blockage {
    pub actor: ThingId,
    pub goal: GoalId,
    /// It has been so for long enough to count as a stall.
    pub stalled: bool,
}

impl Engine {
    /// The actors who are in a settlement or bound for it.
    pub fn population(&self, settlement: SettlementId) -> usize {
        let berth = &self.shards.berths[settlement.index()];
        let (shard, atlas) = (berth.shell(), &self.world.atlas);
        let awake = || {
            let folded = shard.present.things.folded.keys().filter(|&&thing| atlas.native(thing).is_actor).count();
            shard.parties().map(|party| party.actors.len()).sum::<usize>() + folded
        };
        berth.hollow().map_or_else(awake, |hollow| hollow.actor_count(shard))
    }

    /// The actors whose smallest area this is, the folded ones too.
    pub fn head_count(&self, area: ThingId) -> u64 {
        self.shards[area.home().index()].head_count(&self.world, area)
    }

    /// The actors in an area who are inside something, such as a boat.
    pub fn riders(&self, area: ThingId) -> Vec<ThingId> {
        let things = &self.shards[area.home().index()].present.things;
        let inside = |holder: &ThingId| things.contents(*holder).iter().chain(things.occupants(*holder)).copied();
        let mut found: Vec<ThingId> = self.on_the_ground(area).into_iter().flatten().flat_map(inside).collect();
        let mut opened = 0;
        while let Some(holder) = found.get(opened).copied() {
            found.extend(inside(&holder));
            opened += 1;
        }
        found.retain(|&thing| self.actor(thing).is_some());
        found
    }

    /// The areas and things that are in a settlement now.
    pub fn present_in(&self, settlement: SettlementId) -> impl Iterator<Item = (ThingId, &State)> {
        let things = self.shards[settlement.index()].present.things.entries();
        things.filter(|(_, thing)| thing.is_present()).map(|(id, thing)| (id, &thing.state))
    }

    /// Those on the roads to a settlement.
    pub fn bound_for(&self, settlement: SettlementId) -> impl Iterator<Item = (ThingId, Sighting)> {
        let travellers = self.shards.shell(settlement).inbox.values();
        travellers.filter_map(|traveller| Some((traveller.id, self.sighting(traveller.id)?)))
    }

    /// Where a thing is, or whatever holds it. A walker is as far as its plan has got, at either level of detail.
    pub fn sighting(&self, mut thing: ThingId) -> Option<Sighting> {
        while let Place::In(holder) = self.place(thing) {
            thing = holder;
        }
        if let Some(traveller) = self.traveller_with(thing) {
            let along = self.whereabouts(thing).along_road?;
            return Some(Sighting { from: traveller.from, to: traveller.to, along });
        }
        let here = self.location_now(thing)?;
        let (mut last, mut last_time) = (here, None);
        for (next, arrives) in self.course(thing) {
            if arrives.0 > self.now.0 {
                let along = last_time.map_or(0.0, |left: i64| (self.now.0 - left) as f64 / (arrives.0 - left) as f64);
                return Some(Sighting { from: last, to: next, along });
            }
            (last, last_time) = (next, Some(arrives.0));
        }
        Some(Sighting::at(last))
    }

    /// The spots that an actor's plan has yet to take it through, within its settlement.
    pub fn route(&self, actor: ThingId) -> Vec<Location> {
        let mut route: Vec<_> = self.course(actor).filter(|&(_, time)| time > self.now).map(|(at, _)| at).collect();
        route.dedup();
        route
    }

    /// Where an actor's plan has it, and when. It stands still between two entries with the same place.
    fn course(&self, id: ThingId) -> impl Iterator<Item = (Location, Time)> {
        let is_left_alone = |actor: &&Actor| {
            !actor.is_driven() && !actor.is_suspended() && actor.asleep.is_none() && self.traveller_with(id).is_none()
        };
        let walker = self.actor(id).filter(is_left_alone).zip(self.location_now(id));
        walker.into_iter().flat_map(move |(actor, here @ Location { settlement, .. })| {
            let (layout, speed) =
                (self.world.atlas.layout(settlement), self.world.rules.kind(self.kind_of(id)).tiles_a_second);
            let is_walking = actor.cursor.op().is_some_and(|op| matches!(op.act, Act::Walk { .. }));
            let mut end = (if is_walking { actor.cursor.origin } else { here.spot }, actor.cursor.since);
            actor.cursor.rest().iter().take_while(|op| !op.leaves_settlement()).flat_map(move |op| {
                let (start, began) = end;
                end = (op.end(settlement).map_or(start, |at| at.spot), began + op.takes);
                let mut stops = vec![(start, began)];
                if let Act::Walk { toward, stop } = op.act
                    && end.1 > self.now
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
    pub fn posts_in(&self, settlement: SettlementId) -> impl Iterator<Item = (ThingId, SpecialistId, bool)> {
        let instances = self.shards.shell(settlement).specialists.instances.iter();
        instances.map(|(post, instance)| (post.site, post.specialist, instance.open))
    }

    /// The actors who hold a role in a settlement, each once.
    pub fn members_in(&self, settlement: SettlementId) -> Vec<ThingId> {
        let mut members: Vec<_> =
            self.shards.shell(settlement).specialists.all_members().map(|(actor, ..)| actor).collect();
        members.sort_unstable();
        members.dedup();
        members
    }

    pub fn ledger_of(&self, settlement: SettlementId) -> &Ledger {
        &self.shards.shell(settlement).ledger
    }

    /// Those of the actors who are in a settlement or bound for it.
    pub fn blockages_in(&self, settlement: SettlementId) -> impl Iterator<Item = Blockage> {
        let actors = self.shards.shell(settlement).parties().flat_map(|party| party.actors.iter());
        actors.filter(|actor| actor.asleep.is_none()).flat_map(move |actor| {
            let goals = &actor.mind.genius.goals;
            goals.troubles.iter().filter_map(move |trouble| {
                let stalled = goals.stalled(self.now).any(|stall| stall.goal == trouble.goal);
                let is_blocked = goals.state(trouble.goal).blocked && !trouble.idle;
                (stalled || is_blocked).then(|| Blockage { actor: actor.id, goal: goals.id(trouble.goal), stalled })
            })
        })
    }

    /// Why a goal has no way forward, in words.
    pub fn cause_of(&self, blockage: &Blockage) -> Option<String> {
        let goals = &self.mind(blockage.actor)?.genius.goals;
        let trouble = goals.troubles.iter().find(|trouble| goals.id(trouble.goal) == blockage.goal)?;
        Some(trouble.why.describe(&self.world))
    }
}
