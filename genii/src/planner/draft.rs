//! A plan in the making, and what it supposes.
//!
//! Drafts share their beginnings through an arena. One is a single word, since a search does little but pass them on.

use std::ops::{Index, IndexMut, Range};

use loci_rules::{
    Birth, Change, Duration, Fact, Facts, GoalId, InteractionId, Key, KindId, Location, Need, Place, PropId,
    SettlementId, Short, ThingId, Tie, Time,
};
use smallvec::SmallVec;

use super::aim::Aim;
use super::hypothesis::Hypothesis;
use super::itineraries::Itineraries;
use super::motivation::Outline;
use super::plan::{Act, Op, Piece};
use crate::beliefs::Beliefs;

/// A position in one of the arena's lists, counted from 1. 0 ends a chain.
pub(super) type Link = u32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Write {
    pub fact: Fact,
    pub bits: u64,
    pub time: Time,
    pub earlier: Link,
}

/// What few plans suppose.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rarity {
    /// A thing, old or new, is of this kind.
    Kind(ThingId, KindId),
    Tie((ThingId, PropId, ThingId), Tie),
}

#[derive(Clone, Debug)]
pub enum Item {
    Op(Op),
    /// A run of an itinerary's moves. They are written out only if the plan is adopted.
    Moves {
        stages: Range<u32>,
        settlement: SettlementId,
        takes: Duration,
        step: u16,
        completes: bool,
    },
    /// An interaction that is meant to follow, beyond the point up to which the plan can be worked out.
    Expected(InteractionId),
    /// What follows shows that the plan can work, and is planned again when it is due.
    Pause,
}

#[derive(Clone, Debug, Default)]
pub struct Arena {
    /// The first is the present.
    prospects: Vec<Prospect>,
    pub(super) writes: Vec<Write>,
    entries: Vec<(Item, Link)>,
    pub(super) rarities: Vec<(Rarity, Link)>,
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
pub type Alternatives = SmallVec<[Draft; 2]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draft {
    /// Its position in the arena.
    prospect: u32,
    /// The step that new operations are for.
    pub step: u16,
    /// It stops short of its aim, to be planned on from there: it ends in exploring, or is very long.
    pub open: bool,
    has_entries: bool,
}

/// How things would stand after a draft.
#[derive(Clone, Copy, Debug)]
pub struct Prospect {
    pub here: Location,
    pub time: Time,
    /// It has an interaction, so the action that it starts with is settled.
    pub acted: bool,
    /// It has an [`Item::Pause`].
    pub(super) pauses: bool,
    /// It has spawned something. That has no real id yet, so no further step is planned before it has.
    pub(super) spawns: bool,
    pub(super) writes: Link,
    pub(super) entries: Link,
    pub(super) rarities: Link,
    pub(super) written: u64,
}

impl Draft {
    /// Nothing has been done or supposed yet.
    pub const START: Self = Self { prospect: 0, step: 0, open: false, has_entries: false };

    pub fn for_step(self, step: u16) -> Self {
        Self { step, ..self }
    }

    pub fn opened(self) -> Self {
        Self { open: true, ..self }
    }

    pub fn closed(self) -> Self {
        Self { open: false, ..self }
    }

    pub fn is_empty(&self) -> bool {
        !self.has_entries
    }
}

impl Index<Draft> for Arena {
    type Output = Prospect;

    #[inline]
    fn index(&self, draft: Draft) -> &Prospect {
        &self.prospects[draft.prospect as usize]
    }
}

/// Only for a draft that has just been forked, since others may share it.
impl IndexMut<Draft> for Arena {
    #[inline]
    fn index_mut(&mut self, draft: Draft) -> &mut Prospect {
        &mut self.prospects[draft.prospect as usize]
    }
}

impl Arena {
    pub fn clear(&mut self) {
        self.prospects.clear();
        self.writes.clear();
        self.entries.clear();
        self.rarities.clear();
        self.stocking.clear();
        self.shunned.clear();
        self.replanned = None;
        self.itineraries.make_room();
    }

    /// Says where and when [`Draft::START`] is, until the arena is next cleared.
    #[inline]
    pub(super) fn start_from(&mut self, here: Location, time: Time) {
        if self.prospects.is_empty() {
            let [acted, pauses, spawns] = [false; 3];
            let [writes, entries, rarities] = [0; 3];
            self.prospects.push(Prospect { here, time, acted, pauses, spawns, writes, entries, rarities, written: 0 });
        }
    }

    /// The same draft, with a prospect of its own to change.
    #[inline(never)]
    pub(super) fn fork(&mut self, draft: Draft) -> Draft {
        self.prospects.push(self[draft]);
        Draft { prospect: self.prospects.len() as u32 - 1, ..draft }
    }

    pub(super) fn has_only_walked(&self, earlier: Draft, draft: Draft) -> bool {
        (self[draft].writes, self[draft].rarities) == (self[earlier].writes, self[earlier].rarities)
    }

    pub(super) fn goes_beyond(&self, earlier: Draft, draft: Draft) -> bool {
        self[draft].entries != self[earlier].entries
    }

    /// How much longer one draft takes than an `earlier` one.
    pub(super) fn time_since(&self, earlier: Draft, draft: Draft) -> Duration {
        self[draft].time - self[earlier].time
    }

    #[cold]
    pub fn shrink_to(&mut self, room: usize) {
        self.prospects.shrink_to(room);
        self.writes.shrink_to(room);
        self.entries.shrink_to(room);
    }

    #[inline]
    pub fn add(&mut self, draft: Draft, entry: Item) -> Draft {
        let draft = self.fork(draft);
        let prospect = &mut self[draft];
        match &entry {
            Item::Op(op) => {
                prospect.time = prospect.time + op.takes;
                prospect.acted |= matches!(op.act, Act::Do { .. });
            }
            Item::Moves { takes, .. } => prospect.time = prospect.time + *takes,
            Item::Pause => prospect.pauses = true,
            Item::Expected(_) => {}
        }
        self.enter(draft, entry)
    }

    /// For a draft that has been forked, and whose prospect has the entry's effect already.
    #[inline]
    pub(super) fn enter(&mut self, draft: Draft, entry: Item) -> Draft {
        let link = self.entries.len() as Link + 1;
        let earlier = std::mem::replace(&mut self[draft].entries, link);
        self.entries.push((entry, earlier));
        Draft { has_entries: true, ..draft }
    }

    /// Marks the draft's last operation as the end of its step.
    #[inline]
    pub fn complete_step(&mut self, draft: Draft) {
        let last = (self[draft].entries as usize).wrapping_sub(1);
        if let Some((Item::Op(Op { step, completes, .. }) | Item::Moves { step, completes, .. }, _)) =
            self.entries.get_mut(last)
        {
            *completes |= *step == draft.step;
        }
    }

    /// Latest first.
    #[inline]
    pub fn entries(&self, draft: &Draft) -> impl Iterator<Item = &Item> + use<'_> {
        self.entries_between(0, self[*draft].entries)
    }

    #[inline]
    fn entries_between(&self, first: Link, mut link: Link) -> impl Iterator<Item = &Item> {
        std::iter::from_fn(move || {
            let (entry, earlier) = (link > first).then(|| &self.entries[link as usize - 1])?;
            link = *earlier;
            Some(entry)
        })
    }

    /// How long a draft travels before its first interaction, if that takes a road.
    pub fn journey(&self, draft: &Draft) -> Option<Duration> {
        let (takes, has_road) =
            self.entries(draft).fold((Duration::ZERO, false), |(sum, has_road), entry| match entry {
                Item::Op(op) if op.is_move() => (sum + op.takes, has_road || op.leaves_settlement()),
                Item::Moves { takes, .. } => (sum + *takes, has_road),
                Item::Op(_) => (Duration::ZERO, false),
                Item::Expected(_) | Item::Pause => (sum, has_road),
            });
        has_road.then_some(takes)
    }

    /// What a draft does beyond an `earlier` one that it continues, latest first.
    #[inline]
    pub(super) fn pieces_since(&self, earlier: Draft, draft: Draft) -> impl Iterator<Item = Piece<'_>> {
        self.entries_between(self[earlier].entries, self[draft].entries).filter_map(|entry| match entry {
            Item::Op(op) => Some(op.piece()),
            Item::Moves { takes, .. } => Some(Piece { act: None, takes: *takes }),
            Item::Expected(_) | Item::Pause => None,
        })
    }

    #[inline]
    pub fn outline(&self, site: ThingId, draft: &Draft) -> Outline {
        let mut outline = Outline::new(site, self.pieces_since(Draft::START, *draft));
        if draft.open {
            outline.expect(&self.expected(draft));
        }
        outline
    }

    /// The interactions that are meant to follow an open draft, in order.
    #[cold]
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
            match *entry {
                Item::Op(ref op) => plan.push(op.clone()),
                Item::Moves { ref stages, settlement, step, mut completes, .. } => {
                    let stages = self.itineraries.stages(stages.clone()).iter().rev();
                    plan.extend(stages.map(|stage| stage.op(settlement, step, std::mem::take(&mut completes))));
                }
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
    pub fn suppose(&mut self, beliefs: Beliefs, before: Draft, changes: &[Change]) -> Draft {
        let (draft, atlas) = (self.fork(before), &beliefs.view.world.atlas);
        for need in &Need::of(changes) {
            let stock = Hypothesis::of(beliefs, self, before).stock(need.holder, need.good).unwrap_or(0);
            self.write(draft, need.holder, Key::Stock(need.good), (stock + need.given).saturating_sub(need.taken));
        }
        for change in changes {
            let (thing, place) = match *change {
                Change::Set { owner, prop, value } => {
                    let spec = beliefs.rules().kind(beliefs.kind_of(owner)).prop(prop);
                    self.write(
                        draft,
                        owner,
                        Key::Prop(prop),
                        spec.map_or(value, |spec| spec.drift.bound(value)).to_bits(),
                    );
                    continue;
                }
                Change::Move { thing, to } => (thing, atlas.place_in(to, self[before].here)),
                Change::Remove { thing } => (thing, Place::Gone),
                Change::Become { .. } | Change::Spawn(_) | Change::Tie { .. } => {
                    self.suppose_a_rarity(beliefs, draft, change);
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
            self.write(draft, thing, Key::Place, place.to_bits());
            if thing == beliefs.view.actor {
                let moved_to = if let Place::In(holder) = place {
                    Hypothesis::of(beliefs, self, draft).location(holder)
                } else {
                    None
                };
                self[draft].here = if let Place::At(at) = place { at } else { moved_to.unwrap_or(self[draft].here) };
            }
        }
        draft
    }

    #[inline(never)]
    fn suppose_a_rarity(&mut self, beliefs: Beliefs, draft: Draft, change: &Change) {
        let (rules, before) = (&beliefs.view.world.rules, self[draft]);
        let facts = Hypothesis::of(beliefs, self, draft);
        let (rarity, was) = match *change {
            Change::Become { thing, kind } => (Rarity::Kind(thing, kind), Some(rules.kind(facts.kind_of(thing)))),
            Change::Spawn(Birth { thing, kind, holder, beside, .. }) => {
                let place = match facts.location(holder).filter(|_| beside) {
                    Some(at) => Place::At(at),
                    None => beliefs.view.world.atlas.place_in(holder, before.here),
                };
                self.write(draft, thing, Key::Place, place.to_bits());
                self[draft].spawns = true;
                (Rarity::Kind(thing, kind), None)
            }
            Change::Tie { owner, prop, other, value, .. } => {
                (Rarity::Tie((owner, prop, other), (facts.prop(owner, prop).drift.bound(value), before.time)), None)
            }
            _ => return,
        };
        if let Rarity::Kind(thing, kind) = rarity {
            for spec in rules.kind(kind).props.iter().filter(|spec| was.is_none_or(|was| was.prop(spec.id).is_none())) {
                self.write(draft, thing, Key::Prop(spec.id), spec.typical_first_value().to_bits());
            }
        }
        self.rarities.push((rarity, before.rarities));
        // Any fact may differ after it.
        (self[draft].rarities, self[draft].written) = (self.rarities.len() as Link, u64::MAX);
    }

    fn write(&mut self, draft: Draft, thing: ThingId, key: Key, bits: u64) {
        let (fact, prospect) = (Fact::new(thing, key), &mut self.prospects[draft.prospect as usize]);
        self.writes.push(Write { fact, bits, time: prospect.time, earlier: prospect.writes });
        prospect.writes = self.writes.len() as Link;
        prospect.written |= fact.filter_bit();
    }
}
