//! Every area and thing of the patched world, with its record and its place.

use std::collections::{BTreeMap, HashMap, HashSet};

use loci_rules::facts::NESTING_MAX;
use loci_rules::{Fact, Geography, Key, Location, Place, PropSpec, SettlementId, ThingId};

use super::report::{Amended, PatchReport};
use crate::names::reader::{NameReader, direct};
use crate::names::unabridged::Unabridged;
use crate::records::*;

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
    pub reader: &'a NameReader<'a>,
    pub snapshot: &'a Unabridged<'a>,
    pub all: BTreeMap<ThingId, Piece>,
    /// What the patch has changed with nobody there to see it, so that no memory of it holds.
    pub stale: HashSet<Fact>,
    /// For each good of the reader's, what new things bring and what is lost with removed ones.
    pub ledger: Vec<[u64; 3]>,
    /// Where each thing that the patch removes was.
    vacated: HashMap<Id, PlaceRecord>,
}

impl<'a> Pieces<'a> {
    pub fn gather(snapshot: &'a Unabridged<'a>, reader: &'a NameReader<'a>, report: &mut PatchReport) -> Self {
        let removed =
            snapshot.parties().flat_map(|(.., party)| &party.things).filter(|record| reader.thing(record.id).is_none());
        let vacated = removed.map(|record| (record.id, record.place)).collect();
        let ledger = vec![[0; 3]; reader.good_words()];
        let mut pieces = Self { reader, snapshot, all: BTreeMap::new(), stale: HashSet::new(), ledger, vacated };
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

    fn take(&mut self, mut record: ThingRecord, source: Source, is_folded: bool, report: &mut PatchReport) {
        let (reader, atlas) = (self.reader, &self.reader.world.atlas);
        let Some(id) = reader.thing(record.id) else {
            record.stocks.iter().for_each(|&(good, amount)| self.write_off(good, amount));
            return report.removed_thing(self.snapshot, &record);
        };
        report.kept_thing(self.snapshot, reader, &mut record, id, is_folded);
        self.refresh_props(&mut record, id, report);
        let (place, why) = self.place_of(&record, id, source.0);
        if let Some(why) = why {
            report.add(Amended::Moved, "thing", atlas.name(id), why.into());
            self.stale.insert(Fact::new(id, Key::Place));
        }
        self.all.insert(id, Piece { record, place, source: Some(source), is_folded, is_moved: why.is_some() });
    }

    /// A prop that play has never written follows the patch, and so does a ref to something that the patch removes.
    fn refresh_props(&mut self, record: &mut ThingRecord, id: ThingId, report: &mut PatchReport) {
        let (reader, world) = (self.reader, self.reader.world);
        let Some(kind) = reader.kind_of(record, id).map(|kind| world.rules.kind(kind)) else { return };
        let is_outdated = |spec: &PropSpec, saved: &PropRecord| {
            let first = world.atlas.first_value(id, spec, reader.seed);
            let own = world.atlas.declaration(id).starts.iter().find(|(prop, _)| *prop == spec.id);
            let could_be_first = |value: f64| {
                value.to_bits() == first.to_bits()
                    || spec.refers_to.is_none() && own.map_or(&spec.start, |own| &own.1).allows(value)
            };
            let is_untouched = !saved.written && saved.since.is_none() && spec.role.is_none();
            !matches!(saved.value, Value::Declared)
                && reader.value(spec.id, saved.value).is_none_or(|value| is_untouched && !could_be_first(value))
        };
        for spec in &kind.props {
            let Some(nth) = reader.saved_prop(record, kind, spec.id) else { continue };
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
        let (reader, atlas) = (self.reader, &self.reader.world.atlas);
        let exactly = |place| match place {
            PlaceRecord::At(point) => reader.exact_location(point).map(Place::At),
            other => reader.place(other),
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
        match (exactly(place), reader.place(place)) {
            (Some(found), _) => (found, (place != record.place).then_some("out of a thing that is gone")),
            (None, Some(beside)) => (beside, Some("to the nearest floor, from a spot that is gone")),
            (None, None) => (Place::At(self.refuge(id, shard)), Some("out of an area that is gone")),
        }
    }

    /// Where the world declares it. A spawned thing has only its settlement.
    fn refuge(&self, id: ThingId, shard: usize) -> Location {
        let atlas = &self.reader.world.atlas;
        let holders = std::iter::successors(Some(atlas.first_place(id)), |&place| match place {
            Place::In(holder) => Some(atlas.first_place(holder)),
            _ => None,
        });
        if let Some(Place::At(at)) = holders.last() {
            return at;
        }
        let settlement = self.reader.counterparts.homes.get(shard).copied().flatten().unwrap_or(id.home());
        let design = atlas.design(settlement);
        let resident = design.natives.iter().position(|native| native.is_actor);
        match atlas.first_place(ThingId::new(settlement, resident.unwrap_or(0))) {
            Place::At(at) => at,
            _ => Location { settlement, spot: design.layout.middle(0) },
        }
    }

    fn add_the_rest(&mut self, report: &mut PatchReport) {
        let (reader, atlas) = (self.reader, &self.reader.world.atlas);
        let added = |record, place| Piece { record, place, source: None, is_folded: false, is_moved: false };
        for id in atlas.all() {
            if self.all.contains_key(&id) {
                continue;
            }
            let goods = atlas.declaration(id).goods.iter();
            let stocks: Stocks = goods.map(|&(good, amount)| (reader.direct_good(good), amount)).collect();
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
        for (home, &count) in reader.counterparts.spawned.iter().enumerate() {
            for id in (0..count as usize).filter_map(|serial| atlas.spawned(SettlementId::at(home), serial)) {
                self.all.entry(id).or_insert_with(|| added(bare(direct(id), PlaceRecord::Gone), Place::Gone));
            }
        }
    }

    /// The patch may put a thing into one that has been removed in play, or into its own contents.
    fn ground_the_stranded(&mut self, report: &mut PatchReport) {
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
                report.add(Amended::Moved, "thing", self.reader.world.atlas.name(id), why);
            }
        }
    }

    pub fn settlement_of(&self, thing: Id) -> Option<SettlementId> {
        self.root(self.reader.thing(thing)?).map(|(_, at)| at.settlement)
    }

    /// `home` is the settlement that carries on the shard that it was in.
    pub fn fit_actor(&self, actor: &mut ActorRecord, home: Option<SettlementId>) {
        let is_here = |thing: Id| home.is_some() && self.settlement_of(thing) == home;
        let is_moved = |thing: ThingId| {
            [Some(thing), self.root(thing).map(|root| root.0)]
                .iter()
                .flatten()
                .any(|thing| self.all.get(thing).is_some_and(|piece| piece.is_moved))
        };
        let stays_put = |thing: &Id| self.reader.thing(*thing).is_some_and(|thing| !is_moved(thing));
        let (mind, stays) = (&mut actor.mind, is_here(actor.id));
        let (kept, lost): (Vec<_>, Vec<_>) = std::mem::take(&mut mind.roles)
            .into_iter()
            .partition(|held| stays && is_here(held.site) && held.slot.is_none_or(|(slot, _)| is_here(slot)));
        mind.roles = kept;
        let is_scattered = |frame: &FrameRecord| {
            frame.company.is_some() && !frame.cast.iter().flatten().all(|&member| is_here(member))
        };
        if !stays || !lost.is_empty() || mind.frames.iter().chain(&mind.closing).any(is_scattered) {
            (mind.frames, mind.closing) = (Vec::new(), Vec::new());
        }
        mind.notes
            .retain(|&(thing, key, ..)| self.reader.fact(thing, key).is_some_and(|fact| !self.stale.contains(&fact)));
        let is_undisturbed = |cursor: &CursorRecord| match cursor.ops.get(cursor.next as usize).map(|op| &op.act) {
            Some(ActRecord::Do { cast, .. }) => cast.iter().flatten().all(stays_put),
            _ => false,
        };
        actor.cursor = actor.cursor.take().filter(|cursor| stays && stays_put(&actor.id) && is_undisturbed(cursor));
        actor.asleep = actor.asleep.filter(|_| stays);
    }
}

/// With no props, which are then as the world declares them.
fn bare(id: Id, place: PlaceRecord) -> ThingRecord {
    ThingRecord { id, kind: None, place, props: Vec::new(), stocks: Vec::new(), moved: true, traded: true }
}
