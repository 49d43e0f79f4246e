//! Weighing the goals against each other, by their alternatives. A goal with no alternative does not compete.

use loci_rules::{Facts, GoalId, ThingId, trim};
use smallvec::SmallVec;

use super::Stack;
use super::choice::{CandidatePlans, ways_or_block};
use crate::goals::{Entry, GoalIndex, Goals};
use crate::planner::{Act, Draft, Factors, Op, Outline, Runnable, motivation};
use crate::thought::{Report, ThinkContext};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rivals {
    /// Only the goals that have just come up: a priority that merely drifts interrupts nothing.
    Fresh,
    All,
    /// All, and each is planned for even if it cannot win, to explain a choice.
    Exhaustive,
}

/// What an alternative would have the genius do.
#[derive(Clone, Copy, Debug)]
pub enum Course {
    /// Go on as it is.
    Keep,
    /// Stay with its activity, and take another way through the present step.
    Replan(Draft),
    /// The way at this position in the [`Field`].
    Adopt(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Scored {
    pub goal: GoalIndex,
    pub course: Course,
    pub first: Runnable,
    pub priority: f64,
    /// The priority times all motivations.
    pub own_score: f64,
    /// After revaluation and inertia.
    pub score: f64,
}

type Ranking = SmallVec<[Scored; 4]>;

/// The alternatives that compete in one choice.
#[derive(Default)]
pub struct Field {
    pub scored: Ranking,
    pub ways: CandidatePlans,
}

/// The plan in hand, and whether the first of its operations is under way.
#[derive(Clone, Copy, Debug)]
pub struct InHand<'a> {
    pub rest: &'a [Op],
    pub begun: bool,
}

/// The position of the best alternative, if any. An opportunist also notes where the others start, to think again on passing there.
pub fn weigh(
    cx: &mut ThinkContext,
    goals: &mut Goals,
    stack: &mut Stack,
    rivals: Rivals,
    in_hand: Option<InHand>,
    field: &mut Field,
) -> Option<usize> {
    score(cx, goals, stack, (rivals, in_hand), field);
    let field = &field.scored[..];
    let best = (0..field.len()).reduce(|best, next| if outranks(&field[next], &field[best]) { next } else { best });
    if cx.temperament.opportunism > 1.0 {
        if rivals != Rivals::Fresh || best.is_some_and(|best| !matches!(field[best].course, Course::Keep)) {
            stack.lures.clear();
        }
        if let Some(best) = best.filter(|_| field.len() > 1) {
            note_lures(cx, stack, field, field[best].first);
        }
        trim(&mut stack.lures);
    }
    best
}

#[inline(never)]
fn note_lures(cx: &ThinkContext, stack: &mut Stack, field: &[Scored], chosen: Runnable) {
    let others = field.iter().filter(|other| other.first != chosen);
    stack.lures.extend(others.filter_map(|other| cx.beliefs.location(other.first.target()?)));
    stack.lures.sort_unstable();
    stack.lures.dedup();
}

/// The plan in hand gives way only to a higher score. Other ties go to the goal that the action is more use to.
fn outranks(next: &Scored, best: &Scored) -> bool {
    next.score > best.score
        || next.score == best.score && next.own_score > best.own_score && !matches!(best.course, Course::Keep)
}

/// Scores the plan in hand, first, and the alternatives of every goal that could beat it.
pub fn score(
    cx: &mut ThinkContext,
    goals: &mut Goals,
    stack: &Stack,
    (rivals, in_hand): (Rivals, Option<InHand>),
    Field { scored: field, ways }: &mut Field,
) {
    let (rules, temperament, persona) = (cx.rules(), cx.temperament, cx.rules().persona(goals.persona));
    let range = |goal: GoalId| motivation::range(persona, temperament, goal);
    // Each rival with the most that it could score.
    let mut ranked = SmallVec::<[(f64, f64, GoalIndex); 8]>::new();
    // In the middle of a round, motivations may tip the balance, and drift may not.
    let held_since = stack.round(rules).map(|round| round.since).filter(|_| in_hand.is_some() && rivals == Rivals::All);
    let (own, takes_all) = (stack.goal_in_hand(), stack.is_empty() || rivals != Rivals::Fresh);
    for (index, &Entry { state, goal, .. }) in (0..).zip(&goals.entries) {
        if state.competes() && Some(index) != own && (takes_all || state.fresh()) {
            let priority = match held_since {
                Some(since) if !state.fresh() => goals.priority_without_drift(cx, index, since),
                _ => goals.priority(cx, index),
            };
            ranked.push((priority * range(goal).1, priority, index));
        }
    }
    goals.entries.iter_mut().for_each(|entry| entry.state.set_fresh(false));
    if !ranked.is_empty() || rivals == Rivals::All && in_hand.is_none() && !stack.is_empty() {
        cx.reports.push(Report::Decided);
    }
    // Any goal may add to a revalued action, however little it scores.
    let prunes = rivals != Rivals::Exhaustive && temperament.quirks().revaluation.is_none();
    let may_replan = in_hand.is_some() && rivals != Rivals::Fresh && !(prunes && stack.lures.is_empty());
    // What there is to beat leaves opportunism out, since that falls again as the actor walks on.
    let mut to_beat = f64::NEG_INFINITY;
    if !stack.is_empty() {
        let priority = goals.priority(cx, stack.root).max(stack.urgency);
        let least = stack.frames.last().map_or(1.0, |top| range(top.goal).0);
        if prunes && !may_replan && ranked.iter().all(|&(most, ..)| most <= priority * least * temperament.inertia) {
            return;
        }
        to_beat = score_in_hand(cx, goals, stack, in_hand, (priority, may_replan), field) * temperament.inertia;
    }
    let ranked = &mut ranked[..];
    for _ in 0..ranked.len() {
        let top = (1..ranked.len()).fold(0, |top, next| if ranked[next].0 > ranked[top].0 { next } else { top });
        let (most, priority, goal) = ranked[top];
        if prunes && most <= to_beat {
            break;
        }
        ranked[top].0 = f64::NEG_INFINITY;
        let first = ways.len();
        ways_or_block(cx, goals, (goal, priority), stack.instances, ways);
        for (position, way) in (first as u32..).zip(&ways[first..]) {
            let (course, score) = (Course::Adopt(position), priority * way.appeal);
            field.push(Scored { goal, course, first: way.first, priority, own_score: score, score });
            to_beat = to_beat.max(score / way.opportunism);
        }
    }
    if let Some(bounds) = temperament.quirks().revaluation {
        revalue(field, motivation::limit(temperament, bounds));
    }
    if let Some(kept) = field.first_mut().filter(|first| matches!(first.course, Course::Keep)) {
        kept.score *= temperament.inertia;
    }
}

/// What is left of the present round. Its inertia so passes from each action to the one that it prepares.
pub fn outline_in_hand(cx: &mut ThinkContext, goals: &Goals, stack: &Stack, in_hand: Option<InHand>) -> Outline {
    let site = stack.frames.last().map_or(ThingId::NONE, |frame| frame.cast[0]);
    match in_hand {
        Some(InHand { rest, .. }) => {
            let mut outline = Outline::new(site, rest.iter().rev().map(Op::piece));
            if !stack.expected.is_empty() {
                outline.expect(&stack.expected);
            }
            outline
        }
        None => {
            let drafts = cx.arena.replanned.take().unwrap_or_else(|| stack.replan(cx, goals));
            let Some(outline) = drafts.first().map(|draft| cx.arena.outline(site, draft)) else {
                return Outline::new(site, std::iter::empty());
            };
            cx.arena.replanned = Some(drafts);
            outline
        }
    }
}

/// Adds the plan in hand, and if it `may_replan`, the other ways through its step. Returns its score without opportunism.
#[inline(never)]
fn score_in_hand(
    cx: &mut ThinkContext,
    goals: &Goals,
    stack: &Stack,
    in_hand: Option<InHand>,
    (priority, may_replan): (f64, bool),
    field: &mut Ranking,
) -> f64 {
    let (goal, id) = (stack.root, goals.id(stack.root));
    if !cx.temperament.is_particular() && !may_replan {
        field.push(Scored {
            goal,
            course: Course::Keep,
            first: Runnable::Attend(ThingId::NONE),
            priority,
            own_score: priority,
            score: priority,
        });
        return priority;
    }
    let mut enter = |cx: &ThinkContext, course, outline: &Outline| {
        let factors = Factors::of(&cx.beliefs, cx.temperament, id, priority, outline);
        let score = priority * factors.product();
        field.push(Scored { goal, course, first: outline.first, priority, own_score: score, score });
        score / factors.opportunism
    };
    let kept = outline_in_hand(cx, goals, stack, in_hand);
    let score = enter(cx, Course::Keep, &kept);
    let between_interactions =
        in_hand.is_some_and(|InHand { rest, begun }| !begun || !matches!(rest[0].act, Act::Do { .. }));
    if let Some(frame) = stack.frames.last().filter(|_| may_replan && between_interactions) {
        for draft in stack.replan(cx, goals) {
            let outline = cx.arena.outline(frame.cast[0], &draft);
            if outline.first != kept.first && !draft.is_empty() {
                enter(cx, Course::Replan(draft), &outline);
            }
        }
    }
    score
}

/// Each goal counts once toward an action, with its best alternative that starts so.
#[inline(never)]
fn revalue(field: &mut Ranking, limit: f64) {
    for position in 0..field.len() {
        let Scored { first, goal, own_score, .. } = field[position];
        let mut others = SmallVec::<[(GoalIndex, f64); 4]>::new();
        for other in field
            .iter()
            .filter(|other| other.first == first && other.goal != goal && first != Runnable::Attend(ThingId::NONE))
        {
            match others.iter_mut().find(|(goal, _)| *goal == other.goal) {
                Some((_, best)) => *best = best.max(other.own_score),
                None => others.push((other.goal, other.own_score)),
            }
        }
        if !others.is_empty() {
            let scores = others.iter().map(|(_, score)| *score).chain([own_score]);
            field[position].score = motivation::revalued(scores, limit).max(own_score);
        }
    }
}
