//! Clauses that several of an actor's goals have in common are evaluated once in a thought.

use loci_rules::{Bindings, Clause, Forecast, Goal, Time};

use crate::beliefs::{Beliefs, Verdict};

/// Whether a goal's `when` holds, with `horizon` lowered to when time alone may change that.
#[inline]
pub fn when_holds(beliefs: &Beliefs, goal: &Goal, with: &Bindings, horizon: &mut Time) -> bool {
    if goal.clauses.is_empty() {
        return goal.when.as_ref().is_none_or(|when| when.forecast(beliefs, with, horizon));
    }
    let mut earliest = *horizon;
    for clause in &goal.clauses {
        let verdict = verdict(beliefs, clause, with);
        if !verdict.holds {
            // Until this clause changes, the others do not matter.
            *horizon = verdict.horizon.min(*horizon);
            return false;
        }
        earliest = earliest.min(verdict.horizon);
    }
    *horizon = earliest;
    true
}

fn verdict(beliefs: &Beliefs, clause: &Clause, with: &Bindings) -> Verdict {
    let number = clause.shared.map(|number| number as usize);
    let known = number.and_then(|number| beliefs.trace.borrow().shared.get(number));
    if let Some(known) = known {
        let trace = &mut *beliefs.trace.borrow_mut();
        trace.reads.extend_from_within(known.reads.clone());
        trace.glimpses += known.glimpses;
        return known;
    }
    let (mark, glimpses, mut horizon) = (beliefs.mark(), beliefs.glimpses(), Time::NEVER);
    let holds = clause.condition.forecast(beliefs, with, &mut horizon);
    let verdict = Verdict { holds, horizon, glimpses: beliefs.glimpses() - glimpses, reads: mark..beliefs.mark() };
    if let Some(number) = number {
        beliefs.trace.borrow_mut().shared.keep(number, verdict.clone());
    }
    verdict
}
