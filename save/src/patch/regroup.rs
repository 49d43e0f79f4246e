//! Dealing a snapshot's records out over the settlements of a patched world.

use std::collections::{HashMap, HashSet};

use loci_rules::{Geography, Location, Place, SettlementId, ThingId, Time};

use super::pieces::Pieces;
use super::report::PatchReport;
use crate::names::reader::{NameReader, direct};
use crate::names::unabridged::{Saved, Source, Unabridged};
use crate::records::*;

/// One record for each of the world's settlements, each written out only when it is asked for.
/// `remainders` are the saved shards' records without their things and actors.
pub fn regroup<'a>(
    snapshot: &'a Unabridged,
    remainders: Vec<ShardRecord>,
    reader: &'a NameReader,
    report: &mut PatchReport,
) -> impl Iterator<Item = ShardRecord> + use<'a> {
    let pieces = Pieces::gather(snapshot, reader, report);
    let shards = reader.counterparts.spawned.iter().map(|&spawned| ShardRecord { spawned, ..vacant() }).collect();
    let mut dealer = Dealer { pieces, shards, journeys: HashMap::new() };
    for (shard, saved) in (0..).zip(remainders) {
        let home = reader.counterparts.homes[shard as usize];
        dealer.deal_totals(&saved, home.unwrap_or_default());
        dealer.deal_shipments(&saved, home);
        dealer.deal_attachments(&saved);
        home.into_iter().for_each(|home| dealer.carry_on(shard, &saved, home));
    }
    dealer.renumber_travellers();
    add_up(&mut dealer.shards[0].ledger, &dealer.pieces.ledger);
    let hands = dealer.deal_hands();
    std::mem::take(&mut dealer.shards).into_iter().zip(hands).map(move |(shard, hand)| dealer.write_out(shard, hand))
}

/// The things and actors that go to one settlement, each with the position in its inbox of any traveller that has it.
#[derive(Default)]
struct Hand<'a> {
    things: Vec<(ThingId, Option<u32>)>,
    actors: Vec<(&'a Saved<ActorRecord>, Option<u32>)>,
    folded: Vec<(ThingId, Location)>,
}

struct Dealer<'a> {
    pieces: Pieces<'a>,
    shards: Vec<ShardRecord>,
    /// The journeys that go on: each traveller, and its position in its inbox.
    journeys: HashMap<Source, (ThingId, u32)>,
}

impl<'a> Dealer<'a> {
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
    fn carry_on(&mut self, source: u32, saved: &ShardRecord, home: SettlementId) {
        let (pieces, reader, shard) = (&self.pieces, self.pieces.reader, &mut self.shards[home.index()]);
        let is_here = |thing| pieces.settlement_of(thing) == Some(home);
        shard.claims = saved.claims.iter().filter(|claim| is_here(claim.thing)).cloned().collect();
        (shard.companies, shard.companies_formed) = (saved.companies.clone(), saved.companies_formed);
        shard.specialists.tickets = saved.specialists.tickets;
        (shard.trails, shard.files) = (saved.trails.clone(), saved.files.clone());
        (shard.rest.dormant, shard.rest.dormancy_at) = (saved.rest.dormant, saved.rest.dormancy_at);
        shard.rest.fold_at = saved.rest.fold_at;
        for (nth, traveller) in (0..).zip(&saved.inbox) {
            let [from, to] = [traveller.from, traveller.to].map(|end| reader.location(end).map(|at| at.settlement));
            let goes_on = to == Some(home) && from.is_some_and(|from| from != home) && is_here(traveller.id);
            if let Some(id) = reader.thing(traveller.id).filter(|_| goes_on) {
                self.journeys.insert((source, Some(nth)), (id, shard.inbox.len() as u32));
                shard.inbox.push(traveller.clone());
            }
        }
    }

    /// An inbox tells travellers apart by their time, their sender and the number that it gave them. A patch may change
    /// senders, so it must keep those numbers distinct and in order, and below any that the sender has yet to give.
    fn renumber_travellers(&mut self) {
        let reader = self.pieces.reader;
        let sender_of = |from: Point| reader.location(from).map(|at| at.settlement.index());
        let mut departures: Vec<u64> = self.shards.iter().map(|shard| shard.departures).collect();
        for traveller in self.shards.iter().flat_map(|shard| &shard.inbox) {
            let Some(sender) = sender_of(traveller.from) else { continue };
            departures[sender] = departures[sender].max(traveller.sequence.saturating_add(1));
        }
        for shard in &mut self.shards {
            let mut latest: HashMap<(i64, usize), u64> = HashMap::new();
            for traveller in &mut shard.inbox {
                let Some(sender) = sender_of(traveller.from) else { continue };
                if latest.get(&(traveller.arrives, sender)).is_some_and(|&before| before >= traveller.sequence) {
                    traveller.sequence = departures[sender];
                    departures[sender] = departures[sender].wrapping_add(1);
                }
                latest.insert((traveller.arrives, sender), traveller.sequence);
            }
        }
        self.shards.iter_mut().zip(departures).for_each(|(shard, departures)| shard.departures = departures);
    }

    /// The party of whatever holds a thing. One that has been removed is remembered where that happened.
    fn party_of(&self, thing: ThingId) -> (SettlementId, Option<u32>) {
        let source = |thing| Some(self.pieces.get(thing)?.saved?.source);
        let Some((root, at)) = self.pieces.root(thing) else {
            let scene = source(thing).and_then(|(shard, _)| self.pieces.reader.counterparts.homes[shard as usize]);
            return (scene.unwrap_or(thing.home()), None);
        };
        let journey = source(root).filter(|source| source.1.is_some()).and_then(|source| self.journeys.get(&source));
        (at.settlement, journey.filter(|&&(traveller, _)| traveller == root).map(|&(_, nth)| nth))
    }

    fn deal_hands(&self) -> Vec<Hand<'a>> {
        let (Pieces { reader, snapshot, .. }, atlas) = (&self.pieces, &self.pieces.reader.world.atlas);
        let holders: HashSet<ThingId> = self
            .pieces
            .iter()
            .filter_map(|(_, piece)| if let Place::In(holder) = piece.place { Some(holder) } else { None })
            .collect();
        let mut hands: Vec<Hand> = self.shards.iter().map(|_| Hand::default()).collect();
        for (id, piece) in self.pieces.iter() {
            let stays_folded = piece.is_folded && !atlas.is_area(id) && !holders.contains(&id);
            match piece.place {
                Place::At(at) if stays_folded && at.settlement == id.home() => {
                    hands[id.home().index()].folded.push((id, at))
                }
                _ => {
                    let (settlement, traveller) = self.party_of(id);
                    hands[settlement.index()].things.push((id, traveller));
                }
            }
        }
        for (id, saved) in snapshot.actors().filter_map(|saved| Some((reader.thing(saved.id)?, saved))) {
            let (settlement, traveller) = self.party_of(id);
            hands[settlement.index()].actors.push((saved, traveller));
        }
        hands
    }

    fn thing(&self, id: ThingId) -> Option<ThingRecord> {
        let piece = self.pieces.get(id)?;
        let place = match piece.place {
            Place::At(at) => PlaceRecord::At(self.point(at)),
            Place::In(holder) => PlaceRecord::In(direct(holder)),
            Place::Unknown => PlaceRecord::Unknown,
            Place::Gone => PlaceRecord::Gone,
        };
        Some(ThingRecord { id: direct(id), place, ..self.pieces.record(id, piece) })
    }

    fn write_out(&self, mut shard: ShardRecord, hand: Hand) -> ShardRecord {
        let folded = |(id, at)| self.thing(id).map(|record| (record.id, self.point(at), record.stocks));
        shard.rest.folded = hand.folded.into_iter().filter_map(folded).collect();
        for (id, traveller) in hand.things {
            party(&mut shard, traveller).things.extend(self.thing(id));
        }
        for (saved, traveller) in hand.actors {
            let mut actor = saved.record();
            self.pieces.fit_actor(&mut actor, self.pieces.reader.counterparts.homes[saved.source.0 as usize]);
            party(&mut shard, traveller).actors.push(actor);
        }
        shard
    }
}

fn party(shard: &mut ShardRecord, traveller: Option<u32>) -> &mut PartyRecord {
    traveller.map_or(&mut shard.present, |nth| &mut shard.inbox[nth as usize].party)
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
