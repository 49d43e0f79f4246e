//! The true state of the things in one settlement, or in one party on the road.

pub mod folded;
mod noticeable;
mod offspring;
mod referrers;
mod ties;
pub mod watchers;

use std::collections::BTreeMap;

use loci_lod::Blueprint;
use loci_lod::layout::Local;
use loci_rules::facts::{NESTING_MAX, Things as Found};
use loci_rules::state::Changed;
use loci_rules::thing::Natives;
use loci_rules::{
    Geography, Key, KindId, Location, Place, PropId, PropSpec, Rulebook, SettlementId, State, Thing, ThingId, Ties,
    Time,
};
use smallvec::SmallVec;

use super::lists::Lists;
use folded::Folded;
use watchers::Watching;

#[derive(Clone, Debug)]
pub struct Things {
    home: SettlementId,
    /// A native that is away leaves an empty entry whose place is unknown.
    natives: Vec<Thing>,
    /// Those from elsewhere, and those that have been spawned. Sorted, with `visitors` in step.
    visitor_ids: Vec<ThingId>,
    visitors: Vec<Thing>,
    offspring: Option<Box<offspring::Offspring>>,
    /// The things here that the settlement's design does not list under their present kind, sorted.
    newcomers: Vec<(KindId, ThingId)>,
    /// None of them is empty.
    ties: BTreeMap<ThingId, Ties>,
    /// What a holder holds, or the objects that lie in an area. All these lists follow from the rest, and are never saved.
    contents: Lists<ThingId>,
    /// For each area, the actors whose smallest area it is.
    occupants: Lists<ThingId>,
    /// Some of the objects on each large map, sorted by the map's area.
    noticeable: Vec<(Local, Vec<ThingId>)>,
    watchers: Lists<Watching>,
    sweep: watchers::Sweep,
    referrers: referrers::Referrers,
    /// A bit for each kind of which a native has left its first place.
    kinds_moved: SmallVec<[u64; 2]>,
    /// The things here that are no longer of the kind that they began as, sorted.
    became: Vec<(ThingId, KindId)>,
    /// The natives that are only a count at present.
    pub folded: BTreeMap<ThingId, Folded>,
    /// Count the changes that could be news to a walker: anywhere, and on each map by its area. They only tell whether
    /// a cache is stale, and are never saved.
    version: u32,
    map_versions: Vec<u32>,
}

impl Things {
    /// With no natives: all that it takes in are visitors.
    pub fn empty() -> Self {
        let (home, (natives, visitor_ids, visitors)) = (ThingId::NONE.home(), Default::default());
        Self {
            home,
            natives,
            visitor_ids,
            visitors,
            offspring: None,
            newcomers: Vec::new(),
            ties: BTreeMap::new(),
            contents: Lists::new(home, 0),
            occupants: Lists::new(home, 0),
            noticeable: Vec::new(),
            watchers: Lists::new(home, 0),
            sweep: watchers::Sweep::default(),
            referrers: referrers::Referrers::default(),
            kinds_moved: SmallVec::new(),
            became: Vec::new(),
            folded: BTreeMap::new(),
            version: 0,
            map_versions: Vec::new(),
        }
    }

    /// With an entry for each native of a settlement, all of them away.
    pub fn vacant(world: &Blueprint, home: SettlementId) -> Self {
        let (declared, areas) = (&world.atlas.design(home).natives, world.atlas.layout(home).area_count());
        Self {
            home,
            natives: declared.iter().map(|native| absent(native.kind, Place::Unknown)).collect(),
            contents: Lists::new(home, declared.len()),
            occupants: Lists::new(home, areas),
            watchers: Lists::new(home, declared.len()),
            map_versions: vec![0; areas],
            ..Self::empty()
        }
    }

    #[inline(always)]
    pub fn natives(&self) -> Natives<'_> {
        Natives::new(self.home, &self.natives)
    }

    /// A thing's entry, even if it is away or gone.
    #[inline(always)]
    pub fn entry(&self, id: ThingId) -> Option<&Thing> {
        self.natives().get(id).or_else(|| self.visitor(id))
    }

    #[inline(never)]
    pub fn visitor(&self, id: ThingId) -> Option<&Thing> {
        self.visitor_ids.binary_search(&id).ok().map(|found| &self.visitors[found]).or_else(|| self.grave_of(id))
    }

    #[inline(always)]
    pub fn present(&self, id: ThingId) -> Option<&Thing> {
        self.entry(id).filter(|thing| thing.is_present())
    }

    #[inline]
    pub fn entry_mut(&mut self, id: ThingId) -> Option<&mut Thing> {
        if id.home() == self.home && id.local() < self.natives.len() {
            return self.natives.get_mut(id.local());
        }
        self.visitor_ids.binary_search(&id).ok().map(|found| &mut self.visitors[found])
    }

    /// The state of a thing that is here.
    #[inline]
    pub fn state(&self, id: ThingId) -> Option<&State> {
        self.present(id).map(|thing| &thing.state)
    }

    /// For changing anything but the place. `change` is one of the bits of [`Changed`].
    #[inline]
    pub fn touch(&mut self, world: &Blueprint, id: ThingId, change: u32) -> Option<&mut State> {
        // Walkers note no actor, unless it is inside something.
        let entry = self.present(id)?;
        if !(entry.is_actor && matches!(entry.state.place, Place::At(_))) {
            self.note_news_of(world, id);
        }
        self.referrers.note(id, self.natives.len() + self.visitors.len());
        let changes = &mut self.entry_mut(id)?.changes;
        if std::mem::replace(changes, *changes | change) == 0 {
            self.list_if_noticeable(world, id);
        }
        self.entry_mut(id).map(|thing| &mut thing.state)
    }

    fn note_news(&mut self) {
        self.version = self.version.wrapping_add(1);
    }

    /// On the map where a thing is.
    #[inline]
    fn note_news_of(&mut self, world: &Blueprint, id: ThingId) {
        let map = self.location(id).map(|at| world.atlas.layout(at.settlement).floor_at(at.spot).owner);
        let version = map.and_then(|map| self.map_versions.get_mut(map as usize)).unwrap_or(&mut self.version);
        *version = version.wrapping_add(1);
    }

    #[inline]
    pub fn place(&self, id: ThingId) -> Place {
        self.entry(id).map_or(Place::Unknown, |thing| thing.state.place)
    }

    #[inline]
    pub fn location(&self, mut id: ThingId) -> Option<Location> {
        // Moves keep each chain of holders within NESTING_MAX, and a moved holder brings a chain of its own.
        for _ in 0..NESTING_MAX * NESTING_MAX + 1 {
            match self.place(id) {
                Place::At(location) => return Some(location),
                Place::In(holder) => id = holder,
                Place::Unknown | Place::Gone => break,
            }
        }
        None
    }

    #[inline]
    pub fn contents(&self, holder: ThingId) -> &[ThingId] {
        self.contents.get(holder)
    }

    #[inline]
    pub fn occupants(&self, area: ThingId) -> &[ThingId] {
        self.occupants.get(area)
    }

    /// It differs once anything on an area's map may have become news.
    #[inline]
    pub fn version(&self, map: Local) -> u32 {
        self.version.wrapping_add(self.map_versions.get(map as usize).copied().unwrap_or(0))
    }

    pub fn home(&self) -> SettlementId {
        self.home
    }

    #[inline]
    fn has_moved(&self, kind: KindId) -> bool {
        self.kinds_moved.get(kind.index() / 64).is_some_and(|bits| bits >> (kind.0 % 64) & 1 != 0)
    }

    /// The things of these kinds in one of the settlement's areas, in order of id, if all are where they began.
    pub fn fixtures_in(&self, world: &Blueprint, area: ThingId, kinds: &[KindId]) -> Option<Found> {
        let is_as_designed = area.home() == self.home
            && world.atlas.is_area(area)
            && !kinds
                .iter()
                .any(|&kind| self.has_moved(kind) || self.has_newcomers() && !self.newcomers(kind).is_empty())
            && world.atlas.is_within_one_settlement(area);
        is_as_designed.then(|| world.atlas.design(self.home).fixtures_in(area, kinds))?
    }

    #[inline]
    pub fn became(&self) -> &[(ThingId, KindId)] {
        &self.became
    }

    #[inline]
    pub fn kind_of(&self, world: &Blueprint, id: ThingId) -> KindId {
        self.natives().present(id).map_or_else(|| world.kind_among(&self.became, id), |thing| thing.state.kind)
    }

    #[inline]
    pub fn is_actor(&self, world: &Blueprint, id: ThingId) -> bool {
        self.natives().present(id).map_or_else(|| world.is_actor_among(&self.became, id), |thing| thing.is_actor)
    }

    #[inline]
    pub fn has_newcomers(&self) -> bool {
        !self.newcomers.is_empty()
    }

    pub fn newcomers(&self, kind: KindId) -> &[(KindId, ThingId)] {
        let later = &self.newcomers[self.newcomers.partition_point(|it| it.0 < kind)..];
        &later[..later.partition_point(|it| it.0 == kind)]
    }

    fn strike_newcomer(&mut self, id: ThingId, kind: KindId) {
        self.newcomers.binary_search(&(kind, id)).into_iter().for_each(|found| _ = self.newcomers.remove(found));
    }

    /// The things of these kinds that are here, in order of id.
    pub fn of_kinds(&self, world: &Blueprint, kinds: &[KindId]) -> Found {
        let mut found = Found::new();
        for &kind in kinds.iter().filter(|_| !self.natives.is_empty()) {
            let natives = world.atlas.design(self.home).of_kind(kind);
            found.extend(natives.iter().map(|&local| ThingId::new(self.home, local as usize)));
        }
        for &kind in kinds.iter().filter(|_| self.has_newcomers()) {
            found.extend(self.newcomers(kind).iter().map(|&(_, id)| id));
        }
        found.retain(|&mut id| self.state(id).is_some_and(|state| kinds.contains(&state.kind)));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Gives a thing another kind, and returns it as it was. It keeps its place, its goods and the props that both have.
    pub fn change_kind(
        &mut self,
        world: &Blueprint,
        id: ThingId,
        kind: KindId,
        (seed, now): (u64, Time),
    ) -> Option<State> {
        let old = self.state(id).filter(|old| old.kind != kind)?.clone();
        let (was, rules) = (world.rules.kind(old.kind), world.rules.kind(kind));
        let mut state = State::new(kind, rules.cells, old.place);
        for spec in &rules.props {
            let kept = was.prop(spec.id).map(|earlier| old.read(earlier).at(now));
            state.write(spec, kept.unwrap_or_else(|| world.atlas.first_value(id, spec, seed)), now);
        }
        old.stocks().for_each(|(good, amount)| state.set_stock(good, amount));
        self.relist(world, id, old.place, Place::Unknown);
        self.note_move(id, old.kind);
        self.strike_newcomer(id, old.kind);
        self.change_ties(id, |ties| ties.keep_only(|prop| rules.prop(prop).is_some_and(|spec| spec.toward.is_some())));
        self.insert_all(world, [(id, Thing::new(state, Changed::ALL))]);
        Some(old)
    }

    fn note_kind(&mut self, world: &Blueprint, id: ThingId, kind: KindId) {
        match (self.became.binary_search_by_key(&id, |&(other, _)| other), kind != world.atlas.kind_of(id)) {
            (Ok(found), true) => self.became[found].1 = kind,
            (Ok(found), false) => _ = self.became.remove(found),
            (Err(gap), true) => self.became.insert(gap, (id, kind)),
            (Err(_), false) => {}
        }
    }

    pub fn visitors(&self) -> &[ThingId] {
        &self.visitor_ids
    }

    /// Every entry but those of natives that are away, natives first.
    pub fn entries(&self) -> impl Iterator<Item = (ThingId, &Thing)> {
        let natives = self.natives.iter().enumerate().map(|(local, thing)| (ThingId::new(self.home, local), thing));
        natives
            .chain(self.visitor_ids.iter().copied().zip(&self.visitors))
            .filter(|(_, thing)| thing.state.place != Place::Unknown)
    }

    #[inline]
    pub fn set_place(&mut self, world: &Blueprint, id: ThingId, place: Place) {
        let is_a_step = matches!((self.place(id), place), (Place::At(_), Place::At(_))) && self.is_actor(world, id);
        if !is_a_step {
            self.note_news_of(world, id);
        }
        let Some(thing) = self.entry_mut(id) else { return };
        thing.changes |= Changed::PLACE;
        let (kind, was) = (thing.state.kind, std::mem::replace(&mut thing.state.place, place));
        self.note_move(id, kind);
        self.relist(world, id, was, place);
        if !is_a_step {
            self.note_news_of(world, id);
            self.list_if_noticeable(world, if let Place::In(holder) = place { holder } else { id });
        }
    }

    /// [`Things::set_place`] for an actor that walks from one area to another, or mostly to the same.
    #[inline]
    pub fn step(&mut self, world: &Blueprint, id: ThingId, to: Location, areas: [Local; 2]) {
        match self.entry_mut(id) {
            Some(Thing { state: State { place: Place::At(at), .. }, changes, .. })
                if *changes & Changed::PLACE != 0 =>
            {
                *at = to;
                if areas[0] != areas[1] {
                    self.move_between(id, areas.map(|area| Some((ThingId::new(to.settlement, area as usize), true))));
                }
            }
            _ => self.set_place(world, id, Place::At(to)),
        }
    }

    /// For a settlement that has been filled from a snapshot, whose natives may be away.
    pub fn note_absences(&mut self) {
        for local in 0..self.natives.len() {
            if self.natives[local].state.place == Place::Unknown {
                self.note_move(ThingId::new(self.home, local), self.natives[local].state.kind);
            }
        }
    }

    #[inline]
    fn note_move(&mut self, id: ThingId, kind: KindId) {
        if id.home() == self.home && !self.has_moved(kind) {
            self.kinds_moved.resize(self.kinds_moved.len().max(kind.index() / 64 + 1), 0);
            self.kinds_moved[kind.index() / 64] |= 1 << (kind.0 % 64);
        }
    }

    #[inline]
    fn relist(&mut self, world: &Blueprint, id: ThingId, from: Place, to: Place) {
        let lists = [from, to].map(|place| listing(world, (id, place), || self.is_actor(world, id)));
        if lists[0] != lists[1] {
            self.move_between(id, lists);
            self.strike_from_noticeable(world, id, from);
        }
    }

    #[inline]
    fn move_between(&mut self, id: ThingId, [from, to]: [Option<(ThingId, bool)>; 2]) {
        match from {
            Some((area, true)) => self.occupants.remove(area, id),
            Some((holder, false)) => self.contents.remove(holder, id),
            None => {}
        }
        if let Some((holder, as_occupant)) =
            to.filter(
                |&(holder, as_occupant)| if as_occupant { holder.home() == self.home } else { self.will_hold(holder) },
            )
        {
            if as_occupant { &mut self.occupants } else { &mut self.contents }.insert(holder, id);
        }
    }

    /// False for a holder that has no entry here.
    fn will_hold(&mut self, holder: ThingId) -> bool {
        self.entry_mut(holder).map(|entry| entry.may_hold = true).is_some()
    }

    /// Takes in things that are not here yet, with what they hold among them.
    pub fn insert_all(&mut self, world: &Blueprint, things: impl IntoIterator<Item = (ThingId, Thing)>) {
        let things = things.into_iter();
        let (mut held, mut occupants) = (Vec::with_capacity(things.size_hint().0), Vec::new());
        self.note_news();
        for (id, Thing { state, changes, .. }) in things {
            if self.take_back(id) && state.place == Place::Gone {
                continue;
            }
            if state.place != Place::Gone
                && (id.home() != self.home || state.kind != world.atlas.kind_of(id) || id.local() >= self.natives.len())
                && let Err(gap) = self.newcomers.binary_search(&(state.kind, id))
            {
                self.newcomers.insert(gap, (state.kind, id));
            }
            self.note_kind(world, id, state.kind);
            if changes & Changed::PLACE != 0 {
                self.note_move(id, state.kind);
                self.note_move(id, world.atlas.kind_of(id));
            }
            let is_actor = world.is_actor_among(&self.became, id);
            let is_tracked = world.rules.kind(state.kind).moves && !world.atlas.native(id).is_one_of_many;
            if let Some((holder, as_occupant)) = listing(world, (id, state.place), || is_actor) {
                if as_occupant { &mut occupants } else { &mut held }.push((holder, id));
            }
            let thing = Thing { state, changes, is_actor, is_tracked, may_hold: !self.contents(id).is_empty() };
            self.referrers.note(id, self.natives.len() + self.visitors.len());
            if let Some(entry) = self.entry_mut(id) {
                *entry = thing;
                continue;
            }

            let gap = self.visitor_ids.partition_point(|&other| other < id);
            self.visitor_ids.insert(gap, id);
            self.visitors.insert(gap, thing);
        }
        held.retain(|&(holder, _)| self.will_hold(holder));
        occupants.retain(|&(area, _)| area.home() == self.home);
        self.contents.insert_all(&mut held);
        self.occupants.insert_all(&mut occupants);
        for (holder, id) in held {
            let is_area = world.atlas.is_area(holder);
            if is_area {
                self.start_listing_noticeable(world, id);
            }
            self.list_if_noticeable(world, if is_area { id } else { holder });
        }
    }

    /// Takes out one thing. What it holds must be taken too, or have been put elsewhere.
    pub fn take(&mut self, world: &Blueprint, id: ThingId) -> Option<Thing> {
        self.note_news();
        let entry = self.entry_mut(id)?;
        let Thing { state, changes, .. } = std::mem::replace(entry, absent(world.atlas.kind_of(id), Place::Unknown));
        if let Ok(found) = self.visitor_ids.binary_search(&id) {
            self.visitor_ids.remove(found);
            self.visitors.remove(found);
            self.see_off(id);
        }
        self.strike_newcomer(id, state.kind);
        self.ties.remove(&id);
        self.contents.clear(id);
        self.note_move(id, state.kind);
        self.relist(world, id, state.place, Place::Unknown);
        self.note_kind(world, id, world.atlas.kind_of(id));
        Some(Thing::new(state, changes | Changed::PLACE))
    }

    /// Leaves only the record that a thing has been removed. One that was spawned here needs none.
    pub fn bury(&mut self, world: &Blueprint, id: ThingId) {
        self.take(world, id);
        self.insert_all(world, [(id, absent(world.atlas.kind_of(id), Place::Gone))]);
    }

    /// A thing and all that it holds, outermost first.
    pub fn with_contents(&self, root: ThingId) -> Vec<ThingId> {
        let mut all = vec![root];
        let mut done = 0;
        while let Some(&holder) = all.get(done) {
            all.extend_from_slice(self.contents(holder));
            done += 1;
        }
        all
    }

    /// The smallest area that a thing is in, or else the outermost.
    pub fn area_of(&self, world: &Blueprint, id: ThingId) -> ThingId {
        self.location(id).map_or(ThingId::new(self.home, 0), |at| world.atlas.area_at(at))
    }

    /// Writes a prop of a thing that is here. False if it is not, or has no such prop.
    #[inline]
    pub fn set_prop(&mut self, world: &Blueprint, id: ThingId, prop: PropId, value: f64, time: Time) -> bool {
        let Some(spec) = world.rules.kind(self.kind_of(world, id)).prop(prop) else { return false };
        self.touch(world, id, Changed::prop(spec)).map(|state| state.write(spec, value, time)).is_some()
    }
}

/// The holder or area that lists a thing, and whether among its occupants.
#[inline]
fn listing(world: &Blueprint, (id, place): (ThingId, Place), is_actor: impl Fn() -> bool) -> Option<(ThingId, bool)> {
    match place {
        Place::In(holder) => Some((holder, false)),
        Place::At(at) if !world.atlas.is_area(id) => Some((world.atlas.area_at(at), is_actor())),
        _ => None,
    }
}

#[inline]
fn absent(kind: KindId, place: Place) -> Thing {
    Thing::new(State::new(kind, 0, place), Changed::ALL)
}

/// Whether a drifting prop is one that the routine keeps up, such as a need. Those stand still in a dormant settlement.
pub fn is_kept_up(rules: &Rulebook, spec: &PropSpec) -> bool {
    spec.drift.moves() && (spec.role.is_some() || !rules.writers_of(Key::Prop(spec.id)).is_empty())
}

/// What holds a thing, and the place of the outermost of those.
pub fn surroundings(thing: ThingId, place_of: impl Fn(ThingId) -> Place) -> (Found, Place) {
    let (mut holders, mut place) = (Found::new(), place_of(thing));
    while let Place::In(holder) = place
        && holders.len() <= NESTING_MAX * NESTING_MAX
    {
        holders.push(holder);
        place = place_of(holder);
    }
    (holders, place)
}
