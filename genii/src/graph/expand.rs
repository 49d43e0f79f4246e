//! One node's children, worked out from beliefs alone.

use std::sync::Arc;

use loci_lod::{Leg, Passage};
use loci_rules::expr::Slot;
use loci_rules::facts::NESTING_MAX;
use loci_rules::{
    Attempt, Bindings, Changes, Condition, Dice, Expr, Facts, GoalId, InteractionId, Need, Place, Reach, Step, Target,
    ThingId,
};

use super::{Join, Node, Way};
use crate::beliefs::Beliefs;
use crate::goals::Means;
use crate::planner::{Aim, Arena, DeedTarget, OfferSearch, Offers, Options, Owner, Planner, Want, address};

#[derive(Default)]
pub struct Expansion {
    pub join: Join,
    /// Each with the expression that it is a part of, if it is a condition.
    pub children: Vec<(Aim, Option<Arc<Expr>>)>,
}

impl Expansion {
    fn of(join: Join) -> Self {
        Self { join, ..Self::default() }
    }

    fn add(&mut self, aim: Aim) {
        self.children.push((aim, None));
    }

    fn add_condition(&mut self, condition: &Condition, with: Bindings) {
        self.children.push((
            Aim::Condition { address: address(&condition.expr), with, value: true },
            Some(condition.expr.clone()),
        ));
    }

    fn add_options(&mut self, options: &Options) {
        options.openings.iter().for_each(|opening| self.add(Aim::Act(opening.interaction, opening.with)));
        if !options.unexplored.is_empty() {
            self.add(Aim::Explore);
        }
    }

    fn add_step(&mut self, beliefs: &Beliefs, step: &Step, with: Bindings) {
        match step {
            Step::Do { interaction, target, .. } => self.add(Aim::Deed(
                *interaction,
                match target {
                    Target::Given(expr) => DeedTarget::Named(expr.thing(beliefs, &with)),
                    Target::AnyOf(kind) => DeedTarget::AnyOf(*kind),
                    Target::Any => DeedTarget::Any,
                },
            )),
            Step::Achieve(condition) => self.add_condition(condition, with),
            Step::Go { to, reach } => {
                to.thing(beliefs, &with).some().into_iter().for_each(|to| self.add(Aim::Move(to, *reach)))
            }
            other => other.sub_goals().into_iter().for_each(|goal| self.add(Aim::Goal(goal))),
        }
    }
}

pub fn expand(node: &Node, owner: Owner, ways: &[Way], arena: &mut Arena) -> Expansion {
    let (beliefs, rules, actor) = (&owner.beliefs, &owner.beliefs.view.world.rules, owner.beliefs.view.actor);
    arena.clear();
    let mut planner = Planner::new(owner, arena, Dice(0));
    let mut expansion = Expansion::default();
    match node.aim {
        Aim::Goal(goal) => return expand_goal(beliefs, goal, ways),
        Aim::Activity(activity, with) => {
            expansion.join = Join::And;
            let ahead = ways.iter().find(|way| way.aim() == node.aim).and_then(|way| way.ahead);
            let site = with[Slot::FOCUS].some().filter(|_| ahead.is_none());
            site.into_iter().for_each(|site| expansion.add(Aim::Move(site, Reach::BESIDE)));
            let steps = ahead.unwrap_or(&rules.activity(activity).steps);
            steps.iter().for_each(|step| expansion.add_step(beliefs, step, with));
        }
        Aim::Condition { with, value, .. } => {
            let Some(expr) = node.expr() else { return expansion };
            let (join, parts, value) = match (expr, value) {
                (Expr::Not(inner), _) => (Join::And, std::slice::from_ref(&**inner), !value),
                (Expr::All(parts), true) | (Expr::Any(parts), false) => (Join::And, &parts[..], value),
                (Expr::All(parts) | Expr::Any(parts), _) => (Join::Or, &parts[..], value),
                _ => return expand_want(beliefs, &mut planner, &Want::Stated { expr, with, value }),
            };
            let holds = |part: &Expr| part.holds(beliefs, &with) == value;
            if if join == Join::And { parts.iter().all(holds) } else { parts.iter().any(holds) } {
                return Expansion::of(Join::Met);
            }
            let part = |part| (Aim::Condition { address: address(part), with, value }, node.source.clone());
            expansion = Expansion { join, children: parts.iter().map(part).collect() };
        }
        Aim::Goods { holder, good, amount } => {
            return expand_want(beliefs, &mut planner, &Want::Goods { holder, good, amount });
        }
        Aim::Room { holder, good, amount } => {
            return expand_want(beliefs, &mut planner, &Want::Room { holder, good, amount });
        }
        Aim::Deed(_, DeedTarget::Named(ThingId::NONE)) => {}
        Aim::Deed(id, target) => {
            let (given, kinds) = match target {
                DeedTarget::Named(target) => (target, &rules.interaction(id).targets),
                DeedTarget::AnyOf(kind) => (ThingId::NONE, &rules.kind(kind).family),
                DeedTarget::Any => (ThingId::NONE, &rules.interaction(id).targets),
            };
            let mut options = Options::default();
            planner.gather(planner.start(), id, Bindings::new(actor, given), kinds, None, &mut options);
            expansion.add_options(&options);
        }
        Aim::Act(id, with) => return expand_act(beliefs, id, with),
        Aim::Move(thing, reach) => return expand_move(beliefs, &planner, thing, reach),
        Aim::Explore => expansion.join = Join::And,
    }
    expansion
}

/// The ways that the mind has, then whatever else is on offer, and then the goal's own step.
fn expand_goal(beliefs: &Beliefs, id: GoalId, ways: &[Way]) -> Expansion {
    let (goal, mut expansion) = (beliefs.view.world.rules.goal(id), Expansion::default());
    let (mut finder, mut offers) = (OfferSearch::unordered(*beliefs), Offers::new());
    goal.served_by.iter().for_each(|&activity| finder.gather(activity, false, &mut offers));
    let (own, mut listed) = (ways.iter().filter(|way| way.goal == id), Vec::new());
    for way in own.clone() {
        match way.means {
            Means::Activity(activity) if !listed.contains(&(activity, way.with[Slot::FOCUS])) => {
                listed.push((activity, way.with[Slot::FOCUS]));
                expansion.add(way.aim());
            }
            Means::Errand => expansion.add(Aim::Explore),
            _ => {}
        }
    }
    let others = offers.iter().filter(|offer| !listed.contains(&(offer.activity, offer.with[Slot::FOCUS])));
    others.for_each(|offer| expansion.add(Aim::Activity(offer.activity, offer.with)));
    let with = Bindings::new(beliefs.view.actor, ThingId::NONE);
    goal.own_step.iter().for_each(|step| expansion.add_step(beliefs, step, with));
    // A step such as a wait needs nothing.
    if expansion.children.is_empty() && own.count() > 0 {
        expansion.join = Join::And;
    }
    expansion
}

fn expand_want(beliefs: &Beliefs, planner: &mut Planner, want: &Want) -> Expansion {
    let start = planner.start();
    let Some(gap) = want.gap(&planner.facts(&start)) else { return Expansion::of(Join::Met) };
    let mut expansion = Expansion::default();
    expansion.add_options(&planner.find_options(start, want, gap));
    want.destination(&planner.facts(&start), beliefs.view.actor)
        .into_iter()
        .for_each(|there| expansion.add(Aim::Move(there, Reach::BESIDE)));
    expansion
}

/// An interaction needs its stated conditions, its containers open, its goods and room, and the walk to its target.
fn expand_act(beliefs: &Beliefs, id: InteractionId, with: Bindings) -> Expansion {
    let (rules, actor) = (&beliefs.view.world.rules, beliefs.view.actor);
    let (attempt, mut expansion, mut changes) =
        (Attempt::new(rules, beliefs, id, with), Expansion::of(Join::And), Changes::new());
    attempt.conditions().for_each(|condition| expansion.add_condition(condition, with));
    for &thing in attempt.cast().iter().filter(|&&thing| thing != actor) {
        let holder_of = |&inner: &ThingId| {
            if let Place::In(holder) = beliefs.place(inner) {
                Some(holder).filter(|&holder| holder != actor)
            } else {
                None
            }
        };
        for holder in std::iter::successors(holder_of(&thing), holder_of).take(NESTING_MAX) {
            rules
                .kind(beliefs.kind_of(holder))
                .accessible
                .iter()
                .for_each(|open| expansion.add_condition(open, Bindings::new(actor, holder)));
        }
    }
    if attempt.resolve(beliefs, &mut changes).is_ok() {
        for need @ Need { holder, good, taken, .. } in Need::of(&changes) {
            if taken > 0 {
                expansion.add(Aim::Goods { holder, good, amount: taken });
            }
            if need.room() > 0 && rules.kind(beliefs.kind_of(holder)).is_limited(good) {
                expansion.add(Aim::Room { holder, good, amount: need.room() });
            }
        }
    }
    if attempt.target() != actor {
        expansion.add(Aim::Move(attempt.target(), attempt.interaction.reach));
    }
    expansion
}

/// The conditions on the shortest route, as far as the first road. A thing that is not known of has to be explored for.
fn expand_move(beliefs: &Beliefs, planner: &Planner, thing: ThingId, reach: Reach) -> Expansion {
    let (view, mut expansion) = (beliefs.view, Expansion::of(Join::And));
    let (world, here) = (view.world, view.here);
    let Some(there) = beliefs.location(thing) else {
        expansion.join = Join::Or;
        expansion.children.extend((beliefs.place(thing) != Place::Gone).then_some((Aim::Explore, None)));
        return expansion;
    };
    if planner.is_within(&planner.start(), thing, reach) {
        return Expansion::of(Join::Met);
    }
    let settlement = world.atlas.settlement(here.settlement);
    let road = (there.settlement != here.settlement)
        .then(|| world.atlas.journey(here, there, &[]))
        .flatten()
        .map(|journey| journey.first_road);
    let (end, reach) = road.map_or((there.spot, reach.most), |road| (settlement.roads[road as usize].from, 0));
    let route = (road.is_some() || there.settlement == here.settlement)
        .then(|| settlement.design.routes.find(&settlement.design.layout, here.spot, end, reach, &[]));
    let Some(route) = route.flatten() else { return Expansion::of(Join::Or) };
    let passages = route.into_iter().filter_map(|leg| match leg {
        Leg::Walk { .. } => None,
        Leg::Gate { thing, .. } => Some(Passage::Gate(thing)),
        Leg::Link(link) => Some(Passage::Link(link)),
    });
    for (condition, owner) in
        passages.chain(road.map(Passage::Road)).filter_map(|passage| world.toll(here.settlement, passage))
    {
        if beliefs.place(owner) == world.atlas.first_place(owner) {
            expansion.add_condition(condition, Bindings::new(view.actor, owner));
        }
    }
    expansion
}
