//! Moving the body: tile by tile, or a room at a time.

use loci_genii::motivation::way_to_a_lure;
use loci_genii::plan::walking_time;
use loci_genii::{Act, Message, Op};
use loci_rules::attempt::shut_in;
use loci_rules::state::Changed;
use loci_rules::{Bindings, Fact, Key, Location, Place, Reason, Spot, Time};

use super::{Body, Failure, Turn, TurnResult};
use crate::state::Context;
use crate::truth::Truth;

impl Turn<'_> {
    /// Whether somebody's rules are waiting on each step that is taken on the actor's map.
    #[inline]
    fn is_watched(&self) -> bool {
        self.world.rules.measures_everybody || self.state.eyes.lookouts.watch(self.body.floor.owner)
    }

    /// When the walk in hand reaches the next tile that calls for a turn. If it does not go by tiles, that is one in
    /// another area, near a lure, or in sight of something that is not as the actor believes.
    #[inline]
    pub(super) fn next_halt(&mut self) -> Option<Time> {
        let &Op { act: Act::Walk { toward, stop }, .. } = self.actor.cursor.op()? else { return None };
        let (layout, here) = (self.layout(), self.here());
        if self.state.expansion.has(self.body.floor.owner as usize) || self.is_watched() {
            let speed = self.speed();
            let next = self.actor.cursor.next_tile(layout, here, speed);
            self.actor.cursor.halt = next.filter(|&(spot, _)| spot != stop);
            return self.actor.cursor.halt.map(|(_, time)| time);
        }
        let is_plain = self.body.floor.areas.len() == 1 && self.actor.mind.status().lures().is_empty();
        self.actor.cursor.halt = if is_plain { None } else { self.next_landmark([here, toward, stop]) };
        match (self.actor.cursor.halt, self.first_surprise(toward)) {
            (Some((_, time)), surprise) => Some(time.min(surprise.unwrap_or(time))),
            (None, surprise) => surprise,
        }
    }

    /// The first tile before `stop` that is in another area or near a lure, and when it is reached.
    #[inline(never)]
    fn next_landmark(&self, [here, toward, stop]: [Spot; 3]) -> Option<(Spot, Time)> {
        let (cursor, floor, exit) = (&self.actor.cursor, self.body.floor, self.layout().first_beyond(here, toward));
        let end = if exit == toward { stop } else { exit };
        let is_lured = !self.actor.mind.status().lures().is_empty();
        let spot = is_lured.then(|| self.first_near_a_lure([here, toward], [end, stop])).flatten().unwrap_or(end);
        let left = |from: Spot| floor.grid.cost(floor.tile(from), floor.tile(toward));
        let left_there = (spot != stop).then(|| left(spot)).filter(|&there| there > left(stop))?;
        Some((spot, cursor.since + walking_time(left(cursor.origin) - left_there, self.speed())))
    }

    /// Of the tiles of a walk that come before either of its `ends`.
    #[inline(never)]
    fn first_near_a_lure(&self, [here, toward]: [Spot; 2], ends: [Spot; 2]) -> Option<Spot> {
        let (mind, mut safe_until) = (&self.actor.mind, 0);
        let lures = Some(mind.status().lures()).filter(|_| !ends.contains(&here))?;
        let floor = self.body.floor;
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

    /// Takes the walk in hand over the tiles that it reaches by `until`, which is before its end.
    pub(super) fn walk_until(&mut self, until: Time, result: &mut TurnResult) {
        let Some(&Op { act: Act::Walk { stop, .. }, .. }) = self.actor.cursor.op() else { return };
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
        let floor = if self.body.floor.contains(spot) { self.body.floor } else { layout.floor_at(spot) };
        self.work.may_look_out |= floor.owner != self.body.floor.owner;
        self.body = Body { spot, floor, ..self.body };
        let lures = mind.status().lures();
        result.weigh |=
            !lures.is_empty() && at >= self.now && way_to_a_lure(self.world, mind.temperament(), here, lures) == 0;
        if new_area {
            self.state.memories.note_stay(self.world, actor, (here, mind.status().activity()), at);
        }
        if self.world.rules.kind(self.kind()).sensors.is_some() {
            self.turn_toward(from, spot);
        }
        if self.is_watched() || self.actor.is_driven() && (new_area || stops) {
            self.announce_move_from(was);
        } else if new_area || stops {
            // Where a walk last landed depends on the detail, and where it began does not.
            let origin = Place::At(Location { spot: self.actor.cursor.origin, ..here });
            self.announce_move_from(if self.actor.is_walking() { origin } else { was });
        }
        result.news |= self.perceive_in_passing(at, new_area.then_some(areas[0]), stops);
    }

    /// One who sets out from inside a thing leaves it at once, or it could be carried off its route.
    #[inline]
    pub(super) fn step_out(&mut self, here: Spot, at: Time) -> Result<(), Failure> {
        let Some(body) = self.state.things.entry(self.actor.id) else { return Ok(()) };
        // Others must no longer take it to be where it began, either.
        if matches!(body.state.place, Place::In(_)) || body.changes & Changed::PLACE == 0 {
            return self.stand_at(here, body.state.place, at);
        }
        Ok(())
    }

    #[inline(never)]
    fn stand_at(&mut self, spot: Spot, was: Place, at: Time) -> Result<(), Failure> {
        let (truth, actor) = (truth!(self, at), self.actor.id);
        if let Some((holder, open)) = shut_in(&truth, actor) {
            let lessons = open.expr.levers(&truth, &Bindings::new(actor, holder));
            return Err(Failure { reason: Reason::ShutIn(holder), learned: self.learn(&lessons, at) });
        }
        let place = Place::At(Location { settlement: self.settlement, spot });
        self.state.things.set_place(self.world, self.actor.id, place);
        if matches!(was, Place::In(_)) {
            self.announce_move_from(was);
        }
        Ok(())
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
        let last_tile = || Some(floor.spot(floor.grid.approach(floor.tile(from), floor.tile(onto), 1)?.0));
        // From one anchor to the next is a single step.
        let before = floor.contains(from).then(|| if floor.anchors.is_empty() { last_tile() } else { Some(from) });
        if let Some(offset) = before.flatten().and_then(|before| layout.offset(before, onto)).filter(|_| from != onto) {
            // The nearest of the eight ways.
            let eighth = |along: i32| {
                if 5 * along.abs() < 2 * offset[0].abs().max(offset[1].abs()) { 0 } else { along.signum() as i8 }
            };
            self.state.eyes.facings.insert(self.actor.id, offset.map(eighth));
        }
    }
}
