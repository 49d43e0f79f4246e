//! Habits: the activities that concern nobody and nothing but their actor, found at load for each kind of actor.
//!
//! Choosing and doing one needs no beliefs, no search and no claims. A habit is a short cut and no rule of its own: the
//! history is the same without it.

use super::compiled::{CompiledExpr, OwnState};
use super::expr::Slot;
use super::state::Changed;
use crate::base::number;
use crate::{ActivityId, Condition, Effect, Expr, Goal, InteractionId, Key, Kind, PropSpec, Rulebook, Step, Target};

/// The most props that a habit may set.
pub const SETTINGS_MAX: usize = 6;

/// An activity whose one step is an interaction of the actor with itself, which only sets its props.
#[derive(Clone, Debug)]
pub struct Habit {
    pub activity: ActivityId,
    pub interaction: InteractionId,
    /// The activity's.
    when: Option<CompiledExpr>,
    suitability: Option<CompiledExpr>,
    /// The interaction's.
    conditions: Vec<CompiledExpr>,
    pub settings: Vec<Setting>,
    /// A condition can change while it is being done.
    pub timed: bool,
    /// The values of the settings, if they never vary and nothing can stand in the way.
    certain: Option<[f64; SETTINGS_MAX]>,
    /// The bits of [`Changed`], and of a filter of keys, for what it sets.
    pub changes: u32,
    pub keys: u64,
}

#[derive(Clone, Debug)]
pub struct Setting {
    pub prop: PropSpec,
    value: CompiledExpr,
    relative: bool,
}

/// What one goal is to one kind of actor.
#[derive(Clone, Debug)]
pub struct GoalUtility {
    pub priority: Option<CompiledExpr>,
    /// Empty unless every way to the goal is a habit.
    pub habits: Vec<Habit>,
}

impl Habit {
    /// The value for each setting. `None` if anything stands in the way.
    #[inline(always)]
    pub fn check(&self, own: &OwnState) -> Option<[f64; SETTINGS_MAX]> {
        self.certain.or_else(|| self.work_out(own))
    }

    #[inline(never)]
    fn work_out(&self, own: &OwnState) -> Option<[f64; SETTINGS_MAX]> {
        let mut values = [0.0; SETTINGS_MAX];
        for (Setting { prop, value, relative }, new) in self.settings.iter().zip(&mut values) {
            let (old, value) = (own.body.read(prop), value.value(own));
            *new = number::tidy(if *relative { number::sum(value, old.at(own.now)) } else { value });
            (!old.value.is_nan() && new.is_finite()).then_some(())?;
        }
        self.conditions.iter().all(|condition| condition.holds(own)).then_some(values)
    }

    fn of(rules: &Rulebook, kind: &Kind, id: ActivityId) -> Option<Self> {
        const BOTH: &[Slot] = &[Slot::ACTOR, Slot::FOCUS];
        let activity = rules.activity(id);
        let [Step::Do { interaction, target: Target::Given(Expr::Participant(Slot::ACTOR)), .. }] = activity.steps[..]
        else {
            return None;
        };
        let rule = rules.interaction(interaction);
        let is_plain = activity.at.is_none()
            && activity.participants.is_empty()
            && activity.finally.is_empty()
            && activity.maintain.is_none()
            && activity.casting.is_none()
            && activity.role.is_none()
            && !activity.repeat
            && rule.with.is_empty()
            && rule.fumble.is_none()
            && rule.noise_tiles == 0
            && rule.takes.least.0 > 0
            && rule.then.len() <= SETTINGS_MAX;
        (is_plain && kind.performs(interaction) && kind.suffering(interaction)?.is_empty()).then_some(())?;
        let mut settings: Vec<Setting> = Vec::new();
        for effect in &rule.then {
            let Effect::Set { owner: Expr::Participant(slot), prop, value, relative } = effect else { return None };
            let is_plain = BOTH.contains(slot) && rules.prop(*prop).skill.is_none();
            (is_plain && settings.iter().all(|earlier| earlier.prop.id != *prop)).then_some(())?;
            let (prop, value) = (kind.prop(*prop)?.clone(), CompiledExpr::of(value, kind, BOTH)?);
            settings.push(Setting { prop, value, relative: *relative });
        }
        let optional = |expr: Option<&Expr>| {
            expr.map_or(Some(None), |expr| CompiledExpr::of(expr, kind, &[Slot::ACTOR]).map(Some))
        };
        let conditions = rule.conditions(&[]).map(|condition| CompiledExpr::of(&condition.expr, kind, BOTH));
        let mut certain = rule.conditions(&[]).next().is_none().then_some([0.0; SETTINGS_MAX]);
        for (position, setting) in settings.iter().enumerate() {
            match (&mut certain, &setting.value) {
                (Some(values), &CompiledExpr::Constant(value))
                    if !setting.relative && setting.prop.role.is_none() && value.is_finite() =>
                {
                    values[position] = number::tidy(value)
                }
                _ => certain = None,
            }
        }
        Some(Self {
            activity: id,
            certain,
            changes: settings.iter().fold(0, |bits, setting| bits | Changed::prop(&setting.prop)),
            keys: settings.iter().fold(0, |bits, setting| bits | Key::Prop(setting.prop.id).filter_bit()),
            interaction,
            when: optional(activity.when.as_ref().map(|when| &*when.expr))?,
            suitability: optional(activity.suitability.as_ref())?,
            conditions: conditions.collect::<Option<_>>()?,
            settings,
            timed: rule.conditions(&[]).any(|condition| condition.timed),
        })
    }
}

impl GoalUtility {
    /// By goal. Empty for a kind without habits.
    pub(crate) fn all_of(rules: &Rulebook, kind: &Kind) -> Vec<Self> {
        let habits = |goal: &Goal| {
            let habits: Option<_> = goal.served_by.iter().map(|&id| Habit::of(rules, kind, id)).collect();
            let is_occasional = goal.trigger.is_some() || goal.when.as_ref().is_some_and(Condition::may_be_momentary);
            habits.filter(|_| goal.own_step.is_none() && !is_occasional).unwrap_or_default()
        };
        if !kind.performs.iter().any(|&id| kind.suffering(id).is_some()) {
            return Vec::new();
        }
        let all: Vec<Vec<Habit>> = rules.goals.iter().map(habits).collect();
        if all.iter().all(Vec::is_empty) {
            return Vec::new();
        }
        let utility = |(goal, habits): (&Goal, _)| Self {
            priority: CompiledExpr::of(&goal.priority, kind, &[Slot::ACTOR]),
            habits,
        };
        rules.goals.iter().zip(all).map(utility).collect()
    }

    /// The first of equals.
    #[inline(always)]
    pub fn most_suitable(&self, own: &OwnState) -> Option<&Habit> {
        match &self.habits[..] {
            [only @ Habit { when: None, suitability: None, .. }] => Some(only),
            _ => self.compare_habits(own),
        }
    }

    #[inline(never)]
    fn compare_habits(&self, own: &OwnState) -> Option<&Habit> {
        let (mut best, mut highest) = (None, 0.0);
        for habit in self.habits.iter().filter(|habit| habit.when.as_ref().is_none_or(|when| when.holds(own))) {
            let suitability = habit.suitability.as_ref().map_or(1.0, |suitability| suitability.value(own));
            if suitability > highest {
                (best, highest) = (Some(habit), suitability);
            }
        }
        best
    }
}
