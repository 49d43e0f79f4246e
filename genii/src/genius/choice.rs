//! Choosing: among the goals, and among the ways to one goal. A goal with no alternative does not compete.

use loci_rules::expr::Slot;
use loci_rules::{Bindings, Fact, Facts, GoalId, Key, Reason, Step, ThingId, Time};
use smallvec::SmallVec;

use super::goals::{CHECK_FIRST, GoalIndex, Goals};
use super::offers::{Offers, Survey};
use super::stack::{DEPTH_MAX, Means, Stack};
use super::{Desk, Happening};
use crate::plan::GOING_TO_SITE;
use crate::planner::Draft;

/// How many old beliefs are considered for a check at one time.
const DOUBTS_MAX: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rivals {
    All,
    /// All but the goal in hand.
    Others,
    /// Only those that have just come up: a priority that merely drifts interrupts nothing.
    Fresh,
}

/// A way to a goal, with the plan for its first round.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub goal: GoalId,
    pub means: Means,
    pub with: Bindings,
    pub draft: Draft,
    pub appeal: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub index: GoalIndex,
    pub way: Way,
}

/// Why a goal has no way.
#[derive(Clone, Copy, Debug)]
pub struct Impasse {
    /// `None` if all its ways have failed lately, for reasons already known.
    pub reason: Option<Reason>,
    /// When time alone may open one.
    pub horizon: Time,
}

/// The best of the rivals, if it beats the goal in hand.
pub fn weigh(desk: &mut Desk, goals: &mut Goals, stack: &Stack, rivals: Rivals) -> Option<Choice> {
    let (rules, beliefs) = (desk.rules(), desk.beliefs);
    let persona = rules.persona(goals.persona);
    let with = Bindings::new(desk.actor(), ThingId::NONE);
    let priority = |id: GoalId| rules.goal(id).priority.value(&beliefs, &with).max(0.0);
    let mut ranked = SmallVec::<[(f64, GoalIndex); 16]>::new();
    for ((index, state), &id) in (0..).zip(&mut goals.states).zip(&persona.goals) {
        let fresh = std::mem::take(&mut state.fresh);
        if state.competes() && (rivals == Rivals::All || index != stack.root && (fresh || rivals == Rivals::Others)) {
            ranked.push((priority(id), index));
        }
    }
    if !ranked.is_empty() {
        desk.happenings.push(Happening::Decided);
    }
    let mut to_beat = match rivals {
        Rivals::All => f64::NEG_INFINITY,
        _ if ranked.is_empty() => return None,
        _ => priority(persona.goals[usize::from(stack.root)]) * stack.appeal * persona.inertia,
    };
    let ceiling = persona.tastes.iter().fold(1.0, |ceiling: f64, (_, taste)| ceiling.max(*taste));
    let mut best = None;
    while let Some(top) = (0..ranked.len()).reduce(|top, next| if ranked[next].0 > ranked[top].0 { next } else { top })
    {
        let (priority, index) = ranked.remove(top);
        if priority * ceiling <= to_beat {
            break;
        }
        if let Some(way) =
            way_or_block(desk, goals, index, stack.instances).filter(|way| priority * way.appeal > to_beat)
        {
            (best, to_beat) = (Some(Choice { index, way }), priority * way.appeal);
        }
    }
    best
}

fn way_or_block(desk: &mut Desk, goals: &mut Goals, index: GoalIndex, instance: u32) -> Option<Way> {
    let (goal, mark) = (goals.id(desk.rules(), index), desk.beliefs.mark());
    desk.beliefs.trace.borrow_mut().doubts.clear();
    let impasse = match best_way(desk, goals, goal, instance, 0) {
        Ok(way) => return Some(way),
        Err(impasse) => impasse,
    };
    let now = desk.now();
    let mut retry_by = impasse.horizon;
    let check_at = goals.trouble(desk, index, impasse.reason).check_at;
    for (due, fact) in old_beliefs(desk) {
        if due.max(check_at) > now {
            retry_by = retry_by.min(due.max(check_at));
            break;
        }
        if let Some(&draft) = desk.planner(goals.persona, instance, 0).check_on(fact).first() {
            goals.trouble(desk, index, None).note_check(now);
            return Some(Way {
                goal,
                means: Means::Errand,
                with: Bindings::new(desk.actor(), ThingId::NONE),
                draft,
                appeal: 1.0,
            });
        }
    }
    goals.block(desk, index, mark, retry_by);
    None
}

/// The beliefs that stood in the way and are only remembered, each with the time from which it is worth checking.
/// Those due soonest come first.
fn old_beliefs(desk: &Desk) -> SmallVec<[(Time, Fact); DOUBTS_MAX]> {
    let (beliefs, view) = (desk.beliefs, desk.beliefs.view);
    let doubts = std::mem::take(&mut beliefs.trace.borrow_mut().doubts);
    let hidden = |fact: Fact| matches!(fact.key(), Key::Prop(prop) if desk.rules().any_spec(prop, |spec| spec.hidden));
    let stale = |&fact: &Fact| {
        let thing = fact.thing();
        let remembered = thing != view.actor
            && (view.around.perceived(thing).is_none() || hidden(fact) && beliefs.memory.recall(fact).is_some());
        let seen = beliefs.memory.recall(fact).map_or(Time(0), |note| note.seen);
        (remembered && beliefs.location(thing).is_some()).then_some((seen + CHECK_FIRST, fact))
    };
    let mut old: SmallVec<[_; DOUBTS_MAX]> = doubts.iter().filter_map(stale).collect();
    old.sort_unstable();
    old.dedup();
    old.truncate(DOUBTS_MAX);
    beliefs.trace.borrow_mut().doubts = doubts;
    old
}

/// Activities come first, the most suitable and then the nearest. Failing those, the planner sees to the goal itself.
pub fn best_way(desk: &mut Desk, goals: &mut Goals, id: GoalId, instance: u32, depth: usize) -> Result<Way, Impasse> {
    let goal = desk.rules().goal(id);
    let mut survey = Survey::new(desk.beliefs);
    let mut search = Search { goal: id, instance, depth, set_back: false };
    let bare = Bindings::new(desk.actor(), ThingId::NONE);
    for afar in [false, true] {
        let mut offers = Offers::new();
        goal.served_by.iter().for_each(|&activity| survey.gather(activity, afar, &mut offers));
        offers.sort_by(|a, b| b.suitability.total_cmp(&a.suitability));
        let mut best: Option<(f64, Way)> = None;
        for offer in offers {
            if best.is_some() && desk.rules().persona(goals.persona).tastes.is_empty() {
                break;
            }
            let way = search.consider(desk, goals, &mut survey, Means::Activity(offer.activity), offer.with);
            let scored = way.map(|way| (offer.suitability * way.appeal, way));
            best = scored.filter(|(score, _)| best.is_none_or(|(to_beat, _)| *score > to_beat)).or(best);
        }
        let own = || {
            (!afar && goal.own_step.is_some())
                .then(|| search.consider(desk, goals, &mut survey, Means::OwnStep, bare))?
        };
        if let Some(way) = best.map(|(_, way)| way).or_else(own) {
            return Ok(way);
        }
    }
    if survey.lacks_candidate && !desk.beliefs.view.kind.knows_home {
        let mut planner = desk.planner(goals.persona, instance, 0);
        if let Some(&draft) = planner.explore(planner.start(), true).first() {
            return Ok(Way { goal: id, means: Means::Errand, with: bare, draft, appeal: 1.0 });
        }
    }
    let reason = if search.set_back { None } else { Some(survey.reason.unwrap_or(Reason::Unserved(id))) };
    Err(Impasse { reason, horizon: survey.horizon })
}

/// The search for a way to one goal.
pub struct Search {
    pub goal: GoalId,
    pub instance: u32,
    pub depth: usize,
    /// A way was passed over because it failed lately.
    pub set_back: bool,
}

impl Search {
    /// Plans the first round of one way, unless that way is to be left alone for now.
    pub fn consider(
        &mut self,
        desk: &mut Desk,
        goals: &mut Goals,
        survey: &mut Survey,
        means: Means,
        with: Bindings,
    ) -> Option<Way> {
        let (rules, goal) = (desk.rules(), self.goal);
        if let Some(setback) = goals
            .setback(goal, means, with.cast(means.participants(rules)))
            .filter(|setback| setback.until > desk.now())
        {
            survey.horizon = survey.horizon.min(setback.until);
            self.set_back |= setback.failed;
            survey.refuse(Reason::TookNoTime);
            return None;
        }
        let steps = means.steps(rules, goal);
        let mut planner = desk.planner(goals.persona, self.instance, 0);
        let Some(&draft) = planner.round(with[Slot::FOCUS], steps, GOING_TO_SITE, &with).first() else {
            survey.horizon = survey.horizon.min(planner.horizon());
            survey.refuse(planner.reason());
            return None;
        };
        let appeal = planner.appeal(&draft);
        if let Some(&Step::Goal(first)) = steps.first().filter(|_| draft.is_empty())
            && goals.standing(desk, rules.goal(first)).active
        {
            let too_deep = Impasse { reason: Some(Reason::TooDeep(first)), horizon: Time::NEVER };
            let inner = if self.depth + 1 < DEPTH_MAX && first != goal {
                best_way(desk, goals, first, self.instance + 1, self.depth + 1)
            } else {
                Err(too_deep)
            };
            if let Err(impasse) = inner {
                survey.horizon = survey.horizon.min(impasse.horizon);
                impasse.reason.map_or_else(|| self.set_back = true, |reason| survey.refuse(reason));
                return None;
            }
        }
        Some(Way { goal, means, with, draft, appeal })
    }
}
