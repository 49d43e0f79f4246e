//! What a player could do to a thing. It goes by the truth, and by the same checks as any actor's attempt.

use loci_rules::expr::{Cast, Slot};
use loci_rules::{
    Attempt, Bindings, Candidates, Changes, Facts, InteractionId, Obstacle, Reason, Selector, ThingId, why_void,
};

use crate::executor::check_reach;
use crate::realm::Realm;
use crate::truth::Truth;

/// How many combinations of participants are tried for one interaction.
const BINDINGS_MAX: usize = 1024;

/// Each interaction that the actor performs and the target suffers, with its cast or what stands in the way.
pub fn offers(realm: &Realm, actor: ThingId, target: ThingId) -> Vec<(InteractionId, Result<Cast, Reason>)> {
    let [performer, sufferer] = [actor, target].map(|thing| realm.world.rules.kind(realm.kind_of(thing)));
    let offered = sufferer.suffers.iter().map(|&(id, _)| id).filter(|&id| performer.performs(id));
    offered.map(|id| (id, cast_for(realm, actor, id, &[target]))).collect()
}

/// Completes a cast that starts with the target, by preference from what the actor carries.
pub(crate) fn cast_for(realm: &Realm, actor: ThingId, id: InteractionId, given: &[ThingId]) -> Result<Cast, Reason> {
    let (shard, rules) = (&realm.shards[realm.settlement_of(actor).index()], &realm.world.rules);
    let truth = shard.truth(realm.context(), actor);
    let target = given.first().copied().ok_or(Reason::NoTarget(id))?;
    let refused = |obstacle| Reason::Obstacle { interaction: id, target_kind: realm.kind_of(target), obstacle };
    let absent = given.iter().copied().find(|&thing| !truth.is_at_hand(thing));
    let here = truth
        .state
        .things
        .location(actor)
        .filter(|_| absent.is_none())
        .ok_or(refused(Obstacle::OutOfReach(absent.unwrap_or(target))))?;
    let bare = Bindings::new(actor, target);
    let (mut all, mut is_cut) = (vec![bare], false);
    for (position, selector) in (1..).zip(&rules.interaction(id).with) {
        let chosen = given.get(position).copied();
        let extend = |with: &Bindings| {
            let with = *with;
            let things = candidates(&truth, selector, &with)
                .into_iter()
                .filter(move |&thing| chosen.is_none_or(|chosen| chosen == thing));
            things.map(move |thing| with.and(selector.slot, thing))
        };
        all = all.iter().flat_map(extend).take(BINDINGS_MAX + 1).collect();
        is_cut |= all.len() > BINDINGS_MAX;
        all.truncate(BINDINGS_MAX);
        if all.is_empty() {
            return Err(match (chosen, &selector.candidates) {
                (Some(thing), _) => refused(Obstacle::CannotSuffer(thing)),
                (None, _) if is_cut && !candidates(&truth, selector, &bare).is_empty() => {
                    Reason::TooManyCombinations(id)
                }
                (None, Candidates::OfKind(kind)) => Reason::NoneKnown(*kind),
                (None, Candidates::Exactly(expr)) => refused(why_void(expr, &truth, &bare)),
            });
        }
    }
    let (mut changes, mut first_obstacle) = (Changes::new(), None);
    for with in all {
        let attempt = Attempt::new(rules, &truth, id, with);
        match attempt.check(&truth, &mut changes).and_then(|()| check_reach(&truth, &attempt, here, true)) {
            Ok(()) => return Ok(attempt.cast().into()),
            Err(obstacle) => _ = first_obstacle.get_or_insert(obstacle),
        }
    }
    Err(match first_obstacle {
        Some(obstacle) if is_cut && !stops_every_cast(obstacle, target) => Reason::TooManyCombinations(id),
        _ => first_obstacle.map_or(Reason::NoTarget(id), refused),
    })
}

/// Whether no other choice of the further participants could get round an obstacle.
fn stops_every_cast(obstacle: Obstacle, target: ThingId) -> bool {
    match obstacle {
        Obstacle::CannotPerform | Obstacle::CannotSuffer(_) => true,
        Obstacle::OutOfReach(thing) | Obstacle::TooClose(thing) | Obstacle::HeldByAnother(thing) => thing == target,
        _ => false,
    }
}

fn candidates(truth: &Truth, selector: &Selector, with: &Bindings) -> Vec<ThingId> {
    let actor = with[Slot::ACTOR];
    match &selector.candidates {
        Candidates::Exactly(expr) => expr.thing(truth, with).some().into_iter().collect(),
        Candidates::OfKind(kind) => {
            let mut things = truth.things_of(&truth.rules().kind(*kind).family).into_vec();
            things.retain(|&thing| !with.includes(thing));
            things.sort_by_cached_key(|&thing| (!truth.has(actor, thing), truth.distance(actor, thing).to_bits()));
            things
        }
    }
}
