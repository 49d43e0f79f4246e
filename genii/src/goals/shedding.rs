//! Forgetting the goals that came with a role or were posted, once they are over, so that a mind does not grow with its past.

use loci_rules::{Lasting, Rulebook, Short, trim};
use smallvec::SmallVec;

use super::{GoalIndex, Goals, Origin, Tenure, Watcher};

impl Goals {
    /// Drops the entries that are of no further use, and renumbers the rest. `root` is that of the goal in hand.
    pub fn shed(&mut self, rules: &Rulebook, root: Option<&mut GoalIndex>) {
        let is_kept = |index| root.as_deref() == Some(&index) || self.has(index) || self.leaves_a_trace(rules, index);
        let gone: SmallVec<[_; 8]> = self.indices().filter(|&index| !is_kept(index)).short();
        if gone.is_empty() {
            return;
        }
        // False for one that is gone.
        let renumber =
            |index: &mut GoalIndex| gone.binary_search(index).map_err(|gap| *index -= gap as GoalIndex).is_err();
        for &index in gone.iter().rev() {
            self.entries.remove(index.into());
        }
        self.entries.refit(0);
        self.has_posted = self.entries.iter().any(|entry| entry.origin == Origin::POSTED);
        self.cooldowns.retain_mut(|cooldown| renumber(&mut cooldown.under));
        trim(&mut self.cooldowns);
        self.watches.retain_mut(|watch| match &mut watch.by {
            Watcher::Frame => true,
            Watcher::Condition(goal) | Watcher::Obstacle(goal) => renumber(goal),
        });
        let passing = self.roles.iter_mut().filter_map(|held| match &mut held.tenure {
            Tenure::Passed(way) => Some(&mut way.under),
            Tenure::Joined { .. } | Tenure::Recruited => None,
        });
        let blocked = self.blockages.iter_mut().map(|blockage| &mut blockage.goal);
        let striven_for = self.efforts.iter_mut().map(|effort| &mut effort.goal);
        passing.chain(blocked).chain(striven_for).chain(root).for_each(|index| _ = renumber(index));
    }

    /// Whether a goal that the actor no longer has is still being wound up, or has gone wrong in a way to remember.
    fn leaves_a_trace(&self, rules: &Rulebook, index: GoalIndex) -> bool {
        self.state(index).active()
            || self.roles.iter().any(|held| held.passed_for() == Some(index))
            || rules.goal(self.id(index)).need.is_some()
            || self.effort(index).is_some()
            || self.blockages.iter().any(|blockage| blockage.goal == index)
            || self.cooldowns.iter().any(|cooldown| cooldown.under == index && cooldown.failed)
    }
}

#[cfg(test)]
mod tests {
    use loci_rules::{KindId, RoleId, ThingId, Time};
    use loci_worlds::FileStore;

    use super::*;
    use crate::thought::Membership;

    #[test]
    fn a_role_s_goals_go_with_it_and_the_others_stay_as_they_were() {
        let world = loci_worlds::load(FileStore::built_in("valley").unwrap(), &[], &Default::default()).unwrap();
        let (rules, actor) = (&world.blueprint.rules, ThingId::NONE);
        let role = |name| RoleId::at(rules.roles.iter().position(|role| role.name == name).unwrap());
        let hewer = KindId::at(rules.kinds.iter().position(|kind| kind.name == "hewer").unwrap());
        let mut goals = Goals::new(rules, actor, rules.kind(hewer).persona.unwrap());
        let own = goals.entries.len();
        for role in ["guest", "sitter"].map(role) {
            goals.take_role(rules, Membership { role, site: actor, slot: None, ticket: 0 }, Tenure::Recruited, Time(0));
        }
        let mut root = goals.indices().last().unwrap();
        let seated = goals.id(root);
        goals.strive(root, Time(0));

        goals.forget_role(rules, 0, Time(0));
        goals.shed(rules, Some(&mut root));
        assert_eq!((goals.entries.len(), goals.id(root)), (own + 1, seated));
        assert!(goals.effort(root).is_some());
    }
}
