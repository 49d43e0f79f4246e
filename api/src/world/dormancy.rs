//! What a world's bake means for its settlements, in words.

use std::collections::BTreeSet;

use loci_lod::Blueprint;
use loci_lod::bake::{Bake, Circumstances};
use loci_rules::expr::ClockHand;
use loci_rules::plot::Transition;
use loci_rules::{TextId, ThingId, ValueType};

use super::World;

/// A regime may have a prop of every resident, and the bake's file lists them all.
const PROPS_TOLD: usize = 3;

impl World {
    /// A sentence for each thing that keeps a settlement awake, and for each that is drawn while it is dormant.
    /// A settlement stands for all of its design. There are none with dormancy off.
    pub fn dormancy_notes(&self) -> Vec<String> {
        let world @ Blueprint { rules, dormancy, .. } = &*self.blueprint;
        let mut notes: Vec<String> = dormancy.bakes.iter().flat_map(|bake| notes_on(world, bake)).collect();
        if dormancy.bakes.is_empty() {
            return notes;
        }
        let acts = |it: &Transition| it.fills().next().is_some() || !it.then.is_empty() || !it.join.is_empty();
        for plot in rules.repertoire.plots.iter().filter(|plot| plot.transitions.iter().any(acts)) {
            notes.push(format!("The plot `{}` wakes the settlements in which it casts or has effects.", plot.name));
        }
        if dormancy.seeds.is_none() {
            notes.push("The bake does not say who works or what happens besides goods; run `loci bake` again.".into());
        }
        notes
    }
}

fn notes_on(world @ Blueprint { rules, atlas, .. }: &Blueprint, bake: &Bake) -> Vec<String> {
    let (name, mut notes) = (atlas.settlement_name(bake.exemplar), Vec::new());
    let event = |what: TextId| format!("`{}`", rules.texts[what.index()]);
    for regime in &bake.regimes {
        let when = if bake.regimes.len() > 1 { described(world, &regime.circumstances) } else { String::new() };
        let drawn: BTreeSet<_> = regime.recipes.iter().flat_map(|it| &it.emits).map(|&(what, _)| event(what)).collect();
        notes.push(match &regime.awake {
            Some(why) => format!("{name} stays awake{when}: {why}."),
            None if drawn.is_empty() => format!("{name} can be dormant{when}."),
            None => format!("{name} can be dormant{when}, and draws {} as baked.", Vec::from_iter(drawn).join(", ")),
        });
    }
    if bake.regimes.iter().all(|regime| regime.awake.is_some()) {
        return notes;
    }
    if bake.unsettled_days > 0 {
        notes.push(format!("{name} stays awake until day {} is over: it changes for good.", bake.unsettled_days));
    }
    if let Some(episode) = &bake.episode {
        let props =
            BTreeSet::from_iter(episode.sets.iter().map(|&(_, prop, _)| format!("`{}`", rules.prop(prop).name)));
        let sets = format!("a change to {}", Vec::from_iter(props).join(", "));
        let parts = Vec::from_iter(episode.events.iter().map(|it| event(it.what)).chain([sets])).join(", ");
        notes.push(match episode.is_awaited {
            true => format!("{name} stays awake until this is over, since others wait on it: {parts}."),
            false => format!("{name} draws this once, on day {}, unless it is awake for it: {parts}.", episode.day + 1),
        });
    }
    let still = bake.counters.iter().map(|&prop| &rules.prop(prop).name);
    notes.extend(still.map(|prop| format!("{name} leaves `{prop}`, which no rule reads, as it is while dormant.")));
    notes
}

fn described(Blueprint { rules, atlas, dormancy, .. }: &Blueprint, circumstances: &Circumstances) -> String {
    let shown = |value: f64, sort| match sort {
        ValueType::Truth => (value > 0.0).to_string(),
        ValueType::Number => value.to_string(),
        ValueType::Text => rules.texts[value as usize].clone(),
        ValueType::Thing => atlas.name(ThingId::from_value(value)),
    };
    let dates = dormancy.premises.hands.iter().zip(&circumstances.dates).map(|(&(hand, _), &date)| match hand {
        ClockHand::Season => format!("`clock.season` is {}", shown(date, ValueType::Text)),
        _ => format!("`clock.{}` is like {date}", hand.name()),
    });
    let props = circumstances.props.iter().map(|&(thing, prop, value)| {
        format!("`{}.{}` is {}", atlas.name(thing), rules.prop(prop).name, shown(value, rules.prop(prop).value_type))
    });
    let mut terms: Vec<_> = dates.chain(props.take(PROPS_TOLD)).collect();
    if circumstances.props.len() > PROPS_TOLD {
        terms.push(format!("so on, for {} props in all", circumstances.props.len()));
    }
    if terms.is_empty() { " as it begins".into() } else { format!(" while {}", terms.join(" and ")) }
}
