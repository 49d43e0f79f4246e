//! The roles that an actor holds, as its mind has them. Each stands for a specialist that drives the actor beside its
//! basic genius, through the goals that the role brings.
//!
//! A role ends in two stages. It is *dismissed*, which takes its goals away, and *released* once the clean-up is done.

use loci_rules::{Bindings, Duration, Lasting, Reason, RoleId, Rulebook, Time};

use super::blockages::{Blockage, Cooldown, retry_delay};
use super::{GoalIndex, Goals, Origin};
use crate::beliefs::Beliefs;
use crate::thought::{Membership, Request, ThinkContext, Why};

/// A role that leads to a dead end within this long has failed, whatever it did first.
const BRIEF_STINT: Duration = Duration(15 * Duration::MINUTE.0);

/// What a role lasts as long as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tenure {
    /// The goal that this way was for. Its `until` is when the actor was passed.
    Passed(Cooldown),
    Joined {
        instance: u32,
        round: u32,
    },
    /// Only the specialist's norms.
    Recruited,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Held {
    pub membership: Membership,
    pub tenure: Tenure,
    pub dismissed: bool,
    /// One of its goals has got somewhere.
    pub progressed: bool,
}

impl Held {
    /// An activity that joins a role says for itself what to do in it.
    pub fn brings_goals(&self) -> bool {
        !self.dismissed && !matches!(self.tenure, Tenure::Joined { .. })
    }

    pub fn passed_for(&self) -> Option<GoalIndex> {
        if let Tenure::Passed(way) = &self.tenure { Some(way.under) } else { None }
    }
}

impl Goals {
    #[inline]
    pub fn held(&self, role: RoleId) -> Option<&Held> {
        self.roles.iter().find(|held| held.membership.role == role)
    }

    /// The role that brought a goal, while it is held.
    pub fn holder_of(&self, goal: GoalIndex) -> Option<&Held> {
        self.held(self.origin(goal).role()?)
    }

    /// The role that a goal has passed the actor to.
    pub fn role_for(&self, goal: GoalIndex) -> Option<RoleId> {
        self.roles.iter().find(|held| held.passed_for() == Some(goal)).map(|held| held.membership.role)
    }

    fn goals_of(&self, role: RoleId) -> impl Iterator<Item = GoalIndex> {
        self.indices().filter(move |&index| self.origin(index) == Origin::of(role))
    }

    /// The role that passed the actor on to this one.
    fn passer_of(&self, role: RoleId) -> Option<RoleId> {
        self.origin(self.held(role)?.passed_for()?).role()
    }

    pub fn urgency_of(&self, beliefs: &Beliefs, role: RoleId) -> f64 {
        let Some(held) = self.held(role) else { return 0.0 };
        let with = || Bindings::new(self.actor, held.membership.site);
        match (held.passed_for(), &beliefs.view.world.rules.role(role).priority) {
            (Some(goal), _) => self.priority_by(beliefs, goal),
            (None, Some(priority)) => priority.value(beliefs, &with()).max(0.0),
            (None, None) => 1.0,
        }
    }

    pub fn take_role(&mut self, rules: &Rulebook, membership: Membership, tenure: Tenure, now: Time) {
        let held = Held { membership, tenure, dismissed: false, progressed: false };
        held.passed_for().into_iter().for_each(|goal| self.state_mut(goal).set_passed(true));
        let brings_goals = held.brings_goals();
        self.roles.with_room().push(held);
        if brings_goals {
            self.enter_goals_of(rules, membership.role, now);
        }
    }

    pub fn enter_goals_of(&mut self, rules: &Rulebook, role: RoleId, now: Time) {
        self.entries.refit(rules.role(role).goals.len());
        for &goal in &rules.role(role).goals {
            self.enter(goal, Origin::of(role)).into_iter().for_each(|index| self.stir(index, now));
        }
    }

    /// Takes away a role's goals, and dismisses the roles that those passed the actor on to.
    pub fn dismiss(&mut self, role: RoleId, now: Time) {
        let Some(held) = self.roles.iter_mut().find(|held| held.membership.role == role && !held.dismissed) else {
            return;
        };
        held.dismissed = true;
        self.review_by(now);
        for index in self.indices() {
            if self.origin(index) == Origin::of(role) {
                self.end_role_for(index, now);
                self.stir(index, now);
            }
        }
    }

    #[inline]
    pub fn end_role_for(&mut self, goal: GoalIndex, now: Time) {
        if let Some(role) = self.state(goal).passed().then(|| self.role_for(goal)).flatten() {
            self.dismiss(role, now);
        }
    }

    /// Notes that a goal's role has got somewhere. Returns the goal that passed the actor to it.
    pub fn role_progressed(&mut self, goal: GoalIndex) -> Option<GoalIndex> {
        let role = self.origin(goal).role()?;
        let held = self.roles.iter_mut().find(|held| held.membership.role == role)?;
        held.progressed = true;
        held.passed_for()
    }

    /// Dismisses each fleeting role, unless the goal that is taking over comes under it or under the role that passed to it.
    pub fn turn_to(&mut self, rules: &Rulebook, goal: GoalIndex, now: Time) {
        let driver = self.origin(goal).role();
        for position in 0..self.roles.len() {
            let role = self.roles[position].membership.role;
            let scope = || self.passer_of(role).unwrap_or(role);
            if rules.role(role).fleeting
                && !std::iter::successors(driver, |&inner| self.passer_of(inner)).any(|outer| outer == scope())
            {
                self.dismiss(role, now);
            }
        }
    }

    /// Whether a role, or one that it passed the actor on to, has a goal that passes the test.
    fn any_under(&self, role: RoleId, test: &impl Fn(GoalIndex) -> bool) -> bool {
        self.goals_of(role).any(|index| {
            test(index)
                || self.state(index).passed() && self.role_for(index).is_some_and(|inner| self.any_under(inner, test))
        })
    }

    /// A specialist that has met with no way forward, and has nothing else for its actor, hands it back. True if any has.
    pub fn hand_back(&mut self, now: Time) -> bool {
        let blockage = |index| {
            self.blockages
                .iter()
                .find(|blockage| blockage.goal == index && !blockage.idle && self.state(index).blocked())
        };
        if !self.blockages.iter().any(|own| blockage(own.goal).is_some()) {
            return false;
        }
        let is_stuck = |&role: &RoleId| {
            self.any_under(role, &|index| blockage(index).is_some())
                && !self.any_under(role, &|index| self.state(index).competes())
        };
        let passed = self.roles.iter().rev().filter(|held| !held.dismissed && held.passed_for().is_some());
        let Some(role) = passed.map(|held| held.membership.role).find(is_stuck) else { return false };
        self.dismiss(role, now);
        true
    }

    /// Whether a role that works through others, as a hand is given its task, has come to a goal that cannot even be begun.
    fn has_led_to_a_dead_end(&self, rules: &Rulebook, role: RoleId) -> bool {
        let is_stuck = |blockage: &Blockage| {
            !blockage.idle && self.origin(blockage.goal) == Origin::of(role) && !self.state(blockage.goal).progressed()
        };
        let mut ways = rules.role(role).goals.iter().flat_map(|&goal| &rules.goal(goal).served_by);
        self.blockages.iter().any(is_stuck) && ways.any(|&way| rules.activity(way).role.is_some())
    }

    /// Gives up the roles that have been dismissed, the latest first. True if there were any.
    pub fn release_roles(&mut self, cx: &mut ThinkContext) -> bool {
        let (rules, now, held) = (cx.rules(), cx.now(), self.roles.len());
        while let Some(position) = self.roles.iter().rposition(|held| held.dismissed) {
            let is_dead_end = self.has_led_to_a_dead_end(rules, self.roles[position].membership.role);
            let (Held { membership, tenure, progressed, .. }, cause) = self.forget_role(rules, position, now);
            cx.requests.push(Request::Release(membership));
            let Tenure::Passed(way) = tenure else { continue };
            let (goal, took_time) = (way.under, way.until < now);
            let is_wanted = self.state(goal).is_wanted();
            let is_in_vain = is_wanted && is_dead_end && now - way.until < BRIEF_STINT;
            let is_occasional = self.is_occasional(rules.goal(self.id(goal)), goal);
            let (is_false_start, progressed) = (progressed && is_in_vain, progressed && (is_occasional || !is_in_vain));
            let tries = self.cooldown(way.goal, way.means, &way.cast).map_or(0, |earlier| earlier.times);
            if progressed || took_time && !is_wanted {
                self.lift_cooldown(way.goal, way.means, &way.cast);
            }
            if is_wanted && !progressed {
                self.pause_cooldowns(way.goal, way.until, now);
            }
            if is_wanted || !took_time {
                self.cool_down(Cooldown { until: now, failed: is_wanted && !progressed, ..way });
            }
            if is_wanted && progressed {
                self.conclude(cx, goal);
            } else if is_wanted {
                let blockage = self.blockage(cx, goal, Some(Reason::RoleEnded(membership.role)));
                cause.into_iter().for_each(|why| blockage.why = why);
                // Each such start has wiped out the count of the time before it.
                if is_false_start {
                    blockage.stuck_for = (0..tries).map(retry_delay).fold(Duration::ZERO, |sum, delay| sum + delay);
                }
            }
        }
        self.roles.len() < held
    }

    /// Ends a role on the spot. Returns it, and what stood in the way of its goals.
    pub fn forget_role(&mut self, rules: &Rulebook, position: usize, now: Time) -> (Held, Option<Why>) {
        let role = self.roles[position].membership.role;
        self.dismiss(role, now);
        let mut cause = None;
        for index in self.indices() {
            if self.origin(index) == Origin::of(role) {
                let blockage = self.blockages.iter().find(|blockage| blockage.goal == index && !blockage.idle);
                cause = cause.or(blockage.map(|blockage| blockage.why.clone()));
                self.lapse(index, rules.goal(self.id(index)), now);
                self.forget_blockage(index);
            }
        }
        let held = self.roles.remove(position);
        self.roles.refit(0);
        if let Some(goal) = held.passed_for() {
            let state = self.state_mut(goal);
            *state = state.with_fresh(state.fresh() || state.passed() && state.active()).with_passed(false);
        }
        (held, cause)
    }
}
