//! Parses what has to do with time: the clock's hands, and a duration that is worked out.

use std::ops::Range;

use super::{Parser, Typed, calculation};
use crate::base::time::WEEKDAYS;
use crate::model::expr::{Arithmetic, ClockHand, Comparison, Slot};
use crate::syntax::tokens::Token;
use crate::syntax::{Compiled, SyntaxError};
use crate::{Condition, DurationRange, Expr, Timing, ValueType};

/// What a `takes` has had in it so far.
#[derive(Default)]
pub struct Durations {
    /// Where each starts in the text.
    starts: Vec<usize>,
    pub draw: Option<Slot>,
}

impl Parser<'_, '_> {
    /// What follows `clock`. `None` if that is a thing's name here.
    pub(super) fn clock_hand(&mut self, span: Range<usize>, is_a_thing: bool) -> Compiled<Option<Typed>> {
        let has_calendar = !self.rules.calendar.seasons.is_empty();
        let is_next = |hand: &ClockHand| (self.peek(0), self.peek(1)) == (Token::Symbol("."), Token::Word(hand.name()));
        let hand = match ClockHand::ALL.into_iter().find(is_next) {
            Some(hand) if has_calendar || !hand.is_of_the_calendar() => hand,
            _ if is_a_thing => return Ok(None),
            Some(hand) => {
                let help = Some("add `[calendar]`, with `seasons` and their `days`".into());
                let message = format!("`clock.{}` needs a calendar, and this world has none", hand.name());
                return Err(SyntaxError { message, span, help });
            }
            None => {
                let hands = ClockHand::ALL.map(|hand| format!("`{}`", hand.name())).join(", ");
                return Err(SyntaxError::new(format!("the clock has {hands}"), span));
            }
        };
        self.next += 2;
        Ok(Some(self.made(Expr::Clock(hand), hand.value_type(), span.start)))
    }

    /// A hand that is compared with a text must be able to show it.
    pub(super) fn check_date(&self, hand: &Typed, other: &Typed) -> Compiled<()> {
        let (Expr::Clock(hand), &Expr::Constant(text)) = (&hand.expr, &other.expr) else { return Ok(()) };
        let (name, span) = (self.text[other.span.clone()].trim_matches(['\'', '"']), other.span.clone());
        let seasons = &self.rules.calendar.seasons;
        match hand {
            ClockHand::Weekday if text >= 7.0 => Err(SyntaxError::unknown("weekday", name, span, WEEKDAYS)),
            ClockHand::Season if !seasons.iter().any(|season| f64::from(season.text.0) == text) => {
                Err(SyntaxError::unknown("season", name, span, seasons.iter().map(|season| &season.name)))
            }
            _ => Ok(()),
        }
    }

    /// Whether the number that has just been taken is the start of a duration.
    pub(super) fn is_at_a_unit(&self, number: &Range<usize>) -> bool {
        self.durations.is_some() && matches!(self.peek(0), Token::Word(_)) && self.span().start == number.end
    }

    /// A duration or a range of them, in milliseconds.
    pub(super) fn span_of_time(&mut self, start: usize) -> Compiled<Typed> {
        let span = start..self.span().end;
        self.skip();
        let range = DurationRange::parse(&self.text[span.clone()]).map_err(|it| SyntaxError::new(it, span.clone()))?;
        let mut expr = Expr::Constant(range.least.0 as f64);
        if range.most > range.least {
            let slot = self.durations.as_ref().and_then(|it| it.draw).or_else(|| self.free_slot());
            let slot = slot.ok_or_else(|| SyntaxError::new("this rule has too many participants for a range", span))?;
            let spread = [Expr::Variable(slot), Expr::Constant((range.most.0 - range.least.0) as f64)];
            expr = calculation(Arithmetic::Add, [expr, calculation(Arithmetic::Multiply, spread)]);
            self.durations.get_or_insert_default().draw = Some(slot);
        }
        self.durations.get_or_insert_default().starts.push(start);
        Ok(self.made(expr, ValueType::Number, start))
    }

    /// A bare number must not pass for milliseconds.
    pub(super) fn check_units(&self, operator: Arithmetic, sides: [&Typed; 2]) -> Compiled<()> {
        let Some(Durations { starts, .. }) = &self.durations else { return Ok(()) };
        let has_unit = sides.map(|side| starts.iter().any(|start| side.span.contains(start)));
        let message = match (operator, has_unit) {
            (Arithmetic::Multiply, [true, true]) => "one duration cannot be multiplied by another",
            (Arithmetic::Divide, [_, true]) => "nothing can be divided by a duration",
            (Arithmetic::Multiply | Arithmetic::Divide, _) | (_, [true, true] | [false, false]) => return Ok(()),
            _ => "one of these is a duration, and the other a number with no unit",
        };
        Err(SyntaxError::new(message, sides[0].span.start..sides[1].span.end))
    }

    pub fn timing(&mut self) -> Compiled<Timing> {
        self.durations = Some(Durations::default());
        let Typed { expr: millis, span, .. } = self.typed(ValueType::Number)?;
        let Some(Durations { draw, .. }) = self.durations.take().filter(|it| !it.starts.is_empty()) else {
            let help = Some(format!("give it a unit, as in `({}) * 1m`", &self.text[span.clone()]));
            return Err(SyntaxError { help, ..SyntaxError::new("this is a number, and not a duration", span) });
        };
        let within = |operator, bound| Expr::Compare(operator, Box::new([millis.clone(), Expr::Constant(bound)]));
        let expr = Expr::All(vec![within(Comparison::AtLeast, 0.0), within(Comparison::Less, f64::MAX)]);
        let (text, timed) = (format!("{} >= 0s", &self.text[span]).into(), expr.is_timed(self.rules));
        Ok(Timing { millis, draw, is_sound: Condition { expr: expr.into(), text, timed } })
    }
}
