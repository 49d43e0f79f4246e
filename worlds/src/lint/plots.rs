//! Warnings about plots: transitions that can never fire, and nets that go round in no time.

use loci_lod::Blueprint;
use loci_rules::plot::{PartIndex, Plot, Transition};
use loci_rules::spelling::{is_near, suggest};
use loci_rules::{Candidates, Duration, Effect, Expr, KindId, TextId, ValueType};

use super::reachability::{can_be_enabled, can_be_filled};
use crate::parse::Report;
use crate::source::document::Document;

pub fn warn(world: &Blueprint, document: &Document, report: &Report) {
    // What is left of a plot with mistakes would only mislead.
    if report.has_errors() {
        return;
    }
    for (plot, table) in world.rules.repertoire.plots.iter().zip(document.root.under("plot")) {
        if let Some((sites, node)) = plot.each.as_ref().zip(table.node.get("each"))
            && !may_exist(world, sites.kind)
            && !document.is_from_pack(node.span)
        {
            let message = format!("there is no `{}` for `{}` to run at", world.rules.kind(sites.kind).name, plot.name);
            report.warn(node.span, message, Some("only the game can make one".into()));
        }
        let flaws: Vec<_> = (0..plot.transitions.len()).map(|index| flaw_of(world, plot, index)).collect();
        let enabled = can_be_enabled(plot, &flaws.iter().map(Option::is_some).collect::<Vec<_>>());
        let (given, filled) =
            (given_places(plot), can_be_filled(plot, |index| enabled[index] && flaws[index].is_none()));
        for (index, (transition, entry)) in plot.transitions.iter().zip(table.node.under("transition")).enumerate() {
            let empty = transition.from.iter().find(|&&place| !filled[place]).map(|&place| &plot.places[place]);
            let (cause, help) = match (&flaws[index], empty) {
                (Some(flaw), _) => (flaw.clone(), lacking_value(world, plot, transition).and_then(|(_, help)| help)),
                _ if enabled[index] => continue,
                (_, Some(place)) if given.contains(&place) => (format!("no token can reach `{place}`"), None),
                (_, Some(place)) => (format!("nothing gives `{place}` a token"), suggest(place, &given)),
                (_, None) => ("its places never hold those tokens at one time".into(), None),
            };
            report.warn(entry.key_span, format!("`{}` can never fire: {cause}", transition.name), help);
        }
        for (transition, entry) in plot.transitions.iter().zip(table.node.under("transition")) {
            if let Some((name, help)) = transition.on.as_ref().and_then(|signal| misspelling(world, signal.what)) {
                report.warn(entry.key_span, format!("no rule emits `{name}`, so only the game can"), Some(help));
            }
        }
        if let Some(first) = going_round(plot, &enabled) {
            let message = format!("`{}` is in a loop that waits for nothing", plot.transitions[first].name);
            let help = "give one of its transitions an `after` or an `on`, or the plot will be stopped there";
            report.warn(table.node.under("transition")[first].key_span, message, Some(help.into()));
        }
    }
}

/// The name of an event that no rule emits, if it is nearly that of one which some rule does.
fn misspelling(world: &Blueprint, awaited: TextId) -> Option<(&str, String)> {
    let text = |id: TextId| world.rules.texts[id.index()].as_str();
    let name_of = |effect: &Effect| if let Effect::Emit { what, .. } = *effect { Some(text(what)) } else { None };
    let emitted: Vec<&str> = world.rules.effects_in_rules().filter_map(name_of).collect();
    let meant =
        emitted.iter().find(|other| is_near(text(awaited), other)).filter(|_| !emitted.contains(&text(awaited)))?;
    Some((text(awaited), format!("did you mean `{meant}`?")))
}

fn given_places(plot: &Plot) -> Vec<&String> {
    let given = plot.transitions.iter().flat_map(|one| one.to.iter().chain(one.otherwise.iter().flatten()));
    let mut places: Vec<_> = given.chain(&plot.start).chain([&plot.failed]).map(|&place| &plot.places[place]).collect();
    places.sort_unstable();
    places.dedup();
    places
}

fn waits_for_nothing(transition: &Transition) -> bool {
    let Transition { after, during, when, on, scene, .. } = transition;
    let always = when.as_ref().is_none_or(|when| *when.rule.expr == Expr::Constant(1.0));
    after.most == Duration::ZERO && during.is_none() && always && on.is_none() && scene.is_none()
}

fn may_exist(world: &Blueprint, kind: KindId) -> bool {
    let exists = |kind: &KindId| {
        world.atlas.settlements_with(*kind) > 0
            || world.rules.becomings.contains(kind)
            || world.rules.spawnings.contains(kind)
    };
    world.rules.kind(kind).family.iter().any(exists)
}

/// What keeps a transition from firing even if it has its tokens.
fn flaw_of(world: &Blueprint, plot: &Plot, index: usize) -> Option<String> {
    let (rules, transition) = (&world.rules, &plot.transitions[index]);
    if transition.when.as_ref().is_some_and(|when| *when.rule.expr == Expr::Constant(0.0)) {
        return Some("its `when` never holds".into());
    }
    let needed = transition.scene.iter().flat_map(|scene| &scene.at.parts);
    let needed = needed.map(|&(_, part)| part).chain(transition.join.iter().map(|joining| joining.part));
    let named =
        transition.when.iter().flat_map(|when| &when.parts).chain(transition.then.iter().flat_map(|line| &line.parts));
    let is_never_cast = |part: &PartIndex| {
        !plot.is_site(*part) && !plot.transitions.iter().any(|any| any.fills().any(|other| other == *part))
    };
    if let Some(part) = needed.chain(named.map(|&(_, part)| part)).find(is_never_cast) {
        return Some(format!("no transition casts or binds `{}`", plot.parts[part].name));
    }
    let is_bound =
        |part| plot.transitions.iter().flat_map(|any| &any.on).any(|on| on.bind.iter().any(|one| one.0 == part));
    for &part in transition.cast.iter().filter(|&&part| transition.otherwise.is_none() && !is_bound(part)) {
        if let Candidates::OfKind(kind) = plot.parts[part].who.rule
            && !may_exist(world, kind)
        {
            return Some(format!("there is no `{}` to play `{}`", rules.kind(kind).name, plot.parts[part].name));
        }
    }
    lacking_value(world, plot, transition).map(|(flaw, _)| flaw).or_else(|| {
        let forestalls = |&(other, rival): &(usize, &Transition)| {
            (other < index || transition.after.least > Duration::ZERO)
                && rival.opens.is_none()
                && waits_for_nothing(rival)
                && rival.from.iter().all(|place| transition.from.contains(place) && !rival.to.contains(place))
                && rival.from.windows(2).all(|pair| pair[0] != pair[1])
        };
        let (_, rival) = plot.transitions.iter().enumerate().find(forestalls)?;
        Some(format!("`{}` always takes its token first", rival.name))
    })
}

/// The game may emit what no rule does, so only an event that the rules do emit can be seen to lack a value.
/// It comes with the name that may have been meant.
fn lacking_value(world: &Blueprint, plot: &Plot, transition: &Transition) -> Option<(String, Option<String>)> {
    let (rules, signal) = (&world.rules, transition.on.as_ref()?);
    let emitted = rules.effects_in_rules().filter_map(|effect| match effect {
        Effect::Emit { what, values } if *what == signal.what => Some(values),
        _ => None,
    });
    let emitted: Vec<_> = emitted.collect();
    let given = |wanted| emitted.iter().copied().flatten().filter(move |value| value.1 == wanted).map(|value| value.0);
    let things = signal.bind.iter().filter_map(|&(_, name)| Some((name?, ValueType::Thing)));
    let mut wanted = things.chain(signal.keep.iter().map(|&(own, name)| (name, plot.values[own].value_type)));
    let (name, sort) = wanted.find(|&(name, sort)| !emitted.is_empty() && !given(sort).any(|other| other == name))?;
    let text = |id: TextId| &rules.texts[id.index()];
    let described = if sort == ValueType::Thing { "a thing" } else { sort.described() };
    let flaw = format!("no `emit {}` has {described} called `{}`", text(signal.what), text(name));
    Some((flaw, suggest(text(name), given(sort).map(text))))
}

/// The first of some transitions that wait for nothing, and that give each other all that they take.
fn going_round(plot: &Plot, enabled: &[bool]) -> Option<usize> {
    let mut round: Vec<usize> =
        (0..enabled.len()).filter(|&at| enabled[at] && waits_for_nothing(&plot.transitions[at])).collect();
    loop {
        let (mut given, mut taken) = (vec![false; plot.places.len()], vec![false; plot.places.len()]);
        for transition in round.iter().map(|&index| &plot.transitions[index]) {
            transition.to.iter().for_each(|&place| given[place] = true);
            transition.from.iter().for_each(|&place| taken[place] = true);
        }
        let before = round.len();
        round.retain(|&index| {
            let Transition { from, to, .. } = &plot.transitions[index];
            from.iter().all(|&place| given[place]) && to.iter().any(|&place| taken[place])
        });
        if round.len() == before {
            return round.first().copied();
        }
    }
}
