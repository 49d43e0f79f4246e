//! An actor's place in its plan. It is the same at every level of detail: detail only decides how far it moves at once.

use loci_genii::plan::walking_time;
use loci_genii::{Act, Op};
use loci_lod::layout::{Floor, Local};
use loci_lod::tile_map::Tile;
use loci_lod::{Blueprint, Layout};
use loci_rules::{Duration, Interaction, KindId, Spot, ThingId, Time};

use thin_vec::ThinVec;

const SPARE_OPS_MAX: usize = 2;
/// Room is made at once for the tiles of a walk, up to this many.
const TRAIL_ROOM_MAX: usize = 1024;
const FIRST_TILES: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Cursor {
    pub ops: Vec<Op>,
    /// The operation in hand.
    pub next: usize,
    /// It has passed the check at its start.
    pub begun: bool,
    /// When and where it starts.
    pub since: Time,
    pub origin: Spot,
    /// The host or the membrane has changed something that the plan may rest on.
    pub recheck: bool,
    /// The kind at whose speed the walk in hand goes, if it is held to that of a party or a leader.
    pub pace: Option<KindId>,
    /// The tiles of the walk in hand, and when each is reached. Worked out on demand and never saved.
    trail: Option<ThinVec<(Spot, Time)>>,
    /// Likewise.
    pub surprises: Option<Surprises>,
    /// Likewise: the tile of the walk in hand that the alarm is set for, and when it is reached.
    pub halt: Option<(Spot, Time)>,
}

/// The objects on one map that were not as an actor believed. Until things change, nothing else there can be news.
#[derive(Clone, Debug, Default)]
pub struct Surprises {
    /// The map's area, and a version of all else that they rest on.
    pub valid_for: (Local, u32),
    pub things: ThinVec<ThingId>,
    /// No tile of the walk in hand brings anything into view before this. `Time(0)` until that is worked out.
    pub quiet_until: Time,
}

impl Cursor {
    #[inline(always)]
    pub fn op(&self) -> Option<&Op> {
        self.ops.get(self.next)
    }

    #[inline]
    pub fn rest(&self) -> &[Op] {
        &self.ops[self.next..]
    }

    #[inline]
    pub fn follow(&mut self, plan: &mut Vec<Op>, now: Time, here: Spot) {
        self.clear();
        // Or every actor would keep room for the longest plan of its life. Growing would copy what is no longer there.
        if !(plan.len()..=plan.len() + SPARE_OPS_MAX).contains(&self.ops.capacity()) {
            self.ops = Vec::new();
        }
        self.ops.reserve_exact(plan.len());
        self.ops.append(plan);
        (self.since, self.origin) = (now, here);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.ops.clear();
        (self.next, self.begun, self.recheck, self.trail) = (0, false, false, None);
        (self.surprises, self.halt, self.pace) = (None, None, None);
    }

    #[inline]
    pub fn step_on(&mut self, ended: Time, here: Spot) {
        (self.next, self.begun, self.since, self.origin, self.trail) = (self.next + 1, false, ended, here, None);
        (self.halt, self.pace) = (None, None);
        self.surprises.iter_mut().for_each(|surprises| surprises.quiet_until = Time(0));
    }

    /// Whether the tile that the walk in hand reaches at a time, before its last, is known to bring no surprise.
    #[inline]
    pub fn is_quiet_at(&self, time: Time) -> bool {
        self.op().is_some_and(|op| time < self.since + op.takes)
            && self.surprises.as_ref().is_some_and(|surprises| time < surprises.quiet_until)
    }

    /// Has the plan, if there is one, looked over at the next turn.
    #[inline]
    pub fn unsettle(&mut self) {
        (self.recheck, self.surprises) = (self.op().is_some(), None);
    }

    pub fn postpone(&mut self, span: Duration) {
        (self.since, self.trail, self.halt) = (self.since + span, None, None);
        self.unsettle();
    }

    /// The operation that is under way at a time, and how much of it is done, if nothing disturbs the plan.
    pub fn progress(&self, now: Time) -> Option<(&Op, f64)> {
        let mut elapsed = (now - self.since).0.max(0);
        for op in self.rest() {
            if elapsed <= op.takes.0 {
                return Some((op, elapsed as f64 / op.takes.0.max(1) as f64));
            }
            elapsed -= op.takes.0;
        }
        None
    }

    /// Only a damaged snapshot has a walk in hand that leaves the map on which it begins.
    #[inline]
    pub fn keeps_to(&self, floor: &Floor) -> bool {
        let Some(&Op { act: Act::Walk { toward, stop }, .. }) = self.op() else { return true };
        floor.contains(toward) && floor.contains(stop)
    }

    /// The tiles that the walk in hand reaches after `here`, and when.
    pub fn tiles_ahead(&mut self, layout: &Layout, here: Spot, tiles_a_second: f64) -> &[(Spot, Time)] {
        let Some(&Op { act: Act::Walk { toward, stop }, takes, .. }) = self.ops.get(self.next) else { return &[] };
        let walk = || trail(layout, [self.origin, toward, stop], self.since, tiles_a_second);
        let trail = self.trail.get_or_insert_with(|| {
            let most = (takes.0 as f64 * tiles_a_second / 1000.0) as usize;
            let mut tiles = ThinVec::with_capacity(most.min(TRAIL_ROOM_MAX) + 1);
            tiles.extend(walk());
            tiles
        });
        let skipped = || if trail.len() > TRAIL_ROOM_MAX { before(layout, trail, [here, toward]) } else { 0 };
        let reached = |from| {
            trail[from..].iter().position(|(spot, _)| *spot == here).map_or(trail.len(), |found| from + found + 1)
        };
        &trail[if here == self.origin { 0 } else { reached(skipped()) }..]
    }

    /// The first of those. A long walk is often watched only as it begins, so the rest is not worked out until later.
    #[inline]
    pub fn next_tile(&mut self, layout: &Layout, here: Spot, tiles_a_second: f64) -> Option<(Spot, Time)> {
        if let Some(&Op { act: Act::Walk { toward, stop }, takes, .. }) = self.op()
            && self.trail.is_none()
            && takes.0 as f64 * tiles_a_second > 1000.0 * TRAIL_ROOM_MAX as f64
        {
            let mut first = trail(layout, [self.origin, toward, stop], self.since, tiles_a_second).take(FIRST_TILES);
            if (here == self.origin || first.any(|(spot, _)| spot == here))
                && let Some(next) = first.next()
            {
                return Some(next);
            }
        }
        self.tiles_ahead(layout, here, tiles_a_second).first().copied()
    }

    /// The tile that the walk in hand has reached by a time.
    pub fn tile_at(&self, layout: &Layout, time: Time, tiles_a_second: f64) -> Spot {
        let Some(&Op { act: Act::Walk { toward, stop }, .. }) = self.op() else { return self.origin };
        let is_reached = |&(_, at): &(Spot, Time)| at <= time;
        let last = match &self.trail {
            Some(tiles) => tiles[..tiles.partition_point(is_reached)].last().copied(),
            None if layout.floor_at(stop).grid.size()[1] == 1 => {
                return along_a_row(layout, [self.origin, stop], time - self.since, tiles_a_second);
            }
            None => {
                trail(layout, [self.origin, toward, stop], self.since, tiles_a_second).take_while(is_reached).last()
            }
        };
        last.map_or(self.origin, |(spot, _)| spot)
    }

    /// The tiles of the walk in hand from the last that is reached by a time, if they have been worked out.
    pub fn tiles_from(&self, time: Time) -> Option<&[(Spot, Time)]> {
        let tiles = self.trail.as_ref()?;
        Some(&tiles[tiles.partition_point(|&(_, at)| at <= time).saturating_sub(1)..])
    }

    /// Whether the operation in hand must end before anything else is weighed.
    #[inline]
    pub fn is_committed(&self, world: &Blueprint) -> bool {
        self.begun
            && self.op().is_some_and(|op| match op.act {
                Act::Cross { .. } => true,
                Act::Do { interaction, .. } => world.rules.interaction(interaction).finish,
                Act::Walk { .. } | Act::Look(_) => false,
            })
    }

    /// The end of the *stretch*: the operations from here that can land together as one event.
    ///
    /// A move is one by itself, so that an actor is always in the area where it seems to be. A run of interactions is cut
    /// before one that could fail at its start, and after a change that bears on the actor's goals or that others can read.
    pub fn stretch_end(&self, world: &Blueprint, actor: ThingId) -> Time {
        let mut end = self.since;
        for (position, op) in self.rest().iter().enumerate() {
            let rule = if let Act::Do { interaction, .. } = op.act {
                Some(world.rules.interaction(interaction))
            } else {
                None
            };
            let could_fail_at_once = |rule: &Interaction| {
                rule.tests_hidden
                    || !rule.stated.is_empty()
                    || op.cast() != self.rest()[0].cast() && op.cast() != [actor]
            };
            if position > 0 && rule.is_none_or(could_fail_at_once) {
                break;
            }
            end = end + op.takes;
            if rule.is_none_or(|rule| rule.stirs_goals || rule.shows) {
                break;
            }
        }
        end
    }
}

/// Each tile of a walk, and when it is reached.
fn trail(
    layout: &Layout,
    [origin, toward, stop]: [Spot; 3],
    since: Time,
    tiles_a_second: f64,
) -> impl Iterator<Item = (Spot, Time)> {
    let (floor, mut last) = (layout.floor_at(origin), origin);
    let tiles = floor.grid.walk(floor.tile(origin), floor.tile(toward));
    let timed = tiles.map(move |(tile, length)| (floor.spot(tile), since + walking_time(length, tiles_a_second)));
    timed.take_while(move |&(spot, _)| std::mem::replace(&mut last, spot) != stop)
}

/// How many tiles of a trail are farther from where it leads than `here` is.
#[inline(never)]
fn before(layout: &Layout, trail: &[(Spot, Time)], [here, toward]: [Spot; 2]) -> usize {
    let floor = layout.floor_at(toward);
    let left = |from: Spot| floor.grid.cost(floor.tile(from), floor.tile(toward));
    if floor.contains(here) { trail.partition_point(|&(spot, _)| left(spot) > left(here)) } else { 0 }
}

/// Where a walk on a map of one row has got to. A named road is that, and too long to be gone through.
#[inline(never)]
fn along_a_row(layout: &Layout, [origin, stop]: [Spot; 2], elapsed: Duration, tiles_a_second: f64) -> Spot {
    let floor = layout.floor_at(origin);
    let [Tile(from), Tile(to)] = [origin, stop].map(|spot| floor.tile(spot));
    let most = (((elapsed.0 + 1) as f64 * tiles_a_second / 1000.0) as u32).min(from.abs_diff(to));
    let steps = (1..=most).rev().find(|steps| walking_time(steps * 1000, tiles_a_second) <= elapsed).unwrap_or(0);
    floor.spot(Tile(if from < to { from + steps } else { from - steps }))
}
