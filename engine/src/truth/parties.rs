//! Who is in an actor's party: the holders of the roles at it that travel, and theirs in turn.

use loci_lod::grid::DIAGONAL;
use loci_rules::{Duration, Facts, RoleId, ThingId};

use super::Truth;

/// A member within this route of the leader sets out with it, in thousandths of a tile.
const AT_HAND: u64 = 3 * DIAGONAL as u64;

/// Each with its role. Nobody comes twice, and the leader not at all.
pub fn members(truth: &Truth, leader: ThingId) -> Vec<(ThingId, RoleId)> {
    let (mut all, mut done, mut site) = (Vec::<(ThingId, RoleId)>::new(), 0, leader);
    loop {
        let own = truth.state.specialists.members_at(site).filter(|&(_, role)| truth.rules().role(role).travels);
        for (member, role) in own {
            if member != leader && all.iter().all(|&(other, _)| other != member) {
                all.push((member, role));
            }
        }
        let Some(&(next, _)) = all.get(done) else { return all };
        (site, done) = (next, done + 1);
    }
}

pub fn is_at_hand(truth: &Truth, leader: ThingId, member: ThingId) -> bool {
    let length = || truth.world.atlas.length(truth.location(leader)?, truth.location(member)?);
    truth.actors.get(member).is_some_and(|actor| !actor.is_suspended())
        && (truth.state.eyes.files.leader_of(member) == Some(leader)
            || length().is_some_and(|length| length <= AT_HAND))
}

/// The longest that the leader waits for any who is not at hand.
pub fn patience_for_stragglers(truth: &Truth, leader: ThingId) -> Option<Duration> {
    let stragglers = members(truth, leader).into_iter().filter(|&(member, _)| !is_at_hand(truth, leader, member));
    stragglers.map(|(_, role)| truth.rules().role(role).patience).max()
}
