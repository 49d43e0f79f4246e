//! A plan in the making, and the world as it would be after it.
//!
//! Drafts share their beginnings through an arena, so that branching is a copy of a few words.

use super::itineraries::Itineraries;
use loci_rules::facts::{NESTING_MAX, Things};
use loci_rules::rumours::Rumour;
use loci_rules::{
    Change, Fact, Facts, Geography, GoalId, GoodId, InteractionId, Key, KindId, Location, Need, Place, PropId, Reading,
    Reserve, Rulebook, Short, ThingId, Time,
};
use smallvec::SmallVec;

use super::aim::Aim;
use super::motivation::Outline;
use super::plan::{Act, Op};
use crate::beliefs::{Beliefs, Breadth};

/// A position in one of the arena's lists, counted from 1. 0 ends a chain.
type Link = u32;

#[derive(Clone, Copy, Debug)]
struct Write {
    fact: Fact,
    bits: u64,
    time: Time,
    earlier: Link,
}

#[derive(Clone, Debug)]
pub enum Item {
    Op(Op),
    /// An interaction that is meant to follow, beyond the point up to which the plan can be worked out.
    Expected(InteractionId),
    /// What follows shows that the plan can work, and is planned again when it is due.
    Pause,
}

#[derive(Clone, Debug, Default)]
pub struct Arena {
    writes: Vec<Write>,
    entries: Vec<(Item, Link)>,
    becomings: Vec<(ThingId, KindId, Link)>,
    /// What the search is in the middle of bringing about. Needing one of these again is a circle.
    pub(super) pursuing: Vec<Aim>,
    /// The goal that is being planned for and then the actor's others, as far as each wants a store at some level.
    /// Empty unless the first does.
    pub(crate) stocking: Vec<GoalId>,
    /// What that goal leaves alone at present.
    pub(crate) shunned: Vec<ThingId>,
    /// The ways through the rest of the round in hand, if they have just been found or mended.
    pub(crate) replanned: Option<Alternatives>,
    /// These alone outlast a thought.
    pub(super) itineraries: Itineraries,
}

/// Best first.
pub type Alternatives = SmallVec<[Draft; 1]>;

#[derive(Clone, Copy, Debug)]
pub struct Draft {
    pub here: Location,
    pub time: Time,
    /// It stops short of its aim, to be planned on from there: it ends in exploring, or is very long.
    pub open: bool,
    /// The step that new operations are for.
    pub step: u16,
    /// It has an interaction, so the action that it starts with is settled.
    pub acted: bool,
    /// It has an [`Item::Pause`].
    pub(super) pauses: bool,
    pub(super) writes: Link,
    pub(super) entries: Link,
    pub(super) becomings: Link,
    pub(super) written: u64,
}

impl Draft {
    pub fn new(here: Location, time: Time) -> Self {
        Self {
            here,
            time,
            open: false,
            step: 0,
            acted: false,
            pauses: false,
            writes: 0,
            entries: 0,
            becomings: 0,
            written: 0,
        }
    }

    pub fn for_step(self, step: u16) -> Self {
        Self { step, ..self }
    }

    pub fn opened(self) -> Self {
        Self { open: true, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.entries == 0
    }

    pub fn has_only_walked_from(&self, earlier: &Self) -> bool {
        (self.writes, self.becomings) == (earlier.writes, earlier.becomings)
    }

    pub fn goes_beyond(&self, earlier: &Self) -> bool {
        self.entries != earlier.entries
    }
}

impl Arena {
    pub fn clear(&mut self) {
        self.writes.clear();
        self.entries.clear();
        self.becomings.clear();
        self.stocking.clear();
        self.shunned.clear();
        self.replanned = None;
    }

    #[inline]
    pub fn add(&mut self, draft: Draft, entry: Item) -> Draft {
        let time = if let Item::Op(op) = &entry { draft.time + op.takes } else { draft.time };
        let acted = draft.acted || matches!(entry, Item::Op(Op { act: Act::Do { .. }, .. }));
        let pauses = draft.pauses || matches!(entry, Item::Pause);
        self.entries.push((entry, draft.entries));
        Draft { entries: self.entries.len() as Link, time, acted, pauses, ..draft }
    }

    /// Marks the draft's last operation as the end of its step.
    #[inline]
    pub fn complete_step(&mut self, draft: Draft) {
        if let Some((Item::Op(op), _)) = self.entries.get_mut((draft.entries as usize).wrapping_sub(1)) {
            op.completes |= op.step == draft.step;
        }
    }

    /// Latest first.
    #[inline]
    pub fn entries(&self, draft: &Draft) -> impl Iterator<Item = &Item> {
        let at = |link: Link| self.entries.get((link as usize).wrapping_sub(1));
        std::iter::successors(at(draft.entries), move |(_, earlier)| at(*earlier)).map(|(entry, _)| entry)
    }

    /// The operations by which a draft goes beyond an `earlier` one that it continues, latest first.
    pub(super) fn ops_since(&self, earlier: &Draft, draft: &Draft) -> impl Iterator<Item = &Op> + use<'_> {
        let first = earlier.entries;
        let at = move |link: Link| (link > first).then(|| &self.entries[link as usize - 1]);
        let entries = std::iter::successors(at(draft.entries), move |(_, earlier)| at(*earlier));
        entries.filter_map(|(entry, _)| if let Item::Op(op) = entry { Some(op) } else { None })
    }

    pub fn outline(&self, site: ThingId, draft: &Draft) -> Outline {
        let mut ops = SmallVec::<[&Op; 16]>::new();
        self.ops_since(&Draft { entries: 0, ..*draft }, draft).push_onto(&mut ops);
        let expected = if draft.open { self.expected(draft) } else { SmallVec::new() };
        Outline::new(site, ops.iter().copied().rev(), &expected)
    }

    /// The interactions that are meant to follow an open draft, in order.
    #[inline]
    pub fn expected(&self, draft: &Draft) -> SmallVec<[InteractionId; 4]> {
        let last = self
            .entries(draft)
            .map_while(|entry| if let Item::Expected(interaction) = entry { Some(*interaction) } else { None });
        let mut expected: SmallVec<[_; 4]> = last.short();
        expected.reverse();
        expected
    }

    /// The operations to carry out now. Beyond a road the actor has only beliefs, and plans anew on arrival.
    pub fn extract(&self, draft: &Draft, plan: &mut Vec<Op>) {
        plan.clear();
        for entry in self.entries(draft) {
            match entry {
                Item::Op(op) => plan.push(op.clone()),
                Item::Pause => plan.clear(),
                Item::Expected(_) => {}
            }
        }
        plan.reverse();
        if let Some(road) = plan.iter().position(Op::leaves_settlement) {
            plan.truncate(road + 1);
        }
    }

    /// The draft with these changes supposed, at its present time.
    pub fn suppose(&mut self, beliefs: Beliefs, mut draft: Draft, changes: &[Change]) -> Draft {
        let (before, atlas) = (draft, &beliefs.view.world.atlas);
        for need in &Need::of(changes) {
            let stock = Hypothesis { beliefs, arena: self, draft: &before }.stock(need.holder, need.good).unwrap_or(0);
            self.write(&mut draft, need.holder, Key::Stock(need.good), (stock + need.given).saturating_sub(need.taken));
        }
        for change in changes {
            let (thing, place) = match *change {
                Change::Set { owner, prop, value } => {
                    let spec = beliefs.rules().kind(beliefs.kind_of(owner)).prop(prop);
                    self.write(
                        &mut draft,
                        owner,
                        Key::Prop(prop),
                        spec.map_or(value, |spec| spec.drift.bound(value)).to_bits(),
                    );
                    continue;
                }
                Change::Move { thing, to } => (thing, atlas.place_in(to, before.here)),
                Change::Remove { thing } => (thing, Place::Gone),
                // No plan aims at this, but none may use the thing again as what it was. Any fact may differ after it.
                Change::Become { thing, kind } => {
                    self.becomings.push((thing, kind, draft.becomings));
                    (draft.becomings, draft.written) = (self.becomings.len() as Link, u64::MAX);
                    continue;
                }
                // Goods have been seen to, and the rest is beyond what a plan foresees.
                Change::Goods { .. }
                | Change::Add { .. }
                | Change::Bequeath { .. }
                | Change::Goal { .. }
                | Change::Talk { .. }
                | Change::Emit(_)
                | Change::Emitted { .. } => continue,
            };
            self.write(&mut draft, thing, Key::Place, place.to_bits());
            if thing == beliefs.view.actor {
                let moved_to = if let Place::In(holder) = place {
                    Hypothesis { beliefs, arena: self, draft: &draft }.location(holder)
                } else {
                    None
                };
                draft.here = if let Place::At(at) = place { at } else { moved_to.unwrap_or(draft.here) };
            }
        }
        draft
    }

    fn write(&mut self, draft: &mut Draft, thing: ThingId, key: Key, bits: u64) {
        let fact = Fact::new(thing, key);
        self.writes.push(Write { fact, bits, time: draft.time, earlier: draft.writes });
        draft.writes = self.writes.len() as Link;
        draft.written |= fact.filter_bit();
    }
}

/// The actor's beliefs, with a draft carried out.
#[derive(Clone, Copy)]
pub struct Hypothesis<'a> {
    pub beliefs: Beliefs<'a>,
    pub arena: &'a Arena,
    pub draft: &'a Draft,
}

impl Hypothesis<'_> {
    /// Whether a thing is where the draft has got to, and not because the actor is supposed to hold it.
    #[inline(never)]
    fn is_here_by_itself(&self, mut thing: ThingId) -> bool {
        for _ in 0..NESTING_MAX {
            match Some(thing).filter(|&thing| thing != self.beliefs.view.actor).map(|thing| self.place(thing)) {
                Some(Place::In(holder)) => thing = holder,
                place => return place == Some(Place::At(self.draft.here)),
            }
        }
        false
    }

    pub(super) fn has_supposed(&self, fact: Fact) -> bool {
        self.supposed(fact.thing(), fact.key()).is_some()
    }

    #[inline(always)]
    fn supposed(&self, thing: ThingId, key: Key) -> Option<&Write> {
        let fact = Fact::new(thing, key);
        if self.draft.written & fact.filter_bit() == 0 {
            return None;
        }
        self.writes().find(|write| write.fact == fact)
    }

    /// Latest first.
    #[inline]
    fn writes(&self) -> impl Iterator<Item = &Write> {
        let at = |link: Link| self.arena.writes.get((link as usize).wrapping_sub(1));
        std::iter::successors(at(self.draft.writes), move |write| at(write.earlier))
    }
}

impl Facts for Hypothesis<'_> {
    #[inline]
    fn rules(&self) -> &Rulebook {
        self.beliefs.rules()
    }

    #[inline]
    fn geography(&self) -> &dyn Geography {
        self.beliefs.geography()
    }

    #[inline]
    fn now(&self) -> Time {
        self.draft.time
    }

    #[inline]
    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        let believed = self.beliefs.prop(thing, prop);
        let supposed = |write: &Write| Reading { value: f64::from_bits(write.bits), since: write.time, ..believed };
        self.supposed(thing, Key::Prop(prop)).map_or(believed, supposed)
    }

    #[inline]
    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        match self.supposed(thing, Key::Stock(good)) {
            Some(write) => Some(write.bits),
            None => self.beliefs.stock(thing, good),
        }
    }

    #[inline(always)]
    fn place(&self, thing: ThingId) -> Place {
        let supposed = self.supposed(thing, Key::Place).map(|write| Place::from_bits(write.bits));
        if thing != self.beliefs.view.actor {
            return match supposed {
                Some(place) => place,
                None => self.beliefs.place(thing),
            };
        }
        // An actor that sits in something gets out by walking away.
        match supposed.unwrap_or(self.beliefs.view.body.place) {
            Place::In(holder) if self.is_here_by_itself(holder) => Place::In(holder),
            Place::Gone => Place::Gone,
            _ => Place::At(self.draft.here),
        }
    }

    #[inline(always)]
    fn kind_of(&self, thing: ThingId) -> KindId {
        if self.draft.becomings == 0 {
            return self.beliefs.kind_of(thing);
        }
        let at = |link: Link| self.arena.becomings.get((link as usize).wrapping_sub(1));
        let mut becomings = std::iter::successors(at(self.draft.becomings), |&&(.., earlier)| at(earlier));
        becomings
            .find(|(changed, ..)| *changed == thing)
            .map_or_else(|| self.beliefs.kind_of(thing), |&(_, kind, _)| kind)
    }

    #[inline]
    fn is_actor(&self, thing: ThingId) -> bool {
        self.beliefs.is_actor(thing)
    }

    fn things_of(&self, kinds: &[KindId]) -> Things {
        let mut known = self.beliefs.known(kinds, Breadth::All);
        known.retain(|&mut thing| self.place(thing) != Place::Gone);
        known
    }

    fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Things> {
        let has_moved_one = self
            .writes()
            .any(|write| write.fact.key() == Key::Place && kinds.contains(&self.kind_of(write.fact.thing())));
        (!has_moved_one).then(|| self.beliefs.fixtures_in(area, kinds))?
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.beliefs.rumours(knower)
    }

    fn sees(&self, actor: ThingId, thing: ThingId) -> bool {
        self.beliefs.sees(actor, thing)
    }

    #[inline]
    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.beliefs.reserved(thing, what)
    }
}
