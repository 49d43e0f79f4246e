//! The host's expressions: reading one from the truth, and how long that reading is sure to hold.

use loci_rules::expr::Slot;
use loci_rules::syntax::{Compiler, Participant, SyntaxError};
use loci_rules::{Bindings, Condition, Duration, Expr, Facts, Forecast, ThingId, Time, ValueType};

use super::compile;
use crate::news;
use crate::realm::Realm;

/// A reading is trusted for no longer than this, or than a traveller takes to arrive.
const RECHECK_PERIOD: Duration = Duration::MINUTE;

/// An expression that names things by their full names. It holds until the next command or patch.
#[derive(Clone, Debug)]
pub struct Probe {
    expr: Expr,
    pub value_type: ValueType,
}

pub fn probe(realm: &Realm, text: &str) -> Result<Probe, SyntaxError> {
    let ((expr, value_type), _) = compile::with_full_names(realm, |compiler| compiler.anything(text))?;
    check_needs_no_actor(&expr, text).map(|()| Probe { expr, value_type })
}

pub fn probe_condition(realm: &Realm, text: &str) -> Result<Condition, SyntaxError> {
    let (condition, _) = compile::with_full_names(realm, |compiler| compiler.condition(text))?;
    check_needs_no_actor(&condition.expr, text).map(|()| condition)
}

/// A condition on any one thing, which it calls `self`.
pub fn sieve(realm: &Realm, text: &str) -> Result<impl Fn(ThingId) -> bool, SyntaxError> {
    let participants = &[Participant { name: "self".into(), slot: Slot::ACTOR, kinds: Vec::new() }];
    let (condition, _) =
        compile::with_full_names(realm, |&mut Compiler { rules, ref mut lexicon, seen_from, .. }| {
            Compiler { rules, lexicon: *lexicon, participants, aliases: &[], seen_from }.condition(text)
        })?;
    check_needs_no_actor(&condition.expr, text)?;
    Ok(move |thing| condition.holds(realm, &Bindings::new(thing, ThingId::NONE)))
}

/// NaN for no value.
pub fn read(facts: &impl Facts, probe: &Probe) -> f64 {
    probe.expr.value(facts, &Bindings::NOBODY)
}

/// Whether a condition holds, and the next time at which it could read otherwise.
pub(crate) fn foresee(realm: &Realm, condition: &Condition, next_meeting: Time) -> (bool, Time) {
    let mut horizon = realm.now + realm.shortest_road.map_or(RECHECK_PERIOD, |road| road.min(RECHECK_PERIOD));
    let holds = condition.forecast(realm, &Bindings::NOBODY, &mut horizon);
    let next_turn = if condition.expr.contains(|part| part.set().is_some()) {
        realm.calendar.earliest()
    } else {
        let mut things: Vec<ThingId> =
            condition.expr.levers(realm, &Bindings::NOBODY).into_iter().map(|fact| fact.thing()).collect();
        condition.expr.walk(&mut |part| match part {
            Expr::Is(thing, _) => things.extend(thing.thing(realm, &Bindings::NOBODY).some()),
            Expr::Has(pair) | Expr::Distance(pair) => things.extend(pair[0].thing(realm, &Bindings::NOBODY).some()),
            _ => {}
        });
        let turns = things.into_iter().map(|thing| realm.shards.shell(realm.settlement_of(thing)).next_time());
        turns.min().unwrap_or(Time::NEVER)
    };
    let next_change = next_turn.min(next_meeting).min(news::first_round_from(realm, realm.now)).min(horizon);
    (holds, horizon.min(next_change + Duration(1)).max(realm.now + Duration(1)))
}

fn check_needs_no_actor(expr: &Expr, text: &str) -> Result<(), SyntaxError> {
    if expr.contains(|part| matches!(part, Expr::Nearest(_) | Expr::Sees(_))) {
        let message = "`nearest` and `sees` need an actor, and there is none here".into();
        return Err(SyntaxError { span: 0..text.len(), message, help: None });
    }
    Ok(())
}
