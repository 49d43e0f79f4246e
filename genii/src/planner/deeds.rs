//! Planning one interaction: clearing what stands in its way, walking to its target, and supposing its effects.

use loci_rules::expr::Slot;
use loci_rules::{
    Attempt, Bindings, Changes, Expr, Facts, Forecast, Geography, InteractionId, KindId, Obstacle, Reason, Step,
    Target, ThingId, why_void,
};
use smallvec::SmallVec;

use super::draft::{Draft, Item};
use super::options::Options;
use super::plan::{Act, attempt_dice};
use super::wants::Want;
use super::{Alternatives, CLEARINGS_MAX, Planner, Progress, only};

impl<'a> Planner<'a> {
    /// A `do` step: the interaction on a given target, on any of a kind, or on anything that suffers it.
    /// It is one of the steps of a `round`.
    pub(super) fn deed(
        &mut self,
        draft: Draft,
        (id, target, others): (InteractionId, &Target, &[Expr]),
        round: &[Step],
        with: &Bindings,
    ) -> Alternatives {
        let mut bindings = Bindings::new(self.actor(), ThingId::NONE);
        let rule = self.rules.interaction(id);
        let kinds = match target {
            Target::Given(expr) => {
                let mark = self.beliefs.mark();
                bindings[Slot::FOCUS] = expr.thing(&self.facts(&draft), with);
                if bindings[Slot::FOCUS].is_none() {
                    self.beliefs.doubt_since(mark);
                    return self.fail(Reason::NoTarget(id));
                }
                if rule.with.is_empty() {
                    let times =
                        if self.arena.stocking.is_empty() { 1 } else { self.rounds_needed(draft, id, bindings) };
                    return self.perform(draft, id, bindings, times);
                }
                &rule.targets
            }
            Target::AnyOf(kind) => &self.rules.kind(*kind).family,
            Target::Any => &rule.targets,
        };
        for (selector, given) in rule.with.iter().zip(others) {
            let (mark, facts) = (self.beliefs.mark(), self.facts(&draft));
            bindings[selector.slot] = given.thing(&facts, with);
            if bindings[selector.slot].is_none() {
                let (obstacle, target_kind) = (why_void(given, &facts, with), self.beliefs.view.body.kind);
                self.beliefs.doubt_since(mark);
                return self.fail(Reason::Obstacle { interaction: id, target_kind, obstacle });
            }
        }
        self.choose_participants(draft, (id, target), (bindings, kinds), round, with)
    }

    #[inline(never)]
    fn choose_participants(
        &mut self,
        draft: Draft,
        (id, target): (InteractionId, &Target),
        (given, kinds): (Bindings, &[KindId]),
        round: &[Step],
        with: &Bindings,
    ) -> Alternatives {
        let mut options = Options::default();
        self.gather(draft, id, given, kinds, None, &mut options);
        if !matches!(target, Target::Given(_)) {
            options.openings.retain(|opening| !self.reverses_a_step(draft, opening, round, with));
        }
        self.choose(draft, &options)
    }

    /// Sees to an interaction's conditions, walks to its target and does it, for the first of so many `times`.
    pub(super) fn perform(&mut self, start: Draft, id: InteractionId, with: Bindings, times: u64) -> Alternatives {
        if self.temperament.taste(id) == 0.0 {
            return self.fail(Reason::Distasteful(id));
        }
        if self.arena.shunned.contains(&with[Slot::FOCUS]) {
            return self.fail(Reason::Eludes(with[Slot::FOCUS]));
        }
        let attempt = Attempt::new(self.rules, &self.beliefs, id, with);
        let (mut changes, mut checked, mut there, mut must_load) = (Changes::new(), None, None, times > 1);
        self.performing += 1;
        let mut found = self.iterate(start, CLEARINGS_MAX, |planner, draft, _| {
            let (target, reach) = (attempt.target(), attempt.interaction.reach);
            let stands = checked.is_some_and(|earlier| planner.arena.has_only_walked(earlier, draft))
                && !attempt.interaction.minds_the_walk;
            let verdict = if stands { Ok(()) } else { attempt.check(&planner.facts(&draft), &mut changes) };
            checked = verdict.is_ok().then_some(draft);
            match verdict {
                Err(obstacle) if planner.guards.is_empty() => {
                    return planner.clear_for_step(draft, &attempt, obstacle).into();
                }
                Err(obstacle) => return planner.clear(draft, &attempt, obstacle, times).into(),
                Ok(()) => {}
            }
            if target != planner.actor()
                && there != Some(draft)
                && let Some(walks) = planner.walks_to(draft, target, reach)
            {
                // What was done on the way may have moved the target.
                there = walks.first().copied().filter(|&there| planner.arena.has_only_walked(draft, there));
                let loaded = walks.first().copied().filter(|_| std::mem::take(&mut must_load));
                let loaded = loaded.map(|there| planner.load_up(draft, (&attempt, &changes), times, there));
                return loaded
                    .filter(|&it| planner.arena.goes_beyond(draft, it))
                    .map_or_else(|| walks.into(), Progress::On);
            }
            match planner.carry_out(draft, &attempt, &mut changes) {
                Ok(Some(done)) => Progress::Done(done),
                Ok(None) => Progress::Nearer(Alternatives::new()),
                Err(obstacle) => Progress::Nearer(planner.give_up(&attempt, obstacle)),
            }
        });
        self.performing -= 1;
        for draft in found.iter_mut().filter(|draft| draft.open) {
            *draft = self.arena.add(*draft, Item::Expected(id));
        }
        found
    }

    /// `None` if it would undo what it is a step toward.
    fn carry_out(&mut self, draft: Draft, attempt: &Attempt, changes: &mut Changes) -> Result<Option<Draft>, Obstacle> {
        let rule = attempt.interaction;
        let (facts, here) = (self.facts(&draft), self.arena[draft].here);
        let is_around = |thing| self.atlas.is_area(thing) && self.atlas.area_contains(thing, here);
        let elsewhere = |&&thing: &&ThingId| {
            facts.location(thing).is_none_or(|at| at.settlement != here.settlement) && !is_around(thing)
        };
        if let Some(&thing) = attempt.cast()[1..].iter().find(elsewhere) {
            return Err(Obstacle::OutOfReach(thing));
        }
        let dice =
            || if self.in_step { self.dice } else { attempt_dice(self.atlas, self.dice, rule, attempt.target()) };
        let takes = match &rule.timing {
            Some(timing) => timing.duration(&facts, &attempt.with, dice()),
            None => rule.duration(draft.step, dice),
        };
        let act = Act::Do { interaction: attempt.id, cast: SmallVec::from_slice(attempt.cast()) };
        let done = self.push(draft, act, takes);
        if attempt.conditions().any(|condition| condition.timed) {
            let checked = attempt.check(&self.facts(&done), changes);
            // The time is too short now, and the next chance may be as brief.
            for condition in attempt.conditions().filter(|_| checked.is_err()) {
                condition.forecast(&self.beliefs, &attempt.with, &mut self.horizon);
            }
            checked?;
        }
        if self.is_last_step && self.performing == 1 && self.guards.is_empty() {
            return Ok(Some(done));
        }
        let after = self.arena.suppose(self.beliefs, done, changes);
        Ok((self.guards.len() < 2 || !self.is_refused(done, after, changes)).then_some(after))
    }

    #[inline(never)]
    pub(super) fn clear(
        &mut self,
        draft: Draft,
        attempt: &Attempt<'a>,
        obstacle: Obstacle,
        times: u64,
    ) -> Alternatives {
        let cleared = match obstacle {
            _ if self.arena[draft].spawns => only(draft.opened()),
            Obstacle::Unmet(position) => match attempt.conditions().nth(position.into()) {
                Some(condition) => self.achieve(draft, condition, &attempt.with),
                None => Alternatives::new(),
            },
            Obstacle::Lacks { holder, good, amount } => self.pursue(draft, Want::Goods { holder, good, amount }, times),
            Obstacle::NoRoom { holder, good, amount } => self.pursue(draft, Want::Room { holder, good, amount }, times),
            Obstacle::Shut(container) => match &self.rules.kind(self.beliefs.kind_of(container)).accessible {
                Some(open) => self.achieve(draft, open, &Bindings::new(self.actor(), container)),
                None => Alternatives::new(),
            },
            Obstacle::Missing(thing) => return self.search_for(draft, thing),
            Obstacle::HeldByAnother(thing) => {
                let mark = self.beliefs.mark();
                self.beliefs.place(thing);
                self.beliefs.doubt_since(mark);
                Alternatives::new()
            }
            _ => Alternatives::new(),
        };
        if cleared.is_empty() { self.give_up(attempt, obstacle) } else { cleared }
    }

    #[cold]
    fn give_up(&mut self, attempt: &Attempt, obstacle: Obstacle) -> Alternatives {
        let target_kind = self.beliefs.kind_of(attempt.target());
        if let Obstacle::Claimed(thing) = obstacle
            && attempt.conditions().all(|condition| condition.holds(&self.beliefs, &attempt.with))
        {
            self.beliefs.note_taken(thing);
        }
        self.fail(Reason::Obstacle { interaction: attempt.id, target_kind, obstacle })
    }
}
