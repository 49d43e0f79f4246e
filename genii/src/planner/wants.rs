//! Bringing a condition about: its logic is taken apart, and each comparison is moved the right way until it holds.

use loci_rules::expr::{Comparison, Slot};
use loci_rules::{
    Bindings, Condition, Expr, Fact, Facts, Forecast, Goal, GoodId, Key, Reach, Reason, Reserve, Short, ThingId, number,
};
use smallvec::{SmallVec, smallvec};

use super::aim::{Aim, address};
use super::circles::Guard;
use super::draft::Draft;
use super::hopes::Tried;
use super::options::{Options, Toward};
use super::{Alternatives, CLEARINGS_MAX, Planner, Progress, only};

/// How long a chain of "this needs that" may be.
const CHAIN_MAX: usize = 40;
/// After this many steps toward one number, the plan is carried out so far and then continued.
const REPEATS_MAX: usize = 24;

/// A condition that has no parts.
#[derive(Clone, Copy, Debug)]
pub enum Want<'a> {
    Stated { expr: &'a Expr, with: Bindings, value: bool },
    Goods { holder: ThingId, good: GoodId, amount: u64 },
    Room { holder: ThingId, good: GoodId, amount: u64 },
}

impl<'a> Want<'a> {
    /// A goal's `want`, if that compares the stock of something other than its actor.
    #[inline]
    pub(crate) fn for_a_store(goal: &'a Goal, actor: ThingId) -> Option<Self> {
        let expr @ Expr::Compare(_, pair) = &*goal.want()?.expr else { return None };
        let is_store =
            |side: &Expr| matches!(side, Expr::Stock(holder, _) if **holder != Expr::Participant(Slot::ACTOR));
        pair.iter().any(is_store).then(|| Self::Stated { expr, with: Bindings::new(actor, ThingId::NONE), value: true })
    }

    /// How far it is from holding, or `None` if it does. Whatever lessens this is progress.
    pub fn gap(&self, facts: &impl Facts) -> Option<f64> {
        let shortfall = |needed: u64, there: u64| (needed > there).then(|| (needed - there) as f64);
        match *self {
            Self::Stated { expr: Expr::Compare(operator, pair), ref with, value } => {
                let (left, right) = (pair[0].operand(facts, with), pair[1].operand(facts, with));
                let approachable = !matches!(operator, Comparison::Same | Comparison::Different);
                let gap = if approachable && !(left - right).is_nan() { (left - right).abs() } else { f64::INFINITY };
                (operator.holds(pair, [left, right], facts, with) != value).then_some(gap)
            }
            Self::Stated { expr, ref with, value } => (expr.holds(facts, with) != value).then_some(f64::INFINITY),
            Self::Goods { holder, good, amount } => {
                shortfall(amount + facts.reserved(holder, Reserve::Goods(good)), facts.stock(holder, good).unwrap_or(0))
            }
            Self::Room { holder, good, amount } => {
                let filled = facts.stock(holder, good).unwrap_or(0) + facts.reserved(holder, Reserve::Room(good));
                shortfall(filled + amount, facts.rules().kind(facts.kind_of(holder)).capacity(good))
            }
        }
    }

    fn levers(&self, facts: &impl Facts) -> SmallVec<[Fact; 4]> {
        match *self {
            Self::Stated { expr, ref with, .. } => expr.levers(facts, with),
            Self::Goods { holder, good, .. } | Self::Room { holder, good, .. } => {
                smallvec![Fact::new(holder, Key::Stock(good))]
            }
        }
    }

    /// Whether it is about how much there is of a good.
    pub(super) fn counts(&self, good: GoodId) -> bool {
        match *self {
            Self::Stated { expr, .. } => expr.contains(|node| matches!(*node, Expr::Stock(_, of) if of == good)),
            Self::Goods { good: of, .. } | Self::Room { good: of, .. } => of == good,
        }
    }

    /// How many steps it takes to hold, if the first lessens its `gap` to what is `left`.
    pub(super) fn steps(&self, gap: f64, left: f64) -> u64 {
        let steps = gap / (gap - left);
        let must_pass = matches!(*self, Self::Stated { expr: Expr::Compare(operator, _), value, .. } if operator.apply(0.0, 0.0) != value);
        let whole = number::floor(steps).max(0) as u64;
        whole + u64::from(must_pass || !number::same(whole as f64, steps))
    }

    /// For a want of nothing but more or less of one stock: whose that is, and whether it is more.
    pub(super) fn of_one_stock(&self, facts: &impl Facts) -> Option<(ThingId, bool)> {
        match *self {
            Self::Goods { holder, .. } => Some((holder, true)),
            Self::Room { holder, .. } => Some((holder, false)),
            Self::Stated { expr: Expr::Compare(operator, pair), ref with, value } => {
                let [Expr::Stock(holder, _), Expr::Constant(_)] = &**pair else { return None };
                let is_floor = match operator {
                    Comparison::Greater | Comparison::AtLeast => true,
                    Comparison::Less | Comparison::AtMost => false,
                    _ => return None,
                };
                Some((holder.thing(facts, with).some()?, is_floor == value))
            }
            Self::Stated { .. } => None,
        }
    }

    /// Being in an area, or near something, is brought about by going there.
    pub fn destination(&self, facts: &impl Facts, actor: ThingId) -> Option<ThingId> {
        let Self::Stated { expr, with, value } = self else { return None };
        let mut destination = None;
        expr.walk(&mut |node| {
            let (Expr::Has(pair) | Expr::Distance(pair)) = node else { return };
            destination = match (node, pair[0].thing(facts, with), pair[1].thing(facts, with)) {
                (Expr::Has(_), area, inner) if *value && inner == actor => {
                    area.some().filter(|&area| facts.geography().is_area(area))
                }
                (Expr::Distance(_), one, other) if one == actor || other == actor => {
                    (if one == actor { other } else { one }).some()
                }
                _ => destination,
            };
        });
        destination
    }

    fn aim(&self) -> Aim {
        match *self {
            Self::Stated { expr, with, value } => Aim::Condition { address: address(expr), with, value },
            Self::Goods { holder, good, amount } => Aim::Goods { holder, good, amount },
            Self::Room { holder, good, amount } => Aim::Room { holder, good, amount },
        }
    }

    /// Whether it is an earlier aim but for its amount, or the participants that it does not mention. Needing goods in
    /// order to get more of them is a circle too, and so is needing free hands for one table to free them for another.
    fn repeats(&self, earlier: &Aim) -> bool {
        match (self, earlier) {
            (Self::Goods { holder, good, .. }, Aim::Goods { holder: of, good: what, .. })
            | (Self::Room { holder, good, .. }, Aim::Room { holder: of, good: what, .. }) => {
                (holder, good) == (of, what)
            }
            (Self::Stated { expr, with, value }, Aim::Condition { address: at, with: others, value: wanted }) => {
                let differs = |node: &Expr| matches!(*node, Expr::Participant(slot) | Expr::Variable(slot) | Expr::Named { seen_from: slot, .. } if with[slot] != others[slot]);
                (address(expr), value, with[Slot::ACTOR]) == (*at, wanted, others[Slot::ACTOR])
                    && !expr.contains(differs)
            }
            _ => false,
        }
    }

    /// The same for so many times the amount, as far as its holder can have that much.
    pub(super) fn times(mut self, times: u64, facts: &impl Facts) -> Self {
        if let Self::Goods { holder, good, amount } | Self::Room { holder, good, amount } = &mut self {
            let capacity = facts.rules().kind(facts.kind_of(*holder)).capacity(*good);
            *amount *= times.min(capacity / (*amount).max(1)).max(1);
        }
        self
    }
}

impl<'a> Planner<'a> {
    pub(super) fn achieve(&mut self, draft: Draft, condition: &'a Condition, with: &Bindings) -> Alternatives {
        let found = self.satisfy(draft, &condition.expr, with, true);
        if found.is_empty() && condition.timed {
            condition.forecast(&self.beliefs, with, &mut self.horizon);
        }
        found
    }

    /// Gives an expression this value.
    pub(super) fn satisfy(&mut self, draft: Draft, expr: &'a Expr, with: &Bindings, value: bool) -> Alternatives {
        match (expr, value) {
            (Expr::Not(inner), _) => self.satisfy(draft, inner, with, !value),
            (Expr::All(parts), true) | (Expr::Any(parts), false) => self.satisfy_all(draft, parts, with, value),
            (Expr::Any(_) | Expr::All(_), _) if expr.holds(&self.facts(&draft), with) == value => only(draft),
            (Expr::Any(parts) | Expr::All(parts), _) => {
                let mut found: Alternatives =
                    parts.iter().flat_map(|part| self.satisfy(draft, part, with, value)).collect();
                self.keep_best(&mut found);
                found
            }
            _ => self.pursue(draft, Want::Stated { expr, with: *with, value }, 1),
        }
    }

    /// Tries the parts as they are written. The actor has to end up at the target, so it also tries the others first.
    fn satisfy_all(&mut self, start: Draft, parts: &'a [Expr], with: &Bindings, value: bool) -> Alternatives {
        let mut found = self.satisfy_in_turn(start, (parts, |_| true), with, value);
        let is_elsewhere = |part: &Expr| !part.contains(|node| *node == Expr::Participant(Slot::FOCUS));
        let mut wrong = parts.iter().filter(|part| part.holds(&self.facts(&start), with) != value);
        if !found.is_empty() && wrong.next().is_some_and(|first| !is_elsewhere(first)) && wrong.any(is_elsewhere) {
            let failure = self.failure;
            found.extend(self.satisfy_in_turn(start, (parts, is_elsewhere), with, value));
            self.failure = failure;
            self.keep_best(&mut found);
        }
        found
    }

    /// Sees to the first part that is wrong, again and again, since a later part may undo an earlier.
    fn satisfy_in_turn(
        &mut self,
        start: Draft,
        (parts, comes_first): (&'a [Expr], fn(&Expr) -> bool),
        with: &Bindings,
        value: bool,
    ) -> Alternatives {
        self.iterate(start, CLEARINGS_MAX + parts.len(), |planner, draft, _| {
            let mut all_wrong = (0..parts.len()).filter(|&nth| parts[nth].holds(&planner.facts(&draft), with) != value);
            let Some(first) = all_wrong.next() else { return Progress::Done(draft) };
            let wrong = [first].into_iter().chain(all_wrong).find(|&nth| comes_first(&parts[nth])).unwrap_or(first);
            let mut nearer = planner.satisfy_part(draft, (parts, wrong), with, value);
            // A start on one part is no progress if another can never hold.
            if nearer.iter().any(|draft| draft.open)
                && (first..parts.len())
                    .any(|nth| nth != wrong && planner.satisfy(draft, &parts[nth], with, value).is_empty())
            {
                nearer.retain(|draft| !draft.open);
            }
            nearer.into()
        })
    }

    /// `times` is how often it is going to be wanted, counting this.
    pub(super) fn pursue(&mut self, start: Draft, want: Want<'a>, times: u64) -> Alternatives {
        let mark = self.beliefs.mark();
        let Some(first_gap) = want.gap(&self.facts(&start)) else { return only(start) };
        let read = mark..self.beliefs.mark();
        let is_aim = self.arena.pursuing.is_empty() && self.performing == 0;
        if !self.enter(Guard::of(want, times)) {
            return Alternatives::new();
        }
        let found = self.iterate(start, REPEATS_MAX + 1, |planner, draft, turn| {
            let gap = if turn == 0 { Some(first_gap) } else { want.gap(&planner.facts(&draft)) };
            let Some(gap) = gap else { return Progress::Done(draft) };
            // What lies beyond a pause is planned again when it is due, and an aim need not be shown to be within reach.
            let has_enough = turn == REPEATS_MAX || turn > 0 && is_aim && planner.arena[draft].pauses && planner.hasty;
            let nearer = if !has_enough { planner.approach(draft, &want, gap) } else { only(draft.opened()) };
            // Part of the way is worth going for its own sake, but not for the sake of a step that still cannot follow,
            // unless others may be bringing the rest.
            let stops_short = nearer.is_empty() && turn > 0 && (is_aim || planner.is_shared_haul(&draft));
            if stops_short { Progress::On(draft.opened()) } else { nearer.into() }
        });
        self.leave();
        if found.is_empty() {
            self.beliefs.doubt(read);
        }
        found
    }

    /// Makes a want the innermost that is being brought about. False if that would be a circle, or too long a chain.
    pub(super) fn enter(&mut self, guard: Guard<'a>) -> bool {
        let pursuing = &mut self.arena.pursuing;
        let is_new = pursuing.len() < CHAIN_MAX && !pursuing.iter().any(|earlier| guard.want.repeats(earlier));
        if is_new {
            pursuing.push(guard.want.aim());
            self.guards.push(guard);
        }
        is_new
    }

    pub(super) fn leave(&mut self) {
        self.arena.pursuing.pop();
        self.guards.pop();
    }

    /// One step that lessens the gap.
    pub(super) fn approach(&mut self, draft: Draft, want: &Want<'a>, gap: f64) -> Alternatives {
        if self.arena[draft].spawns {
            return only(draft.opened());
        }
        let options = self.find_options(draft, want, gap);
        let mut found = self.approach_on_foot(draft, want);
        self.choose(draft, &options).iter().copied().push_onto(&mut found);
        self.keep_best(&mut found);
        if found.is_empty() && self.rules.has_hopes {
            found = self.hope(draft, want, gap);
        }
        if found.is_empty() && matches!(want, Want::Stated { .. }) {
            let facts = self.facts(&draft);
            let lever = want.levers(&facts).first().copied();
            // One of the things that are counted says little, and the interaction will quote its whole condition.
            let is_count = matches!(want, Want::Stated { expr: Expr::Compare(..), .. });
            if self.performing > 0 && is_count && lever.is_some_and(|lever| lever.key() == Key::Place) {
                return found;
            }
            let reason = lever.map_or(Reason::OutOfOwnHands, |lever| match lever.key() {
                Key::Prop(prop) if facts.prop(lever.thing(), prop).value == ThingId::NONE.to_value() => {
                    Reason::RefersToNothing(lever)
                }
                _ => Reason::NoWayToChange(lever),
            });
            return self.fail(reason);
        }
        found
    }

    /// The interactions, with their participants, whose effects would lessen a gap.
    pub(crate) fn find_options(&mut self, draft: Draft, want: &Want, gap: f64) -> Options {
        self.options_toward(draft, want, gap, false)
    }

    /// Or with `hopes`, those whose effects might.
    pub(super) fn options_toward(&mut self, draft: Draft, want: &Want, gap: f64, hopes: bool) -> Options {
        let facts = self.facts(&draft);
        let named = match want {
            Want::Stated { expr: Expr::Has(pair), with, .. } => pair[0].thing(&facts, with),
            _ => ThingId::NONE,
        };
        let (mut options, mut tried) = (Options::default(), Tried::new());
        let stock = want.of_one_stock(&facts);
        let must_have = matches!(want, Want::Stated { expr: Expr::Has(_), value: true, .. });
        for lever in &want.levers(&facts) {
            let writers = self.rules.writers_of(lever.key()).iter();
            // What moves goods the wrong way is ruled out before anything is bound.
            let more = stock.map(|(_, more)| more).filter(|_| matches!(lever.key(), Key::Stock(_)));
            for writer in writers.filter(|writer| more != Some(writer.takes_away)) {
                if !self.beliefs.can_perform(writer.interaction)
                    || hopes && !self.rules.interaction(writer.interaction).gambles
                {
                    continue;
                }
                let mut with = Bindings::new(self.actor(), ThingId::NONE);
                match writer.subject {
                    Some(Slot::ACTOR) if lever.thing() != self.actor() => continue,
                    Some(slot) => with[slot] = lever.thing(),
                    None => {}
                }
                if !tried.contains(&(writer.interaction, with)) {
                    tried.push((writer.interaction, with));
                    let kinds = &self.rules.interaction(writer.interaction).targets;
                    self.gather(
                        draft,
                        writer.interaction,
                        with,
                        kinds,
                        Some(Toward { want, gap, named, is_into_named: must_have && writer.puts_in_target, hopes }),
                        &mut options,
                    );
                }
            }
        }
        if let Want::Stated { expr, .. } = want
            && !self.rules.makers.is_empty()
            && expr.contains(|node| !self.rules.kinds_asked_for(node).is_empty())
        {
            self.gather_makers(draft, Toward { hopes, ..Toward::of(want, gap) }, &mut tried, &mut options);
        }
        options
    }

    fn approach_on_foot(&mut self, draft: Draft, want: &Want<'a>) -> Alternatives {
        let Some(destination) = want.destination(&self.facts(&draft), self.actor()) else { return Alternatives::new() };
        for reach in [Reach::BESIDE, Reach::ON] {
            let mut found = self.reach(draft, destination, reach);
            found.retain(|there| there.open || want.gap(&self.facts(there)).is_none());
            if !found.is_empty() {
                return found;
            }
        }
        Alternatives::new()
    }
}
