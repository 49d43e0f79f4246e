//! The world as one actor takes it to be: what it perceives now, else what it remembers, else what it started out
//! knowing. Choosing reads only this.

pub mod memory;
mod notes;
mod shortlist;
pub mod stopwatch;
pub mod trace;
pub mod view;

use std::cell::RefCell;
use std::ops::Range;

use loci_rules::facts::Things;
use loci_rules::rumours::Rumour;
use loci_rules::state::Changed;
use loci_rules::{
    Drift, Fact, Facts, Geography, GoodId, InteractionId, Key, KindId, Place, PropId, PropSpec, Reading, Reserve,
    RoleId, Rulebook, SettlementId, Short, State, Thing, ThingId, Tie, Time,
};
use trace::Lap;

pub use memory::{Learned, Memory};
pub use notes::Note;
pub use shortlist::Breadth;
pub use stopwatch::{Account, Stopwatch};
pub(crate) use trace::{Trace, Verdict};
pub use view::View;

/// Whoever lists a settlement's things reads this, and it is announced when one of them is spawned, arrives, becomes
/// another kind, or is moved though it never moves by itself.
pub fn census(settlement: SettlementId) -> Fact {
    Fact::new(ThingId::new(settlement, 0), Key::Place)
}

#[derive(Clone, Copy)]
pub struct Beliefs<'a> {
    pub view: &'a View<'a>,
    pub memory: &'a Memory,
    pub trace: &'a RefCell<Trace>,
}

impl<'a> Beliefs<'a> {
    #[inline]
    pub(crate) fn lap(&self, account: Account) -> Lap<'a> {
        Lap::begin(self.trace, account)
    }

    /// A position in the reads, to pass to what wants those that follow it.
    #[inline]
    pub fn mark(&self) -> usize {
        self.trace.borrow().reads.len()
    }

    #[inline]
    pub fn glimpses(&self) -> u32 {
        self.trace.borrow().glimpses
    }

    pub fn doubt(&self, read: Range<usize>) {
        let Trace { reads, doubts, .. } = &mut *self.trace.borrow_mut();
        doubts.extend_from_slice(&reads[read]);
    }

    pub fn doubt_since(&self, mark: usize) {
        self.doubt(mark..self.mark());
    }

    pub fn note_taken(&self, thing: ThingId) {
        self.trace.borrow_mut().taken.get_or_insert(thing);
    }

    #[inline(always)]
    fn record(&self, thing: ThingId, key: Key) {
        self.trace.borrow_mut().reads.push(Fact::new(thing, key));
    }

    #[inline(never)]
    fn kind_of_another(&self, thing: ThingId) -> KindId {
        self.memory.kind(self.view, thing).unwrap_or_else(|| self.view.kind_of(thing))
    }

    fn prop_of_another(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        let view = self.view;
        let entry = view.natives.present(thing);
        let kind = entry.map_or_else(|| self.kind_of_another(thing), |entry| entry.state.kind);
        let Some(spec) = view.world.rules.kind(kind).prop(prop) else { return Reading::MISSING };
        self.record(thing, Key::Prop(prop));
        // What has never been set is as it began, whoever looks, and most that is read is such.
        let is_as_it_began = |entry: &&Thing| {
            entry.changes & Changed::prop(spec) == 0 && !spec.hidden && spec.role.is_none() && view.kind.knows_home
        };
        match entry
            .or_else(|| view.around.visitor(thing).filter(|it| it.is_present()))
            .filter(|entry| is_as_it_began(entry) || spec.common)
        {
            Some(entry) => entry.state.read(spec),
            None => self.prop_seen_or_recalled(thing, spec),
        }
    }

    #[inline(never)]
    fn prop_seen_or_recalled<'s>(&'s self, thing: ThingId, spec: &'s PropSpec) -> Reading<'s> {
        let view = self.view;
        if view.natives.present(thing).is_none() {
            // A folded extra's needs stand still.
            let stands_still = spec.drift.moves() && view.is_actor(thing) && view.around.is_folded(thing);
            if let Some(state) = (stands_still || spec.common).then(|| view.around.present(thing)).flatten() {
                return Reading { drift: if stands_still { &Drift::STILL } else { &spec.drift }, ..state.read(spec) };
            }
        }
        match (!spec.hidden).then(|| view.perceived(thing)).flatten() {
            Some(state) => {
                self.notice(thing, state, Key::Prop(spec.id), || state.read(spec).at(view.now).to_bits());
                state.read(spec)
            }
            None if self.is_known_gone(thing) => Reading::MISSING,
            None => self.memory.prop(view, thing, spec),
        }
    }

    #[inline(never)]
    fn stock_seen_or_recalled(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        let Some(state) = self.view.perceived(thing) else {
            return (!self.is_known_gone(thing)).then(|| self.memory.stock(self.view, thing, good));
        };
        self.notice(thing, state, Key::Stock(good), || state.stock(good));
        Some(state.stock(good))
    }

    #[inline(never)]
    fn place_seen_or_recalled(&self, thing: ThingId) -> Place {
        let view = self.view;
        if let Some(state) = view.perceived(thing) {
            let place = view.place_of(thing, state);
            self.notice(thing, state, Key::Place, || place.to_bits());
            return place;
        }
        let believed = self.memory.place(view, thing);
        let is_out_of_view = matches!(believed, Place::At(at) if !view.field.contains(at.spot));
        if is_out_of_view || !view.around.in_view(thing, believed) || view.is_area(thing) {
            return believed;
        }
        let now = if view.is_gone(thing) { Place::Gone } else { Place::Unknown };
        self.trace.borrow_mut().noticed.push((Fact::new(thing, Key::Place), now.to_bits()));
        now
    }

    #[inline]
    fn read(&self, thing: ThingId, key: Key) -> Option<&State> {
        self.record(thing, key);
        if thing == self.view.actor { Some(self.view.body) } else { self.view.perceived(thing) }
    }

    /// What concerns the actor of an object is noted as it passes. People are too many for that, so they and all the rest
    /// are noted when thought of.
    #[inline(always)]
    fn notice(&self, thing: ThingId, state: &State, key: Key, bits: impl FnOnce() -> u64) {
        let (view, kind) = (self.view, self.view.world.rules.kind(state.kind));
        let interest = || &view.world.interests_of(view.body.kind)[state.kind.index()];
        if view.is_actor(thing) || key != Key::Place && !interest().takes_in(kind, key) {
            self.trace.borrow_mut().noticed.push((Fact::new(thing, key), bits()));
        }
    }

    /// The things of these kinds that the actor knows of and believes to be in a settlement, or with it.
    /// `advertised` adds those that a place offers, which whoever knows the map has heard of.
    pub fn known_in(
        &self,
        settlement: SettlementId,
        (kinds, breadth): (&[KindId], Breadth),
        advertised: bool,
    ) -> Things {
        let view = self.view;
        let design = view.world.atlas.design(settlement);
        self.trace.borrow_mut().glimpses += 1;
        self.trace.borrow_mut().reads.push(census(settlement));
        let mut known = Things::new();
        for &kind in kinds {
            if let Breadth::Near(from) = breadth
                && settlement == view.here.settlement
                && let Some(multitudes) = design.multitudes_of(kind)
            {
                self.shortlist(multitudes, from, &mut known);
            } else {
                design
                    .of_kind(kind)
                    .iter()
                    .map(|&local| ThingId::new(settlement, local as usize))
                    .push_onto(&mut known);
            }
        }
        if !view.became.is_empty() {
            known.retain(|&mut thing| view.became.binary_search_by_key(&thing, |&(thing, _)| thing).is_err());
        }
        let all_known = view.kind.knows_home && (advertised || settlement == view.actor.home());
        for &kind in kinds.iter().filter(|_| view.has_newcomers) {
            let newcomers = view.around.newcomers(kind).iter().map(|&(_, thing)| thing);
            let has_changed = |thing: ThingId| thing.home() == settlement && view.world.atlas.kind_of(thing) != kind;
            known.extend(newcomers.filter(|&thing| settlement == view.here.settlement || has_changed(thing)));
        }
        if !self.memory.kinds.is_empty() {
            self.correct_kinds(settlement, kinds, &mut known);
        }
        let is_native = |thing: &ThingId| thing.home() == settlement && thing.local() < design.natives.len();
        if all_known && known.iter().all(is_native) {
            return known;
        }
        known.retain(|&mut thing| {
            let fact = Fact::new(thing, Key::Place);
            all_known && is_native(&thing)
                || self.read(thing, Key::Place).is_some()
                || self.memory.recall(view, fact).is_some()
        });
        known
    }

    /// Brings a list of a settlement's things into line with what the actor has seen them become.
    #[inline(never)]
    fn correct_kinds(&self, settlement: SettlementId, kinds: &[KindId], known: &mut Things) {
        let (view, all) = (self.view, &self.memory.kinds);
        let later = &all[all.partition_point(|(thing, _)| thing.home() < settlement)..];
        let own = &later[..later.partition_point(|(thing, _)| thing.home() == settlement)];
        if !own.is_empty() {
            known.retain(|&mut thing| thing.home() != settlement || self.memory.kind(view, thing).is_none());
            let is_wanted =
                |&&(thing, kind): &&(ThingId, KindId)| kinds.contains(&kind) && view.around.present(thing).is_none();
            known.extend(own.iter().filter(is_wanted).map(|&(thing, _)| thing));
        }
    }

    /// The things of these kinds that the actor knows of, wherever they are, in order of id.
    pub fn known(&self, kinds: &[KindId], breadth: Breadth) -> Things {
        let view = self.view;
        let (here, home) = (view.here.settlement, view.actor.home());
        let mut known = self.known_in(here, (kinds, breadth), false);
        if home != here {
            known.extend(self.known_in(home, (kinds, breadth), false));
        }
        let placed = self
            .memory
            .notes
            .beyond(home)
            .chain(view.all_hearsay())
            .map(|note| note.fact)
            .filter(|fact| fact.key() == Key::Place);
        let is_wanted = |thing: &ThingId| thing.home() != here && kinds.contains(&self.kind_of(*thing));
        placed.map(Fact::thing).filter(is_wanted).for_each(|thing| known.push(thing));
        known.sort_unstable();
        known.dedup();
        known
    }

    #[inline]
    fn is_known_gone(&self, thing: ThingId) -> bool {
        self.view.unchanged(thing, Changed::PLACE).is_none() && self.memory.place(self.view, thing) == Place::Gone
    }

    /// When the actor last saw for itself. `None` while it still does.
    pub fn last_seen(&self, fact: Fact) -> Option<Time> {
        let (view, thing) = (self.view, fact.thing());
        let kind = view.world.rules.kind(self.kind_of(thing));
        let in_view = thing == view.actor
            || kind.publishes(fact.key()) && view.around.present(thing).is_some()
            || !kind.hides(fact.key()) && view.around.perceived(thing).is_some();
        (!in_view).then(|| self.memory.recall(view, fact).map_or(Time(0), |note| note.seen))
    }

    /// From 1 for what is in view, halving with each half-life of the thing's kind.
    pub fn confidence(&self, fact: Fact) -> f64 {
        let world = self.view.world;
        let kind = world.rules.kind(self.view.kind_of(fact.thing()));
        let is_fixed = fact.key() == Key::Place && !kind.moves;
        let age = self.last_seen(fact).filter(|_| !is_fixed).map_or(0, |seen| (self.view.now - seen).0);
        libm::exp2(-age as f64 / kind.half_life().0 as f64)
    }

    #[inline]
    pub fn confidence_in_place(&self, thing: ThingId) -> f64 {
        let world = self.view.world;
        if world.rules.kind(self.view.kind_of(thing)).moves {
            self.confidence(Fact::new(thing, Key::Place))
        } else {
            1.0
        }
    }

    /// Whether the actor could take a role at a site. Of another settlement's specialists it hopes for the best.
    pub fn is_welcome(&self, id: RoleId, site: ThingId) -> bool {
        let (view, rules, role) = (self.view, self.rules(), self.rules().role(id));
        if !rules.is_a(view.body.kind, role.kind)
            || !rules.is_a(self.kind_of(site), rules.specialist(role.specialist).kind)
        {
            return false;
        }
        // A place that comes free is announced as a change to the site.
        let trace = &mut *self.trace.borrow_mut();
        trace.reads.extend([Fact::new(site, Key::Place), Fact::new(view.actor, Key::Prop(role.tells.at))]);
        let is_free = ThingId::from_value(view.body.reading(rules, role.tells.at).value).is_none();
        is_free && (view.around.present(site).is_none() || view.around.has_place(id, site))
    }

    /// No plan can come by a role, so what a role lends is of use only to one who has it.
    #[inline]
    pub fn can_perform(&self, id: InteractionId) -> bool {
        let (view, rules) = (self.view, self.rules());
        let holds =
            |&role: &RoleId| !ThingId::from_value(self.prop(view.actor, rules.role(role).tells.at).value).is_none();
        view.kind.performs(id) && (!view.kind.borrows(id) || rules.interaction(id).lenders.iter().any(holds))
    }

    /// Whether there may be things around here that the actor has never seen.
    pub fn is_stranger(&self) -> bool {
        !self.view.kind.knows_home || self.view.here.settlement != self.view.actor.home()
    }
}

impl Facts for Beliefs<'_> {
    #[inline]
    fn rules(&self) -> &Rulebook {
        &self.view.world.rules
    }

    #[inline]
    fn geography(&self) -> &dyn Geography {
        &self.view.world.atlas
    }

    #[inline]
    fn now(&self) -> Time {
        self.view.now
    }

    #[inline(always)]
    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        if thing != self.view.actor {
            return self.prop_of_another(thing, prop);
        }
        self.record(thing, Key::Prop(prop));
        self.view.kind.prop(prop).map_or(Reading::MISSING, |prop| self.view.body.read(prop))
    }

    #[inline(always)]
    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        let view = self.view;
        self.record(thing, Key::Stock(good));
        let unchanged = || view.unchanged(thing, Changed::GOODS).filter(|_| view.kind.knows_home);
        match if thing == view.actor { Some(view.body) } else { unchanged() } {
            Some(state) => Some(state.stock(good)),
            None => self.stock_seen_or_recalled(thing, good),
        }
    }

    #[inline(always)]
    fn place(&self, thing: ThingId) -> Place {
        let view = self.view;
        self.record(thing, Key::Place);
        match view.unchanged(thing, Changed::PLACE).filter(|_| view.kind.knows_home) {
            Some(state) => state.place,
            None if thing == view.actor => view.body.place,
            None => self.place_seen_or_recalled(thing),
        }
    }

    #[inline]
    fn kind_of(&self, thing: ThingId) -> KindId {
        self.view.natives.present(thing).map_or_else(|| self.kind_of_another(thing), |entry| entry.state.kind)
    }

    #[inline]
    fn is_actor(&self, thing: ThingId) -> bool {
        self.view.is_actor(thing)
    }

    fn things_of(&self, kinds: &[KindId]) -> Things {
        let mut known = self.known(kinds, Breadth::All);
        known.retain(|&mut thing| self.place(thing) != Place::Gone);
        known
    }

    fn things_about(&self, kinds: &[KindId]) -> Option<Things> {
        let mut known = self.known_in(self.view.here.settlement, (kinds, Breadth::All), false);
        known.sort_unstable();
        known.dedup();
        Some(known)
    }

    fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Things> {
        // Nothing would tell the actor of one that is carried in.
        let stay = kinds.iter().all(|&kind| !self.rules().kind(kind).moves);
        let is_known = stay && self.view.kind.knows_home && area.home() == self.view.actor.home();
        let fixtures = is_known.then(|| self.view.around.fixtures_in(area, kinds))??;
        let trace = &mut *self.trace.borrow_mut();
        trace.reads.push(census(area.home()));
        trace.glimpses += 1;
        Some(fixtures)
    }

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        self.view.around.tie(owner, prop, other)
    }

    /// Who has heard what is common knowledge.
    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.record(knower, Key::Place);
        self.view.around.rumours(knower)
    }

    fn sees(&self, _: ThingId, thing: ThingId) -> bool {
        self.trace.borrow_mut().glimpses += 1;
        self.read(self.view.actor, Key::Place).and(self.read(thing, Key::Place)).is_some()
    }

    #[inline]
    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        let reserved = self.view.around.reserved(thing, what);
        if reserved > 0 {
            self.record(thing, what.key());
        }
        reserved
    }
}
