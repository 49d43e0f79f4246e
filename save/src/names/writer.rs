//! From the world's ids to a snapshot's names.

use std::collections::HashMap;

use loci_lod::Blueprint;
use loci_rules::{Geography, GoodId, Key, Ledger, Location, Place, PropId, PropSpec, SettlementId, ThingId, ValueType};

use super::gazetteer::likeness;
use crate::records::*;

#[inline]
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

#[inline]
pub fn key(key: Key) -> KeyRecord {
    match key {
        Key::Place => KeyRecord::Place,
        Key::Prop(prop) => KeyRecord::Prop(prop.0.into()),
        Key::Stock(good) => KeyRecord::Stock(good.0.into()),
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

#[derive(Clone, Copy)]
pub struct NameWriter<'a> {
    pub world: &'a Blueprint,
}

impl NameWriter<'_> {
    /// `extra_texts` are those that the host has brought in.
    pub fn glossary<'t>(self, extra_texts: impl Iterator<Item = &'t str>) -> Glossary {
        let rules = &self.world.rules;
        let prop = |&PropSpec { id, drift, .. }: &PropSpec| {
            (id.0.into(), drift.moves().then_some([drift.per_hour, drift.min, drift.max]))
        };
        Glossary {
            goods: rules.goods.clone(),
            props: rules.props.iter().map(|prop| (prop.name.clone(), type_code(prop.value_type))).collect(),
            texts: rules.texts.iter().cloned().chain(extra_texts.map(String::from)).collect(),
            kinds: rules.kinds.iter().map(|kind| kind.name.clone()).collect(),
            kind_props: rules.kinds.iter().map(|kind| kind.props.iter().map(prop).collect()).collect(),
            interactions: rules.interactions.iter().map(|rule| rule.name.clone()).collect(),
            goals: rules.goals.iter().map(|goal| goal.name.clone()).collect(),
            activities: rules.activities.iter().map(|activity| (activity.name.clone(), activity.fingerprint)).collect(),
            specialists: rules.specialists.iter().map(|specialist| specialist.name.clone()).collect(),
            roles: rules.roles.iter().map(|role| role.name.clone()).collect(),
            players: (0..).zip(&rules.kinds).filter(|(_, kind)| kind.player).map(|(word, _)| word).collect(),
            renamed: self.world.renames.iter().map(|rename| (rename.table.key().into(), rename.old.clone())).collect(),
        }
    }

    pub fn point(self, at: Location) -> Point {
        let position = self.world.atlas.layout(at.settlement).position(at.spot);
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

    #[inline]
    pub fn value(self, prop: PropId, value: f64) -> Value {
        // Arithmetic may give a NaN any sign, which must not reach the hash.
        let value = if value.is_nan() { f64::NAN } else { value };
        match self.world.rules.prop(prop).value_type {
            ValueType::Truth | ValueType::Number => Value::Number(value),
            ValueType::Text if value.is_nan() => Value::Number(value),
            ValueType::Text => Value::Text(value as Word),
            ValueType::Thing => Value::Thing(ThingId::from_value(value).some().map(id)),
        }
    }

    pub fn gazetteer(self, spawned: impl Fn(SettlementId) -> usize) -> Gazetteer {
        let (atlas, mut designs, mut positions) = (&self.world.atlas, Vec::new(), HashMap::new());
        let settlement = |home| {
            let prefix = atlas.prefix(home);
            let design = *positions.entry(likeness(atlas, home)).or_insert_with(|| {
                let natives = 0..atlas.design(home).natives.len();
                designs.push(natives.map(|local| self.native(ThingId::new(home, local), &prefix)).collect());
                designs.len() as u32 - 1
            });
            let labels =
                atlas.spawned_names.kept_in(home).iter().map(|it| (id(it.first.0), it.first.1, it.count)).collect();
            SettlementRecord { design, prefix, spawned: spawned(home) as u32, labels }
        };
        let settlements = (0..atlas.settlements().len()).map(SettlementId::at).map(settlement).collect();
        Gazetteer { designs, settlements }
    }

    fn native(self, thing: ThingId, prefix: &str) -> NativeRecord {
        let atlas = &self.world.atlas;
        let area = atlas.is_area(thing).then(|| {
            let floor = atlas.layout(thing.home()).floor_at(atlas.native(thing).spot);
            AreaRecord {
                size: floor.grid.size(),
                anchors: floor.anchors.iter().map(|anchor| anchor.name.clone()).collect(),
            }
        });
        NativeRecord {
            name: atlas.name(thing).split_off(prefix.len()),
            kind: atlas.kind_of(thing).0.into(),
            origin: self.place(atlas.first_place(thing)).in_shard(0),
            goods: stocks(atlas.declaration(thing).goods.iter().copied()),
            area,
        }
    }
}
