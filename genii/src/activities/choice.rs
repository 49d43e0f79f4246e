//! The ways to one goal: by an activity on offer, by the planner alone, or by going to find something out.

use std::ops::ControlFlow::{Break, Continue};

use loci_rules::expr::Slot;
use loci_rules::{ActivityId, Bindings, Dice, Expr, Fact, Facts, GoalId, Reason, Short, Step, ThingId, Time};
use smallvec::{SmallVec, smallvec};

use super::DEPTH_MAX;
use super::frame::Frame;
use crate::goals::{CHECK_FIRST, GoalIndex, Goals, Means, priority};
use crate::planner::{Alternatives, Draft, Factors, GOING_TO_SITE, OfferSearch, Offers, Runnable, motivation};
use crate::thought::ThinkContext;

/// How many old beliefs are considered for a check at one time.
const DOUBTS_MAX: usize = 8;
/// How many offers one search may plan for. A long plan counts for several.
const PLANS_MAX: u32 = 4096;
/// How many times more suitable another way must be for one under way to be given up.
const CLEARLY_BETTER: f64 = 1.5;

/// A way to a goal, with the plan for its first round.
#[derive(Clone, Copy, Debug)]
pub struct CandidatePlan {
    pub goal: GoalId,
    pub means: Means,
    pub with: Bindings,
    pub draft: Draft,
    pub first: Runnable,
    /// All its motivations, multiplied.
    pub appeal: f64,
    /// The part of that which comes from its target being near.
    pub opportunism: f64,
}

/// The alternatives of one means, best first.
pub type CandidatePlans = SmallVec<[CandidatePlan; 1]>;

/// Why a goal has no way.
#[derive(Clone, Copy, Debug)]
pub struct Impasse {
    /// `None` if all its ways have failed lately, for reasons already known.
    pub reason: Option<Reason>,
    /// When time alone may open one.
    pub horizon: Time,
}

/// The ways to one of the actor's own goals. With none, the goal is blocked.
pub fn ways_or_block(
    cx: &mut ThinkContext,
    goals: &mut Goals,
    index: GoalIndex,
    priority: f64,
    instance: u32,
) -> CandidatePlans {
    let (goal, mark) = (goals.id(index), cx.beliefs.mark());
    cx.beliefs.trace.borrow_mut().doubts.clear();
    let mut search = Search::new(goal, priority, instance, 0);
    goals.plan_for(cx, Some(index));
    let found = match cx.arena.shunned.contains(&cx.actor()) {
        true => Err(Impasse { reason: None, horizon: Time::NEVER }),
        false => search.ways(cx, goals),
    };
    let impasse = match found {
        Ok(ways) => return ways,
        Err(impasse) => impasse,
    };
    let (now, mut retry_by) = (cx.now(), impasse.horizon);
    if let Some(until) = goals.effort(index).and_then(|effort| effort.shunned(now).map(|shun| shun.until).min()) {
        // Why it shuns them says more than that it does.
        let is_explained = !goals.blockage(cx, index, None).idle;
        goals.blockage(cx, index, impasse.reason.filter(|_| !is_explained));
        goals.block(cx, index, mark, retry_by.min(until));
        return CandidatePlans::new();
    }
    let check_at = goals.blockage(cx, index, impasse.reason).check_at;
    for (due, fact) in old_beliefs(cx) {
        if due.max(check_at) > now {
            retry_by = retry_by.min(due.max(check_at));
            break;
        }
        let drafts = cx.planner(goals.persona, instance, 0).check_on(fact);
        let ways = search.appraise(cx, Means::Errand, Bindings::new(cx.actor(), ThingId::NONE), drafts);
        if !ways.is_empty() {
            goals.blockage(cx, index, None).note_check(now);
            return ways;
        }
    }
    goals.block(cx, index, mark, retry_by);
    CandidatePlans::new()
}

/// The beliefs that stood in the way and are only remembered, each with the time from which it is worth checking.
/// Those due soonest come first.
fn old_beliefs(cx: &ThinkContext) -> SmallVec<[(Time, Fact); DOUBTS_MAX]> {
    let (beliefs, view) = (cx.beliefs, cx.beliefs.view);
    let mut doubts = std::mem::take(&mut beliefs.trace.borrow_mut().doubts);
    doubts.sort_unstable();
    doubts.dedup();
    let hidden = |fact: Fact| cx.rules().may_hide(fact.key());
    let stale = |&fact: &Fact| {
        let thing = fact.thing();
        let remembered = thing != view.actor
            && (view.perceived(thing).is_none() || hidden(fact) && beliefs.memory.recall(view, fact).is_some());
        let seen = beliefs.memory.recall(view, fact).map_or(Time(0), |note| note.seen);
        (remembered && beliefs.location(thing).is_some()).then_some((seen + CHECK_FIRST, fact))
    };
    let mut old: SmallVec<[_; DOUBTS_MAX]> = doubts.iter().filter_map(stale).collect();
    old.sort_unstable();
    old.truncate(DOUBTS_MAX);
    beliefs.trace.borrow_mut().doubts = doubts;
    old
}

/// The search for the ways to one goal.
pub struct Search {
    goal: GoalId,
    priority: f64,
    instance: u32,
    depth: usize,
    /// A way was passed over because it failed lately.
    cool_down: bool,
    /// Counts toward `PLANS_MAX`.
    spent: u32,
}

impl Search {
    pub fn new(goal: GoalId, priority: f64, instance: u32, depth: usize) -> Self {
        Self { goal, priority, instance, depth, cool_down: false, spent: 0 }
    }

    /// For a goal that a step names.
    pub fn below(cx: &ThinkContext, goal: GoalId, instance: u32, depth: usize) -> Self {
        Self::new(goal, priority(cx, goal), instance, depth)
    }

    /// Activities come first, by suitability times appeal and then by nearness.
    /// Failing those, the planner sees to the goal itself.
    pub fn ways(&mut self, cx: &mut ThinkContext, goals: &mut Goals) -> Result<CandidatePlans, Impasse> {
        let goal = cx.rules().goal(self.goal);
        let mut finder = OfferSearch::new(cx.beliefs);
        let bare = Bindings::new(cx.actor(), ThingId::NONE);
        for afar in [false, true] {
            let mut ways = self.best_offer(cx, goals, &mut finder, afar);
            if ways.is_empty() && !afar && goal.own_step.is_some() {
                ways = self.consider(cx, goals, &mut finder, Means::OwnStep, &bare);
            }
            if !ways.is_empty() {
                return Ok(ways);
            }
        }
        if finder.lacks_candidate && !cx.beliefs.view.kind.knows_home {
            let mut planner = cx.planner(goals.persona, self.instance, 0);
            let drafts = planner.explore(planner.start(), true);
            let ways = self.appraise(cx, Means::Errand, bare, drafts);
            if !ways.is_empty() {
                return Ok(ways);
            }
        }
        let reason = if self.cool_down { None } else { Some(finder.reason.unwrap_or(Reason::Unserved(self.goal))) };
        Err(Impasse { reason, horizon: finder.horizon })
    }

    /// An activity whose suitability is fixed has its offers looked for only when their turn comes.
    fn best_offer<'a>(
        &mut self,
        cx: &mut ThinkContext<'a>,
        goals: &mut Goals,
        finder: &mut OfferSearch<'a>,
        afar: bool,
    ) -> CandidatePlans {
        let (rules, mut offers, mut turns) = (cx.rules(), Offers::new(), SmallVec::<[_; 8]>::new());
        let whims = (cx.temperament.wilfulness > 0.0).then(|| cx.dice(self.instance, 0)).filter(|&it| cx.is_wilful(it));
        for &id in &rules.goal(self.goal).served_by {
            if let Some(fixed) = rules.activity(id).fixed_suitability().filter(|&it| it > 0.0 && whims.is_none()) {
                turns.push((fixed, id, None));
                continue;
            }
            let first = offers.len();
            finder.gather(id, afar, &mut offers);
            for (position, offer) in (first as u32..).zip(&offers[first..]) {
                let whim = |dice: Dice| dice.with(Dice::named(&rules.activity(id).name).0).with(position.into());
                turns.push((whims.map_or(offer.suitability, |dice| 1.0 - whim(dice).fraction()), id, Some(position)));
            }
        }
        if turns.len() > 1 {
            turns.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        let (_, ceiling) = motivation::range(rules.persona(goals.persona), cx.temperament, self.goal);
        let (mut best, mut to_beat) = (CandidatePlans::new(), 0.0);
        let mut settled = SmallVec::<[_; 4]>::new();
        for &(suitability, id, position) in &turns {
            if suitability * ceiling <= to_beat {
                break;
            }
            // An activity's offers come nearest first, and a farther one is no better unless the nearer repels.
            let mut weigh = |finder: &mut OfferSearch<'a>, with: &Bindings, _| {
                let ways = self.consider(cx, goals, finder, Means::Activity(id), with);
                let Some(appeal) = ways.first().map(|way| way.appeal) else { return Continue(()) };
                let is_settled =
                    appeal >= 1.0 || best.first().is_some_and(|way| way.means == ways[0].means && way.appeal >= appeal);
                if suitability * appeal > to_beat {
                    (best, to_beat) = (ways, suitability * appeal);
                }
                if is_settled || suitability * ceiling <= to_beat { Break(()) } else { Continue(()) }
            };
            match position.map(|position| &offers[position as usize]) {
                None => _ = finder.visit(id, afar, &mut weigh),
                Some(_) if settled.contains(&id) => {}
                Some(offer) => settled.extend(weigh(finder, &offer.with, (id, suitability)).is_break().then_some(id)),
            }
        }
        best
    }

    /// Plans the first round of one means, unless that is to be left alone for now.
    pub fn consider(
        &mut self,
        cx: &mut ThinkContext,
        goals: &mut Goals,
        finder: &mut OfferSearch,
        means: Means,
        with: &Bindings,
    ) -> CandidatePlans {
        let (rules, goal) = (cx.rules(), self.goal);
        let _lap = cx.beliefs.lap(means.account(goal));
        if let Some(cooldown) = goals
            .cooldown(goal, means, with.cast(means.participants(rules)))
            .filter(|cooldown| cooldown.until > cx.now())
        {
            finder.horizon = finder.horizon.min(cooldown.until);
            self.cool_down |= cooldown.failed;
            finder.refuse(Reason::TookNoTime);
            return CandidatePlans::new();
        }
        if let Some(&thing) = cx.arena.shunned.iter().find(|thing| with.cast(means.participants(rules)).contains(thing))
        {
            finder.refuse(Reason::Eludes(thing));
            return CandidatePlans::new();
        }
        if self.spent >= PLANS_MAX {
            finder.refuse(Reason::OutOfBudget);
            return CandidatePlans::new();
        }
        let steps = means.steps(rules, goal);
        let mut planner = cx.planner(goals.persona, self.instance, 0);
        let drafts = planner.round(with[Slot::FOCUS], steps, GOING_TO_SITE, with);
        self.spent += 1 + planner.work() / 64;
        let Some(&best) = drafts.first() else {
            finder.horizon = finder.horizon.min(planner.horizon());
            finder.refuse(planner.reason());
            return CandidatePlans::new();
        };
        if let Some(&Step::Goal(first)) = steps.first().filter(|_| best.is_empty())
            && let Some(impasse) = self.impasse_below(cx, goals, first)
        {
            finder.horizon = finder.horizon.min(impasse.horizon);
            impasse.reason.map_or_else(|| self.cool_down = true, |reason| finder.refuse(reason));
            return CandidatePlans::new();
        }
        let ways = self.appraise(cx, means, *with, drafts);
        if ways.is_empty() {
            finder.refuse(Reason::Forbidden);
        }
        ways
    }

    /// Why a sub-goal could not be begun. One that is not active, or has nothing to do, is simply passed over.
    fn impasse_below(&self, cx: &mut ThinkContext, goals: &mut Goals, goal: GoalId) -> Option<Impasse> {
        if !goals.activation(cx, cx.rules().goal(goal)).active {
            return None;
        }
        if self.depth + 1 >= DEPTH_MAX || goal == self.goal {
            return Some(Impasse { reason: Some(Reason::TooDeep(goal)), horizon: Time::NEVER });
        }
        let mut search = Self {
            spent: self.spent.saturating_mul(2),
            ..Self::below(cx, goal, self.instance.wrapping_add(1), self.depth + 1)
        };
        search.ways(cx, goals).err().filter(|impasse| !matches!(impasse.reason, Some(Reason::NothingToDo(_))))
    }

    /// Whether the way that would be chosen now is another than a frame's, and clearly more suitable.
    pub fn outdoes(cx: &mut ThinkContext, goals: &mut Goals, frame: &Frame, instance: u32, depth: usize) -> bool {
        let (rules, beliefs, Means::Activity(own)) = (cx.rules(), cx.beliefs, frame.means) else { return false };
        let suitability = |id: ActivityId, with: &Bindings| rules.activity(id).suitability_with(&beliefs, with);
        let bar = (suitability(own, &frame.bindings(cx.actor())) * CLEARLY_BETTER).max(f64::MIN_POSITIVE);
        let could_beat = |&&id: &&ActivityId| match rules.activity(id).suitability {
            None => 1.0 >= bar,
            Some(Expr::Constant(fixed)) => fixed >= bar,
            Some(_) => id != own || rules.activity(id).each == 0,
        };
        let (mut finder, mut offers) = (OfferSearch::new(beliefs), Offers::new());
        rules
            .goal(frame.goal)
            .served_by
            .iter()
            .filter(could_beat)
            .for_each(|&id| finder.gather(id, false, &mut offers));
        if offers.iter().all(|offer| offer.suitability < bar) || cx.is_wilful(cx.dice(frame.instance, 0)) {
            return false;
        }
        let ways = Self::below(cx, frame.goal, instance, depth).ways(cx, goals);
        ways.is_ok_and(|ways| matches!(ways[0].means, Means::Activity(id) if suitability(id, &ways[0].with) >= bar))
    }

    /// The best of the alternatives for a step of an activity under way.
    pub fn best_of(cx: &ThinkContext, goal: GoalId, with: Bindings, drafts: Alternatives) -> Option<Draft> {
        if drafts.len() < 2 && cx.temperament.quirks().strengths.is_empty() || !cx.temperament.is_particular() {
            return drafts.first().copied();
        }
        Self::below(cx, goal, 0, 0).appraise(cx, Means::OwnStep, with, drafts).first().map(|way| way.draft)
    }

    /// Applies the motivations, and drops what they forbid.
    fn appraise(&self, cx: &ThinkContext, means: Means, with: Bindings, drafts: Alternatives) -> CandidatePlans {
        let (goal, site) = (self.goal, with[Slot::FOCUS]);
        if let ([draft], false) = (&drafts[..], cx.temperament.is_particular()) {
            return smallvec![CandidatePlan {
                goal,
                means,
                with,
                draft: *draft,
                first: Runnable::Attend(ThingId::NONE),
                appeal: 1.0,
                opportunism: 1.0
            }];
        }
        let way = |draft: Draft| {
            let outline = cx.arena.outline(site, &draft);
            let factors = Factors::of(&cx.beliefs, cx.temperament, goal, self.priority, &outline);
            let (appeal, opportunism) = (factors.product(), factors.opportunism);
            (appeal > 0.0).then_some(CandidatePlan {
                goal,
                means,
                with,
                draft,
                first: outline.first,
                appeal,
                opportunism,
            })
        };
        let mut ways: CandidatePlans = drafts.iter().copied().filter_map(way).short();
        ways.sort_by(|a, b| b.appeal.total_cmp(&a.appeal));
        ways
    }
}
