//! What time alone did a moment ago, for those who could not look at the very instant.

use crate::expr::{Arithmetic, ClockHand, Comparison, number};
use crate::facts::Things;
use crate::hearsay::Rumour;
use crate::{
    Afar, Bindings, Condition, Duration, Expr, Facts, Geography, GoodId, KindId, Place, PropId, Reading, Reserve,
    Rulebook, ThingId, Time,
};

/// Whether drift has carried two numbers past each other in the last millisecond. They count as equal then, since they
/// were so in between, and no instant of the world's would show it.
pub(crate) fn have_just_met(pair: &[Expr; 2], facts: &impl Facts, with: &Bindings) -> bool {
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

impl Condition {
    pub fn may_be_momentary(&self) -> bool {
        self.expr.contains(|node| matches!(node, Expr::Compare(Comparison::Meets | Comparison::Misses, _)))
    }

    /// Whether, holding now, it does so only for the instant in which a number drifts past a value.
    pub fn is_momentary(&self, facts: &impl Facts, with: &Bindings) -> bool {
        self.may_be_momentary() && !self.holds(&AtTime { facts, now: facts.now() + Duration(1) }, with)
    }

    /// Whether time alone has turned it true for all of `each` after `since`, and before the present.
    pub fn came_true_since(&self, since: Time, facts: &impl Facts, each: &[Bindings]) -> bool {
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

/// The present facts, with drift and the clock set to another time.
struct AtTime<'a, F> {
    facts: &'a F,
    now: Time,
}

impl<F: Facts> Facts for AtTime<'_, F> {
    fn rules(&self) -> &Rulebook {
        self.facts.rules()
    }

    fn geography(&self) -> &dyn Geography {
        self.facts.geography()
    }

    fn now(&self) -> Time {
        self.now
    }

    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        self.facts.prop(thing, prop)
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.facts.stock(thing, good)
    }

    fn place(&self, thing: ThingId) -> Place {
        self.facts.place(thing)
    }

    fn afar(&self, thing: ThingId) -> Option<Afar> {
        self.facts.afar(thing)
    }

    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.facts.reserved(thing, what)
    }

    fn kind_of(&self, thing: ThingId) -> KindId {
        self.facts.kind_of(thing)
    }

    fn is_actor(&self, thing: ThingId) -> bool {
        self.facts.is_actor(thing)
    }

    fn things_of(&self, kinds: &[KindId]) -> Things {
        self.facts.things_of(kinds)
    }

    fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Things> {
        self.facts.fixtures_in(area, kinds)
    }

    fn sees(&self, actor: ThingId, thing: ThingId) -> bool {
        self.facts.sees(actor, thing)
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.facts.rumours(knower)
    }
}
