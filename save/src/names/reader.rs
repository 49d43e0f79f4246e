//! The snapshot's names as the world's ids. `None` is a name that the world lacks.

use std::collections::HashMap;

use loci_lod::Blueprint;
use loci_lod::layout::Position;
use loci_lod::rename::Renamed;
use loci_lod::spawned::SpawnedNames;
use loci_rules::expr::Cast;
use loci_rules::ledger::Account;
use loci_rules::{
    ActivityId, Fact, Geography, GoalId, GoodId, InteractionId, Key, Kind, KindId, Ledger, Location, Place, PropId,
    RoleId, Rulebook, SettlementId, SpecialistId, ThingId, Time, ValueType,
};

use super::counterparts::Counterparts;
use super::gazetteer::{Home, homes, spawned_names};
use super::renames::Renames;
use super::unabridged::Unabridged;
use super::writer::type_code;
use crate::error::{Restored, SnapshotError};
use crate::records::*;
use crate::snapshot::Snapshot;

/// Marks an [`Id`] that is the patched world's own. None is ever saved.
const DIRECT: u32 = 1 << 31;
const TABLES: [(Renamed, &str); 7] = [
    (Renamed::Goods, "good"),
    (Renamed::Kind, "kind"),
    (Renamed::Interaction, "interaction"),
    (Renamed::Goal, "goal"),
    (Renamed::Activity, "activity"),
    (Renamed::Specialist, "specialist"),
    (Renamed::Role, "role"),
];

pub fn direct(thing: ThingId) -> Id {
    Id { shard: thing.home().0 | DIRECT, native: thing.local() as u32 }
}

type Positions = Vec<Option<usize>>;
/// What a table's entries are called, its saved and its present names, and where each saved one is now.
pub type Vocabulary<'a> = (&'static str, Vec<&'a str>, Vec<&'a str>, &'a Positions);

pub struct NameReader<'a> {
    pub world: &'a Blueprint,
    pub patched: bool,
    pub seed: u64,
    pub now: Time,
    /// Under a patch.
    pub counterparts: Counterparts,
    /// Each saved shard, in the snapshot's own world.
    pub homes: Vec<Home>,
    pub extra_texts: Vec<String>,
    glossary: &'a Glossary,
    /// In step with `TABLES`.
    tables: [Positions; 7],
    props: Positions,
    /// For the kinds that have kept a prop's old name.
    unrenamed_props: Positions,
    texts: Vec<usize>,
}

fn positions<T: Eq + std::hash::Hash>(
    saved: impl IntoIterator<Item = T>,
    present: impl IntoIterator<Item = T>,
) -> Positions {
    let present: HashMap<T, usize> = present.into_iter().zip(0..).collect();
    saved.into_iter().map(|name| present.get(&name).copied()).collect()
}

#[inline]
fn look_up(table: &[Option<usize>], word: Word) -> Option<usize> {
    *table.get(word as usize)?
}

/// The saved and the present names.
fn names<'a>(table: Renamed, glossary: &'a Glossary, rules: &'a Rulebook) -> (Vec<&'a str>, Vec<&'a str>) {
    let saved = match table {
        Renamed::Goods => &glossary.goods,
        Renamed::Kind => &glossary.kinds,
        Renamed::Interaction => &glossary.interactions,
        Renamed::Goal => &glossary.goals,
        Renamed::Specialist => &glossary.specialists,
        Renamed::Role => &glossary.roles,
        _ => return (glossary.activities.iter().map(|(name, _)| name.as_str()).collect(), table.names(rules)),
    };
    (saved.iter().map(String::as_str).collect(), table.names(rules))
}

impl<'a> NameReader<'a> {
    /// For the snapshot's own world.
    pub fn own(snapshot: &'a Snapshot, world: &'a Blueprint) -> Restored<Self> {
        let homes = homes(&snapshot.gazetteer, &world.atlas)?;
        Ok(Self { homes, ..Self::of_rules(&snapshot.header, &snapshot.glossary, world, false) })
    }

    pub fn patched(snapshot: &'a Unabridged, world: &'a Blueprint) -> Restored<Self> {
        let counterparts = Counterparts::patched(snapshot, &world.atlas, &Renames::new(snapshot.glossary, world))?;
        let mut reader = Self { counterparts, ..Self::of_rules(snapshot.header, snapshot.glossary, world, true) };
        reader.tables[0].extend((0..world.rules.goods.len()).map(Some));
        reader.drop_the_kindless(snapshot)?;
        Ok(reader)
    }

    /// For a copy of its world that differs only in the names of spawned things.
    pub fn in_world(self, world: &'a Blueprint) -> Self {
        Self { world, ..self }
    }

    /// One that knows of no things yet.
    fn of_rules(header: &Header, glossary: &'a Glossary, world: &'a Blueprint, patched: bool) -> Self {
        let (rules, renames) = (&world.rules, Renames::new(glossary, world));
        let mut extra_texts = Vec::new();
        let texts = glossary.texts.iter().zip(positions(&glossary.texts, &rules.texts)).map(|(text, position)| {
            position.unwrap_or_else(|| {
                extra_texts.push(text.clone());
                rules.texts.len() + extra_texts.len() - 1
            })
        });
        let saved_props = || glossary.props.iter().map(|(name, code)| (name.as_str(), *code));
        let props = || rules.props.iter().map(|prop| (prop.name.as_str(), type_code(prop.value_type)));
        Self {
            world,
            patched,
            seed: header.seed,
            now: Time(header.time),
            counterparts: Counterparts::default(),
            homes: Vec::new(),
            glossary,
            tables: TABLES.map(|(table, _)| {
                let (saved, present) = names(table, glossary, rules);
                positions(saved.into_iter().map(|name| renames.of_rule(table, name)), present)
            }),
            props: positions(saved_props().map(|(name, code)| (renames.of_rule(Renamed::Prop, name), code)), props()),
            unrenamed_props: positions(saved_props(), props()),
            texts: texts.collect(),
            extra_texts,
        }
    }

    /// A spawned thing is nothing without its kind, and a game is nothing without its player.
    fn drop_the_kindless(&mut self, snapshot: &Unabridged) -> Restored<()> {
        for saved in snapshot.things() {
            let native = snapshot.native(saved.id);
            if native.is_some() && self.thing(saved.id).is_some() {
                continue;
            }
            let record = snapshot.record(saved, false);
            let is_kindless = native.is_none() && record.kind.is_some_and(|kind| self.kind(kind).is_none());
            if is_kindless && self.counterparts.of(record.id).is_some() {
                self.counterparts.dropped.insert(record.id);
            }
            let kind =
                record.kind.or(native.map(|native| native.kind)).filter(|kind| self.glossary.players.contains(kind));
            if let Some(kind) = kind.filter(|_| self.thing(record.id).is_none() && record.place != PlaceRecord::Gone) {
                let lack = self.glossary.kinds.get(kind as usize).filter(|_| is_kindless);
                return Err(SnapshotError::Misfit(format!(
                    "`{}` is a player, and the world has no {}; if that has another name now, say so in `[[renamed]]`",
                    snapshot.name(record.id),
                    lack.map_or("such thing".into(), |kind| format!("kind `{kind}`")),
                )));
            }
        }
        Ok(())
    }

    pub fn vocabularies(&'a self, glossary: &'a Glossary) -> impl Iterator<Item = Vocabulary<'a>> {
        TABLES.into_iter().zip(&self.tables).map(move |((table, what), positions)| {
            let (saved, present) = names(table, glossary, &self.world.rules);
            (what, saved, present, positions)
        })
    }

    /// A saved time that cannot lie ahead.
    #[inline]
    pub fn moment(&self, time: i64) -> Time {
        Time(time.clamp(0, self.now.0))
    }

    pub fn broken(&self, what: &str) -> SnapshotError {
        let cause = format!("{what} cannot be restored");
        if self.patched { SnapshotError::Misfit(cause) } else { SnapshotError::Damaged(cause) }
    }

    #[inline(always)]
    pub fn thing(&self, id: Id) -> Option<ThingId> {
        self.homes.get(id.shard as usize).map_or_else(|| self.counterpart(id), |home| home.thing(id.native))
    }

    /// Only a patch has any, and it has no `homes`.
    #[inline(never)]
    fn counterpart(&self, id: Id) -> Option<ThingId> {
        if !self.patched {
            return None;
        } else if id.shard & DIRECT == 0 {
            return self.counterparts.of(id);
        }
        let home = SettlementId(id.shard ^ DIRECT);
        let spawned = *self.counterparts.spawned.get(home.index())? as usize;
        ((id.native as usize) < self.world.atlas.design(home).natives.len() + spawned)
            .then(|| ThingId::new(home, id.native as usize))
    }

    #[inline(always)]
    pub fn area(&self, id: Id) -> Option<ThingId> {
        let counterpart = || self.counterpart(id).filter(|&area| self.world.atlas.is_area(area));
        self.homes.get(id.shard as usize).map_or_else(counterpart, |home| home.area(id.native))
    }

    /// No id is `NONE`.
    #[inline]
    pub fn thing_or_none(&self, id: Option<Id>) -> Option<ThingId> {
        id.map_or(Some(ThingId::NONE), |id| self.thing(id))
    }

    pub fn cast(&self, ids: &[Option<Id>]) -> Option<Cast> {
        ids.iter().map(|&id| self.thing_or_none(id)).collect()
    }

    #[inline]
    fn entry(&self, table: Renamed, word: Word) -> Option<usize> {
        look_up(&self.tables[TABLES.iter().position(|(other, _)| *other == table)?], word)
    }

    #[inline]
    pub fn good(&self, word: Word) -> Option<GoodId> {
        self.entry(Renamed::Goods, word).map(GoodId::at)
    }

    /// Under a patch, the world's own goods have words that follow the saved ones.
    pub fn direct_good(&self, good: GoodId) -> Word {
        (self.glossary.goods.len() + good.index()) as Word
    }

    pub fn good_words(&self) -> usize {
        self.tables[0].len()
    }

    /// Goods that a patch has removed are left out, and those that it has merged are added up.
    pub fn stocks(&self, saved: &Stocks) -> Vec<(GoodId, u64)> {
        let mut stocks = Vec::with_capacity(saved.len());
        self.read_stocks(saved, &mut stocks);
        stocks
    }

    /// The same, in place of what a list has.
    pub fn read_stocks(&self, saved: &Stocks, stocks: &mut Vec<(GoodId, u64)>) {
        stocks.clear();
        for (good, amount) in saved.iter().filter_map(|&(good, amount)| Some((self.good(good)?, amount))) {
            match stocks.iter_mut().find(|(other, _)| *other == good) {
                Some((_, held)) => *held = held.saturating_add(amount),
                None => stocks.push((good, amount)),
            }
        }
        stocks.iter_mut().for_each(|(_, amount)| *amount = loci_rules::state::STOCK_MAX.min(*amount));
    }

    pub fn kind(&self, word: Word) -> Option<KindId> {
        self.entry(Renamed::Kind, word).map(KindId::at)
    }

    /// What a thing has become, or else what the world declares it as.
    #[inline]
    pub fn kind_of(&self, record: &ThingRecord, id: ThingId) -> Option<KindId> {
        record.kind.map_or(Some(self.world.atlas.kind_of(id)), |word| self.kind(word))
    }

    #[inline]
    pub fn interaction(&self, word: Word) -> Option<InteractionId> {
        self.entry(Renamed::Interaction, word).map(InteractionId::at)
    }

    #[inline]
    pub fn goal(&self, word: Word) -> Option<GoalId> {
        self.entry(Renamed::Goal, word).map(GoalId::at)
    }

    #[inline]
    pub fn activity(&self, word: Word) -> Option<ActivityId> {
        self.entry(Renamed::Activity, word).map(ActivityId::at)
    }

    /// The activity, if a place in it still means what it did.
    pub fn unchanged_activity(&self, word: Word) -> Option<ActivityId> {
        self.activity(word)
            .filter(|&id| self.world.rules.activity(id).fingerprint == self.glossary.activities[word as usize].1)
    }

    pub fn specialist(&self, word: Word) -> Option<SpecialistId> {
        self.entry(Renamed::Specialist, word).map(SpecialistId::at)
    }

    pub fn role(&self, word: Word) -> Option<RoleId> {
        self.entry(Renamed::Role, word).map(RoleId::at)
    }

    pub fn text(&self, word: Word) -> Option<usize> {
        self.texts.get(word as usize).copied()
    }

    #[inline]
    pub fn prop(&self, word: Word) -> Option<PropId> {
        look_up(&self.props, word).map(PropId::at)
    }

    /// Under a patch, which of a thing's saved props is one of those of its kind.
    pub fn saved_prop(&self, record: &ThingRecord, kind: &Kind, prop: PropId) -> Option<usize> {
        record.props.iter().position(|saved| {
            let renamed = look_up(&self.props, saved.prop).filter(|&new| kind.prop(PropId::at(new)).is_some());
            renamed.or(look_up(&self.unrenamed_props, saved.prop)) == Some(prop.index())
        })
    }

    #[inline(always)]
    pub fn fact(&self, thing: Id, key: KeyRecord) -> Option<Fact> {
        Some(Fact::new(self.thing(thing)?, self.key(key)?))
    }

    pub fn exact_location(&self, point: Point) -> Option<Location> {
        let (atlas, area) = (&self.world.atlas, self.area(point.area)?);
        if self.patched && point.area.shard & DIRECT == 0 {
            return self.counterparts.ground.exactly(atlas, area, point.tile);
        }
        let spot = atlas.layout(area.home()).locate(Position { area: area.local() as u32, tile: point.tile })?;
        Some(Location { settlement: area.home(), spot })
    }

    /// Whatever a patch has built a wall over comes to stand beside it.
    pub fn location(&self, point: Point) -> Option<Location> {
        self.exact_location(point).or_else(|| {
            let area = self.area(point.area).filter(|_| self.patched)?;
            Some(self.counterparts.ground.nearest(&self.world.atlas, area, point.tile?))
        })
    }

    pub fn place(&self, record: PlaceRecord) -> Option<Place> {
        Some(match record {
            PlaceRecord::At(point) => Place::At(self.location(point)?),
            PlaceRecord::In(holder) => {
                Place::In(self.thing(holder).filter(|&holder| !self.world.atlas.is_area(holder))?)
            }
            PlaceRecord::Unknown => Place::Unknown,
            PlaceRecord::Gone => Place::Gone,
            PlaceRecord::Declared => return None,
        })
    }

    #[inline(always)]
    pub fn value(&self, prop: PropId, value: Value) -> Option<f64> {
        match (self.world.rules.prop(prop).value_type, value) {
            (ValueType::Truth | ValueType::Number, Value::Number(number)) => Some(number),
            (ValueType::Text, Value::Number(missing)) if missing.is_nan() => Some(missing),
            (ValueType::Text, Value::Text(word)) => self.text(word).map(|text| text as f64),
            (ValueType::Thing, Value::Thing(id)) => Some(self.thing_or_none(id)?.to_value()),
            _ => None,
        }
    }

    /// A saved tie, as its other thing and its number.
    pub fn tie(&self, value: Value) -> Option<(ThingId, f64)> {
        let Value::Toward { other, number } = value else { return None };
        self.thing(other).zip(number.is_finite().then_some(number))
    }

    pub fn ledger(&self, accounts: &[[u64; 3]]) -> Ledger {
        let mut ledger = Ledger::new(self.world.rules.goods.len());
        for (word, &[start, made, used]) in (0..).zip(accounts) {
            self.good(word).into_iter().for_each(|good| ledger.enter(good, Account { start, made, used }));
        }
        ledger
    }

    /// What a patch or play has made of the names of spawned things, in the snapshot's own world.
    pub fn spawned_names(&self, snapshot: &Snapshot) -> Restored<SpawnedNames> {
        spawned_names(&snapshot.gazetteer, |shard| self.homes[shard].id, |id| self.area(id))
    }

    #[inline(always)]
    pub fn key(&self, key: KeyRecord) -> Option<Key> {
        Some(match key {
            KeyRecord::Place => Key::Place,
            KeyRecord::Prop(prop) => Key::Prop(self.prop(prop)?),
            KeyRecord::Stock(good) => Key::Stock(self.good(good)?),
        })
    }
}
