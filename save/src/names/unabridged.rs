//! A snapshot with all written out that it leaves to its own world, which a patched world cannot be asked for.
//!
//! Written out, its things and actors would take several times the memory of the world. So they are kept packed.

use loci_lod::atlas::SPAWNED;
use loci_lod::bake::DormantState;
use loci_lod::spawned::{Series, SpawnedNames};
use loci_rules::state::Drift;
use loci_rules::{NATIVES_MAX, Reading, Rulebook, SettlementId, ThingId, Time};

use super::gazetteer::{natives_of, spawned_names};
use super::writer::id;
use crate::error::Restored;
use crate::lanes::{Encoder, Packed};
use crate::records::*;
use crate::snapshot::Snapshot;

/// A saved shard, and the position of one of its travellers or else those who are present.
pub type Source = (u32, Option<u32>);

/// A thing or an actor.
pub struct Saved<T> {
    pub id: Id,
    pub source: Source,
    record: Packed<T>,
}

impl Saved<ActorRecord> {
    pub fn record(&self) -> ActorRecord {
        self.record.unpack()
    }
}

pub struct SavedShard<'a> {
    /// As they were declared, with names that lack the prefix.
    pub natives: &'a [NativeRecord],
    prefix: &'a str,
    pub spawned: u32,
    pub ledger: Vec<[u64; 3]>,
    /// Those of its travellers come first.
    things: Vec<Saved<ThingRecord>>,
    pub actors: Vec<Saved<ActorRecord>>,
    /// They have no props.
    pub folded: Vec<Saved<ThingRecord>>,
}

impl<'a> SavedShard<'a> {
    /// Takes the things and the actors out of a record.
    fn take(record: &mut ShardRecord, shard: u32, natives: &'a [NativeRecord], prefix: &'a str) -> Self {
        let (mut things, mut actors, mut out) = (Vec::new(), Vec::new(), Encoder::new(0));
        out.home = shard;
        let travellers = (0..).zip(&mut record.inbox).map(|(nth, traveller)| (Some(nth), &mut traveller.party));
        for (traveller, party) in travellers.chain([(None, &mut record.present)]) {
            let (party, source) = (std::mem::take(party), (shard, traveller));
            things.extend(party.things.iter().map(|it| Saved { id: it.id, source, record: Packed::new(it, &mut out) }));
            actors.extend(party.actors.iter().map(|it| Saved { id: it.id, source, record: Packed::new(it, &mut out) }));
        }
        let folded = std::mem::take(&mut record.rest.folded).into_iter().map(|(id, point, stocks)| {
            let record = ThingRecord::bare(id, PlaceRecord::At(point), stocks);
            Saved { id, source: (shard, None), record: Packed::new(&record, &mut out) }
        });
        let (spawned, ledger) = (record.spawned, record.ledger.clone());
        Self { natives, prefix, spawned, ledger, things, actors, folded: folded.collect() }
    }
}

pub struct Unabridged<'a> {
    pub header: &'a Header,
    pub glossary: &'a Glossary,
    pub shards: Vec<SavedShard<'a>>,
    /// In the snapshot's own numbering.
    spawned_names: SpawnedNames,
}

impl<'a> Unabridged<'a> {
    /// With what is left of each shard's record without its things and actors.
    pub fn of(snapshot: &'a Snapshot, rules: &Rulebook) -> Restored<(Self, Vec<ShardRecord>)> {
        let Snapshot { header, glossary, gazetteer, .. } = snapshot;
        let shards = snapshot.restore_shards(rules, None, |position, record| {
            let (shard, settlement) = (position as u32, &gazetteer.settlements[position]);
            let natives = natives_of(gazetteer, settlement)?;
            let mut record = match record {
                ShardChunk::Played(record) => std::mem::take(&mut **record),
                ShardChunk::Untouched(record) => untouched(std::mem::take(record), shard, natives, Time(header.time)),
            };
            add_the_unchanged(&mut record, shard, natives);
            Ok((SavedShard::take(&mut record, shard, natives, &settlement.prefix), record))
        })?;
        let (shards, remainders): (Vec<_>, _) = shards.into_iter().unzip();
        let as_saved = |Id { shard, native }| {
            let is_sound = (shard as usize) < shards.len() && (native as usize) < NATIVES_MAX;
            is_sound.then(|| ThingId::new(SettlementId(shard), native as usize))
        };
        let spawned_names = spawned_names(gazetteer, SettlementId::at, as_saved)?;
        Ok((Self { header, glossary, shards, spawned_names }, remainders))
    }

    /// But for those that are folded.
    pub fn things(&self) -> impl Iterator<Item = &Saved<ThingRecord>> {
        self.shards.iter().flat_map(|shard| &shard.things)
    }

    pub fn actors(&self) -> impl Iterator<Item = &Saved<ActorRecord>> {
        self.shards.iter().flat_map(|shard| &shard.actors)
    }

    pub fn record(&self, thing: &Saved<ThingRecord>, is_folded: bool) -> ThingRecord {
        let mut record = thing.record.unpack();
        if !is_folded {
            self.complete(&mut record);
        }
        record
    }

    /// Gives a thing its place and all its goods and props, and works out what those that drift have come to.
    fn complete(&self, thing: &mut ThingRecord) {
        let native = self.native(thing.id);
        if let Some(origin) = self.origin(thing.id).filter(|_| thing.place == PlaceRecord::Declared) {
            thing.place = origin;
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

    pub fn native(&self, id: Id) -> Option<&'a NativeRecord> {
        self.shards.get(id.shard as usize)?.natives.get(id.native as usize)
    }

    /// Where a native was declared.
    pub fn origin(&self, id: Id) -> Option<PlaceRecord> {
        Some(self.native(id)?.origin.in_shard(id.shard))
    }

    /// Empty for one that the snapshot lacks.
    pub fn name(&self, id: Id) -> String {
        let declared = |id: Id| Some([self.shards.get(id.shard as usize)?.prefix, &self.native(id)?.name].concat());
        let spawned = || {
            let (area, number) = self.label(id)?;
            Some(format!("{}/{SPAWNED}-{number}", declared(area)?))
        };
        declared(id).or_else(spawned).unwrap_or_default()
    }

    /// The area that a spawned thing is named after, and its number.
    fn label(&self, spawned: Id) -> Option<(Id, u32)> {
        let serial = (spawned.native as usize).checked_sub(self.shards.get(spawned.shard as usize)?.natives.len())?;
        let (area, number) = self.spawned_names.label(SettlementId(spawned.shard), serial);
        Some((id(area), number))
    }

    /// Their areas are in the snapshot's own numbering.
    pub fn spawned_names_in(&self, shard: usize) -> Vec<Series> {
        self.spawned_names.all_in(SettlementId::at(shard), self.shards[shard].spawned as usize)
    }

    pub fn natives(&self) -> impl Iterator<Item = (Id, &NativeRecord)> {
        (0..)
            .zip(&self.shards)
            .flat_map(|(shard, saved)| (0..).map(move |native| Id { shard, native }).zip(saved.natives))
    }
}

fn as_declared(id: Id, native: &NativeRecord) -> ThingRecord {
    let (place, stocks) = (native.origin.in_shard(id.shard), native.goods.clone());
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
    let (ledger, departures, emitted) = (saved.ledger, saved.departures, saved.emitted);
    ShardRecord { present: PartyRecord { things, actors }, ledger, departures, rest, emitted, ..ShardRecord::default() }
}
