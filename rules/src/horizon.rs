//! When a condition may next change by time alone.
//!
//! A condition that is linear in drift and the clock gets its exact crossing. Any other is rechecked at a fixed period.

use crate::expr::{Arithmetic, ClockHand};
use crate::hearsay::Answer;
use crate::{Bindings, Condition, Duration, Expr, Facts, Time};

/// How often a condition that is not linear in time is looked at again.
pub const RECHECK_PERIOD: Duration = Duration::MINUTE;

/// Lets a crossing that rounding put just past a millisecond be tested on that millisecond.
const ROUNDING_MS: f64 = 1e-3;

impl Condition {
    /// The present value, with `horizon` lowered to the first later instant at which it could differ.
    #[inline]
    pub fn forecast(&self, facts: &impl Facts, with: &Bindings, horizon: &mut Time) -> bool {
        if !self.timed {
            return self.holds(facts, with);
        }
        let mut forecast = Forecast { facts, with, horizon: Time::NEVER };
        let holds = forecast.truth(&self.expr);
        *horizon = forecast.horizon.min(*horizon);
        holds
    }
}

/// A value and its change per millisecond.
#[derive(Clone, Copy)]
struct Line {
    value: f64,
    slope: f64,
}

struct Forecast<'a, F> {
    facts: &'a F,
    with: &'a Bindings,
    horizon: Time,
}

impl<F: Facts> Forecast<'_, F> {
    fn truth(&mut self, expr: &Expr) -> bool {
        match expr {
            Expr::Not(inner) => !self.truth(inner),
            Expr::All(parts) => self.unless_any_is(false, parts),
            Expr::Any(parts) => self.unless_any_is(true, parts),
            Expr::Compare(operator, pair) => {
                let (left, right) = (self.side(&pair[0]), self.side(&pair[1]));
                if left.slope != right.slope {
                    self.note_crossing(left, right);
                }
                operator.apply(left.value, right.value)
            }
            Expr::Memory(_) => self.line(expr).value > 0.0,
            _ => {
                self.follow_subjects(expr);
                expr.holds(self.facts, self.with)
            }
        }
    }

    /// One part with the `deciding` value settles the whole, and then only that part's changes matter.
    fn unless_any_is(&mut self, deciding: bool, parts: &[Expr]) -> bool {
        let outer = self.horizon;
        let mut earliest = outer;
        for part in parts {
            self.horizon = outer;
            if self.truth(part) == deciding {
                return deciding;
            }
            earliest = earliest.min(self.horizon);
        }
        self.horizon = earliest;
        !deciding
    }

    #[inline]
    fn side(&mut self, expr: &Expr) -> Line {
        if let Expr::Constant(value) = expr { flat(*value) } else { self.line(expr) }
    }

    fn line(&mut self, expr: &Expr) -> Line {
        let now = self.facts.now();
        self.follow_subjects(expr);
        match expr {
            Expr::Prop(owner, prop) => {
                let Some(owner) = owner.thing(self.facts, self.with).some() else { return flat(f64::NAN) };
                let reading = self.facts.prop(owner, *prop);
                let (value, drift) = (reading.at(now), reading.drift);
                let stop = drift.stop();
                if !drift.moves() || value == stop {
                    return flat(value);
                }
                let line = Line { value, slope: drift.per_hour / Duration::HOUR.0 as f64 };
                self.note_crossing(line, flat(stop));
                line
            }
            Expr::Clock(hand) => {
                let clock = self.facts.clock();
                self.note(now + Duration(Duration::DAY.0 - clock.0 % Duration::DAY.0));
                let slope = if *hand == ClockHand::Hour { 1.0 / Duration::HOUR.0 as f64 } else { 0.0 };
                Line { value: hand.read(clock), slope }
            }
            Expr::Memory(question) => {
                let Answer { value, slope, until } = question.answer(self.facts, self.with);
                self.note(until);
                Line { value, slope }
            }
            Expr::Count(set) | Expr::Nearest(set) => {
                for thing in set.candidates(self.facts, self.with) {
                    let mut member =
                        Forecast { facts: self.facts, with: &self.with.and(set.slot, thing), horizon: self.horizon };
                    member.truth(&set.filter);
                    self.horizon = member.horizon;
                }
                flat(expr.value(self.facts, self.with))
            }
            Expr::Arithmetic(operator, pair) => {
                let (left, right) = (self.line(&pair[0]), self.line(&pair[1]));
                Line { value: operator.apply(left.value, right.value), slope: self.slope(*operator, left, right) }
            }
            Expr::Compare(..) | Expr::Not(_) | Expr::All(_) | Expr::Any(_) => flat(f64::from(self.truth(expr))),
            _ => flat(expr.value(self.facts, self.with)),
        }
    }

    /// Whom an expression is about can change with time too, if that is the `nearest` or somebody recalled.
    #[inline]
    fn follow_subjects(&mut self, expr: &Expr) {
        let subjects = match expr {
            Expr::Prop(it, _) | Expr::Stock(it, _) | Expr::Is(it, _) | Expr::Sees(it) => std::slice::from_ref(&**it),
            Expr::Has(pair) | Expr::Distance(pair) => &pair[..],
            Expr::Memory(question) => &question.things,
            _ => &[],
        };
        for subject in subjects.iter().filter(|it| !matches!(it, Expr::Participant(_) | Expr::Named { .. })) {
            self.line(subject);
        }
    }

    fn slope(&mut self, operator: Arithmetic, left: Line, right: Line) -> f64 {
        match operator {
            Arithmetic::Add => left.slope + right.slope,
            Arithmetic::Subtract => left.slope - right.slope,
            Arithmetic::Multiply if left.slope == 0.0 || right.slope == 0.0 => {
                left.slope * right.value + right.slope * left.value
            }
            Arithmetic::Divide if right.slope == 0.0 => left.slope / right.value,
            Arithmetic::Min | Arithmetic::Max => {
                self.note_crossing(left, right);
                if operator.apply(left.value, right.value) == left.value { left.slope } else { right.slope }
            }
            Arithmetic::Multiply | Arithmetic::Divide => {
                self.note(Time((self.facts.now().0 / RECHECK_PERIOD.0 + 1) * RECHECK_PERIOD.0));
                0.0
            }
        }
    }

    fn note_crossing(&mut self, left: Line, right: Line) {
        let meet_in_ms = (right.value - left.value) / (left.slope - right.slope);
        if meet_in_ms > -ROUNDING_MS && meet_in_ms < Duration::MAX.0 as f64 {
            self.note(self.facts.now() + Duration((meet_in_ms - ROUNDING_MS) as i64 + 1));
        }
    }

    fn note(&mut self, instant: Time) {
        self.horizon = self.horizon.min(instant);
    }
}

fn flat(value: f64) -> Line {
    Line { value, slope: 0.0 }
}
