//! When a condition may next change by time alone.
//!
//! Nothing is polled. A horizon is never later than the change, however briefly that lasts. For straight lines it is
//! the very instant, and curves are closed in on with a few looks more.

mod course;
mod hindsight;

use crate::PropId;
use crate::base::number;
use crate::model::expr::Comparison;
use crate::model::expr::{Arithmetic, ClockHand};
use crate::model::rumours::Answer;
use crate::{Bindings, Condition, Duration, Expr, Facts, Time};
use course::Course;
use hindsight::AtTime;

/// Lets a crossing that rounding put just past a millisecond be tested on that millisecond.
const ROUNDING_MS: f64 = 1e-3;

/// What time alone does to a condition.
pub trait Forecast {
    /// The present value, with `horizon` lowered to the first later instant at which it could differ.
    fn forecast(&self, facts: &impl Facts, with: &Bindings, horizon: &mut Time) -> bool;

    /// Whether, holding now, it does so only for the instant in which a number drifts past a value.
    fn is_momentary(&self, facts: &impl Facts, with: &Bindings) -> bool;

    /// Whether time alone has turned it true for all of `each` after `since`, and before the present.
    fn came_true_since(&self, since: Time, facts: &impl Facts, each: &[Bindings]) -> bool;
}

impl Forecast for Condition {
    #[inline]
    fn forecast(&self, facts: &impl Facts, with: &Bindings, horizon: &mut Time) -> bool {
        if !self.timed {
            return self.holds(facts, with);
        }
        let mut forecast = Forecaster { facts, with, horizon: Time::NEVER };
        let holds = forecast.truth(&self.expr);
        *horizon = forecast.horizon.min(*horizon);
        holds
    }

    fn is_momentary(&self, facts: &impl Facts, with: &Bindings) -> bool {
        self.may_be_momentary() && !self.holds(&AtTime { facts, now: facts.now() + Duration(1) }, with)
    }

    fn came_true_since(&self, since: Time, facts: &impl Facts, each: &[Bindings]) -> bool {
        let (mut time, mut held) = (since, true);
        while self.timed && time < facts.now() {
            let then = AtTime { facts, now: std::mem::replace(&mut time, Time::NEVER) };
            let holds = each.iter().all(|with| self.forecast(&then, with, &mut time));
            if holds && !held {
                return true;
            }
            held = holds;
        }
        false
    }
}

/// The present value of a number, with `horizon` lowered to when it could next come to `level`, or leave it.
pub fn forecast_against(expr: &Expr, level: f64, facts: &impl Facts, with: &Bindings, horizon: &mut Time) -> f64 {
    let mut forecast = Forecaster { facts, with, horizon: *horizon };
    let course = forecast.course(expr);
    forecast.note_meeting(&course, &Course::flat(level));
    *horizon = forecast.horizon;
    course.value
}

struct Forecaster<'a, F> {
    facts: &'a F,
    with: &'a Bindings,
    horizon: Time,
}

impl<F: Facts> Forecaster<'_, F> {
    fn truth(&mut self, expr: &Expr) -> bool {
        match expr {
            Expr::Not(inner) => !self.truth(inner),
            Expr::All(parts) => self.unless_any_is(false, parts),
            Expr::Any(parts) => self.unless_any_is(true, parts),
            Expr::Compare(operator, pair) => {
                let (left, right) = (self.side(&pair[0]), self.side(&pair[1]));
                let holds = operator.holds(pair, [left.value, right.value], self.facts, self.with);
                if holds != operator.apply(left.value, right.value) {
                    self.note(self.facts.now() + Duration(1));
                } else if !(left.is_flat() && right.is_flat()) {
                    self.note_turning((expr, *operator, holds), &left, &right);
                }
                holds
            }
            Expr::Memory(_) => self.course(expr).value > 0.0,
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
    fn side(&mut self, expr: &Expr) -> Course {
        match expr {
            Expr::Constant(value) => Course::flat(*value),
            Expr::Prop(owner, prop) => self.course_of_prop(owner, *prop),
            Expr::Clock(hand) => self.course_of_clock(*hand),
            _ => self.course(expr),
        }
    }

    fn course_of_prop(&mut self, owner: &Expr, prop: PropId) -> Course {
        self.follow(owner);
        let Some(owner) = owner.thing(self.facts, self.with).some() else { return Course::flat(f64::NAN) };
        let (reading, now) = (self.facts.prop(owner, prop), self.facts.now());
        let (value, drift) = (reading.at(now), reading.drift);
        if !drift.moves() || value == drift.stop() {
            return Course::flat(value);
        }
        if reading.since > now {
            self.note(reading.since);
        }
        let course = Course::straight(value, drift.per_hour / Duration::HOUR.0 as f64);
        self.note_meeting(&course, &Course::flat(drift.stop()));
        course
    }

    #[inline]
    fn course_of_clock(&mut self, hand: ClockHand) -> Course {
        let clock = self.facts.clock();
        self.note(self.facts.now() + Duration(Duration::DAY.0 - clock.0 % Duration::DAY.0));
        Course::straight(hand.read(clock), if hand == ClockHand::Hour { 1.0 / Duration::HOUR.0 as f64 } else { 0.0 })
    }

    #[inline(never)]
    fn course(&mut self, expr: &Expr) -> Course {
        match expr {
            Expr::Constant(_) | Expr::Prop(..) | Expr::Clock(_) => return self.side(expr),
            _ => self.follow_subjects(expr),
        }
        match expr {
            Expr::Memory(question) => {
                let Answer { value, slope, until } = question.answer(self.facts, self.with);
                self.note(until);
                Course::straight(value, slope)
            }
            Expr::Count(set) | Expr::Nearest(set) => {
                for thing in set.candidates(self.facts, self.with) {
                    let mut member =
                        Forecaster { facts: self.facts, with: &self.with.and(set.slot, thing), horizon: self.horizon };
                    member.truth(&set.filter);
                    self.horizon = member.horizon;
                }
                Course::flat(expr.value(self.facts, self.with))
            }
            Expr::Arithmetic(operator, pair) => {
                let (left, right) = (self.side(&pair[0]), self.side(&pair[1]));
                match operator {
                    Arithmetic::Min | Arithmetic::Max => self.note_meeting(&left, &right),
                    Arithmetic::Divide => self.note_meeting(&right, &Course::flat(0.0)),
                    _ => {}
                }
                left.combine(*operator, right)
            }
            Expr::Compare(..) | Expr::Not(_) | Expr::All(_) | Expr::Any(_) => Course::flat(f64::from(self.truth(expr))),
            _ => Course::flat(expr.value(self.facts, self.with)),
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
        subjects.iter().for_each(|subject| self.follow(subject));
    }

    /// A ref does not drift, so of a chain of them only the start matters.
    #[inline(always)]
    fn follow(&mut self, mut subject: &Expr) {
        while let Expr::Prop(owner, _) = subject {
            subject = owner;
        }
        if !matches!(subject, Expr::Participant(_) | Expr::Named { .. }) {
            self.course(subject);
        }
    }

    #[inline]
    fn note_meeting(&mut self, left: &Course, right: &Course) {
        if left.is_flat() && right.is_flat() {
            return;
        }
        let now = self.facts.now();
        let meet_in_ms = left.keeps_order_for(right, (self.horizon - now).min(Duration::MAX));
        if meet_in_ms < Duration::MAX.0 as f64 {
            self.note(now + Duration((meet_in_ms - ROUNDING_MS).max(0.0) as i64 + 1));
        }
    }

    /// [`Self::note_meeting`] for a comparison. Two lines come level and part again within a millisecond, and only one of
    /// those turns a `<` or a `<=`.
    #[inline]
    fn note_turning(&mut self, (expr, operator, holds): (&Expr, Comparison, bool), left: &Course, right: &Course) {
        let is_order =
            matches!(operator, Comparison::Less | Comparison::AtMost | Comparison::Greater | Comparison::AtLeast);
        let Some([rise, other_rise]) = left.slopes(right).filter(|_| is_order) else {
            return self.note_meeting(left, right);
        };
        if operator.apply(rise, other_rise) == holds && number::same(left.value, right.value) {
            return;
        }
        let others = self.horizon;
        self.note_meeting(left, right);
        let (facts, now) = (self.facts, self.horizon);
        let gap_then = || left.value - right.value + (rise - other_rise) * (now - facts.now()).0 as f64;
        if now < others
            && operator.apply(0.0, 0.0) == holds
            && gap_then().abs() < (rise - other_rise).abs() * ROUNDING_MS
            && expr.holds(&AtTime { facts, now }, self.with) == holds
        {
            self.horizon = now + Duration(1);
        }
    }

    fn note(&mut self, instant: Time) {
        self.horizon = self.horizon.min(instant);
    }
}
