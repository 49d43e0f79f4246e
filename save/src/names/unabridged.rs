//! A snapshot with all written out that it leaves to its own world, which a patched world cannot be asked for.

use loci_lod::atlas::SPAWNED;
use loci_lod::bake::DormantState;
use loci_lod::spawned::SpawnedNames;
use loci_rules::state::Drift;
use loci_rules::{NATIVES_MAX, Reading, Rulebook, SettlementId, ThingId, Time};

use super::gazetteer::{natives_of, spawned_names};
use super::writer::id;
use crate::error::Restored;
use crate::records::*;
use crate::snapshot::Snapshot;

pub struct Unabridged<'a> {
    pub header: &'a Header,
    pub glossary: &'a Glossary,
    /// Each shard, after its natives as they were declared.
    pub shards: Vec<(Vec<NativeRecord>, ShardRecord)>,
    /// In the snapshot's own numbering.
    spawned_names: SpawnedNames,
}

impl<'a> Unabridged<'a> {
    pub fn of(snapshot: &'a Snapshot, rules: &Rulebook) -> Restored<Self> {
        let Snapshot { header, glossary, gazetteer, .. } = snapshot;
        let shards = snapshot.restore_shards(rules, None, |position, record| {
            let (shard, settlement) = (position as u32, &gazetteer.settlements[position]);
            let named = |native: &NativeRecord| NativeRecord {
                name: format!("{}{}", settlement.prefix, native.name),
                origin: native.origin.in_shard(shard),
                ..native.clone()
            };
            let natives: Vec<_> = natives_of(gazetteer, settlement)?.iter().map(named).collect();
            let mut record = match record {
                ShardChunk::Played(record) => std::mem::take(&mut **record),
                ShardChunk::Untouched(record) => untouched(std::mem::take(record), shard, &natives, Time(header.time)),
            };
            add_the_unchanged(&mut record, shard, &natives);
            Ok((natives, record))
        })?;
        let as_saved = |Id { shard, native }| {
            let is_sound = (shard as usize) < shards.len() && (native as usize) < NATIVES_MAX;
            is_sound.then(|| ThingId::new(SettlementId(shard), native as usize))
        };
        let spawned_names = spawned_names(gazetteer, SettlementId::at, as_saved)?;
        let mut whole = Self { header, glossary, shards, spawned_names };
        for shard in 0..whole.shards.len() {
            let mut record = std::mem::take(&mut whole.shards[shard].1);
            let parties = record.inbox.iter_mut().map(|traveller| &mut traveller.party).chain([&mut record.present]);
            parties.flat_map(|party| &mut party.things).for_each(|thing| whole.complete(thing));
            whole.shards[shard].1 = record;
        }
        Ok(whole)
    }

    /// Gives a thing its place and all its goods and props, and works out what those that drift have come to.
    fn complete(&self, thing: &mut ThingRecord) {
        let native = self.native(thing.id);
        if let Some(native) = native.filter(|_| thing.place == PlaceRecord::Declared) {
            thing.place = native.origin;
        }
        if let Some(native) = native.filter(|_| !thing.traded) {
            thing.stocks.clone_from(&native.goods);
        }
        let kind = thing.kind.or(native.map(|native| native.kind)).filter(|_| thing.place != PlaceRecord::Gone);
        for &(prop, drift) in kind.and_then(|kind| self.glossary.kind_props.get(kind as usize)).into_iter().flatten() {
            let Some(saved) = thing.props.iter_mut().find(|saved| saved.prop == prop) else {
                let (value, since) = (Value::Declared, drift.map(|_| 0));
                thing.props.push(PropRecord { prop, value, since, written: false, present: None });
                continue;
            };
            if let (Value::Number(value), Some(since), Some([per_hour, min, max])) = (saved.value, saved.since, drift) {
                let reading = Reading { value, since: Time(since.max(0)), drift: &Drift { per_hour, min, max } };
                saved.present = Some(reading.at(Time(self.header.time)));
            }
        }
    }

    pub fn native(&self, id: Id) -> Option<&NativeRecord> {
        self.shards.get(id.shard as usize)?.0.get(id.native as usize)
    }

    /// The area that a spawned thing is named after, and its number.
    pub fn label(&self, spawned: Id) -> Option<(Id, u32)> {
        let serial = (spawned.native as usize).checked_sub(self.shards.get(spawned.shard as usize)?.0.len())?;
        let (area, number) = self.spawned_names.label(SettlementId(spawned.shard), serial);
        Some((id(area), number))
    }

    pub fn natives(&self) -> impl Iterator<Item = (Id, &NativeRecord)> {
        (0..)
            .zip(&self.shards)
            .flat_map(|(shard, (natives, _))| (0..).map(move |native| Id { shard, native }).zip(natives))
    }

    /// Each with its shard, and for a traveller's, its position in the inbox.
    pub fn parties(&self) -> impl Iterator<Item = (usize, Option<usize>, &PartyRecord)> {
        self.shards.iter().enumerate().flat_map(|(shard, (_, record))| {
            let travellers =
                record.inbox.iter().enumerate().map(move |(nth, traveller)| (shard, Some(nth), &traveller.party));
            travellers.chain([(shard, None, &record.present)])
        })
    }
}

fn as_declared(id: Id, native: &NativeRecord) -> ThingRecord {
    let (place, stocks) = (native.origin, native.goods.clone());
    ThingRecord { id, kind: None, place, props: Vec::new(), stocks, moved: false, traded: false }
}

fn add_the_unchanged(record: &mut ShardRecord, shard: u32, natives: &[NativeRecord]) {
    let listed = record.present.things.iter().filter(|thing| thing.id.shard == shard).map(|thing| thing.id.native);
    let mut accounted: Vec<u32> = listed.chain(record.away.iter().copied()).collect();
    accounted.sort_unstable();
    let unchanged = (0..).zip(natives).filter(|(native, _)| accounted.binary_search(native).is_err());
    record.present.things.extend(unchanged.map(|(native, declared)| as_declared(Id { shard, native }, declared)));
}

fn untouched(saved: UntouchedRecord, shard: u32, natives: &[NativeRecord], now: Time) -> ShardRecord {
    let ids = || (0..).map(|native| Id { shard, native }).zip(natives);
    let mut things: Vec<_> = ids().map(|(id, native)| as_declared(id, native)).collect();
    for (&(holder, good), &amount) in saved.shelves.iter().zip(&saved.stocks) {
        if let Some(thing) = things.get_mut(holder as usize) {
            thing.stocks.retain(|&(other, _)| other != good);
            thing.stocks.push((good, amount));
            thing.traded = true;
        }
    }
    let dormant = (now > Time(0)).then(|| DormantState::from_the_start(now));
    // The snapshot does not say which natives are actors. The record of one that is none is passed over.
    let sleeper = |(id, _)| ActorRecord {
        id,
        alarm: 0,
        asleep: dormant.map(|dormant| dormant.since.0),
        past: None,
        cursor: None,
        facing: [0, 0],
        mind: MindRecord::default(),
        control: None,
    };
    let actors = ids().filter(|(_, native)| native.area.is_none()).map(sleeper).collect();
    let rest = RestRecord {
        dormant: dormant.map(|dormant| (dormant.since.0, dormant.today.0)),
        dormancy_at: dormant.map_or(0, |dormant| dormant.last_instant().0),
        deliveries: saved.deliveries,
        ..RestRecord::default()
    };
    let (ledger, departures) = (saved.ledger, saved.departures);
    ShardRecord { present: PartyRecord { things, actors }, ledger, departures, rest, ..ShardRecord::default() }
}

pub fn name_of(snapshot: &Unabridged, id: Id) -> String {
    let spawned = || {
        let (area, number) = snapshot.label(id)?;
        Some(format!("{}/{SPAWNED}-{number}", snapshot.native(area)?.name))
    };
    snapshot.native(id).map(|native| native.name.clone()).or_else(spawned).unwrap_or_default()
}
