//! Mending a plan that news has spoilt, where that takes little: the partial replanning of Devigne, Mathieu and Routier.
//!
//! Its interactions and their participants stand, so nothing is searched for but what has newly come in their way.

use loci_rules::{Attempt, Bindings, Change, Changes, Duration, Facts, Place, Time};

use super::draft::Draft;
use super::plan::{Act, Op};
use super::travel::SLIGHT_DELAY;
use super::{Planner, only};

impl Planner<'_> {
    /// What is left of a plan, made to work again. `None` if that would delay it more than slightly, since another way
    /// may then be the better.
    pub fn mend(&mut self, ops: &[Op]) -> Option<Draft> {
        ops.last().filter(|last| last.completes)?;
        let (mut draft, settlement) = (self.start(), self.beliefs.view.here.settlement);
        let latest = ops.iter().fold(self.arena[draft].time + SLIGHT_DELAY, |time, op| time + op.takes);
        self.deadline = latest + Duration(1);
        for (position, op) in ops.iter().enumerate().filter(|(_, op)| op.completes || !op.is_move()) {
            draft.step = op.step;
            let ways = match &op.act {
                // Whom to go after is chosen anew as they move.
                Act::Do { cast, .. } if cast[0] != self.actor() && self.beliefs.is_actor(cast[0]) => return None,
                Act::Do { interaction, cast } => {
                    let with = Bindings::with_cast(self.actor(), cast);
                    let attempt = Attempt::new(self.rules, &self.beliefs, *interaction, with);
                    if op.completes || !self.is_done_already(&draft, &attempt) {
                        self.perform(draft, *interaction, with, 1)
                    } else if self.needed_nothing(&draft, &attempt, &ops[position + 1..]) {
                        only(draft)
                    } else {
                        return None;
                    }
                }
                Act::Walk { .. } | Act::Cross { .. } => self.go_to(draft, op.end(settlement)?),
                Act::Look(_) => return None,
            };
            let [next] = ways[..] else { return None };
            draft = Some(next).filter(|next| !next.open && self.arena[*next].here.settlement == settlement)?;
            if op.completes {
                self.arena.complete_step(draft);
            }
        }
        self.deadline = Time::NEVER;
        (self.arena[draft].time <= latest && !draft.is_empty()).then_some(draft)
    }

    /// Whether an interaction can be dropped with no step before it being in vain: none saw to its conditions, and it
    /// lies on the way to those that come `later`.
    fn needed_nothing(&self, draft: &Draft, attempt: &Attempt, later: &[Op]) -> bool {
        let (facts, target) = (self.facts(draft), attempt.target());
        let mut levers = attempt.conditions().flat_map(|condition| condition.expr.levers(&facts, &attempt.with));
        let next = later.iter().find_map(|op| facts.location(*op.cast().first()?));
        draft.is_empty()
            || levers.all(|lever| !facts.has_supposed(lever))
                && (self.atlas.native(target).is_gate || facts.location(target) == next)
    }

    /// Whether an interaction would change nothing, like opening an open door.
    fn is_done_already(&self, draft: &Draft, attempt: &Attempt) -> bool {
        let (facts, mut changes) = (self.facts(draft), Changes::new());
        let is_so = |change: &Change| match *change {
            Change::Set { owner, prop, value } => facts.prop(owner, prop).at(facts.now()) == value,
            Change::Move { thing, to } => facts.place(thing) == Place::In(to),
            _ => false,
        };
        // Only one with a condition can be refused for having been done.
        attempt.conditions().next().is_some()
            && attempt.resolve(&facts, &mut changes).is_ok()
            && changes.iter().all(is_so)
    }
}
