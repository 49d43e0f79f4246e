//! Moving a mind on in time, as if the span had not been.

use loci_rules::{Duration, Rulebook, Time};

use crate::Mind;
use crate::genius::roles::Tenure;

impl Mind {
    /// `now` is the present once the span has passed. Every goal is looked at afresh then.
    pub fn postpone(&mut self, rules: &Rulebook, span: Duration, now: Time) {
        let (goals, stack) = (&mut self.genius.goals, &mut self.genius.stack);
        let frames = stack.frames.iter_mut().chain(&mut stack.closing);
        let passed = goals
            .roles
            .iter_mut()
            .filter_map(|held| if let Tenure::Passed(way) = &mut held.tenure { Some(way) } else { None });
        (frames.flat_map(|frame| frame.wait_ends.iter_mut().chain([&mut frame.round_began])))
            .chain(
                goals
                    .troubles
                    .iter_mut()
                    .flat_map(|trouble| [&mut trouble.retry_at, &mut trouble.check_at, &mut trouble.counted_to]),
            )
            .chain(goals.setbacks.iter_mut().chain(passed).map(|setback| &mut setback.until))
            .chain(goals.efforts.iter_mut().flat_map(|effort| {
                let shuns = effort.shuns.iter_mut().map(|shun| &mut shun.until);
                shuns.chain(&mut effort.circling_since).chain([&mut effort.upset_at])
            }))
            .chain(self.memory.searched.iter_mut().map(|(_, time)| time))
            .for_each(|time| *time = *time + span);
        // A visitor's doings may have been noted during the span.
        self.memory.notes.iter_mut().for_each(|note| note.seen = (note.seen + span).min(now));
        // A window that was open is the same one still, and not the next.
        let days = (span.0 / Duration::DAY.0) as u8;
        let open = goals
            .states
            .iter_mut()
            .zip(&goals.entries)
            .filter(|(state, entry)| state.active && rules.goal(entry.goal).during.is_some());
        open.for_each(|(state, _)| state.opening = state.opening.wrapping_add(days));
        goals.review_at = now;
        goals.stir_all(now);
    }
}
