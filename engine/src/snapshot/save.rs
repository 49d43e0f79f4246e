//! From the running world to records. The state hash is a hash of the same records.

use loci_genii::{Act, Look};
use loci_lod::{Detail, Passage};
use loci_rules::state::Changed;
use loci_rules::{Geography, Key, Location, Place, PropId, Reserve, SettlementId, ThingId, ValueType};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::records::*;
use super::{Content, container};
use crate::Engine;
use crate::claims::Term;
use crate::cursor::Cursor;
use crate::shard::Shard;
use crate::things::Thing;
use crate::travel::Party;

/// The header, the world and the glossary.
const LEADING_CHUNKS: usize = 3;

pub fn id(thing: ThingId) -> Id {
    Id { shard: thing.home().0, native: thing.local() as u32 }
}

pub fn cast(things: &[ThingId]) -> Vec<Option<Id>> {
    things.iter().map(|thing| thing.some().map(id)).collect()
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
        let header = Header {
            engine_version: env!("CARGO_PKG_VERSION").into(),
            content_hash: content.hash(),
            seed: self.seed,
            time: self.now.0,
            shards: self.shards.len() as u32,
            membrane: Scribe(self).membrane(),
        };
        let shards = self.map_shards(pool, |shard| {
            let natives = 0..self.world.atlas.design(shard.id).natives.len();
            let natives: Vec<_> = natives.map(|local| Scribe(self).native(ThingId::new(shard.id, local))).collect();
            container::chunk(LEADING_CHUNKS + shard.id.index(), &(natives, Scribe(self).shard(shard)))
        });
        let leading =
            [container::chunk(0, &header), container::chunk(1, content), container::chunk(2, &Scribe(self).glossary())];
        [container::preamble()].into_iter().chain(leading).chain(shards).collect::<Vec<_>>().concat()
    }

    /// Covers the whole simulated state.
    pub fn hash(&self, pool: Option<&ThreadPool>) -> u64 {
        let shards = self.map_shards(pool, |shard| container::hash(&Scribe(self).shard(shard)));
        container::hash(&(self.seed, self.now.0, Scribe(self).membrane(), &self.texts, shards))
    }

    fn map_shards<T: Send>(&self, pool: Option<&ThreadPool>, work: impl Fn(&Shard) -> T + Sync + Send) -> Vec<T> {
        match pool {
            Some(pool) => pool.install(|| self.shards.par_iter().map(work).collect()),
            None => self.shards.iter().map(work).collect(),
        }
    }
}

/// Writes records.
#[derive(Clone, Copy)]
pub struct Scribe<'a>(pub &'a Engine);

impl Scribe<'_> {
    fn glossary(self) -> Glossary {
        let rules = &self.0.world.rules;
        Glossary {
            goods: rules.goods.clone(),
            props: rules.props.iter().map(|prop| (prop.name.clone(), type_code(prop.value_type))).collect(),
            texts: rules.texts.iter().chain(&self.0.texts).cloned().collect(),
            kinds: rules.kinds.iter().map(|kind| kind.name.clone()).collect(),
            interactions: rules.interactions.iter().map(|rule| rule.name.clone()).collect(),
            goals: rules.goals.iter().map(|goal| goal.name.clone()).collect(),
            activities: rules.activities.iter().map(|activity| (activity.name.clone(), activity.fingerprint)).collect(),
            specialists: rules.specialists.iter().map(|specialist| specialist.name.clone()).collect(),
            roles: rules.roles.iter().map(|role| role.name.clone()).collect(),
            players: (0..).zip(&rules.kinds).filter(|(_, kind)| kind.player).map(|(word, _)| word).collect(),
            renamed: self
                .0
                .world
                .renames
                .iter()
                .map(|rename| (rename.table.key().into(), rename.old.clone()))
                .collect(),
        }
    }

    fn native(self, thing: ThingId) -> NativeRecord {
        let atlas = &self.0.world.atlas;
        let area = atlas.is_area(thing).then(|| {
            let floor = atlas.layout(thing.home()).floor_at(atlas.native(thing).spot);
            AreaRecord {
                size: floor.grid.size(),
                anchors: floor.anchors.iter().map(|anchor| anchor.name.clone()).collect(),
            }
        });
        let (kind, origin) = (atlas.kind_of(thing).0.into(), self.place(atlas.first_place(thing)));
        NativeRecord { name: atlas.name(thing), kind, origin, area }
    }

    fn membrane(self) -> MembraneRecord {
        let membrane = &self.0.membrane;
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
            barriers: self.0.barriers.iter().map(|barrier| (id(barrier.0), barrier.1.some().map(id))).collect(),
        }
    }

    pub fn point(self, at: Location) -> Point {
        let position = self.0.world.atlas.layout(at.settlement).position(at.spot);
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
        match self.0.world.rules.prop(prop).value_type {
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
        let claims = shard.claims.all().iter().map(|claim| ClaimRecord {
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
        ShardRecord {
            present: self.party(&shard.present, shard.id),
            inbox: inbox.collect(),
            claims: claims.collect(),
            ledger: shard.ledger.accounts().iter().map(|account| [account.start, account.made, account.used]).collect(),
            tallies: tallies
                .map(|(activity, kind, t)| {
                    (activity.0.into(), kind.0.into(), [t.done, t.failed, t.interrupted, t.rounds])
                })
                .collect(),
            decisions: shard.chronicle.decisions,
            departures: shard.departures,
            specialists: self.specialists(&shard.specialists),
            companies: self.companies(&shard.companies),
            companies_formed: shard.companies.serial,
            rest: self.rest(shard),
            spawned: shard.present.things.spawned(&self.0.world) as u32,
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
            facing: actor.facing,
            mind: self.mind(&actor.mind),
            reins: actor.reins.as_ref().map(|reins| ReinsRecord {
                patience: reins.patience.map(|span| span.0),
                suspended: reins.suspended.map(|since| since.0),
                tickets: reins.tickets,
                open: reins.open.map(|ticket| (ticket.ops, ticket.expires.0)),
            }),
        });
        PartyRecord {
            things: party.things.entries().map(|(id, thing)| self.thing(id, thing)).collect(),
            actors: actors.collect(),
        }
    }

    fn thing(self, thing_id: ThingId, Thing { state, changes, .. }: &Thing) -> ThingRecord {
        let props =
            self.0.world.rules.kind(state.kind).props.iter().filter(|_| state.place != Place::Gone).map(|prop| {
                let reading = state.read(prop);
                let drift = prop
                    .drift
                    .moves()
                    .then(|| (reading.since.0, if reading.value.is_nan() { f64::NAN } else { reading.at(self.0.now) }));
                PropRecord {
                    prop: prop.id.0.into(),
                    value: self.value(prop.id, reading.value),
                    drift,
                    written: changes & Changed::prop(prop) != 0,
                }
            });
        let stocks = state.stocks().map(|(good, amount)| (good.0.into(), amount)).collect();
        ThingRecord {
            id: id(thing_id),
            kind: (state.kind != self.0.world.atlas.kind_of(thing_id)).then_some(state.kind.0.into()),
            place: self.place(state.place),
            props: props.collect(),
            stocks,
            moved: changes & Changed::PLACE != 0,
            traded: changes & Changed::GOODS != 0,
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
                    let paths = || self.0.world.atlas.paths(settlement);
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
