//! The ways to one goal: by an activity on offer, by the planner alone, or by going to find something out.

use std::ops::ControlFlow::{self, Break, Continue};

use loci_rules::expr::Slot;
use loci_rules::{
    ActivityId, Bindings, Dice, Duration, Expr, Fact, Facts, GoalId, Location, Reason, Step, ThingId, Time,
};
use smallvec::SmallVec;

use super::DEPTH_MAX;
use super::frame::Frame;
use crate::goals::{Blockage, CHECK_FIRST, GoalIndex, Goals, Means, priority};
use crate::planner::{Draft, Factors, GOING_TO_SITE, OfferSearch, Offers, Runnable, motivation};
use crate::thought::ThinkContext;

/// How many old beliefs are considered for a check at one time.
const DOUBTS_MAX: usize = 8;
/// How many offers one search may plan for. A long plan counts for several.
const PLANS_MAX: u32 = 4096;
/// How many times more suitable another way must be for one under way to be given up.
const CLEARLY_BETTER: f64 = 1.5;
/// How many times as long a journey is as the wait that may spare it.
const JOURNEY_TO_A_WAIT: i64 = 4;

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

/// A search adds the alternatives of one means to these, best first. They are large, and so are never moved.
pub type CandidatePlans = SmallVec<[CandidatePlan; 4]>;

/// Why a goal has no way.
#[derive(Clone, Copy, Debug)]
pub struct Impasse {
    /// `None` if all its ways have failed lately, for reasons already known.
    pub reason: Option<Reason>,
    /// When time alone may open one.
    pub horizon: Time,
}

/// Adds the ways to one of the actor's own goals. With none, the goal is blocked.
#[inline]
pub fn ways_or_block(
    cx: &mut ThinkContext,
    goals: &mut Goals,
    (index, priority): (GoalIndex, f64),
    instance: u32,
    ways: &mut CandidatePlans,
) {
    let (goal, mark, first) = (goals.id(index), cx.beliefs.mark(), ways.len());
    cx.beliefs.trace.borrow_mut().begin_search();
    let mut search = Search::new(goal, priority, instance, 0, ways);
    goals.plan_for(cx, Some(index));
    let found = match cx.arena.shunned.contains(&cx.actor()) {
        true => Err(Impasse { reason: None, horizon: Time::NEVER }),
        false => search.ways(cx, goals),
    };
    if let Err(impasse) = found {
        return check_or_block(cx, goals, (index, &mut search), mark, impasse);
    }
    let taken = cx.beliefs.trace.borrow().taken;
    if let Some(taken) = taken
        && let Some(until) = worth_waiting_until(cx, goals, index, &ways[first].draft)
    {
        ways.truncate(first);
        goals.blockage(cx, index, Some(Reason::Taken(taken)));
        goals.block(cx, index, mark, until);
    }
}

/// A thing here that is taken may soon be free, so an actor waits for a while before it takes a road to another.
#[inline(never)]
fn worth_waiting_until(cx: &ThinkContext, goals: &Goals, goal: GoalIndex, way: &Draft) -> Option<Time> {
    let (journey, rules) = (cx.arena.journey(way)?, cx.rules());
    let hours_left = rules.goal(goals.id(goal)).during.map(|window| window.phase(rules.clock(cx.now())).changes_in);
    let patience = Duration((journey.0 / JOURNEY_TO_A_WAIT).min(hours_left.map_or(i64::MAX, |left| left.0 / 2)));
    let blockage = goals.blockages.iter().find(|blockage| blockage.goal == goal && !blockage.idle);
    let waited = blockage.map_or(Duration::ZERO, |blockage| blockage.stuck_by(cx.now()));
    (waited < patience).then(|| cx.now() + Duration(patience.0 - waited.0))
}

/// The search began at this `mark`.
#[inline(never)]
fn check_or_block(
    cx: &mut ThinkContext,
    goals: &mut Goals,
    (index, search): (GoalIndex, &mut Search),
    mark: usize,
    impasse: Impasse,
) {
    let (now, mut retry_by) = (cx.now(), impasse.horizon);
    if let Some(until) = goals.effort(index).and_then(|effort| effort.shunned(now).map(|shun| shun.until).min()) {
        // Why it shuns them says more than that it does.
        let is_explained = !goals.blockage(cx, index, None).idle;
        goals.blockage(cx, index, impasse.reason.filter(|_| !is_explained));
        return goals.block(cx, index, mark, retry_by.min(until));
    }
    let Blockage { check_at, idle, .. } = *goals.blockage(cx, index, impasse.reason);
    let has_sites =
        || cx.rules().goal(goals.id(index)).served_by.iter().any(|&id| cx.rules().activity(id).at.is_some());
    for (due, fact) in old_beliefs(cx, idle && !has_sites()) {
        if due.max(check_at) > now {
            retry_by = retry_by.min(due.max(check_at));
            break;
        }
        let drafts = cx.planner(goals.persona, search.instance, 0).check_on(fact);
        if search.appraise(cx, Means::Errand, &Bindings::new(cx.actor(), ThingId::NONE), &drafts) {
            return goals.blockage(cx, index, None).note_check(now);
        }
    }
    goals.block(cx, index, mark, retry_by);
}

/// The beliefs that stood in the way and are only remembered, each with the time from which it is worth checking.
/// Those due soonest come first. One who `stays_near` takes no road for them but the one home.
fn old_beliefs(cx: &ThinkContext, stays_near: bool) -> SmallVec<[(Time, Fact); DOUBTS_MAX]> {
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
        let is_near = |at: Location| !stays_near || [view.here.settlement, view.actor.home()].contains(&at.settlement);
        (remembered && beliefs.location(thing).is_some_and(is_near)).then_some((seen + CHECK_FIRST, fact))
    };
    let mut old: SmallVec<[_; DOUBTS_MAX]> = doubts.iter().filter_map(stale).collect();
    old.sort_unstable();
    old.truncate(DOUBTS_MAX);
    beliefs.trace.borrow_mut().doubts = doubts;
    old
}

/// The best of a goal's offers so far.
struct Best {
    /// Where its ways are among those found.
    first: usize,
    to_beat: f64,
    /// The most that motivations can make of an offer.
    ceiling: f64,
}

impl Best {
    fn may_lose_to(&self, suitability: f64) -> bool {
        suitability * self.ceiling > self.to_beat
    }
}

/// The search for the ways to one goal.
pub struct Search<'w> {
    found: &'w mut CandidatePlans,
    goal: GoalId,
    priority: f64,
    instance: u32,
    depth: usize,
    /// A way was passed over because it failed lately.
    cool_down: bool,
    /// Counts toward `PLANS_MAX`.
    spent: u32,
}

impl<'w> Search<'w> {
    pub fn new(goal: GoalId, priority: f64, instance: u32, depth: usize, found: &'w mut CandidatePlans) -> Self {
        Self { found, goal, priority, instance, depth, cool_down: false, spent: 0 }
    }

    /// For a goal that a step names.
    pub fn below(cx: &ThinkContext, goal: GoalId, instance: u32, depth: usize, found: &'w mut CandidatePlans) -> Self {
        Self::new(goal, priority(cx, goal), instance, depth, found)
    }

    /// Activities come first, by suitability times appeal and then by nearness.
    /// Failing those, the planner sees to the goal itself.
    pub fn ways(&mut self, cx: &mut ThinkContext, goals: &mut Goals) -> Result<(), Impasse> {
        let mut finder = OfferSearch::new(cx.beliefs);
        if self.best_offer(cx, goals, &mut finder, false) { Ok(()) } else { self.other_ways(cx, goals, &mut finder) }
    }

    #[inline(never)]
    fn other_ways<'a>(
        &mut self,
        cx: &mut ThinkContext<'a>,
        goals: &mut Goals,
        finder: &mut OfferSearch<'a>,
    ) -> Result<(), Impasse> {
        let bare = &Bindings::new(cx.actor(), ThingId::NONE);
        if cx.rules().goal(self.goal).own_step.is_some() && self.consider(cx, goals, finder, Means::OwnStep, bare)
            || self.best_offer(cx, goals, finder, true)
        {
            return Ok(());
        }
        if finder.lacks_candidate && !cx.beliefs.view.kind.knows_home {
            let mut planner = cx.planner(goals.persona, self.instance, 0);
            let drafts = planner.explore(planner.start(), true);
            if self.appraise(cx, Means::Errand, bare, &drafts) {
                return Ok(());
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
    ) -> bool {
        let (rules, goal) = (cx.rules(), cx.rules().goal(self.goal));
        let (_, ceiling) = motivation::range(rules.persona(goals.persona), cx.temperament, self.goal);
        let mut best = Best { first: self.found.len(), to_beat: 0.0, ceiling };
        let whims = (cx.temperament.wilfulness > 0.0).then(|| cx.dice(self.instance, 0)).filter(|&it| cx.is_wilful(it));
        match goal.by_suitability.as_ref().filter(|_| whims.is_none()) {
            Some(turns) => {
                for &(suitability, id) in turns {
                    if !best.may_lose_to(suitability) {
                        break;
                    }
                    _ = finder.visit(id, afar, &mut |finder, with, _| {
                        self.weigh(cx, goals, finder, (id, suitability, with), &mut best)
                    });
                }
            }
            None => self.rank_offers(cx, goals, (finder, afar), whims, &mut best),
        }
        self.found.len() > best.first
    }

    /// For a goal whose offers have to be found before their order is known.
    #[inline(never)]
    fn rank_offers<'a>(
        &mut self,
        cx: &mut ThinkContext<'a>,
        goals: &mut Goals,
        (finder, afar): (&mut OfferSearch<'a>, bool),
        whims: Option<Dice>,
        best: &mut Best,
    ) {
        let (rules, mut offers, mut turns) = (cx.rules(), Offers::new(), SmallVec::<[_; 8]>::new());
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
        turns.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut settled = SmallVec::<[_; 4]>::new();
        for &(suitability, id, position) in &turns {
            if !best.may_lose_to(suitability) {
                break;
            }
            let mut weigh = |finder: &mut OfferSearch<'a>, with: &Bindings, _| {
                self.weigh(cx, goals, finder, (id, suitability, with), best)
            };
            match position.map(|position| &offers[position as usize]) {
                None => _ = finder.visit(id, afar, &mut weigh),
                Some(_) if settled.contains(&id) => {}
                Some(offer) => settled.extend(weigh(finder, &offer.with, (id, suitability)).is_break().then_some(id)),
            }
        }
    }

    /// Keeps the ways of one offer if they are the best so far. An activity's offers come nearest first, and a farther one
    /// is no better unless the nearer repels, so this mostly breaks off.
    #[inline(never)]
    fn weigh(
        &mut self,
        cx: &mut ThinkContext,
        goals: &mut Goals,
        finder: &mut OfferSearch,
        (id, suitability, with): (ActivityId, f64, &Bindings),
        best: &mut Best,
    ) -> ControlFlow<()> {
        let (means, own) = (Means::Activity(id), self.found.len());
        if !self.consider(cx, goals, finder, means, with) {
            return Continue(());
        }
        let (earlier, appeal) = (self.found[best.first..own].first(), self.found[own].appeal);
        let is_settled = appeal >= 1.0 || earlier.is_some_and(|way| way.means == means && way.appeal >= appeal);
        if suitability * appeal > best.to_beat {
            best.to_beat = suitability * appeal;
            if own > best.first {
                self.found.drain(best.first..own);
            }
        } else {
            self.found.truncate(own);
        }
        if is_settled || !best.may_lose_to(suitability) { Break(()) } else { Continue(()) }
    }

    /// Plans the first round of one means, unless that is to be left alone for now. True if it has found a way.
    pub fn consider(
        &mut self,
        cx: &mut ThinkContext,
        goals: &mut Goals,
        finder: &mut OfferSearch,
        means: Means,
        with: &Bindings,
    ) -> bool {
        let (rules, goal) = (cx.rules(), self.goal);
        let _lap = cx.beliefs.lap(means.account(goal));
        let is_free = goals.cooldowns.is_empty() && cx.arena.shunned.is_empty() && self.spent < PLANS_MAX;
        if !is_free && self.leaves_alone(cx, goals, finder, (means, with.cast(means.participants(rules)))) {
            return false;
        }
        let steps = means.steps(rules, goal);
        let mut planner = cx.planner(goals.persona, self.instance, 0);
        let drafts = planner.round(with[Slot::FOCUS], steps, GOING_TO_SITE, with);
        self.spent += 1 + planner.work() / 64;
        let Some(&best) = drafts.first() else {
            finder.horizon = finder.horizon.min(planner.horizon());
            finder.refuse(planner.reason());
            return false;
        };
        if let Some(&Step::Goal(first)) = steps.first().filter(|_| best.is_empty())
            && let Some(impasse) = self.impasse_below(cx, goals, first)
        {
            finder.horizon = finder.horizon.min(impasse.horizon);
            impasse.reason.map_or_else(|| self.cool_down = true, |reason| finder.refuse(reason));
            return false;
        }
        let is_allowed = self.appraise(cx, means, with, &drafts);
        if !is_allowed {
            finder.refuse(Reason::Forbidden);
        }
        is_allowed
    }

    #[inline(never)]
    fn leaves_alone(
        &mut self,
        cx: &ThinkContext,
        goals: &Goals,
        finder: &mut OfferSearch,
        (means, cast): (Means, &[ThingId]),
    ) -> bool {
        if let Some(cooldown) = goals.cooldown(self.goal, means, cast).filter(|cooldown| cooldown.until > cx.now()) {
            finder.horizon = finder.horizon.min(cooldown.until);
            self.cool_down |= cooldown.failed;
            finder.refuse(Reason::TookNoTime);
        } else if let Some(&thing) = cx.arena.shunned.iter().find(|thing| cast.contains(thing)) {
            finder.refuse(Reason::Eludes(thing));
        } else if self.spent >= PLANS_MAX {
            finder.refuse(Reason::OutOfBudget);
        } else {
            return false;
        }
        true
    }

    /// Why a sub-goal could not be begun. One that is not active, or has nothing to do, is simply passed over.
    #[inline(never)]
    fn impasse_below(&self, cx: &mut ThinkContext, goals: &mut Goals, goal: GoalId) -> Option<Impasse> {
        if !goals.activation(cx, cx.rules().goal(goal)).active {
            return None;
        }
        if self.depth + 1 >= DEPTH_MAX || goal == self.goal {
            return Some(Impasse { reason: Some(Reason::TooDeep(goal)), horizon: Time::NEVER });
        }
        let found = &mut CandidatePlans::new();
        let mut search = Search {
            spent: self.spent.saturating_mul(2),
            ..Search::below(cx, goal, self.instance.wrapping_add(1), self.depth + 1, found)
        };
        search.ways(cx, goals).err().filter(|impasse| !matches!(impasse.reason, Some(Reason::NothingToDo(_))))
    }

    /// Whether the way that would be chosen now is another than a frame's, and clearly more suitable.
    pub fn outdoes(cx: &mut ThinkContext, goals: &mut Goals, frame: &Frame, instance: u32, depth: usize) -> bool {
        let Means::Activity(own) = frame.means else { return false };
        let is_first_of_all = |turns: &Vec<(f64, ActivityId)>| turns.first().is_some_and(|&(_, id)| id == own);
        !cx.rules().goal(frame.goal).by_suitability.as_ref().is_some_and(is_first_of_all)
            && Self::find_better(cx, goals, (frame, own), instance, depth)
    }

    #[inline(never)]
    fn find_better(
        cx: &mut ThinkContext,
        goals: &mut Goals,
        (frame, own): (&Frame, ActivityId),
        instance: u32,
        depth: usize,
    ) -> bool {
        let (rules, beliefs) = (cx.rules(), cx.beliefs);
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
        let ways = &mut CandidatePlans::new();
        let found = Search::below(cx, frame.goal, instance, depth, ways).ways(cx, goals);
        found.is_ok_and(|()| matches!(ways[0].means, Means::Activity(id) if suitability(id, &ways[0].with) >= bar))
    }

    /// The best of the alternatives for a step of an activity under way.
    pub fn best_of(cx: &ThinkContext, goal: GoalId, with: &Bindings, drafts: &[Draft]) -> Option<Draft> {
        if drafts.len() < 2 && cx.temperament.quirks().strengths.is_empty() || !cx.temperament.is_particular() {
            return drafts.first().copied();
        }
        let ways = &mut CandidatePlans::new();
        Search::below(cx, goal, 0, 0, ways).appraise(cx, Means::OwnStep, with, drafts).then(|| ways[0].draft)
    }

    /// Applies the motivations, and keeps what they do not forbid. True if that is anything.
    #[inline(never)]
    fn appraise(&mut self, cx: &ThinkContext, means: Means, with: &Bindings, drafts: &[Draft]) -> bool {
        let (goal, before) = (self.goal, self.found.len());
        for &draft in drafts {
            let (mut first, mut appeal, mut opportunism) = (Runnable::Attend(ThingId::NONE), 1.0, 1.0);
            if drafts.len() > 1 || cx.temperament.is_particular() {
                let outline = cx.arena.outline(with[Slot::FOCUS], &draft);
                let factors = Factors::of(&cx.beliefs, cx.temperament, goal, self.priority, &outline);
                (first, appeal, opportunism) = (outline.first, factors.product(), factors.opportunism);
            }
            if appeal > 0.0 {
                self.found.push(CandidatePlan { goal, means, with: *with, draft, first, appeal, opportunism });
            }
        }
        if drafts.len() > 1 {
            self.found[before..].sort_by(|a, b| b.appeal.total_cmp(&a.appeal));
        }
        self.found.len() > before
    }
}
