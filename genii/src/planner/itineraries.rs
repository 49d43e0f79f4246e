//! Itineraries: routes as timed moves, worked out once for all who share a design and a speed.
//!
//! One depends on nothing but what it is asked for by, so having it at hand or not changes no plan.

use std::ops::Range;

use loci_lod::atlas::design::Design;
use loci_lod::routes::{Leg, Passage};
use loci_rules::{Duration, Location, SettlementId, Spot};
use rustc_hash::FxHashMap;

use super::plan::{Act, Op, walking_time};

/// All are forgotten once they come to this many moves, which with their index is about half a mebibyte.
const MOVES_MAX: usize = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub enum Stage {
    Walk { toward: Spot, stop: Spot, takes: Duration },
    Cross { passage: Passage, onto: Spot, takes: Duration },
}

impl Stage {
    #[inline]
    pub fn op(self, settlement: SettlementId, step: u16, completes: bool) -> Op {
        let (act, takes) = match self {
            Self::Walk { toward, stop, takes } => (Act::Walk { toward, stop }, takes),
            Self::Cross { passage, onto, takes } => {
                (Act::Cross { passage, to: Location { settlement, spot: onto } }, takes)
            }
        };
        Op { act, takes, step, completes }
    }
}

/// A way within one settlement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trip {
    pub from: Spot,
    pub to: Spot,
    pub reach: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Itineraries {
    /// By design and speed, and the area that ends the trip. `None` where there is no route.
    known: FxHashMap<([u64; 2], Trip, u32), Option<Range<u32>>>,
    moves: Vec<Stage>,
}

/// Where a trip ends early.
#[derive(Clone, Copy)]
pub struct Bound<F> {
    /// The number of the area in its settlement, if that says all about `is_inside`.
    pub area: Option<u32>,
    pub is_inside: F,
}

impl Itineraries {
    /// Stands for no area.
    pub const ANYWHERE: u32 = u32::MAX;

    /// The positions of a trip's moves, which hold until room is made.
    #[inline]
    pub fn find(
        &mut self,
        (design, speed): (&Design, f64),
        trip: Trip,
        bound: Bound<impl Fn(Spot) -> bool>,
        barred: impl Iterator<Item = Passage> + Clone,
    ) -> Option<Range<u32>> {
        let is_free = barred.clone().next().is_none();
        let key = bound.area.filter(|_| is_free).map(|area| ([design.serial, speed.to_bits()], trip, area));
        if let Some(known) = key.and_then(|key| self.known.get(&key)) {
            return known.clone();
        }
        let found = self.work_out((design, speed), trip, &bound.is_inside, &barred.collect::<Vec<_>>());
        self.known.extend(key.map(|key| (key, found.clone())));
        found
    }

    #[inline]
    pub fn stages(&self, positions: Range<u32>) -> &[Stage] {
        &self.moves[positions.start as usize..positions.end as usize]
    }

    /// Between two thoughts.
    #[inline]
    pub fn make_room(&mut self) {
        if self.moves.len().max(self.known.len()) >= MOVES_MAX {
            self.moves.clear();
            self.known.clear();
        }
    }

    #[inline(never)]
    fn work_out(
        &mut self,
        (design, speed): (&Design, f64),
        Trip { from: mut here, to, reach }: Trip,
        is_inside: &impl Fn(Spot) -> bool,
        barred: &[Passage],
    ) -> Option<Range<u32>> {
        let first = self.moves.len() as u32;
        for leg in design.routes.find(&design.layout, here, to, reach, barred)? {
            let next = match leg {
                Leg::Walk { toward, stop, length } => {
                    let floor = design.layout.floor_at(stop);
                    let tiles = || floor.grid.walk(floor.tile(here), floor.tile(toward));
                    let entry = || tiles().map(|(tile, length)| (floor.spot(tile), length)).find(|it| is_inside(it.0));
                    let (stop, length) = is_inside(stop).then(entry).flatten().unwrap_or((stop, length));
                    Stage::Walk { toward, stop, takes: walking_time(length, speed) }
                }
                Leg::Gate { thing, onto, length } => {
                    Stage::Cross { passage: Passage::Gate(thing), onto, takes: walking_time(length, speed) }
                }
                Leg::Link(index) => {
                    let link = design.routes.links()[index as usize];
                    Stage::Cross { passage: Passage::Link(index), onto: link.to, takes: link.takes }
                }
            };
            let (Stage::Walk { stop: end, .. } | Stage::Cross { onto: end, .. }) = next;
            here = end;
            self.moves.push(next);
            if is_inside(here) {
                break;
            }
        }
        Some(first..self.moves.len() as u32)
    }
}
