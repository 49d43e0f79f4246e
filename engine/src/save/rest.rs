//! Folded things, dormancy and shipments to their record, and back.

use loci_lod::bake::DormantState;
use loci_rules::state::STOCK_MAX;
use loci_rules::{Duration, Location, TextId, ThingId, Time};
use loci_save::names::gazetteer::Home;
use loci_save::records::*;
use loci_save::writer::{id, ledger, stocks};
use loci_save::{NameReader, Restored};

use super::Writer;
use crate::realm::{LazyShard, ShardSlot, Shards};
use crate::shard::Shard;
use crate::state::{Folded, Shipment, Stamp};

impl Writer<'_> {
    pub(super) fn rest(self, shard: &Shard) -> RestRecord {
        let folded = shard.state.things.folded.iter().map(|(&thing, folded)| {
            (
                id(thing),
                self.names.point(Location { settlement: shard.state.id, spot: folded.spot }),
                stocks(folded.stocks.iter().copied()),
            )
        });
        RestRecord {
            folded: folded.collect(),
            kept: shard.rest.kept.iter().copied().map(id).collect(),
            fold_at: shard.rest.fold_at.0,
            dormant: shard.state.dormant.map(|dormant| (dormant.since.0, dormant.today.0)),
            dormancy_at: shard.rest.dormancy_at.0,
            deliveries: deliveries(shard),
        }
    }

    pub(super) fn untouched(self, shell: &Shard, lazy: &LazyShard) -> UntouchedRecord {
        let (shelves, stocks) = lazy.dealings().map(|(holder, good, amount)| ((holder, good.0.into()), amount)).unzip();
        let (ledger, departures, deliveries) = (ledger(&shell.state.ledger), shell.roads.departures, deliveries(shell));
        UntouchedRecord { shelves, stocks, ledger, departures, deliveries, emitted: emitted(shell) }
    }
}

pub fn emitted(shard: &Shard) -> Vec<(Word, u64)> {
    shard.log.emitted.iter().map(|(what, &count)| (what.index() as Word, count)).collect()
}

pub fn read_emitted(reader: &NameReader, record: &[(Word, u64)], shard: &mut Shard) -> Restored<()> {
    for &(what, count) in record {
        let what = reader.text(what).ok_or_else(|| reader.broken("a count of events"))?;
        shard.log.count_emitted(TextId::at(what), count);
    }
    Ok(())
}

fn deliveries(shard: &Shard) -> Vec<ShipmentRecord> {
    let deliveries = shard.roads.deliveries.iter().map(|(stamp, shipment)| ShipmentRecord {
        arrives: stamp.arrives.0,
        from: id(ThingId::new(stamp.sender, 0)),
        sequence: stamp.sequence,
        good: shipment.good.0.into(),
        amount: shipment.amount,
        dealer: shipment.dealer.map(|(dealer, takes)| (id(dealer), takes.0)),
    });
    deliveries.collect()
}

pub fn read_rest(reader: &NameReader, record: &RestRecord, shard: &mut Shard) -> Restored<()> {
    for (thing, point, stocks) in &record.folded {
        let is_absent = |thing: &ThingId| thing.home() == shard.state.id && shard.state.things.state(*thing).is_none();
        let found = reader
            .thing(*thing)
            .filter(is_absent)
            .zip(reader.location(*point).filter(|at| at.settlement == shard.state.id));
        let (thing, at) = found.ok_or_else(|| reader.broken("a folded thing"))?;

        shard.state.things.folded.insert(thing, Folded::new(at.spot, reader.stocks(stocks)));
    }
    read_deliveries(reader, &record.deliveries, shard)?;
    shard.rest.kept = record.kept.iter().filter_map(|&thing| reader.thing(thing)).collect();
    shard.state.dormant = record.dormant.map(|(since, today)| DormantState { since: Time(since), today: Time(today) });
    (shard.rest.fold_at, shard.rest.dormancy_at) = (Time(record.fold_at), Time(record.dormancy_at).max(reader.now));
    if shard.state.dormant.is_none() {
        shard.rest.fold_at = shard.rest.fold_at.max(reader.now);
    }
    let is_past = |time: Time| (Time(0)..=reader.now).contains(&time);
    let is_recent = |dormant: &DormantState| {
        is_past(dormant.since) && is_past(dormant.today) && reader.now - dormant.today <= Duration::DAY
    };
    shard
        .state
        .dormant
        .as_ref()
        .is_none_or(is_recent)
        .then_some(())
        .ok_or_else(|| reader.broken("a dormant settlement"))
}

pub fn read_untouched(
    reader: &NameReader,
    record: &UntouchedRecord,
    home: &Home,
    shards: &Shards,
) -> Restored<ShardSlot> {
    let broken = || reader.broken("a dormant settlement");
    let (mut shell, mut lazy) = shards.lazy_at(home.id, reader.now).filter(|_| home.spawned == 0).ok_or_else(broken)?;
    let dealing = |(&(holder, good), &amount)| Some((home.thing(holder)?.local() as u32, reader.good(good)?, amount));
    let dealings: Option<Vec<_>> = record.shelves.iter().zip(&record.stocks).map(dealing).collect();
    dealings.and_then(|dealings| lazy.resume(dealings.into_iter())).ok_or_else(broken)?;
    (shell.state.ledger, shell.roads.departures) = (reader.ledger(&record.ledger), record.departures);
    read_deliveries(reader, &record.deliveries, &mut shell)?;
    read_emitted(reader, &record.emitted, &mut shell)?;
    let can_stay_lazy = shell.roads.deliveries.values().all(|shipment| lazy.can_take(shipment));
    let mut slot = ShardSlot::new(shell, Some(lazy));
    if !can_stay_lazy {
        slot.full_mut(shards.context());
    }
    Ok(slot)
}

fn read_deliveries(reader: &NameReader, records: &[ShipmentRecord], shard: &mut Shard) -> Restored<()> {
    for (good, saved) in records.iter().filter_map(|saved| Some((reader.good(saved.good)?, saved))) {
        let dealer =
            saved.dealer.map_or(Some(None), |(dealer, takes)| Some(Some((reader.thing(dealer)?, Duration(takes)))));
        let (from, dealer) = reader.thing(saved.from).zip(dealer).ok_or_else(|| reader.broken("a shipment"))?;
        let stamp =
            Stamp { arrives: Time(saved.arrives).max(reader.now), sender: from.home(), sequence: saved.sequence };
        let amount = saved.amount.clamp(-(STOCK_MAX as i64), STOCK_MAX as i64);
        shard.roads.deliveries.insert(stamp, Shipment { good, amount, to: shard.state.id, dealer });
    }
    Ok(())
}
