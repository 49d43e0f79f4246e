//! Compiled expressions. Types were checked at load, so every value is a bare float:
//! a truth is 0 or 1, a text or a thing is its id, and a read through `none` is NaN.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use smallvec::SmallVec;

use super::facts::Things;
use super::rumours::Question;
use crate::base::number;
use crate::native::extension::NativeAmount;
use crate::{Duration, Fact, Facts, GoodId, Key, KindId, NameId, Place, PropId, Rulebook, ThingId, Time};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "min", "max"][self as usize]
    }

    #[inline]
    pub fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => number::sum(left, right),
            Self::Subtract => number::sum(left, -right),
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Min | Self::Max if left.is_nan() || right.is_nan() => f64::NAN,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    /// `==` and `!=` on what is not a number, and so cannot be approached.
    Same,
    Different,
    /// `==` and `!=` on what may drift, and so may pass a value between two instants.
    Meets,
    Misses,
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        ["<", "<=", ">", ">=", "==", "!=", "==", "!=", "==", "!="][self as usize]
    }

    #[inline]
    pub fn apply(self, left: f64, right: f64) -> bool {
        match self {
            Self::Less => left < right && !number::same(left, right),
            Self::AtMost => left <= right || number::same(left, right),
            Self::Greater => left > right && !number::same(left, right),
            Self::AtLeast => left >= right || number::same(left, right),
            Self::Equal | Self::Meets => number::same(left, right),
            Self::Same => left == right,
            _ if left.is_nan() || right.is_nan() => false,
            Self::Unequal | Self::Misses => !number::same(left, right),
            Self::Different => left != right,
        }
    }

    /// Whether it holds of a pair of expressions that have come to these values.
    #[inline]
    pub fn holds(self, pair: &[Expr; 2], [left, right]: [f64; 2], facts: &impl Facts, with: &Bindings) -> bool {
        match self {
            Self::Meets | Self::Misses if have_just_met(pair, facts, with) => self == Self::Meets,
            _ => self.apply(left, right),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockHand {
    Hour,
    Day,
    Weekday,
}

impl ClockHand {
    /// `clock` counts from the midnight before the world's start. The weekdays are the first seven texts.
    #[inline]
    pub fn read(self, clock: Duration) -> f64 {
        match self {
            Self::Hour => (clock.0 % Duration::DAY.0) as f64 / Duration::HOUR.0 as f64,
            Self::Day => (clock.0 / Duration::DAY.0 + 1) as f64,
            Self::Weekday => (clock.0 / Duration::DAY.0 % 7) as f64,
        }
    }
}

/// The things of a kind for which a condition holds, each of them bound to `slot` in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Set {
    pub kind: KindId,
    pub slot: Slot,
    pub filter: Expr,
}

impl Set {
    /// The things that the filter is tried on. If it asks for those in some place, the rest need not be thought of.
    pub fn candidates(&self, facts: &impl Facts, with: &Bindings) -> Things {
        let kinds = &facts.rules().kind(self.kind).family;
        let holder = self.holder_in(&self.filter).and_then(|holder| holder.thing(facts, with).some());
        holder.and_then(|holder| facts.fixtures_in(holder, kinds)).unwrap_or_else(|| facts.things_of(kinds))
    }

    /// Whether its filter asks only for things that are in something.
    pub fn is_confined(&self) -> bool {
        self.holder_in(&self.filter).is_some()
    }

    /// Whether its filter asks only for things that the actor has.
    pub fn is_in_actor(&self) -> bool {
        self.holder_in(&self.filter) == Some(&Expr::Participant(Slot::ACTOR))
    }

    /// What must have a thing for it to pass.
    fn holder_in<'a>(&self, filter: &'a Expr) -> Option<&'a Expr> {
        let is_member = |node: &Expr| matches!(*node, Expr::Participant(slot) | Expr::Named { seen_from: slot, .. } if slot == self.slot);
        match filter {
            Expr::All(parts) => parts.iter().find_map(|part| self.holder_in(part)),
            Expr::Has(pair) if pair[1] == Expr::Participant(self.slot) && !pair[0].contains(is_member) => {
                Some(&pair[0])
            }
            _ => None,
        }
    }

    fn members(&self, facts: &impl Facts, with: &Bindings) -> Things {
        let mut things = self.candidates(facts, with);
        things.retain(|&mut thing| self.filter.holds(facts, &with.and(self.slot, thing)));
        things
    }

    /// Nearest to the actor, and never the actor itself.
    fn nearest(&self, facts: &impl Facts, with: &Bindings) -> ThingId {
        let Some(actor) = with[Slot::ACTOR].some() else { return ThingId::NONE };
        let others = self.members(facts, with).into_iter().filter(|&thing| thing != actor);
        let measured = others.map(|thing| (facts.distance(actor, thing), thing)).filter(|(tiles, _)| !tiles.is_nan());
        measured.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(ThingId::NONE, |(_, thing)| thing)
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
            Self::Clock(hand) => hand.read(facts.clock()),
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
            Self::Constant(_) | Self::Participant(_) | Self::Variable(_) | Self::Named { .. } | Self::Clock(_) => &[],
            Self::Prop(inner, _)
            | Self::Stock(inner, _)
            | Self::Not(inner)
            | Self::Is(inner, _)
            | Self::Sees(inner) => std::slice::from_ref(inner),
            Self::Count(set) | Self::Nearest(set) => std::slice::from_ref(&set.filter),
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
            Self::Prop(_, prop) => rules.may_drift(*prop),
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
            if let Self::Count(set) = node {
                for thing in set.candidates(facts, with) {
                    levers.extend(set.filter.levers(facts, &with.and(set.slot, thing)));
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

fn both(pair: &[Expr; 2], facts: &impl Facts, with: &Bindings) -> Option<(ThingId, ThingId)> {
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

/// Whether drift has carried two numbers past each other in the last millisecond. They count as equal then, since they
/// were so in between, and no instant of the world's would show it.
#[inline(never)]
fn have_just_met(pair: &[Expr; 2], facts: &impl Facts, with: &Bindings) -> bool {
    let [[left_was, left], [right_was, right]] = pair.each_ref().map(|side| last_step(side, facts, with));
    (left_was - right_was) * (left - right) < 0.0 && !number::same(left_was, right_was)
}

/// A value a millisecond ago, and now. Only what moves smoothly counts as having moved.
fn last_step(expr: &Expr, facts: &impl Facts, with: &Bindings) -> [f64; 2] {
    if let Expr::Arithmetic(operator, pair) = expr {
        let [left, right] = pair.each_ref().map(|side| last_step(side, facts, with));
        let leaps = *operator == Arithmetic::Divide && right[0] * right[1] <= 0.0;
        return [if leaps { f64::NAN } else { operator.apply(left[0], right[0]) }, operator.apply(left[1], right[1])];
    }
    let value = expr.value(facts, with);
    let was = match expr {
        Expr::Prop(owner, prop) => {
            owner.thing(facts, with).some().map_or(value, |owner| facts.prop(owner, *prop).at(Time(facts.now().0 - 1)))
        }
        Expr::Clock(ClockHand::Hour) => value - 1.0 / Duration::HOUR.0 as f64,
        Expr::Memory(question) => value - question.answer(facts, with).slope,
        _ => value,
    };
    [was, value]
}
