//! Which rules reach along roads: those of parties, of followers, and of sites that compete from afar.

use std::collections::BTreeSet;

use crate::model::expr::Slot;
use crate::{Activity, Candidates, Expr, Role, RoleId, Rulebook, Step};

pub(super) fn find_what_travels(rules: &mut Rulebook) {
    for id in 0..rules.roles.len() {
        let (role, specialist) = (&rules.roles[id], rules.specialist(rules.roles[id].specialist));
        let is_at_an_actor = rules.kind(specialist.kind).family.iter().any(|&kind| rules.kind(kind).acts);
        // A specialist's code starts afresh in each settlement, and would not know its members.
        let travels = role.travels && !role.helps && is_at_an_actor && specialist.native.is_none();
        (rules.roles[id].entails, rules.roles[id].travels) = (entailed_by(rules, role), travels);
    }
    rules.has_parties = rules.roles.iter().any(|role| role.travels);
    let is_a_spot =
        |prop| rules.roles.iter().any(|role| role.tells.rank_and_spot.is_some_and(|[_, spot]| spot == prop));
    let follows = |step: &Step| match *step {
        Step::Follow { leader: Expr::Prop(_, prop), .. } if is_a_spot(prop) => false,
        Step::Follow { .. } => true,
        _ => false,
    };
    rules.has_followers = rules.activities.iter().flat_map(Activity::all_steps).any(follows);
    let sites = rules.activities.iter().filter(|activity| activity.range.is_some()).flat_map(|activity| &activity.at);
    let kinds = sites.filter_map(|at| at.candidates.kind());
    rules.far_sites = BTreeSet::from_iter(kinds.flat_map(|kind| rules.kind(kind).family.clone())).into_iter().collect();
}

fn entailed_by(rules: &Rulebook, role: &Role) -> Vec<RoleId> {
    let own_site = Candidates::Exactly(Expr::Prop(Box::new(Expr::Participant(Slot::ACTOR)), role.tells.at));
    let goals = role.goals.iter().map(|&goal| rules.goal(goal));
    let standing = goals.filter(|goal| goal.conditions().next().is_none() && goal.during.is_none());
    let passes = |activity: &&Activity| {
        let is_there = activity.at.as_ref().is_some_and(|at| at.candidates == own_site && at.filter.is_none());
        is_there && activity.when.is_none() && activity.steps.len() == 1
    };
    let ways = standing.flat_map(|goal| &goal.served_by).map(|&id| rules.activity(id));
    ways.filter(passes).filter_map(|activity| activity.role).collect()
}
