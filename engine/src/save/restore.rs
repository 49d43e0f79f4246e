//! From records to a running world.

use std::collections::BTreeSet;
use std::sync::Arc;

use loci_lod::{Blueprint, Detail};
use loci_rules::{Duration, Place, SettlementId, ThingId};
use loci_save::names::renames::Renames;
use loci_save::names::unabridged::Unabridged;
use loci_save::patch::regroup::regroup;
use loci_save::records::*;
use loci_save::{NameReader, PatchReport, Restored, Snapshot, SnapshotError};
use rayon::ThreadPool;

use super::bulletin::read_bulletin;
use super::losses::report_losses;
use super::membrane::read_membrane;
use super::plot_states::{migrate_plots, resume_plots};
use super::rest::read_untouched;
use super::shards::{read_slot, unchanged};
use crate::engine::Engine;
use crate::news;
use crate::realm::{Barrier, Realm, Shards};

/// `world` must have been loaded from `content`, which may differ from the snapshot's own.
pub fn restore(
    snapshot: &Snapshot,
    world: Arc<Blueprint>,
    content: &Content,
    pool: Option<&ThreadPool>,
) -> Restored<(Engine, PatchReport)> {
    if !(0..=Duration::MAX.0).contains(&snapshot.header.time) {
        return Err(SnapshotError::Damaged("its time is out of range".into()));
    }
    if content.hash() != snapshot.header.content_hash {
        return migrate(snapshot, &world, content);
    }
    let has_tiled_files = content.files.iter().any(|(name, _)| !name.ends_with(".toml"));
    match resume(snapshot, &world, pool) {
        // Format 1 was written on Tiled maps as they were then misread. To such a save, the true map is a patch.
        Err(_) if snapshot.format == 1 && has_tiled_files => migrate(snapshot, &world, content),
        resumed => Ok((resumed?, PatchReport::default())),
    }
}

fn resume(snapshot: &Snapshot, world: &Arc<Blueprint>, pool: Option<&ThreadPool>) -> Restored<Engine> {
    let reader = NameReader::own(snapshot, world)?;
    let names = reader.spawned_names(snapshot)?;
    let world = &world.with_names(names);
    let (reader, mut shards) = (reader.in_world(world), Shards::none(world.clone(), snapshot.header.seed));
    shards.slots = snapshot.restore_shards(&world.rules, pool, |saved, record| {
        let home = &reader.homes[saved];
        match record {
            ShardChunk::Untouched(record) => read_untouched(&reader, record, home, &shards),
            ShardChunk::Played(record) if record.spawned != home.spawned => Err(reader.broken("a settlement")),
            ShardChunk::Played(record) => {
                let away = record.away.iter().filter_map(|&native| home.thing(native));
                read_slot(&reader, record, home.id, unchanged(&reader, record, home.id, away))
            }
        }
    })?;
    shards.slots.sort_unstable_by_key(|slot| slot.shell().state.id);
    let mut realm = read_realm(&reader, world.clone(), &snapshot.header, shards)?;
    match snapshot.header.bulletin.as_ref().filter(|_| world.publicity.period.is_some()) {
        Some(saved) => {
            read_bulletin(&reader, saved, realm.news.bulletin_mut()).ok_or_else(|| reader.broken("the news"))?
        }
        None => news::start(&mut realm),
    }
    let mut engine = Engine::around(realm);
    resume_plots(&reader, &snapshot.header.plots, &mut engine)?;
    Ok(engine)
}

fn migrate(snapshot: &Snapshot, world: &Arc<Blueprint>, content: &Content) -> Restored<(Engine, PatchReport)> {
    let ((whole, remainders), mut report) = (Unabridged::of(snapshot, &world.rules)?, PatchReport::default());
    let reader = NameReader::patched(&whole, world)?;
    let world = &world.with_names(reader.counterparts.spawned_names.clone());
    let reader = reader.in_world(world);
    let (records, mut shards) =
        (regroup(&whole, remainders, &reader, &mut report), Shards::none(world.clone(), snapshot.header.seed));
    let slot = |(record, home)| read_slot(&reader, &record, SettlementId(home), Vec::new());
    shards.slots = records.zip(0..).map(slot).collect::<Restored<_>>()?;
    let mut realm = read_realm(&reader, world.clone(), &snapshot.header, shards)?;
    report.sources(&snapshot.content, content);
    report.rules(&whole, &reader);
    report.successors = Some(loci_save::Successors::new(&whole, &reader));
    report_losses(&mut report, &whole, &reader, &realm);
    news::start(&mut realm);
    // The patch may have changed what folds and what sleeps, and how.
    realm.allow_rest(false);
    let mut engine = Engine::around(realm);
    migrate_plots(&reader, &snapshot.header.plots, &Renames::new(&snapshot.glossary, world), &mut engine, &mut report);
    engine.realm.allow_rest(engine.realm.membrane.detail == Detail::Auto);
    Ok((engine, report))
}

fn read_realm(reader: &NameReader, world: Arc<Blueprint>, header: &Header, shards: Shards) -> Restored<Realm> {
    let mut realm = Realm::new(world, reader.seed, reader.now, shards);
    read_membrane(reader, &header.membrane, &mut realm).ok_or_else(|| reader.broken("an observer"))?;
    realm.add_texts(&reader.extra_texts);
    let homes = || (0..reader.world.atlas.settlements().len()).map(SettlementId::at);
    let mut bereft = BTreeSet::new();
    for id in homes() {
        let visitors = realm.shards.shell(id).parties().flat_map(|party| party.things.visitors());
        let visitors: Vec<_> = visitors.copied().collect();
        realm.note_whereabouts(&visitors, id);
        for thing in visitors {
            if realm.shards.shell(thing.home()).state.things.has_vanished(thing) {
                realm.shards.shell_mut(thing.home()).state.things.see_off(thing);
                bereft.insert(thing.home());
            }
        }
    }
    // They could not watch what seemed to be gone.
    for id in bereft {
        let shard = realm.shards.shell_mut(id);
        (0..shard.actors.len()).for_each(|position| shard.register_watches(position));
    }
    for (name, thing) in header.given_names.iter().filter_map(|(name, id)| Some((name, reader.thing(*id)?))) {
        Arc::make_mut(&mut realm.given_names).give(thing, name.clone(), |_| true);
    }
    let barrier =
        |&(one, other): &(Id, Option<Id>)| Some(Barrier::new(reader.thing(one)?, reader.thing_or_none(other)?));
    realm.barriers = header.membrane.barriers.iter().filter_map(barrier).collect();
    realm.publish_barriers();
    let is_whole = |home: SettlementId| {
        let count = reader.world.atlas.design(home).natives.len();
        let here = &realm.shards.shell(home).state.things;
        let mut away = (0..count).map(|local| ThingId::new(home, local)).filter(|&id| here.place(id) == Place::Unknown);
        away.all(|thing| realm.party_of(thing).things.place(thing) != Place::Unknown || realm.is_folded(thing))
    };
    if !homes().all(|home| realm.shards.is_lazy(home) || is_whole(home)) || !realm.ledger_balances() {
        return Err(reader.broken("the places of its things, or its ledger"));
    }
    Ok(realm)
}
