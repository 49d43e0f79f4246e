//! Paths and gates that the host has blocked. Everybody knows of them at once. Who is on a road already goes on.

use std::collections::BTreeSet;
use std::sync::Arc;

use loci_genii::beliefs::census;
use loci_genii::{Act, Op};
use loci_lod::{Atlas, Passage};
use loci_rules::{Geography, Location, SettlementId, ThingId};

use crate::Engine;

/// All the paths between two areas, either way. With `NONE` for the second, a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Barrier(pub ThingId, pub ThingId);

impl Barrier {
    pub fn new(one: ThingId, other: ThingId) -> Self {
        Self(one.min(other), one.max(other))
    }

    fn passages(self, atlas: &Atlas) -> Vec<(SettlementId, Passage)> {
        let Self(one, other) = self;
        if other.is_none() || !atlas.is_area(one) || !atlas.is_area(other) {
            let gate = (other.is_none() && atlas.native(one).is_gate)
                .then_some((one.home(), Passage::Gate(one.local() as u32)));
            return gate.into_iter().collect();
        }
        // Of two areas, one of which is in the other, the inner one has the ground that both cover.
        let is_in = |area, rival, at| {
            atlas.area_contains(area, at) && !(atlas.area_encloses(area, rival) && atlas.area_contains(rival, at))
        };
        let joins = |from, to| is_in(one, other, from) && is_in(other, one, to);
        let homes: BTreeSet<_> =
            [one, other].into_iter().flat_map(|area| atlas.subtree(area)).map(ThingId::home).collect();
        let paths = homes.into_iter().flat_map(|home| {
            atlas.paths(home).map(move |(passage, spot, to)| (passage, Location { settlement: home, spot }, to))
        });
        paths
            .filter(|&(_, from, to)| joins(from, to) || joins(to, from))
            .map(|(passage, from, _)| (from.settlement, passage))
            .collect()
    }
}

impl Engine {
    pub fn set_barrier(&mut self, barrier: Barrier, blocks: bool) -> Result<(), String> {
        let (passages, now) = (barrier.passages(&self.world.atlas), self.now);
        match (blocks, self.barriers.contains(&barrier)) {
            (true, true) => return Err("that is blocked already".into()),
            (false, false) => return Err("that is not blocked".into()),
            (true, _) if passages.is_empty() => {
                return Err("name two areas that a path joins, or one thing with `passable`".into());
            }
            _ => {}
        }
        self.finish_window(None);
        let homes: BTreeSet<_> = passages.iter().map(|&(home, _)| home).collect();
        homes.iter().for_each(|&home| self.catch_up_in(home));
        _ = if blocks { self.barriers.insert(barrier) } else { self.barriers.remove(&barrier) };
        self.publish_barriers();
        for home in homes {
            self.with_shard(home, |shard, run, work| {
                let is_barred = |op: &Op| match op.act {
                    Act::Cross { passage, .. } => blocks && passages.contains(&(home, passage)),
                    _ => false,
                };
                for id in shard.present.actors.ids() {
                    let Some(position) = shard.present.actors.position(id) else { continue };
                    let mut turn = shard.turn(run, now, position, work);
                    if !turn.actor.cursor.rest().iter().any(is_barred) {
                        continue;
                    }
                    turn.actor.cursor.recheck = true;
                    // A ticket to walk stands for the whole way, and nothing would stop the body at the barrier.
                    if turn.actor.is_driven() && turn.actor.cursor.op().is_some_and(Op::is_move) {
                        turn.cancel();
                    }
                    shard.agenda.nudge(&mut shard.present.actors[position], now);
                }
                work.aftermath.freed.push(census(home));
                shard.spread(run, now, ThingId::NONE, work);
            });
        }
        Ok(())
    }

    pub(crate) fn publish_barriers(&mut self) {
        let blocked: Arc<[_]> = self.barriers.iter().flat_map(|barrier| barrier.passages(&self.world.atlas)).collect();
        self.shards.iter_mut().for_each(|shard| shard.present.things.blocked = blocked.clone());
    }
}
