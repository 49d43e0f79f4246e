//! What an actor is up to and why, worked out on a copy of its mind.

use std::cell::RefCell;

use loci_rules::expr::Slot;
use loci_rules::{Bindings, Duration, Fact, Facts, Geography, GoalId, InteractionId, Key, Place, Step, ThingId};

use super::Mind;
use super::genius::Genius;
use crate::activities::{Course, Field, InHand, Rivals, Stack, weighing};
use crate::beliefs::{Beliefs, View};
use crate::goals::Goals;
use crate::goals::{GoalState, Means, Tenure, Watcher};
use crate::graph::{Graph, Way};
use crate::planner::offers::Offer;
use crate::planner::{Arena, Factors, Op, Owner};
use crate::planner::{GOING_TO_SITE, OfferSearch, Offers};
use crate::thought::{Membership, ThinkContext, Why};

#[derive(Clone, Debug)]
pub struct MindAccount {
    pub goals: Vec<GoalAccount>,
    /// Best first.
    pub alternatives: Vec<AlternativeAccount>,
    /// What the plan in hand rests on, and what stands in the way of the goals that are blocked.
    pub beliefs: Vec<BeliefAccount>,
    pub graph: Graph,
    /// What is left of the clean-up in hand, if that is what the actor is doing.
    pub cleaning_up: Option<Vec<Op>>,
}

#[derive(Clone, Debug)]
pub struct GoalAccount {
    pub goal: GoalId,
    pub priority: f64,
    pub state: GoalState,
    /// Its `want` holds.
    pub satisfied: bool,
    /// The role that brought it.
    pub role: Option<Membership>,
    pub pursued: bool,
    pub overruled: bool,
    pub why: Option<Why>,
}

#[derive(Clone, Debug)]
pub struct AlternativeAccount {
    pub goal: GoalId,
    pub means: Means,
    pub site: ThingId,
    pub in_hand: bool,
    pub ops: Vec<Op>,
    pub expected: Vec<InteractionId>,
    /// The wait or sub-goal at which the plan stops, as a position among the activity's steps.
    pub stops_at: Option<usize>,
    pub priority: f64,
    pub factors: Factors,
    /// For a site that another within `range` beats, its share of that one's suitability.
    pub suitability: f64,
    pub revaluation: f64,
    pub inertia: f64,
    pub score: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct BeliefAccount {
    pub fact: Fact,
    /// A prop's float, an amount or a place.
    pub bits: u64,
    /// `None` while it is in view.
    pub age: Option<Duration>,
    /// The actor has seen it for itself, and does not merely take it to be so.
    pub witnessed: bool,
    pub confidence: f64,
}

/// `rest` is what is left of the plan in hand, and `begun` says that its first operation is under way.
pub fn account(mind: &Mind, view: &View, rest: &[Op], begun: bool) -> MindAccount {
    let (rules, Genius { mut goals, stack }) = (&view.world.rules, mind.genius.clone());
    let (trace, mut arena, mut plan, mut reports) = (RefCell::default(), Arena::default(), Vec::new(), Vec::new());
    let (beliefs, temperament) = (Beliefs { view, memory: &mind.memory, trace: &trace }, mind.temperament());
    let cx = &mut ThinkContext {
        beliefs,
        temperament,
        thorough: true,
        arena: &mut arena,
        plan: &mut plan,
        reports: &mut reports,
        requests: &mut Vec::new(),
    };
    goals.review_by(view.now);
    stack.review(cx, &mut goals);
    goals.entries.iter_mut().for_each(|entry| entry.state.set_blocked(false));
    let cleaning_up = (!stack.closing.is_empty()).then(|| rest.to_vec());
    let in_hand = (!rest.is_empty() && cleaning_up.is_none()).then_some(InHand { rest, begun });
    let (mut alternatives, mut field) = (Vec::new(), Field::default());
    weighing::score(cx, &mut goals, &stack, (Rivals::Exhaustive, in_hand), &mut field);
    let mut ways = ways_in_hand(view, &goals, &stack);
    for scored in field.scored {
        let (top, goal) = (
            stack.frames.last().map_or((Means::OwnStep, ThingId::NONE), |frame| (frame.means, frame.cast[0])),
            goals.id(scored.goal),
        );
        let ((means, site), draft) = match scored.course {
            Course::Keep => (top, in_hand.map_or_else(|| stack.replan(cx, &goals).first().copied(), |_| None)),
            Course::Replan(draft) => (top, Some(draft)),
            Course::Adopt(position) => {
                let way = field.ways[position as usize];
                ways.push(Way { goal, means: way.means, with: way.with, ahead: None });
                ((way.means, way.with[Slot::FOCUS]), Some(way.draft))
            }
        };
        let (mut ops, mut expected) = (rest.to_vec(), stack.expected.to_vec());
        if let Some(draft) = &draft {
            cx.arena.extract(draft, &mut ops);
            expected = cx.arena.expected(draft).to_vec();
        }
        let outline = match draft {
            Some(draft) => cx.arena.outline(site, &draft),
            None => weighing::outline_in_hand(cx, &goals, &stack, in_hand),
        };
        let is_adopted = matches!(scored.course, Course::Adopt(_));
        let from =
            stack.frames.last().filter(|_| !is_adopted).map_or(0, |frame| usize::from(frame.step).saturating_sub(1));
        let is_pause = |step: &Step| !step.is_planned();
        let stops_at = means.steps(rules, goal).iter().skip(from).position(is_pause).map(|ahead| from + ahead);
        let in_hand = matches!(scored.course, Course::Keep);
        let inertia = if in_hand { temperament.inertia } else { 1.0 };
        let revaluation = if scored.own_score.is_normal() { scored.score / inertia / scored.own_score } else { 1.0 };
        let (priority, factors) =
            (scored.priority, Factors::of(&beliefs, temperament, goal, scored.priority, &outline));
        alternatives.push(AlternativeAccount {
            goal,
            means,
            site,
            in_hand,
            ops,
            expected,
            stops_at,
            priority,
            factors,
            suitability: 1.0,
            revaluation,
            inertia,
            score: scored.score,
        });
    }
    for nth in 0..alternatives.len() {
        alternatives.extend(rival_sites(cx, &goals, &alternatives[nth], &alternatives));
    }
    alternatives.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut accounts = Vec::new();
    for index in goals.indices().filter(|&index| goals.has(index)).collect::<Vec<_>>() {
        let goal = goals.id(index);
        let why = goals.blockages.iter().find(|blockage| blockage.goal == index).map(|blockage| blockage.why.clone());
        let (state, satisfied) =
            (goals.entries[usize::from(index)].state, goals.activation(cx, rules.goal(goal)).satisfied);
        let role = goals.holder_of(index).map(|held| held.membership);
        let (pursued, overruled) = (!stack.is_empty() && stack.root == index, goals.state(index).overruled());
        accounts.push(GoalAccount {
            goal,
            priority: goals.priority(cx, index),
            state,
            satisfied,
            role,
            pursued,
            overruled,
            why,
        });
    }
    let mark = beliefs.mark();
    cx.planner(goals.persona, 0, 0).still_works(rest, false);
    let mut facts = trace.borrow().reads[mark..].to_vec();
    facts.extend(goals.watches.iter().filter(|watch| matches!(watch.by, Watcher::Obstacle(_))).map(|watch| watch.fact));
    let pursued = stack.all().next().map(|frame| frame.goal);
    let owner = Owner { beliefs, persona: rules.persona(goals.persona), temperament };
    let graph = Graph::of(owner, pursued.into_iter().chain(goals.active()), &ways);
    MindAccount { goals: accounts, alternatives, beliefs: beliefs_in(&beliefs, facts), graph, cleaning_up }
}

/// Those on the stack, and those by which the actor has been passed to a specialist.
fn ways_in_hand<'a>(view: &View<'a>, goals: &Goals, stack: &Stack) -> Vec<Way<'a>> {
    let rules = &view.world.rules;
    let framed = stack.all().map(|frame| {
        let ahead = frame.steps(rules).get(usize::from(frame.step).saturating_sub(1)..).unwrap_or_default();
        Way { goal: frame.goal, means: frame.means, with: frame.bindings(view.actor), ahead: Some(ahead) }
    });
    let passed = goals.roles.iter().filter_map(|held| {
        let Tenure::Passed(way) = &held.tenure else { return None };
        Some(Way {
            goal: way.goal,
            means: way.means,
            with: Bindings::with_cast(view.actor, &way.cast),
            ahead: Some(&[]),
        })
    });
    framed.chain(passed).collect()
}

/// What an actor believes of all that it has a note of, and of some other facts.
pub fn beliefs_about(mind: &Mind, view: &View, mut facts: Vec<Fact>) -> Vec<BeliefAccount> {
    facts.extend(mind.memory.notes.iter().chain(view.all_hearsay()).map(|note| note.fact));
    beliefs_in(&Beliefs { view, memory: &mind.memory, trace: &RefCell::default() }, facts)
}

/// One goal on the way from an actor's own down to what it has in hand.
#[derive(Clone, Copy, Debug)]
pub struct Rung {
    pub goal: GoalId,
    pub means: Means,
    pub site: ThingId,
    /// The role whose specialist holds the goal. `None` for the basic genius.
    pub holder: Option<Membership>,
    pub cleaning_up: bool,
}

/// The stack, outermost first, after the goals by which the actor was passed to the genius that holds it.
pub fn ladder(Mind { genius: Genius { goals, stack }, .. }: &Mind) -> Vec<Rung> {
    let Some(first) = stack.all().next().map(|_| goals.holder_of(stack.root)) else { return Vec::new() };
    let passers = std::iter::successors(first, |held| goals.holder_of(held.passed_for()?)).take(goals.roles.len());
    let mut rungs: Vec<Rung> = passers
        .filter_map(|held| {
            let Tenure::Passed(way) = &held.tenure else { return None };
            let holder = goals.holder_of(way.under).map(|held| held.membership);
            Some(Rung { goal: way.goal, means: way.means, site: held.membership.site, holder, cleaning_up: false })
        })
        .collect();
    rungs.reverse();
    rungs.extend(stack.all().map(|frame| Rung {
        goal: frame.goal,
        means: frame.means,
        site: frame.cast[0],
        holder: first.map(|held| held.membership),
        cleaning_up: frame.ended.is_some(),
    }));
    rungs
}

/// Leaves out what an actor cannot be wrong about: itself, and where the furniture is.
fn beliefs_in(beliefs: &Beliefs, mut facts: Vec<Fact>) -> Vec<BeliefAccount> {
    let (view, atlas) = (beliefs.view, &beliefs.view.world.atlas);
    let is_fixed =
        |thing| !view.world.rules.kind(view.kind_of(thing)).moves && (view.kind.knows_home || atlas.is_area(thing));
    facts.retain(|fact| fact.thing() != view.actor && !(fact.key() == Key::Place && is_fixed(fact.thing())));
    facts.sort_unstable();
    facts.dedup();
    let account = |fact: Fact| {
        let bits = match fact.key() {
            Key::Place => Place::to_bits(beliefs.place(fact.thing())),
            Key::Prop(prop) => {
                Some(beliefs.prop(fact.thing(), prop).at(view.now)).filter(|value| !value.is_nan())?.to_bits()
            }
            Key::Stock(good) => beliefs.stock(fact.thing(), good)?,
        };
        let age = beliefs.last_seen(fact).map(|seen| view.now - seen);
        Some(BeliefAccount {
            fact,
            bits,
            age,
            witnessed: age.is_none() || beliefs.memory.recall(beliefs.view, fact).is_some(),
            confidence: beliefs.confidence(fact),
        })
    };
    facts.into_iter().filter_map(account).collect()
}

/// The other sites that compete for an activity with a `range`, and that are not `listed` yet.
fn rival_sites(
    cx: &mut ThinkContext,
    goals: &Goals,
    chosen: &AlternativeAccount,
    listed: &[AlternativeAccount],
) -> Vec<AlternativeAccount> {
    let (rules, Means::Activity(id)) = (cx.rules(), chosen.means) else { return Vec::new() };
    let (activity, mut offers) = (rules.activity(id), Offers::new());
    activity.range.into_iter().for_each(|_| OfferSearch::new(cx.beliefs).gather(id, false, &mut offers));
    let best = offers.iter().map(|offer| offer.suitability).fold(0.0, f64::max);
    offers.retain(|offer| !listed.iter().any(|it| (it.means, it.site) == (chosen.means, offer.with[Slot::FOCUS])));
    offers.dedup_by_key(|offer| offer.with[Slot::FOCUS]);
    let account = |Offer { with, suitability, .. }| {
        let (site, suitability, mut ops) = (with[Slot::FOCUS], suitability / best, Vec::new());
        let draft = *cx.planner(goals.persona, 0, 0).round(site, &activity.steps, GOING_TO_SITE, &with).first()?;
        cx.arena.extract(&draft, &mut ops);
        let outline = cx.arena.outline(site, &draft);
        let factors = Factors::of(&cx.beliefs, cx.temperament, chosen.goal, chosen.priority, &outline);
        let score = (chosen.priority * factors.product() * suitability).min(chosen.score);
        let (in_hand, expected, revaluation, inertia) = (false, Vec::new(), 1.0, 1.0);
        Some(AlternativeAccount {
            site,
            in_hand,
            ops,
            expected,
            factors,
            suitability,
            revaluation,
            inertia,
            score,
            ..*chosen
        })
    };
    offers.into_iter().filter_map(account).collect()
}
