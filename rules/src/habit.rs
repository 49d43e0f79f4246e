//! Habits: the activities that concern nobody and nothing but their actor, found at load.
//!
//! Choosing and doing one needs no beliefs, no search and no claims. A habit is a short cut and no rule of its own: the
//! history is the same without it.

use smallvec::SmallVec;

use crate::expr::Slot;
use crate::reckoning::{Oneself, Reckoning};
use crate::{ActivityId, Effect, Expr, Goal, InteractionId, PropId, Rulebook, Step, Target};

/// An interaction of an actor with itself that only sets its props.
#[derive(Clone, Debug)]
pub struct Practice {
    conditions: Vec<Reckoning>,
    /// Each prop with its value, and whether that is added.
    sets: Vec<(PropId, Reckoning, bool)>,
    /// A condition can change while it is being done.
    pub timed: bool,
}

pub type Settings = SmallVec<[(PropId, f64); 4]>;

impl Practice {
    /// Leaves what it would set in `settings`. False if anything stands in the way.
    #[inline]
    pub fn check(&self, oneself: &Oneself, settings: &mut Settings) -> bool {
        settings.clear();
        self.conditions.iter().all(|condition| condition.holds(oneself))
            && self.sets.iter().all(|(prop, value, relative)| {
                let (old, value) = (oneself.prop(*prop), value.value(oneself));
                let new = if *relative { value + old } else { value };
                settings.push((*prop, new));
                !old.is_nan() && new.is_finite()
            })
    }
}

/// An activity whose one step is a practice.
#[derive(Clone, Debug)]
pub struct Habit {
    pub activity: ActivityId,
    pub interaction: InteractionId,
    pub when: Option<Reckoning>,
    pub suitability: Option<Reckoning>,
}

/// What is known of one goal.
#[derive(Clone, Debug, Default)]
pub struct Urge {
    pub priority: Option<Reckoning>,
    /// Empty unless every way to the goal is a habit.
    pub habits: Vec<Habit>,
}

#[derive(Clone, Debug, Default)]
pub struct Habits {
    /// By interaction.
    practices: Vec<Option<Practice>>,
    /// By goal. Empty in a world without habits.
    pub urges: Vec<Urge>,
}

impl Habits {
    pub fn of(rules: &Rulebook) -> Self {
        let practices = (0..rules.interactions.len()).map(|id| practice(rules, InteractionId::at(id))).collect();
        let mut found = Self { practices, urges: Vec::new() };
        let urges: Vec<Urge> = rules.goals.iter().map(|goal| found.urge(rules, goal)).collect();
        if urges.iter().any(|urge| !urge.habits.is_empty()) {
            found.urges = urges;
        }
        found
    }

    #[inline]
    pub fn practice(&self, id: InteractionId) -> Option<&Practice> {
        self.practices.get(id.index())?.as_ref()
    }

    fn urge(&self, rules: &Rulebook, goal: &Goal) -> Urge {
        let habits: Option<_> = goal.served_by.iter().map(|&id| self.habit(rules, id)).collect();
        let is_standing = goal.own_step.is_none() && goal.trigger.is_none();
        Urge {
            priority: Reckoning::of(&goal.priority, &[Slot::ACTOR]),
            habits: habits.filter(|_| is_standing).unwrap_or_default(),
        }
    }

    fn habit(&self, rules: &Rulebook, id: ActivityId) -> Option<Habit> {
        let activity = rules.activity(id);
        let [Step::Do { interaction, target: Target::Given(Expr::Participant(Slot::ACTOR)) }] = activity.steps[..]
        else {
            return None;
        };
        let is_plain = activity.at.is_none()
            && activity.participants.is_empty()
            && activity.finally.is_empty()
            && activity.maintain.is_none()
            && activity.casting.is_none()
            && activity.role.is_none()
            && !activity.repeat;
        let optional =
            |expr: Option<&Expr>| expr.map_or(Some(None), |expr| Reckoning::of(expr, &[Slot::ACTOR]).map(Some));
        self.practice(interaction).filter(|_| is_plain)?;
        Some(Habit {
            activity: id,
            interaction,
            when: optional(activity.when.as_ref().map(|when| &*when.expr))?,
            suitability: optional(activity.suitability.as_ref())?,
        })
    }
}

fn practice(rules: &Rulebook, id: InteractionId) -> Option<Practice> {
    const OWN: &[Slot] = &[Slot::ACTOR, Slot::FOCUS];
    let rule = rules.interaction(id);
    let is_plain = rule.with.is_empty()
        && rule.fumble.is_none()
        && rule.noise_tiles == 0
        && rule.takes.least.0 > 0
        && rules.additions(id).is_empty();
    let conditions = rule.conditions(&[]).map(|condition| Reckoning::of(&condition.expr, OWN));
    let conditions = conditions.collect::<Option<_>>().filter(|_| is_plain)?;
    let mut sets: Vec<(PropId, Reckoning, bool)> = Vec::new();
    for effect in &rule.then {
        let Effect::Set { owner: Expr::Participant(slot), prop, value, relative } = effect else { return None };
        if !OWN.contains(slot) || sets.iter().any(|(earlier, ..)| earlier == prop) {
            return None;
        }
        sets.push((*prop, Reckoning::of(value, OWN)?, *relative));
    }
    Some(Practice { conditions, sets, timed: rule.conditions(&[]).any(|condition| condition.timed) })
}
