//! Every area and thing of the patched world, with its record and its place.

use std::collections::{BTreeMap, HashMap, HashSet};

use loci_rules::facts::NESTING_MAX;
use loci_rules::{Fact, Geography, Key, Location, Place, PropSpec, SettlementId, ThingId};

use super::report::{Amended, Report};
use super::unabridged::Unabridged;
use crate::snapshot::records::*;
use crate::snapshot::translator::{Translator, direct};

/// A saved shard, and the position of one of its travellers or else those who are present.
pub type Source = (usize, Option<usize>);

pub struct Piece {
    pub record: ThingRecord,
    pub place: Place,
    /// `None` for what the patch has added.
    pub source: Option<Source>,
    pub is_folded: bool,
    /// Whether the patch has put it somewhere else.
    pub is_moved: bool,
}

pub struct Pieces<'a> {
    pub translator: &'a Translator<'a>,
    pub snapshot: &'a Unabridged<'a>,
    pub all: BTreeMap<ThingId, Piece>,
    /// What the patch has changed with nobody there to see it, so that no memory of it holds.
    pub stale: HashSet<Fact>,
    /// For each good of the translator's, what new things bring and what is lost with removed ones.
    pub ledger: Vec<[u64; 3]>,
    /// Where each thing that the patch removes was.
    vacated: HashMap<Id, PlaceRecord>,
}

impl<'a> Pieces<'a> {
    pub fn gather(snapshot: &'a Unabridged<'a>, translator: &'a Translator<'a>, report: &mut Report) -> Self {
        let removed = snapshot
            .parties()
            .flat_map(|(.., party)| &party.things)
            .filter(|record| translator.thing(record.id).is_none());
        let vacated = removed.map(|record| (record.id, record.place)).collect();
        let ledger = vec![[0; 3]; translator.good_words()];
        let mut pieces = Self { translator, snapshot, all: BTreeMap::new(), stale: HashSet::new(), ledger, vacated };
        for (shard, traveller, party) in snapshot.parties() {
            party.things.iter().for_each(|record| pieces.take(record.clone(), (shard, traveller), false, report));
        }
        for (shard, (_, saved)) in snapshot.shards.iter().enumerate() {
            for (id, point, stocks) in &saved.rest.folded {
                pieces.take(
                    ThingRecord { stocks: stocks.clone(), ..bare(*id, PlaceRecord::At(*point)) },
                    (shard, None),
                    true,
                    report,
                );
            }
        }
        pieces.add_the_rest(report);
        pieces.ground_the_stranded(report);
        pieces
    }

    pub fn write_off(&mut self, good: Word, amount: u64) {
        self.ledger
            .get_mut(good as usize)
            .into_iter()
            .for_each(|account| account[2] = account[2].saturating_add(amount));
    }

    /// The outermost thing that holds one, and where that stands.
    pub fn root(&self, mut thing: ThingId) -> Option<(ThingId, Location)> {
        for _ in 0..=NESTING_MAX * NESTING_MAX {
            match self.all.get(&thing)?.place {
                Place::At(at) => return Some((thing, at)),
                Place::In(holder) => thing = holder,
                Place::Unknown | Place::Gone => break,
            }
        }
        None
    }

    fn take(&mut self, mut record: ThingRecord, source: Source, is_folded: bool, report: &mut Report) {
        let (translator, atlas) = (self.translator, &self.translator.world.atlas);
        let Some(id) = translator.thing(record.id) else {
            record.stocks.iter().for_each(|&(good, amount)| self.write_off(good, amount));
            return report.removed_thing(self.snapshot, &record);
        };
        report.kept_thing(self.snapshot, translator, &mut record, id, is_folded);
        self.refresh_props(&mut record, id, report);
        let (place, why) = self.place_of(&record, id, source.0);
        if let Some(why) = why {
            report.add(Amended::Moved, "thing", atlas.name(id), why.into());
            self.stale.insert(Fact::new(id, Key::Place));
        }
        self.all.insert(id, Piece { record, place, source: Some(source), is_folded, is_moved: why.is_some() });
    }

    /// A prop that play has never written follows the patch, and so does a ref to something that the patch removes.
    fn refresh_props(&mut self, record: &mut ThingRecord, id: ThingId, report: &mut Report) {
        let (translator, world) = (self.translator, self.translator.world);
        let Some(kind) = translator.kind_of(record, id).map(|kind| world.rules.kind(kind)) else { return };
        let is_outdated = |spec: &PropSpec, saved: &PropRecord| {
            let first = world.atlas.first_value(id, spec, translator.seed);
            let own = world.atlas.declaration(id).starts.iter().find(|(prop, _)| *prop == spec.id);
            let could_be_first = |value: f64| {
                value.to_bits() == first.to_bits()
                    || spec.refers_to.is_none() && own.map_or(&spec.start, |own| &own.1).allows(value)
            };
            let is_untouched = !saved.written && saved.since.is_none() && spec.role.is_none();
            !matches!(saved.value, Value::Declared)
                && translator.value(spec.id, saved.value).is_none_or(|value| is_untouched && !could_be_first(value))
        };
        for spec in &kind.props {
            let Some(nth) = translator.saved_prop(record, kind, spec.id) else { continue };
            if is_outdated(spec, &record.props[nth]) {
                record.props.remove(nth);
                self.stale.insert(Fact::new(id, Key::Prop(spec.id)));
                let name = format!("{}.{}", world.atlas.name(id), world.rules.prop(spec.id).name);
                report.add(Amended::Changed, "prop", name, "it has the value that the patch gives it".into());
            }
        }
    }

    /// With the cause, if that is not where it was.
    fn place_of(&self, record: &ThingRecord, id: ThingId, shard: usize) -> (Place, Option<&'static str>) {
        let (translator, atlas) = (self.translator, &self.translator.world.atlas);
        let exactly = |place| match place {
            PlaceRecord::At(point) => translator.exact_location(point).map(Place::At),
            other => translator.place(other),
        };
        if atlas.is_area(id) {
            return (atlas.first_place(id), None);
        }
        let is_as_declared = self.snapshot.native(record.id).is_some_and(|native| native.origin == record.place);
        if is_as_declared && !atlas.is_actor(id) {
            let declared = atlas.first_place(id);
            return (declared, (exactly(record.place) != Some(declared)).then_some("to where the patch puts it"));
        }
        let mut place = record.place;
        for _ in 0..NESTING_MAX * NESTING_MAX {
            let PlaceRecord::In(holder) = place else { break };
            place = self.vacated.get(&holder).copied().unwrap_or(place);
        }
        match (exactly(place), translator.place(place)) {
            (Some(found), _) => (found, (place != record.place).then_some("out of a thing that is gone")),
            (None, Some(beside)) => (beside, Some("to the nearest floor, from a spot that is gone")),
            (None, None) => (Place::At(self.refuge(id, shard)), Some("out of an area that is gone")),
        }
    }

    /// Where the world declares it. A spawned thing has only its settlement.
    fn refuge(&self, id: ThingId, shard: usize) -> Location {
        let atlas = &self.translator.world.atlas;
        let holders = std::iter::successors(Some(atlas.first_place(id)), |&place| match place {
            Place::In(holder) => Some(atlas.first_place(holder)),
            _ => None,
        });
        if let Some(Place::At(at)) = holders.last() {
            return at;
        }
        let settlement = self.translator.counterparts.homes.get(shard).copied().flatten().unwrap_or(id.home());
        let design = atlas.design(settlement);
        let resident = design.natives.iter().position(|native| native.is_actor);
        match atlas.first_place(ThingId::new(settlement, resident.unwrap_or(0))) {
            Place::At(at) => at,
            _ => Location { settlement, spot: design.layout.middle(0) },
        }
    }

    fn add_the_rest(&mut self, report: &mut Report) {
        let (translator, atlas) = (self.translator, &self.translator.world.atlas);
        let added = |record, place| Piece { record, place, source: None, is_folded: false, is_moved: false };
        for id in atlas.all() {
            if self.all.contains_key(&id) {
                continue;
            }
            let goods = atlas.declaration(id).goods.iter();
            let stocks: Stocks = goods.map(|&(good, amount)| (translator.direct_good(good), amount)).collect();
            for &(good, amount) in &stocks {
                self.ledger[good as usize][0] = self.ledger[good as usize][0].saturating_add(amount);
            }
            self.all.insert(
                id,
                added(ThingRecord { stocks, ..bare(direct(id), PlaceRecord::Unknown) }, atlas.first_place(id)),
            );
            report.add(Amended::Added, if atlas.is_area(id) { "area" } else { "thing" }, atlas.name(id), String::new());
        }
        // A spawned thing whose kind is gone keeps its number, so that the later ones keep theirs.
        for (home, &count) in translator.counterparts.spawned.iter().enumerate() {
            for id in (0..count as usize).filter_map(|serial| atlas.spawned(SettlementId::at(home), serial)) {
                self.all.entry(id).or_insert_with(|| added(bare(direct(id), PlaceRecord::Gone), Place::Gone));
            }
        }
    }

    /// The patch may put a thing into one that has been removed in play, or into its own contents.
    fn ground_the_stranded(&mut self, report: &mut Report) {
        let mut held: Vec<_> = self
            .all
            .iter()
            .filter(|(_, piece)| matches!(piece.place, Place::In(_)))
            .map(|(&id, piece)| {
                (piece.source.is_some() && !piece.is_moved, id, piece.source.map_or(usize::MAX, |source| source.0))
            })
            .collect();
        held.sort_unstable();
        for (_, id, shard) in held {
            let refuge = self.root(id).is_none().then(|| self.refuge(id, shard));
            if let Some((refuge, piece)) = refuge.zip(self.all.get_mut(&id)) {
                (piece.place, piece.is_moved) = (Place::At(refuge), true);
                let why = "to the ground, since what should hold it cannot".into();
                report.add(Amended::Moved, "thing", self.translator.world.atlas.name(id), why);
            }
        }
    }
}

/// With no props, which are then as the world declares them.
fn bare(id: Id, place: PlaceRecord) -> ThingRecord {
    ThingRecord { id, kind: None, place, props: Vec::new(), stocks: Vec::new(), moved: true, traded: true }
}
