//! An expression that reads nothing but its own actor and the clock, specialised at load.
//!
//! It is a chain of operations on one running value. That needs no bindings, no beliefs and no record of what was read.

use crate::expr::{Arithmetic, ClockHand, Comparison, Slot};
use crate::{Expr, GoodId, Kind, PropId, Rulebook, State, Time};

/// All that a reckoning can read.
#[derive(Clone, Copy)]
pub struct Oneself<'a> {
    pub rules: &'a Rulebook,
    pub kind: &'a Kind,
    pub body: &'a State,
    pub now: Time,
}

impl Oneself<'_> {
    #[inline]
    pub fn prop(&self, prop: PropId) -> f64 {
        self.kind.prop(prop).map_or(f64::NAN, |spec| self.body.read(spec).at(self.now))
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Operand {
    Constant(f64),
    Prop(PropId),
    /// The chain's first operand again, as in a square.
    First,
    Stock(GoodId),
    Clock(ClockHand),
    Nested(Box<Reckoning>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Arithmetic(Arithmetic),
    Compare(Comparison),
    And,
    Or,
    Nor,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reckoning {
    first: Operand,
    rest: Vec<(Operator, Operand)>,
}

impl Reckoning {
    /// `None` if the expression reads anything else. The actor is in each of the `own` slots.
    pub fn of(expr: &Expr, own: &[Slot]) -> Option<Self> {
        let is_own = |owner: &Expr| matches!(owner, Expr::Participant(slot) if own.contains(slot));
        let single = |first| Self { first, rest: Vec::new() };
        let chain = |start: f64, operator, parts: &[Expr]| {
            parts.iter().try_fold(single(Operand::Constant(start)), |chain, part| chain.then(operator, part, own))
        };
        match expr {
            Expr::Constant(value) => Some(single(Operand::Constant(*value))),
            Expr::Prop(owner, prop) if is_own(owner) => Some(single(Operand::Prop(*prop))),
            Expr::Stock(holder, good) if is_own(holder) => Some(single(Operand::Stock(*good))),
            Expr::Clock(hand) => Some(single(Operand::Clock(*hand))),
            Expr::Arithmetic(how, pair) => Self::of(&pair[0], own)?.then(Operator::Arithmetic(*how), &pair[1], own),
            Expr::Compare(how, pair) => Self::of(&pair[0], own)?.then(Operator::Compare(*how), &pair[1], own),
            Expr::Not(inner) => chain(0.0, Operator::Nor, std::slice::from_ref(inner)),
            Expr::All(parts) => chain(1.0, Operator::And, parts),
            Expr::Any(parts) => chain(0.0, Operator::Or, parts),
            _ => None,
        }
    }

    fn then(mut self, operator: Operator, expr: &Expr, own: &[Slot]) -> Option<Self> {
        let operand = match Self::of(expr, own)? {
            next if !next.rest.is_empty() => Operand::Nested(Box::new(next)),
            Self { first: prop @ Operand::Prop(_), .. } if prop == self.first => Operand::First,
            next => next.first,
        };
        self.rest.push((operator, operand));
        Some(self)
    }

    /// The same, to the last bit, as the expression's.
    #[inline]
    pub fn value(&self, oneself: &Oneself) -> f64 {
        let first = self.first.value(oneself, f64::NAN);
        self.rest.iter().fold(first, |left, (operator, operand)| {
            let right = operand.value(oneself, first);
            match *operator {
                Operator::Arithmetic(Arithmetic::Multiply) => left * right,
                other => other.apply(left, right),
            }
        })
    }

    #[inline]
    pub fn holds(&self, oneself: &Oneself) -> bool {
        self.value(oneself) > 0.0
    }
}

impl Operand {
    #[inline(always)]
    fn value(&self, oneself: &Oneself, first: f64) -> f64 {
        match *self {
            Self::Constant(value) => value,
            Self::Prop(prop) => oneself.prop(prop),
            Self::First => first,
            _ => self.rarer_value(oneself),
        }
    }

    #[inline(never)]
    fn rarer_value(&self, oneself: &Oneself) -> f64 {
        match self {
            Self::Stock(good) => oneself.body.stock(*good) as f64,
            Self::Clock(hand) => hand.read(oneself.rules.clock(oneself.now)),
            Self::Nested(inner) => inner.value(oneself),
            Self::Constant(_) | Self::Prop(_) | Self::First => self.value(oneself, f64::NAN),
        }
    }
}

impl Operator {
    #[inline]
    fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Arithmetic(how) => how.apply(left, right),
            Self::Compare(how) => how.apply(left, right).into(),
            Self::And => (left > 0.0 && right > 0.0).into(),
            Self::Or => (left > 0.0 || right > 0.0).into(),
            Self::Nor => (!(left > 0.0 || right > 0.0)).into(),
        }
    }
}
