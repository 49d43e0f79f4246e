//! Blocking and unblocking paths and gates.

use std::collections::BTreeSet;

use loci_genii::beliefs::census;
use loci_genii::{Act, Op};

use crate::realm::{Barrier, Realm};
use crate::shard::Depth;
use crate::state::Actor;

pub fn set_barrier(realm: &mut Realm, barrier: Barrier, blocks: bool) -> Result<(), String> {
    let passages = barrier.passages(&realm.world.atlas);
    match (blocks, realm.barriers.contains(&barrier)) {
        (true, true) => return Err("that is blocked already".into()),
        (false, false) => return Err("that is not blocked".into()),
        (true, _) if passages.is_empty() => {
            return Err("name two areas that a path joins, or one thing with `passable`".into());
        }
        _ => {}
    }
    // Everybody knows of it at once, so no shard may be behind.
    realm.settle(None);
    let homes: BTreeSet<_> = passages.iter().map(|&(home, _)| home).collect();
    homes.iter().for_each(|&home| realm.catch_up(home, Depth::Landed));
    _ = if blocks { realm.barriers.insert(barrier) } else { realm.barriers.remove(&barrier) };
    realm.publish_barriers();
    for home in homes {
        realm.with_shard(home, |shard, cx, work| {
            let is_barred =
                |op: &Op| matches!(op.act, Act::Cross { passage, .. } if blocks && passages.contains(&(home, passage)));
            let barred = shard.actors.iter().filter(|actor| actor.cursor.rest().iter().any(is_barred));
            for position in barred.map(Actor::position).collect::<Vec<_>>() {
                let mut turn = shard.turn(cx, position, work);
                turn.actor.cursor.recheck = true;
                // A ticket to walk stands for the whole way, and nothing would stop the body at the barrier.
                if turn.actor.is_driven() && turn.actor.cursor.op().is_some_and(Op::is_move) {
                    turn.cancel();
                }
                shard.agenda.nudge(&mut shard.actors[position], cx.now);
            }
            shard.change(cx, work, |shard| shard.buffer.freed.push(census(home)));
        });
    }
    Ok(())
}
