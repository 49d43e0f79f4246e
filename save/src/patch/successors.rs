//! What the ids of a saved world have become, for a game that still holds them.

use loci_rules::{SettlementId, ThingId};

use crate::names::reader::NameReader;
use crate::names::unabridged::Unabridged;
use crate::records::Id;

/// Things that were numbered one after another, and still are. Most patches leave few of these to a settlement.
#[derive(Debug)]
struct Run {
    old: ThingId,
    new: ThingId,
    count: usize,
}

/// In order of the old ids.
#[derive(Debug, Default)]
pub struct Successors(Vec<Run>);

impl Successors {
    pub fn new(snapshot: &Unabridged, reader: &NameReader) -> Self {
        let mut runs = Vec::<Run>::new();
        for (shard, saved) in (0..).zip(&snapshot.shards) {
            for native in 0..saved.natives.len() as u32 + saved.spawned {
                let Some(new) = reader.thing(Id { shard, native }) else { continue };
                let old = ThingId::new(SettlementId(shard), native as usize);
                match runs.last_mut() {
                    Some(run) if [run.old, run.new].map(|first| after(first, run.count)) == [old, new] => {
                        run.count += 1
                    }
                    _ => runs.push(Run { old, new, count: 1 }),
                }
            }
        }
        Self(runs)
    }

    /// `None` for what the patch has removed.
    pub fn of(&self, old: ThingId) -> Option<ThingId> {
        let run = self.0[..self.0.partition_point(|run| run.old <= old)].last()?;
        (old < after(run.old, run.count)).then(|| after(run.new, old.local() - run.old.local()))
    }
}

fn after(first: ThingId, count: usize) -> ThingId {
    ThingId::new(first.home(), first.local() + count)
}
