//! Keeping a plan from undoing what it is for, as a hauler would that loads at the crate which it is filling.
//!
//! Each want that the search is in the middle of has a *guard*, which refuses the steps that would carry its goods the
//! wrong way. Spending in order to gain is allowed, so whatever else sets a want back is judged by whether it pays.

use loci_rules::expr::{Comparison, Slot};
use loci_rules::state::STOCK_MAX;
use loci_rules::{
    Attempt, Bindings, Change, Changes, Condition, Effect, Expr, InteractionId, Obstacle, Step, Target, Time,
};

use super::draft::{Draft, Prospect};
use super::hypothesis::Hypothesis;
use super::options::Opening;
use super::wants::Want;
use super::{Alternatives, Planner};

/// How many times an interaction is tried in thought, to see whether it makes up for what it took to prepare.
const TRIALS_MAX: usize = 64;

/// Which steps may not set a want back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Refuses {
    Nothing,
    /// Those that do nothing but move its goods, and are taken for the sake of those goods.
    Carrying,
    /// Those, whatever else they do.
    Moving,
    Anything,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Guard<'a> {
    pub want: Want<'a>,
    /// How many times over it is going to be wanted.
    pub times: u64,
    /// It is not lifted even where there is no other way.
    firm: bool,
    refuses: Refuses,
    has_refused: bool,
}

impl<'a> Guard<'a> {
    pub fn of(want: Want<'a>, times: u64) -> Self {
        Self { want, times, firm: false, refuses: Refuses::Moving, has_refused: false }
    }

    pub fn firm(want: Want<'a>) -> Self {
        Self { firm: true, ..Self::of(want, 1) }
    }

    /// For a part of an `and` that compares stocks.
    fn of_part(part: &'a Expr, with: &Bindings, value: bool) -> Option<Self> {
        match part {
            Expr::Not(inner) => Self::of_part(inner, with, !value),
            Expr::Compare(..) if part.contains(|node| matches!(node, Expr::Stock(..))) => {
                Some(Self::of(Want::Stated { expr: part, with: *with, value }, 1))
            }
            _ => None,
        }
    }
}

fn only_carries(changes: &[Change]) -> bool {
    changes.iter().all(|change| match *change {
        Change::Goods { from, to, .. } => !from.is_none() && !to.is_none(),
        _ => matches!(change, Change::Emit(_) | Change::Emitted { .. }),
    })
}

impl<'a> Planner<'a> {
    /// Whether a guard refuses the step between two drafts.
    #[inline(never)]
    pub(super) fn is_refused(&mut self, before: Draft, after: Draft, changes: &[Change]) -> bool {
        let Some((served, outer)) = self.guards.split_last() else { return false };
        let moves_goods_of = |guard: &Guard| {
            changes.iter().any(|change| {
                matches!(*change, Change::Goods { good, from, to, .. }
                    if !from.is_none() && !to.is_none() && served.want.counts(good) && guard.want.counts(good))
            })
        };
        let refusing = outer.iter().position(|guard| {
            let is_concerned = match guard.refuses {
                Refuses::Nothing => false,
                Refuses::Carrying => moves_goods_of(guard) && only_carries(changes),
                Refuses::Moving => moves_goods_of(guard),
                Refuses::Anything => true,
            };
            is_concerned && self.is_nearer(&guard.want, before, after)
        });
        refusing.map(|guard| self.guards[guard].has_refused = true).is_some()
    }

    /// Whether a want is nearer to holding in one draft than in another, apart from what time does meanwhile.
    fn is_nearer(&self, want: &Want, one: Draft, other: Draft) -> bool {
        let time = self.arena[one].time.max(self.arena[other].time);
        let gap =
            |draft| want.gap(&Hypothesis { prospect: &Prospect { time, ..self.arena[draft] }, ..self.facts(&draft) });
        match [one, other].map(gap) {
            [Some(one), Some(other)] => Comparison::Less.apply(one, other),
            [one, other] => one.is_none() && other.is_some(),
        }
    }

    /// Plans an opening toward the innermost want, if there is one, such that the want is the better for it.
    pub(super) fn take(&mut self, draft: Draft, opening: Opening) -> Alternatives {
        let Some(&Guard { firm, .. }) = self.guards.last().filter(|_| !opening.hopes) else {
            let mut ways = self.perform_opening(draft, opening, 1);
            ways.iter_mut().for_each(|way| way.open |= opening.hopes);
            return ways;
        };
        let (own, times) = (self.guards.len() - 1, self.times_needed(draft, opening));
        self.guards[own].has_refused = false;
        let mut ways = self.perform_opening(draft, opening, times);
        let found_any = !ways.is_empty();
        ways.retain(|way| way.open || self.pays(draft, *way, opening) != Some(false));
        if !ways.is_empty() || !found_any && (firm || !self.guards[own].has_refused) {
            return ways;
        }
        // Either its own stock is no place to start from after all, or it is the only one, as with seed corn.
        self.guards[own].refuses = if found_any { Refuses::Anything } else { Refuses::Nothing };
        ways = self.perform_opening(draft, opening, if found_any { times } else { 1 });
        ways.retain(|way| found_any || !way.open && self.pays(draft, *way, opening) == Some(true));
        self.guards[own].refuses = Refuses::Moving;
        ways
    }

    /// Whether a way leaves the innermost want better off, at once or when its last interaction is repeated.
    /// It does not if it must be prepared again, and is then back where it was. `None` if that does not show.
    fn pays(&mut self, start: Draft, way: Draft, opening: Opening) -> Option<bool> {
        let want = self.guards.last()?.want;
        if self.arena.pieces_since(start, way).filter(|op| op.act.is_some()).count() == 1
            || self.is_nearer(&want, way, start)
            || want.gap(&self.facts(&way)).is_none()
        {
            return Some(true);
        }
        let (deadline, failure) = (std::mem::replace(&mut self.deadline, Time::NEVER), self.failure);
        let (mut last, mut low_point, mut verdict) = (way, way, None);
        for _ in 0..TRIALS_MAX {
            let again = self.perform_opening(last, opening, 1);
            let Some(&next) = again.first().filter(|next| !next.open) else { break };
            if self.is_nearer(&want, next, start) {
                verdict = Some(true);
                break;
            }
            if !self.is_nearer(&want, next, last)
                && !self.is_nearer(&want, next, std::mem::replace(&mut low_point, next))
            {
                verdict = Some(false);
                break;
            }
            last = next;
        }
        (self.deadline, self.failure) = (deadline, failure);
        verdict
    }

    /// Clears the way for a `do` step. One that hands goods over is not to fetch them from whom they are for, and one that
    /// takes goods is not to make room by putting them back.
    #[inline(never)]
    pub(super) fn clear_for_step(&mut self, draft: Draft, attempt: &Attempt<'a>, obstacle: Obstacle) -> Alternatives {
        let (actor, mut changes) = (attempt.with[Slot::ACTOR], Changes::new());
        if attempt.resolve(&self.facts(&draft), &mut changes).is_err() {
            changes.clear();
        }
        self.guards.extend(changes.iter().filter_map(|change| {
            let amount = STOCK_MAX + 1;
            let want = match *change {
                Change::Goods { good, from, to, .. } if from == actor => {
                    Want::Goods { holder: to.some()?, good, amount }
                }
                Change::Goods { good, from, to, .. } if to == actor => {
                    Want::Room { holder: from.some()?, good, amount }
                }
                _ => return None,
            };
            Some(Guard { refuses: Refuses::Carrying, ..Guard::of(want, 1) })
        }));
        let cleared = self.clear(draft, attempt, obstacle, 1);
        // A step that does something else as well is worth taking even so.
        if self.lift_guards(0) && cleared.is_empty() && !only_carries(&changes) {
            return self.clear(draft, attempt, obstacle, 1);
        }
        cleared
    }

    /// Whether an opening only carries back what a step with a given target carries.
    pub(super) fn reverses_a_step(&self, draft: Draft, opening: &Opening, round: &[Step], with: &Bindings) -> bool {
        let facts = self.facts(&draft);
        let carried = |id: InteractionId, with: Bindings| {
            let mut effects = self.rules.interaction(id).then.iter();
            effects.find_map(|effect| match effect {
                Effect::Goods { good, from: Some(from), to: Some(to), .. } => {
                    Some((*good, [from, to].map(|end| end.thing(&facts, &with))))
                }
                _ => None,
            })
        };
        let is_plain = self.rules.interaction(opening.interaction).then.len() == 1;
        let Some((good, [from, to])) = is_plain.then(|| carried(opening.interaction, opening.with)).flatten() else {
            return false;
        };
        round.iter().any(|step| match step {
            Step::Do { interaction, target: Target::Given(target), .. }
                if self.rules.interaction(*interaction).then.len() == 1 =>
            {
                carried(*interaction, Bindings::new(self.actor(), target.thing(&facts, with)))
                    == Some((good, [to, from]))
            }
            _ => false,
        })
    }

    /// An `achieve` step. For one store it robs another that the actor keeps only if there is no other way.
    #[inline(never)]
    pub(super) fn achieve_step(&mut self, draft: Draft, condition: &'a Condition, with: &Bindings) -> Alternatives {
        let (rules, actor) = (self.rules, self.actor());
        let kept = self.arena.stocking.iter().skip(1).filter_map(|&goal| Want::for_a_store(rules.goal(goal), actor));
        self.guards.extend(kept.map(|want| Guard { refuses: Refuses::Carrying, ..Guard::of(want, 1) }));
        let found = self.achieve(draft, condition, with);
        if self.lift_guards(0) && found.is_empty() { self.achieve(draft, condition, with) } else { found }
    }

    /// Sees to one part of an `and` without robbing another, unless that can be made up for from elsewhere.
    pub(super) fn satisfy_part(
        &mut self,
        draft: Draft,
        (parts, own): (&'a [Expr], usize),
        with: &Bindings,
        value: bool,
    ) -> Alternatives {
        let Some(guard) = Guard::of_part(&parts[own], with, value) else {
            return self.satisfy(draft, &parts[own], with, value);
        };
        let (mark, others) = (self.guards.len(), parts[..own].iter().chain(&parts[own + 1..]));
        self.guards.extend(others.clone().filter_map(|part| Guard::of_part(part, with, value)));
        let found = self.satisfy(draft, &parts[own], with, value);
        if !(self.lift_guards(mark) && found.is_empty()) {
            return found;
        }
        let mut found = self.satisfy(draft, &parts[own], with, value);
        self.guards.push(guard);
        found.retain(|way| others.clone().all(|part| !self.satisfy(way.closed(), part, with, value).is_empty()));
        self.guards.pop();
        found
    }

    /// Lifts all but the first few. True if any of them has refused a step.
    fn lift_guards(&mut self, kept: usize) -> bool {
        self.guards.drain(kept..).any(|guard| guard.has_refused)
    }
}
