//! When a condition may next change by time alone.
//!
//! Nothing is polled. A horizon is never later than the change, however briefly that lasts. For straight lines it is
//! the very instant, and curves are closed in on with a few looks more.

mod course;
mod hindsight;

use crate::PropId;
use crate::base::number;
use crate::model::expr::Comparison;
use crate::model::expr::{Arithmetic, ClockHand, Set};
use crate::model::rumours::Answer;
use crate::model::ties::read_tie;
use crate::{Bindings, Condition, Duration, Expr, Facts, Reading, ThingId, Time};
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
            Expr::Memory(_) | Expr::If(_) => self.course(expr).value > 0.0,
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
        self.course_of_reading(self.facts.prop(owner, prop))
    }

    #[inline(always)]
    fn course_of_reading(&mut self, reading: Reading) -> Course {
        let now = self.facts.now();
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
        let (clock, calendar) = (self.facts.clock(), &self.facts.rules().calendar);
        self.note(self.facts.now() + hand.jumps_in(clock, calendar));
        Course::straight(
            hand.read(clock, calendar),
            if hand == ClockHand::Hour { 1.0 / Duration::HOUR.0 as f64 } else { 0.0 },
        )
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
                self.measures(set);
                Course::flat(expr.value(self.facts, self.with))
            }
            Expr::Sum(set) => {
                let measures = self.measures(set).into_iter();
                measures.fold(Course::flat(0.0), |sum, (_, course)| sum.combine(Arithmetic::Add, course))
            }
            Expr::Best(set) => {
                let (measures, best) = (self.measures(set), set.best(self.facts, self.with));
                for (_, lead) in measures.iter().filter(|(thing, _)| *thing == best) {
                    measures.iter().for_each(|(_, rival)| self.note_meeting(lead, rival));
                }
                Course::flat(best.to_value())
            }
            Expr::Tie(pair, prop) => self.course_of_reading(read_tie(pair, *prop, self.facts, self.with)),
            Expr::If(parts) => {
                let side = if self.truth(&parts[0]) { 1 } else { 2 };
                self.course(&parts[side])
            }
            Expr::Arithmetic(operator, pair) => {
                let (left, right) = (self.side(&pair[0]), self.side(&pair[1]));
                match operator {
                    Arithmetic::Min | Arithmetic::Max => self.note_meeting(&left, &right),
                    Arithmetic::Divide => self.note_meeting(&right, &Course::flat(0.0)),
                    Arithmetic::Gap | Arithmetic::Quotient | Arithmetic::Remainder => {
                        return self.course_in_pieces(*operator, left, right);
                    }
                    _ => {}
                }
                left.combine(*operator, right)
            }
            Expr::Compare(..) | Expr::Not(_) | Expr::All(_) | Expr::Any(_) => Course::flat(f64::from(self.truth(expr))),
            _ => Course::flat(expr.value(self.facts, self.with)),
        }
    }

    /// Notes when a set may gain or lose a member, and gives the course of each member's measure, if it has one.
    fn measures(&mut self, set: &Set) -> Vec<(ThingId, Course)> {
        // The holder decides which candidates there are, and there may be none whose filter would tell of it.
        if let Some(holder) = set.holder() {
            self.follow(holder);
        }
        let mut measures = Vec::new();
        for thing in set.candidates(self.facts, self.with) {
            let mut member =
                Forecaster { facts: self.facts, with: &self.with.and(set.slot, thing), horizon: self.horizon };
            if member.truth(&set.filter) {
                measures.extend(set.measure.iter().map(|measure| (thing, member.course(measure))));
            }
            self.horizon = member.horizon;
        }
        measures
    }

    /// For an operation that is plain arithmetic only until it next turns or jumps.
    fn course_in_pieces(&mut self, operator: Arithmetic, left: Course, right: Course) -> Course {
        let value = operator.apply(left.value, right.value);
        if left.is_flat() && right.is_flat() {
            return Course::flat(value);
        } else if operator == Arithmetic::Gap {
            self.note_meeting(&left, &right);
            let [larger, smaller] = if left.value >= right.value { [left, right] } else { [right, left] };
            return larger.combine(Arithmetic::Subtract, smaller);
        }
        self.note_meeting(&right, &Course::flat(0.0));
        let times = Arithmetic::Quotient.apply(left.value, right.value);
        let multiple = |times| right.clone().combine(Arithmetic::Multiply, Course::flat(times));
        [times, times + 1.0].into_iter().for_each(|edge| self.note_meeting(&left, &multiple(edge)));
        let mut course = match operator {
            Arithmetic::Remainder => left.combine(Arithmetic::Subtract, multiple(times)),
            _ => Course::flat(value),
        };
        course.value = value;
        course
    }

    /// Whom an expression is about can change with time too, if that is the `nearest` or somebody recalled.
    #[inline]
    fn follow_subjects(&mut self, expr: &Expr) {
        let subjects = match expr {
            Expr::Prop(it, _) | Expr::Stock(it, _) | Expr::Is(it, _) | Expr::Sees(it) => std::slice::from_ref(&**it),
            Expr::Has(pair) | Expr::Distance(pair) | Expr::Tie(pair, _) => &pair[..],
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
