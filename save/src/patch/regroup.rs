//! Dealing a snapshot's records out over the settlements of a patched world.

use std::collections::{HashMap, HashSet};

use loci_rules::{Geography, Location, Place, SettlementId, ThingId, Time};

use super::pieces::{Piece, Pieces, Source};
use super::report::PatchReport;
use crate::names::reader::{NameReader, direct};
use crate::names::unabridged::Unabridged;
use crate::records::*;

/// One record for each of the world's settlements.
pub fn regroup(snapshot: &Unabridged, reader: &NameReader, report: &mut PatchReport) -> Vec<ShardRecord> {
    let pieces = Pieces::gather(snapshot, reader, report);
    let shards = reader.counterparts.spawned.iter().map(|&spawned| ShardRecord { spawned, ..vacant() }).collect();
    let mut dealer = Dealer { pieces, shards, journeys: HashMap::new() };
    for (shard, (_, saved)) in snapshot.shards.iter().enumerate() {
        let home = reader.counterparts.homes[shard];
        dealer.deal_totals(saved, home.unwrap_or_default());
        dealer.deal_shipments(saved, home);
        dealer.deal_attachments(saved);
        home.into_iter().for_each(|home| dealer.carry_on(shard, saved, home));
    }
    dealer.deal_things();
    dealer.deal_actors();
    add_up(&mut dealer.shards[0].ledger, &dealer.pieces.ledger);
    dealer.shards
}

struct Dealer<'a> {
    pieces: Pieces<'a>,
    shards: Vec<ShardRecord>,
    /// The journeys that go on: each traveller, and its position in its inbox.
    journeys: HashMap<Source, (ThingId, usize)>,
}

impl Dealer<'_> {
    fn point(&self, at: Location) -> Point {
        let position = self.pieces.reader.world.atlas.layout(at.settlement).position(at.spot);
        Point { area: direct(ThingId::new(at.settlement, position.area as usize)), tile: position.tile }
    }

    fn deal_totals(&mut self, saved: &ShardRecord, home: SettlementId) {
        let shard = &mut self.shards[home.index()];
        add_up(&mut shard.ledger, &saved.ledger);
        shard.tallies.extend(&saved.tallies);
        shard.emitted.extend(&saved.emitted);
        shard.outgoing.letters.extend_from_slice(&saved.outgoing.letters);
        shard.outgoing.removed.extend(&saved.outgoing.removed);
        shard.decisions = shard.decisions.saturating_add(saved.decisions);
        shard.departures = shard.departures.wrapping_add(saved.departures);
    }

    fn deal_shipments(&mut self, saved: &ShardRecord, home: Option<SettlementId>) {
        for shipment in &saved.rest.deliveries {
            let from = self.pieces.reader.counterparts.homes.get(shipment.from.shard as usize).copied().flatten();
            let dealer = shipment.dealer.filter(|&(dealer, _)| self.pieces.reader.thing(dealer).is_some());
            match from.zip(home).filter(|_| shipment.amount > 0 || dealer.is_some()) {
                Some((from, home)) => {
                    let shipment = ShipmentRecord { from: direct(ThingId::new(from, 0)), dealer, ..shipment.clone() };
                    self.shards[home.index()].rest.deliveries.push(shipment);
                }
                None => self.pieces.write_off(shipment.good, shipment.amount.max(0) as u64),
            }
        }
    }

    /// What goes with a thing, wherever that ends up.
    fn deal_attachments(&mut self, saved: &ShardRecord) {
        for instance in &saved.specialists.instances {
            if let Some(settlement) = self.pieces.settlement_of(instance.site) {
                self.shards[settlement.index()].specialists.instances.push(instance.clone());
            }
        }
        for &stay @ (_, area, ..) in &saved.diary.0 {
            self.pieces
                .reader
                .area(area)
                .into_iter()
                .for_each(|area| self.shards[area.home().index()].diary.0.push(stay));
        }
        for sight in &saved.sights {
            self.pieces
                .settlement_of(sight.0)
                .into_iter()
                .for_each(|at| self.shards[at.index()].sights.push(sight.clone()));
        }
        for &kept in &saved.rest.kept {
            self.pieces
                .reader
                .thing(kept)
                .into_iter()
                .for_each(|thing| self.shards[thing.home().index()].rest.kept.push(kept));
        }
    }

    /// What has a meaning only while the settlement goes on.
    fn carry_on(&mut self, source: usize, saved: &ShardRecord, home: SettlementId) {
        let (pieces, reader, shard) = (&self.pieces, self.pieces.reader, &mut self.shards[home.index()]);
        let is_here = |thing| pieces.settlement_of(thing) == Some(home);
        shard.claims = saved.claims.iter().filter(|claim| is_here(claim.thing)).cloned().collect();
        (shard.companies, shard.companies_formed) = (saved.companies.clone(), saved.companies_formed);
        shard.specialists.tickets = saved.specialists.tickets;
        (shard.rest.dormant, shard.rest.dormancy_at) = (saved.rest.dormant, saved.rest.dormancy_at);
        shard.rest.fold_at = saved.rest.fold_at;
        for (nth, traveller) in saved.inbox.iter().enumerate() {
            let [from, to] = [traveller.from, traveller.to].map(|end| reader.location(end).map(|at| at.settlement));
            let goes_on = to == Some(home) && from.is_some_and(|from| from != home) && is_here(traveller.id);
            if let Some(id) = reader.thing(traveller.id).filter(|_| goes_on) {
                self.journeys.insert((source, Some(nth)), (id, shard.inbox.len()));
                shard.inbox.push(TravellerRecord { party: PartyRecord::default(), ..traveller.clone() });
            }
        }
    }

    /// The party of whatever holds a thing. One that has been removed is remembered where that happened.
    fn party_of(&mut self, thing: ThingId) -> &mut PartyRecord {
        let source = |thing| self.pieces.all.get(&thing).and_then(|piece: &Piece| piece.source);
        let Some((root, at)) = self.pieces.root(thing) else {
            let scene = source(thing).and_then(|(shard, _)| self.pieces.reader.counterparts.homes[shard]);
            return &mut self.shards[scene.unwrap_or(thing.home()).index()].present;
        };
        let shard = &mut self.shards[at.settlement.index()];
        match source(root).and_then(|source| self.journeys.get(&source)) {
            Some(&(traveller, nth)) if traveller == root => &mut shard.inbox[nth].party,
            _ => &mut shard.present,
        }
    }

    fn deal_things(&mut self) {
        let atlas = &self.pieces.reader.world.atlas;
        let holders: HashSet<ThingId> = self
            .pieces
            .all
            .values()
            .filter_map(|piece| if let Place::In(holder) = piece.place { Some(holder) } else { None })
            .collect();
        for id in self.pieces.all.keys().copied().collect::<Vec<_>>() {
            let piece = &self.pieces.all[&id];
            let place = match piece.place {
                Place::At(at) => PlaceRecord::At(self.point(at)),
                Place::In(holder) => PlaceRecord::In(direct(holder)),
                Place::Unknown => PlaceRecord::Unknown,
                Place::Gone => PlaceRecord::Gone,
            };
            let record = ThingRecord { id: direct(id), place, ..piece.record.clone() };
            let is_at_home = matches!(piece.place, Place::At(at) if at.settlement == id.home()) && !atlas.is_area(id);
            match place {
                PlaceRecord::At(point) if piece.is_folded && is_at_home && !holders.contains(&id) => {
                    self.shards[id.home().index()].rest.folded.push((record.id, point, record.stocks));
                }
                _ => self.party_of(id).things.push(record),
            }
        }
    }

    fn deal_actors(&mut self) {
        let reader = self.pieces.reader;
        for (shard, _, party) in self.pieces.snapshot.parties() {
            for (id, saved) in party.actors.iter().filter_map(|saved| Some((reader.thing(saved.id)?, saved))) {
                let mut actor = saved.clone();
                self.pieces.fit_actor(&mut actor, reader.counterparts.homes[shard]);
                self.party_of(id).actors.push(actor);
            }
        }
    }
}

fn add_up(ledger: &mut Vec<[u64; 3]>, more: &[[u64; 3]]) {
    ledger.resize(ledger.len().max(more.len()), [0; 3]);
    let figures = ledger.iter_mut().flatten().zip(more.iter().flatten());
    figures.for_each(|(sum, figure)| *sum = sum.saturating_add(*figure));
}

fn vacant() -> ShardRecord {
    let rest = RestRecord { fold_at: Time::NEVER.0, dormancy_at: Time::NEVER.0, ..RestRecord::default() };
    ShardRecord { rest, ..ShardRecord::default() }
}
