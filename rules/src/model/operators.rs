//! Arithmetic and comparisons.

use super::calendar::ClockHand;
use super::ties::read_tie;
use crate::base::number;
use crate::{Bindings, Duration, Expr, Facts, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    /// `%`, which has the sign of its divisor.
    Remainder,
    /// How many whole times the one goes into the other. `floor` is this by 1.
    Quotient,
    /// How far apart two numbers are. `abs` is this from 0.
    Gap,
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "min", "max", "%", "floor", "abs"][self as usize]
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
            Self::Remainder | Self::Quotient | Self::Gap => self.apply_rarer(left, right),
        }
    }

    #[inline(never)]
    fn apply_rarer(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Gap => number::sum(left, -right).abs(),
            Self::Quotient => number::round_down(left / right),
            _ => {
                let whole = right * number::round_down(left / right);
                if number::same(left, whole) { 0.0 } else { number::sum(left, -whole) }
            }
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
        let now = operator.apply(left[1], right[1]);
        return match operator {
            _ if leaps => [f64::NAN, now],
            Arithmetic::Quotient => [now, now],
            // One that has just gone round has come up to 0, and has not fallen past all that lies between.
            Arithmetic::Remainder => [left[0] - right[0] * Arithmetic::Quotient.apply(left[1], right[1]), now],
            _ => [operator.apply(left[0], right[0]), now],
        };
    }
    let value = expr.value(facts, with);
    let was = match expr {
        Expr::Prop(owner, prop) => {
            owner.thing(facts, with).some().map_or(value, |owner| facts.prop(owner, *prop).at(Time(facts.now().0 - 1)))
        }
        Expr::Tie(pair, prop) => read_tie(pair, *prop, facts, with).at(Time(facts.now().0 - 1)),
        Expr::If(parts) => last_step(Expr::branch(parts, facts, with), facts, with)[0],
        Expr::Sum(set) => {
            let was = |thing| Some(last_step(set.measure.as_ref()?, facts, &with.and(set.slot, thing))[0]);
            set.members(facts, with).into_iter().filter_map(was).sum()
        }
        Expr::Clock(ClockHand::Hour) => value - 1.0 / Duration::HOUR.0 as f64,
        Expr::Memory(question) => value - question.answer(facts, with).slope,
        _ => value,
    };
    [was, value]
}
