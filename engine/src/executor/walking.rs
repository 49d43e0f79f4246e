//! Moving the body: tile by tile, or from area to area, and what it sees on the way.

use loci_genii::motivation::is_lured;
use loci_genii::plan::walking_time;
use loci_genii::{Act, Op};
use loci_lod::Passage;
use loci_rules::{Fact, Key, Location, Place, Spot, Time};

use super::{Tidings, Turn};
use crate::actors::Actor;
use crate::cursor::Cursor;
use crate::senses::Senses;
use crate::truth::Truth;

impl Turn<'_> {
    /// Takes the walk in hand over the tiles that it reaches by `until`.
    pub(super) fn walk_until(&mut self, until: Time, tidings: &mut Tidings) {
        let (layout, speed) = (self.layout(), self.speed());
        let mut here = self.here();
        while let Some((spot, at)) = self.actor.cursor.next_tile(layout, here, speed).filter(|&(_, at)| at <= until) {
            self.arrive(spot, at, false, tidings);
            here = spot;
        }
    }

    /// An atomic walk has no tiles, but the actor still sees each area that lies between its two ends.
    pub(super) fn pass_through_rooms(&mut self, toward: Spot, stop: Spot, tidings: &mut Tidings) {
        let (layout, here) = (self.layout(), self.here());
        let (floor, last) = (layout.floor_at(here), layout.area_at(stop));
        let mut area = layout.area_at(here);
        if floor.areas.len() == 1 || area == last && area != floor.owner {
            return;
        }
        let Cursor { since, origin, .. } = self.actor.cursor;
        let walked = floor.grid.cost(floor.tile(origin), floor.tile(toward))
            - floor.grid.cost(floor.tile(here), floor.tile(toward));
        for (tile, length) in floor.grid.walk(floor.tile(here), floor.tile(toward)) {
            let spot = floor.spot(tile);
            if spot == stop || layout.area_at(spot) == last && last != floor.owner {
                return;
            }
            if std::mem::replace(&mut area, layout.area_at(spot)) != layout.area_at(spot) {
                self.arrive(spot, since + walking_time(walked + length, self.speed()), false, tidings);
            }
        }
    }

    /// Puts the actor on a spot. It looks about on every tile that is expanded, and on coming into a new room.
    pub(super) fn arrive(&mut self, spot: Spot, at: Time, stops: bool, tidings: &mut Tidings) {
        let (layout, actor, from) = (self.layout(), self.actor.id, self.here());
        let (was, new_area) = (self.things.place(actor), layout.area_at(spot) != layout.area_at(from));
        self.things.set_place(self.world, actor, Place::At(Location { settlement: self.settlement, spot }));
        if self.world.rules.kind(self.things.kind_of(self.world, actor)).sensors.is_some() {
            self.turn_toward(from, spot);
        }
        tidings.weigh |= at >= self.now && self.is_lured_at(spot, 0.0);
        if new_area {
            let (here, activity) =
                (Location { settlement: self.settlement, spot }, self.actor.mind.genius.stack.activity());
            self.things.note_stay(self.world, actor, (here, activity), at);
        }
        let is_tracked = self.world.rules.tracks_people && self.expansion.at(layout, spot);
        if new_area || stops || is_tracked {
            self.announce_move_from(was);
        }
        let new_room = new_area || layout.region_at(spot) != layout.region_at(from);
        if new_room
            || self.expansion.at(layout, spot)
            || stops
                && (self.is_before_a_gate()
                    || self.world.rules.kind(self.things.kind_of(self.world, actor)).sensors.is_some())
        {
            tidings.news |= self.perceive(at);
        }
        // People are not noted in passing, so a plan that counts on one is looked over on arrival.
        let counts_on_somebody = |op: &Op| matches!(&op.act, Act::Do { cast, .. } if cast[0] != actor && self.things.is_actor(self.world, cast[0]));
        tidings.news |= (new_area || stops) && self.actor.cursor.rest().iter().any(counts_on_somebody);
    }

    /// One who sets out from inside a thing leaves it at once, or it could be carried off its route.
    pub(super) fn step_out(&mut self, here: Spot) {
        let (actor, was) = (self.actor.id, self.things.place(self.actor.id));
        if matches!(was, Place::In(_)) {
            self.things.set_place(self.world, actor, Place::At(Location { settlement: self.settlement, spot: here }));
            self.announce_move_from(was);
        }
    }

    fn announce_move_from(&mut self, was: Place) {
        let actor = self.actor.id;
        self.work.aftermath.vacated.push((actor, was));
        self.work.aftermath.changed.push(Fact::new(actor, Key::Place));
        self.actor.mind.genius.notice(Fact::new(actor, Key::Place), self.now);
    }

    /// Faces the way of the last step onto a spot, which for an atomic walk is the last of many.
    fn turn_toward(&mut self, from: Spot, onto: Spot) {
        let (layout, floor) = (self.layout(), self.layout().floor_at(onto));
        let last_step =
            floor.contains(from).then(|| floor.grid.approach(floor.tile(from), floor.tile(onto), 1)).flatten();
        if let Some(offset) =
            last_step.and_then(|(before, _)| layout.offset(floor.spot(before), onto)).filter(|_| from != onto)
        {
            self.actor.facing = offset.map(|along| along.signum() as i8);
        }
    }

    /// Whether the next operation is at a gate, which may lie in another area and yet be in plain view.
    fn is_before_a_gate(&self) -> bool {
        self.actor.cursor.rest().get(1).is_some_and(|op| match &op.act {
            Act::Cross { passage, .. } => matches!(passage, Passage::Gate(_)),
            Act::Do { cast, .. } => self.world.atlas.native(cast[0]).is_gate,
            Act::Walk { .. } | Act::Look(_) => false,
        })
    }

    /// True if anything in view was not as believed.
    pub(super) fn perceive(&mut self, at: Time) -> bool {
        let Some(senses) = senses!(self, at) else { return false };
        let (Actor { id, cursor, mind, .. }, news) = (&mut *self.actor, &mut self.work.news);
        news.clear();
        senses.take_in(&mut mind.memory, news);
        let targets =
            cursor.rest().iter().filter_map(|op| if let Act::Do { cast, .. } = &op.act { Some(cast[0]) } else { None });
        targets.filter(|target| target != id).for_each(|target| senses.miss(target, &mut mind.memory, news));
        self.pass_on_news()
    }

    /// Tells the genius and the chronicle what has just been noted. True if there was anything.
    pub(super) fn pass_on_news(&mut self) -> bool {
        for &(fact, learned) in &self.work.news {
            self.actor.mind.genius.notice(fact, self.now);
            self.chronicle.learn(self.now, self.actor.id, learned);
        }
        !self.work.news.is_empty()
    }

    /// Whether a spot is within an opportunist's range, and `slack_tiles` more, of an alternative that it passed over.
    fn is_lured_at(&self, spot: Spot, slack_tiles: f64) -> bool {
        let (mind, here) = (&self.actor.mind, Location { settlement: self.settlement, spot });
        mind.genius.stack.lures.iter().any(|&lure| is_lured(self.world, mind.temperament(), here, lure, slack_tiles))
    }

    /// The next tile of the walk in hand on which an opportunist thinks again, whether or not anybody looks.
    pub(super) fn next_lured_tile(&mut self) -> Option<(Spot, Time)> {
        let (layout, speed, mut here) = (self.layout(), self.speed(), self.here());
        let Op { act: Act::Walk { .. }, takes, .. } = self.actor.cursor.op()? else { return None };
        self.is_lured_at(here, takes.0 as f64 / 1000.0 * speed).then_some(())?;
        loop {
            let next = self.actor.cursor.next_tile(layout, here, speed)?;
            here = next.0;
            if self.is_lured_at(here, 0.0) {
                return Some(next);
            }
        }
    }
}
