//! A turn that goes from one habit to the next. It leaves just what the executor would, at a tenth of the cost.

use loci_genii::{Act, Message, Op};
use loci_rules::compiled::OwnState;
use loci_rules::habit::Habit;
use loci_rules::{Location, Outcome, Place, ThingId};

use crate::access::ShardMut;
use crate::events::{EventKind, EventLog, Tally};
use crate::state::{Context, ShardState};

/// Goes as far as habit does. `None` if that is not the whole turn, and the executor must take it from there.
///
/// A habit changes only its own actor, and is kept only while nobody else heeds that. So it has nothing to propagate.
#[inline(always)]
pub fn keep_habit(ShardMut { cx, state, actors, agenda, log, .. }: ShardMut, position: usize) -> Option<()> {
    let (Context { world, seed, now, .. }, actor) = (cx, &mut actors[position]);
    let is_watched = state.things.is_watched_by_others(actor.id);
    let (rules, id, thing) = (&world.rules, actor.id, state.things.entry_mut(actor.id)?);
    let (kind, Place::At(here)) = (rules.kind(thing.state.kind), thing.state.place) else { return None };
    let (cursor, done) = (&mut actor.cursor, actor.mind.habit_in_hand(kind)?);
    let [Op { act: Act::Do { interaction, cast }, takes, .. }] = &mut cursor.ops[..] else { return None };
    let lands =
        cursor.begun && !cursor.recheck && cursor.since.0 == now.0 - takes.0 && *interaction == done.interaction;
    let is_unheeded =
        !is_watched && state.specialists.watches.is_empty() && state.plot_watches.is_empty() && log.meter.is_none();
    (lands && is_unheeded && actor.control.is_none() && cast[0] == id).then_some(())?;

    let values = done.check(&OwnState { rules, geography: &world.atlas, actor: id, body: &thing.state, now })?;
    done.settings.iter().zip(values).for_each(|(setting, value)| thing.state.write(&setting.prop, value, now));
    thing.changes |= done.changes;

    let own = OwnState { rules, geography: &world.atlas, actor: id, body: &thing.state, now };
    let next = actor.mind.next_habit(done, &own, kind, (&world.atlas, seed));
    match next {
        Some(next) => {
            (*interaction, *takes, cursor.since, cursor.origin) = (next.habit.interaction, next.takes, now, here.spot);
            let (ends, review_at) = (now + next.takes, actor.mind.status().next_thought());
            let is_cut = review_at < ends && !rules.interaction(next.habit.interaction).finish;
            agenda.set(actor, if is_cut { review_at } else { ends });
            log.tallies.add(done.activity, thing.state.kind, Tally { done: 1, rounds: 1, ..Tally::default() });
            log.decisions = log.decisions.saturating_add(1);
        }
        None => {
            actor.mind.tell(Message::Done(&cursor.ops[0]), now);
            cursor.step_on(now, here.spot);
        }
    }
    if log.listening {
        announce(cx, state, log, (id, here), (done, next.map(|next| next.habit)));
    }
    next.map(drop)
}

/// Without a next habit, only the interaction is over yet.
#[inline(never)]
fn announce(
    Context { world, now, .. }: Context,
    state: &ShardState,
    log: &mut EventLog,
    (actor, here): (ThingId, Location),
    (done, next): (&Habit, Option<&Habit>),
) {
    let (interaction, cast) = (done.interaction, [actor][..].into());
    let atomic = !state.expansion.at(world.atlas.layout(state.id), here.spot);
    log.emit(now, || EventKind::Attempted { actor, interaction, cast, atomic, at: now, failure: None });
    let Some(next) = next else { return };
    let ((site, atomic), outcome) = (state.stage(world, here, ThingId::NONE), Outcome::Done);
    log.emit(now, || EventKind::Ended { actor, activity: done.activity, site, atomic, outcome });
    log.emit(now, || EventKind::Began { actor, activity: next.activity, site, atomic });
}
