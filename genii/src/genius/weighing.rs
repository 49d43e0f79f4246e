//! Weighing the goals against each other, by their alternatives. A goal with no alternative does not compete.

use loci_rules::{Bindings, Facts, GoalId, ThingId};
use smallvec::SmallVec;

use super::choice::{Way, ways_or_block};
use super::goals::{GoalIndex, Goals};
use super::stack::Stack;
use super::{Desk, Happening};
use crate::motivation::{self, Factors, Outline, Runnable};
use crate::planner::Draft;
use crate::{Act, Op};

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
    Adopt(Way),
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

pub type Field = SmallVec<[Scored; 2]>;

/// The plan in hand, and whether an interaction of it is under way.
#[derive(Clone, Copy, Debug)]
pub struct InHand<'a> {
    pub rest: &'a [Op],
    pub begun: bool,
}

pub fn priority(desk: &Desk, goal: GoalId) -> f64 {
    desk.rules().goal(goal).priority.value(&desk.beliefs, &Bindings::new(desk.actor(), ThingId::NONE)).max(0.0)
}

/// The best alternative, if any. An opportunist also notes where the others start, to think again on passing there.
pub fn weigh(
    desk: &mut Desk,
    goals: &mut Goals,
    stack: &mut Stack,
    rivals: Rivals,
    in_hand: Option<InHand>,
) -> Option<Scored> {
    let field = score(desk, goals, stack, rivals, in_hand);
    let best = *field.iter().reduce(|best, next| {
        if (next.score, next.own_score) > (best.score, best.own_score) && outranks(next, best) { next } else { best }
    })?;
    if desk.temperament.opportunism > 1.0 {
        if rivals != Rivals::Fresh || !matches!(best.course, Course::Keep) {
            stack.lures.clear();
        }
        let others = field.iter().filter(|other| other.first != best.first);
        stack.lures.extend(others.filter_map(|other| desk.beliefs.location(other.first.target()?)));
        stack.lures.sort_unstable();
        stack.lures.dedup();
    }
    Some(best)
}

/// The plan in hand gives way only to a higher score, not to an equal one.
fn outranks(next: &Scored, best: &Scored) -> bool {
    next.score > best.score || !matches!(best.course, Course::Keep)
}

/// Scores the plan in hand, first, and the alternatives of every goal that could beat it.
pub fn score(desk: &mut Desk, goals: &mut Goals, stack: &Stack, rivals: Rivals, in_hand: Option<InHand>) -> Field {
    let (rules, temperament) = (desk.rules(), desk.temperament);
    let own_goals = &rules.persona(goals.persona).goals;
    let mut ranked = SmallVec::<[(f64, GoalIndex); 16]>::new();
    for ((index, state), &id) in (0..).zip(&mut goals.states).zip(own_goals) {
        let fresh = std::mem::take(&mut state.fresh);
        if state.competes() && (stack.is_empty() || index != stack.root && (fresh || rivals != Rivals::Fresh)) {
            ranked.push((priority(desk, id), index));
        }
    }
    let mut field = Field::new();
    let may_replan = temperament.minds_first_step() && rivals != Rivals::Fresh || rivals == Rivals::Exhaustive;
    if !ranked.is_empty() {
        desk.happenings.push(Happening::Decided);
    } else if !may_replan {
        return field;
    }
    score_in_hand(desk, goals, stack, in_hand, may_replan, &mut field);
    // An opportunist's own score falls again as it walks on, and any goal may add to a revalued action.
    let slack = motivation::nearness(temperament.curve, temperament.opportunism, 0.0);
    let prunes = rivals != Rivals::Exhaustive && temperament.revaluation.is_none();
    let ceiling = if temperament.is_particular() { motivation::ceiling(rules, temperament) * slack } else { 1.0 };
    let mut to_beat = field.first().map_or(f64::NEG_INFINITY, |kept| kept.own_score * temperament.inertia);
    while let Some(top) = (0..ranked.len()).reduce(|top, next| if ranked[next].0 > ranked[top].0 { next } else { top })
    {
        let (priority, goal) = ranked.remove(top);
        if prunes && priority * ceiling <= to_beat {
            break;
        }
        for way in ways_or_block(desk, goals, goal, priority, stack.instances) {
            let score = priority * way.appeal;
            field.push(Scored {
                goal,
                course: Course::Adopt(way),
                first: way.first,
                priority,
                own_score: score,
                score,
            });
            to_beat = to_beat.max(score);
        }
    }
    if let Some(bounds) = temperament.revaluation {
        revalue(&mut field, motivation::limit(rules, temperament, bounds));
    }
    if let Some(kept) = field.first_mut().filter(|first| matches!(first.course, Course::Keep)) {
        kept.score *= temperament.inertia;
    }
    field
}

/// What is left of the present round. Its inertia so passes from each action to the one that it prepares.
pub fn outline_in_hand(desk: &mut Desk, goals: &Goals, stack: &Stack, in_hand: Option<InHand>) -> Outline {
    let site = stack.frames.last().map_or(ThingId::NONE, |frame| frame.cast[0]);
    match in_hand {
        Some(InHand { rest, .. }) => Outline::new(site, rest.iter(), &stack.expected),
        None => match stack.replan(desk, goals).first() {
            Some(draft) => desk.arena.outline(site, draft),
            None => Outline::new(site, [].iter(), &[]),
        },
    }
}

fn score_in_hand(
    desk: &mut Desk,
    goals: &Goals,
    stack: &Stack,
    in_hand: Option<InHand>,
    may_replan: bool,
    field: &mut Field,
) {
    let Some(frame) = stack.frames.last() else { return };
    let (goal, id) = (stack.root, goals.id(desk.rules(), stack.root));
    let priority = priority(desk, id);
    let scored = |desk: &Desk, course, outline: &Outline| {
        let score = priority * Factors::of(&desk.beliefs, desk.temperament, id, priority, outline).product();
        Scored { goal, course, first: outline.first, priority, own_score: score, score }
    };
    if !desk.temperament.is_particular() && !may_replan {
        return field.push(Scored {
            goal,
            course: Course::Keep,
            first: Runnable::Attend(ThingId::NONE),
            priority,
            own_score: priority,
            score: priority,
        });
    }
    let kept = outline_in_hand(desk, goals, stack, in_hand);
    field.push(scored(desk, Course::Keep, &kept));
    let between_interactions =
        in_hand.is_some_and(|InHand { rest, begun }| !begun || !matches!(rest[0].act, Act::Do { .. }));
    if may_replan && between_interactions {
        let site = frame.cast[0];
        for draft in stack.replan(desk, goals) {
            let outline = desk.arena.outline(site, &draft);
            if outline.first != kept.first && !draft.is_empty() {
                field.push(scored(desk, Course::Replan(draft), &outline));
            }
        }
    }
}

/// Each goal counts once toward an action, with its best alternative that starts so.
fn revalue(field: &mut Field, limit: f64) {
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
