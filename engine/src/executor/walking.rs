//! Moving the body: tile by tile, or a room at a time.

use loci_genii::motivation::way_to_a_lure;
use loci_genii::plan::walking_time;
use loci_genii::{Act, Message, Op};
use loci_rules::state::Changed;
use loci_rules::{Fact, Key, Location, Place, Spot, Time};

use super::{Turn, TurnResult};

impl Turn<'_> {
    /// Whether somebody's rules are waiting on each step that is taken on a spot's map.
    #[inline]
    fn is_watched(&self, spot: Spot) -> bool {
        self.world.rules.measures_everybody || self.state.eyes.lookouts.watch(self.layout().floor_at(spot).owner)
    }

    /// When the walk in hand reaches the next tile that calls for a turn. If it does not go by tiles, that is one in
    /// another area, near a lure, or in sight of something that is not as the actor believes.
    #[inline]
    pub(super) fn next_halt(&mut self) -> Option<Time> {
        let &Op { act: Act::Walk { toward, stop }, .. } = self.actor.cursor.op()? else { return None };
        let (layout, here) = (self.layout(), self.here());
        if self.state.expansion.on_map(layout, here) || self.is_watched(here) {
            let speed = self.speed();
            let next = self.actor.cursor.next_tile(layout, here, speed);
            self.actor.cursor.halt = next.filter(|&(spot, _)| spot != stop);
            return self.actor.cursor.halt.map(|(_, time)| time);
        }
        let is_plain = layout.floor_at(here).areas.len() == 1 && self.actor.mind.status().lures().is_empty();
        self.actor.cursor.halt = if is_plain { None } else { self.next_landmark([here, toward, stop]) };
        self.actor.cursor.halt.map(|(_, time)| time).into_iter().chain(self.first_surprise(here)).min()
    }

    /// The first tile before `stop` that is in another area or near a lure, and when it is reached.
    #[inline(never)]
    fn next_landmark(&self, [here, toward, stop]: [Spot; 3]) -> Option<(Spot, Time)> {
        let (layout, cursor) = (self.layout(), &self.actor.cursor);
        let (floor, exit) = (layout.floor_at(here), layout.first_beyond(here, toward));
        let end = if exit == toward { stop } else { exit };
        let spot = self.first_near_a_lure([here, toward], [end, stop]).unwrap_or(end);
        let left = |from: Spot| floor.grid.cost(floor.tile(from), floor.tile(toward));
        let left_there = (spot != stop).then(|| left(spot)).filter(|&there| there > left(stop))?;
        Some((spot, cursor.since + walking_time(left(cursor.origin) - left_there, self.speed())))
    }

    /// Of the tiles of a walk that come before either of its `ends`.
    #[inline]
    fn first_near_a_lure(&self, [here, toward]: [Spot; 2], ends: [Spot; 2]) -> Option<Spot> {
        let (mind, mut safe_until) = (&self.actor.mind, 0);
        let lures = Some(mind.status().lures()).filter(|lures| !lures.is_empty() && !ends.contains(&here))?;
        let floor = self.layout().floor_at(here);
        let tiles =
            floor.grid.walk(floor.tile(here), floor.tile(toward)).map(|(tile, length)| (floor.spot(tile), length));
        for (spot, length) in tiles.take_while(|(spot, _)| !ends.contains(spot)) {
            if u64::from(length) >= safe_until {
                match way_to_a_lure(
                    self.world,
                    mind.temperament(),
                    Location { settlement: self.settlement, spot },
                    lures,
                ) {
                    0 => return Some(spot),
                    way => safe_until = way.saturating_add(length.into()),
                }
            }
        }
        None
    }

    /// Takes the walk in hand over the tiles that it reaches by `until`, which may be all of them.
    pub(super) fn walk_until(&mut self, until: Time, result: &mut TurnResult) {
        let Some(&Op { act: Act::Walk { stop, .. }, takes, .. }) = self.actor.cursor.op() else { return };
        let ends = self.actor.cursor.since + takes;
        if ends <= until {
            return self.end_move(stop, ends, result);
        }
        // One who is fast enough passes several tiles in a millisecond.
        let (layout, here, speed) = (self.layout(), self.here(), self.speed());
        if let Some((spot, at)) = self.actor.cursor.halt.take().filter(|&(_, at)| at == until && speed < 1000.0) {
            return self.arrive(spot, at, false, result);
        }
        let ahead = self.actor.cursor.tiles_ahead(layout, here, speed);
        if let Some(&(spot, at)) = ahead.iter().take_while(|&&(spot, at)| at <= until && spot != stop).last() {
            self.arrive(spot, at, false, result);
        }
    }

    /// The end of the move in hand is a stop only if no other follows.
    pub(super) fn end_move(&mut self, spot: Spot, at: Time, result: &mut TurnResult) {
        let goes_on = self.actor.cursor.rest().get(1).is_some_and(|next| next.is_move() && !next.leaves_settlement());
        self.arrive(spot, at, !goes_on, result);
    }

    /// Puts the actor on a spot, and has it look about.
    pub(super) fn arrive(&mut self, spot: Spot, at: Time, stops: bool, result: &mut TurnResult) {
        let (layout, actor, from) = (self.layout(), self.actor.id, self.here());
        let (was, areas) = (self.state.things.place(actor), [layout.area_at(from), layout.area_at(spot)]);
        let new_area = areas[0] != areas[1];
        let (here, mind) = (Location { settlement: self.settlement, spot }, &self.actor.mind);
        self.state.things.step(self.world, actor, here, areas);
        let lures = mind.status().lures();
        result.weigh |=
            !lures.is_empty() && at >= self.now && way_to_a_lure(self.world, mind.temperament(), here, lures) == 0;
        if new_area {
            self.work.may_look_out = true;
            self.state.memories.note_stay(self.world, actor, (here, mind.status().activity()), at);
        }
        if self.world.rules.kind(self.kind()).sensors.is_some() {
            self.turn_toward(from, spot);
        }
        if self.is_watched(spot) || self.actor.is_driven() && (new_area || stops) {
            self.announce_move_from(was);
        } else if new_area || stops {
            // Where a walk last landed depends on the detail, and where it began does not.
            let origin = Place::At(Location { spot: self.actor.cursor.origin, ..here });
            self.announce_move_from(if self.actor.is_walking() { origin } else { was });
        }
        result.news |= self.perceive_in_passing(spot, at, new_area.then_some(areas[0]), stops);
        // People are not noted in passing, so a plan that counts on one is looked over on arrival.
        let counts_on_somebody = |op: &Op| matches!(&op.act, Act::Do { cast, .. } if cast[0] != actor && self.state.things.is_actor(self.world, cast[0]));
        result.news |= (new_area || stops) && self.actor.cursor.rest().iter().any(counts_on_somebody);
    }

    /// One who sets out from inside a thing leaves it at once, or it could be carried off its route.
    pub(super) fn step_out(&mut self, here: Spot) {
        let (actor, was) = (self.actor.id, self.state.things.place(self.actor.id));
        if matches!(was, Place::In(_)) {
            self.state.things.set_place(
                self.world,
                actor,
                Place::At(Location { settlement: self.settlement, spot: here }),
            );
            self.announce_move_from(was);
        } else if self.state.things.entry(actor).is_some_and(|thing| thing.changes & Changed::PLACE == 0) {
            // Others must no longer take it to be where it began.
            self.state.things.set_place(self.world, actor, was);
        }
    }

    fn announce_move_from(&mut self, was: Place) {
        let (actor, fact) = (self.actor.id, Fact::new(self.actor.id, Key::Place));
        if self.state.things.is_watched_by_others(actor)
            || self.state.specialists.watches.include(fact)
            || self.state.plot_watches.include(fact)
        {
            self.work.buffer.vacated.push((actor, was));
            self.work.buffer.changed.push(fact);
        }
        self.actor.mind.tell(Message::Changed(fact), self.now);
    }

    /// Faces the way of the last step onto a spot, which for an atomic walk is the last of many.
    #[inline(never)]
    fn turn_toward(&mut self, from: Spot, onto: Spot) {
        let (layout, floor) = (self.layout(), self.layout().floor_at(onto));
        let last_step =
            floor.contains(from).then(|| floor.grid.approach(floor.tile(from), floor.tile(onto), 1)).flatten();
        if let Some(offset) =
            last_step.and_then(|(before, _)| layout.offset(floor.spot(before), onto)).filter(|_| from != onto)
        {
            self.state.eyes.facings.insert(self.actor.id, offset.map(|along| along.signum() as i8));
        }
    }
}
