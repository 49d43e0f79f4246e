//! Finding the few actors whom a command concerns.

use std::collections::BTreeSet;

use loci_genii::{Act, Op};
use loci_rules::{Duration, ThingId, Time};

use super::Shard;
use crate::effects::ChangeBuffer;
use crate::state::{Actor, Context, Engagement, Engagements, ShardState};

impl Shard {
    /// Those who have come to the end of a step or to another tile since their last turn, in order.
    pub(super) fn actors_with_steps_to_land(&mut self, cx: Context) -> Vec<ThingId> {
        let mut found: Vec<_> = self.engagements(cx).landing_by(cx.now).collect();
        found.sort_unstable();
        // Those who have left get no alarm to say so.
        let gone: Vec<_> = found.extract_if(.., |id| self.actors.get(*id).is_none()).collect();
        gone.into_iter().for_each(|id| self.engagements(cx).renew(id, None));
        debug_assert!(self.actors.iter_mut().all(|actor| {
            (engagement_of(actor, &self.state, cx).lands_at <= cx.now) == found.binary_search(&actor.id).is_ok()
        }));
        found
    }

    pub fn has_steps_to_land(&self, cx: Context, actor: &Actor) -> bool {
        engagement_of(&mut actor.clone(), &self.state, cx).lands_at <= cx.now
    }

    /// Has every actor whose plan or claims involve a thing look over its plan at once.
    pub fn unsettle_plans_on(&mut self, cx: Context, thing: ThingId, buffer: &mut ChangeBuffer) {
        let mut concerned: BTreeSet<_> = self.engagements(cx).involving(thing).collect();
        concerned.extend(self.state.claims.all_on(thing).map(|claim| claim.actor));
        self.open(cx, buffer).unsettle_plans_among(concerned, thing);
    }

    fn engagements(&mut self, cx: Context) -> &mut Engagements {
        let Self { agenda, actors, state, .. } = self;
        let all = agenda.engagements.get_or_insert_with(|| {
            Box::new(Engagements::of(actors.iter_mut().map(|actor| (actor.id, engagement_of(actor, state, cx)))))
        });
        while let Some(id) = all.stale.pop() {
            all.renew(id, actors.get_mut(id).map(|actor| engagement_of(actor, state, cx)));
        }
        all
    }
}

fn engagement_of(actor: &mut Actor, state: &ShardState, Context { world, .. }: Context) -> Engagement {
    let (id, since) = (actor.id, actor.cursor.since);
    let next = match actor.cursor.op() {
        Some(_) if actor.is_driven() || actor.is_suspended() => Time::NEVER,
        Some(_) if !actor.cursor.begun => since,
        Some(&Op { act: Act::Walk { .. }, takes, .. }) => {
            let here = state.things.location(id).map_or(actor.cursor.origin, |here| here.spot);
            let speed = actor.speed(world, &state.things);
            let ahead = actor.cursor.tiles_ahead(world.atlas.layout(state.id), here, speed);
            ahead.first().map_or(Time::NEVER, |&(_, time)| time).min(since + takes)
        }
        Some(op) => since + op.takes,
        None => Time::NEVER,
    };
    let things = actor.cursor.rest().iter().flat_map(Op::cast).copied().chain([id]).collect();
    Engagement { lands_at: next + Duration(1), things }
}
