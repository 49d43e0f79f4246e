//! One settlement, with its claims and those on the way to it.

use loci_rules::state::STOCK_MAX;
use loci_rules::{Place, Reserve, SettlementId, ThingId, Time};
use loci_save::records::*;
use loci_save::writer::{id, ledger};
use loci_save::{NameReader, Restored};

use super::Writer;
use super::bulletin::read_outgoing;
use super::memories::{diary_record, read_diary};
use super::parties::read_party;
use super::rest::{emitted, read_emitted, read_rest};
use super::social::{read_companies, read_specialists, reopen};
use crate::events::Tally;
use crate::realm::{LazyShard, ShardSlot};
use crate::shard::Shard;
use crate::state::{Actor, Claim, Context, Party, Stamp, Term, Traveller};

impl<'a> Writer<'a> {
    /// The same whether the shard is lazy or has been filled.
    pub(super) fn chunk(self, index: usize) -> ShardChunk<PartyStream<'a>> {
        let shards = &self.realm.shards;
        if let Some(lazy) = shards.slots[index].lazy().filter(|_| self.abridges) {
            return ShardChunk::Untouched(self.untouched(shards.slots[index].shell(), lazy));
        }
        let (shard, record) = (&shards[index], self.shard(&shards[index]));
        let is_the_same = |(shell, lazy): &(Shard, LazyShard)| {
            let mut filled = shell.clone();
            lazy.fill(&mut filled, shards.context());
            loci_save::encode(&self.shard(&filled)) == loci_save::encode(&record)
        };
        match shards.lazy_like(shard, self.realm.now).filter(|like| self.abridges && is_the_same(like)) {
            Some((shell, lazy)) => ShardChunk::Untouched(self.untouched(&shell, &lazy)),
            None => ShardChunk::Played(Box::new(record)),
        }
    }

    fn shard(self, shard: &'a Shard) -> ShardRecord<PartyStream<'a>> {
        let inbox = shard.roads.inbox.values().map(|traveller| TravellerRecord {
            id: id(traveller.id),
            departed: traveller.departed.0,
            arrives: traveller.stamp.arrives.0,
            sequence: traveller.stamp.sequence,
            from: self.names.point(traveller.from),
            to: self.names.point(traveller.to),
            party: self.party(traveller.party.by_ref(), &shard.state),
        });
        let claims = shard.state.claims.iter().map(|claim| ClaimRecord {
            actor: id(claim.actor),
            thing: id(claim.thing),
            what: match claim.what {
                Reserve::Goods(good) => ReserveRecord::Goods(good.0.into()),
                Reserve::Room(good) => ReserveRecord::Room(good.0.into()),
                Reserve::Whole => ReserveRecord::Whole,
                Reserve::Slot => ReserveRecord::Slot,
            },
            amount: claim.amount,
            term: match claim.term {
                Term::Op(position) => TermRecord::Op(position),
                Term::Activity => TermRecord::Activity,
                Term::Role(role) => TermRecord::Role(role.0.into()),
            },
        });
        let tallies = shard.log.tallies.iter();
        let natives = 0..self.realm.world.atlas.design(shard.state.id).natives.len() as u32;
        let is_away =
            |&local: &u32| shard.state.things.place(ThingId::new(shard.state.id, local as usize)) == Place::Unknown;
        ShardRecord {
            present: self.party(shard.present(), &shard.state),
            away: natives.filter(is_away).collect(),
            inbox: inbox.collect(),
            claims: claims.collect(),
            ledger: ledger(&shard.state.ledger),
            tallies: tallies
                .map(|(activity, kind, t)| {
                    (activity.0.into(), kind.0.into(), [t.done, t.failed, t.interrupted, t.rounds])
                })
                .collect(),
            emitted: emitted(shard),
            outgoing: shard.state.outgoing.as_ref().map(|it| self.outgoing(it)).unwrap_or_default(),
            trails: shard
                .state
                .trails
                .warm(self.realm.now)
                .map(|(thing, to, left)| (id(thing), self.names.point(to), left.0))
                .collect(),
            decisions: shard.log.decisions,
            departures: shard.roads.departures,
            specialists: self.specialists(&shard.state.specialists),
            companies: self.companies(&shard.state.companies),
            companies_formed: shard.state.companies.serial,
            rest: self.rest(shard),
            spawned: shard.state.things.spawned() as u32,
            diary: diary_record(&shard.state.memories.diary, shard.state.id),
            lookouts: (shard.state.eyes.lookouts.iter())
                .map(|(actor, map)| (id(actor), id(ThingId::new(shard.state.id, map as usize))))
                .collect(),
            files: shard.state.eyes.files.iter().map(|(actor, leader)| (id(actor), id(leader))).collect(),
            sights: shard
                .state
                .eyes
                .sights
                .iter()
                .map(|(&actor, seen)| (id(actor), seen.iter().copied().map(id).collect()))
                .collect(),
        }
    }
}

pub fn read_slot(
    reader: &NameReader,
    record: &ShardRecord,
    home: SettlementId,
    unchanged: Vec<ThingId>,
) -> Restored<ShardSlot> {
    let mut shard = Shard::vacant(reader.world, home);
    read_shard(reader, record, &unchanged, &mut shard)?;
    shard.state.things.note_absences();
    if reader.patched {
        reopen(&mut shard, Context::apart(reader.world, reader.seed).at(reader.now));
    }
    let is_sound = shard.is_sound(reader.world);
    is_sound.then(|| ShardSlot::new(shard, None)).ok_or_else(|| reader.broken("the places of its things"))
}

/// The natives that a shard's record leaves out because they are as the world declares them.
pub fn unchanged(
    reader: &NameReader,
    record: &ShardRecord,
    home: SettlementId,
    away: impl Iterator<Item = ThingId>,
) -> Vec<ThingId> {
    let mut is_unchanged = vec![true; reader.world.atlas.design(home).natives.len()];
    let listed = record.present.things.iter().filter_map(|saved| reader.thing(saved.id));
    for thing in listed.chain(away).filter(|thing| thing.home() == home) {
        is_unchanged.get_mut(thing.local()).into_iter().for_each(|is_unchanged| *is_unchanged = false);
    }
    (0..is_unchanged.len()).filter(|&local| is_unchanged[local]).map(|local| ThingId::new(home, local)).collect()
}

fn read_shard(reader: &NameReader, record: &ShardRecord, unchanged: &[ThingId], shard: &mut Shard) -> Restored<()> {
    shard.state.things.count_spawned(reader.world, record.spawned as usize);
    let (home, is_dormant) = (shard.state.id, record.rest.dormant.is_some());
    read_party(reader, &record.present, unchanged, shard.present_mut(), home, is_dormant)?;
    let turned = record.present.actors.iter().filter(|saved| saved.facing != [0, 0]);
    let facings = turned.filter_map(|saved| Some((reader.thing(saved.id)?, saved.facing)));
    shard.state.eyes.facings = facings.filter(|&(id, _)| shard.actors.get(id).is_some()).collect();
    shard.state.memories.diary = read_diary(reader, &record.diary, shard.state.id);
    for (actor, map) in record.lookouts.iter().filter_map(|&(actor, map)| reader.thing(actor).zip(reader.thing(map))) {
        shard.state.eyes.lookouts.post(actor, Some(map.local() as u32));
    }
    for (actor, leader) in
        record.files.iter().filter_map(|&(actor, leader)| reader.thing(actor).zip(reader.thing(leader)))
    {
        if shard.actors.get(actor).is_some() {
            shard.state.eyes.files.join(actor, leader);
        }
    }
    for (actor, seen) in &record.sights {
        let mut seen: Vec<_> = seen.iter().filter_map(|&thing| reader.thing(thing)).collect();
        seen.sort_unstable();
        shard.state.eyes.sights.extend(reader.thing(*actor).map(|actor| (actor, seen)));
    }
    // One with no record of what it was waiting for looks about it at once.
    for saved in record.present.actors.iter().filter(|saved| saved.mind.attention.is_none()) {
        let actor = reader.thing(saved.id).and_then(|id| shard.actors.get_mut(id));
        actor.into_iter().filter(|actor| actor.asleep.is_none()).for_each(|actor| actor.alarm = reader.now);
    }
    for position in 0..shard.actors.len() {
        let actor = &mut shard.actors[position];
        if actor.asleep.is_none() {
            actor.alarm = if reader.patched { reader.now } else { actor.alarm.max(reader.now) };
        }
        shard.register_watches(position);
    }
    shard.agenda.rebuild(&shard.actors);
    read_rest(reader, &record.rest, shard)?;
    for saved in &record.inbox {
        let mut party = Party::empty();
        read_party(reader, &saved.party, &[], party.by_mut(), shard.state.id, false)?;
        // A patch may have put an actor's holder in a traveller's hands.
        party.actors.iter_mut().for_each(Actor::set_out);
        let ends =
            reader.location(saved.from).zip(reader.location(saved.to).filter(|to| to.settlement == shard.state.id));
        let ((from, to), id) = ends.zip(reader.thing(saved.id)).ok_or_else(|| reader.broken("a traveller"))?;
        let stamp =
            Stamp { arrives: Time(saved.arrives).max(reader.now), sender: from.settlement, sequence: saved.sequence };
        shard
            .roads
            .inbox
            .insert(stamp, Box::new(Traveller { id, stamp, departed: Time(saved.departed), from, to, party }));
    }
    for saved in &record.claims {
        let still_holds = |claim: &Claim| {
            shard.actors.get(claim.actor).is_some_and(|actor| match claim.term {
                Term::Op(position) => (position as usize) < actor.cursor.ops.len(),
                Term::Activity => actor.mind.status().doing().next().is_some(),
                // These are taken anew for the roles that are left.
                Term::Role(_) => false,
            })
        };
        match read_claim(reader, saved).filter(|claim| !reader.patched || still_holds(claim)) {
            Some(claim) => shard.state.claims.add(claim),
            None if reader.patched => {}
            None => return Err(reader.broken("a claim")),
        }
    }
    read_specialists(reader, &record.specialists, shard)?;
    read_companies(reader, record, shard);
    shard.state.ledger = reader.ledger(&record.ledger);
    shard.log.tallies.reserve(record.tallies.len());
    for &(activity, kind, [done, failed, interrupted, rounds]) in &record.tallies {
        if let Some((activity, kind)) = reader.activity(activity).zip(reader.kind(kind)) {
            shard.log.tallies.add(activity, kind, Tally { done, failed, interrupted, rounds });
        }
    }
    let outgoing = read_outgoing(reader, &record.outgoing).ok_or_else(|| reader.broken("the news"))?;
    shard.state.outgoing = (!outgoing.is_empty()).then(|| Box::new(outgoing));
    read_emitted(reader, &record.emitted, shard)?;
    for &(thing, to, left) in &record.trails {
        if let Some((thing, to)) = reader.thing(thing).zip(reader.location(to))
            && shard.state.things.state(thing).is_none()
        {
            shard.state.trails.leave(thing, to, reader.moment(left));
        }
    }
    (shard.log.decisions, shard.roads.departures) = (record.decisions, record.departures);
    Ok(())
}

fn read_claim(reader: &NameReader, record: &ClaimRecord) -> Option<Claim> {
    let what = match record.what {
        ReserveRecord::Goods(good) => Reserve::Goods(reader.good(good)?),
        ReserveRecord::Room(good) => Reserve::Room(reader.good(good)?),
        ReserveRecord::Whole => Reserve::Whole,
        ReserveRecord::Slot => Reserve::Slot,
    };
    let term = match record.term {
        TermRecord::Op(position) => Term::Op(position),
        TermRecord::Activity => Term::Activity,
        TermRecord::Role(role) => Term::Role(reader.role(role)?),
    };
    let amount = record.amount.min(STOCK_MAX);
    Some(Claim { thing: reader.thing(record.thing)?, what, actor: reader.thing(record.actor)?, term, amount })
}
