//! A thing to its record, and back. What is still as the world declares it is left out.

use loci_rules::state::Changed;
use loci_rules::{Geography, GoodId, KindId, Place, PropSpec, State, ThingId, Ties, Time};
use loci_save::NameReader;
use loci_save::records::*;
use loci_save::writer::{id, stocks};
use smallvec::{SmallVec, smallvec};

use super::Writer;
use crate::state::{Thing, is_kept_up};

impl Writer<'_> {
    /// False for one that is left out.
    pub(super) fn lists(self, id: ThingId, thing: &Thing) -> bool {
        debug_assert!(self.owns_up_to_its_changes(id, thing));
        !self.abridges || thing.changes != 0
    }

    pub(super) fn thing(
        self,
        thing_id: ThingId,
        Thing { state, changes, .. }: &Thing,
        ties: Option<&Ties>,
    ) -> ThingRecord {
        let (world, is_saved) = (&self.realm.world, |change: u32| !self.abridges || changes & change != 0);

        let specs = if state.place == Place::Gone { &[][..] } else { &world.rules.kind(state.kind).props };
        let marks = if self.abridges { (changes & Changed::PROPS).count_ones() as usize } else { usize::MAX };
        // Two props share a mark at most, in all but the largest kinds.
        let mut props = Vec::with_capacity(specs.len().min(marks.saturating_mul(2)));
        props.extend(specs.iter().filter(|spec| is_saved(Changed::prop(spec))).map(|spec| {
            let reading = state.read(spec);
            PropRecord {
                prop: spec.id.0.into(),
                value: self.names.value(spec.id, reading.value),
                since: spec.drift.moves().then_some(reading.since.0),
                written: changes & Changed::prop(spec) != 0,
                present: None,
            }
        }));
        for (prop, other, (number, since)) in ties.into_iter().flat_map(Ties::iter) {
            let (value, since) = (Value::Toward { other: id(other), number }, Some(since.0));
            props.push(PropRecord { prop: prop.0.into(), value, since, written: true, present: None });
        }
        let is_as_declared = !is_saved(Changed::PLACE) && !world.atlas.is_spawned(thing_id);
        ThingRecord {
            id: id(thing_id),
            kind: (state.kind != world.atlas.kind_of(thing_id)).then_some(state.kind.0.into()),
            place: if is_as_declared { PlaceRecord::Declared } else { self.names.place(state.place) },
            props,
            stocks: stocks(state.stocks().filter(|_| is_saved(Changed::GOODS))),
            moved: changes & Changed::PLACE != 0,
            traded: changes & Changed::GOODS != 0,
        }
    }

    /// Whether all that is not marked as changed is as it began, and so can be left out.
    fn owns_up_to_its_changes(self, id: ThingId, Thing { state, changes, .. }: &Thing) -> bool {
        let (world, seed, is_marked) = (&self.realm.world, self.realm.seed, |change: u32| changes & change != 0);
        let is_as_new = |spec: &PropSpec| {
            let (reading, first) = (state.read(spec), spec.drift.bound(world.atlas.first_value(id, spec, seed)));
            reading.since == Time(0) && (reading.value == first || reading.value.is_nan() && first.is_nan())
        };
        let goods = &world.atlas.declaration(id).goods;
        (is_marked(Changed::PLACE) || state.place == world.atlas.first_place(id))
            && (is_marked(Changed::GOODS)
                || state.stocks().count() == goods.len() && state.stocks().all(|stock| goods.contains(&stock)))
            && world.rules.kind(state.kind).props.iter().all(|spec| is_marked(Changed::prop(spec)) || is_as_new(spec))
    }
}

/// `is_dormant` if it is a native of the dormant settlement that it is in. `stocks` is room to work in.
#[inline]
pub fn read_state(
    reader: &NameReader,
    record: &ThingRecord,
    id: ThingId,
    place: Place,
    is_dormant: bool,
    stocks: &mut Vec<(GoodId, u64)>,
) -> Option<Thing> {
    let kind = reader.kind_of(record, id)?;
    let (atlas, cells) = (&reader.world.atlas, reader.world.rules.kind(kind).cells);
    reader.read_stocks(&record.stocks, stocks);
    let held = if record.traded || reader.patched { stocks } else { &atlas.declaration(id).goods };
    let mut state = State::holding(kind, cells, place, held);
    let changes = if reader.patched {
        read_fit_props(reader, record, id, &mut state, is_dormant)? | Changed::PLACE | Changed::GOODS
    } else {
        let moved = record.moved || record.place != PlaceRecord::Declared && place != atlas.first_place(id);
        let sides = u32::from(moved) * Changed::PLACE + u32::from(record.traded) * Changed::GOODS;
        read_own_props(reader, record, id, &mut state)? | sides
    };
    Some(Thing::new(state, changes))
}

/// One whose prop or other thing a patch has taken away is dropped.
pub fn read_ties(reader: &NameReader, record: &ThingRecord, kind: KindId) -> Ties {
    let mut ties = Ties::default();
    for saved in &record.props {
        if let Some((other, number)) = reader.tie(saved.value)
            && let Some(spec) = reader.prop(saved.prop).and_then(|prop| reader.world.rules.kind(kind).prop(prop))
            && spec.toward.is_some()
        {
            ties.insert(spec.id, other, (spec.drift.bound(number), reader.moment(saved.since.unwrap_or(0))));
        }
    }
    ties
}

/// In the snapshot's own world. Returns the bits of those that may differ from how they began.
fn read_own_props(reader: &NameReader, record: &ThingRecord, id: ThingId, state: &mut State) -> Option<u32> {
    let kind = reader.world.rules.kind(state.kind);
    let (mut is_saved, mut changes): (SmallVec<[bool; 64]>, _) = (smallvec![false; kind.cells], 0);
    for saved in record.props.iter().filter(|saved| saved.written && !matches!(saved.value, Value::Toward { .. })) {
        let Some(spec) = reader.prop(saved.prop).and_then(|prop| kind.prop(prop)) else { continue };
        state.write(spec, reader.value(spec.id, saved.value)?, saved.since.map_or(reader.now, Time));
        (is_saved[spec.cell], changes) = (true, changes | Changed::prop(spec));
    }
    for spec in kind.props.iter().filter(|spec| !is_saved[spec.cell]) {
        state.write(spec, reader.world.atlas.first_value(id, spec, reader.seed), Time(0));
    }
    Some(changes)
}

/// The same under a patch. A prop that it has added starts now, and one that it has dropped is left out.
fn read_fit_props(
    reader: &NameReader,
    record: &ThingRecord,
    id: ThingId,
    state: &mut State,
    is_dormant: bool,
) -> Option<u32> {
    let (kind, mut changes) = (reader.world.rules.kind(state.kind), 0);
    for spec in &kind.props {
        let saved = reader.saved_prop(record, kind, spec.id).map(|nth| &record.props[nth]);
        let stands_still = is_dormant && is_kept_up(&reader.world.rules, spec);
        let first = reader.world.atlas.first_value(id, spec, reader.seed);
        let (value, since) = match saved {
            None => (first, None),
            Some(&PropRecord { value: Value::Declared, since, .. }) => (first, since),
            Some(&PropRecord { present: Some(present), .. }) if !stands_still => (present, None),
            Some(saved) => (reader.value(spec.id, saved.value)?, saved.since),
        };
        state.write(spec, value, since.map_or(reader.now, Time));
        let is_as_new = !spec.drift.moves() && spec.role.is_none() && value.to_bits() == first.to_bits();
        changes |= u32::from(saved.is_some_and(|saved| saved.written) || !is_as_new) * Changed::prop(spec);
    }
    Some(changes)
}
