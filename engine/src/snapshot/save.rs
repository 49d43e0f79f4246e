//! From the running world to records. The state hash is a hash of the same records.

use loci_genii::{Act, Look};
use loci_lod::{Detail, Passage};
use loci_rules::{GoodId, Key, Ledger, Location, Place, PropId, PropSpec, Reserve, SettlementId, ThingId, ValueType};
use rayon::ThreadPool;

use super::past_records::stay_record;
use super::records::*;
use super::{Content, container, for_each_shard};
use crate::Engine;
use crate::claims::Term;
use crate::cursor::Cursor;
use crate::engine::hollow::Hollow;
use crate::shard::Shard;
use crate::travel::Party;

pub fn id(thing: ThingId) -> Id {
    Id { shard: thing.home().0, native: thing.local() as u32 }
}

pub fn cast(things: &[ThingId]) -> Vec<Option<Id>> {
    things.iter().map(|thing| thing.some().map(id)).collect()
}

pub fn stocks(stocks: impl Iterator<Item = (GoodId, u64)>) -> Stocks {
    stocks.map(|(good, amount)| (good.0.into(), amount)).collect()
}

pub fn ledger(ledger: &Ledger) -> Vec<[u64; 3]> {
    ledger.accounts().iter().map(|account| [account.start, account.made, account.used]).collect()
}

pub fn key(key: Key) -> KeyRecord {
    match key {
        Key::Place => KeyRecord::Place,
        Key::Prop(prop) => KeyRecord::Prop(prop.0.into()),
        Key::Stock(good) => KeyRecord::Stock(good.0.into()),
    }
}

impl Engine {
    pub fn save(&self, content: &Content, pool: Option<&ThreadPool>) -> Vec<u8> {
        Scribe { engine: self, abridges: true }.snapshot(content, pool)
    }

    /// With nothing left to the world, so that a patch can tell all that it changes.
    pub fn save_unabridged(&self, content: &Content, pool: Option<&ThreadPool>) -> Vec<u8> {
        Scribe { engine: self, abridges: false }.snapshot(content, pool)
    }

    /// Covers the whole simulated state.
    pub fn hash(&self, pool: Option<&ThreadPool>) -> u64 {
        let scribe = Scribe { engine: self, abridges: true };
        let mut parts = for_each_shard(self.shards.len(), pool, |shard| container::hash(&scribe.chunk(shard)));
        parts.extend(scribe.plots().iter().map(container::hash));
        parts.extend(scribe.bulletin().iter().map(container::hash));
        container::hash(&(self.seed, self.now.0, scribe.membrane(), &self.texts, parts))
    }
}

/// Writes records.
#[derive(Clone, Copy)]
pub struct Scribe<'a> {
    pub engine: &'a Engine,
    /// Whether it leaves out what is as the world declares it.
    pub abridges: bool,
}

impl Scribe<'_> {
    fn snapshot(self, content: &Content, pool: Option<&ThreadPool>) -> Vec<u8> {
        let header = Header {
            engine_version: env!("CARGO_PKG_VERSION").into(),
            content_hash: content.hash(),
            seed: self.engine.seed,
            time: self.engine.now.0,
            membrane: self.membrane(),
            plots: self.plots(),
            bulletin: self.bulletin(),
        };
        let leading = [
            container::chunk(0, &header),
            container::chunk(1, content),
            container::chunk(2, &self.glossary()),
            container::chunk(3, &self.gazetteer()),
        ];
        let chunk = |shard| container::chunk(leading.len() + shard, &self.chunk(shard));
        let shards = for_each_shard(self.engine.shards.len(), pool, chunk);
        [container::preamble()].into_iter().chain(leading).chain(shards).collect::<Vec<_>>().concat()
    }

    /// The same whether the shard is hollow or has been filled.
    fn chunk(self, index: usize) -> ShardChunk {
        let shards = &self.engine.shards;
        if let Some(hollow) = shards.berths[index].hollow().filter(|_| self.abridges) {
            return ShardChunk::Untouched(self.untouched(shards.berths[index].shell(), hollow));
        }
        let (shard, record) = (&shards[index], self.shard(&shards[index]));
        let is_the_same = |(shell, hollow): &(Shard, Hollow)| {
            let mut filled = shell.clone();
            hollow.fill(&mut filled, shards.run());
            container::encode(&self.shard(&filled)) == container::encode(&record)
        };
        match shards.hollow_like(shard, self.engine.now).filter(|like| self.abridges && is_the_same(like)) {
            Some((shell, hollow)) => ShardChunk::Untouched(self.untouched(&shell, &hollow)),
            None => ShardChunk::Played(Box::new(record)),
        }
    }

    fn glossary(self) -> Glossary {
        let rules = &self.engine.world.rules;
        let prop = |&PropSpec { id, drift, .. }: &PropSpec| {
            (id.0.into(), drift.moves().then_some([drift.per_hour, drift.min, drift.max]))
        };
        Glossary {
            goods: rules.goods.clone(),
            props: rules.props.iter().map(|prop| (prop.name.clone(), type_code(prop.value_type))).collect(),
            texts: rules.texts.iter().chain(&self.engine.texts).cloned().collect(),
            kinds: rules.kinds.iter().map(|kind| kind.name.clone()).collect(),
            kind_props: rules.kinds.iter().map(|kind| kind.props.iter().map(prop).collect()).collect(),
            interactions: rules.interactions.iter().map(|rule| rule.name.clone()).collect(),
            goals: rules.goals.iter().map(|goal| goal.name.clone()).collect(),
            activities: rules.activities.iter().map(|activity| (activity.name.clone(), activity.fingerprint)).collect(),
            specialists: rules.specialists.iter().map(|specialist| specialist.name.clone()).collect(),
            roles: rules.roles.iter().map(|role| role.name.clone()).collect(),
            players: (0..).zip(&rules.kinds).filter(|(_, kind)| kind.player).map(|(word, _)| word).collect(),
            renamed: self
                .engine
                .world
                .renames
                .iter()
                .map(|rename| (rename.table.key().into(), rename.old.clone()))
                .collect(),
        }
    }

    fn membrane(self) -> MembraneRecord {
        let membrane = &self.engine.membrane;
        MembraneRecord {
            detail: match membrane.detail {
                Detail::Auto => DetailRecord::Auto,
                Detail::Full => DetailRecord::Full,
                Detail::Abstract => DetailRecord::Abstract,
            },
            observers: membrane
                .observers
                .iter()
                .map(|observer| ObserverRecord {
                    area: id(observer.area),
                    at: self.point(observer.at),
                    radius: observer.radius_tiles,
                    since: observer.since.0,
                })
                .collect(),
            pins: membrane.pins.iter().copied().map(id).collect(),
            lingering: membrane.lingering.iter().map(|areas| areas.iter().copied().map(id).collect()).collect(),
            over_budget: membrane.over_budget,
            barriers: self.engine.barriers.iter().map(|barrier| (id(barrier.0), barrier.1.some().map(id))).collect(),
        }
    }

    pub fn point(self, at: Location) -> Point {
        let position = self.engine.world.atlas.layout(at.settlement).position(at.spot);
        Point { area: Id { shard: at.settlement.0, native: position.area }, tile: position.tile }
    }

    pub fn place(self, place: Place) -> PlaceRecord {
        match place {
            Place::At(at) => PlaceRecord::At(self.point(at)),
            Place::In(holder) => PlaceRecord::In(id(holder)),
            Place::Unknown => PlaceRecord::Unknown,
            Place::Gone => PlaceRecord::Gone,
        }
    }

    pub fn value(self, prop: PropId, value: f64) -> Value {
        // Arithmetic may give a NaN any sign, which must not reach the hash.
        let value = if value.is_nan() { f64::NAN } else { value };
        match self.engine.world.rules.prop(prop).value_type {
            ValueType::Truth | ValueType::Number => Value::Number(value),
            ValueType::Text if value.is_nan() => Value::Number(value),
            ValueType::Text => Value::Text(value as Word),
            ValueType::Thing => Value::Thing(ThingId::from_value(value).some().map(id)),
        }
    }

    fn shard(self, shard: &Shard) -> ShardRecord {
        let inbox = shard.inbox.values().map(|traveller| TravellerRecord {
            id: id(traveller.id),
            departed: traveller.departed.0,
            arrives: traveller.stamp.arrives.0,
            sequence: traveller.stamp.sequence,
            from: self.point(traveller.from),
            to: self.point(traveller.to),
            party: self.party(&traveller.party, shard.id),
        });
        let claims = shard.claims.iter().map(|claim| ClaimRecord {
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
        let tallies = shard.chronicle.tallies();
        let natives = 0..self.engine.world.atlas.design(shard.id).natives.len() as u32;
        let is_away =
            |&local: &u32| shard.present.things.place(ThingId::new(shard.id, local as usize)) == Place::Unknown;
        ShardRecord {
            present: self.party(&shard.present, shard.id),
            away: natives.filter(is_away).collect(),
            inbox: inbox.collect(),
            claims: claims.collect(),
            ledger: ledger(&shard.ledger),
            tallies: tallies
                .map(|(activity, kind, t)| {
                    (activity.0.into(), kind.0.into(), [t.done, t.failed, t.interrupted, t.rounds])
                })
                .collect(),
            emitted: shard.chronicle.emitted.iter().map(|(what, &count)| (what.index() as Word, count)).collect(),
            outgoing: shard.present.things.outgoing.as_ref().map(|it| self.outgoing(it)).unwrap_or_default(),
            decisions: shard.chronicle.decisions,
            departures: shard.departures,
            specialists: self.specialists(&shard.specialists),
            companies: self.companies(&shard.companies),
            companies_formed: shard.companies.serial,
            rest: self.rest(shard),
            spawned: shard.present.things.spawned(&self.engine.world) as u32,
            diary: shard.present.things.diary.iter().map(|&stay| stay_record(stay, shard.id)).collect(),
            lookouts: (shard.present.things.lookouts.iter())
                .map(|(actor, map)| (id(actor), id(ThingId::new(shard.id, map as usize))))
                .collect(),
            sights: shard
                .present
                .things
                .sights
                .iter()
                .map(|(&actor, seen)| (id(actor), seen.iter().copied().map(id).collect()))
                .collect(),
        }
    }

    fn party(self, party: &Party, settlement: SettlementId) -> PartyRecord {
        let actors = party.actors.iter().map(|actor| ActorRecord {
            id: id(actor.id),
            alarm: actor.alarm.0,
            asleep: actor.asleep.map(|since| since.0),
            cursor: actor.cursor.op().map(|_| self.cursor(&actor.cursor, settlement)),
            facing: party.things.facings.get(&actor.id).copied().unwrap_or_default(),
            mind: self.mind(&actor.mind),
            past: party.things.pasts.get(&actor.id).map(|past| Box::new(self.past(past, settlement))),
            reins: actor.reins.as_ref().map(|reins| ReinsRecord {
                patience: reins.patience.map(|span| span.0),
                suspended: reins.suspended.map(|since| since.0),
                tickets: reins.tickets,
                open: reins.open.map(|ticket| (ticket.ops, ticket.expires.0)),
            }),
        });
        PartyRecord {
            things: party.things.entries().filter_map(|(id, thing)| self.thing(id, thing)).collect(),
            actors: actors.collect(),
        }
    }

    fn cursor(self, cursor: &Cursor, settlement: SettlementId) -> CursorRecord {
        let point = |spot| self.point(Location { settlement, spot });
        let ops = cursor.ops.iter().map(|op| {
            let act = match &op.act {
                &Act::Walk { toward, stop } => ActRecord::Walk { toward: point(toward), stop: point(stop) },
                &Act::Cross { passage: Passage::Gate(gate), .. } => {
                    ActRecord::Gate(Id { shard: settlement.0, native: gate })
                }
                &Act::Cross { passage, to } => {
                    let paths = || self.engine.world.atlas.paths(settlement);
                    let from = paths().find(|path| path.0 == passage).map_or(cursor.origin, |path| path.1);
                    let nth = paths()
                        .take_while(|path| path.0 != passage)
                        .filter(|path| (path.1, path.2) == (from, to))
                        .count();
                    ActRecord::Path { from: point(from), to: self.point(to), nth: nth as u32 }
                }
                Act::Do { interaction, cast: things } => {
                    ActRecord::Do { interaction: interaction.0.into(), cast: cast(things) }
                }
                Act::Look(Look::Around) => ActRecord::LookAround,
                Act::Look(Look::About) => ActRecord::LookAbout,
                Act::Look(Look::At(fact)) => ActRecord::LookAt(id(fact.thing()), key(fact.key())),
            };
            OpRecord { act, takes: op.takes.0, step: op.step, completes: op.completes }
        });
        let (next, begun, recheck) = (cursor.next as u32, cursor.begun, cursor.recheck);
        CursorRecord { ops: ops.collect(), next, begun, since: cursor.since.0, origin: point(cursor.origin), recheck }
    }
}

pub fn type_code(value_type: ValueType) -> u8 {
    match value_type {
        ValueType::Truth => 0,
        ValueType::Number => 1,
        ValueType::Text => 2,
        ValueType::Thing => 3,
    }
}
