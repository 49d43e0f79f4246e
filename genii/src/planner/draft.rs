//! A plan in the making, and what it supposes.
//!
//! Drafts share their beginnings through an arena, so that branching is a copy of a few words.

use loci_rules::{
    Birth, Change, Fact, Facts, GoalId, InteractionId, Key, KindId, Location, Need, Place, PropId, Short, ThingId, Tie,
    Time,
};
use smallvec::SmallVec;

use super::aim::Aim;
use super::hypothesis::Hypothesis;
use super::itineraries::Itineraries;
use super::motivation::Outline;
use super::plan::{Act, Op};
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
    /// An interaction that is meant to follow, beyond the point up to which the plan can be worked out.
    Expected(InteractionId),
    /// What follows shows that the plan can work, and is planned again when it is due.
    Pause,
}

#[derive(Clone, Debug, Default)]
pub struct Arena {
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
    /// It has spawned something. That has no real id yet, so no further step is planned before it has.
    pub(super) spawns: bool,
    pub(super) writes: Link,
    pub(super) entries: Link,
    pub(super) rarities: Link,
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
            spawns: false,
            writes: 0,
            entries: 0,
            rarities: 0,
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
        (self.writes, self.rarities) == (earlier.writes, earlier.rarities)
    }

    pub fn goes_beyond(&self, earlier: &Self) -> bool {
        self.entries != earlier.entries
    }
}

impl Arena {
    pub fn clear(&mut self) {
        self.writes.clear();
        self.entries.clear();
        self.rarities.clear();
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
                Change::Become { .. } | Change::Spawn(_) | Change::Tie { .. } => {
                    self.suppose_a_rarity(beliefs, &mut draft, change);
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

    #[inline(never)]
    fn suppose_a_rarity(&mut self, beliefs: Beliefs, draft: &mut Draft, change: &Change) {
        let (rules, before) = (&beliefs.view.world.rules, *draft);
        let facts = Hypothesis { beliefs, arena: self, draft: &before };
        let (rarity, was) = match *change {
            Change::Become { thing, kind } => (Rarity::Kind(thing, kind), Some(rules.kind(facts.kind_of(thing)))),
            Change::Spawn(Birth { thing, kind, holder, beside, .. }) => {
                let place = match facts.location(holder).filter(|_| beside) {
                    Some(at) => Place::At(at),
                    None => beliefs.view.world.atlas.place_in(holder, before.here),
                };
                self.write(draft, thing, Key::Place, place.to_bits());
                draft.spawns = true;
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
        self.rarities.push((rarity, draft.rarities));
        // Any fact may differ after it.
        (draft.rarities, draft.written) = (self.rarities.len() as Link, u64::MAX);
    }

    fn write(&mut self, draft: &mut Draft, thing: ThingId, key: Key, bits: u64) {
        let fact = Fact::new(thing, key);
        self.writes.push(Write { fact, bits, time: draft.time, earlier: draft.writes });
        draft.writes = self.writes.len() as Link;
        draft.written |= fact.filter_bit();
    }
}
