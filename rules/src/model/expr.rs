//! Compiled expressions. Types were checked at load, so every value is a bare float:
//! a truth is 0 or 1, a text or a thing is its id, and a read through `none` is NaN.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use smallvec::SmallVec;

pub use super::calendar::ClockHand;
pub use super::operators::{Arithmetic, Comparison};
use super::rumours::Question;
pub use super::set::Set;
use super::ties::read_tie;
use crate::native::extension::NativeAmount;
use crate::{Dice, Fact, Facts, GoodId, Key, KindId, NameId, Place, PropId, Rulebook, ThingId};

/// The actor, the target or site, and six more.
pub const PARTICIPANTS_MAX: usize = 8;

/// A participant's position in [`Bindings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(pub u8);

impl Slot {
    pub const ACTOR: Self = Self(0);
    /// `target`, `site` or `self`, whichever the rule has.
    pub const FOCUS: Self = Self(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bindings([ThingId; PARTICIPANTS_MAX]);

/// The participants after the actor, as a running plan keeps them.
pub type Cast = SmallVec<[ThingId; 2]>;

impl Bindings {
    pub const NOBODY: Self = Self([ThingId::NONE; PARTICIPANTS_MAX]);

    #[inline]
    pub fn new(actor: ThingId, focus: ThingId) -> Self {
        let mut things = [ThingId::NONE; PARTICIPANTS_MAX];
        (things[0], things[1]) = (actor, focus);
        Self(things)
    }

    #[inline]
    pub fn with_cast(actor: ThingId, cast: &[ThingId]) -> Self {
        let mut bindings = Self::new(actor, ThingId::NONE);
        for (slot, &thing) in bindings.0[1..].iter_mut().zip(cast) {
            *slot = thing;
        }
        bindings
    }

    #[inline]
    #[must_use]
    pub fn and(mut self, slot: Slot, thing: ThingId) -> Self {
        self[slot] = thing;
        self
    }

    #[must_use]
    pub fn and_number(self, slot: Slot, number: f64) -> Self {
        self.and(slot, ThingId(number.to_bits()))
    }

    /// Dice that differ with any participant.
    pub fn mixed_into(&self, dice: Dice) -> Dice {
        self.0.iter().fold(dice, |dice, thing| dice.with(thing.0))
    }

    /// Puts numbers in the slots after the focus, for a rule that has variables and no further participants.
    pub fn with_numbers(mut self, numbers: [f64; PARTICIPANTS_MAX - 2]) -> Self {
        self.0[2..].copy_from_slice(&numbers.map(|number| ThingId(number.to_bits())));
        self
    }

    #[inline]
    pub fn includes(&self, thing: ThingId) -> bool {
        self.0.contains(&thing)
    }

    /// The focus and the `others` participants that follow it.
    #[inline]
    pub fn cast(&self, others: usize) -> &[ThingId] {
        &self.0[1..2 + others]
    }
}

impl Index<Slot> for Bindings {
    type Output = ThingId;

    #[inline]
    fn index(&self, slot: Slot) -> &ThingId {
        &self.0[usize::from(slot.0) % PARTICIPANTS_MAX]
    }
}

impl IndexMut<Slot> for Bindings {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut ThingId {
        &mut self.0[usize::from(slot.0) % PARTICIPANTS_MAX]
    }
}

// A tag of its own is quicker to test than one folded into a vector's.
#[derive(Clone, Debug, PartialEq)]
#[repr(u8)]
pub enum Expr {
    Constant(f64),
    Participant(Slot),
    /// A number that the caller has put in a slot.
    Variable(Slot),
    Native(NativeAmount, Vec<Expr>),
    Named {
        name: NameId,
        seen_from: Slot,
    },
    Prop(Box<Expr>, PropId),
    Stock(Box<Expr>, GoodId),
    Has(Box<[Expr; 2]>),
    Distance(Box<[Expr; 2]>),
    /// The kinds are sorted.
    Is(Box<Expr>, Box<[KindId]>),
    Sees(Box<Expr>),
    Memory(Box<Question>),
    Count(Box<Set>),
    Nearest(Box<Set>),
    Clock(ClockHand),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    /// The number that the first has toward the second.
    Tie(Box<[Expr; 2]>, PropId),
    /// A condition, the value if it holds, and the value if not.
    If(Box<[Expr; 3]>),
    Sum(Box<Set>),
    Best(Box<Set>),
    /// What an earlier effect of the same list spawns under this tag.
    Newborn(u32),
}

impl Expr {
    pub fn value(&self, facts: &impl Facts, with: &Bindings) -> f64 {
        match self {
            Self::Constant(value) => *value,
            Self::Prop(owner, prop) => match owner.thing(facts, with).some() {
                Some(owner) => facts.prop(owner, *prop).at(facts.now()),
                None => f64::NAN,
            },
            Self::Stock(holder, good) => {
                let stock = holder.thing(facts, with).some().and_then(|holder| facts.stock(holder, *good));
                stock.map_or(f64::NAN, |amount| amount as i64 as f64)
            }
            Self::Participant(slot) => with[*slot].to_value(),
            Self::Arithmetic(operator, pair) => {
                operator.apply(pair[0].operand(facts, with), pair[1].operand(facts, with))
            }
            _ => self.rarer_value(facts, with),
        }
    }

    /// Kept apart, so that the usual ones need not make room for these.
    #[inline(never)]
    fn rarer_value(&self, facts: &impl Facts, with: &Bindings) -> f64 {
        match self {
            Self::Named { .. } => self.thing(facts, with).to_value(),
            Self::Distance(pair) => both(pair, facts, with).map_or(f64::NAN, |(from, to)| facts.distance(from, to)),
            Self::Clock(hand) => hand.read(facts.clock(), &facts.rules().calendar),
            Self::Tie(pair, prop) => read_tie(pair, *prop, facts, with).at(facts.now()),
            Self::If(parts) => Self::branch(parts, facts, with).value(facts, with),
            Self::Sum(set) => set.sum(facts, with),
            Self::Best(set) => set.best(facts, with).to_value(),
            Self::Newborn(tag) => facts.newborn(*tag).to_value(),
            Self::Memory(question) => question.answer(facts, with).value,
            Self::Count(set) => set.members(facts, with).len() as f64,
            Self::Nearest(set) => set.nearest(facts, with).to_value(),
            Self::Variable(slot) => f64::from_bits(with[*slot].0),
            Self::Native(amount, inputs) => amount.code.amount(amount.effect, &Self::values(inputs, facts, with)),
            Self::Is(..)
            | Self::Sees(_)
            | Self::Has(_)
            | Self::Compare(..)
            | Self::Not(_)
            | Self::All(_)
            | Self::Any(_) => f64::from(self.holds(facts, with)),
            Self::Constant(_) | Self::Participant(_) | Self::Prop(..) | Self::Stock(..) | Self::Arithmetic(..) => {
                self.value(facts, with)
            }
        }
    }

    /// The side of an `if` that counts.
    pub fn branch<'a>([condition, then, otherwise]: &'a [Self; 3], facts: &impl Facts, with: &Bindings) -> &'a Self {
        if condition.holds(facts, with) { then } else { otherwise }
    }

    /// The set that this node itself ranges over.
    pub fn set(&self) -> Option<&Set> {
        match self {
            Self::Count(set) | Self::Nearest(set) | Self::Sum(set) | Self::Best(set) => Some(set),
            _ => None,
        }
    }

    /// The value, with no call for a constant.
    #[inline(always)]
    pub fn operand(&self, facts: &impl Facts, with: &Bindings) -> f64 {
        if let Self::Constant(value) = *self { value } else { self.value(facts, with) }
    }

    pub fn values(exprs: &[Self], facts: &impl Facts, with: &Bindings) -> SmallVec<[f64; 8]> {
        exprs.iter().map(|expr| expr.value(facts, with)).collect()
    }

    pub fn holds(&self, facts: &impl Facts, with: &Bindings) -> bool {
        match self {
            Self::Has(pair) => both(pair, facts, with).is_some_and(|(holder, thing)| facts.has(holder, thing)),
            Self::Compare(operator, pair) => {
                operator.holds(pair, [pair[0].operand(facts, with), pair[1].operand(facts, with)], facts, with)
            }
            Self::Not(inner) => !inner.holds(facts, with),
            // Becoming is announced as a change of place, which is why that is read too.
            Self::Is(thing, kinds) => thing.thing(facts, with).some().is_some_and(|thing| {
                facts.place(thing) != Place::Gone && kinds.binary_search(&facts.kind_of(thing)).is_ok()
            }),
            Self::Sees(thing) => {
                let both = with[Slot::ACTOR].some().zip(thing.thing(facts, with).some());
                both.is_some_and(|(actor, thing)| facts.sees(actor, thing))
            }
            Self::All(parts) => parts.iter().all(|part| part.holds(facts, with)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(facts, with)),
            _ => self.value(facts, with) > 0.0,
        }
    }

    #[inline(always)]
    pub fn thing(&self, facts: &impl Facts, with: &Bindings) -> ThingId {
        if let Self::Participant(slot) = self { with[*slot] } else { self.referent(facts, with) }
    }

    fn referent(&self, facts: &impl Facts, with: &Bindings) -> ThingId {
        match self {
            Self::Prop(owner, prop) => match owner.thing(facts, with).some() {
                Some(owner) => ThingId::from_value(facts.prop(owner, *prop).value),
                None => ThingId::NONE,
            },
            Self::Named { name, seen_from } => facts.geography().named(*name, with[*seen_from]),
            _ => ThingId::from_value(self.value(facts, with)),
        }
    }

    /// Calls `visit` on this expression and on every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        let inside: &[Self] = match self {
            Self::Constant(_)
            | Self::Participant(_)
            | Self::Variable(_)
            | Self::Named { .. }
            | Self::Clock(_)
            | Self::Newborn(_) => &[],
            Self::Prop(inner, _)
            | Self::Stock(inner, _)
            | Self::Not(inner)
            | Self::Is(inner, _)
            | Self::Sees(inner) => std::slice::from_ref(inner),
            Self::Count(set) | Self::Nearest(set) | Self::Sum(set) | Self::Best(set) => {
                set.measure.iter().for_each(|measure| measure.walk(visit));
                std::slice::from_ref(&set.filter)
            }
            Self::If(parts) => &parts[..],
            Self::Tie(pair, _) => &pair[..],
            Self::Memory(question) => &question.things,
            Self::Has(pair) | Self::Distance(pair) | Self::Arithmetic(_, pair) | Self::Compare(_, pair) => &pair[..],
            Self::All(parts) | Self::Any(parts) | Self::Native(_, parts) => parts,
        };
        for inner in inside {
            match inner {
                Self::Constant(_) | Self::Participant(_) | Self::Named { .. } => visit(inner),
                _ => inner.walk(visit),
            }
        }
    }

    pub fn contains(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |node| found |= test(node));
        found
    }

    /// Whether it reads the clock or something that drifts, and so can change with no event.
    pub fn is_timed(&self, rules: &Rulebook) -> bool {
        self.contains(|node| match node {
            Self::Prop(_, prop) | Self::Tie(_, prop) => rules.may_drift(*prop),
            _ => matches!(node, Self::Clock(_) | Self::Memory(_)),
        })
    }

    /// Whether it is the actor, or a chain of refs from there.
    pub fn is_of_actor_alone(&self) -> bool {
        match self {
            Self::Prop(owner, _) => owner.is_of_actor_alone(),
            Self::Participant(slot) | Self::Named { seen_from: slot, .. } => *slot == Slot::ACTOR,
            _ => false,
        }
    }

    /// How many nodes it has.
    pub(crate) fn size(&self) -> usize {
        let mut nodes = 0;
        self.walk(&mut |_| nodes += 1);
        nodes
    }

    /// The key that this node itself reads, and of whom.
    pub fn reads(&self) -> Option<(&Self, Key)> {
        match self {
            Self::Prop(owner, prop) => Some((owner, Key::Prop(*prop))),
            Self::Tie(pair, prop) => Some((&pair[0], Key::Prop(*prop))),
            Self::Stock(holder, good) => Some((holder, Key::Stock(*good))),
            Self::Has(pair) | Self::Distance(pair) => Some((&pair[1], Key::Place)),
            Self::Memory(question) => Some((&question.things[0], Key::Place)),
            _ => None,
        }
    }

    /// The facts whose change could change the value.
    pub fn levers(&self, facts: &impl Facts, with: &Bindings) -> SmallVec<[Fact; 4]> {
        let mut levers = SmallVec::new();
        self.walk(&mut |node| {
            if let Self::Count(set) | Self::Sum(set) | Self::Best(set) = node {
                for thing in set.candidates(facts, with) {
                    for part in [&set.filter].into_iter().chain(&set.measure) {
                        levers.extend(part.levers(facts, &with.and(set.slot, thing)));
                    }
                }
            }
            if let Some((owner, key)) = node.reads()
                && let Some(owner) = owner.thing(facts, with).some()
                && !levers.contains(&Fact::new(owner, key))
            {
                levers.push(Fact::new(owner, key));
            }
        });
        levers
    }
}

pub(super) fn both(pair: &[Expr; 2], facts: &impl Facts, with: &Bindings) -> Option<(ThingId, ThingId)> {
    pair[0].thing(facts, with).some().zip(pair[1].thing(facts, with).some())
}

/// A true-or-false expression, with its source text for explanations.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub expr: Arc<Expr>,
    pub text: Box<str>,
    /// It reads the clock or something that drifts, so it can change with no event.
    pub timed: bool,
}

impl Condition {
    pub fn constant(truth: bool) -> Self {
        Self { expr: Arc::new(Expr::Constant(truth.into())), text: truth.to_string().into(), timed: false }
    }

    #[inline]
    pub fn holds(&self, facts: &impl Facts, with: &Bindings) -> bool {
        self.expr.holds(facts, with)
    }

    pub fn may_be_momentary(&self) -> bool {
        self.expr.contains(|node| matches!(node, Expr::Compare(Comparison::Meets | Comparison::Misses, _)))
    }
}
