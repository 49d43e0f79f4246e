//! Whether an instance keeps to one settlement, and so can run inside its shard.
//!
//! Which stage runs an instance bears on the history. So the answer may change only with a fact that is watched, and
//! never with time alone: a condition is gone through whole, whichever part of it decides it just now.

use loci_lod::Blueprint;
use loci_rules::plot::{InstanceId, Transition};
use loci_rules::{Bindings, Change, Changes, Dice, Expr, Geography, Key, SettlementId, ThingId};

use super::names::PartNames;
use super::stage::{PlotView, is_land, resolve};
use super::state::PlotState;
use crate::effects::touched_by;

/// Whether a plot is beyond any one shard at a site for good: by the site itself, or by where it listens.
pub fn is_too_wide(world: &Blueprint, id: InstanceId, here: SettlementId) -> bool {
    let signals = world.rules.repertoire.plots[id.plot].transitions.iter().flat_map(|transition| &transition.on);
    let mut areas = signals.flat_map(|signal| signal.area).filter_map(|it| it.seen_from(id.site, &world.atlas).some());
    is_land(world, id.site)
        || areas.any(|area| world.atlas.is_area(area) && (area.home() != here || is_land(world, area)))
}

/// Whether its site and all its cast are there.
pub fn is_gathered_in(view: &impl PlotView, id: InstanceId, progress: &PlotState, here: SettlementId) -> bool {
    view.is_in(id.site, here) && progress.engaged().all(|(_, member)| view.is_in(member.thing, here))
}

/// Whether all that it holds and waits for is there.
pub fn keeps_to(view: &impl PlotView, id: InstanceId, progress: &PlotState, here: SettlementId) -> bool {
    let (world, cast) = (view.cx().world, PartNames::of(progress));
    let plot = &world.rules.repertoire.plots[id.plot];
    let transitions = || plot.transitions.iter().zip(&progress.transitions);
    let in_hand =
        || transitions().filter(|(_, it)| it.enabled.is_some() || it.gathering.is_some()).map(|(rule, _)| rule);
    if !progress.pins.is_empty() || in_hand().any(|transition| !transition.pin.is_empty()) {
        return false;
    } else if world.atlas.settlements().len() == 1 {
        return true;
    }
    let landmarks = in_hand().flat_map(|transition| &transition.landmarks);
    let mut landmarks = landmarks.filter_map(|landmark| landmark.seen_from(id.site, &world.atlas).some());
    let mut scenes = progress.transitions.iter().flat_map(|standing| &standing.gathering);
    let filter = plot.each.iter().flat_map(|sites| &sites.filter);
    let mut conditions = in_hand().filter(|it| it.on.is_none()).flat_map(|it| &it.when).chain(filter);
    !is_too_wide(world, id, here)
        && is_gathered_in(view, id, progress, here)
        && landmarks.all(|thing| is_land(world, thing) || view.is_in(thing, here))
        && scenes.all(|scene| lies_in(view, scene.site, here))
        && conditions.all(|line| cast.bindings(line).iter().all(|with| reads_within(view, &line.rule.expr, with, here)))
}

/// Whether carrying out a transition with this cast and these dice would touch nothing elsewhere.
pub fn acts_within(
    view: &impl PlotView,
    transition: &Transition,
    (cast, dice): (PartNames, Dice),
    here: SettlementId,
) -> bool {
    let (world, mut changes) = (view.cx().world, Changes::new());
    // What cannot apply fails on either stage.
    _ = resolve(view, &cast.effects(&transition.then, dice), &mut changes);
    let is_newborn = |&thing: &ThingId| Change::births(&changes).any(|birth| birth.thing == thing);
    let is_near = |thing: ThingId| thing.is_none() || is_newborn(&thing) || lies_in(view, thing, here);
    let stays_here = |change: &Change| match *change {
        // A land's props are written by letter, as they are by actors.
        Change::Set { owner, .. } | Change::Add { owner, .. } | Change::Tie { owner, .. } => {
            is_land(world, owner) || is_near(owner)
        }
        _ => touched_by(&[*change]).all(is_near),
    };
    let sites = transition.join.iter().filter_map(|joining| cast.thing(&joining.site, view));
    let scene = transition.scene.iter().filter_map(|scene| cast.area(&scene.at, view));
    changes.iter().all(stays_here) && sites.chain(scene).all(is_near) && !view.has_strayed()
}

/// Of a spawned stranger who has been removed, a settlement soon knows nothing, and is not told when.
fn lies_in(view: &impl PlotView, thing: ThingId, here: SettlementId) -> bool {
    let world = view.cx().world;
    !is_land(world, thing)
        && view.is_in(thing, here)
        && (thing.home() == here || !world.atlas.is_spawned(thing) || view.state(thing).is_some())
}

fn reads_within(view: &impl PlotView, expr: &Expr, with: &Bindings, here: SettlementId) -> bool {
    let (world, mut is_within) = (view.cx().world, true);
    let is_here = |owner: &Expr, may_be_a_land: bool| {
        let passes = |thing| may_be_a_land && is_land(world, thing) || lies_in(view, thing, here);
        !owner.is_timed(&world.rules) && owner.thing(view, with).some().is_none_or(passes)
    };
    expr.walk(&mut |node| {
        is_within = is_within
            && match node {
                // The members of a set are not bound here, and are sought all through their holder.
                Expr::Has(pair) if matches!(pair[1], Expr::Participant(slot) if with[slot].is_none()) => {
                    is_here(&pair[0], false)
                }
                Expr::Distance(pair) => pair.iter().all(|end| is_here(end, false)),
                Expr::Memory(question) => is_here(&question.things[0], false),
                Expr::Is(thing, _) => is_here(thing, false),
                _ if node.set().is_some() && node.contains(follows_a_ref) => node.set().is_some_and(|set| {
                    let passes =
                        |with| set.measure.iter().chain([&set.filter]).all(|it| reads_within(view, it, &with, here));
                    set.candidates(view, with).into_iter().map(|member| with.and(set.slot, member)).all(passes)
                }),
                _ => node.reads().is_none_or(|(owner, key)| is_here(owner, matches!(key, Key::Prop(_)))),
            }
    });
    is_within
}

/// Whether a node reads a thing that it has come to by way of another.
fn follows_a_ref(node: &Expr) -> bool {
    let is_derived = |owner: &Expr| !matches!(owner, Expr::Participant(_) | Expr::Constant(_) | Expr::Named { .. });
    match node {
        Expr::Has(pair) | Expr::Distance(pair) => pair.iter().any(is_derived),
        Expr::Is(thing, _) => is_derived(thing),
        _ => node.reads().is_some_and(|(owner, _)| is_derived(owner)),
    }
}
