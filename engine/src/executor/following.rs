//! Walking in step. One who follows somebody on a long walk takes the same walk at the same pace, and so needs no
//! thought for each tile, and is no lookout. That lasts until either of the two does anything else.

use loci_genii::plan::walking_time;
use loci_genii::{Act, Op};
use loci_rules::{Duration, Spot, ThingId};

use super::Turn;
use crate::access::ShardMut;
use crate::state::Actor;

/// A shorter walk is followed tile by tile.
const LONG: Duration = Duration(20 * Duration::SECOND.0);
/// How many steps behind one can fall in.
const CLOSE: u32 = 2;

/// The walk that an actor is in the middle of, unless the game has hold of it.
fn walk_of(actor: &Actor) -> Option<[Spot; 2]> {
    let &Op { act: Act::Walk { toward, stop }, .. } = actor.cursor.op()? else { return None };
    (!actor.is_suspended() && !actor.is_driven()).then_some([toward, stop])
}

fn are_in_step(follower: &Actor, leader: &Actor) -> bool {
    walk_of(follower).is_some() && walk_of(follower) == walk_of(leader)
}

impl Turn<'_> {
    /// For one who has just planned its next few steps after a leader.
    #[inline(never)]
    pub(super) fn fall_in(&mut self, leader: ThingId) -> Option<()> {
        let (ahead, things, here) = (self.others.get(leader)?, &self.state.things, self.here());
        let ([toward, stop], floor) = (walk_of(ahead).filter(|_| ahead.cursor.begun)?, self.layout().floor_at(here));
        let (pace, speed) = (ahead.pace(self.world, things), ahead.speed(self.world, things));
        let is_long = ahead.cursor.since + ahead.cursor.op()?.takes - self.now >= LONG;
        if !is_long || speed > self.speed() || walk_of(self.actor).is_none() || !floor.contains(toward) {
            return None;
        }
        let left = |from: Spot| floor.grid.cost(floor.tile(from), floor.tile(toward));
        let there = ahead.cursor.tile_at(self.layout(), self.now, speed);
        (left(here) >= left(there) && self.layout().within_reach(here, there, CLOSE)).then_some(())?;
        // From anywhere else the way need not pass the leader's stop.
        let mut way = floor.grid.walk(floor.tile(here), floor.tile(toward));
        (stop == toward || way.any(|(tile, _)| tile == floor.tile(stop))).then_some(())?;
        let cursor = &mut self.actor.cursor;
        cursor.ops.truncate(1);
        (cursor.ops[0].act, cursor.pace) = (Act::Walk { toward, stop }, Some(pace));
        cursor.ops[0].takes = walking_time(left(here) - left(stop), speed);
        self.state.eyes.files.join(self.actor.id, leader);
        Some(())
    }

    /// For one whose steps so far have landed.
    #[inline(never)]
    pub(super) fn check_step(&mut self) {
        let Some(leader) = self.state.eyes.files.leader_of(self.actor.id) else { return };
        let has_time = self.actor.mind.status().wait_ends().is_some_and(|ends| self.now < ends);
        if !has_time || !self.others.get(leader).is_some_and(|leader| are_in_step(self.actor, leader)) {
            self.state.eyes.files.leave(self.actor.id);
            self.drop_plan();
        }
    }
}

/// Wakes those who were walking in step with an actor that has stopped, turned aside or gone.
pub fn break_step(shard: &mut ShardMut, leader: ThingId) {
    for id in shard.state.eyes.files.behind(leader) {
        let keeps_up =
            shard.actors.get(id).zip(shard.actors.get(leader)).is_some_and(|(it, ahead)| are_in_step(it, ahead));
        let keeps_up = keeps_up && shard.state.things.state(leader).is_some();
        if let Some(actor) = shard.actors.get_mut(id).filter(|_| !keeps_up) {
            shard.agenda.nudge(actor, shard.cx.now);
        }
    }
}
