//! The names of a snapshot's areas and things. Settlements that are alike share one list, and differ by a prefix.

use std::collections::HashMap;
use std::sync::Arc;

use loci_lod::Atlas;
use loci_lod::spawned::{Series, SpawnedNames};
use loci_rules::{NATIVES_MAX, SettlementId, ThingId};

use crate::error::{Restored, SnapshotError};
use crate::records::*;

/// The same for two settlements only if their natives are declared and named alike.
pub fn likeness(atlas: &Atlas, home: SettlementId) -> (usize, usize) {
    let settlement = atlas.settlement(home);
    (Arc::as_ptr(&settlement.design).addr(), Arc::as_ptr(&settlement.address.register).addr())
}

/// One saved shard in the snapshot's own world.
#[derive(Debug)]
pub struct Home {
    pub id: SettlementId,
    /// The number that each saved native has now, if another version of the loader has counted differently.
    renumbering: Option<Arc<[u32]>>,
    /// How many of its things are areas, and how many it has with the spawned ones.
    areas: u32,
    things: u32,
    pub spawned: u32,
}

impl Home {
    #[inline(always)]
    pub fn thing(&self, native: u32) -> Option<ThingId> {
        let renumbered = self.renumbering.as_ref().and_then(|locals| locals.get(native as usize));
        (native < self.things).then(|| ThingId::new(self.id, *renumbered.unwrap_or(&native) as usize))
    }

    #[inline(always)]
    pub fn area(&self, native: u32) -> Option<ThingId> {
        self.thing(native).filter(|area| area.local() < self.areas as usize)
    }
}

pub fn natives_of<'a>(gazetteer: &'a Gazetteer, settlement: &SettlementRecord) -> Restored<&'a [NativeRecord]> {
    let natives = gazetteer.designs.get(settlement.design as usize).filter(|natives| !natives.is_empty());
    natives.map(|natives| &natives[..]).ok_or_else(|| SnapshotError::Damaged("a settlement has no design".into()))
}

/// `home` gives the settlement for a saved shard, and `area` the area for a saved one.
pub fn spawned_names(
    gazetteer: &Gazetteer,
    home: impl Fn(usize) -> SettlementId,
    area: impl Fn(Id) -> Option<ThingId>,
) -> Restored<SpawnedNames> {
    let named = gazetteer.settlements.iter().enumerate().filter(|(_, saved)| !saved.labels.is_empty());
    let kept = named.map(|(shard, saved)| {
        let labels = saved.labels.iter().map(|&(id, number, count)| Some(Series { first: (area(id)?, number), count }));
        Some((home(shard), labels.collect::<Option<_>>()?))
    });
    let kept = kept.collect::<Option<_>>().ok_or(SnapshotError::Damaged("a spawned thing has no name".into()))?;
    Ok(SpawnedNames::new(kept))
}

/// Finds each saved shard in the snapshot's own world.
pub fn homes(gazetteer: &Gazetteer, atlas: &Atlas) -> Restored<Vec<Home>> {
    let foreign = || SnapshotError::Damaged("its settlements are not its world's".into());
    let (mut is_taken, mut tables) = (vec![false; atlas.settlements().len()], HashMap::<_, Option<Arc<[u32]>>>::new());
    let home = |saved @ &SettlementRecord { design, ref prefix, spawned, .. }: &SettlementRecord| {
        let find = |native: &NativeRecord| {
            let name = format!("{prefix}{}", native.name);
            atlas.find(&name).ok_or_else(|| SnapshotError::Damaged(format!("its world has no `{name}`")))
        };
        let natives = natives_of(gazetteer, saved)?;
        let id = find(&natives[0])?.home();
        if std::mem::replace(&mut is_taken[id.index()], true) || natives.len() != atlas.design(id).natives.len() {
            return Err(foreign());
        }
        if natives.len() + spawned as usize > NATIVES_MAX {
            return Err(SnapshotError::Damaged("it has spawned too many things".into()));
        }
        let key = (atlas.prefix(id) == *prefix).then(|| (design, likeness(atlas, id)));
        let (areas, things) = (atlas.layout(id).area_count() as u32, natives.len() as u32 + spawned);
        if let Some(renumbering) = key.and_then(|key| tables.get(&key)).cloned() {
            return Ok(Home { id, renumbering, areas, things, spawned });
        }
        let mut is_named = vec![false; natives.len()];
        let local = |native| {
            let thing = find(native)?;
            let is_new = thing.home() == id
                && is_named.get_mut(thing.local()).is_some_and(|is_named| !std::mem::replace(is_named, true));
            is_new.then_some(thing.local() as u32).ok_or_else(foreign)
        };
        let locals: Arc<[u32]> = natives.iter().map(local).collect::<Restored<_>>()?;
        let renumbering = Some(locals).filter(|locals| !locals.is_sorted());
        tables.extend(key.map(|key| (key, renumbering.clone())));
        Ok(Home { id, renumbering, areas, things, spawned })
    };
    let homes: Vec<Home> = gazetteer.settlements.iter().map(home).collect::<Restored<_>>()?;
    (homes.len() == atlas.settlements().len()).then_some(homes).ok_or_else(foreign)
}
