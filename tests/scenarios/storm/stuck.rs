//! Nobody is stuck in silence: an actor with something in hand gets on with it, or says why not.

use std::time::Duration;

use genius_loci::{Command, Event, EventKind, Simulation};

use crate::story::{Story, scene, span};

/// Whether an actor had something in hand at `start`, and has shown no sign of life by `end`. `events` lie between.
pub fn is_stuck(actor: &str, start: &Simulation, events: &[Event], end: &Simulation) -> bool {
    let in_hand = |simulation: &Simulation| {
        let thing = simulation.thing(actor).ok()?;
        let (action, activity, position) = (thing.action(), thing.activity().map(String::from), thing.position()?);
        (action.is_some() || activity.is_some()).then_some((action, activity, position))
    };
    let is_own = |event: &Event| match &event.kind {
        EventKind::Did(attempt) | EventKind::Failed(attempt) => attempt.actor == actor,
        EventKind::Ended { actor: who, .. } | EventKind::Blocked { actor: who, .. } => who == actor,
        _ => false,
    };
    in_hand(start).is_some()
        && in_hand(start) == in_hand(end)
        && !events.iter().any(is_own)
        && !ends_a_round(actor, start, end)
}

/// A round of nothing but waiting leaves no event, only a count that all actors share. The actor's own share is what
/// is missing from a twin in which it alone is held still.
fn ends_a_round(actor: &str, start: &Simulation, end: &Simulation) -> bool {
    let doing = start.why(actor).unwrap().doing;
    let rounds = |simulation: &Simulation| -> u64 {
        let activities = simulation.summary().activities;
        doing.iter().filter_map(|name| activities.get(name)).map(|counts| counts.rounds).sum()
    };
    let mut held = start.clone();
    if !start.thing(actor).unwrap().is_suspended() {
        held.submit(Command::suspend(actor)).unwrap();
    }
    held.advance(end.now() - start.now()).unwrap();
    rounds(end) > rounds(&held)
}

#[test]
fn one_who_is_stuck_is_told_from_a_fellow_who_waits_in_rounds() {
    let mut story = Story::of(scene(
        r#"
        area.gate = {}
        kind.sentry.goals = ["guard"]
        goal.guard.priority = 10
        activity.stand_guard = { serves = "guard", repeat = true, steps = ["wait 10m"] }
        thing.sentries = { kind = "sentry", names = ["ann", "bob"], in = "gate" }
        "#,
    ));
    story.until("15m").simulation.submit(Command::suspend("ann")).unwrap();
    let (start, heard) = (story.advance(Duration::ZERO).simulation.clone(), story.events.len());
    story.advance(span("1h"));
    let stuck = ["ann", "bob"].map(|actor| is_stuck(actor, &start, &story.events[heard..], &story.simulation));
    assert_eq!(stuck, [true, false]);
}
