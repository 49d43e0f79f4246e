//! Dormancy. A dormant settlement's residents have no turns. Once a day its stocks move as its bake says.
//!
//! It falls dormant only at the hour at which the world began, so on any later day its residents can carry on from that
//! hour. Waking it replays the day so far, which leaves everyone in the middle of what their routine says.

use std::collections::BTreeMap;

use loci_rules::state::Changed;
use loci_rules::{PropSpec, SettlementId, ThingId, Time};

use crate::access::ShardMut;
use crate::events::{Event, EventKind};
use crate::state::{Actor, is_kept_up};

/// Whether a visitor is in a role or a company, which need the residents awake.
pub fn has_dealings(here: SettlementId, actor: &Actor) -> bool {
    let status = actor.mind.status();
    actor.id.home() != here && (status.roles().next().is_some() || status.is_in_a_company())
}

/// Moves the residents on by whole days, with all that their routine keeps up. A prop that no rule writes, such as
/// a timer, has run on meanwhile.
pub fn carry_over(shard: &mut ShardMut, since: Time, today: Time) {
    let world = shard.cx.world;
    let residents: Vec<ThingId> =
        shard.state.things.entries().map(|(id, _)| id).filter(|id| id.home() == shard.state.id).collect();
    for id in residents {
        let asleep = shard.actors.get(id).and_then(|actor| actor.asleep).unwrap_or(since);
        // The days in between were not lived, and leave no memories.
        let stay = shard.state.memories.pasts.get(&id).and_then(|past| past.stay).filter(|_| today > asleep);
        if let Some((stay, at)) = stay.zip(shard.state.things.location(id)) {
            shard.state.memories.end_stay(world, id, asleep);
            shard.state.memories.note_stay(world, id, (at, stay.activity), today);
        }
        let Some(state) = shard.state.things.state(id) else { continue };
        let resumes = today.max(asleep);
        // A trader or a patch may have set a prop later in the day than the replay starts.
        let is_off = |spec: &&PropSpec| {
            spec.drift.moves() && state.read(spec).since > resumes || today > asleep && is_kept_up(&world.rules, spec)
        };
        for spec in world.rules.kind(state.kind).props.iter().filter(is_off).collect::<Vec<_>>() {
            if let Some(state) = shard.state.things.touch(world, id, Changed::prop(spec)) {
                state.write(spec, state.read(spec).at(asleep), today);
                state.rewind(spec, resumes);
            }
        }
    }
    for actor in shard.actors.iter_mut() {
        let Some(asleep) = actor.asleep else { continue };
        let span = today.max(asleep.start_of_day()) - asleep.start_of_day();
        actor.cursor.postpone(span);
        actor.alarm = asleep + span;
        actor.mind.postpone(&world.rules, span, actor.alarm);
    }
    shard.state.specialists.postpone(&world.rules, today - since, today);
}

/// Of a replayed day's events, those that a listener needs to keep count: what is emitted, or has begun or ended for good.
pub fn what_lasts(events: Vec<Event>) -> impl Iterator<Item = EventKind> {
    let (mut lasting, mut open) = (Vec::new(), BTreeMap::<_, Vec<usize>>::new());
    for Event { kind, .. } in events {
        let (span, opens) = match kind {
            EventKind::Began { actor, activity, .. } => ((actor, Some(activity), None), true),
            EventKind::Ended { actor, activity, .. } => ((actor, Some(activity), None), false),
            EventKind::RoleTaken(actor, held) => ((actor, None, Some(held.role)), true),
            EventKind::RoleLeft(actor, held) => ((actor, None, Some(held.role)), false),
            EventKind::Departed { actor, .. } => ((actor, None, None), true),
            EventKind::Arrived { actor, .. } => ((actor, None, None), false),
            EventKind::Attempted { .. }
            | EventKind::Blocked { .. }
            | EventKind::Learned { .. }
            | EventKind::Heard { .. } => continue,
            _ => {
                lasting.push(Some(kind));
                continue;
            }
        };
        let open = open.entry(span).or_default();
        match (!opens).then(|| open.pop()).flatten() {
            Some(opening) => lasting[opening] = None,
            None => {
                open.extend(opens.then_some(lasting.len()));
                lasting.push(Some(kind));
            }
        }
    }
    lasting.into_iter().flatten()
}
