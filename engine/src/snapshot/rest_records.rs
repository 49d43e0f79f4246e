//! Folded things, dormancy and shipments to their record, and back.

use loci_rules::ledger::Account;
use loci_rules::state::STOCK_MAX;
use loci_rules::{Duration, Ledger, Location, ThingId, Time};

use super::gazetteer::Home;
use super::records::*;
use super::restore::Restored;
use super::save::{Scribe, id, ledger, stocks};
use super::translator::Translator;
use crate::dormancy::Slumber;
use crate::engine::hollow::Hollow;
use crate::engine::shards::{Berth, Shards};
use crate::folding::Folded;
use crate::shard::Shard;
use crate::stores::Shipment;
use crate::travel::Stamp;

impl Scribe<'_> {
    pub fn rest(self, shard: &Shard) -> RestRecord {
        let folded = shard.present.things.folded.iter().map(|(&thing, folded)| {
            (
                id(thing),
                self.point(Location { settlement: shard.id, spot: folded.spot }),
                stocks(folded.stocks.iter().copied()),
            )
        });
        RestRecord {
            folded: folded.collect(),
            kept: shard.kept.iter().copied().map(id).collect(),
            fold_at: shard.fold_at.0,
            slumber: shard.slumber.map(|slumber| (slumber.since.0, slumber.today.0)),
            dormancy_at: shard.dormancy_at.0,
            deliveries: deliveries(shard),
        }
    }

    pub fn untouched(self, shell: &Shard, hollow: &Hollow) -> UntouchedRecord {
        let (shelves, stocks) =
            hollow.dealings().map(|(holder, good, amount)| ((holder, good.0.into()), amount)).unzip();
        let (ledger, departures, deliveries) = (ledger(&shell.ledger), shell.departures, deliveries(shell));
        UntouchedRecord { shelves, stocks, ledger, departures, deliveries }
    }
}

fn deliveries(shard: &Shard) -> Vec<ShipmentRecord> {
    let deliveries = shard.deliveries.iter().map(|(stamp, shipment)| ShipmentRecord {
        arrives: stamp.arrives.0,
        from: id(ThingId::new(stamp.sender, 0)),
        sequence: stamp.sequence,
        good: shipment.good.0.into(),
        amount: shipment.amount,
        dealer: shipment.dealer.map(|(dealer, takes)| (id(dealer), takes.0)),
    });
    deliveries.collect()
}

impl Translator<'_> {
    pub fn rest(&self, record: &RestRecord, shard: &mut Shard) -> Restored<()> {
        for (thing, point, stocks) in &record.folded {
            let is_absent = |thing: &ThingId| thing.home() == shard.id && shard.present.things.state(*thing).is_none();
            let found =
                self.thing(*thing).filter(is_absent).zip(self.location(*point).filter(|at| at.settlement == shard.id));
            let (thing, at) = found.ok_or_else(|| self.broken("a folded thing"))?;

            shard.present.things.folded.insert(thing, Folded::new(at.spot, self.stocks(stocks)));
        }
        self.deliveries(&record.deliveries, shard)?;
        shard.kept = record.kept.iter().filter_map(|&thing| self.thing(thing)).collect();
        shard.slumber = record.slumber.map(|(since, today)| Slumber { since: Time(since), today: Time(today) });
        (shard.fold_at, shard.dormancy_at) = (Time(record.fold_at), Time(record.dormancy_at).max(self.now));
        if shard.slumber.is_none() {
            shard.fold_at = shard.fold_at.max(self.now);
        }
        let is_past = |time: Time| (Time(0)..=self.now).contains(&time);
        let is_recent = |slumber: &Slumber| {
            is_past(slumber.since) && is_past(slumber.today) && self.now - slumber.today <= Duration::DAY
        };
        shard.slumber.as_ref().is_none_or(is_recent).then_some(()).ok_or_else(|| self.broken("a dormant settlement"))
    }

    pub fn untouched(&self, record: &UntouchedRecord, home: &Home, shards: &Shards) -> Restored<Berth> {
        let broken = || self.broken("a dormant settlement");
        let (mut shell, mut hollow) =
            shards.hollow_at(home.id, self.now).filter(|_| home.spawned == 0).ok_or_else(broken)?;
        let dealing = |(&(holder, good), &amount)| Some((home.thing(holder)?.local() as u32, self.good(good)?, amount));
        let dealings: Option<Vec<_>> = record.shelves.iter().zip(&record.stocks).map(dealing).collect();
        dealings.and_then(|dealings| hollow.resume(dealings.into_iter())).ok_or_else(broken)?;
        (shell.ledger, shell.departures) = (self.ledger(&record.ledger), record.departures);
        self.deliveries(&record.deliveries, &mut shell)?;
        let can_stay_hollow = shell.deliveries.values().all(|shipment| hollow.can_take(shipment));
        let mut berth = Berth::new(shell, Some(hollow));
        if !can_stay_hollow {
            berth.full_mut(shards.run());
        }
        Ok(berth)
    }

    pub fn ledger(&self, accounts: &[[u64; 3]]) -> Ledger {
        let mut ledger = Ledger::new(self.world.rules.goods.len());
        for (word, &[start, made, used]) in (0..).zip(accounts) {
            self.good(word).into_iter().for_each(|good| ledger.enter(good, Account { start, made, used }));
        }
        ledger
    }

    fn deliveries(&self, records: &[ShipmentRecord], shard: &mut Shard) -> Restored<()> {
        for (good, saved) in records.iter().filter_map(|saved| Some((self.good(saved.good)?, saved))) {
            let dealer =
                saved.dealer.map_or(Some(None), |(dealer, takes)| Some(Some((self.thing(dealer)?, Duration(takes)))));
            let (from, dealer) = self.thing(saved.from).zip(dealer).ok_or_else(|| self.broken("a shipment"))?;
            let stamp =
                Stamp { arrives: Time(saved.arrives).max(self.now), sender: from.home(), sequence: saved.sequence };
            let amount = saved.amount.clamp(-(STOCK_MAX as i64), STOCK_MAX as i64);
            shard.deliveries.insert(stamp, Shipment { good, amount, to: shard.id, dealer });
        }
        Ok(())
    }
}
