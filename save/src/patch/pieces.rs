//! Every area and thing of the patched world, with its record and its place.

use std::collections::{BTreeMap, HashMap, HashSet};

use loci_rules::facts::NESTING_MAX;
use loci_rules::{Fact, Geography, Key, Location, Place, PropId, PropSpec, SettlementId, ThingId};

use super::report::{Amended, PatchReport};
use crate::names::reader::{NameReader, direct};
use crate::names::unabridged::{Saved, Unabridged};
use crate::records::*;

pub struct Piece<'a> {
    /// `None` for what the patch has added.
    pub saved: Option<&'a Saved<ThingRecord>>,
    pub place: Place,
    pub is_folded: bool,
    /// Whether the patch has put it somewhere else.
    pub is_moved: bool,
    /// Whether the patch has given any of its props a new value.
    is_refreshed: bool,
}

pub struct Pieces<'a> {
    pub reader: &'a NameReader<'a>,
    pub snapshot: &'a Unabridged<'a>,
    /// By settlement, and by number there.
    declared: Vec<Vec<Option<Piece<'a>>>>,
    spawned: BTreeMap<ThingId, Option<Piece<'a>>>,
    /// What the patch has changed with nobody there to see it, so that no memory of it holds.
    pub stale: HashSet<Fact>,
    /// For each good of the reader's, what new things bring and what is lost with removed ones.
    pub ledger: Vec<[u64; 3]>,
    /// Where each thing that the patch removes was.
    vacated: HashMap<Id, PlaceRecord>,
}

impl<'a> Pieces<'a> {
    pub fn gather(snapshot: &'a Unabridged<'a>, reader: &'a NameReader<'a>, report: &mut PatchReport) -> Self {
        let removed = snapshot.things().filter(|saved| reader.thing(saved.id).is_none());
        let vacated = removed.map(|saved| (saved.id, snapshot.record(saved, false).place)).collect();
        let ledger = vec![[0; 3]; reader.good_words()];
        let designs = reader.world.atlas.settlements().iter().map(|settlement| &settlement.design);
        let declared = designs.map(|design| design.natives.iter().map(|_| None).collect()).collect();
        let mut pieces =
            Self { reader, snapshot, declared, spawned: BTreeMap::new(), stale: HashSet::new(), ledger, vacated };
        snapshot.things().for_each(|saved| pieces.take(saved, false, report));
        snapshot.shards.iter().flat_map(|shard| &shard.folded).for_each(|saved| pieces.take(saved, true, report));
        pieces.add_the_rest(report);
        pieces.ground_the_stranded(report);
        pieces
    }

    pub fn get(&self, thing: ThingId) -> Option<&Piece<'a>> {
        self.declared.get(thing.home().index())?.get(thing.local()).or_else(|| self.spawned.get(&thing))?.as_ref()
    }

    fn entry(&mut self, thing: ThingId) -> &mut Option<Piece<'a>> {
        self.declared[thing.home().index()]
            .get_mut(thing.local())
            .unwrap_or_else(|| self.spawned.entry(thing).or_default())
    }

    /// In order of id.
    pub fn iter(&self) -> impl Iterator<Item = (ThingId, &Piece<'a>)> {
        (0..).map(SettlementId).zip(&self.declared).flat_map(|(home, pieces)| {
            let declared = pieces.iter().enumerate().map(move |(local, piece)| (ThingId::new(home, local), piece));
            let spawned = self.spawned.range(ThingId::new(home, 0)..).take_while(move |(id, _)| id.home() == home);
            declared
                .chain(spawned.map(|(&id, piece)| (id, piece)))
                .filter_map(|(id, piece)| Some((id, piece.as_ref()?)))
        })
    }

    /// A thing's record as the patch leaves it, but for its id and its place.
    pub fn record(&self, id: ThingId, piece: &Piece) -> ThingRecord {
        let Some(saved) = piece.saved else {
            return ThingRecord::bare(direct(id), PlaceRecord::Unknown, self.first_stocks(id));
        };
        let mut record = self.snapshot.record(saved, piece.is_folded);
        self.drop_a_lost_kind(&mut record);
        if piece.is_refreshed {
            self.drop_outdated_props(&mut record, id);
        }
        record
    }

    fn first_stocks(&self, id: ThingId) -> Stocks {
        let goods = self.reader.world.atlas.declaration(id).goods.iter();
        goods.map(|&(good, amount)| (self.reader.direct_good(good), amount)).collect()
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
            match self.get(thing)?.place {
                Place::At(at) => return Some((thing, at)),
                Place::In(holder) => thing = holder,
                Place::Unknown | Place::Gone => break,
            }
        }
        None
    }

    fn take(&mut self, saved: &'a Saved<ThingRecord>, is_folded: bool, report: &mut PatchReport) {
        let (reader, atlas) = (self.reader, &self.reader.world.atlas);
        let mut record = self.snapshot.record(saved, is_folded);
        let Some(id) = reader.thing(record.id) else {
            record.stocks.iter().for_each(|&(good, amount)| self.write_off(good, amount));
            return report.removed_thing(self.snapshot, &record);
        };
        report.kept_thing(self.snapshot, reader, &record, id, is_folded);
        self.drop_a_lost_kind(&mut record);
        let outdated = self.drop_outdated_props(&mut record, id);
        for &prop in &outdated {
            self.stale.insert(Fact::new(id, Key::Prop(prop)));
            let name = format!("{}.{}", atlas.name(id), reader.world.rules.prop(prop).name);
            report.add(Amended::Changed, "prop", name, "it has the value that the patch gives it".into());
        }
        let (place, why) = self.place_of(&record, id, saved.source.0 as usize);
        if let Some(why) = why {
            report.add(Amended::Moved, "thing", atlas.name(id), why.into());
            self.stale.insert(Fact::new(id, Key::Place));
        }
        let (is_moved, is_refreshed) = (why.is_some(), !outdated.is_empty());
        *self.entry(id) = Some(Piece { saved: Some(saved), place, is_folded, is_moved, is_refreshed });
    }

    /// One that has become a kind that is gone goes back to the kind that it is declared with.
    fn drop_a_lost_kind(&self, record: &mut ThingRecord) {
        record.kind = record.kind.filter(|&kind| self.reader.kind(kind).is_some());
    }

    /// A prop that play has never written follows the patch, and so does a ref to something that the patch removes.
    fn drop_outdated_props(&self, record: &mut ThingRecord, id: ThingId) -> Vec<PropId> {
        let (reader, world) = (self.reader, self.reader.world);
        let Some(kind) = reader.kind_of(record, id).map(|kind| world.rules.kind(kind)) else { return Vec::new() };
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
        let mut outdated = Vec::new();
        for spec in &kind.props {
            let Some(nth) = reader.saved_prop(record, kind, spec.id) else { continue };
            if is_outdated(spec, &record.props[nth]) {
                record.props.remove(nth);
                outdated.push(spec.id);
            }
        }
        outdated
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
        let is_as_declared = self.snapshot.origin(record.id) == Some(record.place);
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
        let atlas = &self.reader.world.atlas;
        let added = |place| Piece { saved: None, place, is_folded: false, is_moved: false, is_refreshed: false };
        for id in atlas.all() {
            if self.get(id).is_some() {
                continue;
            }
            for (good, amount) in self.first_stocks(id) {
                self.ledger[good as usize][0] = self.ledger[good as usize][0].saturating_add(amount);
            }
            *self.entry(id) = Some(added(atlas.first_place(id)));
            report.add(Amended::Added, if atlas.is_area(id) { "area" } else { "thing" }, atlas.name(id), String::new());
        }
    }

    /// The patch may put a thing into one that has been removed in play, or into its own contents.
    fn ground_the_stranded(&mut self, report: &mut PatchReport) {
        let mut held: Vec<_> = self
            .iter()
            .filter(|(_, piece)| matches!(piece.place, Place::In(_)))
            .map(|(id, piece)| {
                let shard = piece.saved.map_or(usize::MAX, |saved| saved.source.0 as usize);
                (piece.saved.is_some() && !piece.is_moved, id, shard)
            })
            .collect();
        held.sort_unstable();
        for (_, id, shard) in held {
            let refuge = self.root(id).is_none().then(|| self.refuge(id, shard));
            if let Some((refuge, piece)) = refuge.zip(self.entry(id).as_mut()) {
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
                .any(|&thing| self.get(thing).is_some_and(|piece| piece.is_moved))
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
