//! Going from one habit to the next with no thought.

use loci_lod::Atlas;
use loci_rules::compiled::OwnState;
use loci_rules::habit::Habit;
use loci_rules::{Fact, Key, Kind};

use super::Mind;
use super::genius::habits::Choice;
use crate::activities::{Frame, Signal};
use crate::goals::Means;

impl Mind {
    /// The habit that is all that is under way, if one is.
    #[inline(always)]
    pub fn habit_in_hand<'a>(&self, kind: &'a Kind) -> Option<&'a Habit> {
        let [Frame { goal, means: Means::Activity(activity), signal: Signal::None, step: 1, acted: false, .. }] =
            self.genius.stack.frames[..]
        else {
            return None;
        };
        let habit = kind.utility(goal)?.habits.iter().find(|habit| habit.activity == activity);
        habit.filter(|_| self.genius.stack.closing.is_empty() && self.genius.goals.efforts.is_empty())
    }

    /// Takes note of what the habit in hand has just written, and takes up the next. `None` if that calls for a thought.
    #[inline(always)]
    pub fn next_habit<'a>(
        &mut self,
        done: &Habit,
        own: &OwnState,
        kind: &'a Kind,
        dice: (&Atlas, u64),
    ) -> Option<Choice<'a>> {
        let (genius, now) = (&mut self.genius, own.now);
        if !genius.goals.watches.is_empty() {
            let facts = done.settings.iter().map(|setting| Fact::new(own.actor, Key::Prop(setting.prop.id)));
            facts.for_each(|fact| _ = genius.goals.notice(fact, now));
        }
        genius.goals.touched |= done.keys;
        if own.rules.interaction(done.interaction).stirs_goals {
            genius.goals.review_by(now);
        }
        genius.is_calm(now).then_some(())?;
        let next = genius.choose_habit(own, (kind, self.temperament.as_deref()), dice)?;
        genius.change_habit(&next, now);
        Some(next)
    }
}
